//! Draws the health bars of a crowd as one batch.
//!
//! The instances all stay at the node's origin. The shader reads each bar from one pixel of a
//! texture, which is a quarter of the data that an instance would need.

use glam::{Affine3A, Vec3, Vec4};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, QuadMesh, ShaderMaterial};
use godot::prelude::*;
use shamble_core::instances::{Bar, HealthBars, TRANSFORM_FLOATS, View};

use super::drawing_node::DrawingNode;
use super::loose_batch::{BatchLook, Layer, LooseBatch};
use super::renderer::{DrawState, Source};
use crate::support::space::{Point, to_transform};

/// A bar is this share of its width high.
const THICKNESS: f32 = 0.16;
/// The width of the texture. Every renderer allows 2,048 by 2,048 pixels.
const BARS_PER_ROW: usize = 2048;

pub struct HealthBarRenderer {
    pub batch: LooseBatch,
    material: Gd<ShaderMaterial>,
    texture: Gd<ImageTexture>,
    pixels: PackedByteArray,
    /// The shader transforms the bars by this.
    placement: Option<Affine3A>,
    bars: HealthBars,
    /// Nothing is uploaded while this stays the same.
    drawn: Option<Inputs>,
}

type Inputs = (DrawState, Affine3A, Vec<Vec<Vec4>>, Vec<Option<f32>>);

impl HealthBarRenderer {
    pub fn new(node: &Gd<Node>) -> Self {
        let node = DrawingNode::of(node);
        let code = match node.is_3d() {
            true => include_str!("shaders/health_bar_3d.gdshader"),
            false => include_str!("shaders/health_bar_2d.gdshader"),
        };
        let mut mesh = QuadMesh::new_gd();
        mesh.set_size(Vector2::new(1.0, THICKNESS));
        let (look, mut material) = BatchLook::with_shader(
            mesh.upcast(),
            code,
            include_str!("shaders/health_bar.gdshaderinc"),
        );
        let texture = ImageTexture::new_gd();
        material.set_shader_parameter("bars", &texture.to_variant());
        Self {
            batch: LooseBatch::new(node, look, TRANSFORM_FLOATS, Layer::Overlay),
            material,
            texture,
            pixels: PackedByteArray::new(),
            placement: None,
            bars: HealthBars::default(),
            drawn: None,
        }
    }

    /// `tops` has the height of each kind's look in radii, or `None` for a kind without bars.
    pub fn draw(&mut self, tops: Vec<Option<f32>>, source: Source, view: &View, state: DrawState) {
        let node = self.batch.node();
        let placement = node.placement() * Affine3A::from_translation(Vec3::Y * state.base_height);
        let inputs = (state, placement, view.volumes.to_vec(), tops);
        if placement.is_finite() && self.drawn.as_ref() != Some(&inputs) {
            let tops = &inputs.3;
            let mut instances = Source {
                world: source.world,
                drawing: source.drawing,
                crowd: source.crowd,
            }
            .instances(view);
            let count = instances.find_health_bars(tops, node.is_3d(), &mut self.bars);
            let (low, high, radius) = instances.extent().unwrap_or_default();
            let [lowest, highest] =
                <[f32; 2]>::from(state.height_bounds).map(|height| height - state.base_height);
            let tallest = tops.iter().flatten().copied().fold(0.0, f32::max);
            let bounds = Aabb::from_position_end(
                Vector3::from_plane(low, lowest),
                Vector3::from_plane(high, highest),
            );
            if count > 0 {
                self.place(instances.in_local_frame(placement));
                self.upload(count, |bars, bytes| {
                    instances.write_health_bars(bars, bytes)
                });
            }
            let bounds = to_transform(placement) * bounds.grow(radius * (tallest + 2.0));
            self.batch.show_at_origin(count, bounds);
            self.drawn = Some(inputs);
        }
        self.batch.sync_with_node(state.is_in_tree);
    }

    fn place(&mut self, placement: Affine3A) {
        if self.placement.replace(placement) != Some(placement) {
            (self.material)
                .set_shader_parameter("placement", &to_transform(placement).to_variant());
        }
    }

    /// Uploads the `count` bars that `write` fills in. The texture keeps its size while it fits well.
    fn upload(&mut self, count: usize, write: impl FnOnce(&HealthBars, &mut [u8])) {
        let row_bytes = BARS_PER_ROW * size_of::<Bar>();
        let needed = count.div_ceil(BARS_PER_ROW);
        let fits = (needed..=2 * needed).contains(&(self.pixels.len() / row_bytes));
        if !fits {
            self.pixels
                .resize((needed + needed / 8).min(BARS_PER_ROW) * row_bytes);
        }
        write(&self.bars, self.pixels.as_mut_slice());
        // An image that was kept would share the pixels, and the next frame would copy them.
        let (width, rows) = (BARS_PER_ROW as i32, (self.pixels.len() / row_bytes) as i32);
        let image = Image::create_from_data(width, rows, false, Format::RGBAF, &self.pixels);
        match fits {
            true => self.texture.update(image.as_ref()),
            false => self.texture.set_image(image.as_ref()),
        }
    }
}
