//! Says what a game wants to have drawn.

use glam::Vec4;

/// Says which part of the level is drawn, and at which time.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The time that is drawn, from 0 (before the latest step) to 1 (after it).
    pub interpolation: f32,
    /// The radius of an agent that is drawn at a scale of 1.
    pub mesh_radius: f32,
    /// The visible parts of the level. If there are none, everything is drawn.
    ///
    /// Each volume is a list of sides. An agent at `p`, whose ground is `h` above the
    /// [base](crate::crowd::Elevation::base), is outside the volume if, for any side, `side.x * p.x
    /// + side.y * p.y + side.z + side.w * h` is more than `margin` times its radius.
    pub volumes: &'a [Vec<Vec4>],
    /// How far the mesh reaches from an agent's position, in radii.
    pub margin: f32,
    /// The seconds that a corpse of each kind takes to fall. It is [`FALL_TIME`](super::FALL_TIME)
    /// for a kind that is not listed.
    pub fall_times: &'a [f32],
}

impl Default for View<'_> {
    fn default() -> Self {
        Self {
            interpolation: 1.0,
            mesh_radius: 0.5,
            volumes: &[],
            margin: 1.0,
            fall_times: &[],
        }
    }
}
