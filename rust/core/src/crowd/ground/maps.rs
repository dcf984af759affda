//! A world's copy of the grid, with one wall map for each view of the grid that is in use.
//!
//! Comparing the copy with the grid shows which walls are new. That matters because an agent that a
//! new wall covers may leave through new walls only.

use super::building_tiles::Buildings;
use fearless_simd::prelude::*;
use std::sync::Arc;

use glam::{Affine2, DVec2, IVec2, Vec2};
use smallvec::{SmallVec, smallvec};

use super::footprint::{Footprint, WIDEST_BODY};
use super::links::Links;
use super::links::Reach;
use super::round_view::RoundView;
use super::wall_map::WallMap;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Bits, Lanes, Vectors};
use crate::grid::{Grid, MAX_SHEETS, Owner, Region, Revision, Tiling, View};

/// The sheet of an agent that a moving region has left behind. No wall stops it until it is back on
/// open ground.
pub const OUTSIDE: u32 = MAX_SHEETS as u32;

/// Says how the cells of a grid are subdivided for a small body.
struct SplitRule {
    /// A cell is subdivided if it is wider than this many radii.
    widest_cell: f32,
    /// It is subdivided into at most this many parts along each axis.
    most_parts: i32,
    /// The result has at most this many cells.
    most_cells: i32,
}

/// A flow field has one direction for each cell, so on large cells a whole stream would squeeze
/// around the inner corner of a bend.
const AMONG_CELLS: SplitRule = SplitRule {
    widest_cell: 9.0,
    most_parts: 4,
    most_cells: 1 << 20,
};
/// A cell may not be so wide that a body fits on both sides of a wall that runs through it.
const AMONG_OUTLINES: SplitRule = SplitRule {
    widest_cell: 2.05,
    most_parts: 8,
    most_cells: 1 << 22,
};
/// A body keeps at least this many cells of its view from an outline.
const MIN_RADIUS: f32 = 1.0 / 16.0;
/// An edit affects no body whose centre is more than this many cells away.
pub const EDIT_REACH: i32 = WIDEST_BODY as i32 / 2 + 5;
/// Bodies that differ in height by less than this share of the headroom are on the same floor.
const SAME_FLOOR: f32 = 0.75;

/// Footprints with the same key share a map.
type MapKey = (View, Option<Reach>);

pub struct GroundMaps {
    /// The first is the plain map, which holds the whole copy. The others are derived from it.
    /// A wave that goes on between steps shares its maps. It is finished before they are edited,
    /// or editing would copy them.
    maps: Vec<(View, Arc<WallMap>)>,
    /// This identifies the grid that was copied. It is `None` for a copy that came from a save.
    source: Option<(Revision, Tiling)>,
    placement: (Affine2, DVec2),
    /// The offset in local coordinates from a position to the same position on each sheet.
    shifts: Vec<Vec2>,
    finest_split: i32,
    /// This is the [fingerprint](Grid::fingerprint) of the copy.
    pub fingerprint: u64,
    pub(super) buildings: Buildings,
}

/// Says what has changed when a copy has caught up with its grid.
#[derive(Default)]
pub struct WallChanges {
    /// For each map, these are the indices of the cells that have become solid, in ascending order.
    pub new_walls: Vec<Vec<usize>>,
    /// If this is set, only the bodies near these cells of the map are affected.
    pub area: Option<Region>,
    /// This is the fingerprint that the copy had before.
    pub earlier_fingerprint: u64,
}

impl GroundMaps {
    pub fn new(grid: &Grid, tiling: Tiling) -> Self {
        Self {
            source: Some((grid.revision(), tiling)),
            ..Self::from_cells(grid.projected_for_crowds(tiling))
        }
    }

    pub fn from_cells(cells: Grid) -> Self {
        let mut ground = Self {
            finest_split: finest_split(&cells),
            fingerprint: cells.fingerprint(),
            buildings: Buildings::of(&cells),
            maps: vec![(View::PLAIN, WallMap::new(cells, View::PLAIN).into())],
            source: None,
            placement: Default::default(),
            shifts: Vec::new(),
        };
        ground.update_links(ground.plain().grid.map_region());
        ground.prepare(Footprint::SIGHT);
        ground
    }

    #[inline]
    pub fn is_copy_of(&self, grid: &Grid, tiling: Tiling) -> bool {
        self.source == Some((grid.revision(), tiling))
    }

    #[inline]
    pub fn plain(&self) -> &WallMap {
        &self.maps[0].1
    }

    #[inline]
    pub fn sight(&self) -> &WallMap {
        self.map(Footprint::SIGHT)
    }

    #[inline]
    pub fn map(&self, footprint: Footprint) -> &WallMap {
        self.at(self.index_of(footprint))
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> &WallMap {
        &self.maps[index].1
    }

    /// Returns the index of the plain map for a footprint that has not been prepared.
    #[inline]
    pub fn index_of(&self, footprint: Footprint) -> usize {
        self.find(self.key_of(footprint)).unwrap_or(0)
    }

    /// Returns the map at `index` and the plain map, for use on another thread.
    pub fn share(&self, index: usize) -> [Arc<WallMap>; 2] {
        [index, 0].map(|index| Arc::clone(&self.maps[index].1))
    }

    /// Builds the maps that a body needs for collisions and for pathfinding, unless they exist.
    pub fn prepare_body(&mut self, body: Footprint) {
        self.prepare(body);
        self.prepare(body.planning());
    }

    /// Drops the maps that none of `bodies` needs. This changes the indices of the others.
    pub fn keep_only(&mut self, bodies: impl Iterator<Item = Footprint>) {
        if self.maps.len() == 1 {
            return;
        }
        let mut used: SmallVec<[MapKey; 8]> = smallvec![(View::PLAIN, None)];
        let footprints = bodies.flat_map(|body| [body, body.planning()]);
        for footprint in footprints.chain([Footprint::SIGHT]) {
            let key = self.key_of(footprint);
            used.extend((!used.contains(&key)).then_some(key));
        }
        self.maps
            .retain(|(view, map)| used.contains(&(*view, map.links.reach)));
    }

    /// Copies the edits of `grid`. Call [`Self::place`] afterwards.
    pub fn catch_up(&mut self, grid: &Grid, tiling: Tiling) -> WallChanges {
        if self.is_copy_of(grid, tiling) {
            return WallChanges::default();
        }
        let previous = self.source.replace((grid.revision(), tiling));
        let previous = previous.filter(|&(_, old)| old == tiling);
        let changes = match previous.and_then(|(revision, _)| grid.edits_since(revision)) {
            Some(edits) => self.patch(grid, tiling, edits),
            None => self.replace(grid.projected_for_crowds(tiling)),
        };
        self.prepare(Footprint::SIGHT);
        changes
    }

    /// Returns the part of the map in which catching up with `grid` would move or remove a floor.
    pub fn reshaped_by(&self, grid: &Grid, tiling: Tiling) -> Region {
        let own = &self.plain().grid;
        if !(tiling.is_plain() && own.has_heights() && grid.has_heights())
            || self.is_copy_of(grid, tiling)
        {
            return Region::default();
        }
        own.reshaped_in(
            grid,
            self.source
                .and_then(|(revision, _)| grid.edits_since(revision)),
        )
    }

    /// Returns local bounds around the centres of all bodies that an edit of `area` can affect.
    pub fn bounds_around(&self, area: Region) -> Bounds {
        let (reach, plain) = (EDIT_REACH, self.plain());
        let first = area.origin() - plain.to_grid();
        plain.bounds_between(first - reach, first + area.size() + reach)
    }

    /// Lays the grid out in local coordinates, which have their zero at `origin`.
    pub fn place(&mut self, cell_to_world: Affine2, origin: DVec2) {
        self.placement = (cell_to_world, origin);
        (self.maps.iter_mut()).for_each(|(_, map)| Arc::make_mut(map).place(cell_to_world, origin));
        let sheets = self.maps[0].1.grid.sheets();
        let shift = |sheet| cell_to_world.transform_vector2(sheets.shift(sheet).as_vec2());
        self.shifts = (0..sheets.count()).map(shift).collect();
    }

    #[inline(always)]
    pub fn has_sheets(&self) -> bool {
        self.shifts.len() > 1
    }

    /// Returns the offset from a position to where the wall maps have it on `sheet`.
    #[inline(always)]
    pub fn shift(&self, sheet: u32) -> Vec2 {
        self.shifts.get(sheet as usize).copied().unwrap_or_default()
    }

    /// Returns where the wall maps have a position on `sheet`. It may be any distance from the map.
    #[inline]
    pub fn on_sheet(&self, position: Vec2, sheet: u32) -> Vec2 {
        if !self.has_sheets() {
            return position;
        }
        let (map, sheet) = (
            self.plain(),
            if sheet as usize >= self.shifts.len() {
                0
            } else {
                sheet
            },
        );
        let (sheets, point) = (
            map.grid.sheets(),
            map.to_cells.transform_point2(position) + map.to_grid().as_vec2(),
        );
        let rows = sheets.rows(sheet as usize);
        match (rows.start as f32..rows.end as f32).contains(&point.y) {
            true => position + self.shift(sheet),
            false => map
                .to_world
                .transform_point2(sheets.point_on(sheet as usize, point) - map.to_grid().as_vec2()),
        }
    }

    /// Works like [`Self::on_sheet`] for eight agents.
    #[inline(always)]
    pub fn on_sheets<S: Simd>(&self, position: Vectors<S>, sheets: &Lanes<u32>) -> Vectors<S> {
        let simd = position.x.simd;
        if !self.has_sheets() {
            position
        } else if Bits::load_array_ref(simd, sheets)
            .simd_eq(sheets[0])
            .all_true()
        {
            position + Vectors::splat(simd, self.shift(sheets[0]))
        } else {
            let shifts = sheets.map(|sheet| self.shift(sheet));
            position + Vectors::load(simd, &shifts.map(|at| at.x), &shifts.map(|at| at.y))
        }
    }

    /// Returns the sheet of a body at `position`, whose `height` is in the grid's own unit.
    #[inline]
    pub fn sheet_at(&self, position: Vec2, height: Option<f32>) -> u32 {
        let map = self.plain();
        let point = || map.to_cells.transform_point2(position) + map.to_grid().as_vec2();
        if self.has_sheets() {
            map.grid.sheet_at(point(), height) as u32
        } else {
            0
        }
    }

    /// Returns the sheet that owns the floor at `position` of `sheet`.
    #[inline]
    pub fn owner_at(&self, position: Vec2, sheet: u32) -> u32 {
        let map = self.plain();
        let owner = map
            .grid
            .has_seams()
            .then(|| map.owner(map.cell(self.on_sheet(position, sheet))));
        owner
            .filter(|owner| owner.is_shared())
            .and_then(Owner::sheet)
            .map_or(sheet, |sheet| sheet as u32)
    }

    /// Returns whether two nearby points, each with its sheet, are nearer in height than two
    /// storeys.
    pub fn are_on_one_floor(&self, one: (Vec2, u32), other: (Vec2, u32)) -> bool {
        let map = self.plain();
        let [one, other] = [one, other].map(|(position, sheet)| position + self.shift(sheet));
        let differ_little = |height: &dyn Fn(Vec2) -> f32| {
            (height(one) - height(other)).abs() < map.grid.headroom() * SAME_FLOOR
        };
        // The heights of the cells are quicker to get than those between them, and usually enough.
        differ_little(&|position| map.grid.height_at(map.index(map.cell(position))).ground)
            || differ_little(&|position| {
                map.grid.ground_at(map.to_cells.transform_point2(position))
            })
    }

    /// Returns `position`, or else the nearest point that is open to `footprint`, with its sheet.
    /// That is on another sheet only if `sheet` has no open ground.
    pub fn free_ground(
        &self,
        footprint: Footprint,
        position: Vec2,
        sheet: u32,
    ) -> Option<(Vec2, u32)> {
        let (map, all) = (self.map(footprint), 0..self.shifts.len() as u32);
        let mut sheets = all.contains(&sheet).then_some(sheet).into_iter().chain(all);
        sheets.find_map(|sheet| {
            let on_sheet = self.on_sheet(position, sheet);
            let point = match map.is_open(on_sheet) {
                true => position,
                false => map.nearest_open_point(on_sheet)? - self.shift(sheet),
            };
            Some((point, self.owner_at(point, sheet)))
        })
    }

    fn patch(
        &mut self,
        grid: &Grid,
        tiling: Tiling,
        edits: impl Iterator<Item = IVec2>,
    ) -> WallChanges {
        let earlier_fingerprint = self.fingerprint;
        let mut new_walls = vec![Vec::new(); self.maps.len()];
        let ((_, plain), derived) = self.maps.split_first_mut().expect("the plain map stays");
        let plain = Arc::make_mut(plain);
        let (mut edited, had_outlines) = (Vec::new(), plain.grid.has_outlines());
        // This also covers the edits that change only a height.
        let mut touched = Region::default();
        for tile in edits {
            let cells = tiling.crowd_cells(tile);
            for &cell in &cells[..1 + usize::from(tiling.is_hexagonal())] {
                if let Some((own, from)) = plain.grid.index(cell).zip(grid.index(tile))
                    && !plain.grid.walks_alike(own, grid, from)
                {
                    edited.push(cell);
                }
                let on_map = Region::of_cell(plain.grid.sheets().on_map(cell));
                touched = touched.union(on_map).unwrap_or(plain.grid.map_region());
                let before = plain.grid.fingerprint_at(cell);
                new_walls[0].extend(plain.edit(cell, |copy| copy.copy_tile(cell, grid, tile)));
                self.fingerprint ^= before ^ plain.grid.fingerprint_at(cell);
                self.buildings.set(cell, plain.grid.team_of(cell));
            }
        }
        plain
            .grid
            .copy_links(grid, |tile| tiling.crowd_cells(tile)[0]);
        edited.sort_unstable_by_key(|cell| (cell.y, cell.x));
        edited.dedup();
        let on_map = edited.iter().map(|&cell| plain.grid.sheets().on_map(cell));
        let changed = Vec::from_iter(on_map.map(Region::of_cell));
        let area = changed_area(&changed, had_outlines == plain.grid.has_outlines());
        self.finest_split = finest_split(&plain.grid);
        for ((view, map), new_walls) in derived.iter_mut().zip(&mut new_walls[1..]) {
            let map = Arc::make_mut(map);
            if let Some(round) = RoundView::new(&plain.grid, *view) {
                round.visit_tiles(&round.tiles_around(&changed), |at, cell, space| {
                    new_walls.extend(map.edit_free_space(at, cell, space))
                });
                continue;
            }
            for &cell in &edited {
                view.visit_affected(
                    &plain.grid,
                    cell,
                    |_| false,
                    |at, cell| {
                        new_walls.extend(map.edit(at, |own| cell.store(own, at)));
                    },
                );
            }
        }
        new_walls.iter_mut().for_each(|walls| walls.sort_unstable());
        // The walls of every map change when a grid gets its first outline or loses its last.
        let is_same = had_outlines == self.plain().grid.has_outlines();
        self.update_links(if is_same {
            touched
        } else {
            self.plain().grid.map_region()
        });
        WallChanges {
            new_walls,
            area,
            earlier_fingerprint,
        }
    }

    fn replace(&mut self, cells: Grid) -> WallChanges {
        let earlier_fingerprint = std::mem::replace(&mut self.fingerprint, cells.fingerprint());
        (self.finest_split, self.buildings) = (finest_split(&cells), Buildings::of(&cells));
        self.maps
            .retain(|(view, _)| view.split <= self.finest_split);
        let ((_, plain), derived) = self.maps.split_first_mut().expect("the plain map stays");
        let plain = Arc::make_mut(plain);
        let old = std::mem::replace(plain, WallMap::new(cells, View::PLAIN));
        let mut new_walls = vec![plain.walls_added_since(&old)];
        let changed = plain.grid.changes_since(&old.grid);
        let layout = |grid: &Grid| (grid.region(), grid.sheets().clone(), grid.has_outlines());
        let area = changed_area(&changed, layout(&plain.grid) == layout(&old.grid));
        for (view, map) in derived {
            let map = Arc::make_mut(map);
            let mut new = match RoundView::new(&plain.grid, *view) {
                Some(round) => round.derive(Some(map), &changed),
                None => derive(plain, *view),
            };
            debug_assert!(new.has_same_cells(&derive(plain, *view)));
            new_walls.push(new.walls_added_since(map));
            new.links = Links::new(map.links.reach);
            *map = new;
        }
        self.update_links(self.plain().grid.map_region());
        WallChanges {
            new_walls,
            area,
            earlier_fingerprint,
        }
    }

    #[inline]
    pub fn view_of(&self, footprint: Footprint) -> View {
        let (plain, view) = (self.plain(), footprint.view(&self.plain().grid));
        // This rounds up, without the function call that `ceil` is on some processors.
        let split_for = |widest: f32| match widest < 1.0 {
            true => (((1.0 / widest).next_down() as i32).saturating_add(1)).min(self.finest_split),
            false => 1,
        };
        if plain.grid.has_outlines()
            && let Some(radius) = footprint.radius_in_cells(plain.cells_per_unit)
        {
            let split = split_for(AMONG_OUTLINES.widest_cell * radius);
            return View {
                size: IVec2::ONE,
                anchor: IVec2::ZERO,
                split,
                radius: Some(radius.max(MIN_RADIUS / split as f32)),
                ..view
            };
        }
        match footprint.width {
            [1, 1] => View {
                split: split_for(AMONG_CELLS.widest_cell * footprint.radius / plain.cell_size),
                ..view
            },
            _ => view,
        }
    }

    fn prepare(&mut self, footprint: Footprint) {
        let key @ (view, reach) = self.key_of(footprint);
        if self.find(key).is_none() {
            let (mut map, mut links) = (derive(self.plain(), view), Links::new(reach));
            let grid = &self.plain().grid;
            links.update(&map, grid, view.layers, grid.map_region());
            map.links = links;
            map.place(self.placement.0, self.placement.1);
            self.maps.push((view, map.into()));
        }
    }

    fn update_links(&mut self, changed: Region) {
        for index in 0..self.maps.len() {
            let mut links = std::mem::take(&mut Arc::make_mut(&mut self.maps[index].1).links);
            links.update(
                self.at(index),
                &self.plain().grid,
                self.maps[index].0.layers,
                changed,
            );
            Arc::make_mut(&mut self.maps[index].1).links = links;
        }
    }

    #[inline]
    fn key_of(&self, footprint: Footprint) -> MapKey {
        (
            self.view_of(footprint),
            footprint.reach.filter(|_| self.plain().grid.has_heights()),
        )
    }

    #[inline]
    fn find(&self, (view, reach): MapKey) -> Option<usize> {
        (self.maps.iter()).position(|(own, map)| *own == view && map.links.reach == reach)
    }
}

/// Returns the smallest region around the changed `cells`, or `None` if all bodies are affected. A
/// patch and a replacement must give the same result, because a loaded game replaces its copy.
fn changed_area(cells: &[Region], has_same_layout: bool) -> Option<Region> {
    has_same_layout.then(|| Region::around(cells.iter().map(|cell| cell.origin())).ok())?
}

fn finest_split(grid: &Grid) -> i32 {
    let rule = if grid.has_outlines() {
        AMONG_OUTLINES
    } else {
        AMONG_CELLS
    };
    let fits = |&split: &i32| {
        let view = View {
            split,
            ..View::PLAIN
        };
        view.region(grid.region())
            .is_some_and(|fine| fine.size().element_product() <= rule.most_cells)
    };
    (2..=rule.most_parts).rev().find(fits).unwrap_or(1)
}

fn derive(plain: &WallMap, view: View) -> WallMap {
    match RoundView::new(&plain.grid, view) {
        Some(round) => round.derive(None, &[plain.grid.map_region()]),
        None => WallMap::new(view.derive(&plain.grid, |_| false), view),
    }
}
