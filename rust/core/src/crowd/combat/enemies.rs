//! Finds the nearest agent of another team.
//!
//! The bins of the broadphase hold all teams together, so an archer deep in its own army would have
//! to look through hundreds of allies. Here each team has its own coarse buckets. Their coordinates
//! wrap around at the edges of a square table.

use crate::crowd::routing::roles::Roles;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::error::MIN_RADIUS;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{LANES, Vectors, load, only, set_lanes, splat};
use crate::crowd::memory::resize_tightly;

/// The side of a bucket, as a multiple of the usual radius in its team.
const BUCKET_RADII: f32 = 6.0;
const MIN_BUCKETS_ACROSS: usize = 4;

#[derive(Clone, Copy)]
pub struct Enemy {
    pub outline: Circle,
    pub place: u32,
}

/// The agents of one team, sorted by bucket.
#[derive(Default)]
pub struct TeamBuckets {
    members: Vec<Enemy>,
    /// The first place of each block with agents of the team, and their lanes as bits.
    blocks: Vec<(u32, u8)>,
    /// Each agent with its bucket, before the sort.
    unsorted: Vec<(u32, Enemy)>,
    /// The index in `members` at which each bucket starts.
    starts: Vec<u32>,
    /// The number of buckets along a side of the table. It is a power of two.
    across: i32,
    side: f32,
    largest_radius: f32,
    /// The bounds of the centres of the whole team.
    bounds: Bounds,
    smallest_radius: f32,
}

/// The gap that the next enemy has to beat, and the nearest enemy so far.
type Nearest = (f32, Option<Enemy>);

impl TeamBuckets {
    /// Lists and measures the agents of one team in `sets`. `team` is an index into
    /// [`Roles::teams`].
    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        bodies: &Bodies,
        sets: impl Iterator<Item = BodySet>,
        roles: &Roles,
        team: u32,
    ) {
        let (mut low, mut high) = (
            Vectors::splat(simd, Vec2::INFINITY),
            Vectors::splat(simd, Vec2::NEG_INFINITY),
        );
        let (mut smallest, mut largest) = (splat(simd, f32::INFINITY), splat(simd, 0.0));
        self.blocks.clear();
        for set in sets {
            let list = bodies.list(set);
            for (block, owners) in list.owners.iter().enumerate() {
                let radius = load(simd, &list.radii.0[block]);
                let lanes = roles.teams_in(simd, owners).simd_eq(team) & radius.simd_gt(0.0);
                if lanes.any_true() {
                    let position = list.positions.block(simd, block);
                    let (for_low, for_high) = (position.or(lanes, low), position.or(lanes, high));
                    (low.x, low.y) = (low.x.min(for_low.x), low.y.min(for_low.y));
                    (high.x, high.y) = (high.x.max(for_high.x), high.y.max(for_high.y));
                    smallest = smallest.min(lanes.select(radius, smallest));
                    largest = largest.max(only(lanes, radius));
                    self.blocks
                        .push((set.place(block * LANES) as u32, lanes.to_bitmask() as u8));
                }
            }
        }
        self.bounds = Bounds {
            min: Vec2::new(low.x.reduce_min(), low.y.reduce_min()),
            max: Vec2::new(high.x.reduce_max(), high.y.reduce_max()),
        };
        (self.smallest_radius, self.largest_radius) = (smallest.reduce_min(), largest.reduce_max());
    }

    /// Returns a box that encloses the bodies that were measured.
    pub fn extent(&self) -> Bounds {
        self.bounds.grown(self.largest_radius)
    }

    /// Sorts the measured agents whose bodies may touch `area` into the buckets.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, bodies: &Bodies, area: Bounds) {
        let area = area.grown(self.largest_radius);
        self.unsorted.clear();
        for &(first, lanes) in &self.blocks {
            let (set, index) = BodySet::of(first as usize);
            let Vectors { x, y } = bodies.list(set).positions.block(simd, index / LANES);
            let is_inside = x.simd_ge(area.min.x)
                & x.simd_le(area.max.x)
                & y.simd_ge(area.min.y)
                & y.simd_le(area.max.y);
            for lane in set_lanes(is_inside.to_bitmask() & u64::from(lanes)) {
                let place = first + lane as u32;
                self.unsorted.push((
                    0,
                    Enemy {
                        outline: bodies.outline(place as usize),
                        place,
                    },
                ));
            }
        }
        let across = (self.unsorted.len().isqrt().next_power_of_two()).max(MIN_BUCKETS_ACROSS);
        self.across = across as i32;
        // A few giants must not widen the buckets of the rest.
        self.side = self
            .largest_radius
            .min(2.0 * self.smallest_radius)
            .max(MIN_RADIUS)
            * BUCKET_RADII;
        self.starts.clear();
        resize_tightly(&mut self.starts, across * across + 1, 0);
        for (key, enemy) in &mut self.unsorted {
            let bucket = (enemy.outline.center / self.side).floor().as_ivec2() & (self.across - 1);
            *key = (bucket.y * self.across + bucket.x) as u32;
            self.starts[*key as usize] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        let nobody = Enemy {
            outline: Circle::new(Vec2::ZERO, 0.0),
            place: 0,
        };
        resize_tightly(&mut self.members, self.unsorted.len(), nobody);
        for &(key, enemy) in &self.unsorted {
            let start = &mut self.starts[key as usize];
            *start -= 1;
            self.members[*start as usize] = enemy;
        }
    }

    #[inline]
    fn bucket(&self, point: Vec2) -> IVec2 {
        (point / self.side).floor().as_ivec2()
    }

    /// Replaces `best` if this team has a nearer visible agent. The search starts in the point's
    /// own row and goes outward, so a near enemy ends it early. `is_seen` is expensive, so it is
    /// only called for the rest of a row if the nearest agent of that row is hidden.
    fn search_nearer(&self, point: Vec2, best: &mut Nearest, is_seen: &impl Fn(Enemy) -> bool) {
        let (own_row, mask) = (self.bucket(point).y, self.across - 1);
        for index in 0..self.across {
            let rows = if index % 2 == 0 {
                index / 2
            } else {
                -(index + 1) / 2
            };
            let reach = best.0 + self.largest_radius;
            let apart = (rows.abs() - 1).max(0) as f32 * self.side;
            if apart > reach {
                return;
            }
            let aside = Vec2::X * (reach * reach - apart * apart).sqrt();
            let (first, last) = (self.bucket(point - aside).x, self.bucket(point + aside).x);
            let (from, width) = (first & mask, last.saturating_sub(first).min(mask) + 1);
            let starts =
                &self.starts[((own_row.wrapping_add(rows) & mask) * self.across) as usize..];
            let run = |from: i32, to: i32| {
                &self.members[starts[from as usize] as usize..starts[to as usize] as usize]
            };
            let runs = [
                run(from, (from + width).min(self.across)),
                run(0, (from + width - self.across).max(0)),
            ];
            match nearest_in(runs, point, best.0, |_| true) {
                (_, None) => {}
                (gap, Some(enemy)) if is_seen(enemy) => *best = (gap, Some(enemy)),
                (_, Some(hidden)) => {
                    let accepts = |enemy: Enemy| enemy.place != hidden.place && is_seen(enemy);
                    if let seen @ (_, Some(_)) = nearest_in(runs, point, best.0, accepts) {
                        *best = seen;
                    }
                }
            }
        }
    }
}

/// Returns the nearest enemy that `accepts` allows and that has a gap of at most `range`.
#[inline(always)]
fn nearest_in(
    runs: [&[Enemy]; 2],
    point: Vec2,
    range: f32,
    accepts: impl Fn(Enemy) -> bool,
) -> Nearest {
    let mut nearest = (range, None);
    for run in runs {
        for &enemy in run {
            let gap = enemy.outline.center.distance(point) - enemy.outline.radius;
            if gap <= nearest.0 && accepts(enemy) {
                nearest = (gap, Some(enemy));
            }
        }
    }
    nearest
}

/// Returns the visible agent whose outline is nearest to `point` and within `range` of it. The team
/// at the index `own` is left out.
pub fn nearest_enemy(
    teams: &[TeamBuckets],
    own: usize,
    point: Vec2,
    range: f32,
    is_seen: impl Fn(Enemy) -> bool,
) -> Option<Enemy> {
    let mut best = (range, None);
    for (_, team) in teams.iter().enumerate().filter(|&(index, _)| index != own) {
        if team.extent().grown(best.0).contains(point) {
            team.search_nearer(point, &mut best, &is_seen);
        }
    }
    best.1
}
