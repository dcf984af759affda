//! The state of one agent that is off the ground.

use crate::crowd::ballistics::altitude::{Altitude, is_number};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::crossing::{Crossing, Stage};
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::bodies::level;
use crate::crowd::error::MAX_LOCAL_VALUE;

/// One pose fades into another in this many seconds.
const POSE_FADE: f32 = 0.15;
/// A body tips by at most this many turns in a second.
const LEAN_RATE: f32 = 0.45;
/// These angles are in turns. A thrown body tips backward, and one that jumps tips forward.
const THROWN_LEAN: f32 = -0.17;
const JUMPING_LEAN: f32 = 0.03;
/// Arms and legs go through this many cycles in a second while an agent climbs or falls.
const CYCLES_PER_SECOND: f32 = 1.3;
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Motion {
    /// The agent falls freely, with this velocity across the ground.
    Thrown(Vec2),
    Crossing(Crossing),
    /// The agent is on `level` of a pile, and climbs at `speed` until it is `wanted` above the
    /// floor. An agent that has just landed is on level 0 until its pose has faded.
    Piled {
        level: u32,
        wanted: f32,
        speed: f32,
        lean: f32,
    },
    /// The agent rises or sinks to `wanted`, at no more than `speed`. One that `is_low` only passes
    /// over walls that its layers open, and collides with those that walk.
    Flying {
        wanted: f32,
        speed: f32,
        is_low: bool,
    },
}

impl Motion {
    pub const LANDED: Self = Self::Piled {
        level: level::GROUND,
        wanted: 0.0,
        speed: 0.0,
        lean: 0.0,
    };

    pub fn level(&self) -> u32 {
        match *self {
            Self::Thrown(_) | Self::Crossing(_) => level::AIRBORNE,
            Self::Piled { level, .. } => level,
            Self::Flying { is_low: true, .. } => level::GROUND,
            Self::Flying { .. } => level::FLYING,
        }
    }
}

/// What drawing adds to an agent's usual animation.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Pose {
    /// The weights of climbing and of falling, from 0 to 1.
    pub climb: f32,
    pub fall: f32,
    /// How far the body tips forward, in turns.
    pub lean: f32,
    /// The position in the cycle of the arms and legs, from 0 to 1.
    pub cycle: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Lift {
    pub motion: Motion,
    /// In a pile the height is measured from the floor, and otherwise from the elevation's base.
    pub altitude: Altitude,
    pub pose: Pose,
}

impl Lift {
    pub(super) fn new(motion: Motion, height: f32) -> Self {
        Self {
            motion,
            altitude: Altitude {
                height,
                ..Altitude::default()
            },
            pose: Pose::default(),
        }
    }

    /// Returns the height of the feet above the elevation's base, `lag` of a step ago. `floor`
    /// gives that of the agent's sheet.
    #[inline]
    pub fn height(&self, lag: f32, floor: impl FnOnce() -> f32) -> f32 {
        let height = self.altitude.height - self.altitude.rose * lag;
        match self.motion {
            Motion::Thrown(_) | Motion::Crossing(_) => height,
            Motion::Piled { .. } => floor() + height,
            Motion::Flying { .. } => floor().max(height),
        }
    }

    pub fn is_climbing(&self) -> bool {
        match self.motion {
            Motion::Crossing(crossing) => crossing.is_climbing(),
            Motion::Piled { level, .. } => level != level::GROUND,
            Motion::Thrown(_) | Motion::Flying { .. } => false,
        }
    }

    pub fn is_falling(&self) -> bool {
        match self.motion {
            Motion::Thrown(_) => true,
            Motion::Crossing(crossing) => crossing.stage == Stage::Jumping,
            Motion::Piled { .. } | Motion::Flying { .. } => false,
        }
    }

    /// Returns whether the agent is on the ground and looks like any other.
    #[inline]
    pub(super) fn has_settled(&self) -> bool {
        let Pose {
            climb,
            fall,
            lean,
            cycle,
        } = self.pose;
        matches!(
            self.motion,
            Motion::Piled {
                level: level::GROUND,
                ..
            }
        ) && [self.altitude.height, climb, fall, lean, cycle] == [0.0; 5]
    }

    /// Moves the pose, and the height of a flier or of an agent in a pile, through one step.
    #[inline]
    pub(super) fn advance(&mut self, gravity: f32, seconds: f32) {
        let own = &mut self.altitude;
        match self.motion {
            Motion::Piled { wanted, speed, .. } if wanted >= own.height => {
                own.speed = 0.0;
                own.move_to(wanted.min(own.height + speed * seconds));
            }
            Motion::Piled { wanted, .. } => {
                own.speed = own.speed.min(0.0) - gravity * seconds;
                own.move_to(wanted.max(own.height + own.speed * seconds));
            }
            Motion::Flying { wanted, speed, .. } => own.fly_to(wanted, speed, seconds),
            Motion::Thrown(_) | Motion::Crossing(_) => {}
        }
        self.advance_pose(seconds);
    }

    #[inline]
    fn advance_pose(&mut self, seconds: f32) {
        let (climbs, falls) = (self.is_climbing(), self.is_falling());
        let lean = match self.motion {
            // A body that is thrown straightens up again on its way down.
            Motion::Thrown(_) if self.altitude.speed > 0.0 => THROWN_LEAN,
            _ if falls => JUMPING_LEAN,
            Motion::Crossing(crossing) => crossing.lean,
            Motion::Piled { lean, .. } => lean,
            Motion::Thrown(_) | Motion::Flying { .. } => 0.0,
        };
        let (pose, fade) = (&mut self.pose, seconds / POSE_FADE);
        let toward = |from: f32, to: f32, most: f32| to.clamp(from - most, from + most);
        pose.climb = toward(pose.climb, climbs.into(), fade);
        pose.fall = toward(pose.fall, falls.into(), fade);
        pose.lean = toward(pose.lean, lean, LEAN_RATE * seconds);
        // Afterwards the cycle runs on to its start, so that the legs do not jump.
        let cycle = pose.cycle + CYCLES_PER_SECOND * seconds;
        pose.cycle = match climbs || falls {
            true if cycle < 1.0 => cycle,
            true => cycle - 1.0,
            false if pose.cycle > 0.0 && cycle < 1.0 => cycle,
            false => 0.0,
        };
    }

    pub fn reframe(&mut self, change: &Reframing) {
        match &mut self.motion {
            Motion::Thrown(velocity) => *velocity = change.turn(*velocity),
            Motion::Crossing(crossing) => crossing.reframe(change),
            Motion::Piled { .. } | Motion::Flying { .. } => {}
        }
    }

    pub fn is_in_range(&self) -> bool {
        let Pose {
            climb,
            fall,
            lean,
            cycle,
        } = self.pose;
        let is_speed = |speed: f32| (0.0..=MAX_LOCAL_VALUE).contains(&speed);
        self.altitude.is_in_range()
            && [climb, fall, lean.abs(), cycle]
                .iter()
                .all(|share| (0.0..=1.0).contains(share))
            && match self.motion {
                Motion::Thrown(velocity) => is_in_reach(velocity),
                Motion::Crossing(crossing) => crossing.is_in_range(),
                Motion::Piled {
                    level,
                    wanted,
                    speed,
                    lean,
                } => {
                    level <= level::TOP_OF_PILE
                        && is_number(wanted)
                        && is_speed(speed)
                        && lean.abs() <= 1.0
                }
                Motion::Flying { wanted, speed, .. } => is_number(wanted) && is_speed(speed),
            }
    }
}
