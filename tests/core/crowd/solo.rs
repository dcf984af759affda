//! `Solo` wraps a world with a single crowd, so that tests need not pass a crowd id.

use glam::{Affine2, Vec2};
use shamble_core::crowd::{
    AgentFacts, AgentId, Circle, CrowdEvent, CrowdId, CrowdInput, Hit, Kind, SpawnArea, World,
};
use shamble_core::grid::{Grid, Tiling};
use shamble_core::instances::{Drawing, Instances, View};

use crate::commands::{Commands, Outcome};

pub struct Solo {
    pub world: World,
    pub id: CrowdId,
    drawing: Drawing,
    /// Each grid gets a new layout number, so that agents do not move along with the grid.
    layout: u64,
}

/// Declares methods that call the world's method of the same name with the crowd's id.
macro_rules! forward {
    ($($name:ident(&$($mut:ident)? $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {
        $(pub fn $name(self: &$($mut)? Self, $($argument: $type),*) -> $result {
            self.world.$name(self.id, $($argument),*)
        })*
    };
}

impl Default for Solo {
    fn default() -> Self {
        let mut world = World::default();
        Self {
            id: world.add_crowd(),
            world,
            drawing: Drawing::default(),
            layout: 0,
        }
    }
}

impl Solo {
    forward! {
        set_seed(&mut, seed: u64) -> ();
        set_thread_count(&mut, count: usize) -> ();
        despawn(&mut, id: AgentId) -> ();
        clear(&mut) -> ();
        damage(&mut, id: AgentId, amount: f32) -> Outcome;
        damage_radius(&mut, circle: Circle, amount: f32) -> Outcome<Vec<AgentId>>;
        knock_back(&mut, id: AgentId, velocity: Vec2) -> Outcome;
        knock_back_radius(&mut, circle: Circle, speed: f32) -> Outcome;
        count(&) -> usize;
        is_alive(&, id: AgentId) -> bool;
        ids(&) -> impl Iterator<Item = AgentId>;
        positions(&) -> impl Iterator<Item = Vec2>;
        query_radius(&, circle: Circle) -> Outcome<Vec<AgentId>>;
        nearest(&, point: Vec2, max_distance: f32) -> Outcome<Option<AgentId>>;
        raycast(&, from: Vec2, to: Vec2, max_hits: usize) -> Outcome<Vec<Hit>>;
    }

    pub fn set_grid(&mut self, grid: &Grid, cell_to_world: Affine2) -> Outcome {
        self.layout += 1;
        self.world
            .set_grid(grid, Tiling::default(), cell_to_world, self.layout)
    }

    pub fn set_kind(&mut self, kind: Kind) -> Outcome {
        self.world.set_kinds(self.id, &[kind])
    }

    pub fn spawn(&mut self, positions: &[Vec2], kind: &Kind) -> Outcome<Vec<AgentId>> {
        self.set_kind(*kind)?;
        self.world.spawn(self.id, positions, 0)
    }

    pub fn spawn_in_area(
        &mut self,
        count: usize,
        area: &SpawnArea,
        kind: &Kind,
    ) -> Outcome<Vec<AgentId>> {
        self.set_kind(*kind)?;
        self.world.spawn_in_area(self.id, count, area, 0)
    }

    pub fn step(&mut self, delta: f32, input: &CrowdInput) -> Outcome {
        self.world.step(delta, std::slice::from_ref(input))
    }

    /// Takes the events, and returns all but those that report damage.
    pub fn take_events(&mut self) -> Vec<CrowdEvent> {
        std::iter::from_fn(|| Some(self.world.next_event()?.1))
            .filter(|event| !matches!(event, CrowdEvent::Damaged(..)))
            .collect()
    }

    /// Takes the events, and returns the agents that attacked a target.
    pub fn take_attackers(&mut self) -> Vec<AgentId> {
        let ids = self
            .take_events()
            .into_iter()
            .flat_map(|event| match event {
                CrowdEvent::Attacked(_, ids) => ids,
                _ => Vec::new(),
            });
        ids.collect()
    }

    pub fn position(&self, id: AgentId) -> Option<Vec2> {
        Some(self.living(id)?.position)
    }

    pub fn radius(&self, id: AgentId) -> Option<f32> {
        Some(self.living(id)?.radius)
    }

    pub fn health(&self, id: AgentId) -> Option<f32> {
        Some(self.living(id)?.health)
    }

    pub fn instances<'a>(&'a mut self, view: &View<'a>) -> Instances<'a> {
        self.drawing.instances(&mut self.world, self.id, view)
    }

    fn living(&self, id: AgentId) -> Option<AgentFacts> {
        self.world
            .agent(self.id, id)
            .filter(|agent| agent.health > 0.0)
    }
}

/// Returns the input that makes the crowd of a `Solo` chase `targets`.
pub fn chasing(targets: &[Circle]) -> CrowdInput {
    CrowdInput::chasing(CrowdId::default(), targets)
}
