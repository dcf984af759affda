//! AStarAgent's calls into the core, and its seat on the grid.

use std::cell::RefCell;

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Action, Event, Level, Path, PathOptions, PathStatus};

use super::{AStarAgent, AUTOMATIC};
use crate::debug::Stage;
use crate::nav_grid::NavGrid;
use crate::navigators::pilot::{Controls, Pilot, Survey, Walk, controls};
use crate::navigators::shell::{Emission, Shell};
use crate::support::actor::Actor;

use crate::support::scene::{UPDATE_PHYSICS, in_editor};
use crate::support::space::{to_core, to_godot};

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
            (Some(asker), _) if asker.base().instance_id() == id => _ = asker.take_seat(),
            (_, Ok(mut agent)) => _ = agent.bind_mut().take_seat(),
            _ => {}
        }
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
        let mut survey = self.survey().filter(|_| self.seat.is_some())?;
        self.report_position(&mut survey, true);
        self.turn_based = true;
        self.answer = None;
        let mut grid = survey.grid.clone();
        let action = (self.agent).take_turn(grid.bind_mut().level(), self.pilot.goal(&survey));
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

    fn take_seats(&mut self) -> Option<Gd<NavGrid>> {
        admit_newcomers_but(Some(self));
        self.take_seat()
    }

    /// Makes sure that it is an actor on its present grid, if it can be one, and returns that grid.
    fn take_seat(&mut self) -> Option<Gd<NavGrid>> {
        let resized = self.agent.settings.path.size != self.agent_size;
        self.copy_settings();
        let node = self.base().clone();
        let grid = self.pilot.grid(&node);
        let grid_id = grid.as_ref().map(Gd::instance_id_unchecked);
        if self
            .seat
            .is_some_and(|(seat, _)| resized || Some(seat) != grid_id)
        {
            self.give_up_seat();
        }
        let mut grid = grid?;
        if self.seat.is_none()
            && let Some(actor) = self.pilot.actor.clone().filter(|_| !in_editor())
        {
            let id = grid.bind_mut().admit(actor, |level| self.agent.join(level));
            self.seat = Some((grid.instance_id(), id));
        }
        Some(grid)
    }

    fn grid_for_query(&mut self) -> Option<Gd<NavGrid>> {
        let mut survey = Survey::of(self.take_seats()?);
        self.report_position(&mut survey, true);
        Some(survey.grid)
    }

    /// Brings the grid's idea of this actor up to date and, for a script's query, of the others.
    fn report_position(&mut self, survey: &mut Survey, for_query: bool) {
        let position = self.pilot.locate(survey);
        let mut grid = survey.grid.bind_mut();
        if for_query {
            grid.observe_for_query();
        }
        if let Some(((_, id), position)) = self.seat.zip(position) {
            grid.observe_if_astray(id, position);
        }
    }

    fn survey(&mut self) -> Option<Survey> {
        let (pilot, controls) = self.parts();
        pilot.survey(&controls)
    }

    fn copy_settings(&mut self) {
        let settings = &mut self.agent.settings;
        settings.sight_range = Some(self.sight_range).filter(|range| *range > 0.0);
        settings.attack_interval = self.attack_interval;
        let path = &mut settings.path;
        path.diagonal_mode = DiagonalMode::ALL[self.diagonal_mode as usize];
        path.size = self.agent_size;
        path.actor_cost = Some(self.actor_cost).filter(|cost| *cost != AUTOMATIC);
        path.allow_partial = self.allow_partial_path;
        path.max_search_cells = Some(self.max_search_cells as usize).filter(|cells| *cells > 0);
    }

    fn collect_signals(&mut self, survey: &Survey) {
        for event in self.agent.take_events() {
            let signal = match event {
                Event::PathChanged => ("path_changed", Vec::new()),
                Event::TargetReached => ("target_reached", Vec::new()),
                Event::NavigationFinished => ("navigation_finished", Vec::new()),
                Event::Moved(from, to) => {
                    ("moved", [from, to].map(|c| to_godot(c).to_variant()).into())
                }
                Event::Attacked(index) => (
                    "attacked",
                    vec![Gd::<Node>::from_instance_id(survey.targets[index]).to_variant()],
                ),
                Event::WaypointReached(cell) => {
                    ("waypoint_reached", vec![self.details(survey, cell)])
                }
                _ => continue,
            };
            self.signals.push(signal);
        }
    }

    fn details(&self, survey: &Survey, cell: IVec2) -> Variant {
        let point = survey.frame.to_plane.transform_point2(self.centre_at(cell));
        let position = match &self.pilot.actor {
            Some(actor @ Actor::Spatial(_)) => {
                Vector3::new(point.x, actor.height(), point.y).to_variant()
            }
            _ => Vector2::new(point.x, point.y).to_variant(),
        };
        vdict! { "cell" => to_godot(cell), "position" => &position }.to_variant()
    }

    /// Where the actor stands when it holds `cell`.
    fn centre_at(&self, cell: IVec2) -> Vec2 {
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
        self.update_mode == UPDATE_PHYSICS || (self.turn_based && !self.is_stepped_by_script)
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        let mut grid = self.take_seats()?;
        let mut survey = self.survey()?;
        self.report_position(
            &mut survey,
            self.update_mode != UPDATE_PHYSICS && !self.turn_based,
        );
        let mut walk = self.pilot.walk(&controls!(self), &survey, seconds)?;
        if self.turn_based {
            self.agent.glide(grid.bind_mut().level(), &mut walk.motion);
        } else {
            self.answer = None;
            let goal = self.pilot.goal(&survey);
            self.agent
                .step(grid.bind_mut().level(), goal, &mut walk.motion);
        }
        self.collect_signals(&survey);
        Some(walk)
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
        let id = self.base().instance_id();
        NEWCOMERS.with_borrow_mut(|ids| ids.retain(|other| *other != id));
        self.give_up_seat();
    }

    fn is_debugging(&self) -> bool {
        self.debug_enabled
    }

    fn draw(&mut self) -> Option<()> {
        self.copy_settings();
        let survey = self.survey()?;
        let start = self.pilot.locate(&survey)?;
        let cells = match in_editor() {
            true => {
                let (mut grid, goal) = (survey.grid.clone(), self.pilot.goal(&survey));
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
