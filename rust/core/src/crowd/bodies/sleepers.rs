//! The bodies that no tick looks at, patch by patch of the ground.
//!
//! The list and the side of a patch are state. The rest is worked out from them as bodies are added.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::attributes::flag;
use super::list::{Body, BodyList, CHUNK};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::geometry::patches::{PatchSet, PatchSide};

/// The largest radius of one that sleeps, in patches. A ring of patches then keeps it out of touch.
pub const LARGEST_SLEEPER: f32 = 0.25;
/// Looking up a patch costs about as much as testing this many chunks.
const CHUNKS_PER_LOOKUP: u64 = 4;

/// Places that follow each other and are of one patch. It ends where the next begins.
struct PatchRun {
    patch: IVec2,
    start: u32,
    /// Another of the same patch.
    earlier: Option<u32>,
}

/// What holds for a chunk of the list, or did before some left it.
#[derive(Clone, Copy)]
pub struct SleepingChunk {
    /// Round the centres.
    pub bounds: Bounds,
    pub has_followers: bool,
}

pub struct Sleepers {
    pub list: BodyList,
    pub side: PatchSide,
    /// The places of those who have lost [`flag::ASLEEP`] since the latest tick.
    pub woken: Vec<usize>,
    patches: PatchSet,
    runs: Vec<PatchRun>,
    latest_runs: FxHashMap<IVec2, u32>,
    chunks: Vec<SleepingChunk>,
    bounds: Bounds,
    /// By a crowd's slot.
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

    /// The slots of the crowds that have any.
    pub fn crowds(&self) -> impl Iterator<Item = u32> {
        (0..self.counts.len() as u32).filter(|&crowd| self.count_of(crowd) > 0)
    }

    /// Round their centres.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// None that is here, or may come, has a larger radius.
    pub fn largest_radius(&self) -> f32 {
        self.side.0 * LARGEST_SLEEPER
    }

    pub fn patches(&self) -> &PatchSet {
        &self.patches
    }

    /// Returns its place in the list. `may_follow` says whether it may be on a field.
    pub fn push(&mut self, crowd: u32, body: &Body, may_follow: bool) -> usize {
        let (place, patch) = (
            self.list.push(crowd, body),
            self.side.patch_at(body.position),
        );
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
        self.chunks.resize(
            chunk + 1,
            SleepingChunk {
                bounds: point,
                has_followers: false,
            },
        );
        self.chunks[chunk].bounds = self.chunks[chunk].bounds.union(point);
        self.chunks[chunk].has_followers |= may_follow;
        self.bounds = self.bounds.union(point);
        self.counts
            .resize(self.counts.len().max(crowd as usize + 1), 0);
        self.counts[crowd as usize] += 1;
        self.woken
            .extend((body.attributes.timers & flag::ASLEEP == 0).then_some(place));
        place
    }

    pub fn vacate(&mut self, place: usize) {
        self.counts[self.list.crowd(place) as usize] -= 1;
        self.list.vacate(place);
    }

    /// The patch that it fell asleep in, from which a throw may have moved it.
    pub fn patch_of(&self, place: usize) -> IVec2 {
        self.runs[self.runs.partition_point(|run| run.start as usize <= place) - 1].patch
    }

    /// Forgets a patch, whose bodies are about to leave.
    pub fn close(&mut self, patch: IVec2) {
        self.latest_runs.remove(&patch);
        self.patches.remove(patch);
    }

    /// The places in a patch, vacant ones included.
    #[inline]
    pub fn runs_in(&self, patch: IVec2) -> impl Iterator<Item = Range<usize>> {
        let latest = self.latest_runs.get(&patch).copied();
        std::iter::successors(latest, |&run| self.runs[run as usize].earlier).map(|run| {
            let next = self.runs.get(run as usize + 1);
            self.runs[run as usize].start as usize
                ..next.map_or(self.list.len(), |next| next.start as usize)
        })
    }

    /// Each with its blocks.
    pub fn chunks(&self) -> impl Iterator<Item = (SleepingChunk, Range<usize>)> {
        let blocks = |index: usize| index * CHUNK..((index + 1) * CHUNK).min(self.list.blocks());
        (self.chunks.iter().enumerate()).map(move |(index, &chunk)| (chunk, blocks(index)))
    }

    /// Calls `visit` with runs that hold every body that touches `area`, among others. No place is
    /// in two runs.
    #[inline(always)]
    pub fn visit_area(&self, area: Bounds, mut visit: impl FnMut(Range<usize>)) {
        let area = area.grown(self.largest_radius()).intersection(self.bounds);
        if area.is_empty() {
            return;
        }
        let [first, last] = self.side.patches_in(area);
        let lookups = (last - first + 1).as_u64vec2().element_product();
        if lookups > (self.chunks.len() + CHUNK) as u64 / CHUNKS_PER_LOOKUP {
            let near = self
                .chunks()
                .filter(|(chunk, _)| !chunk.bounds.intersection(area).is_empty());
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

    /// The same bodies in the same order, with no vacant place between them.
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
