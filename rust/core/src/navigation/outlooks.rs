//! What is left for movers whose goals may be walled off. Those in one area share the answer.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::goal::GoalCells;
use super::search::nearest_reachable;
use super::terrain::{Ground, Mover};
use crate::grid::Revision;

/// Up to this many goals are looked through for each mover.
const FEW_GOALS: usize = 8;
/// Past this many answers, all are forgotten.
const MOST_ANSWERS: usize = 256;

/// Who asks, from which area, and about what.
type Question<T> = (Mover, Option<u32>, T);

#[derive(Default)]
pub(super) struct Outlooks {
    revision: Option<Revision>,
    walled_off: Vec<(Question<GoalCells>, Option<IVec2>)>,
    stand_ins: FxHashMap<Question<IVec2>, GoalCells>,
}

impl Outlooks {
    /// `None` if there is a way to any goal. Otherwise the nearest one as the crow flies, which
    /// among many is the nearest to the first who asked.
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

    /// The cells nearest to `goal` to which there is a way from the open cell `from`.
    pub fn stand_ins(&mut self, ground: &Ground, from: IVec2, goal: IVec2) -> GoalCells {
        self.catch_up(ground);
        let known = self
            .stand_ins
            .entry((ground.mover, ground.area(from), goal));
        known
            .or_insert_with(|| nearest_reachable(ground, from, goal).into_iter().collect())
            .clone()
    }

    fn catch_up(&mut self, ground: &Ground) {
        let is_current = self.revision.is_some() && self.revision == ground.revision;
        if !is_current || self.walled_off.len() + self.stand_ins.len() > MOST_ANSWERS {
            *self = Self {
                revision: ground.revision,
                ..Self::default()
            };
        }
    }
}
