//! Large crowds that chase targets and pack without overlap.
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

mod agents;
mod bins;
mod bounds;
mod combat;
mod contacts;
mod depth_order;
mod error;
mod flanking;
mod flow;
mod guests;
mod instances;
mod knockback;
mod lanes;
mod motion;
mod newcomers;
mod outsiders;
mod overflow;
mod phases;
mod poses;
mod queries;
mod roster;
mod simd_level;
mod sizes;
mod solver;
mod spans;
mod spawning;
mod steering;
mod step;
mod terrain;
mod walls;
mod workers;

use fearless_simd::Level;
use glam::{Affine2, Vec2};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use rustc_hash::FxHashMap;

use crate::grid::Grid;
use agents::Agents;
use bins::Bins;
use combat::Corpse;
pub use combat::{Attack, Death, Strike};
pub use error::{
    CrowdError, MAX_AGENTS, MAX_DISTANCE, MAX_RADIUS, MAX_TARGETS, MAX_THREADS, MIN_RADIUS,
};
use error::{check_length, check_point};
use flow::Flow;
pub use instances::{FLOATS_2D, FLOATS_3D, Instances, View};
use newcomers::Newcomers;
pub use phases::{Phase, PhaseTimes};
pub use queries::Hit;
pub use roster::AgentId;
use roster::Roster;
pub use simd_level::SimdLevel;
use sizes::Sizes;
use solver::Solver;
pub use spawning::{Breed, SpawnArea};
pub use step::StepInput;
use terrain::{Change, Terrain};
use workers::Workers;

/// A round body in the plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// In world units.
    pub center: Vec2,
    /// In world units.
    pub radius: f32,
}

impl Circle {
    /// A circle of `radius` round `center`.
    pub fn new(center: Vec2, radius: f32) -> Self {
        Self { center, radius }
    }

    fn check(self) -> Result<(), CrowdError> {
        check_point("center", self.center)?;
        check_length("radius", self.radius)
    }
}

/// Agents that walk to the nearest target, round walls and each other.
///
/// The same calls give the same result, whatever the processor and the number of threads.
pub struct Crowd {
    agents: Agents,
    roster: Roster,
    sizes: Sizes,
    bins: Bins,
    /// The agents that the bins do not hold yet.
    newcomers: Newcomers,
    ground: Option<(Terrain, Flow)>,
    /// The velocity of each roster entry that has been knocked back.
    knocked: FxHashMap<u32, Vec2>,
    corpses: Vec<Corpse>,
    deaths: Vec<Death>,
    strikes: Vec<Strike>,
    /// The highest speed, in radii a second, of any agent since the crowd was last empty.
    briskest: f32,
    /// Seconds simulated.
    clock: f64,
    ticks: u32,
    /// The seconds that the latest step covered.
    latest_step: f32,
    random: Pcg32,
    simd: Level,
    solver: Solver,
    times: PhaseTimes,
    thread_count: usize,
    workers: Workers,
    /// Working memory for drawing.
    draw_list: instances::DrawList,
}

impl Default for Crowd {
    fn default() -> Self {
        Self {
            agents: Agents::default(),
            roster: Roster::default(),
            sizes: Sizes::default(),
            bins: Bins::default(),
            newcomers: Newcomers::default(),
            ground: None,
            knocked: FxHashMap::default(),
            corpses: Vec::new(),
            deaths: Vec::new(),
            strikes: Vec::new(),
            briskest: 0.0,
            clock: 0.0,
            ticks: 0,
            latest_step: 0.0,
            random: Pcg32::seed_from_u64(0),
            simd: Level::new(),
            solver: Solver::default(),
            times: PhaseTimes::default(),
            thread_count: 0,
            workers: Workers::default(),
            draw_list: instances::DrawList::default(),
        }
    }
}

impl Crowd {
    /// Restarts the random numbers behind variation and random spawn points.
    pub fn set_seed(&mut self, seed: u64) {
        self.random = Pcg32::seed_from_u64(seed);
    }

    /// Sets how many threads work, the caller's included, up to [`MAX_THREADS`]. Zero, the
    /// default, chooses by the size of the crowd and the number of cores.
    pub fn set_thread_count(&mut self, count: usize) {
        self.thread_count = count.min(MAX_THREADS);
    }

    /// Runs on `level` instead of the fastest instruction set.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.simd = level.0;
    }

    /// What the latest step spent its time on.
    pub fn phase_times(&self) -> PhaseTimes {
        self.times
    }

    /// Puts the crowd on `grid`, whose cell (0, 0) `cell_to_world` maps from the unit square.
    /// Call it again after each edit; that costs nothing when nothing has changed. Agents that a
    /// wall now covers move to free ground. A grid with no cells counts as none.
    pub fn set_grid(&mut self, grid: &Grid, cell_to_world: Affine2) -> Result<(), CrowdError> {
        if grid.region().size().min_element() == 0 {
            self.clear_grid();
            return Ok(());
        }
        terrain::check_frame(grid.region(), cell_to_world)?;
        let mut changed = self.ground.is_none();
        let (terrain, flow) = self.ground.get_or_insert_with(|| {
            let terrain = Terrain::new(grid);
            let flow = Flow::new(&terrain);
            (terrain, flow)
        });
        let change = terrain.catch_up(grid);
        match change {
            Change::Nothing => {}
            Change::Cells => flow.walls_changed = true,
            Change::Everything => *flow = Flow::new(terrain),
        }
        changed |= terrain.place(cell_to_world) || change != Change::Nothing;
        if changed {
            self.free_the_walled_in();
        }
        Ok(())
    }

    /// Makes the ground open and unbounded, as it is in a new crowd.
    pub fn clear_grid(&mut self) {
        self.ground = None;
    }

    /// The number of living agents.
    pub fn count(&self) -> usize {
        self.roster.living()
    }

    /// Whether `id` was spawned here and has neither died nor been despawned.
    pub fn is_alive(&self, id: AgentId) -> bool {
        self.roster.find(id).is_some()
    }

    /// Where a living agent is.
    pub fn position(&self, id: AgentId) -> Option<Vec2> {
        Some(self.agents.positions.get(self.place_of(id)?))
    }

    /// The radius of a living agent.
    pub fn radius(&self, id: AgentId) -> Option<f32> {
        Some(self.agents.radius(self.place_of(id)?))
    }

    /// The health that a living agent has left.
    pub fn health(&self, id: AgentId) -> Option<f32> {
        Some(self.roster.health(self.roster.find(id)?))
    }

    /// The living agents, in an order that changes with each step.
    pub fn ids(&self) -> impl Iterator<Item = AgentId> {
        self.agents.occupied().map(|place| self.id_at(place))
    }

    /// Where the living agents are, in the order of [`Crowd::ids`].
    pub fn positions(&self) -> impl Iterator<Item = Vec2> {
        self.agents
            .occupied()
            .map(|place| self.agents.positions.get(place))
    }

    fn terrain(&self) -> Option<&Terrain> {
        self.ground.as_ref().map(|(terrain, _)| terrain)
    }

    fn place_of(&self, id: AgentId) -> Option<usize> {
        Some(self.roster.place(self.roster.find(id)?, &self.agents))
    }

    fn id_at(&self, place: usize) -> AgentId {
        self.roster.id(self.agents.entry(place))
    }
}
