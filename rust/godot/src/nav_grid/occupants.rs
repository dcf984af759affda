//! Tracks the actors that occupy cells, and notices when a script has moved one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
use godot::prelude::*;
use shamble_core::navigation::{ActorId, Level};
use smallvec::SmallVec;

use super::locator::Locator;
use crate::support::placed_node::PlacedNode;
use crate::support::scene::FrameClock;
use crate::support::space::Frame;

/// Godot does not report a moved node at once, so positions have to be polled. Up to this many
/// actors are all polled before every query from a script.
const FEW_ACTORS: usize = 32;

/// An agent that has not yet claimed its cell, and the function that makes it do so.
pub type Newcomer = (InstanceId, fn(InstanceId));

thread_local! {
    /// Agents claim their cells only when a query needs them, because an actor is often positioned,
    /// or its grid added, after `add_child`.
    pub static NEWCOMERS: RefCell<Vec<Newcomer>> = const { RefCell::new(Vec::new()) };
}

/// Makes every waiting agent claim its cell. No grid may be borrowed and no agent bound.
pub fn seat_newcomers() {
    NEWCOMERS
        .take()
        .into_iter()
        .for_each(|(agent, seat)| seat(agent));
}

#[derive(Default)]
pub struct Occupants {
    /// Every actor here is in the tree, because an agent unregisters when it exits.
    /// Each comes with its width in cells.
    actors: BTreeMap<ActorId, (PlacedNode, i32)>,
    /// With many actors, all are polled again after as many queries as there are actors. A turn in
    /// which each actor makes one query then takes linear time.
    queries_left: usize,
    /// The physics and process frame in which all actors were last polled.
    polled_in: [u64; 2],
    clock: FrameClock,
    /// The actors whose positions must be polled next, because they are new or were moved.
    pending: BTreeSet<ActorId>,
}

impl Occupants {
    pub fn admit(&mut self, id: ActorId, actor: PlacedNode, size: i32) {
        self.actors.insert(id, (actor, size));
        self.pending.insert(id);
    }

    pub fn dismiss(&mut self, id: ActorId) {
        self.actors.remove(&id);
        self.pending.remove(&id);
    }

    /// Polls the actors' positions if that is due.
    pub fn observe_for_query(&mut self, level: &mut Level, frame: &Frame) {
        if self.actors.is_empty() {
            return;
        }
        self.queries_left = self.queries_left.saturating_sub(1);
        let are_few = self.actors.len() <= FEW_ACTORS;
        if are_few || self.queries_left == 0 || self.clock.frames() != self.polled_in {
            self.observe_all(level, frame);
        } else if !self.pending.is_empty() {
            self.observe_pending(level, frame);
        }
    }

    /// If this actor is not where the level expects it, polls it and any actors that it may have
    /// swapped cells with.
    pub fn observe_if_astray(
        &mut self,
        level: &mut Level,
        frame: &Frame,
        id: ActorId,
        position: Option<Vec2>,
    ) {
        if position.is_some_and(|position| !level.expects(id, position)) {
            self.pending.insert(id);
            match self.actors.len() <= FEW_ACTORS {
                true => self.observe_all(level, frame),
                false => self.observe_pending(level, frame),
            }
        }
    }

    pub fn node_of(&self, id: ActorId) -> Option<Gd<Node>> {
        self.actors.get(&id)?.0.node()
    }

    fn observe_all(&mut self, level: &mut Level, frame: &Frame) {
        let (locator, grid) = (Locator::new(*frame), level.grid());
        let positions = (self.actors.iter())
            .filter_map(|(id, (actor, size))| Some((*id, locator.actor(grid, actor, *size)?)));
        level.observe(positions.collect::<SmallVec<[_; FEW_ACTORS]>>());
        self.pending.clear();
        self.queries_left = self.actors.len();
        self.polled_in = self.clock.frames();
    }

    /// Polls the pending actors, then the holders of the cells that they are found on, and so on.
    fn observe_pending(&mut self, level: &mut Level, frame: &Frame) {
        let (locator, mut found) = (Locator::new(*frame), BTreeMap::new());
        while let Some(id) = self.pending.pop_first() {
            let position = self
                .actors
                .get(&id)
                .and_then(|(actor, size)| locator.actor(level.grid(), actor, *size));
            if let Some(position) = position.filter(|&position| {
                found.insert(id, position).is_none() && !level.expects(id, position)
            }) {
                self.pending.extend(level.rivals(id, position));
            }
        }
        level.observe(found);
    }
}
