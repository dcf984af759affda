//! What `debug_enabled` draws.

mod overlay;
mod sketch;

pub use overlay::{Layer, Overlay, Stage};
pub use sketch::Sketch;
