//! Draws a crowd through a MultiMeshInstance2D, or through strips under it.

use std::rc::Rc;

use glam::{Affine2, Vec2};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMeshInstance2D, RenderingServer};
use godot::prelude::*;
use shamble_core::crowd::look::KindLook;
use shamble_core::crowd::{CrowdId, FLOATS_2D, World};
use shamble_core::save::Subject;

use super::art::Outfits;
use super::atlas_texture::Cutout;
use super::cameras::screens;
use super::instance_buffer::InstanceBuffer;
use super::onlookers::Onlookers;
use super::renderer::{Appearance, Moment, Picture, Renderer, reach};
use super::sheet::{SpriteCast, Understudy};
use super::sort_lines::{SortLines, SortScout};
use super::strips::{StripStyle, Strips};
use super::zombie::{self, ZombieLook};
use crate::support::space::{Frame, Point};

#[derive(Default)]
pub struct FlatRenderer {
    parts: Option<(InstanceBuffer, ZombieLook)>,
    /// What the node's texture shows, and a quad for that.
    quad: Option<(Cutout, Gd<Mesh>)>,
    sprites: SpriteCast,
    strips: Strips,
    scout: SortScout,
    onlookers: Option<Rc<Onlookers>>,
    picture: Picture<FlatPlacement>,
    /// While the bundled material is lent, whether it draws the zombie.
    lent: Option<bool>,
}

#[derive(Default, PartialEq)]
struct FlatPlacement {
    to_local: Affine2,
    rotates_sprites: bool,
    /// `None` while the node's own MultiMesh draws all.
    strips: Option<(StripStyle, SortLines)>,
}

impl Renderer for FlatRenderer {
    type Point = Vector2;
    type Area = Rect2;
    const SUBJECT: Subject = Subject::Crowd2d;

    fn corners(area: Rect2) -> (Vec2, Vec2) {
        (area.position.to_plane(), area.end().to_plane())
    }

    fn tailor(&mut self, appearance: &Appearance, clip_names: &[String]) -> bool {
        let understudy = Understudy::of(appearance);
        let is_outdated = !self
            .sprites
            .is_for(&appearance.arts, clip_names, &understudy);
        if is_outdated {
            self.sprites = SpriteCast::new(&appearance.arts, clip_names, understudy);
            self.picture = Picture::default();
        }
        is_outdated
    }

    fn outfits(&self) -> &Outfits {
        &self.sprites.outfits
    }

    fn dress(&mut self, appearance: &Appearance) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        let own_mesh = appearance.mesh.clone().or_else(|| self.texture_quad(&node));
        let (buffer, look) = self.parts.get_or_insert_with(|| {
            (
                InstanceBuffer::new(TransformFormat::TRANSFORM_2D, FLOATS_2D),
                zombie::zombie_2d(),
            )
        });
        let mesh = own_mesh.as_ref().unwrap_or(&look.mesh);
        buffer.set_mesh(mesh);
        if node.get_multimesh().as_ref() != Some(&buffer.multimesh) {
            node.set_multimesh(&buffer.multimesh);
        }
        lend_material(&node, look, own_mesh.is_none(), &mut self.lent);
    }

    fn draw(&mut self, appearance: &Appearance, crowd: (&mut World, CrowdId), moment: Moment) {
        let mut node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        if let Some(picture) = self
            .frame(&node, appearance, moment)
            .filter(|new| *new != self.picture)
        {
            self.paint(
                &picture,
                node.get_global_transform().affine_inverse(),
                crowd,
            );
            // A canvas item works out its culling rectangle only when it is redrawn.
            node.queue_redraw();
            self.picture = picture;
        }
    }

    fn follow(&mut self, _node: Gd<Node>, is_in_tree: bool) {
        self.onlookers.take_if(|_| !is_in_tree);
    }

    fn release(&mut self, _node: Gd<Node>) {
        self.strips = Strips::default();
    }
}

impl FlatRenderer {
    fn texture_quad(&mut self, node: &Gd<MultiMeshInstance2D>) -> Option<Gd<Mesh>> {
        let cutout = Cutout::of(node.get_texture()?)?;
        self.quad.take_if(|(made_for, _)| *made_for != cutout);
        let quad = || (cutout.clone(), zombie::quad(cutout.place, cutout.uvs()));
        Some(self.quad.get_or_insert_with(quad).1.clone())
    }

    fn frame(
        &mut self,
        node: &Gd<MultiMeshInstance2D>,
        appearance: &Appearance,
        moment: Moment,
    ) -> Option<Picture<FlatPlacement>> {
        let ((buffer, look), item) = (self.parts.as_ref()?, node.clone().upcast());
        let (mesh, sheet) = (buffer.multimesh.get_mesh()?, self.sprites.sheet.as_ref());
        let (mesh_radius, bounds) = match mesh != look.mesh && sheet.is_none() {
            true => (appearance.mesh_radius, mesh.get_aabb()),
            false => (zombie::RADIUS_2D, look.mesh.get_aabb()),
        };
        let outfits = &self.sprites.outfits;
        let plain_reach = f32::from(outfits.has_plain_kind()) * reach(bounds) / mesh_radius;
        let is_sorted = moment.is_in_tree && node.is_y_sort_enabled();
        let style = match sheet {
            Some(sheet) => Some(StripStyle::new(
                &item,
                sheet.square.clone(),
                sheet.texture.get_rid(),
                self.sprites.material(),
            )),
            None => is_sorted.then(|| {
                let texture = node.get_texture().map_or(Rid::Invalid, |own| own.get_rid());
                StripStyle::new(&item, mesh, texture, None)
            }),
        };
        let lines = is_sorted.then(|| self.scout.lines_round(&item));
        let to_local = Frame::from(node.get_global_transform()).to_plane.inverse();
        let regions = moment.is_culled.then(|| {
            screens(
                &item,
                (self.onlookers).get_or_insert_with(|| Onlookers::shared(&appearance.node)),
            )
        });
        to_local.is_finite().then(|| Picture {
            moment,
            placement: FlatPlacement {
                to_local,
                rotates_sprites: appearance.rotate_sprites,
                strips: style.map(|style| (style, lines.unwrap_or_default())),
            },
            regions: regions.unwrap_or_default(),
            mesh_radius,
            reach: outfits.reach.max(plain_reach),
        })
    }

    fn paint(
        &mut self,
        picture: &Picture<FlatPlacement>,
        to_local: Transform2D,
        (world, crowd): (&mut World, CrowdId),
    ) {
        let Some((buffer, _)) = &mut self.parts else {
            return;
        };
        let (view, placement) = (picture.view(), &picture.placement);
        let (instances, rotates) = (world.instances(crowd, &view), placement.rotates_sprites);
        let bounds = instances
            .extent()
            .map_or_else(Rect2::default, |(low, high, radius)| {
                let [low, high] = [low, high].map(|corner| Vector2::from_plane(corner, 0.0));
                Rect2::from_position_end(low, high).grow(radius * view.margin)
            });
        let Some((style, lines)) = &placement.strips else {
            self.strips = Strips::default();
            let Rect2 { position, size } = to_local * bounds;
            buffer.cover(Aabb::new(
                Vector3::new(position.x, position.y, -1.0),
                Vector3::new(size.x, size.y, 2.0),
            ));
            return buffer.upload(instances.count(), |floats| {
                instances.write_2d(placement.to_local, rotates, floats)
            });
        };
        buffer.upload(0, |_| {});
        let mut plain = KindLook::default();
        plain.mesh_radius = picture.mesh_radius;
        let (looks, frames) = (self.sprites.outfits.looks_or(&plain), &self.sprites.frames);
        let heights = self.strips.fill(instances.count(), |outputs| {
            instances.write_looks_2d(Affine2::IDENTITY, rotates, (&looks, frames), outputs);
        });
        let runs = Vec::from_iter(lines.strips(heights));
        self.strips.show(&runs, style, to_local, bounds);
    }
}

/// Gives a node with no material the bundled one. That goes through the server, so that it is not
/// saved with the scene.
fn lend_material(
    node: &Gd<MultiMeshInstance2D>,
    look: &ZombieLook,
    is_zombie: bool,
    lent: &mut Option<bool>,
) {
    let wanted = node.get_material().is_none().then_some(is_zombie);
    if std::mem::replace(lent, wanted) != wanted && wanted.is_some() {
        look.material
            .clone()
            .set_shader_parameter("draws_zombie", &is_zombie.to_variant());
        RenderingServer::singleton()
            .canvas_item_set_material(node.get_canvas_item(), look.material.get_rid());
    }
}
