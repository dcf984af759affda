//! The state of one projectile. A 3D point has its position in the plane as x and y, and its
//! global height as z.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::crowd::bodies::frame::Reframing;
use crate::crowd::error::MAX_HEALTH;
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::{AgentId, CrowdId};

pub mod flag {
    /// It was fired with no direction. It has no weight, and turns at once when it homes.
    pub const WAS_PLACED: u8 = 1;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Projectile {
    /// Its own id in a weapon, or that of the agent that fired it in a crowd.
    pub id: i64,
    /// These two times are on its owner's clock.
    pub fired_at: f64,
    pub ends_at: f64,
    pub position: Vec3,
    pub velocity: Vec3,
    /// The motion of the latest step, which drawing interpolates.
    pub moved: Vec3,
    pub damage_scale: f32,
    pub bounces: u16,
    pub kind: u8,
    pub flags: u8,
    /// The number of steps in which it has homed.
    pub steps: u32,
}

impl Projectile {
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn reframe(&mut self, change: &Reframing) {
        self.position = change
            .point(self.position.truncate())
            .extend(self.position.z);
        for vector in [&mut self.velocity, &mut self.moved] {
            *vector = change.turn(vector.truncate()).extend(vector.z);
        }
    }

    pub(super) fn is_in_range(&self) -> bool {
        let is_near = |vector: Vec3| vector.abs().cmple(Vec3::splat(MAX_LOCAL_VALUE)).all();
        [self.position, self.velocity, self.moved]
            .into_iter()
            .all(is_near)
            && self.fired_at.is_finite()
            && !self.ends_at.is_nan()
            && (0.0..=MAX_HEALTH).contains(&self.damage_scale)
    }
}

/// What only some projectiles have to remember.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// These are sorted.
    victims: Vec<(CrowdId, AgentId)>,
    /// The number of further victims, whose crowds have been removed.
    #[serde(default)]
    forgotten: u16,
    /// The team of the agent that fired it, if that had left its crowd's team.
    #[serde(default)]
    pub team: Option<i64>,
    /// The agent that it homes on.
    pub chased: Option<(CrowdId, AgentId)>,
}

impl Memory {
    pub fn of_team(team: i64) -> Self {
        Self {
            team: Some(team),
            ..Self::default()
        }
    }

    /// Brings the list of victims into the cache.
    #[inline(always)]
    pub fn preload(&self) {
        let ends = self.victims.first().zip(self.victims.last());
        std::hint::black_box(ends.map(|(first, last)| first.0.0 | last.0.0));
    }

    #[inline]
    pub fn has_hit(&self, agent: (CrowdId, AgentId)) -> bool {
        self.victims.binary_search(&agent).is_ok()
    }

    /// Returns the number of earlier victims, or `None` if `agent` is one of them.
    #[inline]
    pub fn add_victim(&mut self, agent: (CrowdId, AgentId)) -> Option<usize> {
        let index = self.victims.binary_search(&agent).err()?;
        self.victims.insert(index, agent);
        Some(self.victims.len() - 1 + usize::from(self.forgotten))
    }

    pub fn remove_victim(&mut self, agent: (CrowdId, AgentId)) {
        self.victims.retain(|other| *other != agent);
    }

    pub fn forget_crowd(&mut self, gone: CrowdId) {
        for _ in self.victims.extract_if(.., |(crowd, _)| *crowd == gone) {
            self.forgotten = self.forgotten.saturating_add(1);
        }
        self.chased.take_if(|(crowd, _)| *crowd == gone);
    }
}
