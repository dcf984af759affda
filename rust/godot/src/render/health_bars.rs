//! Draws the health bars of a crowd as one batch.

use glam::{Affine3A, Vec3, Vec4};
use godot::classes::QuadMesh;
use godot::prelude::*;
use shamble_core::instances::{BAR_FLOATS, HealthBars, View};

use super::loose_batch::{BatchLook, Layer, LooseBatch, placement_in};
use super::renderer::{DrawState, Source};
use crate::support::space::Point;

/// A bar is this share of its width high.
const THICKNESS: f32 = 0.16;

pub struct HealthBarRenderer {
    pub batch: LooseBatch,
    bars: HealthBars,
    /// Nothing is uploaded while this stays the same.
    drawn: Option<Inputs>,
}

type Inputs = (DrawState, Affine3A, Vec<Vec<Vec4>>, Vec<Option<f32>>);

impl HealthBarRenderer {
    pub fn new(node: &Gd<Node>) -> Self {
        let code = match node.is_class("Node3D") {
            true => include_str!("shaders/health_bar_3d.gdshader"),
            false => include_str!("shaders/health_bar_2d.gdshader"),
        };
        let mut mesh = QuadMesh::new_gd();
        mesh.set_size(Vector2::new(1.0, THICKNESS));
        let look = BatchLook::with_shader(
            mesh.upcast(),
            code,
            include_str!("shaders/health_bar.gdshaderinc"),
        );
        Self {
            batch: LooseBatch::new(node, look, BAR_FLOATS, Layer::Overlay),
            bars: HealthBars::default(),
            drawn: None,
        }
    }

    /// `tops` has the height of each kind's look in radii, or `None` for a kind without bars.
    pub fn draw(
        &mut self,
        node: &Gd<Node>,
        tops: Vec<Option<f32>>,
        source: Source,
        view: &View,
        state: DrawState,
    ) {
        let placement =
            placement_in(node) * Affine3A::from_translation(Vec3::Y * state.base_height);
        let inputs = (state, placement, view.volumes.to_vec(), tops);
        if placement.is_finite() && self.drawn.as_ref() != Some(&inputs) {
            let (is_3d, tops) = (node.is_class("Node3D"), &inputs.3);
            let mut instances = Source {
                world: source.world,
                drawing: source.drawing,
                crowd: source.crowd,
            }
            .instances(view);
            let count = instances.find_health_bars(tops, is_3d, &mut self.bars);
            let (low, high, radius) = instances.extent().unwrap_or_default();
            let [lowest, highest] =
                <[f32; 2]>::from(state.height_bounds).map(|height| height - state.base_height);
            let reach = radius
                * (tops
                    .iter()
                    .flatten()
                    .fold(0.0_f32, |highest, &top| highest.max(top))
                    + 2.0);
            let bounds = Aabb::from_position_end(
                Vector3::from_plane(low, lowest),
                Vector3::from_plane(high, highest),
            );
            self.batch.upload(count, |floats| {
                instances.write_health_bars(&self.bars, placement, is_3d, floats);
                let [a, b, c, origin] = placement.to_cols_array_2d().map(Vector3::from_array);
                Transform3D::from_cols(a, b, c, origin) * bounds.grow(reach)
            });
            self.drawn = Some(inputs);
        }
        self.batch.sync_with_node(node, state.is_in_tree);
    }
}
