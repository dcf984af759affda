//! Draws a 2D crowd with the node's own MultiMesh, or with strips if it is y-sorted or has sprite
//! frames or several materials.

use std::rc::Rc;

use glam::Affine2;
use godot::classes::{Mesh, MultiMeshInstance2D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::AgentId;
use shamble_core::instances::View;

use super::cameras::screen_volumes;
use super::instance_buffer::InstanceBuffer;
use super::kind_materials::{KindMaterials, MaterialInputs};
use super::renderer::{Appearance, DrawInputs, DrawState, Renderer, Source, reach, read_instance};
use super::sort_lines::{SortLineFinder, SortLines};
use super::strips::{StripStyle, Strips, texture_filter_of};
use super::viewports::ViewportsAndLights;
use crate::looks::kinds::{BakedLooks, KindStyle};
use crate::looks::shader_contains;
use crate::looks::sprites::{KindSprites, NodeLook};
use crate::looks::texture_region::TextureRegion;
use crate::looks::zombie::{self, ZombieLook};
use crate::support::space::{Frame, Point};
use crate::world::SharedCrowd;

#[derive(Default)]
pub struct Renderer2d {
    /// The node's own MultiMesh and the bundled zombie. Both are created on first use.
    parts: Option<(InstanceBuffer, ZombieLook)>,
    /// The region that the node's texture shows, and a quad that draws it.
    quad: Option<(TextureRegion, Gd<Mesh>)>,
    sprites: KindSprites,
    materials: KindMaterials,
    strips: Strips,
    line_finder: SortLineFinder,
    tracked: Option<Rc<ViewportsAndLights>>,
    inputs: DrawInputs<Placement2d>,
    /// This is `Some` while the node uses the bundled material, and then says whether that draws
    /// the zombie.
    bundled_material: Option<bool>,
}

#[derive(Default, PartialEq)]
struct Placement2d {
    to_local: Affine2,
    rotates_sprites: bool,
    materials_by_kind: Vec<[u16; 2]>,
    /// This is `None` while the node's own MultiMesh draws all the agents.
    strips: Option<(StripStyle, SortLines)>,
}

impl Renderer for Renderer2d {
    type Point = Vector2;
    type Area = Rect2;

    fn corners(area: Rect2) -> [Vector2; 2] {
        [area.position, area.end()]
    }

    fn bake_looks(&mut self, appearance: &Appearance, clip_names: &[String]) -> bool {
        let (settings, node_look) = (&appearance.look_settings, node_look_of(appearance));
        let is_outdated = !self.sprites.is_baked_from(settings, clip_names, &node_look);
        if is_outdated {
            self.sprites = KindSprites::new(settings, clip_names, node_look);
            self.inputs = DrawInputs::default();
        }
        is_outdated
    }

    fn looks(&self) -> &BakedLooks {
        &self.sprites.looks
    }

    fn heights(&self, appearance: &Appearance) -> Vec<Option<f32>> {
        let mesh = self
            .parts
            .as_ref()
            .and_then(|(buffer, _)| buffer.multimesh.get_mesh());
        let plain = mesh.map(|mesh| -mesh.get_aabb().position.y / self.inputs.mesh_radius);
        let of_sprite = |kind: usize| {
            let look = self.sprites.looks.by_kind.get(kind)?.as_ref()?;
            let frame = self
                .sprites
                .table
                .frames
                .get(look.clips.as_ref()?.idle.first as usize)?;
            Some(-frame.offset.y / look.mesh_radius)
        };
        (0..appearance.look_settings.len().max(1))
            .map(|kind| of_sprite(kind).or(plain))
            .collect()
    }

    fn view(&self) -> View<'_> {
        self.inputs.view(&[])
    }

    fn set_up_node(&mut self, appearance: &Appearance) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        let own_mesh = appearance.mesh.clone().or_else(|| self.texture_quad(&node));
        let create = || (InstanceBuffer::new_2d(), zombie::zombie_2d());
        let (buffer, look) = self.parts.get_or_insert_with(create);
        buffer.set_mesh(own_mesh.as_ref().unwrap_or(&look.mesh));
        if node.get_multimesh().as_ref() != Some(&buffer.multimesh) {
            node.set_multimesh(&buffer.multimesh);
        }
        // A node without a material gets the bundled one. It is set through the RenderingServer, so
        // that it is not saved with the scene.
        let is_zombie = own_mesh.is_none();
        let wanted = node.get_material().is_none().then_some(is_zombie);
        if std::mem::replace(&mut self.bundled_material, wanted) != wanted && wanted.is_some() {
            (look.material).set_shader_parameter("draws_zombie", &is_zombie.to_variant());
            RenderingServer::singleton()
                .canvas_item_set_material(node.get_canvas_item(), look.material.get_rid());
        }
        let bundled = match self.sprites.sheet {
            Some(_) => self.sprites.material(),
            None => wanted.map(|_| look.material.clone()),
        };
        let usable = |(kind, style): (usize, &KindStyle)| KindStyle {
            material: style
                .material
                .clone()
                .filter(|_| self.sprites.can_use_material_of(kind)),
            ..*style
        };
        let styles = appearance.styles.iter().enumerate().map(usable).collect();
        self.materials.update(MaterialInputs {
            styles,
            bundled,
            draws_zombie: is_zombie,
        });
    }

    fn draw(&mut self, appearance: &Appearance, source: Source, draw_state: DrawState) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        let inputs = self.gather_inputs(&node, appearance, draw_state);
        if let Some(inputs) = inputs.filter(|new| *new != self.inputs) {
            let to_local = node.get_global_transform().affine_inverse();
            self.upload_instances(&inputs, to_local, source);
            // A canvas item updates its culling rectangle only when it is redrawn.
            node.queue_redraw();
            self.inputs = inputs;
        }
    }

    fn instantiate(
        &self,
        appearance: &Appearance,
        crowd: &SharedCrowd,
        id: AgentId,
        draw_state: DrawState,
    ) -> Option<Gd<Node>> {
        let (source, (_, look)) = (
            appearance.node.clone().cast::<MultiMeshInstance2D>(),
            self.parts.as_ref()?,
        );
        let (mesh, mesh_radius) = self.plain_mesh(appearance)?;
        let pose = read_instance(
            crowd,
            id,
            self.looks(),
            mesh_radius,
            draw_state,
            |instance, looks| {
                instance.into_sprite_pose(
                    appearance.rotate_sprites,
                    looks,
                    &self.sprites.table.frames,
                )
            },
        )?;
        let mut node = self.sprites.instantiate(&pose).unwrap_or_else(|| {
            let mut node = MultiMeshInstance2D::new_alloc();
            node.set_multimesh(&InstanceBuffer::new_2d().into_single(
                &mesh,
                pose.color,
                pose.custom,
            ));
            node.set_texture(source.get_texture().as_ref());
            node.set_material(&look.material);
            node.upcast()
        });
        let of_kind = appearance
            .styles
            .get(pose.kind)
            .and_then(|style| style.material.clone());
        if let Some(material) = of_kind.or_else(|| source.get_material()) {
            node.set_material(&material);
        }
        let [a, b, origin] = pose.transform.to_cols_array_2d().map(Vector2::from_array);
        node.set_transform(Transform2D::from_cols(a, b, origin));
        node.set_texture_filter(texture_filter_of(&source.upcast()));
        Some(node.upcast())
    }

    fn y_behind_agents(&self) -> f32 {
        self.strips.lowest_y().floor() - 1.0
    }

    fn sync_with_node(&mut self, _node: Gd<Node>, is_in_tree: bool) {
        self.tracked.take_if(|_| !is_in_tree);
    }

    fn release(&mut self, _node: Gd<Node>) {
        self.strips = Strips::default();
    }
}

impl Renderer2d {
    /// Returns the mesh of the node's own look, and the radius at which it has its original size.
    fn plain_mesh(&self, appearance: &Appearance) -> Option<(Gd<Mesh>, f32)> {
        let (buffer, look) = self.parts.as_ref()?;
        Some(match buffer.multimesh.get_mesh()? {
            mesh if mesh != look.mesh && self.sprites.sheet.is_none() => {
                (mesh, appearance.mesh_radius)
            }
            _ => (look.mesh.clone(), zombie::RADIUS_2D),
        })
    }

    fn texture_quad(&mut self, node: &Gd<MultiMeshInstance2D>) -> Option<Gd<Mesh>> {
        let region = TextureRegion::of(node.get_texture()?)?;
        self.quad.take_if(|(made_for, _)| *made_for != region);
        let quad = || (region.clone(), zombie::quad(region.place, region.uvs()));
        Some(self.quad.get_or_insert_with(quad).1.clone())
    }

    /// Returns `None` if the node is not set up yet, or if its transform cannot be inverted.
    fn gather_inputs(
        &mut self,
        node: &Gd<MultiMeshInstance2D>,
        appearance: &Appearance,
        draw_state: DrawState,
    ) -> Option<DrawInputs<Placement2d>> {
        let ((mesh, mesh_radius), item) = (self.plain_mesh(appearance)?, node.clone().upcast());
        let (bounds, sheet) = (mesh.get_aabb(), self.sprites.sheet.as_ref());
        let looks = &self.sprites.looks;
        let plain_reach = f32::from(looks.has_plain_kind()) * reach(bounds) / mesh_radius;
        let is_sorted = draw_state.is_in_tree && node.is_y_sort_enabled();
        let style = match sheet {
            Some(sheet) => Some(StripStyle::new(
                &item,
                sheet.square.clone(),
                sheet.texture.get_rid(),
                self.materials.rids(),
            )),
            None => (is_sorted || !self.materials.are_default()).then(|| {
                let texture = node.get_texture().map_or(Rid::Invalid, |own| own.get_rid());
                StripStyle::new(&item, mesh, texture, self.materials.rids())
            }),
        };
        let lines = is_sorted.then(|| self.line_finder.lines_around(&item));
        let to_local = Frame::from(node.get_global_transform()).to_plane.inverse();
        let volumes = draw_state.is_culled.then(|| {
            let find = || ViewportsAndLights::shared(&appearance.node);
            screen_volumes(&item, self.tracked.get_or_insert_with(find))
        });
        to_local.is_finite().then(|| DrawInputs {
            draw_state,
            placement: Placement2d {
                to_local,
                rotates_sprites: appearance.rotate_sprites,
                materials_by_kind: self.materials.by_kind.clone(),
                strips: style.map(|style| (style, lines.unwrap_or_default())),
            },
            volumes: volumes.unwrap_or_default(),
            mesh_radius,
            reach: looks.reach.max(plain_reach),
        })
    }

    fn upload_instances(
        &mut self,
        inputs: &DrawInputs<Placement2d>,
        to_local: Transform2D,
        source: Source,
    ) {
        let fall_times = self.sprites.looks.fall_times();
        let Some((buffer, _)) = &mut self.parts else {
            return;
        };
        let (view, placement) = (inputs.view(&fall_times), &inputs.placement);
        let (instances, rotates) = (source.instances(&view), placement.rotates_sprites);
        let mut bounds = Rect2::default();
        if let Some((low, high, radius)) = instances.extent() {
            let [low, high] = [low, high].map(|corner| Vector2::from_plane(corner, 0.0));
            bounds = Rect2::from_position_end(low, high).grow(radius * view.margin);
        }
        let Some((style, lines)) = &placement.strips else {
            self.strips = Strips::default();
            let Rect2 { position, size } = to_local * bounds;
            buffer.fit_bounds(Aabb::new(
                Vector3::new(position.x, position.y, -1.0),
                Vector3::new(size.x, size.y, 2.0),
            ));
            return buffer.upload(instances.count(), |floats| {
                instances.write_2d(placement.to_local, rotates, floats)
            });
        };
        buffer.upload(0, |_| {});
        let mut looks = self.sprites.looks.looks_or(&inputs.plain_look());
        (looks.iter_mut().zip(&placement.materials_by_kind))
            .for_each(|(look, &own)| look.materials = own);
        let frames = &self.sprites.table.frames;
        self.strips.fill(instances.count(), |buffer, ys| {
            instances.write_looks_2d(Affine2::IDENTITY, rotates, &looks, frames, buffer, ys);
        });
        self.strips.show(lines, style, to_local, bounds);
    }
}

/// The node's look affects the bake only if some kind has sprite frames. Otherwise the default is
/// returned, so that a change to the node causes no new bake.
fn node_look_of(appearance: &Appearance) -> NodeLook {
    if appearance.look_settings.iter().all(Option::is_none) {
        return NodeLook::default();
    }
    let node = appearance.node.clone().cast::<MultiMeshInstance2D>();
    let draws_frames = |material| shader_contains(material, "SHAMBLE_FRAME");
    NodeLook {
        texture: node.get_texture(),
        mesh_radius: appearance.mesh_radius,
        has_mesh: appearance.mesh.is_some(),
        rotates: appearance.rotate_sprites,
        material_draws_frames: node.get_material().map(draws_frames),
        kind_materials_draw_frames: (appearance.styles.iter())
            .map(|style| style.material.clone().map(draws_frames))
            .collect(),
    }
}
