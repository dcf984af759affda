//! MazeNavigator and AStarAgent: two sets of declarations round one `Pilot`.

mod agent;
mod class;
mod maze;
mod pilot;
mod survey;
