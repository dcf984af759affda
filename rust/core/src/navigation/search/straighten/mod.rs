//! Chooses a path that stays near straight lines, among paths of equal cost.
//!
//! A search tends to take all its steps in one direction before any in the next, which makes a V or
//! an L. A stretch is a part of a path that uses only two directions. Its steps can be taken in any
//! order that walls, costs and actors allow. Reordering them afterwards needs no change to the
//! search, and keeps the path as cheap.

mod stretch;

use glam::IVec2;

use crate::grid::moves::Cost;
use crate::navigation::rounding::Rounding;
use crate::navigation::terrain::Ground;
use stretch::{Stretch, StretchTables};

/// A path of up to this many cells is always straightened in full.
pub(crate) const SHORT_PATH: usize = 128;
/// When only wide bends are straightened, a stretch with fewer steps than this is skipped.
const WIDE_STRETCH: usize = 96;
/// Straightening may check this many cells for each cell that the search expanded. That adds little
/// to the time of the search.
const CHECKS_PER_EXPANSION: usize = 2;
/// Straightening may check this many cells for a mover's first path, which it may follow to the
/// end.
const FIRST_PATH_EFFORT: usize = 1 << 16;
/// On a mover's later paths only this many cells are straightened in full, as it will soon replan.
const NEXT_CELLS: usize = 48;

/// The settings for straightening one path. All but `rounding` apply only to long paths, where
/// straightening in full would take several times as long as the search.
#[derive(Clone, Copy)]
pub(crate) struct Straightening {
    /// This is the rounding of the line that leaves the first cell.
    rounding: Rounding,
    /// Only the stretches that make a wide bend in the whole path are straightened.
    only_wide_bends: bool,
    /// At most this many cells are checked to find ways around obstacles on a line.
    effort: usize,
    /// Afterwards, this many cells at the start are straightened in full.
    head: usize,
}

impl Straightening {
    /// Returns the settings for a path query whose search expanded `expanded` cells.
    pub fn after(expanded: u64) -> Self {
        Self {
            rounding: Rounding::NEAREST,
            only_wide_bends: true,
            effort: expanded as usize * CHECKS_PER_EXPANSION,
            head: 0,
        }
    }

    /// Returns the settings for a path that a mover will walk. `earlier` counts its previous paths
    /// to the same goal or target.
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
            only_wide_bends: false,
            effort: usize::MAX,
            head: 0,
        }
    }

    /// Reorders the steps of a path without raising its cost. `penalty` returns the extra cost of
    /// entering a cell.
    pub fn apply(
        self,
        ground: &Ground,
        cells: &mut [IVec2],
        penalty: impl Fn(usize) -> Cost + Copy,
    ) {
        let head = match cells.len() <= SHORT_PATH {
            true => cells.len(),
            false => {
                self.redraw_stretches(ground, cells, penalty);
                self.head
            }
        };
        Self::in_full(self.rounding).redraw_stretches(ground, &mut cells[..head], penalty);
    }

    fn redraw_stretches(
        self,
        ground: &Ground,
        cells: &mut [IVec2],
        penalty: impl Fn(usize) -> Cost + Copy,
    ) {
        let (mut start, mut tables) = (0, StretchTables::with_effort(self.effort));
        let mut rounding = self.rounding;
        let shortest = match self.only_wide_bends {
            // Jump point search skips most cells, so even reading them all would slow a query down.
            true if ground.is_regular() => WIDE_STRETCH.max(cells.len() / 2),
            true => WIDE_STRETCH,
            false => 2,
        };
        while start + shortest < cells.len() {
            let rest = &mut cells[start..];
            // A part that doubles back is not a stretch. This detects it without reading every
            // cell.
            if self.only_wide_bends && fewest_steps(ground, rest[shortest] - rest[0]) < shortest {
                start += shortest / 8;
                continue;
            }
            let length = stretch_length(ground, rest.iter().copied());
            let is_last = length + 1 == rest.len();
            let part = &mut rest[..=length];
            if length >= shortest
                && let Some(mut stretch) = Stretch::of(ground, part, penalty, &mut tables)
            {
                stretch.redraw(0, length, rounding);
                stretch.write_to(part);
            }
            // The stretch's last straight leg may be reordered again with the steps that follow.
            start += last_turn(part).filter(|_| !is_last).unwrap_or(length);
            rounding = Rounding::NEAREST;
        }
    }
}

/// Counts the steps at the start of a path that use only two directions. A link is its own stretch.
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

/// Returns the index of the last cell at which a path changes direction.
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
