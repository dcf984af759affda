//! Puts agents to sleep where nothing happens, and wakes them before something does.
//!
//! Sleep has two stages. An agent that is flagged stands still, but is ticked and thinks. Once all
//! round it are flagged too, it moves to the sleepers, where it costs nothing.

pub mod stability;
pub mod wake_map;

mod changes;

use smallvec::SmallVec;

use super::World;
use super::WorldState;
use super::bodies::BodySet;
use super::bodies::sleepers::Sleepers;
use super::bodies::status::OFF_DUTY;
use super::geometry::circle::Circle;
use super::geometry::lanes::LANES;
use super::geometry::patches::{PatchSide, compact_order};
use super::geometry::raised::Raised;
use super::input::CrowdInput;
use super::{Crowd, CrowdId};

/// The side of a patch, in the radius of most agents.
pub const PATCH_RADII: f32 = 8.0;
/// In ticks. Nobody crosses a patch between two looks for whom to wake.
const WAKE_INTERVAL: u32 = 4;
/// In ticks. Everyone thinks between being flagged and moving to the sleepers.
const DOZE_INTERVAL: u32 = 32;
/// Apart from the surveys, and from the looks for whom to wake.
const DOZE_SUBSTEP: u32 = 2;
/// The room that is kept for those who move to the sleepers in one tick.
const USUAL_LEAVERS: usize = 4096;
/// One that comes or goes rouses those within this many of its radii.
const WAKING_RADII: f32 = 2.0;

impl World {
    /// How many of a crowd's agents sleep so deeply that a step spends no time on them.
    pub fn sleeping(&self, crowd: CrowdId) -> usize {
        self.state.bodies.sleepers.count_of(crowd.0)
    }

    /// Of all crowds.
    pub(in crate::crowd) fn active_count(&self) -> usize {
        let enabled = self
            .state
            .crowds
            .enabled()
            .map(|(_, crowd)| crowd.records.living());
        enabled.sum::<usize>() - self.state.bodies.sleepers.count()
    }

    /// For a body that has come or gone.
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

    /// At the start of a step, before the crowds get their new targets. An enemy or a target that
    /// appears from nowhere cannot wait for the next regular look for whom to wake.
    pub(in crate::crowd) fn note_newcomers(&mut self, inputs: &[CrowdInput]) {
        let WorldState {
            crowds,
            bodies,
            frame,
            ..
        } = &self.state;
        let has_jumped = |input: &CrowdInput| {
            let earlier = &crowds[input.crowd].targets;
            let is_far = |(old, new): (&Circle, &Raised<Circle>)| {
                old.center.distance(frame.to_local(new.flat.center))
                    > bodies.sleepers.side.0 / WAKE_INTERVAL as f32
            };
            earlier.len() != input.targets.len() || earlier.iter().zip(&input.targets).any(is_far)
        };
        let has_changed = |(_, crowd): (_, &Crowd)| {
            crowd.spawn_stacks.arrivals() > 0
                || (crowd.records.living() > 0 && !crowd.stability.settings.has_lasted())
        };
        self.scratch.has_newcomers = self.may_have_sleepers
            && (inputs.iter().any(has_jumped)
                || (self.has_enemies() && crowds.enabled().any(has_changed)));
    }

    /// Just before the sort.
    pub(in crate::crowd) fn wake(&mut self, substep: u32) {
        let Sleepers { woken, list, .. } = &mut self.state.bodies.sleepers;
        woken.retain(|&place| list.is_occupied(place));
        let (has_woken, has_newcomers) = (
            !woken.is_empty(),
            std::mem::take(&mut self.scratch.has_newcomers),
        );
        if has_woken || has_newcomers || substep.is_multiple_of(WAKE_INTERVAL) {
            self.wake_near_unrest();
        }
        // Those who have just woken may have become enemies of others who sleep.
        if has_woken && has_newcomers {
            self.wake_near_unrest();
        }
    }

    fn wake_near_unrest(&mut self) {
        if !self.may_have_sleepers {
            return;
        }
        self.find_unrest(false);
        let (sleepers, wake_map) = (&mut self.state.bodies.sleepers, &mut self.scratch.wake_map);
        if wake_map.is_everywhere {
            return self.wake_all();
        }
        for patch in sleepers.woken.iter().map(|&place| sleepers.patch_of(place)) {
            wake_map.watched.insert_area([patch - 1, patch + 1]);
        }
        sleepers.woken.clear();
        let (mut places, patches) = (
            std::mem::take(&mut self.scratch.woken),
            &mut self.scratch.patches,
        );
        patches.clear();
        patches.extend(wake_map.watched.shared_with(sleepers.patches()));
        for &patch in &*patches {
            places.extend(
                sleepers
                    .runs_in(patch)
                    .flatten()
                    .filter(|&place| sleepers.list.is_occupied(place)),
            );
            sleepers.close(patch);
        }
        places.sort_unstable();
        places.drain(..).for_each(|place| self.bring_back(place));
        self.scratch.woken = places;
        self.tidy_sleepers();

        let bodies = &mut self.state.bodies;
        let mut has_flags = false;
        for block in 0..bodies.active.blocks() {
            for place in bodies.active.asleep_in(block) {
                match self
                    .scratch
                    .wake_map
                    .stirs(bodies.sleepers.side.patch_at(bodies.active.position(place)))
                {
                    true => _ = bodies.active.wake(place),
                    false => has_flags = true,
                }
            }
        }
        self.may_have_sleepers = has_flags || bodies.sleepers.count() > 0;
    }

    /// The index is to be sorted before the next query.
    pub(in crate::crowd) fn wake_all(&mut self) {
        if !std::mem::take(&mut self.may_have_sleepers) {
            return;
        }
        for place in 0..self.state.bodies.sleepers.list.len() {
            if self.state.bodies.sleepers.list.is_occupied(place) {
                self.bring_back(place);
            }
        }
        let bodies = &mut self.state.bodies;
        bodies.sleepers = Sleepers::new(bodies.sleepers.side);
        (0..bodies.active.len()).for_each(|place| _ = bodies.active.wake(place));
    }

    /// `place` is in the list of the sleepers.
    fn bring_back(&mut self, place: usize) {
        let bodies = &mut self.state.bodies;
        let (crowd, body) = (
            bodies.sleepers.list.crowd(place),
            bodies.sleepers.list.get(place),
        );
        bodies.sleepers.vacate(place);
        self.broadphase
            .add_for_sort(crowd, &body, bodies.active.push(crowd, &body));
    }

    /// After the agents have moved, so that whoever was roused has had a tick to do so.
    pub(in crate::crowd) fn doze(&mut self, substep: u32) {
        if substep % DOZE_INTERVAL != DOZE_SUBSTEP
            || !self.scratch.roles.may_rest
            || !self.fit_patches()
        {
            return;
        }
        self.find_unrest(true);
        let (bodies, scratch) = (&mut self.state.bodies, &mut self.scratch);
        let (side, mut leavers) = (bodies.sleepers.side, std::mem::take(&mut scratch.leavers));
        for place in 0..bodies.active.len() {
            let patch = side.patch_at(bodies.active.position(place));
            if !bodies.active.is_occupied(place) || scratch.wake_map.stirs(patch) {
                continue;
            }
            if !scratch.wake_map.watches(patch) {
                leavers.push((compact_order(patch), place as u32));
            } else if scratch.participants.moves(bodies.active.crowd(place)) {
                bodies.active.put_to_sleep(place);
            }
            self.may_have_sleepers = true;
        }
        leavers.sort_unstable();
        bodies
            .sleepers
            .list
            .reserve(bodies.sleepers.list.len() + leavers.len());
        for (_, place) in leavers.drain(..) {
            self.put_away(place as usize);
        }
        leavers.shrink_to(USUAL_LEAVERS);
        self.scratch.leavers = leavers;
    }

    fn put_away(&mut self, place: usize) {
        let WorldState { bodies, crowds, .. } = &mut self.state;
        let (crowd, body) = (bodies.active.crowd(place), bodies.active.get(place));
        let may_follow =
            body.attributes.status & OFF_DUTY == 0 && !crowds[CrowdId(crowd)].targets.is_empty();
        bodies.active.vacate(place);
        self.broadphase.remove(body.radius);
        let place = bodies.sleepers.push(crowd, &body, may_follow);
        self.broadphase
            .set_place(crowd, body.entry, BodySet::Sleeping.place(place));
    }

    /// Sizes the patches for the most numerous agents. Returns false if sleepers have to wake first.
    fn fit_patches(&mut self) -> bool {
        let sleepers = &self.state.bodies.sleepers;
        let classes = self.broadphase.bins.tables.iter().map(|table| table.class);
        let most = classes
            .max_by_key(|class| class.count)
            .filter(|class| class.count > sleepers.count());
        let side = most.map(|class| class.largest * PATCH_RADII);
        let Some(side) = side.filter(|side| !(0.75..=1.5).contains(&(side / sleepers.side.0)))
        else {
            return true;
        };
        if sleepers.count() == 0 {
            self.state.bodies.sleepers = Sleepers::new(PatchSide(side));
            return true;
        }
        for place in 0..sleepers.list.len() {
            self.state.bodies.wake(BodySet::Sleeping.place(place));
        }
        false
    }

    fn find_unrest(&mut self, has_just_moved: bool) {
        let (state, scratch) = (&self.state, &mut self.scratch);
        let (agents, parts) = (
            (&state.bodies, &state.crowds),
            (&scratch.roles, &scratch.participants),
        );
        let pressed = |block| {
            if has_just_moved {
                scratch.solver.pressed(block)
            } else {
                0
            }
        };
        (scratch.wake_map).find((self.simd.0, &mut self.workers), agents, parts, pressed);
    }

    /// Closes the gaps that those who woke or died have left, once they are many.
    pub(in crate::crowd) fn tidy_sleepers(&mut self) {
        let sleepers = &mut self.state.bodies.sleepers;
        if sleepers.list.len() > 2 * sleepers.count() + LANES {
            *sleepers = sleepers.compacted();
            self.broadphase
                .note_places(&self.state.bodies, BodySet::Sleeping);
        }
    }
}
