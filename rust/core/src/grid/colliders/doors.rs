//! Opens one line of cells through each gap that holds no whole cell, so that navigators can use
//! it.
//!
//! Every cell with an outline and floor at its centre is opened first. The cells are then closed
//! again, those nearest to a wall first, unless that would cut a path.

use crate::grid::WallRule;
use glam::{IVec2, Vec2};

use super::floors::{PreviousGrid, SIDES, is_chokepoint};
use crate::grid::{Access, CellTable, Grid, Segment, block};

const CENTRE: Vec2 = Vec2::splat(0.5);
/// A gap is opened if it is at least this many cells wide.
const MIN_WIDTH: f32 = 0.98;
/// A navigator's path keeps at least this many cells from a wall.
const MIN_CLEARANCE: f32 = 0.02;

struct Doors<'a> {
    grid: &'a mut Grid,
    /// For each cell that may be opened, one bit for each of [`SIDES`] that a wall hides from its
    /// centre.
    walls: CellTable<u8>,
}

pub fn open_doors(grid: &mut Grid, previous: Option<PreviousGrid>) {
    let (mut walls, mut candidates) = (CellTable::default(), Vec::new());
    for (index, outline) in grid
        .outlines
        .iter()
        .filter(|(_, outline)| outline.covers(CENTRE))
    {
        let cell = grid.cell_at(index);
        let is_hidden = |side: usize| {
            outline.is_crossed_by(Segment::new(CENTRE, CENTRE + SIDES[side].as_vec2()))
        };
        let hidden = (0..4).fold(0, |bits, side| bits | u8::from(is_hidden(side)) << side);
        walls.set(index, Some(hidden));
        let distances = outline
            .edges
            .iter()
            .map(|edge| edge.offset_to(CENTRE).length());
        let clearance = distances.fold(f32::INFINITY, f32::min);
        let would_leak =
            (0..4).any(|side| hidden >> side & 1 == 1 && !grid.is_solid(cell + SIDES[side]));
        if clearance >= MIN_CLEARANCE && !would_leak && grid.owner_of(cell) == cell {
            candidates.push((clearance, cell));
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut cells, mut kept) = (Vec::new(), Vec::new());
    for (_, cell) in candidates {
        let (on_map, ground) = (
            grid.sheets().on_map(cell),
            grid.height_at(grid.index_unchecked(cell)).ground,
        );
        match previous.and_then(|previous| previous.stays_open(on_map, ground)) {
            None => cells.push(cell),
            Some(is_open) => kept.extend(is_open.then_some(cell)),
        }
    }
    let mut doors = Doors { grid, walls };
    cells
        .iter()
        .chain(&kept)
        .for_each(|&cell| doors.set_solid(cell, false));
    doors.close_unneeded(&mut cells);
    for &cell in &cells {
        if !SIDES
            .into_iter()
            .all(|side| doors.has_room_toward(cell, side))
        {
            doors.set_solid(cell, true);
        }
    }
    doors.close_unneeded(&mut cells);
    for cell in cells.into_iter().chain(kept) {
        let grid = &mut *doors.grid;
        for cell in grid.copies_of(cell).into_iter().chain([cell]) {
            grid.special.store(grid.index_unchecked(cell), (None, None));
        }
    }
}

impl Doors<'_> {
    fn set_solid(&mut self, cell: IVec2, solid: bool) {
        for cell in self.grid.copies_of(cell).into_iter().chain([cell]) {
            let index = self.grid.index_unchecked(cell);
            self.grid.solid[index] = solid;
        }
    }

    #[inline]
    fn joins(&self, from: IVec2, to: IVec2) -> bool {
        let side = SIDES
            .iter()
            .position(|&side| side == to - from)
            .unwrap_or_default();
        let passes = |cell: IVec2, side: usize| {
            let hidden = || {
                self.walls
                    .get(self.grid.index_unchecked(cell))
                    .copied()
                    .unwrap_or(0)
            };
            !self.grid.is_solid(cell) && hidden() >> side & 1 == 0
        };
        passes(from, side) && passes(to, side ^ 2)
    }

    /// Closes each of `cells` that no path needs, and takes it off the list.
    fn close_unneeded(&mut self, cells: &mut Vec<IVec2>) {
        let (mut is_needed, mut waiting) = (CellTable::default(), Vec::new());
        for &first in cells.iter() {
            waiting.push(first);
            while let Some(cell) = waiting.pop() {
                if self.grid.is_solid(cell) {
                    continue;
                } else if is_chokepoint(cell, |from, to| self.joins(from, to)) {
                    is_needed.set(self.grid.index_unchecked(cell), Some(()));
                    continue;
                }
                self.set_solid(cell, true);
                let around = block(cell - 1, IVec2::splat(3)).map(|next| self.grid.owner_of(next));
                waiting.extend(
                    around.filter(|&next| is_needed.contains(self.grid.index_unchecked(next))),
                );
            }
        }
        cells.retain(|&cell| !self.grid.is_solid(cell));
    }

    /// Returns whether the step toward `side` is safe. It is unless it leads to an open cell
    /// through a wall, or through a gap that is narrower than a cell.
    fn has_room_toward(&self, cell: IVec2, side: IVec2) -> bool {
        if self.grid.is_solid(cell + side) {
            return true;
        }
        let access = Access {
            grid: self.grid,
            layers: 1,
            walls: WallRule::AllSolid,
        };
        let barriers = access.barriers(cell - 2, IVec2::splat(5));
        let step = Segment::new(CENTRE + 2.0, CENTRE + 2.0 + side.as_vec2());
        // A gap is narrowest between the end of one barrier and the nearest point of another.
        let is_narrow = |end: Vec2| {
            let across = |other: &Segment| Segment::new(end, end - other.offset_to(end));
            (barriers.iter().map(across))
                .any(|gap| gap.along().length() < MIN_WIDTH && gap.crossing(step).is_some())
        };
        self.joins(cell, cell + side)
            && !barriers
                .iter()
                .any(|barrier| is_narrow(barrier.from) || is_narrow(barrier.to))
    }
}
