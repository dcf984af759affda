//! What touching bodies do to each other.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::crowd::plane::lanes::{Floats, LANES, TINY, Vectors, only, splat};
use crate::crowd::state::body_list::SPACING;

/// How quickly the correction shifts to whichever of two agents has farther to go. If both gave
/// way equally, the weight of the back rows would crush the front.
const YIELD_SLOPE: f32 = 1.6;
/// The share of a correction that even the agent in front takes.
const LEAST_SHARE: f32 = 0.1;

/// Eight bodies as others see them.
#[derive(Clone, Copy)]
pub struct Neighbours<S: Simd> {
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    /// The length of the way to the target.
    pub distance: Floats<S>,
}

/// Every body, by place.
#[derive(Clone, Copy)]
pub struct BodyColumns<'a> {
    pub x: &'a [f32],
    pub y: &'a [f32],
    pub radius: &'a [f32],
    pub distance: &'a [f32],
}

impl BodyColumns<'_> {
    /// The eight bodies from `place` on.
    #[inline(always)]
    pub fn window<S: Simd>(&self, simd: S, place: usize) -> Neighbours<S> {
        let places = place..place + LANES;
        Neighbours {
            position: Vectors {
                x: Floats::from_slice(simd, &self.x[places.clone()]),
                y: Floats::from_slice(simd, &self.y[places.clone()]),
            },
            radius: Floats::from_slice(simd, &self.radius[places.clone()]),
            distance: Floats::from_slice(simd, &self.distance[places]),
        }
    }

    /// The body at `place` in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, place: usize) -> Neighbours<S> {
        Neighbours {
            position: Vectors::splat(simd, Vec2::new(self.x[place], self.y[place])),
            radius: splat(simd, self.radius[place]),
            distance: splat(simd, self.distance[place]),
        }
    }

    /// Columns of one length, which lets one bounds test serve all four.
    #[inline(always)]
    pub fn trimmed(self) -> Self {
        let len = self.x.len();
        Self {
            x: self.x,
            y: &self.y[..len],
            radius: &self.radius[..len],
            distance: &self.distance[..len],
        }
    }
}

/// How eight bodies meet eight others, lane by lane.
#[derive(Clone, Copy)]
pub struct Touch<S: Simd> {
    /// From the other body to this one.
    pub offset: Vectors<S>,
    /// The penetration as a share of the offset's length; zero when apart.
    pub depth: Floats<S>,
    /// How much farther this body has to go than the other.
    pub behind: Floats<S>,
    /// The part of the correction that this body takes.
    pub share: Floats<S>,
}

impl<S: Simd> Touch<S> {
    #[inline(always)]
    pub fn between(own: Neighbours<S>, other: Neighbours<S>) -> Self {
        let offset = own.position - other.position;
        let inverse_length = splat(offset.x.simd, SPACING) / (offset.dot(offset) + TINY).sqrt();
        let behind = own.distance - other.distance;
        let depth = (own.radius + other.radius) * inverse_length - 1.0;
        Self {
            offset,
            depth: depth.max(0.0),
            behind,
            share: share_at(behind * inverse_length, YIELD_SLOPE / SPACING),
        }
    }

    /// The same contact as the other body feels it.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self {
            offset: Vectors {
                x: -self.offset.x,
                y: -self.offset.y,
            },
            depth: self.depth,
            behind: -self.behind,
            share: -self.share + 1.0,
        }
    }
}

/// The part of a correction that a body takes which is `behind` by this share of the distance.
#[inline(always)]
pub fn share_for<S: Simd>(behind: Floats<S>) -> Floats<S> {
    share_at(behind, YIELD_SLOPE)
}

#[inline(always)]
fn share_at<S: Simd>(behind: Floats<S>, slope: f32) -> Floats<S> {
    (behind * slope + 0.5)
        .max(LEAST_SHARE)
        .min(1.0 - LEAST_SHARE)
}

/// The sum of the contacts of eight agents.
#[derive(Clone, Copy)]
pub struct Contacts<S: Simd> {
    pub push: Vectors<S>,
    /// The sum of the shares. Dividing by it keeps many pushes from overshooting together.
    pub weight: Floats<S>,
    /// How deeply an agent presses into what is ahead of it.
    pub blocked: Floats<S>,
    /// The largest [`Touch::depth`].
    pub deepest: Floats<S>,
    /// Above zero for one that touches a friend of another company or bulk.
    pub opposed: Floats<S>,
}

impl<S: Simd> Contacts<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            push: Vectors { x: zero, y: zero },
            weight: zero,
            blocked: zero,
            deepest: zero,
            opposed: zero,
        }
    }

    /// The move that parts the agents from what they touch.
    #[inline(always)]
    pub fn separation(&self) -> Vectors<S> {
        self.push * (splat(self.weight.simd, 1.0) / self.weight.max(1.0))
    }

    /// Adds one contact a lane, for agents that head along `direction`.
    #[inline(always)]
    pub fn add(&mut self, touch: Touch<S>, direction: Vectors<S>) {
        self.push = self.push + touch.offset * (touch.depth * touch.share);
        self.weight += only(touch.depth.simd_gt(0.0), touch.share);
        let backward = Vectors {
            x: -direction.x,
            y: -direction.y,
        };
        let ahead = touch.behind.min(touch.offset.dot(backward));
        self.blocked = self.blocked.max(touch.depth * ahead);
        self.deepest = self.deepest.max(touch.depth);
    }

    /// Adds the contacts of the block at `place` with the windows that begin at `starts`.
    #[inline(always)]
    pub fn add_windows(
        &mut self,
        simd: S,
        bodies: BodyColumns,
        place: usize,
        starts: &[u32],
        direction: Vectors<S>,
    ) {
        let own = bodies.window(simd, place);
        for &start in starts {
            self.add(
                Touch::between(own, bodies.window(simd, start as usize)),
                direction,
            );
        }
    }
}
