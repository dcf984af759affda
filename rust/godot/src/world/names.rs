//! Gives the members of a world and their targets node paths, by which the other players of a
//! network game find their own nodes.

use std::hash::BuildHasher;

use godot::prelude::*;
use rustc_hash::FxBuildHasher;
use shamble_core::crowd::coop::MemberNames;

use super::{CrowdNode, SharedWorld};
use crate::support::node_paths::{node_at, path_between};

/// A node does not tell when it or an ancestor is renamed, so its path is read again this often.
const TICKS_PER_CHECK: u64 = 60;

impl SharedWorld {
    /// Tells the peers which nodes the members and their targets are, if this is a host.
    pub(super) fn name_members(&self) -> Option<()> {
        let tick = Some(self.core.borrow())
            .filter(|core| core.is_recording())?
            .tick();
        let origin = Gd::<Node>::try_from_instance_id(self.synchronizer.get()?).ok()?;
        for (member, turn) in self.members().iter().zip(tick..) {
            let mut node = member.borrow_mut();
            let chased = Vec::from_iter(node.chased.ids());
            let key = FxBuildHasher.hash_one((
                turn / TICKS_PER_CHECK,
                &node.surroundings.target_nodes,
                chased,
            ));
            if std::mem::replace(&mut node.names_key, key) != key
                || !node.core().has_names(node.crowd)
            {
                let names = node.names(&origin).unwrap_or_default();
                node.core().set_names(node.crowd, names);
            }
        }
        Some(())
    }
}

impl CrowdNode {
    fn names(&mut self, origin: &Gd<Node>) -> Option<MemberNames> {
        let own = self.placed.node()?;
        let path_to =
            |&target: &InstanceId| path_between(&own, &Gd::try_from_instance_id(target).ok()?);
        Some(MemberNames {
            own: path_between(origin, &own)?,
            class: self.class.name.into(),
            targets: self
                .surroundings
                .target_nodes
                .iter()
                .map(|target| path_to(target).unwrap_or_default())
                .collect(),
            chased: self.chased.save(&own),
        })
    }

    /// Returns the target that had this index in the latest step.
    pub(super) fn target_node(&self, index: usize) -> Option<Gd<Node>> {
        match self.core().host_names() {
            Some(names) => node_at(
                &self.placed.node()?,
                names.get(&self.crowd)?.targets.get(index)?,
            ),
            None => Gd::try_from_instance_id(*self.surroundings.target_nodes.get(index)?).ok(),
        }
    }

    /// Returns the chased node that has this number.
    pub(super) fn chased_node(&mut self, number: u32) -> Option<Gd<Node>> {
        let own = self.placed.node()?;
        if let Some(names) = self.core().host_names() {
            let (_, path) = names
                .get(&self.crowd)?
                .chased
                .iter()
                .find(|(known, _)| *known == number)?;
            return node_at(&own, path);
        }
        self.chased.node(&own, number)
    }
}
