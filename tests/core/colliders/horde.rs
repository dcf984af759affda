//! Runs a crowd on a level whose cells are one unit wide.

use glam::{Affine2, Vec3, Vec3Swizzles, vec3};
use shamble_core::crowd::{
    AgentId, Attack, Circle, Command, CrowdEvent, CrowdId, CrowdInput, Kind, Label, Raised, Rules,
    WallRadius, World, WorldGrid,
};
use shamble_core::grid::{Grid, Tiling};

pub const TICK: f32 = 1.0 / 60.0;

pub struct Horde {
    pub world: World,
    pub crowd: CrowdId,
    pub grid: Grid,
    pub target: Vec3,
    pub ids: Vec<AgentId>,
    pub events: Vec<CrowdEvent>,
}

pub fn raised(point: Vec3) -> Raised<glam::Vec2> {
    Raised {
        flat: point.xz(),
        height: Some(point.y),
    }
}

/// Returns the first `count` seeds. The variable `SHAMBLE_SEEDS` multiplies their number.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("SHAMBLE_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

impl Horde {
    /// The agents walk six radii in a second.
    pub fn new(grid: Grid, radius: f32, positions: &[Vec3], target: Vec3) -> Self {
        let mut world = World::default();
        world
            .set_grid(&grid, Tiling::default(), Affine2::IDENTITY, 0)
            .unwrap();
        let crowd = world.add_crowd();
        let kind = Kind {
            radius,
            speed: 6.0 * radius,
            wall_radius: WallRadius::Body,
            attack: Some(Attack::new(radius, 0.5)),
            ..Kind::default()
        };
        let rules = Rules {
            uses_height: true,
            ..Rules::default()
        };
        let spawn = Command::Spawn {
            positions: positions.iter().copied().map(raised).collect(),
            kind: 0,
        };
        let commands = [
            Command::SetThreadCount(1),
            Command::SetKinds(vec![kind]),
            Command::SetRules(rules),
            spawn,
        ];
        let ids = commands
            .into_iter()
            .flat_map(|command| world.apply(crowd, command).unwrap())
            .collect();
        Self {
            world,
            crowd,
            grid,
            target,
            ids,
            events: Vec::new(),
        }
    }

    pub fn tick(&mut self) {
        (self
            .world
            .set_grid(&self.grid, Tiling::default(), Affine2::IDENTITY, 0))
        .unwrap();
        let target = Raised {
            flat: Circle::new(self.target.xz(), 0.1),
            height: Some(self.target.y),
        };
        let input = CrowdInput {
            crowd: self.crowd,
            targets: vec![target],
            ..CrowdInput::default()
        };
        self.world.step(TICK, &[input]).unwrap();
        while let Some((_, event)) = self.world.next_event() {
            self.events.push(event);
        }
    }

    /// Returns where the agents' feet are, in the order of `ids`.
    pub fn feet(&self) -> Vec<Vec3> {
        let agents = self
            .ids
            .iter()
            .map(|&id| self.world.agent(self.crowd, id).unwrap());
        let height = |position, sheet| self.world.ground_height(self.crowd, position, sheet);
        agents
            .map(|agent| {
                vec3(
                    agent.position.x,
                    height(agent.position, agent.sheet),
                    agent.position.y,
                )
            })
            .collect()
    }

    /// Removes each agent that comes within `distance` of the target, and returns where the others
    /// are after `seconds`. It calls `check` with each move of each agent.
    pub fn stragglers(
        &mut self,
        seconds: f32,
        distance: f32,
        mut check: impl FnMut(Vec3, Vec3),
    ) -> Vec<Vec3> {
        for _ in 0..(seconds / TICK) as usize {
            let before = self.feet();
            self.tick();
            let after = self.feet();
            before
                .into_iter()
                .zip(&after)
                .for_each(|(from, &to)| check(from, to));
            for index in (0..after.len())
                .rev()
                .filter(|&index| after[index].distance(self.target) < distance)
            {
                self.world
                    .apply(self.crowd, Command::Despawn(self.ids.remove(index)))
                    .unwrap();
            }
            if self.ids.is_empty() {
                break;
            }
        }

        self.feet()
    }

    pub fn save(&self) -> Vec<u8> {
        let grid = WorldGrid {
            cells: &self.grid,
            tiling: Tiling::default(),
            cell_size: 1.0,
        };
        self.world.save(Some(grid), vec![self.member()])
    }

    pub fn load(&mut self, bytes: &[u8]) {
        let mut members = [self.member()];
        self.world
            .load(
                bytes,
                Some((&mut self.grid, Tiling::default())),
                &mut members,
            )
            .unwrap();
        self.crowd = members[0].0;
    }

    fn member(&self) -> (CrowdId, Label) {
        (
            self.crowd,
            Label {
                kinds: vec![Default::default()],
                ..Label::default()
            },
        )
    }
}
