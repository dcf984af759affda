//! Stores projectiles in blocks of eight for SIMD. Code that handles a single projectile works on a
//! copy, which is a [`Projectile`].

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::projectile::{Projectile, flag};
use crate::crowd::geometry::lanes::{LANES, Lanes, point_at, set_point};
use crate::crowd::{AgentId, CrowdId};
use crate::save::column;

/// The values of eight projectiles that every step and every frame reads.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct ProjectileBlock {
    pub position: [Lanes; 3],
    pub moved: [Lanes; 3],
    pub velocity: [Lanes; 3],
    pub kind: Lanes<u8>,
    /// One bit is set for each projectile that has [`flag::WAS_PLACED`].
    pub placed: u8,
    latest_crowds: Lanes<u16>,
    latest_ids: Lanes<AgentId>,
    pub fired_at: Lanes<f64>,
    pub ends_at: Lanes<f64>,
}

/// The other values of one projectile.
#[derive(Clone, Copy, Default)]
pub struct Details {
    pub id: i64,
    pub damage_scale: f32,
    steps: u32,
    bounces: u16,
}

/// A projectile meets the agent that it is passing through in every step, so it keeps that one at
/// hand. This only repeats its memory, and is not saved.
#[derive(Clone, Copy)]
pub struct LatestVictim {
    crowd: u16,
    id: AgentId,
}

impl LatestVictim {
    /// No agent has this entry.
    pub const NONE: Self = Self {
        crowd: 0,
        id: AgentId::NONE,
    };

    #[inline(always)]
    pub fn of((crowd, id): (CrowdId, AgentId)) -> Self {
        u16::try_from(crowd.0).map_or(Self::NONE, |crowd| Self { crowd, id })
    }

    #[inline(always)]
    pub fn agent(self) -> (CrowdId, AgentId) {
        (CrowdId(self.crowd.into()), self.id)
    }
}

impl ProjectileBlock {
    #[inline(always)]
    pub fn get(&self, lane: usize, details: &Details) -> Projectile {
        Projectile {
            id: details.id,
            fired_at: self.fired_at[lane],
            ends_at: self.ends_at[lane],
            position: self.position_of(lane),
            velocity: point_at(&self.velocity, lane),
            moved: point_at(&self.moved, lane),
            damage_scale: details.damage_scale,
            bounces: details.bounces,
            kind: self.kind[lane],
            flags: (self.placed >> lane & 1) * flag::WAS_PLACED,
            steps: details.steps,
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, details: &mut Details, new: &Projectile) {
        set_point(&mut self.position, lane, new.position);
        set_point(&mut self.velocity, lane, new.velocity);
        set_point(&mut self.moved, lane, new.moved);
        (self.fired_at[lane], self.ends_at[lane]) = (new.fired_at, new.ends_at);
        self.kind[lane] = new.kind;
        self.placed = self.placed & !(1 << lane) | u8::from(new.has(flag::WAS_PLACED)) << lane;
        (details.id, details.damage_scale) = (new.id, new.damage_scale);
        (details.steps, details.bounces) = (new.steps, new.bounces);
    }

    #[inline(always)]
    pub fn latest_victim(&self, lane: usize) -> LatestVictim {
        LatestVictim {
            crowd: self.latest_crowds[lane],
            id: self.latest_ids[lane],
        }
    }

    #[inline(always)]
    pub fn set_latest_victim(&mut self, lane: usize, victim: LatestVictim) {
        (self.latest_crowds[lane], self.latest_ids[lane]) = (victim.crowd, victim.id);
    }

    #[inline(always)]
    pub fn position_of(&self, lane: usize) -> Vec3 {
        point_at(&self.position, lane)
    }
}

/// The unused lanes of the last block hold old values.
#[derive(Clone, Default)]
pub struct ProjectileList {
    pub blocks: Vec<ProjectileBlock>,
    pub(super) details: Vec<Details>,
}

impl ProjectileList {
    #[inline]
    pub fn len(&self) -> usize {
        self.details.len()
    }

    /// Returns the lanes of a block that hold projectiles, as bits.
    #[inline(always)]
    pub fn lanes_of(&self, block: usize) -> u8 {
        u8::MAX >> (LANES - (self.len() - block * LANES).min(LANES))
    }

    #[inline]
    pub fn get(&self, index: usize) -> Projectile {
        self.blocks[index / LANES].get(index % LANES, &self.details[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = Projectile> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn edit_each(&mut self, mut change: impl FnMut(&mut Projectile)) {
        for index in 0..self.len() {
            let mut projectile = self.get(index);
            change(&mut projectile);
            self.set(index, &projectile);
        }
    }

    #[inline]
    pub fn push(&mut self, projectile: &Projectile) {
        self.details.push(Details::default());
        (self.blocks).resize_with(self.len().div_ceil(LANES), ProjectileBlock::default);
        self.replace(self.len() - 1, &(*projectile, LatestVictim::NONE));
    }

    /// The last projectile takes the place of the one that is removed.
    #[inline]
    pub fn swap_remove(&mut self, index: usize) {
        self.replace(index, &self.with_victim(self.len() - 1));
        self.details.pop();
        self.blocks.truncate(self.len().div_ceil(LANES));
    }

    /// Moves the projectiles that `is_taken` picks to the end of `taken`.
    pub fn take_if(&mut self, is_taken: impl Fn(&Projectile) -> bool, taken: &mut Self) {
        for index in (0..self.len()).rev() {
            let projectile = self.get(index);
            if is_taken(&projectile) {
                taken.push(&projectile);
                self.swap_remove(index);
            }
        }
    }

    /// Returns all that is needed to move a projectile to another index.
    #[inline]
    pub(super) fn with_victim(&self, index: usize) -> (Projectile, LatestVictim) {
        (
            self.get(index),
            self.blocks[index / LANES].latest_victim(index % LANES),
        )
    }

    #[inline]
    pub(super) fn replace(
        &mut self,
        index: usize,
        (projectile, victim): &(Projectile, LatestVictim),
    ) {
        self.set(index, projectile);
        self.blocks[index / LANES].set_latest_victim(index % LANES, *victim);
    }

    #[inline]
    fn set(&mut self, index: usize, projectile: &Projectile) {
        self.blocks[index / LANES].set(index % LANES, &mut self.details[index], projectile);
    }
}

impl Serialize for ProjectileList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        column::serialize(&Vec::from_iter(self.iter()), serializer)
    }
}

impl<'de> Deserialize<'de> for ProjectileList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut list = Self::default();
        for projectile in &column::deserialize(deserializer)? {
            list.push(projectile);
        }
        Ok(list)
    }
}
