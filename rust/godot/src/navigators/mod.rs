//! MazeNavigator and AStarAgent: two shells round one `Pilot`.

mod agent;
mod grid_link;
mod maze;
mod pilot;
mod reply;
mod shell;

pub use agent::admit_newcomers;
