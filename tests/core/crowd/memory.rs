//! This test measures the crowd's memory. It counts every allocation of the process, so it is a
//! separate program.

#[allow(dead_code)]
mod commands;
#[allow(dead_code)]
mod solo;
mod wire;

use glam::{Affine2, Affine3A, IVec2, Vec2};
use shamble_core::crowd::coop::{Host, Peer};
use shamble_core::crowd::{Attack, Circle, Kind, SpawnArea, World, WorldGrid};
use shamble_core::grid::{Grid, Region, Tiling};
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
    a_short_message_of_co_op_cannot_claim_much_memory();
}

/// Puts large numbers at every place of a snapshot and of a batch, as lengths and sizes.
fn a_short_message_of_co_op_cannot_claim_much_memory() {
    const LARGE: [&[u8]; 3] = [
        &[0xff, 0xff, 0xff, 0x7f],
        &[0xfe, 0x3f, 0xfe, 0x3f],
        &[0xff, 0xff, 0xff, 0xff, 0xff, 0x7f],
    ];
    let mut grids =
        [3, 4].map(|side| Grid::new(Region::new(IVec2::ZERO, IVec2::splat(side)).unwrap()));
    grids[1].set_cost(IVec2::ONE, 2.0).unwrap();
    let (mut world, mut host, mut blocks) = (World::default(), Host::default(), Vec::new());
    let crowd = world.add_crowd();
    host.receive(0, &Peer::default().next_message().unwrap())
        .unwrap();
    for cells in [&grids[0], &grids[1], &grids[1], &grids[1]] {
        host.prepare(&mut world);
        world
            .set_grid(cells, Tiling::default(), Affine2::IDENTITY, 0)
            .unwrap();
        world.spawn(crowd, &[Vec2::ONE], 0).unwrap();
        let grid = WorldGrid {
            cells,
            tiling: Tiling::default(),
            cell_size: 1.0,
        };
        host.end_frame(&mut world, Some(grid), |_, message| {
            blocks.push(wire::Block::read(&message, &[]))
        });
    }
    assert_eq!(blocks.len(), 2);
    for (index, large) in (0..2).flat_map(|index| LARGE.map(|large| (index, large))) {
        for (at, replaced) in (0..blocks[index].content.len() - 2).flat_map(|at| [(at, 1), (at, 2)])
        {
            let (mut peer, mut world, mut forged) =
                (Peer::default(), World::default(), blocks.clone());
            forged[index]
                .content
                .splice(at..at + replaced, large.iter().copied());
            let (_, session): (u8, u32) =
                postcard::from_bytes(&peer.next_message().unwrap()[5..]).unwrap();
            forged.iter_mut().for_each(|block| block.fields.0 = session);
            let (messages, before) = (
                Vec::from_iter(forged.iter().map(wire::Block::write)),
                ALLOCATOR.stats().bytes_allocated,
            );
            messages
                .iter()
                .for_each(|message| _ = peer.receive(message));
            while peer.replay_next(&mut world).is_some() {}
            let allocated = ALLOCATOR.stats().bytes_allocated - before;
            assert!(
                allocated < 4_000_000,
                "{allocated} bytes for byte {at} of block {index}"
            );
        }
    }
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
