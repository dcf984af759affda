//! What a clip's motion says of it: how far it travels, how long its stride is, when its blow lands.

use glam::{Affine3A, Vec3};

use super::geometry::{Geometry, ModelVertex};

/// Shares of the model's size. Vertices this low may be feet.
const FEET: f32 = 0.12;
/// A foot is down within this of the lowest point of its frame, if that is within this of the ground.
const PLANTED: f32 = 0.01;
const GROUNDED: f32 = 0.03;
/// A shorter travel, stride or thrust is taken for a wobble.
const NOTICEABLE: f32 = 0.08;
const MOST_FEET: usize = 256;

/// The matrix of each bone, in each frame.
pub type BoneFrames = [Vec<Affine3A>];

/// The points of a model that are watched.
pub struct Landmarks {
    /// For each bone that carries some vertices most, their middle and their reach from it.
    parts: Vec<(usize, Vec3, f32)>,
    feet: Vec<ModelVertex>,
    /// Its longest side.
    pub size: f32,
    /// The height of its highest point above its origin.
    pub top: f32,
}

impl Landmarks {
    pub fn of(geometry: &Geometry) -> Self {
        let (low, high) = geometry.bounds();
        let size = (high - low).max_element().max(1e-6);
        let mut boxes = vec![(Vec3::MAX, Vec3::MIN); geometry.bones.len()];
        for vertex in &geometry.vertices {
            let own = &mut boxes[usize::from(vertex.weights[0].0)];
            *own = (own.0.min(vertex.position), own.1.max(vertex.position));
        }
        let used = boxes
            .into_iter()
            .enumerate()
            .filter(|(_, (low, high))| low.x <= high.x);
        let feet = Vec::from_iter(
            (geometry.vertices.iter()).filter(|vertex| vertex.position.y <= low.y + size * FEET),
        );
        Self {
            parts: used
                .map(|(bone, (low, high))| (bone, low.midpoint(high), low.distance(high) / 2.0))
                .collect(),
            feet: feet
                .iter()
                .step_by(feet.len().div_ceil(MOST_FEET).max(1))
                .map(|&&vertex| vertex)
                .collect(),
            size,
            top: high.y,
        }
    }

    /// From the origin.
    pub fn reach(&self, frames: &BoneFrames) -> f32 {
        let reach = |bones: &Vec<Affine3A>, &(bone, middle, radius): &(usize, Vec3, f32)| {
            let scale = (0..3)
                .map(|axis| bones[bone].matrix3.col(axis).length())
                .fold(0.0, f32::max);
            bones[bone].transform_point3(middle).length() + radius * scale
        };
        let all =
            (frames.iter()).flat_map(|bones| self.parts.iter().map(move |part| reach(bones, part)));
        all.fold(0.0, f32::max)
    }

    /// Takes root motion out of a clip, and returns the ground that it covered.
    pub fn hold_in_place(&self, frames: &mut BoneFrames) -> f32 {
        let last = frames.len() - 1;
        // Root motion carries every part, so the one that moves least shows it.
        let shifts = self.shifts(frames, last).map(|shift| shift.with_y(0.0));
        let travel = shifts
            .min_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap_or_default();
        if travel.length() < self.size * NOTICEABLE {
            return 0.0;
        }
        for (frame, bones) in frames.iter_mut().enumerate() {
            let back = Affine3A::from_translation(travel * -(frame as f32 / last as f32));
            bones.iter_mut().for_each(|bone| *bone = back * *bone);
        }
        travel.length()
    }

    /// The ground that one cycle of a walk on the spot stands for: as much as a planted foot goes back.
    pub fn stride(&self, frames: &BoneFrames) -> Option<f32> {
        let posed =
            |bones: &Vec<Affine3A>| Vec::from_iter(self.feet.iter().map(|foot| foot.posed(bones)));
        let feet = Vec::from_iter(frames.iter().map(posed));
        let ground = feet
            .iter()
            .flatten()
            .map(|point| point.y)
            .fold(f32::INFINITY, f32::min);
        let step = |pair: &[Vec<Vec3>]| {
            let moves = || {
                pair[0]
                    .iter()
                    .zip(&pair[1])
                    .map(|(from, to)| (from.y.max(to.y), from.z - to.z))
            };
            let lowest = moves()
                .map(|(height, _)| height)
                .fold(f32::INFINITY, f32::min);
            let planted = moves().filter(|&(height, _)| height <= lowest + self.size * PLANTED);
            let back = planted.map(|(_, back)| back).reduce(f32::max)?;
            (lowest <= ground + self.size * GROUNDED).then_some(back)
        };
        let steps = Vec::from_iter(feet.windows(2).filter_map(step).filter(|&back| back > 0.0));
        let stride = steps.iter().sum::<f32>() / steps.len() as f32 * (frames.len() - 1) as f32;
        (stride >= self.size * NOTICEABLE).then_some(stride)
    }

    /// The share of an attack at which some part has thrust farthest forward, or else moved most.
    pub fn impact(&self, frames: &BoneFrames) -> f32 {
        let peak = |measure: fn(Vec3) -> f32| {
            let most = |frame| {
                (
                    self.shifts(frames, frame).map(measure).fold(0.0, f32::max),
                    frame,
                )
            };
            (0..frames.len()).map(most).fold((0.0, 0), |best, next| {
                if next.0 > best.0 * 1.001 { next } else { best }
            })
        };
        let (thrust, frame) = peak(|shift| shift.z);
        let frame = if thrust >= self.size * NOTICEABLE {
            frame
        } else {
            peak(Vec3::length).1
        };
        if frame == 0 {
            0.5
        } else {
            frame as f32 / (frames.len() - 1) as f32
        }
    }

    /// Of each part since the first frame.
    fn shifts<'a>(&'a self, frames: &'a BoneFrames, frame: usize) -> impl Iterator<Item = Vec3> {
        (self.parts.iter()).map(move |&(bone, middle, _)| {
            frames[frame][bone].transform_point3(middle) - frames[0][bone].transform_point3(middle)
        })
    }
}
