//! The kinds of agent that a crowd holds. They are settings, which no save holds.

use glam::Vec3;

use crate::crowd::error::{
    CrowdError, MAX_HEALTH, MAX_RADIUS, MIN_HEALTH, MIN_RADIUS, check_length, check_number,
    check_tint,
};

/// One kind of agent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Kind {
    /// What an agent is given when it spawns. All else acts on living agents too.
    pub breed: Breed,
    /// How it strikes, if it does.
    pub attack: Option<Attack>,
}

impl Kind {
    /// Whether every value is in its range.
    pub fn check(&self) -> Result<(), CrowdError> {
        self.breed.check()?;
        self.attack.map_or(Ok(()), Attack::check)
    }
}

/// What agents are given when they spawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breed {
    /// In world units.
    pub radius: f32,
    /// In world units a second.
    pub speed: f32,
    /// The damage that kills an agent.
    pub health: f32,
    /// Red, green and blue, from 0 to 1.
    pub tint: Vec3,
    /// Each radius is up to this share larger or smaller, from 0 to 0.9.
    pub radius_variation: f32,
    /// Each speed is up to this share higher or lower, from 0 to 1.
    pub speed_variation: f32,
    /// Each tint is up to this share darker, and shifted a little in hue, from 0 to 1.
    pub tint_variation: f32,
}

impl Default for Breed {
    fn default() -> Self {
        Self {
            radius: 0.5,
            speed: 3.0,
            health: 1.0,
            tint: Vec3::ONE,
            radius_variation: 0.0,
            speed_variation: 0.0,
            tint_variation: 0.0,
        }
    }
}

impl Breed {
    /// Whether every value is in its range.
    pub fn check(&self) -> Result<(), CrowdError> {
        check_number("radius", self.radius, MIN_RADIUS..=MAX_RADIUS)?;
        check_length("speed", self.speed)?;
        check_number("health", self.health, MIN_HEALTH..=MAX_HEALTH)?;
        check_tint(self.tint)?;
        check_number("radius_variation", self.radius_variation, 0.0..=0.9)?;
        check_number("speed_variation", self.speed_variation, 0.0..=1.0)?;
        check_number("tint_variation", self.tint_variation, 0.0..=1.0)
    }
}

/// How agents strike a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attack {
    /// The widest gap between an agent's body and the target's across which it strikes.
    pub range: f32,
    /// The seconds between two strikes of one agent.
    pub interval: f32,
}

impl Attack {
    /// A strike every `interval` seconds across at most `range`.
    pub fn new(range: f32, interval: f32) -> Self {
        Self { range, interval }
    }

    /// Whether both values are in their range.
    pub fn check(self) -> Result<(), CrowdError> {
        check_length("range", self.range)?;
        check_number("interval", self.interval, 0.01..=3600.0)
    }
}
