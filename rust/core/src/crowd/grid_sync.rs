//! Keeps a world up to date with the edits and moves of its grid, and keeps the origin of the local
//! coordinates near the agents.

use glam::{Affine2, BVec2, Vec2};
use rustc_hash::FxHashMap;

use super::bodies::BodySet;
use super::bodies::frame::{LocalFrame, Reframing};
use super::bodies::level;
use super::error::{CrowdError, check_point};
use super::geometry::bounds::Bounds;
use super::ground::exits::Exits;
use super::ground::footprint::Footprint;
use super::ground::maps::{GroundMaps, OUTSIDE, WallChanges};
use super::ground::wall_map::{SMALLEST_CELL_AREA, WallMap};
use super::kinds::{Kind, WallRadius};
use super::orders::squads::SquadKey;
use super::{Crowd, World};
use crate::bits::mix;
use crate::grid::{Grid, Region, Tiling};

impl World {
    /// Puts the world on a grid. Call it again after each edit or move of the grid, which costs
    /// nothing when nothing has changed. Agents that a wall now covers move to free ground. A grid
    /// with no cells counts as no grid.
    ///
    /// `lattice_to_world` maps the unit square to cell (0, 0) of the tiling's lattice.
    ///
    /// `layout` identifies how the cells are laid over the level. While it stays the same, a new
    /// `lattice_to_world` means that the level has moved, and the agents move with it. When it
    /// changes, the agents keep their global positions.
    #[inline]
    pub fn set_grid(
        &mut self,
        grid: &Grid,
        tiling: Tiling,
        lattice_to_world: Affine2,
        layout: u64,
    ) -> Result<(), CrowdError> {
        let cell_to_world = match tiling.is_hexagonal() {
            true => lattice_to_world * tiling.crowd_cells_on_lattice(),
            false => lattice_to_world,
        };
        let frame = &self.state.frame;
        let is_in_place = frame.grid == Some(cell_to_world) && frame.layout == Some(layout);
        match &self.ground {
            Some(ground) if is_in_place && ground.is_copy_of(grid, tiling) => Ok(()),
            _ => self.follow_grid(grid, tiling, cell_to_world, layout),
        }
    }

    /// Makes the ground open and unbounded, as it is in a new world.
    pub fn clear_grid(&mut self) {
        if self.admit_clearing_grid() {
            self.ground = None;
        }
    }

    pub(super) fn follow_grid(
        &mut self,
        grid: &Grid,
        tiling: Tiling,
        cell_to_world: Affine2,
        layout: u64,
    ) -> Result<(), CrowdError> {
        let region = tiling.crowd_region(grid.region());
        let placement = check_frame(region, cell_to_world);
        if !self.admit_grid(grid, tiling, (cell_to_world, layout), placement.is_ok()) {
            return Ok(());
        }
        if region.is_empty() {
            self.clear_grid();
            return Ok(());
        }
        placement?;
        self.state.fields.finish();
        let heights = self.measure_heights(grid.sheets_hash());
        let is_same_level = self.state.frame.grid_with_layout(Some(layout)).is_some();
        let footing = is_same_level.then(|| self.measure_footing(grid, tiling));
        let ground = (self.ground).get_or_insert_with(|| GroundMaps::new(grid, tiling));
        let (before, had_sheets) = (ground.plain().grid.map_region(), ground.has_sheets());
        let earlier_walls = ground.fingerprint;
        let changes = ground.catch_up(grid, tiling);
        let after = ground.plain().grid.map_region();
        // Where some cells are cheap, a path may run through any part of the grid.
        let area = (changes.area).filter(|_| !had_sheets && ground.plain().cheap_cells == 0);
        if ground.fingerprint != earlier_walls {
            for flow in self.state.fields.0.values_mut() {
                flow.note_edit(ground.fingerprint ^ earlier_walls, area, after);
            }
        }
        self.move_to(self.state.frame.on_grid(cell_to_world, Some(layout)));
        if is_same_level && before != after && !before.intersection(after).is_empty() {
            if !had_sheets && grid.sheets().is_single() {
                (self.state.fields.0.values_mut()).for_each(|flow| flow.move_region(before, after));
            }
            if before.origin() != after.origin() {
                self.leave_behind();
            }
        }
        self.restore_heights(heights);
        self.drop_unsupported(footing.unwrap_or_default());
        self.move_agents_out_of_walls(&changes);
        self.wake_for_buildings(&changes);
        Ok(())
    }

    /// Changes to another local frame, and converts all positions to it.
    pub(super) fn move_to(&mut self, frame: LocalFrame) {
        self.state.fields.finish();
        let old = self.state.frame;
        if old.grid != frame.grid && old.grid_with_layout(frame.layout).is_none() {
            (self.state.crowds.iter_mut()).for_each(|(_, crowd)| crowd.checked_walls = None);
        }
        let change = old.change_to(frame);
        self.state.frame = frame;
        if let Some(change) = change {
            self.restore_full_rate();
            self.wake_all();
            self.state.bodies.reframe(&change);
            (self.state.crowds.iter_mut()).for_each(|(_, crowd)| crowd.reframe(&change));
            self.refresh_broadphase();
        }
        if let Some((ground, cell_to_world)) = self.ground.as_mut().zip(frame.grid) {
            ground.place(cell_to_world, frame.origin);
        }
    }

    /// Moves the origin to the agents if they are far from it. `bounds` encloses their centres in
    /// local coordinates, and `radius` is the smallest radius.
    pub(super) fn keep_origin_near(&mut self, bounds: Bounds, radius: f32) {
        if let Some(frame) = self.state.frame.near(bounds, radius) {
            self.move_to(frame);
        }
    }

    /// Moves the agents that a wall covers to free ground, unless they have been checked already.
    /// An agent in one of the new walls of `changes` stays in the room that it was in.
    pub(super) fn move_agents_out_of_walls(&mut self, changes: &WallChanges) {
        self.prepare_maps();
        let Some(ground) = &self.ground else { return };
        let (mut is_due, mut area) = (Vec::new(), changes.area);
        for (id, crowd) in self.state.crowds.iter_mut() {
            crowd.sheets_hash = ground.plain().grid.sheets_hash();
            let present = Some(fingerprint(ground, ground.fingerprint, crowd));
            let checked = std::mem::replace(&mut crowd.checked_walls, present);
            if checked != present {
                is_due.resize(id.0 as usize, false);
                is_due.push(true);
                // A crowd that was not checked against the earlier walls must be checked
                // everywhere.
                let earlier = || Some(fingerprint(ground, changes.earlier_fingerprint, crowd));
                area = area.filter(|_| checked == earlier());
            }
        }
        if is_due.is_empty() {
            return;
        }
        let bodies = &self.state.bodies;
        let is_due = |&place: &usize| is_due.get(bodies.crowd(place) as usize) == Some(&true);
        // Each squad's width and wall map are looked up only once.
        let mut squads = FxHashMap::default();
        let is_misplaced = |&place: &usize| {
            if !is_due(&place) {
                return false;
            }
            let own = (bodies.crowd(place), bodies.squad(place));
            let &mut (fits, map) = squads.entry(own).or_insert_with(|| {
                (
                    self.key_at(place) == self.fitting_key(place),
                    ground.map(self.footprint_at(place)),
                )
            });
            !fits || self.is_in_a_wall(place, map)
        };
        let mut misplaced: Vec<_> = match area {
            Some(area) => (self.places_around(ground.bounds_around(area)).into_iter())
                .filter(is_misplaced)
                .collect(),
            None => bodies.all().filter(is_misplaced).collect(),
        };
        (misplaced.iter_mut()).for_each(|place| *place = self.leave_band(*place));
        for &place in &misplaced {
            self.move_to_squad(place, self.fitting_key(place));
        }
        self.prepare_maps();
        for (place, exit, sheet) in self.find_exits(&misplaced, &changes.new_walls) {
            self.relocate(place, exit, sheet);
        }
        self.tidy();
    }

    /// Returns the sorted places of all bodies that are in `area`, or that end their latest move
    /// there. It may return others too.
    pub(super) fn places_around(&self, area: Bounds) -> Vec<usize> {
        let mut places = Vec::from_iter(self.state.bodies.places_in(BodySet::DISABLED));
        let travel =
            (self.broadphase.in_use()).fold(0.0, |longest, (_, index)| index.travel.max(longest));
        (self.finder(None)).visit_near(area.grown(travel), |place| places.push(place));
        places.sort_unstable();
        places
    }

    /// `map` must be the agent's own. A body in a band also counts as in a wall if its latest move ends
    /// in one.
    fn is_in_a_wall(&self, place: usize, map: &WallMap) -> bool {
        let (bodies, (set, index)) = (&self.state.bodies, BodySet::of(place));
        let sheet = bodies.sheet(place);
        let is_on_sheet = sheet != OUTSIDE && bodies.level(place) != level::AIRBORNE;
        (self.ground.as_ref().filter(|_| is_on_sheet)).is_some_and(|ground| {
            let is_closed = |position| !map.is_open(ground.on_sheet(position, sheet));
            sheet as usize >= ground.plain().grid.sheets().count()
                || is_closed(bodies.position(place))
                || (set.is_band() && is_closed(bodies.list(set).position(index)))
        })
    }

    pub(super) fn footprint_at(&self, place: usize) -> Footprint {
        self.state.crowds[self.crowd_at(place)].footprint(self.key_at(place))
    }

    /// Returns an agent's squad key, with its width measured in the cells of the present grid.
    fn fitting_key(&self, place: usize) -> SquadKey {
        let (key, crowd) = (self.key_at(place), &self.state.crowds[self.crowd_at(place)]);
        let width = crowd
            .footprint_on(self.ground.as_ref(), crowd.kind(key.kind), key.mass_class)
            .width;
        SquadKey { width, ..key }
    }

    /// Returns a free position and its sheet for each of the agents at `places` that is in a wall.
    fn find_exits(&self, places: &[usize], new_walls: &[Vec<usize>]) -> Vec<(usize, Vec2, u32)> {
        let (bodies, mut exits) = (&self.state.bodies, FxHashMap::default());
        let find_exit = |&place: &usize| {
            let ground = self.ground.as_ref()?;
            let (position, sheet, footprint) = (
                bodies.position(place),
                bodies.sheet(place),
                self.footprint_at(place),
            );
            let index = Some(ground.index_of(footprint))
                .filter(|&index| self.is_in_a_wall(place, ground.at(index)))?;
            let find = || {
                Exits::find(
                    ground.at(index),
                    new_walls.get(index).map_or(&[], Vec::as_slice),
                )
            };
            let exit = exits
                .entry(index)
                .or_insert_with(find)
                .nearest_to(ground.on_sheet(position, sheet));
            let exit = exit.map(|exit| (exit - ground.shift(sheet), sheet));
            let (exit, sheet) = exit.or_else(|| ground.free_ground(footprint, position, sheet))?;
            Some((place, exit, sheet))
        };
        places.iter().filter_map(find_exit).collect()
    }

    /// Builds the wall maps that the squads need and that do not exist yet.
    pub(super) fn prepare_maps(&mut self) {
        if let Some(ground) = &mut self.ground {
            (self.state.crowds.footprints()).for_each(|footprint| ground.prepare_body(footprint));
        }
    }

    /// Drops the wall maps that no squad and no kind needs. Keeping the map of a kind with no
    /// agents avoids building it again for each spawn of a rare kind, such as a boss.
    pub(super) fn drop_unused_maps(&mut self) {
        let Some(ground) = &mut self.ground else {
            return;
        };
        let (crowds, cells_per_unit) = (&self.state.crowds, ground.plain().cells_per_unit);
        let of_kinds = crowds.with_agents().flat_map(|(_, crowd)| {
            let (kinds, team) = (crowd.settings.kinds.iter(), crowd.settings.rules.team);
            kinds.map(move |kind| kind.footprint(kind.spawn_mass_class(), cells_per_unit, team))
        });
        ground.keep_only(crowds.footprints().chain(of_kinds));
    }

    /// Converts a local position to a global one. Far from zero, rounding could put the result
    /// inside a wall, so this then rounds the other way on one or both axes.
    #[inline]
    pub(super) fn global_position(&self, position: Vec2) -> Vec2 {
        let frame = self.state.frame;
        let global = frame.to_global(position);
        let rounded = frame.to_local(global);
        let Some(ground) = self.ground.as_ref().filter(|_| rounded != position) else {
            return global;
        };
        let (below, above) = (global.map(f32::next_down), global.map(f32::next_up));
        let other = Vec2::select(rounded.cmpgt(position), below, above);
        let choices = [[false, false], [true, false], [false, true], [true, true]];
        (choices.into_iter())
            .map(|axes| Vec2::select(BVec2::from(axes), other, global))
            .find(|&choice| ground.plain().is_open(frame.to_local(choice)))
            .unwrap_or(global)
    }
}

/// Returns a hash of everything that decides where the agents of `crowd` may stand, on a grid whose
/// fingerprint is `walls`.
fn fingerprint(ground: &GroundMaps, walls: u64, crowd: &Crowd) -> u64 {
    let plain = ground.plain();
    let mut hash = walls;
    for kind in &crowd.settings.kinds {
        let (cells, given) = match kind.wall_radius {
            WallRadius::Body => (plain.cells_per_unit, 0.0),
            WallRadius::Given(radius) => (plain.cells_per_unit, radius),
            WallRadius::HalfCell => (Vec2::ZERO, 0.0),
        };
        let body = u64::from(given.to_bits()) << 32 | u64::from(kind.layers);
        hash = hash.wrapping_add((!kind.collides_with_walls).into());
        hash = mix(mix(hash ^ body) ^ bytemuck::cast::<Vec2, u64>(cells));
        if plain.grid.has_outlines() {
            hash =
                mix(hash ^ u64::from((kind.radius * plain.cells_per_unit.max_element()).to_bits()));
        }
    }
    hash
}

impl Crowd {
    /// Returns the footprint of a kind, with its width measured in the cells of `ground`.
    pub fn footprint_on(
        &self,
        ground: Option<&GroundMaps>,
        kind: &Kind,
        mass_class: u8,
    ) -> Footprint {
        let cells_per_unit = ground.map_or(Vec2::ZERO, |ground| ground.plain().cells_per_unit);
        kind.footprint(mass_class, cells_per_unit, self.settings.rules.team)
    }

    /// Returns whether the agents have been checked against the present cells of `ground`.
    pub fn stands_on(&self, ground: &GroundMaps) -> bool {
        self.checked_walls == Some(fingerprint(ground, ground.fingerprint, self))
    }

    /// Converts every position and direction to another local frame.
    pub fn reframe(&mut self, change: &Reframing) {
        (self.targets.iter_mut()).for_each(|target| target.center = change.point(target.center));
        (self.knockbacks.values_mut()).for_each(|velocity| *velocity = change.turn(*velocity));
        (self.lifts.values_mut()).for_each(|lift| lift.reframe(change));
        self.projectiles.reframe(change);
        self.area.reframe(change);
        (self.corpses.list.iter_mut()).for_each(|corpse| corpse.reframe(change));
        (self.local_goals.iter_mut()).for_each(|point| *point = change.point(*point));
        self.posts
            .values_mut()
            .for_each(|post| post.reframe(change));
        self.queues.reframe(change);
        self.dashes
            .values_mut()
            .for_each(|dash| dash.direction = change.turn(dash.direction));
        self.squads.reframe(change);
        (self.spawn_stacks, self.checked_walls, self.paths) = Default::default();
    }
}

/// Checks that the grid's cells have an area, and that its corners are near enough to zero.
pub fn check_frame(region: Region, cell_to_world: Affine2) -> Result<(), CrowdError> {
    let (near, far) = (region.origin(), region.origin() + region.size());
    let is_near = [near, far, near.with_x(far.x), far.with_x(near.x)]
        .iter()
        .all(|corner| check_point("", cell_to_world.transform_point2(corner.as_vec2())).is_ok());
    let has_area =
        cell_to_world.matrix2.determinant().abs() > SMALLEST_CELL_AREA && !region.is_empty();
    (is_near && has_area).then_some(()).ok_or(CrowdError::Frame)
}
