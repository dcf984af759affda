//! Moves the agents and corpses that have been knocked back.

use glam::Vec2;

use super::corpses::Corpse;
use crate::crowd::ballistics::flight::{Flight, GROUND_DRAG};
use crate::crowd::ballistics::landing::sheet_to_stand_on;
use crate::crowd::ballistics::space::Space;
use crate::crowd::bodies::Bodies;
use crate::crowd::broadphase::Broadphase;
use crate::crowd::error::MAX_CORPSE_TIME;
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::maps::{GroundMaps, OUTSIDE};
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::{Crowd, CrowdId};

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
    let settings = &crowd.settings;
    crowd.corpses.step(crowd.clock.seconds, |corpse| {
        let from = corpse.position;
        if corpse.is_falling {
            let kind = settings
                .kinds
                .get(usize::from(corpse.kind))
                .unwrap_or(&settings.kinds[0]);
            drop_corpse(corpse, Space::new(ground, settings, kind), seconds);
        } else if let Some(altitude) = &mut corpse.altitude {
            altitude.rose = 0.0;
        } else if corpse.velocity != Vec2::ZERO {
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

/// A corpse that lands on something other than a floor keeps its altitude, and stays there.
fn drop_corpse(corpse: &mut Corpse, space: Space, seconds: f32) {
    let altitude = corpse.altitude.get_or_insert_default();
    altitude.rose = 0.0;
    let mut flight = Flight {
        position: &mut corpse.position,
        velocity: &mut corpse.velocity,
        altitude,
        radius: corpse.radius,
    };
    let has_landed = flight.advance(space, seconds).is_some();
    if !has_landed && altitude.height > space.bottom() {
        // It must not fade in the air.
        corpse.lying_time = (corpse.lying_time + seconds).min(MAX_CORPSE_TIME);
        return;
    }
    corpse.is_falling = false;
    match sheet_to_stand_on(space, Footprint::SIGHT, corpse.position, altitude.height) {
        Some(sheet) => (corpse.sheet, corpse.altitude) = (sheet, None),
        None => corpse.velocity = Vec2::ZERO,
    }
    if !has_landed {
        corpse.lying_time = 0.0;
    }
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
        std::mem::take(velocity) / GROUND_DRAG
    } else {
        *velocity /= 1.0 + GROUND_DRAG * seconds;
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
