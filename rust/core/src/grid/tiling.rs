//! The coordinates of tile maps whose rows are offset by half a tile.
//!
//! In most of them, the step to a neighbour differs from row to row. Movers therefore work on a
//! copy in which it does not: see [`Projection`](super::Projection).

use glam::{Affine2, IVec2, Vec2, Vec2Swizzles};

use super::{GridError, Lattice, Region};

/// Far outside any grid, and far from overflowing.
const FARTHEST_CELL: i32 = 1 << 26;

/// How a map numbers its tiles. These are the layouts of Godot's `TileSet`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numbering {
    /// Odd rows are half a tile farther on.
    #[default]
    Stacked,
    /// Even rows are.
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
    /// Half tiles along the row, and the row. Their sum is always even.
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

    /// The same with X and Y exchanged.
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

/// The shape and the numbering of a map's tiles. The default is square ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tiling {
    lattice: Lattice,
    /// The map's and the lattice's, as they are for level rows.
    numberings: [Numbering; 2],
    is_vertical: bool,
}

impl Tiling {
    /// Tiles with six neighbours. With `is_vertical`, columns are offset and not rows.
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

    /// Diamonds, with four.
    pub fn isometric(numbering: Numbering, is_vertical: bool) -> Self {
        if matches!(numbering, Numbering::DiamondRight | Numbering::DiamondDown) {
            return Self::default();
        }
        let mut tiling = Self::hexagonal(numbering, is_vertical);
        (tiling.lattice, tiling.numberings[1]) = (Lattice::Square, Numbering::DiamondDown);
        tiling
    }

    /// Whether movers can use the map's own cells.
    #[inline]
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }

    /// Whether tiles have six neighbours.
    pub fn is_hexagonal(self) -> bool {
        self.lattice == Lattice::Hexagonal
    }

    /// The cell that movers use for a tile.
    #[inline]
    pub fn to_lattice(self, tile: IVec2) -> IVec2 {
        self.renumber(tile, self.numberings)
    }

    /// The inverse of [`Self::to_lattice`].
    #[inline]
    pub fn to_tile(self, cell: IVec2) -> IVec2 {
        self.renumber(cell, [self.numberings[1], self.numberings[0]])
    }

    /// The tile under a position on the lattice.
    pub fn tile_under(self, position: Vec2) -> IVec2 {
        match self.is_plain() {
            true => position.floor().as_ivec2(),
            false => self.to_tile(self.lattice.cell_under(position)),
        }
    }

    /// The tile that a cell of [`Projection::for_crowds`](super::Projection::for_crowds) is part of.
    pub fn tile_of_crowd_cell(self, cell: IVec2) -> IVec2 {
        if !self.is_hexagonal() {
            return self.to_tile(cell);
        }
        let IVec2 { x: half, y: row } = self.level(cell);
        self.level(self.numberings[0].tile_at(IVec2::new(half - ((half + row) & 1), row)))
    }

    /// From a position in those cells to one on the lattice.
    pub fn crowd_cells_on_lattice(self) -> Affine2 {
        match (self.lattice, self.is_vertical) {
            (Lattice::Square, _) => Affine2::IDENTITY,
            (_, false) => Affine2::from_cols_array(&[0.5, 0.0, -0.5, 1.0, 0.25, 0.0]),
            (_, true) => Affine2::from_cols_array(&[1.0, -0.5, 0.0, 0.5, 0.0, 0.25]),
        }
    }

    /// It is an error if the copies of `region` would be larger than a grid may be.
    pub fn check(self, region: Region) -> Result<(), GridError> {
        let fits = region_round(region, |tile| [self.to_lattice(tile)])
            .and(region_round(region, |tile| self.crowd_cells(tile)));
        fits.map(drop)
            .map_err(|_| GridError::Slanted(region.size()))
    }

    pub(super) fn lattice(self) -> Lattice {
        self.lattice
    }

    /// Crowds know only cells with four sides. Two of them make a brick, and bricks touch as
    /// hexagons do.
    pub(super) fn crowd_cells(self, tile: IVec2) -> [IVec2; 2] {
        match self.lattice {
            Lattice::Square => [self.to_lattice(tile); 2],
            Lattice::Hexagonal => {
                let first = self.numberings[0].place(self.level(tile));
                [first, first + IVec2::X].map(|cell| self.level(cell))
            }
        }
    }

    #[inline]
    fn renumber(self, cell: IVec2, [from, to]: [Numbering; 2]) -> IVec2 {
        if from == to {
            return cell;
        }
        let cell = cell.clamp(IVec2::splat(-FARTHEST_CELL), IVec2::splat(FARTHEST_CELL));
        self.level(to.tile_at(from.place(self.level(cell))))
    }

    /// To where the offset runs along X, and back.
    fn level(self, cell: IVec2) -> IVec2 {
        if self.is_vertical { cell.yx() } else { cell }
    }
}

/// Round the cells that the tiles of `region` have.
pub(super) fn region_round<const N: usize>(
    region: Region,
    cells_of: impl Fn(IVec2) -> [IVec2; N],
) -> Result<Region, GridError> {
    let (first, last) = (region.origin(), region.origin() + region.size() - 1);
    // Every second row is offset, so the outermost are among the first and the last two.
    let [xs, ys] = [0, 1].map(|axis| [first[axis], first[axis] + 1, last[axis] - 1, last[axis]]);
    let corners = xs.into_iter().flat_map(|x| ys.map(|y| IVec2::new(x, y)));
    Region::around(
        corners
            .filter(|&tile| region.contains(tile))
            .flat_map(cells_of),
    )
}
