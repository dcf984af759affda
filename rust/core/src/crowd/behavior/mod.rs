//! Decides what agents do. Each agent *thinks* eight times a second, at its own phase.
//!
//! A [`Thought`] changes only the status of its own agent. It asks for every other change with a
//! [`Note`], which is applied afterwards. So all agents can think in parallel, and they all see the
//! same state of the world.

mod firing_line;
mod following_orders;
mod noises;
mod pursuit;
mod reactions;
mod senses;
mod thought;

use super::Scratch;
use super::bodies::attributes::AttributeBlock;
use super::bodies::list::CHUNK;
use super::bodies::status::{ACTIVITY, Activity, IN_REACH, INTEREST};
use super::combat::targeting::{GOLDEN_STEP, WorldView};
use super::geometry::lanes::LANES;
use super::orders::squads::Task;
use super::routing::roles::behavior_flag;
use super::workers::Workers;
use thought::{Note, THOUGHTS_PER_SECOND, Thought};

/// The notes of the latest step.
#[derive(Default)]
pub struct Notes {
    /// For each chunk of bodies, the notes with the places of their agents.
    chunks: Vec<Vec<(u32, Note)>>,
    /// For each crowd's slot, the times at which its step began and ended. They are counted in
    /// thoughts, as fixed-point numbers with 32 bits of fraction.
    spans: Vec<[u64; 2]>,
}

impl Notes {
    /// Runs the thoughts that fell due during the latest step, and collects their notes.
    fn think(
        &mut self,
        world_view: &WorldView,
        scratch: &Scratch,
        attributes: &mut [AttributeBlock],
        workers: &mut Workers,
    ) {
        let (participants, roles) = (&scratch.participants, &scratch.roles);
        let distances = scratch.solver.distances();
        self.spans.clear();
        self.spans.resize(world_view.crowds.slots(), [0; 2]);
        for &id in &participants.movers {
            let clock = world_view.crowds[id].clock;
            let fixed = |time: f64| (time * THOUGHTS_PER_SECOND * (1_u64 << 32) as f64) as u64;
            self.spans[id.0 as usize] = [clock.step_began, clock.seconds].map(fixed);
        }
        self.chunks
            .resize_with(attributes.len().div_ceil(CHUNK), Vec::new);
        let (spans, bodies) = (&self.spans, world_view.bodies);
        let chunks = attributes.chunks_mut(CHUNK).zip(&mut self.chunks);
        workers.for_each(chunks.enumerate(), |(chunk, (blocks, notes))| {
            notes.clear();
            for (place, lane) in (chunk * CHUNK * LANES..).zip(0..blocks.len() * LANES) {
                let crowd = bodies.crowd(place);
                let phase = u64::from(bodies.entry(place).wrapping_mul(GOLDEN_STEP));
                let [began, ended] =
                    spans[crowd as usize].map(|time| time.saturating_add(phase) >> 32);
                let status = &mut blocks[lane / LANES].status[lane % LANES];
                let may_attack = *status & IN_REACH != 0 || Activity::CloseIn.is_in(*status);
                if (began == ended && !may_attack)
                    || !bodies.is_occupied(place)
                    || !participants.moves(crowd)
                    || roles.of(crowd, bodies.squad(place)).behavior_flags & behavior_flag::THINKS
                        == 0
                {
                    continue;
                }
                let agent = world_view.agent(place);
                if began < ended {
                    let interest = INTEREST.get(*status).saturating_sub((ended - began) as u32);
                    let mut thought = Thought {
                        agent,
                        status: INTEREST.with(*status, interest) & !IN_REACH,
                        distance_left: distances[place],
                        number: ended as u32,
                        place: place as u32,
                        notes,
                    };
                    let activity = decide(&mut thought);
                    *status = ACTIVITY.with(thought.status, activity as u32);
                }
                if (may_attack || *status & IN_REACH != 0) && agent.is_attack_due() {
                    notes.push((place as u32, Note::AttackDue));
                }
            }
        });
    }
}

fn decide(thought: &mut Thought) -> Activity {
    if thought.agent.relies_on_senses() {
        senses::look_around(thought);
    }
    match thought.agent.squad.key.task {
        Task::Free if thought.agent.is_aware(thought.status) => {
            senses::search(thought).unwrap_or_else(|| pursuit::pursue(thought))
        }
        Task::Free => senses::idle(thought),
        Task::Rest => pursuit::stand_guard(thought),
        Task::Hold => following_orders::hold(thought),
        Task::Order { order, leg } => following_orders::carry_out(thought, order, leg),
    }
}
