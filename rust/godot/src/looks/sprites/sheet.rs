//! Packs every frame of a node's kinds into one texture, so that the kinds can be sorted among each
//! other within one draw call.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::U16Vec2;
use godot::classes::image::Format;
use godot::classes::{
    Geometry2D, Image, ImageTexture, Mesh, ShaderMaterial, SpriteFrames, Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::instances::SheetFrame;

use crate::looks::texture_region::TextureRegion;
use crate::looks::zombie::{self, CANVAS_2D, UNIT_SQUARE};
use crate::support::material::{addon_shader, shader_material};
use crate::support::space::Point;
use crate::support::watch::ChangeWatch;

/// The maximum height of a sheet, in pixels.
const MAX_HEIGHT: i32 = 8191;
/// Each frame's edge is repeated outward by this many pixels, so that texture filtering does not
/// blend in a neighbouring frame.
const BORDER: i32 = 1;

thread_local! {
    static SHEETS: RefCell<Vec<Weak<Sheet>>> = RefCell::default();
}

pub struct Sheet {
    pub texture: Gd<ImageTexture>,
    pub square: Gd<Mesh>,
    pub material: Gd<ShaderMaterial>,
    /// The frame of each texture. Its offset is measured from the centre of that texture.
    frames: FxHashMap<InstanceId, SheetFrame>,
    /// The SpriteFrames and textures that the sheet was made from.
    sources: Vec<Gd<Resource>>,
    watches: Vec<ChangeWatch>,
}

/// A frame without its transparent margins.
struct Trimmed {
    image: Gd<Image>,
    offset: Vector2,
}

impl Sheet {
    /// Returns the cached sheet for `sources`, or packs a new one.
    pub fn shared(sources: Vec<Gd<Resource>>) -> Result<Rc<Self>, String> {
        let known = SHEETS.with_borrow_mut(|sheets| {
            sheets.retain(|sheet| sheet.strong_count() > 0);
            (sheets.iter().filter_map(Weak::upgrade))
                .find(|sheet| sheet.sources == sources && !sheet.is_outdated())
        });
        known.map(Ok).unwrap_or_else(|| {
            let sheet = Rc::new(Self::pack(sources)?);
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

    fn pack(sources: Vec<Gd<Resource>>) -> Result<Self, String> {
        let mut watches = Vec::from_iter(sources.iter().cloned().map(ChangeWatch::new));
        let mut textures = Vec::from_iter(sources.iter().flat_map(textures_of));
        textures.sort_by_key(Gd::instance_id);
        textures.dedup();
        for texture in &textures {
            watches.push(ChangeWatch::new(texture.clone().upcast()));
        }
        let mut images = FxHashMap::default();
        let trimmed = |texture: Gd<Texture2D>| {
            Some((Some(texture.instance_id()), trim(texture, &mut images)?))
        };
        // The last part is a white spot, which the bundled zombie samples to keep its colours.
        let (mut image, offset) = (blank(Vector2i::splat(2))?, Vector2::ZERO);
        image.fill(Color::WHITE);
        let white = (None, Trimmed { image, offset });
        let parts = Vec::from_iter(textures.into_iter().filter_map(trimmed).chain([white]));

        let (mut image, corners) = lay_out(parts.iter().map(|(_, part)| part.image.get_size()))?;
        let mut material = shader_material(&addon_shader(zombie::SHADER_2D, super::INCLUDE));
        let Rect2 { position, size } = CANVAS_2D;
        let canvas = Vector4::new(position.x, position.y, size.x, size.y);
        material.set_shader_parameter("canvas", &canvas.to_variant());
        let mut frames = FxHashMap::default();
        for ((id, part), corner) in parts.into_iter().zip(corners) {
            let whole = Rect2i::new(Vector2i::ZERO, part.image.get_size());
            // Shifted copies make the border, and the frame itself is drawn over them last.
            let diagonal = [(-1, -1), (1, -1), (-1, 1), (1, 1)];
            let straight = [(-1, 0), (1, 0), (0, -1), (0, 1)];
            for (x, y) in diagonal.into_iter().chain(straight).chain([(0, 0)]) {
                image.blit_rect(&part.image, whole, corner + Vector2i::new(x, y) * BORDER);
            }
            let [position, size] =
                [corner, whole.size].map(|own| U16Vec2::new(own.x as u16, own.y as u16));
            let frame = SheetFrame {
                position,
                size,
                offset: part.offset.to_plane(),
                is_mirrored: false,
            };
            match id {
                Some(id) => _ = frames.insert(id, frame),
                None => material.set_shader_parameter(
                    "white_spot",
                    &(corner.to_vector2() + Vector2::ONE).to_variant(),
                ),
            }
        }
        let texture = ImageTexture::create_from_image(&image).ok_or("The sheet cannot be made.")?;
        let square = zombie::quad(UNIT_SQUARE, UNIT_SQUARE);
        Ok(Self {
            texture,
            square,
            material,
            frames,
            sources,
            watches,
        })
    }
}

fn textures_of(source: &Gd<Resource>) -> Vec<Gd<Texture2D>> {
    let frames = match source.clone().try_cast::<SpriteFrames>() {
        Ok(frames) => frames,
        Err(other) => return other.try_cast().into_iter().collect(),
    };
    let mut textures = Vec::new();
    for name in frames.get_animation_names().as_slice() {
        let name = StringName::from(name);
        let indices = 0..frames.get_frame_count(&name);
        textures.extend(indices.filter_map(|index| frames.get_frame_texture(&name, index)));
    }
    textures
}

/// `images` is a cache, so that an atlas is read back from the graphics card only once for all its
/// frames.
fn trim(
    texture: Gd<Texture2D>,
    images: &mut FxHashMap<InstanceId, Option<Gd<Image>>>,
) -> Option<Trimmed> {
    let region = TextureRegion::of(texture)?;
    let image = images.entry(region.whole.instance_id()).or_insert_with(|| {
        let mut image = region.whole.get_image()?.duplicate_resource();
        image.decompress();
        image.clear_mipmaps();
        image.convert(Format::RGBA8);
        Some(image)
    });
    let frame = image.as_ref()?.get_region(region.source.to_rect2i())?;
    let kept = Some(frame.get_used_rect()).filter(|used| used.has_area())?;
    Some(Trimmed {
        image: frame.get_region(kept)?,
        offset: region.place.position + kept.position.to_vector2(),
    })
}

/// Returns an empty image that has room for all the frames, and the corner of each frame in it.
fn lay_out(sizes: impl Iterator<Item = Vector2i>) -> Result<(Gd<Image>, Vec<Vector2i>), String> {
    let border = Vector2i::splat(BORDER);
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
        true => Ok((blank(size)?, corners.collect())),
        false => Err(too_large()),
    }
}

fn blank(size: Vector2i) -> Result<Gd<Image>, String> {
    Image::create_empty(size.x, size.y, false, Format::RGBA8)
        .ok_or_else(|| "The sheet cannot be made.".into())
}
