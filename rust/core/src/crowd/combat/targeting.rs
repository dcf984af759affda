//! Works out what an agent can see, what it can attack, and when.

use crate::crowd::ballistics::airspace::{Airspace, muzzle_of};
use crate::crowd::clock::TIME_TOLERANCE;
use glam::Vec2;

use super::enemies::{Enemy, TeamBuckets, nearest_enemy};
use crate::crowd::bodies::attributes::flag;
use crate::crowd::bodies::level;
use crate::crowd::bodies::status::INTEREST;
use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::broadphase::Broadphase;
use crate::crowd::broadphase::finder::Finder;
use crate::crowd::flow::background::BackgroundFields;
use crate::crowd::geometry::capsule::{Capsule, DEFAULT_HEIGHT, EYE_LEVEL};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::sight::Sight;
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::kinds::{Attack, Kind};
use crate::crowd::orders::order::OrderGoal;
use crate::crowd::orders::post::Post;
use crate::crowd::orders::squads::{Mode, Squad};
use crate::crowd::routing::route::Route;
use crate::crowd::{AgentId, Crowd, CrowdId, Crowds};

/// This is 2³² divided by the golden ratio. Its multiples are spread evenly over a `u32`, which
/// gives each agent its own phase.
pub const GOLDEN_STEP: u32 = 0x9e37_79b9;
/// The shortest attack range against enemies, in radii. Enemies keep a small gap between their
/// bodies, and even a range of zero must reach across it.
const LEAST_RANGE: f32 = 0.25;
/// An agent that backs away stops for at most this many seconds for each attack, unless its wind-up
/// is longer.
const LONGEST_PAUSE: f32 = 0.5;

/// The thing that an attack hits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AttackTarget {
    /// An index into the crowd's targets.
    Target(usize),
    /// The node that the order with this index chases.
    Chased(u32),
    /// The enemy's crowd and its place.
    Enemy(CrowdId, u32),
    /// A breakable cell, in the grid's coordinates.
    Cell([i32; 2]),
}

/// A target, an enemy or a breakable wall that an agent can see.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub target: AttackTarget,
    pub outline: Circle,
    /// The point that the line of sight leads to.
    pub point: Raised<Vec2>,
}

/// A read-only view of the world.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    pub crowds: &'a Crowds,
    pub bodies: &'a Bodies,
    pub broadphase: &'a Broadphase,
    pub ground: Option<&'a GroundMaps>,
    pub fields: &'a BackgroundFields,
    /// The teams that have agents, and the buckets of each team. Both are empty if there are fewer
    /// than two teams.
    pub teams: (&'a [i64], &'a [TeamBuckets]),
}

/// A read-only view of one agent and of the world around it.
#[derive(Clone, Copy)]
pub struct AgentView<'a> {
    pub world_view: &'a WorldView<'a>,
    pub crowd: &'a Crowd,
    pub squad: &'a Squad,
    pub kind: &'a Kind,
    pub body: Circle,
    pub entry: u32,
    pub sheet: u32,
    pub level: u32,
    pub is_lifted: bool,
}

impl WorldView<'_> {
    /// Searches among the agents of all enabled crowds.
    pub fn finder(&self) -> Finder<'_> {
        Finder {
            broadphase: self.broadphase,
            bodies: self.bodies,
            crowd: None,
            is_disabled: false,
        }
    }

    /// Returns the place of an agent, if it is alive and its crowd is enabled.
    pub fn place_of(&self, (crowd, id): (CrowdId, AgentId)) -> Option<usize> {
        let entry = self
            .crowds
            .get(crowd)
            .filter(|crowd| !crowd.is_disabled)?
            .records
            .find(id)?;
        Some(self.broadphase.place_of(crowd, entry))
    }

    /// Starts loading what [`Self::agent`] reads, and the agent's record.
    #[inline(always)]
    pub fn prefetch_agent(&self, place: usize) {
        let (set, index) = BodySet::of(place);
        let list = self.bodies.list(set);
        branches::prefetch_read_data::<_, 0>(&raw const list.owners[index / LANES].floor);
        // The place of an agent that has just died may name a crowd that is gone.
        if let Some(crowd) = self.crowds.get(CrowdId(list.crowd(index))) {
            crowd.records.prefetch(list.entry(index));
        }
    }

    #[inline(always)]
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
            sheet: self.bodies.sheet(place),
            level: self.bodies.level(place),
            is_lifted: self.bodies.is_lifted(place),
        }
    }
}

impl AgentView<'_> {
    /// Returns whether the agent's turn to attack came during the latest step. Each agent has its
    /// own phase, so attacks are spread over time even when a hundred agents arrive together.
    ///
    /// An agent that was sent to fight attacks as soon as it has rested. If it waited for its
    /// phase, an enemy that it had just caught would get away.
    #[inline]
    pub fn is_attack_due(&self) -> bool {
        self.kind.attack.is_some_and(|attack| {
            let (clock, interval) = (&self.crowd.clock, f64::from(attack.interval));
            let phase = f64::from(self.entry.wrapping_mul(GOLDEN_STEP)) / f64::from(u32::MAX);
            let turn = |time: f64| (time / interval + phase).floor();
            let latest = self.crowd.animations.attacked_at(self.entry);
            // After an attack that was out of turn, the next turn would come too soon.
            let is_out_of_turn = latest.is_some_and(|time| {
                time + interval > clock.step_began + TIME_TOLERANCE
                    && turn(time - f64::from(clock.latest_step) - TIME_TOLERANCE) == turn(time)
            });
            match is_out_of_turn || self.is_sent_to_fight() {
                true => latest.is_none_or(|time| time + interval <= clock.seconds + TIME_TOLERANCE),
                false => turn(clock.step_began) < turn(clock.seconds),
            }
        })
    }

    #[inline]
    pub fn is_sent_to_fight(&self) -> bool {
        self.squad.key.mode == Mode::Fighting || self.has_focus_order()
    }

    /// Returns the agent's attack, unless it is airborne or its `timers` attribute says that it is
    /// frozen.
    pub fn ready_attack(&self, timers: u32) -> Option<Attack> {
        self.kind
            .attack
            .filter(|_| timers & flag::FROZEN == 0 && self.level != level::AIRBORNE)
    }

    /// Returns how long the agent stands still for an attack on `point`. One that is backing away
    /// stops even without a wind-up, or an enemy of the same speed would never catch it.
    pub fn standing_time(&self, point: Vec2) -> f32 {
        let is_too_near = self.kind.keep_distance > 0.0
            && !self.world_view.teams.0.is_empty()
            && self.body.center.distance(point) < self.kind.keep_distance + 2.0 * self.body.radius;
        let pause = self
            .kind
            .attack
            .filter(|_| is_too_near)
            .map_or(0.0, |attack| LONGEST_PAUSE.min(attack.interval / 2.0));
        self.kind.standing_time().max(pause)
    }

    /// Returns whether the agent still stands for its latest attack.
    pub fn stands_for_attack(&self) -> bool {
        let end = |started: f64| {
            started + f64::from(self.standing_time(self.crowd.local_goal(self.entry)))
        };
        self.crowd
            .animations
            .attacked_at(self.entry)
            .is_some_and(|started| self.crowd.clock.seconds + TIME_TOLERANCE < end(started))
    }

    /// Returns the widest gap across which the agent attacks an enemy.
    pub fn range_against_enemies(&self) -> f32 {
        self.attack_range().max(self.body.radius * LEAST_RANGE)
    }

    /// Returns zero if the agent has no attack.
    pub fn attack_range(&self) -> f32 {
        self.kind.attack.map_or(0.0, |attack| attack.range)
    }

    pub fn team(&self) -> i64 {
        self.crowd.team_of(self.squad.key)
    }

    /// Returns whether another team has agents or buildings. Use it only during a step.
    #[inline]
    pub fn has_enemies(&self) -> bool {
        let WorldView {
            teams: (teams, _),
            ground,
            ..
        } = self.world_view;
        !teams.is_empty() || ground.is_some_and(|ground| ground.has_enemy_buildings(self.team()))
    }

    pub fn post(&self) -> Option<&Post> {
        self.crowd.posts.get(&self.entry)
    }

    #[inline]
    pub fn has_focus_order(&self) -> bool {
        matches!(
            self.crowd.squads.goal(self.squad.key.task),
            Some(OrderGoal::Attack { .. })
        )
    }

    /// Returns the place of the enemy that the agent has an order to attack, while that is an
    /// enemy.
    pub fn focus(&self) -> Option<usize> {
        let place = self
            .world_view
            .place_of(self.crowd.squads.goal(self.squad.key.task)?.enemy()?)?;
        (self.world_view.agent(place).team() != self.team()).then_some(place)
    }

    /// Returns whether the agent has noticed something, or does not need to.
    pub fn is_aware(&self, status: u32) -> bool {
        !self.relies_on_senses() || INTEREST.get(status) > 0
    }

    /// An agent with a sight range only chases what it has noticed, unless it has an order.
    pub fn relies_on_senses(&self) -> bool {
        self.kind.has_senses() && self.crowd.squads.is_unordered(self.squad.key.task)
    }

    /// Returns what the agent would attack within `range`. An agent that has noticed nothing only
    /// attacks walls.
    pub fn choose_target(&self, range: f32, status: u32) -> Option<Sighting> {
        let body = || {
            self.target_within(range)
                .or_else(|| self.enemy_within(self.range_against_enemies()))
        };
        let body = self.is_aware(status).then(body).flatten();
        body.or_else(|| self.structure_within(range))
    }

    /// Returns the agent's chased node or its nearest target, if that is visible and the gap to it
    /// is at most `range`.
    pub fn target_within(&self, range: f32) -> Option<Sighting> {
        let sighting = |target, body: Raised<Circle>| {
            Some(Sighting {
                target,
                outline: body.flat,
                point: self.visible_point_of(body, range)?,
            })
        };
        let (squads, task) = (&self.crowd.squads, self.squad.key.task);
        if !squads.is_unordered(task) {
            let (_, body) = squads.goal(task)?.chased()?;
            return sighting(AttackTarget::Chased(task.order()?), body);
        }
        let targets = self
            .crowd
            .raised_targets()
            .enumerate()
            .filter(|_| self.squad.key.team.is_none());
        self.nearest(targets.filter_map(|(i, body)| sighting(AttackTarget::Target(i), body)))
    }

    /// Returns the nearest visible enemy with a gap of at most `range`. An agent that has an order
    /// to attack one enemy finds no other.
    #[inline]
    pub fn enemy_within(&self, range: f32) -> Option<Sighting> {
        let (world_view, (teams, buckets)) = (self.world_view, self.world_view.teams);
        let team = teams.binary_search(&self.team()).ok()?;
        let own = self.capsule();
        let is_seen = |enemy: Enemy| {
            let other = world_view.agent(enemy.place as usize).capsule();
            let is_near = !self.uses_height()
                || self.is_within(enemy.outline, own.vertical_gap_between(other), range);
            let ends = [own, other].map(|body| self.eye_of(body));
            is_near && (self.sight().is_clear(ends[0], ends[1]) || self.can_lob_at(ends[1], range))
        };
        let reach = range + self.body.radius;
        let enemy = match self.has_focus_order() {
            true => (self.focus())
                .map(|place| Enemy {
                    outline: world_view.bodies.outline(place),
                    place: place as u32,
                })
                .filter(|&enemy| self.gap_to(enemy.outline) <= range && is_seen(enemy))?,
            false => nearest_enemy(buckets, team, self.body.center, reach, is_seen)?,
        };
        let crowd = CrowdId(world_view.bodies.crowd(enemy.place as usize));
        Some(Sighting {
            target: AttackTarget::Enemy(crowd, enemy.place),
            outline: enemy.outline,
            point: self.eye_of(world_view.agent(enemy.place as usize).capsule()),
        })
    }

    pub fn gap_to(&self, other: Circle) -> f32 {
        self.body.center.distance(other.center) - self.body.radius - other.radius
    }

    pub fn nearest(&self, sightings: impl Iterator<Item = Sighting>) -> Option<Sighting> {
        sightings.min_by(|a, b| self.gap_to(a.outline).total_cmp(&self.gap_to(b.outline)))
    }

    pub fn route(&self) -> Route<'_> {
        let WorldView { fields, ground, .. } = *self.world_view;
        Route::of(self.crowd, self.squad, fields, ground)
    }

    pub fn sees_agent(&self, other: &Self) -> bool {
        self.sees_from(self.body.center, self.eye_of(other.capsule()))
    }

    /// Returns whether the agent would see `point` if it stood at `position`.
    pub fn sees_from(&self, position: Vec2, point: Raised<Vec2>) -> bool {
        let eye = self.eye_of(self.capsule_at(position));
        self.sight().is_clear(point, eye)
    }

    /// Returns where the wall maps and flow fields have the agent.
    #[inline]
    pub fn on_sheet(&self) -> Vec2 {
        let center = self.body.center;
        self.world_view
            .ground
            .map_or(center, |ground| ground.on_sheet(center, self.sheet))
    }

    #[inline]
    fn terrain(&self) -> Terrain<'_> {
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
            bottom: self.feet_at(position),
            height: self.kind.height_of(self.body.radius),
        }
    }

    #[inline]
    fn feet_at(&self, position: Vec2) -> f32 {
        let base = self.crowd.settings.elevation.base;
        match self
            .is_lifted
            .then(|| self.crowd.lifts.get(&self.entry))
            .flatten()
        {
            Some(lift) => base + lift.height(0.0, || self.floor_at(position) - base),
            None => self.floor_at(position),
        }
    }

    /// A point beside the agent's floor, where its sheet has no heights, counts as level with it.
    #[inline]
    fn floor_at(&self, position: Vec2) -> f32 {
        let has_none = |ground: &GroundMaps| {
            let map = ground.plain();
            ground.has_sheets()
                && position != self.body.center
                && map
                    .owner(map.cell(ground.on_sheet(position, self.sheet)))
                    .sheet()
                    .is_none()
        };
        let position = if self.world_view.ground.is_some_and(has_none) {
            self.body.center
        } else {
            position
        };
        self.terrain().height_at(position, self.sheet)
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

    /// Returns the head of `target`, if that is visible and the gap is at most `range`. A target is
    /// assumed to have the proportions of a person.
    fn visible_point_of(&self, mut target: Raised<Circle>, range: f32) -> Option<Raised<Vec2>> {
        if self.gap_to(target.flat) > range {
            return None;
        }
        let (mut head, terrain) = (Raised::from(target.flat.center), self.terrain());
        if self.uses_height() {
            let ground_height = || terrain.height_at(head.flat, terrain.sheet_at(head));
            let origin = *target.height.get_or_insert_with(ground_height);
            let feet = terrain.feet_of(target)?;
            if !self.is_within(
                target.flat,
                self.capsule().vertical_gap_to(feet, origin),
                range,
            ) {
                return None;
            }
            let radius = target.flat.radius;
            head.height = Some((feet + radius * DEFAULT_HEIGHT * EYE_LEVEL).max(origin + radius));
        }
        (self.sees_from(self.body.center, head) || self.can_lob_at(head, range)).then_some(head)
    }

    /// Returns whether a projectile's arc leads to `point`. That counts only within the attack
    /// range, because the agent does not see what it lobs at.
    fn can_lob_at(&self, point: Raised<Vec2>, range: f32) -> bool {
        let kind = self
            .kind
            .projectile
            .as_ref()
            .filter(|kind| kind.gravity > 0.0 && range <= self.range_against_enemies());
        kind.zip(point.height).is_some_and(|(kind, height)| {
            let airspace = Airspace {
                sight: self.sight(),
                is_3d: true,
            };
            airspace
                .clear_flight_time(kind, muzzle_of(self.capsule()), point.flat.extend(height))
                .is_some()
        })
    }

    /// Returns whether the gap to `other`, which is `rise` higher or lower, is at most `range`.
    fn is_within(&self, other: Circle, rise: f32, range: f32) -> bool {
        (other.center - self.body.center).extend(rise).length() - other.radius
            <= range + self.body.radius
    }
}
