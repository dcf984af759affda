//! Turns the mesh or the sprite frames of a projectile kind into frames to draw.

use godot::classes::base_material_3d::ShadingMode;
use godot::classes::gradient_texture_2d::Fill;
use godot::classes::{
    Gradient, GradientTexture2D, Mesh, SphereMesh, SpriteFrames, StandardMaterial3D, Texture2D,
};
use godot::prelude::*;

use super::texture_region::TextureRegion;
use super::zombie::{UNIT_SQUARE, quad};

/// The colour of a projectile that has no look of its own.
const COLOR: Color = Color::from_rgb(1.0, 0.85, 0.35);
/// Such a projectile is drawn with at least this radius, in 2D and in 3D.
const SMALLEST: [f32; 2] = [1.5, 0.04];

#[derive(Clone, PartialEq)]
pub enum ProjectileAppearance {
    Mesh(Gd<Mesh>),
    Sprite(SpriteAnimation),
    /// These two have a radius.
    Ball(f32),
    Disc(f32),
}

/// The texture and the seconds of each frame, and whether they repeat.
#[derive(Clone, PartialEq)]
pub struct SpriteAnimation(Vec<(Gd<Texture2D>, f32)>, bool);

pub struct ProjectileFrame {
    pub mesh: Gd<Mesh>,
    pub texture: Option<Gd<Texture2D>>,
    pub seconds: f32,
}

impl ProjectileAppearance {
    pub fn of_mesh(mesh: Option<Gd<Mesh>>, radius: f32) -> Self {
        mesh.map_or(Self::Ball(radius), Self::Mesh)
    }

    /// It plays the animation "default", or else the first that has frames.
    pub fn of_sprite_frames(frames: Option<Gd<SpriteFrames>>, radius: f32) -> Self {
        let animation = frames.and_then(|frames| {
            let names = [GString::from("default")]
                .into_iter()
                .chain(frames.get_animation_names().to_vec());
            let name = names
                .map(|name| StringName::from(&name))
                .find(|name| frames.has_animation(name) && frames.get_frame_count(name) > 0)?;
            let rate = (frames.get_animation_speed(&name) as f32).max(1e-6);
            let frame = |index| {
                Some((
                    frames.get_frame_texture(&name, index)?,
                    frames.get_frame_duration(&name, index) / rate,
                ))
            };
            Some(SpriteAnimation(
                (0..frames.get_frame_count(&name))
                    .filter_map(frame)
                    .collect(),
                frames.get_animation_loop(&name),
            ))
        });
        animation
            .filter(|own| !own.0.is_empty())
            .map_or(Self::Disc(radius), Self::Sprite)
    }

    /// Returns the frames, and whether they repeat.
    pub fn frames(&self) -> (Vec<ProjectileFrame>, bool) {
        let still = |mesh, texture| {
            (
                vec![ProjectileFrame {
                    mesh,
                    texture,
                    seconds: 1.0,
                }],
                false,
            )
        };
        match self {
            Self::Mesh(mesh) => still(mesh.clone(), None),
            Self::Ball(radius) => still(ball(radius.max(SMALLEST[1])), None),
            Self::Disc(radius) => {
                let corner = Vector2::splat(radius.max(SMALLEST[0]));
                still(
                    quad(Rect2::new(-corner, corner * 2.0), UNIT_SQUARE),
                    Some(disc()),
                )
            }
            Self::Sprite(SpriteAnimation(frames, loops)) => {
                let frame = |(texture, seconds): &(Gd<Texture2D>, f32)| {
                    let region = TextureRegion::of(texture.clone())?;
                    Some(ProjectileFrame {
                        mesh: quad(region.place, region.uvs()),
                        texture: Some(region.whole),
                        seconds: *seconds,
                    })
                };
                (frames.iter().filter_map(frame).collect(), *loops)
            }
        }
    }
}

fn ball(radius: f32) -> Gd<Mesh> {
    let (mut mesh, mut material) = (SphereMesh::new_gd(), StandardMaterial3D::new_gd());
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_albedo(COLOR);
    mesh.set_radius(radius);
    mesh.set_height(2.0 * radius);
    mesh.set_radial_segments(8);
    mesh.set_rings(3);
    mesh.set_material(&material);
    mesh.upcast()
}

fn disc() -> Gd<Texture2D> {
    let (mut texture, mut gradient) = (GradientTexture2D::new_gd(), Gradient::new_gd());
    gradient.set_offsets(&[0.85, 1.0].into());
    gradient.set_colors(&[COLOR, COLOR.with_alpha(0.0)].into());
    texture.set_gradient(&gradient);
    texture.set_fill(Fill::RADIAL);
    texture.set_fill_from(Vector2::splat(0.5));
    texture.set_fill_to(Vector2::new(1.0, 0.5));
    texture.upcast()
}
