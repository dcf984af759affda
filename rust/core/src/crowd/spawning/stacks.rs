//! Counts how many new agents of a crowd lie on top of each other, until its next step parts them.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::overflow::Overflow;
use crate::crowd::error::{MAX_RADIUS, MIN_RADIUS};
use crate::save::sorted_keys;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SpawnStacks {
    /// The side of the squares in which agents are counted. It is the diameter of the first new
    /// agent.
    side: f32,
    /// The number of new agents in each square.
    #[serde(serialize_with = "sorted_keys::map")]
    counts: FxHashMap<u64, u32>,
    /// The number of agents that were spawned or moved since the latest step.
    arrivals: usize,
    pub overflow: Overflow,
}

impl SpawnStacks {
    pub fn arrivals(&self) -> usize {
        self.arrivals
    }

    pub fn reserve(&mut self, count: usize) {
        self.counts.reserve(count);
    }

    pub fn add(&mut self, position: Vec2, radius: f32) {
        if self.arrivals == 0 {
            self.side = 2.0 * radius;
        }
        self.arrivals += 1;
        let count = self.counts.entry(self.square(position)).or_default();
        *count = count.saturating_add(1);
    }

    /// Takes an agent off its square, so that moving it there repeatedly does not count as a stack.
    pub fn remove(&mut self, position: Vec2) {
        if let Some(count) = self.counts.get_mut(&self.square(position)) {
            *count = count.saturating_sub(1);
        }
    }

    /// Returns how many layers deep the new agents at `position` lie, assuming that they all have
    /// this `radius`.
    pub fn depth(&self, position: Vec2, radius: f32) -> f32 {
        let count = self.counts.get(&self.square(position)).copied();
        let share = (2.0 * radius / self.side).min(1.0);
        count.unwrap_or(0) as f32 * share * share
    }

    pub fn are_in_range(&self) -> bool {
        let has_side = (MIN_RADIUS..=MAX_RADIUS).contains(&(self.side / 2.0));
        (has_side || self.counts.is_empty()) && self.overflow.is_in_range()
    }

    fn square(&self, position: Vec2) -> u64 {
        bytemuck::cast((position / self.side).floor().as_ivec2())
    }
}
