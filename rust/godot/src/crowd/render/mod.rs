//! Draws a crowd: as the bundled zombie, a mesh or a texture, or as its kinds' models and sprites.

pub mod art;
pub mod flat;
pub mod model;
pub mod renderer;
pub mod sheet;
pub mod spatial;

mod atlas_texture;
mod batch;
mod cameras;
mod clip_names;
mod instance_buffer;
mod onlookers;
mod seating;
mod sort_lines;
mod strips;
mod zombie;
