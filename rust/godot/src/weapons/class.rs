//! Declares what the weapon nodes share.

/// Declares a weapon node with the properties and methods that all of them have, besides its own.
macro_rules! weapon_class {
    (
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $Virtuals:ident, $Notification:ident;
        properties { $($properties:tt)* }
        internals: $Internals:ty;
        methods { $($methods:tt)* }
    ) => {
        $(#[doc = $doc])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $Base)]
        pub struct $Class {
            /// It spares the crowds of this team. At the default of -1, it acts on every crowd.
            #[export]
            #[init(val = bounded!("team", -1, i64::MIN..=i64::MAX))]
            team: Bounded<i64>,
            $($properties)*
            /// The grid whose [CrowdWorld] this node is in. If this is empty, the nearest [NavGrid] in
            /// the scene is used, as it is for a crowd.
            #[export_group(name = "Simulation")]
            #[export]
            #[var(set)]
            grid: Link<NavGrid>,
            /// Decides when the node steps. The default is [constant UPDATE_PHYSICS], and the other
            /// choice is [constant UPDATE_MANUAL].
            #[export(enum = (Physics, Manual))]
            #[var(set)]
            #[init(val = bounded!("update_mode", 0, 0..=1))]
            update_mode: Bounded<i64>,
            shared: std::cell::OnceCell<SharedCrowd>,
            warnings: WarningWatch,
            internals: $Internals,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $Virtuals for $Class {
            fn on_notification(&mut self, what: $Notification) {
                let what = i32::from(what).into();
                if postpone_to_main_thread(self, what) {
                    return;
                }
                self.follow_tree(what);
                if what == NodeNotification::ENTER_TREE {
                    self.follow_update_mode();
                }
                self.notified(what);
                if what == NodeNotification::INTERNAL_PROCESS && in_editor() {
                    let warnings = self.warnings();
                    if self.warnings.changed(warnings) {
                        self.base_mut().update_configuration_warnings();
                    }
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.warnings()
            }
        }

        #[godot_api]
        impl $Class {
            /// The node steps on every physics tick, together with the crowds of its [CrowdWorld].
            #[constant]
            const UPDATE_PHYSICS: i32 = scene::UPDATE_PHYSICS;
            /// The node steps only when a script calls [method step] or [method CrowdWorld.step].
            #[constant]
            const UPDATE_MANUAL: i32 = scene::UPDATE_MANUAL;

            #[func]
            fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
                self.grid = self.choose_grid(grid.as_ref()).unwrap_or(self.grid.clone());
            }

            #[func]
            fn set_update_mode(&mut self, mode: i64) {
                godot::register::property::Var::var_set(&mut self.update_mode, mode);
                self.follow_update_mode();
            }

            /// Returns the [CrowdWorld] that steps and saves this node.
            #[func(gd_self)]
            fn get_crowd_world(this: Gd<Self>) -> Option<Gd<CrowdWorld>> {
                MemberCall::of(&this, "get_crowd_world").shared.as_ref().map(CrowdWorld::of_crowd)
            }

            /// Simulates [param delta] seconds for this node alone, and emits the signals before it
            /// returns. Use it with [constant UPDATE_MANUAL].
            #[func(gd_self)]
            fn step(this: Gd<Self>, delta: f32) {
                MemberCall::of(&this, "step")
                    .step_alone(delta)
                    .inspect(|world| events::emit_now(world));
            }

            $($methods)*
        }

        impl $Class {
            /// A notification binds the node, which takes longer than the step of a small weapon.
            fn follow_update_mode(&mut self) {
                let ticks = !self.is_manual() && !in_editor();
                self.base_mut().set_physics_process_internal(ticks);
            }
        }

        impl WorldMember for $Class {
            const CLASS: &'static str = stringify!($Class);

            fn properties(&self) -> CrowdProperties {
                self.add_properties(CrowdProperties::of_weapon(self.node(), self.is_manual()))
            }

            fn settings_for_core(&mut self) -> CrowdSettings {
                let rules = Rules {
                    team: self.team.get(),
                    uses_height: self.base().is_class("Node3D"),
                    ..Rules::default()
                };
                CrowdSettings { rules, ..self.settings() }
            }

            fn is_manual(&self) -> bool {
                self.update_mode.get() == i64::from(scene::UPDATE_MANUAL)
            }

            fn cell(&self) -> &std::cell::OnceCell<SharedCrowd> {
                &self.shared
            }
        }
    };
}

pub(super) use weapon_class;

/// The names that [`weapon_class`] needs.
pub(super) mod prelude {
    pub use godot::classes::notify::{
        CanvasItemNotification, Node3DNotification, NodeNotification,
    };
    pub use godot::prelude::*;
    pub use shamble_core::crowd::{Command, Rules, Weapon};

    pub use crate::nav_grid::NavGrid;
    pub(crate) use crate::support::bounded::{Bounded, bounded};
    pub use crate::support::link::Link;
    pub use crate::support::scene::{self, in_editor};
    pub use crate::support::space::Point;
    pub use crate::support::threads::postpone_to_main_thread;
    pub use crate::support::warnings::{WarningWatch, those_that_apply};
    pub use crate::world::SharedCrowd;
    pub use crate::world::class::CrowdWorld;
    pub use crate::world::events::{self, pack_ids};
    pub use crate::world::member::{MemberCall, WorldMember};
    pub use crate::world::properties::{CrowdProperties, CrowdSettings};
}
