//! Finds cells for actors that the game has spawned or teleported.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;

use super::{ActorId, ActorStatus, Actors, half_width};
use crate::grid::moves::{STEPS, each};
use crate::grid::{Grid, Revision};
use crate::navigation::terrain::Terrains;
use crate::navigation::walker::Walker;

/// A breadth-first search for a free cell, which can be resumed. It only crosses held cells, so it
/// stays small and uses a hash set instead of a table the size of the grid.
pub(super) struct RoomSearch {
    revision: Revision,
    /// Each entry is a cell and the index of the entry that led to it.
    found: Vec<(IVec2, usize)>,
    seen: FxHashSet<IVec2>,
    next: usize,
}

impl RoomSearch {
    pub fn from(start: IVec2, walls: &Grid) -> Self {
        Self {
            revision: walls.revision(),
            found: vec![(start, usize::MAX)],
            seen: FxHashSet::from_iter([start]),
            next: 0,
        }
    }

    /// Returns the path to the nearest cell that is `wanted`, trying at most `limit` cells.
    pub fn way_to(
        &mut self,
        walls: &Grid,
        limit: usize,
        wanted: impl Fn(IVec2) -> bool,
    ) -> Option<Vec<IVec2>> {
        while let Some(&(cell, _)) = self.found.get(self.next).filter(|_| self.next < limit) {
            if wanted(cell) {
                let back = std::iter::successors(self.found.get(self.next), |(_, before)| {
                    self.found.get(*before)
                });
                let mut way = Vec::from_iter(back.map(|(cell, _)| *cell));
                way.reverse();
                return Some(way);
            }
            let around = each(walls.lattice().sides()).map(|way| cell + STEPS[way]);
            let new = around.filter(|&next| !walls.is_solid(next) && self.seen.insert(next));
            self.found.extend(new.map(|next| (next, self.next)));
            self.next += 1;
        }
        None
    }
}

impl Actors {
    /// Gives a new cell to each actor that is not where it was expected. They all release their
    /// cells before any takes a new one, so that two actors can swap places.
    pub fn observe(
        &mut self,
        grid: &Grid,
        terrains: &mut Terrains,
        positions: impl IntoIterator<Item = (ActorId, Vec2)>,
    ) {
        self.fit(grid);
        let mut misplaced = Vec::new();
        for (id, position) in positions {
            if let Some(actor) = self.all.get_mut(&id)
                && (actor.held.is_none() || !actor.expects(position))
            {
                self.reservations.release(grid, actor);
                let under = grid
                    .lattice()
                    .cell_under(position - half_width(actor.mover.size));
                let fits = terrains.ground(grid, actor.mover).grid;
                let way_out =
                    (actor.walker.as_ref()).and_then(|walker| walker.way_out(fits, under));
                misplaced.push((id, under, way_out));
            }
        }
        // Actors that stand on a free cell take it first, so that no other actor is sent there.
        misplaced.retain(|(id, under, way_out)| !self.place(grid, *id, *under, way_out.as_slice()));
        for (id, under, way_out) in misplaced {
            self.send_to_free_cell(grid, terrains, id, under, way_out.unwrap_or(under));
        }
    }

    /// Sends an actor that stands on `under` to `wanted`, or to the free cell nearest to it.
    pub fn send_to_free_cell(
        &mut self,
        grid: &Grid,
        terrains: &mut Terrains,
        id: ActorId,
        under: IVec2,
        wanted: IVec2,
    ) {
        let Some(actor) = self.all.get_mut(&id) else {
            return;
        };
        self.reservations.release(grid, actor);
        actor.walker = Some(Walker::at(under, grid.lattice()));
        let (mover, fits) = (actor.mover, terrains.ground(grid, actor.mover).grid);
        let search = self
            .reservations
            .room_searches
            .entry((wanted, mover))
            .or_insert_with(|| RoomSearch::from(wanted, fits));
        if search.revision != fits.revision() {
            *search = RoomSearch::from(wanted, fits);
        }
        let free = |cell| self.reservations.occupancy.is_free(grid, cell, mover.size);
        if let Some(way) = search.way_to(fits, usize::MAX, free) {
            let skipped = usize::from(under == wanted && way.len() > 1);
            self.place(grid, id, under, &way[skipped..]);
        }
    }

    /// Puts an actor on `under` and starts it along `way`. Fails if the last cell is held.
    fn place(&mut self, grid: &Grid, id: ActorId, under: IVec2, way: &[IVec2]) -> bool {
        let end = way.last().copied().unwrap_or(under);
        let free = (self.all.get_mut(&id)).filter(|actor| {
            self.reservations
                .occupancy
                .is_free(grid, end, actor.mover.size)
        });
        let Some(actor) = free else { return false };
        self.reservations.hold(grid, id, actor, end);
        let walker = actor.walker.insert(Walker::at(under, grid.lattice()));
        way.iter().for_each(|cell| walker.push(*cell));
        (actor.moved_from, actor.intent.wants) = (None, None);
        if matches!(
            actor.intent.status,
            ActorStatus::Waiting | ActorStatus::Settled
        ) {
            actor.intent.status = ActorStatus::Stuck;
        }
        true
    }
}
