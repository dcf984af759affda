//! Keeps the height of the ground continuous across seams.
//!
//! Two sheets may hold different floors beside a seam, so each would interpolate its own height there.
//! Each corner of such a cell is moved to the mean height of the floors that are joined around it.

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
        owners != [owners[0]; 4]
            && (owners.iter()).any(|owner| owner.is_shared() && owner.sheet() != owners[0].sheet())
    }

    #[inline(never)]
    pub(super) fn ground_at_seam(&self, quarter: Quarter, offset: Vec2) -> f32 {
        let floors = self.floors_around_corner(quarter);
        let heights = floors.iter().map(|floor| self.height_at(floor.own).ground);
        let corner = heights.sum::<f32>() / floors.len() as f32;
        let correction = corner - self.ground_on_sheet(quarter, Vec2::splat(0.5));
        self.ground_on_sheet(quarter, offset) + 4.0 * offset.element_product() * correction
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

    fn floors_around_corner(&self, first: Quarter) -> SmallVec<[Quarter; MAX_FLOORS_AT_CORNER]> {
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
}
