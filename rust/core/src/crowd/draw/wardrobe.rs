//! Finds the look and the clips of a body from its kind.

use super::animation::Director;
use super::look::KindLook;
use super::poses::Cast;

pub struct Costume<'a> {
    pub look: &'a KindLook,
    pub scale_per_radius: f32,
    /// For a look that has clips.
    pub director: Option<Director<'a>>,
}

pub struct Wardrobe<'a> {
    pub cast: Cast<'a>,
    /// By kind.
    pub costumes: Vec<Costume<'a>>,
}

impl<'a> Wardrobe<'a> {
    pub fn new(cast: Cast<'a>, looks: &'a [KindLook], fades: bool) -> Self {
        let costume = |(look, kind): (&'a KindLook, u8)| Costume {
            look,
            scale_per_radius: 1.0 / look.mesh_radius,
            director: (look.clips.as_ref())
                .map(|clips| Director::new(clips, cast.crowd.kind(kind).attack, cast.now(), fades)),
        };
        Self {
            cast,
            costumes: looks.iter().zip(0..=u8::MAX).map(costume).collect(),
        }
    }

    /// An agent whose kind has been taken off the list is of the first.
    #[inline(always)]
    pub fn costume(&self, kind: u8) -> &Costume<'a> {
        (self.costumes.get(usize::from(kind))).unwrap_or(&self.costumes[0])
    }
}
