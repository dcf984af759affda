//! Measures the motion of a clip: which way it goes, how long its stride is, and when it hits.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use super::geometry::{Geometry, ModelVertex, bounds};

/// Vertices within this distance of the model's lowest point may be feet. This and the next three
/// constants are fractions of the model's size.
const FEET: f32 = 0.12;
/// A foot is planted if it is within this distance of the lowest point of its frame.
const PLANTED: f32 = 0.01;
/// A frame has a planted foot only if its lowest point is within this distance of the ground.
const GROUNDED: f32 = 0.03;
/// A travel, stride or thrust that is shorter than this is ignored.
const NOTICEABLE: f32 = 0.08;
/// Planted feet show which way a model walks if this share of their motion goes one way.
const ONE_WAY: f32 = 0.7;
/// A walk that is within this many radians of an axis is taken to go along it.
const ALONG_AXIS: f32 = 0.35;
const MAX_FOOT_POINTS: usize = 256;

/// The matrix of each bone in each frame.
pub type BoneFrames = [Vec<Affine3A>];

/// The points of a model whose motion is measured.
pub struct TrackedPoints {
    /// Each bone that has the largest weight on some vertices, with the centre and radius of those
    /// vertices.
    parts: Vec<(usize, Vec3, f32)>,
    feet: Vec<ModelVertex>,
    /// The longest side of the model's bounding box.
    pub size: f32,
    /// The height of the model's highest point above its origin.
    pub top: f32,
}

impl TrackedPoints {
    pub fn of(geometry: &Geometry) -> Self {
        let (shape, vertices) = (&geometry.shape, &geometry.shape.vertices);
        let (low, high) = bounds(shape.triangles.iter().flat_map(|&own| shape.corners(own)));
        let size = (high - low).max_element().max(1e-6);
        let mut boxes = vec![(Vec3::MAX, Vec3::MIN); geometry.bones.len()];
        for vertex in vertices {
            let own = &mut boxes[usize::from(vertex.weights[0].0)];
            *own = (own.0.min(vertex.position), own.1.max(vertex.position));
        }
        let used = (boxes.into_iter().enumerate()).filter(|(_, (low, high))| low.x <= high.x);
        let parts =
            used.map(|(bone, (low, high))| (bone, low.midpoint(high), low.distance(high) / 2.0));
        let is_foot = |vertex: &&ModelVertex| vertex.position.y <= low.y + size * FEET;
        let feet = vertices.iter().filter(is_foot);
        let step = feet.clone().count().div_ceil(MAX_FOOT_POINTS).max(1);
        Self {
            parts: parts.collect(),
            feet: feet.step_by(step).copied().collect(),
            size,
            top: high.y,
        }
    }

    /// Returns the farthest that the model extends from its origin in any of the frames.
    pub fn reach(&self, frames: &BoneFrames) -> f32 {
        let reach = |bones: &Vec<Affine3A>, &(bone, middle, radius): &(usize, Vec3, f32)| {
            let scales = (0..3).map(|axis| bones[bone].matrix3.col(axis).length());
            let scale = scales.fold(0.0, f32::max);
            bones[bone].transform_point3(middle).length() + radius * scale
        };
        let all =
            (frames.iter()).flat_map(|bones| self.parts.iter().map(move |part| reach(bones, part)));
        all.fold(0.0, f32::max)
    }

    /// Removes the root motion along `axes` from a clip, and returns the way that it covered.
    pub fn remove_root_motion(&self, frames: &mut BoneFrames, axes: Vec3) -> Vec3 {
        let last = frames.len() - 1;
        // Root motion moves every part, so the part that moves least is the best measure of it.
        let shifts = self.shifts(frames, last).map(|shift| shift * axes);
        let least = shifts.min_by(|a, b| a.length().total_cmp(&b.length()));
        let travel = least.unwrap_or_default();
        if travel.length() < self.size * NOTICEABLE {
            return Vec3::ZERO;
        }
        for (frame, bones) in frames.iter_mut().enumerate() {
            let back = Affine3A::from_translation(travel * -(frame as f32 / last as f32));
            bones.iter_mut().for_each(|bone| *bone = back * *bone);
        }
        travel
    }

    /// Returns the angle about Y from +Z to the way that a walk goes, and the distance that one
    /// cycle covers. `travel` is its root motion. Without that, both are judged by how a planted
    /// foot moves backward.
    pub fn gait(&self, frames: &BoneFrames, travel: Vec3) -> (f32, Option<f32>) {
        if travel != Vec3::ZERO {
            return (angle_of(travel), Some(travel.length()));
        }
        let planted = self.planted_moves(frames);
        let means = planted
            .iter()
            .map(|moves| moves.iter().sum::<Vec3>() / moves.len() as f32);
        let (way, length) = (
            means.clone().sum::<Vec3>(),
            means.map(Vec3::length).sum::<f32>(),
        );
        let is_clear = way.length() >= (length * ONE_WAY).max(self.size * NOTICEABLE);
        let angle = if is_clear { angle_of(way) } else { 0.0 };
        let forward = Vec3::Z.rotate_y(angle);
        let longest =
            |moves: &Vec<Vec3>| moves.iter().map(|own| own.dot(forward)).fold(0.0, f32::max);
        let steps = Vec::from_iter(planted.iter().map(longest).filter(|&step| step > 0.0));
        let stride = steps.iter().sum::<f32>() / steps.len() as f32 * (frames.len() - 1) as f32;
        (angle, (stride >= self.size * NOTICEABLE).then_some(stride))
    }

    /// For each frame that has a planted foot, returns how far the body moves past each planted
    /// point.
    fn planted_moves(&self, frames: &BoneFrames) -> Vec<Vec<Vec3>> {
        let posed =
            |bones: &Vec<Affine3A>| Vec::from_iter(self.feet.iter().map(|foot| foot.posed(bones)));
        let feet = Vec::from_iter(frames.iter().map(posed));
        let ground = feet
            .iter()
            .flatten()
            .map(|point| point.y)
            .fold(f32::INFINITY, f32::min);
        let step = |pair: &[Vec<Vec3>]| {
            let moves = pair[0]
                .iter()
                .zip(&pair[1])
                .map(|(from, to)| (from.y.max(to.y), (from - to).with_y(0.0)));
            let lowest = moves.clone().map(|(height, _)| height).reduce(f32::min)?;
            let planted = moves.filter(|&(height, _)| height <= lowest + self.size * PLANTED);
            (lowest <= ground + self.size * GROUNDED)
                .then(|| planted.map(|(_, moved)| moved).collect())
        };
        feet.windows(2).filter_map(step).collect()
    }

    /// Returns the fraction of an attack clip at which some part has moved farthest forward. If
    /// nothing moves forward noticeably, the largest movement in any direction counts.
    pub fn impact(&self, frames: &BoneFrames, forward: Vec3) -> f32 {
        let peak = |measure: &dyn Fn(Vec3) -> f32| {
            let (mut most, mut peak_frame) = (0.0, 0);
            for frame in 0..frames.len() {
                let shift = self.shifts(frames, frame).map(measure).fold(0.0, f32::max);
                if shift > most * 1.001 {
                    (most, peak_frame) = (shift, frame);
                }
            }
            (most, peak_frame)
        };
        let frame = match peak(&|shift| shift.dot(forward)) {
            (thrust, frame) if thrust >= self.size * NOTICEABLE => frame,
            _ => peak(&Vec3::length).1,
        };
        match frame {
            0 => 0.5,
            _ => frame as f32 / (frames.len() - 1) as f32,
        }
    }

    /// Returns how far each part has moved since the first frame.
    fn shifts<'a>(&'a self, frames: &'a BoneFrames, frame: usize) -> impl Iterator<Item = Vec3> {
        (self.parts.iter()).map(move |&(bone, middle, _)| {
            frames[frame][bone].transform_point3(middle) - frames[0][bone].transform_point3(middle)
        })
    }
}

fn angle_of(way: Vec3) -> f32 {
    let angle = way.x.atan2(way.z);
    let axis = (angle / FRAC_PI_2).round() * FRAC_PI_2;
    if (angle - axis).abs() < ALONG_AXIS {
        axis
    } else {
        angle
    }
}
