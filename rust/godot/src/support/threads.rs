//! Checks which thread may use a node.
//!
//! The rule is Godot's own. A node in the tree belongs to the main thread, and a node outside it
//! belongs to whichever thread holds it. This also lets nodes share state without locks.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::init::is_main_thread;
use godot::obj::WithBaseField;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::check::Member;

/// Logs an error and returns `None` if this is a worker thread and any of `nodes` is in the tree.
#[inline]
pub fn check_thread(
    member: Member,
    nodes: impl IntoIterator<Item = Option<InstanceId>>,
) -> Option<()> {
    let is_in_tree =
        |id| Gd::<Node>::try_from_instance_id(id).is_ok_and(|node| node.is_inside_tree());
    if is_main_thread() || !nodes.into_iter().flatten().any(is_in_tree) {
        return Some(());
    }
    member
        .error("only the main thread may use a node that is in the scene tree; use call_deferred");
    None
}

/// Under a `process_thread_group`, process notifications arrive on a worker thread. This defers
/// such a notification to the main thread, and returns whether it did.
pub fn postpone_to_main_thread<T: WithBaseField + Inherits<Node>>(
    node: &T,
    what: NodeNotification,
) -> bool {
    use NodeNotification::{INTERNAL_PHYSICS_PROCESS, INTERNAL_PROCESS};
    let is_postponed =
        matches!(what, INTERNAL_PROCESS | INTERNAL_PHYSICS_PROCESS) && !is_main_thread();
    if is_postponed {
        node.to_gd()
            .upcast::<Node>()
            .call_deferred("notification", vslice![i32::from(what)]);
    }
    is_postponed
}

/// Holds the state of every node of one class that is in the tree. Keep it in a `thread_local!`.
///
/// Binding a node costs a system call to wake waiting threads, which takes longer than most
/// queries. This table lets the main thread skip the bind. On a worker thread it is empty.
pub struct InTree<T>(RefCell<FxHashMap<InstanceId, Rc<T>>>);

impl<T> Default for InTree<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> InTree<T> {
    pub fn enter(&self, node: InstanceId, state: &Rc<T>) {
        self.0.borrow_mut().insert(node, Rc::clone(state));
    }

    pub fn exit(&self, node: InstanceId) {
        self.0.borrow_mut().remove(&node);
    }

    #[inline]
    pub fn get(&self, node: InstanceId) -> Option<Rc<T>> {
        self.0.borrow().get(&node).cloned()
    }

    /// Returns the states in no particular order.
    pub fn all(&self) -> Vec<Rc<T>> {
        self.0.borrow().values().cloned().collect()
    }
}
