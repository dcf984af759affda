//! All that a tick reads and no thread writes.

use fearless_simd::Level;

use super::lineup::Lineup;
use super::roles::Roles;
use super::steering::Guide;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::index::bins::Bins;
use crate::crowd::state::crowds::Crowds;

/// One step of the simulation's clock.
#[derive(Clone, Copy)]
pub struct Tick {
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
pub struct TickScene<'a> {
    pub simd: Level,
    pub tick: Tick,
    pub bins: &'a Bins,
    pub ground: Option<&'a GroundMaps>,
    pub crowds: &'a Crowds,
    pub lineup: &'a Lineup,
    pub roles: &'a Roles,
    /// One for each goal of the roles.
    pub guides: &'a [Guide<'a>],
    /// Whether some agent is so far from the origin that rounding could swallow its stride.
    pub is_far_out: bool,
}
