//! The actors that hold cells. No two ever hold the same one.

mod passing;
mod seating;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::occupancy::{Occupancy, Tolls};
use super::search::PathOptions;
use super::terrain::{Ground, Mover, Terrains};
use super::walker::Walker;
use crate::grid::moves::to_cost;
use crate::grid::{Grid, block};
use seating::RoomSearch;

/// An actor on one [`Level`](super::Level).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(u64);

/// What others may expect of an actor that is in their way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Headway {
    /// It has no goal or no speed, and is never moved.
    Fixed,
    Moving,
    /// Behind one that should move or, if it wants nothing, yet to notice that it has made way.
    Waiting,
    /// It will get no farther as things stand.
    Stuck,
    /// It is where it wants to be.
    Settled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    None,
    /// With the cell of one of its targets.
    Chase(IVec2),
    Attack(IVec2),
    /// With a hash of its goals and of how it walks.
    Trip(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Intent {
    pub headway: Headway,
    pub purpose: Purpose,
    /// The step that it could not take.
    pub wants: Option<IVec2>,
}

impl Intent {
    pub const FIXED: Self = Self::new(Headway::Fixed, Purpose::None);

    pub const fn new(headway: Headway, purpose: Purpose) -> Self {
        Self {
            headway,
            purpose,
            wants: None,
        }
    }
}

pub(super) struct Actor {
    pub mover: Mover,
    pub intent: Intent,
    /// `None` until the actor has been observed.
    pub walker: Option<Walker>,
    /// The cell from which another has moved it, until its own agent has noticed.
    pub moved_from: Option<IVec2>,
    /// The first of the cells that it holds. `None` when there was no room.
    held: Option<IVec2>,
}

impl Actor {
    fn expects(&self, position: Vec2) -> bool {
        let corner = position - half_width(self.mover.size);
        (self.walker.as_ref()).is_some_and(|walker| walker.expects(corner))
    }
}

/// From the centre of a mover's first cell to its own centre.
pub(super) fn half_width(size: i32) -> Vec2 {
    Vec2::splat((size - 1) as f32 / 2.0)
}

/// Who holds which cell.
#[derive(Default)]
struct Holdings {
    occupancy: Occupancy,
    holders: FxHashMap<u32, ActorId>,
    /// The searches for room round crowded cells, which go on for as long as no cell is freed.
    room_searches: FxHashMap<(IVec2, Mover), RoomSearch>,
}

impl Holdings {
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

    fn hold(&mut self, grid: &Grid, (id, actor): (ActorId, &mut Actor), first: IVec2) {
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
    holdings: Holdings,
}

impl Actors {
    /// Must follow any change of the grid's region, which makes everyone find a cell anew.
    #[inline]
    pub fn fit(&mut self, grid: &Grid) {
        if self.holdings.occupancy.fit(grid) {
            (self.holdings.holders, self.holdings.room_searches) = Default::default();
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
            self.holdings.release(grid, &mut actor);
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn occupancy(&self) -> &Occupancy {
        &self.holdings.occupancy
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
        self.holdings.holders_of(grid, cell, 1).next()
    }

    /// The others that an actor would meet at `cell`, each once.
    pub fn blockers(&self, grid: &Grid, id: ActorId, cell: IVec2) -> SmallVec<[ActorId; 2]> {
        let size = self.all.get(&id).map_or(0, |actor| actor.mover.size);
        let mut others = SmallVec::from_iter(
            self.holdings
                .holders_of(grid, cell, size)
                .filter(|&holder| holder != id),
        );
        others.sort_unstable();
        others.dedup();
        others
    }

    /// What those mean to do.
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

    /// The grid as a mover with `options` finds it.
    #[inline]
    pub fn ground<'a>(
        &mut self,
        grid: &'a Grid,
        terrains: &'a mut Terrains,
        options: &PathOptions,
    ) -> Ground<'a> {
        if options.actors_block {
            self.holdings.occupancy.watch();
        }
        terrains.ground_among(
            grid,
            options.mover(),
            options.actors_block.then_some(&self.holdings.occupancy),
        )
    }

    pub fn tolls(&self, grid: &Grid, options: &PathOptions) -> Tolls<'_> {
        let amount = if options.actors_block {
            0
        } else {
            to_cost(options.actor_cost_among(self.all.len()))
        };
        self.holdings.occupancy.tolls(grid, options.width(), amount)
    }

    /// The cells at which a mover `size` cells wide would meet an actor, visible or not.
    pub fn cells_in_the_way(&self, size: i32) -> impl Iterator<Item = IVec2> {
        let held = (self.all.values()).filter_map(|actor| Some((actor.held?, actor.mover.size)));
        held.flat_map(move |(first, side)| block(first + 1 - size, IVec2::splat(side + size - 1)))
    }

    /// Hides an actor's cells from searches or shows them again, so that it is not in its own way.
    pub fn set_visible(&mut self, grid: &Grid, id: ActorId, visible: bool) {
        if let Some((first, size)) = self
            .all
            .get(&id)
            .and_then(|actor| Some((actor.held?, actor.mover.size)))
        {
            self.holdings.occupancy.set(grid, first, size, visible);
        }
    }

    /// Whether an actor could take `cell`.
    pub fn has_room(&self, grid: &Grid, id: ActorId, cell: IVec2) -> bool {
        (self.all.get(&id))
            .is_some_and(|actor| self.holdings.has_room(grid, id, cell, actor.mover.size))
    }

    /// Has an actor take `cell` and start walking there, unless it is held.
    pub fn try_step(
        &mut self,
        grid: &Grid,
        id: ActorId,
        (cell, is_link): (IVec2, bool),
        purpose: Purpose,
    ) -> bool {
        let actor = (self.all.get_mut(&id))
            .filter(|actor| self.holdings.has_room(grid, id, cell, actor.mover.size));
        let Some(actor) = actor else { return false };
        self.holdings.hold(grid, (id, actor), cell);
        actor
            .walker
            .iter_mut()
            .for_each(|walker| walker.push_step(cell, is_link));
        actor.intent = Intent::new(Headway::Moving, purpose);
        true
    }
}
