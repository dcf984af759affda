//! A game of random actions, which the tests of saves and of co-op play.

use glam::{Affine2, Vec2, Vec3, ivec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{
    Attack, Circle, CrowdEvent, CrowdId, CrowdInput, Label, Rules, SpawnArea, WallRadius, World,
    WorldGrid,
};
use shamble_core::grid::{Grid, Tiling};
use shamble_core::save::SaveError;

use crate::scene::*;

pub const CROWDS: usize = 3;
/// A saved part is chosen by index: 0 is the grid, 1 to `CROWDS` are the crowds, and this index is
/// the whole world.
pub const WORLD: usize = CROWDS + 1;

/// A game has three crowds on a level that random actions edit and move. Two of the crowds chase
/// the same target.
pub struct Game {
    pub level: Grid,
    pub shift: Vec2,
    pub world: World,
    pub crowds: [CrowdId; CROWDS],
}

impl Game {
    /// Returns a game without agents. `slots` gives the order in which its crowds are added.
    pub fn empty(slots: [usize; CROWDS], threads: usize) -> Self {
        let (mut world, added) = world::<CROWDS>(None);
        let mut kinds = [kind(0.4, 3.0), kind(1.6, 2.0), kind(0.1, 1.0)];
        (kinds[0].radius_variation, kinds[0].health) = (0.3, 2.0);
        (kinds[0].attack, kinds[1].attack) =
            (Some(Attack::new(2.0, 0.3)), Some(Attack::new(5.0, 0.5)));
        kinds[0].attack.as_mut().unwrap().windup = 0.1;
        (kinds[1].unit_radius, kinds[1].keep_distance) = (0.5, 2.0);
        kinds[1].wall_radius = WallRadius::Body;
        (kinds[2].sight_range, kinds[2].wander_speed, kinds[2].layers) = (3.0, 0.5, 2);
        let (level, shift, crowds) = (Grid::default(), Vec2::ZERO, slots.map(|slot| added[slot]));
        for (index, crowd) in crowds.into_iter().enumerate() {
            let rules = Rules {
                team: i64::from(index == 2),
                cost_slows: index == 0,
                allows_partial_path: index == 2,
                ..Rules::default()
            };
            world.set_kinds(crowd, &kinds).unwrap();
            world.set_rules(crowd, rules);
            world.set_thread_count(crowd, threads);
        }
        Self {
            level,
            shift,
            world,
            crowds,
        }
    }

    /// With a side of more than 64 cells a flow field takes several ticks to build, so a save can
    /// contain an unfinished field.
    pub fn new(side: i32, agents: usize) -> Self {
        let mut game = Self::empty([0, 1, 2], 1);
        game.level = grid(side, side, |cell| cell.x % 11 < 2 && cell.y % 7 < 4);
        game.level.set_cost(ivec2(5, 5), 2.5).unwrap();
        game.sync_grid();
        let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(side.min(40) as f32));
        for (seed, crowd) in (0..).zip(game.crowds) {
            game.world.set_seed(crowd, seed);
            game.world.spawn_in_area(crowd, agents, &area, 0).unwrap();
        }
        game
    }

    pub fn sync_grid(&mut self) {
        let frame = Affine2::from_translation(self.shift);
        self.world
            .set_grid(&self.level, Tiling::default(), frame, 0)
            .unwrap();
    }

    pub fn save(&self) -> Vec<u8> {
        self.world
            .save(Some(world_grid(&self.level)), members(&self.crowds))
    }

    pub fn checksum(&mut self) -> u32 {
        self.world.checksum(Some(world_grid(&self.level)))
    }

    pub fn save_part(&self, part: usize) -> Vec<u8> {
        match part {
            0 => self.level.save(1.0),
            WORLD => self.save(),
            _ => self.world.save_crowd(self.crowds[part - 1], label("")),
        }
    }

    pub fn load_part(&mut self, part: usize, bytes: &[u8]) -> Result<(), SaveError> {
        match part {
            0 => Grid::read(bytes).map(|(grid, _)| self.level.assign(grid)),
            WORLD => self.load_as(bytes, members(&self.crowds)),
            _ => (self.world).load_crowd(self.crowds[part - 1], bytes, &mut label("")),
        }
    }

    pub fn load_as(
        &mut self,
        bytes: &[u8],
        mut members: Vec<(CrowdId, Label)>,
    ) -> Result<(), SaveError> {
        self.world.load(
            bytes,
            Some((&mut self.level, Tiling::default())),
            &mut members,
        )?;
        self.crowds = std::array::from_fn(|index| members[index].0);
        Ok(())
    }

    /// Returns everything that the getters report about the agents.
    pub fn agents(&self) -> Vec<String> {
        let facts = |crowd| {
            let world = &self.world;
            let facts = |id| {
                (
                    id,
                    world.agent(crowd, id),
                    world.agent_state(crowd, id),
                    world.agent_distance(crowd, id),
                )
            };
            format!("{:?}", Vec::from_iter(world.ids(crowd).map(facts)))
        };
        self.crowds.map(facts).into()
    }

    /// Builds a wall on top of an agent, without passing the changed grid to the world.
    pub fn build_wall_on_an_agent(&mut self, seed: u64) {
        let positions = self.world.positions(self.crowds[0]);
        if let Some(position) = positions.take(1 + seed as usize % 50).last() {
            _ = self
                .level
                .set_solid((position - self.shift).as_ivec2(), true);
        }
    }

    /// Applies random actions to the game, and returns a log of their results.
    pub fn play(&mut self, seed: u64, actions: usize) -> Vec<String> {
        let mut random = Pcg32::seed_from_u64(seed);
        (0..actions)
            .map(|_| self.random_action(&mut random))
            .collect()
    }

    pub fn random_action(&mut self, random: &mut Pcg32) -> String {
        let side = self.level.region().size().x.min(40) as f32;
        let point = vec2(
            random.random_range(0.0..side),
            random.random_range(0.0..side),
        );
        let (crowd, at) = (
            self.crowds[random.random_range(0..CROWDS)],
            point + self.shift,
        );
        let (world, circle) = (&mut self.world, Circle::new(at, 3.0));
        let near = world.query_radius(crowd, circle).unwrap();
        let (kind, seconds) = (random.random_range(0..3), random.random_range(0.0..0.3));
        let answer = match random.random_range(0..48) {
            0 => format!("{:?}", world.spawn(crowd, &[at; 12], 0)),
            1 => format!(
                "{:?}",
                world.spawn_in_area(crowd, 5, &SpawnArea::between(at, at + 9.0), kind)
            ),
            2 | 3 => format!("{:?}", world.damage_radius(crowd, circle, 1.2)),
            4 => format!("{:?}", world.knock_back_radius(crowd, circle, 9.0)),
            5 => format!(
                "{:?}",
                world.set_speed_scale(crowd, &near, kind as f32 * 4.0, seconds)
            ),
            6 => format!(
                "{:?}",
                world.set_tint(crowd, &near, Vec3::X.extend(1.0), seconds)
            ),
            7 => format!(
                "{:?}",
                near.first()
                    .map(|&id| world.set_position(crowd, id, self.shift + 8.0))
            ),
            8 => format!(
                "{:?}",
                (
                    world.raycast(crowd, at, self.shift, 4),
                    world.nearest(crowd, at, 50.0)
                )
            ),
            9 => format!("{:?}", self.level.set_solid(point.as_ivec2(), kind > 0)),
            10 => format!("{:?}", std::mem::replace(&mut self.shift, point * 100.0)),
            11 | 12 => self.take_event(),
            13 => self.step(&[random.random_range(0..CROWDS)], point),
            14 => format!(
                "{:?}",
                world.order_route(crowd, &near, &[at + 1.0, at - 1.0])
            ),
            15 => format!(
                "{:?}",
                world.order_route(crowd, &near, &[self.shift + 30.0])
            ),
            16 => format!("{:?}", world.order_chase(crowd, &near, kind as u32, circle)),
            17 => format!("{:?}", world.set_enabled(crowd, kind > 0)),
            18 if kind == 0 => format!("{:?}", world.clear_orders(crowd, &near)),
            18 => format!("{:?}", world.order_hold(crowd, &near)),
            19 => format!("{:?}", world.make_noise(crowd, Circle::new(at, 20.0))),
            20 => format!(
                "{:?}",
                self.level
                    .set_breakable(point.as_ivec2(), 1.0, [None, Some(0), Some(1)][kind])
            ),
            21 => format!(
                "{:?}",
                self.level.set_layers(point.as_ivec2(), kind as u32 + 1)
            ),
            22 => format!(
                "{:?}",
                world.play_clip(crowd, &near, ["", "bow", "nod"][kind], seconds > 0.1)
            ),
            23 => format!(
                "{:?}",
                world.order_move(
                    crowd,
                    &near,
                    self.shift + point.perp().abs(),
                    kind > 0,
                    kind != 1
                )
            ),
            24 => {
                let slots = Vec::from_iter(
                    (0..near.len()).map(|index| at + vec2(index as f32 % 5.0, index as f32 * 0.25)),
                );
                format!("{:?}", world.order_formation(crowd, &near, &slots, point))
            }
            25 => {
                let enemy = world
                    .ids(self.crowds[kind])
                    .next()
                    .map(|id| (self.crowds[kind], id));
                format!(
                    "{:?}",
                    enemy.map(|enemy| world.order_attack(crowd, &near, enemy))
                )
            }
            26 => format!(
                "{:?}",
                world.set_velocities(crowd, &near, &vec![point - 20.0; near.len()], seconds)
            ),
            27 => format!(
                "{:?}",
                world.set_team(crowd, &near[..near.len() / 2], kind as i64)
            ),
            28 => format!(
                "{:?}",
                world.order_patrol(crowd, &near, &[at + 3.0, at - 3.0])
            ),
            _ => self.step(&[0, 1, 2], point),
        };
        self.sync_grid();
        let states: Vec<_> = near
            .iter()
            .map(|&id| {
                (
                    self.world.agent(crowd, id),
                    self.world.agent_state(crowd, id),
                )
            })
            .collect();
        format!("{near:?} {answer} {states:?}")
    }

    pub fn take_event(&mut self) -> String {
        let event = self.world.next_event();
        let Some(&(crowd, CrowdEvent::Died(ref deaths))) = event.as_ref() else {
            return format!("{event:?}");
        };
        let victims: Vec<_> = deaths
            .iter()
            .map(|death| self.world.agent(crowd, death.id))
            .collect();
        self.world.forget_dead(crowd, deaths);
        format!("{deaths:?} {victims:?}")
    }

    pub fn step(&mut self, crowds: &[usize], point: Vec2) -> String {
        let targets = [point * 0.1 + 4.0, point].map(|at| [Circle::new(at + self.shift, 0.5)]);
        let mut inputs = Vec::new();
        for &crowd in crowds
            .iter()
            .filter(|&&crowd| self.world.is_enabled(self.crowds[crowd]))
        {
            inputs.push(CrowdInput {
                chased: vec![
                    (0, Some(targets[1][0].into())),
                    (1 + point.y as u32 % 9, None),
                ],
                ..CrowdInput::chasing(self.crowds[crowd], &targets[crowd / 2])
            });
        }
        format!(
            "{:?}",
            self.world
                .step(TICK * (1.0 + (point.x % 3.0).floor()), &inputs)
        )
    }
}

pub fn world_grid(cells: &Grid) -> WorldGrid<'_> {
    WorldGrid {
        cells,
        tiling: Tiling::default(),
        cell_size: 1.0,
    }
}
