//! Makes a sprite node that looks as one agent is drawn.

use godot::classes::{AnimatedSprite2D, Sprite2D, SpriteFrames};
use godot::prelude::*;
use shamble_core::instances::SpritePose;

use super::KindSprites;
use crate::support::space::Point;

impl KindSprites {
    /// Returns `None` if the body is not drawn from the sheet. The caller sets the transform.
    pub fn instantiate(&self, pose: &SpritePose) -> Option<Gd<Node2D>> {
        let (index, kinds) = (pose.frame?, &self.looks.baked_from.0);
        let (frame, settings) = (
            self.table.frames[index],
            kinds.get(pose.kind).or(kinds.first())?,
        );
        let mut node: Gd<Node2D> = match self.table.sources[index].as_ref().zip(settings.as_ref()) {
            Some(((animation, number), settings)) => {
                let (mut sprite, frames) = (
                    AnimatedSprite2D::new_alloc(),
                    settings.source.clone().cast::<SpriteFrames>(),
                );
                let centered = self
                    .sheet
                    .as_ref()
                    .map(|sheet| sheet.frame_of(frames.get_frame_texture(animation, *number)));
                let offset = frame.offset - centered.unwrap_or_default().offset;
                sprite.set_sprite_frames(&frames);
                sprite.set_animation(animation);
                sprite.set_frame(*number);
                sprite.set_offset(Vector2::from_plane(
                    offset.with_x(if frame.is_mirrored {
                        -offset.x
                    } else {
                        offset.x
                    }),
                    0.0,
                ));
                sprite.set_flip_h(frame.is_mirrored);
                sprite.upcast()
            }
            None => {
                let mut sprite = Sprite2D::new_alloc();
                sprite.set_texture(self.node_look.texture.as_ref());
                sprite.set_flip_h(frame.is_mirrored);
                sprite.upcast()
            }
        };
        node.set_modulate(Color::from_rgba(
            pose.color.x,
            pose.color.y,
            pose.color.z,
            pose.color.w,
        ));
        Some(node)
    }
}
