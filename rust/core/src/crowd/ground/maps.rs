//! A world's copy of its grid, and a map of it for each passage that is in use.

use glam::{Affine2, DVec2, IVec2};

use super::footprint::{Footprint, FootprintCell};
use super::wall_map::WallMap;
use crate::grid::{Grid, Region, Revision, block};

/// A cell that is wider than this many radii is split. A field cannot tell the parts of one cell
/// apart, so on such cells a whole stream would squeeze round the very corner of a bend.
const WIDEST_CELL: f32 = 9.0;
/// A cell is split into at most this many each way, and a grid into at most this many cells.
const FINEST_SPLIT: i32 = 4;
const MOST_SPLIT_CELLS: i32 = 1 << 20;

/// What sets one map apart from the others.
#[derive(Clone, Copy, PartialEq)]
struct MapKey {
    footprint: Footprint,
    /// How many of its cells lie along the side of one cell of the grid.
    split: i32,
}

const PLAIN: MapKey = MapKey {
    footprint: Footprint::PLAIN,
    split: 1,
};

pub struct GroundMaps {
    /// The first is the plain one, which holds the whole copy.
    maps: Vec<(MapKey, WallMap)>,
    copied: Revision,
    placement: (Affine2, DVec2),
    finest_split: i32,
}

impl GroundMaps {
    pub fn new(grid: &Grid) -> Self {
        let mut ground = Self {
            maps: vec![(PLAIN, WallMap::new(grid.clone(), IVec2::ONE, 1))],
            copied: grid.revision(),
            placement: Default::default(),
            finest_split: finest_split(grid.region()),
        };
        ground.prepare(Footprint::SIGHT);
        ground
    }

    #[inline]
    pub fn is_copy_of(&self, grid: &Grid) -> bool {
        grid.revision() == self.copied
    }

    #[inline]
    pub fn plain(&self) -> &WallMap {
        &self.maps[0].1
    }

    #[inline]
    pub fn sight(&self) -> &WallMap {
        self.map(Footprint::SIGHT)
    }

    #[inline]
    pub fn map(&self, footprint: Footprint) -> &WallMap {
        self.at(self.index_of(footprint))
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> &WallMap {
        &self.maps[index].1
    }

    /// That of the plain map, for a passage that has not been prepared.
    #[inline]
    pub fn index_of(&self, footprint: Footprint) -> usize {
        self.find(self.key_of(footprint)).unwrap_or(0)
    }

    #[inline]
    fn key_of(&self, footprint: Footprint) -> MapKey {
        let (plain, widest) = (self.plain(), WIDEST_CELL * footprint.radius);
        let split = match plain.cell_size > widest && footprint.width == [1, 1] {
            true => ((plain.cell_size / widest).ceil() as i32).min(self.finest_split),
            false => 1,
        };
        MapKey {
            footprint: footprint.simplified(&plain.grid),
            split,
        }
    }

    /// Has the maps that a body walks on and plans by.
    pub fn prepare_body(&mut self, body: Footprint) {
        self.prepare(body);
        self.prepare(body.planning());
    }

    fn prepare(&mut self, footprint: Footprint) {
        let key = self.key_of(footprint);
        if self.find(key).is_none() {
            let mut map = derive(&self.plain().grid, key);
            map.place(self.placement.0, self.placement.1);
            self.maps.push((key, map));
        }
    }

    /// Drops the maps that none of `bodies` needs. Indices change.
    pub fn keep_only(&mut self, bodies: impl Iterator<Item = Footprint>) {
        if self.maps.len() == 1 {
            return;
        }
        let mut used = smallvec::SmallVec::<[_; 8]>::from_slice(&[PLAIN]);
        let footprints = bodies.flat_map(|body| [body, body.planning()]);
        for key in footprints
            .chain([Footprint::SIGHT])
            .map(|footprint| self.key_of(footprint))
        {
            if !used.contains(&key) {
                used.push(key);
            }
        }
        self.maps.retain(|(key, _)| used.contains(key));
    }

    /// Copies what was edited in `grid`. It must then be placed again. Returns, for each map, the
    /// indices of the cells that were open and are solid now.
    pub fn catch_up(&mut self, grid: &Grid) -> Vec<Vec<usize>> {
        if self.is_copy_of(grid) {
            return Vec::new();
        }
        let edits: Option<Vec<_>> = grid.edits_since(self.copied).map(Iterator::collect);
        (self.copied, self.finest_split) = (grid.revision(), finest_split(grid.region()));
        self.maps.retain(|(key, _)| key.split <= self.finest_split);
        let update = |(key, map): &mut (MapKey, WallMap)| match (&edits, *key == PLAIN) {
            (None, true) => map.replace(WallMap::new(grid.clone(), IVec2::ONE, 1)),
            (None, false) => map.replace(derive(grid, *key)),
            (Some(edits), true) => (edits.iter().filter_map(|&cell| grid.index(cell)))
                .filter(|&index| map.edit(index, |copy| copy.copy_cell(grid, grid.cell_at(index))))
                .collect(),
            (Some(edits), false) => (edits.iter())
                .flat_map(|&cell| patch(map, grid, *key, cell))
                .collect(),
        };
        let new_walls = self.maps.iter_mut().map(update).collect();
        self.prepare(Footprint::SIGHT);
        new_walls
    }

    /// Lays the grid in local coordinates that have their zero at `origin`.
    pub fn place(&mut self, cell_to_world: Affine2, origin: DVec2) {
        self.placement = (cell_to_world, origin);
        (self.maps.iter_mut()).for_each(|(_, map)| map.place(cell_to_world, origin));
    }

    #[inline]
    fn find(&self, key: MapKey) -> Option<usize> {
        self.maps.iter().position(|(own, _)| *own == key)
    }
}

fn finest_split(region: Region) -> i32 {
    let fits = |&split: &i32| {
        split_region(region, split)
            .is_some_and(|fine| fine.size().element_product() <= MOST_SPLIT_CELLS)
    };
    (2..=FINEST_SPLIT).rev().find(fits).unwrap_or(1)
}

fn split_region(region: Region, split: i32) -> Option<Region> {
    Region::new(region.origin() * split, region.size() * split).ok()
}

impl MapKey {
    /// The map's cells that lie in the `extent` cells of `grid` from `first` on.
    fn cells(
        self,
        grid: &Grid,
        first: IVec2,
        extent: IVec2,
    ) -> impl Iterator<Item = (IVec2, FootprintCell)> {
        let whole = block(first, extent).zip(self.footprint.cells(grid, first, extent));
        whole.flat_map(move |(at, cell)| {
            block(at * self.split, IVec2::splat(self.split)).map(move |part| (part, cell))
        })
    }
}

fn derive(grid: &Grid, key: MapKey) -> WallMap {
    let region = grid.region();
    let mut derived = Grid::new(split_region(region, key.split).expect("no finer split is chosen"));
    (key.cells(grid, region.origin(), region.size()))
        .for_each(|(at, cell)| store(&mut derived, at, cell));
    WallMap::new(derived, key.footprint.size(), key.split)
}

/// Renews the cells from which a body covers `edited`. Returns the new walls among them.
fn patch(map: &mut WallMap, grid: &Grid, key: MapKey, edited: IVec2) -> Vec<usize> {
    let cells = key.cells(
        grid,
        key.footprint.first_covering(edited),
        key.footprint.size(),
    );
    let new_walls = cells.filter_map(|(at, cell)| {
        let index = map.grid.index(at)?;
        map.edit(index, |own| store(own, at, cell)).then_some(index)
    });
    new_walls.collect()
}

fn store(grid: &mut Grid, at: IVec2, cell: FootprintCell) {
    // Both values came from a grid.
    _ = (
        grid.set_solid(at, cell.is_solid),
        grid.set_cost(at, cell.cost),
    );
}
