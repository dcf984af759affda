//! Moves bodies between the active sets.
//!
//! A body leaves its band in the band's turn, and waits at the full rate until the turn of the band
//! that it has walked into.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::ReducedRate;
use super::substeps::speeds_in;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::level;
use crate::crowd::bodies::list::{BodyList, CHUNK};
use crate::crowd::bodies::status::{IN_REACH, who_has};
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, lane_groups, load, set_lanes};
use crate::crowd::memory::prefetch_item;
use crate::crowd::routing::participants::Participants;
use crate::crowd::{CrowdId, Crowds, World};

/// The number of blocks that a thread takes at a time.
const BLOCKS_PER_BATCH: usize = 8 * CHUNK;
/// A block is loaded this many blocks before its turn.
const PREFETCHED: usize = 8;

/// For each batch of blocks, the places of the bodies that change their set, with their new sets.
#[derive(Default)]
pub struct Moves(Vec<Vec<(usize, BodySet)>>);

/// The rules that decide the set of a body in the present step.
struct Membership<'a> {
    crowds: &'a Crowds,
    participants: &'a Participants,
    reduced: Option<&'a ReducedRate>,
    /// See [`SubstepPlan::speed_limit`](super::substeps::SubstepPlan::speed_limit).
    speed_limit: f32,
}

impl Membership<'_> {
    #[inline(always)]
    fn find_moves<S: Simd>(
        &self,
        simd: S,
        bodies: &BodyList,
        set: BodySet,
        batch: usize,
        moves: &mut Vec<(usize, BodySet)>,
    ) {
        let band = self.reduced.map_or(set, ReducedRate::due_band);
        let [own, band, fast, full_rate] =
            [set, band, BodySet::FAST, BodySet::FULL_RATE].map(|set| set.place(0) as u32);
        for block in (0..bodies.blocks())
            .skip(batch * BLOCKS_PER_BATCH)
            .take(BLOCKS_PER_BATCH)
        {
            // This is the first look at a band in its turn, so none of it is in the cache.
            if let Some(ahead) = bodies.attributes.get(block + PREFETCHED) {
                prefetch_item(&ahead.speed);
                prefetch_item(&ahead.status);
                prefetch_item(&bodies.owners[block + PREFETCHED]);
            }
            let is_fast = speeds_in(simd, bodies, block).simd_gt(self.speed_limit)
                & self.participants.who_moves(simd, &bodies.owners[block]);
            let mut wanted = is_fast.select(Bits::splat(simd, fast), Bits::splat(simd, full_rate));
            if let Some(reduced) = self.reduced {
                let is_far = self.who_belongs_in_band(simd, reduced, bodies, block);
                wanted = is_far.select(Bits::splat(simd, band), wanted);
            }
            let is_occupied = load(simd, &bodies.radii.0[block]).simd_gt(0.0);
            for lane in set_lanes((is_occupied & wanted.simd_ne(own)).to_bitmask()) {
                let (index, (to, _)) = (block * LANES + lane, BodySet::of(wanted[lane] as usize));
                let knockbacks = &self.crowds[CrowdId(bodies.crowd(index))].knockbacks;
                let is_thrown = to.is_band() && knockbacks.contains_key(&bodies.entry(index));
                let to = if is_thrown { BodySet::FULL_RATE } else { to };
                moves.extend((to != set).then_some((set.place(index), to)));
            }
        }
    }

    #[inline(always)]
    fn who_belongs_in_band<S: Simd>(
        &self,
        simd: S,
        reduced: &ReducedRate,
        bodies: &BodyList,
        block: usize,
    ) -> Mask<S> {
        let (layout, owners) = (&reduced.layout, &bodies.owners[block]);
        let position = bodies.positions.block(simd, block);
        let (radius, sheet) = (
            load(simd, &bodies.radii.0[block]),
            Bits::load_array(simd, owners.sheets()),
        );
        let mut lanes = layout.who_is_in(reduced.turn(), position, sheet) & radius.simd_gt(0.0);
        lanes &= !(reduced.near).who_is_on_it(layout.side().patches_at(position), owners, lanes);
        if !lanes.any_true() {
            return lanes;
        }
        // An attack must be noticed in the very step in which it is due.
        lanes &= !who_has(
            Bits::load_array(simd, bodies.attributes[block].status),
            IN_REACH,
        ) & radius.simd_le(layout.largest_radius())
            & speeds_in(simd, bodies, block).simd_le(layout.speed_limit())
            & !owners.who_is_outside(simd)
            & (owners.who_is_on(simd, level::GROUND) | owners.who_is_on(simd, level::FLYING));
        for (crowd, own) in lane_groups(Bits::load_array(simd, owners.crowd)) {
            if (own & lanes).any_true() && self.crowds[CrowdId(crowd)].keeps_full_rate() {
                lanes &= !own;
            }
        }
        lanes
    }
}

impl World {
    /// Puts the bodies of the sets that move in this step into the sets that they belong in.
    pub(in crate::crowd) fn regroup(&mut self) {
        let (reduced, plan) = (self.state.rates.reduced.as_ref(), self.scratch.plan);
        let has_fast_bodies = self.broadphase.sets[BodySet::FAST.index()].count > 0;
        if reduced.is_none() && plan.fast_parts == 0 && !has_fast_bodies {
            return;
        }
        let membership = Membership {
            crowds: &self.state.crowds,
            participants: &self.scratch.participants,
            reduced,
            speed_limit: plan.speed_limit,
        };
        let (Moves(mut moves), mut used) = (std::mem::take(&mut self.scratch.moves), 0);
        let sets = [BodySet::FULL_RATE, BodySet::FAST].into_iter();
        for set in sets.chain(reduced.map(ReducedRate::due_band)) {
            let (bodies, level) = (self.state.bodies.list(set), self.simd.0);
            let batches = used..used + bodies.blocks().div_ceil(BLOCKS_PER_BATCH);
            used = batches.end;
            moves.resize_with(moves.len().max(used), || Vec::with_capacity(CHUNK * LANES));
            self.workers.for_each(moves[batches].iter_mut().enumerate(), |(batch, moves)| {
                dispatch!(level, simd => membership.find_moves(simd, bodies, set, batch, moves));
            });
        }
        // A quarter of a large crowd may enter the band at once.
        if let Some(band) = reduced.map(ReducedRate::due_band) {
            let all = moves[..used].iter().flatten();
            self.reserve_bodies(band, all.filter(|&&(_, set)| set == band).count());
        }
        for batch in &mut moves[..used] {
            (batch.drain(..)).for_each(|(place, set)| _ = self.move_to_set(place, set));
            batch.shrink_to(CHUNK * LANES);
        }
        moves.truncate(2 * used);
        self.scratch.moves = Moves(moves);
    }

    /// Moves an active body to another active set, and returns its new place. A band may only get
    /// bodies at the start of its turn.
    pub(in crate::crowd) fn move_to_set(&mut self, place: usize, set: BodySet) -> usize {
        let bodies = &mut self.state.bodies;
        let (crowd, mut body) = (bodies.crowd(place), bodies.get(place));
        if set.is_band() {
            // The solver does not reset the motion of a body that is asleep or paused.
            let own = &mut body.attributes;
            (own.moved_x, own.moved_y, own.turned) = (0.0, 0.0, 0.0);
        }
        bodies.vacate(place);
        self.broadphase.sets[BodySet::of(place).0.index()].count_out(body.radius);
        let place = set.place(bodies.list_mut(set).push(crowd, &body));
        self.broadphase.add(crowd, &body, place);
        place
    }

    /// Moves a body to the full rate if it is in a band, and returns its place.
    pub(in crate::crowd) fn leave_band(&mut self, place: usize) -> usize {
        match BodySet::of(place).0.is_band() {
            true => self.move_to_set(place, BodySet::FULL_RATE),
            false => place,
        }
    }

    /// Moves all bodies of some active sets to the full rate, and releases the memory of those sets.
    pub(super) fn empty_sets(&mut self, sets: impl Iterator<Item = BodySet>) {
        let (bodies, mut count) = (&mut self.state.bodies, 0);
        for set in sets {
            let all = bodies.list(BodySet::FULL_RATE).len() + bodies.list(set).len();
            bodies.list_mut(BodySet::FULL_RATE).reserve(all);
            for place in (0..bodies.list(set).len()).map(|index| set.place(index)) {
                if bodies.is_occupied(place) {
                    let (crowd, body) = (bodies.crowd(place), bodies.get(place));
                    let place = bodies.list_mut(BodySet::FULL_RATE).push(crowd, &body);
                    self.broadphase.add_for_sort(crowd, &body, place);
                    count += 1;
                }
            }
            (*bodies.list_mut(set), self.broadphase.sets[set.index()]) = Default::default();
            self.scratch.solvers[set] = Default::default();
        }
        if count > 0 {
            self.refresh_broadphase();
        }
    }
}
