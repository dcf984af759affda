//! Finds the nearest agent of another team.
//!
//! The bins of the broadphase hold all teams together, so an archer deep in its own army would have
//! to look through hundreds of allies. Here each team has its own coarse buckets. Their coordinates
//! wrap around at the edges of a square table.

use glam::{IVec2, Vec2};

use crate::crowd::bodies::Bodies;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::memory::resize_tightly;

/// The side of a bucket, as a multiple of the largest radius in the world.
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
    /// The bucket and the place of each agent, before the sort.
    unsorted: Vec<(u32, u32)>,
    /// The index in `members` at which each bucket starts.
    starts: Vec<u32>,
    /// The number of buckets along a side of the table. It is a power of two.
    across: i32,
    side: f32,
    largest_radius: f32,
}

/// The gap that the next enemy has to beat, and the nearest enemy so far.
type Nearest = (f32, Option<Enemy>);

impl TeamBuckets {
    /// Sorts the agents of one team into the buckets. `is_member` picks the team's crowds by their
    /// slot, and `count` is the number of their agents.
    pub fn fill(
        &mut self,
        bodies: &Bodies,
        count: usize,
        largest_radius: f32,
        is_member: impl Fn(u32) -> bool,
    ) {
        let across = count.isqrt().next_power_of_two().max(MIN_BUCKETS_ACROSS);
        self.across = across as i32;
        self.side = largest_radius * BUCKET_RADII;
        self.largest_radius = 0.0;
        self.starts.clear();
        resize_tightly(&mut self.starts, across * across + 1, 0);
        self.unsorted.clear();
        let is_own = |&place: &usize| is_member(bodies.crowd(place));
        for place in bodies.enabled().filter(is_own) {
            let bucket = self.bucket(bodies.position(place)) & (self.across - 1);
            let key = (bucket.y * self.across + bucket.x) as u32;
            self.starts[key as usize] += 1;
            self.unsorted.push((key, place as u32));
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
        for &(key, place) in &self.unsorted {
            let start = &mut self.starts[key as usize];
            let outline = bodies.outline(place as usize);
            *start -= 1;
            self.members[*start as usize] = Enemy { outline, place };
            self.largest_radius = self.largest_radius.max(outline.radius);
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
        team.search_nearer(point, &mut best, &is_seen);
    }
    best.1
}
