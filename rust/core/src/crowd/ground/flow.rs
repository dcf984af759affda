//! The way to the nearest target from every cell, at any angle.
//!
//! A wave spreads from the targets by the fast marching method, a bounded number of cells a tick,
//! and overwrites the old field as it passes. So a rebuild is never a hitch, and the agents
//! nearest to a target are the first to learn that it moved.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::wall_map::WallMap;
use crate::crowd::plane::circle::Circle;
use crate::grid::Region;
use crate::save::{SaveError, SaveReader, SaveWriter, require};

/// The wave settles cells in order of distance, to within a quarter of a cell.
const BUCKETS_PER_CELL: f32 = 4.0;
const BUCKETS: usize = 256;
/// Clearing up after a wave costs about this much less for a cell than settling it.
const SWEPT_PER_SETTLED: usize = 32;
/// From this [`Waypost::sight`] on, agents walk straight at the target.
pub const IN_SIGHT: u8 = 117;
const FULL_SIGHT: u8 = 127;
/// Set above the sight in a cell that touches no wall.
pub const IN_THE_OPEN: u8 = 128;
/// The straight line counts as out of sight when the wave found a way cheaper by this factor.
const CHEAPER: f32 = 0.97;
/// It also does when the cosine between it and the way that the wave came is less than this.
const DOWNHILL: f32 = 0.85;

/// What a cell tells the agents on it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Waypost {
    /// The cost of the way in cells; infinite where there is none.
    pub distance: f32,
    /// From the low byte up: the direction's x and y as signed bytes, the target, and the sight.
    pub packed: u32,
}

impl Waypost {
    const NO_ROUTE: Self = Self {
        distance: f32::INFINITY,
        packed: 0,
    };

    fn new(distance: f32, direction: Vec2, target: u8, sight: u8) -> Self {
        let direction = direction.normalize_or_zero() * 127.0;
        let (x, y) = (direction.x as i32 as u8, direction.y as i32 as u8);
        Self {
            distance,
            packed: u32::from_le_bytes([x, y, target, sight]),
        }
    }

    fn target(self) -> u8 {
        (self.packed >> 16) as u8
    }

    /// How much of the target the cell sees, from 0 to [`FULL_SIGHT`].
    fn sight(self) -> u8 {
        (self.packed >> 24) as u8 & FULL_SIGHT
    }
}

/// Where a target stood when the wave began.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct WaveSource {
    /// In cell space.
    point: Vec2,
    cell: IVec2,
    cost: f32,
    /// How many it has. The point is on the nearest.
    sides: u8,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Progress {
    Resting,
    Spreading,
    /// Forgetting the routes that the wave did not confirm, from this cell on.
    Sweeping(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Flow {
    /// The origin and size of the grid that it is for.
    region: [IVec2; 2],
    #[serde(skip)]
    pub posts: Vec<Waypost>,
    /// The current wave's best distance so far, negated once it is settled.
    #[serde(skip)]
    arrival: Vec<f32>,
    buckets: Vec<Vec<u32>>,
    bucket: u64,
    queued: usize,
    /// `None` for a target that is off open ground.
    sources: Vec<Option<WaveSource>>,
    progress: Progress,
    /// The fingerprint of the walls, unless they have changed since the wave began.
    walls: Option<u64>,
}

impl Flow {
    pub fn new(map: &WallMap) -> Self {
        let cells = map.walls.len();
        Self {
            region: corners(map.grid.region()),
            posts: vec![Waypost::NO_ROUTE; cells],
            arrival: vec![f32::INFINITY; cells],
            buckets: vec![Vec::new(); BUCKETS],
            bucket: 0,
            queued: 0,
            sources: Vec::new(),
            progress: Progress::Resting,
            walls: Some(map.fingerprint),
        }
    }

    pub fn fits(&self, map: &WallMap) -> bool {
        self.region == corners(map.grid.region())
    }

    pub fn has_work(&self, map: &WallMap, targets: &[Circle]) -> bool {
        self.progress != Progress::Resting || self.is_outdated(map, targets)
    }

    /// Does the work of settling about `budget` cells.
    pub fn advance(&mut self, map: &WallMap, targets: &[Circle], mut budget: usize) {
        self.walls.take_if(|walls| *walls != map.fingerprint);
        if self.progress == Progress::Resting && self.is_outdated(map, targets) {
            self.start_wave(map, targets);
        }
        if self.progress == Progress::Spreading {
            budget = self.spread(map, budget);
        }
        if let Progress::Sweeping(from) = self.progress {
            self.sweep(from, budget * SWEPT_PER_SETTLED);
        }
    }

    fn is_outdated(&self, map: &WallMap, targets: &[Circle]) -> bool {
        let cell = |source: Option<WaveSource>| source.map(|source| (source.cell, source.sides));
        let moved = |(&old, target)| cell(old) != cell(source(map, target));
        self.walls != Some(map.fingerprint)
            || self.sources.len() != targets.len()
            || self.sources.iter().zip(targets).any(moved)
    }

    fn start_wave(&mut self, map: &WallMap, targets: &[Circle]) {
        (self.progress, self.bucket, self.walls) = (Progress::Spreading, 0, Some(map.fingerprint));
        self.sources.clear();
        self.sources
            .extend(targets.iter().map(|target| source(map, target)));
        for (target, outline) in targets.iter().enumerate() {
            if let Some(source) = self.sources[target] {
                let index = map.index(source.cell);
                let offset = source.point - (source.cell.as_vec2() + 0.5);
                let distance = offset.length() * source.cost;
                self.posts[index] = Waypost::new(distance, offset, target as u8, FULL_SIGHT);
                self.pass_on(map, index, distance);
            }
            self.start_on_far_sides(map, outline.center, target as u8);
        }
    }

    /// Sight is measured to the nearest side, so from the others agents follow the field.
    fn start_on_far_sides(&mut self, map: &WallMap, center: Vec2, target: u8) {
        for &side in map.approaches(center).iter().skip(1) {
            let (cell, index) = (map.cell(side), map.index(map.cell(side)));
            let offset = |to| map.to_cells.transform_point2(to) - (cell.as_vec2() + 0.5);
            let distance = offset(side).length() * map.grid.cost_at(index);
            self.posts[index] = Waypost::new(distance, offset(center), target, 0);
            self.pass_on(map, index, distance);
        }
    }

    /// Returns what is left of `budget`.
    fn spread(&mut self, map: &WallMap, mut budget: usize) -> usize {
        while self.queued > 0 && budget > 0 {
            let slot = self.bucket as usize % BUCKETS;
            let mut next = 0;
            // Settling a cheap cell may add to the bucket in hand.
            while let Some(&index) = self.buckets[slot].get(next).filter(|_| budget > 0) {
                next += 1;
                self.queued -= 1;
                let arrival = self.arrival[index as usize];
                if arrival.is_sign_negative() {
                    continue;
                }
                budget -= 1;
                if bucket_of(arrival) > self.bucket {
                    self.enqueue(index as usize, arrival);
                } else {
                    self.settle(map, index as usize, arrival);
                }
            }
            self.buckets[slot].drain(..next);
            self.bucket += u64::from(self.buckets[slot].is_empty());
        }
        if self.queued == 0 {
            self.progress = Progress::Sweeping(0);
        }
        budget
    }

    #[inline]
    fn settle(&mut self, map: &WallMap, index: usize, mut distance: f32) {
        let stride = map.grid.stride();
        let downhill = |before: usize, after: usize| {
            let (low, high) = (self.arrival[before].abs(), self.arrival[after].abs());
            let drop = (distance - low.min(high)).max(0.0);
            if low <= high {
                (-drop, before)
            } else {
                (drop, after)
            }
        };
        let (drop_x, across) = downhill(index - 1, index + 1);
        let (drop_y, along) = downhill(index - stride, index + stride);
        let parent = if drop_x.abs() > drop_y.abs() {
            across
        } else {
            along
        };
        let target = self.posts[parent].target();
        let mut direction = Vec2::new(drop_x, drop_y);
        if map.grid.solids()[across + along - index] && drop_x != 0.0 && drop_y != 0.0 {
            // Two ways round one corner meet here, and their mean would lead straight into it.
            direction *= if parent == across { Vec2::X } else { Vec2::Y };
        }
        let mut sight = 0;
        if self.posts[parent].sight() > 0
            && let Some(Some(source)) = self.sources.get(usize::from(target))
            && map.grid.cost_at(index) == source.cost
        {
            let cell = map.grid.padded_at(index);
            let offset = source.point - (cell.as_vec2() + 0.5);
            let straight = offset.length() * source.cost;
            let is_downhill =
                direction.dot(offset) >= DOWNHILL * direction.length() * offset.length();
            if is_downhill && distance + source.cost >= straight * CHEAPER {
                sight = self.sight(index, stride, source.cell - cell, target);
            }
            if sight >= IN_SIGHT {
                (direction, distance) = (offset, straight);
                sight |= if map.walls[index] == 0 {
                    IN_THE_OPEN
                } else {
                    0
                };
            }
        }
        self.posts[index] = Waypost::new(distance, direction, target, sight);
        self.pass_on(map, index, distance);
    }

    /// Blends the sight of the two neighbours between which the line to the source runs.
    fn sight(&self, index: usize, stride: usize, to_source: IVec2, target: u8) -> u8 {
        let weights = to_source.abs().as_uvec2();
        let steps = [
            to_source.x.signum() as isize,
            to_source.y.signum() as isize * stride as isize,
        ];
        let (mut seen, mut total) = (0, 0);
        for (step, weight) in steps.into_iter().zip(weights.to_array()) {
            let neighbour = index.wrapping_add_signed(step);
            let (post, arrival) = (self.posts[neighbour], self.arrival[neighbour]);
            if arrival.is_sign_negative() && post.target() == target {
                seen += weight * u32::from(post.sight());
            } else if arrival.is_finite() && weight * 3 < weights.max_element() {
                // It is nearly abreast of this cell, and only just not settled yet.
                continue;
            }
            total += weight;
        }
        ((seen + total / 2) / total.max(1)) as u8
    }

    /// Marks the cell as settled, and offers each neighbour the way through it.
    #[inline]
    fn pass_on(&mut self, map: &WallMap, index: usize, distance: f32) {
        self.arrival[index] = -distance;
        let (stride, solids) = (map.grid.stride(), map.grid.solids());
        for (next, sideways) in [
            (index - 1, stride),
            (index + 1, stride),
            (index - stride, 1),
            (index + stride, 1),
        ] {
            let known = self.arrival[next];
            if known.is_sign_negative() || solids[next] {
                continue;
            }
            let side = self.arrival[next - sideways]
                .abs()
                .min(self.arrival[next + sideways].abs());
            let arrival = arrive(distance, side, map.grid.cost_at(next));
            if arrival < known {
                self.arrival[next] = arrival;
                if bucket_of(arrival) != bucket_of(known) {
                    self.enqueue(next, arrival);
                }
            }
        }
    }

    /// A cell too far ahead for the ring waits in its last bucket, and is queued again from there.
    #[inline]
    fn enqueue(&mut self, index: usize, arrival: f32) {
        let bucket = bucket_of(arrival).clamp(self.bucket, self.bucket + BUCKETS as u64 - 1);
        self.buckets[bucket as usize % BUCKETS].push(index as u32);
        self.queued += 1;
    }

    fn sweep(&mut self, from: usize, cells: usize) {
        let end = (from + cells).min(self.posts.len());
        for (post, arrival) in self.posts[from..end]
            .iter_mut()
            .zip(&mut self.arrival[from..end])
        {
            if std::mem::replace(arrival, f32::INFINITY).is_infinite() {
                *post = Waypost::NO_ROUTE;
            }
        }
        let done = end == self.posts.len();
        self.progress = if done {
            Progress::Resting
        } else {
            Progress::Sweeping(end)
        };
    }
}

impl Flow {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.posts[..]) + size_of_val(&self.arrival[..])
    }

    pub fn write(&self, writer: &mut SaveWriter) {
        writer.value(self);
        writer.rows(&self.posts);
        writer.rows(&self.arrival);
    }

    pub fn read(reader: &mut SaveReader) -> Result<Self, SaveError> {
        const COMPLAINT: &str = "its flow field is out of range";
        let mut flow: Self = reader.value()?;
        let [origin, size] = flow.region;
        require(Region::new(origin, size).is_ok(), COMPLAINT)?;
        let (stride, cells) = (size.x as u32 + 2, (size + 2).element_product() as usize);
        (flow.posts, flow.arrival) = (reader.rows(cells)?, reader.rows(cells)?);
        let is_inside = |cell: IVec2| cell.cmpge(IVec2::ONE).all() && cell.cmple(size).all();
        let is_cell =
            |&index: &u32| is_inside(IVec2::new((index % stride) as i32, (index / stride) as i32));
        let is_source = |source: &WaveSource| {
            is_inside(source.cell)
                && source.point.abs().max_element() < 1e5
                && (0.0..=1e5).contains(&source.cost)
        };
        let is_distance =
            |distance: f32| (0.0..=1e15).contains(&distance) | (distance == f32::INFINITY);
        let holds = flow.buckets.len() == BUCKETS
            && flow.buckets.iter().flatten().all(is_cell)
            && flow.buckets.iter().map(Vec::len).sum::<usize>() == flow.queued
            && flow.bucket < 1 << 60
            && flow.sources.iter().flatten().all(is_source)
            && !matches!(flow.progress, Progress::Sweeping(from) if from > cells)
            && flow
                .posts
                .iter()
                .fold(true, |all, post| all & is_distance(post.distance))
            && flow
                .arrival
                .iter()
                .fold(true, |all, arrival| all & is_distance(arrival.abs()));
        require(holds, COMPLAINT).map(|()| flow)
    }
}

fn corners(region: Region) -> [IVec2; 2] {
    [region.origin(), region.size()]
}

fn source(map: &WallMap, target: &Circle) -> Option<WaveSource> {
    let approaches = map.approaches(target.center);
    let position = *approaches.first()?;
    let cell = map.cell(position);
    Some(WaveSource {
        point: map.to_cells.transform_point2(position),
        cell,
        cost: map.grid.cost_at(map.index(cell)),
        sides: approaches.len() as u8,
    })
}

#[inline]
fn bucket_of(distance: f32) -> u64 {
    (distance * BUCKETS_PER_CELL) as i64 as u64
}

/// When a straight front that passes two perpendicular neighbours at `a` and `b` reaches the cell.
#[inline]
fn arrive(a: f32, b: f32, cost: f32) -> f32 {
    let apart = (a - b).abs();
    if apart >= cost {
        a.min(b) + cost
    } else {
        (a + b + (2.0 * cost * cost - apart * apart).sqrt()) * 0.5
    }
}
