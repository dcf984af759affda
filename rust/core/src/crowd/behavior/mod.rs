//! Decides what agents do. Each agent *thinks* eight times a second, at its own phase.
//!
//! A [`Thought`] asks for every change with a [`Note`], which is applied afterwards. So all agents
//! can think in parallel, and they all see the same state of the world.

mod engaging;
mod firing_line;
mod following_orders;
mod following_paths;
mod keeping_posts;
mod noises;
mod pursuit;
mod reactions;
mod senses;
mod straight_ways;
mod thought;

use super::World;
use super::bodies::BodySet;
use super::bodies::level;
use super::bodies::list::CHUNK;
use super::bodies::status::{ACTIVITY, Activity, IN_REACH, INTEREST};
use super::combat::targeting::GOLDEN_STEP;
use super::geometry::lanes::LANES;
use super::orders::squads::{Mode, Task};
use super::routing::roles::behavior_flag;
use super::workers::Workers;
use thought::{Note, THOUGHTS_PER_SECOND, Thought};

/// The notes of the latest step.
#[derive(Default)]
pub struct Notes {
    /// For each chunk of bodies that has moved, the notes with the places of their agents.
    chunks: Vec<Vec<(u32, Note)>>,
    /// For each crowd's slot, the times at which the move of a set began and ended. They are
    /// counted in thoughts, as fixed-point numbers with 32 bits of fraction.
    spans: Vec<[u64; 2]>,
}

impl Notes {
    /// Runs the thoughts that fell due in a set that has just moved, and writes their notes to the
    /// chunks from `first_chunk` on. Returns the index of the next chunk.
    fn think(
        &mut self,
        world: &World,
        set: BodySet,
        first_chunk: usize,
        workers: &mut Workers,
    ) -> usize {
        let (participants, roles) = (&world.scratch.participants, &world.scratch.roles);
        let (world_view, list) = (
            world.world_view_with_enemies(),
            world.state.bodies.list(set),
        );
        let turn = world.state.rates.reduced.as_ref().filter(|_| set.is_band());
        self.spans.clear();
        self.spans.resize(world_view.crowds.slots(), [0; 2]);
        for &id in &participants.movers {
            let clock = world_view.crowds[id].clock;
            let began = turn.map_or(clock.step_began, |turn| {
                clock.seconds - f64::from(turn.seconds())
            });
            let fixed = |time: f64| (time * THOUGHTS_PER_SECOND * (1_u64 << 32) as f64) as u64;
            self.spans[id.0 as usize] = [began, clock.seconds].map(fixed);
        }
        let end = first_chunk + list.blocks().div_ceil(CHUNK);
        self.chunks
            .resize_with(self.chunks.len().max(end), Vec::new);
        let (spans, distances) = (&self.spans, world.scratch.solvers[set].distances());
        let chunks = self.chunks[first_chunk..end].iter_mut().enumerate();
        workers.for_each(chunks, |(chunk, notes)| {
            notes.clear();
            let indices = chunk * CHUNK * LANES..list.len().min((chunk + 1) * CHUNK * LANES);
            for index in indices {
                let (crowd, mut status) = (list.crowd(index), list.status(index));
                let phase = u64::from(list.entry(index).wrapping_mul(GOLDEN_STEP));
                let span = spans.get(crowd as usize).copied().unwrap_or_default();
                let [began, ended] = span.map(|time| time.saturating_add(phase) >> 32);
                let may_attack = status & IN_REACH != 0 || Activity::CloseIn.is_in(status);
                if (began == ended && !may_attack)
                    || !list.is_occupied(index)
                    || list.level(index) == level::AIRBORNE
                    || !participants.moves(crowd)
                    || roles.of(crowd, list.squad(index)).behavior_flags & behavior_flag::THINKS
                        == 0
                {
                    continue;
                }
                let place = set.place(index);
                let agent = world_view.agent(place);
                if began < ended {
                    let interest = INTEREST.get(status).saturating_sub((ended - began) as u32);
                    let mut thought = Thought {
                        agent,
                        status: INTEREST.with(status, interest) & !IN_REACH,
                        distance_left: distances[index],
                        number: ended as u32,
                        place: place as u32,
                        notes,
                    };
                    let activity = decide(&mut thought);
                    status = ACTIVITY.with(thought.status, activity as u32);
                    if status != list.status(index) {
                        notes.push((place as u32, Note::Status(status)));
                    }
                }
                if (may_attack || status & IN_REACH != 0) && agent.is_attack_due() {
                    notes.push((place as u32, Note::AttackDue));
                }
            }
        });
        end
    }
}

fn decide(thought: &mut Thought) -> Activity {
    if thought.agent.relies_on_senses() {
        senses::look_around(thought);
    }
    let agent = thought.agent;
    if agent.squad.key.mode == Mode::Carried {
        return Activity::Stand;
    } else if agent.squad.key.mode == Mode::Steered {
        return pursuit::attack_in_passing(thought);
    } else if Activity::Face.is_in(thought.status) && agent.stands_for_attack() {
        thought.status |= IN_REACH;
        return Activity::Face;
    } else if let Some(activity) = engaging::fight(thought) {
        return activity;
    }
    match (agent.squad.key.task, agent.post()) {
        (Task::Free, _) if agent.is_aware(thought.status) => {
            senses::search(thought).unwrap_or_else(|| pursuit::pursue(thought))
        }
        (Task::Free, _) => senses::idle(thought),
        (Task::Order { .. }, Some(post)) => keeping_posts::follow_route(thought, post),
        (Task::Order { order, leg }, None) => following_orders::carry_out(thought, order, leg),
        (_, post)
            if post.is_none_or(|post| !post.is_new) && agent.crowd.queues.has_any(agent.entry) =>
        {
            thought.note(Note::StartQueuedOrder);
            Activity::Stand
        }
        (_, Some(post)) => keeping_posts::keep(thought, post),
        (_, None) => pursuit::stand_guard(thought),
    }
}
