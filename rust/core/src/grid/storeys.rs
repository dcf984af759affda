//! Finds the storeys of a cell, and the seams where a floor goes on in another sheet.
//!
//! Each floor is *owned* by one [sheet](super::Sheets). Near a *seam*, the sheet on the other side
//! holds a *copy* of it, so that both sheets know the walls and heights just beyond their own
//! floors.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{IVec2, Vec2};
use smallvec::{SmallVec, smallvec};

use super::{Grid, GridError, MAX_SHEETS, Region, Sheets, block};
use crate::bits::mix;

/// A sheet holds copies up to this many cells beyond a seam, so that wide bodies can cross it.
pub(crate) const COPY_DEPTH: u32 = 6;
/// A position belongs to a floor that is at most this share of the headroom above it.
const TOLERANCE: f32 = 0.25;

/// Says which sheet owns what a cell of the grid holds, and whether several sheets hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner(pub u8);

impl Owner {
    /// The cell is neither a floor nor a wall of any storey.
    pub const NONE: Self = Self(u8::MAX);
    const SHARED: u8 = MAX_SHEETS as u8;

    pub fn new(sheet: usize, is_shared: bool) -> Self {
        Self(sheet as u8 | if is_shared { Self::SHARED } else { 0 })
    }

    #[inline(always)]
    pub fn sheet(self) -> Option<usize> {
        (self != Self::NONE).then_some(usize::from(self.0 & !Self::SHARED))
    }

    #[inline(always)]
    pub fn is_shared(self) -> bool {
        self.0 & !(Self::SHARED - 1) == Self::SHARED
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Storeys {
    pub sheets: Sheets,
    /// The free height that a floor needs.
    pub headroom: f32,
    /// The owner of each cell in the padded layout. It is empty if there is only one sheet.
    owners: Vec<Owner>,
    /// The indices of the cells that several sheets hold.
    shared: BTreeSet<usize>,
    hash: u64,
}

impl Storeys {
    /// Creates storeys for `cells` cells of the padded layout, none of which has an owner yet.
    pub fn new(sheets: Sheets, cells: usize, headroom: f32) -> Self {
        Self {
            owners: vec![Owner::NONE; if sheets.is_single() { 0 } else { cells }],
            sheets,
            headroom,
            ..Self::default()
        }
    }

    /// Returns whether anything changed.
    #[inline]
    pub fn store(&mut self, index: usize, new: Owner) -> bool {
        let Some(owner) = self.owners.get_mut(index).filter(|old| **old != new) else {
            return false;
        };
        let old = std::mem::replace(owner, new);
        let hash = |owner: Owner| mix((index as u64) << 8 | u64::from(owner.0));
        self.hash ^= hash(old) ^ hash(new);
        if new.is_shared() {
            self.shared.insert(index);
        } else if old.is_shared() {
            self.shared.remove(&index);
        }
        true
    }

    pub fn owners(&self) -> &[Owner] {
        &self.owners
    }
}

impl Grid {
    /// Creates a grid whose sheets after the first cover `upper_rows` of `map`. The first sheet is
    /// open, and the others are solid and empty.
    pub(super) fn with_sheets(
        map: Region,
        upper_rows: &[Range<i32>],
        headroom: f32,
    ) -> Result<Self, GridError> {
        let (sheets, region) = Sheets::new(map, upper_rows)?;
        let mut grid = Self::solid(region);
        grid.storeys = Storeys::new(sheets, grid.solid.len(), headroom);
        for row in grid.rows().take(map.size().y as usize) {
            grid.solid[row.clone()].fill(false);
            if !upper_rows.is_empty() {
                row.for_each(|index| _ = grid.storeys.store(index, Owner::new(0, false)));
            }
        }
        Ok(grid)
    }

    /// Returns how the sheets are laid out.
    #[inline]
    pub fn sheets(&self) -> &Sheets {
        &self.storeys.sheets
    }

    /// Returns the cells of the map. With several sheets, that is less than [`Self::region`].
    #[inline]
    pub fn map_region(&self) -> Region {
        self.region.within_rows(self.sheets().rows(0))
    }

    /// Returns the cells of the map that one sheet covers.
    pub(crate) fn sheet_on_map(&self, sheet: usize) -> Region {
        self.map_region().within_rows(self.sheets().rows(sheet))
    }

    /// Returns the cells of the grid that hold one sheet.
    pub fn sheet_region(&self, sheet: usize) -> Region {
        let (rows, shift) = (self.sheets().rows(sheet), self.sheets().shift(sheet).y);
        self.region
            .within_rows(rows.start + shift..rows.end + shift)
    }

    /// Returns whether a floor leads from one sheet to another anywhere.
    #[inline]
    pub fn has_seams(&self) -> bool {
        !self.storeys.shared.is_empty()
    }

    /// Returns the cell of the grid for each storey of a cell of the map, from the lowest up. A
    /// wall counts as a storey too, so that the floor above it keeps its number.
    pub fn storeys(&self, cell: IVec2) -> SmallVec<[IVec2; 4]> {
        if self.sheets().is_single() {
            return SmallVec::from_iter(self.index(cell).map(|_| cell));
        }
        let mut found: SmallVec<[(f32, IVec2); 4]> = smallvec![];
        for sheet in 0..self.sheets().count() {
            let index = self.index_on(sheet, cell);
            if let Some(index) = index.filter(|&index| self.owner_at(index).sheet() == Some(sheet))
            {
                found.push((
                    self.height_at(index).ground,
                    cell + self.sheets().shift(sheet),
                ));
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, cell)| cell).collect()
    }

    /// Returns the cell of the grid for one storey of a cell of the map.
    #[inline]
    pub fn storey(&self, cell: IVec2, storey: i64) -> Result<IVec2, GridError> {
        if !self.map_region().contains(cell) {
            return Err(GridError::Outside(cell));
        } else if self.sheets().is_single() && storey == 0 {
            return Ok(cell);
        }
        let found = usize::try_from(storey)
            .ok()
            .and_then(|storey| self.storeys(cell).get(storey).copied());
        found.ok_or(GridError::NoStorey(cell, storey))
    }

    /// Returns the cell of the grid for the lowest storey. A cell outside the map gives a cell that
    /// is no storey of any other.
    #[inline]
    pub fn lowest_storey(&self, cell: IVec2) -> IVec2 {
        match self.sheets().is_single() {
            true => cell,
            false => (self.storey(cell, 0))
                .unwrap_or_else(|_| self.sheets().point_on(0, cell.as_vec2()).as_ivec2()),
        }
    }

    /// Returns the number of storeys up to the highest one that is not a wall.
    pub fn storey_count(&self, cell: IVec2) -> usize {
        let highest = self
            .storeys(cell)
            .iter()
            .rposition(|&cell| self.layers(cell) != 0);
        highest.map_or(0, |storey| storey + 1)
    }

    /// Returns the number of the highest storey at or under `height`, and its cell of the grid.
    /// `point` is in the map's cells.
    pub fn storey_under(&self, point: Vec2, height: f32) -> Option<(usize, IVec2)> {
        let cell = point.floor().as_ivec2();
        let tolerance = match self.storeys.headroom {
            0.0 => f32::INFINITY,
            _ => self.height_tolerance(),
        };
        let is_under = |(_, own): &(usize, IVec2)| {
            self.ground_height(point + (own - cell).as_vec2()) <= height + tolerance
        };
        // Where an outline has floor, no other floor of the cell really lies just above it.
        let is_stood_on = |(_, own): &(usize, IVec2)| {
            let point = point + (own - cell).as_vec2();
            self.is_on_partial_floor(point) && height < self.ground_height(point) + self.headroom()
        };
        // A ramp is an exception, so a body that is level with a whole floor is on that floor.
        let is_level = |(_, own): &(usize, IVec2)| {
            let gap = height - self.ground_height(point + (own - cell).as_vec2());
            !self.is_solid(*own) && gap.abs() < self.headroom() * 0.01
        };
        let storeys = self.storeys(cell);
        let mut under = storeys.iter().copied().enumerate().filter(is_under);
        under
            .clone()
            .rfind(|storey| is_stood_on(storey) || is_level(storey))
            .or_else(|| under.next_back())
    }

    /// Returns the sheet that a body at `point` of the map and at `height` is on. Without a height,
    /// or under all floors, it is on the lowest storey.
    #[inline]
    pub fn sheet_at(&self, point: Vec2, height: Option<f32>) -> usize {
        if self.sheets().is_single() {
            return 0;
        }
        let (cell, headroom) = (
            point
                .floor()
                .as_ivec2()
                .clamp(IVec2::MIN / 2, IVec2::MAX / 2),
            self.storeys.headroom,
        );
        let found = height.and_then(|height| {
            let under = |point| Some(self.storey_under(point, height)?.1);
            let is_near = |&own: &IVec2| height - self.height(own) < headroom;
            // A body on the edge of a balcony may have its centre in a cell that has no such floor.
            let around =
                block(cell - 1, IVec2::splat(3)).filter_map(|cell| under(cell.as_vec2() + 0.5));
            let mut beside = around.filter(|&own| self.layers(own) != 0);
            under(point)
                .filter(is_near)
                .or_else(|| beside.find(is_near))
                .or_else(|| under(point))
        });
        self.sheets()
            .sheet_of(found.unwrap_or_else(|| self.lowest_storey(cell)).y)
    }

    /// Returns the point of the grid for a body at `point` of the map and at `height`.
    #[inline]
    pub fn place(&self, point: Vec2, height: Option<f32>) -> Vec2 {
        self.sheets().point_on(self.sheet_at(point, height), point)
    }

    /// Works like [`Self::place`] for an actor whose first cell is `half_width` before its centre.
    /// Only the floors of its own cell count, because it may be flying past a roof.
    pub fn place_actor(&self, point: Vec2, height: f32, half_width: f32) -> Vec2 {
        let under = self.storey_under(point, height).map(|(_, cell)| cell);
        let own = under.unwrap_or_else(|| self.lowest_storey(point.floor().as_ivec2()));
        let point = self.sheets().point_on(self.sheets().sheet_of(own.y), point);
        let first = (point - half_width).floor().as_ivec2();
        point + (self.owner_of(first) - first).as_vec2()
    }

    /// Returns the wall whose top is the floor of `cell`, if it is lower than a storey, as a car
    /// is.
    #[inline]
    pub(crate) fn low_wall_under(&self, cell: IVec2) -> Option<IVec2> {
        let wall = Some(self.sheets().on_map(cell))
            .filter(|&wall| wall != cell && self.is_storey(wall))?;
        let [top, foot] =
            [self.index(cell)?, self.index(wall)?].map(|index| self.height_at(index).ground);
        (self.is_solid(wall) && (0.0..self.headroom()).contains(&(top - foot))).then_some(wall)
    }

    /// Applies `edit` to one storey of a cell of the map, in every sheet that holds it.
    #[inline]
    pub fn edit_storey(
        &mut self,
        cell: IVec2,
        storey: i64,
        edit: impl Fn(&mut Self, IVec2) -> Result<(), GridError>,
    ) -> Result<(), GridError> {
        let own = self.storey(cell, storey)?;
        let was_wall = self.layers(own) == 0;
        edit(self, own)?;
        for copy in self.copies_of(own) {
            edit(self, copy)?;
        }
        if was_wall && self.layers(own) != 0 {
            self.clear_spans_above(own);
        }
        Ok(())
    }

    /// Returns the cell that owns what `cell` holds. That is `cell` itself unless it is a copy.
    #[inline]
    pub fn owner_of(&self, cell: IVec2) -> IVec2 {
        let owner = self.index(cell).map(|index| self.owner_at(index));
        match owner
            .filter(|owner| owner.is_shared())
            .and_then(Owner::sheet)
        {
            Some(sheet) => self.sheets().on_map(cell) + self.sheets().shift(sheet),
            None => cell,
        }
    }

    /// Works like [`Self::owner_of`] for an index of the padded layout.
    #[inline]
    pub(super) fn owner_index(&self, index: usize) -> usize {
        match self.owner_at(index).is_shared() {
            true => self
                .index(self.owner_of(self.cell_at(index)))
                .unwrap_or(index),
            false => index,
        }
    }

    /// Returns whether a cell in row `y` of the grid can have `owner`.
    #[inline]
    pub(super) fn may_own(&self, owner: Owner, y: i32, is_solid: bool) -> bool {
        let sheets = self.sheets();
        let on_map = sheets.on_map(IVec2::new(0, y)).y;
        let is_covered =
            |sheet: usize| sheet < sheets.count() && sheets.rows(sheet).contains(&on_map);
        owner.sheet().map_or(is_solid, |sheet| {
            is_covered(sheets.sheet_of(y)) && is_covered(sheet)
        })
    }

    /// Returns whether `cell` is a floor or a wall of its own sheet.
    pub fn is_storey(&self, cell: IVec2) -> bool {
        (self.index(cell)).is_some_and(|index| {
            self.owner_at(index).sheet() == Some(self.sheets().sheet_of(cell.y))
        })
    }

    /// Returns the cells of the other sheets that hold the same floor as `cell`.
    #[inline]
    pub(crate) fn copies_of(&self, cell: IVec2) -> SmallVec<[IVec2; 4]> {
        let owner = self.index(cell).map(|index| self.owner_at(index));
        let Some(owner) = owner.filter(|owner| owner.is_shared()) else {
            return smallvec![];
        };
        let on_map = self.sheets().on_map(cell);
        let holds_it = |&sheet: &usize| {
            (self.index_on(sheet, on_map)).is_some_and(|index| self.owner_at(index) == owner)
        };
        let cells = (0..self.sheets().count())
            .filter(holds_it)
            .map(|sheet| on_map + self.sheets().shift(sheet));
        cells.filter(|&other| other != cell).collect()
    }

    /// Returns every cell that several sheets hold, whether it is the owner or a copy.
    pub(crate) fn shared_cells(&self) -> impl Iterator<Item = IVec2> {
        self.storeys.shared.iter().map(|&index| self.cell_at(index))
    }

    /// Returns a number that changes when any floor moves to another sheet. It is 0 for one sheet.
    pub(crate) fn sheets_hash(&self) -> u64 {
        self.storeys.hash
    }

    /// Returns how far under a floor a position may be and still belong to it.
    pub(crate) fn height_tolerance(&self) -> f32 {
        self.storeys.headroom * TOLERANCE
    }

    pub(crate) fn headroom(&self) -> f32 {
        self.storeys.headroom
    }

    #[inline(always)]
    pub(crate) fn owner_at(&self, index: usize) -> Owner {
        self.storeys.owners.get(index).copied().unwrap_or(Owner(0))
    }

    /// Returns the index of a cell of the map in `sheet`, if the sheet covers it.
    #[inline]
    pub(crate) fn index_on(&self, sheet: usize, cell: IVec2) -> Option<usize> {
        let is_covered = self.sheets().rows(sheet).contains(&cell.y);
        is_covered.then(|| self.index(cell + self.sheets().shift(sheet)))?
    }
}
