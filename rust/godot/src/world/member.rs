//! What the crowd nodes and the weapon nodes have in common as members of a world.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use godot::classes::Os;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::NodeNotification;
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;
use shamble_core::crowd::{AgentId, Command, CrowdError, CrowdId, World};

use super::grounding::Ground;
use super::properties::{CrowdProperties, CrowdSettings, world_of};
use super::{
    CROWDS_IN_TREE, ClassAccess, CrowdNode, SharedCrowd, SharedWorld, events, membership, monitors,
    stepping,
};
use crate::nav_grid::NavGrid;
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::placed_node::PlacedNode;
use crate::support::scene::in_editor;
use crate::support::signals::defer;
use crate::support::threads::check_thread;

static IS_SERVER: LazyLock<bool> =
    LazyLock::new(|| Os::singleton().has_feature("dedicated_server"));

/// A class supplies the methods that have no body, and shares the rest.
pub trait WorldMember:
    WithBaseField + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;
    const ACCESS: &'static ClassAccess = &ClassAccess {
        name: Self::CLASS,
        shared: |id| Some(Gd::<Self>::try_from_instance_id(id).ok()?.bind().shared()),
        properties: |id| {
            Some(
                Gd::<Self>::try_from_instance_id(id)
                    .ok()?
                    .bind()
                    .properties(),
            )
        },
        settings: |id| {
            Some(
                Gd::<Self>::try_from_instance_id(id)
                    .ok()?
                    .bind_mut()
                    .settings_for_core(),
            )
        },
    };

    fn properties(&self) -> CrowdProperties;
    fn settings_for_core(&mut self) -> CrowdSettings;
    fn is_manual(&self) -> bool;
    /// It is filled on first use, so that it survives a hot reload.
    fn cell(&self) -> &OnceCell<SharedCrowd>;

    fn node(&self) -> Gd<Node> {
        // The node that the tree's state holds needs no cast.
        let known = self
            .cell()
            .get()
            .and_then(|own| own.try_borrow().ok()?.in_tree().cloned());
        known.unwrap_or_else(|| self.to_gd().upcast())
    }

    fn shared(&self) -> SharedCrowd {
        Rc::clone(
            self.cell()
                .get_or_init(|| CrowdNode::new(Self::ACCESS, self.node())),
        )
    }

    /// Returns `None` if this thread may not set the property.
    fn choose_grid(&self, grid: Option<&Gd<NavGrid>>) -> Option<Link<NavGrid>> {
        check_thread(
            Member(Self::CLASS, "grid"),
            [Some(self.node().instance_id())],
        )?;
        self.shared().borrow_mut().grid.chosen = Link::to(grid);
        membership::unsettle();
        Some(Link::to(grid))
    }

    /// Joins, steps and leaves the world as the notification says.
    fn follow_tree(&mut self, what: NodeNotification) {
        use NodeNotification as N;
        match what {
            N::ENTER_TREE => self.enter_tree(),
            N::EXTENSION_RELOADED if self.node().is_inside_tree() => self.enter_tree(),
            N::EXIT_TREE => {
                membership::exit_tree(&self.shared(), self.node());
                monitors::show_or_hide();
            }
            N::DISABLED | N::ENABLED => self.shared().borrow_mut().note_process_mode(),
            N::PREDELETE => membership::remove_departed(Some(self.node().instance_id())),
            N::INTERNAL_PHYSICS_PROCESS
                if !self.is_manual() && stepping::is_due(&self.shared()) =>
            {
                let (shared, delta) = (self.shared(), self.node().get_physics_process_delta_time());
                let _reentrant = self.base_mut();
                stepping::physics_tick(&shared, delta as f32);
            }
            _ => {}
        }
    }

    fn enter_tree(&mut self) {
        let (shared, mut node) = (self.shared(), self.node());
        membership::enter_tree(&shared, node.clone());
        monitors::show_or_hide();
        if shared.borrow().core().has_events() {
            defer(&node, move |_| events::emit_now(&world_of(&shared)));
        }
        if !in_editor() {
            let _reentrant = self.base_mut();
            node.set_physics_process_internal(true);
        }
    }

    /// Call this when a node that draws instances enters the tree.
    fn start_drawing(&mut self) {
        let (mut node, _reentrant) = (self.node(), self.base_mut());
        node.set_process_internal(true);
        if !in_editor() {
            // The engine would blend instances that the sort has reordered.
            node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        }
    }

    /// Brings the node's world up to date, which binds every member of it.
    fn update_world(&mut self) {
        let shared = self.shared();
        let _reentrant = self.base_mut();
        world_of(&shared).check_settings();
    }

    fn is_shown(&self) -> bool {
        let is_visible = match &self.shared().borrow().placed {
            PlacedNode::Flat(node) => node.is_visible_in_tree() || !node.is_inside_tree(),
            PlacedNode::Spatial(node) => !node.is_inside_tree() || node.is_visible_in_tree(),
        };
        is_visible && !*IS_SERVER
    }
}

/// One call of one method. If this thread may not make it, it does nothing and gives a default.
pub struct MemberCall {
    pub shared: Option<SharedCrowd>,
    pub member: Member,
}

impl MemberCall {
    #[inline]
    pub fn of<C: WorldMember>(node: &Gd<C>, method: &'static str) -> Self {
        let (id, member) = (node.instance_id_unchecked(), Member(C::CLASS, method));
        let outside_tree = || {
            check_thread(member, [Some(id)])?;
            let shared = node.bind().shared();
            let grid = shared.borrow().grid.chosen.id();
            check_thread(member, [grid]).map(|()| shared)
        };
        let shared = CROWDS_IN_TREE
            .with(|crowds| crowds.get(id))
            .or_else(outside_tree);
        Self { shared, member }
    }

    /// Asks the world something that depends on neither the grid nor the settings.
    #[inline]
    pub fn read<T>(&self, question: impl FnOnce(&World, CrowdId) -> T) -> Option<T> {
        let node = self.shared.as_ref()?.borrow();
        Some(question(&node.core(), node.crowd))
    }

    /// Brings the world up to date and asks it something. Returns `None` once an error is logged.
    #[inline]
    pub fn ask<T>(
        &self,
        question: impl FnOnce(&mut World, CrowdId) -> Result<T, CrowdError>,
    ) -> Option<T> {
        let shared = self.shared.as_ref()?;
        world_of(shared);
        let mut node = shared.borrow_mut();
        node.follow_grid();
        let answer = question(&mut node.core(), node.crowd);
        drop(node);
        self.member.ok(answer)
    }

    /// Returns the member, unless its world follows that of a host.
    #[inline]
    pub fn changeable(&self) -> Option<&SharedCrowd> {
        membership::settle();
        self.shared
            .as_ref()
            .filter(|shared| !shared.borrow().core().is_following())
    }

    /// Brings the world up to date and gives it a command. Returns the ids that the command
    /// returns, or none once an error is logged.
    #[inline]
    pub fn command(&self, command: Command) -> Vec<AgentId> {
        let Some(shared) = self.changeable() else {
            return Vec::new();
        };
        world_of(shared).update_enabled(&[]);
        let mut node = shared.borrow_mut();
        node.has_had_purpose = true;
        let is_spawn = matches!(command, Command::Spawn { .. } | Command::SpawnInArea { .. });
        let outcome = match node.follow_grid() {
            Ground::Unavailable if is_spawn => Err(CrowdError::Frame),
            Ground::Refused(cause) if is_spawn => Err(cause),
            _ => node.apply(command),
        };
        drop(node);
        self.member.ok(outcome).unwrap_or_default()
    }

    /// Steps this member alone. Draw it, and then emit the events of the world that this returns.
    pub fn step_alone(&self, delta: f32) -> Option<Rc<SharedWorld>> {
        let shared = self.shared.as_ref()?;
        let (world, id) = (world_of(shared), shared.borrow().placed.id());
        world.step(delta, self.member, |node, _| node.placed.id() == id);
        Some(world)
    }

    pub fn kind_index(&self, kind: i64) -> Option<usize> {
        let shared = self.changeable()?;
        let world = world_of(shared);
        if !shared
            .borrow()
            .settings
            .has_same_slots(usize::try_from(kind).into_iter())
        {
            world.read_settings();
        }
        let index = shared.borrow().settings.kind_index(kind);
        self.member.ok(index)
    }
}
