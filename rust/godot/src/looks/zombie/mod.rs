//! Builds the meshes and materials of the bundled zombie, in 3D and 2D.

use godot::classes::mesh::PrimitiveType;
use godot::classes::{Mesh, ShaderMaterial, SurfaceTool};
use godot::prelude::*;

use crate::support::material::{addon_shader, shader_material};

/// The agent radius at which each bundled zombie is drawn at a scale of 1.
pub const RADIUS_3D: f32 = 0.5;
pub const RADIUS_2D: f32 = 8.0;
/// The distant mesh is used when an agent's radius covers fewer pixels than this. The zombie is
/// then about 11 pixels tall.
pub const FAR_LOD_LIMIT: f32 = 3.0;

pub struct ZombieLook {
    pub mesh: Gd<Mesh>,
    /// The coarser mesh for distant zombies. Only 3D has one.
    pub far_mesh: Option<Gd<Mesh>>,
    pub material: Gd<ShaderMaterial>,
}

/// The joint that moves a box. The shader reads it from `UV2.x`, where 0 means a user's own mesh.
#[derive(Clone, Copy)]
enum Joint {
    Trunk = 1,
    Neck,
    Shoulder,
    Hip,
}

/// The colour of a box. The shader reads it from `UV2.y`.
#[derive(Clone, Copy)]
enum ZombieColor {
    Skin,
    Shirt,
    Trousers,
    Eye,
    Hair,
}

/// A box whose top is scaled by `taper`. `faces` lists only the faces that can ever be seen.
struct ZombieBox {
    joint: Joint,
    color: ZombieColor,
    center: [f32; 3],
    size: [f32; 3],
    taper: f32,
    faces: &'static [Face],
}

/// The corners of a face, clockwise as seen from outside. Bits 0, 1 and 2 of a corner say which
/// side of the box it is on in x, y and z.
type Face = [u8; 4];
const LEFT: Face = [0, 2, 6, 4];
const RIGHT: Face = [1, 5, 7, 3];
const TOP: Face = [2, 3, 7, 6];
const BOTTOM: Face = [0, 4, 5, 1];
const BACK: Face = [0, 1, 3, 2];
const FRONT: Face = [4, 6, 7, 5];

/// The boxes of the zombie. A box that is off centre is also added mirrored.
#[rustfmt::skip]
const BODY: [ZombieBox; 7] = [
    ZombieBox {
        joint: Joint::Hip, color: ZombieColor::Trousers, center: [0.14, 0.38, 0.0],
        size: [0.18, 0.76, 0.2], taper: 1.3, faces: &[LEFT, RIGHT, FRONT, BACK],
    },
    ZombieBox {
        joint: Joint::Trunk, color: ZombieColor::Shirt, center: [0.0, 1.05, 0.0],
        size: [0.5, 0.66, 0.29], taper: 1.28, faces: &[LEFT, RIGHT, FRONT, BACK, TOP],
    },
    ZombieBox {
        joint: Joint::Shoulder, color: ZombieColor::Skin, center: [0.37, 1.26, 0.26],
        size: [0.14, 0.15, 0.7], taper: 1.0, faces: &[LEFT, RIGHT, TOP, BOTTOM, FRONT, BACK],
    },
    ZombieBox {
        joint: Joint::Neck, color: ZombieColor::Skin, center: [0.0, 1.59, 0.05],
        size: [0.33, 0.42, 0.35], taper: 1.2, faces: &[LEFT, RIGHT, FRONT, BACK, TOP],
    },
    ZombieBox {
        joint: Joint::Neck, color: ZombieColor::Eye, center: [0.09, 1.65, 0.255],
        size: [0.09, 0.07, 0.0], taper: 1.0, faces: &[FRONT],
    },
    ZombieBox {
        joint: Joint::Neck, color: ZombieColor::Hair, center: [0.0, 1.48, 0.24],
        size: [0.17, 0.08, 0.0], taper: 0.8, faces: &[FRONT],
    },
    ZombieBox {
        joint: Joint::Neck, color: ZombieColor::Hair, center: [0.0, 1.81, -0.06],
        size: [0.3, 0.0, 0.19], taper: 1.0, faces: &[TOP],
    },
];

/// The boxes of the distant zombie. It has one box for both arms, one for both legs, and no face.
#[rustfmt::skip]
const FAR_BODY: [ZombieBox; 4] = [
    ZombieBox {
        joint: Joint::Trunk, color: ZombieColor::Trousers, center: [0.0, 0.38, 0.0],
        size: [0.4, 0.76, 0.22], taper: 1.1, faces: &[LEFT, RIGHT, FRONT, BACK],
    },
    ZombieBox {
        joint: Joint::Trunk, color: ZombieColor::Shirt, center: [0.0, 1.05, 0.0],
        size: [0.5, 0.66, 0.29], taper: 1.28, faces: &[LEFT, RIGHT, FRONT, BACK, TOP],
    },
    ZombieBox {
        joint: Joint::Shoulder, color: ZombieColor::Skin, center: [0.0, 1.26, 0.38],
        size: [0.5, 0.15, 0.46], taper: 1.0, faces: &[TOP],
    },
    ZombieBox {
        joint: Joint::Neck, color: ZombieColor::Skin, center: [0.0, 1.59, 0.05],
        size: [0.33, 0.42, 0.35], taper: 1.2, faces: &[LEFT, RIGHT, FRONT, BACK, TOP],
    },
];

/// Only the translucent material can fade, and the other is faster.
pub fn material_3d(is_translucent: bool) -> Gd<ShaderMaterial> {
    let defines = if is_translucent {
        "#define TRANSLUCENT"
    } else {
        ""
    };
    shader_material(&addon_shader(include_str!("zombie_3d.gdshader"), defines))
}

pub fn zombie_3d() -> ZombieLook {
    let material = material_3d(true);
    let mesh_of = |boxes: &[ZombieBox]| {
        let mut surface = SurfaceTool::new_gd();
        surface.begin(PrimitiveType::TRIANGLES);
        for part in boxes {
            part.add_to(&mut surface, 1.0);
            if part.center[0] != 0.0 {
                part.add_to(&mut surface, -1.0);
            }
        }
        surface.index();
        surface.set_material(&material);
        commit(surface)
    };
    ZombieLook {
        mesh: mesh_of(&BODY),
        far_mesh: Some(mesh_of(&FAR_BODY)),
        material,
    }
}

pub const SHADER_2D: &str = include_str!("zombie_2d.gdshader");
/// The rectangle that the 2D zombie is drawn in, in pixels from the agent's position.
pub const CANVAS_2D: Rect2 = Rect2::from_components(-13.0, -23.0, 28.0, 30.0);
pub const UNIT_SQUARE: Rect2 = Rect2::from_components(0.0, 0.0, 1.0, 1.0);

pub fn zombie_2d() -> ZombieLook {
    ZombieLook {
        mesh: quad(CANVAS_2D, UNIT_SQUARE),
        far_mesh: None,
        material: shader_material(SHADER_2D),
    }
}

/// Builds a quad for 2D, where Godot's QuadMesh would show a texture upside down.
pub fn quad(rect: Rect2, uvs: Rect2) -> Gd<Mesh> {
    let mut surface = SurfaceTool::new_gd();
    surface.begin(PrimitiveType::TRIANGLES);
    for (u, v) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
        let uv = Vector2i::new(u, v).to_vector2();
        let corner = rect.position + rect.size * uv;
        surface.set_uv(uvs.position + uvs.size * uv);
        surface.add_vertex(Vector3::new(corner.x, corner.y, 0.0));
    }
    surface.index();
    commit(surface)
}

impl ZombieBox {
    fn add_to(&self, surface: &mut Gd<SurfaceTool>, side: f32) {
        let center = Vector3::from_array(self.center) * Vector3::new(side, 1.0, 1.0);
        let corner = |bits: u8| {
            let half = |bit: u8| if bits & bit == 0 { -0.5 } else { 0.5 };
            let taper = if bits & 2 == 0 { 1.0 } else { self.taper };
            let offset = Vector3::new(half(1) * taper, half(2), half(4) * taper);
            center + offset * Vector3::from_array(self.size)
        };
        for face in self.faces {
            let [a, b, c, d] = face.map(corner);
            surface.set_normal((c - a).cross(b - a).normalized());
            surface.set_uv2(Vector2i::new(self.joint as i32, self.color as i32).to_vector2());
            for vertex in [a, b, c, a, c, d] {
                surface.add_vertex(vertex);
            }
        }
    }
}

fn commit(mut surface: Gd<SurfaceTool>) -> Gd<Mesh> {
    surface.commit().expect("the surface has vertices").upcast()
}
