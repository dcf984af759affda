//! MazeGenerator and RoadGenerator: two sets of declarations round one lifecycle.

mod editor;
mod level;
mod level_piece;
mod lifecycle;
mod look;
mod maze_generator;
mod output;
mod road_generator;
mod stage;

use godot::prelude::*;

use crate::support::check::Member;

/// A ring road or an outer wall round one tile.
const SHORTEST_SIDE: i32 = 3;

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
