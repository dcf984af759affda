//! Finds the cells that a polygon touches, and the cells whose centres it contains.

use std::ops::Range;

use glam::{Vec2, Vec3A};
use smallvec::SmallVec;

/// A shape must reach this far into a cell to touch it, so a shape that ends on a cell border
/// leaves the next cell free.
pub const MARGIN: f32 = 1.0 / 256.0;

/// A triangle that is clipped along all three axes has fewer corners than this.
pub const MAX_CORNERS: usize = 16;

/// A coordinate beyond the reach of any shape.
const BEYOND: f32 = 1e13;

/// Returns the cells that an interval on one axis touches, which is always at least one. If the
/// interval lies on a border between cells, the sign of `inward` picks the side.
#[inline]
pub fn cells_along(low: f32, high: f32, inward: f32) -> Range<i32> {
    let (first, last) = (
        round_down(f64::from(low + MARGIN)),
        round_down(f64::from(high - MARGIN)),
    );
    let (first, last) = match last < first {
        true if inward < 0.0 => (last, last),
        true => (first, first),
        false => (first, last),
    };
    first..last.saturating_add(1)
}

/// The library is built for baseline x86-64, where `floor` is a function call.
#[inline(always)]
fn round_down(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(f64::from(truncated) > value))
}

/// Returns the interval that belongs to one of `cells`. The first and the last cell extend outwards
/// without limit, so that they include the margins.
#[inline]
pub fn interval_of(cell: i32, cells: &Range<i32>) -> (f32, f32) {
    (
        if cell == cells.start {
            -BEYOND
        } else {
            cell as f32
        },
        if cell + 1 == cells.end {
            BEYOND
        } else {
            (cell + 1) as f32
        },
    )
}

#[inline]
pub fn within(cells: &Range<i32>, bounds: &Range<i32>) -> Range<i32> {
    cells.start.max(bounds.start)..cells.end.min(bounds.end)
}

/// Clips a convex polygon to the range from `low` to `high` on `AXIS`. It writes the corners of the
/// result to `out` in order, and returns their number.
#[inline(always)]
pub fn clip<const AXIS: usize>(
    polygon: &[Vec3A],
    (low, high): (f32, f32),
    out: &mut [Vec3A; MAX_CORNERS],
) -> usize {
    let (mut from, mut count) = (polygon.last().copied().unwrap_or_default(), 0);
    // A corner is always written, and counts only if it is wanted. A branch would be hard to predict.
    let mut add = |corner: Vec3A, is_wanted: bool| {
        out[count % MAX_CORNERS] = corner;
        count += usize::from(is_wanted);
    };
    let is_axis = Vec3A::AXES[AXIS].cmpeq(Vec3A::ONE);
    for &to in polygon {
        let (start, end) = (Vec3A::splat(from[AXIS]), Vec3A::splat(to[AXIS]));
        let (rises, [low_line, high_line]) = (start.cmplt(end), [low, high].map(Vec3A::splat));
        for line in [
            Vec3A::select(rises, low_line, high_line),
            Vec3A::select(rises, high_line, low_line),
        ] {
            let point = from + (to - from) * ((line - start) / (end - start));
            add(
                Vec3A::select(is_axis, line, point),
                (start.cmplt(line) ^ end.cmplt(line)).any(),
            );
        }
        add(to, (low <= to[AXIS]) & (to[AXIS] <= high));
        from = to;
    }
    count.min(MAX_CORNERS)
}

/// Returns the runs of cells in `row` whose centres are inside a polygon. A centre on an edge that
/// two polygons share belongs to exactly one of them.
#[inline]
pub fn centres_in(polygon: &[Vec2], row: i32) -> impl Iterator<Item = Range<i32>> + use<> {
    let (y, mut crossings) = (row as f32 + 0.5, SmallVec::<[i32; 4]>::new());
    let mut from = polygon.last().copied().unwrap_or_default();
    for &to in polygon {
        if (from.y <= y) != (to.y <= y) {
            let edge = if from.y < to.y {
                (from, to)
            } else {
                (to, from)
            };
            crossings.push(first_centre_beyond(edge, y));
        }
        from = to;
    }
    crossings.sort_unstable();
    (0..crossings.len() / 2).map(move |pair| crossings[2 * pair]..crossings[2 * pair + 1])
}

/// Returns the first cell whose centre at `y` lies past an edge. The edge must start at its lower
/// end, so that two polygons that share it round the same way.
#[inline]
pub fn first_centre_beyond((from, to): (Vec2, Vec2), y: f32) -> i32 {
    let (from, to) = (from.as_dvec2(), to.as_dvec2());
    let x = from.x + (to.x - from.x) * ((f64::from(y) - from.y) / (to.y - from.y));
    round_down(0.5 - x).saturating_neg()
}
