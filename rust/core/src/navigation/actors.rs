//! The actors that hold cells. No two ever hold the same one.

use std::collections::{HashMap, VecDeque};

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::motion::{Walker, cell_under};
use crate::grid::moves::{STEPS, to_cost};
use crate::grid::{DiagonalMode, Grid, block};
use crate::navigation::occupancy::{Occupancy, Tolls};
use crate::navigation::search::PathOptions;
use crate::navigation::terrain::Terrains;

/// An actor on one [`Level`](super::Level).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(u64);

struct Actor {
    size: i32,
    /// `None` until the actor has been observed.
    walker: Option<Walker>,
    /// The first of the cells that it holds. `None` when there was no room.
    held: Option<IVec2>,
}

impl Actor {
    fn expects(&self, position: Vec2) -> bool {
        let corner = position - half_width(self.size);
        (self.walker.as_ref()).is_some_and(|walker| walker.expects(corner))
    }

    fn set_visible(&self, grid: &Grid, occupancy: &mut Occupancy, visible: bool) {
        if let Some(cell) = self.held {
            occupancy.set(grid, cell, self.size, visible);
        }
    }

    fn has_room(&self, grid: &Grid, occupancy: &mut Occupancy, cell: IVec2) -> bool {
        if occupancy.is_free(grid, cell, self.size) {
            return true;
        }
        self.set_visible(grid, occupancy, false);
        let is_free = occupancy.is_free(grid, cell, self.size);
        self.set_visible(grid, occupancy, true);
        is_free
    }

    fn release(&mut self, grid: &Grid, occupancy: &mut Occupancy) {
        self.set_visible(grid, occupancy, false);
        self.held = None;
    }

    fn hold(&mut self, grid: &Grid, occupancy: &mut Occupancy, cell: IVec2) {
        self.release(grid, occupancy);
        occupancy.set(grid, cell, self.size, true);
        self.held = Some(cell);
    }
}

/// From the centre of a mover's first cell to its own centre.
pub(super) fn half_width(size: i32) -> Vec2 {
    Vec2::splat((size - 1) as f32 / 2.0)
}

#[derive(Default)]
pub(super) struct Actors {
    all: FxHashMap<ActorId, Actor>,
    added: u64,
    pub occupancy: Occupancy,
}

impl Actors {
    /// Must follow any change of the grid's region, which makes everyone find a cell anew.
    pub fn fit(&mut self, grid: &Grid) {
        if self.occupancy.fit(grid) {
            for actor in self.all.values_mut() {
                (actor.walker, actor.held) = (None, None);
            }
        }
    }

    pub fn add(&mut self, size: i32) -> ActorId {
        self.added += 1;
        let (walker, held) = (None, None);
        let id = ActorId(self.added);
        self.all.insert(id, Actor { size, walker, held });
        id
    }

    pub fn remove(&mut self, grid: &Grid, id: ActorId) {
        self.fit(grid);
        if let Some(mut actor) = self.all.remove(&id) {
            actor.release(grid, &mut self.occupancy);
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn walker(&mut self, id: ActorId) -> Option<&mut Walker> {
        self.all.get_mut(&id)?.walker.as_mut()
    }

    pub fn expects(&self, id: ActorId, position: Vec2) -> bool {
        (self.all.get(&id)).is_some_and(|actor| actor.expects(position))
    }

    pub fn holder(&self, grid: &Grid, cell: IVec2) -> Option<ActorId> {
        if self.occupancy.is_free(grid, cell, 1) {
            return None;
        }
        let covers = |actor: &Actor, first| cell == cell.clamp(first, first + actor.size - 1);
        let holds = |actor: &Actor| actor.held.is_some_and(|first| covers(actor, first));
        (self.all.iter()).find_map(|(id, actor)| holds(actor).then_some(*id))
    }

    pub fn tolls(&self, grid: &Grid, options: &PathOptions) -> Tolls<'_> {
        let amount = to_cost(options.actor_cost_among(self.all.len()));
        self.occupancy.tolls(grid, options.width(), amount)
    }

    /// The cells at which a mover `size` cells wide would meet an actor, visible or not.
    pub fn cells_in_the_way(&self, size: i32) -> impl Iterator<Item = IVec2> {
        let held = (self.all.values()).filter_map(|actor| Some((actor.held?, actor.size)));
        held.flat_map(move |(first, side)| block(first + 1 - size, IVec2::splat(side + size - 1)))
    }

    /// Takes an actor's cells off the board or puts them back, so that it is not in its own way.
    pub fn set_visible(&mut self, grid: &Grid, id: ActorId, visible: bool) {
        if let Some(actor) = self.all.get(&id) {
            actor.set_visible(grid, &mut self.occupancy, visible);
        }
    }

    /// Whether an actor could take `cell`.
    pub fn has_room(&mut self, grid: &Grid, id: ActorId, cell: IVec2) -> bool {
        (self.all.get(&id)).is_some_and(|actor| actor.has_room(grid, &mut self.occupancy, cell))
    }

    /// Has an actor take the neighbouring `cell` and start walking there, unless it is held.
    pub fn try_step(&mut self, grid: &Grid, id: ActorId, cell: IVec2) -> bool {
        let actor = self.all.get_mut(&id);
        let actor = actor.filter(|actor| actor.has_room(grid, &mut self.occupancy, cell));
        let Some(actor) = actor else { return false };
        actor.hold(grid, &mut self.occupancy, cell);
        actor.walker.iter_mut().for_each(|walker| walker.push(cell));
        true
    }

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
                actor.release(grid, &mut self.occupancy);
                let under = cell_under(position - half_width(actor.size));
                let fits = terrains.ground(grid, actor.size, DiagonalMode::Never).grid;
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
        actor.release(grid, &mut self.occupancy);
        actor.walker = Some(Walker::at(under));
        let size = actor.size;
        let fits = terrains.ground(grid, size, DiagonalMode::Never).grid;
        let free = |cell| self.occupancy.is_free(grid, cell, size);
        if let Some(way) = way_to_nearest(fits, wanted, free) {
            let skipped = usize::from(under == wanted && way.len() > 1);
            self.place(grid, id, under, &way[skipped..]);
        }
    }

    /// Puts an actor over `under` with `way` to walk, if the cell where that ends is free.
    fn place(&mut self, grid: &Grid, id: ActorId, under: IVec2, way: &[IVec2]) -> bool {
        let mut walker = Walker::at(under);
        way.iter().for_each(|cell| walker.push(*cell));
        let actor = self.all.get_mut(&id);
        let free = actor.filter(|actor| self.occupancy.is_free(grid, walker.cell(), actor.size));
        let Some(actor) = free else { return false };
        actor.hold(grid, &mut self.occupancy, walker.cell());
        actor.walker = Some(walker);
        true
    }
}

/// The cells from `start` to the nearest that is `free`. The search only ever crosses actors, so it
/// is too small to need a table the size of the grid.
fn way_to_nearest(grid: &Grid, start: IVec2, free: impl Fn(IVec2) -> bool) -> Option<Vec<IVec2>> {
    let mut came_from = HashMap::from([(start, None)]);
    let mut frontier = VecDeque::from([start]);
    while let Some(cell) = frontier.pop_front() {
        if free(cell) {
            let mut way: Vec<_> = std::iter::successors(Some(cell), |at| came_from[at]).collect();
            way.reverse();
            return Some(way);
        }
        for next in STEPS[..4].iter().map(|step| cell + step) {
            if !grid.is_solid(next) {
                came_from.entry(next).or_insert_with(|| {
                    frontier.push_back(next);
                    Some(cell)
                });
            }
        }
    }
    None
}
