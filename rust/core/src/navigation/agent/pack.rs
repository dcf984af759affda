//! Plans the path of an agent in a pack, which is a few agents that share a distance field.

use glam::IVec2;

use crate::grid::moves::{Cost, UNREACHED};
use crate::navigation::field::Field;
use crate::navigation::occupancy::Penalties;
use crate::navigation::search::{SearchPolicy, Searcher, VisitResult};
use crate::navigation::terrain::Ground;

/// Runs A* with the field as its estimate, which is exact until an actor is in the way. Returns the
/// path, and whether actors affected it.
pub(super) fn by_field(
    searcher: &mut Searcher,
    ground: &Ground,
    field: &mut Field,
    penalties: &Penalties,
    start: usize,
) -> (Vec<IVec2>, bool) {
    let unhindered = field.distance(ground, start, UNREACHED);
    let expanded = searcher.expanded;
    let mut policy = DownField {
        ground,
        field,
        penalties,
        end: (start, 0),
    };
    searcher.astar(ground, start, penalties.amount, &mut policy);
    let (end, cost) = policy.end;
    field.round.cells_searched += (searcher.expanded - expanded) as usize;
    (searcher.retrace(ground, start, end), cost != unhindered)
}

struct DownField<'a> {
    ground: &'a Ground<'a>,
    field: &'a mut Field,
    penalties: &'a Penalties<'a>,
    /// This holds the goal that was reached and the cost of reaching it.
    end: (usize, Cost),
}

impl SearchPolicy for DownField<'_> {
    #[inline(always)]
    fn estimate(&mut self, index: usize, _at: IVec2) -> Cost {
        self.field.distance(self.ground, index, UNREACHED)
    }

    /// An actor on a goal has no penalty, as in a search for a single goal.
    #[inline(always)]
    fn penalty(&mut self, index: usize, at: IVec2) -> Cost {
        match self.penalties.at(index) {
            penalty if penalty > 0 && self.estimate(index, at) > 0 => penalty,
            _ => 0,
        }
    }

    #[inline(always)]
    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> VisitResult {
        if estimate > 0 {
            return VisitResult::Continue;
        }
        self.end = (index, cost);
        VisitResult::Arrived
    }
}
