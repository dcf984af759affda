//! What a crowd node does when it enters the tree, is processed, is drawn and leaves.

use std::cell::OnceCell;

use godot::classes::notify::{CanvasItemNotification, Node3DNotification, NodeNotification};
use godot::init::is_main_thread;
use godot::prelude::*;
use shamble_core::crowd::{Command, MAX_DISTANCE};

use super::debug;
use super::preview::{self, Preview};
use super::warnings::warnings;
use crate::debug::TopCanvas;
use crate::looks::kinds::BakedLooks;
use crate::nav_grid::SharedGrid;
use crate::render::extras::{Extras, KindExtras};
use crate::render::renderer::{Appearance, DrawState, Renderer, Source};
use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::signals::defer;
use crate::support::threads::{check_thread, postpone_to_main_thread};
use crate::support::warnings::{WarningLog, WarningWatch};
use crate::world::SharedCrowd;
use crate::world::member::WorldMember;
use crate::world::properties::{CrowdSettings, world_of};

/// A game checks for new warnings once in this many frames.
const FRAMES_BETWEEN_CHECKS: u32 = 16;

/// Everything that a crowd class holds besides its properties.
#[derive(Default)]
pub struct Internals<R> {
    pub shared: OnceCell<SharedCrowd>,
    renderer: R,
    extras: Extras,
    pub preview: Preview,
    debug_canvas: Option<TopCanvas>,
    warnings: WarningWatch,
    log: WarningLog,
}

/// The two classes supply the methods that have no body, and share the rest.
pub trait CrowdClass: WorldMember {
    type Renderer: Renderer;

    fn settings(&self) -> CrowdSettings;
    fn appearance(&self) -> Appearance;
    fn kind_extras(&self) -> Vec<KindExtras>;
    fn is_debug_enabled(&self) -> bool;
    fn random_seed(&self) -> i64;
    fn internals(&self) -> &Internals<Self::Renderer>;
    fn internals_mut(&mut self) -> &mut Internals<Self::Renderer>;

    /// Returns `None` if this thread may not set the property.
    fn choose_seed(&self, seed: i64) -> Option<i64> {
        check_thread(
            Member(Self::CLASS, "seed"),
            [Some(self.node().instance_id())],
        )?;
        if seed != self.random_seed() {
            _ = self
                .shared()
                .borrow_mut()
                .apply(Command::SetSeed(seed.cast_unsigned()));
        }
        Some(seed)
    }

    /// A kind with no height of its own is as tall as its model, whether or not that is ever drawn.
    fn settings_with_heights(&mut self) -> CrowdSettings {
        let mut settings = self.settings();
        if settings.rules.uses_height && settings.kinds.iter().any(|kind| kind.height.is_none()) {
            let appearance = self.appearance();
            // A worker thread must not bake a model.
            if is_main_thread() {
                self.bake_looks(&appearance);
            }
            let heights = self.internals().renderer.heights(&appearance);
            for (kind, radii) in settings.kinds.iter_mut().zip(heights) {
                let of_model = radii.map(|radii| (radii * kind.radius).clamp(0.0, MAX_DISTANCE));
                kind.height = kind.height.or(of_model);
            }
        }
        settings
    }

    fn warnings(&self) -> PackedStringArray {
        let shared = self.shared();
        let chosen = shared.borrow().grid.chosen.get();
        let frame = chosen
            .or_else(|| SharedGrid::nearest(&self.node()))
            .and_then(|grid| {
                let grid = SharedGrid::of(grid.instance_id())?;
                let mut state = grid.unread();
                Some(state.frame()).filter(|frame| !state.layout().is_collapsed(frame))
            });
        let cell_area = frame.map(|frame| frame.to_plane.matrix2.determinant().abs());
        let node = shared.borrow();
        let has_idle_agents = !node.has_had_purpose && node.core().count(node.crowd) > 0;
        let may_be_idle = in_editor() || (has_idle_agents && self.internals().log.is_setup_over());
        let mut warnings = warnings(&self.properties(), &self.settings(), cell_area, may_be_idle);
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
        let is = |other: i32| i32::from(what) == other;
        if postpone_to_main_thread(self, what) {
            return;
        }
        self.follow_tree(what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.node().is_inside_tree() => {
                self.sync_renderer();
                self.start_drawing();
            }
            N::EXIT_TREE => {
                self.internals_mut().debug_canvas = None;
                self.sync_renderer();
            }
            _ if is(Node3DNotification::TRANSFORM_CHANGED.into()) => self.sync_renderer(),
            _ if is(Node3DNotification::VISIBILITY_CHANGED.into())
                || is(CanvasItemNotification::VISIBILITY_CHANGED.into()) =>
            {
                self.sync_renderer();
                // A hidden crowd was not drawn, and a paused one gets no frame in which to catch
                // up.
                let node = self.node();
                if node.is_inside_tree() && !node.can_process() && !in_editor() {
                    defer(&self.to_gd(), |mut this| this.bind_mut().draw(false));
                }
            }
            N::PREDELETE => {
                let node = self.node();
                self.internals_mut().extras = Extras::default();
                self.internals_mut().renderer.release(node);
            }
            N::READY if !in_editor() => self.begin(),
            N::INTERNAL_PROCESS if in_editor() => self.show_in_editor(),
            // This is deferred, because the camera may still move in this frame.
            N::INTERNAL_PROCESS => defer(&self.to_gd(), |mut this| this.bind_mut().show_in_game()),
            // No frame will follow the camera now, so every agent must be there for it to find.
            N::PAUSED if !in_editor() => self.draw(false),
            _ => {}
        }
    }

    /// A crowd that is paused or disabled is not drawn anew, but it must still follow its node.
    fn sync_renderer(&mut self) {
        let (node, is_in_tree) = (self.node(), self.shared().borrow().in_tree().is_some());
        self.internals_mut().extras.sync_with_node(is_in_tree);
        self.internals_mut()
            .renderer
            .sync_with_node(node, is_in_tree);
    }

    fn begin(&mut self) {
        self.update_world();
        let (shared, properties) = (self.shared(), self.properties());
        let mut node = shared.borrow_mut();
        node.is_ready = true;
        node.surroundings.find_targets(&properties);
        // Otherwise the first step that can will spawn them, and one that cannot logs the reason.
        if node.follow_grid().is_usable() {
            node.spawn_if_owed(&properties);
        }
        drop(node);
        self.draw(false);
    }

    fn bake_looks(&mut self, appearance: &Appearance) -> &BakedLooks {
        let shared = self.shared();
        let clip_names = shared
            .borrow()
            .core()
            .clip_names(shared.borrow().crowd)
            .to_vec();
        if self.with_renderer(|renderer| renderer.bake_looks(appearance, &clip_names)) {
            self.internals_mut().log.look_next_time();
        }
        self.internals().renderer.looks()
    }

    /// Setting the node's own properties may notify it, and the scripts of a scene may call it.
    fn with_renderer<T>(&mut self, work: impl FnOnce(&mut Self::Renderer) -> T) -> T {
        let mut renderer = std::mem::take(&mut self.internals_mut().renderer);
        let reentrant = self.base_mut();
        let outcome = work(&mut renderer);
        drop(reentrant);
        self.internals_mut().renderer = renderer;
        outcome
    }

    fn draw(&mut self, follows_camera: bool) {
        if !self.is_shown() {
            return;
        }
        let (shared, appearance) = (self.shared(), self.appearance());
        let reentrant = self.base_mut();
        world_of(&shared);
        drop(reentrant);
        self.bake_looks(&appearance);
        let is_smooth = follows_camera && !self.is_manual();
        let draw_state = DrawState::of(
            &mut shared.borrow_mut(),
            is_smooth,
            follows_camera && appearance.culling_enabled,
        );
        self.with_renderer(|renderer| {
            renderer.set_up_node(&appearance);
            let node = shared.borrow();
            let (world, drawing) = (&mut node.core(), &mut node.world.drawing.borrow_mut());
            renderer.draw(
                &appearance,
                Source {
                    world,
                    drawing,
                    crowd: node.crowd,
                },
                draw_state,
            );
        });
        let (kinds, node, own) = (self.kind_extras(), shared.borrow(), self.internals_mut());
        let (world, drawing) = (&mut node.core(), &mut node.world.drawing.borrow_mut());
        let source = Source {
            world,
            drawing,
            crowd: node.crowd,
        };
        own.extras
            .draw(&kinds, &appearance, &own.renderer, source, draw_state);
    }

    fn draw_debug(&mut self) {
        if !(self.is_debug_enabled() && self.is_shown()) {
            return self.internals_mut().debug_canvas = None;
        }
        let (shared, node) = (self.shared(), self.node());
        let (own, canvas) = (shared.borrow(), &mut self.internals_mut().debug_canvas);
        debug::draw(canvas, node, &own.core(), own.crowd);
    }

    fn show_in_game(&mut self) {
        self.draw(true);
        self.draw_debug();
        if self.internals_mut().log.is_due(FRAMES_BETWEEN_CHECKS) {
            let (node, warnings) = (self.node(), self.warnings());
            self.internals_mut().log.log(&node, &warnings);
        }
    }

    fn show_in_editor(&mut self) {
        self.update_world();
        let (shared, mut properties, seed) = (self.shared(), self.properties(), self.random_seed());
        (self.internals_mut().preview).refresh(&mut shared.borrow_mut(), &properties, seed);
        if self.internals().preview.is_running {
            let _reentrant = self.base_mut();
            preview::step(&shared, properties.node.get_process_delta_time() as f32);
        }
        self.draw(false);
        let warnings = self.warnings();
        if self.internals_mut().warnings.changed(warnings) {
            let _reentrant = self.base_mut();
            properties.node.update_configuration_warnings();
        }
    }
}
