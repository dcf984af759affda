//! MazeNavigator and AStarAgent: two shells round one `Pilot`.

mod actor;
mod agent;
mod maze;
mod pilot;
mod shell;

pub use actor::Actor;
pub use agent::admit_newcomers;
