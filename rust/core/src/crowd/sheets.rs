//! Keeps each agent on the right sheet of the grid, as it crosses seams and as the grid changes.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::bodies::BodySet;
use super::bodies::level;
use super::bodies::list::BodyList;
use super::geometry::lanes::{Bits, LANES, load, set_lanes};
use super::geometry::raised::Raised;
use super::ground::maps::{GroundMaps, OUTSIDE};
use super::ground::sliding::WIDEST_RADIUS;
use super::ground::terrain::{Elevation, Terrain};
use super::ground::wall_map::WallMap;
use super::{CrowdId, World};
use crate::grid::Owner;

/// An agent counts as inside the region if its centre is this many radii from the edge.
const MIN_INSIDE: f32 = 0.8;

/// The heights of a crowd's agents and corpses, in the grid's own unit.
pub(super) struct CrowdHeights {
    crowd: CrowdId,
    /// Each agent's entry and height.
    agents: Vec<(u32, f32)>,
    corpses: Vec<f32>,
}

impl World {
    /// Hands each agent of an active set to the sheet that owns the floor under it. Call this before
    /// the sort.
    pub(super) fn cross_seams(&mut self, set: BodySet) {
        if let Some(ground) =
            (self.ground.as_ref()).filter(|ground| ground.plain().grid.has_seams())
        {
            let bodies = self.state.bodies.list_mut(set);
            dispatch!(self.simd.0, simd => cross_seams(simd, ground, bodies));
        }
    }

    /// Gives a sheet to each outsider that has reached open ground.
    pub(super) fn take_outsiders_in(&mut self) {
        self.may_have_outsiders &= self.ground.is_some();
        if !self.may_have_outsiders {
            return;
        }
        let Some(ground) = &self.ground else { return };
        let (bodies, overlaps_edge) = (&self.state.bodies, self.edge_test());
        let (mut has_outsiders, mut entering) = (false, Vec::new());
        for place in bodies.all().filter(|&place| bodies.sheet(place) == OUTSIDE) {
            has_outsiders = true;
            if !overlaps_edge(place) {
                let position = bodies.position(place);
                let (map, sheet) = (
                    ground.map(self.footprint_at(place)),
                    ground.sheet_at(position, None),
                );
                entering.extend(
                    map.is_open(ground.on_sheet(position, sheet))
                        .then_some((place, sheet)),
                );
            }
        }
        drop(overlaps_edge);
        for (place, sheet) in entering {
            let (list, index) = self.state.bodies.wake(place);
            list.set_sheet(index, sheet);
        }
        self.may_have_outsiders = has_outsiders;
    }

    /// Measures the crowds that stand on the present grid, before it is divided into other sheets.
    pub(super) fn measure_heights(&self, new_hash: u64) -> Vec<CrowdHeights> {
        let old_hash = self
            .ground
            .as_ref()
            .map_or(0, |ground| ground.plain().grid.sheets_hash());
        let terrain = Terrain::of(self.ground.as_ref(), Elevation::default());
        let (bodies, crowds) = (&self.state.bodies, self.state.crowds.with_agents());
        let measured =
            crowds.filter(|(_, crowd)| crowd.sheets_hash == old_hash && old_hash != new_hash);
        let measure = |(id, crowd): (CrowdId, &super::Crowd)| {
            let height_of = |place| {
                let wanted = crowd.wanted_heights.get(&bodies.entry(place)).copied();
                wanted.unwrap_or_else(|| {
                    terrain.height_at(bodies.position(place), bodies.sheet(place))
                })
            };
            let on_map = bodies.places_of(id.0).filter(|&place| {
                bodies.sheet(place) != OUTSIDE && bodies.level(place) != level::AIRBORNE
            });
            CrowdHeights {
                crowd: id,
                agents: on_map
                    .map(|place| (bodies.entry(place), height_of(place)))
                    .collect(),
                corpses: crowd
                    .corpses
                    .list
                    .iter()
                    .map(|corpse| terrain.height_at(corpse.position, corpse.sheet))
                    .collect(),
            }
        };
        measured.map(measure).collect()
    }

    /// Puts each measured agent and corpse on the sheet that has a floor at its height.
    pub(super) fn restore_heights(&mut self, measured: Vec<CrowdHeights>) {
        for CrowdHeights {
            crowd,
            agents,
            corpses,
        } in measured
        {
            let terrain = Terrain::of(self.ground.as_ref(), Elevation::default());
            let sheet_at = |flat, height| {
                terrain.sheet_at(Raised {
                    flat,
                    height: Some(height),
                })
            };
            for (corpse, height) in self.state.crowds[crowd]
                .corpses
                .list
                .iter_mut()
                .zip(corpses)
            {
                corpse.sheet = sheet_at(corpse.position, height);
            }
            let change = |(entry, height)| {
                let place = self.broadphase.place_of(crowd, entry);
                let sheet = sheet_at(self.state.bodies.position(place), height);
                (sheet != self.state.bodies.sheet(place)).then_some((place, sheet))
            };
            for (place, sheet) in agents.into_iter().filter_map(change).collect::<Vec<_>>() {
                let place = self.leave_band(place);
                let (list, index) = self.state.bodies.wake(place);
                list.set_sheet(index, sheet);
            }
            self.state.crowds[crowd].checked_walls = None;
        }
    }

    /// Returns a function that tells whether the agent at a place reaches so far past the edge of the
    /// region that the edge would throw it in.
    fn edge_test(&self) -> impl Fn(usize) -> bool {
        let map = self.ground.as_ref().map(GroundMaps::plain);
        let size = map.map_or(Vec2::ZERO, |map| map.map_size().as_vec2());
        move |place| {
            let Some(map) = map else { return false };
            let body = self.state.bodies.outline(place);
            let point = map.to_cells.transform_point2(body.center);
            let is_within =
                |cells: f32| WallMap::kept_off_edge(point, size, cells * MIN_INSIDE) != point;
            // Few agents are near the edge, and finding the radius that walls keep out takes longer.
            let wall_radius = || self.footprint_at(place).radius_in_cells(map.cells_per_unit);
            is_within(0.0)
                || is_within(body.radius * map.cells_per_unit.max_element())
                    && is_within(wall_radius().unwrap_or(WIDEST_RADIUS))
        }
    }

    /// Marks the agents that are outside the region, which has just moved.
    pub(super) fn leave_behind(&mut self) {
        let overlaps_edge = self.edge_test();
        let outside = Vec::from_iter(
            self.state
                .bodies
                .all()
                .filter(move |&place| overlaps_edge(place)),
        );
        for place in outside {
            let place = self.leave_band(place);
            if self.state.bodies.level(place) != level::FLYING {
                self.put_on_ground(place);
            }
            let (list, index) = self.state.bodies.wake(place);
            list.set_sheet(index, OUTSIDE);
            self.may_have_outsiders = true;
        }
    }
}

#[inline(always)]
fn cross_seams<S: Simd>(simd: S, ground: &GroundMaps, bodies: &mut BodyList) {
    let map = ground.plain();
    for block in 0..bodies.blocks() {
        let sheets = &bodies.owners[block].sheets();
        let index = map
            .cell_positions(ground.on_sheets(bodies.positions.block(simd, block), sheets))
            .index;
        let owners = Bits::from_fn(simd, |lane| {
            map.grid.owner_at(index[lane] as usize).0.into()
        });
        let own = Bits::load_array_ref(simd, sheets);
        let differs = (owners & (OUTSIDE - 1)).simd_ne(own)
            & own.simd_ne(OUTSIDE)
            & !bodies.owners[block].who_is_on(simd, level::AIRBORNE)
            & load(simd, &bodies.radii.0[block]).simd_gt(0.0);
        for lane in set_lanes(differs.to_bitmask()) {
            if let Some(sheet) = Some(Owner(owners[lane] as u8))
                .filter(|owner| owner.is_shared())
                .and_then(Owner::sheet)
            {
                bodies.set_sheet(block * LANES + lane, sheet as u32);
            }
        }
    }
}
