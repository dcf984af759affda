//! Converts Godot's shapes to those of the core.

use glam::Vec3;
use godot::classes::{
    BoxShape3D, CapsuleShape2D, CapsuleShape3D, CircleShape2D, RectangleShape2D, SphereShape3D,
};
use godot::prelude::*;
use shamble_core::crowd::Shape;

use crate::support::direct;
use crate::support::placed_node::{PlacedNode, SHORTEST_AXIS};

/// A shape that an area supports. The cast is kept, because it costs more than reading the size.
#[derive(Clone)]
pub enum AreaShape {
    Sphere(Gd<SphereShape3D>),
    Box(Gd<BoxShape3D>),
    Capsule3d(Gd<CapsuleShape3D>),
    Circle(Gd<CircleShape2D>),
    Rectangle(Gd<RectangleShape2D>),
    Capsule2d(Gd<CapsuleShape2D>),
}

impl AreaShape {
    /// Returns `None` for a shape that is not supported.
    pub fn of(shape: &Gd<impl Inherits<Resource>>) -> Option<Self> {
        match_class! { shape.clone().upcast::<Resource>(),
            own @ SphereShape3D => Some(Self::Sphere(own)),
            own @ BoxShape3D => Some(Self::Box(own)),
            own @ CapsuleShape3D => Some(Self::Capsule3d(own)),
            own @ CircleShape2D => Some(Self::Circle(own)),
            own @ RectangleShape2D => Some(Self::Rectangle(own)),
            own @ CapsuleShape2D => Some(Self::Capsule2d(own)),
            _ => None,
        }
    }

    /// Returns half the size of the box along the shape's own axes, and the radius around it.
    pub fn size(&self) -> (Vec3, f32) {
        let capsule =
            |height: f32, radius| (Vec3::Y * f32::max(height / 2.0 - radius, 0.0), radius);
        match self {
            Self::Sphere(own) => (Vec3::ZERO, own.get_radius()),
            Self::Circle(own) => (Vec3::ZERO, own.get_radius()),
            Self::Box(own) => (Vec3::from(own.get_size().to_array()) / 2.0, 0.0),
            Self::Rectangle(own) => (
                glam::Vec2::from(own.get_size().to_array()).extend(0.0) / 2.0,
                0.0,
            ),
            Self::Capsule3d(own) => capsule(own.get_height(), own.get_radius()),
            Self::Capsule2d(own) => capsule(own.get_height(), own.get_radius()),
        }
    }

    /// Returns the global shape of a node that is in the tree, or `None` at a scale of zero.
    pub fn placed(&self, node: &PlacedNode) -> Option<Shape> {
        let ((half_size, radius), [x, y, z, center]) = (self.size(), columns(node)?);
        let scale = Vec3::new(x.length(), y.length(), z.length());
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

/// Returns the three axes and the origin of a node, with heights in z.
fn columns(node: &PlacedNode) -> Option<[Vec3; 4]> {
    Some(match node {
        PlacedNode::Spatial(node) => {
            let Transform3D { basis, origin } = direct::transform_3d(node)?;
            [basis.col_a(), basis.col_b(), basis.col_c(), origin]
                .map(|own| Vec3::new(own.x, own.z, own.y))
        }
        PlacedNode::Flat(node) => {
            let Transform2D { a, b, origin } = direct::transform_2d(node)?;
            let [x, y, origin] = [a, b, origin].map(|own| Vec3::new(own.x, own.y, 0.0));
            [x, y, Vec3::Z, origin]
        }
    })
}
