//! Finds the bodies on a ray. It walks the rows of bins and tests eight bodies at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::bins::BinTable;
use super::finder::Finder;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::{Column, Positions};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{LANES, Vectors, load_at, set_lanes};

/// A ray is followed this many bins along x at a time, so that a horizontal ray can stop early.
const PIECE_BINS: f32 = 12.0;
/// Among sleeping bodies, a ray is followed this many patches at a time.
const PIECE_PATCHES: f32 = 1.5;
const MAX_PIECES: f32 = 4096.0;
/// Visiting a row of bins costs about as much as testing this many bodies.
const BODIES_PER_ROW: f32 = 24.0;

#[derive(Clone, Copy)]
pub struct Ray {
    pub from: Vec2,
    /// The direction has a length of 1.
    pub direction: Vec2,
    /// Bodies beyond this distance are ignored. It shrinks as a search finds hits.
    pub length: f32,
    /// The ray touches whatever is this near to its line.
    pub radius: f32,
}

impl Ray {
    #[inline]
    pub fn between(from: Vec2, to: Vec2) -> Self {
        let (direction, length) = (to - from).normalize_and_length();
        Self {
            from,
            direction,
            length,
            radius: 0.0,
        }
    }

    #[inline]
    pub fn at(&self, distance: f32) -> Vec2 {
        self.from + self.direction * distance
    }
}

impl Finder<'_> {
    /// Returns the distance at which `ray` enters the body at `place`, if it does.
    #[inline(always)]
    pub fn entry_distance(&self, ray: &Ray, place: usize) -> Option<f32> {
        let mut outline = self.bodies.outline(place);
        outline.radius += ray.radius;
        let distance = outline.entry_distance(ray.from, ray.direction);
        distance.filter(|&at| at <= ray.length && self.includes(place))
    }

    /// Calls `visit` with the place of each body that `ray` enters, and the distance to the hit. A
    /// body may be visited twice. `visit` returns the distance up to which the search must go on.
    #[inline(always)]
    pub fn visit_ray<S: Simd>(
        &self,
        simd: S,
        mut ray: Ray,
        mut visit: impl FnMut(usize, f32) -> f32,
    ) {
        let mut try_body = |ray: &mut Ray, place: usize| {
            if let Some(distance) = self.entry_distance(ray, place) {
                ray.length = ray.length.min(visit(place, distance));
            }
        };
        if self.is_disabled {
            return (self.bodies.places_in(BodySet::DISABLED))
                .for_each(|place| try_body(&mut ray, place));
        }
        for (set, index) in self.broadphase.in_use() {
            let mut try_index = |ray: &mut Ray, index: usize| try_body(ray, set.place(index));
            for table in &index.bins.tables {
                self.walk_rows(simd, set, table, &mut ray, &mut try_index);
            }
            if index.unsorted.len() > 0 {
                let area = Bounds::between(ray.from, ray.at(ray.length)).grown(ray.radius);
                index
                    .unsorted
                    .visit(area, |index| try_index(&mut ray, index));
            }
        }
        if !self.bodies.sleepers.bounds().is_empty() {
            self.walk_patches(simd, &mut ray, &mut try_body);
        }
    }

    #[inline(always)]
    fn walk_rows<S: Simd>(
        &self,
        simd: S,
        set: BodySet,
        table: &BinTable,
        ray: &mut Ray,
        try_body: &mut impl FnMut(&mut Ray, usize),
    ) {
        let index = &self.broadphase.sets[set.index()];
        let (bins, margin) = (
            &index.bins,
            index.margin(table, ray.from.abs().max_element() + ray.length) + ray.radius,
        );
        let (mut near, end) = (bins.bounds.grown(margin)).clip(ray.from, ray.direction, ray.length);
        // From here on, lengths are in bins, and rows are counted in the direction of the ray.
        let flip = Vec2::new(1.0, 1.0_f32.copysign(ray.direction.y));
        let start = ray.from * flip * table.bins_per_unit;
        let step = ray.direction * flip * table.bins_per_unit;
        let margin = margin * table.bins_per_unit;
        let pieces_and_rows =
            (end - near) * (step.x.abs() / PIECE_BINS * 3.0 + step.y) + 2.0 * margin;
        if near <= end && pieces_and_rows * BODIES_PER_ROW > table.places.len() as f32 {
            return self.scan(simd, set, table.places.clone(), ray, try_body);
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
                    self.scan(simd, set, run, ray, try_body);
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
        let rounding = super::rounding(ray.from.abs().max_element() + ray.length) + ray.radius;
        let reach = sleepers
            .bounds()
            .grown(sleepers.largest_radius() + rounding);
        let (mut near, end) = reach.clip(ray.from, ray.direction, ray.length);
        // In a very large area the pieces are longer, and the sleepers are tested chunk by chunk.
        let piece = (sleepers.side.0 * PIECE_PATCHES).max((end - near) / MAX_PIECES);
        while near <= end.min(ray.length) {
            let far = (near + piece).min(end);
            let area = Bounds::between(ray.at(near), ray.at(far)).grown(rounding);
            sleepers.visit_area(
                area,
                #[inline(always)]
                |run| {
                    let blocks = run.start / LANES * LANES..run.end;
                    scan_outlines(
                        simd,
                        &list.positions,
                        &list.radii,
                        0.0,
                        blocks,
                        ray,
                        |ray, place| try_body(ray, BodySet::SLEEPING.place(place)),
                    );
                },
            );
            if far >= end {
                break;
            }
            near = far.max(near.next_up());
        }
    }

    /// The last window may reach past `run`. That is safe, because a vacant block follows each
    /// table.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        set: BodySet,
        run: Range<usize>,
        ray: &mut Ray,
        try_body: &mut impl FnMut(&mut Ray, usize),
    ) {
        let (index, (positions, radii)) =
            (&self.broadphase.sets[set.index()], self.in_bin_order(set));
        let slack = index.travel * std::f32::consts::SQRT_2;
        scan_outlines(simd, positions, radii, slack, run, ray, |ray, rank| {
            try_body(ray, index.index_at(rank))
        });
    }
}

/// Calls `try_body` for the bodies in `run` that are close to the ray, testing eight at a time. A
/// body may be up to `slack` away from its entry in `positions`.
#[inline(always)]
fn scan_outlines<S: Simd>(
    simd: S,
    positions: &Positions,
    radii: &Column,
    slack: f32,
    run: Range<usize>,
    ray: &mut Ray,
    mut try_body: impl FnMut(&mut Ray, usize),
) {
    let from = Vectors::splat(simd, ray.from);
    let direction = Vectors::splat(simd, ray.direction);
    let mut first = run.start;
    while first < run.end {
        let center = Vectors {
            x: load_at(simd, positions.x.flat(), first),
            y: load_at(simd, positions.y.flat(), first),
        };
        let offset = center - from;
        // The radius is slightly enlarged, because the exact test rounds differently.
        let reach = load_at(simd, radii.flat(), first) * 1.001 + (slack + ray.radius * 1.001);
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
