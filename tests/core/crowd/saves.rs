//! A restored game must continue bit for bit, and loading invalid bytes must change nothing.

use std::path::{Path, PathBuf};
use std::{env, fs};

use glam::{Affine2, Vec2, ivec2};
use proptest::prelude::*;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{KindLabel, Label};
use shamble_core::grid::Tiling;
use shamble_core::save::SaveError;

use crate::random_game::{Game, WORLD};
use crate::scene::*;
use crate::wire::with_checksum;

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..fixed_cases(48) })]

    #[test]
    fn a_restored_world_continues_bit_for_bit(
        seed: u64,
        actions in 0_usize..120,
        threads in 1_usize..4
    ) {
        let mut game = Game::new(110, 300);
        game.play(seed, actions);
        if seed % 2 == 0 {
            game.build_wall_on_an_agent(seed);
        }
        let (save, shift, checksum) = (game.save(), game.shift, game.checksum());
        let (log, end) = (game.play(!seed, 80), game.save());
        prop_assert_ne!(game.checksum(), checksum);

        let mut slots = [0, 1, 2];
        slots.shuffle(&mut Pcg32::seed_from_u64(seed));
        for mut other in [game, Game::empty(slots, threads)] {
            other.load_part(WORLD, &save).unwrap();
            other.shift = shift;
            prop_assert!(other.save() == save, "the second save differs");
            prop_assert_eq!(other.checksum(), checksum);
            prop_assert_eq!(&other.play(!seed, 80), &log);
            prop_assert!(other.save() == end);
        }
    }

    #[test]
    fn parts_loaded_in_any_order_restore_everything_that_the_getters_report(seed: u64) {
        let mut game = Game::new(70, 100);
        game.play(seed, 60);
        let (agents, shift) = (game.agents(), game.shift);
        let mut parts = Vec::from_iter((0..WORLD).map(|part| (part, game.save_part(part))));
        game.play(!seed, 30);
        for mut other in [game, Game::empty([2, 0, 1], 1)] {
            parts.shuffle(&mut Pcg32::seed_from_u64(seed));
            parts
                .iter()
                .for_each(|(part, bytes)| other.load_part(*part, bytes).unwrap());
            other.shift = shift;
            other.sync_grid();
            prop_assert_eq!(&other.agents(), &agents);
            other.play(seed, 20);
        }
    }

    #[test]
    fn truncated_or_damaged_bytes_are_refused_and_change_nothing(
        seed: u64,
        part in 0_usize..=WORLD
    ) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut game = Game::new(16, 20);
        game.play(seed, 30);
        let old = game.save_part(part);
        game.play(!seed, 10);
        let before = game.save();
        for round in 0..60 {
            // The header is short but has most of the error cases, so half of the rounds aim at it.
            let at = random.random_range(1..if round % 2 == 0 { 24 } else { old.len() });
            prop_assert_eq!(
                game.load_part(part, &old[..at]),
                Err(SaveError::Truncated(at))
            );
            let mut damaged = old.clone();
            damaged[at] ^= random.random_range(1..=255);
            prop_assert!(game.load_part(part, &damaged).is_err());
            let longer = [&old[..], &old[..at]].concat();
            prop_assert!(matches!(
                game.load_part(part, &longer),
                Err(SaveError::Damaged(_))
            ));
        }
        prop_assert!(game.save() == before);
    }

    #[test]
    fn corrupt_data_with_a_valid_checksum_is_refused_or_harmless(seed: u64, source in 0_usize..6) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut game = Game::new(8, 4);
        game.play(seed, 25);
        let (part, valid) = match source {
            0 | 1 => (source, fs::read(sample(1, PARTS[source])).unwrap()),
            2 | 3 => (source - 2, game.save_part(source - 2)),
            _ => (WORLD, game.save()),
        };
        let save = game.save();
        for round in 0..200 {
            game.load_part(WORLD, &save).unwrap();
            let mut bytes = valid.clone();
            // Flow fields come last and are most of the bytes, so half of the rounds change only
            // the start.
            let at = random.random_range(20..bytes.len().min([6000, usize::MAX][round % 2]));
            let end = (at + random.random_range(1..5)).min(bytes.len());
            bytes[at..end].fill([0, 0x7f, 0xff, random.random()][random.random_range(0..4)]);
            if game.load_part(part, &with_checksum(bytes)).is_err() {
                prop_assert!(game.save() == save);
            } else if game
                .world
                .set_grid(
                    &game.level,
                    Tiling::default(),
                    Affine2::from_translation(game.shift),
                    0,
                )
                .is_ok()
            {
                (0..3).for_each(|_| _ = game.step(&[0, 1, 2], Vec2::ONE));
                for crowd in game.crowds {
                    prop_assert!(
                        draw_3d(&mut game.world, crowd)
                            .as_flattened()
                            .iter()
                            .all(|value| value.is_finite())
                    );
                }
            }
        }
    }
}

#[test]
fn a_save_of_the_wrong_type_or_a_newer_format_is_refused_with_the_reason() {
    let mut game = Game::new(16, 5);
    let (save, grid, crowd) = (game.save(), game.save_part(0), game.save_part(1));
    let mut newer = save.clone();
    newer[8] += 1;
    let flat = game.world.save_crowd(game.crowds[0], Label::default());
    let gridless = game.world.save(None, members(&game.crowds));
    for (part, bytes, cause) in [
        (1, &[][..], "not a saved state"),
        (0, b"\x89PNG and a long way more of it", "not a saved state"),
        (1, &grid, "of a grid, not of a 3D crowd"),
        (WORLD, &crowd, "of a 3D crowd, not of a crowd world"),
        (1, &flat, "of a 2D crowd, not of a 3D crowd"),
        (WORLD, &newer, "format 3, from a newer Shamble"),
        (
            WORLD,
            &renamed(&save, "throttle", "altitude"),
            "does not know `altitude`",
        ),
        (WORLD, &renamed(&save, "windups", "weapons"), "weapons`"),
        (WORLD, &gridless, "it has no grid"),
    ] {
        let error = game.load_part(part, bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(game.save() == save);
}

/// Returns the save with its first field called `old` renamed to `new`, which must have the same
/// length.
fn renamed(save: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut bytes = save.to_vec();
    let at = bytes
        .windows(old.len())
        .position(|name| name == old.as_bytes())
        .unwrap();
    bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
    with_checksum(bytes)
}

#[test]
fn a_save_from_before_a_column_was_added_loads_without_it() {
    let mut game = Game::new(16, 5);
    game.play(1, 30);
    let (mut save, agents) = (game.save(), game.agents());
    let mut content = rmpv::decode::read_value(&mut &save[20..]).unwrap();
    let state = entry(&mut content, "state");
    let rmpv::Value::Map(columns) = entry(state, "bodies") else {
        panic!()
    };
    columns.retain(|(name, _)| name.as_str() != Some("turned"));
    let full_length = save.len();
    save.truncate(20);
    rmpv::encode::write_value(&mut save, &content).unwrap();
    save.extend([0; 4]);
    let length = save.len();
    save[12..20].copy_from_slice(&(length as u64).to_le_bytes());

    assert!(length < full_length);
    game.load_part(WORLD, &with_checksum(save)).unwrap();
    assert_eq!(game.agents(), agents);
}

fn entry<'a>(map: &'a mut rmpv::Value, name: &str) -> &'a mut rmpv::Value {
    let rmpv::Value::Map(entries) = map else {
        panic!()
    };
    &mut entries
        .iter_mut()
        .find(|(key, _)| key.as_str() == Some(name))
        .unwrap()
        .1
}

#[test]
fn saving_changes_nothing() {
    let [mut saved, mut unsaved] = [(); 2].map(|()| Game::new(70, 100));
    for seed in 0..40 {
        saved.build_wall_on_an_agent(seed);
        saved.save();
        unsaved.build_wall_on_an_agent(seed);
        assert_eq!(saved.play(seed, 2), unsaved.play(seed, 2));
    }
    assert_eq!(saved.checksum(), unsaved.checksum());
}

#[test]
fn the_checksum_covers_the_grid_and_every_agent() {
    let mut game = Game::new(20, 20);
    let (crowd, mut seen) = (game.crowds[2], vec![game.checksum()]);
    let id = game.world.ids(crowd).next().unwrap();
    for change in 0..5 {
        match change {
            0 => game.level.set_height(ivec2(3, 3), 0.5).unwrap(),
            1 => game.level.add_link(ivec2(3, 3), ivec2(9, 9), 1.0).unwrap(),
            2 => game.world.set_health(crowd, id, 0.5).unwrap(),
            3 => game.world.order_hold(crowd, &[id]),
            _ => game.world.set_seed(crowd, 99),
        }
        assert!(!seen.contains(&game.checksum()), "change {change}");
        seen.push(game.checksum());
    }
}

#[test]
fn loading_one_crowd_leaves_the_others_as_they_are() {
    let mut game = Game::new(70, 100);
    let old = game.save_part(1);
    game.play(1, 60);
    let others = |game: &Game| [1, 2].map(|index| bodies_of(&game.world, game.crowds[index]));
    let before = others(&game);
    game.load_part(1, &old).unwrap();
    game.sync_grid();
    assert_eq!(game.world.count(game.crowds[0]), 100);
    assert_eq!(others(&game), before);
}

#[test]
fn a_missing_crowd_is_an_error_and_one_that_was_not_saved_becomes_empty() {
    let mut game = Game::new(16, 5);
    let (full, mut renamed) = (game.save(), members(&game.crowds));
    renamed[1].1.name = "new".into();
    let error = game
        .load_as(&full, renamed.clone())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("the 3D crowd \"1\" is missing") && game.save() == full,
        "{error}"
    );

    game.world.clear(game.crowds[1]);
    let without_agents = game.save();
    game.load_part(WORLD, &full).unwrap();
    game.load_as(&without_agents, renamed).unwrap();
    assert_eq!(game.crowds.map(|crowd| game.world.count(crowd)), [5, 0, 5]);
    game.play(0, 30);
}

#[test]
fn kinds_are_matched_by_path_or_name_and_otherwise_by_index() {
    let labelled = |kinds: &[(&str, &str)]| {
        let kinds = kinds.iter().map(|&(path, name)| KindLabel {
            path: path.into(),
            name: name.into(),
        });
        Label {
            kinds: kinds.collect(),
            ..label("Horde")
        }
    };
    let (mut world, [crowd]) = world(None);
    world.set_kinds(crowd, &[kind(0.5, 3.0); 4]).unwrap();
    let ids = [0, 1, 2].map(|kind| world.spawn(crowd, &[Vec2::X * kind as f32], kind).unwrap()[0]);
    let (plain, bat, rat) = (("", ""), ("bat.tres", ""), ("", "Rat"));
    let save = world.save_crowd(crowd, labelled(&[plain, bat, rat, ("", "Unused")]));
    for (kinds, expected) in [
        (&[plain, bat, rat][..], Ok([0, 1, 2])),
        (&[plain, ("rat.tres", "Rat"), plain, bat], Ok([0, 3, 1])),
        (
            &[plain, rat],
            Err("kind 1 (\"bat.tres\") of the 3D crowd \"Horde\" is missing"),
        ),
        (&[plain, bat, plain], Err("kind 2 (\"Rat\")")),
    ] {
        let outcome = world.load_crowd(crowd, &save, &mut labelled(kinds));
        match expected {
            Ok(kinds) => assert_eq!(
                outcome.map(|()| ids.map(|id| world.agent(crowd, id).unwrap().kind)),
                Ok(kinds)
            ),
            Err(cause) => assert!(outcome.unwrap_err().to_string().contains(cause), "{cause}"),
        }
    }
}

const PARTS: [&str; 5] = [
    "grid.bin",
    "crowd0.bin",
    "crowd1.bin",
    "crowd2.bin",
    "world.bin",
];

fn sample(format: u8, file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("crowd/saved_states/{format}/{file}"))
}

fn contents(game: &Game) -> String {
    let agents = game.crowds.map(|crowd| {
        let lines = game.world.ids(crowd).map(|id| {
            let agent = game.world.agent(crowd, id).unwrap();
            let (id, kind, position) = (i64::from(id), agent.kind, agent.position);
            format!("{id} {kind} {position} {} {}\n", agent.radius, agent.health)
        });
        lines.collect::<String>()
    });
    shamble_core::grid::text::write(&game.level) + &agents.join("\n")
}

/// The samples of a format are written once and never change. They fail to load if a saved field is
/// renamed or removed.
#[test]
fn the_sample_of_every_format_loads_completely() {
    let mut game = Game::new(20, 20);
    let latest = game.save()[8];
    if env::var_os("SHAMBLE_RECORD").is_some() && !sample(latest, "").exists() {
        game.play(3, 150);
        game.shift = Vec2::ZERO;
        game.sync_grid();
        fs::create_dir_all(sample(latest, "")).unwrap();
        for (part, file) in PARTS.into_iter().enumerate() {
            fs::write(sample(latest, file), game.save_part(part)).unwrap();
        }
        fs::write(sample(latest, "contents.txt"), contents(&game)).unwrap();
    }
    for format in 1..=latest {
        let ways = [0..WORLD, WORLD..WORLD + 1];
        for parts in ways.into_iter().take(if format == 1 { 1 } else { 2 }) {
            let mut game = Game::empty([0, 1, 2], 1);
            for part in parts {
                game.load_part(part, &fs::read(sample(format, PARTS[part])).unwrap())
                    .unwrap();
            }
            game.sync_grid();
            assert_eq!(
                contents(&game),
                fs::read_to_string(sample(format, "contents.txt")).unwrap()
            );
            game.play(4, 40);
        }
    }
}
