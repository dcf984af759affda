//! Moves the agents that are off the ground, because they are thrown, climb, pile up or fly.
//!
//! Each such agent has a [`Lift`] in its crowd, and a [level](super::bodies::level) that says which
//! bodies it collides with. The solver moves fliers and the agents of a pile across the ground as
//! it does any others, and this module sets their height. It moves the airborne ones all by itself.

pub mod lift;

mod airborne;
mod crossing;
mod departures;
mod flying;
mod lost_floors;
mod pile_density;
mod piles;
mod throws;

pub use lift::Lift;

use fearless_simd::{dispatch, prelude::*};

use super::ballistics::altitude::Altitude;
use super::ballistics::space::Space;
use super::bodies::list::{Body, Owners};
use super::bodies::{BodySet, level};
use super::geometry::lanes::{LANES, Mask, load, set_lanes};
use super::ground::maps::OUTSIDE;
use super::{CrowdId, World};
use lift::Motion;
use piles::PileScratch;

/// Working memory, which is kept so that a steady step allocates nothing.
#[derive(Default)]
pub struct AirScratch {
    places: Vec<usize>,
    piles: PileScratch,
}

impl World {
    /// Call this at the start of a step.
    pub(super) fn reset_lifts(&mut self) {
        for &id in &self.scratch.participants.movers {
            (self.state.crowds[id].lifts.values_mut()).for_each(|lift| lift.altitude.rose = 0.0);
        }
    }

    /// Decides who leaves the ground and how high each agent wants to be. Call this at the end of a
    /// step of `seconds`, while the broadphase knows where the bodies are.
    pub(super) fn update_lifts(&mut self, seconds: f32) {
        self.start_crossings();
        self.update_piles(seconds);
        self.plan_flights();
        for index in 0..self.scratch.participants.movers.len() {
            let id = self.scratch.participants.movers[index];
            let (bottom, crowd) = (self.space(id, 0).bottom(), &mut self.state.crowds[id]);
            let (gravity, mut lost, mut settled) = (
                crowd.settings.rules.gravity,
                Vec::new(),
                std::mem::take(&mut self.scratch.air.places),
            );
            settled.clear();
            for (&entry, lift) in &mut crowd.lifts {
                lift.advance(gravity, seconds);
                if lift.has_settled() {
                    settled.push(entry as usize);
                } else if matches!(lift.motion, Motion::Thrown(_)) && lift.altitude.height < bottom
                {
                    lost.push(entry);
                }
            }
            for &entry in &settled {
                self.put_on_ground(self.broadphase.place_of(id, entry as u32));
            }
            self.scratch.air.places = settled;
            // The order of a hash map differs after a load.
            lost.sort_unstable();
            for entry in lost {
                self.set_health_at(id, self.broadphase.place_of(id, entry), 0.0);
            }
        }
    }

    /// Returns the free space as the agents of one kind see it.
    pub(super) fn space(&self, crowd: CrowdId, kind: u8) -> Space<'_> {
        let crowd = &self.state.crowds[crowd];
        Space::new(self.ground.as_ref(), &crowd.settings, crowd.kind(kind))
    }

    /// Returns the height of an agent's feet above the base of its crowd's elevation.
    fn height_at_place(&self, place: usize) -> f32 {
        let world_view = self.world_view();
        let agent = world_view.agent(place);
        agent.capsule().bottom - agent.crowd.settings.elevation.base
    }

    /// Returns the altitude of an agent that is off the ground, with its global height.
    #[inline]
    pub(crate) fn altitude_at(&self, place: usize) -> Option<Altitude> {
        let lift = self.lift_at(place)?;
        let height = self.world_view().agent(place).capsule().bottom;
        Some(Altitude {
            height,
            ..lift.altitude
        })
    }

    #[inline]
    pub(super) fn lift_at(&self, place: usize) -> Option<&Lift> {
        let bodies = &self.state.bodies;
        let lifts = &self.state.crowds[self.crowd_at(place)].lifts;
        bodies
            .is_lifted(place)
            .then(|| lifts.get(&bodies.entry(place)))?
    }

    /// Gives an agent another motion from `height` on, and returns its place. It keeps its pose.
    fn lift(&mut self, mut place: usize, motion: Motion, height: f32) -> usize {
        let level = motion.level();
        if level != level::FLYING && level != level::GROUND {
            place = self.leave_band(place);
        }
        let (id, bodies) = (self.crowd_at(place), &mut self.state.bodies);
        let (crowd, entry) = (&mut self.state.crowds[id], bodies.entry(place));
        let lift = crowd
            .lifts
            .entry(entry)
            .or_insert_with(|| Lift::new(motion, height));
        (lift.motion, lift.altitude.height) = (motion, height);
        let sheet = if level == level::AIRBORNE {
            0
        } else {
            bodies.sheet(place)
        };
        bodies.set_floor(place, sheet, level | level::LIFTED);
        place
    }

    /// Puts an agent at a height above the elevation's base. One that cannot fly soon falls from
    /// there.
    pub(super) fn hold_at_height(&mut self, place: usize, height: f32) {
        let motion = Motion::Flying {
            wanted: height,
            speed: 0.0,
            is_low: !self.kind_at(place).flies(),
        };
        self.lift(place, motion, height);
    }

    /// Ends whatever keeps an agent off the ground, at once.
    pub(super) fn put_on_ground(&mut self, place: usize) {
        let (id, bodies) = (self.crowd_at(place), &mut self.state.bodies);
        if self.state.crowds[id]
            .lifts
            .remove(&bodies.entry(place))
            .is_some()
        {
            bodies.set_floor(place, bodies.sheet(place), level::GROUND);
        }
    }

    /// Prepares a body that is about to be put on its sheet. A flier starts at its full height.
    pub(super) fn reset_lift(&mut self, id: CrowdId, body: &mut Body) {
        let kind = self.state.crowds[id].records[body.entry].kind;
        let flier = Some(*self.state.crowds[id].kind(kind))
            .filter(|kind| kind.flies() && body.sheet != OUTSIDE);
        let lift = flier.map(|flier| flying::hovering(self.space(id, kind), &flier, body));
        body.level = lift.map_or(level::GROUND, |lift| lift.motion.level() | level::LIFTED);
        let lifts = &mut self.state.crowds[id].lifts;
        match lift {
            Some(lift) => lifts.insert(body.entry, lift),
            None => lifts.remove(&body.entry),
        };
    }

    /// Returns the places in `sets` of the bodies that take part in the step and that `filter`
    /// picks. Hand the list back to [`AirScratch::places`].
    fn pick(&mut self, sets: impl Iterator<Item = BodySet>, filter: impl Filter) -> Vec<usize> {
        let mut places = std::mem::take(&mut self.scratch.air.places);
        places.clear();
        for set in sets {
            let list = self.state.bodies.list(set);
            dispatch!(self.simd.0, simd => for (block, owners) in list.owners.iter().enumerate() {
                let lanes = load(simd, &list.radii.0[block]).simd_gt(0.0);
                if lanes.any_true() {
                    let lanes = lanes & self.scratch.participants.who_moves(simd, owners);
                    let lanes = filter.lanes(self, Block { simd, set, index: block, owners, lanes });
                    places.extend(set_lanes(lanes.to_bitmask()).map(|lane| set.place(block * LANES + lane)));
                }
            });
        }
        places
    }
}

/// Eight bodies, of which those in `lanes` may be picked.
#[derive(Clone, Copy)]
struct Block<'a, S: Simd> {
    simd: S,
    set: BodySet,
    index: usize,
    owners: &'a Owners,
    lanes: Mask<S>,
}

trait Filter {
    /// Returns the part of the block's lanes that is picked.
    fn lanes<S: Simd>(&self, world: &World, block: Block<S>) -> Mask<S>;
}
