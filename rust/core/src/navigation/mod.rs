//! Pathfinding for single actors.
//!
//! A [`Level`] holds a grid and everything derived from it. There are two kinds of mover. A
//! [`Navigator`] follows a distance field that it shares with others. An [`Agent`] holds a cell and
//! plans its own path. An actor is the object in the game that a mover moves.
//!
//! Positions are in cells, and cell (0, 0) spans 0 to 1 on both axes. A mover that is several cells
//! wide is placed by its first cell, which is the one with the lowest coordinates.

mod actors;
mod agent;
mod clearance;
mod course;
mod facing;
mod field;
mod goal;
mod level;
mod locations;
mod motion;
mod navigator;
mod occupancy;
mod queue;
mod reachability;
mod rounding;
mod search;
mod stride;
mod terrain;
mod walker;

pub use actors::ActorId;
pub use agent::{Action, Agent, AgentSettings};
pub use clearance::Clearance;
pub use facing::Facing;
pub use goal::{Goal, TargetGroup};
pub use level::{Level, Statistics};
pub use motion::{Event, Motion};
pub use navigator::{FieldCell, Navigator, NavigatorSettings, State};
pub use search::{Path, PathOptions, PathStatus};
pub use stride::Stride;
pub use terrain::MAX_AGENT_SIZE;
