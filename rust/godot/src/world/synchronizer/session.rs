//! Decides whether a synchronizer hosts or follows, and passes each tick and message to that role.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::crowd::coop::{Host, MessageError};

use super::connection::{CLASS, Connection, Identity, send};
use super::following::{self, Follower};
use super::hosting;
use crate::nav_grid::GridLink;
use crate::support::check::Member;
use crate::support::scene::lineage;
use crate::world::{SharedWorld, membership};

/// One sender can cause this many errors, so that it cannot flood the log.
const MAX_ERRORS: u32 = 100;

#[derive(Default)]
pub struct Session {
    pub grid: GridLink,
    world: Option<Rc<SharedWorld>>,
    identity: Option<Identity>,
    role: Role,
    errors: FxHashMap<i32, u32>,
    has_logged_rival: bool,
}

#[derive(Default)]
enum Role {
    #[default]
    Alone,
    Host(Host),
    /// Signal handlers run while it replays, and may end the session.
    Follower(Rc<Follower>),
}

pub fn tick(session: &RefCell<Session>, node: &Gd<Node>) -> Option<()> {
    let connection = update_role(session, node);
    let mut own = session.borrow_mut();
    let (world, authority) = (own.world.clone()?, own.identity.map(|own| own.authority));
    match &mut own.role {
        Role::Alone => {}
        Role::Host(host) => {
            host.keep_peers(|peer| connection.reaches(peer));
            let messages = hosting::end_frame(host, &world);
            drop(own);
            messages
                .into_iter()
                .for_each(|(peer, message)| send(node, peer, message));
        }
        Role::Follower(follower) => {
            let follower = Rc::clone(follower);
            drop(own);
            if let Some(host) = authority.filter(|&host| connection.reaches(host)) {
                let message = follower.peer.borrow_mut().next_message();
                message
                    .into_iter()
                    .for_each(|message| send(node, host, message));
            }
            follower.replay(node);
        }
    }
    Some(())
}

pub fn receive(session: &RefCell<Session>, node: &Gd<Node>, message: &Variant) {
    let (sender, mut own) = (update_role(session, node).sender, session.borrow_mut());
    let bytes: PackedByteArray = message.try_to().unwrap_or_default();
    let authority = own.identity.map(|own| own.authority);
    let outcome = match &mut own.role {
        _ if sender == 0 => Err(MessageError::Foreign("it did not come over the network")),
        Role::Host(host) => host.receive(sender, bytes.as_slice()),
        Role::Follower(follower) if authority == Some(sender) => {
            follower.peer.borrow_mut().receive(bytes.as_slice())
        }
        Role::Follower(_) => Err(MessageError::Foreign("that peer is not the authority")),
        // There is no world yet, and the peer will ask again.
        Role::Alone => Ok(()),
    };
    if let Err(cause) = outcome {
        let count = own.errors.entry(sender).or_default();
        *count = count.saturating_add(1);
        let last = if *count == MAX_ERRORS {
            "; no more errors of this peer are logged"
        } else {
            ""
        };
        if *count <= MAX_ERRORS {
            godot_error!("{CLASS}: a message from peer {sender} is ignored, because {cause}{last}");
        }
    }
}

/// Starts a new session if the world, the connection or the authority has changed.
pub fn update_role(session: &RefCell<Session>, node: &Gd<Node>) -> Connection {
    membership::settle();
    let (connection, mut own) = (Connection::of(node), session.borrow_mut());
    let world = own.find_world(node);
    let is_same_world = world.as_ref().map(Rc::as_ptr) == own.world.as_ref().map(Rc::as_ptr);
    // A peer that has lost its host keeps still, because it may yet connect again.
    let waits = connection.is_lost && matches!(own.role, Role::Follower(_));
    if is_same_world && (waits || own.identity == connection.identity) {
        return connection;
    }
    let follows = connection.identity.is_some_and(|own| !own.is_host());
    own.stop(is_same_world && follows);
    (own.world, own.identity) = (world.clone(), connection.identity);
    if let Some(world) = world {
        world.synchronizer.set(Some(node.instance_id()));
        own.role = match connection.identity {
            Some(_) if follows => Role::Follower(Follower::new(world).into()),
            Some(own) if own.has_large_buffers() => Role::Host(Host::with_large_buffers()),
            Some(_) => Role::Host(Host::default()),
            None => Role::Alone,
        };
    }
    connection
}

impl Session {
    pub fn delay(&self) -> u64 {
        match (&self.role, &self.world) {
            (Role::Follower(follower), Some(world))
                if world.core.borrow().host_names().is_some() =>
            {
                follower.peer.borrow().delay(&world.core.borrow())
            }
            _ => 0,
        }
    }

    /// Call this when the node is about to leave the tree.
    pub fn end(&mut self, node: &Gd<Node>) {
        let connection = Connection::of(node);
        let host = self
            .identity
            .filter(|&own| Some(own) == connection.identity && connection.reaches(own.authority));
        if let (Role::Follower(follower), Some(host)) = (&self.role, host) {
            send(node, host.authority, follower.peer.take().leave());
        }
        self.stop(false);
    }

    /// With `follows_on`, the world keeps still until another session gives it a snapshot.
    fn stop(&mut self, follows_on: bool) {
        if let Role::Follower(follower) = std::mem::take(&mut self.role) {
            follower.is_stopped.set(true);
        }
        if let Some(world) = self.world.take().filter(|_| !follows_on) {
            world.synchronizer.set(None);
            following::go_on_alone(&world);
        }
        self.identity = None;
        self.errors.clear();
    }

    fn find_world(&mut self, node: &Gd<Node>) -> Option<Rc<SharedWorld>> {
        let world = match self
            .grid
            .resolve(Some(node).filter(|node| node.is_inside_tree()))
        {
            Some(grid) => SharedWorld::of_grid(&grid),
            None => self
                .world
                .clone()
                .filter(|world| world.home.is_some() && world.grid.get().is_none())
                .or_else(|| open_world_of(node))?,
        };
        let rival = world
            .synchronizer
            .get()
            .filter(|&other| other != node.instance_id());
        if rival.is_some() && !std::mem::replace(&mut self.has_logged_rival, true) {
            Member(CLASS, "grid").error(format_args!(
                "\"{}\" does nothing, because its crowd world has a synchronizer already",
                node.get_name()
            ));
        }
        Some(world).filter(|_| rival.is_none() && node.is_inside_tree())
    }
}

/// Returns the world of the crowds that have no grid. If there are both 2D and 3D ones, the node's
/// ancestors decide.
fn open_world_of(node: &Gd<Node>) -> Option<Rc<SharedWorld>> {
    let viewport = node.get_viewport()?;
    let mut spaces = [
        viewport.find_world_3d().map(|own| own.instance_id()),
        viewport.find_world_2d().map(|own| own.instance_id()),
    ];
    if lineage(node)
        .find(|own| own.is_class("CanvasItem") || own.is_class("Node3D"))
        .is_some_and(|own| own.is_class("CanvasItem"))
    {
        spaces.reverse();
    }
    spaces
        .into_iter()
        .flatten()
        .map(SharedWorld::of_space)
        .find(|world| !world.members().is_empty())
}
