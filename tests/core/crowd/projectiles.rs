//! These tests cover what projectiles remember, where walls stop them, and very many of them.

use std::collections::BTreeMap;

use glam::{Affine2, IVec2, Vec2, vec2};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{
    AgentId, Command, CrowdEvent, CrowdId, CrowdInput, Kind, ProjectileKind, Raised, Rules, Weapon,
    World,
};
use shamble_core::grid::{Grid, Tiling};

use crate::scene::*;

/// A crowd of still agents and a 2D weapon of another team.
struct Duel {
    world: World,
    members: [CrowdId; 2],
}

impl Duel {
    fn new(level: Option<&Grid>, health: f32, kinds: Vec<ProjectileKind>) -> Self {
        let (mut world, members @ [enemies, gun]) = world(level);
        let kind = Kind {
            health,
            ..kind(0.5, 0.0)
        };
        world.set_kinds(enemies, &[kind]).unwrap();
        world.set_rules(
            gun,
            Rules {
                team: 1,
                ..Rules::default()
            },
        );
        let weapon = Weapon::Projectiles {
            kinds,
            is_3d: false,
        };
        world.apply(gun, Command::SetWeapon(weapon)).unwrap();
        Self { world, members }
    }

    fn spawn(&mut self, positions: &[Vec2]) -> Vec<AgentId> {
        self.world.spawn(self.members[0], positions, 0).unwrap()
    }

    /// Fires from each origin in its direction, and returns the ids.
    fn fire(&mut self, kind: usize, shots: &[[Vec2; 2]]) -> Vec<i64> {
        let (origins, directions) = shots
            .iter()
            .map(|&[from, way]| (Raised::from(from), Raised::from(way)))
            .unzip();
        let ids = self.world.apply(
            self.members[1],
            Command::Fire {
                origins,
                directions,
                kind,
            },
        );
        ids.unwrap().into_iter().map(i64::from).collect()
    }

    /// Steps only the weapon. Returns each hit, and the point at which each projectile ended.
    fn run(&mut self, ticks: usize) -> (Vec<(i64, AgentId)>, BTreeMap<i64, Vec2>) {
        let (mut hits, mut ends) = (Vec::new(), BTreeMap::new());
        for _ in 0..ticks {
            self.world
                .step(TICK, &[CrowdInput::chasing(self.members[1], &[])])
                .unwrap();
            while let Some((_, event)) = self.world.next_event() {
                match event {
                    CrowdEvent::Damaged(_, wounds) => {
                        hits.extend(wounds.iter().map(|wound| (wound.source_id, wound.id)));
                    }
                    CrowdEvent::ProjectilesEnded(ended) => {
                        ends.extend(ended.iter().map(|(id, point)| (*id, point.truncate())));
                    }
                    _ => {}
                }
            }
        }
        (hits, ends)
    }
}

fn bullet(speed: f32, pierce: u16) -> ProjectileKind {
    ProjectileKind {
        speed,
        pierce,
        ..ProjectileKind::default()
    }
}

#[test]
fn an_agent_that_died_earlier_in_the_step_uses_up_no_pierce() {
    for speed in [30.0, 3000.0] {
        let mut duel = Duel::new(None, 1.0, vec![bullet(speed, 0), bullet(speed, 1)]);
        let agents = duel.spawn(&[4.0, 8.0, 12.0, 16.0].map(|x| vec2(x, 0.0)));
        let [plain, piercing] = [0, 1].map(|kind| duel.fire(kind, &[[Vec2::ZERO, Vec2::X]])[0]);
        let expected = [
            (plain, agents[0]),
            (piercing, agents[1]),
            (piercing, agents[2]),
        ];
        assert_eq!(duel.run(60).0, expected, "at a speed of {speed}");
    }
}

#[test]
fn a_new_agent_is_hit_where_a_projectile_has_just_passed_through_another() {
    let mut duel = Duel::new(None, 10.0, vec![bullet(0.1, 100)]);
    let id = duel.fire(0, &[[Vec2::ZERO, Vec2::X]])[0];
    for _ in 0..5 {
        let agent = duel.spawn(&[Vec2::ZERO])[0];
        assert_eq!(duel.run(4).0, [(id, agent)]);
        duel.world
            .apply(duel.members[0], Command::Despawn(agent))
            .unwrap();
        duel.world
            .step(TICK, &[CrowdInput::chasing(duel.members[0], &[])])
            .unwrap();
    }
}

#[test]
fn a_projectile_hits_the_agents_of_a_new_crowd_with_the_pierce_that_it_has_left() {
    let mut duel = Duel::new(None, 10.0, vec![bullet(0.1, 2)]);
    let id = duel.fire(0, &[[Vec2::ZERO, Vec2::X]])[0];
    for round in 0..3 {
        let agent = duel.spawn(&[Vec2::ZERO])[0];
        let (hits, ends) = duel.run(4);
        assert_eq!(
            (hits, ends.contains_key(&id)),
            (vec![(id, agent)], round == 2)
        );
        duel.world.remove_crowd(duel.members[0]);
        duel.members[0] = duel.world.add_crowd();
    }
}

/// So many projectiles are sorted as they fly, and are divided among threads.
#[test]
fn very_many_projectiles_hit_as_few_do_at_any_thread_count_and_after_a_load() {
    let mut random = Pcg32::seed_from_u64(3);
    let shots = Vec::from_iter((0..20_000).map(|_| {
        let origin = Vec2::from(random.random::<[f32; 2]>()) * 100.0 - 50.0;
        [origin, Vec2::from_angle(random.random_range(0.0..7.0))]
    }));
    let new_duel = |threads| {
        let mut duel = Duel::new(None, 1e6, vec![bullet(12.0, 2)]);
        duel.world.set_thread_count(duel.members[1], threads);
        duel.spawn(&spiral(700, Vec2::ZERO, 12.0));
        duel
    };
    let mut first = new_duel(1);
    first.fire(0, &shots);
    let mut hits = first.run(17).0;

    let (mut second, mut labels) = (new_duel(3), members(&first.members));
    let save = first.world.save(None, labels.clone());
    second.world.load(&save, None, &mut labels).unwrap();
    let later = first.run(23);
    assert!(second.run(23) == later);
    assert_eq!(second.world.checksum(None), first.world.checksum(None));
    assert!(first.world.projectile_count(first.members[1]) > 17_000);

    let (mut few, mut expected) = (new_duel(1), Vec::new());
    for part in shots.chunks(5000) {
        few.fire(0, part);
        expected.extend(few.run(40).0);
        few.world.apply(few.members[1], Command::Clear).unwrap();
    }
    hits.extend(later.0);
    hits.sort();
    expected.sort();
    assert!(hits.len() > 5000 && hits == expected);
}

/// Returns how far a ray goes until it enters a cell that is grown by `margin`.
fn distance_to_cell([from, way]: [Vec2; 2], cell: IVec2, margin: f32) -> Option<f32> {
    let [low, high] = [-margin, 1.0 + margin].map(|side| (cell.as_vec2() + side - from) / way);
    let enters = low.min(high).max_element().max(0.0);
    (enters <= low.max(high).min_element()).then_some(enters)
}

proptest! {
    #![proptest_config(fixed_cases(32))]

    #[test]
    fn a_projectile_ends_at_the_first_wall_on_its_path(
        seed: u64,
        cell_size in 0.5_f32..40.0,
        angle in 0.0_f32..6.0,
        cells_per_step in 0.2_f32..2.5,
    ) {
        let mut random = Pcg32::seed_from_u64(seed);
        let is_border = |cell: IVec2| cell.min_element() == 0 || cell.max_element() == 19;
        let level = grid(20, 20, |cell| is_border(cell) || random.random_bool(0.1));
        let frame = Affine2::from_scale_angle_translation(Vec2::splat(cell_size), angle, vec2(7.0, -3.0));
        let kind = bullet(cells_per_step * cell_size / TICK, 0);
        let mut duel = Duel::new(None, 1.0, vec![kind]);
        duel.world.set_grid(&level, Tiling::default(), frame, 0).unwrap();
        let mut shots = Vec::from_iter((0..100).map(|_| {
            let origin = Vec2::from(random.random::<[f32; 2]>()) * 20.0;
            [origin, Vec2::from_angle(random.random_range(0.0..7.0))]
        }));
        shots.retain(|&[from, _]| !is_in_wall(&level, from));
        let placed = shots.iter().map(|&[from, way]| [frame.transform_point2(from), frame.transform_vector2(way)]);
        let ids = duel.fire(0, &Vec::from_iter(placed));
        let ends = duel.run(150).1;
        for (id, shot) in ids.iter().zip(shots) {
            let [least, most] = [0.01, -0.01].map(|margin| {
                let walls = level.region().cells().filter(|&cell| level.is_solid(cell));
                walls.filter_map(|cell| distance_to_cell(shot, cell, margin)).fold(f32::MAX, f32::min)
            });
            let flown = frame.inverse().transform_point2(ends[id]).distance(shot[0]);
            prop_assert!((least - 0.05..=most).contains(&flown), "{flown} is not {least}");
        }
    }
}
