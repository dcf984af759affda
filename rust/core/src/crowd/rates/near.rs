//! Finds the ground that is near a target, an enemy or an observer. Agents there run at the full
//! rate.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::ReducedRate;
use super::storeys::{self, Seams};
use crate::bits::mix;
use crate::crowd::World;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::{BodyList, Owners};
use crate::crowd::bodies::sets::ACTIVE_SETS;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Ints, Mask, lane_groups, load};
use crate::crowd::geometry::patches::{PatchSet, PatchSide};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::terrain::{Elevation, Terrain};
use crate::crowd::routing::roles::Roles;

/// Enemies are looked for once in this many steps.
const ENEMY_INTERVAL: u32 = 16;
/// Enemies are found on a coarse grid, on which the distance spans this many squares.
const ENEMY_SQUARES: i32 = 5;
/// If the distance spans more patches than this, all ground counts as near.
const MAX_PATCHES: f32 = 256.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NearGround {
    /// These patches are near on every storey.
    patches: PatchSet,
    /// For each sheet, these are the further patches that are near on it.
    #[serde(default)]
    on_sheets: Vec<PatchSet>,
    /// A hash of the distance and of the patches of the targets and observers.
    fingerprint: u64,
    /// Enemies are looked for in this many further steps, because some have just appeared.
    extra_searches: u8,
}

impl NearGround {
    /// Returns which of `lanes` are on near ground, for bodies that are in `patches`.
    #[inline(always)]
    pub fn who_is_on_it<S: Simd>(
        &self,
        patches: [Ints<S>; 2],
        owners: &Owners,
        lanes: Mask<S>,
    ) -> Mask<S> {
        let everywhere = self.patches.contains_lanes(patches, lanes);
        everywhere | storeys::who_is_in(&self.on_sheets, patches, owners, lanes & !everywhere)
    }

    /// Returns a number that changes in each step in which enemies must be looked for.
    fn next_enemy_round(&mut self, steps: u32, has_new_enemies: bool) -> u64 {
        // The second search finds the sleepers that the new enemies have woken.
        self.extra_searches = if has_new_enemies {
            2
        } else {
            self.extra_searches.saturating_sub(1)
        };
        let since = if self.extra_searches > 0 {
            0
        } else {
            steps % ENEMY_INTERVAL
        };
        u64::from(steps - since) + 1
    }

    /// Replaces the near ground with the patches within `reach` of the targets and observers.
    fn surround_centers(
        &mut self,
        storeys: Option<&GroundMaps>,
        side: PatchSide,
        reach: f32,
        scratch: &mut NearScratch,
    ) {
        let count = storeys.map_or(0, |ground| ground.plain().grid.sheets().count());
        self.on_sheets.resize_with(count, PatchSet::default);
        (self.on_sheets.iter_mut().chain([&mut self.patches])).for_each(PatchSet::clear);
        let mut has_covered = false;
        for &(patch, sheet, height) in &scratch.centers {
            let (patch, sets) = (patch.into(), &mut self.on_sheets);
            match storeys.zip(sheet) {
                Some((ground, sheet)) => {
                    let both = (&mut self.patches, &mut sets[..]);
                    if storeys::add_uncovered(both, ground.plain(), side, (patch, height), reach) {
                        (scratch.seams).add_reachable(sets, patch, sheet as usize, reach);
                        has_covered = true;
                    }
                }
                None => self.patches.insert_disc(patch, reach),
            }
        }
        if !has_covered {
            self.on_sheets.clear();
        }
    }
}

/// Working memory for finding the near ground.
#[derive(Default)]
pub struct NearScratch {
    /// Each target and observer has a patch. Unless it counts on every storey, it also has a sheet
    /// and the height of its floor.
    centers: Vec<([i32; 2], Option<u32>, f32)>,
    earlier: NearGround,
    pub(super) seams: Seams,
    /// For each active set and then each team, the coarse squares that hold its agents.
    occupied: [Vec<PatchSet>; ACTIVE_SETS],
    /// The coarse squares near one team, before and after they are grown.
    grown: [PatchSet; 2],
    near_earlier_teams: PatchSet,
    places: Vec<usize>,
}

impl World {
    /// Updates the near ground, and moves the bodies on its new patches to the full rate. Returns
    /// false if the distance is so long that no ground counts as far.
    pub(super) fn update_near_ground(
        &mut self,
        reduced: &mut ReducedRate,
        observers: impl Iterator<Item = Vec2>,
    ) -> bool {
        let distances = (self.state.crowds.enabled().map(|(_, crowd)| crowd))
            .filter(|crowd| crowd.records.living() > 0 && !crowd.keeps_full_rate())
            .map(|crowd| crowd.settings.rules.full_rate_distance);
        let side = reduced.layout.side();
        let reach = distances.fold(0.0, f32::max) / side.0;
        let has_enemies = self.scratch.roles.teams.len() > 1;
        // The extra patch allows for motion until the next search.
        let range = has_enemies.then(|| self.enemy_search_range()).flatten();
        let enemy_reach = range.map_or(reach, |range| reach.max(range / side.0 + 1.0));
        if enemy_reach > MAX_PATCHES {
            return false;
        }
        let mut scratch = std::mem::take(&mut self.scratch.near);
        let ground = self.ground.as_ref();
        scratch.seams.update(ground, side);
        let storeys = ground.filter(|ground| ground.has_sheets() && reach <= storeys::MAX_REACH);
        self.find_centers(observers, storeys, side, &mut scratch);

        let round = reduced
            .near
            .next_enemy_round(reduced.steps, self.scratch.has_new_enemies);
        let enemy_round = has_enemies.then_some(round);
        let sizes = bytemuck::cast([reach, side.0]);
        let words = (scratch.centers.iter()).map(|&(patch, sheet, _)| {
            bytemuck::cast::<_, u64>(patch) ^ sheet.map_or(0, |sheet| mix(u64::from(sheet) + 1))
        });
        let sheets = storeys.map(|ground| ground.plain().grid.sheets_hash());
        let fingerprint = (words.chain([sizes]).chain(enemy_round).chain(sheets))
            .fold(1, |hash, word: u64| mix(hash ^ word).wrapping_add(1));
        let near = &mut reduced.near;
        if std::mem::replace(&mut near.fingerprint, fingerprint) != fingerprint {
            std::mem::swap(&mut near.patches, &mut scratch.earlier.patches);
            std::mem::swap(&mut near.on_sheets, &mut scratch.earlier.on_sheets);
            near.surround_centers(storeys, side, reach, &mut scratch);
            if has_enemies {
                self.add_ground_near_enemies(&mut near.patches, side, enemy_reach, &mut scratch);
            }
            self.clear_new_patches(near, side, &mut scratch);
        }
        self.scratch.near = scratch;
        true
    }

    /// Lists the targets and observers, once for each patch and sheet.
    fn find_centers(
        &self,
        observers: impl Iterator<Item = Vec2>,
        storeys: Option<&GroundMaps>,
        side: PatchSide,
        scratch: &mut NearScratch,
    ) {
        scratch.centers.clear();
        for (_, crowd) in self.state.crowds.enabled() {
            let terrain = Terrain::of(storeys, crowd.settings.elevation);
            for target in crowd.raised_targets().chain(crowd.squads.chased_targets()) {
                let (point, sheet) = (target.flat.center, terrain.sheet_at(target.center()));
                let height = Terrain::of(storeys, Elevation::default()).height_at(point, sheet);
                (scratch.centers).push((
                    side.patch_at(point).into(),
                    storeys.map(|_| sheet),
                    height,
                ));
            }
        }
        (scratch.centers).extend(observers.map(|point| (side.patch_at(point).into(), None, 0.0)));
        (scratch.centers).sort_by_key(|&(patch, sheet, _)| (patch, sheet));
        (scratch.centers).dedup_by_key(|&mut (patch, sheet, _)| (patch, sheet));
    }

    /// Adds the patches that are within `reach` patches of two different teams.
    fn add_ground_near_enemies(
        &mut self,
        near: &mut PatchSet,
        side: PatchSide,
        reach: f32,
        scratch: &mut NearScratch,
    ) {
        let scale = (reach / ENEMY_SQUARES as f32).ceil().max(1.0);
        let (square, scale) = (PatchSide(side.0 * scale), scale as i32);
        let (state, roles, level) = (&self.state, &self.scratch.roles, self.simd.0);
        let sets = state.bodies.active.iter().zip(&mut scratch.occupied);
        self.workers.for_each(sets, |(list, teams)| {
            teams.resize_with(roles.teams.len(), PatchSet::default);
            teams.iter_mut().for_each(PatchSet::clear);
            dispatch!(level, simd => find_teams(simd, list, square, roles, teams));
        });
        scratch.near_earlier_teams.clear();
        for team in 0..roles.teams.len() {
            let [own, spare] = &mut scratch.grown;
            own.clear();
            (scratch.occupied.iter()).for_each(|teams| own.insert_all(&teams[team]));
            for _ in 0..(reach / scale as f32).ceil().max(1.0) as u32 {
                spare.clear();
                spare.insert_with_neighbours(own);
                std::mem::swap(own, spare);
            }
            for square in own.shared_with(&scratch.near_earlier_teams) {
                let first = square.saturating_mul(IVec2::splat(scale));
                near.insert_area([first, first.saturating_add(IVec2::splat(scale - 1))]);
            }
            scratch.near_earlier_teams.insert_all(own);
        }
    }

    /// Moves the bodies of the bands off the patches that have become near. Bodies in the middle of
    /// the near ground look for no ghosts, and would not collide with them.
    fn clear_new_patches(&mut self, near: &NearGround, side: PatchSide, scratch: &mut NearScratch) {
        let (bodies, places, none) = (&self.state.bodies, &mut scratch.places, PatchSet::default());
        let on_sheets = near.on_sheets.iter().zip(0..).map(|(now, sheet)| {
            let earlier = scratch.earlier.on_sheets.get(sheet as usize);
            (now, earlier.unwrap_or(&none), Some(sheet))
        });
        for (now, earlier, sheet) in
            on_sheets.chain([(&near.patches, &scratch.earlier.patches, None)])
        {
            for patch in now.missing_from(earlier) {
                let corner = patch.as_vec2() * side.0;
                let area = Bounds::between(corner, corner + side.0);
                for (set, index) in self.broadphase.in_use().filter(|(set, _)| set.is_band()) {
                    index.visit_area(area, |index| {
                        let place = set.place(index);
                        if bodies.is_occupied(place)
                            && side.patch_at(bodies.position(place)) == patch
                            && sheet.is_none_or(|sheet| sheet == bodies.sheet(place))
                        {
                            places.push(place);
                        }
                    });
                }
            }
        }
        places.sort_unstable();
        places.dedup();
        for place in places.drain(..) {
            self.move_to_set(place, BodySet::FULL_RATE);
        }
    }
}

#[inline(always)]
fn find_teams<S: Simd>(
    simd: S,
    bodies: &BodyList,
    square: PatchSide,
    roles: &Roles,
    teams: &mut [PatchSet],
) {
    for (block, owners) in bodies.owners.iter().enumerate() {
        let squares = square.patches_at(bodies.positions.block(simd, block));
        let is_occupied = load(simd, &bodies.radii.0[block]).simd_gt(0.0);
        for (team, lanes) in lane_groups(roles.teams_in(simd, owners)) {
            if (lanes & is_occupied).any_true() {
                teams[team as usize].insert_lanes(squares, lanes & is_occupied);
            }
        }
    }
}
