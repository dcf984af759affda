//! Measures how far an actor that moves itself travels in one update.

use glam::Vec2;

/// The tolerance stays under half a cell, so that a waypoint is reached only from its own cell.
const WIDEST_TOLERANCE: f32 = 0.49;
/// A longer move, in cells, is a teleport.
const LONGEST_STRIDE: f32 = 2.0;

/// Widens the waypoint tolerance of a fast body to half its stride. On small cells a body covers
/// much of a cell in one tick, and would otherwise step back and forth over a waypoint forever.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    position: Option<Vec2>,
    length: f32,
}

impl Stride {
    /// Records the actor's position, and returns how near to a waypoint it must come. The result is
    /// `wanted`, or more if its strides are long.
    pub fn tolerance(&mut self, position: Vec2, wanted: f32) -> f32 {
        let moved = (self.position.replace(position)).map_or(0.0, |last| last.distance(position));
        // This may run several times in a tick, and the tolerance must not shrink in between.
        if moved > 0.0 && moved <= LONGEST_STRIDE {
            self.length = moved;
        }
        wanted.max((self.length * 0.51).min(WIDEST_TOLERANCE))
    }
}
