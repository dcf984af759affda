//! Tests of building grids from collision shapes, and of moving on those grids.

mod buildings;
mod flat;
mod gaps;
mod heights;
mod horde;
mod large_crowds;
mod limits;
mod moving_regions;
mod spatial;
mod storeys;
mod test_level;
