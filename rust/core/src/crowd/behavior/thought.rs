//! One agent in the middle of a thought.

use glam::Vec2;

use crate::crowd::bodies::status::Activity;
use crate::crowd::combat::targeting::AgentView;
use crate::crowd::geometry::lanes::scramble;
use crate::crowd::orders::squads::Task;

pub const THOUGHTS_PER_SECOND: f64 = 8.0;

/// What a thought asks of the world.
#[derive(Clone, Copy)]
pub enum Note {
    LocalGoal(Vec2),
    /// Its aim is to be just short of the enemy at this place.
    Approach(u32),
    /// Its beat has come, and something may be in reach.
    Beat,
    /// Its neighbours are to pass it on one time fewer than this.
    Alarm(u32),
    Arrival,
    /// Others on its errand have arrived, and it has not.
    Straggling,
    Switch(Task),
}

pub struct Thought<'a> {
    pub agent: AgentView<'a>,
    pub status: u32,
    /// Zero if it has no way.
    pub way_left: f32,
    /// Counts the agent's thoughts.
    pub number: u32,
    /// Its place, and where its notes go.
    pub notes: (u32, &'a mut Vec<(u32, Note)>),
}

impl Thought<'_> {
    pub fn note(&mut self, note: Note) {
        self.notes.1.push((self.notes.0, note));
    }

    /// Returns `activity`.
    pub fn local_goal(&mut self, activity: Activity, point: Vec2) -> Activity {
        self.note(Note::LocalGoal(point));
        activity
    }

    /// Numbers from 0 to 1 that differ from agent to agent and from thought to thought.
    pub fn dice(&self) -> [f32; 4] {
        let place = scramble(self.agent.body.center.x.to_bits()) ^ self.agent.entry;
        scramble(scramble(place) ^ self.number)
            .to_le_bytes()
            .map(|byte| f32::from(byte) / 256.0)
    }

    /// How far it may walk until its next thought.
    pub fn step_length(&self) -> f32 {
        self.agent.kind.speed / THOUGHTS_PER_SECOND as f32
    }
}
