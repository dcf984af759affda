//! Holds the state of one agent while it thinks.

use glam::Vec2;

use crate::crowd::bodies::status::Activity;
use crate::crowd::combat::targeting::AgentView;
use crate::crowd::geometry::lanes::scramble;
use crate::crowd::orders::squads::Task;

pub const THOUGHTS_PER_SECOND: f64 = 8.0;

/// A change that an agent asks for. It is applied once all agents have thought.
#[derive(Clone, Copy)]
pub enum Note {
    /// The agent's new status. It is set before any other note is applied.
    Status(u32),
    LocalGoal(Vec2),
    /// Set the agent's local goal just short of the enemy at this place.
    Approach(u32),
    /// The agent's turn to attack has come, and something may be in range.
    AttackDue,
    /// Alert the agent's neighbours. They pass the alarm on one time fewer than this number.
    Alarm(u32),
    Arrival,
    /// Other agents with the same order have arrived, and this agent has not.
    Straggling,
    Switch(Task),
    NeedsPath,
    /// The agent can walk past the next corner of its path.
    PassCorner,
    /// A wall holds the agent up on its path.
    Stuck,
    CheckedProgress,
    NeedsField,
    /// The agent leaves its task to fight. A guard first takes a post to return to.
    StartFight,
    EndFight,
    StartQueuedOrder,
    Post(PostNote),
}

/// A change that concerns an agent's [post](crate::crowd::orders::posts).
#[derive(Clone, Copy)]
pub enum PostNote {
    /// The end of the agent's order becomes its post.
    TakeGoal,
    NeedsRoute,
    /// The agent has followed a route, and can walk the rest of the way in a straight line.
    LeaveRoute,
    /// The post cannot be reached, so it moves to the agent.
    MoveHere,
    Reached,
    /// The new number of thoughts for which the agent has been held up.
    Held(u8),
    /// Swap slots with the agent at this place.
    Swap(u32),
}

pub struct Thought<'a> {
    pub agent: AgentView<'a>,
    pub status: u32,
    /// The length of the path that was left in the latest substep, or zero if there is no path.
    pub distance_left: f32,
    /// This number goes up by one with each thought of the agent.
    pub number: u32,
    pub place: u32,
    pub notes: &'a mut Vec<(u32, Note)>,
}

impl Thought<'_> {
    pub fn note(&mut self, note: Note) {
        self.notes.push((self.place, note));
    }

    /// Sets the agent's local goal to `point`, and returns `activity`.
    pub fn with_goal(&mut self, activity: Activity, point: Vec2) -> Activity {
        self.note(Note::LocalGoal(point));
        activity
    }

    /// Returns four numbers from 0 to 1 that differ between agents and between thoughts.
    pub fn random_numbers(&self) -> [f32; 4] {
        let seed = scramble(self.agent.body.center.x.to_bits()) ^ self.agent.entry;
        scramble(scramble(seed) ^ self.number)
            .to_le_bytes()
            .map(|byte| f32::from(byte) / 256.0)
    }

    /// Returns how far the agent can walk before its next thought.
    pub fn distance_per_thought(&self) -> f32 {
        self.agent.kind.speed / THOUGHTS_PER_SECOND as f32
    }
}
