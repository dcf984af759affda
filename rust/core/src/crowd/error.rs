//! The limits of a crowd, and the errors for values beyond them.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec4};

/// The most agents that one crowd holds.
pub const MAX_AGENTS: usize = 4_000_000;
/// The most targets that one crowd chases.
pub const MAX_TARGETS: usize = 256;
/// The most kinds that one crowd has.
pub const MAX_KINDS: usize = 256;
/// The most orders that can be active in one crowd at once. Equal orders count as one.
pub const MAX_ORDERS: usize = 4096;
/// The most orders that one agent keeps for later.
pub const MAX_QUEUED_ORDERS: usize = 64;
/// The most projectiles that one weapon or crowd has at once.
pub const MAX_PROJECTILES: usize = 1_000_000;
/// The most threads that one world works on.
pub const MAX_THREADS: usize = 64;
/// How far from the origin a position may be on each axis, and the largest length or speed.
pub const MAX_DISTANCE: f32 = 1e7;
/// The limit on any local coordinate or speed, even for agents that were pushed out of the usual
/// range.
pub const MAX_LOCAL_VALUE: f32 = 1e9;
/// The largest red, green or blue of a tint.
pub const MAX_TINT: f32 = 128.0;
/// The radius of the smallest agent.
pub const MIN_RADIUS: f32 = 0.01;
/// The radius of the largest agent.
pub const MAX_RADIUS: f32 = 10_000.0;

/// The weakest gravity. With less, a thrown agent would hardly come down.
pub const MIN_GRAVITY: f32 = 0.1;
pub(super) const MIN_HEALTH: f32 = 0.001;
pub(super) const MAX_HEALTH: f32 = 1e9;
pub(super) const MAX_SPEED_SCALE: f32 = 1000.0;
pub(super) const MAX_MASS: f32 = 1e9;
pub(super) const MAX_CORPSE_TIME: f32 = 1e6;

/// The reason why a crowd refused a call. A refused call changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CrowdError {
    /// A point or a vector is NaN, infinite or beyond [`MAX_DISTANCE`].
    #[error("{name} ({}, {}) must be finite and within {MAX_DISTANCE} of zero", value.x, value.y)]
    Point {
        /// The name of the argument.
        name: &'static str,
        /// The value that was given.
        value: Vec2,
    },
    /// A number is NaN or out of range.
    #[error("{name} {value} must be from {min} to {max}")]
    Number {
        /// The name of the argument or setting.
        name: &'static str,
        /// The value that was given.
        value: f32,
        /// The lowest allowed value.
        min: f32,
        /// The highest allowed value.
        max: f32,
    },
    /// The crowd would hold this many agents, which is more than [`MAX_AGENTS`].
    #[error("{0} agents are more than the limit of {MAX_AGENTS}")]
    TooManyAgents(usize),
    /// The weapon would have this many projectiles, which is more than [`MAX_PROJECTILES`].
    #[error("{0} projectiles are more than the limit of {MAX_PROJECTILES}")]
    TooManyProjectiles(usize),
    /// Two lists, each given by its name and length, must have the same length.
    #[error("{} has {} items and {} has {}; they must pair up", .0[0].0, .0[0].1, .0[1].0, .0[1].1)]
    Unpaired([(&'static str, usize); 2]),
    /// An area's shape has no size, or its axes are not perpendicular.
    #[error("the shape must be finite, and its transform must not be skewed or at scale zero")]
    Shape,
    /// There are this many targets, which is more than [`MAX_TARGETS`].
    #[error("{0} targets are more than the limit of {MAX_TARGETS}")]
    TooManyTargets(usize),
    /// A crowd was given this many kinds, which is none or more than [`MAX_KINDS`].
    #[error("{0} kinds must be from 1 to {MAX_KINDS}")]
    KindCount(usize),
    /// The crowd has no kind with this index.
    #[error("kind {kind} must be from 0 to {last}")]
    NoSuchKind {
        /// The index that was given.
        kind: i64,
        /// The index of the last kind.
        last: usize,
    },
    /// The crowd already has [`MAX_ORDERS`] active orders.
    #[error("{MAX_ORDERS} orders are live, which is the limit; give one order to many agents")]
    TooManyOrders,
    /// An agent already has [`MAX_QUEUED_ORDERS`] queued orders.
    #[error("an agent has {MAX_QUEUED_ORDERS} queued orders, which is the limit")]
    TooManyQueuedOrders,
    /// A formation has too few slots.
    #[error("{slots} slots are too few for {agents} agents")]
    TooFewSlots {
        /// The number of slots.
        slots: usize,
        /// The number of living agents.
        agents: usize,
    },
    /// The agents were told to attack an agent of their own team, which is this one.
    #[error("the enemy is on team {0}, as the attackers are")]
    SameTeam(i64),
    /// The crowd is following [`MAX_ORDERS`] noises already.
    #[error("agents are on their way to {MAX_ORDERS} noises, which is the limit")]
    TooManyNoises,
    /// The input of a step names a disabled crowd.
    #[error("a disabled crowd cannot step")]
    Disabled,
    /// A route is empty.
    #[error("waypoints is empty; a route needs at least one")]
    NoWaypoints,
    /// A direction has no length in the plane.
    #[error("direction (0, 0) must point somewhere in the ground plane")]
    NoDirection,
    /// No open cell was found to spawn on.
    #[error("there is no free ground to spawn on")]
    NoFreeGround,
    /// The grid's cells have no area, or lie beyond [`MAX_DISTANCE`].
    #[error("the grid's cells must have an area and lie within {MAX_DISTANCE} of zero")]
    Frame,
}

pub(super) fn check_point(name: &'static str, value: Vec2) -> Result<(), CrowdError> {
    if value.abs().cmple(Vec2::splat(MAX_DISTANCE)).all() {
        return Ok(());
    }
    Err(CrowdError::Point { name, value })
}

pub(super) fn check_number(
    name: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), CrowdError> {
    let (min, max) = (*range.start(), *range.end());
    let error = CrowdError::Number {
        name,
        value,
        min,
        max,
    };
    range.contains(&value).then_some(()).ok_or(error)
}

pub(super) fn check_length(name: &'static str, value: f32) -> Result<(), CrowdError> {
    check_number(name, value, 0.0..=MAX_DISTANCE)
}

pub(super) fn check_tint(tint: Vec4) -> Result<(), CrowdError> {
    (tint.truncate().to_array().into_iter())
        .try_for_each(|channel| check_number("tint", channel, 0.0..=MAX_TINT))?;
    check_number("tint alpha", tint.w, 0.0..=1.0)
}

pub(super) fn check_pairs(lists: [(&'static str, usize); 2]) -> Result<(), CrowdError> {
    (lists[0].1 == lists[1].1)
        .then_some(())
        .ok_or(CrowdError::Unpaired(lists))
}
