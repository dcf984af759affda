//! Finds the ground that is near a target, an enemy or an observer. Agents there run at the full
//! rate.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::ReducedRate;
use crate::bits::mix;
use crate::crowd::World;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::list::BodyList;
use crate::crowd::bodies::sets::ACTIVE_SETS;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{lane_groups, load};
use crate::crowd::geometry::patches::{PatchSet, PatchSide};
use crate::crowd::routing::roles::Roles;

/// Enemies are looked for once in this many steps.
const ENEMY_INTERVAL: u32 = 16;
/// Enemies are found on a coarse grid, on which the distance spans this many squares.
const ENEMY_SQUARES: i32 = 5;
/// If the distance spans more patches than this, all ground counts as near.
const MAX_PATCHES: f32 = 256.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NearGround {
    pub patches: PatchSet,
    /// A hash of the distance and of the patches of the targets and observers.
    fingerprint: u64,
    /// Enemies are looked for in this many further steps, because some have just appeared.
    extra_searches: u8,
}

/// Working memory for finding the near ground.
#[derive(Default)]
pub struct NearScratch {
    centers: Vec<IVec2>,
    earlier: PatchSet,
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
        let crowds = || self.state.crowds.enabled().map(|(_, crowd)| crowd);
        let distances = crowds()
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
        let targets = crowds().flat_map(|crowd| crowd.targets_and_chased_nodes());
        let centers = targets.map(|target| target.center).chain(observers);
        scratch.centers.clear();
        (scratch.centers).extend(centers.map(|center| side.patch_at(center)));
        scratch
            .centers
            .sort_unstable_by_key(|center| center.to_array());
        scratch.centers.dedup();

        // The second search finds the sleepers that the new enemies have woken.
        let searches = &mut reduced.near.extra_searches;
        *searches = if self.scratch.has_new_enemies {
            2
        } else {
            searches.saturating_sub(1)
        };
        let since = if *searches > 0 {
            0
        } else {
            reduced.steps % ENEMY_INTERVAL
        };
        let enemy_round = has_enemies.then_some(u64::from(reduced.steps - since) + 1);
        let sizes = bytemuck::cast([reach, side.0]);
        let words = scratch.centers.iter().map(|&center| bytemuck::cast(center));
        let fingerprint = (words.chain([sizes]).chain(enemy_round))
            .fold(1, |hash, word: u64| mix(hash ^ word).wrapping_add(1));
        let near = &mut reduced.near;
        if std::mem::replace(&mut near.fingerprint, fingerprint) != fingerprint {
            std::mem::swap(&mut near.patches, &mut scratch.earlier);
            near.patches.clear();
            for &center in &scratch.centers {
                add_disc(&mut near.patches, center, reach);
            }
            if has_enemies {
                self.add_ground_near_enemies(&mut near.patches, side, enemy_reach, &mut scratch);
            }
            self.clear_new_patches(&near.patches, side, &mut scratch);
        }
        self.scratch.near = scratch;
        true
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
    fn clear_new_patches(&mut self, near: &PatchSet, side: PatchSide, scratch: &mut NearScratch) {
        let (bodies, places) = (&self.state.bodies, &mut scratch.places);
        for patch in near.missing_from(&scratch.earlier) {
            let corner = patch.as_vec2() * side.0;
            let area = Bounds::between(corner, corner + side.0);
            for (set, index) in self.broadphase.in_use().filter(|(set, _)| set.is_band()) {
                index.visit_area(area, |index| {
                    let place = set.place(index);
                    if bodies.is_occupied(place) && side.patch_at(bodies.position(place)) == patch {
                        places.push(place);
                    }
                });
            }
        }
        places.sort_unstable();
        for place in places.drain(..) {
            self.move_to_set(place, BodySet::FULL_RATE);
        }
    }
}

/// Adds the patches that have a point within `reach` patches of some point of the patch `center`.
fn add_disc(near: &mut PatchSet, center: IVec2, reach: f32) {
    let rows = reach as i32 + 1;
    for row in -rows..=rows {
        let gap = (row.abs() - 1).max(0) as f32;
        let columns = (reach * reach - gap * gap).sqrt() as i32 + 1;
        near.insert_area([
            center + IVec2::new(-columns, row),
            center + IVec2::new(columns, row),
        ]);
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
