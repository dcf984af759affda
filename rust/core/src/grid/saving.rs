//! Saves and loads a grid.

use std::ops::Range;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::outlines::SavedOutlines;
use super::{CellHeight, Grid, MAX_HEIGHT, Owner, Region, Sheets, Span, SpecialCells, check_cost};
use crate::save::{self, SaveError, Subject, column, require};

/// The side of the smallest and of the largest cell, in world units.
pub const CELL_SIZES: std::ops::RangeInclusive<f32> = 0.001..=100_000.0;

/// A grid as it is saved. Each column has one value for each cell, row by row, or is empty if no
/// cell needs it.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedGrid {
    origin: IVec2,
    size: IVec2,
    pub cell_size: f32,
    special: SpecialCells,
    links: Vec<(IVec2, IVec2, f32)>,
    /// One bit for each cell. Every row starts with a new byte.
    #[serde(with = "column")]
    walls: Vec<u8>,
    #[serde(with = "column")]
    costs: Vec<f32>,
    #[serde(with = "column")]
    ground_heights: Vec<f32>,
    #[serde(with = "column")]
    top_heights: Vec<f32>,
    #[serde(default)]
    storeys: SavedStoreys,
    #[serde(default)]
    outlines: SavedOutlines,
}

#[derive(Default, Serialize, Deserialize)]
struct SavedStoreys {
    /// The rows of the map that each sheet after the first covers.
    upper_rows: Vec<Range<i32>>,
    headroom: f32,
    #[serde(with = "column")]
    owners: Vec<u8>,
    /// Each entry is a number of consecutive cells, and the number of spans that they all share.
    #[serde(with = "column")]
    span_runs: Vec<[u32; 2]>,
    #[serde(with = "column")]
    spans: Vec<Span>,
}

impl SavedStoreys {
    fn of(grid: &Grid) -> Self {
        let cells = |has_any: bool| grid.rows().filter(move |_| has_any).flatten();
        let mut saved = Self {
            upper_rows: grid.sheets().upper_rows(),
            headroom: grid.headroom(),
            owners: cells(!grid.sheets().is_single())
                .map(|index| grid.owner_at(index).0)
                .collect(),
            ..Self::default()
        };
        let mut previous = None;
        for spans in cells(!grid.spans.is_empty()).map(|index| grid.spans.at(index)) {
            match saved
                .span_runs
                .last_mut()
                .filter(|_| previous == Some(spans))
            {
                Some([count, _]) => *count += 1,
                None => {
                    saved.span_runs.push([1, spans.len() as u32]);
                    saved.spans.extend(spans);
                }
            }
            previous = Some(spans);
        }
        saved.span_runs.pop_if(|[_, spans]| *spans == 0);
        saved
    }

    fn fill(&self, grid: &mut Grid) -> Result<(), SaveError> {
        const MESSAGE: &str = "a storey is out of range";
        for (row, owners) in grid
            .rows()
            .zip(self.owners.chunks(grid.region.size().x.max(1) as usize))
        {
            let y = grid.cell_at(row.start).y;
            for (index, owner) in row.zip(owners.iter().copied().map(Owner)) {
                require(grid.may_own(owner, y, grid.solid[index]), MESSAGE)?;
                grid.storeys.store(index, owner);
            }
        }
        require(
            self.spans.iter().all(Span::is_in_range) && (0.0..=MAX_HEIGHT).contains(&self.headroom),
            MESSAGE,
        )?;
        let (mut cells, mut rest) = (grid.rows().flatten(), &self.spans[..]);
        for &[count, length] in &self.span_runs {
            let spans = rest
                .split_off(..length as usize)
                .ok_or(SaveError::Damaged(MESSAGE))?;
            cells
                .by_ref()
                .take(count as usize)
                .for_each(|index| _ = grid.spans.store(index, spans));
        }
        Ok(())
    }
}

impl Grid {
    /// Returns the region, everything about each cell, and `cell_size`, as bytes.
    pub fn save(&self, cell_size: f32) -> Vec<u8> {
        save::write(Subject::Grid, &SavedGrid::of(self, cell_size))
    }

    /// Reads the bytes that [`Self::save`] returned, as a grid and the side of its cells.
    pub fn read(bytes: &[u8]) -> Result<(Self, f32), SaveError> {
        let saved: SavedGrid = save::read(bytes, Subject::Grid)?;
        Ok((saved.to_grid()?, saved.cell_size))
    }
}

impl SavedGrid {
    pub fn of(grid: &Grid, cell_size: f32) -> Self {
        let pack =
            |walls: &[bool]| (walls.iter()).rfold(0, |bits, &wall| bits << 1 | u8::from(wall));
        let cost_rows = grid.rows().filter(|_| !grid.is_uniform());
        let height_rows = || grid.rows().filter(|_| grid.has_heights());
        let heights = || height_rows().flatten().map(|index| grid.height_at(index));
        Self {
            origin: grid.region.origin(),
            size: grid.map_region().size(),
            cell_size,
            special: grid.special.clone(),
            links: grid.added_links().collect(),
            walls: (grid
                .rows()
                .flat_map(|row| grid.solid[row].chunks(8).map(pack)))
            .collect(),
            costs: cost_rows
                .flat_map(|row| &grid.costs[row])
                .map(|cost| cost.get())
                .collect(),
            ground_heights: heights().map(|cell| cell.ground).collect(),
            top_heights: heights().map(|cell| cell.top).collect(),
            storeys: SavedStoreys::of(grid),
            outlines: SavedOutlines::of(grid),
        }
    }

    pub fn to_grid(&self) -> Result<Grid, SaveError> {
        let region = Region::new(self.origin, self.size);
        let region = region.map_err(|_| SaveError::Damaged("the region is out of range"))?;
        require(
            CELL_SIZES.contains(&self.cell_size),
            "the cell size is out of range",
        )?;
        let SavedStoreys {
            upper_rows,
            headroom,
            owners,
            ..
        } = &self.storeys;
        // This check comes before the allocation, so that a few bytes cannot claim a huge grid.
        let all = Sheets::new(region, upper_rows)
            .map_or(IVec2::ZERO, |(_, all)| all.size())
            .as_usizevec2();
        require(
            self.walls.len() >= all.x.div_ceil(8) * all.y,
            "a column has the wrong length",
        )?;
        let grid = Grid::with_sheets(region, upper_rows, *headroom);
        let mut grid = grid.map_err(|_| SaveError::Damaged("it has too many storeys"))?;
        let (width, height) = grid.region.size().as_usizevec2().into();
        let heights = self.ground_heights.len();
        require(
            self.walls.len() == width.div_ceil(8) * height
                && [self.costs.len(), heights]
                    .iter()
                    .all(|&len| len == 0 || len == width * height)
                && self.top_heights.len() == heights
                && owners.len()
                    == if upper_rows.is_empty() {
                        0
                    } else {
                        width * height
                    },
            "a column has the wrong length",
        )?;
        let is_cost = |&cost| check_cost(cost).is_ok();
        require(self.costs.iter().all(is_cost), "a cost is out of range")?;
        let height_of = |cell: usize| CellHeight {
            ground: self.ground_heights[cell],
            top: self.top_heights[cell],
        };
        require(
            (0..heights).all(|cell| height_of(cell).is_in_range()),
            "a height is out of range",
        )?;

        for (row, bits) in grid.rows().zip(self.walls.chunks(width.div_ceil(8).max(1))) {
            for (x, solid) in grid.solid[row].iter_mut().enumerate() {
                *solid = bits[x / 8] >> (x % 8) & 1 == 1;
            }
        }
        for (index, &cost) in grid.rows().flatten().zip(&self.costs) {
            grid.store_cost(index, cost);
        }
        for (index, cell) in grid.rows().flatten().zip(0..heights) {
            grid.store_height(index, height_of(cell));
        }
        self.storeys.fill(&mut grid)?;
        self.outlines.fill(&mut grid)?;
        require(
            self.special.is_consistent_with(&grid),
            "its layers and walls disagree",
        )?;
        grid.special = self.special.clone();
        let add_link = |&(from, to, cost): &_| grid.add_link(from, to, cost).is_ok();
        require(self.links.iter().all(add_link), "a link is out of range")?;
        Ok(grid)
    }
}
