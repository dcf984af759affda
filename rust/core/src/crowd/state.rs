//! Plain data: all that decides how a game goes on, and so all that a save holds.

use super::bodies::Bodies;
use super::bodies::frame::{LocalFrame, Reframing};
use super::flow::fields::FlowFields;
use super::members::Crowds;

#[derive(Default)]
pub struct WorldState {
    pub crowds: Crowds,
    /// Of all crowds. Their order is state too, since it is the order in which pushes are summed.
    pub bodies: Bodies,
    pub fields: FlowFields,
    pub frame: LocalFrame,
}

impl WorldState {
    /// Expresses every position in `frame`. Nobody may be asleep. Returns whether any number changed.
    pub fn reframe(&mut self, frame: LocalFrame, change: Option<Reframing>) -> bool {
        self.frame = frame;
        let Some(change) = change else { return false };
        let bodies = &mut self.bodies.active;
        for place in 0..bodies.len() {
            if bodies.is_occupied(place) {
                let mut body = bodies.get(place);
                body.reframe(&change);
                bodies.set(place, &body);
            }
        }
        (self.crowds.iter_mut()).for_each(|(_, crowd)| crowd.reframe(&change));
        true
    }
}
