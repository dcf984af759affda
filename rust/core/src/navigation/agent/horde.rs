//! The first steps of one of many agents that share a field with the actors in it.

use glam::IVec2;
use smallvec::SmallVec;

use crate::grid::moves::Cost;
use crate::navigation::field::HordeField;
use crate::navigation::occupancy::Tolls;
use crate::navigation::search::{Quest, Searcher, Verdict};
use crate::navigation::terrain::Ground;

/// The first cells of a path, as a horde needs no more.
pub(super) type Opening = SmallVec<[IVec2; 3]>;

/// For an agent one cell wide.
pub(super) fn down_horde_field(
    ground: &Ground,
    field: &mut HordeField,
    tolls: &Tolls,
    from: IVec2,
    steps: usize,
) -> Opening {
    let (mut cells, mut cell) = (Opening::from_slice(&[from]), from);
    while cells.len() <= steps
        && let Some(step) = field.downhill(ground, cell, tolls)
    {
        cell += step;
        cells.push(cell);
    }
    cells
}

/// The field charges a wide agent for meeting itself, and it would shy away from every bend. So it
/// searches the places that overlap its own, and trusts the field only beyond them.
pub(super) fn out_of_own_way(
    searcher: &mut Searcher,
    ground: &Ground,
    field: &mut HordeField,
    tolls: &Tolls,
    start: usize,
) -> Opening {
    let mut quest = Exit {
        ground,
        field,
        tolls,
        own: ground.grid.padded_at(start),
        end: start,
    };
    searcher.astar(ground, start, tolls.amount, &mut quest);
    searcher.retrace(ground, start, quest.end).into()
}

struct Exit<'a> {
    ground: &'a Ground<'a>,
    field: &'a mut HordeField,
    tolls: &'a Tolls<'a>,
    /// In padded coordinates.
    own: IVec2,
    end: usize,
}

impl Quest for Exit<'_> {
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost {
        match (at - self.own).abs().max_element() < self.tolls.mover_size() {
            true => 0,
            false => self.field.distance(self.ground, index),
        }
    }

    fn toll(&mut self, index: usize, _at: IVec2) -> Cost {
        self.tolls.at(index)
    }

    fn visit(&mut self, index: usize, _cost: Cost, estimate: Cost) -> Verdict {
        if estimate == 0 && self.field.distance(self.ground, index) > 0 {
            return Verdict::GoOn;
        }
        self.end = index;
        Verdict::Arrived
    }
}
