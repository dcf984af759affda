//! Finds the look and the animator of a body from its kind.

use super::animation::Animator;
use super::look::KindLook;
use super::poses::DrawnBodies;

/// The look of one kind, with the values that are computed from it once for each frame.
pub struct PreparedLook<'a> {
    pub look: &'a KindLook,
    pub scale_per_radius: f32,
    /// This is `None` if the look has no clips.
    pub animator: Option<Animator<'a>>,
}

/// The bodies to draw, and the look of each kind.
pub struct LookTable<'a> {
    pub bodies: DrawnBodies<'a>,
    pub by_kind: Vec<PreparedLook<'a>>,
}

impl<'a> LookTable<'a> {
    /// `fades` says whether one clip cross-fades into the next.
    pub fn new(bodies: DrawnBodies<'a>, looks: &'a [KindLook], fades: bool) -> Self {
        let prepare = |(look, kind): (&'a KindLook, u8)| PreparedLook {
            look,
            scale_per_radius: 1.0 / look.mesh_radius,
            animator: (look.clips.as_ref()).map(|clips| {
                Animator::new(clips, bodies.crowd.kind(kind).attack, bodies.now(), fades)
            }),
        };
        Self {
            bodies,
            by_kind: looks.iter().zip(0..=u8::MAX).map(prepare).collect(),
        }
    }

    /// An agent whose kind has been removed from the list gets the look of the first kind.
    #[inline(always)]
    pub fn of_kind(&self, kind: u8) -> &PreparedLook<'a> {
        (self.by_kind.get(usize::from(kind))).unwrap_or(&self.by_kind[0])
    }
}
