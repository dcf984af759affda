//! The overlays that `debug_enabled` draws.

mod grid_picture;
mod overlay;
mod sketch;

pub use grid_picture::GridPicture;
pub use overlay::{DrawTarget, Layer, Overlay};
pub use sketch::Sketch;
