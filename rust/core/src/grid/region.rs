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
    /// How far from (0, 0) the first cell may be. Beyond it an `f32` cannot place an actor
    /// within a cell.
    pub const MAX_OFFSET: i32 = 1 << 16;

    /// The `size` cells from `origin` on.
    pub fn new(origin: IVec2, size: IVec2) -> Result<Self, GridError> {
        if size.min_element() < 0 || size.max_element() > Self::MAX_SIDE {
            return Err(GridError::Size(size));
        }
        if origin.min_element() < -Self::MAX_OFFSET || origin.max_element() > Self::MAX_OFFSET {
            return Err(GridError::Origin(origin));
        }
        Ok(Self { origin, size })
    }

    /// The smallest region that holds all of `cells`.
    pub fn around(cells: impl IntoIterator<Item = IVec2>) -> Result<Self, GridError> {
        let corners = cells.into_iter().map(|cell| (cell, cell));
        match corners.reduce(|(low, high), (cell, _)| (low.min(cell), high.max(cell))) {
            Some((low, high)) => {
                Self::new(low, high.saturating_sub(low).saturating_add(IVec2::ONE))
            }
            None => Ok(Self::default()),
        }
    }

    /// The first cell.
    pub fn origin(self) -> IVec2 {
        self.origin
    }

    /// The width and height, in cells.
    pub fn size(self) -> IVec2 {
        self.size
    }

    /// Whether `cell` is inside.
    pub fn contains(self, cell: IVec2) -> bool {
        let offset = cell.wrapping_sub(self.origin).as_uvec2();
        offset.cmplt(self.size.as_uvec2()).all()
    }

    /// The cells that both have.
    pub fn intersection(self, other: Self) -> Self {
        let origin = self.origin.max(other.origin);
        let end = (self.origin + self.size).min(other.origin + other.size);
        Self {
            origin,
            size: (end - origin).max(IVec2::ZERO),
        }
    }

    /// With `cells` more on every side, as far as they are in `bounds`.
    pub fn grown_within(self, cells: i32, bounds: Self) -> Self {
        let cells = cells.clamp(0, Self::MAX_SIDE);
        bounds.intersection(Self {
            origin: self.origin - cells,
            size: self.size + 2 * cells,
        })
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        block(self.origin, self.size)
    }
}

/// The `extent` cells from `first` on, row by row.
pub(crate) fn block(first: IVec2, extent: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (0..extent.y).flat_map(move |y| (0..extent.x).map(move |x| first + IVec2::new(x, y)))
}
