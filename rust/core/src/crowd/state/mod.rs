//! Plain data: all that decides how a game goes on, and so all that a save holds.

pub mod acts;
pub mod attributes;
pub mod bodies;
pub mod body_list;
pub mod calm;
pub mod corpses;
pub mod crowds;
pub mod effects;
pub mod events;
pub mod footwork;
pub mod frame;
pub mod heaps;
pub mod kinds;
pub mod mind;
pub mod orders;
pub mod records;
pub mod sleepers;
pub mod squads;

mod gather;
mod overflow;
mod slots;
mod sorted_keys;

use super::ground::fields::FlowFields;
use bodies::Bodies;
use crowds::Crowds;
use frame::{LocalFrame, Reframing};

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
        let bodies = &mut self.bodies.ticked;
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
