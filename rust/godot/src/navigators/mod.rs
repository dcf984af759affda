//! The MazeNavigator and AStarAgent classes, which share `CommonState` and `NavigatorClass`.

mod agent;
mod class;
mod common;
mod maze;
mod snapshot;
