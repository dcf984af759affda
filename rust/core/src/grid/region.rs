use std::ops::Range;

use glam::IVec2;

use super::GridError;

/// A rectangle of cells that is small enough to be a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    origin: IVec2,
    size: IVec2,
}

impl Region {
    /// The longest side, in cells.
    pub const MAX_SIDE: i32 = 4096;
    /// The largest distance of the first cell from (0, 0) on each axis. Farther out, an `f32` is
    /// too coarse to place an actor within a cell.
    pub const MAX_OFFSET: i32 = 1 << 16;

    /// The most rows and the most cells that all the sheets of a grid may have together.
    pub const MAX_SHEET_ROWS: i32 = 16_384;
    /// See [`Self::MAX_SHEET_ROWS`].
    pub const MAX_SHEET_CELLS: i32 = 1 << 25;

    /// Creates the region of a grid with several sheets, which may have more rows than a map.
    pub(crate) fn of_sheets(origin: IVec2, size: IVec2) -> Option<Self> {
        Self::new(origin, size.with_y(size.y.min(0))).ok()?;
        let fits = size.y <= Self::MAX_SHEET_ROWS && size.x * size.y <= Self::MAX_SHEET_CELLS;
        fits.then_some(Self { origin, size })
    }

    /// Creates a region of `size` cells whose first cell is `origin`.
    pub fn new(origin: IVec2, size: IVec2) -> Result<Self, GridError> {
        if size.min_element() < 0 || size.max_element() > Self::MAX_SIDE {
            return Err(GridError::Size(size));
        }
        if origin.min_element() < -Self::MAX_OFFSET || origin.max_element() > Self::MAX_OFFSET {
            return Err(GridError::Origin(origin));
        }
        Ok(Self { origin, size })
    }

    /// Creates a rectangle to intersect or compare with a region. It may lie beyond the limits of a grid.
    #[inline]
    pub(crate) fn rectangle(origin: IVec2, size: IVec2) -> Self {
        Self { origin, size }
    }

    #[inline]
    pub(crate) fn of_cell(cell: IVec2) -> Self {
        Self::rectangle(cell, IVec2::ONE)
    }

    /// Returns the smallest region that contains all of `cells`.
    pub fn around(cells: impl IntoIterator<Item = IVec2>) -> Result<Self, GridError> {
        let corners = cells.into_iter().map(|cell| (cell, cell));
        match corners.reduce(|(low, high), (cell, _)| (low.min(cell), high.max(cell))) {
            Some((low, high)) => {
                Self::new(low, high.saturating_sub(low).saturating_add(IVec2::ONE))
            }
            None => Ok(Self::default()),
        }
    }

    /// Returns the cell with the lowest coordinates.
    pub fn origin(self) -> IVec2 {
        self.origin
    }

    /// Returns the width and height in cells.
    pub fn size(self) -> IVec2 {
        self.size
    }

    /// Returns the y coordinates of the cells.
    pub fn rows(self) -> Range<i32> {
        self.origin.y..self.origin.y + self.size.y
    }

    /// Returns the part of the region that lies in `rows`.
    #[inline]
    pub fn within_rows(self, rows: Range<i32>) -> Self {
        let (start, end) = (rows.start.max(self.origin.y), rows.end.min(self.rows().end));
        Self {
            origin: self.origin.with_y(start),
            size: self.size.with_y((end - start).max(0)),
        }
    }

    /// Returns the smallest region that contains both. An empty region adds nothing.
    pub fn union(self, other: Self) -> Result<Self, GridError> {
        let regions = [self, other]
            .into_iter()
            .filter(|region| region.size.min_element() > 0);
        Self::around(regions.flat_map(|region| [region.origin, region.origin + region.size - 1]))
    }

    /// Returns the cells that are not in `other`, as up to four regions.
    pub fn without(self, other: Self) -> impl Iterator<Item = Self> {
        let (both, all) = (self.intersection(other), self.rows());
        let between = |start: i32, end: i32| Self {
            origin: both.origin.with_x(start),
            size: both.size.with_x(end - start),
        };
        let parts = match both.is_empty() {
            true => [self, Self::default(), Self::default(), Self::default()],
            false => [
                self.within_rows(all.start..both.rows().start),
                self.within_rows(both.rows().end..all.end),
                between(self.origin.x, both.origin.x),
                between(both.origin.x + both.size.x, self.origin.x + self.size.x),
            ],
        };
        parts.into_iter().filter(|part| !part.is_empty())
    }

    /// Returns whether the region has no cells.
    pub fn is_empty(self) -> bool {
        self.size.min_element() == 0
    }

    /// Returns whether `cell` is inside.
    pub fn contains(self, cell: IVec2) -> bool {
        let offset = cell.wrapping_sub(self.origin).as_uvec2();
        offset.cmplt(self.size.as_uvec2()).all()
    }

    /// Returns the cells that are in both regions.
    pub fn intersection(self, other: Self) -> Self {
        let origin = self.origin.max(other.origin);
        let end = (self.origin + self.size).min(other.origin + other.size);
        Self {
            origin,
            size: (end - origin).max(IVec2::ZERO),
        }
    }

    /// Grows the region by `cells` on every side and clips it to `bounds`.
    pub fn grown_within(self, cells: i32, bounds: Self) -> Self {
        let cells = cells.clamp(0, Self::MAX_SIDE);
        bounds.intersection(Self {
            origin: self.origin - cells,
            size: self.size + 2 * cells,
        })
    }

    /// Returns every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        block(self.origin, self.size)
    }
}

/// Returns the cells of a rectangle of size `extent` that starts at `first`, row by row.
#[inline]
pub(crate) fn block(first: IVec2, extent: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    // This is faster than flattening two ranges, which is not compiled to a plain loop.
    let mut next = IVec2::ZERO;
    std::iter::from_fn(move || {
        let cell = next.cmplt(extent).all().then(|| first + next)?;
        next.x += 1;
        if next.x == extent.x {
            next = IVec2::new(0, next.y + 1);
        }
        Some(cell)
    })
}
