//! Declares CrowdKind and CrowdKind2D, and the list in which a crowd holds them.

use godot::classes::{Material, SpriteFrames};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use godot::register::property::Var;
use shamble_core::crowd::{Attack, Kind, MAX_DISTANCE, MAX_RADIUS, MIN_RADIUS, WallRadius};

use super::clip_choices::{GuessedClips, offer_clips};
use crate::looks::kinds::{KindStyle, LookSettings};
use crate::render::extras::KindExtras;
use crate::support::bounded::{Bounded, ColorProperty, bounded, note_edit, to_tint};
use crate::support::check::Member;
use crate::weapons::projectile_kind::{ProjectileKind, ProjectileKind2D};
use crate::world::kind_list::ListedKind;

/// The default guard range, as a multiple of the default radius.
pub const GUARD_RADII: f32 = 12.0;

/// Builds the core's kind from the properties that a kind and a crowd both declare.
macro_rules! kind_of {
    ($owner:expr) => {
        shamble_core::crowd::Kind {
            radius: $owner.radius.get(),
            unit_radius: $owner.radius.get(),
            speed: $owner.speed.get(),
            health: $owner.health.get(),
            tint: to_tint($owner.tint.get()),
            radius_variation: $owner.radius_variation.get(),
            speed_variation: $owner.speed_variation.get(),
            tint_variation: $owner.tint_variation.get(),
            attack: Some(shamble_core::crowd::Attack::new(
                $owner.attack_range.get(),
                $owner.attack_interval.get(),
            )),
            ..Default::default()
        }
    };
}
pub(super) use kind_of;

/// Returns whether the value was accepted and differs from the old one.
fn set_if_different<P: Var<Via: PartialEq>>(property: &mut P, value: P::Via) -> bool {
    let old = P::var_get(property);
    P::var_set(property, value);
    P::var_get(property) != old
}

macro_rules! kind_class {
    (
        setters: [$($property:ident, $setter:ident: $Type:ident;)*]
        $(#[doc = $doc:tt])*
        $Class:ident for $Crowd:ident, $Projectile:ident;
        unit: $unit:tt, speed_unit: $speed_unit:tt, radius: $radius:tt, speed: $speed:tt, layers: $layers:ident;
        $(#[doc = $source_doc:tt])*
        source: $source:ident: $Source:ident, $set_source:ident;
        $(#[doc = $offset_doc:tt] offset: $sprite_offset:ident, material: $material:ident;)?
        $(height: $height:ident, $climb_height:ident, $climb_animation:ident, $facing_offset:ident, setters: [$($spatial:ident, $set_spatial:ident: $Spatial:ident;)*];)?
    ) => {
        $(#[doc = $doc])*
        ///
        ///
        /// An agent gets its radius, speed, health and tint when it spawns. A change to any other
        /// property also affects living agents. The kind emits [signal Resource.changed] when one
        /// of its properties changes.
        #[derive(GodotClass)]
        #[class(tool, init, base = Resource)]
        pub struct $Class {
            $(#[doc = $source_doc])*
            #[export]
            #[var(set = $set_source)]
            $source: Option<Gd<$Source>>,
            $(
                /// The agents of this kind are drawn with this material instead of the crowd's. If
                /// any kind of the crowd has sprite frames, its shader must begin
                /// [code]vertex()[/code] with [code]SHAMBLE_FRAME[/code].
                #[export]
                #[var(set = set_material)]
                $material: Option<Gd<Material>>,
            )?
            /// Scales the model or the sprite frames, and leaves the agent's radius as it is. The
            /// default is 1.
            #[export(range = (0.001, 10.0, 0.001, or_greater))]
            #[init(val = bounded!("look_scale", 1.0, 1e-6..=1e6))]
            #[var(set)]
            look_scale: Bounded<f32>,
            $(
                /// Turns the model about its Y axis, in degrees. This is added to the turn that
                /// makes the model face the way that its walk clip goes. The default is 0.
                #[export(range = (-180.0, 180.0, 1.0, degrees))]
                #[init(val = bounded!("facing_offset", 0.0, -360.0..=360.0))]
                #[var(set = set_facing_offset)]
                $facing_offset: Bounded<f32>,
            )?
            /// The radius of an agent's round body. The default is 0.5 m in 3D and 8 px in 2D.
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            #[var(set)]
            radius: Bounded<f32>,
            /// How far an agent's centre stays from walls, which also decides the gaps that it fits
            /// through. At the default of 0, [member radius] is used. [member radius_variation]
            /// never makes an agent too wide for a gap.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = concat!($unit, " (0 = auto)")))]
            #[init(val = bounded!("wall_radius", 0.0, 0.0..=MAX_RADIUS))]
            #[var(set)]
            wall_radius: Bounded<f32>,
            $(
                /// The height of an agent for rays, area damage and sight, in metres. It scales
                /// with each agent's radius, and is never less than twice that radius. At the
                /// default of 0, it is the height of the kind's model or else of the crowd's mesh.
                /// The bundled zombie is 3.6 radii tall.
                #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = "m (0 = auto)"))]
                #[init(val = bounded!("height", 0.0, 0.0..=MAX_RADIUS))]
                #[var(set = set_height)]
                $height: Bounded<f32>,
            )?
            /// The speed at which an agent walks when nothing is in its way. The default is 3 m/s
            /// in 3D and 48 px/s in 2D.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $speed_unit))]
            #[init(val = bounded!("speed", $speed, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            speed: Bounded<f32>,
            /// The health that an agent spawns with. It dies when it has taken this much damage.
            /// The default is 1.
            #[export(range = (0.01, 1000.0, 0.01, or_greater))]
            #[init(val = bounded!("health", 1.0, 0.001..=1e9))]
            #[var(set)]
            health: Bounded<f32>,
            /// This is taken off the damage of each hit, but not off damage over time. The default
            /// is 0.
            #[export(range = (0.0, 100.0, 0.01, or_greater))]
            #[init(val = bounded!("armor", 0.0, 0.0..=1e9))]
            #[var(set)]
            armor: Bounded<f32>,
            /// If this is on, an agent that is hurt has a bar above it. It is off by default.
            #[export]
            #[init(val = bounded!("health_bar", false, false..=true))]
            #[var(set)]
            health_bar: Bounded<bool>,
            /// Multiplies an agent's colour, as [member CanvasItem.modulate] does. The default is
            /// white.
            #[export]
            #[init(val = ColorProperty::white(Self::CLASS, "tint"))]
            #[var(set)]
            tint: ColorProperty,
            /// Lighter agents give way to heavier agents of their team, and a knockback is divided
            /// by the mass. At the default of 0, the mass is proportional to the area of the body,
            /// and is 1 for the default radius.
            #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "(0 = auto)"))]
            #[init(val = bounded!("mass", 0.0, 0.0..=1e9))]
            #[var(set)]
            mass: Bounded<f32>,
            /// An agent enters only the cells that have at least one of these layers. The default
            /// is the first layer. See [method NavGrid.set_cell_layers].
            #[export($layers)]
            #[init(val = bounded!("navigation_layers", 1, 0..=u32::MAX as i64))]
            #[var(set)]
            navigation_layers: Bounded<i64>,

            /// If this is off, an agent walks straight through the walls of the grid, like a ghost.
            /// It stays inside the grid's region. It is on by default.
            #[export]
            #[init(val = bounded!("collides_with_walls", true, false..=true))]
            #[var(set)]
            collides_with_walls: Bounded<bool>,

            /// If this is off, an agent passes through other agents, and does not push them. It can
            /// still be hit, and still stops at its target. It is on by default.
            #[export]
            #[init(val = bounded!("collides_with_agents", true, false..=true))]
            #[var(set)]
            collides_with_agents: Bounded<bool>,

            /// Each agent is up to this fraction larger or smaller than [member radius]. The
            /// default is 0.
            #[export_group(name = "Variation")]
            #[export(range = (0.0, 0.9, 0.01))]
            #[init(val = bounded!("radius_variation", 0.0, 0.0..=0.9))]
            #[var(set)]
            radius_variation: Bounded<f32>,
            /// Each agent is up to this fraction faster or slower than [member speed]. The default
            /// is 0.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("speed_variation", 0.0, 0.0..=1.0))]
            #[var(set)]
            speed_variation: Bounded<f32>,
            /// Each agent is up to this fraction darker than [member tint], and has a slightly
            /// different hue. The default is 0.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("tint_variation", 0.0, 0.0..=1.0))]
            #[var(set)]
            tint_variation: Bounded<f32>,

            /// An agent can attack when the gap between its body and the body of its target or
            /// enemy is at most this wide. The default is 0.5 m in 3D and 8 px in 2D.
            #[export_group(name = "Attack", prefix = "attack_")]
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("attack_range", $radius, 0.0..=MAX_RADIUS))]
            #[var(set)]
            attack_range: Bounded<f32>,
            /// The seconds between two attacks of one agent. Agents attack at different moments,
            /// and not all at once. The default is 1.
            #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = bounded!("attack_interval", 1.0, 0.01..=3600.0))]
            #[var(set)]
            attack_interval: Bounded<f32>,
            /// The health that one attack takes from an agent of another team. At 0, an agent
            /// without a [member projectile] does not go after enemies. The default is 1.
            #[export(range = (0.0, 1000.0, 0.01, or_greater))]
            #[init(val = bounded!("attack_damage", 1.0, 0.0..=1e9))]
            #[var(set)]
            attack_damage: Bounded<f32>,
            /// The seconds from the start of an attack until it hits. The attack misses if nothing
            /// is in range by then. A value above [member attack_interval] counts as that interval.
            /// The default is 0.
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = bounded!("attack_windup", 0.0, 0.0..=3600.0))]
            #[var(set)]
            attack_windup: Bounded<f32>,
            /// If this is set, an attack fires it, and its damage counts instead of
            /// [member attack_damage]. The agent aims ahead of a moving enemy. With gravity, it
            /// also lobs over walls. The attack is reported when the projectile hits.
            #[export]
            #[var(set)]
            projectile: Option<Gd<$Projectile>>,

            /// The gap that an agent keeps between its body and what it chases, in world units. If
            /// the gap is smaller, it backs away at its walking speed. To attack from there, it
            /// needs an [member attack_range] that is at least as long. The default is 0.
            #[export_group(name = "Behavior")]
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("keep_distance", 0.0, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            keep_distance: Bounded<f32>,
            /// How far an agent that has arrived walks after an enemy before it returns. At 0 it
            /// attacks only what is in range, as one that holds a position always does. The default
            /// is 6 m in 3D and 96 px in 2D.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("guard_range", GUARD_RADII * $radius, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            guard_range: Bounded<f32>,

            /// How far an agent sees, in world units. At the default of 0, it always knows where
            /// its targets and enemies are.
            ///
            /// Above 0, an agent starts to chase only when it sees a target or an enemy, is hurt,
            /// or is alerted by a neighbour. It does not chase an enemy that it has not noticed. It
            /// loses interest 6 to 8 seconds after it last noticed anything.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = concat!($unit, " (0 = no limit)")))]
            #[init(val = bounded!("sight_range", 0.0, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            sight_range: Bounded<f32>,
            /// The speed at which an agent with a [member sight_range] wanders while it has not
            /// noticed anything, in world units per second. At the default of 0, it stands still.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $speed_unit))]
            #[init(val = bounded!("wander_speed", 0.0, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            wander_speed: Bounded<f32>,

            $(
                /// The highest ledge that an agent climbs, such as a fence, a car or a window sill.
                /// An agent climbs when that is quicker than the way round. At the default of 0, it
                /// climbs nothing.
                #[export_group(name = "Off the Ground")]
                #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = "m"))]
                #[init(val = bounded!("climb_height", 0.0, 0.0..=MAX_RADIUS))]
                #[var(set = set_climb_height)]
                $climb_height: Bounded<f32>,
                /// The highest ledge that an agent jumps down. At the default of 0, it only climbs
                /// down what it could climb up.
                #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = "m"))]
                #[init(val = bounded!("drop_height", 0.0, 0.0..=MAX_RADIUS))]
                #[var(set = set_drop_height)]
                drop_height: Bounded<f32>,
                /// The highest wall that agents get over by climbing on each other. That takes
                /// about 100 agents of radius 0.35 m for a wall of 5 m. They also jump down from
                /// this height. At the default of 0, they do not pile up.
                #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = "m"))]
                #[init(val = bounded!("pile_height", 0.0, 0.0..=MAX_RADIUS))]
                #[var(set = set_pile_height)]
                pile_height: Bounded<f32>,
                /// If this is above 0, an agent flies this high above what is under it. It passes
                /// over walls, gaps and agents that walk, and comes down to attack. The default is
                /// 0.
                #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = "m"))]
                #[init(val = bounded!("fly_height", 0.0, 0.0..=MAX_RADIUS))]
                #[var(set = set_fly_height)]
                fly_height: Bounded<f32>,
            )?

            /// The clip that plays while an agent stands still. If this is empty, it is guessed
            /// from the names of the clips.
            #[export_group(name = "Animation")]
            #[export]
            #[var(set)]
            idle_animation: StringName,
            /// The clip that plays while an agent moves. It advances with the distance that the
            /// agent covers. If this is empty, it is guessed from the names of the clips.
            #[export]
            #[var(set)]
            walk_animation: StringName,
            /// The clip that plays when an agent attacks. It is timed so that its impact comes at
            /// the end of [member attack_windup]. Without a wind-up, the whole clip starts when the
            /// attack hits. If this is empty, it is guessed from the names of the clips.
            #[export]
            #[var(set)]
            attack_animation: StringName,
            /// The clip that plays once when an agent dies. If this is empty, it is guessed from
            /// the names of the clips.
            #[export]
            #[var(set)]
            death_animation: StringName,
            $(
                /// The clip that repeats while an agent climbs or is in a pile. If this is empty,
                /// it is guessed from the names of the clips. Without such a clip, the walk is
                /// shown.
                #[export]
                #[var(set = set_climb_animation)]
                $climb_animation: StringName,
                /// The clip that repeats while an agent falls or is thrown. If this is empty, it is
                /// guessed from the names of the clips. Without such a clip, the walk is shown.
                #[export]
                #[var(set = set_fall_animation)]
                fall_animation: StringName,
            )?
            /// Shows the clips that were guessed, with one line for each of the animations above
            /// that is empty. It cannot be set.
            #[var(get, no_set, hint = MULTILINE_TEXT, hint_string = "", usage_flags = [EDITOR, READ_ONLY])]
            guessed_animations: PhantomVar<GString>,
            /// The seconds into [member attack_animation] at which the attack is seen to hit. It
            /// affects only the animation. At the default of 0, it is the moment when a model
            /// reaches farthest forward, or the middle of a sprite's clip.
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s (0 = auto)"))]
            #[init(val = bounded!("impact_time", 0.0, 0.0..=3600.0))]
            #[var(set)]
            impact_time: Bounded<f32>,
            /// The seconds that a corpse stays after its death clip has ended. A clip that is
            /// longer than 5 s counts as 5 s. The corpse fades at the end of this time.
            /// The default is 1.
            #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
            #[init(val = bounded!("corpse_time", 1.0, 0.0..=86_400.0))]
            #[var(set)]
            corpse_time: Bounded<f32>,
            /// The colour in which an agent flashes when it is hit. Its alpha is the strength of
            /// the flash. The default is white.
            #[export]
            #[init(val = ColorProperty::white(Self::CLASS, "flash_color"))]
            #[var(set)]
            flash_color: ColorProperty,
            /// The seconds for which an agent flashes when it is hit, up to 1. A hit during a
            /// flash renews only a part of it. At 0 there is no flash. The default is 0.15.
            #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
            #[init(val = bounded!("flash_time", 0.15, 0.0..=1.0))]
            #[var(set)]
            flash_time: Bounded<f32>,
            /// The seconds that a new agent takes to fade in, up to 1. The default is 0.5.
            #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
            #[init(val = bounded!("fade_in_time", 0.5, 0.0..=1.0))]
            #[var(set)]
            fade_in_time: Bounded<f32>,
            $(
                #[doc = $offset_doc]
                /// Without one, the sprite's lowest pixels are at the agent's position.
                #[export]
                #[var(set = set_sprite_offset)]
                $sprite_offset: Vector2,
            )?

            guessed_clips: GuessedClips,
            base: Base<Resource>,
        }

        #[godot_api]
        impl IResource for $Class {
            fn on_validate_property(&self, property: &mut PropertyInfo) {
                offer_clips(property, &self.$source);
            }
        }

        #[godot_api]
        impl $Class {
            #[func]
            fn $set_source(&mut self, $source: Option<Gd<$Source>>) {
                self.$source = $source;
                self.announce_change();
                self.base_mut().notify_property_list_changed();
            }

            #[func]
            fn get_guessed_animations(&self) -> GString {
                self.look_settings().map(|settings| self.guessed_clips.text::<$Source>(settings)).unwrap_or_default()
            }

            #[func]
            fn set_projectile(&mut self, projectile: Option<Gd<$Projectile>>) {
                self.projectile = projectile;
                self.announce_change();
            }

            $(
                #[func]
                fn $setter(&mut self, $property: $Type) {
                    if set_if_different(&mut self.$property, $property) {
                        self.announce_change();
                    }
                }
            )*

            $($(
                #[func]
                fn $set_spatial(&mut self, $spatial: $Spatial) {
                    if set_if_different(&mut self.$spatial, $spatial) {
                        self.announce_change();
                    }
                }
            )*)?

            $(
                #[func]
                fn set_material(&mut self, $material: Option<Gd<Material>>) {
                    self.$material = $material;
                    self.announce_change();
                }

                #[func]
                fn set_sprite_offset(&mut self, $sprite_offset: Vector2) {
                    let is_in_range = |axis| Member(Self::CLASS, "sprite_offset").in_range(axis, -MAX_RADIUS..=MAX_RADIUS).is_some();
                    if $sprite_offset.to_array().into_iter().all(is_in_range) {
                        self.$sprite_offset = $sprite_offset;
                        self.announce_change();
                    }
                }
            )?
        }

        impl $Class {
            fn announce_change(&mut self) {
                note_edit();
                self.base_mut().emit_changed();
            }
        }

        impl ListedKind for $Class {
            const CLASS: &'static str = stringify!($Class);
            const OWNER: &'static str = stringify!($Crowd);
        }

        impl $Class {
            pub fn extras(&self) -> KindExtras {
                KindExtras {
                    projectile: self.projectile.as_ref().map(|kind| kind.bind().appearance()),
                    has_health_bar: self.health_bar.get(),
                }
            }

            pub fn style(&self) -> KindStyle {
                KindStyle {
                    flash_color: self.flash_color.get(),
                    material: [$(self.$material.clone())?].into_iter().next().flatten(),
                }
            }

            pub fn kind(&self) -> Kind {
                let above_zero = |value: &Bounded<f32>| Some(value.get()).filter(|&value| value > 0.0);
                let shared = kind_of!(self);
                let (damage, windup) = (self.attack_damage.get(), self.attack_windup.get());
                Kind {
                    attack: shared.attack.map(|attack| Attack { damage, windup, ..attack }),
                    wall_radius: above_zero(&self.wall_radius).map_or(WallRadius::Body, WallRadius::Given),
                    mass: above_zero(&self.mass),
                    unit_radius: $radius,
                    keep_distance: self.keep_distance.get(),
                    guard_range: self.guard_range.get(),
                    collides_with_walls: self.collides_with_walls.get(),
                    collides_with_agents: self.collides_with_agents.get(),
                    sight_range: self.sight_range.get(),
                    wander_speed: self.wander_speed.get(),
                    layers: self.navigation_layers.get() as u32,
                    corpse_time: self.corpse_time.get(),
                    flash_time: self.flash_time.get(),
                    fade_in_time: self.fade_in_time.get(),
                    armor: self.armor.get(),
                    projectile: self.projectile.as_ref().map(|kind| kind.bind().kind()),
                    $(
                        height: above_zero(&self.$height),
                        climb_height: self.climb_height.get(),
                        drop_height: self.drop_height.get(),
                        pile_height: self.pile_height.get(),
                        fly_height: self.fly_height.get(),
                    )?
                    ..shared
                }
            }

            pub fn look_settings(&self) -> Option<LookSettings> {
                let animations = [&self.idle_animation, &self.walk_animation, &self.attack_animation, &self.death_animation, $(&self.$climb_animation, &self.fall_animation)?];
                Some(LookSettings {
                    source: self.$source.clone()?.upcast(),
                    radius: self.radius.get() / self.look_scale.get(),
                    speed: self.speed.get() / self.look_scale.get(),
                    look_scale: self.look_scale.get(),
                    facing_offset: [$(self.$facing_offset.get())?].into_iter().next().unwrap_or_default(),
                    keeps_distance: self.keep_distance.get() > 0.0,
                    animations: std::array::from_fn(|index| animations.get(index).copied().cloned().unwrap_or_default()),
                    impact_time: self.impact_time.get(),
                    sprite_offset: [$(self.$sprite_offset)?].into_iter().next().unwrap_or_default(),
                })
            }
        }
    };
    // This rule lists the properties of both classes. Each needs a setter that emits `changed`.
    ($($declaration:tt)*) => {
        kind_class! {
            setters: [
                radius, set_radius: f32;
                wall_radius, set_wall_radius: f32;
                speed, set_speed: f32;
                health, set_health: f32;
                armor, set_armor: f32;
                health_bar, set_health_bar: bool;
                tint, set_tint: Color;
                mass, set_mass: f32;
                navigation_layers, set_navigation_layers: i64;
                radius_variation, set_radius_variation: f32;
                speed_variation, set_speed_variation: f32;
                tint_variation, set_tint_variation: f32;
                attack_range, set_attack_range: f32;
                attack_interval, set_attack_interval: f32;
                attack_damage, set_attack_damage: f32;
                attack_windup, set_attack_windup: f32;
                keep_distance, set_keep_distance: f32;
                guard_range, set_guard_range: f32;
                collides_with_walls, set_collides_with_walls: bool;
                collides_with_agents, set_collides_with_agents: bool;
                sight_range, set_sight_range: f32;
                wander_speed, set_wander_speed: f32;
                idle_animation, set_idle_animation: StringName;
                walk_animation, set_walk_animation: StringName;
                attack_animation, set_attack_animation: StringName;
                death_animation, set_death_animation: StringName;
                impact_time, set_impact_time: f32;
                corpse_time, set_corpse_time: f32;
                look_scale, set_look_scale: f32;
                flash_color, set_flash_color: Color;
                flash_time, set_flash_time: f32;
                fade_in_time, set_fade_in_time: f32;
            ]
            $($declaration)*
        }
    };
}

kind_class! {
    /// Describes one kind of agent in [member CrowdMultiMesh.kinds], such as a runner or a brute.
    ///
    /// ```gdscript
    /// var brute := CrowdKind.new()
    /// brute.health = 20.0
    /// var horde := CrowdMultiMesh.new()
    /// horde.kinds = [CrowdKind.new(), brute]
    /// add_child(horde)
    /// horde.spawn(Vector3(5, 0, 0), 1)
    /// ```
    ///
    /// See [code]docs/crowd-multi-mesh.md[/code] in the manual.
    CrowdKind for CrowdMultiMesh, ProjectileKind;
    unit: "m", speed_unit: "m/s", radius: 0.5, speed: 3.0, layers: flags_3d_navigation;
    /// The character that the agents are drawn as, such as an imported glTF file. It must stand on
    /// its origin. An agent of [member radius] shows it at [member look_scale], and other agents
    /// scale it with their radius. If this is empty, the crowd's own look is used.
    source: scene: PackedScene, set_scene;
    height: height, climb_height, climb_animation, facing_offset, setters: [
        height, set_height: f32;
        climb_height, set_climb_height: f32;
        drop_height, set_drop_height: f32;
        pile_height, set_pile_height: f32;
        fly_height, set_fly_height: f32;
        facing_offset, set_facing_offset: f32;
        climb_animation, set_climb_animation: StringName;
        fall_animation, set_fall_animation: StringName;
    ];
}

kind_class! {
    /// Describes one kind of agent in [member CrowdMultiMesh2D.kinds], such as a runner or a brute.
    ///
    /// ```gdscript
    /// var brute := CrowdKind2D.new()
    /// brute.health = 20.0
    /// var horde := CrowdMultiMesh2D.new()
    /// horde.kinds = [CrowdKind2D.new(), brute]
    /// add_child(horde)
    /// horde.spawn(Vector2(80, 0), 1)
    /// ```
    ///
    /// See [code]docs/crowd-multi-mesh.md[/code] in the manual.
    CrowdKind2D for CrowdMultiMesh2D, ProjectileKind2D;
    unit: "px", speed_unit: "px/s", radius: 8.0, speed: 48.0, layers: flags_2d_navigation;
    /// The animations that the agents are drawn with. An animation must face right, unless its name
    /// has a direction such as [code]_up[/code] or [code]_se[/code]. An agent of [member radius]
    /// shows it at [member look_scale], and other agents scale it with their radius. If this is
    /// empty, the crowd's own look is used.
    source: sprite_frames: SpriteFrames, set_sprite_frames;
    /// Moves the sprite by this many pixels. The default is no offset.
    offset: sprite_offset, material: material;
}
