//! Reads static bodies that were made through the PhysicsServer3D, as terrain plugins make theirs.
//!
//! Such a body is not a node, so only a physics query can find it.

use std::collections::BTreeSet;

use glam::{Affine3A, IVec2, Vec2};
use godot::classes::physics_server_3d::{BodyMode, BodyState, ShapeType};
use godot::classes::{
    BoxShape3D, CollisionObject3D, Engine, PhysicsDirectSpaceState3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, ProjectSettings, StaticBody3D,
};
use godot::prelude::*;
use shamble_core::grid::colliders::Shape3d;

use super::reading::ReadResult;
use super::shapes_3d::points;
use super::window::Window;
use crate::support::direct;
use crate::support::space::{Point, to_affine, to_vec3};

/// A query reaches this many metres up and down.
const REACH: f32 = 10_000.0;
/// Godot's own physics looks at no more than 2,048 shapes in one query, including excluded ones. A
/// level is therefore searched in squares that have about this many bodies.
const BODIES_PER_QUERY: usize = 256;
const MAX_RESULTS: i32 = 1024;

pub struct ServerBodies {
    mask: u32,
    window: Window,
    height: f32,
    /// The bodies in the window that are read as nodes, or that have been found already.
    known: Array<Rid>,
    /// The positions of the known bodies that are nodes.
    positions: Vec<Vec2>,
}

impl ServerBodies {
    /// `height` is that of the grid.
    pub fn new(mask: u32, window: Window, height: f32) -> Self {
        Self {
            mask,
            window,
            height,
            known: Array::new(),
            positions: Vec::new(),
        }
    }

    /// Leaves a body that is read as a node out of the queries.
    pub fn skip(&mut self, body: &Gd<StaticBody3D>) {
        let position =
            (direct::is_inside_tree(body) == Some(true)).then(|| direct::transform_3d(body));
        let position = position.flatten().map(|place| place.origin.to_plane());
        if let Some(position) = position.filter(|&position| self.window.contains(position)) {
            self.known.push(body.get_rid());
            self.positions.push(position);
        }
    }

    /// Calls `visit` with each shape, its global transform and its layers.
    pub fn visit(
        mut self,
        root: &Gd<Node>,
        mut visit: impl FnMut(&Shape3d, Affine3A, u32) -> ReadResult<()>,
    ) -> ReadResult<()> {
        let Some(space) = space_of(root) else {
            return Ok(());
        };
        let server = PhysicsServer3D::singleton();
        for body in self.find(space) {
            let owner = InstanceId::try_from_i64(server.body_get_object_instance_id(body) as i64);
            let owner = owner.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
            let counts = |node: Gd<Node>| {
                let is_read_as_node = node.is_class("CSGShape3D")
                    || node.is_class("GridMap")
                    || node.clone().try_cast::<CollisionObject3D>().is_ok();
                !is_read_as_node
                    && !node.is_queued_for_deletion()
                    && (node == *root || root.is_ancestor_of(&node))
            };
            if server.body_get_mode(body) != BodyMode::STATIC || !owner.is_none_or(counts) {
                continue;
            }
            let to_world = server
                .body_get_state(body, BodyState::TRANSFORM)
                .try_to()
                .unwrap_or_default();
            for index in 0..server.body_get_shape_count(body) {
                let placement =
                    to_affine(to_world) * to_affine(server.body_get_shape_transform(body, index));
                // A plugin may park the shapes that it does not need far away.
                let is_parked = placement.translation.abs().max_element() > 1e7;
                if let Some(shape) =
                    convert(&server, server.body_get_shape(body, index)).filter(|_| !is_parked)
                {
                    visit(&shape, placement, server.body_get_collision_layer(body))?;
                }
            }
        }
        Ok(())
    }

    /// Returns the unknown bodies in the window, in the order in which they were made.
    fn find(&mut self, mut space: Gd<PhysicsDirectSpaceState3D>) -> BTreeSet<Rid> {
        let (Window { low, high }, height) = (self.window, self.height);
        let (mut query, mut shape) = (
            PhysicsShapeQueryParameters3D::new_gd(),
            BoxShape3D::new_gd(),
        );
        query.set_shape(&shape);
        query.set_collision_mask(self.mask);
        query.set_exclude(&self.known);
        let across = (self.positions.len() / BODIES_PER_QUERY).isqrt() as i32 + 1;
        let dense = Window::around(&self.positions);
        let border = |at: IVec2| {
            let inner = dense.low + (dense.high - dense.low) * at.as_vec2() / across as f32;
            Vec2::select(
                at.cmpeq(IVec2::ZERO),
                low,
                Vec2::select(at.cmpeq(IVec2::splat(across)), high, inner),
            )
        };
        let mut found = BTreeSet::new();
        for square in (0..across * across).map(|index| IVec2::new(index % across, index / across)) {
            let (first, end) = (border(square), border(square + 1));
            let (middle, size) = (first.midpoint(end), (end - first).max(Vec2::splat(0.1)));
            shape.set_size(Vector3::new(size.x, 2.0 * REACH, size.y));
            query.set_transform(
                Transform3D::IDENTITY.translated(Vector3::new(middle.x, height, middle.y)),
            );
            loop {
                let hits = space
                    .intersect_shape_ex(&query)
                    .max_results(MAX_RESULTS)
                    .done();
                let bodies = hits
                    .iter_shared()
                    .filter_map(|hit| hit.get("rid")?.try_to::<Rid>().ok());
                let before = self.known.len();
                self.known.extend(bodies.filter(|&body| found.insert(body)));
                if self.known.len() == before {
                    break;
                }
                query.set_exclude(&self.known);
            }
        }
        found
    }
}

/// Returns `None` while the physics may be running on its own thread.
fn space_of(root: &Gd<Node>) -> Option<Gd<PhysicsDirectSpaceState3D>> {
    let is_threaded = ProjectSettings::singleton()
        .get_setting("physics/3d/run_on_separate_thread")
        .booleanize();
    let is_ready =
        root.is_inside_tree() && (!is_threaded || Engine::singleton().is_in_physics_frame());
    is_ready.then(|| {
        root.get_viewport()?
            .find_world_3d()?
            .get_direct_space_state()
    })?
}

fn convert(server: &Gd<PhysicsServer3D>, shape: Rid) -> Option<Shape3d> {
    let data = server.shape_get_data(shape);
    let field = |name: &str| data.try_to::<VarDictionary>().ok()?.get(name);
    let number = |name: &str| field(name)?.try_to_relaxed::<f32>().ok();
    Some(match server.shape_get_type(shape) {
        ShapeType::BOX => Shape3d::cuboid(2.0 * to_vec3(data.try_to().ok()?)),
        ShapeType::SPHERE => Shape3d::capsule(data.try_to().ok()?, 0.0),
        ShapeType::CAPSULE => Shape3d::capsule(number("radius")?, number("height")?),
        ShapeType::CYLINDER => Shape3d::cylinder(number("radius")?, number("height")?),
        ShapeType::CONVEX_POLYGON => Shape3d::hull(&points(&data.try_to().ok()?)),
        ShapeType::CONCAVE_POLYGON => {
            let is_two_sided = field("backface_collision").is_some_and(|value| value.booleanize());
            Shape3d::mesh(&points(&field("faces")?.try_to().ok()?), is_two_sided)
        }
        ShapeType::HEIGHTMAP => {
            let heights: PackedFloat32Array = field("heights")?.try_to().ok()?;
            Shape3d::height_map(number("width")? as usize, heights.to_vec())
        }
        ShapeType::WORLD_BOUNDARY => {
            let plane: Plane = data.try_to().ok()?;
            Shape3d::half_space(to_vec3(plane.normal), plane.d)
        }
        _ => return None,
    })
}
