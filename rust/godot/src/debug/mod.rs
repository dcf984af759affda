//! What `debug_enabled` draws.

mod overlay;
mod sketch;

pub use overlay::{DrawTarget, Layer, Overlay};
pub use sketch::Sketch;
