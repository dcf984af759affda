//! What an agent can see and strike, and when.

use glam::{IVec2, Vec2, Vec3};

use super::breaking::wall_to_break;
use super::foes::{Foe, TeamBuckets, nearest_foe};
use crate::crowd::ground::fields::FlowFields;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::relief::Relief;
use crate::crowd::plane::capsule::Capsule;
use crate::crowd::plane::circle::Circle;
use crate::crowd::plane::raised::Raised;
use crate::crowd::state::attributes::flag;
use crate::crowd::state::bodies::Bodies;
use crate::crowd::state::crowds::{CrowdId, CrowdState, Crowds};
use crate::crowd::state::kinds::{Attack, Kind};
use crate::crowd::state::mind::INTEREST;
use crate::crowd::state::squads::{Squad, Task};
use crate::crowd::tick::steering::Guide;

/// Spreads consecutive entries evenly over an interval.
pub const GOLDEN_STEP: u32 = 0x9e37_79b9;

/// What a blow falls on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// An index into the crowd's targets.
    Target(usize),
    /// That of this order.
    Quarry(u32),
    /// The rank of its crowd, and its place.
    Foe(u32, u32),
    Cell([i32; 2]),
}

/// The world as an agent meets it. The bodies' attributes play no part.
#[derive(Clone, Copy)]
pub struct Arena<'a> {
    pub crowds: &'a Crowds,
    pub bodies: &'a Bodies,
    pub ground: Option<&'a GroundMaps>,
    pub fields: &'a FlowFields,
    /// The teams that have agents, and where those are. Empty with fewer than two.
    pub teams: (&'a [i64], &'a [TeamBuckets]),
}

/// One agent in an arena.
#[derive(Clone, Copy)]
pub struct AgentView<'a> {
    pub arena: &'a Arena<'a>,
    pub crowd: &'a CrowdState,
    pub squad: &'a Squad,
    pub kind: &'a Kind,
    pub body: Circle,
    pub entry: u32,
}

impl Arena<'_> {
    #[inline]
    pub fn agent(&self, place: usize) -> AgentView<'_> {
        let crowd = &self.crowds[CrowdId(self.bodies.crowd(place))];
        let squad = &crowd.squads.list[self.bodies.squad(place)];
        AgentView {
            arena: self,
            crowd,
            squad,
            kind: crowd.kind(squad.key.kind),
            body: self.bodies.outline(place),
            entry: self.bodies.entry(place),
        }
    }
}

impl AgentView<'_> {
    /// Each agent has a beat of its own, and starts a swing on it if something is in reach. So
    /// blows are spread evenly even when a hundred agents arrive together.
    #[inline]
    pub fn is_on_beat(&self) -> bool {
        self.kind.attack.is_some_and(|attack| {
            let phase = f64::from(self.entry.wrapping_mul(GOLDEN_STEP)) / f64::from(u32::MAX);
            let beat = |time: f64| (time / f64::from(attack.interval) + phase).floor();
            beat(self.crowd.clock.step_began) < beat(self.crowd.clock.seconds)
        })
    }

    /// `timers` and `mind` are its attributes. Returns its attack, unless it is frozen or unaware.
    pub fn ready_attack(&self, timers: u32, mind: u32) -> Option<Attack> {
        self.kind
            .attack
            .filter(|_| timers & flag::FROZEN == 0 && self.is_aware(mind))
    }

    /// One that is under orders needs no senses.
    pub fn is_aware(&self, mind: u32) -> bool {
        !self.relies_on_senses() || INTEREST.get(mind) > 0
    }

    pub fn relies_on_senses(&self) -> bool {
        self.kind.has_senses() && self.crowd.squads.is_unordered(self.squad.key.task)
    }

    /// What it would strike across `range`.
    pub fn mark(&self, range: f32) -> Option<Mark> {
        let foe = || {
            let place = self.foe_within(range)?.place;
            Some(Mark::Foe(
                self.arena
                    .crowds
                    .rank_of(self.arena.bodies.crowd(place as usize)),
                place,
            ))
        };
        let cell = || Some(Mark::Cell(self.wall_within(range)?.0.into()));
        self.prey_within(range)
            .map(|(mark, _)| mark)
            .or_else(foe)
            .or_else(cell)
    }

    /// The nearest of its targets, or its quarry, with a gap of at most `range` and no wall between.
    pub fn prey_within(&self, range: f32) -> Option<(Mark, Circle)> {
        let gap = |prey: &Circle| prey.center.distance(self.body.center) - prey.radius;
        let is_near = |prey: &Raised<Circle>| {
            gap(&prey.flat) <= range + self.body.radius
                && match self.crowd.settings.rules.uses_height {
                    true => self.reaches_in_space(*prey, range),
                    false => self.sides_of(prey.flat.center).any(|side| self.sees(side)),
                }
        };
        let (squads, task) = (&self.crowd.squads, self.squad.key.task);
        if let (Task::Errand { order, .. }, Some((_, body))) =
            (task, squads.errand(task).and_then(|errand| errand.quarry()))
        {
            return is_near(&body).then_some((Mark::Quarry(order), body.flat));
        }
        let targets = self.crowd.raised_targets().enumerate();
        let near = targets.filter(|(_, target)| squads.is_unordered(task) && is_near(target));
        let nearest = near.min_by(|(_, a), (_, b)| gap(&a.flat).total_cmp(&gap(&b.flat)));
        nearest.map(|(index, target)| (Mark::Target(index), target.flat))
    }

    /// The nearest agent of another team with a gap of at most `range` and no wall between.
    #[inline]
    pub fn foe_within(&self, range: f32) -> Option<Foe> {
        let ((teams, buckets), own) = (self.arena.teams, self.body.center);
        let team = teams.binary_search(&self.crowd.settings.rules.team).ok()?;
        nearest_foe(
            buckets,
            team,
            own,
            range + self.body.radius,
            |foe| match self.crowd.settings.rules.uses_height {
                true => self.reaches_foe_in_space(foe, range),
                false => self.sees(foe.outline.center),
            },
        )
    }

    /// The breakable cell that bars its way within `range`, and the middle of it.
    pub fn wall_within(&self, range: f32) -> Option<(IVec2, Vec2)> {
        let ground = self
            .arena
            .ground
            .filter(|ground| ground.plain().grid.has_breakables())?;
        let way = self.guide().direction_at(self.body.center)?;
        wall_to_break(
            ground,
            self.crowd.passage(self.squad.key),
            self.body,
            way,
            range,
        )
    }

    pub fn guide(&self) -> Guide<'_> {
        Guide::of(self.crowd, self.squad, self.arena.fields, self.arena.ground)
    }

    pub fn sees(&self, point: Vec2) -> bool {
        (self.arena.ground).is_none_or(|ground| {
            ground
                .sight()
                .wall_between(self.body.center, point)
                .is_none()
        })
    }

    pub fn can_walk_straight_to(&self, point: Vec2) -> bool {
        self.arena.ground.is_none_or(|ground| {
            let map = ground.map(self.crowd.passage(self.squad.key));
            map.wall_between(self.body.center, point).is_none()
        })
    }

    /// The points that a target is reached at.
    fn sides_of(&self, center: Vec2) -> impl Iterator<Item = Vec2> {
        let sides = self
            .arena
            .ground
            .map(|ground| ground.sight().approaches(center));
        sides
            .unwrap_or_else(|| smallvec::smallvec![center])
            .into_iter()
    }

    #[inline]
    pub fn relief(&self) -> Relief<'_> {
        Relief::of(self.arena.ground, self.crowd.settings.elevation)
    }

    #[inline]
    pub fn capsule(&self) -> Capsule {
        Capsule {
            outline: self.body,
            bottom: self.relief().height_at(self.body.center),
            height: self.kind.height_of(self.body.radius),
        }
    }

    fn reaches_in_space(&self, prey: Raised<Circle>, range: f32) -> bool {
        let (own, Circle { center, radius }) = (self.capsule(), prey.flat);
        let height = prey
            .height
            .unwrap_or_else(|| self.relief().height_at(center));
        // The top of its sphere, as its origin may be at its feet.
        let is_seen = |side: Vec2| self.sees_in_space(own, side.extend(height + radius));
        self.spans(prey.flat, own.rise_to(height), range)
            && (is_seen(center) || self.sides_of(center).any(is_seen))
    }

    fn reaches_foe_in_space(&self, foe: Foe, range: f32) -> bool {
        let (own, other) = (
            self.capsule(),
            self.arena.agent(foe.place as usize).capsule(),
        );
        self.spans(foe.outline, own.rise_between(other), range)
            && self.sees_in_space(own, other.eye())
    }

    /// Whether the gap to `other`, which is `rise` higher or lower, is at most `range`.
    fn spans(&self, other: Circle, rise: f32, range: f32) -> bool {
        (other.center - self.body.center).extend(rise).length() - other.radius
            <= range + self.body.radius
    }

    fn sees_in_space(&self, own: Capsule, point: Vec3) -> bool {
        self.relief()
            .obstacle_within(own.eye(), point, 1.0)
            .is_none()
    }
}
