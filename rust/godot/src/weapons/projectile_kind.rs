//! Declares ProjectileKind and ProjectileKind2D.

use godot::classes::{Mesh, SpriteFrames};
use godot::prelude::*;
use shamble_core::crowd::{self, MAX_DISTANCE, MAX_PIERCE, MAX_RADIUS};

use super::effect::CrowdEffect;
use crate::looks::projectiles::ProjectileAppearance;
use crate::support::bounded::{Bounded, bounded, note_edit};
use crate::world::kind_list::ListedKind;

macro_rules! projectile_kind_class {
    (
        $(#[doc = $doc:tt])*
        $Class:ident for $Owner:ident;
        unit: $unit:tt, speed_unit: $speed_unit:tt, radius: $radius:tt, speed: $speed:tt;
        $(#[doc = $look_doc:tt])*
        look: $look:ident: $Look:ident, $appearance:ident;
        $(falls: $gravity:ident;)?
    ) => {
        $(#[doc = $doc])*
        ///
        ///
        /// A change to a property also affects the projectiles that are under way, apart from
        /// [member speed] and [member lifetime]. A projectile with no [member damage],
        /// [member knock_back] or [member effect] ignores agents.
        #[derive(GodotClass)]
        #[class(tool, init, base = Resource)]
        pub struct $Class {
            $(#[doc = $look_doc])*
            #[export]
            $look: Option<Gd<$Look>>,
            /// It hits the agents and targets that are this near to its path. Walls stop only its
            /// centre. The default is 0.1 m in 3D and 2 px in 2D.
            #[export(range = (0.0, 16.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("radius", $radius, 0.0..=MAX_RADIUS))]
            radius: Bounded<f32>,
            /// The speed at which it starts. No speed is too high for a hit. The default is 30 m/s
            /// in 3D and 480 px/s in 2D.
            #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = $speed_unit))]
            #[init(val = bounded!("speed", $speed, 0.0..=MAX_DISTANCE))]
            speed: Bounded<f32>,
            /// It ends after this many seconds, which may be [constant @GDScript.INF]. The default
            /// is 3.
            #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = bounded!("lifetime", 3.0, 0.0..=f32::INFINITY))]
            lifetime: Bounded<f32>,
            /// The health that a hit takes from an agent. The default is 1.
            #[export_group(name = "Hit")]
            #[export(range = (0.0, 1000.0, 0.01, or_greater))]
            #[init(val = bounded!("damage", 1.0, 0.0..=1e9))]
            damage: Bounded<f32>,
            /// The number of agents that it passes through before the one that ends it. It hits
            /// each agent only once. The default is 0.
            #[export(range = (0.0, 20.0, 1.0, or_greater))]
            #[init(val = bounded!("pierce", 0, 0..=MAX_PIERCE as i64))]
            pierce: Bounded<i64>,
            /// If this is above 0, it acts on everything this near to each agent that it hits and
            /// to where it ends. Walls shield what is behind them. The default is 0.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("splash_radius", 0.0, 0.0..=MAX_RADIUS))]
            splash_radius: Bounded<f32>,
            /// The speed at which a hit knocks an agent back. A splash knocks away from its centre,
            /// as [method CrowdMultiMesh.knock_back_radius] does. The default is 0.
            #[export(range = (0.0, 100.0, 0.01, or_greater, or_less, suffix = $speed_unit))]
            #[init(val = bounded!("knock_back", 0.0, -MAX_DISTANCE..=MAX_DISTANCE))]
            knock_back: Bounded<f32>,
            /// A hit adds this effect to the agent.
            #[export]
            #[var(set)]
            effect: Option<Gd<CrowdEffect>>,
            /// The number of times that it bounces off walls and the ground. With gravity, it loses
            /// speed in each bounce and may come to rest. The default is 0.
            #[export_group(name = "Flight")]
            #[export(range = (0.0, 20.0, 1.0, or_greater))]
            #[init(val = bounded!("bounces", 0, 0..=MAX_PIERCE as i64))]
            bounces: Bounded<i64>,
            $(
                /// Its downward acceleration. At the default of 0, it flies straight.
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s²"))]
                #[init(val = bounded!("gravity", 0.0, 0.0..=MAX_DISTANCE))]
                $gravity: Bounded<f32>,
            )?
            /// It turns toward the nearest target or visible agent within this distance that it can
            /// hit. At the default of 0, it does not home.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("homing_range", 0.0, 0.0..=MAX_DISTANCE))]
            homing_range: Bounded<f32>,
            /// How fast it turns while it homes, in radians per second. One that lay still turns at
            /// once. The default is one full turn in a second.
            #[export(range = (0.0, 1440.0, 0.1, or_greater, radians_as_degrees, suffix = "°/s"))]
            #[init(val = bounded!("turn_speed", std::f32::consts::TAU, 0.0..=MAX_DISTANCE))]
            turn_speed: Bounded<f32>,
            base: Base<Resource>,
        }

        #[godot_api]
        impl $Class {
            #[func]
            fn set_effect(&mut self, effect: Option<Gd<CrowdEffect>>) {
                self.effect = effect;
                note_edit();
            }
        }

        impl ListedKind for $Class {
            const CLASS: &'static str = stringify!($Class);
            const OWNER: &'static str = stringify!($Owner);
        }

        impl $Class {
            /// Returns the kind and the look that a new resource has.
            pub fn defaults() -> (crowd::ProjectileKind, ProjectileAppearance) {
                let kind = crowd::ProjectileKind { radius: $radius, speed: $speed, ..Default::default() };
                (kind, ProjectileAppearance::$appearance(None, $radius))
            }

            pub fn kind(&self) -> crowd::ProjectileKind {
                crowd::ProjectileKind {
                    radius: self.radius.get(),
                    speed: self.speed.get(),
                    lifetime: self.lifetime.get(),
                    damage: self.damage.get(),
                    pierce: self.pierce.get() as u16,
                    bounces: self.bounces.get() as u16,
                    gravity: [$(self.$gravity.get())?].into_iter().next().unwrap_or(0.0),
                    homing_range: self.homing_range.get(),
                    turn_speed: self.turn_speed.get(),
                    splash_radius: self.splash_radius.get(),
                    knock_back: self.knock_back.get(),
                    effect: self.effect.as_ref().map(|effect| effect.bind().effect()),
                }
            }

            pub fn appearance(&self) -> ProjectileAppearance {
                ProjectileAppearance::$appearance(self.$look.clone(), self.radius.get())
            }
        }
    };
}

projectile_kind_class! {
    /// Describes a bullet, an arrow, a grenade or a pickup, for [member ProjectileMultiMesh.kinds]
    /// or [member CrowdKind.projectile].
    ///
    /// ```gdscript
    /// var arrow := ProjectileKind.new()
    /// arrow.damage = 3.0
    /// var arrows := ProjectileMultiMesh.new()
    /// arrows.kinds = [arrow]
    /// add_child(arrows)
    /// arrows.fire([Vector3.ZERO], [Vector3.RIGHT])
    /// ```
    ///
    /// See [code]docs/weapons.md[/code] in the manual.
    ProjectileKind for ProjectileMultiMesh;
    unit: "m", speed_unit: "m/s", radius: 0.1, speed: 30.0;
    /// It is drawn at its own size, with +Z along the flight. If this is empty, a ball is drawn.
    look: mesh: Mesh, of_mesh;
    falls: gravity;
}

projectile_kind_class! {
    /// Describes a bullet, an arrow, a bomb or a pickup, for [member ProjectileMultiMesh2D.kinds]
    /// or [member CrowdKind2D.projectile].
    ///
    /// ```gdscript
    /// var arrow := ProjectileKind2D.new()
    /// arrow.damage = 3.0
    /// var arrows := ProjectileMultiMesh2D.new()
    /// arrows.kinds = [arrow]
    /// add_child(arrows)
    /// arrows.fire([Vector2.ZERO], [Vector2.RIGHT])
    /// ```
    ///
    /// See [code]docs/weapons.md[/code] in the manual.
    ProjectileKind2D for ProjectileMultiMesh2D;
    unit: "px", speed_unit: "px/s", radius: 2.0, speed: 480.0;
    /// The animation "default" is played, or else the first. It must face right, and turns along
    /// the flight. If this is empty, a disc is drawn.
    look: sprite_frames: SpriteFrames, of_sprite_frames;
}
