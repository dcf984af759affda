//! Moves and steers agents near the exact edges of walls, on a map with [free space](super::free_space).

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::free_space::{FreeSpace, MARGIN, STEPS, nearest_bit};
use super::lines::cell_exit;
use super::neighbours::side_toward;
use super::wall_map::WallMap;
use crate::crowd::geometry::lanes::{Bits, Floats, Vectors, set_lanes};

/// An agent keeps this many cells from a side that it may not cross, so that rounding cannot put it
/// beyond.
const INSET: f32 = 0.01;
/// An agent may overlap a barrier by this many cells without being pushed back.
const SLACK: f32 = 0.001;
/// An agent that is led through a gate aims this many cells beyond it.
const AIM_BEYOND: f32 = 0.06;

/// An agent walks straight at a gate if that line keeps this share of its radius from the barriers.
const DEEPEST_CUT: f32 = 0.7;

/// An agent touches a barrier within this many of its radii.
const TOUCHING: f32 = 1.1;
/// An agent presses on a barrier if its direction has at least this component toward it.
const MIN_INTO_BARRIER: f32 = 0.25;

/// A motion must have a component of at least `least` along `normal`.
#[derive(Clone, Copy)]
struct Limit {
    normal: Vec2,
    least: f32,
}

impl WallMap {
    /// Returns the part of `motion` that the barriers allow. Lanes with no `radius` are not stopped.
    #[inline(always)]
    pub(super) fn slide_along_barriers<S: Simd>(
        &self,
        position: Vectors<S>,
        radius: Floats<S>,
        motion: Vectors<S>,
    ) -> Vectors<S> {
        let (cells, mut in_cells) = (
            self.cell_positions(position),
            motion.transform_vectors(&self.to_cells),
        );
        let is_near = Bits::from_fn(radius.simd, |lane| {
            self.is_near_wall(cells.index[lane] as usize).into()
        });
        let is_long = in_cells.dot(in_cells).simd_gt(MARGIN * MARGIN);
        let is_checked = (is_near.simd_ne(0) | is_long) & radius.simd_gt(0.0);
        if !is_checked.any_true() {
            return motion;
        }
        for lane in set_lanes(is_checked.to_bitmask()) {
            let cell = IVec2::new(cells.x[lane], cells.y[lane]);
            (in_cells.x[lane], in_cells.y[lane]) = self
                .slide_one(cell, cells.local.lane(lane), in_cells.lane(lane))
                .into();
        }
        in_cells
            .transform_vectors(&self.to_world)
            .or(is_checked, motion)
    }

    /// Returns a better direction for an agent at `local` in a cell, if `wanted` does not lead through a
    /// gate within `distance` times its length. It leads to the gate that `downhill` points to. All are in
    /// cell space.
    #[inline]
    pub fn toward_gate(
        &self,
        index: usize,
        local: Vec2,
        wanted: Vec2,
        distance: f32,
        downhill: Vec2,
    ) -> Option<Vec2> {
        let (axis, exit) = cell_exit(IVec2::ZERO, wanted.signum().as_ivec2(), local, wanted);
        if exit >= distance || downhill == Vec2::ZERO {
            return None;
        }
        let mut aim = local + wanted * exit;
        let is_on_course = self.is_gate_at(index, side_toward(axis, wanted[axis]), aim[1 - axis]);
        if !is_on_course {
            let axis = downhill.abs().max_position();
            let gate = Some(self.gate(index, side_toward(axis, downhill[axis])))
                .filter(|&gate| gate != 0)?;
            aim[1 - axis] = nearest_bit(gate, sample_at(aim[1 - axis])) as f32 / STEPS as f32;
            aim[axis] = 0.5 + (0.5 + AIM_BEYOND).copysign(downhill[axis]);
        }
        // If the gate is around the end of a wall, sliding could lead either way.
        let radius = DEEPEST_CUT * self.radius.unwrap_or_default();
        let space = self
            .free_space
            .get(index)
            .filter(|space| !space.is_clear(local.midpoint(aim), radius));
        let inward = space
            .map(|space| space.inner_point - local)
            .filter(|inward| inward.dot(aim - local) > 0.0);
        inward.or((!is_on_course).then_some(aim - local))
    }

    /// Returns whether a body at `position` touches a barrier and walks into it.
    pub fn presses_on_barrier(&self, position: Vec2, direction: Vec2) -> bool {
        let direction = self
            .to_cells
            .transform_vector2(direction)
            .normalize_or_zero();
        self.offsets_from_barriers(position)
            .map(Vec2::normalize_and_length)
            .any(|(normal, distance)| {
                distance < self.radius.unwrap_or_default() * TOUCHING
                    && normal.dot(direction) < -MIN_INTO_BARRIER
            })
    }

    /// Returns whether a body can cross `side` of a cell at the coordinate `along` it.
    #[inline(always)]
    fn is_gate_at(&self, index: usize, side: usize, along: f32) -> bool {
        // The free space reaches a little farther than its samples.
        (self.gate(index, side) << 1 >> sample_at(along)) & 0b111 != 0
    }

    /// Returns how far an agent at `local` in `cell` gets with `motion`, in cell space.
    #[inline]
    fn slide_one(&self, cell: IVec2, local: Vec2, motion: Vec2) -> Vec2 {
        if self.grid.solids()[self.index(cell)] {
            return self.way_out(cell.as_vec2() + local);
        }
        let radius = self.radius.unwrap_or_default();
        let longest = MARGIN.min(0.9 * radius);
        let pieces = match motion.length_squared() > longest * longest {
            true => (motion.length() / longest) as u32 + 1,
            false => 1,
        };
        let (piece, mut end) = (motion / pieces as f32, (cell, local));
        for _ in 0..pieces {
            let step = match self.free_space.get(self.index(end.0)) {
                Some(space) if !space.is_clear(end.1 + piece, radius - SLACK) => {
                    allowed_part(space, end.1, piece, radius).clamp_length_max(longest)
                }
                _ => piece,
            };
            end = self.pass_gates(end, step);
        }
        (end.0 - cell).as_vec2() + (end.1 - local)
    }

    /// Moves a point, given as a cell and a position in it, by `step` or up to a side that has no gate.
    #[inline(always)]
    fn pass_gates(&self, (mut cell, mut start): (IVec2, Vec2), mut step: Vec2) -> (IVec2, Vec2) {
        if (start + step - 0.5).abs().max_element() <= 0.5 - INSET {
            return (cell, start + step);
        }
        let first = cell_exit(IVec2::ZERO, step.signum().as_ivec2(), start, step).0;
        for axis in [first, 1 - first] {
            let end = start[axis] + step[axis];
            let (inside, side) = (end.clamp(INSET, 1.0 - INSET), side_toward(axis, end - 0.5));
            let share = ((inside - start[axis]).abs() / step[axis].abs()).min(1.0);
            if end == inside {
                continue;
            } else if !self.is_gate_at(
                self.index(cell),
                side,
                start[1 - axis] + step[1 - axis] * share,
            ) {
                step[axis] = inside - start[axis];
            } else if !(0.0..1.0).contains(&end) {
                cell[axis] += end.signum() as i32;
                start[axis] -= end.signum();
            }
        }
        (cell, start + step)
    }

    /// Rounding can leave an agent just inside a closed cell.
    #[cold]
    fn way_out(&self, point: Vec2) -> Vec2 {
        let open = self.nearest_open_point(self.to_world.transform_point2(point));
        open.map_or(Vec2::ZERO, |open| {
            (self.to_cells.transform_point2(open) - point).clamp_length_max(MARGIN)
        })
    }
}

#[inline(always)]
fn sample_at(along: f32) -> u32 {
    ((along * STEPS as f32 + 0.5) as u32).min(STEPS as u32)
}

/// Returns the motion nearest to `wanted` that keeps a body at `point` clear of the barriers.
#[inline]
fn allowed_part(space: &FreeSpace, point: Vec2, wanted: Vec2, radius: f32) -> Vec2 {
    let inward = space.inner_point - point;
    let mut limits = SmallVec::<[Limit; 8]>::new();
    for barrier in &space.barriers {
        let (normal, distance) = barrier.offset_to(point).normalize_and_length();
        let overlap = radius - distance;
        limits.push(Limit {
            normal: if distance > SLACK {
                normal
            } else {
                inward.normalize_or(Vec2::X)
            },
            least: if overlap > 2.0 * SLACK {
                overlap
            } else {
                overlap.min(0.0)
            },
        });
    }
    nearest_within(&limits, wanted).unwrap_or_else(|| {
        // The body is in a gap that is too narrow for it, and leaves without overlapping any more.
        limits
            .iter_mut()
            .for_each(|limit| limit.least = limit.least.min(0.0));
        nearest_within(&limits, inward).unwrap_or_default()
    })
}

/// Returns the motion nearest to `wanted` that keeps all `limits`, if there is one.
#[inline]
fn nearest_within(limits: &[Limit], wanted: Vec2) -> Option<Vec2> {
    const TINY: f32 = 1e-5;
    let mut best = wanted;
    for (index, limit) in limits.iter().enumerate() {
        if limit.normal.dot(best) >= limit.least - TINY {
            continue;
        }
        // The answer now lies on this limit's line, within the range that the earlier ones leave.
        let (start, direction) = (limit.normal * limit.least, limit.normal.perp());
        let (mut low, mut high) = (f32::MIN, f32::MAX);
        for earlier in &limits[..index] {
            let missing = earlier.least - TINY - earlier.normal.dot(start);
            match earlier.normal.dot(direction) {
                gain @ TINY.. => low = low.max(missing / gain),
                gain if gain < -TINY => high = high.min(missing / gain),
                _ if missing > 0.0 => return None,
                _ => {}
            }
        }
        best = start
            + direction * Some(wanted.dot(direction).max(low).min(high)).filter(|_| low <= high)?;
    }
    Some(best)
}
