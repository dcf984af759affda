//! Stores the floors of every cell and finds the steps between them.

use std::ops::Range;

use glam::IVec2;

use super::rules::WalkLimits;
use crate::grid::{Grid, Region};

pub const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A place to stand in one cell.
#[derive(Clone, Copy)]
pub struct Floor {
    /// The height at the cell's centre.
    pub height: f32,
    /// The lowest and the highest point that slopes and steps lead to within the cell.
    pub low: f32,
    pub high: f32,
    /// Whether the floor is under the surface of a mesh, where it may be inside a solid object.
    pub is_covered: bool,
    /// Whether the floor stands above the ground around it and cannot be reached from there.
    pub is_roof: bool,
    /// The index of its outline, if it is a partial floor.
    pub outline: Option<u32>,
}

impl Floor {
    pub fn new(height: f32, low: f32, high: f32) -> Self {
        Self {
            height,
            low,
            high,
            is_covered: false,
            is_roof: false,
            outline: None,
        }
    }

    /// Returns the heights between which nothing may be in the way. A cell at the side of a stairwell
    /// also holds a part of the flight, so the headroom counts from no higher than the middle.
    #[inline]
    pub fn room_for_body(&self, limits: &WalkLimits) -> (f32, f32) {
        let base = self.height.min(self.low.midpoint(self.high));
        (self.high + limits.step, base + limits.headroom)
    }

    #[inline]
    pub fn leads_to(&self, other: &Self, limits: &WalkLimits) -> bool {
        (self.low - other.high <= limits.step)
            & (other.low - self.high <= limits.step)
            & ((self.height - other.height).abs() <= limits.rise_over_cell)
            & (self.is_roof == other.is_roof)
    }
}

/// An island is a set of floors that are connected by walking.
pub struct Islands {
    pub of_floor: Vec<u32>,
    pub sizes: Vec<u64>,
    /// For each floor, one bit for each of [`SIDES`] on which it leads to another floor.
    pub exits: Vec<u8>,
}

impl Islands {
    /// Merges each island into the one that `joined` returns for it.
    pub fn join(&mut self, joined: impl Fn(usize) -> usize) {
        for island in 0..self.sizes.len() {
            let size = std::mem::take(&mut self.sizes[island]);
            self.sizes[joined(island)] += size;
        }
        (self.of_floor.iter_mut()).for_each(|island| *island = joined(*island as usize) as u32);
    }
}

pub const ALL_SIDES: u8 = 0b1111;

/// The floors of all cells. Cells are numbered row by row from (0, 0).
#[derive(Clone)]
pub struct Floors {
    pub size: IVec2,
    /// The floors in cell order, and from low to high within a cell.
    pub list: Vec<Floor>,
    /// The index in `list` of each cell's first floor, followed by the length of `list`.
    pub starts: Vec<u32>,
}

impl Floors {
    /// Appends `rows` after the last row.
    pub fn append(&mut self, rows: &Self) {
        let before = self.list.len() as u32;
        self.size.y += rows.size.y;
        self.list.extend(&rows.list);
        self.starts
            .extend(rows.starts[1..].iter().map(|start| before + start));
    }

    pub fn cells(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, cell: usize) -> Range<usize> {
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    #[inline]
    pub fn cell_at(&self, at: IVec2) -> Option<usize> {
        let is_inside = at.as_uvec2().cmplt(self.size.as_uvec2()).all();
        is_inside.then(|| at.y as usize * self.size.x as usize + at.x as usize)
    }

    /// Returns the indices of the floors at `at`, which may be outside.
    #[inline]
    pub fn at(&self, at: IVec2) -> Range<usize> {
        self.cell_at(at).map_or(0..0, |cell| self.of(cell))
    }

    #[inline]
    pub fn position(&self, cell: usize) -> IVec2 {
        IVec2::new(cell as i32 % self.size.x, cell as i32 / self.size.x)
    }

    /// Calls `visit` once for each pair of connected floors. Its third argument is the index in
    /// [`SIDES`] of the side on which the second floor lies.
    #[inline]
    pub fn visit_steps(&self, limits: &WalkLimits, mut visit: impl FnMut(usize, usize, usize)) {
        let width = self.size.x as usize;
        for (y, x) in (0..self.size.y as usize).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let cell = y * width + x;
            for (side, is_inside, back) in [(2, x > 0, 1), (3, y > 0, width)] {
                if is_inside {
                    for floor in self.of(cell) {
                        let others = self
                            .of(cell - back)
                            .filter(|&other| self.list[floor].leads_to(&self.list[other], limits));
                        others.for_each(|other| visit(floor, other, side));
                    }
                }
            }
        }
    }

    pub fn islands(&self, limits: &WalkLimits) -> Islands {
        let (mut parents, mut exits) = (
            Vec::from_iter(0..self.list.len() as u32),
            vec![0; self.list.len()],
        );
        self.visit_steps(limits, |floor, other, side| {
            exits[floor] |= 1 << side;
            exits[other] |= 1 << (side - 2);
            if parents[floor] as usize == floor {
                parents[floor] = parents[other];
            } else if parents[floor] != parents[other] {
                unite(&mut parents, floor, other);
            }
        });
        // A parent comes before its child, so it already has its island number.
        let mut sizes = Vec::new();
        for floor in 0..parents.len() {
            let parent = parents[floor] as usize;
            parents[floor] = if parent == floor {
                sizes.len() as u32
            } else {
                parents[parent]
            };
            sizes.extend((parent == floor).then_some(0));
            sizes[parents[floor] as usize] += 1;
        }
        Islands {
            of_floor: parents,
            sizes,
            exits,
        }
    }

    /// Adds floors to their cells, which must be in ascending order.
    pub fn insert(&mut self, new: impl ExactSizeIterator<Item = (usize, Floor)>) {
        let (mut list, mut new) = (
            Vec::with_capacity(self.list.len() + new.len()),
            new.peekable(),
        );
        for cell in self.cells() {
            let (own, start) = (self.of(cell), list.len());
            self.starts[cell] = start as u32;
            list.extend(&self.list[own]);
            while let Some((_, floor)) = new.next_if(|&(other, _)| other == cell) {
                let lower = list[start..].partition_point(|own: &Floor| own.height < floor.height);
                list.insert(start + lower, floor);
            }
        }
        *self.starts.last_mut().expect("the end is always there") = list.len() as u32;
        self.list = list;
    }

    /// Keeps the floors for which `keeps(cell, floor)` is true.
    pub fn retain(&mut self, mut keeps: impl FnMut(usize, usize) -> bool) {
        let mut kept = 0;
        for cell in self.cells() {
            let floors = self.of(cell);
            self.starts[cell] = kept as u32;
            for floor in floors {
                self.list[kept] = self.list[floor];
                kept += usize::from(keeps(cell, floor));
            }
        }
        self.list.truncate(kept);
        *self.starts.last_mut().expect("the end is always there") = kept as u32;
    }
}

/// Joins two sets of a union-find forest. The root of a set is its lowest member.
pub fn unite(parents: &mut [u32], one: usize, other: usize) {
    let [one, other] = [one, other].map(|member| root_of(parents, member));
    parents[one.max(other)] = one.min(other) as u32;
}

pub fn root_of(parents: &mut [u32], mut member: usize) -> usize {
    while parents[member] as usize != member {
        parents[member] = parents[parents[member] as usize];
        member = parents[member] as usize;
    }
    member
}

/// Returns whether closing `at` would separate its neighbours, because they do not connect around its
/// corners. `joins` tells whether a step leads from a cell to one beside it.
pub fn is_chokepoint(at: IVec2, joins: impl Fn(IVec2, IVec2) -> bool) -> bool {
    let is_joined = SIDES.map(|side| joins(at, at + side));
    let has_way_round = |&first: &usize| {
        let sides = [first, (first + 1) % 4];
        let corner = at + SIDES[sides[0]] + SIDES[sides[1]];
        (sides.into_iter()).all(|side| is_joined[side] && joins(at + SIDES[side], corner))
    };
    is_joined.into_iter().filter(|&is_joined| is_joined).count()
        > (0..4).filter(has_way_round).count() + 1
}

/// The existing grid, which is consulted when only a part of it is read again.
#[derive(Clone, Copy)]
pub struct PreviousGrid<'a> {
    pub grid: &'a Grid,
    /// The cells that are being read.
    pub region: Region,
    /// The cells among them that may have changed.
    pub part: Region,
}

impl PreviousGrid<'_> {
    /// Returns whether the cell at `at` borders on cells of the grid that are not being read.
    pub fn is_cut_at(&self, at: IVec2) -> bool {
        let is_unseen = |cell| !self.region.contains(cell) && self.grid.map_region().contains(cell);
        SIDES
            .iter()
            .any(|&side| is_unseen(self.region.origin() + at + side))
    }

    /// Returns whether the floor of `cell` at the height `ground` is open, or `None` if the cell may
    /// change.
    pub fn stays_open(&self, cell: IVec2, ground: f32) -> Option<bool> {
        let is_open = |&own: &IVec2| !self.grid.is_solid(own) && self.grid.height(own) == ground;
        let may_change = self.part.grown_within(1, self.region).contains(cell);
        (!may_change).then(|| self.grid.storeys(cell).iter().any(is_open))
    }

    /// Returns the samples that the existing grid has for a partial floor, if its cell is at the cut.
    pub fn floor_at_cut(&self, at: IVec2, floor: &Floor) -> u64 {
        let sheets = (0..self.grid.sheets().count()).filter(|_| self.is_cut_at(at));
        let indices =
            sheets.filter_map(|sheet| self.grid.index_on(sheet, self.region.origin() + at));
        let same = indices.filter(|&index| self.grid.height_at(index).ground == floor.height);
        same.filter_map(|index| self.grid.outline_at(index))
            .fold(0, |all, outline| all | outline.floor)
    }

    /// Returns the sheets that held `floor` in the existing grid, as bits, and the one that owned it.
    /// A floor counts even if a script has made it solid since.
    pub fn sheets_of(&self, at: IVec2, floor: &Floor, limits: &WalkLimits) -> (u64, Option<usize>) {
        let (mut sheets, mut owner) = (0, None);
        for sheet in 0..self.grid.sheets().count() {
            if let Some(index) = self.grid.index_on(sheet, self.region.origin() + at)
                && self.grid.is_floor_at(index)
                && (self.grid.height_at(index).ground - floor.height).abs() <= limits.step
            {
                (sheets, owner) = (sheets | 1 << sheet, self.grid.owner_at(index).sheet());
            }
        }
        (sheets, owner)
    }
}
