//! Stores the projectiles of one weapon or crowd.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::list::{LatestVictim, ProjectileList};
use super::pickups::Pickups;
use super::projectile::{Memory, Projectile};
use crate::crowd::bodies::frame::Reframing;
use crate::crowd::error::MAX_PROJECTILES;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::{AgentId, CrowdId, World};

/// From this number on, the active projectiles are kept roughly in order of y. Neighbours in the list
/// then meet the same agents, which are still in the cache.
const MIN_SORTED: usize = 16_384;
/// A step sorts one of this many parts of the list.
const PARTS: u8 = 32;

/// The projectiles of one weapon or crowd.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Projectiles {
    pub(super) active: ProjectileList,
    /// There is one for each of the `active` projectiles. Most never need it.
    pub(super) memories: Vec<Option<Memory>>,
    pub(super) pickups: Pickups,
    pub(super) next_id: i64,
    /// The part of the active projectiles that is sorted next.
    #[serde(default)]
    next_part: u8,
    /// The latest victims were alive when the agents of the world had this hash of their ids.
    #[serde(skip)]
    pub(super) victims_checked: u64,
}

impl Projectiles {
    pub fn count(&self) -> usize {
        self.active.len() + self.pickups.count()
    }

    pub fn iter(&self) -> impl Iterator<Item = Projectile> {
        self.active.iter().chain(self.pickups.iter())
    }

    pub fn edit_kinds(&mut self, change: impl Fn(&mut u8)) {
        for list in std::iter::once(&mut self.active).chain(self.pickups.lists_mut()) {
            list.edit_each(|projectile| change(&mut projectile.kind));
        }
    }

    /// Returns all the projectiles in runs. A run that has bounds does not move.
    pub fn runs(&self) -> impl Iterator<Item = (Option<Bounds>, &ProjectileList)> {
        let still = self.pickups.runs().map(|(bounds, run)| (Some(bounds), run));
        std::iter::once((None, &self.active)).chain(still)
    }

    /// Returns a lower and an upper bound on the heights in the runs that have bounds.
    pub fn still_heights(&self) -> [f32; 2] {
        self.pickups.heights
    }

    pub(super) fn push(&mut self, projectile: Projectile) {
        self.push_for_team(projectile, None);
    }

    pub(super) fn push_for_team(&mut self, projectile: Projectile, team: Option<i64>) {
        self.active.push(&projectile);
        self.memories.push(team.map(Memory::of_team));
    }

    pub(super) fn swap_remove(&mut self, index: usize) {
        self.active.swap_remove(index);
        self.memories.swap_remove(index);
    }

    pub(super) fn is_kept_sorted(&self) -> bool {
        self.active.len() >= MIN_SORTED
    }

    /// Sorts the projectiles of every [`PARTS`]th block among themselves. Each such part is a fair
    /// sample of the whole list, so the list is nearly in order once all have had their turn.
    pub(super) fn sort_some(&mut self) {
        let count = self.active.len();
        if !self.is_kept_sorted() {
            return;
        }
        self.next_part = (self.next_part % PARTS + 1) % PARTS;
        let blocks = (self.next_part.into()..count / LANES).step_by(PARTS.into());
        let indices = blocks.flat_map(|block| block * LANES..(block + 1) * LANES);
        let take = |index| (self.active.with_victim(index), self.memories[index].take());
        let mut part = Vec::from_iter(indices.clone().map(take));
        let mut order = Vec::from_iter(part.iter().zip(0..).map(|(((own, _), _), rank)| {
            let bits = own.position.y.to_bits();
            // This orders the bits as the numbers that they stand for.
            u64::from(bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)) << 32 | rank
        }));
        order.sort_unstable();
        for (index, key) in indices.zip(order) {
            let (projectile, memory) = &mut part[key as u32 as usize];
            self.active.replace(index, projectile);
            self.memories[index] = memory.take();
        }
    }

    /// Takes back the touch of an agent that turned out to be dead, so that it uses up no pierce.
    pub(super) fn forget_victim(&mut self, index: usize, agent: (CrowdId, AgentId)) {
        self.active.blocks[index / LANES].set_latest_victim(index % LANES, LatestVictim::NONE);
        if let Some(memory) = &mut self.memories[index] {
            memory.remove_victim(agent);
        }
    }

    /// Forgets the agents of a removed crowd, because a later crowd will have the same ids.
    pub fn forget_crowd(&mut self, gone: CrowdId) {
        for (index, memory) in self.memories.iter_mut().enumerate() {
            if let Some(memory) = memory {
                memory.forget_crowd(gone);
                let block = &mut self.active.blocks[index / LANES];
                block.set_latest_victim(index % LANES, LatestVictim::NONE);
            }
        }
    }

    pub fn clear(&mut self) {
        *self = Self {
            next_id: self.next_id,
            ..Self::default()
        };
    }

    pub fn reframe(&mut self, change: &Reframing) {
        self.active.edit_each(|own| own.reframe(change));
        self.pickups.reframe(change);
    }

    pub fn is_in_range(&self) -> bool {
        self.memories.len() == self.active.len()
            && self.pickups.is_consistent()
            && self.count() <= MAX_PROJECTILES
            && (0..1 << 62).contains(&self.next_id)
            && self.iter().all(|own| own.is_in_range())
    }
}

impl World {
    /// Returns the number of a weapon's or a crowd's projectiles.
    pub fn projectile_count(&self, owner: CrowdId) -> usize {
        self.state.crowds[owner].projectiles.count()
    }

    /// Returns the id, the position and the height of each projectile.
    pub fn projectiles(&self, owner: CrowdId) -> impl Iterator<Item = (i64, Vec2, f32)> {
        let all = self.state.crowds[owner].projectiles.iter();
        all.map(|own| {
            (
                own.id,
                self.state.frame.to_global(own.position.truncate()),
                own.position.z,
            )
        })
    }
}
