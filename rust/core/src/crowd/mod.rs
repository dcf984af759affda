//! Large crowds that chase targets and pack without overlap.
//!
//! A [`World`] owns all the crowds on one grid. A game changes it with a [`Command`] or a
//! [step](World::step), and learns what happened from [events](World::next_event).
//!
//! ```
//! use glam::Vec2;
//! use shamble_core::crowd::{Circle, Command, CrowdInput, World};
//!
//! let mut world = World::default();
//! let zombies = world.add_crowd();
//! let positions = vec![Vec2::new(10.0, 0.0).into()];
//! let id = world.apply(zombies, Command::Spawn { positions, kind: 0 })?[0];
//! let input = [CrowdInput::chasing(zombies, &[Circle::new(Vec2::ZERO, 0.5)])];
//! for _ in 0..60 {
//!     world.step(1.0 / 60.0, &input)?;
//! }
//! assert!(world.agent(zombies, id).unwrap().position.x < 7.5);
//! # Ok::<(), shamble_core::crowd::CrowdError>(())
//! ```
//!
//! This file declares the state. Each module implements one feature by adding methods to it.

pub mod coop;

pub(crate) mod air;
pub(crate) mod animations;
pub(crate) mod ballistics;
pub(crate) mod bodies;
pub(crate) mod broadphase;
pub(crate) mod combat;
pub(crate) mod geometry;
pub(crate) mod ground;
pub(crate) mod memory;
pub(crate) mod weapons;
pub(crate) mod workers;

mod behavior;
mod carriers;
mod clock;
mod command;
mod dashes;
mod error;
mod events;
mod flow;
mod grid_sync;
mod hiding;
mod input;
mod kinds;
mod markers;
mod members;
mod moving;
mod orders;
mod overrides;
mod paths;
mod phases;
mod queries;
mod rates;
mod routing;
mod save;
mod sheets;
mod simd_level;
mod sleep;
mod slots;
mod solver;
mod spawning;
mod step;
mod teams;
mod wounds;

pub use ballistics::altitude::Altitude;
pub use bodies::records::AgentId;
pub use combat::blasts::Blast;
pub use command::Command;
pub use error::{
    CrowdError, MAX_AGENTS, MAX_DISTANCE, MAX_KINDS, MAX_ORDERS, MAX_PROJECTILES,
    MAX_QUEUED_ORDERS, MAX_RADIUS, MAX_TARGETS, MAX_THREADS, MAX_TINT, MIN_GRAVITY, MIN_RADIUS,
};
pub use events::{CellAttacks, CrowdEvent, Death};
pub use flow::fields::MAX_FIELD_BYTES;
pub use geometry::circle::Circle;
pub use geometry::raised::Raised;
pub use geometry::shape::Shape;
pub use ground::terrain::Elevation;
pub use input::CrowdInput;
pub use kinds::effect::{Effect, MAX_STACKS};
pub use kinds::weapon::{Area, MAX_PIERCE, ProjectileKind, Weapon};
pub use kinds::{Attack, Kind, WallRadius};
pub use members::Rules;
pub use phases::{Phase, PhaseTimes};
pub use queries::agents::{AgentFacts, AgentState};
pub use queries::diagnosis::Standstill;
pub use queries::raycasts::Hit;
pub use save::WorldGrid;
pub use save::labels::{KindLabel, Label};
pub use simd_level::SimdLevel;
pub use spawning::areas::SpawnArea;
pub use wounds::Wound;

use std::collections::BTreeMap;

use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::grid::Revision;
use crate::save::{column, sorted_keys};
use air::{AirScratch, Lift};
use animations::Animations;
use behavior::Notes;
use bodies::Bodies;
use bodies::frame::LocalFrame;
use bodies::records::Records;
use broadphase::Broadphase;
use clock::{CrowdClock, WorldClock};
use combat::corpses::Corpses;
use combat::effects::Effects;
use combat::enemies::TeamBuckets;
use combat::hits::PendingDamage;
use combat::targeting::AttackTarget;
use dashes::Dash;
use events::Events;
use flow::background::BackgroundFields;
use flow::fields::FieldScratch;
use ground::maps::GroundMaps;
use members::Settings;
use moving::Solvers;
use orders::post::Post;
use orders::queues::Queues;
use orders::squads::Squads;
use overrides::{Overrides, ScaledSpeed, Tint};
use paths::{PathSearch, Paths};
use rates::Rates;
use rates::ghosts::Ghosts;
use rates::layout::Sample;
use rates::near::NearScratch;
use rates::regrouping::Moves;
use rates::substeps::SubstepPlan;
use routing::FieldAssignments;
use routing::participants::Participants;
use routing::roles::Roles;
use routing::survey::Surveyor;
use sleep::stability::Stability;
use sleep::wake_map::WakeMap;
use slots::Slots;
use spawning::Random;
use spawning::stacks::SpawnStacks;
use weapons::WeaponScratch;
use weapons::areas::AreaState;
use weapons::store::Projectiles;
use workers::Workers;

/// A group of crowds that share a grid, collide with each other and step on the same threads.
///
/// The same commands and steps give the same result on every processor and with any number of
/// threads. Positions are global. A method that takes a [`CrowdId`] panics if that crowd has been
/// removed.
#[derive(Default)]
pub struct World {
    pub(crate) state: WorldState,
    pub(crate) ground: Option<GroundMaps>,
    pub(crate) broadphase: Broadphase,
    /// While this is false, no agent is asleep.
    may_have_sleepers: bool,
    /// While this is false, no agent is outside the grid's region.
    may_have_outsiders: bool,
    scratch: Scratch,
    pub(crate) simd: SimdLevel,
    pub(crate) workers: Workers,
    times: PhaseTimes,
    role: coop::Role,
}

/// Everything that decides how a game continues. A save holds exactly this, so no result may depend
/// on the rest of a [`World`].
#[derive(Default)]
pub(crate) struct WorldState {
    clock: WorldClock,
    pub crowds: Crowds,
    /// The order of the bodies is part of the state, because pushes are summed in that order.
    pub bodies: Bodies,
    rates: Rates,
    fields: BackgroundFields,
    pub frame: LocalFrame,
}

/// Identifies one crowd or [`Weapon`] of one [`World`], until it is removed or the world is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CrowdId(pub(crate) u32);

#[derive(Default)]
pub(crate) struct Crowds(Slots<Crowd>);

/// Everything about a crowd apart from its bodies and its flow fields, which the world keeps. An
/// agent's *entry* is its index in `records`, and the other tables use it as their key.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Crowd {
    pub is_disabled: bool,
    pub clock: CrowdClock,
    random: Random,
    pub records: Records,
    /// The targets of the latest step, in local coordinates.
    targets: Vec<Circle>,
    /// The height of each target. The list is empty if the targets have no heights.
    target_heights: Vec<f32>,
    /// The sheet of each target. The list is empty on a grid with one sheet.
    target_sheets: Vec<u32>,
    /// Identifies how the grid was divided into sheets when the agents got theirs.
    sheets_hash: u64,
    /// The heights that were given for agents that found no floor there. They are kept until the
    /// next step, because Godot builds some collision only at the end of a frame.
    #[serde(serialize_with = "sorted_keys::map")]
    wanted_heights: FxHashMap<u32, f32>,
    pub squads: Squads,
    /// The nearby point that each agent walks to, faces or remembers. The list may be shorter than
    /// `records`.
    #[serde(with = "column")]
    local_goals: Vec<Vec2>,
    #[serde(serialize_with = "sorted_keys::map")]
    posts: FxHashMap<u32, Post>,
    queues: Queues,
    #[serde(serialize_with = "sorted_keys::map")]
    dashes: FxHashMap<u32, Dash>,
    /// The colour of the ring under each agent that has one, as red, green, blue and alpha.
    pub markers: BTreeMap<u32, Vec4>,
    /// The number of the body that carries an agent, for each agent that is carried.
    pub carriers: BTreeMap<u32, u32>,
    /// Whether each agent is hidden. The list may be shorter than `records`.
    #[serde(skip)]
    pub hidden: Vec<bool>,
    paths: Paths,
    /// The agents that have started an attack, and the time at which each attack lands.
    windups: Vec<(AgentId, f64)>,
    /// Damage from crowds that stepped earlier in this tick. It is applied after this crowd's own
    /// attacks, so that the order of the crowds gives no advantage.
    pending_damage: Vec<PendingDamage>,
    /// The velocity of each agent that has been knocked back.
    #[serde(serialize_with = "sorted_keys::map")]
    knockbacks: FxHashMap<u32, Vec2>,
    /// The state of each agent that is off the ground.
    #[serde(serialize_with = "sorted_keys::map")]
    pub lifts: FxHashMap<u32, Lift>,
    speeds: Overrides<ScaledSpeed>,
    tints: Overrides<Tint>,
    effects: Effects,
    /// The most health that each agent has had. It is zero, or missing, until its health first
    /// changes.
    #[serde(with = "column")]
    pub full_health: Vec<f32>,
    pub projectiles: Projectiles,
    area: AreaState,
    /// The velocity of each of the `targets` in the present step.
    #[serde(skip)]
    target_velocities: Vec<Vec2>,
    pub animations: Animations,
    pub corpses: Corpses,
    events: Events,
    spawn_stacks: SpawnStacks,
    stability: Stability,
    /// A hash of the walls and kinds, from the last time that agents were moved out of the walls.
    checked_walls: Option<u64>,
    /// The settings come from the game's properties, so a save leaves them out.
    #[serde(skip)]
    pub settings: Settings,
}

/// Working memory, which is kept so that a steady step allocates nothing.
#[derive(Default)]
struct Scratch {
    participants: Participants,
    plan: SubstepPlan,
    solvers: Solvers,
    sample: Vec<Sample>,
    near: NearScratch,
    due_effects: Vec<usize>,
    /// The members before this slot have had no event since the latest step, command or load.
    first_with_events: usize,
    moves: Moves,
    ghosts: Ghosts,
    roles: Roles,
    survey: Surveyor,
    fields: FieldScratch,
    field_assignments: FieldAssignments,
    path_search: PathSearch,
    /// The number of agents under each order of one crowd.
    order_sizes: Vec<u32>,
    teams: Vec<TeamBuckets>,
    notes: Notes,
    /// The places of the agents whose turn to attack has come.
    due_attackers: Vec<usize>,
    /// Each attack, as the attacker's crowd, what it attacks, and the attacker's place.
    attacks: Vec<(u32, AttackTarget, usize)>,
    air: AirScratch,
    weapons: WeaponScratch,
    wake_map: WakeMap,
    /// Whether an agent that has enemies has appeared, jumped or changed since the last step.
    has_new_enemies: bool,
    /// Whether the first substep of this step must check for agents to wake.
    must_check_sleepers: bool,
    /// The patches that are waking up.
    patches: Vec<glam::IVec2>,
    /// The places of the sleeping agents in those patches.
    woken: Vec<usize>,
    /// The sort key and the place of each body that is about to move to the sleeping set.
    falling_asleep: Vec<((i32, i32, u8), u32)>,
    /// The checksum of the grid, with the versions of its cells and links.
    grid_checksum: Option<((Revision, u64), u32)>,
}
