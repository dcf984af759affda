//! One tick of movement. [`solver`] lists its phases.

pub mod lineup;
pub mod movement;
pub mod phases;
pub mod scene;
pub mod solver;
pub mod steering;

mod contacts;
mod flanking;
mod outsiders;
mod windows;
