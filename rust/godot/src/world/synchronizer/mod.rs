//! CrowdSynchronizer, which carries the messages of the core's co-op over Godot's MultiplayerAPI.

mod connection;
mod following;
mod hosting;
mod session;

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::nav_grid::NavGrid;
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene::in_editor;
use crate::support::threads::check_thread;
use connection::{CLASS, RECEIVE};
use session::Session;

/// Shows the same crowds to every player of a network game.
///
/// ```gdscript
/// var synchronizer := CrowdSynchronizer.new()
/// synchronizer.name = "Synchronizer"
/// synchronizer.synchronized.connect(print.bind("This peer has the host's crowds."))
/// add_child(synchronizer)
/// ```
///
/// See [code]docs/co-op.md[/code] in the manual.
///
/// Add one to the scene, at the same path for all players. The peer that has its multiplayer
/// authority is the host, and runs the [CrowdWorld] as a game for one player does. Every change of
/// that world and of its [NavGrid] reaches the other peers, who replay it a few ticks later. The
/// traffic does not depend on the number of agents, and a player can join at any time.
///
/// Queries, signals and drawing work on every peer. A call that would change the world does nothing
/// on a peer without authority, so send a player's actions to the host with an RPC of your own.
/// Crowds, weapons and targets are matched by their node paths.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct CrowdSynchronizer {
    /// The grid whose [CrowdWorld] is synchronized. If this is empty, the nearest [NavGrid] in the
    /// scene is used. If there is none, the crowds that have no grid are synchronized.
    #[export]
    #[var(set)]
    grid: Link<NavGrid>,
    session: Rc<RefCell<Session>>,
    /// This is connected to the scene tree while the node is in it.
    on_tick: Option<Callable>,
    base: Base<Node>,
}

#[godot_api]
impl INode for CrowdSynchronizer {
    fn on_notification(&mut self, what: NodeNotification) {
        use NodeNotification as N;
        let (session, node) = (Rc::clone(&self.session), || self.to_gd().upcast::<Node>());
        match what {
            _ if in_editor() => {}
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => self.start(),
            // The `_ready` of the level comes later, and must not change the world of a peer.
            N::READY => {
                let (node, _reentrant) = (node(), self.base_mut());
                _ = session::update_role(&session, &node);
            }
            N::EXIT_TREE => {
                let node = node();
                self.on_tick
                    .take()
                    .inspect(|tick| node.get_tree().disconnect("physics_frame", tick));
                let _reentrant = self.base_mut();
                session.borrow_mut().end(&node);
            }
            _ => {}
        }
    }
}

#[godot_api]
impl CrowdSynchronizer {
    /// Emitted on a peer without authority when it has received the host's whole world. That
    /// happens after it joins, after a repair, and after the host has loaded a state.
    #[signal]
    fn synchronized();

    /// Emitted on a peer without authority when its world no longer follows the host's, for example
    /// because their checksums differ. Its crowds stand still until [signal synchronized] reports
    /// the repair, which needs no call.
    #[signal]
    fn desynchronized();

    #[func]
    fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        if check_thread(Member(CLASS, "grid"), [Some(self.base().instance_id())]).is_some() {
            self.grid = Link::to(grid.as_ref());
            self.session.borrow_mut().grid.chosen = self.grid.clone();
        }
    }

    /// Returns the number of ticks by which this peer is behind the latest tick that the host has
    /// told it of. It is 0 on the host.
    #[func]
    fn get_delay(&self) -> i64 {
        let is_allowed = check_thread(
            Member(CLASS, "get_delay"),
            [Some(self.base().instance_id())],
        );
        is_allowed.map_or(0, |()| {
            self.session.borrow().delay().try_into().unwrap_or(i64::MAX)
        })
    }

    /// Receives a message from the synchronizer of another peer. Do not call it.
    #[func(gd_self)]
    fn _receive(this: Gd<Self>, message: Variant) {
        if check_thread(Member(CLASS, RECEIVE), [Some(this.instance_id())]).is_some() {
            let session = Rc::clone(&this.bind().session);
            session::receive(&session, &this.upcast(), &message);
        }
    }
}

impl CrowdSynchronizer {
    /// The tree's signal comes before any node is processed, and also while the game is paused.
    fn start(&mut self) {
        let (mut node, session) = (self.to_gd().upcast::<Node>(), Rc::downgrade(&self.session));
        let config =
            vdict! { "rpc_mode" => RpcMode::ANY_PEER, "transfer_mode" => TransferMode::RELIABLE };
        node.rpc_config(RECEIVE, &config.to_variant());
        self.session.borrow_mut().grid.forget_nearest();
        let own = node.clone();
        let tick = Callable::from_fn("synchronize", move |_: &[&Variant]| {
            if let Some(session) = session
                .upgrade()
                .filter(|_| own.is_instance_valid() && own.is_inside_tree())
            {
                session::tick(&session, &own);
            }
        });
        node.get_tree().connect("physics_frame", &tick);
        self.on_tick = Some(tick);
    }
}
