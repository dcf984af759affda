//! The actors that hold cells, and noticing when a script has moved one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Vec2};
use godot::prelude::*;
use shamble_core::navigation::{ActorId, Level};

use crate::support::placed_node::PlacedNode;
use crate::support::scene::FrameClock;
use crate::support::space::Frame;

/// Godot does not report a moved node at once, so actors have to be asked where they are. Up to
/// this many are asked before every query from a script.
const FEW_ACTORS: usize = 32;

/// An agent that has yet to take a seat, and what has it take one.
pub type Newcomer = (InstanceId, fn(InstanceId));

thread_local! {
    /// Seating waits until someone needs to know, because an actor is often positioned, or its
    /// grid added, only after `add_child`.
    pub static NEWCOMERS: RefCell<Vec<Newcomer>> = const { RefCell::new(Vec::new()) };
}

/// No grid may be borrowed, and no agent bound.
pub fn seat_newcomers() {
    NEWCOMERS
        .take()
        .into_iter()
        .for_each(|(agent, seat)| seat(agent));
}

#[derive(Default)]
pub struct Occupants {
    /// All are in the tree, as an agent leaves when it exits.
    actors: BTreeMap<ActorId, PlacedNode>,
    /// With more than a few, all are asked again after as many queries as there are actors, which
    /// keeps a turn of a large pack linear.
    queries_left: usize,
    /// The physics and process frame in which they last were.
    asked_in: [u64; 2],
    clock: FrameClock,
    /// Those that have yet to be asked at all.
    unseen: BTreeSet<ActorId>,
}

impl Occupants {
    pub fn admit(&mut self, id: ActorId, actor: PlacedNode) {
        self.actors.insert(id, actor);
        self.unseen.insert(id);
    }

    pub fn dismiss(&mut self, id: ActorId) {
        self.actors.remove(&id);
        self.unseen.remove(&id);
    }

    /// Brings all actors up to date if that is due.
    pub fn observe_for_query(&mut self, level: &mut Level, frame: &Frame) {
        if self.actors.is_empty() {
            return;
        }
        self.queries_left = self.queries_left.saturating_sub(1);
        let are_few = self.actors.len() <= FEW_ACTORS;
        if are_few || self.queries_left == 0 || self.clock.frames() != self.asked_in {
            self.observe_all(level, frame);
        } else if !self.unseen.is_empty() {
            self.observe_strays(level, frame);
        }
    }

    /// Brings this actor up to date, and with it those that it may have swapped with.
    pub fn observe_if_astray(
        &mut self,
        level: &mut Level,
        frame: &Frame,
        id: ActorId,
        position: Option<Vec2>,
    ) {
        if position.is_some_and(|position| !level.expects(id, position)) {
            self.unseen.insert(id);
            match self.actors.len() <= FEW_ACTORS {
                true => self.observe_all(level, frame),
                false => self.observe_strays(level, frame),
            }
        }
    }

    pub fn node_of(&self, id: ActorId) -> Option<Gd<Node>> {
        self.actors.get(&id)?.node()
    }

    fn observe_all(&mut self, level: &mut Level, frame: &Frame) {
        let to_cells = frame.to_plane.inverse();
        level.observe(
            self.actors
                .iter()
                .filter_map(|(id, actor)| Some((*id, locate(actor, to_cells)?))),
        );
        self.unseen.clear();
        self.queries_left = self.actors.len();
        self.asked_in = self.clock.frames();
    }

    /// Asks the unseen, and the holders of the cells that they are found on, and so on.
    fn observe_strays(&mut self, level: &mut Level, frame: &Frame) {
        let (to_cells, mut found) = (frame.to_plane.inverse(), BTreeMap::new());
        while let Some(id) = self.unseen.pop_first() {
            let position = self
                .actors
                .get(&id)
                .and_then(|actor| locate(actor, to_cells));
            if let Some(position) = position.filter(|&position| {
                found.insert(id, position).is_none() && !level.expects(id, position)
            }) {
                self.unseen.extend(level.rivals(id, position));
            }
        }
        level.observe(found);
    }
}

fn locate(actor: &PlacedNode, to_cells: Affine2) -> Option<Vec2> {
    Some(to_cells.transform_point2(actor.movable_position()?))
        .filter(|position| position.is_finite())
}
