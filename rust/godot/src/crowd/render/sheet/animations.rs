//! The animations of a SpriteFrames, gathered by direction.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, ivec2};
use godot::classes::SpriteFrames;
use godot::prelude::*;
use shamble_core::crowd::look::{Clip, SheetFrame};

use super::packing::Sheet;
use crate::crowd::render::clip_names::split_direction;

/// Clockwise from right.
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
/// Frames of unequal length are cut into this many equal ones a second.
const CUTS_PER_SECOND: f32 = 60.0;
const MOST_CUTS: u32 = 1024;

pub struct Animations {
    frames: Gd<SpriteFrames>,
    /// By the name of a clip, each of its directions. An animation is also a clip by itself.
    clips: BTreeMap<String, Vec<(IVec2, StringName)>>,
    /// Without directions.
    pub names: Vec<String>,
}

impl Animations {
    pub fn of(frames: Gd<SpriteFrames>) -> Self {
        let (mut clips, all) = (
            BTreeMap::<String, Vec<_>>::new(),
            frames.get_animation_names(),
        );
        let all = (all.as_slice().iter()).map(|name| (name.to_string(), StringName::from(name)));
        let all = Vec::from_iter(all.filter(|(_, name)| frames.get_frame_count(name) > 0));
        for (text, name) in &all {
            let (base, direction) = split_direction(text);
            clips
                .entry(base.to_owned())
                .or_default()
                .push((direction, name.clone()));
        }
        let names = clips.keys().cloned().collect();
        for (text, name) in all {
            clips
                .entry(text)
                .or_insert_with(|| vec![(IVec2::ZERO, name)]);
        }
        Self {
            frames,
            clips,
            names,
        }
    }

    /// With and without directions.
    pub fn all_names(&self) -> impl Iterator<Item = String> {
        self.clips.keys().cloned()
    }

    pub fn has(&self, name: &str) -> bool {
        self.clips.contains_key(name)
    }

    /// Adds the frames of a clip to `table`, with their offsets from the middle of the picture.
    pub fn add(&self, name: &str, sheet: &Sheet, table: &mut Vec<SheetFrame>) -> Option<Clip> {
        let views = self.clips.get(name)?;
        let has = |test: fn(IVec2) -> bool| views.iter().any(|&(direction, _)| test(direction));
        let directions = match (has(|way| way.x * way.y != 0), has(|way| way.y != 0)) {
            (true, _) => 8,
            (false, true) => 4,
            (false, false) => 2,
        };
        let lengths = Vec::from_iter(views.iter().map(|(_, name)| self.lengths(name)));
        let speed = self.frames.get_animation_speed(&views[0].1) as f32;
        let seconds = if speed > 0.0 {
            lengths[0].iter().sum::<f32>() / speed
        } else {
            0.0
        };
        let is_even = (lengths.iter())
            .all(|own| own.len() == lengths[0].len() && own.iter().all(|&length| length == own[0]));
        let cuts = ((seconds * CUTS_PER_SECOND) as u32).clamp(1, MOST_CUTS);
        let count = if is_even && speed > 0.0 {
            lengths[0].len() as u32
        } else {
            cuts
        };
        let mut clip = Clip::new(seconds, table.len() as u32, count);
        clip.directions = directions;
        for &wanted in DIRECTIONS.iter().step_by(8 / directions as usize) {
            let (view, is_mirrored) = nearest_view(views, wanted);
            for cut in 0..count {
                let progress = if speed > 0.0 {
                    (cut as f32 + 0.5) / count as f32
                } else {
                    0.0
                };
                let texture = self
                    .frames
                    .get_frame_texture(&views[view].1, frame_at(&lengths[view], progress));
                let mut frame = sheet.frame_of(texture);
                frame.is_mirrored = is_mirrored;
                table.push(frame);
            }
        }
        Some(clip)
    }

    fn lengths(&self, name: &StringName) -> Vec<f32> {
        let frames = 0..self.frames.get_frame_count(name);
        frames
            .map(|index| self.frames.get_frame_duration(name, index))
            .collect()
    }
}

/// An index into `views`, and whether it is to be mirrored. One with no direction faces right.
fn nearest_view(views: &[(IVec2, StringName)], wanted: IVec2) -> (usize, bool) {
    let misfit = |&(view, is_mirrored): &(usize, bool)| {
        let named = views[view].0;
        let facing = named.as_vec2().normalize_or(Vec2::X)
            * Vec2::new(if is_mirrored { -1.0 } else { 1.0 }, 1.0);
        (
            (facing.dot(wanted.as_vec2()) * -100.0).round() as i32,
            is_mirrored,
            named == IVec2::ZERO,
        )
    };
    let all = (0..views.len()).flat_map(|view| [(view, false), (view, true)]);
    all.min_by_key(misfit).unwrap_or_default()
}

fn frame_at(lengths: &[f32], progress: f32) -> i32 {
    let mut left = lengths.iter().sum::<f32>() * progress;
    let is_past = |length: &&f32| {
        left -= **length;
        left >= 0.0
    };
    lengths
        .iter()
        .take_while(is_past)
        .count()
        .min(lengths.len() - 1) as i32
}
