//! Indexes a grid's links by the cells at their ends.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::grid::Grid;
use crate::grid::moves::{Cost, UNREACHED, to_cost};

/// Maps a cell to the other end and the cost of each of its links.
type Ends = FxHashMap<usize, SmallVec<[(usize, Cost); 1]>>;

pub(crate) struct LinkTable {
    /// This has one bit per cell, which saves most cells a hash look-up.
    is_end: Vec<u64>,
    exits: Ends,
    entries: Ends,
    /// This lists the start, the end and the cost of each link.
    pub all: Vec<(usize, usize, Cost)>,
    pub cheapest: Cost,
    pub costliest: Cost,
    pub version: u64,
}

impl LinkTable {
    /// Returns `None` if the grid has no links.
    pub fn of(grid: &Grid) -> Option<Self> {
        // Every link costs at least one unit, or a mover that follows a field could loop forever.
        let links = grid.links().filter_map(|(from, to, cost)| {
            Some((grid.index(from)?, grid.index(to)?, to_cost(cost).max(1)))
        });
        let all = Some(Vec::from_iter(links)).filter(|all| !all.is_empty())?;
        let (mut exits, mut entries) = (Ends::default(), Ends::default());
        let (mut is_end, mut cheapest, mut costliest) =
            (vec![0; grid.solids().len().div_ceil(64)], UNREACHED, 0);
        for &(from, to, cost) in &all {
            exits.entry(from).or_default().push((to, cost));
            entries.entry(to).or_default().push((from, cost));
            [from, to]
                .into_iter()
                .for_each(|end| is_end[end / 64] |= 1 << (end % 64));
            (cheapest, costliest) = (cheapest.min(cost), costliest.max(cost));
        }
        Some(Self {
            is_end,
            exits,
            entries,
            all,
            cheapest,
            costliest,
            version: grid.links_version(),
        })
    }

    /// Returns the other ends of the links that leave `index`, or with `backward` that lead to it.
    #[inline(always)]
    pub fn at(&self, index: usize, backward: bool) -> &[(usize, Cost)] {
        if self.is_end[index / 64] >> (index % 64) & 1 == 0 {
            return &[];
        }
        let ends = if backward { &self.entries } else { &self.exits };
        ends.get(&index).map_or(&[], |ends| ends)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.is_end.as_slice()) + 5 * size_of_val(self.all.as_slice())
    }
}
