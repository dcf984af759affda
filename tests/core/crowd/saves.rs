//! A game that is saved and restored goes on bit for bit, and bad bytes change nothing.

use std::path::Path;
use std::{env, fs};

use glam::{Affine2, Vec2, Vec3, ivec2, vec2};
use proptest::prelude::*;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{
    Attack, Circle, CrowdEvent, CrowdId, CrowdInput, Physique, Rules, SpawnArea, WallRadius, World,
};
use shamble_core::grid::Grid;
use shamble_core::save::{SaveError, Subject};

use crate::scene::*;

const CROWDS: usize = 3;

/// The grid's bytes, then each crowd's.
type Save = Vec<Vec<u8>>;

/// Three crowds, two of them after the same player, on a level that a script edits and moves.
struct Game {
    level: Grid,
    shift: Vec2,
    world: World,
    crowds: [CrowdId; CROWDS],
}

impl Game {
    /// With no agents, and its crowds added in the order of `slots`.
    fn empty(slots: [usize; CROWDS], threads: usize) -> Self {
        let (mut world, added) = world::<CROWDS>(None);
        let mut kinds = [kind(0.4, 3.0), kind(1.6, 2.0), kind(0.1, 1.0)];
        (kinds[0].breed.radius_variation, kinds[0].breed.health) = (0.3, 2.0);
        (kinds[0].attack, kinds[1].attack) =
            (Some(Attack::new(2.0, 0.3)), Some(Attack::new(5.0, 0.5)));
        kinds[0].attack.as_mut().unwrap().windup = 0.1;
        (kinds[1].physique, kinds[1].keep_distance) = (Some(Physique::by_area(0.5)), 2.0);
        kinds[1].wall_radius = WallRadius::Body;
        (kinds[2].sight_range, kinds[2].wander_speed, kinds[2].layers) = (3.0, 0.5, 2);
        let (level, shift, crowds) = (Grid::default(), Vec2::ZERO, slots.map(|slot| added[slot]));
        for (index, crowd) in crowds.into_iter().enumerate() {
            let mut rules = Rules::default();
            (rules.team, rules.cost_slows) = (i64::from(index == 2), index == 0);
            rules.allows_partial_path = index == 2;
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

    /// A side over 64 has the flow field take several ticks, so that saves catch it half done.
    fn new(side: i32, agents: usize) -> Self {
        let mut game = Self::empty([0, 1, 2], 1);
        game.level = grid(side, side, |cell| cell.x % 11 < 2 && cell.y % 7 < 4);
        game.level.set_cost(ivec2(5, 5), 2.5).unwrap();
        game.follow_grid();
        let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(side.min(40) as f32));
        for (seed, crowd) in (0..).zip(game.crowds) {
            game.world.set_seed(crowd, seed);
            game.world.spawn_in_area(crowd, agents, &area, 0).unwrap();
        }
        game
    }

    fn follow_grid(&mut self) {
        let frame = Affine2::from_translation(self.shift);
        self.world.set_grid(&self.level, frame, 0).unwrap();
    }

    fn save(&self) -> Save {
        let crowds = self
            .crowds
            .map(|crowd| self.world.save(crowd, Subject::Crowd3d));
        [vec![self.level.save(1.0)], crowds.into()].concat()
    }

    fn load(&mut self, save: &Save, shift: Vec2, order: &[usize]) {
        for &part in order {
            match part.checked_sub(1) {
                None => _ = self.level.load(&save[0]).unwrap(),
                Some(crowd) => (self
                    .world
                    .load(self.crowds[crowd], &save[part], Subject::Crowd3d))
                .unwrap(),
            }
        }
        self.shift = shift;
        self.follow_grid();
    }

    /// Does random things to the game, and returns all that it learned from them.
    fn play(&mut self, seed: u64, moves: usize) -> Vec<String> {
        let mut random = Pcg32::seed_from_u64(seed);
        (0..moves).map(|_| self.make_move(&mut random)).collect()
    }

    fn make_move(&mut self, random: &mut Pcg32) -> String {
        let side = self.level.region().size().x.min(40) as f32;
        let spot = vec2(
            random.random_range(0.0..side),
            random.random_range(0.0..side),
        );
        let (crowd, at) = (
            self.crowds[random.random_range(0..CROWDS)],
            spot + self.shift,
        );
        let (world, circle) = (&mut self.world, Circle::new(at, 3.0));
        let near = world.query_radius(crowd, circle).unwrap();
        let (kind, seconds) = (random.random_range(0..3), random.random_range(0.0..0.3));
        let answer = match random.random_range(0..37) {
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
            6 => format!("{:?}", world.set_tint(crowd, &near, Vec3::X, seconds)),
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
            9 => format!("{:?}", self.level.set_solid(spot.as_ivec2(), kind > 0)),
            10 => format!("{:?}", std::mem::replace(&mut self.shift, spot * 100.0)),
            11 | 12 => self.take_event(crowd),
            13 => self.step(&[random.random_range(0..CROWDS)], spot),
            14 => format!(
                "{:?}",
                world.order_route(crowd, &near, &[at + 1.0, at - 1.0])
            ),
            15 => format!(
                "{:?}",
                world.order_route(crowd, &near, &[self.shift + 30.0])
            ),
            16 => format!(
                "{:?}",
                world.order_chase(crowd, &near, ["doe", "elk", "fox"][kind], circle)
            ),
            17 => format!(
                "{:?}",
                world.move_chased_targets(crowd, |name| (name != "fox").then_some(circle.into()))
            ),
            18 if kind == 0 => format!("{:?}", world.clear_orders(crowd, &near)),
            18 => format!("{:?}", world.order_hold(crowd, &near)),
            19 => format!("{:?}", world.make_noise(crowd, Circle::new(at, 20.0))),
            20 => format!("{:?}", self.level.set_breakable(spot.as_ivec2(), 1.0)),
            21 => format!(
                "{:?}",
                self.level.set_layers(spot.as_ivec2(), kind as u32 + 1)
            ),
            22 => format!(
                "{:?}",
                world.play_clip(crowd, &near, ["", "bow", "nod"][kind], seconds > 0.1)
            ),
            _ => self.step(&[0, 1, 2], spot),
        };
        self.follow_grid();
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

    fn take_event(&mut self, crowd: CrowdId) -> String {
        let event = self.world.next_event(crowd);
        let Some(CrowdEvent::Died(deaths)) = &event else {
            return format!("{event:?}");
        };
        let victims: Vec<_> = deaths
            .iter()
            .map(|death| self.world.agent(crowd, death.id))
            .collect();
        self.world.forget_dead(crowd, deaths);
        format!("{deaths:?} {victims:?}")
    }

    fn step(&mut self, crowds: &[usize], spot: Vec2) -> String {
        let targets = [spot * 0.1 + 4.0, spot].map(|at| [Circle::new(at + self.shift, 0.5)]);
        let input = |&crowd: &usize| CrowdInput::chasing(self.crowds[crowd], &targets[crowd / 2]);
        let inputs: Vec<_> = crowds.iter().map(input).collect();
        format!(
            "{:?}",
            self.world
                .step(TICK * (1.0 + (spot.x % 3.0).floor()), &inputs)
        )
    }
}

/// With the checksum that these bytes ought to have.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let end = bytes.len() - 4;
    let checksum = crc32fast::hash(&bytes[..end]);
    bytes[end..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn load_part(game: &mut Game, part: usize, bytes: &[u8]) -> Result<(), SaveError> {
    match part {
        0 => game.level.load(bytes).map(drop),
        _ => game
            .world
            .load(game.crowds[part - 1], bytes, Subject::Crowd3d),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn a_restored_game_goes_on_bit_for_bit(seed: u64, moves in 0_usize..120, threads in 1_usize..4) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut game = Game::new(110, 300);
        game.play(seed, moves);
        let (save, shift) = (game.save(), game.shift);
        let (told, end) = (game.play(!seed, 80), game.save());

        let (mut slots, mut order) = ([0, 1, 2], [0, 1, 2, 3]);
        slots.shuffle(&mut random);
        for mut other in [game, Game::empty(slots, threads)] {
            order.shuffle(&mut random);
            other.load(&save, shift, &order);
            prop_assert!(other.save() == save, "saved again, it differs");
            prop_assert_eq!(&other.play(!seed, 80), &told);
            prop_assert!(other.save() == end);
        }
    }

    #[test]
    fn crowds_that_are_restored_apart_and_then_brought_together_go_on_alike(seed: u64) {
        let mut game = Game::new(70, 100);
        game.play(seed, 60);
        let (save, mut other) = (game.save(), Game::empty([0, 1, 2], 1));
        other.crowds.iter().for_each(|&crowd| other.world.remove_crowd(crowd));
        other.load(&save, game.shift, &[0]);
        for index in [2, 0, 1] {
            let Game { mut world, crowds, .. } = Game::empty([0, 1, 2], 1);
            let crowd = crowds[index];
            world.load(crowd, &save[index + 1], Subject::Crowd3d).unwrap();
            other.crowds[index] = world.transfer(crowd, &mut other.world);
            other.follow_grid();
        }
        prop_assert_eq!(other.play(!seed, 40), game.play(!seed, 40));
        prop_assert!(other.save() == game.save());
    }

    #[test]
    fn truncated_or_damaged_bytes_are_refused_and_change_nothing(seed: u64, part in 0_usize..=CROWDS) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut game = Game::new(16, 20);
        game.play(seed, 30);
        let old = game.save().swap_remove(part);
        game.play(!seed, 10);
        let before = game.save();
        for round in 0..60 {
            // The header is a small part of the bytes, and most of the cases.
            let at = random.random_range(1..if round % 2 == 0 { 24 } else { old.len() });
            prop_assert_eq!(load_part(&mut game, part, &old[..at]), Err(SaveError::Truncated(at)));
            let mut damaged = old.clone();
            damaged[at] ^= random.random_range(1..=255);
            prop_assert!(load_part(&mut game, part, &damaged).is_err());
            let longer = [&old[..], &old[..at]].concat();
            prop_assert!(matches!(load_part(&mut game, part, &longer), Err(SaveError::Damaged(_))));
        }
        prop_assert!(game.save() == before);
    }

    #[test]
    fn nonsense_under_a_right_checksum_is_refused_or_harmless(seed: u64, part in 0_usize..3) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut game = Game::new(8, 4);
        game.play(seed, 25);
        let (save, shift) = (game.save(), game.shift);
        for _ in 0..150 {
            game.load(&save, shift, &[0, 1, 2, 3]);
            let mut bytes = save[part].clone();
            let at = random.random_range(20..bytes.len());
            let end = (at + random.random_range(1..6)).min(bytes.len());
            bytes[at..end].fill([0, 0x7f, 0xff, random.random()][random.random_range(0..4)]);
            if load_part(&mut game, part, &resealed(bytes)).is_err() {
                prop_assert!(game.save() == save);
            } else if game.world.set_grid(&game.level, Affine2::from_translation(shift), 0).is_ok() {
                (0..3).for_each(|_| _ = game.step(&[0, 1, 2], Vec2::ONE));
                for crowd in game.crowds {
                    prop_assert!(drawn(&mut game.world, crowd).as_flattened().iter().all(|value| value.is_finite()));
                }
            }
        }
    }
}

#[test]
fn foreign_and_newer_bytes_are_named_as_such() {
    let mut game = Game::new(16, 5);
    let save = game.save();
    let mut newer = save[1].clone();
    newer[8] += 1;
    let flat = game.world.save(game.crowds[0], Subject::Crowd2d);
    for (part, bytes, cause) in [
        (1, &[][..], "not a saved state"),
        (0, b"\x89PNG and a long way more of it", "not a saved state"),
        (1, &save[0], "of a grid, not of a 3D crowd"),
        (0, &save[1], "of a 3D crowd, not of a grid"),
        (1, &flat, "of a 2D crowd, not of a 3D crowd"),
        (1, &newer, "format 2, from a newer Shamble"),
    ] {
        let error = load_part(&mut game, part, bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(game.save() == save);
}

#[test]
fn saving_changes_nothing() {
    let [mut saved, mut unsaved] = [(); 2].map(|()| Game::new(70, 100));
    for seed in 0..40 {
        saved.save();
        assert_eq!(saved.play(seed, 2), unsaved.play(seed, 2));
    }
}

#[test]
fn loading_one_crowd_leaves_the_others_as_they_are() {
    let mut game = Game::new(70, 100);
    let old = game.save();
    game.play(1, 60);
    let others = |game: &Game| [1, 2].map(|index| outlines(&game.world, game.crowds[index]));
    let before = others(&game);
    load_part(&mut game, 1, &old[1]).unwrap();
    game.follow_grid();
    assert_eq!(game.world.count(game.crowds[0]), 100);
    assert_eq!(others(&game), before);
}

/// A format's samples are written once, by the code that introduces it, and then never change.
#[test]
fn the_sample_of_every_format_loads_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crowd/saved_states");
    let files = |version: &Path| {
        ["grid", "crowd0", "crowd1", "crowd2"].map(|name| version.join(name).with_extension("bin"))
    };
    let facts = |game: &mut Game| {
        let agents = game.crowds.map(|crowd| {
            Vec::from_iter(game.world.ids(crowd).map(|id| {
                let agent = game.world.agent(crowd, id).unwrap();
                format!(
                    "{} {} {} {} {}\n",
                    i64::from(id),
                    agent.kind,
                    agent.position,
                    agent.radius,
                    agent.health
                )
            }))
            .concat()
        });
        shamble_core::text::write(&game.level) + &agents.join("\n")
    };
    let mut game = Game::new(20, 20);
    game.play(3, 50);
    let current = folder.join(game.save()[0][8].to_string());
    if env::var_os("SHAMBLE_RECORD").is_some() && !current.exists() {
        game.shift = Vec2::ZERO;
        game.follow_grid();
        fs::create_dir_all(&current).unwrap();
        (files(&current).iter().zip(game.save()))
            .for_each(|(file, bytes)| fs::write(file, bytes).unwrap());
        fs::write(current.join("contents.txt"), facts(&mut game)).unwrap();
    }
    assert!(current.exists(), "record a sample of the present format");
    for version in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let save: Save = files(&version).map(|file| fs::read(file).unwrap()).into();
        let mut game = Game::empty([0, 1, 2], 1);
        game.load(&save, Vec2::ZERO, &[0, 1, 2, 3]);
        assert_eq!(
            facts(&mut game),
            fs::read_to_string(version.join("contents.txt")).unwrap()
        );
        assert!(
            version != current || game.save() == save,
            "the format changed under its version"
        );
        game.play(4, 40);
    }
}
