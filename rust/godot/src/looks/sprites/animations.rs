//! Groups the animations of a SpriteFrames into clips that have several directions.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, ivec2};
use godot::classes::SpriteFrames;
use godot::prelude::*;
use shamble_core::instances::{Clip, SheetFrame};

use super::sheet::Sheet;
use crate::looks::clip_names::split_direction;

/// The eight directions, in clockwise order starting from right.
const DIRECTIONS: [IVec2; 8] = [
    ivec2(1, 0),
    ivec2(1, 1),
    ivec2(0, 1),
    ivec2(-1, 1),
    ivec2(-1, 0),
    ivec2(-1, -1),
    ivec2(0, -1),
    ivec2(1, -1),
];
/// A clip whose frames differ in length is resampled at this many frames a second.
const SAMPLES_PER_SECOND: f32 = 60.0;
const MAX_SAMPLES: u32 = 1024;

/// The frames of all the clips of a node's kinds.
#[derive(Default)]
pub struct FrameTable {
    pub frames: Vec<SheetFrame>,
    /// The animation that each frame is from, and its index there. This is `None` for the node's
    /// texture.
    pub sources: Vec<Option<(StringName, i32)>>,
}

pub struct Animations {
    frames: Gd<SpriteFrames>,
    /// The direction and name of each animation in each clip. Every animation can also be played as
    /// a clip of its own, under its full name.
    clips: BTreeMap<String, Vec<(IVec2, StringName)>>,
    /// The names of the clips, without their directions.
    pub names: Vec<String>,
}

impl Animations {
    pub fn of(frames: Gd<SpriteFrames>) -> Self {
        let mut clips = BTreeMap::<String, Vec<_>>::new();
        let all = frames.get_animation_names();
        let all = (all.as_slice().iter()).map(|name| (name.to_string(), StringName::from(name)));
        let all = Vec::from_iter(all.filter(|(_, name)| frames.get_frame_count(name) > 0));
        for (text, name) in &all {
            let (base, direction) = split_direction(text);
            let views = clips.entry(base.to_owned()).or_default();
            views.push((direction, name.clone()));
        }
        let names = clips.keys().cloned().collect();
        for (text, name) in all {
            clips.entry(text).or_insert(vec![(IVec2::ZERO, name)]);
        }
        Self {
            frames,
            clips,
            names,
        }
    }

    /// Returns the names of the clips, both with and without their directions.
    pub fn all_names(&self) -> impl Iterator<Item = String> {
        self.clips.keys().cloned()
    }

    pub fn has(&self, name: &str) -> bool {
        self.clips.contains_key(name)
    }

    /// Adds the frames of a clip to `table`. Their offsets are measured from the centre of the
    /// texture.
    pub fn add(&self, name: &str, sheet: &Sheet, table: &mut FrameTable) -> Option<Clip> {
        let views = self.clips.get(name)?;
        let has = |test: fn(IVec2) -> bool| views.iter().any(|&(direction, _)| test(direction));
        let directions = match (has(|way| way.x * way.y != 0), has(|way| way.y != 0)) {
            (true, _) => 8,
            (false, true) => 4,
            (false, false) => 2,
        };
        let lengths = Vec::from_iter(views.iter().map(|(_, name)| self.lengths(name)));
        let speed = self.frames.get_animation_speed(&views[0].1) as f32;
        let (total, plays) = (lengths[0].iter().sum::<f32>(), speed > 0.0);
        let seconds = if plays { total / speed } else { 0.0 };
        let is_even = (lengths.iter())
            .all(|own| own.len() == lengths[0].len() && own.iter().all(|&length| length == own[0]));
        let count = match is_even && plays {
            true => lengths[0].len() as u32,
            false => ((seconds * SAMPLES_PER_SECOND) as u32).clamp(1, MAX_SAMPLES),
        };
        let clip = Clip {
            seconds,
            first: table.frames.len() as u32,
            frames: count,
            directions,
        };
        for &wanted in DIRECTIONS.iter().step_by(8 / directions as usize) {
            let (view, is_mirrored) = nearest_view(views, wanted);
            for sample in 0..count {
                let progress = (sample as f32 + 0.5) / count as f32;
                let index = frame_at(&lengths[view], if plays { progress } else { 0.0 });
                let texture = self.frames.get_frame_texture(&views[view].1, index);
                let mut frame = sheet.frame_of(texture);
                frame.is_mirrored = is_mirrored;
                table.frames.push(frame);
                table.sources.push(Some((views[view].1.clone(), index)));
            }
        }
        Some(clip)
    }

    fn lengths(&self, name: &StringName) -> Vec<f32> {
        let length = |index| self.frames.get_frame_duration(name, index);
        Vec::from_iter((0..self.frames.get_frame_count(name)).map(length))
    }
}

/// Returns the index of the view that is nearest to `wanted`, and whether it has to be mirrored. A
/// view without a direction faces right.
fn nearest_view(views: &[(IVec2, StringName)], wanted: IVec2) -> (usize, bool) {
    let sort_key = |&(view, is_mirrored): &(usize, bool)| {
        let named = views[view].0;
        let facing = named.as_vec2().normalize_or(Vec2::X)
            * Vec2::new(if is_mirrored { -1.0 } else { 1.0 }, 1.0);
        let mismatch = (facing.dot(wanted.as_vec2()) * -100.0).round() as i32;
        (mismatch, is_mirrored, named == IVec2::ZERO)
    };
    let all = (0..views.len()).flat_map(|view| [(view, false), (view, true)]);
    all.min_by_key(sort_key).unwrap_or_default()
}

fn frame_at(lengths: &[f32], progress: f32) -> i32 {
    let mut left = lengths.iter().sum::<f32>() * progress;
    let is_past = |length: &&f32| {
        left -= **length;
        left >= 0.0
    };
    let past = lengths.iter().take_while(is_past).count();
    past.min(lengths.len() - 1) as i32
}
