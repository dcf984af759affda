//! A node that draws instances, in 2D or in 3D.

use glam::{Affine3A, Vec3};
use godot::classes::{CanvasItem, GeometryInstance3D};
use godot::prelude::*;

use crate::support::placed_node::outermost_transform;
use crate::support::space::to_affine;

/// The cast is kept, because it costs as much as several calls.
#[derive(Clone)]
pub enum DrawingNode {
    Flat(Gd<CanvasItem>),
    Spatial(Gd<GeometryInstance3D>),
}

impl DrawingNode {
    pub fn of(node: &Gd<Node>) -> Self {
        match node.clone().try_cast() {
            Ok(item) => Self::Flat(item),
            Err(node) => Self::Spatial(node.cast()),
        }
    }

    pub fn upcast(&self) -> Gd<Node> {
        match self.clone() {
            Self::Flat(node) => node.upcast(),
            Self::Spatial(node) => node.upcast(),
        }
    }

    pub fn is_3d(&self) -> bool {
        matches!(self, Self::Spatial(_))
    }

    /// Returns the transform from global space to that of the node. In 2D, X and Z stand for x and y.
    pub fn placement(&self) -> Affine3A {
        match self {
            Self::Flat(item) => {
                let Transform2D { a, b, origin } = item.get_global_transform();
                let [x, z, origin] =
                    [a, b, origin].map(|column| Vec3::new(column.x, 0.0, column.y).into());
                Affine3A::from_cols(x, Vec3::Y.into(), z, origin).inverse()
            }
            Self::Spatial(node) => {
                to_affine(outermost_transform(node).unwrap_or_default()).inverse()
            }
        }
    }
}
