//! The search of one of several agents that share a distance field.

use glam::IVec2;

use crate::grid::moves::{Cost, UNREACHED};
use crate::navigation::field::Field;
use crate::navigation::occupancy::Tolls;
use crate::navigation::search::{Quest, Searcher, Verdict};
use crate::navigation::terrain::Ground;

/// A* with the field as its estimate, which is exact until an actor is in the way. Returns the
/// path, and whether actors shaped it.
pub(super) fn by_field(
    searcher: &mut Searcher,
    ground: &Ground,
    field: &mut Field,
    tolls: &Tolls,
    start: usize,
) -> (Vec<IVec2>, bool) {
    let unhindered = field.distance(ground, start, UNREACHED);
    let expanded = searcher.expanded;
    let mut quest = DownField {
        ground,
        field,
        tolls,
        end: (start, 0),
    };
    searcher.astar(ground, start, tolls.amount, &mut quest);
    let (end, cost) = quest.end;
    field.round.cells_searched += (searcher.expanded - expanded) as usize;
    (searcher.retrace(ground, start, end), cost != unhindered)
}

struct DownField<'a> {
    ground: &'a Ground<'a>,
    field: &'a mut Field,
    tolls: &'a Tolls<'a>,
    /// The goal reached, and its cost.
    end: (usize, Cost),
}

impl Quest for DownField<'_> {
    #[inline(always)]
    fn estimate(&mut self, index: usize, _at: IVec2) -> Cost {
        self.field.distance(self.ground, index, UNREACHED)
    }

    /// An actor on a goal is free of charge, as it is when there is one goal.
    #[inline(always)]
    fn toll(&mut self, index: usize, at: IVec2) -> Cost {
        match self.tolls.at(index) {
            toll if toll > 0 && self.estimate(index, at) > 0 => toll,
            _ => 0,
        }
    }

    #[inline(always)]
    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> Verdict {
        if estimate > 0 {
            return Verdict::GoOn;
        }
        self.end = (index, cost);
        Verdict::Arrived
    }
}
