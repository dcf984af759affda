//! What agents notice and decide. Each thinks eight times a second, on a beat of its own.
//!
//! A thought changes the thinker's mind and nothing else. What concerns others is left as a
//! [`Note`], so all think side by side, on the world as it was before any of them did.

mod firing_line;
mod following_orders;
mod noises;
mod pursuit;
mod reactions;
mod senses;
mod thought;

pub use senses::ALARM_RADII;
pub use thought::{Note, THOUGHTS_PER_SECOND};

use super::bodies::attributes::AttributeBlock;
use super::bodies::list::CHUNK;
use super::bodies::status::{ACTIVITY, Activity, IN_REACH, INTEREST};
use super::clock::CrowdClock;
use super::combat::targeting::{GOLDEN_STEP, WorldView};
use super::geometry::lanes::LANES;
use super::orders::squads::Task;
use super::routing::participants::Participants;
use super::routing::roles::{Roles, habit};
use super::workers::Workers;
use thought::Thought;

/// The notes of the latest step, by chunk, each with its agent's place.
#[derive(Default)]
pub struct Notes {
    chunks: Vec<Vec<(u32, Note)>>,
    /// By a crowd's slot: the start and the end of its step, in thoughts, with 32 bits of fraction.
    spans: Vec<[u64; 2]>,
}

impl Notes {
    /// `distances` are the ways that the bodies had left in the latest tick.
    pub fn think(
        &mut self,
        world_view: &WorldView,
        (participants, roles, distances): (&Participants, &Roles, &[f32]),
        attributes: &mut [AttributeBlock],
        workers: &mut Workers,
    ) {
        self.spans.clear();
        self.spans.resize(world_view.crowds.slots(), [0; 2]);
        for &id in &participants.movers {
            let CrowdClock {
                step_began,
                seconds,
                ..
            } = world_view.crowds[id].clock;
            let fixed = |time: f64| (time * THOUGHTS_PER_SECOND * (1_u64 << 32) as f64) as u64;
            self.spans[id.0 as usize] = [step_began, seconds].map(fixed);
        }
        self.chunks
            .resize_with(attributes.len().div_ceil(CHUNK), Vec::new);
        let (spans, bodies) = (&self.spans, world_view.bodies);
        let chunks = attributes
            .chunks_mut(CHUNK)
            .zip(&mut self.chunks)
            .enumerate();
        workers.for_each(chunks, |(chunk, (blocks, notes))| {
            notes.clear();
            for (place, lane) in (chunk * CHUNK * LANES..).zip(0..blocks.len() * LANES) {
                let (block, lane, crowd) =
                    (&mut blocks[lane / LANES], lane % LANES, bodies.crowd(place));
                let phase = u64::from(bodies.entry(place).wrapping_mul(GOLDEN_STEP));
                let [began, ended] =
                    spans[crowd as usize].map(|time| time.saturating_add(phase) >> 32);
                let status = &mut block.status[lane];
                let may_attack = *status & IN_REACH != 0 || Activity::CloseIn.is_in(*status);
                if (began == ended && !may_attack)
                    || !bodies.is_occupied(place)
                    || !participants.moves(crowd)
                    || roles.of(crowd, bodies.squad(place)).habits & habit::THINKS == 0
                {
                    continue;
                }
                let agent = world_view.agent(place);
                if began < ended {
                    let interest = INTEREST.get(*status).saturating_sub((ended - began) as u32);
                    let mut thought = Thought {
                        agent,
                        status: INTEREST.with(*status, interest) & !IN_REACH,
                        way_left: distances[place],
                        number: ended as u32,
                        notes: (place as u32, notes),
                    };
                    let activity = decide(&mut thought);
                    *status = ACTIVITY.with(thought.status, activity as u32);
                }
                if (may_attack || *status & IN_REACH != 0) && agent.is_on_beat() {
                    notes.push((place as u32, Note::Beat));
                }
            }
        });
    }

    /// In the order of the places.
    pub fn iter(&self) -> impl Iterator<Item = (usize, Note)> {
        self.chunks
            .iter()
            .flatten()
            .map(|&(place, note)| (place as usize, note))
    }
}

fn decide(thought: &mut Thought) -> Activity {
    if thought.agent.relies_on_senses() {
        senses::look_round(thought);
    }
    match thought.agent.squad.key.task {
        Task::Free if thought.agent.is_aware(thought.status) => {
            senses::search(thought).unwrap_or_else(|| pursuit::pursue(thought))
        }
        Task::Free => senses::idle(thought),
        Task::Rest => pursuit::stand_guard(thought),
        Task::Hold => following_orders::hold(thought),
        Task::Order { order, leg } => following_orders::run(thought, order, leg),
    }
}
