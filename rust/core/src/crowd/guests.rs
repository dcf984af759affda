//! Keeps crowds apart. For one step, copies of the other crowds' nearby agents join this one.
//!
//! A guest gives way like any agent but does not walk, and what becomes of it is thrown away. Its
//! own crowd takes the other share of each correction when it steps.

use super::Crowd;
use super::agents::GUEST;
use super::lanes::LANES;

impl Crowd {
    /// Returns how many came.
    pub(super) fn invite_guests(&mut self, neighbours: &[&Crowd], seconds: f32) -> usize {
        if neighbours.is_empty() || self.count() == 0 {
            return 0;
        }
        let before = self.agents.len();
        let largest = self.largest_radius();
        let reach = self
            .extent()
            .grown(largest * (2.0 + self.briskest * seconds));
        for neighbour in neighbours {
            neighbour.visit_near(reach, |place| {
                let (position, radius) = (
                    neighbour.agents.positions.get(place),
                    neighbour.agents.radius(place),
                );
                if reach.grown(radius).contains(position) {
                    let place = self.agents.push(position, radius);
                    let (state, lane) = self.agents.state_mut(place);
                    state.copy_lane(lane, &Default::default(), 0);
                    state.entry[lane] = GUEST;
                    self.sizes.add(radius);
                }
            });
        }
        self.agents.len() - before
    }

    pub(super) fn dismiss_guests(&mut self) {
        for place in 0..self.agents.states.len() * LANES {
            let radius = self.agents.radius(place);
            if self.agents.entry(place) == GUEST && radius > 0.0 {
                self.sizes.remove(radius);
                self.agents.vacate(place);
            }
        }
    }
}
