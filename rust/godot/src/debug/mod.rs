//! The overlays that `debug_enabled` and the editor draw.

mod annotations;
mod grid_picture;
mod overlay;
mod sketch;

pub use annotations::{Annotations, Dots, Screen, TopCanvas};
pub use grid_picture::GridPicture;
pub use overlay::{DrawTarget, Layer, Overlay};
pub use sketch::Sketch;
