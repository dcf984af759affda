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
                let (source, place) = (
                    Rect2::new(Vector2::ZERO, size),
                    Rect2::new(-size / 2.0, size),
                );
                return source.has_area().then_some(Self {
                    whole,
                    source,
                    place,
                });
            }
        };
        let (inner, mut region) = (atlas.get_atlas()?, atlas.get_region());
        let inner_size = inner.get_size();
        region.size.x = if region.size.x == 0.0 {
            inner_size.x
        } else {
            region.size.x.floor()
        };
        region.size.y = if region.size.y == 0.0 {
            inner_size.y
        } else {
            region.size.y.floor()
        };
        let Self {
            whole,
            source,
            place,
        } = Self::of(inner)?;
        let drawn = Rect2::new(place.position + inner_size / 2.0, place.size);
        let shown = drawn
            .intersect(region.abs())
            .filter(|shown| shown.has_area())?;
        let corner = shown.position - region.position + atlas.get_margin().position - size / 2.0;
        Some(Self {
            whole,
            source: Rect2::new(
                source.position + shown.position - drawn.position,
                shown.size,
            ),
            place: Rect2::new(corner, shown.size),
        })
    }

    pub fn uvs(&self) -> Rect2 {
        let size = self.whole.get_size();
        Rect2::new(self.source.position / size, self.source.size / size)
    }
}
