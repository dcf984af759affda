//! Plans the next steps of an agent in a horde, from a shared field that includes actor penalties.

use glam::IVec2;
use smallvec::SmallVec;

use crate::grid::moves::Cost;
use crate::navigation::field::HordeField;
use crate::navigation::occupancy::Penalties;
use crate::navigation::search::{SearchPolicy, Searcher, VisitResult};
use crate::navigation::terrain::Ground;

/// The first cells of a path. An agent in a horde plans no farther than this.
pub(super) type PathPrefix = SmallVec<[IVec2; 3]>;

/// Follows the field for up to `steps` steps. The agent must be one cell wide.
pub(super) fn down_horde_field(
    ground: &Ground,
    field: &mut HordeField,
    penalties: &Penalties,
    from: IVec2,
    steps: usize,
) -> PathPrefix {
    let (mut cells, mut cell) = (PathPrefix::from_slice(&[from]), from);
    while cells.len() <= steps
        && let Some(step) = field.downhill(ground, cell, penalties)
    {
        cell += step;
        cells.push(cell);
    }
    cells
}

/// Plans the first steps of a wide agent. The field includes a penalty for the agent's own cells,
/// which would make it avoid every bend. So A* searches the positions that overlap the agent, and
/// the field is trusted only beyond them.
pub(super) fn wide_agent_prefix(
    searcher: &mut Searcher,
    ground: &Ground,
    field: &mut HordeField,
    penalties: &Penalties,
    start: usize,
) -> PathPrefix {
    let mut policy = LeaveOwnCells {
        ground,
        field,
        penalties,
        own: ground.grid.padded_at(start),
        end: start,
    };
    searcher.astar(ground, start, penalties.amount, &mut policy);
    searcher.retrace(ground, start, policy.end).into()
}

struct LeaveOwnCells<'a> {
    ground: &'a Ground<'a>,
    field: &'a mut HordeField,
    penalties: &'a Penalties<'a>,
    /// This is the agent's cell, in padded coordinates.
    own: IVec2,
    end: usize,
}

impl SearchPolicy for LeaveOwnCells<'_> {
    fn estimate(&mut self, index: usize, at: IVec2) -> Cost {
        match (at - self.own).abs().max_element() < self.penalties.mover_size() {
            true => 0,
            false => self.field.distance(self.ground, index),
        }
    }

    fn penalty(&mut self, index: usize, _at: IVec2) -> Cost {
        self.penalties.at(index)
    }

    fn visit(&mut self, index: usize, _cost: Cost, estimate: Cost) -> VisitResult {
        if estimate == 0 && self.field.distance(self.ground, index) > 0 {
            return VisitResult::Continue;
        }
        self.end = index;
        VisitResult::Arrived
    }
}
