//! Draws the projectiles of a weapon or a crowd, with one batch for each mesh or sprite frame.

use std::rc::Rc;

use glam::Vec4;
use godot::prelude::*;
use shamble_core::crowd::{CrowdId, World};
use shamble_core::instances::{ProjectileInstances, ProjectileLook, TRANSFORM_FLOATS, View};

use super::cameras::{Cameras, screen_volumes};
use super::drawing_node::DrawingNode;
use super::loose_batch::{BatchLook, Layer, LooseBatch};
use super::renderer::{DrawState, reach};
use super::viewports::ViewportsAndLights;
use crate::looks::projectiles::ProjectileAppearance;

/// A shadow may be this many times as long as its projectile.
const MARGIN: f32 = 1.5;

#[derive(Default)]
pub struct ProjectileRenderer {
    /// What the looks and the batches were made from, by kind.
    appearances: Vec<Option<ProjectileAppearance>>,
    looks: Vec<ProjectileLook>,
    batches: Vec<LooseBatch>,
    instances: ProjectileInstances,
    tracked: Option<Rc<ViewportsAndLights>>,
    /// Nothing is uploaded while this stays the same.
    drawn: Option<(DrawState, glam::Affine3A, Vec<Vec<Vec4>>)>,
}

impl ProjectileRenderer {
    /// Makes the batches again if the kinds look different now.
    pub fn set_kinds(
        &mut self,
        node: &Gd<Node>,
        appearances: Vec<Option<ProjectileAppearance>>,
        layer: Layer,
    ) {
        if appearances == self.appearances {
            return;
        }
        (self.looks, self.batches, self.drawn) = Default::default();
        for appearance in &appearances {
            let (frames, loops) = appearance
                .as_ref()
                .map(ProjectileAppearance::frames)
                .unwrap_or_default();
            let mut look = ProjectileLook {
                first_batch: self.batches.len(),
                loops,
                ..ProjectileLook::default()
            };
            for frame in frames {
                look.frame_ends
                    .push(look.frame_ends.last().unwrap_or(&0.0) + frame.seconds);
                look.reach = look.reach.max(reach(frame.mesh.get_aabb()));
                let own = BatchLook {
                    mesh: frame.mesh,
                    texture: frame.texture,
                    material: None,
                };
                self.batches.push(LooseBatch::new(
                    DrawingNode::of(node),
                    own,
                    TRANSFORM_FLOATS,
                    layer,
                ));
            }
            self.looks.push(look);
        }
        self.appearances = appearances;
    }

    pub fn draw(&mut self, world: &mut World, owner: CrowdId, state: DrawState) {
        let Some(node) = self.batches.first().map(LooseBatch::node) else {
            return;
        };
        let (is_3d, placement) = (node.is_3d(), node.placement());
        let volumes = (state.is_culled && world.projectile_count(owner) > 0).then(|| {
            let tracked = self
                .tracked
                .get_or_insert_with(|| ViewportsAndLights::shared(&node.upcast()));
            match node {
                DrawingNode::Spatial(node) => {
                    Cameras::of(node.clone(), &state, tracked).volumes(tracked)
                }
                DrawingNode::Flat(node) => screen_volumes(node, tracked),
            }
        });
        let inputs = (state, placement, volumes.unwrap_or_default());
        if placement.is_finite() && self.drawn.as_ref() != Some(&inputs) {
            let view = View {
                interpolation: state.interpolation,
                volumes: &inputs.2,
                margin: MARGIN,
                ..View::default()
            };
            self.instances
                .pick(world, owner, &view, &self.looks, self.batches.len());
            let reach = self.looks.iter().map(|look| look.reach).fold(0.0, f32::max);
            let reach = (placement.matrix3.abs() * glam::Vec3::splat(reach)).max_element();
            for (index, batch) in self.batches.iter_mut().enumerate() {
                batch.upload(self.instances.count(index), |floats| {
                    let corners = self.instances.write(world, index, placement, is_3d, floats);
                    let [low, high] = corners.map(|corner| Vector3::from_array(corner.into()));
                    Aabb::new(low, high - low).grow(reach)
                });
            }
            self.drawn = Some(inputs);
        }
        self.sync_with_node(state.is_in_tree);
    }

    /// See [`Renderer::sync_with_node`](super::renderer::Renderer::sync_with_node).
    pub fn sync_with_node(&mut self, is_in_tree: bool) {
        self.tracked.take_if(|_| !is_in_tree);
        (self.batches.iter_mut()).for_each(|batch| batch.sync_with_node(is_in_tree));
    }
}
