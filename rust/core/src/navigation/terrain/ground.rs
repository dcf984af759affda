//! The view of the grid that searches and fields read.

use glam::IVec2;
use smallvec::SmallVec;

use super::{BitLines, LinkTable, Mover, Tables};
use crate::grid::moves::{Cost, DIAGONAL, Direction, Directions, STEPS, STRAIGHT, each, step_cost};
use crate::grid::{Areas, DiagonalMode, Grid, Lattice, Revision};

static HEXAGONAL_MOVES: [Directions; 256] = {
    let (mut moves, mut open) = ([0; 256], 0);
    while open < 256 {
        moves[open] = open as Directions & Lattice::Hexagonal.sides();
        open += 1;
    }
    moves
};

/// A view of the grid for one kind of mover. Cells are indices into the padded layout.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    /// This grid has the walls and costs that apply to the mover.
    pub grid: &'a Grid,
    pub mover: Mover,
    /// This tells which neighbours of each cell are open.
    pub neighbours: &'a [Directions],
    pub links: Option<&'a LinkTable>,
    /// These are the lengths of a step in the first four directions and in the other four.
    pub lengths: [Cost; 2],
    /// This is the revision of the level's grid. It is `None` when actors count as walls, because
    /// they move too often for results to be cached.
    pub revision: Option<Revision>,
    tables: &'a Tables,
    moves: &'static [Directions; 256],
    offsets: [isize; 8],
}

/// How a mover gets from one cell to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Walk,
    /// It walks across a seam. The value is the offset from the first cell's sheet to the second's,
    /// in rows.
    Seam(i32),
    Link,
}

/// The areas that can be reached from a starting area, which is listed first.
pub(crate) struct Reach<'a> {
    ground: &'a Ground<'a>,
    areas: SmallVec<[u32; 4]>,
}

impl Reach<'_> {
    pub fn has(&self, cell: IVec2) -> bool {
        self.ground
            .area(cell)
            .is_some_and(|area| self.areas.contains(&area))
    }

    /// Returns the starting area, or `None` if the start is a wall.
    pub fn origin(&self) -> Option<u32> {
        self.areas.first().copied()
    }
}

impl<'a> Ground<'a> {
    #[inline]
    pub(super) fn new(
        grid: &'a Grid,
        tables: &'a Tables,
        links: Option<&'a LinkTable>,
        mut mover: Mover,
        revision: Option<Revision>,
    ) -> Self {
        let (moves, diagonal) = match grid.lattice() {
            Lattice::Square => (mover.mode.moves(), DIAGONAL),
            Lattice::Hexagonal => {
                mover.mode = DiagonalMode::Always;
                (&HEXAGONAL_MOVES, STRAIGHT)
            }
        };
        Self {
            grid,
            mover,
            neighbours: &tables.neighbours,
            links,
            lengths: [STRAIGHT, diagonal],
            revision,
            tables,
            moves,
            offsets: grid.offsets(),
        }
    }

    /// Returns the index of `cell`, unless it is solid or outside the grid.
    pub fn open(&self, cell: IVec2) -> Option<usize> {
        let index = self.grid.index(cell)?;
        (!self.grid.solids()[index]).then_some(index)
    }

    pub fn has_four_ways(&self) -> bool {
        self.mover.mode == DiagonalMode::Never
    }

    /// Returns whether the cells are squares that all cost 1, and there are no links.
    pub fn is_regular(&self) -> bool {
        self.grid.is_uniform() && self.links.is_none() && self.grid.lattice() == Lattice::Square
    }

    /// Returns whether every step costs the same, so that counting steps is enough.
    pub fn has_equal_steps(&self) -> bool {
        self.has_four_ways() && self.is_regular()
    }

    /// Returns a lower bound on the cost of any step.
    pub fn cheapest_step(&self) -> Cost {
        let plain = step_cost(self.grid.cost_bounds().0, STRAIGHT);
        self.links.map_or(plain, |links| plain.min(links.cheapest))
    }

    /// Returns the open cells that links lead to from `index`, with the links' costs. With
    /// `backward`, it follows the links that lead to `index` instead.
    #[inline(always)]
    pub fn linked(&self, index: usize, backward: bool) -> impl Iterator<Item = (usize, Cost)> {
        let ends = self
            .links
            .map_or(&[][..], |links| links.at(index, backward));
        ends.iter()
            .copied()
            .filter(|&(end, _)| !self.grid.solids()[end])
    }

    /// Returns the cost of the cheapest step between two open cells, and what kind it is.
    pub fn step_between(&self, from: IVec2, to: IVec2) -> Option<(Cost, Step)> {
        let (start, end) = (self.open(from)?, self.open(to)?);
        let way = each(self.moves(start)).find(|&way| STEPS[way] == to - from);
        let links = self.linked(start, false).filter(|&(exit, _)| exit == end);
        let plain = way.map(|way| (self.entry_cost(end, way), Step::Walk));
        let kind_of = |cost| {
            let sheets = self.grid.sheets();
            let step = sheets.on_map(to) - sheets.on_map(from);
            let way = STEPS
                .iter()
                .position(|&own| own == step)
                .filter(|_| self.grid.has_seams());
            match way.is_some_and(|way| self.entry_cost(end, way) == cost) {
                true => Step::Seam((to - from - step).y),
                false => Step::Link,
            }
        };
        plain
            .into_iter()
            .chain(links.map(|(_, cost)| (cost, kind_of(cost))))
            .min()
    }

    #[inline]
    pub fn kind_of_step(&self, from: IVec2, to: IVec2) -> Step {
        let step = self.links.and_then(|_| self.step_between(from, to));
        step.map_or(Step::Walk, |(_, kind)| kind)
    }

    /// Returns whether the step is a link or crosses a seam, so that no straight line can replace it.
    #[inline]
    pub fn is_link(&self, from: IVec2, to: IVec2) -> bool {
        self.kind_of_step(from, to) != Step::Walk
    }

    /// Returns the steps that may be taken from an open cell.
    #[inline(always)]
    pub fn moves(&self, index: usize) -> Directions {
        self.moves[usize::from(self.neighbours[index])]
    }

    #[inline(always)]
    pub fn step(&self, index: usize, direction: Direction) -> usize {
        index.wrapping_add_signed(self.offsets[direction])
    }

    #[inline(always)]
    pub fn step_back(&self, index: usize, direction: Direction) -> usize {
        index.wrapping_add_signed(-self.offsets[direction])
    }

    /// Returns the cost of stepping onto `index` in `direction`.
    #[inline(always)]
    pub fn entry_cost(&self, index: usize, direction: Direction) -> Cost {
        step_cost(self.grid.cost_at(index), self.lengths[direction / 4 % 2])
    }

    /// Prefetches the data that expanding a cell will read, including the rows around it in
    /// `table`. A search calls this when it queues the cell, and would otherwise spend a fifth of
    /// its time on cache misses.
    #[inline(always)]
    pub fn prefetch<const WEIGHTED: bool, T>(&self, index: usize, table: &[T]) {
        #[inline(always)]
        fn fetch<T>(table: &[T], index: usize) {
            branches::prefetch_read_data::<_, 0>(table.as_ptr().wrapping_add(index));
        }
        fetch(table, index - self.grid.stride());
        fetch(table, index + self.grid.stride());
        fetch(self.neighbours, index);
        if WEIGHTED {
            fetch(self.grid.costs(), index);
        }
    }

    /// Returns the walls as bits, by rows and by columns.
    pub fn lines(&self) -> &'a [BitLines; 2] {
        let (solids, stride) = (self.grid.solids(), self.grid.stride());
        let cuts_corners = self.mover.mode.cuts_corners();
        self.tables.lines[usize::from(cuts_corners)].get_or_init(|| {
            [
                BitLines::rows(solids, stride, cuts_corners),
                BitLines::columns(solids, stride, cuts_corners),
            ]
        })
    }

    /// Returns a number shared by all cells that connect without links, or `None` for a solid cell.
    pub fn area(&self, cell: IVec2) -> Option<u32> {
        self.area_at(self.open(cell)?)
    }

    pub fn area_at(&self, index: usize) -> Option<u32> {
        // In the other modes, two straight steps can replace any diagonal step.
        let through_corners = self.mover.mode == DiagonalMode::Always;
        let directions = if through_corners {
            self.moves[255]
        } else {
            Lattice::Square.sides()
        };
        self.tables.areas[usize::from(through_corners)]
            .get_or_init(|| Areas::new(self.grid.solids(), self.grid.stride(), directions))
            .area(index)
    }

    pub fn reach(&'a self, from: IVec2) -> Reach<'a> {
        let mut areas = SmallVec::from_iter(self.area(from));
        if let Some(links) = self.links {
            let ends = links
                .all
                .iter()
                .filter_map(|&(from, to, _)| self.area_at(from).zip(self.area_at(to)));
            let mut joins = Vec::from_iter(ends.filter(|(from, to)| from != to));
            joins.sort_unstable();
            let (mut seen, mut next) = (rustc_hash::FxHashSet::from_iter(areas.clone()), 0);
            while let Some(&area) = areas.get(next) {
                let leaving = joins[joins.partition_point(|&(from, _)| from < area)..]
                    .iter()
                    .take_while(|&&(from, _)| from == area);
                areas.extend(leaving.map(|&(_, to)| to).filter(|&to| seen.insert(to)));
                next += 1;
            }
        }
        Reach {
            ground: self,
            areas,
        }
    }

    pub fn connects(&self, from: IVec2, to: IVec2) -> bool {
        self.open(to).is_some() && (self.area(from) == self.area(to) || self.reach(from).has(to))
    }
}
