//! Measures a piece so that it can be fitted to its tile.

use glam::{Affine2, Vec2};
use godot::classes::{GeometryInstance3D, Polygon2D, Sprite2D};
use godot::prelude::*;

use crate::support::space::{Frame, Point};

/// Returns the centre and the width of what `root` shows, seen from above, in the space of its
/// parent.
pub fn measure(root: &Gd<Node>) -> Option<(Vec2, f32)> {
    let mut points = Vec::new();
    collect(root, Affine2::IDENTITY, Transform3D::IDENTITY, &mut points);
    let (low, high) = (
        points.iter().copied().reduce(Vec2::min)?,
        points.into_iter().reduce(Vec2::max)?,
    );
    Some((low.midpoint(high), (high - low).max_element())).filter(|(_, width)| width.is_normal())
}

fn collect(node: &Gd<Node>, mut flat: Affine2, mut spatial: Transform3D, points: &mut Vec<Vec2>) {
    match_class! { node.clone(),
        node @ Node2D => flat *= Frame::from(node.get_transform()).to_plane,
        node @ Node3D => spatial = spatial * node.get_transform(),
        _ => {}
    }
    let place = |point: Vector2| flat.transform_point2(point.to_plane());
    match_class! { node.clone(),
        mesh @ GeometryInstance3D => {
            let bounds = spatial * mesh.get_aabb();
            points.extend([bounds.position, bounds.end()].map(Point::to_plane));
        },
        sprite @ Sprite2D => {
            let rect = sprite.get_rect();
            points.extend([rect.position, rect.end()].map(place));
        },
        shape @ Polygon2D => {
            let (polygon, offset) = (shape.get_polygon(), shape.get_offset());
            points.extend(polygon.as_slice().iter().map(|&point| place(point + offset)));
        },
        _ => {}
    }
    (node.get_children().iter_shared()).for_each(|child| collect(&child, flat, spatial, points));
}
