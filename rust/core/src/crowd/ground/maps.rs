//! A world's copy of the grid, with one wall map for each view of the grid that is in use.
//!
//! Comparing the copy with the grid shows which walls are new. That matters because an agent that a
//! new wall covers may leave through new walls only.

use glam::{Affine2, DVec2, IVec2};
use smallvec::{SmallVec, smallvec};

use super::footprint::Footprint;
use super::wall_map::WallMap;
use crate::grid::{Grid, Region, Revision, Tiling, View};

/// A cell that is wider than this many agent radii is subdivided. A flow field has one direction
/// for each cell, so on large cells a whole stream would squeeze around the inner corner of a bend.
const WIDEST_CELL: f32 = 9.0;
/// A cell is subdivided into at most this many parts along each axis.
const MAX_SPLIT: i32 = 4;
/// A subdivided grid has at most this many cells.
const MAX_SPLIT_CELLS: i32 = 1 << 20;

pub struct GroundMaps {
    /// The first is the plain map, which holds the whole copy. The others are derived from it.
    maps: Vec<(View, WallMap)>,
    /// This identifies the grid that was copied. It is `None` for a copy that came from a save.
    source: Option<(Revision, Tiling)>,
    placement: (Affine2, DVec2),
    finest_split: i32,
}

impl GroundMaps {
    pub fn new(grid: &Grid, tiling: Tiling) -> Self {
        Self {
            source: Some((grid.revision(), tiling)),
            ..Self::from_cells(grid.projected_for_crowds(tiling))
        }
    }

    pub fn from_cells(cells: Grid) -> Self {
        let mut ground = Self {
            finest_split: finest_split(cells.region()),
            maps: vec![(View::PLAIN, WallMap::new(cells, View::PLAIN))],
            source: None,
            placement: Default::default(),
        };
        ground.prepare(Footprint::SIGHT);
        ground
    }

    #[inline]
    pub fn is_copy_of(&self, grid: &Grid, tiling: Tiling) -> bool {
        self.source == Some((grid.revision(), tiling))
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

    /// Returns the index of the plain map for a footprint that has not been prepared.
    #[inline]
    pub fn index_of(&self, footprint: Footprint) -> usize {
        self.find(self.view_of(footprint)).unwrap_or(0)
    }

    /// Builds the maps that a body needs for collisions and for pathfinding, unless they exist.
    pub fn prepare_body(&mut self, body: Footprint) {
        self.prepare(body);
        self.prepare(body.planning());
    }

    /// Drops the maps that none of `bodies` needs. This changes the indices of the others.
    pub fn keep_only(&mut self, bodies: impl Iterator<Item = Footprint>) {
        if self.maps.len() == 1 {
            return;
        }
        let mut used: SmallVec<[View; 8]> = smallvec![View::PLAIN];
        let footprints = bodies.flat_map(|body| [body, body.planning()]);
        for footprint in footprints.chain([Footprint::SIGHT]) {
            let view = self.view_of(footprint);
            used.extend((!used.contains(&view)).then_some(view));
        }
        self.maps.retain(|(view, _)| used.contains(view));
    }

    /// Copies the edits of `grid`. Call [`Self::place`] afterwards. For each map, it returns the
    /// indices of the cells that have become solid, in ascending order.
    pub fn catch_up(&mut self, grid: &Grid, tiling: Tiling) -> Vec<Vec<usize>> {
        if self.is_copy_of(grid, tiling) {
            return Vec::new();
        }
        let previous = self.source.replace((grid.revision(), tiling));
        let previous = previous.filter(|&(_, old)| old == tiling);
        let new_walls = match previous.and_then(|(revision, _)| grid.edits_since(revision)) {
            Some(edits) => self.patch(grid, tiling, edits),
            None => self.replace(grid.projected_for_crowds(tiling)),
        };
        self.prepare(Footprint::SIGHT);
        new_walls
    }

    /// Lays the grid out in local coordinates, which have their zero at `origin`.
    pub fn place(&mut self, cell_to_world: Affine2, origin: DVec2) {
        self.placement = (cell_to_world, origin);
        (self.maps.iter_mut()).for_each(|(_, map)| map.place(cell_to_world, origin));
    }

    fn patch(
        &mut self,
        grid: &Grid,
        tiling: Tiling,
        edits: impl Iterator<Item = IVec2>,
    ) -> Vec<Vec<usize>> {
        let mut new_walls = vec![Vec::new(); self.maps.len()];
        let ((_, plain), derived) = self.maps.split_first_mut().expect("the plain map stays");
        let mut edited = Vec::new();
        for tile in edits {
            let cells = tiling.crowd_cells(tile);
            for &cell in &cells[..1 + usize::from(tiling.is_hexagonal())] {
                new_walls[0].extend(plain.edit(cell, |copy| copy.copy_tile(cell, grid, tile)));
                edited.push(cell);
            }
        }
        for ((view, map), new_walls) in derived.iter_mut().zip(&mut new_walls[1..]) {
            for &cell in &edited {
                view.visit_affected(
                    &plain.grid,
                    cell,
                    |_| false,
                    |at, cell| {
                        new_walls.extend(map.edit(at, |own| cell.store(own, at)));
                    },
                );
            }
        }
        new_walls.iter_mut().for_each(|walls| walls.sort_unstable());
        new_walls
    }

    fn replace(&mut self, cells: Grid) -> Vec<Vec<usize>> {
        self.finest_split = finest_split(cells.region());
        self.maps
            .retain(|(view, _)| view.split <= self.finest_split);
        let ((_, plain), derived) = self.maps.split_first_mut().expect("the plain map stays");
        let mut new_walls = vec![plain.replace(WallMap::new(cells, View::PLAIN))];
        for (view, map) in derived {
            new_walls.push(map.replace(derive(plain, *view)));
        }
        new_walls
    }

    #[inline]
    fn view_of(&self, footprint: Footprint) -> View {
        let (plain, widest) = (self.plain(), WIDEST_CELL * footprint.radius);
        let split = match plain.cell_size > widest && footprint.width == [1, 1] {
            true => ((plain.cell_size / widest).ceil() as i32).min(self.finest_split),
            false => 1,
        };
        View {
            split,
            ..footprint.view(&plain.grid)
        }
    }

    fn prepare(&mut self, footprint: Footprint) {
        let view = self.view_of(footprint);
        if self.find(view).is_none() {
            let mut map = derive(self.plain(), view);
            map.place(self.placement.0, self.placement.1);
            self.maps.push((view, map));
        }
    }

    #[inline]
    fn find(&self, view: View) -> Option<usize> {
        self.maps.iter().position(|(own, _)| *own == view)
    }
}

fn finest_split(region: Region) -> i32 {
    let fits = |&split: &i32| {
        let view = View {
            split,
            ..View::PLAIN
        };
        view.region(region)
            .is_some_and(|fine| fine.size().element_product() <= MAX_SPLIT_CELLS)
    };
    (2..=MAX_SPLIT).rev().find(fits).unwrap_or(1)
}

fn derive(plain: &WallMap, view: View) -> WallMap {
    WallMap::new(view.derive(&plain.grid, |_| false), view)
}
