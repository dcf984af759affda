//! Puts agents to sleep where nothing happens, and wakes them before something does.
//!
//! Sleep has two stages. An agent that is flagged as asleep stands still, but is still simulated
//! and still thinks. Once all the agents around it are flagged too, it moves to the sleeping set,
//! where it costs nothing. Both stages are decided for square *patches* of the ground.

pub mod stability;
pub mod wake_map;

mod changes;

use smallvec::SmallVec;

use super::bodies::BodySet;
use super::bodies::sleepers::Sleepers;
use super::bodies::status::NEEDS_NO_FIELD;
use super::geometry::circle::Circle;
use super::geometry::lanes::LANES;
use super::geometry::patches::{PatchSide, compact_order};
use super::geometry::raised::Raised;
use super::input::CrowdInput;
use super::{Crowd, CrowdId, World, WorldState};
use wake_map::WakeContext;

/// The side of a patch, as a multiple of the radius of the most numerous agents.
pub const PATCH_RADII: f32 = 8.0;
/// The substeps between two checks for agents to wake. No agent crosses a patch in that time.
const WAKE_INTERVAL: u32 = 4;
/// The substeps between two checks for agents to put to sleep. It is long enough for every agent to
/// think between being flagged and moving to the sleeping set.
const SLEEP_INTERVAL: u32 = 32;
/// The substep of each interval in which that check runs. No survey or check for waking runs then.
const SLEEP_SUBSTEP: u32 = 2;
/// The capacity that is kept for the list of agents that move to the sleeping set in one substep.
const USUAL_LEAVERS: usize = 4096;
/// A body that appears or disappears wakes the agents within this many of its radii.
const WAKING_RADII: f32 = 2.0;

impl World {
    /// Returns how many of a crowd's agents are in the sleeping set, on which a step spends no
    /// time.
    pub fn sleeping(&self, crowd: CrowdId) -> usize {
        self.state.bodies.sleepers.count_of(crowd.0)
    }

    /// Returns the number of agents in the active sets, over all crowds.
    pub(in crate::crowd) fn active_count(&self) -> usize {
        let crowds = self.state.crowds.enabled();
        let living: usize = crowds.map(|(_, crowd)| crowd.records.living()).sum();
        living - self.state.bodies.sleepers.count()
    }

    /// Wakes the neighbours of a body that has appeared or disappeared.
    #[inline]
    pub(in crate::crowd) fn wake_near(&mut self, outline: Circle) {
        if self.may_have_sleepers {
            let mut places = SmallVec::<[_; 32]>::new();
            let reach = Circle::new(outline.center, outline.radius * WAKING_RADII);
            self.finder(None)
                .visit_touching(reach, |place| places.push(place));
            for place in places {
                self.state.bodies.wake(place);
            }
        }
    }

    /// Detects enemies and targets that appear suddenly, which cannot wait for the next regular
    /// check for agents to wake. Call this at the start of a step, before the crowds get their new
    /// targets.
    pub(in crate::crowd) fn note_changed_crowds(&mut self, inputs: &[CrowdInput]) {
        let (crowds, frame) = (&self.state.crowds, self.state.frame);
        let longest_move = self.state.bodies.sleepers.side.0 / WAKE_INTERVAL as f32;
        let has_jumped = |input: &CrowdInput| {
            let earlier = &crowds[input.crowd].targets;
            let is_far = |(old, new): (&Circle, &Raised<Circle>)| {
                old.center.distance(frame.to_local(new.flat.center)) > longest_move
            };
            earlier.len() != input.targets.len() || earlier.iter().zip(&input.targets).any(is_far)
        };
        let has_changed = |(_, crowd): (_, &Crowd)| {
            crowd.spawn_stacks.arrivals() > 0
                || (crowd.records.living() > 0 && !crowd.stability.settings.has_lasted())
        };
        self.scratch.has_new_enemies = self.has_enemies() && crowds.enabled().any(has_changed);
        self.scratch.must_check_sleepers = self.may_have_sleepers
            && (inputs.iter().any(has_jumped) || self.scratch.has_new_enemies);
    }

    /// Wakes the agents near any activity. Call this just before the bodies are sorted.
    pub(in crate::crowd) fn wake(&mut self, substep: u32) {
        let Sleepers { woken, list, .. } = &mut self.state.bodies.sleepers;
        woken.retain(|&place| list.is_occupied(place));
        let has_woken = !woken.is_empty();
        let must_check_sleepers = std::mem::take(&mut self.scratch.must_check_sleepers);
        if has_woken || must_check_sleepers || substep.is_multiple_of(WAKE_INTERVAL) {
            self.wake_near_activity();
        }
        // The agents that have just woken may now be enemies of agents that still sleep.
        if has_woken && must_check_sleepers {
            self.wake_near_activity();
        }
    }

    fn wake_near_activity(&mut self) {
        if !self.may_have_sleepers {
            return;
        }
        self.update_wake_map(false);
        let (sleepers, wake_map) = (&mut self.state.bodies.sleepers, &mut self.scratch.wake_map);
        if wake_map.is_everywhere {
            return self.wake_all();
        }
        for patch in sleepers.woken.iter().map(|&place| sleepers.patch_of(place)) {
            wake_map.simulated.insert_area([patch - 1, patch + 1]);
        }
        sleepers.woken.clear();
        let mut places = std::mem::take(&mut self.scratch.woken);
        let patches = &mut self.scratch.patches;
        patches.clear();
        patches.extend(wake_map.simulated.shared_with(sleepers.patches()));
        for &patch in &*patches {
            let in_patch = sleepers.runs_in(patch).flatten();
            places.extend(in_patch.filter(|&place| sleepers.list.is_occupied(place)));
            sleepers.close(patch);
        }
        places.sort_unstable();
        for place in places.drain(..) {
            self.move_to_active(place);
        }
        self.scratch.woken = places;
        self.tidy_sleepers();

        let bodies = &mut self.state.bodies;
        let mut has_flags = false;
        for list in &mut bodies.active {
            for block in 0..list.blocks() {
                for index in list.asleep_in(block) {
                    let patch = bodies.sleepers.side.patch_at(list.position(index));
                    match self.scratch.wake_map.is_awake(patch) {
                        true => _ = list.wake(index),
                        false => has_flags = true,
                    }
                }
            }
        }
        self.may_have_sleepers = has_flags || bodies.sleepers.count() > 0;
    }

    /// Wakes every agent. The broadphase must be sorted again before the next query.
    pub(in crate::crowd) fn wake_all(&mut self) {
        if !std::mem::take(&mut self.may_have_sleepers) {
            return;
        }
        for place in 0..self.state.bodies.sleepers.list.len() {
            if self.state.bodies.sleepers.list.is_occupied(place) {
                self.move_to_active(place);
            }
        }
        let bodies = &mut self.state.bodies;
        bodies.sleepers = Sleepers::new(bodies.sleepers.side);
        for list in &mut bodies.active {
            (0..list.len()).for_each(|index| _ = list.wake(index));
        }
    }

    /// `index` is an index into the list of the sleeping set.
    fn move_to_active(&mut self, index: usize) {
        let (bodies, broadphase) = (&mut self.state.bodies, &mut self.broadphase);
        let crowd = bodies.sleepers.list.crowd(index);
        let body = bodies.sleepers.list.get(index);
        bodies.sleepers.vacate(index);
        broadphase.add_for_sort(
            crowd,
            &body,
            bodies.list_mut(BodySet::FULL_RATE).push(crowd, &body),
        );
    }

    /// Puts idle agents to sleep. Call this after the agents have moved, so that an agent that has
    /// just been woken has had a substep in which to start moving.
    pub(in crate::crowd) fn put_idle_to_sleep(&mut self, substep: u32) {
        if substep % SLEEP_INTERVAL != SLEEP_SUBSTEP
            || !self.scratch.roles.may_sleep
            || !self.fit_patches()
        {
            return;
        }
        self.update_wake_map(true);
        let (bodies, scratch) = (&mut self.state.bodies, &mut self.scratch);
        let (side, mut falling_asleep) = (
            bodies.sleepers.side,
            std::mem::take(&mut scratch.falling_asleep),
        );
        for (set, list) in BodySet::active().zip(&mut bodies.active) {
            for index in 0..list.len() {
                let patch = side.patch_at(list.position(index));
                if !list.is_occupied(index) || scratch.wake_map.is_awake(patch) {
                    continue;
                }
                if !scratch.wake_map.is_simulated(patch) {
                    falling_asleep.push((compact_order(patch), set.place(index) as u32));
                } else if scratch.participants.moves(list.crowd(index)) {
                    list.put_to_sleep(index, bodies.leads[set.index()]);
                }
                self.may_have_sleepers = true;
            }
        }
        falling_asleep.sort_unstable();
        let list = &mut bodies.sleepers.list;
        list.reserve(list.len() + falling_asleep.len());
        for (_, place) in falling_asleep.drain(..) {
            self.move_to_sleeping(place as usize);
        }
        falling_asleep.shrink_to(USUAL_LEAVERS);
        self.scratch.falling_asleep = falling_asleep;
    }

    fn move_to_sleeping(&mut self, place: usize) {
        let WorldState { bodies, crowds, .. } = &mut self.state;
        let (crowd, body) = (bodies.crowd(place), bodies.get(place));
        let may_follow = body.attributes.status & NEEDS_NO_FIELD == 0
            && !crowds[CrowdId(crowd)].targets.is_empty();
        bodies.vacate(place);
        self.broadphase.sets[BodySet::of(place).0.index()].count_out(body.radius);
        let place = bodies.sleepers.push(crowd, &body, may_follow);
        self.broadphase
            .places
            .set(crowd, body.entry, BodySet::SLEEPING.place(place));
    }

    /// Sizes the patches for the most numerous agents. If the size has to change while agents
    /// sleep, this wakes them and returns false.
    fn fit_patches(&mut self) -> bool {
        let sleepers = &self.state.bodies.sleepers;
        let classes = self.moved_sets().flat_map(|set| {
            let tables = self.broadphase.sets[set.index()].bins.tables.iter();
            tables.map(move |table| {
                (
                    table.class.count * set.steps_per_move() as usize,
                    table.class.largest,
                )
            })
        });
        let most = classes.max_by_key(|&(count, _)| count);
        let most = most.filter(|&(count, _)| count > sleepers.count());
        let side = most.map(|(_, radius)| radius * PATCH_RADII);
        let Some(side) = side.filter(|side| !(0.75..=1.5).contains(&(side / sleepers.side.0)))
        else {
            return true;
        };
        if sleepers.count() == 0 {
            self.state.bodies.sleepers = Sleepers::new(PatchSide(side));
            return true;
        }
        for place in 0..sleepers.list.len() {
            self.state.bodies.wake(BodySet::SLEEPING.place(place));
        }
        false
    }

    fn update_wake_map(&mut self, heeds_overlaps: bool) {
        let scratch = &mut self.scratch;
        let context = WakeContext {
            state: &self.state,
            roles: &scratch.roles,
            participants: &scratch.participants,
            heeds_overlaps,
        };
        (scratch.wake_map).update(self.simd.0, &mut self.workers, context);
    }

    /// Closes the gaps that woken or dead agents have left in the sleeping set, once there are
    /// many.
    pub(in crate::crowd) fn tidy_sleepers(&mut self) {
        let sleepers = &mut self.state.bodies.sleepers;
        if sleepers.list.len() > 2 * sleepers.count() + LANES {
            *sleepers = sleepers.compacted();
            self.broadphase
                .record_places(&self.state.bodies, BodySet::SLEEPING);
        }
    }
}
