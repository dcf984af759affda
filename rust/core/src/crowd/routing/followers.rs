//! What the agents of a block tell their field in a survey: where they are, and how they jam.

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
use crate::crowd::ground::wall_map::{Footing, WallMap};
use crate::grid::block;

/// How much an agent at full speed adds to the jam, beside one that stands.
const PASSING_JAM: f32 = 0.4;
/// In cells. An agent with a larger radius jams several.
const ONE_CELL_RADIUS: f32 = 0.75;
/// The side of the square that such an agent jams, in radii.
const JAM_RADII: f32 = 3.0;
/// In cells.
const WIDEST_JAM: i32 = 12;
/// Below this share of full speed, an agent is in a queue.
const QUEUEING: f32 = 0.6;
/// Less unused room than this is not worth giving back.
const SPARE_JAMS: usize = 4096;

/// For each tile, the one with the longest way. They are in the order in which tiles were met.
#[derive(Default)]
pub struct FarthestAgents {
    list: Vec<(u32, FarthestAgent)>,
    places: FxHashMap<u32, u32>,
    /// The place of the latest tile. Neighbours are mostly in one.
    latest: usize,
}

impl FarthestAgents {
    pub fn clear(&mut self) {
        self.list.clear();
        self.places.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = FarthestAgent> {
        self.list.iter().map(|&(_, farthest_agent)| farthest_agent)
    }

    #[inline(always)]
    fn offer(&mut self, tile: u32, farthest_agent: FarthestAgent) {
        if self
            .list
            .get(self.latest)
            .is_none_or(|&(latest, _)| latest != tile)
        {
            self.latest = *self.places.entry(tile).or_insert(self.list.len() as u32) as usize;
        }
        match self.list.get_mut(self.latest) {
            Some((_, known)) if known.distance < farthest_agent.distance => *known = farthest_agent,
            Some(_) => {}
            None => self.list.push((tile, farthest_agent)),
        }
    }
}

/// What some of the followers of one field have to tell it.
#[derive(Default)]
pub struct Tally {
    followers: u32,
    lost: u32,
    queueing: u32,
    farthest_agents: FarthestAgents,
    jams: Vec<Jam>,
}

impl Tally {
    /// Leaves it empty. `farthest_agents` are those of the tallies before it.
    pub fn hand_in(&mut self, flow: &mut Flow, farthest_agents: &mut FarthestAgents) {
        flow.demand.followers += std::mem::take(&mut self.followers);
        flow.demand.lost += std::mem::take(&mut self.lost);
        flow.demand.queueing += std::mem::take(&mut self.queueing);
        for &(tile, farthest_agent) in &self.farthest_agents.list {
            farthest_agents.offer(tile, farthest_agent);
        }
        self.farthest_agents.clear();
        let count = self.jams.len();
        (self.jams.drain(..)).for_each(|jam| jam.add_to(&mut flow.tiles));
        if self.jams.capacity() > 4 * count + SPARE_JAMS {
            self.jams.shrink_to(2 * count);
        }
    }
}

/// Eight agents, of which those in `lanes` follow one field.
pub struct Followers<S: Simd> {
    pub lanes: Mask<S>,
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub statuses: Bits<S>,
    pub throttle: Floats<S>,
}

impl<S: Simd> Followers<S> {
    #[inline(always)]
    pub fn report(&self, map: &WallMap, flow: &Flow, tally: &mut Tally) {
        let (simd, footing) = (self.radius.simd, map.footing(self.position));
        let (mut distances, mut current) = (Lanes::default(), Lanes::default());
        for (lane, (distance, current)) in distances.iter_mut().zip(&mut current).enumerate() {
            let sample = flow.sample(cell_of(&footing, lane));
            *distance = sample.distance;
            *current = if sample.is_current() {
                sample.distance
            } else {
                f32::INFINITY
            };
        }
        let has_way = Floats::load_array(simd, distances).simd_lt(f32::INFINITY);
        tally.followers += count(self.lanes);
        tally.lost += count(self.lanes & !has_way);
        self.offer_farthest_agents(
            &footing,
            Floats::load_array(simd, current),
            &mut tally.farthest_agents,
        );

        let on_the_way = self.lanes & has_way & !who_has(self.statuses, IN_PACK);
        let pace = ((self.throttle - IDLE_THROTTLE) / (1.0 - IDLE_THROTTLE)).max(0.0);
        tally.queueing += count(on_the_way & pace.simd_lt(QUEUEING));
        let size = self.radius / map.cell_size;
        let area = size * size * std::f32::consts::PI;
        let held = splat(simd, 1.0) - pace * (1.0 - PASSING_JAM);
        let (share, is_small) = (area.min(1.0) * held, size.simd_lt(ONE_CELL_RADIUS));
        for lane in set_lanes((on_the_way & is_small).to_bitmask()) {
            tally
                .jams
                .extend(Jam::at(&flow.tiles, cell_of(&footing, lane), share[lane]));
        }
        for lane in set_lanes((on_the_way & !is_small).to_bitmask()) {
            let center = map.to_cells.transform_point2(self.position.lane(lane));
            add_wide_jam(
                map,
                (&flow.tiles, &mut tally.jams),
                center,
                (size[lane], area[lane]),
                held[lane],
            );
        }
    }

    #[inline(always)]
    fn offer_farthest_agents(
        &self,
        footing: &Footing<S>,
        distances: Floats<S>,
        farthest_agents: &mut FarthestAgents,
    ) {
        const SHIFT: u32 = TILE_SIDE.ilog2();
        let tiles: Bits<S> = ((footing.y >> SHIFT) << 16 | footing.x >> SHIFT).bitcast();
        // Grouped by who follows, the order does not depend on where a block begins.
        for (tile, is_inside) in
            lane_groups(self.lanes.select(tiles, Bits::splat(tiles.simd, u32::MAX)))
        {
            let is_candidate = is_inside & self.lanes;
            let distance = is_candidate
                .select(distances, splat(tiles.simd, f32::MIN))
                .reduce_max();
            if let Some(lane) =
                set_lanes((is_candidate & distances.simd_eq(distance)).to_bitmask()).next()
            {
                let cell = ShortCell::of(cell_of(footing, lane));
                farthest_agents.offer(tile, FarthestAgent { cell, distance });
            }
        }
    }
}

/// On fine cells, a way would otherwise thread between the agents' centres. All is in cells.
fn add_wide_jam(
    map: &WallMap,
    (tiles, jams): (&FlowTiles, &mut Vec<Jam>),
    center: Vec2,
    (radius, area): (f32, f32),
    held: f32,
) {
    let side = ((JAM_RADII * radius + 0.5) as i32).min(WIDEST_JAM);
    let share = (area / (side * side) as f32).min(1.0) * held;
    for cell in block(
        (center - (side - 1) as f32 * 0.5).as_ivec2(),
        IVec2::splat(side),
    ) {
        jams.extend(Jam::at(
            tiles,
            cell.clamp(IVec2::ONE, map.size() - 2),
            share,
        ));
    }
}

#[inline(always)]
fn cell_of<S: Simd>(footing: &Footing<S>, lane: usize) -> IVec2 {
    IVec2::new(footing.x[lane], footing.y[lane])
}

#[inline(always)]
fn count<S: Simd>(mask: Mask<S>) -> u32 {
    mask.to_bitmask().count_ones()
}
