//! One crowd in a world of its own.

use glam::{Affine2, Vec2};

use super::World;
use super::bodies::records::AgentId;
use super::draw::instances::{Instances, View};
use super::error::CrowdError;
use super::events::Death;
use super::geometry::circle::Circle;
use super::input::CrowdInput;
use super::kinds::{Attack, Breed, Kind};
use super::members::CrowdId;
use super::phases::PhaseTimes;
use super::queries::agents::AgentFacts;
use super::queries::raycasts::Hit;
use super::simd_level::SimdLevel;
use super::spawning::areas::SpawnArea;
use crate::grid::Grid;

/// What a [`Crowd`] meets during one step.
#[derive(Clone, Copy, Default)]
pub struct StepInput<'a> {
    /// Each agent chases the one that is nearest by path, and stays out of the bodies of all.
    pub targets: &'a [Circle],
    /// Bodies that push agents aside.
    pub obstacles: &'a [Circle],
    /// Crowds on the same ground, whose agents this one does not overlap. Each step copies them,
    /// which crowds in one [`World`] are spared.
    pub neighbours: &'a [&'a Crowd],
    /// How agents strike the targets, if they do.
    pub attack: Option<Attack>,
}

impl<'a> StepInput<'a> {
    /// Only targets.
    pub fn chasing(targets: &'a [Circle]) -> Self {
        Self {
            targets,
            ..Self::default()
        }
    }
}

/// One agent's blow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strike {
    /// Who struck.
    pub id: AgentId,
    /// The index of the target in the step's input.
    pub target: usize,
}

/// Agents that walk to the nearest target, round walls and each other.
///
/// The same calls give the same result, whatever the processor and the number of threads. A
/// [`World`] adds kinds, saves, more queries and changes to living agents.
pub struct Crowd {
    world: World,
    id: CrowdId,
    /// Counts the places that the grid has had, so that the agents never ride along.
    layout: (u64, Affine2),
    strikes: Vec<Strike>,
}

impl Default for Crowd {
    fn default() -> Self {
        let mut world = World::default();
        Self {
            id: world.add_crowd(),
            world,
            layout: Default::default(),
            strikes: Vec::with_capacity(64),
        }
    }
}

impl Crowd {
    /// Restarts the random numbers behind variation and random spawn points.
    pub fn set_seed(&mut self, seed: u64) {
        self.world.set_seed(self.id, seed);
    }

    /// See [`World::set_thread_count`].
    pub fn set_thread_count(&mut self, count: usize) {
        self.world.set_thread_count(self.id, count);
    }

    /// Runs on `level` instead of the fastest instruction set.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.world.set_simd_level(level);
    }

    /// What the latest step spent its time on.
    pub fn phase_times(&self) -> PhaseTimes {
        self.world.phase_times()
    }

    /// Like [`World::set_grid`], but the agents stay where they are when the grid moves.
    pub fn set_grid(&mut self, grid: &Grid, cell_to_world: Affine2) -> Result<(), CrowdError> {
        self.layout = (
            self.layout.0 + u64::from(self.layout.1 != cell_to_world),
            cell_to_world,
        );
        self.world.set_grid(grid, cell_to_world, self.layout.0)
    }

    /// Makes the ground open and unbounded, as it is in a new crowd.
    pub fn clear_grid(&mut self) {
        self.world.clear_grid();
    }

    /// See [`World::spawn`].
    pub fn spawn(&mut self, positions: &[Vec2], breed: &Breed) -> Result<Vec<AgentId>, CrowdError> {
        self.set_kind(*breed, None)?;
        self.world.spawn(self.id, positions, 0)
    }

    /// See [`World::spawn_in_area`].
    pub fn spawn_in_area(
        &mut self,
        count: usize,
        area: &SpawnArea,
        breed: &Breed,
    ) -> Result<Vec<AgentId>, CrowdError> {
        self.set_kind(*breed, None)?;
        self.world.spawn_in_area(self.id, count, area, 0)
    }

    /// Removes an agent at once, with no death and no corpse.
    pub fn despawn(&mut self, id: AgentId) {
        self.world.despawn(self.id, id);
    }

    /// Removes every agent and corpse.
    pub fn clear(&mut self) {
        self.world.clear(self.id);
    }

    /// Shows every agent fully at once, as a still picture needs.
    pub fn skip_fade_in(&mut self) {
        self.world.skip_fade_in(self.id);
    }

    /// Simulates `delta` seconds, or about a quarter of a second if `delta` is longer.
    pub fn step(&mut self, delta: f32, input: &StepInput) -> Result<(), CrowdError> {
        self.set_kind(Breed::default(), input.attack)?;
        let invite = |other: &&Self| {
            self.world
                .add_guests((&other.world, other.id), input.targets, delta)
        };
        let guests: Vec<_> = input.neighbours.iter().map(invite).collect();
        let mut own = CrowdInput::chasing(self.id, input.targets);
        own.obstacles = input.obstacles;
        let outcome = self.world.step(delta, &[own]);
        guests
            .into_iter()
            .for_each(|guests| self.world.remove_crowd(guests));
        outcome?;
        // It has no way to tell of broken walls.
        self.world.events_mut(self.id).reports.clear();
        let attacks = self.world.events_mut(self.id).attacks.drain(..);
        self.strikes.clear();
        self.strikes
            .extend(attacks.map(|(target, id)| Strike { id, target }));
        Ok(())
    }

    /// The blows of the latest step, ordered by target.
    pub fn strikes(&self) -> &[Strike] {
        &self.strikes
    }

    /// The deaths since the last call.
    pub fn take_deaths(&mut self) -> Vec<Death> {
        self.world.events_mut(self.id).take_deaths(usize::MAX)
    }

    /// The number of living agents.
    pub fn count(&self) -> usize {
        self.world.count(self.id)
    }

    /// Whether `id` was spawned here and has neither died nor been despawned.
    pub fn is_alive(&self, id: AgentId) -> bool {
        self.world.is_alive(self.id, id)
    }

    /// Where a living agent is.
    pub fn position(&self, id: AgentId) -> Option<Vec2> {
        Some(self.living(id)?.position)
    }

    /// The radius of a living agent.
    pub fn radius(&self, id: AgentId) -> Option<f32> {
        Some(self.living(id)?.radius)
    }

    /// The health that a living agent has left.
    pub fn health(&self, id: AgentId) -> Option<f32> {
        Some(self.living(id)?.health)
    }

    /// The living agents, in an order that changes with each step.
    pub fn ids(&self) -> impl Iterator<Item = AgentId> {
        self.world.ids(self.id)
    }

    /// Where the living agents are, in the order of [`Crowd::ids`].
    pub fn positions(&self) -> impl Iterator<Item = Vec2> {
        self.world.positions(self.id)
    }

    /// The agents whose body touches `circle`.
    pub fn query_radius(&self, circle: Circle) -> Result<Vec<AgentId>, CrowdError> {
        self.world.query_radius(self.id, circle)
    }

    /// See [`World::nearest`].
    pub fn nearest(&self, point: Vec2, max_distance: f32) -> Result<Option<AgentId>, CrowdError> {
        self.world.nearest(self.id, point, max_distance)
    }

    /// See [`World::raycast`].
    pub fn raycast(&self, from: Vec2, to: Vec2, max_hits: usize) -> Result<Vec<Hit>, CrowdError> {
        self.world.raycast(self.id, from, to, max_hits)
    }

    /// See [`World::damage`].
    pub fn damage(&mut self, id: AgentId, amount: f32) -> Result<(), CrowdError> {
        self.world.damage(self.id, id, amount)
    }

    /// Damages every agent that touches `circle`, and returns them.
    pub fn damage_radius(
        &mut self,
        circle: Circle,
        amount: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        self.world.damage_radius(self.id, circle, amount)
    }

    /// See [`World::knock_back`].
    pub fn knock_back(&mut self, id: AgentId, velocity: Vec2) -> Result<(), CrowdError> {
        self.world.knock_back(self.id, id, velocity)
    }

    /// See [`World::knock_back_radius`].
    pub fn knock_back_radius(&mut self, circle: Circle, speed: f32) -> Result<(), CrowdError> {
        self.world.knock_back_radius(self.id, circle, speed)
    }

    /// Picks what `view` shows.
    pub fn instances(&mut self, view: &View) -> Instances<'_> {
        self.world.instances(self.id, view)
    }

    fn set_kind(&mut self, breed: Breed, attack: Option<Attack>) -> Result<(), CrowdError> {
        self.world.set_kinds(
            self.id,
            &[Kind {
                breed,
                attack,
                ..Kind::default()
            }],
        )
    }

    fn living(&self, id: AgentId) -> Option<AgentFacts> {
        self.world
            .agent(self.id, id)
            .filter(|agent| agent.health > 0.0)
    }
}
