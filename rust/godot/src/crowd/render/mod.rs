//! Fills a node's MultiMesh, and lends it the bundled look.

pub mod flat;
pub mod renderer;
pub mod spatial;

mod instance_buffer;
mod zombie;
