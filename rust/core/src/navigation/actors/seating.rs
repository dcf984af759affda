//! Finding cells for actors that a game has put somewhere.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;

use super::{ActorId, Actors, Headway, half_width};
use crate::grid::moves::{STEPS, each};
use crate::grid::{Grid, Revision};
use crate::navigation::terrain::Terrains;
use crate::navigation::walker::Walker;

/// A breadth-first search for free cells that can be resumed. It only ever crosses actors, so it
/// is too small to need a table the size of the grid.
pub(super) struct RoomSearch {
    revision: Revision,
    /// Each cell, and the number of the one before it.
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

    /// The cells from the start to the nearest that is `wanted`, among the first `limit`.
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
    /// All strays let go before any takes hold, so that two actors can swap places.
    pub fn observe(
        &mut self,
        grid: &Grid,
        terrains: &mut Terrains,
        positions: impl IntoIterator<Item = (ActorId, Vec2)>,
    ) {
        self.fit(grid);
        let mut strays = Vec::new();
        for (id, position) in positions {
            if let Some(actor) = self.all.get_mut(&id)
                && (actor.held.is_none() || !actor.expects(position))
            {
                self.holdings.release(grid, actor);
                let under = grid
                    .lattice()
                    .cell_under(position - half_width(actor.mover.size));
                let fits = terrains.ground(grid, actor.mover).grid;
                let way_out =
                    (actor.walker.as_ref()).and_then(|walker| walker.way_out(fits, under));
                strays.push((id, under, way_out));
            }
        }
        // Those who stand on a free cell come first, lest another be sent to it.
        strays.retain(|(id, under, way_out)| !self.place(grid, *id, *under, way_out.as_slice()));
        for (id, under, way_out) in strays {
            self.send_to_free_cell(grid, terrains, id, [under, way_out.unwrap_or(under)]);
        }
    }

    /// Has an actor that is over `under` walk to `wanted`, or on to the free cell nearest to that.
    pub fn send_to_free_cell(
        &mut self,
        grid: &Grid,
        terrains: &mut Terrains,
        id: ActorId,
        [under, wanted]: [IVec2; 2],
    ) {
        let Some(actor) = self.all.get_mut(&id) else {
            return;
        };
        self.holdings.release(grid, actor);
        actor.walker = Some(Walker::at(under, grid.lattice()));
        let (mover, fits) = (actor.mover, terrains.ground(grid, actor.mover).grid);
        let search = self
            .holdings
            .room_searches
            .entry((wanted, mover))
            .or_insert_with(|| RoomSearch::from(wanted, fits));
        if search.revision != fits.revision() {
            *search = RoomSearch::from(wanted, fits);
        }
        let free = |cell| self.holdings.occupancy.is_free(grid, cell, mover.size);
        if let Some(way) = search.way_to(fits, usize::MAX, free) {
            let skipped = usize::from(under == wanted && way.len() > 1);
            self.place(grid, id, under, &way[skipped..]);
        }
    }

    /// Puts an actor over `under` with `way` to walk, if the cell where that ends is free.
    fn place(&mut self, grid: &Grid, id: ActorId, under: IVec2, way: &[IVec2]) -> bool {
        let end = way.last().copied().unwrap_or(under);
        let free = (self.all.get_mut(&id))
            .filter(|actor| self.holdings.occupancy.is_free(grid, end, actor.mover.size));
        let Some(actor) = free else { return false };
        self.holdings.hold(grid, (id, actor), end);
        let walker = actor.walker.insert(Walker::at(under, grid.lattice()));
        way.iter().for_each(|cell| walker.push(*cell));
        (actor.moved_from, actor.intent.wants) = (None, None);
        if matches!(actor.intent.headway, Headway::Waiting | Headway::Settled) {
            actor.intent.headway = Headway::Stuck;
        }
        true
    }
}
