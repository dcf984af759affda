//! These tests compare the hits of projectiles and areas with a brute-force search of every agent.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{
    AgentId, Area, Circle, Command, CrowdEvent, CrowdId, CrowdInput, Effect, Kind, ProjectileKind,
    Raised, Rules, Shape, SpawnArea, Weapon, World,
};
use shamble_core::instances::{ProjectileInstances, ProjectileLook, TRANSFORM_FLOATS, View};

use crate::scene::*;

const SIDE: f32 = 60.0;
const HEIGHT: f32 = 2.0;
/// A body this near to the edge of a hit may be hit or missed.
const DOUBT: f32 = 0.03;

/// A crowd of still agents of three sizes, a friendly crowd among them, and one weapon.
struct Range {
    world: World,
    members: [CrowdId; 3],
}

impl Range {
    fn new(random: &mut Pcg32, weapon: Weapon, is_3d: bool) -> Self {
        let (mut world, members @ [enemies, friends, own]) = world(None);
        let kinds = [0.5, 0.15, 0.9].map(|radius| Kind {
            health: 1e6,
            height: Some(HEIGHT),
            ..kind(radius, 0.0)
        });
        for (member, team) in [(enemies, 0), (friends, 1), (own, 1)] {
            world.set_rules(
                member,
                Rules {
                    team,
                    uses_height: is_3d,
                    ..Rules::default()
                },
            );
        }
        for crowd in [enemies, friends] {
            world.set_seed(crowd, random.random());
            world.set_kinds(crowd, &kinds).unwrap();
            for (kind, most) in [300, 100, 20].into_iter().enumerate() {
                let area = SpawnArea::between(Vec2::ZERO, Vec2::splat(SIDE));
                world
                    .spawn_in_area(crowd, random.random_range(1..most), &area, kind)
                    .unwrap();
            }
        }
        world.apply(own, Command::SetWeapon(weapon)).unwrap();
        Self { world, members }
    }

    /// Steps only the weapon, and returns the agents that each source id has damaged, in order.
    fn step(&mut self, shape: Option<Shape>) -> BTreeMap<i64, Vec<AgentId>> {
        let input = CrowdInput {
            crowd: self.members[2],
            shape,
            ..CrowdInput::default()
        };
        self.world.step(TICK, &[input]).unwrap();
        let mut victims = BTreeMap::<_, Vec<_>>::new();
        while let Some((crowd, event)) = self.world.next_event() {
            if let CrowdEvent::Damaged(source, wounds) = event {
                assert_eq!((crowd, source), (self.members[0], Some(self.members[2])));
                wounds
                    .iter()
                    .for_each(|wound| victims.entry(wound.source_id).or_default().push(wound.id));
            }
        }
        victims
    }

    fn enemies(&self) -> Vec<(AgentId, Circle)> {
        self.world
            .ids(self.members[0])
            .zip(bodies_of(&self.world, self.members[0]))
            .collect()
    }
}

fn random_point(random: &mut Pcg32, top: f32) -> Vec3 {
    Vec3::from(random.random::<[f32; 3]>()) * Vec3::new(SIDE, SIDE, top)
}

fn raised(point: Vec3, is_3d: bool) -> Raised<Vec2> {
    Raised {
        flat: point.xy(),
        height: is_3d.then_some(point.z),
    }
}

/// Returns the distance from a point above the ground to a body, which is round only at its top.
fn gap(point: Vec3, body: Circle) -> f32 {
    point.distance(body.center.extend(point.z.min(HEIGHT - body.radius))) - body.radius
}

/// Returns the lowest value of a convex function between two numbers.
fn least(mut low: f32, mut high: f32, value: impl Fn(f32) -> f32) -> f32 {
    for _ in 0..30 {
        let third = (high - low) / 3.0;
        match value(low + third) < value(high - third) {
            true => high -= third,
            false => low += third,
        }
    }
    value(low)
}

fn assert_hits(hits: &[AgentId], gaps: impl Iterator<Item = (AgentId, f32)>) {
    assert_eq!(
        BTreeSet::from_iter(hits).len(),
        hits.len(),
        "an agent was hit twice"
    );
    for (id, gap) in gaps.filter(|(_, gap)| gap.abs() > DOUBT) {
        assert_eq!(
            hits.contains(&id),
            gap < 0.0,
            "{id:?} is {gap} from being touched"
        );
    }
}

proptest! {
    #![proptest_config(fixed_cases(32))]

    #[test]
    fn a_piercing_projectile_hits_each_enemy_on_its_path_once(
        seed: u64,
        is_3d: bool,
        radius in 0.0_f32..1.5,
        ticks in 1_u8..40,
        pierce in 0_u16..4,
    ) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (length, lifetime) = (40.0, f32::from(ticks) * TICK);
        let endless = ProjectileKind {
            radius,
            speed: length / lifetime,
            lifetime,
            pierce: 1000,
            ..ProjectileKind::default()
        };
        let kinds = vec![endless, ProjectileKind { pierce, ..endless }];
        let mut range = Range::new(&mut random, Weapon::Projectiles { kinds, is_3d }, is_3d);
        let paths = [(); 20].map(|()| {
            let [from, to] = [(); 2].map(|()| random_point(&mut random, f32::from(is_3d) * 4.0));
            let flat =
                (to - from).xy().normalize() * (length * length - (to.z - from.z).powi(2)).sqrt();
            (from, flat.extend(to.z - from.z))
        });
        let [piercing, limited] = [0, 1].map(|kind| {
            let (origins, directions) = paths
                .iter()
                .map(|&(from, motion)| (raised(from, is_3d), raised(motion, is_3d)))
                .unzip();
            range
                .world
                .apply(range.members[2], Command::Fire { origins, directions, kind })
                .unwrap()
        });
        let mut victims = BTreeMap::<i64, Vec<_>>::new();
        for (projectile, ids) in (0..=ticks).flat_map(|_| range.step(None)) {
            victims.entry(projectile).or_default().extend(ids);
        }
        prop_assert_eq!(range.world.projectile_count(range.members[2]), 0);
        let enemies = range.enemies();
        for (index, (from, motion)) in paths.into_iter().enumerate() {
            let [all, first] = [piercing[index], limited[index]]
                .map(|id| victims.remove(&id.into()).unwrap_or_default());
            assert_hits(
                &all,
                enemies.iter().map(|&(id, body)| {
                    (id, least(0.0, 1.0, |share| gap(from + motion * share, body)) - radius)
                }),
            );
            prop_assert_eq!(&first[..], &all[..all.len().min(usize::from(pierce) + 1)]);
            let along = |id: &AgentId| {
                (enemies.iter().find(|own| own.0 == *id).unwrap().1.center - from.xy())
                    .dot(motion.xy())
                    / length
            };
            // A body is met within its reach of its centre, and all that touch the origin are met
            // there.
            let reach = (0.9 + radius) * if is_3d { 2.0 } else { 1.0 };
            prop_assert!(all.is_sorted_by(|a, b| along(a) <= along(b).max(0.0) + reach));
        }
    }

    #[test]
    fn a_moving_area_touches_each_enemy_on_its_way(
        seed: u64,
        is_3d: bool,
        sides in 0_usize..4,
        moves: bool,
    ) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut range =
            Range::new(&mut random, Weapon::Area(Area { damage: 1.0, ..Area::default() }), is_3d);
        let turn = match is_3d {
            true => Quat::from_scaled_axis(Vec3::from(random.random::<[f32; 3]>()) * 3.0),
            false => Quat::from_rotation_z(random.random_range(0.0..6.0)),
        };
        let half_size = Vec3::from(
            [0, 1, 2].map(|side| f32::from(side < sides) * random.random_range(0.1..5.0)),
        );
        let radius = f32::from(sides < 2) * random.random_range(0.1..3.0);
        let [from, other] = [(); 2].map(|()| {
            random_point(&mut random, f32::from(is_3d) * 4.0) + Vec3::Z * f32::from(is_3d)
        });
        let to = if moves { other } else { from };
        let shape = |center| {
            Some(Shape { center, axes: Vec3::AXES.map(|axis| turn * axis), half_size, radius })
        };
        range.step(shape(from));
        let hits = range.step(shape(to)).remove(&-1).unwrap_or_default();
        let to_box =
            |point: Vec3| ((turn.inverse() * point).abs() - half_size).max(Vec3::ZERO).length();
        let gap = |body: Circle| {
            let [bottom, top] =
                [body.radius, HEIGHT - body.radius].map(|height| height * f32::from(is_3d));
            least(0.0, 1.0, |share| {
                least(bottom, top, |height| {
                    to_box(body.center.extend(height) - from.lerp(to, share))
                })
            }) - radius
                - body.radius
        };
        // A body is wider at its feet than a capsule, so a shape that reaches so low may touch
        // more.
        let gaps = range.enemies().into_iter().map(|(id, body)| (id, body, gap(body)));
        assert_hits(
            &hits,
            gaps.filter(|&(_, body, gap)| !is_3d || gap < 0.0 || gap > body.radius)
                .map(|(id, _, gap)| (id, gap)),
        );
        prop_assert!(range.world.overlapping(range.members[2], range.members[0]).eq(hits));
    }

    #[test]
    fn effects_scale_damage_as_a_list_of_timers_does(seed: u64) {
        let mut random = Pcg32::seed_from_u64(seed);
        let (mut world, [crowd]) = world(None);
        world.set_kinds(crowd, &[Kind { health: 1e6, armor: 2.0, ..kind(0.5, 0.0) }]).unwrap();
        let ids = world.spawn(crowd, &spiral(4, Vec2::ZERO, 9.0), 0).unwrap();
        let effects = [1, 2, 3].map(|key| Effect {
            key,
            duration: (random.random_range(1..40) as f32 - 0.5) * TICK,
            speed_scale: 1.0,
            damage_per_second: 0.0,
            damage_taken_scale: random.random_range(0.5..1.5),
            damage_dealt_scale: 1.0,
            tint: glam::Vec4::ONE,
            max_stacks: random.random_range(1..4),
        });
        // Each agent has a number of stacks and the seconds that are left, for each effect.
        let mut timers = [[(0, 0.0_f32); 3]; 4];
        for _ in 0..200 {
            let (agent, index) = (random.random_range(0..4), random.random_range(0..3));
            let (effect, timer) = (effects[index], &mut timers[agent][index]);
            if random.random_bool(0.9) {
                world.apply(crowd, Command::AddEffect(vec![ids[agent]], effect)).unwrap();
                *timer = ((timer.0 + 1).min(effect.max_stacks), effect.duration);
            } else {
                world.apply(crowd, Command::RemoveEffect(vec![ids[agent]], effect.key)).unwrap();
                *timer = (0, 0.0);
            }
            world.apply(crowd, Command::DamageMany(ids.clone(), vec![10.0; 4])).unwrap();
            run(&mut world, &[crowd], Vec2::splat(100.0), TICK);
            let Some((_, CrowdEvent::Damaged(None, wounds))) = world.next_event() else {
                panic!("no damage")
            };
            prop_assert_eq!(wounds.len(), 4);
            for (wound, own) in wounds.iter().zip(&mut timers) {
                let scale: f32 = own
                    .iter()
                    .zip(effects)
                    .map(|(timer, effect)| effect.damage_taken_scale.powf(timer.0 as f32))
                    .product();
                prop_assert!(
                    (wound.amount - 8.0 * scale).abs() < 1e-3 * scale,
                    "{wound:?} with {own:?}"
                );
                *own = own.map(|(stacks, left)| (stacks * u32::from(left > TICK), left - TICK));
            }
        }
    }
}

#[test]
fn slow_projectiles_hit_the_agents_of_every_rate_where_they_are() {
    let mut random = Pcg32::seed_from_u64(1);
    let kind = ProjectileKind {
        radius: 0.2,
        speed: 20.0,
        pierce: 1000,
        ..ProjectileKind::default()
    };
    let mut range = Range::new(
        &mut random,
        Weapon::Projectiles {
            kinds: vec![kind],
            is_3d: false,
        },
        false,
    );
    let [enemies, friends, own] = range.members;
    let walkers = [0.5, 0.15, 0.9].map(|radius| Kind {
        health: 1e6,
        ..crate::scene::kind(radius, 3.0)
    });
    range.world.set_kinds(enemies, &walkers).unwrap();
    range.world.clear(friends);
    let area = SpawnArea::between(Vec2::splat(-SIDE), Vec2::splat(2.0 * SIDE));
    range
        .world
        .spawn_in_area(enemies, 12_500, &area, 0)
        .unwrap();
    let origins = Vec::from_iter(
        (0..100).map(|_| raised(random_point(&mut random, 0.0) * 3.0 - SIDE, false)),
    );
    let directions = Vec::from_iter((0..100).map(|index| Vec2::from_angle(index as f32).into()));
    range
        .world
        .apply(
            own,
            Command::Fire {
                origins,
                directions,
                kind: 0,
            },
        )
        .unwrap();

    let (mut hits, mut gaps) = (
        BTreeMap::<i64, Vec<_>>::new(),
        BTreeMap::<i64, BTreeMap<_, f32>>::new(),
    );
    let chase = [CrowdInput::chasing(
        enemies,
        &[Circle::new(Vec2::splat(-SIDE), 0.5)],
    )];
    for _ in 0..16 {
        range.world.step(TICK, &chase).unwrap();
        let starts = Vec::from_iter(range.world.projectiles(own));
        for (projectile, ids) in range.step(None) {
            hits.entry(projectile).or_default().extend(ids);
        }
        let bodies = range.enemies();
        for ((id, from, _), (_, to, _)) in starts.into_iter().zip(range.world.projectiles(own)) {
            for &(agent, body) in bodies
                .iter()
                .filter(|(_, body)| (body.center.x - from.x).abs() < 2.0)
            {
                let share = ((body.center - from).dot(to - from) / from.distance_squared(to))
                    .clamp(0.0, 1.0);
                let gap = from.lerp(to, share).distance(body.center) - body.radius - kind.radius;
                let least = gaps.entry(id).or_default().entry(agent).or_insert(gap);
                *least = least.min(gap);
            }
        }
    }
    assert!(range.world.at_reduced_rate(enemies) > 8000 && hits.values().flatten().count() > 200);
    for (id, gaps) in gaps {
        assert_hits(&hits.remove(&id).unwrap_or_default(), gaps.into_iter());
    }
}

#[test]
fn each_projectile_is_drawn_in_the_batch_of_its_kind_and_points_along_its_path() {
    let placement =
        Affine3A::from_rotation_translation(Quat::from_rotation_y(1.0), Vec3::new(5.0, 0.0, -2.0));
    for is_3d in [false, true] {
        let (mut random, kinds) = (Pcg32::seed_from_u64(2), vec![ProjectileKind::default(); 2]);
        let Range { mut world, members } =
            Range::new(&mut random, Weapon::Projectiles { kinds, is_3d }, is_3d);
        let top = f32::from(is_3d) * SIDE;
        let shots = [4500, 13].map(|count| {
            let shot = |_| {
                [
                    random_point(&mut random, top),
                    random_point(&mut random, top) - Vec3::new(SIDE, SIDE, top) / 2.0,
                ]
            };
            Vec::from_iter((0..count).map(shot))
        });
        for (kind, own) in shots.iter().enumerate() {
            let (origins, directions) = own
                .iter()
                .map(|&[from, way]| (raised(from, is_3d), raised(way, is_3d)))
                .unzip();
            world
                .apply(
                    members[2],
                    Command::Fire {
                        origins,
                        directions,
                        kind,
                    },
                )
                .unwrap();
        }
        let looks = [0, 1].map(|first_batch| ProjectileLook {
            first_batch,
            frame_ends: vec![1.0],
            ..ProjectileLook::default()
        });
        let (mut instances, floats) = (
            ProjectileInstances::default(),
            TRANSFORM_FLOATS[usize::from(is_3d)],
        );
        instances.pick(&mut world, members[2], &View::default(), &looks, 2);
        for (batch, own) in shots.iter().enumerate() {
            assert_eq!(instances.count(batch), own.len());
            let mut buffer = vec![0.0; own.len() * floats];
            let [low, high] = instances.write(&mut world, batch, placement, is_3d, &mut buffer);
            for ([from, way], values) in own.iter().zip(buffer.chunks(floats)) {
                let column = |index: usize| match is_3d {
                    true => Vec3::new(values[index], values[index + 4], values[index + 8]),
                    false => Vec3::new(values[index], 0.0, values[index + 4]),
                };
                let (at, forward) = (column(3), column(if is_3d { 2 } else { 0 }));
                assert!(at.distance(placement.transform_point3(from.xzy())) < 1e-3);
                assert!(
                    forward.distance(placement.transform_vector3(way.xzy().normalize())) < 1e-4
                );
                assert!(at.cmpge(low).all() && at.cmple(high).all());
                let up = if is_3d { column(1) } else { Vec3::Y };
                let expected = if is_3d {
                    up.cross(forward)
                } else {
                    forward.cross(up)
                };
                assert!(up.y >= 0.0 && column(usize::from(!is_3d)).distance(expected) < 1e-4);
            }
        }
    }
}
