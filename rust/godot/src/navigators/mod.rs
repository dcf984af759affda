//! MazeNavigator and AStarAgent: two shells round one `Pilot`.

mod agent;
mod maze;
mod pilot;
mod shell;

pub use agent::admit_newcomers;
