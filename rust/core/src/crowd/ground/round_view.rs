//! Derives the [free space](super::free_space) of a round body from a grid that has outlines.
//!
//! The work is done in square *tiles*. They are aligned to the map's coordinates, so a tile gives
//! the same result wherever the region lies.

use crate::grid::WallRule;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::free_space::{CENTRE, FreeSpace, HALF_DIAGONAL, MARGIN};
use super::wall_map::WallMap;
use crate::grid::{CellTable, Footing, Grid, Region, Segment, View, ViewCell, block, sliding_max};
use crate::parallel;

/// A tile has this many cells of the grid along each side.
const TILE_SIDE: i32 = 8;
/// This many cells of the view are derived before they are stored, which bounds the memory.
const BATCH_CELLS: usize = 1 << 14;
/// Starting a thread pays for this many cells.
const CELLS_FOR_A_THREAD: usize = 1024;

#[derive(Clone, Copy)]
pub struct RoundView<'a> {
    grid: &'a Grid,
    view: View,
    /// The radius in the cells of the grid.
    radius: f32,
}

impl<'a> RoundView<'a> {
    /// Returns `None` unless `view` is that of a round body.
    pub fn new(grid: &'a Grid, view: View) -> Option<Self> {
        Some(Self {
            grid,
            view,
            radius: view.radius?,
        })
    }

    /// Derives the view around the `changed` areas of the map. The rest is taken from `old`, which
    /// loses its free space.
    pub fn derive(self, mut old: Option<&mut WallMap>, changed: &[Region]) -> WallMap {
        let (mut cells, mut free_space) = (self.view.blank(self.grid), CellTable::default());
        if let Some(old) = &mut old {
            cells.copy_overlap(&old.grid);
            free_space = std::mem::take(&mut old.free_space);
            free_space.move_cells(|index| cells.same_index(&old.grid, index));
        }
        let tiles = self.tiles_around(changed);
        self.visit_tiles(&tiles, |at, cell, space| {
            if let Some(index) = cells.index(at) {
                cell.store_at(&mut cells, index);
                free_space.set(index, space);
            }
        });
        let mut map = WallMap::new(cells, self.view);
        map.free_space = free_space;
        if let Some(old) = old {
            for (own, before) in map.grid.shared_rows(&old.grid) {
                map.walls[own].copy_from_slice(&old.walls[before]);
            }
        }
        for tile in tiles {
            let split = self.view.split;
            map.update_wall_bits(Region::rectangle(
                tile.origin() * split,
                tile.size() * split,
            ));
        }
        map
    }

    /// Calls `visit` with each cell of the view that lies in one of the `tiles`.
    pub fn visit_tiles(
        self,
        tiles: &[Region],
        mut visit: impl FnMut(IVec2, ViewCell, Option<FreeSpace>),
    ) {
        let tile_cells = (TILE_SIDE * self.view.split).pow(2) as usize;
        for batch in tiles.chunks(BATCH_CELLS / tile_cells) {
            let threads = batch.len() * tile_cells / CELLS_FOR_A_THREAD;
            let parts = parallel::map_ranges(batch.len(), threads, |part| {
                let mut cells = Vec::with_capacity(part.len() * tile_cells);
                for &tile in &batch[part] {
                    self.visit_tile(tile, |at, cell, space| cells.push((at, cell, space)));
                }
                cells
            });
            for (at, cell, space) in parts.into_iter().flatten() {
                visit(at, cell, space);
            }
        }
    }

    /// Returns each tile that depends on one of the `changed` areas, once.
    pub fn tiles_around(self, changed: &[Region]) -> Vec<Region> {
        let (grid, side, mut tiles) = (self.grid, IVec2::splat(TILE_SIDE), Vec::new());
        // A cell's barriers depend on its neighbours, and their footing depends on theirs.
        let reach = self.reach() + 2;
        for sheet in 0..grid.sheets().count() {
            let on_map = grid.sheet_on_map(sheet);
            let (cells, shift) = (grid.sheet_region(sheet), grid.sheets().shift(sheet));
            let areas = changed.iter().map(|area| area.grown_within(reach, on_map));
            let mut previous = None;
            for area in areas.filter(|area| !area.is_empty()) {
                let [first, last] = [area.origin(), area.origin() + area.size() - 1]
                    .map(|cell| cell.div_euclid(side));
                if previous.replace([first, last]) != Some([first, last]) {
                    let tile =
                        |at: IVec2| Region::rectangle(at * side + shift, side).intersection(cells);
                    tiles.extend(block(first, last - first + 1).map(tile));
                }
            }
        }
        tiles.sort_unstable_by_key(|tile| (tile.origin().y, tile.origin().x));
        tiles.dedup();
        tiles
    }

    /// Calls `visit` with each cell of the view that `tile` owns, and with the copies of those
    /// cells.
    #[inline]
    fn visit_tile(self, tile: Region, mut visit: impl FnMut(IVec2, ViewCell, Option<FreeSpace>)) {
        let (grid, split, access) = (self.grid, self.view.split, self.view.access(self.grid));
        let (corner, size) = (tile.origin(), tile.size());
        let first = corner - self.reach();
        let barriers = access.barriers(first, size + 2 * self.reach());
        let costs = self.highest_costs(corner);
        let (radius, mut near) = (self.radius * split as f32, SmallVec::<[Segment; 8]>::new());
        for cell in block(corner, size).filter(|&cell| grid.owner_of(cell) == cell) {
            let (footing, copies) = (access.footing(cell), grid.copies_of(cell));
            let owner = grid.owner_at(grid.index(cell).unwrap_or_default());
            let cost = match footing {
                Footing::Partial(_) => costs(cell - corner).max(grid.cost(cell)),
                _ => costs(cell - corner),
            };
            near.clear();
            if !matches!(footing, Footing::None) {
                let (offset, reach) = (
                    (cell - first).as_vec2(),
                    self.radius + MARGIN + HALF_DIAGONAL,
                );
                for barrier in barriers
                    .iter()
                    .map(|barrier| barrier.map(|end| end - offset))
                {
                    if barrier.may_touch(Segment::new(CENTRE, CENTRE), reach)
                        && barrier.is_within(reach, CENTRE)
                    {
                        near.push(barrier);
                    }
                }
            }
            for part in block(IVec2::ZERO, IVec2::splat(split)) {
                let is_floor = |point: Vec2| match footing {
                    Footing::None => false,
                    Footing::Partial(outline) => {
                        outline.covers((part.as_vec2() + point) / split as f32)
                    }
                    Footing::Whole => true,
                };
                let own = near
                    .iter()
                    .map(|barrier| barrier.map(|end| end * split as f32 - part.as_vec2()));
                let own =
                    SmallVec::from_iter(own.filter(|barrier| {
                        barrier.is_within(radius + MARGIN + HALF_DIAGONAL, CENTRE)
                    }));
                let space = (!own.is_empty()).then(|| FreeSpace::find(own, radius, is_floor));
                let is_open = space
                    .as_ref()
                    .map_or_else(|| is_floor(CENTRE), FreeSpace::is_open);
                let result = ViewCell {
                    cost: if is_open { cost } else { f32::INFINITY },
                    owner,
                };
                copies
                    .iter()
                    .for_each(|&copy| visit(copy * split + part, result, space.clone()));
                visit(cell * split + part, result, space);
            }
        }
    }

    /// Returns how many cells of the grid away a barrier can matter.
    fn reach(self) -> i32 {
        (self.radius + MARGIN + HALF_DIAGONAL - 0.5).ceil() as i32
    }

    /// Returns a function that gives the highest cost under a body, for each cell of a tile.
    fn highest_costs(self, corner: IVec2) -> impl Fn(IVec2) -> f32 {
        let (access, reach) = (self.view.access(self.grid), (self.radius + 0.5) as i32);
        let (side, mut costs) = (TILE_SIDE + 2 * reach, Vec::new());
        if !self.grid.is_uniform() || access.walls != WallRule::AllSolid {
            costs.extend(
                block(corner - reach, IVec2::splat(side))
                    .map(|cell| access.cost(cell).unwrap_or(0.0)),
            );
            sliding_max(&mut costs, 2 * reach as usize + 1, 1);
            sliding_max(&mut costs, 2 * reach as usize + 1, side as usize);
        }
        move |at| {
            costs
                .get((at.y * side + at.x) as usize)
                .copied()
                .unwrap_or(1.0)
        }
    }
}
