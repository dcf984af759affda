//! Stores the sleeping bodies, which substeps skip. They are grouped by square *patches* of ground.
//!
//! Only the list and the size of a patch are saved. The rest is rebuilt as bodies are added.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::attributes::flag;
use super::list::{Body, BodyList, CHUNK};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::geometry::patches::{PatchSet, PatchSide};

/// The largest radius of a sleeping agent, as a fraction of the side of a patch. With this limit,
/// one ring of patches is enough to keep it from touching agents that move.
const LARGEST_SLEEPER: f32 = 0.25;
/// Looking up a patch costs about as much as testing this many chunks.
const CHUNKS_PER_LOOKUP: u64 = 4;

/// Consecutive places whose bodies are in the same patch. A run ends where the next run starts.
struct PatchRun {
    patch: IVec2,
    start: u32,
    /// The index of the previous run of the same patch.
    earlier: Option<u32>,
}

/// A summary of one chunk of the list. It is not updated when bodies leave the chunk.
#[derive(Clone, Copy)]
pub struct SleepingChunk {
    /// The bounding box of the bodies' centres.
    pub bounds: Bounds,
    /// Whether any of the agents may be following a flow field.
    pub has_followers: bool,
    /// The ids of the agents' crowds, as bits from [`crowd_bit`].
    crowds: u64,
}

/// Crowds whose ids differ by 64 share a bit.
fn crowd_bit(crowd: u32) -> u64 {
    1 << (crowd % u64::BITS)
}

pub struct Sleepers {
    pub list: BodyList,
    pub side: PatchSide,
    /// The places of the bodies that have lost [`flag::ASLEEP`] since the latest substep.
    pub woken: Vec<usize>,
    patches: PatchSet,
    runs: Vec<PatchRun>,
    latest_runs: FxHashMap<IVec2, u32>,
    chunks: Vec<SleepingChunk>,
    bounds: Bounds,
    /// The number of sleeping agents of each crowd, by the crowd's id.
    counts: Vec<usize>,
}

impl Default for Sleepers {
    fn default() -> Self {
        Self::new(PatchSide(1.0))
    }
}

impl Sleepers {
    pub fn new(side: PatchSide) -> Self {
        Self {
            list: BodyList::default(),
            side,
            woken: Vec::new(),
            patches: PatchSet::default(),
            runs: Vec::new(),
            latest_runs: FxHashMap::default(),
            chunks: Vec::new(),
            bounds: Bounds::EMPTY,
            counts: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn count_of(&self, crowd: u32) -> usize {
        self.counts.get(crowd as usize).copied().unwrap_or(0)
    }

    /// Returns the ids of the crowds that have sleeping agents.
    pub fn crowds(&self) -> impl Iterator<Item = u32> {
        (0..self.counts.len() as u32).filter(|&crowd| self.count_of(crowd) > 0)
    }

    /// Returns a box that encloses the centres of all sleeping bodies.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Returns the largest radius that a body in this set may have.
    pub fn largest_radius(&self) -> f32 {
        self.side.0 * LARGEST_SLEEPER
    }

    pub fn patches(&self) -> &PatchSet {
        &self.patches
    }

    /// Adds a body and returns its place. `may_follow` says whether it may be following a flow
    /// field.
    pub fn push(&mut self, crowd: u32, body: &Body, may_follow: bool) -> usize {
        let place = self.list.push(crowd, body);
        let patch = self.side.patch_at(body.position);
        let earlier = self.latest_runs.get(&patch).copied();
        if earlier.is_none_or(|run| run as usize + 1 < self.runs.len()) {
            self.latest_runs.insert(patch, self.runs.len() as u32);
            self.runs.push(PatchRun {
                patch,
                start: place as u32,
                earlier,
            });
            self.patches.insert(patch);
        }
        let (chunk, point) = (place / (CHUNK * LANES), Bounds::at(body.position));
        let new_chunk = SleepingChunk {
            bounds: point,
            has_followers: false,
            crowds: 0,
        };
        self.chunks.resize(chunk + 1, new_chunk);
        self.chunks[chunk].bounds = self.chunks[chunk].bounds.union(point);
        self.chunks[chunk].has_followers |= may_follow;
        self.chunks[chunk].crowds |= crowd_bit(crowd);
        self.bounds = self.bounds.union(point);
        let crowds = self.counts.len().max(crowd as usize + 1);
        self.counts.resize(crowds, 0);
        self.counts[crowd as usize] += 1;
        if body.attributes.timers & flag::ASLEEP == 0 {
            self.woken.push(place);
        }
        place
    }

    pub fn vacate(&mut self, place: usize) {
        self.counts[self.list.crowd(place) as usize] -= 1;
        self.list.vacate(place);
    }

    /// Returns the patch in which a body fell asleep. A knockback may have moved it out since then.
    pub fn patch_of(&self, place: usize) -> IVec2 {
        self.runs[self.runs.partition_point(|run| run.start as usize <= place) - 1].patch
    }

    /// Forgets a patch whose bodies are about to leave the set.
    pub fn close(&mut self, patch: IVec2) {
        self.latest_runs.remove(&patch);
        self.patches.remove(patch);
    }

    /// Returns the ranges of places in a patch, including vacant places.
    #[inline]
    pub fn runs_in(&self, patch: IVec2) -> impl Iterator<Item = Range<usize>> {
        let latest = self.latest_runs.get(&patch).copied();
        std::iter::successors(latest, |&run| self.runs[run as usize].earlier).map(|run| {
            let next = self.runs.get(run as usize + 1);
            self.runs[run as usize].start as usize
                ..next.map_or(self.list.len(), |next| next.start as usize)
        })
    }

    /// Returns the place of one body for each patch and sheet, among the crowds that `is_wanted`.
    /// That is enough to find the way to them, because they wake before anyone arrives.
    pub fn one_per_patch(&self, is_wanted: impl Fn(u32) -> bool) -> impl Iterator<Item = usize> {
        let (list, mut latest) = (&self.list, None);
        let wanted = self.crowds().filter(|&crowd| is_wanted(crowd));
        let wanted = wanted.fold(0, |bits, crowd| bits | crowd_bit(crowd));
        let chunks = self
            .chunks()
            .filter(move |(chunk, _)| chunk.crowds & wanted != 0);
        let places = chunks.flat_map(|(_, blocks)| blocks.start * LANES..blocks.end * LANES);
        places.filter(move |&place| {
            list.is_occupied(place) && is_wanted(list.crowd(place)) && {
                let ground = Some((self.side.patch_at(list.position(place)), list.sheet(place)));
                std::mem::replace(&mut latest, ground) != ground
            }
        })
    }

    /// Returns each chunk with its range of blocks.
    pub fn chunks(&self) -> impl Iterator<Item = (SleepingChunk, Range<usize>)> {
        let blocks = |index: usize| index * CHUNK..((index + 1) * CHUNK).min(self.list.blocks());
        (self.chunks.iter().enumerate()).map(move |(index, &chunk)| (chunk, blocks(index)))
    }

    /// Calls `visit` with ranges of places that include every body that touches `area`. They may
    /// include other bodies too, and they do not overlap.
    #[inline(always)]
    pub fn visit_area(&self, area: Bounds, mut visit: impl FnMut(Range<usize>)) {
        let area = area.grown(self.largest_radius()).intersection(self.bounds);
        if area.is_empty() {
            return;
        }
        let [first, last] = self.side.patches_in(area);
        let lookups = (last - first + 1).as_u64vec2().element_product();
        if lookups > (self.chunks.len() + CHUNK) as u64 / CHUNKS_PER_LOOKUP {
            let near =
                (self.chunks()).filter(|(chunk, _)| !chunk.bounds.intersection(area).is_empty());
            return near.for_each(|(_, blocks)| visit(blocks.start * LANES..blocks.end * LANES));
        }
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                for run in self.runs_in(IVec2::new(x, y)) {
                    visit(run);
                }
            }
        }
    }

    /// Returns the same bodies in the same order, with no vacant place between them.
    pub fn compacted(&self) -> Self {
        let mut compact = Self::new(self.side);
        compact.list.reserve(LANES + self.count());
        for place in self.list.occupied() {
            let may_follow = self.chunks[place / (CHUNK * LANES)].has_followers;
            compact.push(self.list.crowd(place), &self.list.get(place), may_follow);
        }
        compact
    }
}
