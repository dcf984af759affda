//! Stores the projectiles of one weapon or crowd.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::pickups::Pickups;
use super::projectile::{Memory, Projectile};
use crate::crowd::bodies::frame::Reframing;
use crate::crowd::error::MAX_PROJECTILES;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::{CrowdId, World};
use crate::save::column;

/// The projectiles of one weapon or crowd.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Projectiles {
    #[serde(with = "column")]
    pub(super) active: Vec<Projectile>,
    /// There is one for each of the `active` projectiles. Most never need it.
    pub(super) memories: Vec<Option<Box<Memory>>>,
    pub(super) pickups: Pickups,
    pub(super) next_id: i64,
}

impl Projectiles {
    pub fn count(&self) -> usize {
        self.active.len() + self.pickups.count()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Projectile> {
        self.active.iter().chain(self.pickups.iter())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Projectile> {
        self.active.iter_mut().chain(self.pickups.iter_mut())
    }

    /// Returns all the projectiles in runs. A run that has bounds does not move.
    pub fn runs(&self) -> impl Iterator<Item = (Option<Bounds>, &[Projectile])> {
        let still = self.pickups.runs().map(|(bounds, run)| (Some(bounds), run));
        std::iter::once((None, &self.active[..])).chain(still)
    }

    /// Returns a lower and an upper bound on the heights in the runs that have bounds.
    pub fn still_heights(&self) -> [f32; 2] {
        self.pickups.heights
    }

    pub(super) fn push(&mut self, projectile: Projectile) {
        self.push_for_team(projectile, None);
    }

    pub(super) fn push_for_team(&mut self, projectile: Projectile, team: Option<i64>) {
        self.active.push(projectile);
        self.memories
            .push(team.map(|team| Memory::of_team(team).into()));
    }

    pub fn clear(&mut self) {
        *self = Self {
            next_id: self.next_id,
            ..Self::default()
        };
    }

    pub fn reframe(&mut self, change: &Reframing) {
        self.active.iter_mut().for_each(|own| own.reframe(change));
        self.pickups.reframe(change);
    }

    pub fn is_in_range(&self) -> bool {
        self.memories.len() == self.active.len()
            && self.pickups.is_consistent()
            && self.count() <= MAX_PROJECTILES
            && (0..1 << 62).contains(&self.next_id)
            && self.iter().all(Projectile::is_in_range)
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
