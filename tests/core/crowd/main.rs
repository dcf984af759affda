//! Tests of the crowd, through its public items.

mod combat;
mod determinism;
mod drawing;
mod input;
mod movement;
mod packing;
mod queries;
mod scene;
mod walls;
