//! A crowd node's life in the tree: entering, ticking, drawing and leaving.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::classes::Engine;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::{Node3DNotification, NodeNotification};
use godot::obj::{WithBaseField, bounds};
use godot::prelude::*;

use super::preview::{self, Preview};
use super::properties::CrowdProperties;
use super::state::{CROWDS_IN_TREE, ClassFacts, CrowdNode, SharedCrowd, Standing};
use super::{events, monitors, stepping};
use crate::looks::kinds::BakedLooks;
use crate::nav_grid::{NavGrid, SharedGrid};
use crate::render::renderer::{Appearance, DrawState, Renderer};
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene::{in_editor, is_disabled};
use crate::support::signals::defer;
use crate::support::threads::{check_thread, postpone_to_main_thread};
use crate::support::warnings::{WarningLog, WarningWatch};

const MOVED_OR_HIDDEN: [Node3DNotification; 2] = [
    Node3DNotification::TRANSFORM_CHANGED,
    Node3DNotification::VISIBILITY_CHANGED,
];

/// A game looks for new warnings once in this many frames.
const FRAMES_BETWEEN_LOOKS: u32 = 16;

thread_local! {
    static ARRIVALS: Cell<u64> = const { Cell::new(0) };
}

/// All that a crowd class holds beside its properties.
#[derive(Default)]
pub struct Internals<R> {
    /// Made on first use, so that it survives a hot reload.
    shared: OnceCell<SharedCrowd>,
    renderer: R,
    preview: Option<Preview>,
    warnings: WarningWatch,
    log: WarningLog,
}

/// The two classes give the methods without a body, and share the rest.
pub trait CrowdClass:
    WithBaseField + Inherits<Node> + godot::obj::Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;
    const FACTS: &'static ClassFacts = &ClassFacts {
        name: Self::CLASS,
        properties_of: |id| {
            Some(
                Gd::<Self>::try_from_instance_id(id)
                    .ok()?
                    .bind()
                    .properties(),
            )
        },
    };
    type Renderer: Renderer;

    fn properties(&self) -> CrowdProperties;
    fn appearance(&self) -> Appearance;
    fn is_manual(&self) -> bool;
    fn grid_property(&mut self) -> &mut Link<NavGrid>;
    fn internals(&self) -> &Internals<Self::Renderer>;
    fn internals_mut(&mut self) -> &mut Internals<Self::Renderer>;

    fn node(&self) -> Gd<Node> {
        self.to_gd().upcast()
    }

    fn shared(&self) -> SharedCrowd {
        let new = || Rc::new(RefCell::new(CrowdNode::new(Self::FACTS, self.node())));
        Rc::clone(self.internals().shared.get_or_init(new))
    }

    fn choose_grid(&mut self, grid: Option<Gd<NavGrid>>) {
        if check_thread(
            Member(Self::CLASS, "grid"),
            [Some(self.node().instance_id())],
        )
        .is_some()
        {
            *self.grid_property() = Link::to(grid.as_ref());
            self.shared().borrow_mut().grid.chosen = Link::to(grid.as_ref());
        }
    }

    /// Returns whether this thread may.
    fn choose_height(&mut self, uses_height: bool) -> bool {
        let allowed = check_thread(
            Member(Self::CLASS, "use_height"),
            [Some(self.node().instance_id())],
        );
        allowed
            .inspect(|()| self.shared().borrow_mut().uses_height = uses_height)
            .is_some()
    }

    fn warnings(&self) -> PackedStringArray {
        let chosen = self.shared().borrow().grid.chosen.get();
        let grid = chosen.or_else(|| SharedGrid::nearest(&self.node()));
        let frame = grid.and_then(|grid| {
            let grid = SharedGrid::of(grid.instance_id())?;
            let mut state = grid.unread();
            Some(state.frame()).filter(|frame| !state.layout().is_collapsed(frame))
        });
        let cell_area = frame.map(|frame| frame.to_plane.matrix2.determinant().abs());
        let properties = self.properties();
        let is_overdue = || {
            let state = self.shared();
            let state = state.borrow();
            self.internals().log.is_setup_over()
                && !state.has_had_purpose
                && state.world().count(state.crowd) > 0
        };
        let is_idle = !properties.has_purpose() && (in_editor() || is_overdue());
        let mut warnings = properties.warnings(cell_area, is_idle);
        warnings.extend(
            self.internals()
                .renderer
                .looks()
                .warnings
                .iter()
                .map(GString::from),
        );
        warnings
    }

    fn notified(&mut self, what: NodeNotification) {
        use NodeNotification as N;
        match what {
            _ if postpone_to_main_thread(self, what) => {}
            N::ENTER_TREE => self.enter_tree(),
            N::EXTENSION_RELOADED if self.node().is_inside_tree() => self.enter_tree(),
            N::EXIT_TREE => {
                self.set_in_tree(false);
                self.follow_node();
            }
            _ if MOVED_OR_HIDDEN.contains(&i32::from(what).into()) => self.follow_node(),
            N::DISABLED | N::ENABLED => self.note_presence(),
            N::PREDELETE => {
                let node = self.node();
                self.internals_mut().renderer.release(node);
            }
            N::READY if !in_editor() => self.begin(),
            N::INTERNAL_PHYSICS_PROCESS => {
                let (shared, delta) = (self.shared(), self.node().get_physics_process_delta_time());
                if !self.is_manual() {
                    let _reentrant = self.base_mut();
                    stepping::physics_tick(&shared, delta as f32);
                }
            }
            N::INTERNAL_PROCESS if in_editor() => self.show_in_editor(),
            // Deferred, because the camera may yet move in this frame.
            N::INTERNAL_PROCESS => defer(&self.to_gd(), |mut this| this.bind_mut().show_in_game()),
            // No frame will follow the camera now, so everyone must be there for it to find.
            N::PAUSED if !in_editor() => self.draw(false),
            _ => {}
        }
    }

    fn enter_tree(&mut self) {
        self.set_in_tree(true);
        self.follow_node();
        events::emit_later(&self.shared());
        let mut node = self.node();
        let _reentrant = self.base_mut();
        node.set_process_internal(true);
        if !in_editor() {
            node.set_physics_process_internal(true);
            // The engine would blend instances that the sort has reordered.
            node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        }
    }

    fn set_in_tree(&mut self, is_in_tree: bool) {
        let (shared, node) = (self.shared(), self.node());
        CROWDS_IN_TREE.with(|crowds| match is_in_tree {
            true => crowds.enter(node.instance_id(), &shared),
            false => crowds.exit(node.instance_id()),
        });
        let mut state = shared.borrow_mut();
        state.space = is_in_tree.then(|| state.placed.space()).flatten();
        (state.in_tree, state.arrival) = (
            is_in_tree.then_some(node),
            ARRIVALS.replace(ARRIVALS.get() + 1),
        );
        state.grid.forget_nearest();
        drop(state);
        self.note_presence();
        if !in_editor() {
            monitors::show_or_hide();
        }
    }

    /// A crowd that is paused or disabled is not drawn anew, and still shows.
    fn follow_node(&mut self) {
        let is_in_tree =
            CROWDS_IN_TREE.with(|crowds| crowds.get(self.node().instance_id()).is_some());
        let node = self.node();
        self.internals_mut()
            .renderer
            .sync_with_node(node, is_in_tree);
    }

    fn note_presence(&mut self) {
        let shared = self.shared();
        let mut state = shared.borrow_mut();
        state.is_present = !in_editor()
            && state
                .in_tree
                .as_ref()
                .is_some_and(|node| !is_disabled(node));
        if !state.is_present {
            state.leave_world();
        }
    }

    fn begin(&mut self) {
        let (shared, properties) = (self.shared(), self.properties());
        let mut state = shared.borrow_mut();
        state.owes_initial_spawn = !state.has_loaded;
        state.surroundings.find_targets(&properties);
        match state.follow_grid() {
            Standing::OpenGround | Standing::OnGrid(..) => {
                state.apply(&properties);
                stepping::spawn_if_owed(&mut state, &properties);
            }
            // The first step that can will spawn them, and one that cannot says why.
            Standing::Collapsed | Standing::Refused(_) => {}
        }
        drop(state);
        self.draw(false);
    }

    fn bake_looks(&mut self) -> &BakedLooks {
        self.bake_looks_for(&self.appearance());
        self.internals().renderer.looks()
    }

    fn bake_looks_for(&mut self, appearance: &Appearance) {
        let shared = self.shared();
        let clip_names = {
            let state = shared.borrow();
            state.world.borrow().clip_names(state.crowd).to_vec()
        };
        let is_new = self.with_renderer(|renderer| renderer.bake_looks(appearance, &clip_names));
        let heights = self.internals().renderer.heights(appearance);
        if is_new || heights != shared.borrow().model_heights {
            let (properties, mut state) = (self.properties(), shared.borrow_mut());
            state.fall_times = self.internals().renderer.looks().fall_times();
            state.model_heights = heights;
            state.apply(&properties);
            self.internals_mut().log.look_next_time();
        }
    }

    /// Setting the node's own properties may notify it, and a scene's scripts may call it.
    fn with_renderer<T>(&mut self, work: impl FnOnce(&mut Self::Renderer) -> T) -> T {
        let mut renderer = std::mem::take(&mut self.internals_mut().renderer);
        let reentrant = self.base_mut();
        let outcome = work(&mut renderer);
        drop(reentrant);
        self.internals_mut().renderer = renderer;
        outcome
    }

    fn draw(&mut self, follows_camera: bool) {
        let (shared, appearance) = (self.shared(), self.appearance());
        self.bake_looks_for(&appearance);
        let mut state = shared.borrow_mut();
        let is_between_ticks = follows_camera && state.is_moving && !self.is_manual();
        let standing = state.follow_grid();
        let ground_bounds = state.world().ground_bounds(state.crowd);
        let draw_state = DrawState {
            version: state.version,
            ground: match standing {
                Standing::OnGrid(revision, frame) => Some((revision, frame)),
                _ => None,
            },
            base_height: state.elevation.base,
            ground_bounds,
            interpolation: match is_between_ticks {
                true => Engine::singleton().get_physics_interpolation_fraction() as f32,
                false => 1.0,
            },
            is_culled: follows_camera
                && appearance.culling_enabled
                && state.in_tree.is_some()
                && !in_editor(),
            is_in_tree: state.in_tree.is_some(),
        };
        drop(state);
        self.with_renderer(|renderer| {
            renderer.set_up_node(&appearance);
            let state = shared.borrow();
            renderer.draw(&appearance, &mut state.world(), state.crowd, draw_state);
        });
    }

    fn show_in_game(&mut self) {
        self.draw(true);
        if self.internals_mut().log.is_due(FRAMES_BETWEEN_LOOKS) {
            let (node, warnings) = (self.node(), self.warnings());
            self.internals_mut().log.log(&node, &warnings);
        }
    }

    fn show_in_editor(&mut self) {
        let (shared, mut properties) = (self.shared(), self.properties());
        preview::refresh(
            &mut self.internals_mut().preview,
            &mut shared.borrow_mut(),
            &properties,
        );
        self.draw(false);
        let warnings = self.warnings();
        if self.internals_mut().warnings.changed(warnings) {
            let _reentrant = self.base_mut();
            properties.node.update_configuration_warnings();
        }
    }
}
