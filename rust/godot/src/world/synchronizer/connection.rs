//! Reads what a node's MultiplayerAPI says about it, and sends messages through it.

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::prelude::*;

pub const CLASS: &str = "CrowdSynchronizer";
/// The name of the method that receives a message.
pub const RECEIVE: &str = "_receive";

/// A session lasts for as long as this stays the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Identity {
    multiplayer_peer: InstanceId,
    own: i32,
    pub authority: i32,
}

pub struct Connection {
    /// This is `None` while the node is not connected.
    pub identity: Option<Identity>,
    /// Whether the node has a multiplayer peer that has lost its connection.
    pub is_lost: bool,
    pub peers: PackedInt32Array,
    /// The peer whose message is being received.
    pub sender: i32,
}

impl Identity {
    /// ENet queues any number of messages, whereas a WebSocket drops those that do not fit.
    pub fn has_large_buffers(self) -> bool {
        Gd::<Object>::try_from_instance_id(self.multiplayer_peer)
            .is_ok_and(|peer| peer.is_class("ENetMultiplayerPeer"))
    }

    pub fn is_host(self) -> bool {
        self.own == self.authority
    }
}

impl Connection {
    pub fn of(node: &Gd<Node>) -> Self {
        let multiplayer = node
            .is_inside_tree()
            .then(|| node.get_multiplayer())
            .flatten();
        let peer = multiplayer
            .as_ref()
            .and_then(|own| own.get_multiplayer_peer());
        let is_lost = peer
            .as_ref()
            .is_some_and(|own| own.get_connection_status() == ConnectionStatus::DISCONNECTED);
        let Some((multiplayer, peer)) = multiplayer.zip(peer).filter(|_| !is_lost) else {
            return Self {
                identity: None,
                is_lost,
                peers: PackedInt32Array::new(),
                sender: 0,
            };
        };
        let identity = Identity {
            multiplayer_peer: peer.instance_id(),
            own: multiplayer.get_unique_id(),
            authority: node.get_multiplayer_authority(),
        };
        Self {
            identity: Some(identity),
            is_lost,
            peers: multiplayer.get_peers(),
            sender: multiplayer.get_remote_sender_id(),
        }
    }

    pub fn reaches(&self, peer: i32) -> bool {
        self.peers.as_slice().contains(&peer)
    }
}

/// A custom multiplayer peer may deliver the message at once, so nothing may be borrowed.
pub fn send(node: &Gd<Node>, peer: i32, message: Vec<u8>) {
    node.clone().rpc_id(
        peer.into(),
        RECEIVE,
        vslice![PackedByteArray::from(message)],
    );
}
