//! Finds the image behind a texture, and the part of it that the texture shows.

use godot::classes::{AtlasTexture, Texture2D};
use godot::prelude::*;

#[derive(Clone, PartialEq)]
pub struct TextureRegion {
    /// The underlying texture, which is never an AtlasTexture.
    pub whole: Gd<Texture2D>,
    /// The part of `whole` that is shown, in pixels.
    pub source: Rect2,
    /// The rectangle in which a centred sprite draws that part.
    pub place: Rect2,
}

impl TextureRegion {
    /// Returns `None` if the texture shows nothing.
    pub fn of(texture: Gd<Texture2D>) -> Option<Self> {
        let size = texture.get_size();
        let atlas = match texture.try_cast::<AtlasTexture>() {
            Ok(atlas) => atlas,
            Err(whole) => {
                let source = Rect2::new(Vector2::ZERO, size);
                let place = Rect2::new(-size / 2.0, size);
                return source.has_area().then_some(Self {
                    whole,
                    source,
                    place,
                });
            }
        };
        let (inner, mut region) = (atlas.get_atlas()?, atlas.get_region());
        let inner_size = inner.get_size();
        // A side of zero stands for the whole side of the atlas.
        let side = |own: f32, whole: f32| if own == 0.0 { whole } else { own.floor() };
        region.size.x = side(region.size.x, inner_size.x);
        region.size.y = side(region.size.y, inner_size.y);
        let inner = Self::of(inner)?;
        let drawn = Rect2::new(inner.place.position + inner_size / 2.0, inner.place.size);
        let shown = drawn.intersect(region.abs()).filter(|own| own.has_area())?;
        let source = inner.source.position + shown.position - drawn.position;
        let corner = shown.position - region.position + atlas.get_margin().position - size / 2.0;
        Some(Self {
            whole: inner.whole,
            source: Rect2::new(source, shown.size),
            place: Rect2::new(corner, shown.size),
        })
    }

    pub fn uvs(&self) -> Rect2 {
        let size = self.whole.get_size();
        Rect2::new(self.source.position / size, self.source.size / size)
    }
}
