//! The actors that hold cells, and noticing when a script has moved one.

use std::collections::BTreeMap;

use glam::Vec2;
use godot::classes::Engine;
use godot::prelude::*;
use shamble_core::navigation::{ActorId, Level};

use super::NavGrid;
use crate::support::actor::Actor;
use crate::support::direct::{self, Handle};

/// Godot does not report a moved node at once, so actors have to be asked where they are. Up to
/// this many are asked before every query from a script.
const FEW_ACTORS: usize = 32;

#[derive(Default)]
pub(super) struct Roster {
    /// All are in the tree, as an agent leaves when it exits.
    actors: BTreeMap<ActorId, Actor>,
    /// With more than a few, all are asked again after as many queries as there are actors, which
    /// keeps a turn of a large pack linear.
    queries_left: usize,
    /// The physics and process frame in which they last were.
    asked_in: [Option<i64>; 2],
}

impl NavGrid {
    /// Records the node of the actor that `join` adds. The source stays unread, as it may not be
    /// ready yet.
    pub fn admit(&mut self, actor: Actor, join: impl FnOnce(&mut Level) -> ActorId) -> ActorId {
        let id = join(&mut self.state.get_mut().level);
        self.roster.actors.insert(id, actor);
        self.roster.queries_left = 0;
        id
    }

    pub fn dismiss(&mut self, id: ActorId, leave: impl FnOnce(&mut Level)) {
        self.roster.actors.remove(&id);
        leave(&mut self.state.get_mut().level);
    }

    /// Brings all actors up to date if that is due.
    pub fn observe_for_query(&mut self) {
        if self.roster.actors.is_empty() {
            return;
        }
        self.roster.queries_left = self.roster.queries_left.saturating_sub(1);
        let are_few = self.roster.actors.len() <= FEW_ACTORS;
        if are_few || self.roster.queries_left == 0 || self.roster.asked_in != frame_numbers() {
            self.observe_all();
        }
    }

    /// Brings all actors up to date if this one is not where it should be, as they may have swapped.
    pub fn observe_if_astray(&mut self, id: ActorId, position: Option<Vec2>) {
        if position.is_some_and(|position| !self.level().expects(id, position)) {
            self.observe_all();
        }
    }

    fn observe_all(&mut self) {
        let to_cells = self.frame().to_plane.inverse();
        self.read_if_needed();
        let positions = self.roster.actors.iter().filter_map(|(id, actor)| {
            let position = to_cells.transform_point2(actor.position()?);
            position.is_finite().then_some((*id, position))
        });
        self.state.get_mut().level.observe(positions);
        self.roster.queries_left = self.roster.actors.len();
        self.roster.asked_in = frame_numbers();
    }

    pub(super) fn node_of(&self, id: ActorId) -> Option<Gd<Node>> {
        self.roster.actors.get(&id)?.node()
    }
}

fn frame_numbers() -> [Option<i64>; 2] {
    thread_local! {
        static ENGINE: Handle<Engine> = Handle::of(&Engine::singleton());
    }
    ENGINE.with(|&engine| {
        [
            direct::physics_frames(engine),
            direct::process_frames(engine),
        ]
    })
}
