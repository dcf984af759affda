//! The bundled look. It is built in code, so it works wherever the addon is installed and however a
//! game is exported.
//!
//! Lengths are in metres, for a town whose tiles are [`TILE`] metres wide. The result is scaled to
//! fit the grid. The ground is one quad that a shader paints, and everything else is an instance of
//! one of a few models.

mod buildings;
mod collision;
mod maze;
mod model;
mod plain_ground;
mod plan;
mod props;
mod scenery;
mod stand_in_sun;
mod town;

use glam::IVec2;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, ShaderMaterial};
use godot::prelude::*;

use super::level::{GeneratedLevel, tiles};
use crate::support::material::shader_material;
use crate::support::scene::in_editor;
pub use plain_ground::plain_ground;
use stand_in_sun::StandInSun;

const TILE: f32 = 8.0;

const COMMON: &str = include_str!("shaders/common.gdshaderinc");
const MODELS: &str = include_str!("shaders/models.gdshaderinc");
const TOWN_GROUND: &str = include_str!("shaders/town_ground.gdshaderinc");
const MAZE_GROUND: &str = include_str!("shaders/maze_ground.gdshaderinc");

/// The properties that the look is built from.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub has_collision: bool,
    /// The height of a maze's walls, in cells.
    pub wall_height: f32,
    /// The width of the woods around a town, in tiles.
    pub outskirts: i32,
    pub max_storeys: u32,
}

/// The properties that take effect without a rebuild.
pub struct Lighting {
    pub lamp_energy: f32,
    pub see_through_target: Option<Gd<Node3D>>,
    pub see_through_radius: f32,
}

struct Materials {
    ground: Gd<ShaderMaterial>,
    models: Gd<ShaderMaterial>,
}

#[derive(Default)]
pub struct LevelLook {
    /// The materials are kept between levels, because compiling shaders takes longer than
    /// generating.
    materials: Option<Materials>,
    cells_per_metre: f32,
    sun: StandInSun,
    /// The values that the shaders were last given. Setting them on every frame would keep the
    /// editor redrawing.
    uniforms: Option<(f32, Vector4, Transform3D)>,
}

impl LevelLook {
    pub fn build(&mut self, container: &mut Gd<Node>, level: &GeneratedLevel, style: &Style) {
        if container.is_class("Node2D") {
            container.add_child(&plan::draw(level));
            if style.has_collision {
                collision::add_flat_bodies(container, &plan::obstacles(level));
            }
            return;
        }
        let (scenery, ground_code) = match level {
            GeneratedLevel::Maze(maze) => (maze::build_scenery(maze, style), MAZE_GROUND),
            GeneratedLevel::Town(town) => (town::build_scenery(town, style), TOWN_GROUND),
        };
        let materials = self.materials.get_or_insert_with(|| Materials {
            ground: material(ground_code),
            models: material(MODELS),
        });
        self.cells_per_metre = scenery.cells_per_metre;
        container.add_child(&scenery.into_node(materials, style.has_collision));
        if !in_editor() {
            self.sun = StandInSun::add_to(container);
        }
    }

    pub fn update(&mut self, container: &Gd<Node>, lighting: &Lighting) {
        let (Some(materials), Ok(container)) =
            (&mut self.materials, container.clone().try_cast::<Node3D>())
        else {
            return;
        };
        self.sun.update();
        let target = lighting.see_through_target.as_ref();
        let opening = target
            .filter(|target| target.is_inside_tree())
            .map(|target| {
                let Vector3 { x, y, z } = target.get_global_position();
                Vector4::new(x, y, z, lighting.see_through_radius)
            });
        let opening = opening.unwrap_or_default();
        let to_world = container.get_transform();
        let to_world = to_world.scaled_local(Vector3::splat(self.cells_per_metre));
        let uniforms = Some((lighting.lamp_energy, opening, to_world));
        if std::mem::replace(&mut self.uniforms, uniforms) == uniforms {
            return;
        }
        for material in [&mut materials.ground, &mut materials.models] {
            material.set_shader_parameter("lamp_energy", &lighting.lamp_energy.to_variant());
            material.set_shader_parameter("opening", &opening.to_variant());
            material.set_shader_parameter("to_level", &to_world.affine_inverse().to_variant());
        }
    }
}

fn material(code: &str) -> Gd<ShaderMaterial> {
    shader_material(&format!("shader_type spatial;\n{COMMON}{code}"))
}

fn texture(size: IVec2, pixel: impl FnMut(IVec2) -> [u8; 4]) -> Option<Gd<ImageTexture>> {
    let bytes: Vec<u8> = tiles(size).flat_map(pixel).collect();
    let image = Image::create_from_data(size.x, size.y, false, Format::RGBA8, &bytes.into())?;
    ImageTexture::create_from_image(&image)
}
