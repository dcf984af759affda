//! Moves an agent over a ledge or along a link: up the face, across the top, and down the far side.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::ballistics::altitude::{Altitude, is_number};
use crate::crowd::ballistics::space::Space;
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::ground::ledges::CLIMB_EFFORT;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::kinds::Kind;

/// An agent that has climbed moves across the top at this share of its speed.
const PACE_ON_TOP: f32 = 0.7;
/// It starts to pull itself over when its feet are this share of its height below the top.
const PULL_UP: f32 = 0.4;
/// Until they are up, it comes this many radii nearer to the wall.
const PULL_UP_RADII: f32 = 0.7;
/// It tips forward by this many turns meanwhile, and by the second number in a low opening.
const LEANS: [f32; 2] = [0.09, 0.16];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Rising,
    /// The agent has climbed, and is on the top.
    OnTop,
    /// The agent is level with the top, and did not have to climb.
    Walking,
    Jumping,
    Descending,
    Flying,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Crossing {
    /// The position and the sheet that the agent left. It is `None` if it takes no link, and only
    /// slides off something that it cannot stand on.
    pub start: Option<(Vec2, u32)>,
    /// The point at which the agent climbs.
    pub foot: Vec2,
    pub end: Vec2,
    pub end_sheet: u32,
    /// The height that its feet must reach, and the lowest ceiling above that.
    pub top: f32,
    pub ceiling: f32,
    pub climbs_down: bool,
    pub stage: Stage,
    pub lean: f32,
}

/// The agent that makes a crossing.
pub struct Climber<'a> {
    pub space: Space<'a>,
    pub kind: &'a Kind,
    pub position: &'a mut Vec2,
    pub altitude: &'a mut Altitude,
    pub radius: f32,
    pub speed: f32,
}

pub enum Progress {
    UnderWay,
    /// The agent is on the far floor, and came down at this speed.
    Arrived(f32),
    /// The agent is above the far floor, and falls the rest of the way.
    Falls,
}

impl Crossing {
    /// Returns the way of a body that slides from `position` to a floor.
    pub fn slide(position: Vec2, height: f32, (end, end_sheet): (Vec2, u32), flies: bool) -> Self {
        Self {
            start: None,
            foot: position,
            end,
            end_sheet,
            top: height,
            ceiling: f32::INFINITY,
            climbs_down: false,
            stage: if flies { Stage::Flying } else { Stage::Walking },
            lean: 0.0,
        }
    }

    pub fn is_climbing(&self) -> bool {
        matches!(self.stage, Stage::Rising | Stage::OnTop | Stage::Descending)
    }

    /// Returns whether `map` still has the link and the floor at its end.
    pub fn is_intact(&self, ground: &GroundMaps, map: &WallMap) -> bool {
        let end = map.cell(ground.on_sheet(self.end, self.end_sheet));
        map.is_open_cell(end)
            && self.start.is_none_or(|(start, sheet)| {
                (map.links
                    .starting_at(map.cell(ground.on_sheet(start, sheet))))
                .any(|link| link.to == end)
            })
    }

    /// Returns the direction that the agent faces.
    pub fn facing(&self) -> Vec2 {
        let forward =
            (self.end - self.start.map_or(self.foot, |(start, _)| start)).normalize_or_zero();
        if self.stage == Stage::Descending {
            -forward
        } else {
            forward
        }
    }

    pub fn advance(&mut self, agent: &mut Climber, seconds: f32) -> Progress {
        match self.stage {
            Stage::Rising => self.rise(agent, seconds),
            Stage::Flying => self.fly(agent, seconds),
            _ => self.go_over(agent, seconds),
        }
    }

    fn rise(&mut self, agent: &mut Climber, seconds: f32) -> Progress {
        let (left, height) = (
            self.top - agent.altitude.height,
            agent.kind.height_of(agent.radius),
        );
        let pulled = (1.0 - left / (height * PULL_UP)).clamp(0.0, 1.0);
        let hold = self
            .foot
            .move_towards(self.end, pulled * PULL_UP_RADII * agent.radius);
        *agent.position = agent.position.move_towards(hold, agent.speed * seconds);
        if agent.position.distance(hold) <= agent.radius {
            let climbed = agent.speed / CLIMB_EFFORT * seconds;
            agent
                .altitude
                .move_to(self.top.min(agent.altitude.height + climbed));
        }
        self.lean = pulled * LEANS[usize::from(self.ceiling - self.top < height)];
        if agent.altitude.height >= self.top {
            self.stage = Stage::OnTop;
        }
        Progress::UnderWay
    }

    fn go_over(&mut self, agent: &mut Climber, seconds: f32) -> Progress {
        let (space, own) = (agent.space, &mut *agent.altitude);
        let speed = agent.speed * if self.is_climbing() { PACE_ON_TOP } else { 1.0 };
        // An agent that climbs down stays at the wall until it is at the bottom.
        let wall = *agent.position + self.facing() * agent.radius;
        let is_at_wall = self.stage == Stage::Descending
            && space.gap_at(wall, own.height).floor < own.height - space.step()
            && space.floor_at(self.end, self.end_sheet) < own.height;
        if !is_at_wall {
            *agent.position = agent.position.move_towards(self.end, speed * seconds);
        }
        let (far_floor, left) = (
            space.floor_at(self.end, self.end_sheet),
            agent.position.distance(self.end),
        );
        let under = space.gap_at(*agent.position, own.height).floor;
        // A body that slides out of a new wall is not lifted to its top.
        let under = if under > own.height + space.step() {
            own.height
        } else {
            under
        };
        if matches!(self.stage, Stage::OnTop | Stage::Walking)
            && under < own.height - space.step()
            && self.has_passed_top(space, *agent.position, own.height)
        {
            // A jump over a gap must last until the far side.
            let time = (left / agent.speed).max(seconds);
            own.speed = ((far_floor - own.height) / time + space.gravity * time / 2.0).max(0.0);
            own.speed *= f32::from(under < far_floor - space.step());
            (self.stage, self.lean) = (
                if self.climbs_down {
                    Stage::Descending
                } else {
                    Stage::Jumping
                },
                0.0,
            );
        }
        let lowest = if left > 0.0 {
            under.max(far_floor)
        } else {
            far_floor
        };
        match self.stage {
            Stage::Jumping => own.speed -= space.gravity * seconds,
            Stage::Descending => own.speed = -agent.speed / CLIMB_EFFORT,
            _ if left > 0.0 => return Progress::UnderWay,
            _ => own.speed = -agent.speed,
        }
        if own.height <= lowest && own.speed < 0.0 && self.stage == Stage::Jumping {
            // The body gains no speed while something holds it up.
            own.speed = (own.speed + space.gravity * seconds) * f32::from(lowest <= far_floor);
        }
        own.move_to(
            (own.height + own.speed * seconds).max(lowest.min(own.height + speed * seconds)),
        );
        let landing_speed = if self.stage == Stage::Jumping {
            -own.speed
        } else {
            0.0
        };
        match (left > 0.0, own.height <= far_floor) {
            (false, true) => Progress::Arrived(landing_speed),
            (false, false) if self.stage == Stage::Jumping => Progress::Falls,
            _ => Progress::UnderWay,
        }
    }

    /// Returns whether the way ahead is lower than the feet, apart from the far floor. Just after a
    /// climb, the body's centre is still short of the top.
    fn has_passed_top(&self, space: Space, position: Vec2, height: f32) -> bool {
        let is_at_gap = self.stage == Stage::Walking
            && space.floor_at(self.end, self.end_sheet) >= height - space.step();
        is_at_gap || space.is_line_clear(position, self.end, height - 2.0 * space.step())
    }

    fn fly(&mut self, agent: &mut Climber, seconds: f32) -> Progress {
        let (own, step) = (&mut *agent.altitude, agent.space.step());
        let highest = (self.ceiling - agent.kind.height_of(agent.radius)).max(self.top);
        let wanted = if self.start.is_some() {
            self.top + agent.kind.fly_height
        } else {
            self.top
        };
        own.fly_to(wanted.min(highest), agent.speed, seconds);
        if (self.top - step / 2.0..=highest + step).contains(&own.height) {
            *agent.position = agent.position.move_towards(self.end, agent.speed * seconds);
        }
        match *agent.position == self.end {
            true => Progress::Arrived(0.0),
            false => Progress::UnderWay,
        }
    }

    pub fn reframe(&mut self, change: &Reframing) {
        let start = self.start.iter_mut().map(|(start, _)| start);
        (start.chain([&mut self.foot, &mut self.end]))
            .for_each(|point| *point = change.point(*point));
    }

    pub fn is_in_range(&self) -> bool {
        let start = self.start.map(|(start, _)| start);
        (start.into_iter().chain([self.foot, self.end])).all(is_in_reach)
            && (self.end_sheet as usize) < crate::grid::MAX_SHEETS
            && is_number(self.top)
            && !self.ceiling.is_nan()
            && self.lean.abs() <= 1.0
    }
}
