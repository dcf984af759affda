//! Builds flat-shaded meshes from boxes, roofs and lathed shapes.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::obj::IndexEnum;
use godot::prelude::*;

/// The height of a storey in metres. It must match `STOREY` in the shader.
pub const STOREY: f32 = 2.7;
/// The approximate length of wall for each window, in metres.
const WINDOW_SPACING: f32 = 2.2;
const EAVES: f32 = 0.35;

/// Selects how the shader paints a face. The order must match the constants in the shader.
#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Wall,
    Windows,
    /// The wall colour of the house next door.
    OtherWall,
    OtherWindows,
    Roof,
    FlatRoof,
    Trim,
    Accent,
    Awning,
    ShopWindow,
    Hedge,
    Leaves,
    Needles,
    Wood,
    Metal,
    Lamp,
    Stone,
    Dark,
    Masonry,
    Beacon,
    Floor,
}

/// A rectangle on the ground.
#[derive(Clone, Copy)]
pub struct Plot {
    pub centre: Vec2,
    pub half: Vec2,
}

pub fn plot(x: f32, z: f32, width: f32, depth: f32) -> Plot {
    Plot {
        centre: vec2(x, z),
        half: vec2(width, depth) / 2.0,
    }
}

impl Plot {
    pub fn grown(self, by: f32) -> Self {
        let half = (self.half + by).max(Vec2::ZERO);
        Self { half, ..self }
    }

    /// Returns the Z coordinate of the side that faces the street.
    pub fn front(self) -> f32 {
        self.centre.y - self.half.y
    }

    fn corners(self, y: f32) -> [Vec3; 4] {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, z)| {
            let corner = self.centre + self.half * vec2(x, z);
            vec3(corner.x, y, corner.y)
        })
    }
}

#[derive(Default)]
pub struct Model {
    positions: PackedVector3Array,
    normals: PackedVector3Array,
    /// U is the position across a wall, counted in windows. V is a number that identifies the face.
    uvs: PackedVector2Array,
    /// U is the [`Paint`]. V is 1 if the vertex moves up with an instance's extra storeys.
    paints: PackedVector2Array,
    /// While this is set, new vertices at or above one storey move up with the extra storeys.
    pub rises: bool,
}

impl Model {
    /// Adds a flat, convex face whose corners are clockwise when seen from outside.
    fn face(&mut self, corners: &[Vec3], paint: Paint) {
        let along = corners[1] - corners[0];
        let windows = (along.length() / WINDOW_SPACING).round().max(1.0);
        let face = self.positions.len() as f32;
        for fan in corners[1..].windows(2) {
            let triangle = [corners[0], fan[0], fan[1]];
            let Some(normal) = (fan[1] - corners[0])
                .cross(fan[0] - corners[0])
                .try_normalize()
            else {
                continue;
            };
            for corner in triangle {
                let across = (corner - corners[0]).dot(along) / along.length_squared().max(1e-6);
                let rises = self.rises && corner.y >= STOREY;
                self.positions.push(Vector3::from_array(corner.into()));
                self.normals.push(Vector3::from_array(normal.into()));
                self.uvs.push(Vector2::new(across * windows, face));
                self.paints
                    .push(Vector2::new(f32::from(paint as u8), f32::from(rises)));
            }
        }
    }

    /// Adds the faces between two rings, each of which is clockwise when seen from above.
    fn band(&mut self, low: &[Vec3], high: &[Vec3], paint: Paint) {
        for start in 0..low.len() {
            let end = (start + 1) % low.len();
            self.face(&[low[start], low[end], high[end], high[start]], paint);
        }
    }

    pub fn floor(&mut self, plot: Plot, y: f32, paint: Paint) {
        self.face(&plot.corners(y), paint);
    }

    /// Adds four sloping sides and no top. `low` and `high` are each a rectangle and its height.
    pub fn taper(&mut self, low: (Plot, f32), high: (Plot, f32), paint: Paint) {
        self.band(&low.0.corners(low.1), &high.0.corners(high.1), paint);
    }

    pub fn walls(&mut self, plot: Plot, bottom: f32, top: f32, paint: Paint) {
        self.taper((plot, bottom), (plot, top), paint);
    }

    pub fn block(&mut self, plot: Plot, bottom: f32, top: f32, paint: Paint) {
        self.walls(plot, bottom, top, paint);
        self.floor(plot, top, paint);
    }

    /// Adds a roof that slopes to all four sides.
    pub fn hip_roof(&mut self, plot: Plot, bottom: f32, height: f32) {
        let eaves = plot.grown(EAVES);
        let ridge = eaves.grown(-eaves.half.min_element());
        self.walls(eaves, bottom, bottom + 0.15, Paint::Trim);
        self.taper(
            (eaves, bottom + 0.15),
            (ridge, bottom + height),
            Paint::Roof,
        );
    }

    /// Adds a roof whose ridge runs along `ridge`, which is X or Z. The gables are painted as
    /// `wall`.
    pub fn gable_roof(&mut self, plot: Plot, bottom: f32, height: f32, ridge: Vec3, wall: Paint) {
        let centre = vec3(plot.centre.x, bottom, plot.centre.y);
        let peak = centre + Vec3::Y * height;
        for ridge in [ridge, -ridge] {
            let outward = ridge.cross(Vec3::Y);
            let end = ridge * plot.half.dot(ridge.xz().abs());
            let side = outward * plot.half.dot(outward.xz().abs());
            self.face(
                &[centre + end - side, centre + end + side, peak + end],
                wall,
            );
            let end = end + ridge * EAVES * 0.7;
            let top = peak + Vec3::Y * 0.2;
            // The eaves end at the top of the wall, so that they move up with it.
            let low = centre + side + outward * EAVES * 0.7;
            self.face(&[low + end, low - end, top - end, top + end], Paint::Roof);
            let under = Vec3::Y * 0.28;
            let inset = -outward * EAVES;
            self.face(
                &[low + end + inset, low + end, top + end, top + end - under],
                Paint::Trim,
            );
            self.face(
                &[low - end, low - end + inset, top - end - under, top - end],
                Paint::Trim,
            );
        }
    }

    /// Adds a flat roof inside a parapet.
    pub fn flat_roof(&mut self, plot: Plot, bottom: f32) {
        let (outer, inner, top) = (plot.grown(0.12), plot.grown(-0.25), bottom + 0.45);
        self.walls(outer, bottom, top, Paint::Trim);
        self.taper((outer, top), (inner, top), Paint::Trim);
        self.taper((inner, top), (inner, bottom + 0.1), Paint::Wall);
        self.floor(inner, bottom + 0.1, Paint::FlatRoof);
    }

    /// Adds a round shape. `profile` lists its radius and height at each ring, from the bottom up.
    pub fn lathe(&mut self, centre: Vec2, sides: u8, profile: &[(f32, f32)], paint: Paint) {
        let ring = |&(radius, y): &(f32, f32)| -> Vec<_> {
            (0..sides)
                .map(|side| {
                    centre + Vec2::from_angle(f32::from(side) / f32::from(sides) * TAU) * radius
                })
                .map(|point| vec3(point.x, y, point.y))
                .collect()
        };
        for pair in profile.windows(2) {
            self.band(&ring(&pair[0]), &ring(&pair[1]), paint);
        }
    }

    pub fn into_mesh(self) -> Gd<ArrayMesh> {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(ArrayType::VERTEX.to_index(), &self.positions.to_variant());
        arrays.set(ArrayType::NORMAL.to_index(), &self.normals.to_variant());
        arrays.set(ArrayType::TEX_UV.to_index(), &self.uvs.to_variant());
        arrays.set(ArrayType::TEX_UV2.to_index(), &self.paints.to_variant());
        let mut mesh = ArrayMesh::new_gd();
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        mesh
    }
}
