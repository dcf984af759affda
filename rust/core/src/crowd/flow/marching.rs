//! The fast marching method, which settles one cell after another in order of cost.

use glam::{IVec2, Vec2};

use super::front::{Front, WaveSource};
use super::queue::{ShortCell, bucket_of};
use super::sample::{FULL_SIGHT, FlowSample, IN_SIGHT, IN_THE_OPEN, Remark};
use super::tiles::{ABSENT, FlowTiles, TILE_SIDE, address_in, cells_of, is_inland};
use crate::crowd::ground::wall_map::{AROUND, WallMap};

/// The straight line counts as out of sight when the wave found a way cheaper by this factor.
const CHEAPER: f32 = 0.97;
/// It also does when the cosine between it and the way that the wave came is less than this.
const DOWNHILL: f32 = 0.85;
/// The share of a post's distance that follows on from its neighbour's instead of from its cost.
/// Sharp steps at the edges of a jam would have agents there crush each other.
const SMOOTHING: f32 = 0.6;
pub const JAM_UNIT: f32 = 1.0 / 1024.0;
/// Less jam than this is none, so that a few agents hide no target.
const LEAST_JAM: u16 = 128;

/// The addresses of a cell's neighbours, in the order of [`AROUND`].
type Around = [usize; 8];
/// For each of the four sides, the two corners that lie beside it.
const BESIDE: [[usize; 2]; 4] = [[4, 6], [5, 7], [4, 5], [6, 7]];

/// The arrivals of the main wave in the tiles that a brief one has entered.
#[derive(Default)]
pub struct Stash {
    pub slots: Vec<usize>,
    pub arrival: Vec<f32>,
}

pub struct March<'a> {
    pub map: &'a WallMap,
    pub tiles: &'a mut FlowTiles,
    pub front: &'a mut Front,
    pub stash: Option<&'a mut Stash>,
    pub notes_walls: bool,
}

impl March<'_> {
    /// Starts the wave from the target with the next index.
    pub fn add_target(&mut self, center: Vec2) {
        let (map, target) = (self.map, self.front.sources.len() as u8);
        let source = source_at(map, center);
        self.front.sources.push(Some(source));
        if target == 0 {
            self.front.cells_per_cost = source.cost.recip();
        }
        if source.sides > 0 {
            let distance = source.point.distance(source.cell.as_vec2() + 0.5);
            // Agents in this cell walk straight at the target. A direction from the cell's middle
            // could point back out of a large cell, and stop those who are about to enter it.
            let sample = FlowSample::seeing(distance, Vec2::ZERO, target, FULL_SIGHT | IN_THE_OPEN);
            self.seed(source.cell, sample);
        } else if self.notes_walls {
            self.add_point(center, center);
        }
        // Sight is measured to the nearest side, so from the others agents follow the field.
        for &side in map.approaches(center).iter().skip(1) {
            self.add_point(side, center);
        }
    }

    /// Starts the wave from `point`, where agents are to face `center`.
    #[inline]
    pub fn add_point(&mut self, point: Vec2, center: Vec2) {
        let map = self.map;
        let cell = map.cell(point).clamp(IVec2::ONE, map.size() - 2);
        let address = self.enter(cell);
        if self.tiles.arrival[address].is_sign_positive() {
            let offset = |to| map.to_cells.transform_point2(to) - (cell.as_vec2() + 0.5);
            let distance = offset(point).length().min(1.0);
            self.seed(
                cell,
                FlowSample::blind(distance, offset(center), Remark::None),
            );
        }
    }

    /// Settles cells until `budget` is spent or `until` are settled, or none is left in scope. The
    /// first `unbounded` of a wave are in every scope.
    pub fn spread(&mut self, budget: &mut usize, until: u32, unbounded: u32) -> Option<f32> {
        let (least_cost, mut length) = (self.least_cost(), None);
        while *budget > 0
            && self.front.settled < until
            && let Some(short) = self.front.queue.pop()
        {
            let cell = short.get();
            let address = self.enter(cell);
            let cost = self.tiles.arrival[address];
            if cost.is_sign_negative() || cost.is_infinite() {
                continue;
            }
            *budget -= 1;
            if !self.front.queue.is_due(cost) {
                self.front.queue.push(short, cost);
            } else if self.front.settled < unbounded
                || self.front.scope.holds(cell, cost, least_cost)
            {
                length = Some(self.settle(cell, address, cost));
                self.front.settled += 1;
            } else {
                self.front.deferred.push(short);
            }
        }
        length
    }

    /// Raises the bound to `needed` or to the best parked cell, and a step more, and queues the
    /// cells that are then in scope.
    pub fn widen(&mut self, needed: f32) {
        let (least_cost, tiles, front) = (self.least_cost(), &*self.tiles, &mut *self.front);
        let cost_of = |cell: &ShortCell| tiles.arrival[tiles.address(cell.get())];
        (front.deferred).retain(|cell| {
            (0.0..f32::INFINITY).contains(&cost_of(cell)) && cost_of(cell).is_sign_positive()
        });
        let estimate = |cell| cost_of(cell) + front.scope.gap(cell.get()).length() * least_cost;
        let best = front
            .deferred
            .iter()
            .map(estimate)
            .fold(f32::INFINITY, f32::min);
        if best.is_infinite() {
            return;
        }
        // The share keeps a step from being lost to rounding.
        front.scope.bound = front.scope.bound.max(needed).max(best) * 1.001 + front.scope.step;
        front.scope.step *= 2.0;
        (front.queue).restart(
            front
                .deferred
                .iter()
                .map(cost_of)
                .fold(f32::INFINITY, f32::min),
        );
        front.deferred.retain(|cell| {
            let is_in = front.scope.holds(cell.get(), cost_of(cell), least_cost);
            if is_in {
                front.queue.push(*cell, cost_of(cell));
            }
            !is_in
        });
    }

    /// Goes on through one more layer of walls.
    pub fn breach(&mut self) {
        let mut met = std::mem::take(&mut self.front.walls_met);
        let mut least = f32::INFINITY;
        met.retain(|cell| {
            let address = self.enter(cell.get());
            let around = self.around(cell.get(), address);
            let arrival = &mut self.tiles.arrival;
            if arrival[address].is_finite() {
                return false;
            }
            let settled = around[..4].iter().map(|&next| arrival[next]);
            let cheapest = settled
                .filter(|cost| cost.is_sign_negative())
                .reduce(f32::max);
            arrival[address] = cheapest.map_or(f32::INFINITY, |cost| 1.0 - cost);
            least = least.min(arrival[address]);
            cheapest.is_some()
        });
        self.front.is_past_walls = true;
        self.front.queue.restart(least.min(1e15));
        for cell in met.drain(..) {
            let cost = self.tiles.arrival[self.tiles.address(cell.get())];
            self.front.queue.push(cell, cost);
        }
        self.front.walls_met = met;
    }

    fn least_cost(&self) -> f32 {
        if self.map.cheap_cells == 0 { 1.0 } else { 0.0 }
    }

    fn seed(&mut self, cell: IVec2, sample: FlowSample) {
        let address = self.enter(cell);
        (self.tiles.samples[address], self.tiles.lengths[address]) = (sample, sample.distance);
        let cost = sample.distance * self.map.grid.cost_at(self.map.index(cell));
        let around = self.around(cell, address);
        self.pass_on(cell, address, &around, cost);
    }

    /// The address of `cell`, in a tile that is ready for this wave.
    #[inline(always)]
    fn enter(&mut self, cell: IVec2) -> usize {
        let mut slot = self.tiles.slot(cell);
        if !self.tiles.headers[slot].is_in_wave {
            slot = self.open_tile(slot, cell);
        }
        address_in(slot, cell)
    }

    #[cold]
    fn open_tile(&mut self, slot: usize, cell: IVec2) -> usize {
        let slot = if slot == ABSENT {
            self.tiles.add(cell)
        } else {
            slot
        };
        let arrival = &mut self.tiles.arrival[cells_of(slot)];
        if let Some(stash) = &mut self.stash {
            stash.slots.push(slot);
            stash.arrival.extend_from_slice(arrival);
        }
        arrival.fill(f32::INFINITY);
        self.tiles.headers[slot].is_in_wave = true;
        slot
    }

    #[inline(always)]
    fn around(&mut self, cell: IVec2, address: usize) -> Around {
        match is_inland(cell) {
            true => {
                AROUND.map(|to| address.wrapping_add_signed((to.y * TILE_SIDE + to.x) as isize))
            }
            false => self.around_an_edge(cell),
        }
    }

    #[inline(never)]
    fn around_an_edge(&mut self, cell: IVec2) -> Around {
        AROUND.map(|to| self.enter(cell + to))
    }

    #[inline(always)]
    fn cost_at(&self, index: usize, address: usize) -> f32 {
        let jam = self.tiles.jam[address].saturating_sub(LEAST_JAM);
        self.map.grid.cost_at(index) + f32::from(jam) * JAM_UNIT
    }

    /// Returns the length of the cell's way.
    #[inline(always)]
    fn settle(&mut self, cell: IVec2, address: usize, mut cost: f32) -> f32 {
        let (around, index) = (self.around(cell, address), self.map.index(cell));
        let (tiles, walls) = (&*self.tiles, self.map.walls[index]);
        let downhill = |before: usize| {
            let [low, high] = [before, before + 1].map(|side| tiles.arrival[around[side]].abs());
            let drop = (cost - low.min(high)).max(0.0);
            if low <= high {
                (-drop, before)
            } else {
                (drop, before + 1)
            }
        };
        let ((drop_x, across), (drop_y, along)) = (downhill(0), downhill(2));
        let is_across = drop_x.abs() > drop_y.abs();
        let parent = around[if is_across { across } else { along }];
        let (parent, parent_length) = (tiles.samples[parent], tiles.lengths[parent]);
        let mut direction = Vec2::new(drop_x, drop_y);
        let corner = 4 + across + 2 * (along - 2);
        let leads_into_wall = (walls >> across | walls >> along) & 1 == 1;
        if walls >> corner & 1 == 1 && !leads_into_wall && drop_x != 0.0 && drop_y != 0.0 {
            // Two ways round one corner meet here, and their mean would lead straight into it.
            direction *= if is_across { Vec2::X } else { Vec2::Y };
        }
        let mut length = self.length(&around, [across, along], direction);
        let mut sight = 0;
        if parent.sight() > 0
            && !self.front.is_past_walls
            && let Some(Some(source)) = self.front.sources.get(usize::from(parent.target()))
            && self.cost_at(index, address) == source.cost
        {
            let offset = source.point - (cell.as_vec2() + 0.5);
            let straight = offset.length();
            // The wave began at the middle of the source's cell, which is up to a cell aside.
            let is_downhill =
                direction.dot(offset) >= DOWNHILL * direction.length() * (straight - 1.0);
            if is_downhill && cost + source.cost >= straight * source.cost * CHEAPER {
                sight = self.sight(&around, source.cell - cell, parent.target());
            }
            if sight >= IN_SIGHT {
                (direction, length, cost) = (offset, straight, straight * source.cost);
                sight |= if walls == 0 { IN_THE_OPEN } else { 0 };
            }
        }
        self.tiles.lengths[address] = length;
        let mut distance = cost * self.front.cells_per_cost;
        if sight < IN_SIGHT && parent.distance.is_finite() {
            distance +=
                ((parent.distance + (length - parent_length)).max(0.0) - distance) * SMOOTHING;
        }
        self.tiles.samples[address] = match (sight, self.front.is_past_walls) {
            (0, false) => FlowSample::blind(distance, direction, Remark::None),
            (0, true) => FlowSample::blind(distance, direction, Remark::Walled),
            _ => FlowSample::seeing(distance, direction, parent.target(), sight),
        };
        self.pass_on(cell, address, &around, cost);
        length
    }

    /// The length of a way that leaves in `direction`, between the neighbours on two `sides`.
    #[inline(always)]
    fn length(&self, around: &Around, sides: [usize; 2], direction: Vec2) -> f32 {
        let tiles = &*self.tiles;
        let settled = |side: usize| {
            let is_settled = tiles.arrival[around[side]].is_sign_negative();
            is_settled.then(|| tiles.lengths[around[side]])
        };
        let (shares, mut sum, mut total) = (direction.abs().normalize_or_zero(), 0.0, 0.0);
        for (side, share) in sides.into_iter().zip(shares.to_array()) {
            if let Some(length) = settled(side) {
                (sum, total) = (sum + share * (length + share), total + share);
            }
        }
        match total > 0.0 && sum.is_finite() {
            true => sum / total,
            false => (0..4).filter_map(settled).fold(1e9, f32::min) + 1.0,
        }
    }

    /// Blends the sight of the two neighbours between which the line to the source runs.
    #[inline(always)]
    fn sight(&self, around: &Around, to_source: IVec2, target: u8) -> u8 {
        let weights = to_source.abs().as_uvec2();
        let sides = [
            usize::from(to_source.x > 0),
            2 + usize::from(to_source.y > 0),
        ];
        let (mut seen, mut total) = (0, 0);
        for (side, weight) in sides.into_iter().zip(weights.to_array()) {
            let (sample, arrival) = (
                self.tiles.samples[around[side]],
                self.tiles.arrival[around[side]],
            );
            if arrival.is_sign_negative() {
                seen += weight * u32::from(sample.sight()) * u32::from(sample.target() == target);
            } else if arrival.is_finite() && weight * 3 < weights.max_element() {
                // It is nearly abreast of this cell, and only just not settled yet.
                continue;
            }
            total += weight;
        }
        ((seen + total / 2) / total.max(1)) as u8
    }

    /// Marks the cell as settled, and offers each neighbour the way through it.
    #[inline(always)]
    fn pass_on(&mut self, cell: IVec2, address: usize, around: &Around, cost: f32) {
        self.tiles.arrival[address] = -cost;
        let walls = self.map.walls[self.map.index(cell)];
        for side in 0..4 {
            let (next, known) = (cell + AROUND[side], self.tiles.arrival[around[side]]);
            if known.is_sign_negative() {
                continue;
            }
            if walls >> side & 1 == 1 {
                if self.notes_walls
                    && next.min_element() > 0
                    && next.cmplt(self.map.size() - 1).all()
                {
                    self.front.walls_met.push(ShortCell::of(next));
                }
                continue;
            }
            let [one, other] = BESIDE[side].map(|corner| self.tiles.arrival[around[corner]].abs());
            let step = self.cost_at(self.map.index(next), around[side]);
            let arrival = arrive(cost, one.min(other), step);
            if arrival < known {
                self.tiles.arrival[around[side]] = arrival;
                if bucket_of(arrival) != bucket_of(known) {
                    self.front.queue.push(ShortCell::of(next), arrival);
                }
            }
        }
    }
}

pub fn source_at(map: &WallMap, center: Vec2) -> WaveSource {
    let approaches = map.approaches(center);
    let inside = |center| map.cell(center).clamp(IVec2::ONE, map.size() - 2);
    let position =
        (approaches.first().copied()).unwrap_or_else(|| map.point_in(inside(center), center));
    let cell = map.cell(position);
    WaveSource {
        point: map.to_cells.transform_point2(position),
        cell,
        cost: map.grid.cost_at(map.index(cell)),
        sides: approaches.len() as u8,
    }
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
