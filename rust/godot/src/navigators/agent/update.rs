//! Connects AStarAgent to the core, and registers it as an actor on its grid.

use std::rc::Rc;

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Action, Level, Path, PathOptions, PathStatus};

use super::{AStarAgent, AUTOMATIC};
use crate::debug::DrawTarget;
use crate::nav_grid::{NEWCOMERS, SharedGrid, seat_newcomers};
use crate::navigators::class::NavigatorClass;
use crate::navigators::common::{CommonState, Controls, Walk, controls};
use crate::navigators::snapshot::SceneSnapshot;
use crate::support::placed_node::PlacedNode;
use crate::support::scene::{UPDATE_PHYSICS, in_editor, is_disabled};
use crate::support::signals::Emission;
use crate::support::space::{Point, to_core};

fn register_agent(agent: InstanceId) {
    if let Ok(mut agent) = Gd::<AStarAgent>::try_from_instance_id(agent) {
        agent.bind_mut().register();
    }
}

/// An agent spans a dozen cache lines, which the rest of the game's frame has usually evicted.
/// Prefetching loads them in parallel.
fn prefetch(agent: &AStarAgent) {
    const CACHE_LINE: usize = 64;
    let start = std::ptr::from_ref(agent).cast::<u8>();
    for offset in (0..size_of::<AStarAgent>() + CACHE_LINE).step_by(CACHE_LINE) {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
    }
}

impl AStarAgent {
    pub(super) fn cell(&mut self) -> Option<Vector2i> {
        let grid = self.grid_for_query()?;
        let mut state = grid.open();
        self.agent
            .cell(&mut state.level)
            .map(|cell| state.map_cells().tile_of(cell))
    }

    pub(super) fn reachable_cells(&mut self, max_cost: f32) -> Option<Array<Vector2i>> {
        let grid = self.grid_for_query()?;
        let mut state = grid.open();
        Some(
            state
                .map_cells()
                .tiles_of(&self.agent.reachable_cells(&mut state.level, max_cost)),
        )
    }

    pub(super) fn search(
        &mut self,
        method: &'static str,
        from: Vector2i,
        to: Vector2i,
        finish: impl FnOnce(&mut Level, &PathOptions, Path) -> Vec<IVec2>,
    ) -> Array<Vector2i> {
        let Some(grid) = self.grid_for_search(method) else {
            return Array::new();
        };
        let mut state = grid.open();
        let (map, ends) = (state.map_cells(), [from, to].map(to_core));
        let is_inside = ends
            .iter()
            .all(|&end| state.cells().map_region().contains(end));
        let ends = ends.map(|end| map.cell_of(end, state.level.grid()));
        let path = self.find(
            &mut state.level,
            ends,
            is_inside || (map.tiling.is_plain() && map.sheets.is_single()),
        );
        map.tiles_of(&finish(&mut state.level, &self.agent.settings.path, path))
    }

    pub(super) fn search_3d(&mut self, from: Vector3, to: Vector3) -> Option<PackedVector3Array> {
        let grid = self.grid_for_search("find_path_3d")?;
        let state = &mut *grid.open();
        let (snapshot, half_width) = (SceneSnapshot::of(state), (self.agent_size - 1) as f32 / 2.0);
        let cell_at = |position: Vector3| {
            let grid = state.level.grid();
            let point = snapshot
                .locator
                .point(grid, position.to_plane(), || Some(position.y))
                .filter(|_| position.is_finite());
            let point = Self::member("find_path_3d")
                .ok(point.ok_or_else(|| format!("position {position} must be finite")))?;
            Some(
                grid.owner_of(
                    snapshot
                        .map
                        .tiling
                        .to_lattice(snapshot.map.tiling.tile_under(point - half_width)),
                ),
            )
        };
        let ends = [cell_at(from)?, cell_at(to)?];
        let is_inside = ends.iter().all(|&end| {
            state
                .cells()
                .map_region()
                .contains(to_core(snapshot.tile_of(end)))
        });
        let path = self.find(&mut state.level, ends, is_inside);
        let on_floor = |&cell: &IVec2| {
            let point = self.centre_at(cell);
            Vector3::from_plane(
                snapshot.to_plane(point),
                snapshot
                    .frame
                    .global_height(state.level.grid().ground_height(point)),
            )
        };
        Some(path.cells.iter().map(on_floor).collect())
    }

    fn grid_for_search(&mut self, method: &'static str) -> Option<Rc<SharedGrid>> {
        let grid = self.for_call(method)?.grid_for_query();
        Self::member(method).ok(grid.ok_or("there is no NavGrid in the scene, and grid is not set"))
    }

    /// Finds a path and records how the search ended. The core's grid may have walls beyond the map,
    /// so a failed search is reported as outside unless the core `knows_why`.
    fn find(&mut self, level: &mut Level, [from, to]: [IVec2; 2], knows_why: bool) -> Path {
        let path = self.agent.find_path(level, from, to);
        let is_outside = path.cells.is_empty() && !knows_why;
        self.last_query = Some((
            if is_outside {
                PathStatus::Outside
            } else {
                path.status
            },
            path.cost,
        ));
        path
    }

    /// Returns the status and cost of the latest search.
    pub(super) fn latest(&mut self, method: &'static str) -> (PathStatus, f64) {
        let own = |this: &mut Self| {
            let grid = this.for_call(method)?.registered_grid()?;
            let path = this.agent.path(&mut grid.open().level);
            Some((path.status, path.cost))
        };
        (self.last_query.or_else(|| own(self))).unwrap_or((PathStatus::None, f64::INFINITY))
    }

    pub(super) fn remaining_path(&mut self) -> &[IVec2] {
        match self.registered_grid() {
            Some(grid) => self.agent.remaining_path(&mut grid.open().level),
            None => &[],
        }
    }

    pub(super) fn turn(&mut self) -> Option<Action> {
        let (grid, (_, id)) = (self.register_pending()?, self.registration?);
        let grid = &mut *grid.open();
        let snapshot = self.common.snapshot(grid, &self.target_group);
        let position = self.common.locate(&snapshot, grid.level.grid());
        let level = &mut grid.level;
        grid.occupants.observe_for_query(level, &snapshot.frame);
        (grid.occupants).observe_if_astray(level, &snapshot.frame, id, position);
        self.turn_based = true;
        self.last_query = None;
        let action = self.agent.take_turn(level, self.common.goal(&snapshot));
        self.collect_signals(&snapshot, level.grid());
        Some(action)
    }

    pub(super) fn unregister(&mut self) {
        match self.registered_grid().zip(self.registration.take()) {
            Some((grid, (_, id))) => {
                let mut grid = grid.unread();
                grid.occupants.dismiss(id);
                self.agent.leave(Some(&mut grid.level));
            }
            None => self.agent.leave(None),
        }
    }

    fn registered_grid(&self) -> Option<Rc<SharedGrid>> {
        SharedGrid::of(self.registration?.0)
    }

    /// Registers all new agents in the order in which they were added, and returns this agent's
    /// grid.
    fn register_pending(&mut self) -> Option<Rc<SharedGrid>> {
        prefetch(self);
        if !NEWCOMERS.with_borrow(Vec::is_empty) {
            let _reentrant = self.base_mut();
            seat_newcomers();
        }
        self.register()
    }

    /// Registers the agent as an actor on its current grid if possible, and returns that grid.
    fn register(&mut self) -> Option<Rc<SharedGrid>> {
        let resized = self.agent.settings.path.size != self.agent_size;
        self.copy_settings();
        let grid = self.common.find_grid();
        let grid_id = grid.as_ref().map(|grid| grid.id);
        let mut step = None;
        if (self.registration).is_some_and(|(old, _)| resized || Some(old) != grid_id) {
            step = self.unfinished_step().filter(|_| !resized);
            self.unregister();
        }
        let grid = grid?;
        if self.registration.is_none()
            && !self.is_disabled
            && let Some(actor) = self.common.actor.as_ref().filter(|_| !in_editor())
        {
            let mut state = grid.unread();
            let id = self.agent.join(&mut state.level);
            state.occupants.admit(id, actor.alive()?, self.agent_size);
            self.registration = Some((grid.id, id));
        }
        if let Some((end, (_, id))) = step.zip(self.registration) {
            let state = &mut *grid.open();
            let snapshot = SceneSnapshot::of(state);
            let position = self.common.locate(&snapshot, state.level.grid());
            (state.occupants).observe_if_astray(&mut state.level, &snapshot.frame, id, position);
            let height = || self.common.actor.as_ref().map(PlacedNode::height);
            if let Some(end) = snapshot.locator.point(state.level.grid(), end, height) {
                self.agent.resume_step(&mut state.level, end);
            }
        }
        Some(grid)
    }

    /// Returns the point on the plane that the actor is walking to, unless a script has moved it.
    fn unfinished_step(&self) -> Option<Vec2> {
        let (grid, (_, id)) = (self.registered_grid()?, self.registration?);
        let state = &mut *grid.unread();
        let snapshot = SceneSnapshot::of(state);
        let position = self.common.locate(&snapshot, state.level.grid())?;
        let is_on_course = state.level.expects(id, position);
        let cell = self.agent.cell(&mut state.level).filter(|_| is_on_course)?;
        Some(snapshot.to_plane(self.centre_at(cell)))
    }

    fn grid_for_query(&mut self) -> Option<Rc<SharedGrid>> {
        let grid = self.register_pending()?;
        let mut open = grid.open();
        let (snapshot, state) = (SceneSnapshot::of(&mut open), &mut *open);
        state
            .occupants
            .observe_for_query(&mut state.level, &snapshot.frame);
        if let Some((_, id)) = self.registration {
            let position = self.common.locate(&snapshot, state.level.grid());
            (state.occupants).observe_if_astray(&mut state.level, &snapshot.frame, id, position);
        }
        drop(open);
        Some(grid)
    }

    fn copy_settings(&mut self) {
        let settings = &mut self.agent.settings;
        settings.sight_range = Some(self.sight_range.get()).filter(|range| *range > 0.0);
        settings.attack_interval = self.attack_interval.get();
        let path = &mut settings.path;
        path.diagonal_mode = DiagonalMode::ALL[self.diagonal_mode.get() as usize];
        (path.size, self.common.size) = (self.agent_size, self.agent_size);
        (path.layers, path.actors_block) = (self.navigation_layers.get() as u32, self.actors_block);
        path.actor_cost = Some(self.actor_cost).filter(|cost| *cost != AUTOMATIC);
        path.allow_partial = self.allow_partial_path;
        path.max_search_cells =
            Some(self.max_search_cells.get() as usize).filter(|cells| *cells > 0);
    }

    /// Returns where the actor stands when it holds `cell`.
    pub(super) fn centre_at(&self, cell: IVec2) -> Vec2 {
        cell.as_vec2() + self.agent_size as f32 / 2.0
    }
}

impl NavigatorClass for AStarAgent {
    const CLASS: &'static str = "AStarAgent";

    fn parts(&mut self) -> (&mut CommonState, Controls<'_>) {
        let controls = controls!(self);
        (&mut self.common, controls)
    }

    fn runs_on_physics(&self) -> bool {
        self.update_mode.get() == UPDATE_PHYSICS || (self.turn_based && !self.is_stepped_by_script)
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        let grid = self.register_pending()?;
        let grid = &mut *grid.open();
        let snapshot = self.common.snapshot(grid, &self.target_group);
        let (level, frame) = (&mut grid.level, &snapshot.frame);
        let mut walk = self
            .common
            .walk(&controls!(self), &snapshot, level.grid(), seconds)?;
        if self.update_mode.get() != UPDATE_PHYSICS && !self.turn_based {
            grid.occupants.observe_for_query(level, frame);
        }
        (grid.occupants).observe_if_astray(level, frame, self.registration?.1, Some(walk.start));
        if self.turn_based {
            self.agent.glide(level, &mut walk.motion);
        } else {
            self.last_query = None;
            self.agent
                .step(level, self.common.goal(&snapshot), &mut walk.motion);
        }
        self.common.climb(&mut walk, level.grid());
        self.collect_signals(&snapshot, level.grid());
        Some(walk)
    }

    fn warnings(&self) -> PackedStringArray {
        (self.common).warnings(&self.base(), &controls!(self))
    }

    fn take_signals(&mut self) -> Vec<Emission> {
        std::mem::take(&mut self.signals)
    }

    fn forget_goal(&mut self) {
        self.agent.forget_goal();
    }

    fn presence_changed(&mut self) {
        let Some(node) = self.common.node.as_ref().filter(|_| !in_editor()) else {
            return;
        };
        self.is_disabled = is_disabled(node);
        match self.is_disabled {
            true => self.unregister(),
            false => NEWCOMERS
                .with_borrow_mut(|waiting| waiting.push((node.instance_id(), register_agent))),
        }
    }

    fn left_tree(&mut self) {
        // Only the last entry is checked, so that freeing a level takes linear time. Any other
        // entry is skipped when the list is processed.
        let id = self.base().instance_id();
        NEWCOMERS.with_borrow_mut(|waiting| _ = waiting.pop_if(|(last, _)| *last == id));
        self.unregister();
    }

    fn is_debugging(&self) -> bool {
        self.debug_enabled
    }

    fn draw(&mut self) -> Option<()> {
        self.copy_settings();
        let grid = self.common.find_grid()?;
        let snapshot = self.common.snapshot(&mut grid.open(), &self.target_group);
        let start = self.common.locate(&snapshot, grid.open().level.grid())?;
        let cells = match in_editor() {
            true => {
                let goal = self.common.goal(&snapshot);
                self.agent
                    .preview(&mut grid.open().level, goal, start)
                    .cells
            }
            false => self.remaining_path().to_vec(),
        };
        let ahead = cells.into_iter().map(|cell| self.centre_at(cell));
        let points: Vec<Vec2> = [start].into_iter().chain(ahead).collect();
        let target = DrawTarget::of(&self.base())?;
        self.common
            .draw_path(target, &snapshot.frame, grid.open().level.grid(), &points);
        Some(())
    }

    fn erase(&mut self) {
        self.common.erase();
    }
}
