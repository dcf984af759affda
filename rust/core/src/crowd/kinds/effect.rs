//! Describes an effect, such as a slow or a poison.

use glam::Vec4;
use serde::{Deserialize, Serialize};

use crate::crowd::error::{CrowdError, MAX_HEALTH, MAX_SPEED_SCALE, check_number, check_tint};

/// The most stacks of one effect on one agent.
pub const MAX_STACKS: u32 = 1000;
const MAX_DAMAGE_SCALE: f32 = 1000.0;

/// A timed change to an agent. Each stack multiplies by the scales again, and adds the damage
/// again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// Effects with the same key stack on an agent, and those with different keys combine.
    pub key: u64,
    /// The seconds from the latest application until all stacks end. It may be infinite.
    pub duration: f32,
    /// Multiplies the speed. At zero, the agent does not turn or attack either.
    pub speed_scale: f32,
    /// This damage ignores armour.
    pub damage_per_second: f32,
    /// Multiplies all damage to the agent.
    pub damage_taken_scale: f32,
    /// Multiplies the damage of the agent's attacks.
    pub damage_dealt_scale: f32,
    /// Multiplies the tint once, however many stacks there are.
    pub tint: Vec4,
    /// Further applications only renew the duration.
    pub max_stacks: u32,
}

impl Default for Effect {
    fn default() -> Self {
        Self {
            key: 0,
            duration: 1.0,
            speed_scale: 1.0,
            damage_per_second: 0.0,
            damage_taken_scale: 1.0,
            damage_dealt_scale: 1.0,
            tint: Vec4::ONE,
            max_stacks: 1,
        }
    }
}

impl Effect {
    pub(crate) fn check(&self) -> Result<(), CrowdError> {
        check_number("duration", self.duration, 0.0..=f32::INFINITY)?;
        check_number("speed_scale", self.speed_scale, 0.0..=MAX_SPEED_SCALE)?;
        check_number(
            "damage_per_second",
            self.damage_per_second,
            0.0..=MAX_HEALTH,
        )?;
        check_number(
            "damage_taken_scale",
            self.damage_taken_scale,
            0.0..=MAX_DAMAGE_SCALE,
        )?;
        check_number(
            "damage_dealt_scale",
            self.damage_dealt_scale,
            0.0..=MAX_DAMAGE_SCALE,
        )?;
        check_number(
            "max_stacks",
            self.max_stacks as f32,
            1.0..=MAX_STACKS as f32,
        )?;
        check_tint(self.tint)
    }

    /// Returns whether it changes the speed, and whether it changes the tint.
    pub(crate) fn changes(&self) -> [bool; 2] {
        [self.speed_scale != 1.0, self.tint != Vec4::ONE]
    }
}
