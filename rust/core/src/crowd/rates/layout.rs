//! Lays out the bands, and decides which agents may be in them, from a sample of the bodies.

use fearless_simd::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::substeps::{MAX_SUBSTEPS, SubstepNeeds};
use crate::crowd::bodies::frame::is_in_reach;
use crate::crowd::bodies::sets::BANDS;
use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::error::{MAX_RADIUS, MIN_RADIUS};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, Vectors, set_lanes};
use crate::crowd::geometry::patches::PatchSide;

const SAMPLE_SIZE: usize = 512;
/// An agent of this speed in radii per second needs one substep for a turn at 60 steps a second.
const SPEED_PER_SUBSTEP: f32 = 8.0;
/// A turn may be this fraction of a substep longer than the speed allows, so that steps of slightly
/// uneven length do not double the work.
const TOLERANCE: f32 = 0.1;
/// The usual radius is the one that this share of the agents does not exceed.
const USUAL_SHARE: f32 = 0.98;
/// An agent stays at the full rate if its radius is more than this many times the usual one.
const LARGEST_RADIUS: f32 = 1.3;
/// The side of a patch, in usual radii.
const PATCH_RADII: f32 = 8.0;
/// A limit between two bands is moved when more than this share of the agents should cross it.
const MAX_IMBALANCE: f32 = 0.015;
/// The bands change their axis when the agents spread this many times as far along the other.
const AXIS_CHANGE: f32 = 2.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Layout {
    /// The bands follow each other along this axis.
    pub axis: usize,
    /// The coordinate at which each band but the first begins.
    limits: [f32; BANDS - 1],
    /// The sheet of each limit. A band covers one sheet after the other, because a strip through all
    /// storeys would have a long edge on each.
    #[serde(default)]
    sheets: [u32; BANDS - 1],
    pub usual_radius: f32,
    /// An agent in a band may need this many substeps for a turn at 60 steps a second.
    substeps: u32,
    /// The lowest and the highest corner of a box around the sample.
    corners: [Vec2; 2],
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            // Bodies are sorted by rows, so the edge of a band along a row is quick to find.
            axis: 1,
            limits: Default::default(),
            sheets: Default::default(),
            usual_radius: MIN_RADIUS,
            substeps: 1,
            corners: Default::default(),
        }
    }
}

impl Layout {
    /// Returns the sheets and the coordinates at which a band begins and ends.
    fn ends(&self, band: usize) -> [(u32, f32); 2] {
        let limit = |index: usize| Some((*self.sheets.get(index)?, self.limits[index]));
        [
            limit(band.wrapping_sub(1)).unwrap_or((0, f32::NEG_INFINITY)),
            limit(band).unwrap_or((u32::MAX, f32::INFINITY)),
        ]
    }

    /// Returns the ground that a band covers on `sheet`, if it has any there.
    #[inline]
    pub fn area(&self, band: usize, sheet: u32) -> Option<Bounds> {
        let [(first, start), (last, end)] = self.ends(band);
        let mut area = Bounds::between(Vec2::NEG_INFINITY, Vec2::INFINITY);
        if sheet == first {
            area.min[self.axis] = start;
        }
        if sheet == last {
            area.max[self.axis] = end;
        }
        (first..=last).contains(&sheet).then_some(area)
    }

    /// Returns which of eight bodies are on the ground of a band.
    #[inline(always)]
    pub fn who_is_in<S: Simd>(&self, band: usize, position: Vectors<S>, sheet: Bits<S>) -> Mask<S> {
        let along = if self.axis == 0 {
            position.x
        } else {
            position.y
        };
        let [(first, start), (last, end)] = self.ends(band);
        (sheet.simd_gt(first) | (sheet.simd_eq(first) & along.simd_ge(start)))
            & (sheet.simd_lt(last) | (sheet.simd_eq(last) & along.simd_lt(end)))
    }

    pub fn side(&self) -> PatchSide {
        PatchSide(self.usual_radius * PATCH_RADII)
    }

    pub fn largest_radius(&self) -> f32 {
        self.usual_radius * LARGEST_RADIUS
    }

    /// Returns the top speed in a band, in radii per second.
    pub fn speed_limit(&self) -> f32 {
        SPEED_PER_SUBSTEP * self.substeps as f32
    }

    /// Returns how many of the longest strides an agent in a band can walk in `seconds`.
    pub fn strides_in(&self, seconds: f32) -> f32 {
        seconds * (60.0 / BANDS as f32) * self.substeps as f32 - TOLERANCE
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::between(self.corners[0], self.corners[1])
    }

    pub fn is_in_range(&self) -> bool {
        self.axis < 2
            && self.sheets.iter().zip(self.limits).is_sorted()
            && (MIN_RADIUS..=MAX_RADIUS).contains(&self.usual_radius)
            && (1..=MAX_SUBSTEPS).contains(&self.substeps)
            && self.corners.into_iter().all(is_in_reach)
    }

    /// `count` is the number of active bodies, and `sample` is working memory.
    pub fn update(&mut self, bodies: &Bodies, count: usize, sample: &mut Vec<Sample>) {
        take_sample(bodies, count.div_ceil(SAMPLE_SIZE), sample);
        if sample.is_empty() {
            return;
        }
        let bounds = (sample.iter()).fold(Bounds::EMPTY, |all, body| {
            all.union(Bounds::at(body.position))
        });
        self.corners = [bounds.min, bounds.max];

        let mut needs = SubstepNeeds::default();
        (sample.iter()).for_each(|body| needs.add(body.speed / SPEED_PER_SUBSTEP, 1));
        self.substeps = needs.cheapest(1, needs.most().max(BANDS as u32));

        let rank = (sample.len() as f32 * USUAL_SHARE) as usize;
        let (_, usual, _) =
            sample.select_nth_unstable_by(rank, |a, b| a.radius.total_cmp(&b.radius));
        if !(0.8..=1.1).contains(&(usual.radius / self.usual_radius)) {
            self.usual_radius = usual.radius;
        }

        // Only the bodies that are in the bands count, once there are enough of them.
        if sample.iter().filter(|body| body.is_in_band).count() > sample.len() / 2 {
            sample.retain(|body| body.is_in_band);
        }
        let size = bounds.max - bounds.min;
        if size[1 - self.axis] > size[self.axis] * AXIS_CHANGE {
            self.axis = 1 - self.axis;
        }
        self.balance(sample);
    }

    /// Moves the limits so that each band has the same share of `sample`.
    fn balance(&mut self, sample: &mut [Sample]) {
        let (axis, count) = (self.axis, sample.len());
        let place = |body: &Sample| (body.sheet, body.position[axis]);
        let order = |a: &(u32, f32), b: &(u32, f32)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1));
        sample.sort_unstable_by(|a, b| order(&place(a), &place(b)));
        let mut limits: [_; BANDS - 1] = std::array::from_fn(|index| {
            let (limit, wanted) = (self.ends(index)[1], count * (index + 1) / BANDS);
            let present = sample.partition_point(|body| place(body) < limit);
            match present.abs_diff(wanted) as f32 > count as f32 * MAX_IMBALANCE {
                true => place(&sample[wanted]),
                false => limit,
            }
        });
        limits.sort_unstable_by(order);
        (self.sheets, self.limits) = (limits.map(|own| own.0), limits.map(|own| own.1));
    }
}

pub struct Sample {
    position: Vec2,
    sheet: u32,
    radius: f32,
    /// The speed is in radii per second.
    speed: f32,
    is_in_band: bool,
}

/// Picks one active body in `interval`. Vacant places do not count, because a save leaves them out.
fn take_sample(bodies: &Bodies, interval: usize, sample: &mut Vec<Sample>) {
    sample.clear();
    sample.reserve(SAMPLE_SIZE);
    let mut to_skip = 0;
    for set in BodySet::active() {
        for (block, radii) in bodies.list(set).radii.0.iter().enumerate() {
            let occupied = radii.iter().filter(|&&radius| radius > 0.0).count();
            while to_skip < occupied {
                let lanes =
                    (radii.iter()).rfold(0, |bits, &radius| bits << 1 | u64::from(radius > 0.0));
                let lane = set_lanes(lanes).nth(to_skip).unwrap_or(0);
                let body = bodies.get(set.place(block * LANES + lane));
                sample.push(Sample {
                    position: body.position,
                    sheet: body.sheet,
                    radius: body.radius,
                    speed: body.attributes.speed / body.radius,
                    is_in_band: set.is_band(),
                });
                to_skip += interval;
            }
            to_skip -= occupied;
        }
    }
}
