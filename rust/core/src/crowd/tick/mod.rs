//! One tick of movement. [`solver`] lists its phases.

pub mod drowsiness;
pub mod lineup;
pub mod movement;
pub mod phases;
pub mod roles;
pub mod scene;
pub mod solver;
pub mod steering;
pub mod survey;

mod contacts;
mod courses;
mod flanking;
mod followers;
mod meetings;
mod outsiders;
mod pack;
mod passes;
mod patience;
mod tags;
mod windows;
