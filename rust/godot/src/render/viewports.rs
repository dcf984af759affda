//! Keeps track of the viewports and 3D lights in the scene tree, because the engine has no list of
//! them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Light3D, SubViewport, Viewport, Window};
use godot::prelude::*;

use crate::support::watch::SignalWatch;

thread_local! {
    static SHARED: RefCell<Weak<ViewportsAndLights>> = RefCell::default();
}

type NodeIds = Arc<Mutex<BTreeSet<InstanceId>>>;

pub struct ViewportsAndLights {
    /// The root cannot be hidden. Keeping it saves several casts in every frame.
    root: Option<Gd<Viewport>>,
    /// These are the other viewports.
    viewports: NodeIds,
    lights: NodeIds,
    _node_added: SignalWatch,
}

impl ViewportsAndLights {
    /// Returns the lists that all crowds share. `node` must be in the tree.
    pub fn shared(node: &Gd<Node>) -> Rc<Self> {
        SHARED.with_borrow(Weak::upgrade).unwrap_or_else(|| {
            let new = Rc::new(Self::find_all(node.get_tree()));
            SHARED.set(Rc::downgrade(&new));
            new
        })
    }

    fn find_all(tree: Gd<SceneTree>) -> Self {
        let (viewports, lights) = (NodeIds::default(), NodeIds::default());
        if let Some(root) = tree.get_root() {
            for (class, ids) in [("Viewport", &viewports), ("Light3D", &lights)] {
                let found = root.find_children_ex("*").type_(class).owned(false).done();
                lock(ids).extend(found.iter_shared().map(|node| node.instance_id()));
            }
        }
        let (new_viewports, new_lights) = (Arc::clone(&viewports), Arc::clone(&lights));
        let note = move |arguments: &[&Variant]| {
            let Ok(node) = arguments[0].try_to::<Gd<Node>>() else {
                return;
            };
            let id = node.instance_id();
            match node.try_cast::<Viewport>().map_err(Gd::try_cast::<Light3D>) {
                Ok(_) => _ = lock(&new_viewports).insert(id),
                Err(Ok(_)) => _ = lock(&new_lights).insert(id),
                Err(Err(_)) => {}
            }
        };
        Self {
            root: tree.get_root().map(Gd::upcast),
            viewports,
            lights,
            _node_added: SignalWatch::new(tree.upcast(), "node_added", note),
        }
    }

    /// Returns the viewports that may be drawn.
    pub fn viewports(&self) -> Vec<Gd<Viewport>> {
        let is_drawn = |viewport: &Gd<Viewport>| match viewport.clone().try_cast::<SubViewport>() {
            Ok(viewport) => viewport.get_update_mode() != UpdateMode::DISABLED,
            Err(other) => other.try_cast::<Window>().is_ok_and(|own| own.is_visible()),
        };
        let mut viewports = in_tree(&self.viewports);
        viewports.retain(is_drawn);
        let root = self.root.as_ref().filter(|root| root.is_instance_valid());
        viewports.splice(..0, root.cloned());
        viewports
    }

    pub fn lights(&self) -> Vec<Gd<Light3D>> {
        in_tree(&self.lights)
    }
}

fn lock(ids: &NodeIds) -> MutexGuard<'_, BTreeSet<InstanceId>> {
    ids.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the nodes of `ids` that are in the tree, and removes the other ids.
fn in_tree<T: Inherits<Node>>(ids: &NodeIds) -> Vec<Gd<T>> {
    let mut nodes = Vec::new();
    lock(ids).retain(|&id| {
        let node = Gd::<T>::try_from_instance_id(id).ok();
        let node = node.filter(|node| node.upcast_ref::<Node>().is_inside_tree());
        node.map(|node| nodes.push(node)).is_some()
    });
    nodes
}
