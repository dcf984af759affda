//! Reads the pixels of sprite frames.

use godot::classes::image::Format;
use godot::classes::{CanvasTexture, Image, SpriteFrames, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::looks::texture_region::TextureRegion;

/// The pixels of a frame. The offset and the bottom are measured from the centre of its texture.
pub struct FrameImage {
    pub image: Gd<Image>,
    pub normals: Option<Gd<Image>>,
    pub offset: Vector2,
    pub bottom: f32,
}

/// Keeps the image of each texture, so that an atlas is read back from the graphics card only once.
#[derive(Default)]
pub struct FrameReader {
    images: FxHashMap<InstanceId, Option<Gd<Image>>>,
}

impl FrameReader {
    /// With `trims`, the transparent margins are left out. Returns `None` if nothing is visible.
    pub fn read(&mut self, texture: Gd<Texture2D>, trims: bool) -> Option<FrameImage> {
        let region = TextureRegion::of(texture)?;
        let (whole, source) = (self.image_of(&region.whole)?, region.source.to_rect2i());
        let frame = whole.get_region(source)?;
        let used = Some(frame.get_used_rect()).filter(|used| used.has_area())?;
        let kept = if trims {
            used
        } else {
            Rect2i::new(Vector2i::ZERO, frame.get_size())
        };
        let normal_map = region
            .whole
            .try_cast::<CanvasTexture>()
            .ok()
            .and_then(|own| own.get_normal_texture());
        let normals = normal_map
            .and_then(|own| self.image_of(&own))
            .and_then(|mut normals| {
                if normals.get_size() != whole.get_size() {
                    normals.resize(whole.get_width(), whole.get_height());
                }
                normals.get_region(source)?.get_region(kept)
            });
        Some(FrameImage {
            image: frame.get_region(kept)?,
            normals,
            offset: region.place.position + kept.position.to_vector2(),
            bottom: region.place.position.y + used.end().y as f32,
        })
    }

    /// Returns whether any texture that has been read has mipmaps.
    pub fn has_mipmaps(&self) -> bool {
        self.images
            .values()
            .flatten()
            .any(|image| image.has_mipmaps())
    }

    fn image_of(&mut self, texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
        let read = || {
            let mut image = texture.get_image()?.duplicate_resource();
            image.decompress();
            image.convert(Format::RGBA8);
            Some(image)
        };
        self.images
            .entry(texture.instance_id())
            .or_insert_with(read)
            .clone()
    }
}

/// Returns the frames of a SpriteFrames, or a texture itself.
pub fn textures_of(source: &Gd<Resource>) -> Vec<Gd<Texture2D>> {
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
