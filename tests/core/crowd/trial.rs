//! A world that is set up and measured in metres, and simulated in metres or in pixels.

use glam::{Affine2, Vec2};
use shamble_core::crowd::{
    AgentId, Attack, Circle, CrowdEvent, CrowdId, CrowdInput, Elevation, Kind, Rules, SpawnArea,
    WallRadius, World,
};
use shamble_core::grid::Grid;
use shamble_core::grid::Tiling;

pub use crate::commands::*;
use crate::scene::{STRIDE, TICK, kind};

const PIXELS: f32 = 16.0;

/// One go at a scene. Odd seeds are in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub u64);

/// The first `usual`, or as many as `SHAMBLE_SEEDS` says.
pub fn seeds(usual: u64) -> impl Iterator<Item = Seed> {
    let count = std::env::var("SHAMBLE_SEEDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(Seed)
}

/// The kind that a new `CrowdKind` is.
pub fn soldier() -> Kind {
    let mut kind = kind(0.5, 3.0);
    kind.attack = Some(Attack::new(0.5, 1.0));
    kind.wall_radius = WallRadius::Body;
    kind
}

pub fn fighter(health: f32) -> Kind {
    changed(soldier(), |kind| kind.health = health)
}

pub fn archer(keep_distance: f32, range: f32) -> Kind {
    changed(soldier(), |kind| {
        (kind.keep_distance, kind.attack) = (keep_distance, Some(Attack::new(range, 1.0)));
    })
}

pub fn watchman(sight_range: f32, wander_speed: f32) -> Kind {
    changed(fighter(5.0), |kind| {
        (kind.sight_range, kind.wander_speed) = (sight_range, wander_speed);
    })
}

/// It never walks, attacks or dies.
pub fn dummy() -> Kind {
    changed(fighter(1e6), |kind| (kind.speed, kind.attack) = (0.0, None))
}

pub fn changed<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

pub struct Trial {
    pub world: World,
    pub level: Option<Grid>,
    /// World units to a metre.
    pub unit: f32,
    pub seconds: f32,
    /// Everything that has been reported, and when.
    pub events: Vec<(f32, CrowdId, CrowdEvent)>,
    /// Whether each crowd takes a step of its own, as nodes that are updated manually do.
    pub steps_in_turn: bool,
    /// In metres.
    pub cell_size: Vec2,
    seed: u64,
    inputs: Vec<CrowdInput>,
}

impl Trial {
    pub fn new(level: impl Into<Option<Grid>>, Seed(seed): Seed) -> Self {
        Self {
            world: World::default(),
            level: level.into(),
            unit: if seed % 2 == 0 { 1.0 } else { PIXELS },
            seconds: 0.0,
            events: Vec::new(),
            steps_in_turn: false,
            cell_size: Vec2::ONE,
            seed,
            inputs: Vec::new(),
        }
    }

    pub fn add(&mut self, kinds: &[Kind]) -> CrowdId {
        let crowd = self.world.add_crowd();
        self.set_kinds(crowd, kinds);
        self.world.set_thread_count(crowd, 1);
        let scale = self.unit;
        self.world
            .set_elevation(crowd, Elevation { base: 0.0, scale });
        self.world
            .set_seed(crowd, self.seed * 100 + self.inputs.len() as u64);
        self.inputs.push(CrowdInput::chasing(crowd, &[]));
        crowd
    }

    pub fn set_kinds(&mut self, crowd: CrowdId, kinds: &[Kind]) {
        let unit = self.unit;
        let in_units = |&(mut kind): &Kind| {
            let attack = kind.attack.as_mut().map(|attack| &mut attack.range);

            if let WallRadius::Given(radius) = &mut kind.wall_radius {
                *radius *= unit;
            }
            let lengths = [
                &mut kind.radius,
                &mut kind.speed,
                &mut kind.unit_radius,
                &mut kind.keep_distance,
                &mut kind.sight_range,
                &mut kind.wander_speed,
            ];
            lengths
                .into_iter()
                .chain(attack)
                .chain(kind.height.as_mut())
                .for_each(|length| *length *= unit);
            kind
        };
        self.world
            .set_kinds(crowd, &Vec::from_iter(kinds.iter().map(in_units)))
            .unwrap();
    }

    /// A crowd of one kind on `team`, with an agent at each point.
    pub fn add_team(&mut self, team: i64, kind: Kind, points: &[Vec2]) -> (CrowdId, Vec<AgentId>) {
        let crowd = self.add(&[kind]);
        self.rule(crowd, |rules| rules.team = team);
        (crowd, self.spawn(crowd, 0, points))
    }

    pub fn rule(&mut self, crowd: CrowdId, change: impl FnOnce(&mut Rules)) {
        self.world
            .set_rules(crowd, changed(Rules::default(), change));
    }

    pub fn aim(&mut self, crowd: CrowdId, target: impl Into<Option<Vec2>>) {
        let targets = Vec::from_iter(target.into().map(|center| self.circle(center, 0.5)));
        self.input(crowd).targets = CrowdInput::chasing(crowd, &targets).targets;
    }

    pub fn input(&mut self, crowd: CrowdId) -> &mut CrowdInput {
        self.inputs
            .iter_mut()
            .find(|input| input.crowd == crowd)
            .unwrap()
    }

    pub fn circle(&self, center: Vec2, radius: f32) -> Circle {
        Circle::new(center * self.unit, radius * self.unit)
    }

    pub fn level(&mut self) -> &mut Grid {
        self.level.as_mut().unwrap()
    }

    pub fn spawn(&mut self, crowd: CrowdId, kind: usize, points: &[Vec2]) -> Vec<AgentId> {
        self.follow_grid();
        let points = Vec::from_iter(points.iter().map(|&point| point * self.unit));
        self.world.spawn(crowd, &points, kind).unwrap()
    }

    pub fn scatter(
        &mut self,
        crowd: CrowdId,
        kind: usize,
        count: usize,
        from: Vec2,
        size: Vec2,
    ) -> Vec<AgentId> {
        self.follow_grid();
        let area = SpawnArea::between(from * self.unit, (from + size) * self.unit);
        self.world.spawn_in_area(crowd, count, &area, kind).unwrap()
    }

    pub fn send(&mut self, crowd: CrowdId, ids: &[AgentId], waypoints: &[Vec2]) {
        let waypoints = Vec::from_iter(waypoints.iter().map(|&point| point * self.unit));
        self.world.order_route(crowd, ids, &waypoints).unwrap();
    }

    pub fn tick(&mut self) {
        self.follow_grid();
        let mut inputs = self.inputs.clone();
        inputs.retain(|input| self.world.is_enabled(input.crowd));
        for together in inputs.chunks(if self.steps_in_turn { 1 } else { inputs.len() }) {
            self.world.step(TICK, together).unwrap();
        }
        self.seconds += TICK;
        while let Some((crowd, event)) = self.world.next_event() {
            self.events.push((self.seconds, crowd, event));
        }
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / TICK).round() as usize).for_each(|_| self.tick());
    }

    /// The seconds until `is_done`, which is asked ten times a second; infinite past `limit`.
    pub fn until(&mut self, limit: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> f32 {
        let start = self.seconds;
        while !is_done(self) {
            if self.seconds - start >= limit {
                return f32::INFINITY;
            }
            self.run(0.1);
        }
        self.seconds - start
    }

    pub fn at(&self, crowd: CrowdId, id: AgentId) -> Vec2 {
        self.world.agent(crowd, id).unwrap().position / self.unit
    }

    pub fn all_at(&self, crowd: CrowdId, ids: &[AgentId]) -> Vec<Vec2> {
        ids.iter().map(|&id| self.at(crowd, id)).collect()
    }

    pub fn count_where(&self, crowd: CrowdId, holds: impl Fn(Vec2) -> bool) -> usize {
        self.world
            .positions(crowd)
            .filter(|&point| holds(point / self.unit))
            .count()
    }

    /// Returns how many are left.
    pub fn despawn_where(&mut self, crowd: CrowdId, holds: impl Fn(Vec2) -> bool) -> usize {
        let ids = Vec::from_iter(
            self.world
                .ids(crowd)
                .filter(|&id| holds(self.at(crowd, id))),
        );
        ids.into_iter().for_each(|id| self.world.despawn(crowd, id));
        self.world.count(crowd)
    }

    /// Runs a second, and returns the mean movement a tick as a share of a full stride.
    pub fn jitter(&mut self, crowd: CrowdId) -> f32 {
        let ids = Vec::from_iter(self.world.ids(crowd));
        let mut total = 0.0;
        for _ in 0..60 {
            let before = self.all_at(crowd, &ids);
            self.tick();
            total += before
                .iter()
                .zip(self.all_at(crowd, &ids))
                .map(|(a, b)| a.distance(b))
                .sum::<f32>();
        }
        total / (60.0 * ids.len() as f32 * STRIDE)
    }

    /// Every arrival that has been reported, sorted.
    pub fn arrivals(&self) -> Vec<AgentId> {
        let ids = self.events.iter().flat_map(|(_, _, event)| match event {
            CrowdEvent::Arrived(ids) => ids.clone(),
            _ => Vec::new(),
        });
        changed(ids.collect::<Vec<_>>(), |ids| ids.sort())
    }

    /// The id of the attacker, for each attack of `crowd` on a target or an enemy.
    pub fn attackers(&self, crowd: CrowdId) -> Vec<AgentId> {
        let own = self.events.iter().filter(|event| event.1 == crowd);
        let ids = own.flat_map(|(.., event)| match event {
            CrowdEvent::Attacked(_, ids) | CrowdEvent::AttackedCrowd(_, ids) => ids.clone(),
            _ => Vec::new(),
        });
        ids.collect()
    }

    /// How many attacks on breakable cells have been reported.
    pub fn attacks_on_walls(&self) -> u32 {
        let counts = self.events.iter().map(|(.., event)| match event {
            CrowdEvent::AttackedCells(cells) => cells.iter().map(|&(_, count)| count).sum(),
            _ => 0,
        });
        counts.sum()
    }

    pub fn follow_grid(&mut self) {
        if let Some(level) = &self.level {
            let frame = Affine2::from_scale(self.cell_size * self.unit);
            self.world
                .set_grid(level, Tiling::default(), frame, 0)
                .unwrap();
        }
    }
}
