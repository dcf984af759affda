//! These tests cover several crowds in one world.

use glam::{Affine2, Vec2, Vec3, vec2};
use shamble_core::crowd::{Circle, CrowdInput, Phase, SpawnArea, World};
use shamble_core::grid::Tiling;

use crate::scene::*;

#[test]
fn crowds_pack_together_but_each_draws_and_finds_only_its_own_agents() {
    let (mut world, crowds) = world::<5>(Some(&grid(60, 60, |_| false)));
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(60.0));
    for (index, crowd) in crowds.into_iter().enumerate() {
        world
            .set_kinds(crowd, &[kind(0.3 + 0.1 * index as f32, 3.0)])
            .unwrap();
        world.spawn_in_area(crowd, 200, &area, 0).unwrap();
    }
    run(&mut world, &crowds, Vec2::splat(30.0), 20.0);
    let (p99, _) = overlap(
        crowds
            .iter()
            .flat_map(|&crowd| bodies_of(&world, crowd))
            .collect(),
    );
    assert!(p99 <= 0.06, "{p99}");
    for crowd in crowds {
        let shown = draw_3d(&mut world, crowd)
            .into_iter()
            .map(|floats| vec2(floats[3], floats[11]));
        let [shown, present] =
            [shown.collect(), Vec::from_iter(world.positions(crowd))].map(|mut points| {
                points.sort_by(|a: &Vec2, b| a.to_array().partial_cmp(&b.to_array()).unwrap());
                points
            });
        assert_eq!(shown, present);
        let everywhere = Circle::new(Vec2::ZERO, 200.0);
        assert_eq!(world.query_radius(crowd, everywhere).unwrap().len(), 200);
    }
}

#[test]
fn a_change_is_drawn_even_if_another_crowd_was_drawn_just_before_it() {
    let (mut world, [other, crowd]) = world(Some(&grid(20, 20, |_| false)));
    world.spawn(other, &[Vec2::splat(2.0)], 0).unwrap();
    let id = world.spawn(crowd, &[Vec2::splat(9.0)], 0).unwrap()[0];
    let mut after = |change: &dyn Fn(&mut World)| {
        draw_3d(&mut world, other);
        change(&mut world);
        draw_3d(&mut world, crowd)
    };
    let tinted = after(&|world| {
        world
            .set_tint(crowd, &[id], Vec3::Z.extend(1.0), 9.0)
            .unwrap()
    });
    assert_eq!(tinted[0][12..15], [0.0, 0.0, 1.0]);
    let hit = after(&|world| world.damage(crowd, id, 0.1).unwrap());
    assert!(hit[0][19] > 0.9);
    let moved = after(&|world| world.set_position(crowd, id, Vec2::splat(5.0)).unwrap());
    assert_eq!(moved[0][3], 5.0);
    let walked = after(&|world| run(world, &[crowd], vec2(19.0, 5.0), 1.0));
    assert!(walked[0][3] > 6.0);
    assert!(after(&|world| world.despawn(crowd, id)).is_empty());
}

#[test]
fn a_crowd_that_is_left_out_of_a_step_is_unchanged_and_still_blocks_others() {
    let (mut world, [walkers, paused]) = world(Some(&grid(40, 5, |_| false)));
    let wall = (0..5).map(|row| vec2(20.0, row as f32 + 0.5));
    let ids = world.spawn(paused, &wall.collect::<Vec<_>>(), 0).unwrap();
    world
        .spawn(walkers, &spiral(20, vec2(8.0, 2.5), 1.0), 0)
        .unwrap();
    run(&mut world, &[walkers, paused], vec2(20.0, 500.0), 0.1);
    world.knock_back(paused, ids[0], Vec2::X).unwrap();
    world.set_speed_scale(paused, &ids, 0.5, 1.0).unwrap();
    let sorted_instances = |world: &mut World| {
        let mut instances = draw_3d(world, paused);
        instances.sort_by(|a, b| a[11].total_cmp(&b[11]));
        instances
    };
    let before = sorted_instances(&mut world);
    run(&mut world, &[walkers], vec2(39.0, 2.5), 8.0);
    assert_eq!(sorted_instances(&mut world), before);
    assert!(world.positions(walkers).all(|at| at.x < 19.5));
}

#[test]
fn each_crowd_has_its_own_targets_and_obstacles() {
    let (mut world, [east, west]) = world(Some(&grid(40, 20, |cell| cell.x == 30 && cell.y < 15)));
    let [a, b] = [(east, 8.0), (west, 12.0)]
        .map(|(crowd, y)| world.spawn(crowd, &[vec2(20.0, y)], 0).unwrap()[0]);
    let targets = [vec2(38.0, 3.0), vec2(2.0, 12.0)].map(|center| [Circle::new(center, 0.5)]);
    // This obstacle would block the westbound crowd completely, but it belongs to the other crowd.
    let boulder = [Circle::new(vec2(5.0, 10.0), 11.0)];
    let mut inputs = [
        CrowdInput::chasing(east, &targets[0]),
        CrowdInput::chasing(west, &targets[1]),
    ];
    inputs[0].obstacles = vec![boulder[0].into()];
    (0..720).for_each(|_| world.step(TICK, &inputs).unwrap());
    assert!(
        world
            .agent(east, a)
            .unwrap()
            .position
            .distance(targets[0][0].center)
            < 1.1
    );
    assert!(
        world
            .agent(west, b)
            .unwrap()
            .position
            .distance(targets[1][0].center)
            < 1.1
    );
}

#[test]
fn crowds_with_one_target_share_a_flow_field_and_keep_walking_when_their_targets_differ() {
    let level = grid(300, 300, |cell| cell.x == 100 && cell.y > 20);
    let (mut world, crowds) = world::<3>(Some(&level));
    let ids = crowds.map(|crowd| world.spawn(crowd, &[vec2(290.0, 290.0)], 0).unwrap()[0]);
    run(&mut world, &crowds, Vec2::splat(5.0), 1.0);
    let (shared, save_size) = (
        world.field_bytes(),
        world.save_crowd(crowds[0], label("")).len(),
    );
    assert!(
        shared < save_size * 3 / 2,
        "{shared} bytes of fields, and {save_size} in one crowd's save"
    );
    run(&mut world, &crowds[1..2], Vec2::splat(9.0), TICK);
    assert!(world.agent(crowds[1], ids[1]).unwrap().velocity.length() > 2.0);
}

#[test]
fn agents_of_two_crowds_on_one_point_separate() {
    let (mut world, crowds) = world::<2>(None);
    let ids = crowds.map(|crowd| world.spawn(crowd, &[Vec2::ONE], 0).unwrap()[0]);
    run(&mut world, &crowds, vec2(1.0, 50.0), 1.0);
    let [a, b] = [0, 1].map(|index| world.agent(crowds[index], ids[index]).unwrap().position);
    assert!(a.distance(b) > 0.98);
}

#[test]
fn a_crowd_moves_to_another_world_with_its_ids_and_leaves_nobody_behind() {
    let level = grid(30, 30, |_| false);
    let (mut here, [stays, goes]) = world(Some(&level));
    here.spawn(stays, &spiral(30, Vec2::splat(8.0), 2.0), 0)
        .unwrap();
    let ids = here
        .spawn(goes, &spiral(30, Vec2::splat(20.0), 2.0), 0)
        .unwrap();
    here.set_speed_scale(goes, &ids, 0.0, 2.0).unwrap();
    run(&mut here, &[stays, goes], Vec2::splat(15.0), 1.0);
    let before: Vec<_> = ids.iter().map(|&id| here.agent(goes, id)).collect();

    let mut there = World::default();
    there
        .set_grid(
            &level,
            Tiling::default(),
            Affine2::from_translation(Vec2::ONE),
            1,
        )
        .unwrap();
    let arrived = here.copy_crowd_to(goes, &mut there);
    here.remove_crowd(goes);
    assert_eq!(
        ids.iter()
            .map(|&id| there.agent(arrived, id))
            .collect::<Vec<_>>(),
        before
    );
    run(&mut there, &[arrived], Vec2::splat(3.0), 1.5);
    assert!(
        there.agent(arrived, ids[0]).unwrap().velocity.length() > 1.0,
        "the agent is still frozen"
    );
    run(&mut here, &[stays], Vec2::splat(20.0), 10.0);
    assert!(
        here.positions(stays)
            .any(|at| at.distance(Vec2::splat(20.0)) < 1.1)
    );
}

#[test]
fn a_despawned_fast_agent_no_longer_adds_substeps() {
    let ends = [false, true].map(|had_a_runner| {
        let (mut world, [crowd]) = world(None);
        world
            .set_kinds(crowd, &[kind(0.5, 3.0), kind(0.5, 90.0)])
            .unwrap();
        world
            .spawn(crowd, &spiral(100, Vec2::ZERO, 1.5), 0)
            .unwrap();
        if had_a_runner {
            let runner = world.spawn(crowd, &[Vec2::splat(50.0)], 1).unwrap();
            world.despawn(crowd, runner[0]);
        }
        run(&mut world, &[crowd], Vec2::ZERO, 1.0);
        assert!(!world.phase_times().get(Phase::Walk).is_zero());
        bodies_of(&world, crowd)
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn agents_of_very_different_sizes_keep_apart() {
    for (variation, small_count) in [(0.0, 60), (0.5, 0), (0.9, 20)] {
        let (mut world, [crowd]) = world(None);
        let mut kinds = [kind(0.5, 3.0), kind(0.1, 1.0)];
        kinds[0].radius_variation = variation;
        world.set_kinds(crowd, &kinds).unwrap();
        world
            .spawn(crowd, &spiral(1500, Vec2::ZERO, 2.0), 0)
            .unwrap();
        world
            .spawn(crowd, &spiral(small_count, Vec2::ONE, 20.0), 1)
            .unwrap();
        run(&mut world, &[crowd], Vec2::ZERO, 15.0);
        let (p99, _) = overlap(bodies_of(&world, crowd));
        assert!(p99 <= 0.06, "{p99} with variation {variation}");
    }
}

#[test]
fn a_disabled_crowd_blocks_nobody_but_can_still_be_queried_and_drawn() {
    let (mut world, [walkers, pooled]) = world(Some(&grid(40, 5, |_| false)));
    let wall = Vec::from_iter((0..5).map(|row| vec2(20.0, row as f32 + 0.5)));
    let ids = world.spawn(pooled, &wall, 0).unwrap();
    world
        .spawn(walkers, &spiral(20, vec2(8.0, 2.5), 1.0), 0)
        .unwrap();
    world.set_enabled(pooled, false);
    run(&mut world, &[walkers], vec2(39.0, 2.5), 9.0);
    assert!(world.positions(walkers).all(|at| at.x > 25.0));
    assert!(
        world
            .step(TICK, &[CrowdInput::chasing(pooled, &[])])
            .is_err()
    );

    assert_eq!(Vec::from_iter(world.positions(pooled)), wall);
    assert_eq!(draw_3d(&mut world, pooled).len(), 5);
    assert_eq!(
        world.nearest(pooled, vec2(0.0, 4.5), 99.0),
        Ok(Some(ids[4]))
    );
    assert_eq!(
        world
            .raycast(pooled, vec2(1.0, 1.5), vec2(39.0, 1.5), 1)
            .unwrap()[0]
            .id,
        ids[1]
    );
    assert_eq!(
        world
            .damage_radius(pooled, Circle::new(wall[0], 0.1), 9.0)
            .unwrap(),
        [ids[0]]
    );
    world.set_position(pooled, ids[1], vec2(2.0, 2.0)).unwrap();
    world.set_enabled(pooled, true);
    run(&mut world, &[pooled], vec2(9.0, 2.0), 1.0);
    assert!(world.agent(pooled, ids[1]).unwrap().position.x > 4.0);
    assert_eq!(
        (world.count(pooled), draw_3d(&mut world, walkers).len()),
        (4, 20)
    );
}

#[test]
fn crowds_that_step_in_turn_share_one_tick() {
    let (mut world, crowds) = world::<3>(None);
    run(&mut world, &crowds, Vec2::ZERO, 10.0 * TICK);
    assert_eq!(world.tick(), 10);
    for crowd in crowds.repeat(5) {
        run(&mut world, &[crowd], Vec2::ZERO, TICK);
    }
    assert_eq!(world.tick(), 15);
    run(&mut world, &crowds[..1], Vec2::ZERO, 2.0 * TICK);
    assert_eq!(world.tick(), 17);
}
