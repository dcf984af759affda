//! What each crowd of a world keeps for itself.

use glam::Vec2;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bodies::Body;
use super::corpses::Corpse;
use super::effects::{Effects, ScaledSpeed, Tint};
use super::events::Events;
use super::frame::{Reframing, is_in_reach};
use super::heaps::Heaps;
use super::kinds::Kind;
use super::records::Records;
use super::sorted_keys;
use crate::crowd::error::{MAX_DISTANCE, MAX_TARGETS};
use crate::crowd::ground::fields::FieldId;
use crate::crowd::plane::circle::Circle;
use crate::save::{SaveError, require};

/// One crowd of one [`World`](crate::crowd::World), until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrowdId(pub(crate) u32);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clock {
    /// Simulated so far.
    pub seconds: f64,
    pub ticks: u32,
    /// What `seconds` was before the latest step.
    pub step_began: f64,
    /// The seconds that the latest step covered.
    pub latest_step: f32,
}

/// What the game tells a crowd, and will tell it again after a load.
pub struct CrowdSettings {
    /// Never empty.
    pub kinds: Vec<Kind>,
    pub thread_count: usize,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self {
            kinds: vec![Kind::default()],
            thread_count: 0,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct CrowdState {
    /// The order in which the crowds joined. Unlike their slots, a load restores it.
    pub rank: u32,
    pub clock: Clock,
    pub random: Pcg32,
    pub records: Records,
    /// Those of its latest step.
    pub targets: Vec<Circle>,
    pub field: Option<FieldId>,
    /// The velocity of each entry that has been knocked back.
    #[serde(serialize_with = "sorted_keys::map")]
    pub thrown: FxHashMap<u32, Vec2>,
    pub speeds: Effects<ScaledSpeed>,
    pub tints: Effects<Tint>,
    pub corpses: Vec<Corpse>,
    pub events: Events,
    pub heaps: Heaps,
    /// The fingerprint of the walls that its agents are known to stand clear of.
    pub clear_of: Option<u64>,
    #[serde(skip)]
    pub settings: CrowdSettings,
    /// From a load until the next step, while the crowds that were saved with it may yet follow.
    #[serde(skip)]
    pub is_restored: bool,
}

impl Default for CrowdState {
    fn default() -> Self {
        Self {
            rank: 0,
            clock: Clock::default(),
            random: Pcg32::seed_from_u64(0),
            records: Records::default(),
            targets: Vec::new(),
            field: None,
            thrown: FxHashMap::default(),
            speeds: Effects::default(),
            tints: Effects::default(),
            corpses: Vec::new(),
            events: Events::default(),
            heaps: Heaps::default(),
            clear_of: None,
            settings: CrowdSettings::default(),
            is_restored: false,
        }
    }
}

impl CrowdState {
    /// An agent whose kind has been taken off the list is of the first.
    pub fn kind_of(&self, entry: u32) -> &Kind {
        let kinds = &self.settings.kinds;
        (kinds.get(usize::from(self.records[entry].kind))).unwrap_or(&kinds[0])
    }

    /// Over the latest step.
    pub fn velocity_of(&self, body: &Body) -> Vec2 {
        body.moved() / self.clock.latest_step.max(1e-6)
    }

    /// Drops all that it knows of an agent.
    pub fn release(&mut self, entry: u32) {
        self.records.release(entry);
        self.thrown.remove(&entry);
        self.speeds.forget(entry);
        self.tints.forget(entry);
    }

    pub fn reframe(&mut self, change: &Reframing) {
        (self.targets.iter_mut()).for_each(|target| target.center = change.point(target.center));
        (self.thrown.values_mut()).for_each(|velocity| *velocity = change.turn(*velocity));
        (self.corpses.iter_mut()).for_each(|corpse| corpse.reframe(change));
        (self.heaps, self.clear_of) = Default::default();
    }

    /// Whether what was read from a save can be, with bodies for the entries `embodied`.
    pub fn check(&self, embodied: impl ExactSizeIterator<Item = u32>) -> Result<(), SaveError> {
        let is_living = |entry| self.records.is_living(entry);
        let is_target = |target: &Circle| {
            is_in_reach(target.center) && (0.0..=MAX_DISTANCE).contains(&target.radius)
        };
        let is_throw = |(&entry, velocity): (_, &Vec2)| is_living(entry) && velocity.is_finite();
        let is_clock = (0.0..=1e15).contains(&self.clock.seconds)
            && (0.0..=1.0).contains(&self.clock.latest_step);
        require(
            self.records.are_consistent(embodied),
            "its ids and agents disagree",
        )?;
        require(is_clock, "its clock is out of range")?;
        require(
            self.targets.len() <= MAX_TARGETS && self.targets.iter().all(is_target),
            "a target is out of range",
        )?;
        require(
            self.thrown.iter().all(is_throw)
                && self.speeds.are_consistent(is_living)
                && self.tints.are_consistent(is_living),
            "an effect is out of range",
        )?;
        require(
            self.corpses.iter().all(Corpse::is_in_range) && self.events.are_in_range(),
            "a death is out of range",
        )?;
        require(self.heaps.are_in_range(), "a spawn is out of range")
    }
}

/// The crowds of a world, by slot.
#[derive(Default)]
pub struct Crowds(Vec<Option<CrowdState>>);

impl Crowds {
    pub fn slots(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, crowd: CrowdState) -> CrowdId {
        let slot = self.0.iter().position(Option::is_none).unwrap_or_else(|| {
            self.0.push(None);
            self.0.len() - 1
        });
        self.0[slot] = Some(crowd);
        CrowdId(slot as u32)
    }

    pub fn remove(&mut self, id: CrowdId) -> CrowdState {
        self.0[id.0 as usize].take().expect(REMOVED)
    }

    pub fn iter(&self) -> impl Iterator<Item = (CrowdId, &CrowdState)> {
        (self.0.iter().zip(0..)).filter_map(|(crowd, slot)| Some((CrowdId(slot), crowd.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CrowdId, &mut CrowdState)> {
        let slots = self.0.iter_mut().zip(0..);
        slots.filter_map(|(crowd, slot)| Some((CrowdId(slot), crowd.as_mut()?)))
    }

    pub fn next_rank(&self) -> u32 {
        let after = self.iter().map(|(_, crowd)| crowd.rank.saturating_add(1));
        after.max().unwrap_or(0)
    }

    /// The living agents of all.
    pub fn living(&self) -> usize {
        self.iter().map(|(_, crowd)| crowd.records.living()).sum()
    }

    /// Those that follow `field`.
    pub fn on_field(&self, field: FieldId) -> impl Iterator<Item = (CrowdId, &CrowdState)> {
        self.iter()
            .filter(move |(_, crowd)| crowd.field == Some(field))
    }
}

const REMOVED: &str = "the crowd is in this world";

impl std::ops::Index<CrowdId> for Crowds {
    type Output = CrowdState;

    fn index(&self, id: CrowdId) -> &CrowdState {
        self.0[id.0 as usize].as_ref().expect(REMOVED)
    }
}

impl std::ops::IndexMut<CrowdId> for Crowds {
    fn index_mut(&mut self, id: CrowdId) -> &mut CrowdState {
        self.0[id.0 as usize].as_mut().expect(REMOVED)
    }
}
