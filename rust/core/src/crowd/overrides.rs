//! Timed and permanent changes to the speed and tint of agents. Few agents have any, so they are
//! stored apart from the records. An agent's [effects](super::combat::effects) multiply the result.

use glam::Vec4;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::bodies::attributes::{Attributes, flag};
use super::bodies::tint;
use super::error::MAX_LOCAL_VALUE;
use super::error::{CrowdError, MAX_SPEED_SCALE, check_number, check_tint};
use super::{AgentId, Crowd, CrowdId, World};
use crate::save::sorted_keys;

impl World {
    pub(super) fn set_speed_scale(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        scale: f32,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        check_number("scale", scale, 0.0..=MAX_SPEED_SCALE)?;
        self.broadphase.top_speed = None;
        self.start_override(crowd, ids, seconds, |state, entry, body, until| {
            (state.speeds).start(entry, body, until, |speed| ScaledSpeed { scale, ..speed });
        })
    }

    pub(super) fn set_tint(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        tint: Vec4,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        check_tint(tint)?;
        self.start_override(crowd, ids, seconds, |state, entry, body, until| {
            (state.tints).start(entry, body, until, |_| Tint(tint::pack(tint)));
        })
    }

    /// Calls `start` with the crowd, entry, attributes and end time of each living agent in `ids`.
    fn start_override(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        seconds: f32,
        start: impl Fn(&mut Crowd, u32, &mut Attributes, f64),
    ) -> Result<(), CrowdError> {
        check_number("seconds", seconds, 0.0..=f32::INFINITY)?;
        let state = &mut self.state.crowds[crowd];
        let until = state.clock.seconds + f64::from(seconds);
        for &id in ids {
            if let Some(entry) = state.records.find(id) {
                let place = self.broadphase.place_of(crowd, entry);
                (self.state.bodies).edit(place, |body| start(state, entry, body, until));
            }
        }
        self.end_overrides(crowd);
        Ok(())
    }

    pub(super) fn end_overrides(&mut self, id: CrowdId) {
        let (crowd, bodies) = (&mut self.state.crowds[id], &mut self.state.bodies);
        let now = crowd.clock.seconds;
        let place = |entry| self.broadphase.place_of(id, entry);
        let has_changed_speeds = crowd.speeds.expire(now, bodies, place);
        crowd.tints.expire(now, bodies, place);
        self.broadphase.top_speed.take_if(|_| has_changed_speeds);
    }
}

/// An attribute that an override changes.
pub trait Attribute: Copy + Serialize {
    /// What the agent's effects multiply the value by.
    type Factor: Copy + Default + Serialize + DeserializeOwned;
    fn read(attributes: &Attributes) -> Self;
    fn times(self, factor: Self::Factor) -> Self;
    /// Returns whether [`Self::read`] gives the value back once it has been applied.
    fn can_be_read(self) -> bool;
    fn apply(self, attributes: &mut Attributes);
    fn is_in_range(self) -> bool;
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tint(pub u32);

impl Attribute for Tint {
    type Factor = Vec4;

    fn times(self, factor: Vec4) -> Self {
        Self(tint::pack(tint::unpack(self.0) * factor))
    }

    fn can_be_read(self) -> bool {
        true
    }

    fn read(attributes: &Attributes) -> Self {
        Self(attributes.tint)
    }

    fn apply(self, attributes: &mut Attributes) {
        attributes.tint = self.0;
    }

    fn is_in_range(self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ScaledSpeed {
    pub at_spawn: f32,
    pub scale: f32,
}

impl Attribute for ScaledSpeed {
    type Factor = f32;

    fn times(self, factor: f32) -> Self {
        Self {
            scale: (self.scale * factor).abs().min(MAX_LOCAL_VALUE),
            ..self
        }
    }

    fn can_be_read(self) -> bool {
        self.scale == 1.0
    }

    fn read(attributes: &Attributes) -> Self {
        Self {
            at_spawn: attributes.speed,
            scale: 1.0,
        }
    }

    fn apply(self, attributes: &mut Attributes) {
        attributes.speed = (self.at_spawn * self.scale).min(MAX_LOCAL_VALUE);
        attributes.timers &= !flag::FROZEN;
        if self.scale == 0.0 {
            attributes.timers |= flag::FROZEN;
        }
    }

    fn is_in_range(self) -> bool {
        (0.0..=MAX_LOCAL_VALUE).contains(&self.at_spawn)
            && (0.0..=MAX_LOCAL_VALUE).contains(&self.scale)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Change<E: Attribute> {
    /// The permanent value, which the agent returns to when a timed override ends.
    lasting: E,
    /// The end of the timed override on the crowd's clock. It is infinite if there is none.
    until: f64,
    #[serde(default = "Option::default")]
    timed: Option<E>,
    #[serde(default)]
    factor: Option<E::Factor>,
}

impl<E: Attribute> Change<E> {
    fn of(attributes: &Attributes) -> Self {
        Self {
            lasting: E::read(attributes),
            until: f64::INFINITY,
            timed: None,
            factor: None,
        }
    }

    fn apply(&self, attributes: &mut Attributes) {
        let value = self.timed.unwrap_or(self.lasting);
        self.factor
            .map_or(value, |factor| value.times(factor))
            .apply(attributes);
    }
}

/// The overrides of one attribute, by entry.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Overrides<E: Attribute> {
    #[serde(serialize_with = "sorted_keys::map")]
    changes: FxHashMap<u32, Change<E>>,
    /// No override ends before this time, so most substeps do not need to check any.
    next_end: f64,
}

impl Overrides<ScaledSpeed> {
    /// Replaces the speed that scales and effects multiply, and returns the old one.
    pub fn replace_base(&mut self, entry: u32, attributes: &mut Attributes, speed: f32) -> f32 {
        let change = (self.changes.entry(entry)).or_insert_with(|| Change::of(attributes));
        let (old, factor) = (
            std::mem::replace(&mut change.lasting.at_spawn, speed),
            change.factor,
        );
        change
            .timed
            .iter_mut()
            .for_each(|timed| timed.at_spawn = speed);
        self.set_factor(entry, attributes, factor);
        old
    }
}

impl<E: Attribute> Overrides<E> {
    /// Replaces the agent's override with what `effect` makes of the permanent value. If `until` is
    /// infinite, the result becomes the permanent value.
    fn start(
        &mut self,
        entry: u32,
        attributes: &mut Attributes,
        until: f64,
        effect: impl FnOnce(E) -> E,
    ) {
        let change = (self.changes.entry(entry)).or_insert_with(|| Change::of(attributes));
        let effect = effect(change.lasting);
        (change.until, change.timed) = (until, Some(effect));
        if until == f64::INFINITY {
            (change.lasting, change.timed) = (effect, None);
        }
        change.apply(attributes);
        self.next_end = self.next_end.min(until);
    }

    /// Ends each override that is over by `now`. Returns whether any may have ended.
    fn expire(&mut self, now: f64, bodies: &mut Bodies, place_of: impl Fn(u32) -> usize) -> bool {
        if now < self.next_end {
            return false;
        }
        self.next_end = f64::INFINITY;
        for (&entry, change) in &mut self.changes {
            if change.until <= now {
                (change.until, change.timed) = (f64::INFINITY, None);
                bodies.edit(place_of(entry), |body| change.apply(body));
            }
            self.next_end = self.next_end.min(change.until);
        }
        true
    }

    /// Sets what the agent's effects multiply the value by.
    pub fn set_factor(
        &mut self,
        entry: u32,
        attributes: &mut Attributes,
        factor: Option<E::Factor>,
    ) {
        let change = (self.changes.entry(entry)).or_insert_with(|| Change::of(attributes));
        change.factor = factor;
        change.apply(attributes);
        if factor.is_none() && change.until == f64::INFINITY && change.lasting.can_be_read() {
            self.changes.remove(&entry);
        }
    }

    pub fn forget(&mut self, entry: u32) {
        self.changes.remove(&entry);
    }

    pub fn are_consistent(&self, is_living: impl Fn(u32) -> bool) -> bool {
        (self.changes.iter()).all(|(&entry, change)| {
            is_living(entry)
                && change.lasting.is_in_range()
                && change.timed.is_none_or(E::is_in_range)
        })
    }
}
