//! Keeps the height of the ground continuous across seams.
//!
//! Two sheets may hold different floors beside a seam, so each would interpolate its own height there.
//! The heights at the sides and corners of these cells are corrected to values that both sheets share.

use glam::Vec2;
use smallvec::{SmallVec, smallvec};

use super::Grid;
use super::heights::Quarter;

/// Stairs can wind around a corner, so the search for its floors needs a limit.
const MAX_FLOORS_AT_CORNER: usize = 8;

impl Grid {
    /// Returns whether another sheet owns one of the floors around the quarter's corner.
    #[inline(always)]
    pub(super) fn touches_seam(&self, quarter: Quarter) -> bool {
        let owners = quarter.cells().map(|index| self.owner_at(index));
        (owners.iter()).any(|owner| owner.is_shared() && owner.sheet() != owners[0].sheet())
    }

    #[inline(never)]
    pub(super) fn ground_at_seam(&self, quarter: Quarter, offset: Vec2) -> f32 {
        let [side_x, side_y] = [0, 1].map(|axis| {
            let middle = Vec2::AXES[axis] * 0.5;
            let on_side = |quarter| self.ground_on_sheet(quarter, middle);
            self.quarter_beside(quarter, axis)
                .map_or(0.0, |next| on_side(next) - on_side(quarter))
        });
        let corner = self.corner_height(quarter) - self.ground_on_sheet(quarter, Vec2::splat(0.5));
        let Vec2 { x, y } = offset * 2.0;
        self.ground_on_sheet(quarter, offset)
            + x * (1.0 - y) * side_x
            + (1.0 - x) * y * side_y
            + x * y * corner
    }

    /// Returns the quarter at the same corner that a body steps onto along `axis`.
    fn quarter_beside(&self, Quarter { own, mut steps }: Quarter, axis: usize) -> Option<Quarter> {
        let next = own.wrapping_add_signed(steps[axis]);
        steps[axis] = -steps[axis];
        self.has_ground_at(next).then(|| Quarter {
            own: self.owner_index(next),
            steps,
        })
    }

    fn reached_around_corner(&self, first: Quarter) -> SmallVec<[Quarter; MAX_FLOORS_AT_CORNER]> {
        let (mut reached, mut done): (SmallVec<_>, _) = (smallvec![first], 0);
        while let Some(&quarter) = reached.get(done) {
            done += 1;
            for next in (0..2).filter_map(|axis| self.quarter_beside(quarter, axis)) {
                if !reached.contains(&next) && reached.len() < MAX_FLOORS_AT_CORNER {
                    reached.push(next);
                }
            }
        }
        reached
    }

    /// A floor may lead to others that do not lead back to it. It then takes their height.
    fn corner_height(&self, quarter: Quarter) -> f32 {
        let groups = self
            .reached_around_corner(quarter)
            .into_iter()
            .map(|other| self.reached_around_corner(other));
        let floors = groups.min_by_key(SmallVec::len).unwrap_or_default();
        let heights = floors.iter().map(|floor| self.height_at(floor.own).ground);
        heights.sum::<f32>() / floors.len() as f32
    }
}
