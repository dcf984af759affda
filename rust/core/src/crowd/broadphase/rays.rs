//! Finding the bodies on a line, row of bins by row, eight bodies at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::bins::BinTable;
use super::finder::Finder;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::{Column, Positions};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Floats, LANES, Vectors, set_lanes};

/// A ray is followed this many bins along x at a time, so that a level one can stop early.
const PIECE_BINS: f32 = 12.0;
/// The same among sleepers, in patches.
const PIECE_PATCHES: f32 = 1.5;
const MOST_PIECES: f32 = 4096.0;
/// A row of bins costs about as much as looking at this many bodies.
const BODIES_PER_ROW: f32 = 24.0;

#[derive(Clone, Copy)]
pub struct Ray {
    pub from: Vec2,
    /// A unit vector.
    pub direction: Vec2,
    /// Nothing farther counts. It shrinks as a search finds what it wants.
    pub length: f32,
}

impl Ray {
    #[inline]
    pub fn between(from: Vec2, to: Vec2) -> Self {
        let (direction, length) = (to - from).normalize_and_length();
        Self {
            from,
            direction,
            length,
        }
    }

    #[inline]
    pub fn at(&self, distance: f32) -> Vec2 {
        self.from + self.direction * distance
    }
}

impl Finder<'_> {
    /// Calls `visit` with the place of each body that `ray` enters, and the distance there. It may
    /// name one twice, and returns how far the search still has to go.
    #[inline(always)]
    pub fn visit_ray<S: Simd>(
        &self,
        simd: S,
        mut ray: Ray,
        mut visit: impl FnMut(usize, f32) -> f32,
    ) {
        let mut try_body = |ray: &mut Ray, place: usize| {
            let distance = self
                .bodies
                .outline(place)
                .entry_distance(ray.from, ray.direction);
            if let Some(distance) = distance.filter(|&at| at <= ray.length && self.counts(place)) {
                ray.length = ray.length.min(visit(place, distance));
            }
        };
        if self.is_disabled {
            return (self.bodies.places_in(BodySet::Disabled))
                .for_each(|place| try_body(&mut ray, place));
        }
        for table in &self.broadphase.bins.tables {
            self.walk_rows(simd, table, &mut ray, &mut try_body);
        }
        if !self.bodies.sleepers.bounds().is_empty() {
            self.walk_patches(simd, &mut ray, &mut try_body);
        }
        if self.broadphase.strays.len() > 0 {
            let area = Bounds::between(ray.from, ray.at(ray.length));
            self.broadphase
                .strays
                .visit(area, |place| try_body(&mut ray, place));
        }
    }

    #[inline(always)]
    fn walk_rows<S: Simd>(
        &self,
        simd: S,
        table: &BinTable,
        ray: &mut Ray,
        try_body: &mut impl FnMut(&mut Ray, usize),
    ) {
        let bins = &self.broadphase.bins;
        let margin = (self.broadphase).margin(table, ray.from.abs().max_element() + ray.length);
        let (mut near, end) = (bins.bounds.grown(margin)).clip(ray.from, ray.direction, ray.length);
        // From here on in bins, with rows counted the way that the ray goes.
        let flip = Vec2::new(1.0, 1.0_f32.copysign(ray.direction.y));
        let (start, step) = (
            ray.from * flip * table.bins_per_unit,
            ray.direction * flip * table.bins_per_unit,
        );
        let margin = margin * table.bins_per_unit;
        let pieces_and_rows =
            (end - near) * (step.x.abs() / PIECE_BINS * 3.0 + step.y) + 2.0 * margin;
        if near <= end && pieces_and_rows * BODIES_PER_ROW > table.places.len() as f32 {
            return self.scan(simd, table.places.clone(), ray, try_body);
        }
        let (piece, per_row) = (PIECE_BINS / step.x.abs(), 1.0 / step.y.max(1e-20));
        while near <= end.min(ray.length) {
            let far = (near + piece).min(end);
            let rows =
                floor(start.y + step.y * near - margin)..=floor(start.y + step.y * far + margin);
            for row in rows {
                let enters = ((row as f32 - margin - start.y) * per_row).max(near);
                let leaves = ((row as f32 + 1.0 + margin - start.y) * per_row)
                    .min(far)
                    .min(ray.length);
                if enters > ray.length {
                    break;
                }
                let (a, b) = (start.x + step.x * enters, start.x + step.x * leaves);
                let (first, last) = (floor(a.min(b) - margin), floor(a.max(b) + margin));
                let bin = IVec2::new(first, if flip.y < 0.0 { -1 - row } else { row });
                let width = (last.abs_diff(first) + 1).min(table.key_mask + 1);
                for run in bins.runs(table, table.key(bin), width) {
                    self.scan(simd, run, ray, try_body);
                }
            }
            if far >= end {
                break;
            }
            near = far.max(near.next_up());
        }
    }

    #[inline(always)]
    fn walk_patches<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        try_body: &mut impl FnMut(&mut Ray, usize),
    ) {
        let (sleepers, list) = (&self.bodies.sleepers, &self.bodies.sleepers.list);
        let rounding = super::rounding(ray.from.abs().max_element() + ray.length);
        let reach = sleepers
            .bounds()
            .grown(sleepers.largest_radius() + rounding);
        let (mut near, end) = reach.clip(ray.from, ray.direction, ray.length);
        // Across a wide and nearly empty land, the pieces are longer and are tested chunk by chunk.
        let piece = (sleepers.side.0 * PIECE_PATCHES).max((end - near) / MOST_PIECES);
        while near <= end.min(ray.length) {
            let far = (near + piece).min(end);
            let area = Bounds::between(ray.at(near), ray.at(far)).grown(rounding);
            sleepers.visit_area(
                area,
                #[inline(always)]
                |run| {
                    let blocks = run.start / LANES * LANES..run.end;
                    let outlines = (&list.positions, &list.radii);
                    scan_outlines(simd, outlines, blocks, ray, |ray, place| {
                        try_body(ray, BodySet::Sleeping.place(place))
                    });
                },
            );
            if far >= end {
                break;
            }
            near = far.max(near.next_up());
        }
    }

    /// A window may reach past the run. That only tries more bodies, and a vacant block follows.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        run: Range<usize>,
        ray: &mut Ray,
        try_body: &mut impl FnMut(&mut Ray, usize),
    ) {
        let outlines = match &self.broadphase.copy {
            Some(copy) => (&copy.positions, &copy.radii),
            None => (&self.bodies.active.positions, &self.bodies.active.radii),
        };
        scan_outlines(simd, outlines, run, ray, |ray, rank| {
            try_body(ray, self.broadphase.place_at(rank))
        });
    }
}

/// Tries those in `run` that are close to the ray, in windows of eight from its start.
#[inline(always)]
fn scan_outlines<S: Simd>(
    simd: S,
    (positions, radii): (&Positions, &Column),
    run: Range<usize>,
    ray: &mut Ray,
    mut try_body: impl FnMut(&mut Ray, usize),
) {
    let (from, direction) = (
        Vectors::splat(simd, ray.from),
        Vectors::splat(simd, ray.direction),
    );
    let mut first = run.start;
    while first < run.end {
        let [x, y, radius] = [positions.x.flat(), positions.y.flat(), radii.flat()];
        let window = first..first + LANES;
        let center = Vectors {
            x: Floats::from_slice(simd, &x[window.clone()]),
            y: Floats::from_slice(simd, &y[window.clone()]),
        };
        // A little wide, since the exact test rounds in its own way.
        let (offset, reach) = (
            center - from,
            Floats::from_slice(simd, &radius[window]) * 1.001,
        );
        let along = offset.dot(direction);
        let is_close = offset.cross(direction).abs().simd_lt(reach)
            & along.simd_ge(-reach)
            & along.simd_le(reach + ray.length);
        for lane in set_lanes(is_close.to_bitmask()) {
            try_body(ray, first + lane);
        }
        first += LANES;
    }
}

#[inline(always)]
fn floor(value: f32) -> i32 {
    value.floor() as i32
}
