//! Rules out the small circles that touch no body, many at a time.
//!
//! One loop lists the runs of bodies that are near each circle, and another tests them. Neither has a
//! branch that is hard to predict, so the processor works on several circles at once.

use fearless_simd::prelude::*;

use super::finder::Finder;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{LANES, Vectors, load_at};

/// The most circles in one call.
pub const BATCH: usize = 64;
/// A circle that covers more rows of bins than this is not ruled out.
const MAX_ROWS: i32 = 6;

impl Finder<'_> {
    /// Returns one bit for each of `circles`, which is set unless it touches no body of any enabled crowd.
    #[inline(always)]
    pub fn may_touch<S: Simd>(&self, simd: S, circles: &[Circle]) -> u64 {
        let (mut bits, mut runs) = (0_u64, [[0_u32; 3]; BATCH * MAX_ROWS as usize + 1]);
        let area_of = |circle: &Circle| Bounds::at(circle.center).grown(circle.radius);
        let largest = circles.iter().map(|own| own.radius).fold(0.0, f32::max);
        for (set, index) in self.broadphase.in_use() {
            let (positions, radii) = self.in_bin_order(set);
            let magnitude = 2.0 * index.bins.bounds.magnitude();
            let slack = index.travel * std::f32::consts::SQRT_2 + super::rounding(magnitude);
            for table in &index.bins.tables {
                let (margin, mut count) = (index.margin(table, magnitude), 0);
                let rows =
                    ((2.0 * (largest + margin) * table.bins_per_unit) as i32).min(MAX_ROWS - 2) + 2;
                for (number, circle) in circles.iter().enumerate() {
                    let area = area_of(circle).grown(margin);
                    let (first, last) = (table.bin(area.min), table.bin(area.max));
                    let size = last.saturating_sub(first);
                    let mut is_unsure = size.max_element() >= rows;
                    let (key, width) = (table.key(first), size.x.min(rows) as u32 + 1);
                    for row in 0..rows {
                        let key = key.wrapping_add(row as u32 * table.row_step) & table.key_mask;
                        let [run, wrapped] = index.bins.runs(table, key, width);
                        runs[count] = [number, run.start, run.end].map(|own| own as u32);
                        count += usize::from((row <= size.y) & (run.start < run.end));
                        is_unsure |= wrapped.start < wrapped.end;
                    }
                    bits |= u64::from(is_unsure) << number;
                }
                for &[number, start, end] in &runs[..count] {
                    let (circle, first) = (circles[number as usize], start as usize);
                    let offset = Vectors {
                        x: load_at(simd, positions.x.flat(), first),
                        y: load_at(simd, positions.y.flat(), first),
                    } - Vectors::splat(simd, circle.center);
                    let reach =
                        load_at(simd, radii.flat(), first) * 1.001 + (circle.radius + slack);
                    let is_near = offset.dot(offset).simd_le(reach * reach).any_true();
                    bits |= u64::from(is_near | (end - start > LANES as u32)) << number;
                }
            }
            if index.unsorted.len() > 0 {
                for (number, circle) in circles.iter().enumerate() {
                    index
                        .unsorted
                        .visit(area_of(circle), |_| bits |= 1 << number);
                }
            }
        }
        if !self.bodies.sleepers.bounds().is_empty() {
            for (number, circle) in circles.iter().enumerate() {
                let area = area_of(circle);
                self.bodies
                    .sleepers
                    .visit_area(area.grown(super::rounding(area.magnitude())), |_| {
                        bits |= 1 << number
                    });
            }
        }
        bits
    }
}
