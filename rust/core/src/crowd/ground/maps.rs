//! A world's copy of its grid, and a map of it for each passage that is in use.

use glam::{Affine2, DVec2, IVec2};

use super::passages::Passage;
use super::wall_map::WallMap;
use crate::grid::{Grid, Revision, block};

pub struct GroundMaps {
    /// The first is the plain one, which holds the whole copy.
    maps: Vec<(Passage, WallMap)>,
    copied: Revision,
    placement: (Affine2, DVec2),
}

impl GroundMaps {
    pub fn new(grid: &Grid) -> Self {
        let mut ground = Self {
            maps: vec![(Passage::PLAIN, WallMap::new(grid.clone(), IVec2::ONE))],
            copied: grid.revision(),
            placement: Default::default(),
        };
        ground.prepare(Passage::SIGHT);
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
        self.map(Passage::SIGHT)
    }

    #[inline]
    pub fn map(&self, passage: Passage) -> &WallMap {
        self.at(self.index_of(passage))
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> &WallMap {
        &self.maps[index].1
    }

    /// That of the plain map, for a passage that has not been prepared.
    #[inline]
    pub fn index_of(&self, passage: Passage) -> usize {
        self.find(self.simplified(passage)).unwrap_or(0)
    }

    fn simplified(&self, passage: Passage) -> Passage {
        passage.simplified(&self.plain().grid)
    }

    /// Has the maps that a body walks on and plans by.
    pub fn prepare_body(&mut self, body: Passage) {
        self.prepare(body);
        self.prepare(body.planning());
    }

    fn prepare(&mut self, passage: Passage) {
        let passage = self.simplified(passage);
        if self.find(passage).is_none() {
            let mut map = derive(&self.plain().grid, passage);
            map.place(self.placement.0, self.placement.1);
            self.maps.push((passage, map));
        }
    }

    /// Drops the maps that none of `bodies` needs. Indices change.
    pub fn keep_only(&mut self, bodies: impl Iterator<Item = Passage>) {
        if self.maps.len() == 1 {
            return;
        }
        let mut used = smallvec::SmallVec::<[_; 8]>::from_slice(&[Passage::PLAIN]);
        let passages = bodies.flat_map(|body| [body, body.planning()]);
        for passage in passages.chain([Passage::SIGHT]) {
            let passage = self.simplified(passage);
            if !used.contains(&passage) {
                used.push(passage);
            }
        }
        self.maps.retain(|(passage, _)| used.contains(passage));
    }

    /// Copies what was edited in `grid`. It must then be placed again. Returns, for each map, the
    /// indices of the cells that were open and are solid now.
    pub fn catch_up(&mut self, grid: &Grid) -> Vec<Vec<usize>> {
        if self.is_copy_of(grid) {
            return Vec::new();
        }
        let edits: Option<Vec<_>> = grid.edits_since(self.copied).map(Iterator::collect);
        self.copied = grid.revision();
        let update = |(passage, map): &mut (Passage, WallMap)| match (&edits, *passage) {
            (None, Passage::PLAIN) => map.replace(WallMap::new(grid.clone(), IVec2::ONE)),
            (None, _) => map.replace(derive(grid, *passage)),
            (Some(edits), Passage::PLAIN) => (edits.iter().filter_map(|&cell| grid.index(cell)))
                .filter(|&index| map.edit(index, |copy| copy.copy_cell(grid, grid.cell_at(index))))
                .collect(),
            (Some(edits), _) => (edits.iter())
                .flat_map(|&cell| patch(map, grid, *passage, cell))
                .collect(),
        };
        let new_walls = self.maps.iter_mut().map(update).collect();
        self.prepare(Passage::SIGHT);
        new_walls
    }

    /// Lays the grid in local coordinates that have their zero at `origin`.
    pub fn place(&mut self, cell_to_world: Affine2, origin: DVec2) {
        self.placement = (cell_to_world, origin);
        (self.maps.iter_mut()).for_each(|(_, map)| map.place(cell_to_world, origin));
    }

    #[inline]
    fn find(&self, passage: Passage) -> Option<usize> {
        self.maps.iter().position(|(own, _)| *own == passage)
    }
}

fn derive(grid: &Grid, passage: Passage) -> WallMap {
    let region = grid.region();
    let mut derived = Grid::new(region);
    for (at, cell) in (region.cells()).zip(passage.cells(grid, region.origin(), region.size())) {
        // Both values came from a grid.
        let _ = (
            derived.set_solid(at, cell.is_solid),
            derived.set_cost(at, cell.cost),
        );
    }
    WallMap::new(derived, passage.size())
}

/// Renews the cells from which a body covers `edited`. Returns the new walls among them.
fn patch(map: &mut WallMap, grid: &Grid, passage: Passage, edited: IVec2) -> Vec<usize> {
    let (first, extent) = (passage.first_covering(edited), passage.size());
    let cells = block(first, extent).zip(passage.cells(grid, first, extent));
    let new_walls = cells.filter_map(|(at, cell)| {
        let index = grid.index(at)?;
        let change = |own: &mut Grid| {
            _ = (
                own.set_solid(at, cell.is_solid),
                own.set_cost(at, cell.cost),
            )
        };
        map.edit(index, change).then_some(index)
    });
    new_walls.collect()
}
