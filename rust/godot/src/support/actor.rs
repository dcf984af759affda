//! A node that has a place, in 2D or 3D.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use godot::prelude::*;

use super::direct::{self, Handle};
use super::space::{Frame, Point};

/// Casting a node takes about as long as a whole update, so it is done once and kept. The node
/// may be freed at any time.
#[derive(Clone, Copy)]
pub enum Actor {
    Flat(Handle<Node2D>),
    Spatial(Handle<Node3D>),
}

impl Actor {
    /// `None` unless `node` is a Node2D or Node3D.
    pub fn of(node: Gd<Node>) -> Option<Self> {
        match node.try_cast() {
            Ok(node) => Some(Self::Spatial(Handle::of(&node))),
            Err(node) => Some(Self::Flat(Handle::of(&node.try_cast().ok()?))),
        }
    }

    pub fn id(self) -> InstanceId {
        match self {
            Self::Flat(node) => node.id(),
            Self::Spatial(node) => node.id(),
        }
    }

    pub fn is_in_tree(self) -> bool {
        let answer = match self {
            Self::Flat(node) => direct::is_inside_tree(node),
            Self::Spatial(node) => direct::is_inside_tree(node),
        };
        answer == Some(true)
    }

    /// Outside the tree it is relative to the node's parent.
    pub fn frame(self) -> Option<Frame> {
        match self {
            Self::Flat(node) => direct::transform_2d(node).map(Frame::from),
            Self::Spatial(node) => outermost_transform(node).map(Frame::from),
        }
    }

    pub fn node(self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.id()).ok()
    }

    /// On the plane. The node must not be outside the tree.
    pub fn position(self) -> Option<Vec2> {
        match self {
            Self::Flat(node) => direct::position_2d(node).map(Point::to_plane),
            Self::Spatial(node) => direct::position_3d(node).map(Point::to_plane),
        }
    }

    pub fn height(self) -> f32 {
        match self {
            Self::Flat(_) => 0.0,
            Self::Spatial(node) => direct::position_3d(node).unwrap_or_default().y,
        }
    }

    pub fn set_position(self, point: Vec2) {
        let height = self.height();
        match self {
            Self::Flat(node) => direct::set_position_2d(node, &Point::from_plane(point, height)),
            Self::Spatial(node) => direct::set_position_3d(node, &Point::from_plane(point, height)),
        };
    }

    /// The global rotation about the axis that stands on the plane.
    pub fn rotation(self) -> f32 {
        match self {
            Self::Flat(node) => direct::rotation_2d(node).unwrap_or_default() as f32,
            Self::Spatial(node) => direct::rotation_3d(node).unwrap_or_default().y,
        }
    }

    /// The rotation at which the node's front, +X in 2D and -Z in 3D, points along `heading`.
    pub fn rotation_toward(self, heading: Vec2) -> f32 {
        match self {
            Self::Flat(_) => heading.to_angle(),
            Self::Spatial(_) => -heading.to_angle() - FRAC_PI_2,
        }
    }

    pub fn set_rotation(self, angle: f32) {
        match self {
            Self::Flat(node) => direct::set_rotation_2d(node, &angle.into()),
            Self::Spatial(node) => direct::rotation_3d(node).and_then(|tilt| {
                direct::set_rotation_3d(node, &Vector3::new(tilt.x, angle, tilt.z))
            }),
        };
    }
}

/// The global transform or, outside the tree where asking for that is an error, the local one.
pub fn outermost_transform<T: Inherits<Node3D> + Inherits<Node>>(
    node: Handle<T>,
) -> Option<Transform3D> {
    match direct::is_inside_tree(node)? {
        true => direct::transform_3d(node),
        false => direct::local_transform_3d(node),
    }
}
