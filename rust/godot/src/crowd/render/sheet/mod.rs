//! Turns the sprite frames of a node's kinds into looks.

pub mod animations;

mod packing;

use std::rc::Rc;

use glam::Vec2;
use godot::classes::{Material, MultiMeshInstance2D, ShaderMaterial, Texture2D};
use godot::prelude::*;
use shamble_core::crowd::look::{Clip, ClipSet, KindLook, SheetFrame};

use super::art::{KindArt, Outfits};
use super::clip_names;
use super::renderer::Appearance;
use crate::support::watch::ChangeWatch;
use animations::Animations;
use packing::Sheet;

const INCLUDE: &str =
    include_str!("../../../../../../godot-project/addons/shamble/crowd_sprite.gdshaderinc");
/// In radii, for a kind that has no speed to go by.
const USUAL_STRIDE: f32 = 4.5;

/// What a node with sprite frames has to say of its own look, which a kind with none takes.
#[derive(Default, PartialEq)]
pub struct Understudy {
    texture: Option<Gd<Texture2D>>,
    mesh_radius: f32,
    has_mesh: bool,
    /// Such sprites turn about their middle.
    rotates: bool,
    /// Whether the node's material draws frames, if it has one.
    material_joins_in: Option<bool>,
}

#[derive(Default)]
pub struct SpriteCast {
    pub outfits: Outfits,
    pub sheet: Option<Rc<Sheet>>,
    pub frames: Vec<SheetFrame>,
    understudy: Understudy,
    watches: Vec<ChangeWatch>,
}

impl Understudy {
    pub fn of(appearance: &Appearance) -> Self {
        if appearance.arts.iter().all(Option::is_none) {
            return Self::default();
        }
        let node = appearance.node.clone().cast::<MultiMeshInstance2D>();
        let joins_in = |material: Gd<Material>| {
            let shader = material
                .try_cast::<ShaderMaterial>()
                .ok()
                .and_then(|own| own.get_shader());
            shader.is_some_and(|shader| shader.get_code().contains("SHAMBLE_FRAME"))
        };
        Self {
            texture: node.get_texture(),
            mesh_radius: appearance.mesh_radius,
            has_mesh: appearance.mesh.is_some(),
            rotates: appearance.rotate_sprites,
            material_joins_in: node.get_material().map(joins_in),
        }
    }
}

impl SpriteCast {
    pub fn is_for(
        &self,
        arts: &[Option<KindArt>],
        clip_names: &[String],
        understudy: &Understudy,
    ) -> bool {
        self.outfits.are_for(arts, clip_names)
            && self.understudy == *understudy
            && !self.watches.iter().any(ChangeWatch::has_changed)
            && !self.sheet.as_ref().is_some_and(|sheet| sheet.is_outdated())
    }

    pub fn new(arts: &[Option<KindArt>], clip_names: &[String], understudy: Understudy) -> Self {
        let mut cast = Self {
            understudy,
            ..Self::default()
        };
        cast.outfits.premises = (arts.to_vec(), clip_names.to_vec());
        cast.outfits.looks.resize(arts.len(), None);
        let mut sources = Vec::from_iter(arts.iter().flatten().map(|art| art.source.clone()));
        if sources.is_empty() {
            return cast;
        }
        cast.watches
            .extend(sources.iter().cloned().map(ChangeWatch::new));
        sources.extend(cast.understudy.texture.clone().map(Gd::upcast));
        match Sheet::shared(sources) {
            Ok(sheet) => cast.dress_all(arts, clip_names, sheet),
            Err(cause) => cast.outfits.warnings.push(cause),
        }
        cast
    }

    /// `None` for the node's own.
    pub fn material(&self) -> Option<Rid> {
        let sheet = self.sheet.as_ref()?;
        (self.understudy.material_joins_in != Some(true)).then(|| sheet.material.get_rid())
    }

    fn dress_all(&mut self, arts: &[Option<KindArt>], clip_names: &[String], sheet: Rc<Sheet>) {
        for (kind, art) in arts.iter().enumerate() {
            let first = self.frames.len();
            let own = art
                .as_ref()
                .and_then(|art| self.dress(kind, art, clip_names, &sheet));
            if own.is_none() && self.understudy.has_mesh {
                (self.outfits).warn(
                    kind,
                    ["Mesh is not drawn among sprite frames. Give this kind some too.".into()],
                );
            }
            let Some(look) = own.or_else(|| self.dress_plain(&sheet)) else {
                continue;
            };
            let reach = |frame: &SheetFrame| {
                frame
                    .offset
                    .abs()
                    .max((frame.offset + frame.size.as_vec2()).abs())
                    .length()
            };
            let farthest = self.frames[first..].iter().map(reach).fold(0.0, f32::max);
            self.outfits.reach = self.outfits.reach.max(farthest / look.mesh_radius);
            self.outfits.looks[kind] = Some(look);
        }
        if self.understudy.material_joins_in == Some(false) {
            let text = "Material is not used for sprite frames unless its shader begins vertex() with SHAMBLE_FRAME, from crowd_sprite.gdshaderinc.";
            self.outfits.warnings.push(text.into());
        }
        self.sheet = Some(sheet);
    }

    fn dress_plain(&mut self, sheet: &Sheet) -> Option<KindLook> {
        let (mut look, mut clips) = (KindLook::default(), ClipSet::default());
        let mut frame = sheet.frame_of(Some(self.understudy.texture.clone()?));
        clips.idle = Clip::new(1.0, self.frames.len() as u32, 1);
        clips.idle.directions = 2;
        self.frames.push(frame);
        frame.is_mirrored = true;
        self.frames.push(frame);
        (look.mesh_radius, look.clips) = (self.understudy.mesh_radius, Some(clips));
        Some(look)
    }

    fn dress(
        &mut self,
        kind: usize,
        art: &KindArt,
        clip_names: &[String],
        sheet: &Sheet,
    ) -> Option<KindLook> {
        let (animations, first) = (Animations::of(art.source.clone().cast()), self.frames.len());
        let asked = art.animations.iter().map(StringName::to_string);
        let mut names = animations.names.clone();
        names.extend(asked.filter(|name| animations.has(name) && !animations.names.contains(name)));
        self.outfits.clip_names.extend(animations.all_names());
        let (chosen, warnings) = clip_names::choose(&names, art);
        self.outfits.warn(kind, warnings);
        let Some(fallback) = chosen[1].or(names.first()) else {
            self.outfits
                .warn(kind, ["Sprite Frames has no frames.".into()]);
            return None;
        };
        let (mut look, mut clips, table) =
            (KindLook::default(), ClipSet::default(), &mut self.frames);
        clips.idle = animations.add(chosen[0].unwrap_or(fallback), sheet, table)?;
        clips.walk = chosen[1].and_then(|name| animations.add(name, sheet, table));
        let feet = lowest_edge(&table[first..]);
        clips.attack = chosen[2].and_then(|name| animations.add(name, sheet, table));
        clips.death = chosen[3].and_then(|name| animations.add(name, sheet, table));
        clips.named = Vec::from_iter(
            clip_names
                .iter()
                .map(|name| animations.add(name, sheet, table)),
        );
        let pivot = if self.understudy.rotates {
            Vec2::ZERO
        } else {
            Vec2::Y * feet
        };
        let shift = Vec2::new(art.sprite_offset.x, art.sprite_offset.y) - pivot;
        table[first..]
            .iter_mut()
            .for_each(|frame| frame.offset += shift);

        let stride = clips
            .walk
            .map_or(0.0, |walk| art.speed * walk.seconds / art.radius);
        clips.stride = if stride > 0.0 { stride } else { USUAL_STRIDE };
        clips.impact = art.impact_in(clips.attack.map_or(1.0, |attack| attack.seconds), 0.5);
        (look.mesh_radius, look.clips) = (art.radius, Some(clips));
        Some(look)
    }
}

/// Of what the frames show, below their middle.
fn lowest_edge(frames: &[SheetFrame]) -> f32 {
    let shown = frames.iter().filter(|frame| frame.size.y > 0);
    shown
        .map(|frame| frame.offset.y + f32::from(frame.size.y))
        .reduce(f32::max)
        .unwrap_or(0.0)
}
