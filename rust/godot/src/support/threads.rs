//! Which thread may use a node.
//!
//! The rule is Godot's own: a node in the tree belongs to the main thread, and one outside it to
//! whichever thread holds it. That is also what lets nodes share state without locks.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::init::is_main_thread;
use godot::obj::WithBaseField;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::check::Member;

/// `None`, once the error is logged, if this is a worker and any of `nodes` is in the tree.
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

/// Under a `process_thread_group`, a node's turn in a frame comes on a worker. This has it come
/// again on the main thread, once the workers are done, and returns whether it did.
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

/// The state of each node of one class that is in the tree, for a `thread_local!`.
///
/// Binding a node wakes its waiting threads with a system call, which costs more than most
/// look-ups do. Through this the main thread needs no bind, and a worker finds nothing.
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

    /// In no fixed order.
    pub fn all(&self) -> Vec<Rc<T>> {
        self.0.borrow().values().cloned().collect()
    }
}
