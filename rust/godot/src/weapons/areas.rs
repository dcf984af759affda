//! Declares CrowdArea3D and CrowdArea2D.

use godot::classes::{MeshInstance3D, Shape2D, Shape3D};
use shamble_core::crowd::{Area, MAX_DISTANCE};

use super::class::prelude::*;
use super::class::weapon_class;
use super::effect::CrowdEffect;
use crate::support::area_shape::AreaShape;
use crate::support::bounded::note_edit;
use crate::support::check::Member;
use crate::world::properties::{AreaProperties, world_of};

/// The colour of a 2D shape in the editor.
const PREVIEW_COLOR: Color = Color::from_rgba(1.0, 0.45, 0.2, 0.35);

macro_rules! area_class {
    (
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $Virtuals:ident, $Notification:ident, $Shape:ident, $Preview:ty;
        point: $Point:ident, speed_unit: $speed_unit:tt, supported: $supported:tt;
        #[doc = $shape_doc:tt] shape;
    ) => {
        weapon_class! {
            $(#[doc = $doc])*
            ///
            ///
            /// It follows its node, and touches every agent on its way, however fast it moves.
            /// Walls do not stop it. To switch it off, set [member Node.process_mode] to disabled.
            /// [signal CrowdMultiMesh.agents_damaged] reports the damage that it does.
            $Class: $Base, $Virtuals, $Notification;
            properties {
                #[doc = $shape_doc]
                /// The node's scale applies, but a radius uses only the scale along X.
                #[export]
                #[var(set)]
                shape: Option<Gd<$Shape>>,
                /// The health that a hit takes from an agent. The default is 0.
                #[export(range = (0.0, 1000.0, 0.01, or_greater))]
                #[init(val = bounded!("damage", 0.0, 0.0..=1e9))]
                damage: Bounded<f32>,
                /// An agent is hit when it first touches the area, and again after each of these
                /// intervals. Leaving and coming back does not shorten the wait. With
                /// [constant @GDScript.INF], each agent is hit once. The default is 0.5.
                #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
                #[init(val = bounded!("hit_interval", 0.5, 0.0..=f32::INFINITY))]
                hit_interval: Bounded<f32>,
                /// A hit adds this effect to the agent.
                #[export]
                #[var(set)]
                effect: Option<Gd<CrowdEffect>>,
                /// The speed at which agents are drawn to the centre, where they pack without
                /// overlap. A negative speed drives them away. The default is 0.
                #[export(range = (-100.0, 100.0, 0.01, or_greater, or_less, suffix = $speed_unit))]
                #[init(val = bounded!("pull", 0.0, -MAX_DISTANCE..=MAX_DISTANCE))]
                pull: Bounded<f32>,
                /// If this is on, the area pushes agents aside, and knocks them away when it is
                /// fast. Agents do not plan their way round it. It is off by default.
                #[export]
                #[init(val = bounded!("solid", false, false..=true))]
                solid: Bounded<bool>,
            }
            internals: $Preview;
            methods {
                /// Emitted after a step, once for each [param crowd] whose agents have begun to
                /// touch the area.
                #[signal]
                fn agents_entered(crowd: Gd<Node>, ids: PackedInt64Array);

                /// Emitted after a step, once for each [param crowd] whose agents no longer touch
                /// the area. That includes the agents that have died in it.
                #[signal]
                fn agents_exited(crowd: Gd<Node>, ids: PackedInt64Array);

                #[func]
                fn set_shape(&mut self, shape: Option<Gd<$Shape>>) {
                    match shape.as_ref().filter(|&shape| AreaShape::of(shape).is_none()) {
                        Some(shape) => Member(Self::CLASS, "shape").error(format_args!(
                            "{} is not {}",
                            shape.get_class(),
                            $supported
                        )),
                        None => {
                            self.shape = shape;
                            note_edit();
                        }
                    }
                }

                #[func]
                fn set_effect(&mut self, effect: Option<Gd<CrowdEffect>>) {
                    self.effect = effect;
                    note_edit();
                }

                /// Returns the living agents of [param crowd] that the area touched in its latest
                /// step.
                #[func(gd_self)]
                fn get_overlapping_agents(
                    this: Gd<Self>,
                    crowd: Option<Gd<Node>>,
                ) -> PackedInt64Array {
                    overlapping(&MemberCall::of(&this, "get_overlapping_agents"), crowd)
                        .unwrap_or_default()
                }

                /// Returns how the agents pressed on a [member solid] area in the latest step. Each
                /// adds its mass times the speed at which it tries to walk into the area. Divide
                /// the result by a mass of your own to get a velocity.
                #[func(gd_self)]
                fn get_push(this: Gd<Self>) -> $Point {
                    let push =
                        MemberCall::of(&this, "get_push").read(|world, own| world.push_on(own));
                    Point::from_plane(push.unwrap_or_default(), 0.0)
                }

                /// Makes the area jump to where it is in the next step, without touching the agents
                /// on the way. Call it when you teleport the node or its parent.
                #[func(gd_self)]
                fn reset_motion(this: Gd<Self>) {
                    MemberCall::of(&this, "reset_motion").command(Command::ResetMotion);
                }
            }
        }

        impl $Class {
            fn add_properties(&self, properties: CrowdProperties) -> CrowdProperties {
                properties
            }

            fn settings(&self) -> CrowdSettings {
                let area = Area {
                    damage: self.damage.get(),
                    hit_interval: self.hit_interval.get(),
                    effect: self.effect.as_ref().map(|effect| effect.bind().effect()),
                    pull: self.pull.get(),
                    is_solid: self.solid.get(),
                };
                let shape = self.shape.as_ref().and_then(AreaShape::of);
                CrowdSettings {
                    weapon: Some(Weapon::Area(area)),
                    area: Some(AreaProperties { shape, is_manual: self.is_manual() }),
                    ..CrowdSettings::default()
                }
            }

            fn warnings(&self) -> PackedStringArray {
                let text = format!("The area touches nothing. Set Shape to {}.", $supported);
                those_that_apply([(self.shape.is_none(), text.as_str())])
            }

            fn notified(&mut self, what: NodeNotification) {
                let shows_collision = || {
                    self.base().is_inside_tree()
                        && self.base().get_tree().is_debugging_collisions_hint()
                };
                if what == NodeNotification::ENTER_TREE && (in_editor() || shows_collision()) {
                    self.base_mut().set_process_internal(true);
                }
                self.preview(what);
            }
        }
    };
}

area_class! {
    /// A shape that damages, slows, pulls, blocks or detects the agents of 3D crowds.
    ///
    /// ```gdscript
    /// var aura := CrowdArea3D.new()
    /// aura.shape = SphereShape3D.new()
    /// aura.damage = 2.0
    /// add_child(aura)
    /// ```
    ///
    /// See [code]docs/weapons.md[/code] in the manual.
    CrowdArea3D: Node3D, INode3D, Node3DNotification, Shape3D, Option<Gd<MeshInstance3D>>;
    point: Vector3, speed_unit: "m/s",
    supported: "a SphereShape3D, a BoxShape3D or a CapsuleShape3D";
    /// A [SphereShape3D], a [BoxShape3D] or a [CapsuleShape3D].
    shape;
}

area_class! {
    /// A shape that damages, slows, pulls, blocks or detects the agents of 2D crowds.
    ///
    /// ```gdscript
    /// var aura := CrowdArea2D.new()
    /// aura.shape = CircleShape2D.new()
    /// aura.damage = 2.0
    /// add_child(aura)
    /// ```
    ///
    /// See [code]docs/weapons.md[/code] in the manual.
    CrowdArea2D: Node2D, INode2D, CanvasItemNotification, Shape2D, Option<(glam::Vec3, f32)>;
    point: Vector2, speed_unit: "px/s",
    supported: "a CircleShape2D, a RectangleShape2D or a CapsuleShape2D";
    /// A [CircleShape2D], a [RectangleShape2D] or a [CapsuleShape2D].
    shape;
}

impl CrowdArea3D {
    /// Shows the shape's lines in an internal child, which is not saved or duplicated.
    fn preview(&mut self, what: NodeNotification) {
        if what != NodeNotification::INTERNAL_PROCESS {
            return;
        }
        let mut lines = self
            .internals
            .clone()
            .unwrap_or_else(MeshInstance3D::new_alloc);
        if self.internals.replace(lines.clone()).is_none() {
            (self.base_mut().add_child_ex(&lines))
                .internal(godot::classes::node::InternalMode::BACK)
                .done();
        }
        let mesh = self
            .shape
            .clone()
            .and_then(|shape| shape.get_debug_mesh())
            .map(Gd::upcast);
        if lines.get_mesh() != mesh {
            lines.set_mesh(mesh.as_ref());
        }
    }
}

impl CrowdArea2D {
    fn preview(&mut self, what: NodeNotification) {
        if what == NodeNotification::INTERNAL_PROCESS {
            let size = (self.shape.as_ref().and_then(AreaShape::of)).map(|shape| shape.size());
            if std::mem::replace(&mut self.internals, size) != size {
                self.base_mut().queue_redraw();
            }
        } else if i32::from(what) == i32::from(CanvasItemNotification::DRAW)
            && let Some(mut shape) = self.shape.clone().filter(|_| self.internals.is_some())
        {
            shape.draw(self.base().get_canvas_item(), PREVIEW_COLOR);
        }
    }
}

fn overlapping(call: &MemberCall, crowd: Option<Gd<Node>>) -> Option<PackedInt64Array> {
    let world = world_of(call.shared.as_ref()?);
    let crowd = crowd.and_then(|crowd| world.crowd_of(crowd.instance_id()));
    // On a peer, either node may still be waiting for the host.
    if crowd.is_none() {
        call.changeable()?;
    }
    let crowd = call
        .member
        .ok(crowd.ok_or("crowd is not a crowd node in the same world"))?;
    call.read(|world, own| pack_ids(world.overlapping(own, crowd)))
}
