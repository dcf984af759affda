//! Keeps the effects on each agent, which combine and stack.

use crate::crowd::clock::TIME_TOLERANCE;
use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::hits::{Damage, PendingDamage};
use super::targeting::GOLDEN_STEP;
use crate::bits::set_bits;
use crate::crowd::error::{CrowdError, MAX_HEALTH};
use crate::crowd::kinds::effect::{Effect, MAX_STACKS};
use crate::crowd::memory::resize_tightly;
use crate::crowd::slots::Slots;
use crate::crowd::{AgentId, CrowdId, World};
use crate::save::column;

/// Damage over time is dealt once in this many seconds, at another moment for each group of agents.
const DAMAGE_INTERVAL: f64 = 0.25;
/// A group has this many agents, whose records lie side by side in memory.
const GROUP: u32 = 32;
/// An effect that is due is loaded this many effects before its turn.
const PREFETCHED: usize = 12;
const NONE: u32 = u32::MAX;

/// An effect as one source applies it. All the agents that got it from there share this.
#[derive(Clone, Serialize, Deserialize)]
struct Application {
    effect: Effect,
    source: Option<CrowdId>,
    #[serde(skip)]
    users: u32,
}

/// One effect on one agent. Times are on the crowd's clock.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Active {
    until: f64,
    /// The damage up to this time has been dealt.
    dealt_until: f64,
    entry: u32,
    application: u32,
    stacks: u32,
    /// The index of the agent's next effect, or [`NONE`].
    next: u32,
}

impl Active {
    /// Returns the time of the next damage, or of the end.
    fn due(&self, effect: &Effect) -> f64 {
        let phase = f64::from((self.entry / GROUP).wrapping_mul(GOLDEN_STEP)) / f64::from(u32::MAX);
        let turn = (self.dealt_until / DAMAGE_INTERVAL + phase).floor() + 1.0;
        match effect.damage_per_second > 0.0 {
            true => self.until.min((turn - phase) * DAMAGE_INTERVAL),
            false => self.until,
        }
    }
}

/// The effects on the agents of one crowd.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Effects {
    applications: Slots<Application>,
    #[serde(with = "column")]
    active: Vec<Active>,
    /// When each of those is due. Every step reads all of these, so they have a list of their own.
    #[serde(with = "column")]
    due: Vec<f64>,
    /// The index of each entry's first effect, or [`NONE`]. It may be shorter than the records.
    #[serde(with = "column")]
    first: Vec<u32>,
    /// Nothing is due before this time.
    next_due: f64,
}

impl Effects {
    /// Returns the product of one scale over the effects and stacks of an agent.
    #[inline]
    pub fn product(&self, entry: u32, scale: impl Fn(&Effect) -> f32) -> f32 {
        self.of(entry).fold(1.0, |product, (index, effect)| {
            let factors = std::iter::repeat_n(scale(effect), self.active[index].stacks as usize);
            factors.fold(product, |product, factor| {
                (product * factor).min(MAX_HEALTH)
            })
        })
    }

    /// Returns the index and the values of each effect of an agent.
    #[inline]
    fn of(&self, entry: u32) -> impl Iterator<Item = (usize, &Effect)> {
        let some = |index: u32| (index != NONE).then_some(index as usize);
        let first = self.first.get(entry as usize).copied().and_then(some);
        let indices = std::iter::successors(first, move |&index| some(self.active[index].next));
        indices.map(|index| {
            (
                index,
                &self.applications[self.active[index].application].effect,
            )
        })
    }

    /// Starts loading what leads to the effects of an agent.
    #[inline(always)]
    pub fn prefetch(&self, entry: u32) {
        branches::prefetch_read_data::<_, 0>(self.first.as_ptr().wrapping_add(entry as usize));
    }

    /// Lists the indices of the effects that are due at `now`, in ascending order.
    fn find_due(&self, now: f64, indices: &mut Vec<usize>) {
        for (run, times) in self.due.chunks(u64::BITS as usize).enumerate() {
            let bits = times
                .iter()
                .enumerate()
                .fold(0, |bits, (bit, &due)| bits | u64::from(due <= now) << bit);
            indices.extend(set_bits(bits).map(|bit| run * u64::BITS as usize + bit));
        }
    }

    fn find(&self, entry: u32, key: u64) -> Option<usize> {
        Some(self.of(entry).find(|(_, effect)| effect.key == key)?.0)
    }

    /// Returns what has changed about the agent, as [`Effect::changes`] does.
    fn add(&mut self, entry: u32, effect: &Effect, source: Option<CrowdId>, now: f64) -> [bool; 2] {
        let known = (self.applications.iter())
            .find(|(_, own)| own.source == source && own.effect == *effect);
        let known = known.map(|(slot, _)| slot);
        let application = known.unwrap_or_else(|| {
            self.applications.add(Application {
                effect: *effect,
                source,
                users: 0,
            })
        });
        self.applications[application].users += 1;
        let (until, mut changes) = (now + f64::from(effect.duration), effect.changes());
        let index = if let Some(index) = self.find(entry, effect.key) {
            let old = self.active[index];
            let (before, stacks) = (
                self.applications[old.application].effect,
                (old.stacks + 1).min(effect.max_stacks),
            );
            // The damage that is still owed must stay the same, although the rate changes.
            let rates = [
                before.damage_per_second * old.stacks as f32,
                effect.damage_per_second * stacks as f32,
            ];
            let owed = (now - old.dealt_until)
                * f64::from(rates[0] / rates[1].max(f32::MIN_POSITIVE)).min(1e6);
            let is_same = before == *effect && stacks == old.stacks;
            changes = [0, 1].map(|index| !is_same && (changes[index] || before.changes()[index]));
            self.active[index] = Active {
                until: until.max(old.until),
                application,
                stacks,
                ..old
            };
            if !is_same {
                self.active[index].dealt_until = now - owed;
            }
            self.release(old.application);
            index
        } else {
            if self.first.len() <= entry as usize {
                resize_tightly(&mut self.first, entry as usize + 1, NONE);
            }
            let next = std::mem::replace(&mut self.first[entry as usize], self.active.len() as u32);
            self.active.push(Active {
                until,
                dealt_until: now,
                entry,
                application,
                stacks: 1,
                next,
            });
            self.due.push(0.0);
            self.active.len() - 1
        };
        self.due[index] = self.active[index].due(effect);
        self.next_due = self.next_due.min(self.due[index]);
        changes
    }

    /// The last effect of the list takes the index. Returns [`Effect::changes`].
    fn remove(&mut self, index: usize) -> [bool; 2] {
        let (old, last) = (self.active[index], self.active.len() - 1);
        let changes = self.applications[old.application].effect.changes();
        *self.link_to(index) = old.next;
        if index != last {
            *self.link_to(last) = index as u32;
        }
        self.active.swap_remove(index);
        self.due.swap_remove(index);
        self.release(old.application);
        changes
    }

    /// Returns the number that leads to the effect at `index`.
    fn link_to(&mut self, index: usize) -> &mut u32 {
        let entry = self.active[index].entry;
        match self
            .of(entry)
            .map(|(own, _)| own)
            .take_while(|&own| own != index)
            .last()
        {
            Some(before) => &mut self.active[before].next,
            None => &mut self.first[entry as usize],
        }
    }

    fn release(&mut self, application: u32) {
        self.applications[application].users -= 1;
        if self.applications[application].users == 0 {
            self.applications.remove(application);
        }
    }

    pub fn forget(&mut self, entry: u32) {
        while let Some(&index) = self
            .first
            .get(entry as usize)
            .filter(|&&index| index != NONE)
        {
            self.remove(index as usize);
        }
    }

    pub fn sources(&mut self) -> impl Iterator<Item = &mut Option<CrowdId>> {
        self.applications.iter_mut().map(|(_, own)| &mut own.source)
    }

    /// Counts the users of effects that were read from a save, and returns whether they are valid.
    pub fn restore(&mut self, is_living: impl Fn(u32) -> bool) -> bool {
        let mut is_seen = vec![false; self.active.len()];
        for (entry, mut index) in (0..).zip(self.first.iter().copied()) {
            while index != NONE {
                let is_valid = |own: &&Active| {
                    own.entry == entry
                        && is_living(entry)
                        && (1..=MAX_STACKS).contains(&own.stacks)
                        && own.dealt_until.is_finite()
                        && self.applications.get(own.application).is_some()
                };
                match self.active.get(index as usize).filter(is_valid) {
                    Some(own) if !std::mem::replace(&mut is_seen[index as usize], true) => {
                        self.applications[own.application].users += 1;
                        index = own.next;
                    }
                    _ => return false,
                }
            }
        }
        is_seen.iter().all(|&seen| seen)
            && self.due.len() == self.active.len()
            && self
                .due
                .iter()
                .zip(&self.active)
                .all(|(&due, own)| due <= own.until)
            && self
                .applications
                .iter()
                .all(|(_, own)| own.effect.check().is_ok())
    }
}

impl World {
    pub(in crate::crowd) fn add_effect(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        effect: &Effect,
    ) -> Result<(), CrowdError> {
        effect.check()?;
        let records = &self.state.crowds[crowd].records;
        let mut entries = Vec::from_iter(ids.iter().filter_map(|&id| records.find(id)));
        // The effects of a group then lie side by side too.
        entries.sort_unstable();
        for entry in entries {
            self.apply_effect(crowd, entry, effect, None);
        }
        Ok(())
    }

    pub(in crate::crowd) fn remove_effect(&mut self, crowd: CrowdId, ids: &[AgentId], key: u64) {
        for &id in ids {
            let own = &mut self.state.crowds[crowd];
            if let Some(entry) = own.records.find(id)
                && let Some(index) = own.effects.find(entry, key)
            {
                let changes = own.effects.remove(index);
                self.show_effects(crowd, entry, changes);
            }
        }
    }

    pub(in crate::crowd) fn apply_effect(
        &mut self,
        crowd: CrowdId,
        entry: u32,
        effect: &Effect,
        source: Option<CrowdId>,
    ) {
        let own = &mut self.state.crowds[crowd];
        let changes = own.effects.add(entry, effect, source, own.clock.seconds);
        self.show_effects(crowd, entry, changes);
    }

    /// Queues the damage over time that is due, and ends the effects that are over.
    pub(in crate::crowd) fn advance_effects(&mut self, id: CrowdId) {
        let crowd = &mut self.state.crowds[id];
        let now = crowd.clock.seconds + TIME_TOLERANCE;
        if now < crowd.effects.next_due {
            return;
        }
        let mut due = std::mem::take(&mut self.scratch.due_effects);
        crowd.effects.find_due(now, &mut due);
        // The search for the earliest waits for a step in which nothing is due.
        crowd.effects.next_due = match due.is_empty() {
            true => crowd
                .effects
                .due
                .iter()
                .copied()
                .fold(f64::INFINITY, f64::min),
            false => now,
        };
        for (number, &index) in due.iter().enumerate() {
            // The effects and the records of the agents that are due lie far apart in memory.
            if let Some(&ahead) = due.get(number + PREFETCHED) {
                branches::prefetch_write_data::<_, 0>(&raw const crowd.effects.active[ahead]);
            }
            let effects = &mut crowd.effects;
            let own = &mut effects.active[index];
            let Application { effect, source, .. } = &effects.applications[own.application];
            let (entry, end) = (own.entry, own.until.min(now));
            let seconds = (end - std::mem::replace(&mut own.dealt_until, end)).max(0.0);
            let amount =
                (f64::from(effect.damage_per_second) * f64::from(own.stacks) * seconds) as f32;
            effects.due[index] = own.due(effect);
            if amount > 0.0 {
                let damage = Damage {
                    source: *source,
                    source_id: None,
                    is_hit: false,
                };
                crowd
                    .pending_damage
                    .push(PendingDamage(crowd.records.id(entry), amount, damage));
                crowd.prefetch_health(entry);
            }
        }
        for index in due.drain(..).rev() {
            let effects = &mut self.state.crowds[id].effects;
            if let Active { until, entry, .. } = effects.active[index]
                && until <= now
            {
                let changes = effects.remove(index);
                self.show_effects(id, entry, changes);
            }
        }
        self.scratch.due_effects = due;
    }

    /// Gives an agent the speed and the tint that its effects make, as far as they have changed.
    fn show_effects(&mut self, id: CrowdId, entry: u32, [speed, tint]: [bool; 2]) {
        if !(speed || tint) {
            return;
        }
        let (crowd, place) = (
            &mut self.state.crowds[id],
            self.broadphase.place_of(id, entry),
        );
        self.state.bodies.edit(place, |body| {
            if speed {
                let factor = crowd.effects.product(entry, |effect| effect.speed_scale);
                crowd
                    .speeds
                    .set_factor(entry, body, (factor != 1.0).then_some(factor));
            }
            if tint {
                let factor: Vec4 = crowd
                    .effects
                    .of(entry)
                    .map(|(_, effect)| effect.tint)
                    .product();
                crowd
                    .tints
                    .set_factor(entry, body, (factor != Vec4::ONE).then_some(factor));
            }
        });
        self.broadphase.top_speed.take_if(|_| speed);
    }
}
