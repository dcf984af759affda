//! Finds the look and the clips of a body from its kind.

use glam::Vec2;

use super::animation::{Blend, Director};
use super::look::{ClipSet, KindLook};
use super::poses::Cast;

#[derive(Clone, Copy)]
pub struct Wardrobe<'a> {
    pub cast: Cast<'a>,
    pub looks: &'a [KindLook],
}

impl Wardrobe<'_> {
    /// An agent whose kind has been taken off the list is of the first.
    #[inline(always)]
    pub fn look(&self, kind: u8) -> &KindLook {
        self.looks.get(usize::from(kind)).unwrap_or(&self.looks[0])
    }

    #[inline(always)]
    pub fn blend(
        &self,
        clips: &ClipSet,
        (block, lane): (usize, usize),
        facing: Vec2,
        fades: bool,
    ) -> Blend {
        let body = self.cast.performer(block, lane, facing);
        let director = Director {
            clips,
            attack: self.cast.crowd.kind(body.kind).attack.as_ref(),
            now: self.cast.now(),
            fades,
        };
        director.blend(&body)
    }
}
