//! A `Trial` is a world that tests set up and measure in metres. It is simulated in metres or in
//! pixels, depending on the seed.

use glam::{Affine2, Vec2};
use shamble_core::crowd::{
    AgentId, Attack, Circle, CrowdEvent, CrowdId, CrowdInput, Elevation, Kind, Rules, SpawnArea,
    WallRadius, World,
};
use shamble_core::grid::{Grid, Tiling};

pub use crate::commands::*;
use crate::scene::{STRIDE, TICK, kind};

const PIXELS_PER_METRE: f32 = 16.0;

/// A seed selects one run of a scene. Odd seeds simulate in pixels and even seeds in metres.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub u64);

/// Returns the first `default_count` seeds. The variable `SHAMBLE_SEEDS` overrides the count.
pub fn seeds(default_count: u64) -> impl Iterator<Item = Seed> {
    let count =
        std::env::var("SHAMBLE_SEEDS").map_or(default_count, |count| count.parse().unwrap());
    (0..count).map(Seed)
}

/// Returns a kind with the settings of a new `CrowdKind` resource.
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

pub fn sentry(sight_range: f32, wander_speed: f32) -> Kind {
    changed(fighter(5.0), |kind| {
        (kind.sight_range, kind.wander_speed) = (sight_range, wander_speed);
    })
}

/// Returns a kind that does not walk or attack, and has too much health to die in a test.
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
    /// This is the number of world units in one metre.
    pub unit: f32,
    pub seconds: f32,
    /// This holds every event so far, with its time in seconds.
    pub events: Vec<(f32, CrowdId, CrowdEvent)>,
    /// If true, each crowd takes a separate step, as nodes that are updated manually do.
    pub steps_in_turn: bool,
    /// The size of a cell is given in metres.
    pub cell_size: Vec2,
    seed: u64,
    inputs: Vec<CrowdInput>,
}

impl Trial {
    pub fn new(level: impl Into<Option<Grid>>, Seed(seed): Seed) -> Self {
        Self {
            world: World::default(),
            level: level.into(),
            unit: if seed % 2 == 0 { 1.0 } else { PIXELS_PER_METRE },
            seconds: 0.0,
            events: Vec::new(),
            steps_in_turn: false,
            cell_size: Vec2::ONE,
            seed,
            inputs: Vec::new(),
        }
    }

    pub fn add_crowd(&mut self, kinds: &[Kind]) -> CrowdId {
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
                &mut kind.guard_range,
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

    /// Adds a crowd of one kind on `team`, with an agent at each point.
    pub fn add_team(&mut self, team: i64, kind: Kind, points: &[Vec2]) -> (CrowdId, Vec<AgentId>) {
        let crowd = self.add_crowd(&[kind]);
        self.set_rules(crowd, |rules| rules.team = team);
        (crowd, self.spawn(crowd, 0, points))
    }

    /// Gives the crowd the default rules, as modified by `change`.
    pub fn set_rules(&mut self, crowd: CrowdId, change: impl FnOnce(&mut Rules)) {
        self.world
            .set_rules(crowd, changed(Rules::default(), change));
    }

    pub fn set_target(&mut self, crowd: CrowdId, target: impl Into<Option<Vec2>>) {
        let targets = Vec::from_iter(target.into().map(|center| self.circle(center, 0.5)));
        self.input(crowd).targets = CrowdInput::chasing(crowd, &targets).targets;
    }

    pub fn input(&mut self, crowd: CrowdId) -> &mut CrowdInput {
        self.inputs
            .iter_mut()
            .find(|input| input.crowd == crowd)
            .unwrap()
    }

    /// Converts a circle from metres to world units.
    pub fn circle(&self, center: Vec2, radius: f32) -> Circle {
        Circle::new(center * self.unit, radius * self.unit)
    }

    pub fn level(&mut self) -> &mut Grid {
        self.level.as_mut().unwrap()
    }

    pub fn spawn(&mut self, crowd: CrowdId, kind: usize, points: &[Vec2]) -> Vec<AgentId> {
        self.sync_grid();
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
        self.sync_grid();
        let area = SpawnArea::between(from * self.unit, (from + size) * self.unit);
        self.world.spawn_in_area(crowd, count, &area, kind).unwrap()
    }

    pub fn order_route(&mut self, crowd: CrowdId, ids: &[AgentId], waypoints: &[Vec2]) {
        let waypoints = Vec::from_iter(waypoints.iter().map(|&point| point * self.unit));
        self.world.order_route(crowd, ids, &waypoints).unwrap();
    }

    pub fn order_attack_move(&mut self, crowd: CrowdId, ids: &[AgentId], goal: Vec2) {
        self.world
            .order_move(crowd, ids, goal * self.unit, true, false)
            .unwrap();
    }

    pub fn order_formation(
        &mut self,
        crowd: CrowdId,
        ids: &[AgentId],
        slots: &[Vec2],
        facing: Vec2,
    ) {
        self.sync_grid();
        let slots = Vec::from_iter(slots.iter().map(|&slot| slot * self.unit));
        self.world
            .order_formation(crowd, ids, &slots, facing)
            .unwrap();
    }

    pub fn facing(&self, crowd: CrowdId, id: AgentId) -> Vec2 {
        Vec2::from_angle(self.world.agent(crowd, id).unwrap().heading * std::f32::consts::TAU)
    }

    pub fn health(&self, crowd: CrowdId, id: AgentId) -> f32 {
        self.world
            .agent(crowd, id)
            .map_or(0.0, |agent| agent.health)
    }

    pub fn tick(&mut self) {
        self.sync_grid();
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

    /// Runs until `is_done` is true, checking it ten times a second. Returns the seconds that this
    /// took, or infinity if it is still false after `limit` seconds.
    pub fn run_until(&mut self, limit: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> f32 {
        let start = self.seconds;
        while !is_done(self) {
            if self.seconds - start >= limit {
                return f32::INFINITY;
            }
            self.run(0.1);
        }
        self.seconds - start
    }

    pub fn position(&self, crowd: CrowdId, id: AgentId) -> Vec2 {
        self.world.agent(crowd, id).unwrap().position / self.unit
    }

    pub fn positions(&self, crowd: CrowdId, ids: &[AgentId]) -> Vec<Vec2> {
        ids.iter().map(|&id| self.position(crowd, id)).collect()
    }

    pub fn count_where(&self, crowd: CrowdId, matches: impl Fn(Vec2) -> bool) -> usize {
        self.world
            .positions(crowd)
            .filter(|&point| matches(point / self.unit))
            .count()
    }

    /// Despawns the agents whose position matches, and returns how many agents are left.
    pub fn despawn_where(&mut self, crowd: CrowdId, matches: impl Fn(Vec2) -> bool) -> usize {
        let ids = Vec::from_iter(
            self.world
                .ids(crowd)
                .filter(|&id| matches(self.position(crowd, id))),
        );
        ids.into_iter().for_each(|id| self.world.despawn(crowd, id));
        self.world.count(crowd)
    }

    /// Runs for one second, and returns the mean movement per tick as a fraction of `STRIDE`.
    pub fn jitter(&mut self, crowd: CrowdId) -> f32 {
        let ids = Vec::from_iter(self.world.ids(crowd));
        let mut total = 0.0;
        for _ in 0..60 {
            let before = self.positions(crowd, &ids);
            self.tick();
            total += before
                .iter()
                .zip(self.positions(crowd, &ids))
                .map(|(a, b)| a.distance(b))
                .sum::<f32>();
        }
        total / (60.0 * ids.len() as f32 * STRIDE)
    }

    /// Returns the sorted ids from all arrival events so far.
    pub fn arrivals(&self) -> Vec<AgentId> {
        let ids = self.events.iter().flat_map(|(_, _, event)| match event {
            CrowdEvent::Arrived(ids) => ids.clone(),
            _ => Vec::new(),
        });
        changed(ids.collect::<Vec<_>>(), |ids| ids.sort())
    }

    /// Returns the attacker's id for each attack by `crowd` on a target or an enemy.
    pub fn attackers(&self, crowd: CrowdId) -> Vec<AgentId> {
        let events = self.events.iter().filter(|event| event.1 == crowd);
        let ids = events.flat_map(|(.., event)| match event {
            CrowdEvent::Attacked(_, ids) | CrowdEvent::AttackedCrowd(_, ids) => ids.clone(),
            _ => Vec::new(),
        });
        ids.collect()
    }

    /// Returns how many attacks on breakable cells have been reported.
    pub fn attacks_on_walls(&self) -> u32 {
        let counts = self.events.iter().map(|(.., event)| match event {
            CrowdEvent::AttackedCells(cells) => cells.iter().map(|attacks| attacks.hits).sum(),
            _ => 0,
        });
        counts.sum()
    }

    /// Passes the current state of `level` to the world.
    pub fn sync_grid(&mut self) {
        if let Some(level) = &self.level {
            let frame = Affine2::from_scale(self.cell_size * self.unit);
            self.world
                .set_grid(level, Tiling::default(), frame, 0)
                .unwrap();
        }
    }
}
