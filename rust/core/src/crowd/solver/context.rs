//! The data that all threads read during a substep and that no thread writes.

use fearless_simd::{Level, Simd};

use crate::crowd::Crowds;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::Owners;
use crate::crowd::broadphase::bins::Bins;
use crate::crowd::geometry::lanes::Vectors;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::routing::participants::Participants;
use crate::crowd::routing::roles::Roles;
use crate::crowd::routing::route::Route;

/// This is in seconds. A step of a little over a sixtieth of a second still takes one substep.
pub const LONGEST_SUBSTEP: f32 = 1.0 / 55.0;

/// One part of a step, short enough for the solver to be stable.
#[derive(Clone, Copy)]
pub struct Substep {
    pub number: u32,
    pub seconds: f32,
    /// The fraction of an overlap that is corrected. It is below 1 in a very short substep, so that
    /// agents also separate more slowly at a low time scale.
    pub firmness: f32,
    /// How far the agents' timers count down, in 256ths of a second.
    pub timer_units: u8,
    /// Whether this substep resets the motion that is recorded for the step.
    pub is_first: bool,
}

impl Substep {
    /// Returns the part with `index` when this substep is divided into `parts`.
    pub fn part(self, index: u32, parts: u32) -> Self {
        let units = |done: u32| u32::from(self.timer_units) * done / parts;
        Self {
            number: self.number.wrapping_mul(parts).wrapping_add(index),
            seconds: self.seconds / parts as f32,
            firmness: self.firmness,
            timer_units: (units(index + 1) - units(index)) as u8,
            is_first: self.is_first && index == 0,
        }
    }

    /// Returns whether this is longer than any substep at the full rate, as it is in a band.
    #[inline(always)]
    pub fn is_long(self) -> bool {
        self.seconds > 1.01 * LONGEST_SUBSTEP
    }

    /// Returns the fraction of a long substep that one at the full rate would cover.
    #[inline(always)]
    pub fn usual_share(self) -> f32 {
        LONGEST_SUBSTEP / self.seconds
    }
}

#[derive(Clone, Copy)]
pub struct SubstepContext<'a> {
    pub simd: Level,
    pub substep: Substep,
    /// The set whose bodies move.
    pub set: BodySet,
    /// Whether some bodies of the world are at the reduced rate.
    pub has_bands: bool,
    pub bins: &'a Bins,
    pub ground: Option<&'a GroundMaps>,
    pub crowds: &'a Crowds,
    pub participants: &'a Participants,
    pub roles: &'a Roles,
    /// The route to each goal in `roles`.
    pub routes: &'a [Route<'a>],
    /// Whether some agent is so far from the origin that its stride could be lost to rounding.
    pub is_far_from_origin: bool,
    /// Whether some agent may be outside the grid's region.
    pub has_outsiders: bool,
    /// Whether some body of the set is thrown or is crossing a link.
    pub has_airborne: bool,
}

impl SubstepContext<'_> {
    /// Returns where the wall maps and flow fields have eight agents.
    #[inline(always)]
    pub fn on_sheets<S: Simd>(&self, position: Vectors<S>, owners: &Owners) -> Vectors<S> {
        match self.ground {
            Some(ground) => ground.on_sheets(position, &owners.sheets()),
            None => position,
        }
    }
}
