//! Tests of the core's generators.

mod golden;
mod maze;
mod open_cells;
mod roads;
