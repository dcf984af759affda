//! These tests cover crowds on hills. They compare 3D queries with brute-force searches.

use glam::{Affine2, Affine3A, IVec2, Vec2, Vec3, Vec4, vec2, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{
    AgentId, AgentState, Attack, Blast, Circle, CrowdId, CrowdInput, Elevation, Raised, Rules,
    SpawnArea, World,
};
use shamble_core::grid::{Grid, Region, Tiling};
use shamble_core::instances::{Drawing, FLOATS_3D, View};

use crate::commands::*;
use crate::trial::{changed, sentry, soldier};

const BASE: f32 = 10.0;
const HEIGHT: f32 = 2.4;

struct Hills {
    world: World,
    crowd: CrowdId,
    grid: Grid,
}

impl Hills {
    fn new(height: impl Fn(IVec2) -> f32) -> Self {
        let mut grid = Grid::new(Region::new(IVec2::ZERO, IVec2::splat(32)).unwrap());
        (grid.region().cells()).for_each(|cell| grid.set_height(cell, height(cell)).unwrap());
        let mut world = World::default();
        let crowd = Self::add_crowd(&mut world, 0, 0.5);
        let mut hills = Self { world, crowd, grid };
        hills.sync_grid();
        hills
    }

    fn add_crowd(world: &mut World, team: i64, range: f32) -> CrowdId {
        let crowd = world.add_crowd();
        let kind = changed(soldier(), |kind| {
            (kind.height, kind.attack) = (Some(HEIGHT), Some(Attack::new(range, 0.2)))
        });
        world.set_kinds(crowd, &[kind]).unwrap();
        world.set_rules(
            crowd,
            Rules {
                uses_height: true,
                team,
                ..Rules::default()
            },
        );
        world.set_elevation(
            crowd,
            Elevation {
                base: BASE,
                scale: 1.0,
            },
        );
        crowd
    }

    fn rolling() -> Self {
        let mut hills = Self::new(|cell| (cell.x as f32 * 0.4).sin() * 1.5 + cell.y as f32 * 0.1);
        let area = SpawnArea::between(Vec2::ONE, Vec2::splat(31.0));
        hills
            .world
            .spawn_in_area(hills.crowd, 120, &area, 0)
            .unwrap();
        hills
    }

    fn sync_grid(&mut self) {
        self.world
            .set_grid(&self.grid, Tiling::default(), Affine2::IDENTITY, 0)
            .unwrap();
    }

    fn add_wall(&mut self, x: i32, top: Option<f32>) {
        for cell in (0..32).map(|y| IVec2::new(x, y)) {
            self.grid.set_solid(cell, true).unwrap();
            top.inspect(|&top| self.grid.set_height(cell, top).unwrap());
        }
        self.sync_grid();
    }

    fn feet(&self) -> Vec<Vec3> {
        let on_ground = |at: Vec2| at.extend(BASE + self.grid.ground_height(at));
        self.world.positions(self.crowd).map(on_ground).collect()
    }

    fn gaps(&self, point: Vec3) -> Vec<(f32, AgentId)> {
        let gaps = self.feet().into_iter().map(|feet| gap(feet, point));
        gaps.zip(self.world.ids(self.crowd)).collect()
    }

    fn shoot(&self, from: Vec3, to: Vec3) -> Option<AgentId> {
        let [from, to] = [from, to].map(|end| raised(end + Vec3::Z * BASE));
        (self.world.raycast(self.crowd, from, to, 1).unwrap().pop()).map(|hit| hit.id)
    }
}

/// Returns the distance from a point to an agent's surface. The body has its full width at the
/// feet.
fn gap(feet: Vec3, point: Vec3) -> f32 {
    point.distance(feet.with_z(point.z.clamp(feet.z, feet.z + HEIGHT - 0.5))) - 0.5
}

fn raised(point: Vec3) -> Raised<Vec2> {
    Raised {
        flat: point.truncate(),
        height: Some(point.z),
    }
}

fn random_point(random: &mut Pcg32, lowest: f32) -> Vec3 {
    vec3(
        random.random_range(0.0..32.0),
        random.random_range(0.0..32.0),
        BASE + random.random_range(lowest..8.0),
    )
}

#[test]
fn a_3d_ray_hits_what_sampling_points_along_it_finds() {
    let (mut hills, mut random, mut hits) = (Hills::rolling(), Pcg32::seed_from_u64(1), 0);
    let feet = hills.feet();
    for round in 0..150 {
        let (from, mut to) = (
            random_point(&mut random, 5.0),
            random_point(&mut random, -2.0),
        );
        if round % 10 == 0 {
            to = from.with_z(0.0);
        }
        let march = |margin: f32| {
            let points = (0..=600).map(|step| from.lerp(to, step as f32 / 600.0));
            let mut above_ground = points
                .take_while(|at| at.z - BASE > hills.grid.ground_height(at.truncate()) - margin);
            above_ground
                .find(|&at| feet.iter().any(|&feet| gap(feet, at) < margin))
                .map(|at| at.distance(from))
        };
        let (earliest, latest) = (march(0.08), march(-0.05));
        let found = hills
            .world
            .raycast(hills.crowd, raised(from), raised(to), 3)
            .unwrap();
        let many = hills
            .world
            .raycast_many(hills.crowd, &[[from, to].map(raised)])
            .unwrap();
        assert_eq!(many[0], found.first().map(|hit| hit.id));
        let Some(hit) = found.first() else {
            assert_eq!(latest, None, "round {round}");
            continue;
        };
        hits += 1;
        assert!(
            earliest.unwrap() <= hit.distance + 0.01 && hit.distance <= latest.unwrap_or(f32::MAX),
            "round {round}"
        );
        let gaps = hills.gaps(hit.position.extend(hit.height));
        assert!(
            gaps.iter()
                .any(|&(gap, id)| id == hit.id && (gap.abs() < 1e-3 || hit.distance == 0.0))
        );
    }
    assert!(hits > 30);
}

#[test]
fn radius_cone_and_nearest_queries_use_3d_distances() {
    let (hills, mut random) = (Hills::rolling(), Pcg32::seed_from_u64(2));
    for _ in 0..100 {
        let center = random_point(&mut random, -2.0);
        let sphere = Raised {
            flat: Circle::new(center.truncate(), 3.0),
            height: Some(center.z),
        };
        let mut gaps = hills.gaps(center);
        let inside = Vec::from_iter(
            gaps.iter()
                .filter(|(gap, _)| *gap <= 3.0)
                .map(|(_, id)| *id),
        );
        assert_eq!(
            hills.world.query_radius(hills.crowd, sphere).unwrap(),
            inside
        );
        let cone = |direction, angle| {
            hills
                .world
                .query_cone(hills.crowd, sphere, raised(direction), angle)
                .unwrap()
        };
        assert!(cone(Vec3::X, 3.2).len() + 1 >= inside.len());
        let is_lower = |id| {
            hills.world.ground_height(
                hills.crowd,
                hills.world.agent(hills.crowd, id).unwrap().position,
                0,
            ) + HEIGHT
                < center.z
        };
        assert!(!cone(Vec3::Z, 1.5).into_iter().any(is_lower));
        gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(
            hills
                .world
                .nearest(hills.crowd, raised(center), f32::INFINITY)
                .unwrap(),
            Some(gaps[0].1)
        );
    }
}

#[test]
fn a_ray_passes_a_wall_only_above_its_top() {
    let mut hills = Hills::new(|_| 0.0);
    let id = hills
        .world
        .spawn(hills.crowd, &[vec2(20.5, 5.5)], 0)
        .unwrap()[0];
    let shoot_level =
        |hills: &Hills, x, height| hills.shoot(vec3(x, 5.5, height), vec3(30.0, 5.5, height));
    assert_eq!(
        [0.3, 2.3, 2.5].map(|height| shoot_level(&hills, -9.0, height)),
        [Some(id), Some(id), None]
    );
    hills.add_wall(10, Some(1.0));
    assert_eq!(
        [0.9, 1.1].map(|height| shoot_level(&hills, 2.0, height)),
        [None, Some(id)]
    );
    hills.add_wall(12, None);
    assert_eq!(
        [2.0, 12.5].map(|x| shoot_level(&hills, x, 2.0)),
        [None, Some(id)]
    );
}

#[test]
fn a_target_on_a_high_roof_is_not_attacked() {
    for (height, is_attacked) in [(0.0, true), (2.0, true), (4.0, false)] {
        let mut hills = Hills::new(|_| 0.0);
        hills.add_wall(10, Some(height));
        let id = hills
            .world
            .spawn(hills.crowd, &[vec2(5.5, 5.5)], 0)
            .unwrap()[0];
        let (targets, heights) = ([Circle::new(vec2(10.3, 5.5), 0.5)], [BASE + height]);
        let input = changed(CrowdInput::chasing(hills.crowd, &targets), |input| {
            input.targets[0].height = Some(heights[0])
        });
        (0..200).for_each(|_| {
            hills
                .world
                .step(1.0 / 60.0, std::slice::from_ref(&input))
                .unwrap()
        });
        let is_attacking = hills.world.agent_state(hills.crowd, id) == AgentState::Attacking;
        assert_eq!(
            [is_attacking, hills.world.has_events()],
            [is_attacked; 2],
            "{height}"
        );
    }
}

#[test]
fn archers_on_a_cliff_hit_melee_enemies_that_cannot_reach_them() {
    let mut hills = Hills::new(|cell| if cell.x < 10 { 6.0 } else { 0.0 });
    hills.add_wall(10, Some(0.0));
    let archers = Hills::add_crowd(&mut hills.world, 1, 12.0);
    let archer = hills.world.spawn(archers, &[vec2(9.5, 5.5)], 0).unwrap()[0];
    hills
        .world
        .spawn(hills.crowd, &[vec2(13.5, 5.5)], 0)
        .unwrap();
    let inputs = [archers, hills.crowd].map(|crowd| CrowdInput::chasing(crowd, &[]));
    (0..60).for_each(|_| hills.world.step(1.0 / 60.0, &inputs).unwrap());
    assert!(hills.world.is_alive(archers, archer));
    assert_eq!(hills.world.count(hills.crowd), 0);
}

#[test]
fn agents_are_drawn_and_culled_on_the_ground() {
    let mut hills = Hills::rolling();
    let above_three = [vec![Vec4::new(0.0, 0.0, 3.0, -1.0)]];
    let view = View {
        volumes: &above_three,
        margin: 0.0,
        ..View::default()
    };
    let expected = (hills.world.positions(hills.crowd))
        .filter(|&at| hills.grid.ground_height(at) >= 3.0)
        .count();
    let mut drawing = Drawing::default();
    let instances = drawing.instances(&mut hills.world, hills.crowd, &view);
    let mut buffer = vec![0.0; instances.count() * FLOATS_3D];
    instances.write_3d(Affine3A::IDENTITY, &mut buffer);
    assert!(expected > 5 && buffer.len() == expected * FLOATS_3D);
    for instance in buffer.chunks(FLOATS_3D) {
        assert!(
            (instance[7] - hills.grid.ground_height(vec2(instance[3], instance[11]))).abs() < 1e-4
        );
    }
}

#[test]
fn a_level_ray_at_the_feet_hits_the_whole_width() {
    for mut hills in [Hills::new(|_| 0.0), Hills::new(|_| 1.7)] {
        let feet = hills.grid.height(IVec2::ZERO);
        let id = hills
            .world
            .spawn(hills.crowd, &[vec2(20.5, 5.5)], 0)
            .unwrap()[0];
        let hits = [5.5, 5.95, 6.05].map(|y| hills.shoot(vec3(2.0, y, feet), vec3(30.0, y, feet)));
        assert_eq!(hits, [Some(id), Some(id), None]);
    }
}

#[test]
fn a_ray_that_starts_just_inside_a_thin_wall_does_not_pass_through_it() {
    let mut hills = Hills::new(|_| 0.0);
    hills.add_wall(10, Some(3.0));
    let ids = hills
        .world
        .spawn(hills.crowd, &[vec2(5.5, 5.5), vec2(15.5, 5.5)], 0)
        .unwrap();
    let hits = [0.0, 30.0].map(|x| hills.shoot(vec3(10.1, 5.5, 1.0), vec3(x, 5.5, 1.0)));
    assert_eq!(hits, [Some(ids[0]), None]);
}

#[test]
fn a_blast_reaches_over_a_kerb_and_not_through_a_wall_or_the_ground() {
    // Each case is the height of the wall, the height of the blast, and whether the agent behind
    // the wall is damaged.
    for (top, height, is_damaged) in [
        (0.3, 0.0, true),
        (0.3, -0.2, true),
        (3.0, 0.0, false),
        (3.0, 5.0, true),
        (0.3, -2.0, false),
    ] {
        let mut hills = Hills::new(|_| 0.0);
        hills.add_wall(10, Some(top));
        hills
            .world
            .spawn(hills.crowd, &[vec2(14.5, 5.5)], 0)
            .unwrap();
        let blast = Blast {
            sphere: Raised {
                flat: Circle::new(vec2(8.0, 5.5), 9.0),
                height: Some(BASE + height),
            },
            passes_walls: false,
        };
        let damaged = hills.world.damage_radius(hills.crowd, blast, 0.1).unwrap();
        assert_eq!(damaged.len(), usize::from(is_damaged), "{top}, {height}");
    }
}

#[test]
fn an_agent_sees_over_a_low_wall_and_alerts_a_neighbour_over_another() {
    let mut hills = Hills::new(|_| 0.0);
    [10, 12]
        .into_iter()
        .for_each(|x| hills.add_wall(x, Some(0.9)));
    hills
        .world
        .set_kinds(hills.crowd, &[sentry(6.0, 0.0)])
        .unwrap();
    hills.world.set_rules(
        hills.crowd,
        Rules {
            uses_height: true,
            allows_partial_path: true,
            ..Rules::default()
        },
    );
    let ids = hills
        .world
        .spawn(hills.crowd, &[vec2(11.5, 5.5), vec2(14.5, 5.5)], 0)
        .unwrap();
    let targets = [Circle::new(vec2(6.5, 5.5), 0.5)];
    let input = changed(CrowdInput::chasing(hills.crowd, &targets), |input| {
        input.targets[0].height = Some(BASE)
    });
    (0..40).for_each(|_| {
        hills
            .world
            .step(1.0 / 60.0, std::slice::from_ref(&input))
            .unwrap()
    });
    assert!(
        ids.iter()
            .all(|&id| hills.world.agent_state(hills.crowd, id) == AgentState::Chasing)
    );
}

#[test]
fn small_agents_attack_and_block_a_player_whose_origin_is_at_its_middle() {
    for (origin, touches) in [(0.0, true), (1.0, true), (2.5, false)] {
        let mut hills = Hills::new(|_| 0.0);
        let rat = changed(soldier(), |kind| {
            (kind.radius, kind.attack) = (0.1, Some(Attack::new(0.1, 0.2)))
        });
        hills.world.set_kinds(hills.crowd, &[rat]).unwrap();
        let id = hills
            .world
            .spawn(hills.crowd, &[vec2(8.0, 5.5)], 0)
            .unwrap()[0];
        let (targets, heights) = ([Circle::new(vec2(10.0, 5.5), 0.5)], [BASE + origin]);
        let input = changed(CrowdInput::chasing(hills.crowd, &targets), |input| {
            input.targets[0].height = Some(heights[0])
        });
        (0..120).for_each(|_| {
            hills
                .world
                .step(1.0 / 60.0, std::slice::from_ref(&input))
                .unwrap()
        });
        let player = Raised {
            flat: targets[0],
            height: Some(heights[0]),
        };
        let motion = hills
            .world
            .slide_motion(hills.crowd, player, Vec2::NEG_X)
            .unwrap();
        let gap = hills
            .world
            .agent(hills.crowd, id)
            .unwrap()
            .position
            .distance(targets[0].center);
        assert_eq!(
            [hills.world.has_events(), gap > 0.5, motion.x > -0.1],
            [touches; 3],
            "{origin}"
        );
    }
}
