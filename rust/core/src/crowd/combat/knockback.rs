//! Throwing agents and corpses.

use glam::Vec2;

use super::corpses::{Corpse, LONGEST_FALL};
use crate::crowd::bodies::Bodies;
use crate::crowd::broadphase::Broadphase;
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::{Crowd, CrowdId};

/// The rate at which a throw slows. One at `v` units a second covers `v / DRAG` units in all.
const DRAG: f32 = 5.0;
/// Below this speed, in radii a second, the rest of a throw is too short to see and is made at once.
const SLOWEST: f32 = 0.1;
/// From the local origin.
const FARTHEST_THROW: f32 = MAX_DISTANCE;

/// Moves the thrown agents of a crowd, and adds that to the record of the step's motion.
pub fn fly(
    (id, crowd): (CrowdId, &mut Crowd),
    bodies: &mut Bodies,
    index: &Broadphase,
    ground: Option<&GroundMaps>,
    seconds: f32,
) {
    let mut knockbacks = std::mem::take(&mut crowd.knockbacks);
    knockbacks.retain(|&entry, velocity| {
        let place = index.place_of(id, entry);
        let walls = ground
            .map(|ground| ground.map(crowd.footprint(crowd.squads.list[bodies.squad(place)].key)));
        let Circle {
            center: from,
            radius,
        } = bodies.outline(place);
        let to = glide(from, velocity, radius, seconds, walls);
        bodies.set_position(place, to);
        bodies.edit(place, |body| {
            body.moved_x += to.x - from.x;
            body.moved_y += to.y - from.y;
        });
        *velocity != Vec2::ZERO
    });
    crowd.knockbacks = knockbacks;
}

pub fn age_corpses(corpses: &mut Vec<Corpse>, walls: Option<&WallMap>, seconds: f32) {
    corpses.retain_mut(|corpse| {
        let to = glide(
            corpse.position,
            &mut corpse.velocity,
            corpse.radius,
            seconds,
            walls,
        );
        (corpse.moved, corpse.position) = (to - corpse.position, to);
        corpse.age += seconds;
        corpse.age < LONGEST_FALL + corpse.lying_time
    });
}

/// Where a thrown body is after `seconds`. Its velocity falls, to zero once the throw is over.
fn glide(
    from: Vec2,
    velocity: &mut Vec2,
    radius: f32,
    seconds: f32,
    walls: Option<&WallMap>,
) -> Vec2 {
    if *velocity == Vec2::ZERO {
        return from;
    }
    let motion = if velocity.length() < SLOWEST * radius {
        std::mem::take(velocity) / DRAG
    } else {
        *velocity /= 1.0 + DRAG * seconds;
        *velocity * seconds
    };
    let to = (from + motion).clamp(Vec2::splat(-FARTHEST_THROW), Vec2::splat(FARTHEST_THROW));
    let Some(walls) = walls else {
        return to;
    };
    let mut end = to;
    if let Some(share) = walls.wall_between(from, to) {
        *velocity = Vec2::ZERO;
        let (direction, length) = (to - from).normalize_and_length();
        end = from + direction * (length * share - radius).max(0.0);
    }
    // Rounding may still put the end of a line that grazes a wall inside it.
    if walls.is_open(end) { end } else { from }
}
