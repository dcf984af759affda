//! Draws the rings under a crowd's agents as one batch.

use glam::{Affine3A, Vec3};
use godot::classes::PlaneMesh;
use godot::classes::plane_mesh::Orientation;
use godot::prelude::*;
use shamble_core::crowd::{CrowdId, World};
use shamble_core::instances::{MARKER_FLOATS, MarkerView};

use super::drawing_node::DrawingNode;
use super::loose_batch::{BatchLook, Layer, LooseBatch};
use super::renderer::{Appearance, DrawState};

/// Upright sprites are seen from the side, so their rings are this share of their width high.
const SIDE_VIEW: f32 = 0.55;

pub struct MarkerRenderer {
    pub batch: LooseBatch,
    /// Nothing is uploaded while this stays the same.
    drawn: Option<(DrawState, MarkerView)>,
}

impl MarkerRenderer {
    pub fn new(node: &Gd<Node>) -> Self {
        let node = DrawingNode::of(node);
        let (code, orientation) = match node.is_3d() {
            true => (include_str!("shaders/marker_3d.gdshader"), Orientation::Y),
            false => (include_str!("shaders/marker_2d.gdshader"), Orientation::Z),
        };
        let mut mesh = PlaneMesh::new_gd();
        mesh.set_orientation(orientation);
        let (look, _) = BatchLook::with_shader(
            mesh.upcast(),
            code,
            include_str!("shaders/marker.gdshaderinc"),
        );
        Self {
            batch: LooseBatch::new(node, look, MARKER_FLOATS, Layer::Underlay),
            drawn: None,
        }
    }

    /// In 2D, the rings are y-sorted as if they were at the global `sort_y`.
    pub fn draw(
        &mut self,
        appearance: &Appearance,
        (world, crowd): (&World, CrowdId),
        sort_y: f32,
        state: DrawState,
    ) {
        let node = self.batch.node().clone();
        let mut view = MarkerView {
            interpolation: state.interpolation,
            placement: node.placement(),
            flat_height: None,
        };
        if let DrawingNode::Flat(item) = node
            && view.placement.is_finite()
        {
            self.batch.set_transform_2d(
                item.get_global_transform()
                    .affine_inverse()
                    .translated_local(Vector2::new(0.0, sort_y)),
            );
            view.placement = Affine3A::from_translation(Vec3::NEG_Z * sort_y);
            view.flat_height = Some(if appearance.rotate_sprites {
                1.0
            } else {
                SIDE_VIEW
            });
        }
        if view.placement.is_finite() && self.drawn.replace((state, view)) != Some((state, view)) {
            self.batch.upload(world.marker_count(crowd), |floats| {
                let [low, high] = world
                    .write_markers(crowd, view, floats)
                    .map(|corner| Vector3::from_array(corner.into()));
                Aabb::new(low, high - low)
            });
        }
        self.batch.sync_with_node(state.is_in_tree);
    }
}
