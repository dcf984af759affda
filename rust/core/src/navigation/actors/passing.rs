//! The moves that get actors past each other. A move that fails changes nothing.

use glam::IVec2;
use smallvec::SmallVec;

use super::placement::RoomSearch;
use super::{ActorId, ActorStatus, Actors, Intent, half_width};
use crate::grid::Grid;
use crate::navigation::terrain::Step;
use crate::navigation::terrain::Terrains;

/// The search for a place to step aside tries this many cells per cell of the actor's width.
const MAX_ASIDE_CELLS: usize = 256;

/// The cells that an actor walks through. The flag is true for a cell entered by a link.
type Steps = SmallVec<[(IVec2, Step); 1]>;

impl Actors {
    /// Finds a cycle of actors that includes `id`, in which each waits for the next. The search
    /// gives up after visiting `limit` actors.
    pub fn cycle_through(&self, grid: &Grid, id: ActorId, limit: usize) -> Option<Vec<ActorId>> {
        let (mut found, mut next) = (SmallVec::<[_; 8]>::from_slice(&[(id, usize::MAX)]), 0);
        while let Some(&(waiter, _)) = found.get(next).filter(|_| next < limit) {
            let actor = self.all.get(&waiter)?;
            let wanted = actor.intent.wants.filter(|_| actor.moved_from.is_none());
            for other in wanted
                .into_iter()
                .flat_map(|cell| self.blockers(grid, waiter, cell))
            {
                if other == id {
                    let back =
                        std::iter::successors(found.get(next), |(_, before)| found.get(*before));
                    return Some(back.map(|(member, _)| *member).collect());
                }
                found.push((other, next));
            }
            next += 1;
        }
        None
    }

    /// Makes every actor in `cycle` take its step at once. Fails unless all are one cell wide.
    pub fn rotate(&mut self, grid: &Grid, terrains: &mut Terrains, cycle: &[ActorId]) -> bool {
        let step_of = |&id: &ActorId| {
            let actor = self.all.get(&id).filter(|actor| actor.mover.size == 1)?;
            let (from, to) = (actor.held?, actor.intent.wants?);
            let (_, step) = terrains.ground(grid, actor.mover).step_between(from, to)?;
            Some((id, from, Steps::from_slice(&[(to, step)])))
        };
        let Some(steps) = cycle.iter().map(step_of).collect::<Option<Vec<_>>>() else {
            return false;
        };
        cycle.iter().for_each(|&id| self.move_to(grid, id, None));
        for (id, from, way) in steps {
            self.move_to(grid, id, Some(way[0].0));
            self.send(id, from, &way, ActorStatus::Moving);
        }
        true
    }

    /// Walks an actor along `way` and gives it the last cell. Actors that hold that cell are moved
    /// behind it or aside. It walks through any actors on the earlier cells.
    pub fn displace(
        &mut self,
        grid: &Grid,
        terrains: &mut Terrains,
        id: ActorId,
        way: &[IVec2],
    ) -> Option<()> {
        let actor = self.all.get(&id)?;
        let (start, mover) = (actor.held?, actor.mover);
        let ground = terrains.ground(grid, mover);
        let steps = std::iter::once(start).chain(way.iter().copied()).zip(way);
        let (from, &to) = steps.clone().last()?;
        let steps = steps.map(|(from, &to)| Some((to, ground.step_between(from, to)?.1)));
        let steps = steps.collect::<Option<Steps>>()?;
        let place_of = |other: ActorId| {
            let actor = self
                .all
                .get(&other)
                .filter(|actor| actor.moved_from.is_none())?;
            Some((other, actor.held?))
        };
        let others: Vec<_> = self
            .blockers(grid, id, to)
            .into_iter()
            .map(place_of)
            .collect::<Option<_>>()?;
        others
            .iter()
            .for_each(|&(other, _)| self.move_to(grid, other, None));
        self.move_to(grid, id, Some(to));
        let make_way = |&(other, at): &(ActorId, IVec2)| {
            let way = self.way_aside(grid, terrains, other, at, [from, to], mover.size)?;
            self.move_to(grid, other, Some(way.last()?.0));
            Some(way)
        };
        let Some(ways) = others.iter().map(make_way).collect::<Option<Vec<_>>>() else {
            let everyone = || others.iter().copied().chain([(id, start)]);
            everyone().for_each(|(member, _)| self.move_to(grid, member, None));
            everyone().for_each(|(member, at)| self.move_to(grid, member, Some(at)));
            return None;
        };
        for ((other, at), way) in others.into_iter().zip(ways) {
            self.send(other, at, &way, ActorStatus::Waiting);
        }
        self.send(id, start, &steps, ActorStatus::Moving);
        Some(())
    }

    /// Finds the steps by which actor `id`, standing at `at`, makes way for an actor that is `size`
    /// cells wide and steps between `from` and `to`.
    fn way_aside(
        &self,
        grid: &Grid,
        terrains: &mut Terrains,
        id: ActorId,
        at: IVec2,
        [from, to]: [IVec2; 2],
        size: i32,
    ) -> Option<Steps> {
        let mover = self.all.get(&id)?.mover;
        let ground = terrains.ground(grid, mover);
        let is_free = |cell| self.reservations.occupancy.is_free(grid, cell, mover.size);
        // The actor does not take a link, because there might be no way back.
        if is_free(from)
            && ground
                .step_between(at, from)
                .is_some_and(|(_, step)| step == Step::Walk)
        {
            return Some(Steps::from_slice(&[(from, Step::Walk)]));
        }
        // A cell behind the passing actor is best, because a cell ahead would block it again.
        let is_behind = |cell: IVec2| {
            let offset = (cell - to).as_vec2() + half_width(mover.size) - half_width(size);
            offset.dot((to - from).as_vec2()) <= 0.0 && is_free(cell)
        };
        let seek = |wanted: &dyn Fn(IVec2) -> bool| {
            RoomSearch::from(at, ground.grid).way_to(
                ground.grid,
                MAX_ASIDE_CELLS * mover.size as usize,
                wanted,
            )
        };
        let way = seek(&is_behind).or_else(|| seek(&is_free))?;
        Some(way[1..].iter().map(|&cell| (cell, Step::Walk)).collect())
    }

    fn move_to(&mut self, grid: &Grid, id: ActorId, cell: Option<IVec2>) {
        match (self.all.get_mut(&id), cell) {
            (Some(actor), Some(cell)) => self.reservations.hold(grid, id, actor, cell),
            (Some(actor), None) => self.reservations.release(grid, actor),
            (None, _) => {}
        }
    }

    fn send(&mut self, id: ActorId, from: IVec2, way: &[(IVec2, Step)], status: ActorStatus) {
        let Some(actor) = self.all.get_mut(&id) else {
            return;
        };
        (actor.moved_from, actor.intent) = (Some(from), Intent::new(status, actor.intent.purpose));
        if let Some(walker) = &mut actor.walker {
            way.iter()
                .for_each(|&(cell, step)| walker.push_step(cell, step));
        }
    }
}
