//! Works out where the centre of a round body can be, on a grid that has outlines.
//!
//! A cell is open if the centre fits anywhere in it, and two open cells connect through a *gate* if
//! the centre can cross the side between them. A flow field therefore leads through every gap that
//! is wider than the body, even one that is narrower than a cell.

use glam::Vec2;
use smallvec::SmallVec;

use crate::grid::{Segment, clear_samples, take_connected};

/// Each side of a cell is divided into this many steps, with a sample at both ends of each.
pub const STEPS: usize = 16;
pub const WHOLE_SIDE: u32 = (1 << (STEPS + 1)) - 1;
/// A cell lists the barriers that a body could touch from this many cells outside it.
pub const MARGIN: f32 = 0.25;
pub const CENTRE: Vec2 = Vec2::splat(0.5);
pub const HALF_DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// Describes a cell of a view that is near a barrier. Coordinates are in the view's cells, from the
/// cell's first corner.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeSpace {
    /// The samples where the centre can be on each side, as bits, in the order west, east, north, south.
    pub sides: [u32; 4],
    /// A point where the centre can be, if there is one.
    pub inner_point: Vec2,
    pub barriers: SmallVec<[Segment; 2]>,
}

impl FreeSpace {
    /// Of the places that are cut off from each other, a cell keeps the one that most paths lead
    /// through. `is_floor` tells which points are outside the walls.
    pub fn find(
        mut barriers: SmallVec<[Segment; 2]>,
        radius: f32,
        is_floor: impl Fn(Vec2) -> bool,
    ) -> Self {
        // With this distance, the line between two free samples is free as well.
        let distance = Vec2::new(radius * STEPS as f32, 0.5).length();
        let mut rows = [WHOLE_SIDE; STEPS + 1];
        let in_samples = barriers
            .iter()
            .map(|barrier| barrier.map(|end| end * STEPS as f32));
        clear_samples(in_samples, distance, &mut rows);
        let describe = |rows: [u32; STEPS + 1]| {
            let column = |x: usize| rows.iter().rfold(0, |bits, row| bits << 1 | (row >> x & 1));
            let sides = [column(0), column(STEPS), rows[0], rows[STEPS]];
            let used_rows = rows
                .iter()
                .rfold(0, |bits, &row| bits << 1 | u32::from(row != 0));
            let y = middle_bit(used_rows);
            let point = Vec2::new(middle_bit(rows[y as usize]) as f32, y as f32) / STEPS as f32;
            (sides != [0; 4] && is_floor(point)).then_some((rows, sides, point))
        };
        let rank = |(rows, sides, point): &([u32; STEPS + 1], [u32; 4], Vec2)| {
            let runs: u32 = sides
                .iter()
                .map(|side| (side & !(side << 1)).count_ones())
                .sum();
            let corners: u32 = [rows[0], rows[STEPS]]
                .iter()
                .map(|row| (row & 1) + (row >> STEPS))
                .sum();
            let samples: u32 = rows.iter().map(|row| row.count_ones()).sum();
            (
                (runs - corners).max(1),
                is_in_passage(&barriers, *point, radius),
                samples,
            )
        };
        // Most cells have only one place, which needs no rank.
        let places = std::iter::from_fn(|| take_connected(&mut rows)).filter_map(describe);
        let Some((_, sides, inner_point)) = places.max_by(|a, b| rank(a).cmp(&rank(b))) else {
            return Self {
                sides: [0; 4],
                inner_point: CENTRE,
                barriers,
            };
        };
        remove_hidden(&mut barriers, inner_point);
        Self {
            sides,
            inner_point,
            barriers,
        }
    }

    pub fn is_open(&self) -> bool {
        self.sides != [0; 4]
    }

    /// Returns the fraction of `line` at which it first crosses a barrier.
    #[inline]
    pub fn first_crossing(&self, line: Segment) -> Option<f32> {
        self.barriers
            .iter()
            .filter_map(|barrier| barrier.crossing(line))
            .reduce(f32::min)
    }

    /// Returns whether no barrier lies between `point` and the place where the centre can be.
    #[inline]
    pub fn reaches(&self, point: Vec2) -> bool {
        self.first_crossing(Segment::new(point, self.inner_point))
            .is_none()
    }

    #[inline(always)]
    pub fn is_clear(&self, point: Vec2, radius: f32) -> bool {
        !self
            .barriers
            .iter()
            .any(|barrier| barrier.is_within(radius, point))
    }
}

/// Returns the set bit of `bits` that is nearest to the position `wanted`. One must be set.
#[inline]
pub fn nearest_bit(bits: u32, wanted: u32) -> u32 {
    let (up, down) = (
        (bits >> wanted).trailing_zeros(),
        (bits << (31 - wanted)).leading_zeros(),
    );
    if up <= down {
        wanted + up
    } else {
        wanted - down
    }
}

fn middle_bit(bits: u32) -> u32 {
    nearest_bit(bits, (bits.trailing_zeros() + bits.ilog2()) / 2)
}

/// Returns whether a body at `point` would soon meet another barrier if it left the nearest one.
fn is_in_passage(barriers: &[Segment], point: Vec2, radius: f32) -> bool {
    let offsets = barriers.iter().map(|barrier| barrier.offset_to(point));
    let away = offsets
        .min_by_key(|offset| offset.length_squared().to_bits())
        .unwrap_or_default();
    barriers.len() > 1
        && (barriers.iter())
            .any(|barrier| barrier.is_within(radius, point + away.normalize_or_zero() * 0.5))
}

/// Removes the barriers that lie behind one which runs past the whole cell, such as the back of a wall.
fn remove_hidden(barriers: &mut SmallVec<[Segment; 2]>, inner_point: Vec2) {
    let mut index = 0;
    while let Some(&front) = barriers.get(index).filter(|_| barriers.len() > 1) {
        let ((direction, length), reach) =
            (front.along().normalize_and_length(), HALF_DIAGONAL + MARGIN);
        let before = barriers.len();
        if (reach..=length - reach).contains(&direction.dot(CENTRE - front.from)) {
            let normal = direction.perp() * direction.perp_dot(inner_point - front.from).signum();
            let is_in_front = |end: Vec2| normal.dot(end - front.from) > 1e-3;
            barriers.retain(|other| {
                *other == front || is_in_front(other.from) || is_in_front(other.to)
            });
        }
        index = if barriers.len() < before {
            0
        } else {
            index + 1
        };
    }
}
