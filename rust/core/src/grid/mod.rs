//! A rectangular grid of cells with walls, costs and heights.

mod areas;
mod cell_table;
pub mod colliders;
mod copying;
mod costs;
mod cut_off;
mod field_of_view;
mod fingerprint;
mod heights;
mod history;
mod lattice;
mod layers;
mod links;
pub(crate) mod moves;
mod outlines;
mod pasting;
mod patch;
mod projection;
mod region;
mod resizing;
mod saving;
mod seam_heights;
mod sheets;
mod sight;
mod spans;
mod storeys;
pub mod text;
mod tiling;
mod views;
mod wall_rule;

use glam::IVec2;

pub(crate) use areas::{Areas, JoinedAreas};
pub(crate) use cell_table::CellTable;
pub(crate) use costs::CellCost;
use costs::check_cost;
pub use costs::{MAX_COST, MIN_COST};
pub use cut_off::CutOff;
pub(crate) use heights::CellHeight;
use heights::Heights;
pub use heights::MAX_HEIGHT;
pub(crate) use history::History;
pub use history::Revision;
pub(crate) use lattice::Lattice;
use layers::SpecialCells;
pub use layers::{ALL_LAYERS, SEE_THROUGH};
use links::Links;
pub use moves::DiagonalMode;
pub(crate) use outlines::{Access, Footing, Outline, Segment, clear_samples, take_connected};
pub use patch::GridMirror;
pub(crate) use patch::{GridPatch, GridVersion};
pub use projection::Projection;
pub use region::Region;
pub(crate) use region::block;
pub use saving::CELL_SIZES;
pub(crate) use saving::SavedGrid;
pub use sheets::{MAX_SHEETS, Sheets};
pub(crate) use sight::line_passes;
pub(crate) use spans::Span;
use spans::Spans;
use storeys::Storeys;
pub(crate) use storeys::{COPY_DEPTH, Owner};
pub use tiling::{Numbering, Tiling};
pub(crate) use views::{View, ViewCell, sliding_max};
pub(crate) use wall_rule::WallRule;

/// The reason why a grid rejected a size or an edit.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum GridError {
    /// A side is negative or longer than [`Region::MAX_SIDE`].
    #[error("size {0} must be from 0 to {max} cells on each side", max = Region::MAX_SIDE)]
    Size(IVec2),
    /// The first cell is farther out than [`Region::MAX_OFFSET`].
    #[error("position {0} must be within {max} cells of (0, 0)", max = Region::MAX_OFFSET)]
    Origin(IVec2),
    /// The cell is not in the grid's region.
    #[error("cell {0} is outside the region")]
    Outside(IVec2),
    /// The cell has no storey with this number.
    #[error("cell {0} has no storey {1}")]
    NoStorey(IVec2, i64),
    /// The floors need more than [`MAX_SHEETS`] sheets, or more cells than a grid may have.
    #[error(
        "the level has more storeys than a grid can hold; the limits are {MAX_SHEETS} overlapping floors \
        and stairs, and {cells} cells or {rows} rows over all storeys",
        cells = Region::MAX_SHEET_CELLS, rows = Region::MAX_SHEET_ROWS
    )]
    TooManyStoreys,
    /// The cost is not from [`MIN_COST`] to [`MAX_COST`].
    #[error("cost {0} must be from {MIN_COST} to {MAX_COST}")]
    Cost(f32),
    /// The height is farther from zero than [`MAX_HEIGHT`].
    #[error("height {0} must be within {MAX_HEIGHT} of zero")]
    Height(f32),
    /// The cost of a link is not from 0 to [`MAX_COST`].
    #[error("cost {0} must be from 0 to {MAX_COST}")]
    LinkCost(f32),
    /// Both ends of a link are this cell.
    #[error("cell {0} cannot be linked to itself")]
    LinkToItself(IVec2),
    /// A map of this size fails [`Tiling::check`].
    #[error(
        "{0} tiles in this layout span more than {max} cells along a slant, \
        or half tiles along a row",
        max = Region::MAX_SIDE
    )]
    Slanted(IVec2),
}

/// Stores which cells are solid and what it costs to enter the others. Everything outside the
/// region is solid. A level with storeys has several [sheets](Sheets) in one grid.
#[derive(Clone, Debug)]
pub struct Grid {
    region: Region,
    /// The cells, row by row, inside a solid border one cell wide. This is the *padded layout*, in
    /// which looking at a neighbour needs no bounds test.
    solid: Vec<bool>,
    /// The costs in the padded layout. It is empty until a cost other than 1 is set.
    costs: Vec<CellCost>,
    /// The number of cells whose cost is not 1.
    weighted_cells: usize,
    cost_bounds: (f32, f32),
    special: SpecialCells,
    heights: Heights,
    storeys: Storeys,
    spans: Spans,
    outlines: CellTable<Outline>,
    links: Links,
    lattice: Lattice,
    history: History,
}

impl Default for Grid {
    fn default() -> Self {
        Self::new(Region::default())
    }
}

impl Grid {
    /// Creates a grid with no walls.
    pub fn new(region: Region) -> Self {
        let mut grid = Self::solid(region);
        grid.rows().for_each(|row| grid.solid[row].fill(false));
        grid
    }

    /// Creates a grid with a wall wherever `is_solid` returns true.
    pub fn from_fn(region: Region, mut is_solid: impl FnMut(IVec2) -> bool) -> Self {
        let mut grid = Self::solid(region);
        for cell in region.cells() {
            let index = grid.index_unchecked(cell);
            grid.solid[index] = is_solid(cell);
        }
        grid
    }

    fn solid(region: Region) -> Self {
        let cells = (region.size() + 2).as_usizevec2().element_product();
        Self {
            region,
            solid: vec![true; cells],
            costs: Vec::new(),
            weighted_cells: 0,
            cost_bounds: (1.0, 1.0),
            special: SpecialCells::default(),
            heights: Heights::default(),
            storeys: Storeys::default(),
            spans: Spans::default(),
            outlines: CellTable::default(),
            links: Links::default(),
            lattice: Lattice::Square,
            history: History::for_cells(cells),
        }
    }

    /// Returns the cells that the grid covers, over all its sheets.
    pub fn region(&self) -> Region {
        self.region
    }

    /// Returns whether `cell` is a wall or outside the region.
    pub fn is_solid(&self, cell: IVec2) -> bool {
        self.index(cell).is_none_or(|index| self.solid[index])
    }

    /// Builds or removes a wall on every layer.
    pub fn set_solid(&mut self, cell: IVec2, solid: bool) -> Result<(), GridError> {
        self.set_layers(cell, if solid { 0 } else { ALL_LAYERS })
    }

    /// Returns a value that changes with every edit. No two grids share one.
    pub fn revision(&self) -> Revision {
        self.history.revision()
    }

    /// Returns the cells edited after `revision`, oldest first. It returns `None` if the revision
    /// is too old or belongs to another grid, and the caller must then rebuild its tables.
    pub fn edits_since(&self, revision: Revision) -> Option<impl Iterator<Item = IVec2>> {
        self.history.edits_since(revision)
    }

    #[inline]
    pub(crate) fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// Returns the index distance between two rows of the padded layout.
    pub(crate) fn stride(&self) -> usize {
        self.region.size().x as usize + 2
    }

    /// Returns the index of `cell` in the padded layout.
    pub(crate) fn index(&self, cell: IVec2) -> Option<usize> {
        self.region
            .contains(cell)
            .then(|| self.index_unchecked(cell))
    }

    /// Returns the cell at `index` of the padded layout.
    pub(crate) fn cell_at(&self, index: usize) -> IVec2 {
        self.padded_at(index) + self.region.origin() - 1
    }

    /// Returns the column and row of `cell` in the padded layout.
    pub(crate) fn padded(&self, cell: IVec2) -> IVec2 {
        cell - self.region.origin() + 1
    }

    /// Returns the column and row of `index` in the padded layout.
    pub(crate) fn padded_at(&self, index: usize) -> IVec2 {
        let (index, stride) = (index as u32, self.stride() as u32);
        IVec2::new((index % stride) as i32, (index / stride) as i32)
    }

    /// Returns the index offset to the neighbour in each direction.
    pub(crate) fn offsets(&self) -> [isize; 8] {
        moves::STEPS.map(|step| step.y as isize * self.stride() as isize + step.x as isize)
    }

    pub(crate) fn bytes(&self) -> usize {
        let storeys =
            size_of_val(self.storeys.owners()) + self.spans.bytes() + self.outlines.bytes();
        self.solid.len() + size_of_val(self.costs()) + self.heights.bytes() + storeys
    }

    /// Returns the walls in the padded layout.
    pub(crate) fn solids(&self) -> &[bool] {
        &self.solid
    }

    /// Returns the indices of the cells that have layers or an outline, or are breakable. An index
    /// may come more than once.
    fn detailed_cells(&self) -> impl Iterator<Item = usize> {
        (self.special.indices()).chain(self.outlines.iter().map(|(index, _)| index))
    }

    /// Returns the padded indices of each row of the region.
    pub(crate) fn rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (stride, height) = (self.stride(), self.region.size().y as usize);
        (1..=height).map(move |row| row * stride + 1..(row + 1) * stride - 1)
    }

    /// Works like [`Self::rows`] for a part of the region.
    #[inline]
    pub(crate) fn rows_in(&self, part: Region) -> impl Iterator<Item = std::ops::Range<usize>> {
        part.rows()
            .filter(move |_| !part.is_empty())
            .map(move |row| {
                let first = self.index_unchecked(part.origin().with_y(row));
                first..first + part.size().x as usize
            })
    }

    fn index_unchecked(&self, cell: IVec2) -> usize {
        let padded = self.padded(cell);
        padded.y as usize * self.stride() + padded.x as usize
    }
}
