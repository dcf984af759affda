//! Computes and sums the contacts between overlapping bodies.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::crowd::bodies::list::SPACING;
use crate::crowd::geometry::lanes::{
    AnyFloats, Floats, TINY, TwinFloats, Vectors, VectorsOf, load_at, only, splat,
};

/// How quickly the correction shifts to the agent that is farther from the goal. If both agents
/// gave way equally, the back rows would crush the front rows.
const YIELD_SLOPE: f32 = 1.6;
/// The fraction of a correction that even the agent in front takes.
const LEAST_SHARE: f32 = 0.1;

pub type Neighbours<S> = NeighboursOf<Floats<S>>;
pub type Contact<S> = ContactOf<Floats<S>>;
pub type ContactSum<S> = ContactSumOf<Floats<S>>;

/// The values that a contact needs of a body, for one body in each lane.
#[derive(Clone, Copy)]
pub struct NeighboursOf<F> {
    pub position: VectorsOf<F>,
    pub radius: F,
    /// The remaining distance to the goal.
    pub distance: F,
}

impl<S: Simd> Neighbours<S> {
    #[inline(always)]
    fn beside(self, other: Self) -> NeighboursOf<TwinFloats<S>> {
        NeighboursOf {
            position: self.position.beside(other.position),
            radius: self.radius.combine(other.radius),
            distance: self.distance.combine(other.distance),
        }
    }
}

/// The same values for every body, indexed by place.
#[derive(Clone, Copy)]
pub struct BodyColumns<'a> {
    pub x: &'a [f32],
    pub y: &'a [f32],
    pub radius: &'a [f32],
    pub distance: &'a [f32],
}

impl BodyColumns<'_> {
    /// Returns the eight bodies that start at `place`.
    #[inline(always)]
    pub fn window<S: Simd>(&self, simd: S, place: usize) -> Neighbours<S> {
        Neighbours {
            position: Vectors {
                x: load_at(simd, self.x, place),
                y: load_at(simd, self.y, place),
            },
            radius: load_at(simd, self.radius, place),
            distance: load_at(simd, self.distance, place),
        }
    }

    /// Returns the body at `place` in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, place: usize) -> Neighbours<S> {
        Neighbours {
            position: Vectors::splat(simd, Vec2::new(self.x[place], self.y[place])),
            radius: splat(simd, self.radius[place]),
            distance: splat(simd, self.distance[place]),
        }
    }

    /// Cuts the columns to the same length, so that one bounds check covers all four.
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

/// The contact between two bodies in each lane.
#[derive(Clone, Copy)]
pub struct ContactOf<F> {
    /// The vector from the other body to this one.
    pub offset: VectorsOf<F>,
    /// The penetration as a fraction of the offset's length. It is zero if the bodies are apart.
    pub depth: F,
    /// How much farther from the goal this body is than the other.
    pub behind: F,
    /// The fraction of the correction that this body takes.
    pub share: F,
}

impl<F> ContactOf<F> {
    #[inline(always)]
    pub fn between<S: Simd>(own: NeighboursOf<F>, other: NeighboursOf<F>) -> Self
    where
        F: AnyFloats<S>,
    {
        let offset = own.position - other.position;
        let inverse_length =
            F::splat(offset.x.token(), SPACING) / (offset.dot(offset) + TINY).sqrt();
        let behind = own.distance - other.distance;
        let depth = (own.radius + other.radius) * inverse_length - 1.0;
        Self {
            offset,
            depth: depth.max(0.0),
            behind,
            share: share_at(behind * inverse_length, YIELD_SLOPE / SPACING),
        }
    }
}

impl<S: Simd> Contact<S> {
    /// Returns the same contact from the other body's point of view.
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

/// Returns the fraction of a correction that a body takes. `behind` is [`ContactOf::behind`]
/// divided by the distance between the two bodies.
#[inline(always)]
pub fn share_for<S: Simd>(behind: Floats<S>) -> Floats<S> {
    share_at(behind, YIELD_SLOPE)
}

#[inline(always)]
fn share_at<S: Simd, F: AnyFloats<S>>(behind: F, slope: f32) -> F {
    (behind * slope + 0.5)
        .max(LEAST_SHARE)
        .min(1.0 - LEAST_SHARE)
}

/// The sum of the contacts in each lane.
#[derive(Clone, Copy)]
pub struct ContactSumOf<F> {
    pub push: VectorsOf<F>,
    /// The sum of the shares. Dividing by it keeps many pushes from overshooting together.
    pub weight: F,
    /// How deeply the agent presses into the bodies ahead of it.
    pub blocked: F,
    /// The largest [`ContactOf::depth`].
    pub deepest: F,
    /// This is above zero if the agent touches a teammate that it has to pass, because that
    /// teammate is in another group or has a very different mass.
    pub opposed: F,
}

impl<F> ContactSumOf<F> {
    #[inline(always)]
    pub fn none<S: Simd>(simd: S) -> Self
    where
        F: AnyFloats<S>,
    {
        let zero = F::splat(simd, 0.0);
        Self {
            push: VectorsOf { x: zero, y: zero },
            weight: zero,
            blocked: zero,
            deepest: zero,
            opposed: zero,
        }
    }

    /// Adds one contact in each lane, for agents that walk along `direction`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, contact: ContactOf<F>, direction: VectorsOf<F>)
    where
        F: AnyFloats<S>,
    {
        self.push = self.push + contact.offset * (contact.depth * contact.share);
        self.weight += only(contact.depth.simd_gt(0.0), contact.share);
        let backward = VectorsOf {
            x: -direction.x,
            y: -direction.y,
        };
        let ahead = contact.behind.min(contact.offset.dot(backward));
        self.blocked = self.blocked.max(contact.depth * ahead);
        self.deepest = self.deepest.max(contact.depth);
    }
}

impl<S: Simd> ContactSum<S> {
    /// Returns the motion that separates the agents from the bodies that they touch.
    #[inline(always)]
    pub fn separation(&self) -> Vectors<S> {
        self.push * (splat(self.weight.simd, 1.0) / self.weight.max(1.0))
    }

    /// Adds the contacts of the block at `place` with the windows that begin at `starts`, two
    /// windows at a time. `filter` gets the index of each pair, its two starts and the depths of its
    /// contacts, and returns the depths that count.
    #[inline(always)]
    pub fn add_windows(
        &mut self,
        simd: S,
        bodies: BodyColumns,
        place: usize,
        starts: &[u32],
        direction: Vectors<S>,
        mut filter: impl FnMut(usize, [usize; 2], TwinFloats<S>) -> TwinFloats<S>,
    ) {
        let own = bodies.window(simd, place);
        let (own, direction) = (own.beside(own), direction.beside(direction));
        let mut twin = ContactSumOf::<TwinFloats<S>>::none(simd);
        for (pair, &[one, other]) in starts.as_chunks().0.iter().enumerate() {
            let (one, other) = (one as usize, other as usize);
            let others = bodies.window(simd, one).beside(bodies.window(simd, other));
            let mut contact = ContactOf::between(own, others);
            contact.depth = filter(pair, [one, other], contact.depth);
            twin.add(contact, direction);
        }
        self.push.x += sum_of_halves(twin.push.x);
        self.push.y += sum_of_halves(twin.push.y);
        self.weight += sum_of_halves(twin.weight);
        self.blocked = self.blocked.max(max_of_halves(twin.blocked));
        self.deepest = self.deepest.max(max_of_halves(twin.deepest));
    }
}

#[inline(always)]
fn sum_of_halves<S: Simd>(values: TwinFloats<S>) -> Floats<S> {
    let (one, other) = values.split();
    one + other
}

#[inline(always)]
fn max_of_halves<S: Simd>(values: TwinFloats<S>) -> Floats<S> {
    let (one, other) = values.split();
    one.max(other)
}
