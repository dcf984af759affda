//! The one path that all damage takes. It applies armour and effects, and records who did it.

use crate::crowd::ground::wall_map::nearest_of;
use serde::{Deserialize, Serialize};

use crate::crowd::bodies::attributes::timer;
use crate::crowd::bodies::status::{ALARM_HOPS, INTEREST};
use crate::crowd::error::MAX_HEALTH;
use crate::crowd::{AgentId, Crowd, CrowdId, World};

/// A hit during a flash renews only this share of it, so that an agent under steady fire can be
/// recognised.
const REPEATED_FLASH: f32 = 0.4;

/// Says where damage comes from.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Damage {
    /// The crowd or the weapon, or `None` for a script.
    pub source: Option<CrowdId>,
    /// The id of the attacker or of the projectile.
    pub source_id: Option<i64>,
    /// Armour is taken off a hit, and a hit makes the agent flash. Damage over time is no hit.
    pub is_hit: bool,
}

impl Default for Damage {
    fn default() -> Self {
        Self {
            source: None,
            source_id: None,
            is_hit: true,
        }
    }
}

/// An agent, and the amount of damage that it is about to take.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PendingDamage(pub AgentId, pub f32, #[serde(default)] pub Damage);

impl Crowd {
    /// Starts loading what is read when an agent takes damage.
    #[inline(always)]
    pub fn prefetch_health(&self, entry: u32) {
        self.records.prefetch(entry);
        self.effects.prefetch(entry);
        branches::prefetch_write_data::<_, 0>(
            self.full_health.as_ptr().wrapping_add(entry as usize),
        );
    }
}

impl World {
    /// Takes damage off an agent's health. A hit also makes it flash and become alert.
    #[inline]
    pub(in crate::crowd) fn hurt(
        &mut self,
        crowd: CrowdId,
        entry: u32,
        mut amount: f32,
        damage: Damage,
    ) {
        if damage.is_hit {
            let own = &self.state.crowds[crowd];
            let (kind, place) = (
                own.kind(own.records[entry].kind),
                self.broadphase.place_of(crowd, entry),
            );
            amount = (amount - kind.armor).max(0.0);
            let flash_time = kind.flash_time;
            if kind.has_senses() {
                self.notice_hit(crowd, place);
            }
            self.flash(place, flash_time);
        }
        self.take_health(crowd, entry, amount, damage);
    }

    /// Deals damage that was queued, unless the agent has died since.
    pub(in crate::crowd) fn deal_pending(
        &mut self,
        crowd: CrowdId,
        PendingDamage(id, amount, damage): PendingDamage,
    ) {
        if let Some(entry) = self.state.crowds[crowd].records.find(id) {
            self.hurt(crowd, entry, amount, damage);
        }
    }

    #[inline]
    fn take_health(&mut self, crowd: CrowdId, entry: u32, amount: f32, damage: Damage) {
        let own = &mut self.state.crowds[crowd];
        let scale = own
            .effects
            .product(entry, |effect| effect.damage_taken_scale);
        let amount = (amount.min(MAX_HEALTH) * scale).min(MAX_HEALTH);
        if amount > 0.0 {
            (own.events.wounds).add(
                own.records.id(entry),
                amount,
                damage.source,
                damage.source_id,
            );
            match own.records[entry].health - amount {
                health if health > 0.0 => own.set_health(entry, health),
                _ => self.set_health_at(crowd, self.broadphase.place_of(crowd, entry), 0.0),
            }
        }
    }

    fn notice_hit(&mut self, crowd: CrowdId, place: usize) {
        let (own, bodies) = (&self.state.crowds[crowd], &self.state.bodies);
        // An agent that has noticed nothing else assumes that the nearest target hit it.
        let (position, targets) = (
            bodies.position(place),
            own.targets.iter().map(|target| target.center),
        );
        let source = match INTEREST.get(bodies.status(place)) {
            0 => nearest_of(targets, position).unwrap_or(position),
            _ => own.local_goal(bodies.entry(place)),
        };
        self.alert(place, source, ALARM_HOPS);
    }

    #[inline]
    fn flash(&mut self, place: usize, seconds: f32) {
        let full = timer::of_seconds(seconds);
        self.state.bodies.edit(place, |body| {
            let time = match body.timers.to_le_bytes()[timer::FLASH] {
                0 => full,
                left => left.max((f32::from(full) * REPEATED_FLASH) as u8),
            };
            body.timers = timer::with(body.timers, timer::FLASH, time);
        });
    }

    /// Moves the pending damage of the crowds that have had their turn into `list`, sorted by
    /// source. A crowd that has yet to step in this tick takes its damage later, after its own
    /// attacks.
    pub(in crate::crowd) fn take_pending_damage(
        &mut self,
        list: &mut Vec<(CrowdId, PendingDamage)>,
    ) {
        let clock = self.state.clock;
        for (id, crowd) in self.state.crowds.iter_mut() {
            if !crowd.is_disabled && (clock.has_stepped(crowd) || clock.is_paused(crowd)) {
                list.extend(crowd.pending_damage.drain(..).map(|damage| (id, damage)));
            }
        }
        if !list.is_sorted_by_key(|(_, pending)| pending.2.source) {
            list.sort_by_key(|(_, pending)| pending.2.source);
        }
    }
}
