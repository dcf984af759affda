//! Caches whether goals are walled off, and where to go instead. Movers in one area share results.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::goal::GoalCells;
use super::search::nearest_reachable;
use super::terrain::{Ground, Mover};
use crate::grid::Revision;

/// With at most this many goals, the result is computed for each mover and not cached.
const FEW_GOALS: usize = 8;
/// The cache is cleared when it holds more results than this.
const MAX_RESULTS: usize = 256;

/// A cache key consists of the kind of mover, its area, and the goal or goals.
type CacheKey<T> = (Mover, Option<u32>, T);

#[derive(Default)]
pub(super) struct ReachabilityCache {
    revision: Option<Revision>,
    walled_off: Vec<(CacheKey<GoalCells>, Option<IVec2>)>,
    fallback_goals: FxHashMap<CacheKey<IVec2>, GoalCells>,
}

impl ReachabilityCache {
    /// Returns `None` if any goal is reachable, and otherwise the nearest goal in a straight line.
    /// A cached result is the goal nearest to the first mover that asked.
    pub fn walled_off(&mut self, ground: &Ground, from: IVec2, goals: &GoalCells) -> Option<IVec2> {
        let answer = || {
            let reach = ground.reach(from);
            let distance = |goal: &IVec2| {
                ground
                    .grid
                    .lattice()
                    .length(goal.as_vec2() - from.as_vec2())
                    .to_bits()
            };
            let is_walled_off = !goals.iter().any(|&goal| reach.has(goal));
            is_walled_off
                .then(|| goals.iter().copied().min_by_key(distance))
                .flatten()
        };
        if goals.len() <= FEW_GOALS {
            return answer();
        }
        self.catch_up(ground);
        let key = (ground.mover, ground.area(from), goals.clone());
        let known = self
            .walled_off
            .iter()
            .rev()
            .find(|(other, _)| *other == key)
            .map(|(_, answer)| *answer);
        known.unwrap_or_else(|| {
            let answer = answer();
            self.walled_off.push((key, answer));
            answer
        })
    }

    /// Returns the cells nearest to `goal` that can be reached from the open cell `from`.
    pub fn fallback_goals(&mut self, ground: &Ground, from: IVec2, goal: IVec2) -> GoalCells {
        self.catch_up(ground);
        let known = self
            .fallback_goals
            .entry((ground.mover, ground.area(from), goal));
        known
            .or_insert_with(|| nearest_reachable(ground, from, goal).into_iter().collect())
            .clone()
    }

    fn catch_up(&mut self, ground: &Ground) {
        let is_current = self.revision.is_some() && self.revision == ground.revision;
        if !is_current || self.walled_off.len() + self.fallback_goals.len() > MAX_RESULTS {
            *self = Self {
                revision: ground.revision,
                ..Self::default()
            };
        }
    }
}
