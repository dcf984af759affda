//! Estimates how far a pack reaches from its goal, which is farther in an alley than in the open.

use serde::{Deserialize, Serialize};

/// These are the path lengths of the cells that a wave settled 2nd, 4th, 8th and so on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PackProfile(Vec<f32>);

impl PackProfile {
    /// Returns the number of settled cells at which to record the next length.
    pub fn next_count(settled: u32) -> u32 {
        (settled.saturating_add(1).checked_next_power_of_two())
            .map_or(u32::MAX, |count| count.max(2))
    }

    pub fn record(&mut self, count: u32, length: f32) {
        let index = count.ilog2() as usize - 1;
        self.0.resize(self.0.len().max(index + 1), length);
        self.0[index] = length;
    }

    /// Returns how far a pack that covers `cells` reaches, in cells. The result is at least the
    /// radius of a disc with that area.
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
