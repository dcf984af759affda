//! Turns the state of a crowd into the buffers of instanced draw calls. This covers culling, levels
//! of detail (LODs) and animation.
//!
//! A body is a living agent or a corpse. Bodies are processed in blocks of eight, one body in each
//! SIMD lane. A chunk is a run of blocks that one thread works on.

pub mod batches;
pub mod by_crowd;
pub mod instances;
pub mod look;
pub mod packing;
pub mod poses;

mod animation;
mod depth_order;
mod instances_2d;
mod instances_3d;
mod look_table;
