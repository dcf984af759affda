//! Keeps an actor's origin at a constant height above the ground.

/// Remembers how far above the ground an actor was placed, because its origin may be at its centre
/// or it may fly. An actor that was placed underground, or exactly on the grid's plane, stands on
/// the ground.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearance {
    lift: f32,
    expected: Option<f32>,
}

impl Clearance {
    /// Measures the clearance again if the game has changed the actor's `height`. `ground` is the
    /// height of the ground under it, and `plane` is the height of the grid's plane.
    pub fn observe(&mut self, height: f32, ground: f32, plane: f32) {
        if self
            .expected
            .is_none_or(|expected| Self::differ(expected, height))
        {
            self.lift = if height == plane {
                0.0
            } else {
                (height - ground).max(0.0)
            };
        }
    }

    /// Records the height that the actor is about to be given, to detect moves made by the game.
    pub fn expect(&mut self, height: f32) {
        self.expected = Some(height);
    }

    /// Returns the height of the actor's origin over ground of height `ground`.
    pub fn height_on(&self, ground: f32) -> f32 {
        ground + self.lift
    }

    /// Returns whether two heights differ by more than the rounding error of a parent's transform.
    pub fn differ(one: f32, other: f32) -> bool {
        (one - other).abs() > 1e-4 * (1.0 + one.abs())
    }
}
