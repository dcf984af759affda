//! What an agent can see and strike, and when.

use glam::Vec2;

use super::breakable_walls::Breaker;
use super::enemies::{Enemy, TeamBuckets, nearest_enemy};
use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::attributes::flag;
use crate::crowd::bodies::status::INTEREST;
use crate::crowd::broadphase::Broadphase;
use crate::crowd::broadphase::finder::Finder;
use crate::crowd::flow::fields::FlowFields;
use crate::crowd::geometry::capsule::{Capsule, EYE_LEVEL, USUAL_HEIGHT};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::sight::Sight;
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::kinds::{Attack, Kind};
use crate::crowd::orders::squads::{Squad, Task};
use crate::crowd::routing::route::Route;
use crate::crowd::{Crowd, CrowdId, Crowds};

/// Spreads consecutive entries evenly over an interval.
pub const GOLDEN_STEP: u32 = 0x9e37_79b9;
/// In radii. Enemies keep a small gap between their bodies, which even a range of zero must span.
const LEAST_RANGE: f32 = 0.25;

/// What a blow falls on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AttackTarget {
    /// An index into the crowd's targets.
    Target(usize),
    /// That of this order.
    Chased(u32),
    /// The id of its crowd, and its place.
    Enemy(u32, u32),
    Cell([i32; 2]),
}

/// A target, an enemy or a breakable wall that an agent can see.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub mark: AttackTarget,
    pub outline: Circle,
    /// The point of it that is seen.
    pub point: Raised<Vec2>,
}

/// The world as an agent meets it. The bodies' attributes play no part.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    pub crowds: &'a Crowds,
    pub bodies: &'a Bodies,
    pub broadphase: &'a Broadphase,
    pub ground: Option<&'a GroundMaps>,
    pub fields: &'a FlowFields,
    /// The teams that have agents, and where those are. Empty with fewer than two.
    pub teams: (&'a [i64], &'a [TeamBuckets]),
}

/// One agent in an arena.
#[derive(Clone, Copy)]
pub struct AgentView<'a> {
    pub world_view: &'a WorldView<'a>,
    pub crowd: &'a Crowd,
    pub squad: &'a Squad,
    pub kind: &'a Kind,
    pub body: Circle,
    pub entry: u32,
}

impl WorldView<'_> {
    /// Among the agents of all crowds.
    pub fn finder(&self) -> Finder<'_> {
        Finder {
            broadphase: self.broadphase,
            bodies: self.bodies,
            crowd: None,
            is_disabled: false,
        }
    }

    pub fn has_enemies(&self) -> bool {
        !self.teams.0.is_empty()
    }

    #[inline]
    pub fn agent(&self, place: usize) -> AgentView<'_> {
        let crowd = &self.crowds[CrowdId(self.bodies.crowd(place))];
        let squad = &crowd.squads.list[self.bodies.squad(place)];
        AgentView {
            world_view: self,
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

    /// `timers` is its attribute. Returns its attack, unless it is frozen.
    pub fn ready_attack(&self, timers: u32) -> Option<Attack> {
        self.kind.attack.filter(|_| timers & flag::FROZEN == 0)
    }

    /// The widest gap across which it attacks an enemy.
    pub fn range_against_enemies(&self) -> f32 {
        (self.kind.attack.map_or(0.0, |attack| attack.range)).max(self.body.radius * LEAST_RANGE)
    }

    /// One that is under orders needs no senses.
    pub fn is_aware(&self, status: u32) -> bool {
        !self.relies_on_senses() || INTEREST.get(status) > 0
    }

    pub fn relies_on_senses(&self) -> bool {
        self.kind.has_senses() && self.crowd.squads.is_unordered(self.squad.key.task)
    }

    /// What it would attack across `range`. One that has noticed nothing attacks only walls.
    pub fn mark(&self, range: f32, status: u32) -> Option<AttackTarget> {
        let body = || {
            self.target_within(range)
                .or_else(|| self.enemy_within(self.range_against_enemies()))
        };
        let body = self.is_aware(status).then(body).flatten();
        Some(body.or_else(|| self.wall_within(range))?.mark)
    }

    /// The nearest of its targets, or its quarry, that it can see with a gap of at most `range`.
    pub fn target_within(&self, range: f32) -> Option<Sighting> {
        let sighting = |mark, target: Raised<Circle>| {
            Some(Sighting {
                mark,
                outline: target.flat,
                point: self.visible_point_of(target, range)?,
            })
        };
        let (squads, task) = (&self.crowd.squads, self.squad.key.task);
        if let (Task::Order { order, .. }, Some((_, body))) =
            (task, squads.goal(task).and_then(|goal| goal.chased()))
        {
            return sighting(AttackTarget::Chased(order), body);
        }
        let targets = self.crowd.raised_targets().enumerate();
        let targets = targets.filter(|_| squads.is_unordered(task));
        self.nearest(
            targets.filter_map(|(index, target)| sighting(AttackTarget::Target(index), target)),
        )
    }

    /// The nearest agent of another team that it can see with a gap of at most `range`.
    #[inline]
    pub fn enemy_within(&self, range: f32) -> Option<Sighting> {
        let (world_view, (teams, buckets)) = (self.world_view, self.world_view.teams);
        let team = teams.binary_search(&self.crowd.settings.rules.team).ok()?;
        let own = self.capsule();
        let is_seen = |enemy: Enemy| {
            let other = world_view.agent(enemy.place as usize).capsule();
            let is_near =
                !self.uses_height() || self.spans(enemy.outline, own.rise_between(other), range);
            is_near && self.sight().is_clear(self.eye_of(own), self.eye_of(other))
        };
        let enemy = nearest_enemy(
            buckets,
            team,
            self.body.center,
            range + self.body.radius,
            is_seen,
        )?;
        let crowd = world_view.bodies.crowd(enemy.place as usize);
        Some(Sighting {
            mark: AttackTarget::Enemy(crowd, enemy.place),
            outline: enemy.outline,
            point: self.eye_of(world_view.agent(enemy.place as usize).capsule()),
        })
    }

    /// The breakable cell that bars its way, if it can see that with a gap of at most `range`. The
    /// outline is as far away as the agent can walk toward the cell.
    pub fn wall_within(&self, range: f32) -> Option<Sighting> {
        let (cell, point, gap) = self.breaker()?.wall_within(range)?;
        let toward = (point - self.body.center).normalize_or_zero();
        Some(Sighting {
            mark: AttackTarget::Cell(cell.into()),
            outline: Circle::new(self.body.center + toward * (self.body.radius + gap), 0.0),
            point: point.into(),
        })
    }

    /// Whether a breakable cell may lie anywhere on its way.
    pub fn is_barred(&self) -> bool {
        self.breaker()
            .is_some_and(|breaker| !breaker.has_open_way())
    }

    fn breaker(&self) -> Option<Breaker<'_>> {
        let ground = self.world_view.ground;
        Some(Breaker {
            ground: ground.filter(|ground| ground.plain().grid.has_breakables())?,
            footprint: self.crowd.footprint(self.squad.key),
            route: self.route(),
            body: self.body,
            wall_radius: self.kind.wall_radius.given().unwrap_or(self.body.radius),
        })
    }

    pub fn gap_to(&self, other: Circle) -> f32 {
        self.body.center.distance(other.center) - self.body.radius - other.radius
    }

    pub fn nearest(&self, sightings: impl Iterator<Item = Sighting>) -> Option<Sighting> {
        sightings.min_by(|a, b| self.gap_to(a.outline).total_cmp(&self.gap_to(b.outline)))
    }

    pub fn route(&self) -> Route<'_> {
        Route::of(
            self.crowd,
            self.squad,
            self.world_view.fields,
            self.world_view.ground,
        )
    }

    pub fn sees_agent(&self, other: &Self) -> bool {
        self.sees_from(self.body.center, self.eye_of(other.capsule()))
    }

    /// Whether it would see `point` if it stood at `position`.
    pub fn sees_from(&self, position: Vec2, point: Raised<Vec2>) -> bool {
        (self.sight()).is_clear(point, self.eye_of(self.capsule_at(position)))
    }

    pub fn can_walk_straight_to(&self, point: Vec2) -> bool {
        self.world_view.ground.is_none_or(|ground| {
            let map = ground.map(self.crowd.footprint(self.squad.key));
            map.wall_between(self.body.center, point).is_none()
        })
    }

    #[inline]
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain::of(self.world_view.ground, self.crowd.settings.elevation)
    }

    #[inline]
    pub fn capsule(&self) -> Capsule {
        self.capsule_at(self.body.center)
    }

    #[inline]
    fn capsule_at(&self, position: Vec2) -> Capsule {
        Capsule {
            outline: Circle::new(position, self.body.radius),
            bottom: self.terrain().height_at(position),
            height: self.kind.height_of(self.body.radius),
        }
    }

    #[inline]
    fn uses_height(&self) -> bool {
        self.crowd.settings.rules.uses_height
    }

    #[inline]
    fn sight(&self) -> Sight<'_> {
        Sight {
            ground: self.world_view.ground,
            elevation: self.crowd.settings.elevation,
        }
    }

    #[inline]
    fn eye_of(&self, body: Capsule) -> Raised<Vec2> {
        Raised {
            flat: body.outline.center,
            height: self.uses_height().then(|| body.eye_height()),
        }
    }

    /// The head of `target`, which is taken to be as tall as a person, if the agent can see that and
    /// the gap is at most `range`.
    fn visible_point_of(&self, mut target: Raised<Circle>, range: f32) -> Option<Raised<Vec2>> {
        if self.gap_to(target.flat) > range {
            return None;
        }
        let (mut head, terrain) = (Raised::from(target.flat.center), self.terrain());
        if self.uses_height() {
            let origin = *target
                .height
                .get_or_insert_with(|| terrain.height_at(head.flat));
            let feet = terrain.feet_of(target)?;
            if !self.spans(target.flat, self.capsule().rise_to(feet, origin), range) {
                return None;
            }
            let radius = target.flat.radius;
            head.height = Some((feet + radius * USUAL_HEIGHT * EYE_LEVEL).max(origin + radius));
        }
        self.sees_from(self.body.center, head).then_some(head)
    }

    /// Whether the gap to `other`, which is `rise` higher or lower, is at most `range`.
    fn spans(&self, other: Circle, rise: f32, range: f32) -> bool {
        (other.center - self.body.center).extend(rise).length() - other.radius
            <= range + self.body.radius
    }
}
