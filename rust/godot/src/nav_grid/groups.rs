//! Shares the positions of a large target group among all the navigators that chase it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::Vec2;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::navigation::TargetGroup;

use crate::support::groups::GroupMembers;
use crate::support::placed_node::PlacedNode;
use crate::support::scene::FrameClock;

/// Up to this size, each navigator reads the members' positions itself on every query.
const FEW_MEMBERS: i32 = 32;

/// The positions of a group's members at one moment.
#[derive(Default)]
pub struct GroupSnapshot {
    pub targets: TargetGroup,
    pub nodes: Vec<InstanceId>,
    pub indices: FxHashMap<InstanceId, usize>,
}

/// Each navigator that chases the group holds an `Rc` to this, so the reference count is the number
/// of users.
pub struct SharedGroup {
    key: (StringName, InstanceId),
    members: GroupMembers,
    snapshot: Rc<GroupSnapshot>,
    /// The frame numbers and the size of the group at the last snapshot.
    seen: ([u64; 2], i32),
    /// The number of queries since the last snapshot. A new snapshot is taken when this exceeds the
    /// number of users.
    queries: usize,
}

#[derive(Default)]
pub struct LargeGroups {
    groups: Vec<Weak<RefCell<SharedGroup>>>,
    clock: FrameClock,
}

impl LargeGroups {
    /// Returns `None` unless the group is large. `held` is the caller's own reference to the shared
    /// group.
    pub fn snapshot(
        &mut self,
        asker: &Gd<Node>,
        name: &StringName,
        locate: impl Fn(&PlacedNode) -> Option<Vec2>,
        held: &mut Option<Rc<RefCell<SharedGroup>>>,
    ) -> Option<Rc<GroupSnapshot>> {
        let earlier = held.take();
        let size = asker
            .get_tree_or_null()
            .filter(|_| !name.is_empty())?
            .get_node_count_in_group(name);
        let key = (size > FEW_MEMBERS)
            .then(|| Some((name.clone(), asker.get_viewport()?.instance_id())))??;
        let shared = held.insert(self.find(key));
        drop(earlier);
        let (mut group, seen) = (shared.borrow_mut(), (self.clock.frames(), size));
        group.queries += 1;
        let is_due = group.queries > Rc::strong_count(shared);
        if (is_due || seen != group.seen)
            && let SharedGroup {
                members, snapshot, ..
            } = &mut *group
            && let Some(snapshot) = Rc::get_mut(snapshot)
        {
            let placed = members
                .present(Some(asker), name)
                .iter()
                .filter_map(|member| Some((member.id(), locate(member)?)));
            let (nodes, points): (Vec<_>, Vec<_>) = placed.unzip();
            snapshot.targets.place(&points);
            if snapshot.nodes != nodes {
                (snapshot.indices, snapshot.nodes) =
                    (nodes.iter().copied().zip(0..).collect(), nodes);
            }
            (group.seen, group.queries) = (seen, 1);
        }
        Some(Rc::clone(&group.snapshot))
    }

    fn find(&mut self, key: (StringName, InstanceId)) -> Rc<RefCell<SharedGroup>> {
        let known = self
            .groups
            .iter()
            .filter_map(Weak::upgrade)
            .find(|group| group.borrow().key == key);
        known.unwrap_or_else(|| {
            let group = SharedGroup {
                key,
                members: GroupMembers::default(),
                snapshot: Rc::default(),
                seen: Default::default(),
                queries: 0,
            };
            let group = Rc::new(RefCell::new(group));
            self.groups.retain(|other| other.strong_count() > 0);
            self.groups.push(Rc::downgrade(&group));
            group
        })
    }
}
