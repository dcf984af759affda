//! These tests check which animation clips the instances play and which batches they are in.

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use shamble_core::crowd::{CrowdEvent, CrowdId};
use shamble_core::instances::{Clip, ClipSet, Drawing, KindLook, Viewpoint};
use shamble_core::instances::{FLOATS_3D, View};

use crate::scene::spiral;
use crate::trial::*;

// These are the indices of the clips. Each clip has 99 frames and so takes 100 rows.
const IDLE: usize = 0;
const WALK: usize = 1;
const ATTACK: usize = 2;
const DEATH: usize = 3;
const CHEER: usize = 4;
const STRIDE: f32 = 3.3;
const IMPACT: f32 = 0.7;

fn look() -> KindLook {
    let clip = |index: usize| Clip::new(1.0, index as u32 * 100, 99);
    let clips = ClipSet {
        idle: clip(IDLE),
        walk: Some(clip(WALK)),
        attack: Some(clip(ATTACK)),
        death: Some(clip(DEATH)),
        named: vec![Some(clip(CHEER))],
        stride: STRIDE,
        impact: IMPACT,
        ..ClipSet::default()
    };
    KindLook {
        mesh_radius: 0.5,
        clips: Some(clips),
        ..KindLook::default()
    }
}

fn batches(
    trial: &mut Trial,
    crowd: CrowdId,
    looks: &[KindLook],
    view: &View,
    viewpoints: &[Viewpoint],
) -> Vec<Vec<[f32; FLOATS_3D]>> {
    let mut drawing = Drawing::default();
    let batches = (drawing.instances(&mut trial.world, crowd, view)).into_batches(
        looks,
        viewpoints,
        Affine3A::IDENTITY,
    );
    let mut all = Vec::from_iter(
        batches
            .counts()
            .iter()
            .map(|&count| vec![[0.0; FLOATS_3D]; count]),
    );
    batches.write(
        all.iter_mut()
            .map(|batch| batch.as_flattened_mut())
            .collect(),
    );
    all
}

/// For each clip, this holds its blend weight and the fraction of it that has played.
type ClipStates = [(f32, f32); 5];

/// Decodes the clips of an instance. It recovers the bits of each half float by arithmetic, so that
/// it shares no code with the encoder.
fn decode(instance: &[f32; FLOATS_3D]) -> ClipStates {
    let bits = |value: f32| {
        let exponent = value.abs().log2().floor();
        let mantissa = (value.abs() / exponent.exp2() - 1.0) * 1024.0;
        assert!(
            mantissa.fract() == 0.0 && (0.0..16.0).contains(&exponent),
            "{value}"
        );
        (exponent * 1024.0 + mantissa) as usize + usize::from(value < 0.0) * 16384
    };
    let [.., a, b, c, weights] = *instance;
    let (second, third) = (bits(weights) % 32, bits(weights) / 32 % 32);
    let mut states = ClipStates::default();
    for (frame, weight) in [(a, 31 - second - third), (b, second), (c, third)] {
        if weight > 0 {
            let clip = &mut states[bits(frame) / 800];
            *clip = (
                clip.0 + weight as f32 / 31.0,
                (bits(frame) % 800) as f32 / 792.0,
            );
        }
    }
    states
}

fn clip_states(trial: &mut Trial, crowd: CrowdId) -> Vec<ClipStates> {
    batches(trial, crowd, &[look()], &View::default(), &[])[0]
        .iter()
        .map(decode)
        .collect()
}

#[test]
fn the_walk_clip_matches_the_distance_walked_between_ticks_and_over_a_long_way() {
    for (seed, speed) in seeds(2).flat_map(|seed| [0.2, 3.0, 11.0].map(|speed| (seed, speed))) {
        let mut trial = Trial::new(None, seed);
        let crowd = trial.add_crowd(&[changed(soldier(), |kind| kind.speed = speed)]);
        trial.set_target(crowd, vec2(1e4, 0.0));
        trial.spawn(crowd, 0, &[Vec2::ZERO]);
        trial.run(2.0);
        let mut last = None;
        // At the highest speed, the counter of the distance walked wraps around in this time.
        for round in 0..2000 {
            trial.run(0.1);
            let view = View {
                interpolation: (round % 3) as f32 / 2.0,
                ..View::default()
            };
            let instance = batches(&mut trial, crowd, &[look()], &view, &[])[0][0];
            let (cycles, (weight, phase)) = (
                instance[3] / trial.unit / 0.5 / STRIDE,
                decode(&instance)[WALK],
            );
            let slip = last
                .replace(cycles - phase)
                .map_or(0.0, |last| cycles - phase - last);
            assert!(
                weight == 1.0 && (slip - slip.round()).abs() < 0.004,
                "{slip} at {speed}"
            );
        }
    }
}

#[test]
fn an_attack_lands_at_its_impact_frame_and_clips_blend_smoothly() {
    for (windup, interval) in [(0.5, 2.0), (0.25, 0.5), (1.5, 3.0)] {
        let mut trial = Trial::new(None, Seed(0));
        let mut kind = changed(soldier(), |kind| kind.corpse_time = 3.5);
        kind.attack = kind.attack.map(|attack| {
            changed(attack, |attack| {
                (attack.windup, attack.interval) = (windup, interval)
            })
        });
        let crowd = trial.add_crowd(&[kind]);
        let ids = trial.spawn(crowd, 0, &[Vec2::ZERO]);
        let (mut last, mut max_weights, mut attacks) =
            (clip_states(&mut trial, crowd)[0], [0.0_f32; 5], 0);
        for tick in 0..900 {
            match tick {
                30 => trial.set_target(crowd, vec2(5.0, 0.0)),
                600 => trial.world.play_clip(crowd, &ids, "cheer", true),
                700 => trial.world.play_clip(crowd, &ids, "", false),
                705 => trial.world.set_health(crowd, ids[0], 0.0).unwrap(),
                _ => {}
            }
            trial.tick();
            let now = clip_states(&mut trial, crowd)[0];
            for clip in 0..5 {
                assert!(
                    (now[clip].0 - last[clip].0).abs() < 0.3,
                    "{last:?} to {now:?} at {tick}"
                );
                max_weights[clip] = max_weights[clip].max(now[clip].0);
            }
            let has_attacked = (trial.events.drain(..))
                .any(|(.., event)| matches!(event, CrowdEvent::Attacked { .. }));
            if has_attacked && tick < 600 {
                assert!(
                    now[ATTACK].0 == 1.0 && (now[ATTACK].1 - IMPACT).abs() < 0.01,
                    "{now:?}"
                );
                attacks += 1;
            }
            last = now;
        }
        assert!(
            attacks >= 2 && max_weights == [1.0; 5] && last[DEATH] == (1.0, 1.0),
            "{max_weights:?}"
        );
        trial.run(1.0);
        assert_eq!(clip_states(&mut trial, crowd).len(), 0);
    }
}

#[test]
fn agents_animate_out_of_phase_and_frozen_agents_hold_their_pose() {
    let mut trial = Trial::new(None, Seed(0));
    let crowd = trial.add_crowd(&[soldier()]);
    let ids = trial.spawn(crowd, 0, &spiral(200, Vec2::ZERO, 4.0));
    for (clip, target) in [(IDLE, None), (WALK, Some(vec2(1e4, 0.0)))] {
        trial.set_target(crowd, target);
        trial.run(1.0);
        let mut quarters = [0; 4];
        (clip_states(&mut trial, crowd).iter())
            .for_each(|clips| quarters[(clips[clip].1 * 3.99) as usize] += 1);
        assert!(quarters.iter().all(|&count| count > 30), "{quarters:?}");
    }
    trial.world.set_speed_scale(crowd, &ids, 0.0, 9.0).unwrap();
    trial.tick();
    let before = clip_states(&mut trial, crowd);
    trial.run(0.4);
    assert!(
        clip_states(&mut trial, crowd)
            .iter()
            .all(|clips| before.contains(clips) && clips[WALK].0 == 1.0)
    );
}

#[test]
fn each_visible_agent_is_batched_by_its_kind_and_its_distance_to_the_nearest_camera() {
    let mut trial = Trial::new(None, Seed(0));
    let [crowd, other] = [(); 2].map(|()| trial.add_crowd(&[soldier(); 2]));
    let [mut first, mut second] = [look(), look()];
    (first.lod_limits, second.first_batch, second.mesh_radius) = (vec![20.0, 5.0], 3, 0.25);
    for (crowd, kind) in [(crowd, 0), (other, 0), (crowd, 1)] {
        trial.scatter(crowd, kind, 2000, Vec2::splat(-200.0), Vec2::splat(400.0));
    }
    trial.tick();
    let cameras = [vec3(-100.0, 0.0, 10.0), vec3(120.0, 50.0, 5.0)];
    let viewpoints = cameras.map(|at| {
        changed(Viewpoint::default(), |viewpoint| {
            (viewpoint.position, viewpoint.pixels_per_unit) = (Some(at), 1000.0)
        })
    });
    let volumes = [1.0, -1.0].map(|x| vec![vec3(x, 0.0, 50.0).extend(0.0)]);
    let view = View {
        volumes: &volumes,
        ..View::default()
    };
    let all = batches(&mut trial, crowd, &[first, second], &view, &viewpoints);
    assert_eq!(
        all.concat().len(),
        trial.count_where(crowd, |at| at.x.abs() >= 49.5)
    );
    for (batch, range) in all
        .iter()
        .zip([0.0..29.0, 21.0..116.0, 84.0..1e3, 0.0..1e3])
    {
        let distance = |floats: &[f32; FLOATS_3D]| {
            cameras
                .map(|viewpoint| viewpoint.distance(Vec3::new(floats[3], floats[11], 0.0)))
                .into_iter()
                .fold(f32::MAX, f32::min)
        };
        assert!(
            batch.len() > 20 && batch.iter().all(|floats| range.contains(&distance(floats))),
            "{range:?}"
        );
    }
    assert!(
        all[3].iter().all(|floats| floats[5] == 2.0)
            && all[0].iter().all(|floats| floats[5] == 1.0)
    );
}
