//! Follows straight lines through the cells of a wall map.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::maps::GroundMaps;
use super::neighbours::side_toward;
use super::wall_map::WallMap;
use crate::crowd::geometry::lanes::{Vectors, round_down};
use crate::grid::{Outline, Segment};

/// The part of a line that lies in one cell.
#[derive(Clone, Copy)]
struct Stretch {
    index: usize,
    /// The whole line, measured from the cell's first corner.
    line: Segment,
    /// The fractions of the line at which it enters and leaves the cell.
    entered: f32,
    left: f32,
    /// The axis along which it leaves.
    axis: usize,
}

impl WallMap {
    /// Returns the fraction of the line from `from` to `to` at which it meets a wall, if it does.
    pub fn wall_between(&self, from: Vec2, to: Vec2) -> Option<f32> {
        if self.radius.is_none() {
            return self.solid_cell_within(from, to, 1.0);
        }
        self.first_stop(
            from,
            to,
            1.0,
            |Stretch {
                 index,
                 line,
                 entered,
                 left,
                 axis,
             }| {
                if self.grid.solids()[index] {
                    return Some(entered);
                }
                let barrier = self
                    .free_space
                    .get(index)
                    .and_then(|space| space.first_crossing(line));
                let is_closed =
                    left < 1.0 && !self.leads_on(index, side_toward(axis, line.along()[axis]));
                barrier
                    .filter(|&share| share <= left)
                    .or(is_closed.then_some(left))
            },
        )
    }

    /// Returns the cost of walking from `from` to `to` in a straight line, in cells, or `None` if a
    /// wall is in the way.
    pub fn cost_between(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let length = self.to_cells.transform_vector2(to - from).length();
        if self.wall_between(from, to).is_some() {
            return None;
        } else if self.grid.is_uniform() {
            return Some(length);
        }
        let mut cost = 0.0;
        self.first_stop(from, to, 1.0, |stretch| {
            cost += (stretch.left - stretch.entered) * self.grid.cost_at(stretch.index);
            None
        });
        Some(cost * length)
    }

    /// Returns the fraction of a line at which it enters a solid cell, looking as far as `share`.
    #[inline]
    fn solid_cell_within(&self, from: Vec2, to: Vec2, share: f32) -> Option<f32> {
        self.first_stop(from, to, share, |stretch| {
            self.grid.solids()[stretch.index].then_some(stretch.entered)
        })
    }

    /// Calls `stop` with each cell of a line until it returns a fraction. It must do so in the border.
    #[inline(always)]
    fn first_stop(
        &self,
        from: Vec2,
        to: Vec2,
        share: f32,
        mut stop: impl FnMut(Stretch) -> Option<f32>,
    ) -> Option<f32> {
        let (start, along) = (
            self.to_cells.transform_point2(from),
            self.to_cells.transform_vector2(to - from),
        );
        let (mut cell, step, mut entered) = (self.cell(from), along.signum().as_ivec2(), 0.0);
        loop {
            let ((axis, exit), local) =
                (cell_exit(cell, step, start, along), start - cell.as_vec2());
            let hit = stop(Stretch {
                index: self.index(cell),
                line: Segment::new(local, local + along),
                entered,
                left: exit.min(share),
                axis,
            });
            if hit.is_some() || exit > share {
                return hit;
            }
            entered = exit;
            cell[axis] += step[axis];
        }
    }
}

impl GroundMaps {
    /// Returns one bit for each of eight lines for which [`Self::wall_in_sight`] may find a wall. The
    /// others stay within two by two open cells. `map` must be the [sight map](Self::sight).
    #[inline(always)]
    pub fn who_may_meet_walls<S: Simd>(
        &self,
        map: &WallMap,
        from: Vectors<S>,
        to: Vectors<S>,
    ) -> u64 {
        const ROUNDING: f32 = 0.01;
        let (from, to) = (
            from.transform_points(&map.to_cells),
            to.transform_points(&map.to_cells),
        );
        let (grid, last) = (&self.plain().grid, (map.size() - 1).as_vec2());
        // A line outside the grid gets a cell of the solid border.
        let left = round_down((from.x.min(to.x) - ROUNDING).max(0.0).min(last.x));
        let right = round_down((from.x.max(to.x) + ROUNDING).max(0.0).min(last.x));
        let top = round_down((from.y.min(to.y) - ROUNDING).max(0.0).min(last.y));
        let bottom = round_down((from.y.max(to.y) + ROUNDING).max(0.0).min(last.y));
        let mut found = (right - left).max(bottom - top).simd_gt(1).to_bitmask();
        let (top, bottom) = (top * map.size().x, bottom * map.size().x);
        for corner in [top + left, top + right, bottom + left, bottom + right] {
            for (lane, index) in corner.to_array().into_iter().enumerate() {
                let has_outline = grid.has_outlines() && grid.outline_at(index as usize).is_some();
                found |= u64::from(map.grid.solids()[index as usize] | has_outline) << lane;
            }
        }
        found
    }

    /// Returns the fraction of a line at which a wall of any height stops sight, looking as far as
    /// `share`.
    #[inline]
    pub fn wall_in_sight(&self, from: Vec2, to: Vec2, share: f32) -> Option<f32> {
        let (map, grid) = (self.sight(), &self.plain().grid);
        if !grid.has_outlines() {
            return map.solid_cell_within(from, to, share);
        }
        map.first_stop(from, to, share, |stretch| {
            match grid.outline_at(stretch.index) {
                Some(outline) => stretch.edge_of(outline).filter(|_| outline.blocks_sight),
                None => map.grid.solids()[stretch.index].then_some(stretch.entered),
            }
        })
    }
}

impl Stretch {
    /// Returns the fraction at which the line leaves the floor of `outline`.
    fn edge_of(self, outline: &Outline) -> Option<f32> {
        let Self {
            line,
            entered,
            left,
            ..
        } = self;
        let edge = outline.crossings(line, entered, left).reduce(f32::min);
        match outline.covers(line.from + line.along() * entered.midpoint(edge.unwrap_or(left))) {
            true => edge,
            false => Some(entered),
        }
    }
}

/// Returns the axis along which the line `start + along * t` leaves `cell`, and the value of `t`
/// there. `step` holds the signs of `along`.
#[inline(always)]
pub fn cell_exit(cell: IVec2, step: IVec2, start: Vec2, along: Vec2) -> (usize, f32) {
    let far_sides = (cell + step.max(IVec2::ZERO)).as_vec2();
    let exits = (far_sides - start).abs() / along.abs();
    let exits = Vec2::select(exits.is_nan_mask(), Vec2::INFINITY, exits);
    let axis = exits.min_position();
    (axis, exits[axis])
}
