//! Replays the host's frames on a peer, and keeps the peer's nodes matched to the host's members.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::prelude::*;
use shamble_core::crowd::CrowdId;
use shamble_core::crowd::coop::{Peer, Played};
use shamble_core::grid::GridMirror;

use super::connection::CLASS;
use crate::support::node_paths::node_at;
use crate::support::signals::{Emission, emit};
use crate::support::threads::InTree;
use crate::world::{CROWDS_IN_TREE, SharedWorld, events, membership};

/// After two frames, catching up stops for this tick once it has taken this long.
const CATCH_UP_TIME: Duration = Duration::from_millis(8);

pub struct Follower {
    pub peer: RefCell<Peer>,
    pub is_stopped: Cell<bool>,
    world: Rc<SharedWorld>,
    mirror: RefCell<GridMirror>,
}

impl Follower {
    pub fn new(world: Rc<SharedWorld>) -> Self {
        world.core.borrow_mut().follow();
        world
            .members()
            .iter()
            .for_each(|member| member.borrow_mut().has_had_purpose = true);
        Self {
            peer: RefCell::default(),
            is_stopped: Cell::new(false),
            world,
            mirror: RefCell::default(),
        }
    }

    /// Replays the frames that are due, and emits their signals. Nothing may be bound or borrowed.
    pub fn replay(&self, node: &Gd<Node>) {
        let (frames, started) = (
            self.peer.borrow_mut().frames_due(!node.can_process()),
            Instant::now(),
        );
        self.match_nodes(node);
        // A member that does not step in this tick must not be drawn on its way again.
        self.world
            .members()
            .iter()
            .for_each(|member| member.borrow_mut().is_moving = false);
        for frame in 0..frames {
            if (frame >= 2 && started.elapsed() > CATCH_UP_TIME)
                || self.replay_frame(node).is_none()
            {
                break;
            }
        }
        if !self.is_stopped.get() {
            self.update_grid();
        }
    }

    /// Returns `None` if no further frame can follow in this tick.
    fn replay_frame(&self, node: &Gd<Node>) -> Option<()> {
        let tell = |signal: &str| emit(&mut node.clone(), [Emission::new(signal, &[])]);
        while !self.is_stopped.get() {
            let started = Instant::now();
            let played = self
                .peer
                .borrow_mut()
                .replay_next(&mut self.world.core.borrow_mut())?;
            match played {
                Played::Snapshot => {
                    self.world
                        .members()
                        .iter()
                        .for_each(membership::wait_for_host);
                    self.match_nodes(node);
                    self.show_changes();
                    tell("synchronized");
                    return None;
                }
                Played::Step(crowds) => self.note_step(&crowds, started.elapsed()),
                Played::Event(crowd, event) => {
                    self.show_changes();
                    events::emit_event(&self.world, crowd, event);
                    membership::settle();
                }
                Played::Names => _ = self.match_nodes(node),
                Played::Removal(crowd) => self
                    .world
                    .member_with(crowd)
                    .iter()
                    .for_each(membership::wait_for_host),
                Played::Other | Played::Verified => {}
                Played::EndOfFrame => {
                    self.show_changes();
                    return Some(());
                }
                Played::Desynchronized(cause) => {
                    godot_warn!("{CLASS}: this peer asks for the world again, because {cause}");
                    tell("desynchronized");
                    return None;
                }
            }
        }
        None
    }

    fn note_step(&self, crowds: &[CrowdId], time: Duration) {
        for member in crowds
            .iter()
            .filter_map(|&crowd| self.world.member_with(crowd))
        {
            let mut node = member.borrow_mut();
            (node.is_moving, node.step_seconds) = (true, time.as_secs_f64());
        }
    }

    fn show_changes(&self) {
        self.world
            .members()
            .iter()
            .for_each(|member| member.borrow_mut().version += 1);
        self.update_grid();
    }

    /// Gives the NavGrid the host's cells. This also undoes what a generator has written to it.
    fn update_grid(&self) -> Option<()> {
        let (grid, mut node, core) = (
            self.world.grid()?,
            self.world.grid_node()?,
            self.world.core.borrow(),
        );
        let ((cells, cell_size), mut state) = (core.host_grid()?, grid.unread());
        state.follows_host = true;
        let was_replaced = self.mirror.borrow_mut().update(cells, state.cells_mut());
        drop((state, core));
        if was_replaced || node.bind().cell_size() != cell_size {
            node.bind_mut().finish_load(cell_size);
        }
        Some(())
    }

    /// Gives each of the host's members the node at its path, once there is one.
    fn match_nodes(&self, origin: &Gd<Node>) -> Option<()> {
        membership::settle();
        let core = self.world.core.borrow();
        let names = core
            .host_names()
            .filter(|names| names.len() > self.world.members.borrow().len())?;
        CROWDS_IN_TREE
            .with(InTree::all)
            .iter()
            .find(|own| own.borrow().waits_for_host())?;
        let unmatched = names
            .iter()
            .filter(|&(&crowd, _)| self.world.member_with(crowd).is_none());
        let found = Vec::from_iter(unmatched.filter_map(|(&crowd, names)| {
            let id = node_at(origin, &names.own)?.instance_id();
            let shared = CROWDS_IN_TREE.with(|crowds| crowds.get(id))?;
            Some((crowd, shared)).filter(|(_, shared)| shared.borrow().class.name == names.class)
        }));
        drop(core);
        for (crowd, shared) in found
            .iter()
            .filter(|(_, shared)| shared.borrow().waits_for_host())
        {
            membership::add_member(shared, &self.world, *crowd);
            let mut node = shared.borrow_mut();
            (node.owes_initial_spawn, node.has_had_purpose) = (false, true);
        }
        Some(())
    }
}

/// Ends hosting or following. A world that followed keeps its agents, and from now on takes its
/// settings from its own nodes.
pub fn go_on_alone(world: &SharedWorld) {
    let names = world.core.borrow().host_names().cloned();
    world.core.borrow_mut().go_on_alone();
    for (crowd, names) in names.into_iter().flatten() {
        match world.member_with(crowd) {
            Some(member) => member.borrow_mut().chased.load(names.chased),
            None => world.core.borrow_mut().remove_crowd(crowd),
        }
    }
    if let Some(grid) = world.grid() {
        grid.unread().follows_host = false;
    }
    world.seen_edits.set(None);
    world.is_enabling_due.set(true);
    membership::unsettle();
}
