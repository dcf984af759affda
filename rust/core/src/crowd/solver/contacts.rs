//! What touching bodies do to each other.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::crowd::bodies::list::SPACING;
use crate::crowd::geometry::lanes::{
    AnyFloats, Floats, LANES, TINY, TwinFloats, Vectors, VectorsOf, only, splat,
};

/// How quickly the correction shifts to whichever of two agents has farther to go. If both gave
/// way equally, the weight of the back rows would crush the front.
const YIELD_SLOPE: f32 = 1.6;
/// The share of a correction that even the agent in front takes.
const LEAST_SHARE: f32 = 0.1;

pub type Neighbours<S> = NeighboursOf<Floats<S>>;
pub type Touch<S> = TouchOf<Floats<S>>;
pub type Contacts<S> = ContactsOf<Floats<S>>;

/// Bodies as others see them.
#[derive(Clone, Copy)]
pub struct NeighboursOf<F> {
    pub position: VectorsOf<F>,
    pub radius: F,
    /// The length of the way to the target.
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

/// How bodies meet others, lane by lane.
#[derive(Clone, Copy)]
pub struct TouchOf<F> {
    /// From the other body to this one.
    pub offset: VectorsOf<F>,
    /// The penetration as a share of the offset's length; zero when apart.
    pub depth: F,
    /// How much farther this body has to go than the other.
    pub behind: F,
    /// The part of the correction that this body takes.
    pub share: F,
}

impl<F> TouchOf<F> {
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

impl<S: Simd> Touch<S> {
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
fn share_at<S: Simd, F: AnyFloats<S>>(behind: F, slope: f32) -> F {
    (behind * slope + 0.5)
        .max(LEAST_SHARE)
        .min(1.0 - LEAST_SHARE)
}

/// The sum of the contacts in each lane.
#[derive(Clone, Copy)]
pub struct ContactsOf<F> {
    pub push: VectorsOf<F>,
    /// The sum of the shares. Dividing by it keeps many pushes from overshooting together.
    pub weight: F,
    /// How deeply an agent presses into what is ahead of it.
    pub blocked: F,
    /// The largest [`TouchOf::depth`].
    pub deepest: F,
    /// Above zero for one that touches a friend of another company or bulk.
    pub opposed: F,
}

impl<F> ContactsOf<F> {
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

    /// Adds one contact a lane, for agents that head along `direction`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, touch: TouchOf<F>, direction: VectorsOf<F>)
    where
        F: AnyFloats<S>,
    {
        self.push = self.push + touch.offset * (touch.depth * touch.share);
        self.weight += only(touch.depth.simd_gt(0.0), touch.share);
        let backward = VectorsOf {
            x: -direction.x,
            y: -direction.y,
        };
        let ahead = touch.behind.min(touch.offset.dot(backward));
        self.blocked = self.blocked.max(touch.depth * ahead);
        self.deepest = self.deepest.max(touch.depth);
    }
}

impl<S: Simd> Contacts<S> {
    /// The move that parts the agents from what they touch.
    #[inline(always)]
    pub fn separation(&self) -> Vectors<S> {
        self.push * (splat(self.weight.simd, 1.0) / self.weight.max(1.0))
    }

    /// Adds the contacts of the block at `place` with the windows that begin at `starts`, two
    /// windows at a time.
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
        let (own, direction) = (own.beside(own), direction.beside(direction));
        let mut twin = ContactsOf::<TwinFloats<S>>::none(simd);
        for &[one, other] in starts.as_chunks().0 {
            let others =
                (bodies.window(simd, one as usize)).beside(bodies.window(simd, other as usize));
            twin.add(TouchOf::between(own, others), direction);
        }
        self.push.x += sum_of_halves(twin.push.x);
        self.push.y += sum_of_halves(twin.push.y);
        self.weight += sum_of_halves(twin.weight);
        self.blocked = self.blocked.max(most_of_halves(twin.blocked));
        self.deepest = self.deepest.max(most_of_halves(twin.deepest));
    }
}

#[inline(always)]
fn sum_of_halves<S: Simd>(values: TwinFloats<S>) -> Floats<S> {
    let (one, other) = values.split();
    one + other
}

#[inline(always)]
fn most_of_halves<S: Simd>(values: TwinFloats<S>) -> Floats<S> {
    let (one, other) = values.split();
    one.max(other)
}
