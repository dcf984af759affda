//! The state of one projectile. A 3D point has its position in the plane as x and y, and its
//! global height as z.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::crowd::bodies::frame::Reframing;
use crate::crowd::error::MAX_HEALTH;
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::{AgentId, CrowdId};

pub mod flag {
    /// It was fired with no direction. It has no weight, and turns at once when it homes.
    pub const WAS_PLACED: u8 = 1;
    pub const HAS_ENDED: u8 = 2;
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
    /// The number of steps that it has taken.
    pub steps: u32,
}

impl Projectile {
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Returns the direction that it points in, at any length. One that was placed does not turn.
    #[inline]
    pub fn heading(&self) -> Vec3 {
        self.velocity * f32::from(!self.has(flag::WAS_PLACED))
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
    victims: SmallVec<[(CrowdId, AgentId); 2]>,
    /// A projectile meets the agent that it is passing through in every step, so that one is tried
    /// first.
    latest: Option<(CrowdId, AgentId)>,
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

    /// Starts loading a memory that is about to be read.
    #[inline(always)]
    pub fn prefetch(memory: Option<&Self>) {
        let start = memory
            .map_or(std::ptr::null(), std::ptr::from_ref)
            .cast::<u8>();
        for offset in [0, size_of::<Self>() / 2, size_of::<Self>() - 1] {
            branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
        }
    }

    /// Starts loading the list of victims, which is stored apart once it is long.
    #[inline(always)]
    pub fn prefetch_victims(&self) {
        branches::prefetch_read_data::<_, 0>(
            self.victims.as_ptr().wrapping_add(self.victims.len() / 2),
        );
    }

    #[inline]
    pub fn has_hit(&self, agent: (CrowdId, AgentId)) -> bool {
        self.latest == Some(agent) || self.victims.binary_search(&agent).is_ok()
    }

    /// Returns the number of agents that were hit before.
    pub fn add_victim(&mut self, agent: (CrowdId, AgentId)) -> usize {
        self.victims
            .insert(self.victims.partition_point(|&other| other < agent), agent);
        self.latest = Some(agent);
        self.victims.len() - 1
    }
}
