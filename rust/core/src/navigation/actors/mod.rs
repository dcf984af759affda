//! Tracks which actor holds which cell. Two actors never hold the same cell.

mod passing;
mod placement;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::occupancy::{Occupancy, Penalties};
use super::search::PathOptions;
use super::terrain::Step;
use super::terrain::{Ground, Mover, Terrains};
use super::walker::Walker;
use crate::grid::moves::to_cost;
use crate::grid::{Grid, block};
use placement::RoomSearch;

/// Identifies an actor on one [`Level`](super::Level).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(u64);

/// Tells other agents whether an actor that is in their way is likely to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ActorStatus {
    /// The actor has no goal, has no speed or uses `actors_block`. Others never move it.
    Fixed,
    Moving,
    /// The actor waits behind another that is expected to move. If `Intent::wants` is `None`, it
    /// was moved aside instead, and its agent has not noticed yet.
    Waiting,
    /// The actor cannot get any farther until something changes.
    Stuck,
    /// The actor has arrived.
    Settled,
}

/// What an actor is trying to do. Agents with the same purpose queue behind each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    None,
    /// The actor chases targets, one of which is in this cell.
    Chase(IVec2),
    /// The actor attacks the target in this cell.
    Attack(IVec2),
    /// The actor walks to fixed goals. The value is a hash of those goals and of its `Mover`.
    Trip(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Intent {
    pub status: ActorStatus,
    pub purpose: Purpose,
    /// This is the cell that the actor tried to enter and found held.
    pub wants: Option<IVec2>,
}

impl Intent {
    pub const FIXED: Self = Self::new(ActorStatus::Fixed, Purpose::None);

    pub const fn new(status: ActorStatus, purpose: Purpose) -> Self {
        Self {
            status,
            purpose,
            wants: None,
        }
    }
}

pub(super) struct Actor {
    pub mover: Mover,
    pub intent: Intent,
    /// This is `None` until the level has been told the actor's position.
    pub walker: Option<Walker>,
    /// When another actor moves this one, this holds its previous cell until its agent notices.
    pub moved_from: Option<IVec2>,
    /// This is the first of the cells that the actor holds, or `None` if there was no room.
    held: Option<IVec2>,
}

impl Actor {
    fn expects(&self, position: Vec2) -> bool {
        let corner = position - half_width(self.mover.size);
        (self.walker.as_ref()).is_some_and(|walker| walker.expects(corner))
    }
}

/// Returns the offset from the centre of a mover's first cell to the centre of the mover.
pub(super) fn half_width(size: i32) -> Vec2 {
    Vec2::splat((size - 1) as f32 / 2.0)
}

/// Maps each held cell to its actor.
#[derive(Default)]
struct Reservations {
    occupancy: Occupancy,
    holders: FxHashMap<u32, ActorId>,
    /// Searches for a free cell, keyed by where they start. When many actors spawn on one cell,
    /// each resumes the same search. All are dropped when any cell is freed.
    room_searches: FxHashMap<(IVec2, Mover), RoomSearch>,
}

impl Reservations {
    fn release(&mut self, grid: &Grid, actor: &mut Actor) {
        let Some(first) = actor.held.take() else {
            return;
        };
        self.occupancy.set(grid, first, actor.mover.size, false);
        covered(grid, first, actor.mover.size).for_each(|index| _ = self.holders.remove(&index));
        if !self.room_searches.is_empty() {
            self.room_searches = FxHashMap::default();
        }
    }

    fn hold(&mut self, grid: &Grid, id: ActorId, actor: &mut Actor, first: IVec2) {
        self.release(grid, actor);
        self.occupancy.set(grid, first, actor.mover.size, true);
        covered(grid, first, actor.mover.size).for_each(|index| _ = self.holders.insert(index, id));
        actor.held = Some(first);
    }

    fn has_room(&self, grid: &Grid, id: ActorId, first: IVec2, size: i32) -> bool {
        self.occupancy.is_free(grid, first, size)
            || self
                .holders_of(grid, first, size)
                .all(|holder| holder == id)
    }

    fn holders_of(&self, grid: &Grid, first: IVec2, size: i32) -> impl Iterator<Item = ActorId> {
        covered(grid, first, size).filter_map(|index| self.holders.get(&index).copied())
    }
}

#[inline]
fn covered(grid: &Grid, first: IVec2, size: i32) -> impl Iterator<Item = u32> {
    let cells = (0..size * size).map(move |number| {
        if size == 1 {
            first
        } else {
            first + IVec2::new(number % size, number / size)
        }
    });
    cells.filter_map(|cell| Some(grid.index(cell)? as u32))
}

#[derive(Default)]
pub(super) struct Actors {
    all: FxHashMap<ActorId, Actor>,
    added: u64,
    reservations: Reservations,
}

impl Actors {
    /// Must be called after any change of the grid's region. Every actor then loses its cell.
    #[inline]
    pub fn fit(&mut self, grid: &Grid) {
        if self.reservations.occupancy.fit(grid) {
            (self.reservations.holders, self.reservations.room_searches) = Default::default();
            for actor in self.all.values_mut() {
                (actor.walker, actor.held, actor.moved_from, actor.intent) =
                    (None, None, None, Intent::FIXED);
            }
        }
    }

    pub fn add(&mut self, mover: Mover) -> ActorId {
        self.added += 1;
        let id = ActorId(self.added);
        self.all.insert(
            id,
            Actor {
                mover,
                intent: Intent::FIXED,
                walker: None,
                moved_from: None,
                held: None,
            },
        );
        id
    }

    pub fn remove(&mut self, grid: &Grid, id: ActorId) {
        self.fit(grid);
        if let Some(mut actor) = self.all.remove(&id) {
            self.reservations.release(grid, &mut actor);
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn occupancy(&self) -> &Occupancy {
        &self.reservations.occupancy
    }

    pub fn get(&mut self, id: ActorId) -> Option<&mut Actor> {
        self.all.get_mut(&id)
    }

    pub fn walker(&mut self, id: ActorId) -> Option<&mut Walker> {
        self.get(id)?.walker.as_mut()
    }

    pub fn declare(&mut self, id: ActorId, intent: Intent) {
        self.get(id)
            .into_iter()
            .for_each(|actor| actor.intent = intent);
    }

    pub fn expects(&self, id: ActorId, position: Vec2) -> bool {
        (self.all.get(&id)).is_some_and(|actor| actor.expects(position))
    }

    pub fn holder(&self, grid: &Grid, cell: IVec2) -> Option<ActorId> {
        self.reservations.holders_of(grid, cell, 1).next()
    }

    /// Returns the other actors that `id` would overlap at `cell`, without duplicates.
    pub fn blockers(&self, grid: &Grid, id: ActorId, cell: IVec2) -> SmallVec<[ActorId; 2]> {
        let size = self.all.get(&id).map_or(0, |actor| actor.mover.size);
        let mut others = SmallVec::from_iter(
            self.reservations
                .holders_of(grid, cell, size)
                .filter(|&holder| holder != id),
        );
        others.sort_unstable();
        others.dedup();
        others
    }

    /// Returns the intents of the other actors that `id` would overlap at `cell`.
    pub fn intents_at(
        &self,
        grid: &Grid,
        id: ActorId,
        cell: IVec2,
    ) -> impl Iterator<Item = Intent> {
        self.blockers(grid, id, cell)
            .into_iter()
            .map(|other| self.all[&other].intent)
    }

    pub fn widest_at(&self, grid: &Grid, id: ActorId, cell: IVec2) -> i32 {
        self.blockers(grid, id, cell)
            .iter()
            .map(|other| self.all[other].mover.size)
            .max()
            .unwrap_or(0)
    }

    /// Returns the grid as a mover with `options` sees it.
    #[inline]
    pub fn ground<'a>(
        &mut self,
        grid: &'a Grid,
        terrains: &'a mut Terrains,
        options: &PathOptions,
    ) -> Ground<'a> {
        if options.actors_block {
            self.reservations.occupancy.watch();
        }
        terrains.ground_among(
            grid,
            options.mover(),
            options.actors_block.then_some(&self.reservations.occupancy),
        )
    }

    pub fn penalties(&self, grid: &Grid, options: &PathOptions) -> Penalties<'_> {
        let amount = if options.actors_block {
            0
        } else {
            to_cost(options.actor_cost_among(self.all.len()))
        };
        self.reservations
            .occupancy
            .penalties(grid, options.width(), amount)
    }

    /// Returns the cells at which a mover `size` cells wide would overlap an actor. Actors hidden
    /// by [`Self::set_visible`] count too.
    pub fn cells_in_the_way(&self, size: i32) -> impl Iterator<Item = IVec2> {
        let held = (self.all.values()).filter_map(|actor| Some((actor.held?, actor.mover.size)));
        held.flat_map(move |(first, side)| block(first + 1 - size, IVec2::splat(side + size - 1)))
    }

    /// Hides an actor's cells from searches, or shows them again. An actor is hidden during its own
    /// search so that it does not block itself.
    pub fn set_visible(&mut self, grid: &Grid, id: ActorId, visible: bool) {
        if let Some((first, size)) = self
            .all
            .get(&id)
            .and_then(|actor| Some((actor.held?, actor.mover.size)))
        {
            self.reservations.occupancy.set(grid, first, size, visible);
        }
    }

    /// Returns whether the actor could take `cell`.
    pub fn has_room(&self, grid: &Grid, id: ActorId, cell: IVec2) -> bool {
        (self.all.get(&id))
            .is_some_and(|actor| self.reservations.has_room(grid, id, cell, actor.mover.size))
    }

    /// Gives `cell` to the actor and starts it walking there. Returns false if another holds it.
    pub fn try_step(
        &mut self,
        grid: &Grid,
        id: ActorId,
        cell: IVec2,
        step: Step,
        purpose: Purpose,
    ) -> bool {
        let actor = (self.all.get_mut(&id))
            .filter(|actor| self.reservations.has_room(grid, id, cell, actor.mover.size));
        let Some(actor) = actor else { return false };
        self.reservations.hold(grid, id, actor, cell);
        actor
            .walker
            .iter_mut()
            .for_each(|walker| walker.push_step(cell, step));
        actor.intent = Intent::new(ActorStatus::Moving, purpose);
        true
    }
}
