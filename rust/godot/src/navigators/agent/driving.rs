//! AStarAgent's calls into the core, and its seat on the grid.

use std::cell::RefCell;

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Action, Level, Path, PathOptions, PathStatus};

use super::{AStarAgent, AUTOMATIC};
use crate::debug::Stage;
use crate::nav_grid::NavGrid;
use crate::navigators::pilot::{Controls, Pilot, Survey, Walk, controls};
use crate::navigators::reply::Emission;
use crate::navigators::shell::Shell;
use crate::support::scene::{UPDATE_PHYSICS, in_editor};
use crate::support::space::to_core;

thread_local! {
    /// Agents that have yet to take a seat. That waits until someone needs to know, because an
    /// actor is often positioned, or its grid added, only after `add_child`.
    static NEWCOMERS: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// Seats every agent that has entered the tree. No grid or agent may be bound.
pub fn admit_newcomers() {
    admit_newcomers_but(None);
}

fn admit_newcomers_but(mut asker: Option<&mut AStarAgent>) {
    for id in NEWCOMERS.take() {
        match (&mut asker, Gd::<AStarAgent>::try_from_instance_id(id)) {
            (Some(asker), _) if asker.base().instance_id() == id => asker.take_seat(),
            (_, Ok(mut agent)) => agent.bind_mut().take_seat(),
            _ => {}
        }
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
        let mut grid = self.grid_for_query()?;
        self.agent.cell(grid.bind_mut().level())
    }

    pub(super) fn search(
        &mut self,
        from: Vector2i,
        to: Vector2i,
        finish: impl FnOnce(&mut Level, &PathOptions, Path) -> Vec<IVec2>,
    ) -> Vec<IVec2> {
        let Some(mut grid) = self.grid_for_query() else {
            Self::member("find_path")
                .error("there is no NavGrid in the scene, and grid is not set");
            return Vec::new();
        };
        let mut grid = grid.bind_mut();
        let path = self
            .agent
            .find_path(grid.level(), to_core(from), to_core(to));
        self.answer = Some((path.status, path.cost));
        finish(grid.level(), &self.agent.settings.path, path)
    }

    /// The status and cost of the latest search.
    pub(super) fn latest(&mut self) -> (PathStatus, f64) {
        let own = |this: &mut Self| {
            let mut grid = this.seat_grid()?;
            let path = this.agent.path(grid.bind_mut().level());
            Some((path.status, path.cost))
        };
        (self.answer.or_else(|| own(self))).unwrap_or((PathStatus::None, f64::INFINITY))
    }

    pub(super) fn remaining_path(&mut self) -> &[IVec2] {
        match self.seat_grid() {
            Some(mut grid) => self.agent.remaining_path(grid.bind_mut().level()),
            None => &[],
        }
    }

    pub(super) fn turn(&mut self) -> Option<Action> {
        self.take_seats();
        let (_, id) = self.seat?;
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.bind_mut();
        let survey = self.pilot.survey(&grid, &self.target_group);
        grid.observe_for_query();
        grid.observe_if_astray(id, self.pilot.locate(&survey));
        self.turn_based = true;
        self.answer = None;
        let action = self.agent.take_turn(grid.level(), self.pilot.goal(&survey));
        drop(grid);
        self.collect_signals(&survey);
        Some(action)
    }

    pub(super) fn give_up_seat(&mut self) {
        match self.seat_grid().zip(self.seat.take()) {
            Some((mut grid, (_, id))) => {
                grid.bind_mut()
                    .dismiss(id, |level| self.agent.leave(Some(level)));
            }
            None => self.agent.leave(None),
        }
    }

    fn seat_grid(&self) -> Option<Gd<NavGrid>> {
        Gd::try_from_instance_id(self.seat?.0).ok()
    }

    fn take_seats(&mut self) {
        prefetch(self);
        admit_newcomers_but(Some(self));
        self.take_seat();
    }

    /// Makes sure that it is an actor on its present grid, if it can be one.
    fn take_seat(&mut self) {
        let resized = self.agent.settings.path.size != self.agent_size;
        self.copy_settings();
        let grid = self.grid_link.resolve(self.pilot.node.as_ref());
        let grid_id = grid.map(|grid| grid.instance_id_unchecked());
        if (self.seat).is_some_and(|(seat, _)| resized || Some(seat) != grid_id) {
            self.give_up_seat();
        }
        if self.seat.is_none()
            && let Some(actor) = self.pilot.actor.filter(|_| !in_editor())
            && let Some(grid) = self.grid_link.resolve(self.pilot.node.as_ref())
        {
            let id = grid.bind_mut().admit(actor, |level| self.agent.join(level));
            self.seat = Some((grid.instance_id(), id));
        }
    }

    fn grid_for_query(&mut self) -> Option<Gd<NavGrid>> {
        self.take_seats();
        let grid = self.grid_link.resolve(self.pilot.node.as_ref())?;
        let mut bound = grid.bind_mut();
        bound.observe_for_query();
        if let Some((_, id)) = self.seat {
            let position = self.pilot.locate(&Survey::of(&bound));
            bound.observe_if_astray(id, position);
        }
        drop(bound);
        Some(grid.clone())
    }

    fn copy_settings(&mut self) {
        let settings = &mut self.agent.settings;
        settings.sight_range = Some(self.sight_range.get()).filter(|range| *range > 0.0);
        settings.attack_interval = self.attack_interval.get();
        let path = &mut settings.path;
        path.diagonal_mode = DiagonalMode::ALL[self.diagonal_mode.get() as usize];
        path.size = self.agent_size;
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

impl Shell for AStarAgent {
    const CLASS: &'static str = "AStarAgent";

    fn parts(&mut self) -> (&mut Pilot, Controls<'_>) {
        let controls = controls!(self);
        (&mut self.pilot, controls)
    }

    fn runs_on_physics(&self) -> bool {
        self.update_mode.get() == UPDATE_PHYSICS || (self.turn_based && !self.is_stepped_by_script)
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        self.take_seats();
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.bind_mut();
        let survey = self.pilot.survey(&grid, &self.target_group);
        let mut walk = self.pilot.walk(&controls!(self), &survey, seconds)?;
        if self.update_mode.get() != UPDATE_PHYSICS && !self.turn_based {
            grid.observe_for_query();
        }
        grid.observe_if_astray(self.seat?.1, Some(walk.start));
        if self.turn_based {
            self.agent.glide(grid.level(), &mut walk.motion);
        } else {
            self.answer = None;
            let goal = self.pilot.goal(&survey);
            self.agent.step(grid.level(), goal, &mut walk.motion);
        }
        drop(grid);
        self.collect_signals(&survey);
        Some(walk)
    }

    fn warnings(&self) -> PackedStringArray {
        (self.pilot).warnings(&self.base(), &self.grid_link, &controls!(self))
    }

    fn take_signals(&mut self) -> Vec<Emission> {
        std::mem::take(&mut self.signals)
    }

    fn forget_goal(&mut self) {
        self.agent.forget_goal();
    }

    fn entered_tree(&mut self) {
        if self.base().is_inside_tree() && !in_editor() {
            NEWCOMERS.with_borrow_mut(|ids| ids.push(self.base().instance_id()));
        }
    }

    fn left_tree(&mut self) {
        self.grid_link.forget_nearest();
        let id = self.base().instance_id();
        NEWCOMERS.with_borrow_mut(|ids| ids.retain(|other| *other != id));
        self.give_up_seat();
    }

    fn is_debugging(&self) -> bool {
        self.debug_enabled
    }

    fn draw(&mut self) -> Option<()> {
        self.copy_settings();
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.clone();
        let survey = self.pilot.survey(&grid.bind(), &self.target_group);
        let start = self.pilot.locate(&survey)?;
        let cells = match in_editor() {
            true => {
                let goal = self.pilot.goal(&survey);
                self.agent
                    .preview(grid.bind_mut().level(), goal, start)
                    .cells
            }
            false => self.remaining_path().to_vec(),
        };
        let ahead = cells.into_iter().map(|cell| self.centre_at(cell));
        let points: Vec<Vec2> = [start].into_iter().chain(ahead).collect();
        let stage = Stage::of(&self.base())?;
        self.pilot.draw_path(stage, &survey.frame, &points);
        Some(())
    }

    fn erase(&mut self) {
        self.pilot.erase();
    }
}
