//! What drawing has to know of a kind's model or sprites, and of the cameras.

use glam::{U16Vec2, Vec2, Vec3};

/// The most rows that the clips of one model may fill.
pub const MAX_ROWS: u32 = 4096;

/// How the agents of one kind are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct KindLook {
    /// The radius of an agent that is drawn at a scale of 1.
    pub mesh_radius: f32,
    /// The batch of its finest band. Those of the others follow.
    pub first_batch: u16,
    /// For each further band, the most pixels that a radius may cover for it to be used.
    pub band_limits: Vec<f32>,
    /// With `None`, an instance holds the four plain numbers.
    pub clips: Option<ClipSet>,
}

/// The clips of a kind.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipSet {
    /// It stands in for a missing walk too.
    pub idle: Clip,
    /// Paced by the ground covered.
    pub walk: Option<Clip>,
    /// Without one, a model lunges.
    pub attack: Option<Clip>,
    /// Without one, a model falls over.
    pub death: Option<Clip>,
    /// In the order of [`World::clip_names`](crate::crowd::World::clip_names).
    pub named: Vec<Option<Clip>>,
    /// The radii that one cycle of the walk covers.
    pub stride: f32,
    /// The share of the attack at which its blow lands.
    pub impact: f32,
}

/// Frames of equal length, in a model's table of poses or a list of [`SheetFrame`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Its length.
    pub seconds: f32,
    /// The index of its first frame.
    pub first: u32,
    /// A model has one more row, for the end of the last.
    pub frames: u32,
    /// Sprites have the frames once for each: 2 for right and left, or 4 or 8, clockwise from right.
    pub directions: u32,
}

impl Clip {
    /// With one direction.
    pub fn new(seconds: f32, first: u32, frames: u32) -> Self {
        Self {
            seconds,
            first,
            frames,
            directions: 1,
        }
    }
}

/// One picture of a sprite sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SheetFrame {
    /// Of its top left corner in the sheet, in pixels. Each axis is below 8,192.
    pub position: U16Vec2,
    /// In pixels. Each axis is below 8,192.
    pub size: U16Vec2,
    /// From the agent to that corner, before any mirroring.
    pub offset: Vec2,
    /// Whether it is drawn mirrored.
    pub is_mirrored: bool,
}

/// A camera, as far as the choice of detail goes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// Its x and y in the plane and its height above the base of the [`Elevation`](crate::crowd::Elevation).
    /// `None` for an orthogonal one.
    pub position: Option<Vec3>,
    /// The pixels that one unit covers, from one unit away.
    pub pixels_per_unit: f32,
}
