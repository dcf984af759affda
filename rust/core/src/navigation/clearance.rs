//! How high above the ground an actor's origin is kept.

/// An actor keeps the height above the ground at which it was put, as its origin may be in its
/// middle or it may fly. One that was put under the ground, or on the grid's own plane as if there
/// were no hills, stands on the ground.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearance {
    lift: f32,
    expected: Option<f32>,
}

impl Clearance {
    /// The actor is at `height`, over `ground`, on a grid whose plane is at `plane`.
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

    /// The actor is about to be put at `height`. If it is found elsewhere, someone else moved it.
    pub fn expect(&mut self, height: f32) {
        self.expected = Some(height);
    }

    /// Where its origin is over `ground`.
    pub fn height_on(&self, ground: f32) -> f32 {
        ground + self.lift
    }

    /// Whether two heights differ by more than a parent's transform rounds them.
    pub fn differ(one: f32, other: f32) -> bool {
        (one - other).abs() > 1e-4 * (1.0 + one.abs())
    }
}
