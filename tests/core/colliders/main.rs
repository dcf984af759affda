//! Tests of building grids from collision shapes, and of their heights.

mod flat;
mod heights;
mod limits;
mod spatial;
mod test_level;
