//! Prepares what agents look like. It bakes the scenes and sprite frames of kinds into meshes and
//! textures for instanced drawing, and builds the bundled zombie.

pub mod kinds;
pub mod model;
pub mod sprites;
pub mod texture_region;
pub mod zombie;

mod clip_names;
