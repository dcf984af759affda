//! AStarAgent's calls into the core, and its seat on the grid.

use std::rc::Rc;

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Action, Level, Path, PathOptions, PathStatus};

use super::{AStarAgent, AUTOMATIC};
use crate::debug::DrawTarget;
use crate::nav_grid::{NEWCOMERS, SharedGrid, seat_newcomers};
use crate::navigators::class::NavigatorClass;
use crate::navigators::pilot::{Controls, Pilot, Walk, controls};
use crate::navigators::survey::Survey;
use crate::support::cells::to_tiles;
use crate::support::scene::{UPDATE_PHYSICS, in_editor, is_disabled};
use crate::support::signals::Emission;
use crate::support::space::to_core;

fn seat(agent: InstanceId) {
    if let Ok(mut agent) = Gd::<AStarAgent>::try_from_instance_id(agent) {
        agent.bind_mut().take_seat();
    }
}

/// An agent spans a dozen cache lines, which a game's frame has evicted. Asked for at once,
/// they arrive together instead of one after another.
fn prefetch(agent: &AStarAgent) {
    const CACHE_LINE: usize = 64;
    let start = std::ptr::from_ref(agent).cast::<u8>();
    for offset in (0..size_of::<AStarAgent>() + CACHE_LINE).step_by(CACHE_LINE) {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
    }
}

impl AStarAgent {
    pub(super) fn cell(&mut self) -> Option<IVec2> {
        let grid = self.grid_for_query()?;
        let mut state = grid.open();
        self.agent
            .cell(&mut state.level)
            .map(|cell| state.tiling().to_tile(cell))
    }

    pub(super) fn reachable_cells(&mut self, max_cost: f32) -> Option<Array<Vector2i>> {
        let grid = self.grid_for_query()?;
        let mut state = grid.open();
        Some(to_tiles(
            &self.agent.reachable_cells(&mut state.level, max_cost),
            state.tiling(),
        ))
    }

    pub(super) fn search(
        &mut self,
        method: &'static str,
        from: Vector2i,
        to: Vector2i,
        finish: impl FnOnce(&mut Level, &PathOptions, Path) -> Vec<IVec2>,
    ) -> Array<Vector2i> {
        let grid = self.for_call(method).and_then(|agent| {
            let grid = agent.grid_for_query();
            Self::member(method)
                .ok(grid.ok_or("there is no NavGrid in the scene, and grid is not set"))
        });
        let Some(grid) = grid else {
            return Array::new();
        };
        let mut state = grid.open();
        let (tiling, region, ends) = (
            state.tiling(),
            state.cells().region(),
            [from, to].map(to_core),
        );
        let path = self.agent.find_path(
            &mut state.level,
            tiling.to_lattice(ends[0]),
            tiling.to_lattice(ends[1]),
        );
        // The movers' copy of a staggered map has walls where the map has ended.
        let is_outside = path.cells.is_empty() && !ends.iter().all(|&end| region.contains(end));
        self.answer = Some((
            if is_outside && !tiling.is_plain() {
                PathStatus::Outside
            } else {
                path.status
            },
            path.cost,
        ));
        to_tiles(
            &finish(&mut state.level, &self.agent.settings.path, path),
            tiling,
        )
    }

    /// The status and cost of the latest search.
    pub(super) fn latest(&mut self, method: &'static str) -> (PathStatus, f64) {
        let own = |this: &mut Self| {
            let grid = this.for_call(method)?.seat_grid()?;
            let path = this.agent.path(&mut grid.open().level);
            Some((path.status, path.cost))
        };
        (self.answer.or_else(|| own(self))).unwrap_or((PathStatus::None, f64::INFINITY))
    }

    pub(super) fn remaining_path(&mut self) -> &[IVec2] {
        match self.seat_grid() {
            Some(grid) => self.agent.remaining_path(&mut grid.open().level),
            None => &[],
        }
    }

    pub(super) fn turn(&mut self) -> Option<Action> {
        let (grid, (_, id)) = (self.take_seats()?, self.seat?);
        let grid = &mut *grid.open();
        let survey = self.pilot.survey(grid, &self.target_group);
        let (level, position) = (&mut grid.level, self.pilot.locate(&survey));
        grid.occupants.observe_for_query(level, &survey.frame);
        (grid.occupants).observe_if_astray(level, &survey.frame, id, position);
        self.turn_based = true;
        self.answer = None;
        let action = self.agent.take_turn(level, self.pilot.goal(&survey));
        self.collect_signals(&survey, level.grid());
        Some(action)
    }

    pub(super) fn give_up_seat(&mut self) {
        match self.seat_grid().zip(self.seat.take()) {
            Some((grid, (_, id))) => {
                let mut grid = grid.unread();
                grid.occupants.dismiss(id);
                self.agent.leave(Some(&mut grid.level));
            }
            None => self.agent.leave(None),
        }
    }

    fn seat_grid(&self) -> Option<Rc<SharedGrid>> {
        SharedGrid::of(self.seat?.0)
    }

    /// Seats everyone who is waiting, in the order in which they came, and returns its own grid.
    fn take_seats(&mut self) -> Option<Rc<SharedGrid>> {
        prefetch(self);
        if !NEWCOMERS.with_borrow(Vec::is_empty) {
            let _reentrant = self.base_mut();
            seat_newcomers();
        }
        self.take_seat()
    }

    /// Makes sure that it is an actor on its present grid, if it can be one, and returns that grid.
    fn take_seat(&mut self) -> Option<Rc<SharedGrid>> {
        let resized = self.agent.settings.path.size != self.agent_size;
        self.copy_settings();
        let grid = self.pilot.find_grid();
        let grid_id = grid.as_ref().map(|grid| grid.id);
        let mut step = None;
        if (self.seat).is_some_and(|(seat, _)| resized || Some(seat) != grid_id) {
            step = self.unfinished_step().filter(|_| !resized);
            self.give_up_seat();
        }
        let grid = grid?;
        if self.seat.is_none()
            && !self.is_disabled
            && let Some(actor) = self.pilot.actor.as_ref().filter(|_| !in_editor())
        {
            let mut state = grid.unread();
            let id = self.agent.join(&mut state.level);
            state.occupants.admit(id, actor.alive()?);
            self.seat = Some((grid.id, id));
        }
        if let Some((end, (_, id))) = step.zip(self.seat) {
            let state = &mut *grid.open();
            let survey = Survey::of(state);
            (state.occupants).observe_if_astray(
                &mut state.level,
                &survey.frame,
                id,
                self.pilot.locate(&survey),
            );
            survey
                .locate(end)
                .inspect(|&end| self.agent.resume_step(&mut state.level, end));
        }
        Some(grid)
    }

    /// Where on the plane the actor is walking to, unless a script has moved it.
    fn unfinished_step(&self) -> Option<Vec2> {
        let (grid, (_, id)) = (self.seat_grid()?, self.seat?);
        let state = &mut *grid.unread();
        let survey = Survey::of(state);
        let is_on_course = state.level.expects(id, self.pilot.locate(&survey)?);
        let cell = self.agent.cell(&mut state.level).filter(|_| is_on_course)?;
        Some(survey.frame.to_plane.transform_point2(self.centre_at(cell)))
    }

    fn grid_for_query(&mut self) -> Option<Rc<SharedGrid>> {
        let grid = self.take_seats()?;
        let mut open = grid.open();
        let (survey, state) = (Survey::of(&mut open), &mut *open);
        state
            .occupants
            .observe_for_query(&mut state.level, &survey.frame);
        if let Some((_, id)) = self.seat {
            let position = self.pilot.locate(&survey);
            (state.occupants).observe_if_astray(&mut state.level, &survey.frame, id, position);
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
        path.size = self.agent_size;
        (path.layers, path.actors_block) = (self.navigation_layers.get() as u32, self.actors_block);
        path.actor_cost = Some(self.actor_cost).filter(|cost| *cost != AUTOMATIC);
        path.allow_partial = self.allow_partial_path;
        path.max_search_cells =
            Some(self.max_search_cells.get() as usize).filter(|cells| *cells > 0);
    }

    /// Where the actor stands when it holds `cell`.
    pub(super) fn centre_at(&self, cell: IVec2) -> Vec2 {
        cell.as_vec2() + self.agent_size as f32 / 2.0
    }
}

impl NavigatorClass for AStarAgent {
    const CLASS: &'static str = "AStarAgent";

    fn parts(&mut self) -> (&mut Pilot, Controls<'_>) {
        let controls = controls!(self);
        (&mut self.pilot, controls)
    }

    fn runs_on_physics(&self) -> bool {
        self.update_mode.get() == UPDATE_PHYSICS || (self.turn_based && !self.is_stepped_by_script)
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        let grid = self.take_seats()?;
        let grid = &mut *grid.open();
        let survey = self.pilot.survey(grid, &self.target_group);
        let (level, frame) = (&mut grid.level, &survey.frame);
        let mut walk = self.pilot.walk(&controls!(self), &survey, seconds)?;
        if self.update_mode.get() != UPDATE_PHYSICS && !self.turn_based {
            grid.occupants.observe_for_query(level, frame);
        }
        (grid.occupants).observe_if_astray(level, frame, self.seat?.1, Some(walk.start));
        if self.turn_based {
            self.agent.glide(level, &mut walk.motion);
        } else {
            self.answer = None;
            self.agent
                .step(level, self.pilot.goal(&survey), &mut walk.motion);
        }
        self.pilot.climb(&mut walk, level.grid());
        self.collect_signals(&survey, level.grid());
        Some(walk)
    }

    fn warnings(&self) -> PackedStringArray {
        (self.pilot).warnings(&self.base(), &controls!(self))
    }

    fn take_signals(&mut self) -> Vec<Emission> {
        std::mem::take(&mut self.signals)
    }

    fn forget_goal(&mut self) {
        self.agent.forget_goal();
    }

    fn presence_changed(&mut self) {
        let Some(node) = self.pilot.node.as_ref().filter(|_| !in_editor()) else {
            return;
        };
        self.is_disabled = is_disabled(node);
        match self.is_disabled {
            true => self.give_up_seat(),
            false => NEWCOMERS.with_borrow_mut(|waiting| waiting.push((node.instance_id(), seat))),
        }
    }

    fn left_tree(&mut self) {
        // Any others are passed over when their turn comes, which keeps freeing a level linear.
        let id = self.base().instance_id();
        NEWCOMERS.with_borrow_mut(|waiting| _ = waiting.pop_if(|(last, _)| *last == id));
        self.give_up_seat();
    }

    fn is_debugging(&self) -> bool {
        self.debug_enabled
    }

    fn draw(&mut self) -> Option<()> {
        self.copy_settings();
        let grid = self.pilot.find_grid()?;
        let survey = self.pilot.survey(&mut grid.open(), &self.target_group);
        let start = self.pilot.locate(&survey)?;
        let cells = match in_editor() {
            true => {
                let goal = self.pilot.goal(&survey);
                self.agent
                    .preview(&mut grid.open().level, goal, start)
                    .cells
            }
            false => self.remaining_path().to_vec(),
        };
        let ahead = cells.into_iter().map(|cell| self.centre_at(cell));
        let points: Vec<Vec2> = [start].into_iter().chain(ahead).collect();
        let target = DrawTarget::of(&self.base())?;
        self.pilot
            .draw_path(target, (&survey.frame, grid.open().level.grid()), &points);
        Some(())
    }

    fn erase(&mut self) {
        self.pilot.erase();
    }
}
