//! Grids from collision shapes, and their heights.

mod flat;
mod heights;
mod limits;
mod site;
mod spatial;
