//! Which clips the instances name, and which batches they are in.

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use shamble_core::crowd::{CrowdEvent, CrowdId};
use shamble_core::instances::{Clip, ClipSet, Drawing, KindLook, Viewpoint};
use shamble_core::instances::{FLOATS_3D, View};

use crate::scene::spiral;
use crate::trial::*;

/// Each clip has 99 frames, and so 100 rows.
const IDLE: usize = 0;
const WALK: usize = 1;
const ATTACK: usize = 2;
const DEATH: usize = 3;
const CHEER: usize = 4;
const STRIDE: f32 = 3.3;
const IMPACT: f32 = 0.7;

fn look() -> KindLook {
    let clip = |index: usize| Clip::new(1.0, index as u32 * 100, 99);
    let clips = changed(ClipSet::default(), |clips| {
        (clips.idle, clips.walk) = (clip(IDLE), Some(clip(WALK)));
        (clips.attack, clips.death) = (Some(clip(ATTACK)), Some(clip(DEATH)));
        (clips.named, clips.stride, clips.impact) = (vec![Some(clip(CHEER))], STRIDE, IMPACT);
    });
    changed(KindLook::default(), |look| {
        (look.mesh_radius, look.clips) = (0.5, Some(clips))
    })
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
    batches.write(all.iter_mut().map(|own| own.as_flattened_mut()).collect());
    all
}

/// By clip, its weight and how far it has played.
type Shown = [(f32, f32); 5];

/// Reads the numbers as a half float's fields, by arithmetic.
fn decode(instance: &[f32; FLOATS_3D]) -> Shown {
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
    let mut shown = Shown::default();
    for (place, weight) in [(a, 31 - second - third), (b, second), (c, third)] {
        if weight > 0 {
            let clip = &mut shown[bits(place) / 800];
            *clip = (
                clip.0 + weight as f32 / 31.0,
                (bits(place) % 800) as f32 / 792.0,
            );
        }
    }
    shown
}

fn shown(trial: &mut Trial, crowd: CrowdId) -> Vec<Shown> {
    batches(trial, crowd, &[look()], &View::default(), &[])[0]
        .iter()
        .map(decode)
        .collect()
}

#[test]
fn the_walk_follows_the_ground_covered_between_ticks_and_over_a_long_way() {
    for (seed, speed) in seeds(2).flat_map(|seed| [0.2, 3.0, 11.0].map(|speed| (seed, speed))) {
        let mut trial = Trial::new(None, seed);
        let crowd = trial.add(&[changed(soldier(), |kind| kind.speed = speed)]);
        trial.aim(crowd, vec2(1e4, 0.0));
        trial.spawn(crowd, 0, &[Vec2::ZERO]);
        trial.run(2.0);
        let mut last = None;
        // At the highest speed, the count of the ground wraps in this time.
        for round in 0..2000 {
            trial.run(0.1);
            let view = changed(View::default(), |view| {
                view.interpolation = (round % 3) as f32 / 2.0
            });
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
fn a_blow_lands_at_its_frame_and_no_change_of_clip_is_sudden() {
    for (windup, interval) in [(0.5, 2.0), (0.25, 0.5), (1.5, 3.0)] {
        let mut trial = Trial::new(None, Seed(0));
        let mut kind = changed(soldier(), |kind| kind.corpse_time = 3.5);
        kind.attack = kind.attack.map(|attack| {
            changed(attack, |own| {
                (own.windup, own.interval) = (windup, interval)
            })
        });
        let crowd = trial.add(&[kind]);
        let ids = trial.spawn(crowd, 0, &[Vec2::ZERO]);
        let (mut last, mut most, mut blows) = (shown(&mut trial, crowd)[0], [0.0_f32; 5], 0);
        for tick in 0..900 {
            match tick {
                30 => trial.aim(crowd, vec2(5.0, 0.0)),
                600 => trial.world.play_clip(crowd, &ids, "cheer", true),
                700 => trial.world.play_clip(crowd, &ids, "", false),
                705 => trial.world.set_health(crowd, ids[0], 0.0).unwrap(),
                _ => {}
            }
            trial.tick();
            let now = shown(&mut trial, crowd)[0];
            for clip in 0..5 {
                assert!(
                    (now[clip].0 - last[clip].0).abs() < 0.3,
                    "{last:?} to {now:?} at {tick}"
                );
                most[clip] = most[clip].max(now[clip].0);
            }
            let has_struck = (trial.events.drain(..))
                .any(|(.., event)| matches!(event, CrowdEvent::Attacked { .. }));
            if has_struck && tick < 600 {
                assert!(
                    now[ATTACK].0 == 1.0 && (now[ATTACK].1 - IMPACT).abs() < 0.01,
                    "{now:?}"
                );
                blows += 1;
            }
            last = now;
        }
        assert!(
            blows >= 2 && most == [1.0; 5] && last[DEATH] == (1.0, 1.0),
            "{most:?}"
        );
        trial.run(1.0);
        assert_eq!(shown(&mut trial, crowd).len(), 0);
    }
}

#[test]
fn neighbours_are_out_of_step_and_the_frozen_hold_their_pose() {
    let mut trial = Trial::new(None, Seed(0));
    let crowd = trial.add(&[soldier()]);
    let ids = trial.spawn(crowd, 0, &spiral(200, Vec2::ZERO, 4.0));
    for (clip, target) in [(IDLE, None), (WALK, Some(vec2(1e4, 0.0)))] {
        trial.aim(crowd, target);
        trial.run(1.0);
        let mut quarters = [0; 4];
        (shown(&mut trial, crowd).iter())
            .for_each(|own| quarters[(own[clip].1 * 3.99) as usize] += 1);
        assert!(quarters.iter().all(|&count| count > 30), "{quarters:?}");
    }
    trial.world.set_speed_scale(crowd, &ids, 0.0, 9.0).unwrap();
    trial.tick();
    let before = shown(&mut trial, crowd);
    trial.run(0.4);
    assert!(
        shown(&mut trial, crowd)
            .iter()
            .all(|own| before.contains(own) && own[WALK].0 == 1.0)
    );
}

#[test]
fn each_agent_in_any_region_is_in_the_band_of_its_kind_and_nearest_eye() {
    let mut trial = Trial::new(None, Seed(0));
    let [crowd, other] = [(); 2].map(|()| trial.add(&[soldier(); 2]));
    let [mut first, mut second] = [look(), look()];
    (first.lod_limits, second.first_batch, second.mesh_radius) = (vec![20.0, 5.0], 3, 0.25);
    for (crowd, kind) in [(crowd, 0), (other, 0), (crowd, 1)] {
        trial.scatter(crowd, kind, 2000, Vec2::splat(-200.0), Vec2::splat(400.0));
    }
    trial.tick();
    let places = [vec3(-100.0, 0.0, 10.0), vec3(120.0, 50.0, 5.0)];
    let viewpoints = places.map(|at| {
        changed(Viewpoint::default(), |viewpoint| {
            (viewpoint.position, viewpoint.pixels_per_unit) = (Some(at), 1000.0)
        })
    });
    let volumes = [1.0, -1.0].map(|x| vec![vec3(x, 0.0, 50.0).extend(0.0)]);
    let view = changed(View::default(), |view| view.volumes = &volumes);
    let all = batches(&mut trial, crowd, &[first, second], &view, &viewpoints);
    assert_eq!(
        all.concat().len(),
        trial.count_where(crowd, |at| at.x.abs() >= 49.5)
    );
    for (batch, range) in all
        .iter()
        .zip([0.0..29.0, 21.0..116.0, 84.0..1e3, 0.0..1e3])
    {
        let distance = |own: &[f32; FLOATS_3D]| {
            places
                .map(|viewpoint| viewpoint.distance(Vec3::new(own[3], own[11], 0.0)))
                .into_iter()
                .fold(f32::MAX, f32::min)
        };
        assert!(
            batch.len() > 20 && batch.iter().all(|own| range.contains(&distance(own))),
            "{range:?}"
        );
    }
    assert!(all[3].iter().all(|own| own[5] == 2.0) && all[0].iter().all(|own| own[5] == 1.0));
}
