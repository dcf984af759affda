//! The fast marching method, which settles one cell after another in order of cost.

use std::hint::select_unpredictable;
use std::mem::take;

use fearless_simd::dispatch;
use glam::{IVec2, UVec4, Vec2, Vec4, Vec4Swizzles};

use super::front::{Front, WaveSource};
use super::queue::{ShortCell, change_bucket};
use super::sample::{FULL_SIGHT, FlowSample, IN_SIGHT, IN_THE_OPEN, PathState};
use super::tiles::{ABSENT, FlowTiles, TILE_SIDE, address_in, cells_of, is_tile_interior};
use crate::bits::set_bits;
use crate::crowd::ground::neighbours::AROUND;
use crate::crowd::ground::wall_map::WallMap;
use crate::grid::Owner;
use crate::parallel::BEST_LEVEL;

/// The target counts as out of sight if the path costs less than this share of the straight line.
const MIN_SIGHT_COST: f32 = 0.97;
/// It also counts as out of sight if the cosine between the path and the line is less than this.
const MIN_SIGHT_COSINE: f32 = 0.85;
/// This share of a sample's distance continues from its neighbour's distance, and the rest comes
/// from its own cost. Without it, agents would crush each other at the sharp edges of a jam.
const SMOOTHING: f32 = 0.6;
/// One unit of [`FlowTiles::jam`] adds this much to a cell's cost.
pub const JAM_UNIT: f32 = 1.0 / 1024.0;
/// This much of each cell's jam is ignored, so that a few agents do not hide a target.
const IGNORED_JAM: u16 = 128;

/// These are the addresses of a cell's neighbours, in the order of [`AROUND`].
type Neighbours = [usize; 8];

/// This holds the state of the main wave while a short wave uses the same tiles.
#[derive(Default)]
pub struct WaveBackup {
    was_in_wave: Vec<bool>,
    /// These are the tiles that the short wave has entered, in the order of `arrival`.
    slots: Vec<usize>,
    arrival: Vec<f32>,
}

impl WaveBackup {
    pub fn begin(&mut self, tiles: &mut FlowTiles) {
        self.slots.clear();
        self.arrival.clear();
        self.was_in_wave.clear();
        for header in &mut tiles.headers {
            self.was_in_wave.push(take(&mut header.is_in_wave));
        }
    }

    pub fn restore(&self, tiles: &mut FlowTiles) {
        for (index, &slot) in self.slots.iter().enumerate() {
            tiles.arrival[cells_of(slot)].copy_from_slice(&self.arrival[cells_of(index)]);
        }
        for (slot, header) in tiles.headers.iter_mut().enumerate() {
            header.is_in_wave = self.was_in_wave.get(slot) == Some(&true);
        }
    }
}

/// A march borrows everything that a wave needs in order to spread.
pub struct March<'a> {
    pub map: &'a WallMap,
    pub tiles: &'a mut FlowTiles,
    pub front: &'a mut Front,
    /// Only a short wave has a backup.
    pub backup: Option<&'a mut WaveBackup>,
    /// If this is set, the wave records the walls that it meets so that it can pass through them
    /// later.
    pub records_walls: bool,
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
            // Agents in this cell walk straight at the target. A direction taken from the centre of
            // a large cell could point out of it, and stop agents that are about to enter.
            let sample =
                FlowSample::with_sight(distance, Vec2::ZERO, target, FULL_SIGHT | IN_THE_OPEN);
            self.seed(source.cell, sample, source.cost);
        } else if self.records_walls {
            self.add_point(center, center);
        }
        // Sight is measured only to the nearest side. On the other sides agents follow the field.
        for &side in map.approaches(center).iter().skip(1) {
            self.add_point(side, center);
        }
    }

    /// Starts the wave from `point`, where agents are to face `center`.
    #[inline]
    pub fn add_point(&mut self, point: Vec2, center: Vec2) {
        let map = self.map;
        let cell = map.clamp_inside(map.cell(point));
        let address = self.enter(map.owner_of(cell));
        if self.tiles.arrival[address].is_sign_positive() {
            let offset = |to| map.to_cells.transform_point2(to) - (cell.as_vec2() + 0.5);
            let distance = offset(point).length().min(1.0);
            let sample = FlowSample::without_sight(distance, offset(center), PathState::Complete);
            self.seed(cell, sample, self.cost_at(map.index(cell), address));
        }
    }

    /// Settles cells until `budget` is spent, the wave has settled `until` cells, or the queue is
    /// empty. The first `unbounded` cells of a wave are settled even outside the scope. Returns the
    /// path length of the last cell that it settled.
    pub fn spread(&mut self, budget: &mut usize, until: u32, unbounded: u32) -> Option<f32> {
        // The loop has no SIMD code of its own, but it is faster with a newer instruction set.
        dispatch!(*BEST_LEVEL, _ => self.settle_cells(budget, until, unbounded))
    }

    #[inline(always)]
    fn settle_cells(&mut self, budget: &mut usize, until: u32, unbounded: u32) -> Option<f32> {
        let (min_cost, mut length) = (self.min_cost(), None);
        while *budget > 0
            && self.front.settled < until
            && let Some(short) = self.front.queue.pop()
        {
            if let Some(later) = self.front.queue.second() {
                self.prefetch(later.get());
            }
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
                || self
                    .front
                    .scope
                    .contains(self.map.on_map(cell), cost, min_cost)
            {
                length = Some(self.settle(cell, address, cost));
                self.front.settled += 1;
            } else {
                self.front.deferred.push(short);
            }
        }
        length
    }

    /// Raises the scope's bound one step past `needed` or past the best deferred cell, whichever is
    /// higher, and queues the deferred cells that are then inside.
    pub fn widen(&mut self, needed: f32) {
        let (min_cost, tiles, front) = (self.min_cost(), &*self.tiles, &mut *self.front);
        let on_map = |cell: &ShortCell| self.map.on_map(cell.get());
        let cost_of = |cell: &ShortCell| tiles.arrival[tiles.address(cell.get())];
        (front.deferred).retain(|cell| {
            (0.0..f32::INFINITY).contains(&cost_of(cell)) && cost_of(cell).is_sign_positive()
        });
        let estimate = |cell| cost_of(cell) + front.scope.gap(on_map(cell)).length() * min_cost;
        let estimates = front.deferred.iter().map(estimate);
        let best = estimates.fold(f32::INFINITY, f32::min);
        if best.is_infinite() {
            return;
        }
        // The factor makes the bound grow even when it is so large that the step is lost to
        // rounding.
        front.scope.bound = front.scope.bound.max(needed).max(best) * 1.001 + front.scope.step;
        front.scope.step *= 2.0;
        let costs = front.deferred.iter().map(cost_of);
        front.queue.restart(costs.fold(f32::INFINITY, f32::min));
        front.deferred.retain(|cell| {
            let is_inside = front.scope.contains(on_map(cell), cost_of(cell), min_cost);
            if is_inside {
                front.queue.push(*cell, cost_of(cell));
            }
            !is_inside
        });
    }

    /// Lets the wave continue through one more layer of wall cells, to find partial paths.
    /// At the edge of a floor it also drops to the floor below, whose heights `plain` has.
    pub fn pass_through_walls(&mut self, plain: &WallMap) {
        let mut met = take(&mut self.front.walls_met);
        let mut lowest = f32::INFINITY;
        self.front.is_past_walls = true;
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
            lowest = lowest.min(arrival[address]);
            cheapest.is_some()
        });

        self.front.queue.restart(lowest.min(1e15));
        for cell in met.drain(..) {
            let cost = self.tiles.arrival[self.tiles.address(cell.get())];
            self.front.queue.push(cell, cost);
            if self.map.owner(cell.get()) == Owner::NONE && cost.is_sign_positive() {
                self.drop_from(cell.get(), cost, plain);
            }
        }
        met.append(&mut self.front.walls_met);
        self.front.walls_met = met;
    }

    /// Continues the wave on the storey under `cell`, which is in the air beside a settled cell.
    fn drop_from(&mut self, cell: IVec2, cost: f32, plain: &WallMap) {
        let (map, address) = (self.map, self.enter(cell));
        let around = self.around(cell, address);
        let Some(side) = (0..4).find(|&side| self.tiles.arrival[around[side]].is_sign_negative())
        else {
            return;
        };
        let in_plain = (cell + map.to_grid()).div_euclid(IVec2::splat(map.split));
        let Some(height) = plain
            .grid
            .index(in_plain)
            .map(|index| plain.grid.height_at(index).ground)
        else {
            return;
        };
        let above = plain.grid.sheets().on_map(in_plain).as_vec2() + 0.5;
        let Some((_, below)) = plain.grid.storey_under(above, height) else {
            return;
        };
        let below = map.on_map(cell)
            + map
                .grid
                .sheets()
                .shift(plain.grid.sheets().sheet_of(below.y));
        let address = self.enter(below);
        if self.tiles.arrival[address].is_sign_positive() {
            let sample = FlowSample::without_sight(
                cost * self.front.cells_per_cost,
                AROUND[side].as_vec2(),
                PathState::Partial,
            );
            (self.tiles.samples[address], self.tiles.lengths[address]) =
                (sample, self.tiles.lengths[around[side]] + 1.0);
            let around = self.around(below, address);
            self.pass_on(below, address, &around, cost);
        }
    }

    /// Starts loading what settling `cell` reads. The cells of a front lie far apart in memory.
    #[inline(always)]
    fn prefetch(&self, cell: IVec2) {
        fn load<T>(values: &[T], index: usize) {
            branches::prefetch_read_data::<_, 0>(values.as_ptr().wrapping_add(index));
        }
        let (tiles, address, row) = (&*self.tiles, self.tiles.address(cell), TILE_SIDE as usize);
        for address in [address.wrapping_sub(row), address, address + row] {
            load(&tiles.arrival, address);
            load(&tiles.jam, address);
        }
        load(&tiles.samples, address);
        load(&tiles.lengths, address);
        load(&self.map.walls, self.map.index(cell));
    }

    fn min_cost(&self) -> f32 {
        f32::from(self.map.cheap_cells == 0 && !self.map.links.has_shortcuts)
    }

    fn seed(&mut self, cell: IVec2, sample: FlowSample, cell_cost: f32) {
        let cell = self.map.owner_of(cell);
        let address = self.enter(cell);
        (self.tiles.samples[address], self.tiles.lengths[address]) = (sample, sample.distance);
        let cost = sample.distance * cell_cost;
        let around = self.around(cell, address);
        self.pass_on(cell, address, &around, cost);
    }

    /// Returns the address of `cell`, after preparing its tile for this wave if necessary.
    #[inline(always)]
    pub(super) fn enter(&mut self, cell: IVec2) -> usize {
        let mut slot = self.tiles.slot(cell);
        if !self.tiles.headers[slot].is_in_wave {
            slot = self.open_tile(slot, cell);
        }
        address_in(slot, cell)
    }

    #[cold]
    fn open_tile(&mut self, mut slot: usize, cell: IVec2) -> usize {
        if slot == ABSENT {
            slot = self.tiles.add(cell);
        }
        let arrival = &mut self.tiles.arrival[cells_of(slot)];
        if let Some(backup) = &mut self.backup {
            backup.slots.push(slot);
            backup.arrival.extend_from_slice(arrival);
        }
        arrival.fill(f32::INFINITY);
        self.tiles.headers[slot].is_in_wave = true;
        slot
    }

    /// A neighbour behind a thin wall gets the address of a cell that has no path.
    #[inline(always)]
    fn around(&mut self, cell: IVec2, address: usize) -> Neighbours {
        let mut around = match is_tile_interior(cell) {
            true => {
                AROUND.map(|to| address.wrapping_add_signed((to.y * TILE_SIDE + to.x) as isize))
            }
            false => self.around_at_tile_edge(cell),
        };
        if self.map.radius.is_some() && !self.front.is_past_walls {
            let walls = self.map.walls[self.map.index(cell)];
            set_bits(walls.into())
                .for_each(|direction| around[direction % 8] = cells_of(ABSENT).start);
        }
        around
    }

    #[inline(never)]
    fn around_at_tile_edge(&mut self, cell: IVec2) -> Neighbours {
        let mut around = Neighbours::default();
        for (address, to) in around.iter_mut().zip(AROUND) {
            *address = self.enter(cell + to);
        }
        around
    }

    #[inline(always)]
    fn cost_at(&self, index: usize, address: usize) -> f32 {
        let jam = self.tiles.jam[address].saturating_sub(IGNORED_JAM);
        self.map.grid.cost_at(index) + f32::from(jam) * JAM_UNIT
    }

    /// A copy is never settled by itself, but gets the sample of its owner.
    #[inline(always)]
    fn is_copy(&self, cell: IVec2) -> bool {
        self.map.owner(cell).is_shared() && self.map.owner_of(cell) != cell
    }

    /// Writes the cell's sample, updates its neighbours, and returns the length of its path.
    #[inline(always)]
    fn settle(&mut self, cell: IVec2, address: usize, mut cost: f32) -> f32 {
        let (around, index) = (self.around(cell, address), self.map.index(cell));
        if self.map.links.has_end_at(index)
            && let Some(length) = self.settle_on_link(cell, address, cost)
        {
            self.pass_on_from_link(cell, address, &around, cost);
            return length;
        }
        let (tiles, walls) = (&*self.tiles, self.map.walls[index]);
        let downhill = |before: usize| {
            let [low, high] = [before, before + 1].map(|side| tiles.arrival[around[side]].abs());
            let drop = (cost - low.min(high)).max(0.0);
            let is_after = low > high;
            (
                f32::from_bits(drop.to_bits() ^ u32::from(!is_after) << 31),
                before + usize::from(is_after),
            )
        };
        let ((drop_x, across), (drop_y, along)) = (downhill(0), downhill(2));
        let is_across = drop_x.abs() > drop_y.abs();
        let parent = around[select_unpredictable(is_across, across, along)];
        let (parent, parent_length) = (tiles.samples[parent], tiles.lengths[parent]);
        let mut direction = Vec2::new(drop_x, drop_y);
        let corner = 4 + across + 2 * (along - 2);
        let leads_into_wall = (walls >> across | walls >> along) & 1 == 1;
        if (walls >> corner & 1 == 1) & !leads_into_wall & (drop_x != 0.0) & (drop_y != 0.0) {
            // Two paths around one corner meet here, and their average would lead straight into it.
            direction *= if is_across { Vec2::X } else { Vec2::Y };
        }
        let mut length = self.length(&around, [across, along], direction);
        let mut sight = 0;
        if parent.sight() > 0
            && !self.front.is_past_walls
            && let Some(Some(source)) = self.front.sources.get(usize::from(parent.target()))
            && self.cost_at(index, address) == source.cost
        {
            // The source may be on another sheet.
            let to_source = self.map.on_map(source.cell) - self.map.on_map(cell);
            let offset = source.point - ((source.cell - to_source).as_vec2() + 0.5);
            let straight = offset.length();
            // The wave started at the centre of the source's cell, up to one cell from the source.
            let is_downhill =
                direction.dot(offset) >= MIN_SIGHT_COSINE * direction.length() * (straight - 1.0);
            if is_downhill && cost + source.cost >= straight * source.cost * MIN_SIGHT_COST {
                sight = self.sight(&around, to_source, parent.target());
            }
            if sight >= IN_SIGHT {
                (direction, length, cost) = (offset, straight, straight * source.cost);
                sight |= if self.map.is_near_wall(index) {
                    0
                } else {
                    IN_THE_OPEN
                };
            }
        }
        self.tiles.lengths[address] = length;
        let mut distance = cost * self.front.cells_per_cost;
        if sight < IN_SIGHT && parent.distance.is_finite() {
            distance +=
                ((parent.distance + (length - parent_length)).max(0.0) - distance) * SMOOTHING;
        }
        self.tiles.samples[address] = match (sight, self.front.is_past_walls) {
            (0, false) if parent.pile_cells() > 1 => {
                FlowSample::before_link(distance, direction, false, parent.pile_cells() - 1)
            }
            (0, false) => FlowSample::without_sight(distance, direction, PathState::Complete),
            (0, true) => FlowSample::without_sight(distance, direction, PathState::Partial),
            _ => FlowSample::with_sight(distance, direction, parent.target(), sight),
        };
        self.pass_on(cell, address, &around, cost);
        length
    }

    /// Returns the length of a path that leaves in `direction`, between the neighbours on two
    /// `sides`.
    #[inline(always)]
    fn length(&self, around: &Neighbours, sides: [usize; 2], direction: Vec2) -> f32 {
        let tiles = &*self.tiles;
        let settled = |side: usize| {
            let is_settled = tiles.arrival[around[side]].is_sign_negative();
            is_settled.then(|| tiles.lengths[around[side]])
        };
        let (shares, mut sum, mut total) = (direction.abs().normalize_or_zero(), 0.0, 0.0);
        for (side, share) in sides.into_iter().zip(shares.to_array()) {
            // The sign bit makes a mask, because a branch on it could not be predicted.
            let mask = (tiles.arrival[around[side]].to_bits().cast_signed() >> 31).cast_unsigned();
            let masked = |value: f32| f32::from_bits(value.to_bits() & mask);
            sum += masked(share * (tiles.lengths[around[side]] + share));
            total += masked(share);
        }
        match total > 0.0 && sum.is_finite() {
            true => sum / total,
            false => (0..4).filter_map(settled).fold(1e9, f32::min) + 1.0,
        }
    }

    /// Blends the sight of the two neighbours between which the line to the source runs.
    #[inline(always)]
    fn sight(&self, around: &Neighbours, to_source: IVec2, target: u8) -> u8 {
        let weights = to_source.abs().as_uvec2();
        let sides = [
            usize::from(to_source.x > 0),
            2 + usize::from(to_source.y > 0),
        ];
        let (mut seen, mut total) = (0, 0);
        for (side, weight) in sides.into_iter().zip(weights.to_array()) {
            let sample = self.tiles.samples[around[side]];
            let arrival = self.tiles.arrival[around[side]];
            if arrival.is_sign_negative() {
                seen += weight * u32::from(sample.sight()) * u32::from(sample.target() == target);
            } else if arrival.is_finite() && weight * 3 < weights.max_element() {
                // This neighbour is almost as far from the source, and is about to be settled.
                continue;
            }
            total += weight;
        }
        ((seen + total / 2) / total.max(1)) as u8
    }

    /// Updates the neighbours of a cell that has its sample, in every sheet that holds the cell.
    #[inline(always)]
    fn pass_on(&mut self, cell: IVec2, address: usize, around: &Neighbours, cost: f32) {
        match self.map.owner(cell).is_shared() {
            true => self.pass_on_at_seam(cell, address, cost),
            false => self.update_neighbours::<false>(cell, address, around, cost),
        }
        if self.map.links.has_end_at(self.map.index(cell)) {
            self.queue_starts_of_links(cell, cost);
        }
    }

    /// This keeps a second copy of [`Self::pass_on`] out of the wave's loop.
    #[inline(never)]
    fn pass_on_from_link(&mut self, cell: IVec2, address: usize, around: &Neighbours, cost: f32) {
        self.pass_on(cell, address, around, cost);
    }

    #[inline(never)]
    fn pass_on_at_seam(&mut self, cell: IVec2, address: usize, cost: f32) {
        let (map, sample, length) = (
            self.map,
            self.tiles.samples[address],
            self.tiles.lengths[address],
        );
        let copies = map.grid.copies_of(cell + map.to_grid());
        for cell in copies
            .into_iter()
            .map(|copy| copy - map.to_grid())
            .chain([cell])
        {
            let address = self.enter(cell);
            (self.tiles.samples[address], self.tiles.lengths[address]) = (sample, length);
            let around = self.around(cell, address);
            self.update_neighbours::<true>(cell, address, &around, cost);
        }
    }

    /// Marks the cell as settled, and lowers the cost of each neighbour that is cheaper through it.
    /// Only a cell at a seam can be next to a copy.
    #[inline(always)]
    fn update_neighbours<const AT_SEAM: bool>(
        &mut self,
        cell: IVec2,
        address: usize,
        around: &Neighbours,
        cost: f32,
    ) {
        self.tiles.arrival[address] = -cost;
        let (map, index) = (self.map, self.map.index(cell));
        let (arrivals, jams) = (&mut self.tiles.arrival[..], &self.tiles.jam[..]);
        let [west, east, north, south, a, b, c, d] = *around;
        let known = Vec4::new(
            arrivals[west],
            arrivals[east],
            arrivals[north],
            arrivals[south],
        );
        let (unsettled, walls) = (
            !known.is_negative_bitmask() & 0xf,
            u32::from(map.walls[index]),
        );
        // The four sides are worked out together, because no branch on them could be predicted.
        let corners = Vec4::new(arrivals[a], arrivals[b], arrivals[c], arrivals[d]).abs();
        let jams = UVec4::new(
            jams[west].into(),
            jams[east].into(),
            jams[north].into(),
            jams[south].into(),
        );
        let jams = (jams.as_vec4() - f32::from(IGNORED_JAM)).max(Vec4::ZERO);
        let steps = map.grid.costs_beside(index) + jams * JAM_UNIT;
        let arrival = arrival_costs(Vec4::splat(cost), corners.xyxz().min(corners.zwyw()), steps);
        let mut cheaper = arrival.cmplt(known).bitmask() & unsettled & !walls;
        if AT_SEAM {
            for side in set_bits(cheaper.into()).filter(|&side| self.is_copy(cell + AROUND[side])) {
                cheaper &= !(1 << side);
            }
        }
        let (lowered, arrivals) = (arrival.to_array(), &mut self.tiles.arrival[..]);
        for (side, known) in known.to_array().into_iter().enumerate() {
            let bits = select_unpredictable(
                cheaper >> side & 1 == 1,
                lowered[side].to_bits(),
                known.to_bits(),
            );
            arrivals[around[side]] = f32::from_bits(bits);
        }
        for side in set_bits((cheaper & change_bucket(known, arrival)).into()).map(|side| side % 4)
        {
            self.front
                .queue
                .push(ShortCell::of(cell + AROUND[side]), lowered[side]);
        }
        if self.records_walls && unsettled & walls != 0 {
            self.record_walls(cell, unsettled & walls);
        }
    }

    fn record_walls(&mut self, cell: IVec2, sides: u32) {
        for next in set_bits(sides.into()).map(|side| cell + AROUND[side]) {
            if self.map.is_on_a_sheet(next) && !self.is_copy(next) {
                self.front.walls_met.push(ShortCell::of(next));
            }
        }
    }
}

pub fn source_at(map: &WallMap, center: Vec2) -> WaveSource {
    let approaches = map.approaches(center);
    let fallback = || map.point_in(map.clamp_inside(map.cell(center)), center);
    let position = approaches.first().copied().unwrap_or_else(fallback);
    let cell = map.cell(position);
    WaveSource {
        point: map.to_cells.transform_point2(position),
        cell,
        cost: map.grid.cost_at(map.index(cell)),
        sides: approaches.len() as u8,
    }
}

/// Returns the costs at which a straight front reaches four cells, given the costs `a` and `b` at which
/// it passed two perpendicular neighbours of each.
#[inline(always)]
fn arrival_costs(a: Vec4, b: Vec4, cost: Vec4) -> Vec4 {
    let apart = (a - b).abs();
    let slanted = (a + b + (2.0 * cost * cost - apart * apart).sqrt()) * 0.5;
    Vec4::select(apart.cmpge(cost), a.min(b) + cost, slanted)
}
