//! A node that has a place, in 2D or 3D.

use glam::Vec2;
use godot::prelude::*;

use super::direct;
use super::space::{Frame, Point};

/// A shorter axis cannot be inverted to any use. Node2D keeps a scale of zero at a tenth of this.
pub const SHORTEST_AXIS: f32 = 1e-4;

/// Casting a node takes as long as several calls, so it is done once and kept. The node may be
/// freed at any time, and every method allows for that.
pub enum PlacedNode {
    Flat(Gd<Node2D>),
    Spatial(Gd<Node3D>),
}

impl PlacedNode {
    /// `None` unless `node` is a Node2D or Node3D.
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

    /// A copy, unless the node has been freed.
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

    /// Its World2D or World3D. The node must not be outside the tree.
    pub fn space(&self) -> Option<InstanceId> {
        Some(match self.alive()? {
            Self::Flat(node) => node.get_viewport()?.find_world_2d()?.instance_id(),
            Self::Spatial(node) => node.get_viewport()?.find_world_3d()?.instance_id(),
        })
    }

    /// Outside the tree it is relative to the node's parent.
    pub fn frame(&self) -> Option<Frame> {
        self.frame_above(0.0)
    }

    /// The frame of the plane that lies `height` up the node's own Y, in 3D.
    pub fn frame_above(&self, height: f32) -> Option<Frame> {
        Some(match self {
            Self::Flat(node) => direct::transform_2d(node)?.into(),
            Self::Spatial(node) => {
                (outermost_transform(node)?.translated_local(Vector3::UP * height)).into()
            }
        })
    }

    /// On the plane. The node must not be outside the tree.
    pub fn position(&self) -> Option<Vec2> {
        Some(self.position_and_size()?.0)
    }

    /// Like `position`, but `None` while a parent at scale zero leaves it no place to move to.
    pub fn movable_position(&self) -> Option<Vec2> {
        let (position, has_size) = self.position_and_size()?;
        let parent = || Self::of(self.node()?.get_parent()?);
        (has_size || parent().is_none_or(|parent| parent.has_size())).then_some(position)
    }

    /// Whether its global scale is not zero on any axis, so that it has a rotation.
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

    /// With no `height`, a 3D node keeps its own.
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

    /// The angle on the plane of its front, +X in 2D and -Z in 3D, were it rotated `offset` less.
    pub fn front(&self, offset: f32) -> f32 {
        match self {
            Self::Flat(node) => direct::transform_2d(node).unwrap_or_default().rotation() - offset,
            Self::Spatial(node) => {
                let basis = direct::transform_3d(node).unwrap_or_default().basis;
                // Godot takes a mirrored basis for a rotation with a negative scale.
                offset + (basis.col_c().to_plane() * -basis.determinant().signum()).to_angle()
            }
        }
    }

    /// Turns it by an angle on the plane.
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

/// The frame of a Node2D or Node3D. Outside the tree it is relative to the node's parent.
pub fn frame_of(node: &Gd<Node>) -> Option<Frame> {
    PlacedNode::of(node.clone())?.frame()
}

/// The global transform or, outside the tree where asking for that is an error, the local one.
pub fn outermost_transform<T: Inherits<Node3D> + Inherits<Node>>(
    node: &Gd<T>,
) -> Option<Transform3D> {
    match direct::is_inside_tree(node)? {
        true => direct::transform_3d(node),
        false => Some(node.clone().upcast::<Node3D>().get_transform()),
    }
}
