//! The actors that hold cells, and noticing when a script has moved one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use glam::Vec2;
use godot::classes::Engine;
use godot::prelude::*;
use shamble_core::navigation::{ActorId, Level};

use crate::support::placed_node::PlacedNode;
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
    /// Kept, as finding it takes longer than asking it.
    engine: Option<Gd<Engine>>,
}

impl Occupants {
    pub fn admit(&mut self, id: ActorId, actor: PlacedNode) {
        self.actors.insert(id, actor);
        self.queries_left = 0;
    }

    pub fn dismiss(&mut self, id: ActorId) {
        self.actors.remove(&id);
    }

    /// Brings all actors up to date if that is due.
    pub fn observe_for_query(&mut self, level: &mut Level, frame: &Frame) {
        if self.actors.is_empty() {
            return;
        }
        self.queries_left = self.queries_left.saturating_sub(1);
        let are_few = self.actors.len() <= FEW_ACTORS;
        if are_few || self.queries_left == 0 || self.frame_numbers() != self.asked_in {
            self.observe_all(level, frame);
        }
    }

    /// Brings all actors up to date if this one is not where it should be, as they may have swapped.
    pub fn observe_if_astray(
        &mut self,
        level: &mut Level,
        frame: &Frame,
        id: ActorId,
        position: Option<Vec2>,
    ) {
        if position.is_some_and(|position| !level.expects(id, position)) {
            self.observe_all(level, frame);
        }
    }

    pub fn node_of(&self, id: ActorId) -> Option<Gd<Node>> {
        self.actors.get(&id)?.node()
    }

    fn observe_all(&mut self, level: &mut Level, frame: &Frame) {
        let to_cells = frame.to_plane.inverse();
        level.observe(self.actors.iter().filter_map(|(id, actor)| {
            let position = to_cells.transform_point2(actor.movable_position()?);
            position.is_finite().then_some((*id, position))
        }));
        self.queries_left = self.actors.len();
        self.asked_in = self.frame_numbers();
    }

    fn frame_numbers(&mut self) -> [u64; 2] {
        let engine = self.engine.get_or_insert_with(Engine::singleton);
        [engine.get_physics_frames(), engine.get_process_frames()]
    }
}
