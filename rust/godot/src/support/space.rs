//! Converts between the core's flat plane and Godot's 2D and 3D coordinates.
//!
//! The plane is global X and Y in 2D, and global X and Z in 3D.

use glam::{Affine2, IVec2, Vec2};
use godot::meta::PackedElement;
use godot::prelude::*;
use shamble_core::crowd::Raised;
use shamble_core::grid::Region;

/// A `Vector2` or a `Vector3`.
pub trait Point: PackedElement + ToGodot + Copy + Default {
    type Transform;

    fn to_plane(self) -> Vec2;

    /// Returns the transform of a body here that faces `angle` radians from +x in the plane.
    fn facing(self, angle: f32) -> Self::Transform;
    /// `height` is Y in 3D and unused in 2D.
    fn from_plane(point: Vec2, height: f32) -> Self;
    fn height(self) -> f32;

    /// Converts the point for the core. The height is included only if `uses_height` is set.
    fn raised(self, uses_height: bool) -> Raised<Vec2> {
        Raised {
            flat: self.to_plane(),
            height: uses_height.then(|| self.height()),
        }
    }
}

impl Point for Vector2 {
    type Transform = Transform2D;

    fn facing(self, angle: f32) -> Transform2D {
        Transform2D::from_angle_origin(angle, self)
    }

    fn to_plane(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    fn from_plane(point: Vec2, _height: f32) -> Self {
        Self::new(point.x, point.y)
    }

    fn height(self) -> f32 {
        0.0
    }
}

impl Point for Vector3 {
    type Transform = Transform3D;

    fn facing(self, angle: f32) -> Transform3D {
        Transform3D::new(
            Basis::from_axis_angle(Self::UP, std::f32::consts::FRAC_PI_2 - angle),
            self,
        )
    }

    fn to_plane(self) -> Vec2 {
        Vec2::new(self.x, self.z)
    }

    fn from_plane(point: Vec2, height: f32) -> Self {
        Self::new(point.x, height, point.y)
    }

    fn height(self) -> f32 {
        self.y
    }
}

pub fn to_core(cell: Vector2i) -> IVec2 {
    IVec2::new(cell.x, cell.y)
}

pub fn to_godot(cell: IVec2) -> Vector2i {
    Vector2i::new(cell.x, cell.y)
}

pub fn to_rect(region: Region) -> Rect2i {
    Rect2i::new(to_godot(region.origin()), to_godot(region.size()))
}

/// The placement of a node or a grid in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The transform from local coordinates to the plane. For a grid, cell (0, 0) spans 0 to 1.
    pub to_plane: Affine2,
    /// The global Y of the ground in 3D.
    pub height: f32,
    /// The global length of one unit of local height.
    pub up: f32,
}

impl Default for Frame {
    fn default() -> Self {
        Transform2D::IDENTITY.into()
    }
}

impl Frame {
    /// Returns the frame with its plane axes multiplied by `factor`.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.to_plane *= Affine2::from_scale(Vec2::splat(factor));
        self
    }

    /// Returns the global Y of a point that is `height` above the frame's plane.
    pub fn global_height(&self, height: f32) -> f32 {
        self.height + height * self.up
    }

    /// Converts a global height to a height above the plane.
    pub fn local_height(&self, height: f32) -> f32 {
        (height - self.height) / self.up
    }

    /// Returns the transform from global space to local space, in which the plane is X and Z.
    pub fn to_local_3d(self) -> glam::Affine3A {
        let [x, z, origin] = self.to_plane.to_cols_array_2d();
        let columns = [
            [x[0], 0.0, x[1]],
            [0.0, self.up, 0.0],
            [z[0], 0.0, z[1]],
            [origin[0], self.height, origin[1]],
        ];
        glam::Affine3A::from_cols_array_2d(&columns).inverse()
    }

    /// Returns the global position of the centre of `cell`.
    pub fn cell_to_world<P: Point>(&self, cell: IVec2) -> P {
        let centre = self.to_plane.transform_point2(cell.as_vec2() + 0.5);
        P::from_plane(centre, self.height)
    }

    pub fn world_to_cell(&self, position: impl Point) -> IVec2 {
        let to_cells = self.to_plane.inverse();
        to_cells
            .transform_point2(position.to_plane())
            .floor()
            .as_ivec2()
    }
}

impl From<Transform2D> for Frame {
    fn from(transform: Transform2D) -> Self {
        let [x, y, origin] = [transform.a, transform.b, transform.origin].map(Point::to_plane);
        Self {
            to_plane: Affine2::from_cols(x, y, origin),
            height: 0.0,
            up: 1.0,
        }
    }
}

impl From<Transform3D> for Frame {
    fn from(transform: Transform3D) -> Self {
        let Transform3D { basis, origin } = transform;
        let [x, y, offset] = [basis.col_a(), basis.col_c(), origin].map(Point::to_plane);
        Self {
            to_plane: Affine2::from_cols(x, y, offset),
            height: origin.y,
            up: basis.col_b().length(),
        }
    }
}

pub fn to_affine(transform: Transform3D) -> glam::Affine3A {
    let Transform3D { basis, origin } = transform;
    let columns = [basis.col_a(), basis.col_b(), basis.col_c(), origin];
    glam::Affine3A::from_cols_array_2d(&columns.map(|column| column.to_array()))
}

pub fn to_transform(affine: glam::Affine3A) -> Transform3D {
    let [a, b, c, origin] = affine.to_cols_array_2d().map(Vector3::from_array);
    Transform3D::from_cols(a, b, c, origin)
}

pub fn to_vec3(vector: Vector3) -> glam::Vec3 {
    vector.to_array().into()
}

/// Heights choose the floor, so they are kept even when the crowd does not use them otherwise.
pub fn to_raised<P: Point>(points: &[P]) -> Vec<Raised<Vec2>> {
    points.iter().map(|point| point.raised(true)).collect()
}
