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

mod animations;
mod behavior;
mod bodies;
mod broadphase;
mod combat;
mod draw;
mod drawing;
mod effects;
mod error;
mod events;
mod flow;
mod geometry;
mod grid_sync;
mod ground;
mod guests;
mod input;
mod kinds;
mod members;
mod memory;
mod orders;
mod parcel;
mod phases;
mod queries;
mod routing;
mod saves;
mod simd_level;
mod sleep;
mod slots;
mod solver;
mod sorted_keys;
mod spawning;
mod standalone;
mod state;
mod step;
mod workers;

pub use bodies::records::AgentId;
pub use combat::blasts::Blast;
pub use draw::batches::Batches;
pub use draw::instances::{Instances, View};
pub use draw::look;
pub use draw::packing::{FLOATS_2D, FLOATS_3D};
pub use error::{
    CrowdError, MAX_AGENTS, MAX_DISTANCE, MAX_KINDS, MAX_ORDERS, MAX_RADIUS, MAX_TARGETS,
    MAX_THREADS, MIN_RADIUS,
};
pub use events::{CrowdEvent, Death};
pub use flow::fields::MAX_FIELD_BYTES;
pub use geometry::circle::Circle;
pub use geometry::raised::Raised;
pub use ground::terrain::Elevation;
pub use input::CrowdInput;
pub use kinds::{Attack, Breed, Kind, Physique, WallRadius};
pub use members::{CrowdId, Rules};
use parcel::SavedOrder;
pub use phases::{Phase, PhaseTimes};
pub use queries::agents::{AgentFacts, AgentState};
pub use queries::raycasts::Hit;
use routing::Leases;
pub use simd_level::SimdLevel;
pub use spawning::areas::SpawnArea;
pub use standalone::{Crowd, StepInput, Strike};

use behavior::Notes;
use broadphase::Broadphase;
use broadphase::finder::Finder;
use combat::enemies::TeamBuckets;
use combat::targeting::{AttackTarget, WorldView};
use draw::by_crowd::ByCrowd;
use draw::instances::DrawList;
use flow::fields::FieldScratch;
use ground::maps::GroundMaps;
use ground::sight::Sight;
use ground::terrain::Terrain;
use members::CrowdData;
use routing::participants::Participants;
use routing::roles::Roles;
use routing::survey::Surveyor;
use sleep::wake_map::WakeMap;
use solver::Solver;
use state::WorldState;
use workers::Workers;

/// Crowds that share their ground, keep out of each other and step on the same threads.
///
/// The same calls give the same result, whatever the processor and the number of threads. Every
/// position is global. A method that takes a [`CrowdId`] panics if that crowd has been removed.
///
/// ```
/// use glam::Vec2;
/// use shamble_core::crowd::{Circle, CrowdInput, World};
///
/// let mut world = World::default();
/// let [rats, bats] = [(); 2].map(|()| world.add_crowd());
/// let rat = world.spawn(rats, &[Vec2::new(9.0, 0.0)], 0)?[0];
/// world.spawn(bats, &[Vec2::new(0.0, 9.0)], 0)?;
/// let player = [Circle::new(Vec2::ZERO, 0.5)];
/// world.step(0.25, &[rats, bats].map(|crowd| CrowdInput::chasing(crowd, &player)))?;
/// assert!(world.agent(rats, rat).unwrap().velocity.x < 0.0);
/// # Ok::<(), shamble_core::crowd::CrowdError>(())
/// ```
#[derive(Default)]
pub struct World {
    state: WorldState,
    /// A cache of the grid.
    ground: Option<GroundMaps>,
    /// A cache of the bodies.
    broadphase: Broadphase,
    saved_order: SavedOrder,
    /// Only while this holds may any body be asleep, or among the sleepers.
    may_have_sleepers: bool,
    scratch: Scratch,
    simd: SimdLevel,
    workers: Workers,
    times: PhaseTimes,
}

/// Working memory, kept so that a steady tick allocates nothing.
#[derive(Default)]
struct Scratch {
    participants: Participants,
    solver: Solver,
    roles: Roles,
    survey: Surveyor,
    fields: FieldScratch,
    leases: Leases,
    teams: Vec<TeamBuckets>,
    notes: Notes,
    /// The places of those whose beat has come.
    beats: Vec<usize>,
    /// The slot of the striker's crowd, what it strikes, and its place.
    attacks: Vec<(u32, AttackTarget, usize)>,
    wake_map: WakeMap,
    /// Whether the first tick of this step has to look for whom to wake.
    has_newcomers: bool,
    /// The patches that wake, and the places of their sleepers.
    patches: Vec<glam::IVec2>,
    woken: Vec<usize>,
    /// The order of the patch and the place of each that is about to join the sleepers.
    leavers: Vec<((i32, i32, u8), u32)>,
    by_crowd: ByCrowd,
    draw_list: DrawList,
}

impl World {
    /// Adds a crowd with no agents and one default kind.
    pub fn add_crowd(&mut self) -> CrowdId {
        let rank = self.state.crowds.next_rank();
        self.state.crowds.add(CrowdData {
            rank,
            ..CrowdData::default()
        })
    }

    /// Removes a crowd with all its agents.
    pub fn remove_crowd(&mut self, crowd: CrowdId) {
        self.clear(crowd);
        self.state.crowds.remove(crowd);
        self.drop_unused_fields();
    }

    /// Lower for a crowd that joined earlier. A load restores it, so it is an order in which to
    /// handle the crowds that a restored game shares with the saved one.
    pub fn rank(&self, crowd: CrowdId) -> u32 {
        self.state.crowds[crowd].rank
    }

    /// Sets the kinds that `spawn` chooses from, by index. Living agents keep their index, and
    /// count as the first kind once the list is too short for it.
    pub fn set_kinds(&mut self, crowd: CrowdId, kinds: &[Kind]) -> Result<(), CrowdError> {
        if !(1..=MAX_KINDS).contains(&kinds.len()) {
            return Err(CrowdError::KindCount(kinds.len()));
        }
        kinds.iter().try_for_each(Kind::check)?;
        kinds.clone_into(&mut self.state.crowds[crowd].settings.kinds);
        Ok(())
    }

    /// Sets what holds for all the kinds of a crowd. Like them, it is not saved.
    pub fn set_rules(&mut self, crowd: CrowdId, rules: Rules) {
        self.state.crowds[crowd].settings.rules = rules;
    }

    /// Sets how high a crowd's ground is. It is not saved either.
    pub fn set_elevation(&mut self, crowd: CrowdId, elevation: Elevation) {
        self.state.crowds[crowd].settings.elevation = elevation;
    }

    /// The height of a crowd's ground at `position`.
    #[inline]
    pub fn ground_height(&self, crowd: CrowdId, position: glam::Vec2) -> f32 {
        self.terrain(crowd)
            .height_at(self.state.frame.to_local(position))
    }

    /// No ground of a crowd is below the first height or above the second.
    pub fn ground_bounds(&self, crowd: CrowdId) -> (f32, f32) {
        self.terrain(crowd).bounds()
    }

    /// Restarts the random numbers behind a crowd's variation and random spawn points.
    pub fn set_seed(&mut self, crowd: CrowdId, seed: u64) {
        self.state.crowds[crowd].random = rand::SeedableRng::seed_from_u64(seed);
    }

    /// Asks for `count` threads, the caller's included, up to [`MAX_THREADS`]. Zero, the default,
    /// chooses by the number of agents and cores. The world works on the most that a crowd asks for.
    pub fn set_thread_count(&mut self, crowd: CrowdId, count: usize) {
        self.state.crowds[crowd].settings.thread_count = count.min(MAX_THREADS);
    }

    /// Runs on `level` instead of the fastest instruction set.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.simd = level;
    }

    /// What the latest step spent its time on.
    pub fn phase_times(&self) -> PhaseTimes {
        self.times
    }

    /// The number of a crowd's living agents.
    pub fn count(&self, crowd: CrowdId) -> usize {
        self.state.crowds[crowd].records.living()
    }

    #[inline]
    fn terrain(&self, crowd: CrowdId) -> Terrain<'_> {
        Terrain::of(
            self.ground.as_ref(),
            self.state.crowds[crowd].settings.elevation,
        )
    }

    #[inline]
    fn sight(&self, crowd: CrowdId) -> Sight<'_> {
        Sight {
            ground: self.ground.as_ref(),
            elevation: self.state.crowds[crowd].settings.elevation,
        }
    }

    fn finder(&self, crowd: Option<CrowdId>) -> Finder<'_> {
        Finder {
            broadphase: &self.broadphase,
            bodies: &self.state.bodies,
            crowd,
        }
    }

    #[inline]
    fn place_of(&self, crowd: CrowdId, id: AgentId) -> Option<usize> {
        let entry = self.state.crowds[crowd].records.find(id)?;
        Some(self.broadphase.place_of(crowd, entry))
    }

    #[inline]
    fn id_at(&self, crowd: CrowdId, place: usize) -> AgentId {
        (self.state.crowds[crowd].records).id(self.state.bodies.entry(place))
    }

    /// Between steps it shows no foes.
    fn world_view(&self) -> WorldView<'_> {
        WorldView {
            crowds: &self.state.crowds,
            bodies: &self.state.bodies,
            broadphase: &self.broadphase,
            ground: self.ground.as_ref(),
            fields: &self.state.fields,
            teams: (&[], &[]),
        }
    }

    /// With the foes as they stood after the latest tick.
    fn world_view_with_enemies(&self) -> WorldView<'_> {
        let teams = &self.scratch.roles.teams;
        WorldView {
            teams: if teams.len() > 1 {
                (teams, &self.scratch.teams)
            } else {
                (&[], &[])
            },
            ..self.world_view()
        }
    }
}
