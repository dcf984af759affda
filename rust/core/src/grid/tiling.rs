//! Converts the coordinates of tile maps whose rows are offset by half a tile.
//!
//! In most such layouts, the step to a neighbour differs from row to row. Movers therefore use a
//! copy of the map in *lattice* coordinates, where the steps are the same everywhere. See
//! [`Projection`](super::Projection).

use glam::{Affine2, IVec2, Vec2, Vec2Swizzles};
use serde::{Deserialize, Serialize};

use super::{GridError, Lattice, Region};

/// Cells are clamped to this, which is far outside any grid but cannot overflow.
const FARTHEST_CELL: i32 = 1 << 26;

/// The way a map numbers its tiles. These are the layouts of Godot's `TileSet`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Numbering {
    /// Odd rows are shifted right by half a tile.
    #[default]
    Stacked,
    /// Even rows are shifted right by half a tile.
    StackedOffset,
    /// X runs to the right, and Y down to the right.
    StairsRight,
    /// X runs down to the right, and Y down.
    StairsDown,
    /// X runs up to the right, and Y down to the right.
    DiamondRight,
    /// X runs down to the right, and Y down to the left.
    DiamondDown,
}

impl Numbering {
    /// Returns a tile's position along its row in half tiles, and its row. Their sum is always
    /// even.
    fn place(self, IVec2 { x, y }: IVec2) -> IVec2 {
        IVec2::from(match self {
            Self::Stacked => (2 * x + (y & 1), y),
            Self::StackedOffset => (2 * x - (y & 1), y),
            Self::StairsRight => (2 * x + y, y),
            Self::StairsDown => (x, 2 * y + x),
            Self::DiamondRight => (x + y, y - x),
            Self::DiamondDown => (x - y, y + x),
        })
    }

    fn tile_at(self, IVec2 { x: half, y: row }: IVec2) -> IVec2 {
        IVec2::from(match self {
            Self::Stacked => (half >> 1, row),
            Self::StackedOffset => ((half + 1) >> 1, row),
            Self::StairsRight => ((half - row) / 2, row),
            Self::StairsDown => (half, (row - half) / 2),
            Self::DiamondRight => ((half - row) / 2, (half + row) / 2),
            Self::DiamondDown => ((half + row) / 2, (row - half) / 2),
        })
    }

    /// Returns the equivalent numbering with X and Y swapped.
    fn transposed(self) -> Self {
        match self {
            Self::StairsRight => Self::StairsDown,
            Self::StairsDown => Self::StairsRight,
            Self::DiamondRight => Self::DiamondDown,
            Self::DiamondDown => Self::DiamondRight,
            stacked => stacked,
        }
    }
}

/// The shape and numbering of a map's tiles. The default is square tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tiling {
    lattice: Lattice,
    /// The numberings of the map and of the lattice, both expressed for horizontal rows.
    numberings: [Numbering; 2],
    is_vertical: bool,
}

impl Tiling {
    /// Describes tiles with six neighbours. With `is_vertical`, columns are offset instead of rows.
    pub fn hexagonal(numbering: Numbering, is_vertical: bool) -> Self {
        let own = if is_vertical {
            numbering.transposed()
        } else {
            numbering
        };
        Self {
            lattice: Lattice::Hexagonal,
            numberings: [own, Numbering::StairsRight],
            is_vertical,
        }
    }

    /// Describes diamond tiles, which have four neighbours.
    pub fn isometric(numbering: Numbering, is_vertical: bool) -> Self {
        if matches!(numbering, Numbering::DiamondRight | Numbering::DiamondDown) {
            return Self::default();
        }
        let mut tiling = Self::hexagonal(numbering, is_vertical);
        (tiling.lattice, tiling.numberings[1]) = (Lattice::Square, Numbering::DiamondDown);
        tiling
    }

    /// Returns whether movers can use the map's own coordinates without a copy.
    #[inline]
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }

    /// Returns whether one of the constructors can make this tiling.
    pub(crate) fn is_valid(self) -> bool {
        let given = if self.is_vertical {
            self.numberings[0].transposed()
        } else {
            self.numberings[0]
        };
        self.is_plain()
            || [Self::hexagonal, Self::isometric]
                .iter()
                .any(|new| new(given, self.is_vertical) == self)
    }

    /// Returns whether tiles have six neighbours.
    pub fn is_hexagonal(self) -> bool {
        self.lattice == Lattice::Hexagonal
    }

    /// Converts a tile to the lattice cell that movers use.
    #[inline]
    pub fn to_lattice(self, tile: IVec2) -> IVec2 {
        self.renumber(tile, self.numberings)
    }

    /// Converts a lattice cell back to its tile.
    #[inline]
    pub fn to_tile(self, cell: IVec2) -> IVec2 {
        self.renumber(cell, [self.numberings[1], self.numberings[0]])
    }

    /// Returns the tile under a position on the lattice.
    pub fn tile_under(self, position: Vec2) -> IVec2 {
        match self.is_plain() {
            true => position.floor().as_ivec2(),
            false => self.to_tile(self.lattice.cell_under(position)),
        }
    }

    /// Returns the tile that contains a cell of the crowds' copy of the map.
    pub fn tile_of_crowd_cell(self, cell: IVec2) -> IVec2 {
        if !self.is_hexagonal() {
            return self.to_tile(cell);
        }
        let IVec2 { x: half, y: row } = self.to_horizontal(cell);
        self.to_horizontal(self.numberings[0].tile_at(IVec2::new(half - ((half + row) & 1), row)))
    }

    /// Returns the transform from positions in the crowds' copy to positions on the lattice.
    pub fn crowd_cells_on_lattice(self) -> Affine2 {
        match (self.lattice, self.is_vertical) {
            (Lattice::Square, _) => Affine2::IDENTITY,
            (_, false) => Affine2::from_cols_array(&[0.5, 0.0, -0.5, 1.0, 0.25, 0.0]),
            (_, true) => Affine2::from_cols_array(&[1.0, -0.5, 0.0, 0.5, 0.0, 0.25]),
        }
    }

    /// Fails if a copy of `region` would be larger than a grid may be.
    pub fn check(self, region: Region) -> Result<(), GridError> {
        let fits = bounding_region(region, |tile| [self.to_lattice(tile)])
            .and(bounding_region(region, |tile| self.crowd_cells(tile)));
        fits.map(drop)
            .map_err(|_| GridError::Slanted(region.size()))
    }

    /// Returns the region of the crowds' copy of a map, which is empty if it would be too large.
    pub(crate) fn crowd_region(self, map: Region) -> Region {
        match self.is_plain() {
            true => map,
            false => bounding_region(map, |tile| self.crowd_cells(tile)).unwrap_or_default(),
        }
    }

    pub(super) fn lattice(self) -> Lattice {
        self.lattice
    }

    /// Returns the cells that stand for `tile` in the crowds' copy. Crowds only support four-sided
    /// cells, so a hexagon becomes a brick of two cells. Bricks in offset rows have the same six
    /// neighbours as hexagons.
    pub(crate) fn crowd_cells(self, tile: IVec2) -> [IVec2; 2] {
        match self.lattice {
            Lattice::Square => [self.to_lattice(tile); 2],
            Lattice::Hexagonal => {
                let first = self.numberings[0].place(self.to_horizontal(tile));
                [first, first + IVec2::X].map(|cell| self.to_horizontal(cell))
            }
        }
    }

    #[inline]
    fn renumber(self, cell: IVec2, [from, to]: [Numbering; 2]) -> IVec2 {
        if from == to {
            return cell;
        }
        let cell = cell.clamp(IVec2::splat(-FARTHEST_CELL), IVec2::splat(FARTHEST_CELL));
        self.to_horizontal(to.tile_at(from.place(self.to_horizontal(cell))))
    }

    /// Swaps the axes of a vertical tiling, so that the offset runs along X. It is its own inverse.
    fn to_horizontal(self, cell: IVec2) -> IVec2 {
        if self.is_vertical { cell.yx() } else { cell }
    }
}

/// Returns the smallest region that contains the cells of every tile in `region`.
pub(super) fn bounding_region<const N: usize>(
    region: Region,
    cells_of: impl Fn(IVec2) -> [IVec2; N],
) -> Result<Region, GridError> {
    let (first, last) = (region.origin(), region.origin() + region.size() - 1);
    // Every second row is offset, so the outermost cells are in the first two or the last two rows
    // and columns.
    let [xs, ys] = [0, 1].map(|axis| [first[axis], first[axis] + 1, last[axis] - 1, last[axis]]);
    let corners = xs.into_iter().flat_map(|x| ys.map(|y| IVec2::new(x, y)));
    Region::around(
        corners
            .filter(|&tile| region.contains(tile))
            .flat_map(cells_of),
    )
}
