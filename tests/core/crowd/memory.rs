//! This test measures the crowd's memory. It counts every allocation of the process, so it is a
//! separate program.

#[allow(dead_code)]
mod commands;
#[allow(dead_code)]
mod solo;

use glam::{Affine2, Affine3A, IVec2, Vec2};
use shamble_core::crowd::{Attack, Circle, Kind, SpawnArea, World};
use shamble_core::grid::{Grid, Region};
use shamble_core::instances::{FLOATS_3D, View};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use commands::Commands;
use solo::{Solo, chasing};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const AGENTS: usize = 100_000;

fn bytes_held() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn allocations() -> usize {
    let stats = ALLOCATOR.stats();
    stats.allocations + stats.reallocations
}

/// The checks are one test, because parallel tests would count each other's allocations.
#[test]
fn memory_stays_within_its_limits() {
    an_agent_takes_at_most_320_bytes_and_a_steady_tick_allocates_nothing();
    changes_with_no_step_between_them_keep_memory_flat();
}

fn changes_with_no_step_between_them_keep_memory_flat() {
    let mut world = World::default();
    let [crowd, bystanders] = [(); 2].map(|()| world.add_crowd());
    world.spawn(bystanders, &[Vec2::NEG_ONE; 50], 0).unwrap();
    let mut rounds = |first: usize| {
        for round in first..first + 60 {
            let corner = Vec2::X * round as f32 * 100.0;
            world.clear(crowd);
            let area = SpawnArea::between(corner, corner + 100.0);
            for id in world.spawn_in_area(crowd, 1000, &area, 0).unwrap() {
                world
                    .set_position(crowd, id, corner + i64::from(id) as u16 as f32)
                    .unwrap();
                let short_lived = world.spawn(bystanders, &[corner], 0).unwrap();
                world.despawn(bystanders, short_lived[0]);
            }
        }
        bytes_held()
    };
    let (first, later) = (rounds(0), (1..4).map(|batch| rounds(batch * 60)).max());
    assert!(
        later.unwrap() < first + 500_000,
        "{first} bytes, then {later:?}"
    );
}

fn an_agent_takes_at_most_320_bytes_and_a_steady_tick_allocates_nothing() {
    let grid = Grid::from_fn(
        Region::new(IVec2::ZERO, IVec2::splat(480)).unwrap(),
        |cell| cell.x % 20 < 5 && cell.y % 20 < 5,
    );
    let mut crowd = Solo::default();
    crowd.set_thread_count(2);
    crowd.set_grid(&grid, Affine2::IDENTITY).unwrap();
    let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(480.0));
    let target = [Circle::new(Vec2::splat(250.0), 0.5)];
    let input = chasing(&target);
    // A few agents first make the flow field cover the grid. Flow fields have their own memory
    // limit, so they are left out of the measurement.
    crowd.spawn_in_area(200, &area, &Kind::default()).unwrap();
    (0..300).for_each(|_| crowd.step(1.0 / 60.0, &input).unwrap());
    let before = bytes_held();
    crowd
        .spawn_in_area(AGENTS - crowd.count(), &area, &Kind::default())
        .unwrap();
    let mut buffer = vec![0.0; AGENTS * FLOATS_3D];
    crowd
        .set_kind(Kind {
            attack: Some(Attack::new(0.5, 1.0)),
            ..Kind::default()
        })
        .unwrap();
    let mut run = |ticks| {
        for _ in 0..ticks {
            crowd.step(1.0 / 60.0, &input).unwrap();
            crowd
                .instances(&View::default())
                .write_3d(Affine3A::IDENTITY, &mut buffer);
        }
    };
    run(60);
    let (bytes_per_agent, warm_allocations) = ((bytes_held() - before) / AGENTS, allocations());
    run(60);
    assert_eq!(allocations() - warm_allocations, 0);
    println!("{bytes_per_agent} bytes an agent, the draw buffer included");
    assert!(bytes_per_agent <= 320);
}
