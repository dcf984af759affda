//! Moves the slots of a formation out of walls and apart from each other, and chooses its anchors.

use fearless_simd::Level;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::post::Post;
use crate::crowd::World;
use crate::crowd::ground::footprint::Footprint;
use crate::crowd::ground::maps::GroundMaps;
use crate::grid::block;

/// Two slots overlap if they are nearer than this many radii.
const LEAST_SPACING: f32 = 1.9;
/// A slot that has to move keeps this many radii from the others.
const NEW_SPACING: f32 = 2.1;
/// The search for room follows a spiral. Each point adds this angle, and covers this many square
/// radii.
const GOLDEN_ANGLE: f32 = 2.399_963;
const AREA_PER_POINT: f32 = 0.8;
/// The spiral around each spot tries this many points. The slots that then have no room share one
/// more spiral, with this many points for each slot of the formation.
const TRIES_PER_SPOT: usize = 400;
const TRIES_PER_SLOT: usize = 24;
/// A formation has at most this many anchors. Each serves the slots within this many radii.
const MOST_ANCHORS: usize = 8;
const ANCHOR_RADII: f32 = 150.0;

/// Finds ground for the slots of one formation.
pub struct SlotLayout<'a> {
    simd: Level,
    ground: Option<&'a GroundMaps>,
    footprint: Footprint,
    radius: f32,
    /// The position of one of the agents, on its sheet.
    start: Vec2,
}

/// The slots that have their place, on their sheets, in squares that are as wide as the spacing.
struct Taken {
    squares: FxHashMap<IVec2, SmallVec<[Vec2; 2]>>,
    side: f32,
}

impl Taken {
    fn square(&self, point: Vec2) -> IVec2 {
        (point / self.side)
            .floor()
            .as_ivec2()
            .clamp(IVec2::MIN / 2, IVec2::MAX / 2)
    }

    /// Adds `point`, unless another is nearer than `spacing`. Returns whether it was added.
    fn add(&mut self, point: Vec2, spacing: f32) -> bool {
        let square = self.square(point);
        let mut near = block(square - 1, IVec2::splat(3))
            .filter_map(|square| self.squares.get(&square))
            .flatten();
        let has_room = near.all(|other| other.distance_squared(point) >= spacing * spacing);
        if has_room {
            self.squares.entry(square).or_default().push(point);
        }
        has_room
    }
}

impl World {
    /// Returns a layout in which the agent at `place` fits.
    pub(super) fn slot_layout(&self, place: usize) -> SlotLayout<'_> {
        SlotLayout {
            simd: self.simd.0,
            ground: self.ground.as_ref(),
            footprint: self.footprint_at(place),
            radius: self.kind_at(place).radius,
            start: self.world_view().agent(place).on_sheet(),
        }
    }
}

impl SlotLayout<'_> {
    /// Each anchor is the slot nearest to the middle of those that no earlier anchor serves.
    pub fn anchors(&self, slots: &[Post]) -> Vec<Post> {
        let (mut left, mut anchors) = (slots.to_vec(), Vec::new());
        while anchors.len() < MOST_ANCHORS {
            let middle = left
                .iter()
                .map(|slot| slot.point / left.len() as f32)
                .sum::<Vec2>();
            let Some(&anchor) = left.iter().min_by(|a, b| {
                a.point
                    .distance_squared(middle)
                    .total_cmp(&b.point.distance_squared(middle))
            }) else {
                break;
            };
            left.retain(|slot| !self.serves(&anchor, slot));
            anchors.push(anchor);
        }
        anchors
    }

    /// Returns whether an agent gets from `anchor` to `slot` by a short walk in a straight line.
    pub fn serves(&self, anchor: &Post, slot: &Post) -> bool {
        let is_open = |ground: &GroundMaps| {
            let [own, other] = [anchor, slot].map(|post| ground.sheet_at(post.point, post.height));
            let [from, to] = [anchor, slot].map(|post| ground.on_sheet(post.point, own));
            ground.owner_at(slot.point, own) == ground.owner_at(slot.point, other)
                && ground.map(self.footprint).wall_between(from, to).is_none()
        };
        anchor.point.distance(slot.point) <= self.radius * ANCHOR_RADII
            && self.ground.is_none_or(is_open)
    }

    /// Moves each slot that is in a wall, is sealed off or overlaps an earlier one to the nearest
    /// room.
    pub fn space_out(&self, slots: &mut [Post]) {
        let area = self.area_to_stay_in(slots);
        let usable = |point: Vec2| {
            self.ground.map_or(Some(point), |ground| {
                let map = ground.map(self.footprint);
                let is_usable =
                    map.is_open(point) && (area.is_none() || self.area_at(point) == area);
                is_usable.then(|| map.clear_of_walls(self.simd, point, self.radius))
            })
        };
        let mut taken = Taken {
            squares: FxHashMap::default(),
            side: self.radius * NEW_SPACING,
        };
        let (most_tries, mut homeless) =
            (slots.len() * TRIES_PER_SLOT + TRIES_PER_SPOT, Vec::new());
        for slot in slots {
            let (point, shift) = self.on_sheet(slot);
            match usable(point).filter(|&point| taken.add(point, self.radius * LEAST_SPACING)) {
                Some(free) => slot.point += free - point,
                None => homeless.push((slot, point, shift)),
            }
        }
        // Slots on one spot continue the same spiral, so that the work does not grow with their
        // square.
        let (mut spirals, mut last_resorts) = (FxHashMap::default(), FxHashMap::default());
        for (slot, point, shift) in homeless {
            let nearest = self
                .ground
                .and_then(|ground| ground.map(self.footprint).nearest_open_point(point))
                .unwrap_or(point);
            let own = spirals
                .entry(taken.square(nearest))
                .or_insert((nearest, 0..TRIES_PER_SPOT));
            let of_sheet = last_resorts
                .entry(shift.to_array().map(f32::to_bits))
                .or_insert((nearest, 0..most_tries));
            let mut points = [own, of_sheet]
                .into_iter()
                .flat_map(|(center, tries)| tries.map(|index| *center + self.spiral(index)))
                .filter_map(usable);
            slot.point = points
                .find(|&point| taken.add(point, self.radius * NEW_SPACING))
                .unwrap_or(nearest)
                - shift;
        }
    }

    fn spiral(&self, index: usize) -> Vec2 {
        let (sine, cosine) = libm::sincosf(index as f32 * GOLDEN_ANGLE);
        Vec2::new(cosine, sine)
            * self.radius
            * (index as f32 * AREA_PER_POINT / std::f32::consts::PI).sqrt()
    }

    /// Returns a slot's position on its sheet, and the offset to that sheet.
    fn on_sheet(&self, slot: &Post) -> (Vec2, Vec2) {
        self.ground.map_or((slot.point, Vec2::ZERO), |ground| {
            let sheet = ground.sheet_at(slot.point, slot.height);
            (ground.on_sheet(slot.point, sheet), ground.shift(sheet))
        })
    }

    fn area_at(&self, point: Vec2) -> Option<u32> {
        self.ground?.map(self.footprint.planning()).area_at(point)
    }

    /// Returns the agents' area, if most slots are in it and no link may lead to another.
    fn area_to_stay_in(&self, slots: &[Post]) -> Option<u32> {
        let area = self.area_at(self.start).filter(|_| {
            self.ground
                .is_some_and(|ground| ground.map(self.footprint).links.is_empty())
        })?;
        let areas = slots
            .iter()
            .filter_map(|slot| self.area_at(self.on_sheet(slot).0));
        (areas
            .map(|own| if own == area { 1 } else { -1 })
            .sum::<i32>()
            > 0)
        .then_some(area)
    }
}
