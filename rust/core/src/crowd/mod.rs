//! Large crowds that chase targets and pack without overlap.
//!
//! A [`World`] holds every crowd on one grid. A [`Crowd`] is one crowd in a world of its own.
//!
//! ```
//! use glam::Vec2;
//! use shamble_core::crowd::{Breed, Circle, Crowd, StepInput};
//!
//! let mut crowd = Crowd::default();
//! let id = crowd.spawn(&[Vec2::new(10.0, 0.0)], &Breed::default())?[0];
//! let player = [Circle::new(Vec2::ZERO, 0.5)];
//! for _ in 0..60 {
//!     crowd.step(1.0 / 60.0, &StepInput::chasing(&player))?;
//! }
//! assert!(crowd.position(id).unwrap().x < 7.5);
//! # Ok::<(), shamble_core::crowd::CrowdError>(())
//! ```

mod combat;
mod draw;
mod error;
mod ground;
mod index;
mod plane;
mod simd_level;
mod snug;
mod standalone;
mod state;
mod thinking;
mod tick;
mod workers;
mod world;

pub use combat::blasts::Blast;
pub use draw::batches::Batches;
pub use draw::instances::{Instances, View};
pub use draw::look;
pub use draw::packing::{FLOATS_2D, FLOATS_3D};
pub use error::{
    CrowdError, MAX_AGENTS, MAX_DISTANCE, MAX_KINDS, MAX_ORDERS, MAX_RADIUS, MAX_TARGETS,
    MAX_THREADS, MIN_RADIUS,
};
pub use ground::fields::MAX_FIELD_BYTES;
pub use ground::relief::Elevation;
pub use plane::circle::Circle;
pub use plane::raised::Raised;
pub use simd_level::SimdLevel;
pub use standalone::{Crowd, StepInput, Strike};
pub use state::crowds::{CrowdId, Rules};
pub use state::events::{CrowdEvent, Death};
pub use state::kinds::{Attack, Breed, Kind, Physique, WallRadius};
pub use state::records::AgentId;
pub use tick::phases::{Phase, PhaseTimes};
pub use world::World;
pub use world::agents::{AgentFacts, AgentState};
pub use world::input::CrowdInput;
pub use world::raycasts::Hit;
pub use world::spawn_areas::SpawnArea;
