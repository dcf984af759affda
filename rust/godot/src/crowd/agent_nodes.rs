//! Declares the methods that hide agents, turn them into nodes, and let nodes carry them.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use shamble_core::crowd::Command;

use super::calls::{Call, unpack_ids};
use super::notifications::CrowdClass;
use crate::render::renderer::{DrawState, Renderer};
use crate::world::properties::{properties, world_of};

macro_rules! agent_node_methods {
    ($Class:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Hides or shows agents and corpses, with their health bars and rings. The corpse of a
            /// hidden agent is hidden too.
            ///
            /// This changes only the picture, so a hidden agent still walks, attacks and is hit. It
            /// is not saved, and loading a state shows every agent again.
            #[func(gd_self)]
            fn set_agents_visible(this: Gd<Self>, ids: PackedInt64Array, visible: bool) {
                call(&this, "set_agents_visible").set_visible(&ids, visible);
            }

            /// Returns a new node that has the place, pose and tint of an agent or of its corpse,
            /// or [code]null[/code] if there is neither. It is an instance of the kind's scene in
            /// 3D, and an [AnimatedSprite2D] in 2D. For a kind with no character, it shows the
            /// crowd's own look.
            ///
            /// Add the node to the tree under any parent, or free it. It holds its pose until you
            /// animate it. The agent is still drawn, unless you hide it with
            /// [method set_agents_visible] or call [method set_agent_node].
            #[func(gd_self)]
            fn instantiate_agent(this: Gd<Self>, id: i64) -> Option<Gd<Node>> {
                call(&this, "instantiate_agent").instantiate(this.clone(), id)
            }

            /// Makes a [Node2D] or [Node3D] in the scene tree carry an agent, with the agent's feet
            /// at its origin. The agent keeps its id and health, is hit and attacked, and blocks
            /// other agents. It does not walk or attack, is not drawn, and leaves no corpse.
            ///
            /// With [code]null[/code], the agent is handed back and goes on with its order. That
            /// also happens when the node is freed, disabled or removed from the tree.
            #[func(gd_self)]
            fn set_agent_node(this: Gd<Self>, id: i64, node: Option<Gd<Node>>) {
                call(&this, "set_agent_node").set_carrier(id, node);
            }
        }
    };
}
pub(super) use agent_node_methods;

impl<C: CrowdClass> Call<C> {
    pub fn set_visible(&self, ids: &PackedInt64Array, is_visible: bool) -> Option<()> {
        let shared = self.shared.as_ref()?;
        let (world, mut node) = (world_of(shared), shared.borrow_mut());
        node.version += 1;
        world
            .core
            .borrow_mut()
            .set_visible(node.crowd, &unpack_ids(ids), is_visible);
        Some(())
    }

    pub fn instantiate(&self, mut this: Gd<C>, id: i64) -> Option<Gd<Node>> {
        let shared = self.shared.as_ref()?;
        world_of(shared);
        let mut crowd = this.bind_mut();
        let appearance = crowd.appearance();
        crowd.bake_looks(&appearance);
        let state = DrawState::of(&mut shared.borrow_mut(), !crowd.is_manual(), false);
        let node = crowd.with_renderer(|renderer| {
            renderer.set_up_node(&appearance);
            renderer.instantiate(&appearance, shared, id.into(), state)
        })?;
        keep_global_transform(node.clone());
        Some(node)
    }

    pub fn set_carrier(&self, id: i64, node: Option<Gd<Node>>) -> Option<()> {
        let (shared, mut carrier) = (self.changeable()?, None);
        if node.is_some() {
            let properties = properties(shared)?;
            let added = shared.borrow_mut().chased.add(&properties, "node", node);
            let (number, body) = self.member.ok(added)?;
            carrier = Some((number, body.center()));
        }
        self.command(Command::SetCarrier(id.into(), carrier));
        Some(())
    }
}

/// Makes the transform of a node its global transform when it first enters the tree.
fn keep_global_transform(mut node: Gd<Node>) {
    let mut own = node.clone();
    let place = Callable::from_fn("keep_global_transform", move |_: &[&Variant]| {
        let transform = own.get("transform");
        own.set("global_transform", &transform);
    });
    node.connect_flags("tree_entered", &place, ConnectFlags::ONE_SHOT);
}
