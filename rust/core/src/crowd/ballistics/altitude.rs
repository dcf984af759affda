//! The height of a body that is off the ground.

use serde::{Deserialize, Serialize};

/// A flier closes the gap to its wanted height at this rate, and changes its speed at the second.
const FLIGHT_RESPONSE: [f32; 2] = [3.0, 12.0];

/// How high a body is, and how it moves up or down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Altitude {
    /// The height of its feet.
    pub height: f32,
    /// How far it rose in the latest step.
    pub rose: f32,
    /// Its upward speed.
    pub speed: f32,
}

impl Altitude {
    pub(crate) fn move_to(&mut self, height: f32) {
        (self.rose, self.height) = (self.rose + height - self.height, height);
    }

    /// Returns the lowest and the highest of `bounds` and of the heights in the latest step.
    pub(crate) fn extend(&self, bounds: Option<(f32, f32)>) -> (f32, f32) {
        let (low, high) = bounds.unwrap_or((self.height, self.height));
        let before = self.height - self.rose;
        (
            low.min(self.height.min(before)),
            high.max(self.height.max(before)),
        )
    }

    pub(crate) fn is_in_range(&self) -> bool {
        [self.height, self.rose, self.speed]
            .into_iter()
            .all(is_number)
    }

    /// Eases toward `wanted` for `seconds`, at no more than `fastest`.
    pub(crate) fn fly_to(&mut self, wanted: f32, fastest: f32, seconds: f32) {
        let [closing, turning] = FLIGHT_RESPONSE.map(|rate| (rate * seconds).min(1.0));
        let speed = ((wanted - self.height) * closing / seconds).clamp(-fastest, fastest);
        self.speed += (speed - self.speed) * turning;
        self.move_to(self.height + self.speed * seconds);
    }
}

pub(crate) fn is_number(value: f32) -> bool {
    value.abs() <= 1e12
}
