//! What each crowd of a world keeps for itself.

use std::collections::BTreeSet;

use fearless_simd::Level;
use glam::Vec2;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::animations::Animations;
use super::bodies::frame::{Reframing, is_in_reach};
use super::bodies::list::Body;
use super::bodies::records::{AgentId, Records};
use super::combat::corpses::Corpse;
use super::effects::{Effects, ScaledSpeed, Tint};
use super::error::MAX_TARGETS;
use super::events::Events;
use super::flow::fields::FieldId;
use super::geometry::circle::Circle;
use super::geometry::raised::{Raised, with_heights};
use super::ground::footprint::Footprint;
use super::ground::maps::GroundMaps;
use super::ground::terrain::Elevation;
use super::kinds::Kind;
use super::memory::resize_tightly;
use super::orders::order::is_target;
use super::orders::squads::{Squad, SquadKey, Squads, Task};
use super::sleep::stability::Stability;
use super::slots::Slots;
use super::sorted_keys;
use super::spawning::stacks::SpawnStacks;
use crate::save::{SaveError, require};

/// One crowd of one [`World`](crate::crowd::World), until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrowdId(pub(crate) u32);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clock {
    /// Simulated so far.
    pub seconds: f64,
    pub substeps: u32,
    /// What `seconds` was before the latest step.
    pub step_began: f64,
    /// The seconds that the latest step covered.
    pub latest_step: f32,
    /// How many steps its world has taken without it since then.
    pub missed: u32,
}

/// What holds for all the kinds of a crowd.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    /// Agents of different teams seek out and strike each other.
    pub team: i64,
    /// Whether agents with no route go as near as they can, instead of standing.
    pub allows_partial_path: bool,
    /// Whether a cell's cost divides the speed.
    pub cost_slows: bool,
    /// Whether agents reach and see in space, and not in the plane.
    pub uses_height: bool,
}

/// What the game tells a crowd, and will tell it again after a load.
pub struct CrowdSettings {
    /// Never empty.
    pub kinds: Vec<Kind>,
    pub rules: Rules,
    pub elevation: Elevation,
    pub thread_count: usize,
    /// The minds of its agents are given to them, and hold though they have nothing to think about.
    pub keeps_its_minds: bool,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self {
            kinds: vec![Kind::default()],
            rules: Rules::default(),
            elevation: Elevation::default(),
            thread_count: 0,
            keeps_its_minds: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct CrowdData {
    /// The order in which the crowds joined. Unlike their slots, a load restores it.
    pub rank: u32,
    pub clock: Clock,
    pub random: Pcg32,
    pub records: Records,
    /// Those of its latest step.
    pub targets: Vec<Circle>,
    /// Of as many of them as were given one.
    pub target_heights: Vec<f32>,
    pub squads: Squads,
    /// By entry, as far as any agent has had one.
    pub local_goals: Vec<Vec2>,
    /// Where each entry that holds is to stand.
    #[serde(serialize_with = "sorted_keys::map")]
    pub hold_positions: FxHashMap<u32, Vec2>,
    /// Who is winding up, and when the blow falls.
    pub windups: Vec<(AgentId, f64)>,
    /// Damage from crowds that stepped before this one, which it takes after its own blows.
    pub pending_damage: Vec<(AgentId, f32)>,
    /// The velocity of each entry that has been knocked back.
    #[serde(serialize_with = "sorted_keys::map")]
    pub knockbacks: FxHashMap<u32, Vec2>,
    pub speeds: Effects<ScaledSpeed>,
    pub tints: Effects<Tint>,
    pub animations: Animations,
    pub corpses: Vec<Corpse>,
    pub events: Events,
    pub spawn_stacks: SpawnStacks,
    pub stability: Stability,
    /// The fingerprint of the walls and kinds by which its agents are known to stand on free ground.
    pub checked_walls: Option<u64>,
    #[serde(skip)]
    pub settings: CrowdSettings,
    /// From a load until the next step, while the crowds that were saved with it may yet follow.
    #[serde(skip)]
    pub is_restored: bool,
}

impl Default for CrowdData {
    fn default() -> Self {
        Self {
            rank: 0,
            clock: Clock::default(),
            random: Pcg32::seed_from_u64(0),
            records: Records::default(),
            targets: Vec::new(),
            target_heights: Vec::new(),
            squads: Squads::default(),
            local_goals: Vec::new(),
            hold_positions: FxHashMap::default(),
            windups: Vec::new(),
            pending_damage: Vec::new(),
            knockbacks: FxHashMap::default(),
            speeds: Effects::default(),
            tints: Effects::default(),
            animations: Animations::default(),
            corpses: Vec::new(),
            events: Events::default(),
            spawn_stacks: SpawnStacks::default(),
            stability: Stability::default(),
            checked_walls: None,
            settings: CrowdSettings::default(),
            is_restored: false,
        }
    }
}

impl CrowdData {
    /// An agent whose kind has been taken off the list is of the first.
    #[inline]
    pub fn kind(&self, index: u8) -> &Kind {
        let kinds = &self.settings.kinds;
        kinds.get(usize::from(index)).unwrap_or(&kinds[0])
    }

    pub fn footprint(&self, key: SquadKey) -> Footprint {
        self.kind(key.kind)
            .footprint_of_width(key.mass_class, key.width)
    }

    pub fn footprints(&self) -> impl Iterator<Item = Footprint> {
        self.squads
            .list
            .iter()
            .map(|(_, squad)| self.footprint(squad.key))
    }

    #[inline]
    pub fn raised_targets(&self) -> impl Iterator<Item = Raised<Circle>> {
        with_heights(self.targets.iter().copied(), &self.target_heights)
    }

    /// What a squad walks to, foes aside.
    #[inline]
    pub fn targets_of<'a>(&'a self, squad: &'a Squad) -> &'a [Circle] {
        match squad.key.task {
            Task::Free => &self.targets,
            Task::Rest | Task::Hold => &[],
            Task::Order { .. } => std::slice::from_ref(&squad.destination),
        }
    }

    /// Puts the end of each squad's errand on ground that it can stand on. A quarry is approached
    /// like a target instead.
    pub fn place_spots(&mut self, simd: Level, ground: Option<&GroundMaps>) {
        for slot in 0..self.squads.list.len() as u32 {
            let Some(key) = self.squads.list.get(slot).map(|squad| squad.key) else {
                continue;
            };
            let Some(end) = self.squads.end_of(key.task) else {
                continue;
            };
            let is_point = self.squads.leads_to_a_point(key.task);
            let map = ground
                .filter(|_| is_point)
                .map(|ground| ground.map(self.footprint(key).planning()));
            let free = map.and_then(|map| map.free_ground(end.center));
            let kind = self.kind(key.kind);
            let radius = kind.wall_radius.given().unwrap_or(kind.breed.radius);
            let (center, squad) = (free.unwrap_or(end.center), &mut self.squads.list[slot]);
            let is_clear =
                |&past: &Vec2| map.is_none_or(|map| map.wall_between(center, past).is_none());
            let mut tries = [1.0, 0.75, 0.5, 0.25]
                .into_iter()
                .map(|share| center + squad.overshoot * share);
            let spot = tries.find(is_clear).unwrap_or(center);
            let spot = free
                .and(map)
                .map_or(spot, |map| map.clear_of_walls(simd, spot, radius));
            squad.destination = Circle::new(spot, end.radius);
        }
    }

    #[inline]
    pub fn local_goal(&self, entry: u32) -> Vec2 {
        self.local_goals
            .get(entry as usize)
            .copied()
            .unwrap_or_default()
    }

    pub fn set_local_goal(&mut self, entry: u32, local_goal: Vec2) {
        if entry as usize >= self.local_goals.len() {
            resize_tightly(
                &mut self.local_goals,
                self.records.entries() as usize,
                Vec2::ZERO,
            );
        }
        self.local_goals[entry as usize] = local_goal;
    }

    /// Over the latest step.
    pub fn velocity_of(&self, body: &Body) -> Vec2 {
        body.moved() / self.clock.latest_step.max(1e-6)
    }

    /// Drops all that it knows of an agent.
    pub fn release(&mut self, entry: u32, squad: u32) {
        self.squads.list[squad].members -= 1;
        self.hold_positions.remove(&entry);
        self.records.release(entry);
        self.knockbacks.remove(&entry);
        self.speeds.forget(entry);
        self.tints.forget(entry);
        self.animations.forget(entry);
    }

    pub fn reframe(&mut self, change: &Reframing) {
        (self.targets.iter_mut()).for_each(|target| target.center = change.point(target.center));
        (self.knockbacks.values_mut()).for_each(|velocity| *velocity = change.turn(*velocity));
        (self.corpses.iter_mut()).for_each(|corpse| corpse.reframe(change));
        (self
            .local_goals
            .iter_mut()
            .chain(self.hold_positions.values_mut()))
        .for_each(|point| *point = change.point(*point));
        self.squads.reframe(change);
        (self.spawn_stacks, self.checked_walls) = Default::default();
    }

    /// Whether what was read from a save can be, with these `bodies`.
    pub fn check<'a>(
        &self,
        bodies: impl ExactSizeIterator<Item = &'a Body> + Clone,
    ) -> Result<(), SaveError> {
        let is_living = |entry| self.records.is_living(entry);
        let is_throw = |(&entry, velocity): (_, &Vec2)| is_living(entry) && velocity.is_finite();
        let is_clock = (0.0..=1e15).contains(&self.clock.seconds)
            && (0.0..=1.0).contains(&self.clock.latest_step);
        require(
            self.records
                .are_consistent(bodies.clone().map(|body| body.entry)),
            "its ids and agents disagree",
        )?;
        require(
            self.squads.are_consistent(bodies.map(|body| body.squad))
                && (self.local_goals.iter().chain(self.hold_positions.values()))
                    .all(|&point| is_in_reach(point)),
            "an order is out of range",
        )?;
        require(
            self.pending_damage.iter().all(|&(_, damage)| damage >= 0.0),
            "a blow is out of range",
        )?;
        require(is_clock, "its clock is out of range")?;
        require(
            self.targets.len() <= MAX_TARGETS
                && self.targets.iter().all(is_target)
                && self.target_heights.iter().all(|height| height.is_finite()),
            "a target is out of range",
        )?;
        require(
            self.knockbacks.iter().all(is_throw)
                && self.speeds.are_consistent(is_living)
                && self.tints.are_consistent(is_living)
                && self.animations.are_in_range(),
            "an effect is out of range",
        )?;
        require(
            self.corpses.iter().all(Corpse::is_in_range) && self.events.are_in_range(),
            "a death is out of range",
        )?;
        require(self.spawn_stacks.are_in_range(), "a spawn is out of range")
    }
}

/// The crowds of a world, by slot.
#[derive(Default)]
pub struct Crowds(Slots<CrowdData>);

impl Crowds {
    pub fn slots(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, crowd: CrowdData) -> CrowdId {
        CrowdId(self.0.add(crowd))
    }

    pub fn remove(&mut self, id: CrowdId) -> CrowdData {
        self.0.remove(id.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (CrowdId, &CrowdData)> {
        self.0.iter().map(|(slot, crowd)| (CrowdId(slot), crowd))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CrowdId, &mut CrowdData)> {
        self.0
            .iter_mut()
            .map(|(slot, crowd)| (CrowdId(slot), crowd))
    }

    /// A vacant place may name any slot.
    pub fn rank_of(&self, slot: u32) -> u32 {
        self.0.get(slot).map_or(0, |crowd| crowd.rank)
    }

    pub fn next_rank(&self) -> u32 {
        let after = self.iter().map(|(_, crowd)| crowd.rank.saturating_add(1));
        after.max().unwrap_or(0)
    }

    /// Crowds that were saved in different worlds may come back with one rank, and events name a
    /// crowd by its rank.
    pub fn separate_ranks(&mut self) {
        let restored = self.iter().filter(|(_, crowd)| crowd.is_restored);
        for id in restored.map(|(id, _)| id).collect::<Vec<_>>() {
            let rank = self[id].rank;
            let twin = self
                .iter()
                .find(|&(other, crowd)| other != id && crowd.rank == rank);
            if let Some((twin, _)) = twin {
                self[twin].rank = self.next_rank();
            }
        }
    }

    /// The living agents of all.
    pub fn living(&self) -> usize {
        self.iter().map(|(_, crowd)| crowd.records.living()).sum()
    }

    /// Whether a crowd stands still for longer than it takes all others to step in turn.
    pub fn is_paused(&self, id: CrowdId) -> bool {
        let missed = self[id].clock.missed as usize;
        missed > 0 && missed > self.iter().count()
    }

    /// Those that the crowds which `counts` picks follow.
    pub fn fields(&self, counts: impl Fn(CrowdId, &CrowdData) -> bool) -> BTreeSet<FieldId> {
        let picked = self.iter().filter(|(id, crowd)| counts(*id, crowd));
        picked
            .flat_map(|(_, crowd)| crowd.squads.fields())
            .collect()
    }
}

impl std::ops::Index<CrowdId> for Crowds {
    type Output = CrowdData;

    #[inline]
    fn index(&self, id: CrowdId) -> &CrowdData {
        &self.0[id.0]
    }
}

impl std::ops::IndexMut<CrowdId> for Crowds {
    fn index_mut(&mut self, id: CrowdId) -> &mut CrowdData {
        &mut self.0[id.0]
    }
}
