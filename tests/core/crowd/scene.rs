//! These helpers build scenes and measure them. The measurements share no code with the crowd.

use glam::{Affine2, Affine3A, IVec2, Vec2, vec2};
use proptest::test_runner::{Config, RngSeed};
use shamble_core::crowd::{AgentId, Circle, CrowdId, CrowdInput, Kind, SpawnArea, World};
use shamble_core::grid::{Grid, Region, Tiling};
use shamble_core::instances::{Drawing, FLOATS_3D, View};

pub use crate::commands::*;
pub use crate::solo::*;

pub const TICK: f32 = 1.0 / 60.0;
/// This is the distance that an agent of the default kind walks in one tick.
pub const STRIDE: f32 = 3.0 * TICK;

/// Returns evenly spaced points on a sunflower spiral, with `area` of ground for each point.
pub fn spiral(count: usize, center: Vec2, area: f32) -> Vec<Vec2> {
    let point = |index: usize| {
        let angle = (index as f64 * 2.399_963_229_728_653) % std::f64::consts::TAU;
        center
            + Vec2::from_angle(angle as f32)
                * ((index as f32 + 1.5) * area / std::f32::consts::PI).sqrt()
    };
    (0..count).map(point).collect()
}

pub fn grid(width: i32, height: i32, is_solid: impl FnMut(IVec2) -> bool) -> Grid {
    Grid::from_fn(
        Region::new(IVec2::ZERO, IVec2::new(width, height)).unwrap(),
        is_solid,
    )
}

/// Returns a crowd with an agent at each position. It uses one thread, because the tests already
/// run in parallel.
pub fn crowd(grid: Option<&Grid>, positions: &[Vec2]) -> (Solo, Vec<AgentId>) {
    let mut crowd = Solo::default();
    crowd.set_thread_count(1);
    if let Some(grid) = grid {
        crowd.set_grid(grid, Affine2::IDENTITY).unwrap();
    }
    let ids = crowd.spawn(positions, &Kind::default()).unwrap();
    (crowd, ids)
}

pub fn scatter(crowd: &mut Solo, count: usize, from: Vec2, to: Vec2) -> Vec<AgentId> {
    crowd
        .spawn_in_area(count, &SpawnArea::between(from, to), &Kind::default())
        .unwrap()
}

pub fn tick(crowd: &mut Solo, target: Vec2) {
    crowd
        .step(TICK, &chasing(&[Circle::new(target, 0.5)]))
        .unwrap();
}

pub fn chase(crowd: &mut Solo, target: Vec2, seconds: f32) {
    for _ in 0..(seconds / TICK).round() as usize {
        tick(crowd, target);
    }
}

/// Returns the circle of every agent, sorted by id.
pub fn bodies(crowd: &Solo) -> Vec<Circle> {
    let mut ids: Vec<_> = crowd.ids().collect();
    ids.sort();
    ids.iter()
        .map(|&id| Circle::new(crowd.position(id).unwrap(), crowd.radius(id).unwrap()))
        .collect()
}

/// Returns the 99th percentile and the maximum of the bodies' overlaps. A body's overlap is its
/// deepest penetration into another body, divided by the sum of their radii.
pub fn overlap(mut bodies: Vec<Circle>) -> (f32, f32) {
    bodies.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    let largest = bodies.iter().map(|body| body.radius).fold(0.0, f32::max);
    let mut depths = vec![0.0_f32; bodies.len()];
    for (i, a) in bodies.iter().enumerate() {
        for (j, b) in bodies.iter().enumerate().skip(i + 1) {
            if b.center.x - a.center.x > a.radius + largest {
                break;
            }
            let depth = 1.0 - a.center.distance(b.center) / (a.radius + b.radius);
            (depths[i], depths[j]) = (depths[i].max(depth), depths[j].max(depth));
        }
    }
    depths.sort_by(f32::total_cmp);
    (depths[depths.len() * 99 / 100], depths[depths.len() - 1])
}

/// Runs for one second, and returns the mean movement per tick as a fraction of `STRIDE`.
pub fn jitter(crowd: &mut Solo, target: Vec2) -> f32 {
    let (mut before, mut total) = (bodies(crowd), 0.0);
    for _ in 0..60 {
        tick(crowd, target);
        let after = bodies(crowd);
        total += before
            .iter()
            .zip(&after)
            .map(|(a, b)| a.center.distance(b.center))
            .sum::<f32>();
        before = after;
    }
    total / (60.0 * before.len() as f32 * STRIDE)
}

pub fn is_in_wall(grid: &Grid, position: Vec2) -> bool {
    grid.is_solid(position.floor().as_ivec2())
}

/// Returns a kind whose mass is 1 at the given radius.
pub fn kind(radius: f32, speed: f32) -> Kind {
    Kind {
        radius,
        speed,
        unit_radius: radius,
        ..Kind::default()
    }
}

/// Returns a world that runs on one thread and has `N` empty crowds of the default kind.
pub fn world<const N: usize>(grid: Option<&Grid>) -> (World, [CrowdId; N]) {
    let mut world = World::default();
    if let Some(grid) = grid {
        world
            .set_grid(grid, Tiling::default(), Affine2::IDENTITY, 0)
            .unwrap();
    }
    let crowds = [(); N].map(|()| world.add_crowd());
    crowds
        .iter()
        .for_each(|&crowd| world.set_thread_count(crowd, 1));
    (world, crowds)
}

/// Steps `crowds` together while they all chase one target.
pub fn run(world: &mut World, crowds: &[CrowdId], target: Vec2, seconds: f32) {
    let target = [Circle::new(target, 0.5)];
    let inputs: Vec<_> = crowds
        .iter()
        .map(|&crowd| CrowdInput::chasing(crowd, &target))
        .collect();
    for _ in 0..(seconds / TICK).round() as usize {
        world.step(TICK, &inputs).unwrap();
    }
}

/// Returns the circle of every agent of a crowd, in the order of `World::ids`.
pub fn bodies_of(world: &World, crowd: CrowdId) -> Vec<Circle> {
    let agents = world.ids(crowd).map(|id| world.agent(crowd, id).unwrap());
    agents
        .map(|agent| Circle::new(agent.position, agent.radius))
        .collect()
}

/// Returns the 3D instance of every agent and corpse of a crowd.
pub fn draw_3d(world: &mut World, crowd: CrowdId) -> Vec<[f32; FLOATS_3D]> {
    let mut drawing = Drawing::default();
    let instances = drawing.instances(world, crowd, &View::default());
    let mut buffer = vec![[0.0; FLOATS_3D]; instances.count()];
    instances.write_3d(Affine3A::IDENTITY, buffer.as_flattened_mut());
    buffer
}

/// Returns a square grid of ridges, with walls of three different heights on them.
pub fn hills(side: i32) -> Grid {
    let mut level = grid(side, side, |cell| cell.x % 23 < 2 && cell.y % 17 < 9);
    for cell in level.region().cells() {
        let ridges = (cell % 40 - 20).abs().as_vec2().dot(vec2(0.2, 0.1));
        let wall = if level.is_solid(cell) {
            (cell.y % 3) as f32 * 2.0
        } else {
            0.0
        };
        level.set_height(cell, ridges + wall).unwrap();
    }
    level
}

/// Configures a property test to try the same random cases on every run.
pub fn fixed_cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        ..Config::default()
    }
}
