//! Each test plays one scene in ways that must give the same result: on one thread or on several,
//! and with agents that sleep or are kept awake.

use glam::{Affine2, Affine3A, IVec2, Vec2, Vec3, Vec4, ivec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use shamble_core::crowd::{AgentId, AgentState, Circle, CrowdEvent, CrowdId, Kind, Raised};
use shamble_core::grid::Grid;
use shamble_core::instances::{Drawing, FLOATS_2D, FLOATS_3D, KindLook, View};

use crate::scene::{draw_3d, hills};
use crate::trial::*;

fn join_team(trial: &mut Trial, crowd: CrowdId, team: i64) {
    trial.set_rules(crowd, |rules| {
        (rules.team, rules.uses_height, rules.allows_partial_path) = (team, true, true)
    });
}

fn bits(floats: &[f32]) -> impl Iterator<Item = u32> {
    floats.iter().map(|float| float.to_bits())
}

/// Returns the bits of the 3D, 2D and batched draw buffers of `crowd`, with and without culling,
/// interpolated between two steps.
fn draw_buffers(trial: &mut Trial, crowd: CrowdId) -> Vec<u32> {
    let (mut all, uphill) = (Vec::new(), [vec![Vec4::new(0.02, 0.0, 0.5, -1.0)]]);
    let looks = [0, 1].map(|batch| KindLook {
        first_batch: batch,
        ..KindLook::default()
    });
    for volumes in [&[][..], &uphill] {
        let view = View {
            volumes,
            interpolation: 0.4,
            ..View::default()
        };
        let mut drawing = Drawing::default();
        let instances = drawing.instances(&mut trial.world, crowd, &view);
        let mut buffer = vec![0.0; instances.count() * FLOATS_3D];
        instances.write_3d(Affine3A::IDENTITY, &mut buffer);
        all.extend(bits(&buffer));
        buffer.truncate(buffer.len() / FLOATS_3D * FLOATS_2D);
        (drawing.instances(&mut trial.world, crowd, &view)).write_2d(
            Affine2::IDENTITY,
            false,
            &mut buffer,
        );
        all.extend(bits(&buffer));
        let batches = (drawing.instances(&mut trial.world, crowd, &view)).into_batches(
            &looks,
            &[],
            Affine3A::IDENTITY,
        );
        let mut buffers = Vec::from_iter(
            batches
                .counts()
                .iter()
                .map(|count| vec![0.0; count * FLOATS_3D]),
        );
        batches.write(buffers.iter_mut().map(Vec::as_mut_slice).collect());
        all.extend(bits(&buffers.concat()));
    }
    all
}

/// Plays a battle on hills near 12,000 agents that can sleep. Returns the query results and events,
/// the draw buffers and the save of each crowd at several frames.
fn observe_battle(threads: usize) -> Vec<(String, Vec<u32>, Vec<u8>)> {
    let mut trial = Trial::new(hills(320), Seed(0));
    let [horde, army] =
        [soldier(), archer(5.0, 9.0)].map(|kind| trial.add_crowd(&[kind, sentry(4.0, 0.0)]));
    for (team, crowd) in (0..).zip([horde, army]) {
        join_team(&mut trial, crowd, team);
        trial.world.set_thread_count(crowd, threads);
    }
    trial.set_target(horde, vec2(60.0, 60.0));
    trial.scatter(horde, 0, 9000, Vec2::ZERO, vec2(320.0, 70.0));
    trial.scatter(horde, 1, 12_000, vec2(0.0, 160.0), vec2(320.0, 160.0));
    let squad = trial.scatter(army, 0, 1000, vec2(0.0, 75.0), vec2(320.0, 8.0));
    trial.order_route(army, &squad[..300], &[vec2(100.0, 50.0), vec2(30.0, 30.0)]);
    let lines = Vec::from_iter((0..1000).map(|index| {
        let ends = [
            (vec2(index as f32 * 0.3, 100.0), 9.0),
            (vec2(160.0, 0.0), 0.0),
        ];
        ends.map(|(flat, height)| Raised {
            flat,
            height: Some(height),
        })
    }));
    let mut frames = Vec::new();
    for frame in 0..6 {
        trial.run(0.6);
        let blast = Circle::new(vec2(frame as f32 * 50.0, 40.0), 9.0);
        trial.world.knock_back_radius(horde, blast, 9.0).unwrap();
        let damaged = trial.world.damage_radius(horde, blast, 1.0).unwrap();
        let hits = trial.world.raycast_many(horde, &lines).unwrap();
        let events = std::mem::take(&mut trial.events);
        for crowd in [horde, army] {
            let save = trial.world.save_crowd(crowd, label(""));
            frames.push((
                format!("{damaged:?} {hits:?} {events:?}"),
                draw_buffers(&mut trial, crowd),
                save,
            ));
        }
    }
    assert!(trial.world.sleeping(horde) > 8000);
    // The bodies that the last blast has thrown must come down first.
    trial.run(3.0);
    for instance in draw_3d(&mut trial.world, horde) {
        let ground = trial.level().ground_height(vec2(instance[3], instance[11]));
        assert!((instance[7] - ground).abs() < 1e-3);
    }
    frames
}

#[test]
fn a_battle_on_hills_is_the_same_at_every_thread_count() {
    let single_threaded = observe_battle(1);
    for threads in [2, 5] {
        for (frame, (one, other)) in single_threaded
            .iter()
            .zip(observe_battle(threads))
            .enumerate()
        {
            let are_same = [one.0 == other.0, one.1 == other.1, one.2 == other.2];
            assert_eq!(
                are_same, [true; 3],
                "results, buffers and save of frame {frame} on {threads} threads"
            );
        }
    }
}

/// This scene has widely spaced sentries and archers, which a test disturbs at random.
struct Outposts {
    trial: Trial,
    crowds: [CrowdId; 3],
    ids: [Vec<AgentId>; 3],
    may_sleep: bool,
}

impl Outposts {
    const SIDE: f32 = 400.0;

    fn new(seed: Seed, may_sleep: bool) -> Self {
        let mut trial = Trial::new(hills(Self::SIDE as i32), seed);
        let crowds = [(); 3].map(|()| trial.add_crowd(&[Kind::default()]));
        let mut outposts = Self {
            trial,
            crowds,
            ids: Default::default(),
            may_sleep,
        };
        outposts.set_kinds(0);
        for (index, (crowd, team)) in crowds.into_iter().zip([0, 0, 1]).enumerate() {
            join_team(&mut outposts.trial, crowd, team);
            let posts = (0..12).map(|post| {
                ivec2(
                    post % 4 * 92 + index as i32 * 8,
                    post / 4 * 119 + index as i32 / 2 * 51,
                )
            });
            let posts = Vec::from_iter(posts.map(|post| post.as_vec2() + vec2(19.5, 20.5)));
            outposts.ids[index] = outposts.trial.spawn(crowd, 0, &posts);
            if index > 0 {
                outposts.trial.world.order_hold(crowd, &outposts.ids[index]);
            }
        }
        outposts
    }

    /// Changes the second kind, which has no agents, on every tick. A crowd whose kinds keep
    /// changing never sleeps.
    fn set_kinds(&mut self, tick: u32) {
        let unused = sentry(1.0 + (tick % 2) as f32, 0.0);
        for (crowd, kind) in
            self.crowds
                .into_iter()
                .zip([sentry(9.0, 0.0), archer(0.0, 15.0), archer(0.0, 4.0)])
        {
            self.trial
                .set_kinds(crowd, &[changed(kind, |kind| kind.health = 4.0), unused]);
        }
    }

    fn run(&mut self, ticks: u32) {
        for tick in 0..ticks {
            if !self.may_sleep {
                self.set_kinds(tick);
            }
            self.trial.tick();
        }
    }

    /// Does something to a random agent, or puts something near it.
    fn disturb(&mut self, random: &mut Pcg32) {
        let (index, post) = (random.random_range(0..3), random.random_range(0..12));
        let (crowd, id, trial) = (self.crowds[index], self.ids[index][post], &mut self.trial);
        let (offset, choice) = (
            Vec2::from_angle(random.random_range(0.0..6.3)) * 7.0,
            random.random_range(0..9),
        );
        if !trial.world.is_alive(crowd, id) {
            return;
        }
        let near = (trial.position(crowd, id) + offset).round() + 0.5;
        let (enemies, enemy) = match index {
            2 => (self.crowds[1], self.ids[1][post]),
            _ => (self.crowds[2], self.ids[2][post]),
        };
        match choice {
            0 | 1 => trial
                .world
                .set_position(enemies, enemy, near * trial.unit)
                .unwrap(),
            2 => {
                let ids = trial.spawn(enemies, 0, &[near]);
                trial.world.order_hold(enemies, &ids);
            }
            3 => trial.set_target(self.crowds[0], near),
            4 => trial
                .world
                .make_noise(crowd, trial.circle(near, 9.0))
                .unwrap(),
            5 => trial.world.damage(crowd, id, 1.0).unwrap(),
            6 => trial
                .world
                .set_tint(crowd, &[id], Vec3::X.extend(1.0), 3.0)
                .unwrap(),
            7 => join_team(trial, self.crowds[1], random.random_range(0..2) * 2),
            _ => flatten_around(trial.level(), near.as_ivec2()),
        }
    }

    /// Returns a line with the time of each attack, wound, landing and death. The lines are sorted,
    /// because the ids in an event have no fixed order.
    fn take_events(&mut self) -> Vec<String> {
        let events = std::mem::take(&mut self.trial.events).into_iter();
        let lines = events.flat_map(|(time, crowd, event)| {
            let (what, ids) = match event {
                CrowdEvent::Died(deaths) => ("died", deaths.iter().map(|death| death.id).collect()),
                CrowdEvent::Attacked(_, ids) | CrowdEvent::AttackedCrowd(_, ids) => {
                    ("attacked", ids)
                }
                CrowdEvent::Landed(landings) => {
                    ("landed", landings.iter().map(|own| own.0).collect())
                }
                CrowdEvent::Damaged(_, wounds) => {
                    ("hurt", wounds.iter().map(|own| own.id).collect())
                }
                other => panic!("{other:?}"),
            };
            ids.into_iter()
                .map(move |id| format!("{time} {crowd:?} {id:?} {what}"))
        });
        changed(Vec::from_iter(lines), |lines| lines.sort())
    }

    fn agents(&self, crowd: CrowdId) -> Vec<(AgentId, AgentState, f32, Vec2)> {
        let world = &self.trial.world;
        let describe = |id| {
            (
                id,
                world.agent_state(crowd, id),
                world.agent(crowd, id).unwrap().health,
                self.trial.position(crowd, id),
            )
        };
        changed(Vec::from_iter(world.ids(crowd).map(describe)), |agents| {
            agents.sort_by_key(|agent| agent.0)
        })
    }
}

/// Sets the ground and the walls around `cell` to the ground height at `cell`.
fn flatten_around(level: &mut Grid, cell: IVec2) {
    let height = level.ground_height(cell.as_vec2());
    for offset in (0..625).map(|index| ivec2(index % 25, index / 25) - 12) {
        _ = level.set_height(cell + offset, height);
    }
}

#[test]
fn sleeping_makes_no_difference_that_a_game_can_observe() {
    for seed in seeds(4) {
        let [mut awake, mut asleep] = [false, true].map(|may_sleep| Outposts::new(seed, may_sleep));
        let (mut random, mut sleepers, mut events) = (Pcg32::seed_from_u64(seed.0), 0, 0);
        for round in 0..30 {
            let ticks = random.random_range(75..120) * 2;
            for scene in [&mut awake, &mut asleep] {
                scene.disturb(&mut random.clone());
                scene.run(ticks);
            }
            random = Pcg32::seed_from_u64(random.random());
            let (note, awake_events) =
                (format!("round {round} with {seed:?}"), awake.take_events());
            assert_eq!(awake_events, asleep.take_events(), "{note}");
            events += awake_events.len();
            for crowd in awake.crowds {
                assert_eq!(awake.trial.world.sleeping(crowd), 0);
                sleepers += asleep.trial.world.sleeping(crowd);
                let (ones, others) = (awake.agents(crowd), asleep.agents(crowd));
                assert_eq!(ones.len(), others.len(), "{note}");
                for (one, other) in ones.into_iter().zip(others) {
                    assert_eq!((one.0, one.1, one.2), (other.0, other.1, other.2), "{note}");
                    assert!(
                        one.3.distance(other.3) < 0.05,
                        "{one:?} and {other:?} in {note}"
                    );
                }
                let [ones, others] = [&mut awake, &mut asleep].map(|scene| {
                    let (unit, mut instances) =
                        (scene.trial.unit, draw_3d(&mut scene.trial.world, crowd));
                    instances.iter_mut().for_each(|floats| {
                        floats[..12].iter_mut().for_each(|float| *float /= unit)
                    });
                    instances
                });
                // The comparison skips the walk cycle at index 16, because it wraps around.
                let is_like = |one: &[f32; FLOATS_3D], other: &[f32; FLOATS_3D]| {
                    (0..FLOATS_3D)
                        .all(|index| index == 16 || (one[index] - other[index]).abs() < 0.05)
                };
                assert_eq!(ones.len(), others.len(), "{note}");
                for one in &ones {
                    assert!(
                        others.iter().any(|other| is_like(one, other)),
                        "{one:?} in {note}"
                    );
                }
            }
        }
        assert!(
            sleepers > 30 * 15 && events > 20,
            "{sleepers} asleep and {events} events"
        );
    }
}
