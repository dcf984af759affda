//! These tests check that agents behave the same on cells from a quarter of an agent's width to ten
//! times its width, both in metres and in pixels.

use glam::{IVec2, Vec2, vec2};
use shamble_core::crowd::{AgentState, Blast, CrowdEvent, CrowdId, SpawnArea};

use crate::scene::{grid, spiral};
use crate::trial::*;

/// These are the cell sizes to test, in metres. An agent is one metre wide.
const CELL_SIDES: [f32; 6] = [0.25, 0.5, 1.0, 2.5, 5.0, 10.0];
/// Each character of a map stands for a square block this many metres wide.
const BLOCK: f32 = 10.0;

/// Runs `test` on `map` at every scale. In the map, `#` is a wall and `B` is a breakable wall.
fn at_every_scale(map: &str, test: impl Fn(Trial)) {
    for side in CELL_SIDES {
        for seed in seeds(2) {
            println!("cells of {side} m, {seed:?}");
            test(trial_on(map, BLOCK, side, seed));
        }
    }
}

fn trial_on(map: &str, block: f32, side: f32, seed: Seed) -> Trial {
    let rows = Vec::from_iter(map.split_whitespace().map(str::as_bytes));
    let cells = (block / side) as i32;
    let at = |cell: IVec2| rows[(cell.y / cells) as usize][(cell.x / cells) as usize];
    let (width, height) = (rows[0].len() as i32 * cells, rows.len() as i32 * cells);
    let mut level = grid(width, height, |cell| at(cell) != b'.');
    for cell in level.region().cells().filter(|&cell| at(cell) == b'B') {
        level.set_breakable(cell, 2.0, None).unwrap();
    }
    let mut trial = Trial::new(level, seed);
    trial.cell_size = Vec2::splat(side);
    trial
}

fn count_in_walls(trial: &Trial, crowd: CrowdId) -> usize {
    let level = trial.level.as_ref().unwrap();
    trial.count_where(crowd, |at| {
        level.is_solid((at / trial.cell_size).floor().as_ivec2())
    })
}

/// Returns points at the corners, along the sides and inside the block that begins at `corner`.
fn points_in_block(corner: Vec2) -> impl Iterator<Item = Vec2> {
    let fractions = [0.01, 0.3, 0.4999, 0.99];
    (0..16).map(move |index| corner + vec2(fractions[index % 4], fractions[index / 4]) * BLOCK)
}

#[test]
fn a_target_is_reached_anywhere_in_an_alcove() {
    at_every_scale("#.# ... #..", |mut trial| {
        let crowd = trial.add_crowd(&[soldier()]);
        let id = trial.spawn(crowd, 0, &[vec2(1.0, 15.0)])[0];
        for (point, start) in
            points_in_block(vec2(10.0, 0.0)).zip([vec2(8.0, 15.0), vec2(22.0, 21.0)].iter().cycle())
        {
            trial
                .world
                .set_position(crowd, id, *start * trial.unit)
                .unwrap();
            trial.set_target(crowd, point);
            let time = trial.run_until(15.0, |trial| {
                trial.position(crowd, id).distance(point) < 1.5
            });
            assert!(
                time.is_finite(),
                "{point} from {}",
                trial.position(crowd, id)
            );
        }
    });
}

#[test]
fn an_order_to_any_point_ends_in_one_arrival_there() {
    at_every_scale("#.# ... #..", |mut trial| {
        let crowd = trial.add_crowd(&[soldier()]);
        let ids = trial.spawn(crowd, 0, &[vec2(8.0, 15.0)]);
        for point in points_in_block(vec2(10.0, 0.0)) {
            trial
                .world
                .set_position(crowd, ids[0], vec2(8.0, 15.0) * trial.unit)
                .unwrap();
            trial.events.clear();
            trial.order_route(crowd, &ids, &[point]);
            trial.run_until(15.0, |trial| !trial.arrivals().is_empty());
            assert_eq!(
                trial.arrivals(),
                ids,
                "{point} from {}",
                trial.position(crowd, ids[0])
            );
            assert!(
                trial.position(crowd, ids[0]).distance(point) < 1.0,
                "{point}"
            );
        }
    });
}

#[test]
fn a_crowd_takes_bends_that_are_eight_bodies_wide_at_least_three_abreast() {
    let map = "...... ...... #####. ...... .##### ...... ......";
    let mut fewest = f32::INFINITY;
    for side in [0.5, 1.0, 2.0, 4.0, 8.0] {
        for seed in seeds(2) {
            let mut trial = trial_on(map, 8.0, side, seed);
            let crowd = trial.add_crowd(&[soldier()]);
            trial.set_target(crowd, vec2(46.0, 52.0));
            trial.scatter(crowd, 0, 500, Vec2::ZERO, vec2(48.0, 16.0));
            let mut until_left = |count| {
                trial.run_until(200.0, |trial| {
                    assert_eq!(count_in_walls(trial, crowd), 0);
                    trial.despawn_where(crowd, |at| at.x > 24.0 && at.y > 40.0) <= count
                })
            };
            until_left(450);
            // In single file, three touching agents pass each second.
            let abreast = 350.0 / until_left(100) / 3.0;
            println!("cells of {side} m: {abreast:.1} abreast");
            fewest = fewest.min(abreast);
        }
    }
    assert!(fewest >= 3.0, "{fewest}");
}

#[test]
fn a_crowd_approaches_and_follows_a_target_that_it_cannot_reach() {
    at_every_scale("........ .######. ........", |mut trial| {
        let crowd = trial.add_crowd(&[soldier()]);
        trial.set_rules(crowd, |rules| rules.allows_partial_path = true);
        trial.scatter(crowd, 0, 10, vec2(1.0, 1.0), Vec2::splat(5.0));
        for x in [25.0, 55.0] {
            trial.set_target(crowd, vec2(x, 13.0));
            trial.run(18.0);
            assert_eq!(
                trial.count_where(crowd, |at| at.distance(vec2(x, 10.0)) < 7.0),
                10
            );
        }
    });
}

#[test]
fn an_archer_attacks_a_visible_enemy_although_nearer_ones_are_behind_a_wall() {
    at_every_scale("..#. ..#.", |mut trial| {
        let (guards, guard) = trial.add_team(1, archer(6.0, 17.0), &[vec2(19.0, 10.0)]);
        trial.world.order_hold(guards, &guard);
        let hidden = spiral(20, vec2(33.0, 10.0), 1.2);
        let (enemies, ids) =
            trial.add_team(2, dummy(), &[&[vec2(1.5, 10.0)], &hidden[..]].concat());
        trial.run(5.0);
        let is_damaged = |&id: &_| trial.world.agent(enemies, id).unwrap().health < 1e6;
        assert_eq!(
            Vec::from_iter(ids.iter().copied().filter(is_damaged)),
            ids[..1]
        );
        assert!(trial.attackers(guards).len() >= 4);
    });
}

#[test]
fn archers_that_come_around_a_corner_or_through_a_door_all_get_to_attack() {
    at_every_scale(".... .#.. .#.. ....", |mut trial| {
        let crowd = trial.add_crowd(&[archer(6.0, 9.0)]);
        trial.set_target(crowd, vec2(22.0, 16.0));
        assert_all_shoot(&mut trial, crowd, vec2(5.0, 14.0));
    });
    for seed in seeds(4) {
        let is_wall = |cell: IVec2| (10..16).contains(&cell.x) && cell.y != 10;
        let mut trial = Trial::new(grid(40, 24, is_wall), seed);
        let crowd = trial.add_crowd(&[archer(6.0, 9.0)]);
        trial.set_target(crowd, vec2(19.0, 15.0));
        assert_all_shoot(&mut trial, crowd, vec2(5.0, 10.0));
    }
}

fn assert_all_shoot(trial: &mut Trial, crowd: CrowdId, start: Vec2) {
    let ids = trial.spawn(crowd, 0, &spiral(16, start, 1.5));
    trial.run(35.0);
    trial.events.clear();
    trial.run(2.0);
    let idle = ids.iter().filter(|id| !trial.attackers(crowd).contains(id));
    assert_eq!(
        Vec::from_iter(idle.map(|&id| trial.position(crowd, id))),
        []
    );
    let jitter = trial.jitter(crowd);
    assert!(jitter < 0.02, "jitter {jitter}");
}

#[test]
fn an_agent_attacks_a_breakable_wall_on_its_path_from_its_attack_range() {
    // Each case is a kind, the gap that it should leave to the wall, and whether it follows a noise
    // instead of a target.
    let boss = changed(soldier(), |kind| kind.radius = 2.0);
    for (kind, gap, follows_noise) in [
        (soldier(), 0.0, false),
        (boss, 0.0, false),
        (archer(8.0, 10.0), 8.0, false),
        (sentry(3.0, 0.0), 0.0, true),
    ] {
        at_every_scale("..#. ..B. ..#.", |mut trial| {
            let (crowd, goal) = (trial.add_crowd(&[kind]), vec2(35.0, 15.0));
            let id = trial.spawn(crowd, 0, &[vec2(3.0, 12.0)])[0];
            match follows_noise {
                true => trial
                    .world
                    .make_noise(crowd, trial.circle(goal, 40.0))
                    .unwrap(),
                false => trial.set_target(crowd, goal),
            }
            trial.run(12.0);
            let actual_gap = 20.0 - trial.position(crowd, id).x - kind.radius;
            assert!((actual_gap - gap).abs() < 0.6, "{actual_gap} with {kind:?}");
            assert!(trial.attacks_on_walls() >= 4, "{kind:?}");
            assert_eq!(trial.world.agent_state(crowd, id), AgentState::Attacking);
            for (.., event) in &trial.events {
                let CrowdEvent::AttackedCells(cells) = event else {
                    continue;
                };
                let corner = cells[0].cell.as_vec2() * trial.cell_size;
                assert!(
                    corner.x == 20.0 && (10.0..20.0).contains(&corner.y),
                    "{corner}"
                );
            }
        });
    }
}

#[test]
fn a_wall_blocks_a_blast_unless_the_blast_starts_in_the_middle_of_the_wall() {
    at_every_scale(".#. .#.", |mut trial| {
        let (crowd, ids) = trial.add_team(0, dummy(), &[vec2(6.0, 9.0), vec2(21.0, 9.0)]);
        let mut blast = Blast::from(trial.circle(vec2(9.0, 9.0), 15.0));
        assert_eq!(
            trial.world.damage_radius(crowd, blast, 1.0).unwrap(),
            ids[..1]
        );
        // A rocket that explodes on a wall's face may be slightly inside the wall.
        let on_wall = trial.circle(vec2(10.05, 9.0), 15.0);
        assert_eq!(
            trial.world.damage_radius(crowd, on_wall, 1.0).unwrap(),
            ids[..1]
        );
        trial
            .world
            .knock_back_radius(crowd, blast, 10.0 * trial.unit)
            .unwrap();
        trial.run(1.0);
        assert!(
            trial.position(crowd, ids[0]).x < 5.0
                && trial.position(crowd, ids[1]) == vec2(21.0, 9.0)
        );
        blast.passes_walls = true;
        assert_eq!(
            trial.world.damage_radius(crowd, blast, 1.0).unwrap().len(),
            2
        );
    });
    for side in CELL_SIDES {
        let mut trial = Trial::new(grid(81, 81, |cell| cell == IVec2::splat(40)), Seed(1));
        trial.cell_size = Vec2::splat(side);
        let tower = Vec2::splat(40.5 * side);
        let ring =
            Vec::from_iter((0..12).map(|hour| {
                tower + Vec2::from_angle(hour as f32 * std::f32::consts::FRAC_PI_6) * 9.0
            }));
        let (crowd, ids) = trial.add_team(0, dummy(), &ring);
        let blast = trial.circle(tower, 10.0);
        assert_eq!(
            trial.world.damage_radius(crowd, blast, 1.0).unwrap().len(),
            12,
            "{side}"
        );
        for (&id, &at) in ids.iter().zip(&ring) {
            let hits = trial
                .world
                .raycast(crowd, blast.center, at * trial.unit, 1)
                .unwrap();
            assert_eq!(hits.first().map(|hit| hit.id), Some(id), "{side}");
        }
    }
}

#[test]
fn agents_spawn_only_on_ground_with_a_path_to_the_goal_if_the_area_has_any() {
    at_every_scale("..#...B. ..#...B.", |mut trial| {
        let (crowd, unit) = (trial.add_crowd(&[soldier()]), trial.unit);
        let mut count_by_room = |goal: Vec2, width: f32| {
            trial.sync_grid();
            trial.world.clear(crowd);
            let (goals, mut area) = (
                [goal * unit],
                SpawnArea::between(Vec2::ZERO, vec2(width, 20.0) * unit),
            );
            area.goals = goals.map(Into::into).into();
            trial.world.spawn_in_area(crowd, 40, &area, 0).unwrap();
            trial.count_where(crowd, |at| at.x < 20.0)
        };
        assert_eq!(count_by_room(vec2(5.0, 5.0), 80.0), 40);
        assert_eq!(count_by_room(vec2(75.0, 5.0), 60.0), 0);
        assert_eq!(count_by_room(vec2(75.0, 5.0), 25.0), 40);
    });
}
