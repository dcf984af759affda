//! Turns the floors of a level, once they are divided among sheets, into a grid.

use std::ops::Range;

use glam::IVec2;

use super::doors::open_doors;
use super::floors::{Floor, Floors, PreviousGrid};
use super::grounds::Grounds;
use super::partition::Partition;
use super::parts::PartialFloor;
use super::rules::WalkLimits;
use super::solids::Solids;
use crate::bits::set_bits;
use crate::grid::{
    CellHeight, Grid, GridError, MAX_HEIGHT, Owner, Region, SEE_THROUGH, Span, block,
};

/// A wall belongs to an upper storey if it is within this many cells of one of its floors.
const THICKEST_WALL: u32 = 4;

pub struct Assembly<'a> {
    pub region: Region,
    pub limits: &'a WalkLimits,
    pub floors: &'a Floors,
    pub partial_floors: &'a [PartialFloor],
    pub partition: &'a Partition<'a>,
    pub previous: Option<PreviousGrid<'a>>,
    /// The floors that became walls because of a ledge, with their cells.
    pub ledges: &'a [(usize, Floor)],
    pub solids: &'a Solids,
    /// The solids that block sight.
    pub opaque: &'a Solids,
}

impl Assembly<'_> {
    pub fn build(&self) -> Result<Grid, GridError> {
        let mut grid = Grid::with_sheets(self.region, &self.upper_rows(), self.limits.headroom)?;
        grid.add_heights();
        let mut cells_of = vec![Vec::new(); grid.sheets().count()];
        for cell in self.floors.cells() {
            for floor in self.floors.of(cell) {
                set_bits(self.partition.holders[floor])
                    .for_each(|sheet| cells_of[sheet].push((cell, floor)));
            }
        }
        let mut grounds = Grounds::new(self.floors.size);
        for (sheet, floors) in cells_of.iter().enumerate() {
            self.fill_sheet(&mut grid, sheet, floors, &mut grounds);
        }
        if !std::ptr::eq(self.solids, self.opaque) {
            self.mark_see_through_walls(&mut grid);
        }
        self.add_outlines(&mut grid);
        open_doors(&mut grid, self.previous);
        self.add_spans(&mut grid);
        Ok(grid)
    }

    /// Returns the rows that each sheet after the first needs for its floors and their walls.
    fn upper_rows(&self) -> Vec<Range<i32>> {
        let (floors, mut rows) = (self.floors, Vec::<Range<i32>>::new());
        let (width, margin) = (floors.size.x as usize, THICKEST_WALL as i32);
        for (y, row) in self.region.rows().enumerate() {
            let own = floors.starts[y * width] as usize..floors.starts[(y + 1) * width] as usize;
            let sheets = self.partition.holders[own]
                .iter()
                .fold(0, |all, bits| all | bits);
            for index in set_bits(sheets >> 1) {
                rows.resize(rows.len().max(index + 1), 0..0);
                let start = if rows[index].is_empty() {
                    row - margin
                } else {
                    rows[index].start
                };
                rows[index] = start..row + 1 + margin;
            }
        }
        rows
    }

    /// `held` has the cell and the index of each floor that the sheet holds, in the order of the cells.
    fn fill_sheet(
        &self,
        grid: &mut Grid,
        sheet: usize,
        held: &[(usize, usize)],
        grounds: &mut Grounds,
    ) {
        let (
            floors,
            Partition {
                owners, holders, ..
            },
        ) = (self.floors, self.partition);
        let floor_in = |cell: usize| {
            floors
                .of(cell)
                .find(|&floor| holders[floor] >> sheet & 1 == 1)
        };
        let ledges = if sheet == 0 { self.ledges } else { &[] };
        let mut starts = Vec::from_iter(
            held.iter()
                .map(|&(cell, floor)| (cell, floors.list[floor].height)),
        );
        starts.extend(ledges.iter().map(|&(cell, floor)| (cell, floor.height)));
        starts.sort_by_key(|&(cell, _)| cell);
        grounds.spread(&starts, if sheet == 0 { u32::MAX } else { THICKEST_WALL });

        // An upper sheet is mostly empty, so only the cells near its floors are visited.
        if sheet > 0 {
            grid.fill_with_abyss(grid.sheet_region(sheet));
        }
        let shift = grid.sheets().shift(sheet);
        let mut fill = |at: IVec2, ground: f32| {
            let (cell, at) = (
                (at.y * floors.size.x + at.x) as usize,
                self.region.origin() + at,
            );
            let (top, owner) = match floor_in(cell) {
                Some(floor) => (
                    self.top_over(grid, sheet, at, &floors.list[floor]),
                    Owner::new(owners[floor].into(), !holders[floor].is_power_of_two()),
                ),
                None => self.wall(grid, sheet, at, ground),
            };
            let index = grid.index_unchecked(at + shift);
            grid.solid[index] = top != CellHeight::UNLIMITED;
            grid.storeys.store(index, owner);
            grid.store_height(
                index,
                CellHeight {
                    ground: limited(ground),
                    top: limited(top),
                },
            );
        };
        match sheet {
            0 => block(IVec2::ZERO, floors.size).for_each(|at| fill(at, grounds.at(at))),
            _ => grounds.reached().for_each(|at| fill(at, grounds.at(at))),
        }
        for &(cell, floor) in ledges.iter().filter(|&&(cell, _)| floor_in(cell).is_none()) {
            let index = grid.index_unchecked(self.region.origin() + floors.position(cell));
            grid.store_height(
                index,
                CellHeight {
                    ground: limited(floor.height),
                    top: limited(floor.high),
                },
            );
            grid.storeys.store(index, Owner::new(0, false));
        }
    }

    /// A partial floor counts as a wall, which is as high as what stands on it.
    #[inline]
    fn top_over(&self, grid: &Grid, sheet: usize, at: IVec2, floor: &Floor) -> f32 {
        match floor.outline {
            None => CellHeight::UNLIMITED,
            Some(_) => self.wall(grid, sheet, at, floor.height).0.max(floor.high),
        }
    }

    fn add_outlines(&self, grid: &mut Grid) {
        for (floor, &holders) in self.floors.list.iter().zip(&self.partition.holders) {
            if let Some(partial) = floor
                .outline
                .map(|index| &self.partial_floors[index as usize])
            {
                for sheet in set_bits(holders) {
                    let index = grid.index_unchecked(
                        self.region.origin() + partial.at + grid.sheets().shift(sheet),
                    );
                    grid.store_outline(index, Some(&partial.outline));
                }
            }
        }
    }

    /// Returns the top and the owner of a cell that has no floor in `sheet`, whose floors nearby are
    /// at the height `ground`.
    fn wall(&self, grid: &Grid, sheet: usize, at: IVec2, ground: f32) -> (f32, Owner) {
        let limits = self.limits;
        let cell = self
            .floors
            .cell_at(at - self.region.origin())
            .unwrap_or_default();
        let (spans, floors) = (
            self.solids.of(cell),
            &self.floors.list[self.floors.of(cell)],
        );
        if sheet == 0 && floors.is_empty() {
            return (top_of(spans, limits), Owner::new(0, false));
        }
        let above = &spans[spans.partition_point(|span| span.high <= ground + limits.step)..];
        if above
            .first()
            .is_none_or(|span| span.low >= ground + limits.headroom)
        {
            return (CellHeight::ABYSS, Owner::NONE);
        }
        let is_near = |height: f32| (height - ground).abs() < limits.headroom;
        let is_near_storey = |earlier: usize| {
            let index = grid
                .index_on(earlier, at)
                .filter(|&index| !grid.is_floor_at(index));
            index.is_some_and(|index| {
                grid.owner_at(index) != Owner::NONE && is_near(grid.height_at(index).ground)
            })
        };
        let is_taken = floors
            .iter()
            .any(|floor| !(floor.is_roof && sheet == 0) && is_near(floor.height))
            || (0..sheet).any(is_near_storey);
        (
            top_of(above, limits),
            if is_taken {
                Owner::NONE
            } else {
                Owner::new(sheet, false)
            },
        )
    }

    /// Marks the walls of the first sheet in which only shapes that do not block sight are in the way.
    fn mark_see_through_walls(&self, grid: &mut Grid) {
        for (cell, at) in self.region.cells().enumerate() {
            let ground = grid.height_at(grid.index_unchecked(at)).ground;
            let is_in_the_way = |span: &Span| {
                span.high > ground + self.limits.step && span.low < ground + self.limits.headroom
            };
            let [blocks_bodies, blocks_sight] =
                [self.solids, self.opaque].map(|solids| solids.of(cell).iter().any(is_in_the_way));
            if grid.is_solid(at) && grid.is_storey(at) && blocks_bodies && !blocks_sight {
                _ = grid.set_layers(at, SEE_THROUGH);
            }
        }
    }

    /// Stores the spans of each cell that is not simply solid up to its floor or its top.
    fn add_spans(&self, grid: &mut Grid) {
        let (floors, slack) = (self.floors, self.limits.slack);
        let lowest = floors
            .list
            .iter()
            .fold(f32::INFINITY, |lowest, floor| lowest.min(floor.height));
        let mut spans = Vec::new();
        for (cell, index) in floors.cells().zip(grid.rows().flatten()) {
            let (opaque, own) = (self.opaque.of(cell), grid.height_at(index));
            let whole = || {
                floors
                    .of(cell)
                    .filter(|&floor| floors.list[floor].outline.is_none())
            };
            // An open cell has no top, so only spans can hold the wall that is left in a doorway.
            let is_only_ground = whole().all(|floor| self.partition.owners[floor] == 0)
                && (grid.solid[index] || own.is_floor());
            let is_plain = match opaque {
                [] => own.top == CellHeight::ABYSS,
                [span] if own.is_floor() => {
                    span.low <= lowest + slack && span.high >= own.ground - slack
                }
                [span] => span.low <= lowest + slack && span.high >= own.top - slack,
                _ => false,
            };
            if is_plain && is_only_ground {
                continue;
            }
            spans.clear();
            spans.extend(opaque.iter().map(|span| {
                let is_on_top = |&floor: &usize| {
                    (span.low - slack..=span.high + slack).contains(&floors.list[floor].height)
                };
                let floor = whole()
                    .find(is_on_top)
                    .map(|floor| self.partition.owners[floor].into());
                Span {
                    floor: floor.unwrap_or(Span::NO_FLOOR),
                    ..*span
                }
            }));
            spans.extend(opaque.is_empty().then_some(Span::NOTHING));
            grid.spans.store(index, &spans);
        }
    }
}

fn limited(height: f32) -> f32 {
    if height.is_finite() {
        height.clamp(-MAX_HEIGHT, MAX_HEIGHT)
    } else {
        height
    }
}

/// Returns the bottom of the lowest gap above the first span that has enough headroom.
fn top_of(spans: &[Span], limits: &WalkLimits) -> f32 {
    let gap = spans
        .windows(2)
        .find(|pair| pair[1].low - pair[0].high >= limits.headroom);
    let top = gap.map(|pair| pair[0]).or(spans.last().copied());
    top.map_or(CellHeight::ABYSS, |span| span.high)
}
