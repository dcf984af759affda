//! The heights of the ground and the walls, measured from the grid's own plane.

use serde::{Deserialize, Serialize};
use std::ops::Range;

use glam::{IVec2, Vec2};

use super::{Grid, GridError, Region};

/// The farthest that the ground may be above or below the grid's plane.
pub const MAX_HEIGHT: f32 = 1_000_000.0;

/// The height data of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CellHeight {
    /// The height of the floor. A wall keeps one for when it is opened.
    pub ground: f32,
    /// The top of the cell while it is a wall: a height, [`Self::UNLIMITED`] or [`Self::ABYSS`].
    pub top: f32,
}

impl CellHeight {
    /// The top of a wall whose height is unknown. Nothing passes over it.
    pub const UNLIMITED: f32 = f32::INFINITY;
    /// The top of a cell that is solid only because there is nothing to stand on.
    pub const ABYSS: f32 = f32::NEG_INFINITY;
    pub const LEVEL: Self = Self {
        ground: 0.0,
        top: Self::UNLIMITED,
    };

    /// Returns whether the cell was read as a floor, even if a script has made it solid since.
    pub fn is_floor(self) -> bool {
        self.top == Self::UNLIMITED
    }

    pub fn is_in_range(self) -> bool {
        check_height(self.ground).is_ok()
            && (self.top.is_infinite() || check_height(self.top).is_ok())
    }
}

/// The quarter of a cell that lies at one of its corners.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Quarter {
    /// The index of the cell.
    pub own: usize,
    /// The offsets to the indices of the two neighbours that touch the quarter.
    pub steps: [isize; 2],
}

impl Quarter {
    /// Returns the four cells around the corner. The quarter's own is first, and the opposite one
    /// last.
    #[inline(always)]
    pub fn cells(self) -> [usize; 4] {
        let [x, y] = self.steps;
        [0, x, y, x + y].map(|step| self.own.wrapping_add_signed(step))
    }
}

/// The heights of all cells, in the padded layout. The vectors are empty for a flat grid.
#[derive(Clone, Debug, Default)]
pub(super) struct Heights {
    grounds: Vec<f32>,
    tops: Vec<f32>,

    /// A lower and an upper bound on the ground heights.
    bounds: (f32, f32),
}

impl Heights {
    /// Returns whether `cells` have the same heights in both. Either both must have heights or
    /// neither.
    pub fn are_equal_in(&self, other: &Self, cells: Range<usize>) -> bool {
        // The loop has no early exit, so the compiler can vectorise it.
        let agree = |own: &[f32], others: &[f32]| {
            (own[cells.clone()].iter().zip(&others[cells.clone()]))
                .fold(true, |all, (a, b)| all & (a == b))
        };
        self.grounds.is_empty()
            || (agree(&self.grounds, &other.grounds) && agree(&self.tops, &other.tops))
    }

    pub fn bytes(&self) -> usize {
        self.grounds.len() * 2 * size_of::<f32>()
    }
}

impl Grid {
    /// Returns whether any cell has been given a height.
    #[inline]
    pub fn has_heights(&self) -> bool {
        !self.heights.grounds.is_empty()
    }

    /// Returns the height of the floor, or of the top of a wall that has one. It is 0 outside the
    /// region.
    pub fn height(&self, cell: IVec2) -> f32 {
        self.index(cell).map_or(0.0, |index| {
            let CellHeight { ground, top, .. } = self.height_at(index);
            if self.is_wall_at(index) && top.is_finite() {
                top
            } else {
                ground
            }
        })
    }

    /// Sets the height of the floor. For a wall, it also sets the top.
    pub fn set_height(&mut self, cell: IVec2, height: f32) -> Result<(), GridError> {
        let index = self.index(cell).ok_or(GridError::Outside(cell))?;
        check_height(height)?;
        let new = CellHeight {
            ground: height,
            top: if self.is_wall_at(index) {
                height
            } else {
                CellHeight::UNLIMITED
            },
        };
        let was_flat = !self.has_heights();
        if self.store_height(index, new) || was_flat {
            self.history.record(cell);
        }
        Ok(())
    }

    /// Returns whether `cell` is solid only because the colliders had nothing there.
    pub fn is_abyss(&self, cell: IVec2) -> bool {
        self.index(cell).is_some_and(|index| {
            self.is_wall_at(index) && self.height_at(index).top == CellHeight::ABYSS
        })
    }

    /// Interpolates the ground height at `point`, which is in cells. The surface passes through the
    /// cell centres and is continuous along any walkable path. Walls do not affect it.
    #[inline]
    pub fn ground_height(&self, point: Vec2) -> f32 {
        self.ground_at(point - (self.region.origin() - 1).as_vec2())
    }

    /// Works like [`Self::ground_height`] for a point in the padded layout.
    #[inline]
    pub(crate) fn ground_at(&self, point: Vec2) -> f32 {
        let (grounds, size) = (&self.heights.grounds, self.region.size());
        if grounds.is_empty() || size.min_element() == 0 {
            return 0.0;
        }
        let cell = point.as_ivec2().clamp(IVec2::ONE, size);
        let offset = point - (cell.as_vec2() + 0.5);
        let own = cell.y as usize * self.stride() + cell.x as usize;
        let steps = [
            if offset.x < 0.0 { -1 } else { 1 },
            self.stride() as isize * if offset.y < 0.0 { -1 } else { 1 },
        ];
        let offset = offset.abs().min(Vec2::splat(0.5));
        let mut quarter = Quarter { own, steps };
        if self.has_seams() {
            quarter.own = self.owner_index(own);
            if self.touches_seam(quarter) {
                return self.ground_at_seam(quarter, offset);
            }
        }
        self.ground_on_sheet(quarter, offset)
    }

    /// `offset` is the distance from the centre of the quarter's cell along each axis.
    #[inline(always)]
    pub(super) fn ground_on_sheet(&self, quarter: Quarter, offset: Vec2) -> f32 {
        let grounds = &self.heights.grounds;
        let [own, beside, ahead, across] = quarter.cells();
        if [beside, ahead, across]
            .iter()
            .fold(true, |all, &index| all & (grounds[index] == grounds[own]))
        {
            return grounds[own];
        }
        let [has_beside, has_ahead] = [self.has_ground_at(beside), self.has_ground_at(ahead)];
        // Two cells that only touch at a corner may be the foot and the top of a cliff.
        let has_across = (has_beside | has_ahead) & self.has_ground_at(across);
        let Vec2 { x, y } = offset;
        let (mut weights, mut rise) = ((1.0 - x) * (1.0 - y), 0.0);
        for (index, counts, weight) in [
            (beside, has_beside, x * (1.0 - y)),
            (ahead, has_ahead, (1.0 - x) * y),
            (across, has_across, x * y),
        ] {
            let weight = weight * f32::from(counts);
            weights += weight;
            rise += weight * (grounds[index] - grounds[own]);
        }
        grounds[own] + rise / weights
    }

    #[inline(always)]
    pub(super) fn has_ground_at(&self, index: usize) -> bool {
        !self.is_wall_at(index) || self.outline_at(index).is_some()
    }

    /// Returns the height of each cell's floor in the padded layout. It is empty for a flat grid.
    #[inline(always)]
    pub(crate) fn grounds(&self) -> &[f32] {
        &self.heights.grounds
    }

    /// Returns a lower and an upper bound on the ground heights.
    pub(crate) fn height_bounds(&self) -> (f32, f32) {
        self.heights.bounds
    }

    #[inline]
    pub(crate) fn height_at(&self, index: usize) -> CellHeight {
        let heights = &self.heights;
        (heights.grounds.get(index)).map_or(CellHeight::LEVEL, |&ground| CellHeight {
            ground,
            top: heights.tops[index],
        })
    }

    /// Gives every cell a height, unless the grid has heights already.
    pub(super) fn add_heights(&mut self) {
        let CellHeight { ground, top } = CellHeight::LEVEL;
        self.heights.grounds.resize(self.solid.len(), ground);
        self.heights.tops.resize(self.solid.len(), top);
    }

    /// Marks the cells of `area` as having nothing to stand on. The grid must have heights.
    pub(super) fn fill_with_abyss(&mut self, area: Region) {
        for row in Vec::from_iter(self.rows_in(area)) {
            self.heights.tops[row].fill(CellHeight::ABYSS);
        }
    }

    /// Returns whether anything changed.
    #[inline]
    pub(super) fn store_height(&mut self, index: usize, new: CellHeight) -> bool {
        if !self.has_heights() {
            self.add_heights();
        }
        let (old, heights) = (self.height_at(index), &mut self.heights);
        (heights.grounds[index], heights.tops[index]) = (new.ground, new.top);
        let (lowest, highest) = heights.bounds;
        heights.bounds = (lowest.min(new.ground), highest.max(new.ground));
        old != new
    }
}

fn check_height(height: f32) -> Result<(), GridError> {
    let is_in_range = (-MAX_HEIGHT..=MAX_HEIGHT).contains(&height);
    is_in_range.then_some(()).ok_or(GridError::Height(height))
}
