//! Converts Godot's shapes to those of the core.

use glam::Vec3;
use godot::classes::{
    BoxShape3D, CapsuleShape2D, CapsuleShape3D, CircleShape2D, RectangleShape2D, Shape2D, Shape3D,
    SphereShape3D,
};
use godot::prelude::*;
use shamble_core::crowd::Shape;

use crate::support::placed_node::SHORTEST_AXIS;

pub trait AreaShape: Inherits<Resource> {
    const SUPPORTED: &'static str;
    type Transform;

    /// Returns half the size of the box along the shape's own axes, and the radius around it. It
    /// returns `None` for a shape that is not supported.
    fn size(shape: Gd<Self>) -> Option<(Vec3, f32)>;

    /// Returns the three axes and the origin, with heights in z.
    fn columns(transform: Self::Transform) -> [Vec3; 4];

    /// Returns `None` at a scale of zero.
    fn placed(shape: Gd<Self>, transform: Self::Transform) -> Option<Shape> {
        let ((half_size, radius), [x, y, z, center]) =
            (Self::size(shape)?, Self::columns(transform));
        let scale = Vec3::from([x, y, z].map(Vec3::length));
        let (first, second) = (x / scale.x, y.reject_from(x).normalize());
        let shape = Shape {
            center,
            axes: [first, second, first.cross(second)],
            half_size: half_size * scale,
            radius: radius * scale.x,
        };
        (scale.is_nan() || scale.min_element() > SHORTEST_AXIS).then_some(shape)
    }
}

fn capsule(height: f32, radius: f32) -> Option<(Vec3, f32)> {
    Some((Vec3::Y * (height / 2.0 - radius).max(0.0), radius))
}

impl AreaShape for Shape3D {
    const SUPPORTED: &'static str = "a SphereShape3D, a BoxShape3D or a CapsuleShape3D";
    type Transform = Transform3D;

    fn size(shape: Gd<Self>) -> Option<(Vec3, f32)> {
        match_class! { shape,
            sphere @ SphereShape3D => Some((Vec3::ZERO, sphere.get_radius())),
            block @ BoxShape3D => Some((Vec3::from(block.get_size().to_array()) / 2.0, 0.0)),
            own @ CapsuleShape3D => capsule(own.get_height(), own.get_radius()),
            _ => None,
        }
    }

    fn columns(Transform3D { basis, origin }: Transform3D) -> [Vec3; 4] {
        [basis.col_a(), basis.col_b(), basis.col_c(), origin]
            .map(|own| Vec3::new(own.x, own.z, own.y))
    }
}

impl AreaShape for Shape2D {
    const SUPPORTED: &'static str = "a CircleShape2D, a RectangleShape2D or a CapsuleShape2D";
    type Transform = Transform2D;

    fn size(shape: Gd<Self>) -> Option<(Vec3, f32)> {
        match_class! { shape,
            circle @ CircleShape2D => Some((Vec3::ZERO, circle.get_radius())),
            block @ RectangleShape2D => Some((glam::Vec2::from(block.get_size().to_array()).extend(0.0) / 2.0, 0.0)),
            own @ CapsuleShape2D => capsule(own.get_height(), own.get_radius()),
            _ => None,
        }
    }

    fn columns(Transform2D { a, b, origin }: Transform2D) -> [Vec3; 4] {
        let [x, y, origin] = [a, b, origin].map(|own| Vec3::new(own.x, own.y, 0.0));
        [x, y, Vec3::Z, origin]
    }
}
