//! Draws crowds and projectiles in 2D and 3D. It finds out what the cameras see, has the core write
//! the instances, and uploads them to MultiMeshes.

pub mod extras;
pub mod projectiles;
pub mod renderer;
pub mod renderer_2d;
pub mod renderer_3d;

mod batch;
mod cameras;
mod drawing_node;
mod health_bars;
mod instance_buffer;
mod kind_materials;
pub mod loose_batch;
mod markers;
mod plain_batches;
mod sort_lines;
mod stable_slots;
mod strips;
mod viewports;
mod zoned_batches;
