//! Bakes the sprite frames of a node's kinds into looks.

pub mod animations;

mod frame_images;
mod instance;
mod sheet;

use std::rc::Rc;

use glam::Vec2;
use godot::classes::{ShaderMaterial, Texture2D};
use godot::prelude::*;
use shamble_core::instances::{Clip, ClipSet, KindLook, SheetFrame};

use super::clip_names;
use super::kinds::{BakedLooks, LookSettings};
use crate::support::space::Point;
use crate::support::watch::ChangeWatch;
use animations::{Animations, FrameTable};
use sheet::Sheet;

const INCLUDE: &str =
    include_str!("../../../../../godot-project/addons/shamble/crowd_sprite.gdshaderinc");
const UNUSABLE_MATERIAL: &str = "Material is not used for sprite frames unless its shader begins \
                                 vertex() with SHAMBLE_FRAME, from crowd_sprite.gdshaderinc.";
/// The stride, in radii, of a kind whose stride cannot be computed from its speed and walk clip.
const DEFAULT_STRIDE: f32 = 4.5;

/// The properties of the crowd node that affect the bake. A kind without sprite frames is drawn
/// with these.
#[derive(Default, PartialEq)]
pub struct NodeLook {
    pub texture: Option<Gd<Texture2D>>,
    pub mesh_radius: f32,
    pub has_mesh: bool,
    /// Sprites that rotate have their pivot at their centre instead of their feet.
    pub rotates: bool,
    /// Whether the node's material can draw sprite frames, or `None` if the node has no material.
    pub material_draws_frames: Option<bool>,
    /// The same for the material of each kind.
    pub kind_materials_draw_frames: Vec<Option<bool>>,
}

/// The sprite sheet and the looks of all the kinds of one 2D crowd node.
#[derive(Default)]
pub struct KindSprites {
    pub looks: BakedLooks,
    pub sheet: Option<Rc<Sheet>>,
    pub table: FrameTable,
    node_look: NodeLook,
    watches: Vec<ChangeWatch>,
}

impl KindSprites {
    pub fn is_baked_from(
        &self,
        look_settings: &[Option<LookSettings>],
        clip_names: &[String],
        node_look: &NodeLook,
    ) -> bool {
        self.looks.are_baked_from(look_settings, clip_names)
            && self.node_look == *node_look
            && !self.watches.iter().any(ChangeWatch::has_changed)
            && !self.sheet.as_ref().is_some_and(|sheet| sheet.is_outdated())
    }

    pub fn new(
        look_settings: &[Option<LookSettings>],
        clip_names: &[String],
        node_look: NodeLook,
    ) -> Self {
        let mut sprites = Self {
            node_look,
            ..Self::default()
        };
        sprites.looks.baked_from = (look_settings.to_vec(), clip_names.to_vec());
        sprites.looks.by_kind.resize(look_settings.len(), None);
        let with_frames = look_settings.iter().flatten();
        let mut sources = Vec::from_iter(with_frames.map(|own| own.source.clone()));
        if sources.is_empty() {
            return sprites;
        }
        sprites.watches = sources.iter().cloned().map(ChangeWatch::new).collect();
        sources.extend(sprites.node_look.texture.clone().map(Gd::upcast));
        // A shader may draw into the transparent margins of a frame, as one for an outline does.
        let NodeLook {
            material_draws_frames,
            kind_materials_draw_frames,
            ..
        } = &sprites.node_look;
        let has_shader = kind_materials_draw_frames
            .iter()
            .chain([material_draws_frames])
            .any(|&own| own == Some(true));
        match Sheet::shared(sources, !has_shader) {
            Ok(sheet) => sprites.add_kinds(look_settings, clip_names, sheet),
            Err(cause) => sprites.looks.warnings.push(cause),
        }
        sprites
    }

    /// Returns the material to draw with, or `None` if the node's own material is used.
    pub fn material(&self) -> Option<Gd<ShaderMaterial>> {
        let sheet = self.sheet.as_ref()?;
        (self.node_look.material_draws_frames != Some(true)).then(|| sheet.material.clone())
    }

    pub fn can_use_material_of(&self, kind: usize) -> bool {
        self.sheet.is_none()
            || self.node_look.kind_materials_draw_frames.get(kind) == Some(&Some(true))
    }

    fn add_kinds(
        &mut self,
        look_settings: &[Option<LookSettings>],
        clip_names: &[String],
        sheet: Rc<Sheet>,
    ) {
        for (kind, settings) in look_settings.iter().enumerate() {
            let first = self.table.frames.len();
            let own = settings
                .as_ref()
                .and_then(|settings| self.animated_look(kind, settings, clip_names, &sheet));
            if own.is_none() && self.node_look.has_mesh {
                let text = "Mesh is not drawn among sprite frames. Give this kind some too.";
                self.looks.warn(kind, [text.into()]);
            }
            let Some(look) = own.or_else(|| self.texture_look(&sheet)) else {
                continue;
            };
            let reach = |frame: &SheetFrame| {
                let end = frame.offset + frame.size.as_vec2();
                frame.offset.abs().max(end.abs()).length()
            };
            let farthest = self.table.frames[first..]
                .iter()
                .map(reach)
                .fold(0.0, f32::max);
            self.looks.reach = self.looks.reach.max(farthest / look.mesh_radius);
            self.looks.by_kind[kind] = Some(look);
        }
        if self.node_look.material_draws_frames == Some(false) {
            self.looks.warnings.push(UNUSABLE_MATERIAL.into());
        }
        for (kind, &draws_frames) in self.node_look.kind_materials_draw_frames.iter().enumerate() {
            self.looks.warn(
                kind,
                (draws_frames == Some(false)).then(|| UNUSABLE_MATERIAL.into()),
            );
        }
        if let Some(side) = sheet.shrunk_to {
            self.looks.warnings.push(format!("The sprite frames lose detail, because this device may allow a texture only {side} pixels."));
        }
        if sheet.lacks_normal_maps {
            self.looks
                .warnings
                .push("Normal maps are left out, because some sprite frames have none.".into());
        }
        self.sheet = Some(sheet);
    }

    /// Returns a look that shows the node's texture, or `None` if the node has no texture.
    fn texture_look(&mut self, sheet: &Sheet) -> Option<KindLook> {
        let frame = sheet.frame_of(Some(self.node_look.texture.clone()?));
        let idle = Clip {
            seconds: 1.0,
            first: self.table.frames.len() as u32,
            frames: 1,
            directions: 2,
        };
        self.table.frames.extend([
            frame,
            SheetFrame {
                is_mirrored: true,
                ..frame
            },
        ]);
        self.table.sources.extend([None, None]);
        Some(KindLook {
            mesh_radius: self.node_look.mesh_radius,
            clips: Some(ClipSet {
                idle,
                ..ClipSet::default()
            }),
            ..KindLook::default()
        })
    }

    fn animated_look(
        &mut self,
        kind: usize,
        settings: &LookSettings,
        clip_names: &[String],
        sheet: &Sheet,
    ) -> Option<KindLook> {
        let animations = Animations::of(settings.source.clone().cast());
        let first = self.table.frames.len();
        let asked = settings.animations.iter().map(StringName::to_string);
        let mut names = animations.names.clone();
        names.extend(asked.filter(|name| animations.has(name) && !animations.names.contains(name)));
        self.looks.clip_names.extend(animations.all_names());
        let (chosen, warnings) = clip_names::choose(&names, settings);
        self.looks.warn(kind, warnings);
        let chosen = chosen.each_ref().map(Option::as_ref);
        let Some(fallback) = chosen[1].or(names.first()) else {
            self.looks
                .warn(kind, ["Sprite Frames has no frames.".into()]);
            return None;
        };
        let table = &mut self.table;
        let idle = animations.add(chosen[0].unwrap_or(fallback), sheet, table)?;
        let walk = chosen[1].and_then(|name| animations.add(name, sheet, table));
        let pivot = match self.node_look.rotates {
            true => Vec2::ZERO,
            false => Vec2::Y * sheet.lowest_edge(&table.frames[first..]),
        };
        let mut add = |name: &String| animations.add(name, sheet, table);
        let (attack, death) = (chosen[2].and_then(&mut add), chosen[3].and_then(&mut add));
        let stride = walk.map_or(0.0, |walk| settings.speed * walk.seconds / settings.radius);
        let clips = ClipSet {
            idle,
            walk,
            attack,
            death,
            named: clip_names.iter().map(add).collect(),
            stride: if stride > 0.0 { stride } else { DEFAULT_STRIDE },
            impact: settings.impact_in(attack.map_or(1.0, |attack| attack.seconds), 0.5),
            ..ClipSet::default()
        };
        let shift = settings.sprite_offset.to_plane() - pivot;
        for frame in &mut table.frames[first..] {
            frame.offset += shift;
        }
        Some(KindLook {
            mesh_radius: settings.radius,
            clips: Some(clips),
            ..KindLook::default()
        })
    }
}
