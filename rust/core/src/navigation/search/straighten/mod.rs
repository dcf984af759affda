//! Of the paths that cost the same, choosing one that keeps near straight lines.
//!
//! A search tends to take all its steps in one direction before any in the next, which makes a V
//! or an L. Within a stretch that uses only two directions, the steps can be taken in any order
//! that walls, costs and actors allow. Reordering them afterwards leaves the search as it was, and
//! the path as cheap.

mod stretch;

use glam::IVec2;

use crate::grid::moves::Cost;
use crate::navigation::rounding::Rounding;
use crate::navigation::terrain::Ground;
use stretch::{Stretch, StretchTables};

/// A path of up to this many cells is straightened in full, whatever that takes.
pub(crate) const SHORT_PATH: usize = 128;
/// In a longer path that has to be found quickly, a stretch of fewer steps is left as it is.
const WIDE_STRETCH: usize = 96;
/// So many cells can be looked at in a small part of the time that a search takes to expand one.
const LOOKS_PER_EXPANSION: usize = 2;
/// How many cells may be looked at for a mover's first path, which it may keep to the end.
const FIRST_PATH_EFFORT: usize = 1 << 16;
/// How many cells are straightened in full on a mover's later paths. It will soon plan again.
const NEXT_CELLS: usize = 48;

/// How one path is to be straightened. All but `rounding` concern only long paths, for which
/// straightening in full would take several times as long as the search.
#[derive(Clone, Copy)]
pub(crate) struct Straightening {
    /// For the line that leaves the first cell.
    rounding: Rounding,
    /// Whether only the stretches that make a wide bend in the whole path are straightened.
    is_hurried: bool,
    /// How many cells may be looked at to find ways round what blocks a line.
    effort: usize,
    /// So many of the first cells are then straightened in full.
    head: usize,
}

impl Straightening {
    /// For a path whose search expanded so many cells.
    pub fn after(expanded: u64) -> Self {
        Self {
            rounding: Rounding::NEAREST,
            is_hurried: true,
            effort: expanded as usize * LOOKS_PER_EXPANSION,
            head: 0,
        }
    }

    /// For a path that a mover is about to walk, after `earlier` others to the same end or target.
    pub fn for_walk(earlier: u32) -> Self {
        match earlier {
            0 => Self {
                effort: FIRST_PATH_EFFORT,
                ..Self::in_full(Rounding::NEAREST)
            },
            _ => Self {
                rounding: Rounding::varied(earlier),
                head: NEXT_CELLS,
                ..Self::after(0)
            },
        }
    }

    fn in_full(rounding: Rounding) -> Self {
        Self {
            rounding,
            is_hurried: false,
            effort: usize::MAX,
            head: 0,
        }
    }

    /// Reorders the steps of a path, at no higher cost. `toll` is what entering a cell costs on top
    /// of its own cost.
    pub fn apply(self, ground: &Ground, cells: &mut [IVec2], toll: impl Fn(usize) -> Cost) {
        let head = match cells.len() <= SHORT_PATH {
            true => cells.len(),
            false => {
                self.redraw_stretches(ground, cells, &toll);
                self.head
            }
        };
        Self::in_full(self.rounding).redraw_stretches(ground, &mut cells[..head], &toll);
    }

    fn redraw_stretches(self, ground: &Ground, cells: &mut [IVec2], toll: impl Fn(usize) -> Cost) {
        let (mut start, mut tables) = (0, StretchTables::with_effort(self.effort));
        let mut rounding = self.rounding;
        let shortest = match self.is_hurried {
            // Jump point search skips most cells, so even reading them all would be felt.
            true if ground.is_regular() => WIDE_STRETCH.max(cells.len() / 2),
            true => WIDE_STRETCH,
            false => 2,
        };
        while start + shortest < cells.len() {
            let rest = &mut cells[start..];
            // A path that doubles back is no stretch, and this tells without reading every cell.
            if self.is_hurried && fewest_steps(ground, rest[shortest] - rest[0]) < shortest {
                start += shortest / 8;
                continue;
            }
            let length = stretch_length(ground, rest.iter().copied());
            let is_last = length + 1 == rest.len();
            let part = &mut rest[..=length];
            if length >= shortest
                && let Some(mut stretch) = Stretch::of(ground, part, &toll, &mut tables)
            {
                stretch.redraw(0, length, rounding);
                stretch.write_to(part);
            }
            // Its last straight leg may be reordered again with the steps that follow.
            start += last_turn(part).filter(|_| !is_last).unwrap_or(length);
            rounding = Rounding::NEAREST;
        }
    }
}

/// How many of the first steps of a path go in only two directions. A link is a stretch by itself.
pub(crate) fn stretch_length(ground: &Ground, mut cells: impl Iterator<Item = IVec2>) -> usize {
    let Some(mut from) = cells.next() else {
        return 0;
    };
    let (mut directions, mut length) = (0_u16, 0);
    for to in cells {
        if ground.is_link(from, to) {
            return length.max(1);
        }
        let step = to - from;
        directions |= 1 << (4 + step.x + 3 * step.y);
        let but_one = directions & (directions - 1);
        if but_one & but_one.wrapping_sub(1) != 0 {
            break;
        }
        (from, length) = (to, length + 1);
    }
    length
}

/// The place of the last cell at which a path changes direction.
pub(crate) fn last_turn(cells: &[IVec2]) -> Option<usize> {
    let turns = |three: &[IVec2]| three[1] - three[0] != three[2] - three[1];
    Some(cells.windows(3).rposition(turns)? + 1)
}

fn fewest_steps(ground: &Ground, offset: IVec2) -> usize {
    match ground.has_four_ways() {
        true => offset.abs().element_sum() as usize,
        false => ground.grid.lattice().ring(offset) as usize,
    }
}
