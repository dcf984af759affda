//! Finds the ground near a target on a level with several storeys.
//!
//! The target's own sheet counts as far as the distance reaches. Another sheet counts where it can
//! be reached over a seam within that distance, and where no floor lies between it and the target.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use glam::{Affine2, IVec2, Vec2};
use smallvec::SmallVec;

use crate::bits::set_bits;
use crate::crowd::bodies::list::Owners;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Bits, Ints, Mask, lane_groups};
use crate::crowd::geometry::patches::{PatchSet, PatchSide, disc_rows};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;

/// Storeys are not told apart if the distance spans more patches than this, which limits the work.
pub const MAX_REACH: f32 = 32.0;
/// The seams within this many patches of each other count as one.
const SEAM_SPAN: f32 = 2.0;

/// The part of a seam that lies in one patch.
pub struct Seam {
    patch: IVec2,
    pub sheets: [u32; 2],
    /// These enclose the cells on both sides of the seam.
    pub bounds: Bounds,
}

/// The places where a floor leads from one sheet to another. This is a cache.
#[derive(Default)]
pub struct Seams {
    /// The list was made for these sheets, this placement of the grid and these patches.
    key: Option<(u64, Affine2, PatchSide)>,
    pub list: Vec<Seam>,
    /// For each sheet, a body outside these patches cannot touch one on another sheet.
    pub patches: Vec<PatchSet>,
    /// For each sheet, these are the sheets that it has seams with, as bits.
    joined: Vec<u64>,
}

impl Seams {
    pub fn update(&mut self, ground: Option<&GroundMaps>, side: PatchSide) {
        let map = (ground.map(GroundMaps::plain)).filter(|map| map.grid.has_seams());
        let key = map.map(|map| (map.grid.sheets_hash(), map.to_world, side));
        if std::mem::replace(&mut self.key, key) == key {
            return;
        }
        *self = Self {
            key,
            ..Self::default()
        };
        let Some(map) = map else { return };
        let count = map.grid.sheets().count();
        (self.patches, self.joined) = (vec![PatchSet::default(); count], vec![0; count]);
        let mut found = BTreeMap::new();
        for cell in map.grid.shared_cells().map(|cell| cell - map.to_grid()) {
            let own = map.owner(cell).sheet().unwrap_or_default();
            for other in set_bits(map.sheets_around(cell, IVec2::ONE) & !(1 << own)) {
                let bounds = map.bounds_between(map.on_map(cell), map.on_map(cell) + 1);
                let sheets = [own.min(other), own.max(other)].map(|sheet| sheet as u32);
                let all = found
                    .entry((side.patch_at(bounds.min).to_array(), sheets))
                    .or_insert(bounds);
                *all = all.union(bounds);
            }
        }
        for ((patch, sheets), bounds) in found {
            for sheet in sheets.map(|sheet| sheet as usize) {
                self.patches[sheet].insert_area(side.patches_in(bounds.grown(side.0 / 2.0)));
                self.joined[sheet] |= 1 << sheets[0] | 1 << sheets[1];
            }
            self.list.push(Seam {
                patch: patch.into(),
                sheets,
                bounds,
            });
        }
    }

    /// Returns the sheets whose bodies one of the usual size may touch, in `patch` of `sheet`, as bits.
    #[inline]
    pub fn sheets_in_reach(&self, patch: IVec2, sheet: u32) -> u64 {
        match self.patches.get(sheet as usize) {
            Some(own) if own.contains(patch) => self.joined[sheet as usize],
            _ => 1_u64.checked_shl(sheet).unwrap_or(u64::MAX),
        }
    }

    /// Adds the ground that a walk of `reach` patches from `center` on `sheet` may get to.
    pub fn add_reachable(&self, near: &mut [PatchSet], center: IVec2, sheet: usize, reach: f32) {
        let gap = |one: IVec2, other: IVec2| one.as_vec2().distance(other.as_vec2());
        let seams = self
            .list
            .iter()
            .map(|seam| (seam.patch, seam.sheets.map(|sheet| sheet as usize)));
        let seams = Vec::from_iter(seams.filter(|seam| gap(seam.0, center) <= reach + SEAM_SPAN));
        let (mut waiting, mut done) = (vec![(center, sheet, reach)], Vec::new());
        while let Some(best) = (0..waiting.len()).max_by_key(|&index| waiting[index].2.to_bits()) {
            let (from, sheet, left) = waiting.swap_remove(best);
            let is_covered = |&(earlier, own, more): &(IVec2, usize, f32)| {
                own == sheet && more + SEAM_SPAN >= left + gap(earlier, from)
            };
            if done.iter().any(is_covered) {
                continue;
            }
            let margin = if done.is_empty() { 0.0 } else { SEAM_SPAN };
            near[sheet].insert_disc(from, left + margin);
            done.push((from, sheet, left));
            for &(patch, [one, other]) in &seams {
                let rest = left - gap(from, patch);
                if (one == sheet || other == sheet) && rest > -SEAM_SPAN {
                    waiting.push((patch, one + other - sheet, rest.max(0.0)));
                }
            }
        }
    }
}

/// Adds the patches around `center` to each sheet that no floor hides from a target at `height`, or to
/// `everywhere` where none is hidden. Returns whether any is.
pub fn add_uncovered(
    (everywhere, near): (&mut PatchSet, &mut [PatchSet]),
    map: &WallMap,
    side: PatchSide,
    (center, height): (IVec2, f32),
    reach: f32,
) -> bool {
    let mut has_covered = false;
    for [first, last] in disc_rows(center, reach) {
        for patch in (first.x..=last.x).map(|x| first.with_x(x)) {
            let samples = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
            let covered = samples.into_iter().fold(0, |all, sample| {
                all | covered_sheets(map, (patch.as_vec2() + Vec2::from(sample)) * side.0, height)
            });
            if covered == 0 {
                everywhere.insert(patch);
                continue;
            }
            has_covered = true;
            for (sheet, near) in near.iter_mut().enumerate() {
                if covered >> sheet & 1 == 0 {
                    near.insert(patch);
                }
            }
        }
    }
    has_covered
}

/// Returns the sheets whose floor at `position` is not the one nearest to `height`, as bits.
fn covered_sheets(map: &WallMap, position: Vec2, height: f32) -> u64 {
    let (grid, cell) = (&map.grid, map.grid_point(position).floor().as_ivec2());
    let floor_on = |sheet: usize| {
        let index = grid.index_on(sheet, cell)?;
        let is_own = grid.owner_at(index).sheet() == Some(sheet) && !grid.is_wall_at(index);
        is_own.then(|| (sheet, (grid.height_at(index).ground - height).abs()))
    };
    let floors: SmallVec<[_; 8]> = (0..grid.sheets().count()).filter_map(floor_on).collect();
    let nearest = floors
        .iter()
        .fold(f32::INFINITY, |least, own| least.min(own.1));
    let farther = floors.iter().filter(|own| own.1 > nearest);
    farther.fold(0, |all, own| all | 1 << own.0)
}

/// Returns which of `lanes` have their patch in the set of their own sheet.
#[inline(always)]
pub fn who_is_in<S: Simd>(
    sets: &[PatchSet],
    patches: [Ints<S>; 2],
    owners: &Owners,
    lanes: Mask<S>,
) -> Mask<S> {
    let simd = patches[0].simd;
    let mut found = Mask::splat(simd, false);
    if !sets.is_empty() && lanes.any_true() {
        for (sheet, own) in lane_groups(Bits::load_array(simd, owners.sheets())) {
            if let Some(set) = sets.get(sheet as usize) {
                found |= set.contains_lanes(patches, lanes & own);
            }
        }
    }
    found
}
