//! MazeGenerator and RoadGenerator. Each declares its own properties, and both share one lifecycle.

mod class;
mod container;
mod editor;
mod level;
mod level_piece;
mod lifecycle;
mod look;
mod maze_generator;
mod output;
mod road_generator;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::threads::postpone_to_main_thread;
use class::Generator;

/// The smallest level is one tile inside a ring road or an outer wall.
const SHORTEST_SIDE: i32 = 3;

fn notify<T: Generator>(generator: &mut T, what: NodeNotification) {
    let react: fn(&mut Gd<T>) = match what {
        _ if postpone_to_main_thread(generator, what) => return,
        // Every node of a scene enters the tree before any is ready, so all siblings see the level
        // in `_ready`, whatever their order.
        NodeNotification::ENTER_TREE => lifecycle::enter_tree,
        NodeNotification::READY => lifecycle::follow_scene,
        NodeNotification::INTERNAL_PROCESS if in_editor() => editor::process,
        NodeNotification::INTERNAL_PROCESS => lifecycle::follow_scene,
        _ => return,
    };
    let mut this = generator.to_gd();
    let _reentrant = generator.base_mut();
    react(&mut this);
}

fn checked_size(member: Member, size: Vector2i, longest: i32) -> Option<Vector2i> {
    let sides = SHORTEST_SIDE..=longest;
    if sides.contains(&size.x) && sides.contains(&size.y) {
        return Some(size);
    }
    member.error(format_args!(
        "{size} must be from {SHORTEST_SIDE} to {longest} on each side"
    ));
    None
}

/// Sets a property to a value that has passed its check.
fn assign<T>(property: &mut T, checked: Option<T>) {
    if let Some(value) = checked {
        *property = value;
    }
}
