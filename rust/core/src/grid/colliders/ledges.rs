//! Turns one side of each ledge into a wall, because a sheet has no walls between its cells.
//!
//! The side with more room is closed, which keeps narrow ramps and narrow trenches open. The other
//! side is closed instead if only the roomier cell is a chokepoint.

use glam::IVec2;

use super::floors::{ALL_SIDES, Floor, Floors, is_chokepoint};
use super::rules::WalkLimits;
use crate::grid::block;

/// Ground that is this many cells wide has enough room, so wider ground is not measured.
const AMPLE_ROOM: u8 = 4;

/// Returns which cells must become walls. Each cell of `floors` must have at most one floor.
pub fn close_ledges(floors: &Floors, limits: &WalkLimits) -> Vec<bool> {
    let mut exits = vec![0_u8; floors.list.len()];
    floors.visit_steps(limits, |floor, other, side| {
        exits[floor] |= 1 << side;
        exits[other] |= 1 << (side - 2);
    });
    let exits = Vec::from_iter(
        floors
            .cells()
            .map(|cell| exits[floors.of(cell)].first().copied()),
    );
    let squares = squares(&exits, floors.size.x as usize);
    let room = |at: IVec2| {
        let offsets = block(IVec2::ZERO, IVec2::splat(AMPLE_ROOM.into()));
        let holding = offsets.filter_map(|offset| {
            let side = squares[floors.cell_at(at + offset)?];
            (i32::from(side) > offset.max_element()).then_some(side)
        });
        holding.max().unwrap_or(0)
    };
    let mut open = OpenFloors {
        floors,
        limits,
        is_closed: vec![false; squares.len()],
    };
    let has_edge = |&cell: &usize| exits[cell].is_some_and(|exits| exits != ALL_SIDES);
    for at in floors
        .cells()
        .filter(has_edge)
        .map(|cell| floors.position(cell))
    {
        for next in [at + IVec2::X, at + IVec2::Y] {
            let (Some(own), Some(other)) = (open.open_floor(at), open.open_floor(next)) else {
                continue;
            };
            if !own.leads_to(&other, limits) {
                let (foot, top) = if own.height < other.height {
                    (at, next)
                } else {
                    (next, at)
                };
                // If both sides are one cell wide, the lower one stays open, because a passage is
                // more useful than the top of a wall.
                let (roomy, narrow) = if room(foot) >= room(top).max(2) {
                    (foot, top)
                } else {
                    (top, foot)
                };
                let closed = if open.is_chokepoint(roomy) && !open.is_chokepoint(narrow) {
                    narrow
                } else {
                    roomy
                };
                open.is_closed[(closed.y * floors.size.x + closed.x) as usize] = true;
            }
        }
    }
    open.is_closed
}

struct OpenFloors<'a> {
    floors: &'a Floors,
    limits: &'a WalkLimits,
    is_closed: Vec<bool>,
}

impl OpenFloors<'_> {
    #[inline]
    fn open_floor(&self, at: IVec2) -> Option<Floor> {
        let is_open = !self.is_closed[self.floors.cell_at(at)?];
        floor_at(self.floors, at).filter(|_| is_open).copied()
    }

    fn joins(&self, from: IVec2, to: IVec2) -> bool {
        (self.open_floor(from).zip(self.open_floor(to)))
            .is_some_and(|(from, to)| from.leads_to(&to, self.limits))
    }

    fn is_chokepoint(&self, at: IVec2) -> bool {
        is_chokepoint(at, |from, to| self.joins(from, to))
    }
}

#[inline]
fn floor_at(floors: &Floors, at: IVec2) -> Option<&Floor> {
    floors.list[floors.of(floors.cell_at(at)?)].first()
}

/// Returns, for each cell, the side of the largest connected square whose last cell it is.
fn squares(exits: &[Option<u8>], width: usize) -> Vec<u8> {
    const BACK: u8 = 0b1100;
    const AHEAD: u8 = 0b0011;
    let has = |cell: usize, sides: u8| exits[cell].is_some_and(|exits| exits & sides == sides);
    let mut sides = Vec::from_iter(exits.iter().map(|exits| u8::from(exits.is_some())));
    for cell in 0..sides.len() {
        if has(cell, BACK) && has(cell - width - 1, AHEAD) {
            let smallest = sides[cell - 1]
                .min(sides[cell - width])
                .min(sides[cell - width - 1]);
            sides[cell] = (smallest + 1).min(AMPLE_ROOM);
        }
    }
    sides
}
