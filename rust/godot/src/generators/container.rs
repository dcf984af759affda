//! The internal child that holds the nodes which a generator shows. Its units are the grid's cells.
//!
//! It has no owner, so it is never saved. It is found by name, so a hot reload cannot lose it.

use godot::classes::CanvasItem;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::prelude::*;

use crate::support::space::{Frame, Point};

const NAME: &str = "_Level";

/// Returns the closest ancestor that is a Node2D or Node3D.
pub fn spatial_ancestor(node: &Gd<Node>) -> Option<Gd<Node>> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
        .find(|node| node.is_class("Node3D") || node.is_class("Node2D"))
}

pub fn is_2d(generator: &Gd<Node>) -> bool {
    spatial_ancestor(generator).is_some_and(|ancestor| ancestor.is_class("Node2D"))
}

pub fn create(is_2d: bool) -> Gd<Node> {
    let mut container: Gd<Node> = if is_2d {
        let mut container = Node2D::new_alloc();
        // Under a plain Node it would be drawn after all of its ancestors' other children.
        container.set_z_index(-1);
        container.upcast()
    } else {
        Node3D::new_alloc().upcast()
    };
    container.set_name(NAME);
    container.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    container
}

pub fn find(generator: &Gd<Node>) -> Option<Gd<Node>> {
    generator.get_node_or_null(NAME)
}

pub fn attach(generator: &mut Gd<Node>, container: &Gd<Node>) {
    let adding = generator.add_child_ex(container);
    adding.internal(InternalMode::FRONT).done();
}

/// Removes the container. With `has_scripts`, the user's code may be running inside it, so it is
/// freed later.
pub fn remove(generator: &mut Gd<Node>, has_scripts: bool) {
    let Some(mut container) = find(generator) else {
        return;
    };
    generator.remove_child(&container);
    if has_scripts {
        container.queue_free();
    } else {
        container.free();
    }
}

/// Aligns the container with `frame`, and hides it when the generator's ancestors are hidden. The
/// generator is a plain Node, which passes on neither its parent's transform nor its visibility.
pub fn align(generator: &Gd<Node>, container: &Gd<Node>, frame: Frame) {
    if !frame.to_plane.inverse().is_finite() {
        return;
    }
    let ancestor = spatial_ancestor(generator).filter(|ancestor| ancestor.is_inside_tree());
    let is_visible = ancestor.is_none_or(|ancestor| match ancestor.try_cast::<Node3D>() {
        Ok(ancestor) => ancestor.is_visible_in_tree(),
        Err(ancestor) => ancestor.cast::<CanvasItem>().is_visible_in_tree(),
    });
    let [x, y, origin] = frame.to_plane.to_cols_array_2d().map(glam::Vec2::from);
    if let Ok(mut container) = container.clone().try_cast::<Node3D>() {
        let up = Vector3::UP * x.length().min(y.length());
        let [x, z] = [x, y].map(|axis| Point::from_plane(axis, 0.0));
        let transform = Transform3D::from_cols(x, up, z, Point::from_plane(origin, frame.height));
        // Setting it moves every collision shape, even when nothing has changed.
        if container.get_transform() != transform {
            container.set_transform(transform);
        }
        container.set_visible(is_visible);
    } else if let Ok(mut container) = container.clone().try_cast::<Node2D>() {
        let [x, y, origin] = [x, y, origin].map(|axis| Point::from_plane(axis, 0.0));
        let transform = Transform2D::from_cols(x, y, origin);
        if container.get_transform() != transform {
            container.set_transform(transform);
        }
        container.set_visible(is_visible);
    }
}
