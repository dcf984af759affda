//! Collects, during a survey, where the agents that follow a field are and where they jam.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::crowd::bodies::attributes::IDLE_THROTTLE;
use crate::crowd::bodies::status::{IN_PACK, who_has};
use crate::crowd::flow::Flow;
use crate::crowd::flow::demand::{FarthestAgent, Jam};
use crate::crowd::flow::queue::ShortCell;
use crate::crowd::flow::tiles::{FlowTiles, TILE_SIDE};
use crate::crowd::geometry::lanes::{
    Bits, Floats, Lanes, Mask, Vectors, lane_groups, set_lanes, splat,
};
use crate::crowd::ground::wall_map::{CellPositions, WallMap};
use crate::grid::block;

/// An agent at full speed adds this share of the jam that a blocked agent adds.
const PASSING_JAM: f32 = 0.4;
/// An agent with an order adds less, or a marching block would split up to walk round itself.
const MARCHING_JAM: f32 = 0.15;
/// An agent with a radius of at least this many cells jams several cells.
const ONE_CELL_RADIUS: f32 = 0.75;
/// Such an agent jams a square whose side is this many radii.
const JAM_RADII: f32 = 3.0;
/// The side of that square is at most this many cells.
const WIDEST_JAM: i32 = 12;
/// An agent counts as queueing below this share of its full speed.
const QUEUEING: f32 = 0.6;
/// A list of jams keeps this much unused capacity, because freeing less is not worth the time.
const SPARE_JAMS: usize = 4096;

/// This holds the agent with the longest path in each tile, in the order that the tiles were met.
#[derive(Default)]
pub struct FarthestAgents {
    list: Vec<(u32, FarthestAgent)>,
    index_of_tile: FxHashMap<u32, u32>,
    /// This is the index of the latest tile. Consecutive agents mostly share a tile, so it saves
    /// lookups.
    latest: usize,
}

impl FarthestAgents {
    pub fn clear(&mut self) {
        self.list.clear();
        self.index_of_tile.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = FarthestAgent> {
        self.list.iter().map(|&(_, agent)| agent)
    }

    #[inline(always)]
    fn offer(&mut self, tile: u32, agent: FarthestAgent) {
        let latest = self.list.get(self.latest);
        if latest.is_none_or(|&(latest, _)| latest != tile) {
            let next = self.list.len() as u32;
            self.latest = *self.index_of_tile.entry(tile).or_insert(next) as usize;
        }
        match self.list.get_mut(self.latest) {
            Some((_, known)) if known.distance < agent.distance => *known = agent,
            Some(_) => {}
            None => self.list.push((tile, agent)),
        }
    }
}

/// A tally holds one thread's results for one field.
#[derive(Default)]
pub struct Tally {
    followers: u32,
    lost: u32,
    queueing: u32,
    piling: u32,
    farthest: FarthestAgents,
    jams: Vec<Jam>,
}

impl Tally {
    /// Moves the results into `flow`, and merges the farthest agents into `farthest`.
    pub fn drain_into(&mut self, flow: &mut Flow, farthest: &mut FarthestAgents) {
        flow.demand.followers += std::mem::take(&mut self.followers);
        flow.demand.lost += std::mem::take(&mut self.lost);
        flow.demand.queueing += std::mem::take(&mut self.queueing);
        flow.demand.piling += std::mem::take(&mut self.piling);
        for &(tile, agent) in &self.farthest.list {
            farthest.offer(tile, agent);
        }
        self.farthest.clear();
        let count = self.jams.len();
        (self.jams.drain(..)).for_each(|jam| jam.add_to(&mut flow.tiles));
        if self.jams.capacity() > 4 * count + SPARE_JAMS {
            self.jams.shrink_to(2 * count);
        }
    }

    /// Jams a square of `side` cells around `center`, which is in cell space. Otherwise paths would
    /// run between the centres of agents that are wider than a cell.
    fn add_wide_jam(
        &mut self,
        map: &WallMap,
        tiles: &FlowTiles,
        center: Vec2,
        side: i32,
        share: f32,
    ) {
        let corner = (center - (side - 1) as f32 * 0.5).as_ivec2();
        for cell in block(corner, IVec2::splat(side)) {
            let jam = Jam::at(tiles, map.clamp_inside(cell), share);
            self.jams.extend(jam);
        }
    }
}

/// These are eight agents. The agents in `lanes` follow the same field.
pub struct Followers<S: Simd> {
    pub lanes: Mask<S>,
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub statuses: Bits<S>,
    pub throttle: Floats<S>,
    /// Whether their field leads to buildings.
    pub besiege: bool,
    /// Whether it leads to the point of an order.
    pub march: bool,
}

impl<S: Simd> Followers<S> {
    #[inline(always)]
    pub fn report(&self, map: &WallMap, flow: &Flow, tally: &mut Tally) {
        let (simd, cells) = (self.radius.simd, map.cell_positions(self.position));
        let (mut distances, mut current) = (Lanes::default(), Lanes::default());
        let (mut pile_cells, mut sights) = (Lanes::<u32>::default(), Lanes::<u32>::default());
        for (lane, (distance, current)) in distances.iter_mut().zip(&mut current).enumerate() {
            let sample = flow.sample(cell_of(&cells, lane));
            (*distance, pile_cells[lane]) = (sample.distance, sample.pile_cells().into());
            sights[lane] = sample.sight().into();
            *current = if sample.is_current() {
                sample.distance
            } else {
                f32::INFINITY
            };
        }
        let has_path = Floats::load_array(simd, distances).simd_lt(f32::INFINITY);
        tally.followers += count(self.lanes);
        tally.lost += count(self.lanes & !has_path);
        let current = Floats::load_array(simd, current);
        self.offer_farthest(&cells, current, &mut tally.farthest);

        // A pile is no jam to walk round, because it needs more agents.
        let is_at_pile = Bits::load_array(simd, pile_cells).simd_ne(0);
        // A pack at a building is a jam, so that the others spread around the building.
        let is_at_wall =
            Mask::splat(simd, self.besiege) & Bits::load_array(simd, sights).simd_eq(0);
        let on_the_way =
            self.lanes & has_path & (!who_has(self.statuses, IN_PACK) | is_at_wall) & !is_at_pile;
        let pace = ((self.throttle - IDLE_THROTTLE) / (1.0 - IDLE_THROTTLE)).max(0.0);
        tally.piling += count(self.lanes & is_at_pile);
        tally.queueing += count(on_the_way & pace.simd_lt(QUEUEING));
        let size = self.radius / map.cell_size;
        let area = size * size * std::f32::consts::PI;
        let passing = if self.march {
            MARCHING_JAM
        } else {
            PASSING_JAM
        };
        let weight = splat(simd, 1.0) - pace * (1.0 - passing);
        let (share, is_small) = (area.min(1.0) * weight, size.simd_lt(ONE_CELL_RADIUS));
        for lane in set_lanes((on_the_way & is_small).to_bitmask()) {
            let jam = Jam::at(&flow.tiles, cell_of(&cells, lane), share[lane]);
            tally.jams.extend(jam);
        }
        for lane in set_lanes((on_the_way & !is_small).to_bitmask()) {
            let center = map.to_cells.transform_point2(self.position.lane(lane));
            let side = ((JAM_RADII * size[lane] + 0.5) as i32).min(WIDEST_JAM);
            let share = (area[lane] / (side * side) as f32).min(1.0) * weight[lane];
            tally.add_wide_jam(map, &flow.tiles, center, side, share);
        }
    }

    #[inline(always)]
    fn offer_farthest(
        &self,
        cells: &CellPositions<S>,
        distances: Floats<S>,
        farthest: &mut FarthestAgents,
    ) {
        const SHIFT: u32 = TILE_SIDE.ilog2();
        let tiles: Bits<S> = ((cells.y >> SHIFT) << 16 | cells.x >> SHIFT).bitcast();
        // Masking out the other agents keeps the order independent of where a block begins.
        let tiles = self.lanes.select(tiles, Bits::splat(tiles.simd, u32::MAX));
        for (tile, is_inside) in lane_groups(tiles) {
            let is_candidate = is_inside & self.lanes;
            let distance = is_candidate
                .select(distances, splat(tiles.simd, f32::MIN))
                .reduce_max();
            let is_farthest = is_candidate & distances.simd_eq(distance);
            if let Some(lane) = set_lanes(is_farthest.to_bitmask()).next() {
                let cell = ShortCell::of(cell_of(cells, lane));
                farthest.offer(tile, FarthestAgent { cell, distance });
            }
        }
    }
}

#[inline(always)]
fn cell_of<S: Simd>(cells: &CellPositions<S>, lane: usize) -> IVec2 {
    IVec2::new(cells.x[lane], cells.y[lane])
}

#[inline(always)]
fn count<S: Simd>(mask: Mask<S>) -> u32 {
    mask.to_bitmask().count_ones()
}
