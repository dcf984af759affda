//! How far from a goal a pack of some size reaches, in a square or in an alley.

use serde::{Deserialize, Serialize};

/// The length of the way from the cell that a wave settled 2nd, 4th, 8th and so on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PackProfile(Vec<f32>);

impl PackProfile {
    /// The count of settled cells at which the next length is to be noted.
    pub fn next_mark(settled: u32) -> u32 {
        (settled.saturating_add(1).checked_next_power_of_two()).map_or(u32::MAX, |mark| mark.max(2))
    }

    pub fn note(&mut self, mark: u32, distance: f32) {
        let index = mark.ilog2() as usize - 1;
        self.0.resize(self.0.len().max(index + 1), distance);
        self.0[index] = distance;
    }

    /// In cells. It is no less than the radius of a disc of that many.
    pub fn reach(&self, cells: f32) -> f32 {
        let disc = (cells / std::f32::consts::PI).sqrt();
        let index =
            ((cells as u32).max(2).ilog2() as usize - 1).min(self.0.len().saturating_sub(1));
        let share = (cells / (2_u64 << index) as f32 - 1.0).clamp(0.0, 1.0);
        match self.0[index.min(self.0.len())..] {
            [near, far, ..] => near + (far - near) * share,
            [last] => last * (1.0 + share),
            [] => 0.0,
        }
        .max(disc)
    }

    pub fn is_in_range(&self) -> bool {
        self.0.len() < 32 && self.0.iter().all(|length| (0.0..=1e15).contains(length))
    }
}
