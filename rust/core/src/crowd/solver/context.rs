//! The data that all threads read during a substep and that no thread writes.

use fearless_simd::{Level, Simd};

use crate::crowd::Crowds;
use crate::crowd::bodies::list::Owners;
use crate::crowd::broadphase::bins::Bins;
use crate::crowd::geometry::lanes::Vectors;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::routing::participants::Participants;
use crate::crowd::routing::roles::Roles;
use crate::crowd::routing::route::Route;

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

#[derive(Clone, Copy)]
pub struct SubstepContext<'a> {
    pub simd: Level,
    pub substep: Substep,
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
}

impl SubstepContext<'_> {
    /// Returns where the wall maps and flow fields have eight agents.
    #[inline(always)]
    pub fn on_sheets<S: Simd>(&self, position: Vectors<S>, owners: &Owners) -> Vectors<S> {
        match self.ground {
            Some(ground) => ground.on_sheets(position, &owners.sheet),
            None => position,
        }
    }
}
