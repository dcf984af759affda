//! All that a tick reads and no thread writes.

use fearless_simd::Level;

use crate::crowd::Crowds;
use crate::crowd::broadphase::bins::Bins;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::routing::participants::Participants;
use crate::crowd::routing::roles::Roles;
use crate::crowd::routing::route::Route;

/// One step of the simulation's clock.
#[derive(Clone, Copy)]
pub struct Substep {
    pub number: u32,
    pub seconds: f32,
    /// The share of an overlap that is corrected. It is below 1 in a tick that is shorter than it
    /// needs to be, so that a pack slows down with the time scale.
    pub firmness: f32,
    /// How far the timers count down.
    pub timer_units: u8,
    /// Whether the record of the step's motion starts with this tick.
    pub is_first: bool,
}

#[derive(Clone, Copy)]
pub struct SubstepContext<'a> {
    pub simd: Level,
    pub substep: Substep,
    pub bins: &'a Bins,
    pub ground: Option<&'a GroundMaps>,
    pub crowds: &'a Crowds,
    pub participants: &'a Participants,
    pub roles: &'a Roles,
    /// One for each goal of the roles.
    pub routes: &'a [Route<'a>],
    /// Whether some agent is so far from the origin that rounding could swallow its stride.
    pub is_far_out: bool,
}
