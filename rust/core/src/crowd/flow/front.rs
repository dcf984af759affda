//! The state of a wave: how far it has spread, and how far it needs to spread.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::pile_sites::PileSites;
use super::queue::{ShortCell, WaveQueue};

/// A source records where a target was when the wave started.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct WaveSource {
    /// The point is in cell space.
    pub point: Vec2,
    pub cell: IVec2,
    pub cost: f32,
    /// The target can be reached from this many sides, and `point` is on the nearest side. A target
    /// that is deep in a wall has no sides.
    pub sides: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Front {
    /// There is one source for each target. A saved field may hold `None`, which counts as
    /// outdated.
    pub sources: Vec<Option<WaveSource>>,
    pub queue: WaveQueue,
    /// These cells are outside the scope, and wait until it is widened.
    pub deferred: Vec<ShortCell>,
    /// These are the wall cells that the wave has met. They are recorded only for partial paths.
    pub walls_met: Vec<ShortCell>,
    pub is_past_walls: bool,
    pub settled: u32,
    pub scope: Scope,
    /// Costs are multiplied by this, so that a sample's distance equals its path length wherever
    /// the target is in sight.
    pub cells_per_cost: f32,
    /// This many agents followed the field when the wave started.
    #[serde(default)]
    pub followers: u32,
    #[serde(default)]
    pub pile_sites: PileSites,
}

/// The scope is the set of cells that a path to the agents could cross. For a single squad it is an
/// ellipse around the squad and its goal.
///
/// As in A*, a cell is outside if its cost plus the straight line to the agents exceeds a bound.
/// The cells inside are still settled in order of cost, which fast marching requires.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Scope {
    /// These are the corners of the box around the agents.
    pub agents: [IVec2; 2],
    pub bound: f32,
    /// The next widening adds this to the bound.
    pub step: f32,
}

impl Scope {
    /// Returns the distance from `cell` to the box around the agents, along each axis.
    #[inline]
    pub fn gap(&self, cell: IVec2) -> Vec2 {
        let [low, high] = self.agents;
        ((low - cell).max(cell - high).max(IVec2::ZERO)).as_vec2()
    }

    /// `min_cost` must be a lower bound on the cost of every cell of the grid.
    #[inline]
    pub fn contains(&self, cell: IVec2, cost: f32, min_cost: f32) -> bool {
        let left = self.bound - cost;
        left >= 0.0 && (self.gap(cell) * min_cost).length_squared() <= left * left
    }
}

impl Front {
    pub fn restart(&mut self, scope: Scope) {
        self.sources.clear();
        self.queue.restart(0.0);
        self.deferred.clear();
        self.walls_met.clear();
        self.pile_sites.restart();
        self.cells_per_cost = 1.0;
        (self.is_past_walls, self.settled, self.scope) = (false, 0, scope);
    }

    /// Checks values that were read from a save.
    pub fn is_in_range(&self, is_inside: impl Fn(IVec2) -> bool) -> bool {
        let queued = self.queue.entries().map(|(_, cell)| cell);
        let waiting = self.deferred.iter().chain(&self.walls_met).copied();
        let is_source = |source: &WaveSource| {
            is_inside(source.cell)
                && source.point.abs().max_element() < 1e5
                && (0.0..=1e5).contains(&source.cost)
        };
        queued.chain(waiting).all(|cell| is_inside(cell.get()))
            && self.sources.iter().flatten().all(is_source)
            && (self.scope.agents.iter()).all(|&corner| corner == IVec2::ZERO || is_inside(corner))
            && (0.0..=1e3).contains(&self.cells_per_cost)
            && self.pile_sites.is_in_range()
            && self.scope.bound >= 0.0
            && self.scope.step >= 0.0
    }
}
