//! Describes projectiles and areas.

use serde::{Deserialize, Serialize};

use super::effect::Effect;
use crate::crowd::error::{
    CrowdError, MAX_DISTANCE, MAX_HEALTH, MAX_KINDS, MAX_RADIUS, check_length, check_number,
};

/// The most agents that a projectile passes through, and the most times that it bounces.
pub const MAX_PIERCE: u16 = 10_000;

/// One kind of projectile. Lengths are in world units, and times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectileKind {
    /// It hits the agents and targets that are this near to its path. Walls stop only its centre.
    pub radius: f32,
    /// The speed at which it starts.
    pub speed: f32,
    /// It ends after this time, which may be infinite.
    pub lifetime: f32,
    /// The health that a hit takes.
    pub damage: f32,
    /// The number of agents that it passes through before the one that ends it.
    pub pierce: u16,
    /// The number of times that it bounces off walls and the ground.
    pub bounces: u16,
    /// Its downward acceleration. Use it only in 3D.
    pub gravity: f32,
    /// It turns toward the nearest thing within this distance that it can hit.
    pub homing_range: f32,
    /// How fast it turns, in radians a second.
    pub turn_speed: f32,
    /// If this is above zero, it acts on everything this near to where it hits or ends.
    pub splash_radius: f32,
    /// The speed of the knockback that a hit gives.
    pub knock_back: f32,
    /// The effect that a hit adds.
    pub effect: Option<Effect>,
}

impl Default for ProjectileKind {
    fn default() -> Self {
        Self {
            radius: 0.1,
            speed: 30.0,
            lifetime: 3.0,
            damage: 1.0,
            pierce: 0,
            bounces: 0,
            gravity: 0.0,
            homing_range: 0.0,
            turn_speed: std::f32::consts::TAU,
            splash_radius: 0.0,
            knock_back: 0.0,
            effect: None,
        }
    }
}

impl ProjectileKind {
    pub(crate) fn check(&self) -> Result<(), CrowdError> {
        check_number("radius", self.radius, 0.0..=MAX_RADIUS)?;
        check_length("speed", self.speed)?;
        check_number("lifetime", self.lifetime, 0.0..=f32::INFINITY)?;
        check_number("damage", self.damage, 0.0..=MAX_HEALTH)?;
        check_number("pierce", self.pierce.into(), 0.0..=MAX_PIERCE.into())?;
        check_number("bounces", self.bounces.into(), 0.0..=MAX_PIERCE.into())?;
        check_length("gravity", self.gravity)?;
        check_length("homing_range", self.homing_range)?;
        check_length("turn_speed", self.turn_speed)?;
        check_number("splash_radius", self.splash_radius, 0.0..=MAX_RADIUS)?;
        check_number("knock_back", self.knock_back, -MAX_DISTANCE..=MAX_DISTANCE)?;
        self.effect.as_ref().map_or(Ok(()), Effect::check)
    }

    /// Returns whether it does anything to an agent. If not, it ignores them.
    #[inline]
    pub fn hits_agents(&self) -> bool {
        self.damage > 0.0 || self.knock_back != 0.0 || self.effect.is_some()
    }
}

/// What an area does to the agents that touch it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// The health that a hit takes.
    pub damage: f32,
    /// The seconds between two hits on one agent. It may be infinite.
    pub hit_interval: f32,
    /// The effect that a hit adds.
    pub effect: Option<Effect>,
    /// The speed at which it draws agents to its centre. A negative speed drives them away.
    pub pull: f32,
    /// Whether it pushes agents aside.
    pub is_solid: bool,
}

impl Area {
    fn check(&self) -> Result<(), CrowdError> {
        check_number("damage", self.damage, 0.0..=MAX_HEALTH)?;
        check_number("hit_interval", self.hit_interval, 0.0..=f32::INFINITY)?;
        check_number("pull", self.pull, -MAX_DISTANCE..=MAX_DISTANCE)?;
        self.effect.as_ref().map_or(Ok(()), Effect::check)
    }
}

/// The settings of a member that has no agents. It spares the crowds of its
/// [team](crate::crowd::Rules::team), unless that is -1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Weapon {
    /// It [fires](crate::crowd::Command::Fire) projectiles of these kinds.
    Projectiles {
        /// A projectile whose kind is taken off the list ends.
        kinds: Vec<ProjectileKind>,
        /// Whether the projectiles have heights.
        is_3d: bool,
    },
    /// It acts on the agents that touch its [shape](crate::crowd::CrowdInput::shape).
    Area(Area),
}

impl Weapon {
    pub(crate) fn check(&self) -> Result<(), CrowdError> {
        match self {
            Self::Projectiles { kinds, .. } if kinds.len() > MAX_KINDS => {
                Err(CrowdError::KindCount(kinds.len()))
            }
            Self::Projectiles { kinds, .. } => kinds.iter().try_for_each(ProjectileKind::check),
            Self::Area(area) => area.check(),
        }
    }
}
