//! Keeps track of the viewports and 3D lights in the scene tree, because the engine has no list of
//! them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Light3D, SubViewport, Viewport, Window};
use godot::prelude::*;

use crate::support::watch::SignalWatch;

thread_local! {
    static SHARED: RefCell<Weak<ViewportsAndLights>> = RefCell::default();
}

type NodeIds = Arc<Mutex<BTreeSet<InstanceId>>>;

pub struct ViewportsAndLights {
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
        let lists = [
            ("Viewport", Arc::clone(&viewports)),
            ("Light3D", Arc::clone(&lights)),
        ];
        if let Some(root) = tree.get_root() {
            edit(&viewports, |ids| ids.insert(root.instance_id()));
            for (class, list) in &lists {
                let found = root.find_children_ex("*").type_(*class).owned(false).done();
                edit(list, |ids| {
                    ids.extend(found.iter_shared().map(|node| node.instance_id()))
                });
            }
        }
        let [(_, new_viewports), (_, new_lights)] = lists;
        let note = move |arguments: &[&Variant]| {
            let Ok(node) = arguments[0].try_to::<Gd<Node>>() else {
                return;
            };
            let id = node.instance_id();
            match node.try_cast::<Viewport>().map_err(Gd::try_cast::<Light3D>) {
                Ok(_) => _ = edit(&new_viewports, |ids| ids.insert(id)),
                Err(Ok(_)) => _ = edit(&new_lights, |ids| ids.insert(id)),
                Err(Err(_)) => {}
            }
        };
        Self {
            viewports,
            lights,
            _node_added: SignalWatch::new(tree.upcast(), "node_added", note),
        }
    }

    /// Returns the viewports that may be drawn.
    pub fn viewports(&self) -> Vec<Gd<Viewport>> {
        let mut viewports = in_tree::<Viewport>(&self.viewports);
        viewports.retain(
            |viewport| match viewport.clone().try_cast::<SubViewport>() {
                Ok(viewport) => viewport.get_update_mode() != UpdateMode::DISABLED,
                Err(other) => other
                    .try_cast::<Window>()
                    .is_ok_and(|window| window.is_visible()),
            },
        );
        viewports
    }

    pub fn lights(&self) -> Vec<Gd<Light3D>> {
        in_tree(&self.lights)
    }
}

fn edit<T>(ids: &NodeIds, change: impl FnOnce(&mut BTreeSet<InstanceId>) -> T) -> T {
    change(&mut ids.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Returns the nodes of `ids` that are in the tree, and removes the other ids.
fn in_tree<T: Inherits<Node>>(ids: &NodeIds) -> Vec<Gd<T>> {
    let mut nodes = Vec::new();
    edit(ids, |ids| {
        ids.retain(|&id| {
            let node = Gd::<T>::try_from_instance_id(id).ok();
            let node = node.filter(|node| node.upcast_ref::<Node>().is_inside_tree());
            node.map(|node| nodes.push(node)).is_some()
        });
    });
    nodes
}
