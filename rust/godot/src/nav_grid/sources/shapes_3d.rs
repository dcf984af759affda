//! Converts Godot's 3D collision shapes, CSG and GridMap items to the core's shapes.

use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec3Swizzles};
use godot::classes::{self, CsgShape3D, GridMap, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::grid::colliders::Shape3d;

use super::bodies::counts_3d;
use super::reading::ReadResult;
use super::window::Window;
use crate::support::space::{to_affine, to_vec3};

/// Caches converted meshes and height maps, so that reading a part of a terrain does not convert
/// all of it again.
#[derive(Default)]
pub struct LargeShapes(FxHashMap<InstanceId, (ShapeData, Rc<Shape3d>)>);

/// Packed arrays are copy-on-write. While this holds one, any edit gives the shape's array a new
/// address, which is how changes are detected.
enum ShapeData {
    Faces(PackedVector3Array, bool),
    Heights(PackedFloat32Array, i32),
}

impl ShapeData {
    fn of(shape: &Gd<classes::Shape3D>) -> Option<Self> {
        match_class! { shape.clone(),
            shape @ classes::ConcavePolygonShape3D => {
                Some(Self::Faces(shape.get_faces(), shape.is_backface_collision_enabled()))
            },
            shape @ classes::HeightMapShape3D => {
                Some(Self::Heights(shape.get_map_data(), shape.get_map_width()))
            },
            _ => None,
        }
    }

    fn identity(&self) -> (usize, i32) {
        match self {
            Self::Faces(faces, is_two_sided) => {
                (faces.as_slice().as_ptr().addr(), i32::from(*is_two_sided))
            }
            Self::Heights(heights, width) => (heights.as_slice().as_ptr().addr(), *width),
        }
    }

    fn convert(&self) -> Shape3d {
        match self {
            Self::Faces(faces, is_two_sided) => Shape3d::mesh(&points(faces), *is_two_sided),
            Self::Heights(heights, width) => Shape3d::height_map(*width as usize, heights.to_vec()),
        }
    }
}

/// Converts each resource once, and passes every shape to `visit` with its global transform and its
/// collision layers.
pub struct Shapes3d<F> {
    mask: u32,
    known: FxHashMap<InstanceId, Option<Rc<Shape3d>>>,
    /// The cache from the previous read. Entries that are still in use move to `large`.
    earlier: LargeShapes,
    pub large: LargeShapes,
    visit: F,
}

impl<F: FnMut(&Shape3d, Affine3A, u32) -> ReadResult<()>> Shapes3d<F> {
    pub fn new(mask: u32, earlier: LargeShapes, visit: F) -> Self {
        Self {
            earlier,
            large: LargeShapes::default(),
            mask,
            known: FxHashMap::default(),
            visit,
        }
    }

    pub fn add_body(&mut self, body: Gd<StaticBody3D>) -> ReadResult<()> {
        if !counts_3d(&body, self.mask) {
            return Ok(());
        }
        let (to_world, layers) = (
            global_transform(body.clone().upcast()),
            body.get_collision_layer(),
        );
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
                    (self.visit)(&shape, placed, layers)?;
                }
            }
        }
        Ok(())
    }

    /// The engine builds a CSG shape's collision only at the end of the frame in which it changed.
    pub fn add_csg(&mut self, mut csg: Gd<CsgShape3D>) -> ReadResult<()> {
        let counts = csg.is_root_shape()
            && csg.is_using_collision()
            && csg.get_collision_layer() & self.mask != 0;
        match counts
            .then(|| Some(ShapeData::of(&csg.bake_collision_shape()?.upcast())?.convert()))
            .flatten()
        {
            Some(shape) => (self.visit)(
                &shape,
                global_transform(csg.clone().upcast()),
                csg.get_collision_layer(),
            ),
            None => Ok(()),
        }
    }

    /// With a `window`, the items that cannot reach into it are skipped.
    pub fn add_grid_map(&mut self, map: Gd<GridMap>, window: Option<Window>) -> ReadResult<()> {
        let Some(library) = map
            .get_mesh_library()
            .filter(|_| map.get_collision_layer() & self.mask != 0)
        else {
            return Ok(());
        };
        let (to_world, scale) = (global_transform(map.clone().upcast()), map.get_cell_scale());
        let layers = map.get_collision_layer();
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
        let reaches = items
            .values()
            .flatten()
            .map(|(shape, in_item)| shape.reach(*in_item));
        let stretch = (to_world.matrix3.abs() * Vec3::ONE).length() * scale.abs();
        let window = window.map(|window| window.grown(reaches.fold(0.0, f32::max) * stretch));
        let (first, size) = (map.map_to_local(Vector3i::ZERO), map.get_cell_size());
        let is_near = |cell: &Vector3i| {
            let center = to_world.transform_point3(to_vec3(first + cell.to_vector3() * size));
            window.is_none_or(|window| window.contains(center.xz()))
        };
        for cell in map.get_used_cells().iter_shared().filter(is_near) {
            let in_map = Transform3D::new(
                map.get_cell_item_basis(cell) * scale,
                map.map_to_local(cell),
            );
            for (shape, in_item) in items.get(&map.get_cell_item(cell)).into_iter().flatten() {
                (self.visit)(shape, to_world * to_affine(in_map) * *in_item, layers)?;
            }
        }
        Ok(())
    }

    fn converted(&mut self, shape: Gd<classes::Shape3D>) -> Option<Rc<Shape3d>> {
        let id = shape.instance_id();
        let large = || {
            let data = ShapeData::of(&shape)?;
            let kept = self
                .earlier
                .0
                .remove(&id)
                .filter(|(old, _)| old.identity() == data.identity());
            let converted =
                kept.map_or_else(|| Rc::new(data.convert()), |(_, converted)| converted);
            self.large.0.insert(id, (data, Rc::clone(&converted)));
            Some(converted)
        };
        (self.known.entry(id))
            .or_insert_with(|| convert(shape.clone()).map(Rc::new).or_else(large))
            .clone()
    }
}

/// Asking for the global transform is an error outside the tree, so there it is computed from the
/// parents.
fn global_transform(node: Gd<Node3D>) -> Affine3A {
    if node.is_inside_tree() {
        return to_affine(node.get_global_transform());
    }
    let parent = node.get_parent().and_then(|parent| parent.try_cast().ok());
    parent.map_or(Affine3A::IDENTITY, global_transform) * to_affine(node.get_transform())
}

/// Returns `None` for a mesh or height map, which [`ShapeData`] converts, and for a separation ray,
/// which only pushes its own body.
fn convert(shape: Gd<classes::Shape3D>) -> Option<Shape3d> {
    match_class! { shape,
        shape @ classes::BoxShape3D => Some(Shape3d::cuboid(to_vec3(shape.get_size()))),
        shape @ classes::SphereShape3D => Some(Shape3d::capsule(shape.get_radius(), 0.0)),
        shape @ classes::CapsuleShape3D => {
            Some(Shape3d::capsule(shape.get_radius(), shape.get_height()))
        },
        shape @ classes::CylinderShape3D => {
            Some(Shape3d::cylinder(shape.get_radius(), shape.get_height()))
        },
        shape @ classes::ConvexPolygonShape3D => Some(Shape3d::hull(&points(&shape.get_points()))),
        shape @ classes::WorldBoundaryShape3D => {
            let plane = shape.get_plane();
            Some(Shape3d::half_space(to_vec3(plane.normal), plane.d))
        },
        _ => None,
    }
}

pub fn points(points: &PackedVector3Array) -> Vec<Vec3> {
    points.as_slice().iter().copied().map(to_vec3).collect()
}
