//! The node that a navigator moves or chases, in 2D or 3D.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use godot::prelude::*;

use crate::support::space::Point;

#[derive(Clone)]
pub enum Actor {
    Flat(Gd<Node2D>),
    Spatial(Gd<Node3D>),
}

impl Actor {
    /// `None` unless `node` is a Node2D or Node3D in the tree.
    pub fn of(node: Gd<Node>) -> Option<Self> {
        if !node.is_inside_tree() {
            return None;
        }
        match node.try_cast() {
            Ok(node) => Some(Self::Spatial(node)),
            Err(node) => node.try_cast().ok().map(Self::Flat),
        }
    }

    /// `None` once the node is freed.
    pub fn node(&self) -> Option<Gd<Node>> {
        match self {
            Self::Flat(node) => node.is_instance_valid().then(|| node.clone().upcast()),
            Self::Spatial(node) => node.is_instance_valid().then(|| node.clone().upcast()),
        }
    }

    /// On the plane. `None` once the node is freed.
    pub fn position(&self) -> Option<Vec2> {
        match self {
            Self::Flat(node) if node.is_instance_valid() => {
                Some(node.get_global_position().to_plane())
            }
            Self::Spatial(node) if node.is_instance_valid() => {
                Some(node.get_global_position().to_plane())
            }
            _ => None,
        }
    }

    pub fn height(&self) -> f32 {
        match self {
            Self::Flat(_) => 0.0,
            Self::Spatial(node) => node.get_global_position().y,
        }
    }

    pub fn set_position(&mut self, point: Vec2) {
        let height = self.height();
        match self {
            Self::Flat(node) => node.set_global_position(Point::from_plane(point, height)),
            Self::Spatial(node) => node.set_global_position(Point::from_plane(point, height)),
        }
    }

    /// The global rotation about the axis that stands on the plane.
    pub fn rotation(&self) -> f32 {
        match self {
            Self::Flat(node) => node.get_global_rotation(),
            Self::Spatial(node) => node.get_global_rotation().y,
        }
    }

    /// The rotation at which the node's front, +X in 2D and -Z in 3D, points along `heading`.
    pub fn rotation_toward(&self, heading: Vec2) -> f32 {
        match self {
            Self::Flat(_) => heading.to_angle(),
            Self::Spatial(_) => -heading.to_angle() - FRAC_PI_2,
        }
    }

    pub fn set_rotation(&mut self, angle: f32) {
        match self {
            Self::Flat(node) => node.set_global_rotation(angle),
            Self::Spatial(node) => {
                let tilt = node.get_global_rotation();
                node.set_global_rotation(Vector3::new(tilt.x, angle, tilt.z));
            }
        }
    }
}
