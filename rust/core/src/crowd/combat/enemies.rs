//! Finds the nearest agent of another team.
//!
//! The bins hold all teams together, so an archer deep in its own ranks would look through
//! hundreds of friends. Here each team has coarse buckets of its own, which wrap round a table.

use glam::{IVec2, Vec2};

use crate::crowd::bodies::Bodies;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::memory::resize_tightly;

/// The side of a bucket, in the largest radius of the world.
const BUCKET_RADII: f32 = 6.0;
const FEWEST_ACROSS: usize = 4;

#[derive(Clone, Copy)]
pub struct Enemy {
    pub outline: Circle,
    pub place: u32,
}

/// The agents of one team, bucket by bucket.
#[derive(Default)]
pub struct TeamBuckets {
    members: Vec<Enemy>,
    unsorted: Vec<(u32, u32)>,
    starts: Vec<u32>,
    /// A power of two.
    across: i32,
    side: f32,
    largest_radius: f32,
}

/// The best so far, and the gap from a point to its outline.
type Nearest = (f32, Option<Enemy>);

impl TeamBuckets {
    /// `count` is how many bodies are of crowds that `is_member` picks by slot.
    pub fn fill(
        &mut self,
        bodies: &Bodies,
        count: usize,
        largest_radius: f32,
        is_member: impl Fn(u32) -> bool,
    ) {
        let across = count.isqrt().next_power_of_two().max(FEWEST_ACROSS);
        (self.across, self.side, self.largest_radius) =
            (across as i32, largest_radius * BUCKET_RADII, 0.0);
        self.starts.clear();
        resize_tightly(&mut self.starts, across * across + 1, 0);
        self.unsorted.clear();
        for place in bodies
            .enabled()
            .filter(|&place| is_member(bodies.crowd(place)))
        {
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
            let (start, outline) = (
                &mut self.starts[key as usize],
                bodies.outline(place as usize),
            );
            *start -= 1;
            self.members[*start as usize] = Enemy { outline, place };
            self.largest_radius = self.largest_radius.max(outline.radius);
        }
    }

    #[inline]
    fn bucket(&self, point: Vec2) -> IVec2 {
        (point / self.side).floor().as_ivec2()
    }

    /// Row by row from the point's own outward, so that a near find cuts the rest short. `is_seen`
    /// is the costly part, so the others of a row are put to it only if the nearest is hidden.
    fn improve(&self, point: Vec2, best: &mut Nearest, is_seen: &impl Fn(Enemy) -> bool) {
        let (own_row, mask) = (self.bucket(point).y, self.across - 1);
        for turn in 0..self.across {
            let rows = if turn % 2 == 0 {
                turn / 2
            } else {
                -(turn + 1) / 2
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
                    let counts = |enemy: Enemy| enemy.place != hidden.place && is_seen(enemy);
                    if let seen @ (_, Some(_)) = nearest_in(runs, point, best.0, counts) {
                        *best = seen;
                    }
                }
            }
        }
    }
}

/// The nearest one that `counts`, with a gap of at most `range`.
#[inline(always)]
fn nearest_in(
    runs: [&[Enemy]; 2],
    point: Vec2,
    range: f32,
    counts: impl Fn(Enemy) -> bool,
) -> Nearest {
    let mut nearest = (range, None);
    for run in runs {
        for &enemy in run {
            let gap = enemy.outline.center.distance(point) - enemy.outline.radius;
            if gap <= nearest.0 && counts(enemy) {
                nearest = (gap, Some(enemy));
            }
        }
    }
    nearest
}

/// Among all `teams` but the one at `own`, the agent whose outline is nearest to `point`, within
/// `range` of it.
pub fn nearest_enemy(
    teams: &[TeamBuckets],
    own: usize,
    point: Vec2,
    range: f32,
    is_seen: impl Fn(Enemy) -> bool,
) -> Option<Enemy> {
    let mut best = (range, None);
    for (_, team) in teams.iter().enumerate().filter(|&(index, _)| index != own) {
        team.improve(point, &mut best, &is_seen);
    }
    best.1
}
