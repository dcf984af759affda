//! Finds the look and the animator of a body from its kind.

use fearless_simd::prelude::*;

use super::animation::{Animator, Locomotion};
use super::bodies::DrawnBodies;
use super::look::KindLook;
use crate::crowd::geometry::lanes::{Bits, Floats, Vectors, lane_groups, splat};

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

    /// Returns the kinds of the `visible` bodies of a block, as [`DrawnBodies::kinds`] does, and
    /// how they walk.
    #[inline(always)]
    pub fn locomotion<S: Simd>(
        &self,
        block: usize,
        visible: u8,
        facing: Vectors<S>,
    ) -> (Bits<S>, Locomotion<Floats<S>>) {
        let (kinds, zero) = (
            self.bodies.kinds(facing.x.simd, block, visible),
            splat(facing.x.simd, 0.0),
        );
        let mut locomotion = Locomotion {
            progress: [zero; 2],
            walk_weight: zero,
        };
        let states = self.bodies.walk_states(block, facing);
        for (kind, lanes) in lane_groups(kinds) {
            if let Some(animator) = self
                .of_kind(kind)
                .animator
                .as_ref()
                .filter(|_| kind != u32::MAX)
            {
                animator.locomotion(&states, lanes, &mut locomotion);
            }
        }
        (kinds, locomotion)
    }

    /// An agent whose kind has been removed from the list gets the look of the first kind.
    #[inline(always)]
    pub fn of_kind(&self, kind: u32) -> &PreparedLook<'a> {
        (self.by_kind.get(kind as usize)).unwrap_or(&self.by_kind[0])
    }
}
