//! A node that has a place, in 2D or 3D.

use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use godot::prelude::*;

use super::space::{Frame, Point};

/// Casting a node takes several times as long as a whole update, so it is done once and kept.
#[derive(Clone)]
pub enum Actor {
    Flat(Gd<Node2D>),
    Spatial(Gd<Node3D>),
}

impl Actor {
    /// `None` unless `node` is a Node2D or Node3D.
    pub fn of(node: Gd<Node>) -> Option<Self> {
        match node.try_cast() {
            Ok(node) => Some(Self::Spatial(node)),
            Err(node) => node.try_cast().ok().map(Self::Flat),
        }
    }

    pub fn id(&self) -> InstanceId {
        match self {
            Self::Flat(node) => node.instance_id_unchecked(),
            Self::Spatial(node) => node.instance_id_unchecked(),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.id().lookup_validity()
    }

    pub fn is_in_tree(&self) -> bool {
        self.is_alive()
            && match self {
                Self::Flat(node) => node.is_inside_tree(),
                Self::Spatial(node) => node.is_inside_tree(),
            }
    }

    /// Outside the tree it is relative to the node's parent.
    pub fn frame(&self) -> Frame {
        match self {
            Self::Flat(node) => node.get_global_transform().into(),
            Self::Spatial(node) if node.is_inside_tree() => node.get_global_transform().into(),
            Self::Spatial(node) => node.get_transform().into(),
        }
    }

    /// `None` once the node is freed.
    pub fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.id()).ok()
    }

    /// On the plane. The node must be in the tree.
    pub fn position(&self) -> Vec2 {
        match self {
            Self::Flat(node) => node.get_global_position().to_plane(),
            Self::Spatial(node) => node.get_global_position().to_plane(),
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
