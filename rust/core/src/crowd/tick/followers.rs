//! What the agents of a block tell their field in a survey: where they are, and how they jam.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::crowd::ground::flow::Flow;
use crate::crowd::ground::flow::demand::{Witness, add_jam};
use crate::crowd::ground::flow::queue::ShortCell;
use crate::crowd::ground::flow::tiles::{FlowTiles, TILE_SIDE};
use crate::crowd::ground::wall_map::{Footing, WallMap};
use crate::crowd::plane::lanes::{
    Bits, Floats, Lanes, Mask, Vectors, lane_groups, set_lanes, splat,
};
use crate::crowd::state::attributes::IDLE_THROTTLE;
use crate::crowd::state::mind::{IN_PACK, who_has};
use crate::grid::block;

/// How much an agent at full speed adds to the jam, beside one that stands.
const PASSING_JAM: f32 = 0.4;
/// In cells. An agent with a larger radius jams several.
const ONE_CELL_RADIUS: f32 = 0.75;
/// In cells.
const WIDEST_JAM: i32 = 12;
/// Below this share of full speed, an agent is in a queue.
const QUEUEING: f32 = 0.6;

/// Where the witness of each goal and tile is, among those of that goal.
#[derive(Default)]
pub struct WitnessIndex {
    places: FxHashMap<(u32, u32), u32>,
    /// Neighbours are mostly in one tile.
    latest: Option<((u32, u32), u32)>,
}

impl WitnessIndex {
    pub fn clear(&mut self) {
        self.places.clear();
        self.latest = None;
    }

    /// Keeps `witness` if it has the longest way so far.
    #[inline(always)]
    fn offer(&mut self, goal_and_tile: (u32, u32), witness: Witness, all: &mut Vec<Witness>) {
        let place = match self.latest {
            Some((latest, place)) if latest == goal_and_tile => place,
            _ => *self.places.entry(goal_and_tile).or_insert(all.len() as u32),
        };
        self.latest = Some((goal_and_tile, place));
        match all.get_mut(place as usize) {
            Some(known) if known.distance < witness.distance => *known = witness,
            Some(_) => {}
            None => all.push(witness),
        }
    }
}

/// Eight agents, of which those in `lanes` follow the field of `goal`.
pub struct Followers<S: Simd> {
    pub goal: u32,
    pub lanes: Mask<S>,
    pub position: Vectors<S>,
    pub radius: Floats<S>,
    pub minds: Bits<S>,
    pub throttle: Floats<S>,
}

impl<S: Simd> Followers<S> {
    #[inline(always)]
    pub fn report(&self, map: &WallMap, flow: &mut Flow, index: &mut WitnessIndex) {
        let (simd, footing) = (self.radius.simd, map.footing(self.position));
        let (mut distances, mut current) = (Lanes::default(), Lanes::default());
        for (lane, (distance, current)) in distances.iter_mut().zip(&mut current).enumerate() {
            let post = flow.post(cell_of(&footing, lane));
            *distance = post.distance;
            *current = if post.is_current() {
                post.distance
            } else {
                f32::INFINITY
            };
        }
        let has_way = Floats::load_array(simd, distances).simd_lt(f32::INFINITY);
        flow.demand.followers += count(self.lanes);
        flow.demand.lost += count(self.lanes & !has_way);
        self.offer_witnesses(&footing, Floats::load_array(simd, current), flow, index);

        let on_the_way = self.lanes & has_way & !who_has(self.minds, IN_PACK);
        let pace = ((self.throttle - IDLE_THROTTLE) / (1.0 - IDLE_THROTTLE)).max(0.0);
        flow.demand.queueing += count(on_the_way & pace.simd_lt(QUEUEING));
        let size = self.radius / map.cell_size;
        let area = size * size * std::f32::consts::PI;
        let held = splat(simd, 1.0) - pace * (1.0 - PASSING_JAM);
        let (share, is_small) = (area.min(1.0) * held, size.simd_lt(ONE_CELL_RADIUS));
        for lane in set_lanes((on_the_way & is_small).to_bitmask()) {
            add_jam(&mut flow.tiles, cell_of(&footing, lane), share[lane]);
        }
        for lane in set_lanes((on_the_way & !is_small).to_bitmask()) {
            let center = map.to_cells.transform_point2(self.position.lane(lane));
            add_wide_jam(
                map,
                &mut flow.tiles,
                center,
                (size[lane], area[lane]),
                held[lane],
            );
        }
    }

    #[inline(always)]
    fn offer_witnesses(
        &self,
        footing: &Footing<S>,
        distances: Floats<S>,
        flow: &mut Flow,
        index: &mut WitnessIndex,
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
                index.offer(
                    (self.goal, tile),
                    Witness { cell, distance },
                    &mut flow.demand.witnesses,
                );
            }
        }
    }
}

/// On fine cells, a way would otherwise thread between the agents' centres. All is in cells.
fn add_wide_jam(
    map: &WallMap,
    tiles: &mut FlowTiles,
    center: Vec2,
    (radius, area): (f32, f32),
    held: f32,
) {
    let side = ((2.0 * radius + 0.5) as i32).min(WIDEST_JAM);
    let share = (area / (side * side) as f32).min(1.0) * held;
    for cell in block(
        (center - (side - 1) as f32 * 0.5).as_ivec2(),
        IVec2::splat(side),
    ) {
        add_jam(tiles, cell.clamp(IVec2::ONE, map.size() - 2), share);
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
