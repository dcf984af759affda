//! Tracks which cells are connected while walls are added and removed.

use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Grid;
use super::moves::{Directions, STEPS, each, has};

const WALL: u32 = 0;

/// The connected areas of a grid. Each open cell has a label, and a union-find forest joins the
/// labels that belong to one area.
#[derive(Clone)]
pub(crate) struct Areas {
    labels: Vec<u32>,
    parents: Vec<u32>,
    ranks: Vec<u8>,
    /// The index offsets from a cell to its neighbours.
    offsets: Vec<isize>,
}

impl Areas {
    /// Labels the open cells. They connect in `directions`, which must include the four straight
    /// ones.
    pub fn new(solids: &[bool], stride: usize, directions: Directions) -> Self {
        let mut areas = Self::of_walls(solids.len(), stride, directions);
        let [left, right] = [6, 7].map(|up| usize::from(has(directions, up)));
        let mut start = 0;
        for run in solids.split(|solid| *solid) {
            if !run.is_empty() {
                let above = start - stride - left..start - stride + run.len() + right;
                let label = areas.join_all(above);
                areas.labels[start..][..run.len()].fill(label);
            }
            start += run.len() + 1;
        }
        areas
    }

    /// Labels the open cells of a grid that also has walls between cells. `joins` tells whether a cell
    /// connects to the one before it along x and along y. The result cannot be edited.
    pub fn with_thin_walls(
        solids: &[bool],
        stride: usize,
        joins: impl Fn(usize) -> [bool; 2],
    ) -> Self {
        let mut areas = Self::of_walls(solids.len(), stride, 0);
        for index in (0..solids.len()).filter(|&index| !solids[index]) {
            let before = [index - 1, index - stride].into_iter().zip(joins(index));
            areas.labels[index] =
                areas.join_all(before.filter_map(|(cell, joins)| joins.then_some(cell)));
        }
        areas
    }

    fn of_walls(cells: usize, stride: usize, directions: Directions) -> Self {
        let offset = |way: usize| STEPS[way].y as isize * stride as isize + STEPS[way].x as isize;
        Self {
            labels: vec![WALL; cells],
            parents: vec![WALL],
            ranks: vec![0],
            offsets: each(directions).map(offset).collect(),
        }
    }

    /// Returns a number that all cells of one area share, or `None` for a wall.
    pub fn area(&self, index: usize) -> Option<u32> {
        let label = self.labels[index];
        (label != WALL).then(|| self.root(label))
    }

    pub fn bytes(&self) -> usize {
        (self.labels.len() + self.parents.capacity()) * size_of::<u32>() + self.ranks.capacity()
    }

    /// Returns whether edits have left so many unused labels that a rebuild is worthwhile.
    pub fn is_cluttered(&self) -> bool {
        self.parents.len() > self.labels.len()
    }

    /// Applies one edit and returns the number of cells that it visited.
    pub fn set(&mut self, index: usize, solid: bool) -> usize {
        match (self.labels[index], solid) {
            (WALL, false) => {
                self.labels[index] = self.join_all(self.touching(index).into_iter());
                1
            }
            (WALL, true) | (_, false) => 0,
            (_, true) => self.close(index),
        }
    }

    /// Adds a wall, which may split an area. A flood fill with a new label starts at each
    /// neighbour, and the fills take turns until the remaining ones have all met. The work is
    /// therefore bounded by the size of the smaller parts, or by the detour round the wall.
    fn close(&mut self, index: usize) -> usize {
        let old = std::mem::replace(&mut self.labels[index], WALL);
        if self.is_bypassed(index) {
            return 1;
        }
        let first_new = self.parents.len() as u32;
        let mut floods = Vec::new();
        for side in self.touching(index) {
            self.labels[side] = self.new_label();
            floods.push((self.labels[side], VecDeque::from([side])));
        }
        let mut visited = 0;
        while let Some(&(first, _)) = floods.first() {
            let root = self.root(first);
            if floods.iter().all(|(label, _)| self.root(*label) == root) {
                self.join(first, old);
                break;
            }
            floods.retain_mut(|(label, frontier)| {
                let Some(cell) = frontier.pop_front() else {
                    return false;
                };
                visited += 1;
                for side in 0..self.offsets.len() {
                    let next = cell.wrapping_add_signed(self.offsets[side]);
                    match self.labels[next] {
                        WALL => {}
                        other if other >= first_new => self.join(*label, other),
                        _ => {
                            self.labels[next] = *label;
                            frontier.push_back(next);
                        }
                    }
                }
                true
            });
        }
        visited
    }

    /// Returns whether the open sides of a cell connect around its corners. Most new walls are like that,
    /// and need no flood fill. It is known only for four directions.
    fn is_bypassed(&self, index: usize) -> bool {
        let &[a, b, c, d] = &self.offsets[..] else {
            return false;
        };
        let is_open = |offset: isize| self.labels[index.wrapping_add_signed(offset)] != WALL;
        let pairs = [(a, b), (a, c), (a, d), (b, c), (b, d), (c, d)];
        let is_corner = |&(one, other): &(isize, isize)| {
            one + other != 0 && is_open(one) && is_open(other) && is_open(one + other)
        };
        pairs.into_iter().filter(is_corner).count() + 1 >= self.touching(index).len()
    }

    fn touching(&self, index: usize) -> SmallVec<[usize; 8]> {
        let cells = self.offsets.iter().map(|by| index.wrapping_add_signed(*by));
        cells.filter(|cell| self.labels[*cell] != WALL).collect()
    }

    /// Joins the areas of `cells` and returns a label of the result. The label is new if all the
    /// cells are walls.
    fn join_all(&mut self, cells: impl Iterator<Item = usize>) -> u32 {
        let mut last = WALL;
        for cell in cells {
            let label = self.labels[cell];
            if label != WALL && label != last {
                if last != WALL {
                    self.join(last, label);
                }
                last = label;
            }
        }
        if last == WALL { self.new_label() } else { last }
    }

    fn new_label(&mut self) -> u32 {
        let label = self.parents.len() as u32;
        self.parents.push(label);
        self.ranks.push(0);
        label
    }

    fn root(&self, mut label: u32) -> u32 {
        while self.parents[label as usize] != label {
            label = self.parents[label as usize];
        }
        label
    }

    fn join(&mut self, one: u32, other: u32) {
        let mut roots = [one, other].map(|label| self.root(label) as usize);
        roots.sort_by_key(|root| self.ranks[*root]);
        let [low, high] = roots;
        if low != high {
            self.parents[low] = high as u32;
            self.ranks[high] += u8::from(self.ranks[low] == self.ranks[high]);
        }
    }
}

/// Says which [`Areas`] are one area, because a seam joins them.
#[derive(Clone)]
pub(crate) struct JoinedAreas(FxHashMap<u32, u32>);

impl JoinedAreas {
    /// Also joins the areas at the two ends of each of `links`.
    pub fn new(grid: &Grid, areas: &Areas, links: impl Iterator<Item = [IVec2; 2]>) -> Self {
        let mut joined = Self(FxHashMap::default());
        for ends in grid
            .shared_cells()
            .map(|cell| [cell, grid.owner_of(cell)])
            .chain(links)
        {
            if let [Some(one), Some(other)] = ends.map(|cell| joined.area(areas, grid.index(cell)?))
                && one != other
            {
                joined.0.insert(one.max(other), one.min(other));
            }
        }
        joined
    }

    /// Returns a number that all connected cells share, or `None` for a wall.
    #[inline]
    pub fn area(&self, areas: &Areas, index: usize) -> Option<u32> {
        std::iter::successors(areas.area(index), |area| self.0.get(area).copied()).last()
    }
}
