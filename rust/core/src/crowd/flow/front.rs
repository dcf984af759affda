//! How far a wave has come, and how far it is to go.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::queue::{ShortCell, WaveQueue};

/// Where a target stood when a wave began.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct WaveSource {
    /// In cell space.
    pub point: Vec2,
    pub cell: IVec2,
    pub cost: f32,
    /// How many it has. The point is on the nearest. A target that is deep in a wall has none.
    pub sides: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Front {
    /// One for each target. A saved field may hold `None`, which counts as out of date.
    pub sources: Vec<Option<WaveSource>>,
    pub queue: WaveQueue,
    /// Cells that lie beyond the scope, for as long as it is not widened.
    pub deferred: Vec<ShortCell>,
    /// The walls that the wave has met, if it may have to go through them.
    pub walls_met: Vec<ShortCell>,
    pub is_past_walls: bool,
    pub settled: u32,
    pub scope: Scope,
    /// It makes the distance of a post the length of its way where the target is in sight.
    pub cells_per_cost: f32,
}

/// The cells through which a way to the agents could lead: round a squad and its goal, an ellipse.
///
/// As in A*, a cell is out if its cost and the straight line on to the agents exceed a bound. The
/// cells that are in are still settled in order of cost, which fast marching needs.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Scope {
    /// The corners of the cells that hold agents.
    pub agents: [IVec2; 2],
    pub bound: f32,
    /// What the next widening adds.
    pub step: f32,
}

impl Scope {
    #[inline]
    pub fn gap(&self, cell: IVec2) -> Vec2 {
        let [low, high] = self.agents;
        ((low - cell).max(cell - high).max(IVec2::ZERO)).as_vec2()
    }

    /// No cell costs less than `least_cost`.
    #[inline]
    pub fn holds(&self, cell: IVec2, cost: f32, least_cost: f32) -> bool {
        let left = self.bound - cost;
        left >= 0.0 && (self.gap(cell) * least_cost).length_squared() <= left * left
    }
}

impl Front {
    pub fn restart(&mut self, scope: Scope) {
        self.sources.clear();
        self.queue.restart(0.0);
        self.deferred.clear();
        self.walls_met.clear();
        self.cells_per_cost = 1.0;
        (self.is_past_walls, self.settled, self.scope) = (false, 0, scope);
    }

    pub fn is_in_range(&self, is_inside: impl Fn(IVec2) -> bool) -> bool {
        let queued = self.queue.entries().map(|(_, cell)| cell);
        let waiting = self.deferred.iter().chain(&self.walls_met).copied();
        let is_source = |source: &WaveSource| {
            is_inside(source.cell)
                && source.point.abs().max_element() < 1e5
                && (0.0..=1e5).contains(&source.cost)
        };
        let Scope {
            agents,
            bound,
            step,
        } = self.scope;
        queued.chain(waiting).all(|cell| is_inside(cell.get()))
            && self.sources.iter().flatten().all(is_source)
            && (agents.iter()).all(|&corner| corner == IVec2::ZERO || is_inside(corner))
            && (0.0..=1e3).contains(&self.cells_per_cost)
            && bound >= 0.0
            && step >= 0.0
    }
}
