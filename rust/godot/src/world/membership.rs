//! Keeps each crowd node in the right world, and tells the core which crowds are enabled.
//!
//! A node joins a world only when some world is next used, because its grid may enter the tree
//! after it. It leaves at once, because outside the tree it may be handed to another thread.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::crowd::Command;

use super::{CROWDS_IN_TREE, CrowdNode, Location, SharedCrowd, SharedWorld};
use crate::nav_grid::SharedGrid;
use crate::support::scene::{in_editor, is_disabled};
use crate::support::threads::InTree;

thread_local! {
    /// The world of each World2D or World3D that has crowds with no grid.
    static OPEN_WORLDS: RefCell<FxHashMap<InstanceId, Weak<SharedWorld>>> = RefCell::default();
    /// The worlds that have departed crowds.
    static DEPARTURES: RefCell<Vec<Weak<SharedWorld>>> = RefCell::default();
    /// The value of [`SharedGrid::tree_changes`] at which every crowd was in the right world.
    static SETTLED_AT: Cell<Option<u64>> = const { Cell::new(None) };
    static NEXT_SERIAL: Cell<u64> = const { Cell::new(0) };
}

/// Makes the next [`settle`] check every crowd.
pub fn unsettle() {
    SETTLED_AT.set(None);
}

/// Puts every crowd that is in the tree into the right world.
#[inline]
pub fn settle() {
    let now = Some(SharedGrid::tree_changes());
    if SETTLED_AT.replace(now) != now {
        settle_all();
    }
}

#[cold]
fn settle_all() {
    let mut crowds = CROWDS_IN_TREE.with(InTree::all);
    crowds.retain(|crowd| !in_editor() && !crowd.borrow_mut().is_in_right_world());
    // Crowds must join in the same order on every run.
    crowds.sort_by_key(|crowd| crowd.borrow().serial);
    crowds.iter().for_each(join);
    remove_departed(None);
}

/// Removes the crowd that `node` left behind, or with `None` those of all nodes.
pub fn remove_departed(node: Option<InstanceId>) {
    DEPARTURES.with_borrow_mut(|worlds| {
        worlds.retain(|world| {
            let Some(world) = world.upgrade() else {
                return false;
            };
            let mut departed = world.departed.borrow_mut();
            for (_, crowd) in
                departed.extract_if(.., |(own, _)| node.is_none_or(|node| node == *own))
            {
                world.core.borrow_mut().remove_crowd(crowd);
            }
            !departed.is_empty()
        });
    });
}

pub fn enter_tree(shared: &SharedCrowd, node: Gd<Node>) {
    CROWDS_IN_TREE.with(|crowds| crowds.enter(node.instance_id(), shared));
    let mut state = shared.borrow_mut();
    state
        .serial
        .get_or_insert_with(|| NEXT_SERIAL.replace(NEXT_SERIAL.get() + 1));
    state.location = Location::InTree {
        space: state.placed.space(),
        node,
    };
    state.grid.forget_nearest();
    state.note_process_mode();
    unsettle();
}

/// The node leaves its world once its whole branch has left the tree.
pub fn exit_tree(shared: &SharedCrowd, mut node: Gd<Node>) {
    CROWDS_IN_TREE.with(|crowds| crowds.exit(node.instance_id()));
    if shared.borrow().world.home.is_none() {
        shared.borrow().core().go_on_alone();
        return shared.borrow_mut().location = Location::Outside;
    }
    shared.borrow_mut().location = Location::Leaving;
    let weak = Rc::downgrade(shared);
    let finish = Callable::from_fn("leave_world", move |_: &[&Variant]| {
        weak.upgrade().inspect(leave);
    });
    node.connect_flags("tree_exited", &finish, ConnectFlags::ONE_SHOT);
}

fn leave(shared: &SharedCrowd) {
    let (world, departure) = {
        let node = shared.borrow();
        if !matches!(node.location, Location::Leaving) {
            return;
        }
        (Rc::clone(&node.world), (node.placed.id(), node.crowd))
    };
    move_to(shared, &Rc::default());
    world.departed.borrow_mut().push(departure);
    DEPARTURES.with_borrow_mut(|worlds| worlds.push(Rc::downgrade(&world)));
    unsettle();
    let mut node = shared.borrow_mut();
    (node.location, node.left_at) = (Location::Outside, Some(node.version));
}

fn join(shared: &SharedCrowd) {
    let mut node = shared.borrow_mut();
    let CrowdNode { location, grid, .. } = &mut *node;
    let Location::InTree { node: own, space } = location else {
        return;
    };
    let (id, space) = (own.instance_id_unchecked(), *space);
    let world = match (grid.resolve(Some(own)), space) {
        (Some(grid), _) => SharedWorld::of_grid(&grid),
        (None, Some(space)) => SharedWorld::of_space(space),
        (None, None) => return,
    };
    let (old_world, old_crowd) = (Rc::clone(&node.world), node.crowd);
    if Rc::ptr_eq(&world, &old_world) {
        return;
    }
    let is_unchanged = node.left_at.take() == Some(node.version);
    drop(node);
    if world.core.borrow().is_following() {
        if old_world.home.is_some() {
            old_world.core.borrow_mut().remove_crowd(old_crowd);
        }
        return wait_for_host(shared);
    }
    let index = world
        .departed
        .borrow()
        .iter()
        .position(|(other, _)| *other == id);
    match index.filter(|_| is_unchanged) {
        Some(index) => {
            let (_, crowd) = world.departed.borrow_mut().remove(index);
            add_member(shared, &world, crowd);
        }
        None => {
            remove_departed(Some(id));
            // Otherwise the new agents would ride along with an earlier move of the level.
            if !world.members().is_empty() {
                world.follow_grid();
            }
            move_to(shared, &world);
        }
    }
    old_world.core.borrow_mut().remove_crowd(old_crowd);
}

/// Keeps a node of a peer in a world of its own that ignores changes, until the host names the
/// node.
pub fn wait_for_host(shared: &SharedCrowd) {
    if shared.borrow().world.home.is_some() {
        let world = Rc::<SharedWorld>::default();
        let crowd = world.core.borrow_mut().add_crowd();
        add_member(shared, &world, crowd);
    }
    shared.borrow().core().follow();
}

/// Copies the node's crowd into `world`. The old world's core still holds the original.
fn move_to(shared: &SharedCrowd, world: &Rc<SharedWorld>) {
    let node = shared.borrow();
    let crowd = node
        .core()
        .copy_crowd_to(node.crowd, &mut world.core.borrow_mut());
    drop(node);
    add_member(shared, world, crowd);
}

pub(super) fn add_member(
    shared: &SharedCrowd,
    world: &Rc<SharedWorld>,
    crowd: shamble_core::crowd::CrowdId,
) {
    let (own, mut node) = (Rc::downgrade(shared), shared.borrow_mut());
    node.world
        .members
        .borrow_mut()
        .retain(|member| !member.ptr_eq(&own));
    (node.world, node.crowd) = (Rc::clone(world), crowd);
    let elevation = Command::SetElevation(node.elevation);
    _ = node.apply(elevation);
    drop(node);
    let mut members = world.members.borrow_mut();
    members.push(own);
    members.sort_by_key(|member| member.upgrade()?.borrow().serial);
    world.seen_edits.set(None);
    world.is_enabling_due.set(true);
}

impl SharedWorld {
    pub(super) fn of_grid(grid: &SharedGrid) -> Rc<Self> {
        let new = || {
            Rc::new(Self {
                home: Some(grid.id),
                grid: Some(grid.id).into(),
                ..Self::default()
            }) as _
        };
        let world = Rc::clone(grid.crowd_world.get_or_init(new));
        world.downcast().expect("only this function fills it")
    }

    pub(super) fn of_space(space: InstanceId) -> Rc<Self> {
        OPEN_WORLDS.with_borrow_mut(|worlds| {
            worlds
                .get(&space)
                .and_then(Weak::upgrade)
                .unwrap_or_else(|| {
                    let world = Rc::new(Self {
                        home: Some(space),
                        ..Self::default()
                    });
                    worlds.retain(|_, other| other.strong_count() > 0);
                    worlds.insert(space, Rc::downgrade(&world));
                    world
                })
        })
    }

    /// Disables the crowds of disabled nodes, apart from those that are `stepping`, and enables the
    /// rest. Only steps and commands do this, so a script can set `process_mode` before or after a
    /// load.
    #[inline]
    pub fn update_enabled(&self, stepping: &[SharedCrowd]) {
        let forces_one = stepping.iter().any(|node| node.borrow().is_disabled);
        if self.is_enabling_due.replace(forces_one) || forces_one {
            for member in self.members() {
                let steps = stepping.iter().any(|node| Rc::ptr_eq(node, &member));
                let node = member.borrow();
                _ = node
                    .core()
                    .apply(node.crowd, Command::SetEnabled(steps || !node.is_disabled));
            }
        }
    }
}

impl CrowdNode {
    /// Every step asks this of every node, so it makes no world and counts no reference.
    fn is_in_right_world(&mut self) -> bool {
        let Location::InTree { node, space } = &self.location else {
            return true;
        };
        let home = self.grid.resolve(Some(node)).map(|grid| grid.id).or(*space);
        home.is_none() || home == self.world.home
    }

    pub fn note_process_mode(&mut self) {
        if let Some(node) = self.in_tree().filter(|_| !in_editor()) {
            self.is_disabled = is_disabled(node);
            self.world.is_enabling_due.set(true);
        }
    }
}
