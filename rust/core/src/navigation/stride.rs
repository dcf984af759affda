//! How far an actor that moves itself goes in one update.

use glam::Vec2;

/// A waypoint is reached only from within its own cell.
const WIDEST_TOLERANCE: f32 = 0.49;
/// A longer move, in cells, is a teleport.
const LONGEST_STRIDE: f32 = 2.0;

/// On small cells a body covers much of one in a tick. It would step over a waypoint and back for
/// ever, unless coming within half a stride counted as being there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    position: Option<Vec2>,
    length: f32,
}

impl Stride {
    /// Notes where the actor is, and returns how near to a waypoint it must come. That is `wanted`,
    /// or more if its strides are long.
    pub fn tolerance(&mut self, position: Vec2, wanted: f32) -> f32 {
        let moved = (self.position.replace(position)).map_or(0.0, |last| last.distance(position));
        // It may be asked several times in a tick, and one that has arrived must stay arrived.
        if moved > 0.0 && moved <= LONGEST_STRIDE {
            self.length = moved;
        }
        wanted.max((self.length * 0.51).min(WIDEST_TOLERANCE))
    }
}
