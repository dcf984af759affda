//! Projectiles and areas.
//!
//! A weapon is a member of a world as a crowd is, with an id, a clock and events of its own, but it
//! has no agents. A crowd has projectiles too, if its kinds fire any.

pub mod areas;
pub mod forces;
pub mod list;
pub mod projectile;
pub mod store;

mod batch;
mod collisions;
mod firing;
mod flight;
mod homing;
mod impacts;
mod pickups;
mod surroundings;
mod sweep;

use super::combat::hits::PendingDamage;
use super::kinds::weapon::{Area, ProjectileKind, Weapon};
use super::{Crowd, CrowdId, CrowdInput, World};
use projectile::Memory;

/// A weapon of this team hits every crowd.
const NO_TEAM: i64 = -1;

/// Working memory, which is kept so that a steady step allocates little.
#[derive(Default)]
pub struct WeaponScratch {
    pending: Vec<(CrowdId, PendingDamage)>,
    collisions: Vec<collisions::Collisions>,
    touches: Vec<areas::Touches>,
}

impl Crowd {
    /// Returns the team that this member's area spares, or its projectile that has `memory`.
    #[inline]
    pub fn spared_team(&self, memory: Option<&Memory>) -> Option<i64> {
        let team = memory
            .and_then(|memory| memory.team)
            .unwrap_or(self.settings.rules.team);
        (team != NO_TEAM || self.settings.weapon.is_none()).then_some(team)
    }

    pub fn area_settings(&self) -> Option<&Area> {
        match &self.settings.weapon {
            Some(Weapon::Area(area)) => Some(area),
            _ => None,
        }
    }

    #[inline]
    pub fn projectile_kind(&self, index: u8) -> Option<&ProjectileKind> {
        match &self.settings.weapon {
            Some(Weapon::Projectiles { kinds, .. }) => kinds.get(usize::from(index)),
            Some(Weapon::Area(_)) => None,
            None => self.kind(index).projectile.as_ref(),
        }
    }
}

impl World {
    pub(super) fn is_weapon(&self, id: CrowdId) -> bool {
        self.state.crowds[id].settings.weapon.is_some()
    }

    /// Takes the shapes of a step of `seconds`, and advances the clocks of the weapons.
    pub(super) fn begin_weapons(&mut self, seconds: f32, inputs: &[CrowdInput]) {
        let frame = self.state.frame;
        for input in inputs {
            let own = &mut self.state.crowds[input.crowd];
            if own.settings.weapon.is_some() {
                own.clock.seconds += f64::from(seconds);
                own.clock.latest_step = seconds;
                own.area.move_to(input.shape, frame);
            }
        }
    }

    /// Deals all the damage of a step, one source after the other. A crowd then has one event for
    /// each source, and the order of the events tells which source killed an agent.
    pub(super) fn deal_damage(&mut self, seconds: f32, inputs: &[CrowdInput]) {
        let mut pending = std::mem::take(&mut self.scratch.weapons.pending);
        self.take_pending_damage(&mut pending);
        let is_armed =
            |&id: &CrowdId| self.is_weapon(id) || self.state.crowds[id].projectiles.count() > 0;
        let mut armed = Vec::from_iter(inputs.iter().map(|input| input.crowd).filter(is_armed));
        armed.sort_unstable();
        armed.dedup();
        let mut touches = self.find_touches(&armed);
        let mut waiting = pending.drain(..).peekable();
        let turns = armed
            .iter()
            .copied()
            .zip(&mut touches)
            .map(Some)
            .chain([None]);
        for turn in turns {
            let is_due = |(_, own): &(_, PendingDamage)| {
                turn.as_ref()
                    .is_none_or(|&(id, _)| own.2.source <= Some(id))
            };
            while let Some((crowd, damage)) = waiting.next_if(is_due) {
                self.deal_pending(crowd, damage);
            }
            match turn {
                Some((id, touches)) if self.state.crowds[id].area_settings().is_some() => {
                    self.apply_area(id, touches, seconds)
                }
                Some((id, _)) => self.move_projectiles(id, seconds),
                None => {}
            }
        }
        drop(waiting);
        (self.scratch.weapons.pending, self.scratch.weapons.touches) = (pending, touches);
    }
}
