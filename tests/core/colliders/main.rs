//! Tests of building grids from collision shapes, and of moving on those grids.

mod buildings;
mod flat;
mod gaps;
mod heights;
mod horde;
mod limits;
mod spatial;
mod storeys;
mod test_level;
