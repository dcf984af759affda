//! Adds, removes, configures and disables the crowds of a world.

use super::kinds::weapon::Weapon;
use super::orders::order::OrderGoal;
use std::collections::BTreeSet;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::bodies::list::Body;
use super::error::{CrowdError, MAX_DISTANCE, MAX_KINDS, MIN_GRAVITY, check_number};
use super::flow::fields::FieldId;
use super::geometry::circle::Circle;
use super::geometry::raised::{Raised, with_heights};
use super::ground::footprint::Footprint;
use super::ground::terrain::Elevation;
use super::kinds::Kind;
use super::memory::resize_tightly;
use super::orders::squads::SquadKey;
use super::{Crowd, CrowdId, Crowds, World};
use crate::save::{SaveError, require};

/// The settings that apply to all the kinds of a crowd.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// Agents of different teams seek out and attack each other.
    pub team: i64,
    /// Whether agents with no route go as near as they can, instead of standing still.
    pub allows_partial_path: bool,
    /// Whether the cost of a cell divides the speed of the agents in it.
    pub cost_slows: bool,
    /// Whether attacks and sight take heights into account.
    pub uses_height: bool,
    /// In a large crowd, agents farther than this from every target, enemy and observer are
    /// simulated less often. It may be infinite. The longest finite distance in a world counts.
    pub full_rate_distance: f32,
    /// The acceleration of an agent that falls.
    pub gravity: f32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            team: 0,
            allows_partial_path: false,
            cost_slows: false,
            uses_height: false,
            full_rate_distance: 32.0,
            gravity: 9.8,
        }
    }
}

impl Rules {
    pub(super) fn check(&self) -> Result<(), CrowdError> {
        check_number(
            "full_rate_distance",
            self.full_rate_distance,
            0.0..=f32::INFINITY,
        )?;
        check_number("gravity", self.gravity, MIN_GRAVITY..=MAX_DISTANCE)
    }
}

fn check_kinds(kinds: &[Kind]) -> Result<(), CrowdError> {
    if !(1..=MAX_KINDS).contains(&kinds.len()) {
        return Err(CrowdError::KindCount(kinds.len()));
    }
    kinds.iter().try_for_each(Kind::check)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The list is never empty.
    pub kinds: Vec<Kind>,
    pub rules: Rules,
    pub elevation: Elevation,
    /// Each machine has its own number of threads.
    #[serde(skip)]
    pub thread_count: usize,
    /// If this is set, the member is a weapon and has no agents.
    pub weapon: Option<Weapon>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kinds: vec![Kind::default()],
            rules: Rules::default(),
            elevation: Elevation::default(),
            thread_count: 0,
            weapon: None,
        }
    }
}

impl World {
    /// Adds a crowd with no agents and one default kind.
    pub fn add_crowd(&mut self) -> CrowdId {
        self.record_new_crowd();
        let mut crowd = Crowd::default();
        crowd.clock.last_tick = self.tick();
        CrowdId(self.state.crowds.0.add(crowd))
    }

    /// Removes a crowd with all of its agents.
    pub fn remove_crowd(&mut self, id: CrowdId) {
        if !self.admit_removal(id) {
            return;
        }
        self.remove_bodies(id);
        self.state.crowds.0.remove(id.0);
        for (_, crowd) in self.state.crowds.iter_mut() {
            crowd.forget_members(|other| other == id);
            crowd.projectiles.forget_crowd(id);
        }
        self.drop_unused_fields();
        self.tidy();
        if self.state.crowds.iter().next().is_none() {
            // The grid keeps an empty world alive, so release its threads and memory here.
            let clock = self.state.clock;
            *self = Self {
                simd: self.simd,
                role: std::mem::take(&mut self.role),
                ..Self::default()
            };
            self.state.clock = clock;
        }
    }

    /// Returns the number of a crowd's living agents.
    pub fn count(&self, crowd: CrowdId) -> usize {
        self.state.crowds[crowd].records.living()
    }

    /// Returns whether a crowd takes part in the world. See
    /// [`Command::SetEnabled`](super::Command).
    pub fn is_enabled(&self, crowd: CrowdId) -> bool {
        !self.state.crowds[crowd].is_disabled
    }

    pub(super) fn set_kinds(&mut self, crowd: CrowdId, kinds: Vec<Kind>) -> Result<(), CrowdError> {
        check_kinds(&kinds)?;
        self.state.crowds[crowd].settings.kinds = kinds;
        Ok(())
    }

    /// Moves the crowd's bodies into or out of the disabled set.
    pub(super) fn set_enabled(&mut self, id: CrowdId, is_enabled: bool) {
        if is_enabled == self.is_enabled(id) {
            return;
        }
        let bodies = &self.state.bodies;
        let places = bodies.places_of(id.0).take(self.count(id));
        let own: Vec<Body> = places.map(|place| bodies.get(place)).collect();
        self.remove_bodies(id);
        let crowd = &mut self.state.crowds[id];
        // Resetting the stability marks the crowd as changed, which wakes its enemies.
        (crowd.is_disabled, crowd.stability) = (!is_enabled, Default::default());
        crowd.area.lift_off(&mut crowd.events);
        own.iter().for_each(|body| self.add_body(id, body));
        self.tidy();
    }
}

impl Crowd {
    /// Takes settings that come from another machine, unless they are impossible.
    pub(super) fn take_settings(&mut self, settings: Settings) -> Result<(), SaveError> {
        let is_weapon = |weapon: &Weapon| weapon.check().is_ok() && self.records.living() == 0;
        require(
            check_kinds(&settings.kinds)
                .and(settings.rules.check())
                .is_ok()
                && settings.elevation.is_in_range()
                && settings.weapon.as_ref().is_none_or(is_weapon),
            "a setting is out of range",
        )?;
        self.settings = settings;
        Ok(())
    }

    /// An agent whose kind has been taken off the list counts as the first kind.
    #[inline]
    pub fn kind(&self, index: u8) -> &Kind {
        let kinds = &self.settings.kinds;
        kinds.get(usize::from(index)).unwrap_or(&kinds[0])
    }

    pub fn footprint(&self, key: SquadKey) -> Footprint {
        let mut footprint =
            self.kind(key.kind)
                .footprint_of_width(key.mass_class, key.width, self.team_of(key));
        if let Some(reach) = &mut footprint.reach {
            reach.scale = self.settings.elevation.scale;
        }
        footprint
    }

    #[inline]
    pub fn raised_targets(&self) -> impl Iterator<Item = Raised<Circle>> {
        with_heights(self.targets.iter().copied(), &self.target_heights)
    }

    #[inline]
    pub fn local_goal(&self, entry: u32) -> Vec2 {
        let goal = self.local_goals.get(entry as usize);
        goal.copied().unwrap_or_default()
    }

    pub fn set_local_goal(&mut self, entry: u32, point: Vec2) {
        if entry as usize >= self.local_goals.len() {
            let entries = self.records.entries() as usize;
            resize_tightly(&mut self.local_goals, entries, Vec2::ZERO);
        }
        self.local_goals[entry as usize] = point;
    }

    /// Returns the velocity of `body` over the latest step.
    pub fn velocity_of(&self, body: &Body) -> Vec2 {
        body.moved() / self.clock.latest_step.max(1e-6)
    }

    /// Removes an agent from every table of the crowd.
    pub fn release(&mut self, entry: u32, squad: u32) {
        self.squads.list[squad].members -= 1;
        self.posts.remove(&entry);
        self.queues.forget(entry);
        self.dashes.remove(&entry);
        self.markers.remove(&entry);
        self.carriers.remove(&entry);
        if let Some(is_hidden) = self.hidden.get_mut(entry as usize) {
            *is_hidden = false;
        }
        self.paths.by_entry.remove(&entry);
        self.records.release(entry);
        self.knockbacks.remove(&entry);
        self.lifts.remove(&entry);
        self.speeds.forget(entry);
        self.tints.forget(entry);
        self.effects.forget(entry);
        self.animations.forget(entry);
        if let Some(full) = self.full_health.get_mut(entry as usize) {
            *full = 0.0;
        }
    }

    pub fn set_health(&mut self, entry: u32, health: f32) {
        if entry as usize >= self.full_health.len() {
            resize_tightly(&mut self.full_health, self.records.entries() as usize, 0.0);
        }
        let full = &mut self.full_health[entry as usize];
        *full = full.max(self.records[entry].health).max(health);
        self.records[entry].health = health;
    }

    /// Drops every mention of the members that `is_gone` picks, because their ids will be reused.
    pub fn forget_members(&mut self, is_gone: impl Fn(CrowdId) -> bool + Copy) {
        self.events.forget_members(is_gone);
        self.area.forget_crowds(is_gone);
        for (_, order) in self.squads.orders.iter_mut() {
            if let OrderGoal::Attack { enemy, .. } = &mut order.goal {
                enemy.take_if(|(crowd, _)| is_gone(*crowd));
            }
        }
        let pending = self
            .pending_damage
            .iter_mut()
            .map(|pending| &mut pending.2.source);
        (self.effects.sources().chain(pending))
            .for_each(|source| _ = source.take_if(|source| is_gone(*source)));
    }
}

impl Crowds {
    /// Returns a number that is higher than every crowd's id.
    pub fn slots(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (CrowdId, &Crowd)> {
        self.0.iter().map(|(slot, crowd)| (CrowdId(slot), crowd))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CrowdId, &mut Crowd)> {
        (self.0.iter_mut()).map(|(slot, crowd)| (CrowdId(slot), crowd))
    }

    /// Returns the members that are not weapons.
    pub fn with_agents(&self) -> impl Iterator<Item = (CrowdId, &Crowd)> {
        self.iter()
            .filter(|(_, crowd)| crowd.settings.weapon.is_none())
    }

    pub fn get(&self, id: CrowdId) -> Option<&Crowd> {
        self.0.get(id.0)
    }

    /// Returns the crowds that take part in the world. It leaves out the weapons.
    pub fn enabled(&self) -> impl Iterator<Item = (CrowdId, &Crowd)> {
        self.with_agents().filter(|(_, crowd)| !crowd.is_disabled)
    }

    /// Returns the number of living agents in all crowds, including disabled ones.
    pub fn living(&self) -> usize {
        self.iter().map(|(_, crowd)| crowd.records.living()).sum()
    }

    /// Returns the footprint of each squad of each crowd.
    pub fn footprints(&self) -> impl Iterator<Item = Footprint> {
        self.iter().flat_map(|(_, crowd)| {
            (crowd.squads.list.iter()).map(|(_, squad)| crowd.footprint(squad.key))
        })
    }

    /// Returns the flow fields that any crowd follows.
    pub fn fields(&self) -> BTreeSet<FieldId> {
        self.iter()
            .flat_map(|(_, crowd)| crowd.squads.fields())
            .collect()
    }
}

impl std::ops::Index<CrowdId> for Crowds {
    type Output = Crowd;

    #[inline]
    fn index(&self, id: CrowdId) -> &Crowd {
        &self.0[id.0]
    }
}

impl std::ops::IndexMut<CrowdId> for Crowds {
    fn index_mut(&mut self, id: CrowdId) -> &mut Crowd {
        &mut self.0[id.0]
    }
}

impl CrowdId {
    /// Returns a number that is low while the world has few members.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
