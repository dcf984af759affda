//! These tests cover kinds, and how a game reads and changes individual agents.

use glam::{Vec2, Vec3, vec2};
use shamble_core::crowd::{AgentId, AgentState, Attack, Circle, CrowdEvent, CrowdId, World};

use crate::scene::*;

const FAR_EAST: Vec2 = vec2(1000.0, 0.0);

fn speed_after(world: &mut World, crowd: CrowdId, id: AgentId, seconds: f32) -> f32 {
    run(world, &[crowd], FAR_EAST, seconds);
    (world.agent(crowd, id).unwrap().velocity.length() * 100.0).round() / 100.0
}

#[test]
fn each_kind_attacks_with_its_own_range_and_interval_and_changes_apply_at_once() {
    let (mut world, [crowd]) = world(None);
    let mut kinds = [kind(0.5, 0.0); 2];
    (kinds[0].attack, kinds[1].attack) =
        (Some(Attack::new(0.5, 1.0)), Some(Attack::new(6.0, 0.25)));
    world.set_kinds(crowd, &kinds).unwrap();
    let ids = [0, 1].map(|kind| {
        world
            .spawn(crowd, &[vec2(5.0, kind as f32 * 2.0)], kind)
            .unwrap()[0]
    });
    let mut count_attacks = |kinds: &[_]| {
        world.set_kinds(crowd, kinds).unwrap();
        run(&mut world, &[crowd], Vec2::ZERO, 4.0);
        let events: Vec<_> = std::iter::from_fn(|| Some(world.next_event()?.1)).collect();
        let attackers = events.iter().flat_map(|event| match event {
            CrowdEvent::Attacked(0, ids) => ids,
            other => panic!("{other:?}"),
        });
        ids.map(|id| {
            attackers
                .clone()
                .filter(|&&attacker| attacker == id)
                .count()
        })
    };
    assert_eq!(count_attacks(&kinds), [0, 16]);
    kinds[0].attack = Some(Attack::new(9.0, 1.0));
    assert_eq!(count_attacks(&kinds), [4, 16]);
    assert_eq!(count_attacks(&kinds[..1]), [4, 4]);
    assert_eq!(world.agent(crowd, ids[1]).unwrap().kind, 1);
}

#[test]
fn an_agent_is_idle_then_chases_then_attacks_and_reports_its_path_distance() {
    let (mut world, [crowd]) = world(Some(&grid(20, 9, |cell| cell.x == 10 && cell.y < 8)));
    let mut attacker_kind = kind(0.4, 3.0);
    attacker_kind.attack = Some(Attack::new(0.5, 1.0));
    world.set_kinds(crowd, &[attacker_kind]).unwrap();
    let (id, target) = (
        world.spawn(crowd, &[vec2(8.5, 0.5)], 0).unwrap()[0],
        vec2(12.5, 0.5),
    );
    assert_eq!(
        (
            world.agent_state(crowd, id),
            world.agent_distance(crowd, id)
        ),
        (AgentState::Idle, None)
    );
    run(&mut world, &[crowd], target, TICK);
    assert_eq!(world.agent_state(crowd, id), AgentState::Chasing);
    let round_the_wall = 2.0 * vec2(1.5, 7.5).length() + 1.0;
    assert!((world.agent_distance(crowd, id).unwrap() / round_the_wall - 1.05).abs() < 0.08);
    run(&mut world, &[crowd], target, 8.0);
    assert_eq!(world.agent_state(crowd, id), AgentState::Attacking);
    world.set_speed_scale(crowd, &[id], 0.0, 5.0).unwrap();
    while world.next_event().is_some() {}
    run(&mut world, &[crowd], target, 3.0);
    assert!(!world.has_events(), "a frozen agent attacked");
    world.despawn(crowd, id);
    assert_eq!(world.agent_state(crowd, id), AgentState::Dead);
}

#[test]
fn a_timed_speed_scale_returns_to_the_last_permanent_one() {
    let (mut world, [crowd]) = world(None);
    let id = world.spawn(crowd, &[Vec2::ZERO], 0).unwrap()[0];
    assert_eq!(speed_after(&mut world, crowd, id, 1.0), 3.0);
    for (scale, seconds, during, after) in [
        (0.5, 1.0, 1.5, 3.0),
        (0.0, 1.0, 0.0, 3.0),
        (20.0, f32::INFINITY, 60.0, 60.0),
        (0.5, 1.0, 1.5, 60.0),
        (0.5, 0.0, 60.0, 60.0),
        (1.0, f32::INFINITY, 3.0, 3.0),
    ] {
        world
            .set_speed_scale(crowd, &[id, 77.into()], scale, seconds)
            .unwrap();
        assert_eq!(speed_after(&mut world, crowd, id, 0.95), during);
        assert_eq!(speed_after(&mut world, crowd, id, 0.1), after);
    }
}

#[test]
fn a_new_agent_does_not_inherit_the_effects_of_a_despawned_one() {
    let (mut world, [crowd]) = world(None);
    let old = world.spawn(crowd, &[Vec2::ZERO], 0).unwrap();
    world
        .set_speed_scale(crowd, &old, 0.1, f32::INFINITY)
        .unwrap();
    world.set_speed_scale(crowd, &old, 0.0, 0.5).unwrap();
    world.despawn(crowd, old[0]);
    let new = world.spawn(crowd, &[Vec2::ZERO], 0).unwrap()[0];
    assert_eq!(speed_after(&mut world, crowd, new, 1.0), 3.0);
}

#[test]
fn id_facing_and_opacity_survive_every_change() {
    let (mut world, [crowd]) = world(Some(&grid(40, 40, |cell| cell.x == 30)));
    let id = world.spawn(crowd, &[Vec2::splat(9.0)], 0).unwrap()[0];
    run(&mut world, &[crowd], vec2(3.0, 20.0), 0.3);
    let look = |floats: [f32; 20]| [floats[2], floats[10], floats[15], floats[19]];
    let before = draw_3d(&mut world, crowd)[0];
    world.set_position(crowd, id, vec2(30.2, 5.5)).unwrap();
    world.set_health(crowd, id, 40.0).unwrap();
    world
        .set_tint(crowd, &[id], Vec3::Z.extend(1.0), 1.0)
        .unwrap();
    world.set_speed_scale(crowd, &[id], 0.0, 1.0).unwrap();
    let after = draw_3d(&mut world, crowd)[0];
    assert_eq!(look(after), look(before));
    assert_eq!(after[12..15], [0.0, 0.0, 1.0]);
    let agent = world.agent(crowd, id).unwrap();
    assert_eq!((agent.position, agent.health), (vec2(29.75, 5.5), 40.0));
    assert_eq!(
        world
            .query_radius(crowd, Circle::new(agent.position, 0.0))
            .unwrap(),
        [id]
    );

    run(&mut world, &[crowd], vec2(29.0, 39.0), 0.9);
    assert_eq!(
        look(draw_3d(&mut world, crowd)[0])[..2],
        look(before)[..2],
        "a frozen agent turned"
    );
    run(&mut world, &[crowd], vec2(29.0, 39.0), 0.2);
    assert_eq!(draw_3d(&mut world, crowd)[0][12..15], [1.0; 3]);
}

#[test]
fn an_agent_that_is_repeatedly_set_to_one_position_stays_there() {
    let (mut world, [crowd]) = world(None);
    let id = world.spawn(crowd, &[Vec2::ZERO], 0).unwrap()[0];
    for _ in 0..3000 {
        world.set_position(crowd, id, Vec2::ONE).unwrap();
        assert_eq!(world.agent(crowd, id).unwrap().position, Vec2::ONE);
    }
}

#[test]
fn a_dead_agent_can_be_read_until_its_death_has_been_handled() {
    let (mut world, [crowd]) = world(None);
    world
        .set_kinds(crowd, &[kind(0.5, 3.0), kind(0.8, 2.0)])
        .unwrap();
    let id = world.spawn(crowd, &[Vec2::ZERO], 1).unwrap()[0];
    run(&mut world, &[crowd], FAR_EAST, 1.0);
    let mut last = world.agent(crowd, id).unwrap();
    world.set_health(crowd, id, 0.0).unwrap();
    last.health = 0.0;
    // The new agent reuses the dead agent's slot.
    world.spawn(crowd, &[Vec2::ONE], 0).unwrap();
    assert!(!world.is_alive(crowd, id) && !world.has_events());
    run(&mut world, &[crowd], FAR_EAST, TICK);
    let Some((_, CrowdEvent::Died(deaths))) = world.next_event() else {
        panic!("no death");
    };
    assert_eq!((deaths[0].id, world.agent(crowd, id)), (id, Some(last)));
    world.forget_dead(crowd, &deaths);
    assert_eq!(world.agent(crowd, id), None);
}

#[test]
fn bad_changes_are_refused_by_name_and_change_nothing() {
    let (mut world, [crowd]) = world(None);
    let ids = world.spawn(crowd, &[Vec2::ZERO], 0).unwrap();
    let saved = |world: &World| world.save_crowd(crowd, label(""));
    let (before, circle) = (saved(&world), Circle::new(Vec2::ZERO, 1.0));
    for (error, cause) in [
        (
            world.spawn(crowd, &[Vec2::ONE], 1).err(),
            "kind 1 must be from 0 to 0",
        ),
        (world.set_kinds(crowd, &[]).err(), "0 kinds"),
        (
            world.set_kinds(crowd, &[kind(-1.0, 1.0)]).err(),
            "radius -1",
        ),
        (
            world.set_position(crowd, ids[0], Vec2::NAN).err(),
            "position (NaN, NaN)",
        ),
        (world.set_health(crowd, ids[0], -1.0).err(), "health -1"),
        (
            world.set_speed_scale(crowd, &ids, f32::NAN, 1.0).err(),
            "scale NaN",
        ),
        (
            world.set_speed_scale(crowd, &ids, 0.5, -1.0).err(),
            "seconds -1",
        ),
        (
            world
                .set_tint(crowd, &ids, glam::Vec4::splat(200.0), 1.0)
                .err(),
            "tint 200",
        ),
        (
            world.query_cone(crowd, circle, Vec2::ZERO, 1.0).err(),
            "direction",
        ),
        (
            world.query_cone(crowd, circle, Vec2::X, 45.0).err(),
            "angle 45",
        ),
        (
            world.slide_motion(crowd, circle, Vec2::INFINITY).err(),
            "motion",
        ),
        (
            world.raycast_many(crowd, &[[Vec2::ZERO, Vec2::NAN]]).err(),
            "to (NaN",
        ),
    ] {
        assert!(
            error.is_some_and(|error| error.to_string().contains(cause)),
            "{cause}: {error:?}"
        );
    }
    assert!(saved(&world) == before);
}
