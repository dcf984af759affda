//! These tests check that buildings are solid to their own team and besieged by the others.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, ivec2, vec2};
use shamble_core::crowd::{AgentState, CrowdEvent, CrowdId};
use shamble_core::grid::Grid;

use crate::scene::{bodies_of, grid, overlap, spiral};
use crate::trial::*;

fn cells(first: IVec2, side: i32) -> impl Iterator<Item = IVec2> {
    (0..side * side).map(move |index| first + ivec2(index % side, index / side))
}

fn build(trial: &mut Trial, cells: impl Iterator<Item = IVec2>, team: i64) {
    cells.for_each(|cell| trial.level().set_breakable(cell, 20.0, Some(team)).unwrap());
}

/// Returns the damage to each cell since the previous call.
fn take_damage(trial: &mut Trial) -> BTreeMap<[i32; 2], f32> {
    let mut totals = BTreeMap::new();
    for (.., event) in trial.events.drain(..) {
        if let CrowdEvent::AttackedCells(cells) = event {
            cells
                .iter()
                .for_each(|own| *totals.entry(own.cell.into()).or_default() += own.damage);
        }
    }
    totals
}

/// Returns how many agents attack from each of the four sides of `center`.
fn attackers_by_side(trial: &Trial, crowd: CrowdId, center: Vec2) -> [usize; 4] {
    let mut sides = [0; 4];
    for id in trial
        .world
        .ids(crowd)
        .filter(|&id| trial.world.agent_state(crowd, id) == AgentState::Attacking)
    {
        let offset = trial.position(crowd, id) - center;
        let axis = offset.abs().max_position();
        sides[2 * axis + usize::from(offset[axis] > 0.0)] += 1;
    }
    sides
}

#[test]
fn a_horde_surrounds_a_building_of_any_size() {
    for seed in seeds(2) {
        for (side, radius, cell) in [
            (1, 0.5, 1.0),
            (3, 0.3, 1.0),
            (8, 0.5, 1.0),
            (20, 0.5, 1.0),
            (4, 0.5, 3.0),
            (2, 0.5, 6.0),
            (16, 0.5, 0.25),
            (6, 0.9, 1.0),
        ] {
            let mut trial = Trial::new(
                grid((90.0 / cell) as i32, (90.0 / cell) as i32, |_| false),
                seed,
            );
            let (first, metres) = (IVec2::splat((48.0 / cell) as i32), side as f32 * cell);
            trial.cell_size = Vec2::splat(cell);
            build(&mut trial, cells(first, side), 1);
            let (room, start) = (
                metres / (2.0 * radius),
                vec2(20.0 + seed.0 as f32 * 10.0 % 40.0, 20.0),
            );
            let (horde, _) = trial.add_team(
                0,
                changed(soldier(), |kind| kind.radius = radius),
                &spiral(20 * room as usize + 20, start, 2.0),
            );
            // The flow field is coarse on very large cells, so the horde spreads more slowly there.
            trial.run(if cell > 4.0 { 120.0 } else { 45.0 });
            let sides = attackers_by_side(&trial, horde, Vec2::splat(48.0 + metres / 2.0));
            let (_, deepest) = overlap(bodies_of(&trial.world, horde));
            assert!(deepest < 0.2, "{deepest} with {seed:?}");
            println!(
                "{side} cells of {cell} m, radius {radius}: {sides:?} attack, with room for {room}"
            );
            assert!(
                sides.iter().all(|&count| count as f32 >= 0.7 * room),
                "{seed:?}"
            );
        }
    }
}

#[test]
fn a_horde_surrounds_a_large_target_in_a_solid_or_breakable_hall() {
    for (seed, is_breakable) in seeds(8).map(|seed| (seed, seed.0 % 4 >= 2)) {
        let mut trial = Trial::new(grid(50, 50, |_| false), seed);
        for cell in cells(ivec2(30, 25), 8) {
            trial.level().set_solid(cell, true).unwrap();
            if is_breakable {
                trial.level().set_breakable(cell, 20.0, None).unwrap();
            }
        }
        let horde = trial.add_crowd(&[soldier()]);
        trial.set_rules(horde, |rules| rules.allows_partial_path = seed.0 % 8 < 4);
        trial.spawn(horde, 0, &spiral(200, vec2(12.0, 15.0), 1.5));
        trial.input(horde).targets = vec![trial.circle(vec2(34.0, 29.0), 4.0).into()];
        trial.run(40.0);
        let sides = attackers_by_side(&trial, horde, vec2(34.0, 29.0));
        assert!(
            sides.iter().all(|&count| count >= 6),
            "{sides:?} with {seed:?}"
        );
        let (on_target, on_cells) = (
            trial.attackers(horde).len(),
            trial.attacks_on_walls() as usize,
        );
        assert_eq!(
            (on_target > 400, on_cells > 400),
            (!is_breakable, is_breakable)
        );
    }
}

#[test]
fn a_team_walks_round_its_own_wall_and_its_enemies_break_it() {
    for (seed, team) in seeds(4).map(|seed| (seed, (seed.0 / 2 % 2) as i64)) {
        let mut trial = Trial::new(grid(40, 60, |_| false), seed);
        (4..60).for_each(|y| {
            trial
                .level()
                .set_breakable(ivec2(20, y), 2.0, Some(1))
                .unwrap()
        });
        let (crowd, ids) = trial.add_team(team, soldier(), &spiral(20, vec2(10.0, 40.0), 1.5));
        trial.order_route(crowd, &ids, &[vec2(30.0, 40.0)]);
        trial.run(40.0);
        assert_eq!(
            (trial.attacks_on_walls() > 0, trial.arrivals().len()),
            if team == 1 { (false, 20) } else { (true, 0) }
        );
    }
}

#[test]
fn a_horde_destroys_a_base_building_by_building_and_the_nearest_first() {
    for (seed, kind) in
        seeds(4).map(|seed| (seed, [soldier(), archer(5.0, 7.0)][seed.0 as usize / 2 % 2]))
    {
        let mut trial = Trial::new(grid(120, 80, |_| false), seed);
        let mut health = BTreeMap::from_iter(
            cells(IVec2::ZERO, 30)
                .filter(|cell| cell.x % 5 < 3 && cell.y % 5 < 3)
                .map(|cell| ((cell + ivec2(70, 25)).to_array(), 6.0)),
        );
        build(&mut trial, health.keys().copied().map(IVec2::from), 1);
        trial.add_team(0, kind, &spiral(300, vec2(30.0, 40.0), 1.5));
        let mut first_lost = None;
        let time = trial.run_until(120.0, |trial| {
            for (cell, damage) in take_damage(trial) {
                if health.get_mut(&cell).map(|left| *left -= damage).is_some()
                    && health[&cell] <= 0.0
                {
                    health.remove(&cell);
                    first_lost.get_or_insert(cell);
                    trial.level().set_solid(cell.into(), false).unwrap();
                }
            }
            health.is_empty()
        });
        println!("324 cells fell in {time:.0} s");
        assert!(
            time < 90.0 && first_lost.unwrap()[0] == 70,
            "{} are left with {seed:?}",
            health.len()
        );
    }
}

#[test]
fn sleeping_sentries_notice_a_new_building_and_one_that_a_wall_hid() {
    for (seed, is_hidden) in seeds(4).map(|seed| (seed, seed.0 % 4 >= 2)) {
        let mut trial = Trial::new(grid(200, 20, |cell| is_hidden && cell.x == 50), seed);
        let (horde, _) = trial.add_team(0, sentry(45.0, 0.0), &[vec2(20.0, 10.5)]);
        build(
            &mut trial,
            cells(ivec2(if is_hidden { 60 } else { 190 }, 10), 1),
            1,
        );
        trial.run(5.0);
        assert_eq!(trial.world.sleeping(horde), 1);
        match is_hidden {
            true => trial.level().set_solid(ivec2(50, 10), false).unwrap(),
            false => build(&mut trial, cells(ivec2(60, 10), 1), 1),
        }
        assert!(
            trial
                .run_until(16.0, |trial| trial.attacks_on_walls() > 0)
                .is_finite(),
            "{seed:?}"
        );
    }
}

#[test]
fn an_attack_move_stops_for_a_building_and_reports_the_damage_of_each_kind() {
    let mut trial = Trial::new(grid(60, 20, |_| false), Seed(1));
    build(&mut trial, cells(ivec2(30, 14), 1), 0);
    let (army, ids) = trial.add_team(
        1,
        changed(soldier(), |kind| kind.attack.as_mut().unwrap().damage = 7.0),
        &[vec2(5.0, 10.0)],
    );
    trial.order_attack_move(army, &ids, vec2(55.0, 10.0));
    trial.run_until(20.0, |trial| trial.attacks_on_walls() == 3);
    assert_eq!(take_damage(&mut trial), BTreeMap::from([([30, 14], 21.0)]));
    trial.level().set_solid(ivec2(30, 14), false).unwrap();
    assert!(
        trial
            .run_until(12.0, |trial| trial.arrivals() == ids)
            .is_finite()
    );
}

#[test]
fn a_saved_grid_keeps_the_teams_of_its_cells() {
    let saves = [None, Some(1), Some(2)].map(|team| {
        let mut level = grid(8, 8, |_| false);
        level.set_breakable(ivec2(3, 3), 5.0, team).unwrap();
        let bytes = level.save(1.0);
        assert_eq!(Grid::read(&bytes).unwrap().0.save(1.0), bytes);
        level.set_solid(ivec2(3, 3), false).unwrap();
        assert_eq!(level.save(1.0), grid(8, 8, |_| false).save(1.0));
        bytes
    });
    assert!(saves[0] != saves[1] && saves[1] != saves[2]);
}
