//! The internal child that holds whatever a generator shows. Its units are the grid's cells.
//!
//! It has no owner, so it is never saved, and it is found by name, so a hot reload cannot lose it.

use godot::classes::CanvasItem;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::prelude::*;

use crate::support::space::{Frame, Point};

const NAME: &str = "_Level";

/// The closest ancestor that has a place in the world.
pub fn spatial_ancestor(node: &Gd<Node>) -> Option<Gd<Node>> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
        .find(|node| node.is_class("Node3D") || node.is_class("Node2D"))
}

pub fn is_2d(generator: &Gd<Node>) -> bool {
    spatial_ancestor(generator).is_some_and(|ancestor| ancestor.is_class("Node2D"))
}

pub fn create(is_2d: bool) -> Gd<Node> {
    let mut stage: Gd<Node> = if is_2d {
        let mut stage = Node2D::new_alloc();
        // Under a plain Node it would be drawn after all of its ancestors' other children.
        stage.set_z_index(-1);
        stage.upcast()
    } else {
        Node3D::new_alloc().upcast()
    };
    stage.set_name(NAME);
    stage.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    stage
}

pub fn find(generator: &Gd<Node>) -> Option<Gd<Node>> {
    generator.get_node_or_null(NAME)
}

pub fn attach(generator: &mut Gd<Node>, stage: &Gd<Node>) {
    let adding = generator.add_child_ex(stage);
    adding.internal(InternalMode::FRONT).done();
}

/// `has_scripts` says that the user's code may be running inside the stage.
pub fn remove(generator: &mut Gd<Node>, has_scripts: bool) {
    let Some(mut stage) = find(generator) else {
        return;
    };
    generator.remove_child(&stage);
    if has_scripts {
        stage.queue_free();
    } else {
        stage.free();
    }
}

/// Lays the stage on `frame`, and hides it with the generator's ancestors. A plain Node passes on
/// neither to its children.
pub fn align(generator: &Gd<Node>, stage: &Gd<Node>, frame: Frame) {
    if !frame.to_plane.inverse().is_finite() {
        return;
    }
    let ancestor = spatial_ancestor(generator).filter(|ancestor| ancestor.is_inside_tree());
    let is_visible = ancestor.is_none_or(|ancestor| match ancestor.try_cast::<Node3D>() {
        Ok(ancestor) => ancestor.is_visible_in_tree(),
        Err(ancestor) => ancestor.cast::<CanvasItem>().is_visible_in_tree(),
    });
    let [x, y, origin] = frame.to_plane.to_cols_array_2d().map(glam::Vec2::from);
    if let Ok(mut stage) = stage.clone().try_cast::<Node3D>() {
        let up = Vector3::UP * x.length().min(y.length());
        let [x, z] = [x, y].map(|axis| Point::from_plane(axis, 0.0));
        let transform = Transform3D::from_cols(x, up, z, Point::from_plane(origin, frame.height));
        // Setting it moves every collision shape, even when nothing has changed.
        if stage.get_transform() != transform {
            stage.set_transform(transform);
        }
        stage.set_visible(is_visible);
    } else if let Ok(mut stage) = stage.clone().try_cast::<Node2D>() {
        let [x, y, origin] = [x, y, origin].map(|axis| Point::from_plane(axis, 0.0));
        let transform = Transform2D::from_cols(x, y, origin);
        if stage.get_transform() != transform {
            stage.set_transform(transform);
        }
        stage.set_visible(is_visible);
    }
}
