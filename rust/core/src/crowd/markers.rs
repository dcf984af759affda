//! Records which agents have a ring under their feet.

use glam::Vec4;

use super::error::{CrowdError, check_number};
use super::{AgentId, Crowd};

/// A channel may be above 1, so that a ring can glow.
const BRIGHTEST: f32 = 1000.0;

pub fn check_marker(color: Vec4) -> Result<(), CrowdError> {
    color
        .to_array()
        .into_iter()
        .try_for_each(|channel| check_number("color", channel, 0.0..=BRIGHTEST))
}

impl Crowd {
    /// Returns the entry and the colour of each marker whose agent is not hidden.
    pub fn shown_markers(&self) -> impl Iterator<Item = (&u32, &Vec4)> {
        self.markers
            .iter()
            .filter(|(entry, _)| !self.is_hidden(**entry))
    }

    pub(super) fn set_marker(&mut self, ids: &[AgentId], color: Vec4) -> Result<(), CrowdError> {
        check_marker(color)?;
        for entry in ids.iter().filter_map(|&id| self.records.find(id)) {
            match color.w > 0.0 {
                true => self.markers.insert(entry, color),
                false => self.markers.remove(&entry),
            };
        }
        Ok(())
    }
}
