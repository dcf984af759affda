//! Agents behave alike on cells from a quarter of their width to ten times it, in metres and in
//! pixels.

use glam::{IVec2, Vec2, vec2};
use shamble_core::crowd::{AgentState, Blast, CrowdEvent, CrowdId, SpawnArea};

use crate::scene::{grid, spiral};
use crate::trial::*;

/// The sides of the cells, in metres. An agent is one metre wide.
const CELL_SIDES: [f32; 6] = [0.25, 0.5, 1.0, 2.5, 5.0, 10.0];
/// The side of a character of a map, in metres.
const BLOCK: f32 = 10.0;

/// Runs `test` on `map` at every scale. `#` is a wall, and `B` is one that can be broken.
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
        level.set_breakable(cell, 2.0).unwrap();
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

/// The corners, the sides and the inside of the block that begins at `corner`.
fn spots_in_block(corner: Vec2) -> impl Iterator<Item = Vec2> {
    let shares = [0.01, 0.3, 0.4999, 0.99];
    (0..16).map(move |index| corner + vec2(shares[index % 4], shares[index / 4]) * BLOCK)
}

#[test]
fn a_target_is_reached_at_every_spot_of_an_alcove() {
    at_every_scale("#.# ... #..", |mut trial| {
        let crowd = trial.add(&[soldier()]);
        let id = trial.spawn(crowd, 0, &[vec2(1.0, 15.0)])[0];
        for (spot, start) in
            spots_in_block(vec2(10.0, 0.0)).zip([vec2(8.0, 15.0), vec2(22.0, 21.0)].iter().cycle())
        {
            trial
                .world
                .set_position(crowd, id, *start * trial.unit)
                .unwrap();
            trial.aim(crowd, spot);
            let time = trial.until(15.0, |trial| trial.at(crowd, id).distance(spot) < 1.5);
            assert!(time.is_finite(), "{spot} from {}", trial.at(crowd, id));
        }
    });
}

#[test]
fn an_order_to_any_spot_ends_in_one_arrival_there() {
    at_every_scale("#.# ... #..", |mut trial| {
        let crowd = trial.add(&[soldier()]);
        let ids = trial.spawn(crowd, 0, &[vec2(8.0, 15.0)]);
        for spot in spots_in_block(vec2(10.0, 0.0)) {
            trial
                .world
                .set_position(crowd, ids[0], vec2(8.0, 15.0) * trial.unit)
                .unwrap();
            trial.events.clear();
            trial.send(crowd, &ids, &[spot]);
            trial.until(15.0, |trial| !trial.arrivals().is_empty());
            assert_eq!(
                trial.arrivals(),
                ids,
                "{spot} from {}",
                trial.at(crowd, ids[0])
            );
            assert!(trial.at(crowd, ids[0]).distance(spot) < 1.0, "{spot}");
        }
    });
}

#[test]
fn a_wave_takes_bends_that_are_eight_bodies_wide_at_least_three_abreast() {
    let map = "...... ...... #####. ...... .##### ...... ......";
    let mut fewest = f32::INFINITY;
    for side in [0.5, 1.0, 2.0, 4.0, 8.0] {
        for seed in seeds(2) {
            let mut trial = trial_on(map, 8.0, side, seed);
            let crowd = trial.add(&[soldier()]);
            trial.aim(crowd, vec2(46.0, 52.0));
            trial.scatter(crowd, 0, 500, Vec2::ZERO, vec2(48.0, 16.0));
            let mut until_left = |count| {
                trial.until(200.0, |trial| {
                    assert_eq!(count_in_walls(trial, crowd), 0);
                    trial.despawn_where(crowd, |at| at.x > 24.0 && at.y > 40.0) <= count
                })
            };
            until_left(450);
            // A file of agents that touch passes three a second.
            let abreast = 350.0 / until_left(100) / 3.0;
            println!("cells of {side} m: {abreast:.1} abreast");
            fewest = fewest.min(abreast);
        }
    }
    assert!(fewest >= 3.0, "{fewest}");
}

#[test]
fn a_horde_comes_up_to_a_target_that_it_cannot_reach_and_follows_it() {
    at_every_scale("........ .######. ........", |mut trial| {
        let crowd = trial.add(&[soldier()]);
        trial.rule(crowd, |rules| rules.allows_partial_path = true);
        trial.scatter(crowd, 0, 10, vec2(1.0, 1.0), Vec2::splat(5.0));
        for x in [25.0, 55.0] {
            trial.aim(crowd, vec2(x, 13.0));
            trial.run(18.0);
            assert_eq!(
                trial.count_where(crowd, |at| at.distance(vec2(x, 10.0)) < 7.0),
                10
            );
        }
    });
}

#[test]
fn an_enemy_behind_a_wall_hides_none_in_plain_sight() {
    at_every_scale("..#. ..#.", |mut trial| {
        let (guards, guard) = trial.add_team(1, archer(6.0, 17.0), &[vec2(19.0, 10.0)]);
        trial.world.order_hold(guards, &guard);
        let hidden = spiral(20, vec2(33.0, 10.0), 1.2);
        let (foes, ids) = trial.add_team(2, dummy(), &[&[vec2(1.5, 10.0)], &hidden[..]].concat());
        trial.run(5.0);
        let is_hurt = |&id: &_| trial.world.agent(foes, id).unwrap().health < 1e6;
        assert_eq!(
            Vec::from_iter(ids.iter().copied().filter(is_hurt)),
            ids[..1]
        );
        assert!(trial.attackers(guards).len() >= 4);
    });
}

#[test]
fn archers_who_come_round_a_corner_or_through_a_door_all_find_a_shot() {
    at_every_scale(".... .#.. .#.. ....", |mut trial| {
        let crowd = trial.add(&[archer(6.0, 9.0)]);
        trial.aim(crowd, vec2(22.0, 16.0));
        assert_all_shoot(&mut trial, crowd, vec2(5.0, 14.0));
    });
    for seed in seeds(4) {
        let is_wall = |cell: IVec2| (10..16).contains(&cell.x) && cell.y != 10;
        let mut trial = Trial::new(grid(40, 24, is_wall), seed);
        let crowd = trial.add(&[archer(6.0, 9.0)]);
        trial.aim(crowd, vec2(19.0, 15.0));
        assert_all_shoot(&mut trial, crowd, vec2(5.0, 10.0));
    }
}

fn assert_all_shoot(trial: &mut Trial, crowd: CrowdId, start: Vec2) {
    let ids = trial.spawn(crowd, 0, &spiral(16, start, 1.5));
    trial.run(35.0);
    trial.events.clear();
    trial.run(2.0);
    let idle = ids.iter().filter(|id| !trial.attackers(crowd).contains(id));
    assert_eq!(Vec::from_iter(idle.map(|&id| trial.at(crowd, id))), []);
    let jitter = trial.jitter(crowd);
    assert!(jitter < 0.02, "jitter {jitter}");
}

#[test]
fn whoever_is_in_range_of_the_wall_in_its_way_attacks_it() {
    // The kind, how far from the wall it is to stop, and whether a noise draws it.
    let boss = changed(soldier(), |kind| kind.radius = 2.0);
    for (kind, gap, is_curious) in [
        (soldier(), 0.0, false),
        (boss, 0.0, false),
        (archer(8.0, 10.0), 8.0, false),
        (watchman(3.0, 0.0), 0.0, true),
    ] {
        at_every_scale("..#. ..B. ..#.", |mut trial| {
            let (crowd, goal) = (trial.add(&[kind]), vec2(35.0, 15.0));
            let id = trial.spawn(crowd, 0, &[vec2(3.0, 12.0)])[0];
            match is_curious {
                true => trial
                    .world
                    .make_noise(crowd, trial.circle(goal, 40.0))
                    .unwrap(),
                false => trial.aim(crowd, goal),
            }
            trial.run(12.0);
            let kept = 20.0 - trial.at(crowd, id).x - kind.radius;
            assert!((kept - gap).abs() < 0.6, "{kept} with {kind:?}");
            assert!(trial.attacks_on_walls() >= 4, "{kind:?}");
            assert_eq!(trial.world.agent_state(crowd, id), AgentState::Attacking);
            for (.., event) in &trial.events {
                let CrowdEvent::AttackedCells(cells) = event else {
                    continue;
                };
                let corner = cells[0].0.as_vec2() * trial.cell_size;
                assert!(
                    corner.x == 20.0 && (10.0..20.0).contains(&corner.y),
                    "{corner}"
                );
            }
        });
    }
}

#[test]
fn a_wall_shields_from_a_blast_and_a_tower_hits_all_round_it() {
    at_every_scale(".#. .#.", |mut trial| {
        let (crowd, ids) = trial.add_team(0, dummy(), &[vec2(6.0, 9.0), vec2(21.0, 9.0)]);
        let mut blast = Blast::from(trial.circle(vec2(9.0, 9.0), 15.0));
        assert_eq!(
            trial.world.damage_radius(crowd, blast, 1.0).unwrap(),
            ids[..1]
        );
        // A rocket that bursts on the wall's face may be a little inside it.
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
        assert!(trial.at(crowd, ids[0]).x < 5.0 && trial.at(crowd, ids[1]) == vec2(21.0, 9.0));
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
        let ring = Vec::from_iter(
            (0..12).map(|hour| tower + Vec2::from_angle(hour as f32 * 0.5236) * 9.0),
        );
        let (crowd, ids) = trial.add_team(0, dummy(), &ring);
        let nova = trial.circle(tower, 10.0);
        assert_eq!(
            trial.world.damage_radius(crowd, nova, 1.0).unwrap().len(),
            12,
            "{side}"
        );
        for (&id, &at) in ids.iter().zip(&ring) {
            let hits = trial
                .world
                .raycast(crowd, nova.center, at * trial.unit, 1)
                .unwrap();
            assert_eq!(hits.first().map(|hit| hit.id), Some(id), "{side}");
        }
    }
}

#[test]
fn a_wave_spawns_only_where_it_has_a_way_while_there_is_such_ground() {
    at_every_scale("..#...B. ..#...B.", |mut trial| {
        let (crowd, unit) = (trial.add(&[soldier()]), trial.unit);
        let mut count_by_room = |goal: Vec2, width: f32| {
            trial.follow_grid();
            trial.world.clear(crowd);
            let (goals, mut area) = (
                [goal * unit],
                SpawnArea::between(Vec2::ZERO, vec2(width, 20.0) * unit),
            );
            area.goals = goals.into();
            trial.world.spawn_in_area(crowd, 40, &area, 0).unwrap();
            trial.count_where(crowd, |at| at.x < 20.0)
        };
        assert_eq!(count_by_room(vec2(5.0, 5.0), 80.0), 40);
        assert_eq!(count_by_room(vec2(75.0, 5.0), 60.0), 0);
        assert_eq!(count_by_room(vec2(75.0, 5.0), 25.0), 40);
    });
}
