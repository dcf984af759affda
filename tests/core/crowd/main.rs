//! These tests exercise the crowd through the core's public interface.

mod clips;
mod combat;
mod commands;
mod control;
mod determinism;
mod drawing;
mod fights;
mod flow;
mod heights;
mod input;
mod movement;
mod orders;
mod packing;
mod places;
mod queries;
mod saves;
mod scales;
mod scene;
mod senses;
mod sleep;
mod solo;
mod trial;
mod twins;
mod walls;
mod worlds;
