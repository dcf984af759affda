//! Tests of the crowd, through its public items.

mod combat;
mod control;
mod determinism;
mod drawing;
mod input;
mod movement;
mod packing;
mod places;
mod queries;
mod saves;
mod scene;
mod walls;
mod worlds;
