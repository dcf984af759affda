//! Grids, distance fields, path search, level generators and crowds, with no engine.
#![warn(missing_docs)]

pub mod grid;
pub mod text;

pub mod crowd;

pub mod level;
pub mod maze;
pub mod roads;
