//! A common interface to the transform of a Node2D or Node3D.

use glam::Vec2;
use godot::prelude::*;

use super::direct;
use super::space::{Frame, Point};

/// A shorter axis cannot be inverted usefully. Node2D stores a scale of zero as a tenth of this.
pub const SHORTEST_AXIS: f32 = 1e-4;

/// A node that has been cast to Node2D or Node3D. The cast is kept because it costs as much as
/// several calls. The node may be freed at any time, and every method allows for that.
pub enum PlacedNode {
    Flat(Gd<Node2D>),
    Spatial(Gd<Node3D>),
}

impl PlacedNode {
    /// Returns `None` unless `node` is a Node2D or Node3D.
    pub fn of(node: Gd<Node>) -> Option<Self> {
        match node.try_cast() {
            Ok(node) => Some(Self::Spatial(node)),
            Err(node) => Some(Self::Flat(node.try_cast().ok()?)),
        }
    }

    pub fn id(&self) -> InstanceId {
        match self {
            Self::Flat(node) => node.instance_id_unchecked(),
            Self::Spatial(node) => node.instance_id_unchecked(),
        }
    }

    /// Returns a copy, unless the node has been freed.
    pub fn alive(&self) -> Option<Self> {
        self.id().lookup_validity().then(|| match self {
            Self::Flat(node) => Self::Flat(node.clone()),
            Self::Spatial(node) => Self::Spatial(node.clone()),
        })
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        Some(match self.alive()? {
            Self::Flat(node) => node.upcast(),
            Self::Spatial(node) => node.upcast(),
        })
    }

    pub fn is_in_tree(&self) -> bool {
        let answer = match self {
            Self::Flat(node) => direct::is_inside_tree(node),
            Self::Spatial(node) => direct::is_inside_tree(node),
        };
        answer == Some(true)
    }

    /// Returns the id of the node's World2D or World3D. The node must not be outside the tree.
    pub fn space(&self) -> Option<InstanceId> {
        Some(match self.alive()? {
            Self::Flat(node) => node.get_viewport()?.find_world_2d()?.instance_id(),
            Self::Spatial(node) => node.get_viewport()?.find_world_3d()?.instance_id(),
        })
    }

    /// Returns the node's frame. Outside the tree it is relative to the node's parent.
    pub fn frame(&self) -> Option<Frame> {
        self.frame_above(0.0)
    }

    /// Returns the frame of the plane that lies `height` along the node's own Y axis. In 2D,
    /// `height` is ignored.
    pub fn frame_above(&self, height: f32) -> Option<Frame> {
        Some(match self {
            Self::Flat(node) => direct::transform_2d(node)?.into(),
            Self::Spatial(node) => {
                (outermost_transform(node)?.translated_local(Vector3::UP * height)).into()
            }
        })
    }

    /// Returns the position on the plane. The node must not be outside the tree.
    pub fn position(&self) -> Option<Vec2> {
        Some(self.position_and_size()?.0)
    }

    /// Works like `position`, but returns `None` while the parent has a scale of zero, because the
    /// node cannot be moved then.
    pub fn movable_position(&self) -> Option<Vec2> {
        let (position, has_size) = self.position_and_size()?;
        let parent = || Self::of(self.node()?.get_parent()?);
        (has_size || parent().is_none_or(|parent| parent.has_size())).then_some(position)
    }

    /// Returns whether the global scale is non-zero on every axis, so that the rotation is defined.
    pub fn has_size(&self) -> bool {
        self.position_and_size()
            .is_some_and(|(_, has_size)| has_size)
    }

    pub fn height(&self) -> f32 {
        match self {
            Self::Flat(_) => 0.0,
            Self::Spatial(node) => outermost_transform(node).unwrap_or_default().origin.y,
        }
    }

    /// Moves the node. Without a `height`, a 3D node keeps its current height.
    pub fn set_position(&mut self, point: Vec2, height: Option<f32>) {
        match self {
            Self::Flat(node) if node.is_instance_valid() => {
                node.set_global_position(Point::from_plane(point, 0.0));
            }
            Self::Spatial(node) if let Some(now) = direct::transform_3d(node) => {
                node.set_global_position(Point::from_plane(point, height.unwrap_or(now.origin.y)));
            }
            _ => {}
        }
    }

    /// Returns the angle on the plane that the node would face if it were rotated `offset` less. A
    /// node faces +X in 2D and -Z in 3D.
    pub fn front(&self, offset: f32) -> f32 {
        match self {
            Self::Flat(node) => direct::transform_2d(node).unwrap_or_default().rotation() - offset,
            Self::Spatial(node) => {
                let basis = direct::transform_3d(node).unwrap_or_default().basis;
                // Godot treats a mirrored basis as a rotation with a negative scale.
                offset + (basis.col_c().to_plane() * -basis.determinant().signum()).to_angle()
            }
        }
    }

    /// Turns the node on the plane by `angle`, in radians.
    pub fn turn(&mut self, angle: f32) {
        match (self.is_in_tree(), self) {
            (false, _) => {}
            (true, Self::Flat(node)) => {
                let rotation = node.get_global_rotation();
                node.set_global_rotation(rotation + angle);
            }
            (true, Self::Spatial(node)) => {
                let rotation = node.get_global_rotation();
                node.set_global_rotation(rotation - Vector3::UP * angle);
            }
        }
    }

    fn position_and_size(&self) -> Option<(Vec2, bool)> {
        let is_long = |squared: f32| squared > SHORTEST_AXIS * SHORTEST_AXIS;
        Some(match self {
            Self::Flat(node) => {
                let Transform2D { a, b, origin } = direct::transform_2d(node)?;
                (
                    origin.to_plane(),
                    [a, b].map(Vector2::length_squared).into_iter().all(is_long),
                )
            }
            Self::Spatial(node) => {
                let Transform3D { basis, origin } = direct::transform_3d(node)?;
                let has_length = basis
                    .to_cols()
                    .map(Vector3::length_squared)
                    .into_iter()
                    .all(is_long);
                (origin.to_plane(), has_length && basis.determinant() != 0.0)
            }
        })
    }
}

/// Returns the frame of a Node2D or Node3D. Outside the tree it is relative to the node's parent.
pub fn frame_of(node: &Gd<Node>) -> Option<Frame> {
    PlacedNode::of(node.clone())?.frame()
}

/// Returns the global transform. Outside the tree, where asking for that is an error, it returns
/// the local transform.
pub fn outermost_transform<T: Inherits<Node3D> + Inherits<Node>>(
    node: &Gd<T>,
) -> Option<Transform3D> {
    match direct::is_inside_tree(node)? {
        true => direct::transform_3d(node),
        false => Some(node.clone().upcast::<Node3D>().get_transform()),
    }
}
