//! The engine's 3D collision shapes, CSG and GridMap items, as the core's.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::{self, CsgShape3D, GridMap, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::grid::colliders::Shape3d;

use super::bodies::counts_3d;
use super::reading::Reading;
use crate::support::space::{to_affine, to_vec3};

/// Converts each resource once, and hands every shape to `visit` with its global transform.
pub struct Shapes3d<F> {
    mask: u32,
    known: FxHashMap<InstanceId, Option<Rc<Shape3d>>>,
    visit: F,
}

impl<F: FnMut(&Shape3d, Affine3A) -> Reading<()>> Shapes3d<F> {
    pub fn new(mask: u32, visit: F) -> Self {
        Self {
            mask,
            known: FxHashMap::default(),
            visit,
        }
    }

    pub fn add_body(&mut self, body: Gd<StaticBody3D>) -> Reading<()> {
        if !counts_3d(&body, self.mask) {
            return Ok(());
        }
        let to_world = global_transform(body.clone().upcast());
        for owner in body
            .get_shape_owners()
            .as_slice()
            .iter()
            .map(|&owner| owner as u32)
        {
            if body.is_shape_owner_disabled(owner) {
                continue;
            }
            let placed = to_world * to_affine(body.shape_owner_get_transform(owner));
            for index in 0..body.shape_owner_get_shape_count(owner) {
                if let Some(shape) = body
                    .shape_owner_get_shape(owner, index)
                    .and_then(|shape| self.converted(shape))
                {
                    (self.visit)(&shape, placed)?;
                }
            }
        }
        Ok(())
    }

    /// The engine builds it at the end of the frame in which it changed.
    pub fn add_csg(&mut self, mut csg: Gd<CsgShape3D>) -> Reading<()> {
        let counts = csg.is_root_shape()
            && csg.is_using_collision()
            && csg.get_collision_layer() & self.mask != 0;
        match counts
            .then(|| convert(csg.bake_collision_shape()?.upcast()))
            .flatten()
        {
            Some(shape) => (self.visit)(&shape, global_transform(csg.upcast())),
            None => Ok(()),
        }
    }

    pub fn add_grid_map(&mut self, map: Gd<GridMap>) -> Reading<()> {
        let Some(library) = map
            .get_mesh_library()
            .filter(|_| map.get_collision_layer() & self.mask != 0)
        else {
            return Ok(());
        };
        let (to_world, scale) = (global_transform(map.clone().upcast()), map.get_cell_scale());
        let (listed, mut items) = (library.get_item_list(), FxHashMap::default());
        for &item in listed.as_slice() {
            let entries = Vec::from_iter(library.get_item_shapes(item).iter_shared());
            let shapes = entries
                .as_chunks()
                .0
                .iter()
                .filter_map(|[shape, transform]| {
                    Some((
                        self.converted(shape.try_to().ok()?)?,
                        to_affine(transform.try_to().ok()?),
                    ))
                });
            items.insert(item, Vec::from_iter(shapes));
        }
        for cell in map.get_used_cells().iter_shared() {
            let in_map = Transform3D::new(
                map.get_cell_item_basis(cell) * scale,
                map.map_to_local(cell),
            );
            for (shape, in_item) in items.get(&map.get_cell_item(cell)).into_iter().flatten() {
                (self.visit)(shape, to_world * to_affine(in_map) * *in_item)?;
            }
        }
        Ok(())
    }

    fn converted(&mut self, shape: Gd<classes::Shape3D>) -> Option<Rc<Shape3d>> {
        (self.known.entry(shape.instance_id()))
            .or_insert_with(|| convert(shape).map(Rc::new))
            .clone()
    }
}

/// Outside the tree, where asking for it is an error, it is worked out from the parents.
fn global_transform(node: Gd<Node3D>) -> Affine3A {
    if node.is_inside_tree() {
        return to_affine(node.get_global_transform());
    }
    let parent = node.get_parent().and_then(|parent| parent.try_cast().ok());
    parent.map_or(Affine3A::IDENTITY, global_transform) * to_affine(node.get_transform())
}

/// `None` for a separation ray, which only pushes its own body.
fn convert(shape: Gd<classes::Shape3D>) -> Option<Shape3d> {
    match_class! { shape,
        shape @ classes::BoxShape3D => Some(Shape3d::cuboid(to_vec3(shape.get_size()))),
        shape @ classes::SphereShape3D => Some(Shape3d::capsule(shape.get_radius(), 0.0)),
        shape @ classes::CapsuleShape3D => Some(Shape3d::capsule(shape.get_radius(), shape.get_height())),
        shape @ classes::CylinderShape3D => Some(Shape3d::cylinder(shape.get_radius(), shape.get_height())),
        shape @ classes::ConvexPolygonShape3D => Some(Shape3d::hull(&points(&shape.get_points()))),
        shape @ classes::ConcavePolygonShape3D => Some(Shape3d::mesh(&points(&shape.get_faces()), shape.is_backface_collision_enabled())),
        shape @ classes::HeightMapShape3D => Some(Shape3d::height_map(shape.get_map_width() as usize, shape.get_map_data().to_vec())),
        shape @ classes::WorldBoundaryShape3D => Some(Shape3d::half_space(to_vec3(shape.get_plane().normal), shape.get_plane().d)),
        _ => None,
    }
}

fn points(points: &PackedVector3Array) -> Vec<Vec3> {
    points.as_slice().iter().copied().map(to_vec3).collect()
}
