//! Paths, and the two kinds of mover that walk them.
//!
//! A [`Level`] holds a grid and all that is derived from it. A [`Navigator`] walks down a distance
//! field that it shares with others; an [`Agent`] holds a cell and plans a path of its own.
//! Positions are in cells: cell (0, 0) spans 0 to 1 on both axes.

mod actors;
mod agent;
mod clearance;
mod course;
mod facing;
mod field;
mod goal;
mod level;
mod marks;
mod motion;
mod navigator;
mod occupancy;
mod outlooks;
mod queue;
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
