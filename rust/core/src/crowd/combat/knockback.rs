//! Moves the agents and corpses that have been knocked back.

use glam::Vec2;

use crate::crowd::bodies::Bodies;
use crate::crowd::broadphase::Broadphase;
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::ground::maps::{GroundMaps, OUTSIDE};
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::{Crowd, CrowdId};

/// The rate at which knockback slows down. A body that starts at `v` units a second covers `v /
/// DRAG` units in all.
const DRAG: f32 = 5.0;
/// Below this speed, in radii a second, the remaining motion is too small to see and is applied at
/// once.
const SLOWEST: f32 = 0.1;

/// Moves the agents of a crowd by their knockback, and adds that to their motion in this step.
pub fn apply_knockback(
    id: CrowdId,
    crowd: &mut Crowd,
    bodies: &mut Bodies,
    index: &Broadphase,
    ground: Option<&GroundMaps>,
    seconds: f32,
) {
    let mut knockbacks = std::mem::take(&mut crowd.knockbacks);
    knockbacks.retain(|&entry, velocity| {
        let place = index.place_of(id, entry);
        let key = crowd.squads.list[bodies.squad(place)].key;
        let sheet = bodies.sheet(place);
        let walls = ground
            .filter(|_| sheet != OUTSIDE)
            .map(|ground| (ground.map(crowd.footprint(key)), ground.shift(sheet)));
        let from = bodies.position(place);
        let to = glide(from, velocity, bodies.radius(place), seconds, walls);
        bodies.set_position(place, to);
        bodies.edit(place, |body| {
            body.moved_x += to.x - from.x;
            body.moved_y += to.y - from.y;
        });
        *velocity != Vec2::ZERO
    });
    crowd.knockbacks = knockbacks;
}

/// Moves the corpses of a crowd by their knockback, after a step of `seconds`.
pub fn move_corpses(crowd: &mut Crowd, ground: Option<&GroundMaps>, seconds: f32) {
    crowd.corpses.step(crowd.clock.seconds, |corpse| {
        let from = corpse.position;
        if corpse.velocity != Vec2::ZERO {
            let ground = ground.filter(|_| corpse.sheet != OUTSIDE);
            let walls = ground.map(|ground| (ground.sight(), ground.shift(corpse.sheet)));
            corpse.position = glide(from, &mut corpse.velocity, corpse.radius, seconds, walls);
            corpse.sheet = ground.map_or(corpse.sheet, |ground| {
                ground.owner_at(corpse.position, corpse.sheet)
            });
        }
        corpse.moved = corpse.position - from;
    });
}

/// Returns where a body is after `seconds` of knockback, and reduces its velocity. The velocity
/// becomes zero when the knockback has run out or the body hits a wall. `walls` has the offset to the
/// body's sheet beside the map.
fn glide(
    from: Vec2,
    velocity: &mut Vec2,
    radius: f32,
    seconds: f32,
    walls: Option<(&WallMap, Vec2)>,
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
    let to = (from + motion).clamp(Vec2::splat(-MAX_DISTANCE), Vec2::splat(MAX_DISTANCE));
    let Some((walls, shift)) = walls else {
        return to;
    };
    let mut end = to;
    if let Some(share) = walls.wall_between(from + shift, to + shift) {
        *velocity = Vec2::ZERO;
        let (direction, length) = (to - from).normalize_and_length();
        end = from + direction * (length * share - radius).max(0.0);
    }
    // Rounding may still put the end of a line that grazes a wall inside it.
    if walls.is_open(end + shift) {
        end
    } else {
        from
    }
}
