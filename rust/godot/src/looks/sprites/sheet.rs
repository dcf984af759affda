//! Packs every frame of a node's kinds into one texture, so that the kinds can be sorted among each
//! other within one draw call.

use godot::classes::rendering_device::Limit;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::U16Vec2;
use godot::classes::image::Format;
use godot::classes::{
    CanvasTexture, Geometry2D, Image, ImageTexture, Mesh, Os, RenderingServer, ShaderMaterial,
    Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::instances::SheetFrame;

use super::frame_images::{FrameImage, FrameReader, textures_of};
use crate::looks::zombie::{self, CANVAS_2D, UNIT_SQUARE};
use crate::support::material::{addon_shader, shader_material};
use crate::support::space::Point;
use crate::support::watch::ChangeWatch;

/// The maximum height of a sheet, in pixels.
const MAX_HEIGHT: i32 = 8191;

thread_local! {
    static SHEETS: RefCell<Vec<Weak<Sheet>>> = RefCell::default();
}

pub struct Sheet {
    pub texture: Gd<Texture2D>,
    pub square: Gd<Mesh>,
    pub material: Gd<ShaderMaterial>,
    /// The frame of each texture. Its offset is measured from the centre of that texture.
    frames: FxHashMap<InstanceId, SheetFrame>,
    /// How far the lowest visible pixel of each frame is below the centre of its texture, by the
    /// frame's position.
    bottoms: FxHashMap<U16Vec2, f32>,
    /// Whether the transparent margins of the frames are left out.
    trims: bool,
    /// Normal maps are left out unless every frame has one, because they change how lights treat
    /// all frames.
    pub lacks_normal_maps: bool,
    /// The device's limit on the side of a texture, if the sheet had to be shrunk to fit it.
    pub shrunk_to: Option<i32>,
    /// The SpriteFrames and textures that the sheet was made from.
    sources: Vec<Gd<Resource>>,
    watches: Vec<ChangeWatch>,
}

impl Sheet {
    /// Returns the cached sheet for `sources`, or packs a new one.
    pub fn shared(sources: Vec<Gd<Resource>>, trims: bool) -> Result<Rc<Self>, String> {
        let known = SHEETS.with_borrow_mut(|sheets| {
            sheets.retain(|sheet| sheet.strong_count() > 0);
            (sheets.iter().filter_map(Weak::upgrade)).find(|sheet| {
                sheet.sources == sources && sheet.trims == trims && !sheet.is_outdated()
            })
        });
        known.map(Ok).unwrap_or_else(|| {
            let sheet = Rc::new(Self::pack(sources, trims)?);
            SHEETS.with_borrow_mut(|sheets| sheets.push(Rc::downgrade(&sheet)));
            Ok(sheet)
        })
    }

    pub fn is_outdated(&self) -> bool {
        self.watches.iter().any(ChangeWatch::has_changed)
    }

    /// A texture that is missing or fully transparent has a frame of zero size.
    pub fn frame_of(&self, texture: Option<Gd<Texture2D>>) -> SheetFrame {
        let frame = texture.and_then(|own| self.frames.get(&own.instance_id()));
        frame.copied().unwrap_or_default()
    }

    /// Returns how far the lowest visible pixel of the frames is below the centre of their texture.
    pub fn lowest_edge(&self, frames: &[SheetFrame]) -> f32 {
        let edges = frames
            .iter()
            .filter_map(|frame| self.bottoms.get(&frame.position).copied());
        edges.reduce(f32::max).unwrap_or(0.0)
    }

    fn pack(sources: Vec<Gd<Resource>>, trims: bool) -> Result<Self, String> {
        let mut watches = Vec::from_iter(sources.iter().cloned().map(ChangeWatch::new));
        let mut textures = Vec::from_iter(sources.iter().flat_map(textures_of));
        textures.sort_by_key(Gd::instance_id);
        textures.dedup();
        for texture in &textures {
            watches.push(ChangeWatch::new(texture.clone().upcast()));
        }
        let mut reader = FrameReader::default();
        let read =
            |texture: Gd<Texture2D>| Some((texture.instance_id(), reader.read(texture, trims)?));
        let (ids, parts): (Vec<_>, Vec<FrameImage>) = textures.into_iter().filter_map(read).unzip();
        // The last image is a white spot, which the bundled zombie samples to keep its colours.
        let mut white = blank(Vector2i::splat(2))?;
        white.fill(Color::WHITE);
        let (images, has_mipmaps) = (
            parts.iter().map(|part| &part.image).chain([&white]),
            reader.has_mipmaps(),
        );
        let (size, corners) = lay_out(
            images.clone().map(|image| image.get_size()),
            border(has_mipmaps),
        )?;
        let shrunk_to = Some(max_texture_side()).filter(|&side| side < size.y);
        let mut texture = paint(size, images.zip(&corners), has_mipmaps)?;
        let normals = Vec::from_iter(parts.iter().filter_map(|part| part.normals.as_ref()));
        let (has_any, has_all) = (!normals.is_empty(), normals.len() == parts.len());
        let mut include = super::INCLUDE.to_owned();
        if has_any && has_all {
            let mut both = CanvasTexture::new_gd();
            both.set_diffuse_texture(&texture);
            both.set_normal_texture(&paint(
                size,
                normals.into_iter().zip(&corners),
                has_mipmaps,
            )?);
            texture = both.upcast();
            include += "\n#define NORMAL_MAPPED";
        }
        let mut material = shader_material(&addon_shader(zombie::SHADER_2D, &include));
        let Rect2 { position, size } = CANVAS_2D;
        let (canvas, white_spot) = (
            Vector4::new(position.x, position.y, size.x, size.y),
            corners[parts.len()].to_vector2() + Vector2::ONE,
        );
        material.set_shader_parameter("canvas", &canvas.to_variant());
        material.set_shader_parameter("white_spot", &white_spot.to_variant());
        let (mut frames, mut bottoms) = (FxHashMap::default(), FxHashMap::default());
        for ((id, part), corner) in ids.into_iter().zip(&parts).zip(corners) {
            let [position, size] =
                [corner, part.image.get_size()].map(|own| U16Vec2::new(own.x as u16, own.y as u16));
            frames.insert(
                id,
                SheetFrame {
                    position,
                    size,
                    offset: part.offset.to_plane(),
                    is_mirrored: false,
                },
            );
            bottoms.insert(position, part.bottom);
        }
        let square = zombie::quad(UNIT_SQUARE, UNIT_SQUARE);
        Ok(Self {
            texture,
            square,
            material,
            frames,
            bottoms,
            trims,
            lacks_normal_maps: has_any && !has_all,
            shrunk_to,
            sources,
            watches,
        })
    }
}

/// Draws each image at its corner, inside a border that repeats its edge.
fn paint<'a>(
    size: Vector2i,
    images: impl Iterator<Item = (&'a Gd<Image>, &'a Vector2i)>,
    has_mipmaps: bool,
) -> Result<Gd<Texture2D>, String> {
    const AROUND: [(i32, i32); 8] = [
        (-1, -1),
        (1, -1),
        (-1, 1),
        (1, 1),
        (-1, 0),
        (1, 0),
        (0, -1),
        (0, 1),
    ];
    let mut sheet = blank(size)?;
    for (image, &corner) in images {
        // Shifted copies make the border, and the image itself is drawn over them last.
        let widths = (1..=border(has_mipmaps)).rev();
        let shifts = widths.flat_map(|width| AROUND.map(|(x, y)| Vector2i::new(x, y) * width));
        for shift in shifts.chain([Vector2i::ZERO]) {
            sheet.blit_rect(
                image,
                Rect2i::new(Vector2i::ZERO, image.get_size()),
                corner + shift,
            );
        }
    }
    if size.y > max_texture_side() {
        sheet.resize(size.x, max_texture_side());
    }
    if has_mipmaps {
        sheet.generate_mipmaps();
    }
    let mut texture = ImageTexture::create_from_image(&sheet).ok_or("The sheet cannot be made.")?;
    // The frames keep their places in a sheet that has been shrunk.
    texture.set_size_override(size);
    Ok(texture.upcast())
}

/// The Compatibility renderer does not report its limit, so that of the weakest phones is assumed
/// wherever the game may be running on a phone.
fn max_texture_side() -> i32 {
    match RenderingServer::singleton().get_rendering_device() {
        Some(device) => device.limit_get(Limit::MAX_TEXTURE_SIZE_2D) as i32,
        None if ["mobile", "web_android", "web_ios"]
            .iter()
            .any(|&tag| Os::singleton().has_feature(tag)) =>
        {
            4096
        }
        None => i32::MAX,
    }
}

/// Each frame's edge is repeated outward by this many pixels, so that texture filtering does not
/// blend in a neighbouring frame. The pixels of mipmaps are larger, and need more.
fn border(has_mipmaps: bool) -> i32 {
    if has_mipmaps { 8 } else { 1 }
}

/// Returns the size of a sheet that has room for all the frames, and the corner of each frame in
/// it.
fn lay_out(
    sizes: impl Iterator<Item = Vector2i>,
    border: i32,
) -> Result<(Vector2i, Vec<Vector2i>), String> {
    let border = Vector2i::splat(border);
    let sizes = PackedVector2Array::from_iter(sizes.map(|size| (size + border * 2).to_vector2()));
    let too_large =
        || format!("The sprite frames do not fit a sheet of 4,096 by {MAX_HEIGHT} pixels.");
    if sizes.as_slice().iter().any(|size| size.x > 4096.0) {
        return Err(too_large());
    }
    let layout = Geometry2D::singleton().make_atlas(&sizes);
    let (size, corners): (Vector2i, PackedVector2Array) =
        (layout.at("size").to(), layout.at("points").to());
    let corners = corners
        .as_slice()
        .iter()
        .map(|corner| corner.to_vector2i() + border);
    match size.y <= MAX_HEIGHT {
        true => Ok((size, corners.collect())),
        false => Err(too_large()),
    }
}

fn blank(size: Vector2i) -> Result<Gd<Image>, String> {
    Image::create_empty(size.x, size.y, false, Format::RGBA8)
        .ok_or_else(|| "The sheet cannot be made.".into())
}
