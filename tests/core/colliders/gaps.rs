//! Tests of doors and passages that lie anywhere among the cells. The oracle is plain geometry.

use glam::{Affine2, Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use pathfinding::prelude::bfs_reach;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::CrowdEvent;
use shamble_core::grid::colliders::{Colliders2d, Shape2d, Shape3d};
use shamble_core::grid::{DiagonalMode, Grid};
use shamble_core::navigation::{Level, PathOptions, PathStatus};

use crate::horde::{Horde, raised, seeds};
use crate::test_level::{TestLevel, region};

const RADII: [f32; 7] = [0.5, 0.3, 0.15, 0.4, 0.9, 0.55, 1.6];

/// Rectangular walls on square ground.
struct Plan {
    side: f32,
    /// The size and the place of each wall.
    walls: Vec<(Vec2, Affine2)>,
    /// This leads from the plan's own coordinates, which have their zero near the middle, to cells.
    place: Affine2,
}

impl Plan {
    /// A quarter of the plans lie along the cells, and a quarter along their diagonals.
    fn new(side: f32, random: &mut Pcg32) -> Self {
        let eighths = [
            0.0,
            1.0,
            random.random_range(0.0..8.0),
            random.random_range(0.0..8.0),
        ];
        let angle = eighths[random.random_range(0..4)] * std::f32::consts::FRAC_PI_4;
        let middle = side.ceil() / 2.0 + vec2(random.random(), random.random());
        Self {
            side: side.ceil(),
            walls: Vec::new(),
            place: Affine2::from_angle_translation(angle, middle),
        }
    }

    /// A wall runs across the whole plan, with one door at zero.
    fn with_door(mut self, width: f32, thickness: f32) -> Self {
        self.add([-self.side, 0.0], [-width / 2.0, thickness]);
        self.add([width / 2.0, 0.0], [self.side, thickness]);
        self
    }

    fn add(&mut self, low: [f32; 2], high: [f32; 2]) {
        let (low, high) = (Vec2::from(low), Vec2::from(high));
        self.walls.push((
            high - low,
            self.place * Affine2::from_translation(low.midpoint(high)),
        ));
    }

    fn point(&self, x: f32, y: f32) -> Vec3 {
        let point = self.place.transform_point2(vec2(x, y));
        vec3(point.x, 0.0, point.y)
    }

    fn cell(&self, x: f32, y: f32) -> IVec2 {
        self.point(x, y).xz().as_ivec2()
    }

    fn clearance(&self, point: Vec2) -> f32 {
        let to_wall = |(size, place): &(Vec2, Affine2)| {
            (place.inverse().transform_point2(point).abs() - size / 2.0)
                .max(Vec2::ZERO)
                .length()
        };
        self.walls
            .iter()
            .map(to_wall)
            .fold(point.min(self.side - point).min_element(), f32::min)
    }

    fn read(&self, is_3d: bool) -> Grid {
        let cells = Some(region([0, 0], [self.side as i32; 2]));
        if !is_3d {
            let mut colliders = Colliders2d::new(cells);
            (self.walls.iter()).for_each(|&(size, place)| {
                colliders.add(&Shape2d::rectangle(size), place).unwrap()
            });
            return colliders.read(None).unwrap();
        }
        let mut level = TestLevel::with_ground(self.side);
        for (size, place) in &self.walls {
            let (_, angle, at) = place.to_scale_angle_translation();
            let place = Affine3A::from_translation(vec3(at.x, 3.5, at.y))
                * Affine3A::from_rotation_y(-angle);
            level = level.shape(Shape3d::cuboid(vec3(size.x, 7.0, size.y)), place);
        }
        level.gather(cells).read(&level.rules, None).unwrap()
    }

    /// Returns the agents that do not reach `target`. No agent may overlap a wall on its way.
    fn stragglers(
        &self,
        seed: u64,
        radius: f32,
        starts: &[Vec3],
        target: Vec3,
        seconds: f32,
    ) -> Vec<Vec3> {
        let mut horde = Horde::new(self.read(seed.is_multiple_of(2)), radius, starts, target);
        horde.stragglers(seconds, 2.0 * radius + 0.1, |_, to| {
            let clearance = self.clearance(to.xz());
            assert!(
                clearance > 0.85 * radius,
                "seed {seed}: {to} is {clearance} from a wall"
            );
        })
    }
}

fn crowd_before_door(plan: &Plan, radius: f32) -> [Vec3; 6] {
    [
        [-7.0, -2.0],
        [6.0, -3.0],
        [0.0, -6.0],
        [2.5, -5.0],
        [-3.0, -4.0],
        [3.0, -1.5],
    ]
    .map(|[x, y]| plan.point(x * radius, y * radius))
}

#[test]
fn a_body_passes_a_gap_a_fifth_wider_than_itself_and_no_narrower_one() {
    let mut failures = Vec::new();
    for seed in seeds(140) {
        let (radius, mut random) = (RADII[seed as usize % 7], Pcg32::seed_from_u64(seed));
        let thickness = radius * [0.02, 0.4, 1.3, 7.0][random.random_range(0..4)];
        for (width, left) in [(1.2, 0), (0.95, 6)] {
            let plan = Plan::new(30.0 * radius + 4.0, &mut random)
                .with_door(2.0 * radius * width, thickness);
            let target = plan.point(
                random.random_range(-4.0..4.0) * radius,
                thickness + 4.0 * radius,
            );
            let seconds = if left == 0 { 30.0 } else { 4.0 };
            let stragglers = plan.stragglers(
                seed,
                radius,
                &crowd_before_door(&plan, radius),
                target,
                seconds,
            );
            failures.extend((stragglers.len() != left).then_some((seed, width, stragglers)));
        }
    }
    assert!(
        failures.is_empty(),
        "{} failed: {failures:?}",
        failures.len()
    );
}

#[test]
fn a_body_follows_a_narrow_passage_around_its_bends() {
    let mut failures = Vec::new();
    for seed in seeds(70) {
        let (radius, mut random) = (RADII[seed as usize % 7], Pcg32::seed_from_u64(seed));
        let (half, thin) = (1.2 * radius, radius * random.random_range(0.05..1.0));
        let mut plan = Plan::new(36.0 * radius + 4.0, &mut random).with_door(2.0 * half, thin);
        let (bend, end) = (6.0 * radius, 7.0 * radius);
        plan.add([-half - thin, 0.0], [-half, bend + half]);
        plan.add([-half - thin, bend + half], [end, bend + half + thin]);
        plan.add([half, 0.0], [half + thin, bend - half]);
        plan.add([half, bend - half - thin], [end, bend - half]);
        let target = plan.point(-5.0 * radius, 4.0 * radius);
        let stragglers = plan.stragglers(
            seed,
            radius,
            &crowd_before_door(&plan, radius),
            target,
            40.0,
        );
        failures.extend((!stragglers.is_empty()).then_some((seed, stragglers)));
    }
    assert!(
        failures.is_empty(),
        "{} failed: {failures:?}",
        failures.len()
    );
}

#[test]
fn among_random_walls_every_agent_that_has_a_wide_enough_way_arrives() {
    let (mut failures, mut tried) = (Vec::new(), 0);
    for seed in seeds(28) {
        let (radius, mut random) = (RADII[seed as usize % 7], Pcg32::seed_from_u64(seed));
        let mut plan = Plan::new(40.0 * radius, &mut random);
        let side = plan.side;
        let point = |random: &mut Pcg32| vec2(random.random(), random.random()) * side;
        for _ in 0..35 {
            let size = vec2(
                random.random_range(0.3..10.0),
                random.random_range(0.05..1.5),
            ) * radius;
            plan.walls.push((
                size,
                Affine2::from_angle_translation(random.random_range(0.0..3.2), point(&mut random)),
            ));
        }
        let spacing = radius / 4.0;
        let fits = |at: IVec2| plan.clearance(at.as_vec2() * spacing) >= 1.22 * radius;
        let places = std::iter::repeat_with(|| (point(&mut random) / spacing).as_ivec2());
        let places = Vec::from_iter(places.filter(|&at| fits(at)).take(16));
        let steps = |&at: &IVec2| {
            [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y]
                .map(|step| at + step)
                .into_iter()
                .filter(|&next| fits(next))
        };
        let reached = bfs_reach(places[0], steps).filter(|at| places.contains(at));
        let reached = Vec::from_iter(reached.map(|at| at.as_vec2().extend(0.0).xzy() * spacing));
        tried += reached.len();
        let stragglers = plan.stragglers(seed, radius, &reached[1..], reached[0], 60.0);
        failures.extend((!stragglers.is_empty()).then_some((seed, stragglers)));
    }
    assert!(
        failures.is_empty() && tried > 300,
        "{} of {tried} failed: {failures:?}",
        failures.len()
    );
}

#[test]
fn a_navigator_passes_a_door_that_holds_no_whole_cell_and_never_crosses_a_wall() {
    let mut failures = Vec::new();
    for seed in seeds(200) {
        let mut random = Pcg32::seed_from_u64(seed);
        let plan = || Plan::new(20.0, &mut Pcg32::seed_from_u64(seed));
        let (wide, thickness) = (
            if plan().place.x_axis.y == 0.0 {
                1.2
            } else {
                1.5
            },
            random.random_range(0.02..2.5),
        );
        for (width, connects) in [(wide, true), (0.9, false)] {
            let plan = plan().with_door(width, thickness);
            let options = PathOptions {
                diagonal_mode: DiagonalMode::OnlyIfNoObstacles,
                allow_partial: false,
                ..PathOptions::default()
            };
            let path = Level::new(plan.read(seed.is_multiple_of(2))).find_path(
                plan.cell(3.0, -4.0),
                plan.cell(3.0, 6.0),
                &options,
            );
            failures
                .extend(((path.status == PathStatus::Found) != connects).then_some((seed, width)));
            for pair in path.cells.windows(2) {
                let is_clear = |step: i32| {
                    plan.clearance(
                        pair[0]
                            .as_vec2()
                            .lerp(pair[1].as_vec2(), step as f32 / 100.0)
                            + 0.5,
                    ) > 0.0
                };
                assert!((0..100).all(is_clear), "seed {seed}: {pair:?}");
            }
        }
    }
    assert!(
        failures.is_empty(),
        "{} failed: {failures:?}",
        failures.len()
    );
}

#[test]
fn one_cell_closes_a_doorway_until_it_is_broken_or_opened() {
    for seed in seeds(24) {
        let plan = Plan::new(20.0, &mut Pcg32::seed_from_u64(seed)).with_door(1.2, 0.2);
        let (radius, door) = (RADII[seed as usize % 3].max(0.25), plan.cell(0.0, 0.1));
        let mut horde = Horde::new(
            plan.read(seed.is_multiple_of(2)),
            radius,
            &crowd_before_door(&plan, 0.9),
            plan.point(0.0, 5.0),
        );
        horde.tick();
        match seed % 4 < 2 {
            true => horde.grid.set_solid(door, true).unwrap(),
            false => horde.grid.set_breakable(door, 5.0, None).unwrap(),
        }
        assert_eq!(
            horde.stragglers(8.0, 1.1, |_, _| ()).len(),
            6,
            "seed {seed}"
        );
        let is_hit = |event: &CrowdEvent| matches!(event, CrowdEvent::AttackedCells(cells) if cells[0].cell == door);
        assert_eq!(
            horde.events.iter().any(is_hit),
            seed % 4 >= 2,
            "seed {seed}"
        );

        // A loaded world derives its maps anew, where the first has patched them.
        horde.grid.set_solid(door, false).unwrap();
        horde.tick();
        let save = horde.save();
        let after_a_second = |horde: &mut Horde| {
            (0..60).for_each(|_| horde.tick());
            horde.feet()
        };
        let first = after_a_second(&mut horde);
        horde.load(&save);
        assert_eq!(after_a_second(&mut horde), first, "seed {seed}");
        assert_eq!(horde.stragglers(30.0, 1.1, |_, _| ()), [], "seed {seed}");
    }
}

#[test]
fn a_shot_passes_a_door_exactly_where_it_misses_the_walls() {
    let mut tried = [0; 2];
    for seed in seeds(40) {
        let mut random = Pcg32::seed_from_u64(seed);
        let plan = Plan::new(20.0, &mut random).with_door(0.8, 0.2);
        let stands = plan.point(random.random_range(-0.8..0.8), 0.6);
        let horde = Horde::new(plan.read(seed.is_multiple_of(2)), 0.3, &[stands], stands);
        let to = horde.feet()[0] + Vec3::Y * 0.5;
        for _ in 0..30 {
            let from = plan.point(
                random.random_range(-3.0..3.0),
                random.random_range(-4.0..-0.1),
            ) + Vec3::Y;
            let end = to.move_towards(from, 0.3);
            let least = (0..=400)
                .map(|step| plan.clearance(from.lerp(end, step as f32 / 400.0).xz()))
                .fold(1.0, f32::min);
            if least == 0.0 || least > 0.03 {
                let hits = horde
                    .world
                    .raycast(horde.crowd, raised(from), raised(to), 1)
                    .unwrap();
                assert_eq!(
                    hits.is_empty(),
                    least == 0.0,
                    "seed {seed}: from {from} to {to}"
                );
                tried[hits.len()] += 1;
            }
        }
    }
    assert!(tried.iter().all(|&count| count > 200), "{tried:?}");
}
