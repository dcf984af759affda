//! Which clips a body shows at one moment, where in each, and how much of each.

use super::look::{Clip, ClipSet};
use super::poses::Performer;
use crate::crowd::plane::lanes::scramble;
use crate::crowd::state::acts::Play;
use crate::crowd::state::footwork::{CROSS_FADE, walk_phase, walk_weight};
use crate::crowd::state::kinds::Attack;

/// A clip of next to no length is a pose, and played once it is shown for this long.
const SHORTEST_PLAY: f32 = 2.0 * CROSS_FADE;
/// A fade takes at most this share of the time that it is part of.
const LONGEST_FADE: f32 = 0.3;

#[derive(Clone, Copy, Default)]
pub struct ClipLayer {
    pub clip: Clip,
    /// From 0 to 1.
    pub progress: f32,
    pub weight: f32,
}

/// The three clips that show most. Their weights add up to 1.
pub struct Blend {
    pub layers: [ClipLayer; 3],
    /// From 0 to 1 and back, for a swing that has no clip.
    pub lunge: f32,
}

/// The same for all agents of a kind.
pub struct Director<'a> {
    pub clips: &'a ClipSet,
    pub attack: Option<&'a Attack>,
    pub now: f64,
    /// Sprites cut from one clip to the next.
    pub fades: bool,
}

impl Director<'_> {
    #[inline(always)]
    pub fn blend(&self, body: &Performer) -> Blend {
        let mut blend = self.locomotion(body);
        if let Some(age) = body.swung_at.map(|began| (self.now - began) as f32)
            && self
                .attack
                .is_some_and(|attack| age < attack.interval && !body.is_frozen)
        {
            self.swing(age, &mut blend);
        }
        for play in body.plays.iter().flatten() {
            self.play(play, &mut blend);
        }
        if let Some(age) = body.dead_for {
            blend.lunge = 0.0;
            if let Some(clip) = self.clips.death {
                blend.cover(clip, age / clip.seconds, self.fade(age, clip.seconds));
            }
        }
        blend
    }

    #[inline(always)]
    fn locomotion(&self, body: &Performer) -> Blend {
        let ClipSet {
            idle, walk, stride, ..
        } = *self.clips;
        let weight = walk.map_or(0.0, |_| walk_weight(body.footwork));
        let mut layers = [ClipLayer::default(); 3];
        if weight < 1.0 {
            let is_still =
                body.is_frozen || (body.dead_for.is_some() && self.clips.death.is_none());
            let cycles = if is_still {
                0.0
            } else {
                self.now / f64::from(idle.seconds.max(1e-3))
            };
            let cycles = cycles + f64::from(scramble(body.entry)) * (1.0 / f64::from(u32::MAX));
            let progress = cycles - cycles.floor();
            layers[0] = ClipLayer {
                clip: idle,
                progress: progress as f32,
                weight: 1.0 - weight,
            };
        }
        if let Some(clip) = walk {
            let cycles = walk_phase(body.footwork, stride) - body.unshown / stride;
            layers[1] = ClipLayer {
                clip,
                progress: cycles - cycles.floor(),
                weight,
            };
        }
        Blend { layers, lunge: 0.0 }
    }

    /// The lead-in fills the wind-up. The rest plays at its own speed, or as fast as the next swing
    /// needs. With no wind-up to fill, the whole clip is the rest.
    fn swing(&self, age: f32, blend: &mut Blend) {
        let Some(&Attack {
            windup, interval, ..
        }) = self.attack
        else {
            return;
        };
        let (windup, clip) = (windup.min(interval), self.clips.attack);
        let impact = if windup > 0.0 { self.clips.impact } else { 0.0 };
        let seconds = clip.map_or(SHORTEST_PLAY, |clip| clip.seconds);
        let rest = (seconds * (1.0 - impact)).min(interval - windup).max(1e-3);
        if !(0.0..windup + rest).contains(&age) {
            return;
        }
        let (progress, lead_in) = match age < windup {
            true => (impact * age / windup, windup),
            false if windup > 0.0 => (impact + (1.0 - impact) * (age - windup) / rest, windup),
            false => (age / rest, rest),
        };
        match clip {
            Some(clip) => {
                let weight = self
                    .fade(age, lead_in)
                    .min(self.fade(windup + rest - age, rest));
                blend.cover(clip, progress, weight);
            }
            None => {
                let peak = if windup > 0.0 {
                    windup
                } else {
                    rest * LONGEST_FADE
                };
                blend.lunge = (age / peak).min((windup + rest - age) / (windup + rest - peak));
            }
        }
    }

    fn play(&self, play: &Play, blend: &mut Blend) {
        let Some(&Some(clip)) = self.clips.named.get(play.clip as usize) else {
            return;
        };
        let age = self.now - play.began;
        let length = match (play.loops, self.fades) {
            (true, _) => f32::INFINITY,
            (false, true) => clip.seconds.max(SHORTEST_PLAY),
            (false, false) => clip.seconds,
        };
        // One that is stopped or over fades out afterwards, so that all of it is seen.
        let left = (play.stopped - self.now).min(f64::from(length) - age) as f32;
        let fade_out = if self.fades {
            self.fade(left + CROSS_FADE, f32::INFINITY)
        } else {
            f32::from(left > 0.0)
        };
        let cycles = age.max(0.0) / f64::from(clip.seconds.max(1e-3));
        let progress = if play.loops { cycles.fract() } else { cycles };
        blend.cover(
            clip,
            progress as f32,
            self.fade(age as f32, length).min(fade_out),
        );
    }

    /// The weight, `age` seconds into a stretch of `seconds`.
    #[inline(always)]
    fn fade(&self, age: f32, seconds: f32) -> f32 {
        match self.fades {
            true => (age / (seconds * LONGEST_FADE).clamp(1e-3, CROSS_FADE)).clamp(0.0, 1.0),
            false => f32::from(age >= 0.0),
        }
    }
}

impl Blend {
    /// Lays a clip over the others, in the place of the one that shows least.
    #[inline(always)]
    fn cover(&mut self, clip: Clip, progress: f32, weight: f32) {
        if weight <= 0.0 {
            return;
        }
        self.layers
            .sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight));
        let share = (1.0 - weight) / (self.layers[0].weight + self.layers[1].weight);
        self.layers
            .iter_mut()
            .for_each(|layer| layer.weight *= share);
        // `min` also turns the NaN of a clip with no length into its end.
        self.layers[2] = ClipLayer {
            clip,
            progress: progress.min(1.0),
            weight,
        };
    }

    #[inline(always)]
    pub fn heaviest(&self) -> &ClipLayer {
        let [a, b, c] = &self.layers;
        let first = if a.weight > b.weight { a } else { b };
        if first.weight > c.weight { first } else { c }
    }
}
