//! Finds the volumes in which a camera can see an agent or its shadow.

use glam::Vec4;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::light_3d::Param;
use godot::classes::{Camera3D, CanvasItem, DirectionalLight3D, GeometryInstance3D, Viewport};
use godot::prelude::*;
use shamble_core::instances::Viewpoint;

use super::renderer::DrawState;
use super::viewports::ViewportsAndLights;
use crate::support::space::{Frame, Point};

/// The sine of the lowest elevation of a sun (a directional light) that culling allows for. A lower
/// sun is treated as if it were this high.
const LOWEST_SUN: f32 = 0.01;

/// The cameras that see a 3D node.
pub struct Cameras {
    cameras: Vec<(Gd<Viewport>, Gd<Camera3D>)>,
    node: Gd<GeometryInstance3D>,
    /// The global Y that the ground's heights are measured from.
    height: f32,
    /// The distance below `height` at which a shadow may fall.
    depth: f32,
}

impl Cameras {
    pub fn of(
        node: Gd<GeometryInstance3D>,
        state: &DrawState,
        tracked: &ViewportsAndLights,
    ) -> Self {
        let (world, layers) = (node.get_world_3d(), node.get_layer_mask());
        let camera = |viewport: Gd<Viewport>| {
            let camera = viewport.get_camera_3d()?;
            let sees = viewport.find_world_3d() == world && camera.get_cull_mask() & layers != 0;
            (sees && camera.is_inside_tree()).then_some((viewport, camera))
        };
        let cameras = tracked.viewports().into_iter().filter_map(camera).collect();
        Self {
            cameras,
            node,
            height: state.base_height,
            depth: state.base_height - state.height_bounds.0,
        }
    }

    pub fn viewpoints(&self) -> Vec<Viewpoint> {
        let viewpoint = |(viewport, camera): &(Gd<Viewport>, Gd<Camera3D>)| {
            let at = camera.get_camera_transform().origin;
            let rows =
                viewport.get_visible_rect().size.y * viewport.get_final_transform().b.length();
            let bias = self.node.get_lod_bias() / viewport.get_mesh_lod_threshold().max(1e-6);
            Viewpoint {
                position: (camera.get_projection() != ProjectionType::ORTHOGONAL)
                    .then_some(at.to_plane().extend(at.y - self.height)),
                pixels_per_unit: camera.get_camera_projection().cols[1].y.abs() * rows / 2.0 * bias,
            }
        };
        self.cameras.iter().map(viewpoint).collect()
    }

    /// Returns whether any of the viewports uses motion vectors.
    pub fn need_motion_vectors(&self) -> bool {
        use godot::classes::viewport::Scaling3DMode as Mode;
        self.cameras.iter().any(|(viewport, _)| {
            viewport.is_using_taa()
                || [Mode::FSR2, Mode::METALFX_TEMPORAL].contains(&viewport.get_scaling_3d_mode())
        })
    }

    /// Returns the sides of each volume in which agents have to be drawn. An empty list means that
    /// all agents are drawn.
    pub fn volumes(&self, tracked: &ViewportsAndLights) -> Vec<Vec<Vec4>> {
        // An XR headset sees more than its camera's frustum, so nothing is culled. The property is
        // read by name, because an engine that is built without XR has no getter for it.
        let uses_xr = |(viewport, _): &(Gd<Viewport>, _)| viewport.get("use_xr").booleanize();
        if self.cameras.is_empty() || self.cameras.iter().any(uses_xr) {
            return Vec::new();
        }
        let (suns, lamps) = self.shadow_lights(tracked);
        let mut volumes = Vec::new();
        for (_, camera) in &self.cameras {
            let planes = Vec::from_iter(camera.get_frustum().iter_shared());
            let side = |plane| self.side_with_sun_shadows(plane, &suns);
            volumes.push(planes.iter().map(side).collect());
            for &(at, range) in &lamps {
                volumes.extend(self.volume_for_lamp(&planes, at, range));
            }
        }
        volumes
    }

    /// Returns the lights that cast shadows, as the directions of the directional lights and the
    /// positions and ranges of the others.
    fn shadow_lights(&self, tracked: &ViewportsAndLights) -> (Vec<Vector3>, Vec<(Vector3, f32)>) {
        let (mut suns, mut lamps, world) = (Vec::new(), Vec::new(), self.node.get_world_3d());
        if self.node.get_cast_shadows_setting() == ShadowCastingSetting::OFF {
            return (suns, lamps);
        }
        for light in tracked.lights() {
            if light.has_shadow() && light.is_visible_in_tree() && light.get_world_3d() == world {
                let place = light.get_global_transform();
                match light.try_cast::<DirectionalLight3D>() {
                    Ok(_) => suns.push(-place.basis.col_c().normalized_or_zero()),
                    Err(lamp) => lamps.push((place.origin, lamp.get_param(Param::RANGE))),
                }
            }
        }
        (suns, lamps)
    }

    /// Converts a plane of a frustum to a side of a volume.
    fn side(&self, plane: &Plane) -> Vec4 {
        let Vector3 { x, y, z } = plane.normal;
        Vec4::new(x, z, y * self.height - plane.d, y)
    }

    /// Converts a plane to a side that also admits agents whose shadows fall inside it. An agent
    /// may be outside a side by as much as its reach, so dividing the side extends the reach by the
    /// length of the shadow. The shadow is longer still if the agent stands above the lowest
    /// ground.
    fn side_with_sun_shadows(&self, plane: &Plane, suns: &[Vector3]) -> Vec4 {
        let inward = |sun: &Vector3| -plane.normal.dot(*sun) / sun.y.abs().max(LOWEST_SUN);
        let stretch = suns.iter().map(inward).fold(0.0, f32::max);
        (self.side(plane) - Vec4::new(0.0, 0.0, self.depth, 1.0) * stretch) / (1.0 + stretch)
    }

    /// Returns the volume between a light outside the frustum and the part of the frustum that it
    /// lights. Returns `None` if the light is inside the frustum or does not reach it.
    fn volume_for_lamp(&self, planes: &[Plane], at: Vector3, range: f32) -> Option<Vec<Vec4>> {
        let outside = |plane: &Plane| plane.distance_to(at).max(0.0);
        let farthest = planes.iter().map(outside).fold(0.0, f32::max);
        let widened = (planes.iter()).map(|plane| self.side(plane) - Vec4::Z * outside(plane));
        let (x, z) = (Vector3::RIGHT, Vector3::BACK);
        let round = [-x, x, -z, z]
            .map(|normal| Vec4::new(normal.x, normal.z, -normal.dot(at) - range, 0.0));
        (farthest > 0.0 && farthest < range).then(|| widened.chain(round).collect())
    }
}

/// Returns the four sides of each viewport that shows a 2D node, in the coordinates of its canvas.
pub fn screen_volumes(node: &Gd<CanvasItem>, tracked: &ViewportsAndLights) -> Vec<Vec<Vec4>> {
    let (own, canvas) = (node.get_viewport(), node.get_canvas());
    let shows_canvas = |viewport: &Gd<Viewport>| {
        Some(viewport) != own.as_ref()
            && (viewport.find_world_2d()).is_some_and(|world| world.get_canvas() == canvas)
    };
    let others = tracked.viewports().into_iter().filter(shows_canvas);
    let first = screen_sides(node.get_canvas_transform(), node.get_viewport_rect());
    let others =
        others.map(|other| screen_sides(other.get_canvas_transform(), other.get_visible_rect()));
    [first].into_iter().chain(others).collect()
}

fn screen_sides(to_screen: Transform2D, screen: Rect2) -> Vec<Vec4> {
    let to_screen = Frame::from(to_screen).to_plane;
    let (rows, size) = (to_screen.matrix2.transpose(), screen.size.to_plane());
    (0..2)
        .flat_map(|axis| {
            let (row, offset) = (rows.col(axis), to_screen.translation[axis]);
            [-row.extend(offset), row.extend(offset - size[axis])]
                .map(|side| side.extend(0.0) / row.length())
        })
        .collect()
}
