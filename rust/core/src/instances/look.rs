//! Describes a kind's model or sprites, and the cameras, to the drawing code.

use glam::{U16Vec2, Vec2, Vec3};

/// The maximum number of rows that the clips of one model may fill in its pose texture.
pub const MAX_ROWS: u32 = 4096;

/// Says how the agents of one kind are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KindLook {
    /// The radius of an agent that is drawn at a scale of 1.
    pub mesh_radius: f32,
    /// The batch of the finest LOD. The batches of the coarser LODs follow it.
    pub first_batch: u16,
    /// One limit for each LOD after the first. The LOD is used when an agent's radius covers fewer
    /// pixels than this.
    pub lod_limits: Vec<f32>,
    /// A body that is not opaque is in the batch that comes this many after its usual one.
    pub translucent_offset: u16,
    /// The index of a sprite's material, and of the one that it has during a hit flash.
    pub materials: [u16; 2],
    /// The cosine and sine of the angle by which a model is turned about its Y axis, so that it
    /// faces +Z.
    pub turn: Option<Vec2>,
    /// If this is `None`, the custom data holds the walk cycle, pace, action and hit flash.
    pub clips: Option<ClipSet>,
}

/// The animation clips of a kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClipSet {
    /// This clip is also shown while walking if there is no walk clip.
    pub idle: Clip,
    /// This clip advances with the distance that the agent covers.
    pub walk: Option<Clip>,
    /// Without this clip, a model leans forward to attack.
    pub attack: Option<Clip>,
    /// Without this clip, a model falls over when it dies.
    pub death: Option<Clip>,
    /// Without this clip, a model shows its walk while it climbs.
    pub climb: Option<Clip>,
    /// Without this clip, a model shows its walk while it falls.
    pub fall: Option<Clip>,
    /// The clips that scripts play by name, in the order of
    /// [`World::clip_names`](crate::crowd::World::clip_names).
    pub named: Vec<Option<Clip>>,
    /// The distance that one cycle of the walk covers, in radii.
    pub stride: f32,
    /// The fraction of the attack clip at which the attack hits.
    pub impact: f32,
}

/// A run of equally long frames in a model's pose texture or in a list of [`SheetFrame`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clip {
    /// The length of the clip at its own speed.
    pub seconds: f32,
    /// The index of the first frame.
    pub first: u32,
    /// The number of frames. A model has one extra row, which holds the end of the last frame.
    pub frames: u32,
    /// The number of directions. Sprites have one set of frames for each: 2 for right and left, or
    /// 4 or 8 in clockwise order starting from right.
    pub directions: u32,
}

impl Clip {
    /// Creates a clip with one direction.
    pub fn new(seconds: f32, first: u32, frames: u32) -> Self {
        Self {
            seconds,
            first,
            frames,
            directions: 1,
        }
    }
}

/// One frame of a sprite sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SheetFrame {
    /// The top left corner in the sheet, in pixels. Each coordinate is below 8,192.
    pub position: U16Vec2,
    /// The size in pixels. Each side is below 8,192.
    pub size: U16Vec2,
    /// The offset from the agent to the top left corner, before any mirroring.
    pub offset: Vec2,
    /// Whether the frame is drawn with left and right swapped.
    pub is_mirrored: bool,
}

/// The properties of a camera that decide the level of detail.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// The camera's x and y in the plane, and its height above the base of the
    /// [`Elevation`](crate::crowd::Elevation). This is `None` for an orthogonal camera.
    pub position: Option<Vec3>,
    /// The number of pixels that one unit covers at a distance of one unit.
    pub pixels_per_unit: f32,
}
