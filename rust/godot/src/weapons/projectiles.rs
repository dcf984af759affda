//! Declares ProjectileMultiMesh and ProjectileMultiMesh2D.

use glam::Vec2;
use godot::classes::{GeometryInstance3D, IGeometryInstance3D};
use shamble_core::crowd::{MAX_KINDS, MAX_RADIUS, ProjectileKind as Kind, Raised};

use super::class::prelude::*;
use super::class::weapon_class;
use super::projectile_kind::{ProjectileKind, ProjectileKind2D};
use crate::render::loose_batch::Layer;
use crate::render::projectiles::ProjectileRenderer;
use crate::render::renderer::DrawState;
use crate::support::signals::defer;
use crate::support::space::to_raised;
use crate::world::CrowdNode;
use crate::world::kind_list::KindList;
use crate::world::properties::world_of;

/// The editor shows one projectile of each kind, in a row with gaps of this many radii.
const PREVIEW_GAP: f32 = 6.0;

macro_rules! projectile_class {
    (
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $Virtuals:ident, $Notification:ident, $Kind:ident;
        point: $Point:ident, points: $Points:ident, unit: $unit:tt, target_radius: $radius:tt;
    ) => {
        weapon_class! {
            $(#[doc = $doc])*
            ///
            ///
            /// A projectile is not a node. It hits the agents of the crowds in the same
            /// [CrowdWorld], the nodes in [member target_group], and the walls of the grid.
            /// Positions are global. [signal CrowdMultiMesh.agents_damaged] reports the damage that
            /// it does.
            $Class: $Base, $Virtuals, $Notification;
            properties {
                /// The kinds that [method fire] chooses from by index. While this is empty, there
                /// is one kind with the default values.
                #[export]
                #[var(set)]
                kinds: KindList<$Kind>,
                /// A projectile ends when it touches a member of this group, and
                /// [signal target_hit] reports it. One that homes also turns toward them.
                #[export]
                target_group: StringName,
                /// The radius of a target's body. The default is 0.5 m in 3D and 8 px in 2D.
                #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
                #[init(val = bounded!("target_radius", $radius, 0.0..=MAX_RADIUS))]
                target_radius: Bounded<f32>,
            }
            internals: ProjectileRenderer;
            methods {
                /// Emitted after a step, once for each member of [member target_group] that was
                /// hit, with the ids of the projectiles that hit it or whose splash reached it.
                #[signal]
                fn target_hit(target: Gd<Node>, ids: PackedInt64Array);

                /// Emitted after a step, with the projectiles that have ended and where they did.
                /// One ends at its last hit, at a wall, or when its time is over.
                #[signal]
                fn projectiles_ended(ids: PackedInt64Array, positions: $Points);

                #[func]
                fn set_kinds(&mut self, kinds: AnyArray) {
                    self.kinds.set(&kinds);
                }

                /// Fires one projectile of [param kind] from each origin, and returns their ids. A
                /// direction may have any length. With a zero direction, a projectile lies still
                /// until it homes, which makes a pickup or a mine.
                #[func(gd_self)]
                fn fire(
                    this: Gd<Self>,
                    origins: $Points,
                    directions: $Points,
                    #[opt(default = 0)] kind: i64,
                ) -> PackedInt64Array {
                    let call = MemberCall::of(&this, "fire");
                    let [origins, directions] =
                        [origins, directions].map(|points| to_raised(points.as_slice()));
                    let ids = call
                        .kind_index(kind)
                        .map(|kind| call.command(Command::Fire { origins, directions, kind }));
                    pack_ids(ids.unwrap_or_default())
                }

                /// Returns the number of projectiles.
                #[func(gd_self)]
                fn get_count(this: Gd<Self>) -> i64 {
                    MemberCall::of(&this, "get_count")
                        .read(|world, own| world.projectile_count(own) as i64)
                        .unwrap_or(0)
                }

                /// Returns the id of each projectile, in the order of [method get_positions]. An id
                /// is never used again.
                #[func(gd_self)]
                fn get_ids(this: Gd<Self>) -> PackedInt64Array {
                    let ids = MemberCall::of(&this, "get_ids").ask(|world, own| {
                        Ok(pack_ids(world.projectiles(own).map(|(id, ..)| id.into())))
                    });
                    ids.unwrap_or_default()
                }

                /// Returns the global position of each projectile, in the order of
                /// [method get_ids].
                #[func(gd_self)]
                fn get_positions(this: Gd<Self>) -> $Points {
                    let point = |(_, point, height)| <$Point>::from_plane(point, height);
                    let points = MemberCall::of(&this, "get_positions")
                        .ask(|world, own| Ok(Vec::from_iter(world.projectiles(own).map(point))));
                    points.unwrap_or_default().into()
                }

                /// Removes every projectile, with no splash and no signal.
                #[func(gd_self)]
                fn clear(this: Gd<Self>) {
                    MemberCall::of(&this, "clear").command(Command::Clear);
                }
            }
        }

        impl $Class {
            fn add_properties(&self, properties: CrowdProperties) -> CrowdProperties {
                CrowdProperties {
                    target_group: self.target_group.clone(),
                    target_radius: self.target_radius.get(),
                    ..properties
                }
            }

            fn core_kinds(&self) -> Vec<Kind> {
                self.kinds.read($Kind::defaults().0, $Kind::kind)
            }

            fn settings(&self) -> CrowdSettings {
                let weapon = Weapon::Projectiles {
                    kinds: self.core_kinds(),
                    is_3d: self.base().is_class("Node3D"),
                };
                CrowdSettings { weapon: Some(weapon), ..self.kinds.settings() }
            }

            fn warnings(&self) -> PackedStringArray {
                warnings(&self.core_kinds(), &self.kinds.settings(), !self.target_group.is_empty())
            }

            fn notified(&mut self, what: NodeNotification) {
                use NodeNotification as N;
                let moves =
                    [Node3DNotification::TRANSFORM_CHANGED, Node3DNotification::VISIBILITY_CHANGED];
                match what {
                    N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                        self.start_drawing()
                    }
                    // This is deferred, because the camera may still move in this frame.
                    N::INTERNAL_PROCESS => {
                        defer(&self.to_gd(), |mut this| this.bind_mut().draw(true))
                    }
                    N::PAUSED if !in_editor() => self.draw(false),
                    N::PREDELETE => self.internals = ProjectileRenderer::default(),
                    _ if what == N::EXIT_TREE || moves.map(i32::from).contains(&what.into()) => {
                        let is_in_tree = self.shared().borrow().in_tree().is_some();
                        self.internals.sync_with_node(is_in_tree);
                    }
                    _ => {}
                }
            }

            fn draw(&mut self, follows_camera: bool) {
                if !self.is_shown() {
                    return;
                }
                let (shared, node) = (self.shared(), self.node());
                let reentrant = self.base_mut();
                world_of(&shared);
                drop(reentrant);
                if in_editor() {
                    self.update_world();
                    preview(&mut shared.borrow_mut(), &self.core_kinds(), $radius);
                }
                let state = DrawState::of(
                    &mut shared.borrow_mut(),
                    follows_camera && !self.is_manual(),
                    follows_camera,
                );
                let appearances =
                    self.kinds.read(Some($Kind::defaults().1), |kind| Some(kind.appearance()));
                self.internals.set_kinds(&node, appearances, Layer::Own);
                self.internals.draw(&mut shared.borrow().core(), shared.borrow().crowd, state);
            }
        }
    };
}

projectile_class! {
    /// Moves and draws thousands of bullets, arrows, grenades or pickups in 3D.
    ///
    /// ```gdscript
    /// var bullets := ProjectileMultiMesh.new()
    /// add_child(bullets)
    /// bullets.fire([Vector3.ZERO], [Vector3.RIGHT])
    /// ```
    ///
    /// See [code]docs/weapons.md[/code] in the manual.
    ProjectileMultiMesh: GeometryInstance3D, IGeometryInstance3D, Node3DNotification, ProjectileKind;
    point: Vector3, points: PackedVector3Array, unit: "m", target_radius: 0.5;
}

projectile_class! {
    /// Moves and draws thousands of bullets, arrows, bombs or pickups in 2D.
    ///
    /// ```gdscript
    /// var bullets := ProjectileMultiMesh2D.new()
    /// add_child(bullets)
    /// bullets.fire([Vector2.ZERO], [Vector2.RIGHT])
    /// ```
    ///
    /// See [code]docs/weapons.md[/code] in the manual.
    ProjectileMultiMesh2D: Node2D, INode2D, CanvasItemNotification, ProjectileKind2D;
    point: Vector2, points: PackedVector2Array, unit: "px", target_radius: 8.0;
}

fn warnings(kinds: &[Kind], list: &CrowdSettings, has_targets: bool) -> PackedStringArray {
    let too_many = format!("Only the first {MAX_KINDS} of Kinds are used. Remove the rest.");
    those_that_apply([
        (
            list.slots.contains(&None),
            "A slot of Kinds is empty. Make a new kind there, or remove the slot.",
        ),
        (
            list.list
                .as_ref()
                .is_some_and(|list| list.len() > MAX_KINDS),
            &too_many,
        ),
        (
            !has_targets && kinds.iter().any(|kind| !kind.hits_agents()),
            "A kind hits nothing. Give it Damage, Knock Back or an Effect, or set Target Group to collect it.",
        ),
    ])
}

/// Places one projectile of each kind beside the node, unless they are there already.
fn preview(node: &mut CrowdNode, kinds: &[Kind], least_gap: f32) {
    let frame = node.placed.frame().unwrap_or_default();
    let gap = kinds
        .iter()
        .map(|kind| kind.radius * PREVIEW_GAP)
        .fold(least_gap * 2.0, f32::max);
    let place = |index: usize| {
        (
            frame.to_plane.translation + Vec2::X * gap * index as f32,
            frame.height,
        )
    };
    let shown = Vec::from_iter(
        node.core()
            .projectiles(node.crowd)
            .map(|(_, point, height)| (point, height)),
    );
    let is_shown = |index| {
        shown
            .iter()
            .any(|own| own.0.distance(place(index).0) < gap / 100.0 && own.1 == frame.height)
    };
    if shown.len() != kinds.len() || !(0..kinds.len()).all(is_shown) {
        _ = node.apply(Command::Clear);
        for kind in 0..kinds.len() {
            let origins = vec![Raised {
                flat: place(kind).0,
                height: Some(frame.height),
            }];
            _ = node.apply(Command::Fire {
                origins,
                directions: vec![Vec2::ZERO.into()],
                kind,
            });
        }
    }
}
