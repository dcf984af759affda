//! Stores the projectiles that lie still and ignore agents. They are sorted into squares, so that a
//! step looks only at those near a target, and drawing only at those in view.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::list::ProjectileList;
use super::projectile::Projectile;
use super::surroundings::gap_to;
use crate::crowd::bodies::frame::Reframing;
use crate::crowd::clock::TIME_TOLERANCE;
use crate::crowd::combat::targeting::AttackTarget;
use crate::crowd::error::MIN_RADIUS;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::kinds::weapon::ProjectileKind;
use crate::crowd::{CrowdId, World};

/// The side of a square is this many radii of the first pickup, or this many of its homing ranges.
const SIDE_IN_RADII: f32 = 128.0;
const SIDE_IN_RANGES: f32 = 4.0;

#[derive(Clone, Serialize, Deserialize)]
struct Square {
    /// The row comes first.
    key: [i32; 2],
    /// None of its pickups ends before this time.
    next_end: f64,
    list: ProjectileList,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pickups {
    /// These are sorted by key.
    squares: Vec<Square>,
    side: f32,
    count: usize,
    pub heights: [f32; 2],
    next_end: f64,
}

impl Pickups {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = Projectile> {
        self.squares.iter().flat_map(|square| square.list.iter())
    }

    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut ProjectileList> {
        self.squares.iter_mut().map(|square| &mut square.list)
    }

    pub fn runs(&self) -> impl Iterator<Item = (Bounds, &ProjectileList)> {
        self.squares.iter().map(|square| {
            let min = IVec2::new(square.key[1], square.key[0]).as_vec2() * self.side;
            (
                Bounds {
                    min,
                    max: min + self.side,
                },
                &square.list,
            )
        })
    }

    pub fn add(&mut self, pickup: Projectile, kind: &ProjectileKind) {
        if self.count == 0 {
            let side = (kind.radius.max(MIN_RADIUS) * SIDE_IN_RADII)
                .max(kind.homing_range * SIDE_IN_RANGES);
            *self = Self {
                side,
                heights: [pickup.position.z; 2],
                ..Self::default()
            };
        }
        self.heights = [
            self.heights[0].min(pickup.position.z),
            self.heights[1].max(pickup.position.z),
        ];
        self.insert(pickup);
    }

    fn insert(&mut self, pickup: Projectile) {
        let key = self.key_of(pickup.position.truncate());
        let index = self
            .squares
            .binary_search_by_key(&key, |square| square.key)
            .unwrap_or_else(|index| {
                self.squares.insert(
                    index,
                    Square {
                        key,
                        next_end: f64::INFINITY,
                        list: ProjectileList::default(),
                    },
                );
                index
            });
        let square = &mut self.squares[index];
        square.list.push(&pickup);
        square.next_end = square.next_end.min(pickup.ends_at);
        (self.count, self.next_end) = (self.count + 1, self.next_end.min(pickup.ends_at));
    }

    fn key_of(&self, point: Vec2) -> [i32; 2] {
        let square = (point / self.side).floor().as_ivec2();
        [square.y, square.x]
    }

    /// Moves the pickups in `area` that `is_taken` picks to the end of `taken`.
    fn take_in(
        &mut self,
        area: Bounds,
        is_taken: impl Fn(&Projectile) -> bool,
        taken: &mut ProjectileList,
    ) {
        let ([first, last], before) = (
            [area.min, area.max].map(|corner| self.key_of(corner)),
            taken.len(),
        );
        let start = self.squares.partition_point(|square| square.key < first);
        for square in self.squares[start..]
            .iter_mut()
            .take_while(|square| square.key <= last)
        {
            if (first[1]..=last[1]).contains(&square.key[1]) {
                square.list.take_if(&is_taken, taken);
            }
        }
        self.note_removed(taken.len() - before);
    }

    /// Moves the pickups whose time is over by `now` to the end of `taken`.
    fn take_expired(&mut self, now: f64, taken: &mut ProjectileList) {
        if now < self.next_end {
            return;
        }
        let before = taken.len();
        self.next_end = f64::INFINITY;
        for square in &mut self.squares {
            if square.next_end <= now {
                square.list.take_if(|pickup| pickup.ends_at <= now, taken);
                square.next_end =
                    (square.list.iter().map(|pickup| pickup.ends_at)).fold(f64::INFINITY, f64::min);
            }
            self.next_end = self.next_end.min(square.next_end);
        }
        self.note_removed(taken.len() - before);
    }

    fn note_removed(&mut self, count: usize) {
        if count > 0 {
            self.count -= count;
            self.squares.retain(|square| square.list.len() > 0);
        }
    }

    pub fn reframe(&mut self, change: &Reframing) {
        let old = std::mem::replace(
            self,
            Self {
                side: self.side,
                heights: self.heights,
                ..Self::default()
            },
        );
        for mut pickup in old.iter() {
            pickup.reframe(change);
            self.insert(pickup);
        }
    }

    pub fn is_consistent(&self) -> bool {
        self.count == self.iter().count()
            && (self.count == 0 || (MIN_RADIUS..1e9).contains(&self.side))
            && self.squares.is_sorted_by(|a, b| a.key < b.key)
    }
}

impl World {
    /// Makes the pickups active that a target attracts or touches, or whose time is over.
    pub(super) fn wake_pickups(&mut self, id: CrowdId, targets: &[(AttackTarget, Capsule)]) {
        let (is_3d, own) = (self.airspace(id).is_3d, &mut self.state.crowds[id]);
        if own.projectiles.pickups.count() == 0 {
            return;
        }
        let mut all = std::mem::take(&mut own.projectiles);
        let reach = |kind: &ProjectileKind| kind.radius.max(kind.homing_range);
        let farthest = (0..=u8::MAX)
            .map_while(|index| own.projectile_kind(index))
            .map(reach)
            .fold(0.0, f32::max);
        all.pickups
            .take_expired(own.clock.seconds + TIME_TOLERANCE, &mut all.active);
        for &(_, body) in targets {
            let is_near = |pickup: &Projectile| {
                let gap = gap_to(body, pickup.position, is_3d);
                gap <= farthest
                    && own
                        .projectile_kind(pickup.kind)
                        .is_none_or(|kind| gap <= reach(kind))
            };
            let area = Bounds::at(body.outline.center).grown(body.outline.radius + farthest);
            all.pickups.take_in(area, is_near, &mut all.active);
        }
        all.memories.resize(all.active.len(), None);
        own.projectiles = all;
    }
}
