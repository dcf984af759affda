//! Works out which clips a body shows, how far each has played, and the weight of each.

use fearless_simd::prelude::*;

use super::look::{Clip, ClipSet};
use super::poses::{Actions, WalkStates};
use crate::crowd::Attack;
use crate::crowd::animations::Playback;
use crate::crowd::bodies::walk_cycle::{
    CROSS_FADE, cycle_shares, cycles_per_lap, walk_phases, walk_weights,
};
use crate::crowd::geometry::lanes::{Bits, Floats, Mask, scramble_each};

/// The minimum seconds for which a model shows a clip that plays once. This makes a clip that is
/// only a pose, and has almost no length, visible.
const MIN_PLAY_SECONDS: f32 = 2.0 * CROSS_FADE;
/// A fade takes at most this fraction of the period that it belongs to.
const MAX_FADE_FRACTION: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct ClipLayer<'a> {
    pub clip: &'a Clip,
    /// How far the clip has played, from 0 to 1.
    pub progress: f32,
    pub weight: f32,
}

/// The three clips with the largest weights. The weights add up to 1.
pub struct Blend<'a> {
    pub layers: [ClipLayer<'a>; 3],
    /// How far the body leans forward in an attack that has no clip. It goes from 0 to 1 and back.
    pub lunge: f32,
}

/// How bodies blend their idle and walk clips. `F` is one number, or one for each body of a block.
#[derive(Clone, Copy)]
pub struct Locomotion<F> {
    /// How far the idle clip and the walk clip have played, from 0 to 1.
    pub progress: [F; 2],
    pub walk_weight: F,
}

impl<S: Simd> Locomotion<Floats<S>> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Locomotion<f32> {
        Locomotion {
            progress: [self.progress[0][lane], self.progress[1][lane]],
            walk_weight: self.walk_weight[lane],
        }
    }
}

/// Blends the clips of all agents of one kind at one point in time.
pub struct Animator<'a> {
    pub clips: &'a ClipSet,
    attack: Option<Attack>,
    now: f64,
    /// Models cross-fade from one clip to the next, and sprites switch at once.
    fades: bool,
    /// The phase of the idle clip. As with the walk, one cycle spans the whole range of a `u32`.
    idle_phase: u32,
    cycles_per_lap: u32,
}

impl<'a> Animator<'a> {
    pub fn new(clips: &'a ClipSet, attack: Option<Attack>, now: f64, fades: bool) -> Self {
        let idle_cycles = now / f64::from(clips.idle.seconds.max(1e-3));
        Self {
            clips,
            attack,
            now,
            fades,
            idle_phase: (idle_cycles.fract() * f64::from(u32::MAX)) as u32,
            cycles_per_lap: cycles_per_lap(clips.stride),
        }
    }

    /// Writes the locomotion of the bodies in `lanes` to `out`.
    #[inline(always)]
    pub fn locomotion<S: Simd>(
        &self,
        bodies: &WalkStates<S>,
        lanes: Mask<S>,
        out: &mut Locomotion<Floats<S>>,
    ) {
        let simd = bodies.unshown.simd;
        let lies_still = bodies.are_dead && self.clips.death.is_none();
        let idle_phase = Bits::splat(simd, if lies_still { 0 } else { self.idle_phase });
        let idle_phase = bodies.is_frozen.select(Bits::splat(simd, 0), idle_phase);
        let idle = cycle_shares(scramble_each(bodies.entry) + idle_phase);
        let walk = walk_phases(bodies.walk_cycle, self.cycles_per_lap)
            - bodies.unshown * self.clips.stride.recip();
        let weight = walk_weights(bodies.walk_cycle) * f32::from(self.clips.walk.is_some());
        out.progress[0] = lanes.select(idle, out.progress[0]);
        out.progress[1] = lanes.select(walk - walk.floor(), out.progress[1]);
        out.walk_weight = lanes.select(weight, out.walk_weight);
    }

    /// Returns the clips that [`Locomotion`] blends.
    #[inline(always)]
    pub fn locomotion_clips(&self) -> [&'a Clip; 2] {
        [
            &self.clips.idle,
            self.clips.walk.as_ref().unwrap_or(&self.clips.idle),
        ]
    }

    /// Returns the blend of a body that only stands or walks.
    #[inline(always)]
    pub fn plain_blend(
        &self,
        Locomotion {
            progress,
            walk_weight,
        }: Locomotion<f32>,
    ) -> Blend<'a> {
        let [idle, walk] = self.locomotion_clips();
        let layer = |clip, progress, weight| ClipLayer {
            clip,
            progress,
            weight,
        };
        Blend {
            layers: [
                layer(idle, progress[0], 1.0 - walk_weight),
                layer(walk, progress[1], walk_weight),
                layer(idle, 0.0, 0.0),
            ],
            lunge: 0.0,
        }
    }

    /// Returns the blend of a body that climbs, falls, attacks, plays a clip or has died, and
    /// `None` for any other.
    #[inline(always)]
    pub fn action_blend(&self, locomotion: Locomotion<f32>, body: &Actions) -> Option<Blend<'a>> {
        let attack_age = (body.attacked_at.map(|began| (self.now - began) as f32)).filter(|&age| {
            !body.is_frozen && self.attack.is_some_and(|attack| age < attack.interval)
        });
        (attack_age.is_some()
            || !body.plays.is_empty()
            || body.dead_for.is_some()
            || body.pose.is_some())
        .then(|| self.with_actions(self.plain_blend(locomotion), body, attack_age))
    }

    /// Adds climbing, falling, the attack, the clips played by scripts and the death. It is not
    /// inlined, so that the blend of an agent that only walks can stay in registers.
    #[inline(never)]
    fn with_actions(
        &self,
        mut blend: Blend<'a>,
        body: &Actions,
        attack_age: Option<f32>,
    ) -> Blend<'a> {
        if let Some(pose) = body.pose {
            // The idle clip's progress differs between agents, so they do not move in step.
            let offset = blend.layers[0].progress;
            for (clip, weight) in [
                (&self.clips.climb, pose.climb),
                (&self.clips.fall, pose.fall),
            ] {
                match (clip, &self.clips.walk) {
                    (Some(clip), _) => {
                        let cycles = self.now / f64::from(clip.seconds.max(1e-3));
                        let start =
                            f64::from(offset) - f64::from(self.idle_phase) / f64::from(u32::MAX);
                        blend.overlay(clip, (cycles + start).rem_euclid(1.0) as f32, weight);
                    }
                    (None, Some(walk)) => blend.overlay(walk, pose.cycle, weight),
                    (None, None) => {}
                }
            }
        }
        if let Some(age) = attack_age {
            self.add_attack(age, &mut blend);
        }
        for play in body.plays.iter().flatten() {
            self.play(play, &mut blend);
        }
        if let Some(age) = body.dead_for {
            blend.lunge = 0.0;
            if let Some(clip) = &self.clips.death {
                blend.overlay(clip, age / clip.seconds, self.fade(age, clip.seconds));
            }
        }
        blend
    }

    /// Adds an attack that began `age` seconds ago. The part of the clip before the impact is
    /// stretched to fill the wind-up. The remainder plays at its own speed, or faster if it has to
    /// end before the next attack. Without a wind-up, the whole clip is played as the remainder.
    fn add_attack(&self, age: f32, blend: &mut Blend<'a>) {
        let Some(attack) = &self.attack else { return };
        let (interval, clip) = (attack.interval, self.clips.attack.as_ref());
        let windup = attack.windup.min(interval);
        let impact = if windup > 0.0 { self.clips.impact } else { 0.0 };
        let seconds = clip.map_or(MIN_PLAY_SECONDS, |clip| clip.seconds);
        let rest = (seconds * (1.0 - impact)).min(interval - windup).max(1e-3);
        if !(0.0..windup + rest).contains(&age) {
            return;
        }
        let (progress, lead_in) = match age < windup {
            true => (impact * age / windup, windup),
            false if windup > 0.0 => (impact + (1.0 - impact) * (age - windup) / rest, windup),
            false => (age / rest, rest),
        };
        let left = windup + rest - age;
        if let Some(clip) = clip {
            let weight = self.fade(age, lead_in).min(self.fade(left, rest));
            blend.overlay(clip, progress, weight);
        } else {
            let peak = if windup > 0.0 {
                windup
            } else {
                rest * MAX_FADE_FRACTION
            };
            blend.lunge = (age / peak).min(left / (windup + rest - peak));
        }
    }

    fn play(&self, play: &Playback, blend: &mut Blend<'a>) {
        let Some(Some(clip)) = self.clips.named.get(play.clip as usize) else {
            return;
        };
        let age = self.now - play.began;
        let length = match (play.loops, self.fades) {
            (true, _) => f32::INFINITY,
            (false, true) => clip.seconds.max(MIN_PLAY_SECONDS),
            (false, false) => clip.seconds,
        };
        // The fade-out starts after the clip has ended or been stopped, so that all of it is seen.
        let left = (play.stopped - self.now).min(f64::from(length) - age) as f32;
        let fade_out = if self.fades {
            self.fade(left + CROSS_FADE, f32::INFINITY)
        } else {
            f32::from(left > 0.0)
        };
        let cycles = age.max(0.0) / f64::from(clip.seconds.max(1e-3));
        let progress = if play.loops { cycles.fract() } else { cycles };
        let weight = self.fade(age as f32, length).min(fade_out);
        blend.overlay(clip, progress as f32, weight);
    }

    /// Returns the weight of a fade-in that is `age` seconds into a period of `seconds`.
    #[inline(always)]
    fn fade(&self, age: f32, seconds: f32) -> f32 {
        match self.fades {
            true => (age / (seconds * MAX_FADE_FRACTION).clamp(1e-3, CROSS_FADE)).clamp(0.0, 1.0),
            false => f32::from(age >= 0.0),
        }
    }
}

impl<'a> Blend<'a> {
    /// Blends a clip over the others. It replaces the layer with the smallest weight.
    #[inline(always)]
    fn overlay(&mut self, clip: &'a Clip, progress: f32, weight: f32) {
        if weight <= 0.0 {
            return;
        }
        let layers = &mut self.layers;
        layers.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight));
        let share = (1.0 - weight) / (layers[0].weight + layers[1].weight);
        layers.iter_mut().for_each(|layer| layer.weight *= share);
        // A clip of zero length gives a progress of NaN, which `min` turns into 1.
        layers[2] = ClipLayer {
            clip,
            progress: progress.min(1.0),
            weight,
        };
    }

    #[inline(always)]
    pub fn heaviest(&self) -> ClipLayer<'a> {
        let [a, b, c] = self.layers;
        let first = if a.weight > b.weight { a } else { b };
        if first.weight > c.weight { first } else { c }
    }
}
