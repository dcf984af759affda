//! Culling, detail, animation, and the buffers of instanced draw calls.

pub mod bands;
pub mod by_crowd;
pub mod instances;
pub mod look;
pub mod packing;
pub mod poses;
mod wardrobe;

mod animation;
mod depth_order;
mod solids;
mod sprites;
