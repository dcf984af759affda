//! MazeNavigator's calls into the core.

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Goal, Level, Navigator};

use super::MazeNavigator;
use crate::debug::{Layer, Overlay, Sketch, Stage};
use crate::navigators::pilot::{Controls, Pilot, Walk, controls};
use crate::navigators::reply::Emission;
use crate::navigators::shell::Shell;
use crate::support::scene::UPDATE_PHYSICS;

/// How many cells round the goal the picture of a field shows.
const DRAWN_FIELD_CELLS: usize = 8192;

impl MazeNavigator {
    /// `None` when there is no grid.
    pub(super) fn ask<T>(
        &mut self,
        query: impl FnOnce(&mut Navigator, &mut Level, Goal) -> T,
    ) -> Option<T> {
        self.copy_settings();
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.bind_mut();
        let survey = self.pilot.survey(&grid, &self.target_group);
        Some(query(
            &mut self.navigator,
            grid.level(),
            self.pilot.goal(&survey),
        ))
    }

    /// Where the actor is, and the cells that it would walk.
    pub(super) fn route(&mut self) -> Option<(Vec2, Vec<IVec2>)> {
        self.copy_settings();
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.bind_mut();
        let survey = self.pilot.survey(&grid, &self.target_group);
        let (start, goal) = (self.pilot.locate(&survey)?, self.pilot.goal(&survey));
        Some((start, self.navigator.route(grid.level(), goal, start)))
    }

    fn copy_settings(&mut self) {
        let settings = &mut self.navigator.settings;
        settings.diagonal_mode = DiagonalMode::ALL[self.diagonal_mode.get() as usize];
        settings.sight_range = Some(self.sight_range.get()).filter(|range| *range > 0.0);
        settings.catch_distance = self.catch_distance.get();
        settings.stop_distance = self.stop_distance.get();
        settings.flee = self.flee;
        settings.wander = self.wander;
        // Only those that wander draw from the global generator, which the game may have seeded.
        if self.wander && !std::mem::replace(&mut self.is_seeded, true) {
            self.navigator.seed(godot::global::randi() as u64);
        }
    }
}

impl Shell for MazeNavigator {
    const CLASS: &'static str = "MazeNavigator";

    fn parts(&mut self) -> (&mut Pilot, Controls<'_>) {
        let controls = controls!(self);
        (&mut self.pilot, controls)
    }

    fn runs_on_physics(&self) -> bool {
        self.update_mode.get() == UPDATE_PHYSICS
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        self.copy_settings();
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.bind_mut();
        let survey = self.pilot.survey(&grid, &self.target_group);
        let mut walk = self.pilot.walk(&controls!(self), &survey, seconds)?;
        let goal = self.pilot.goal(&survey);
        let event = self.navigator.step(grid.level(), goal, &mut walk.motion);
        self.has_caught |= event.is_some();
        Some(walk)
    }

    fn warnings(&self) -> PackedStringArray {
        (self.pilot).warnings(&self.base(), &self.grid_link, &controls!(self))
    }

    fn take_signals(&mut self) -> Vec<Emission> {
        let caught = std::mem::take(&mut self.has_caught);
        Vec::from_iter(caught.then(|| ("target_reached".into(), Vec::new())))
    }

    fn forget_goal(&mut self) {
        self.navigator.forget_goal();
    }

    fn left_tree(&mut self) {
        self.grid_link.forget_nearest();
        self.navigator.forget_goal();
        self.erase();
    }

    fn is_debugging(&self) -> bool {
        self.debug_enabled
    }

    fn draw(&mut self) -> Option<()> {
        let mut grid = self.grid_link.resolve(self.pilot.node.as_ref())?.clone();
        let survey = self.pilot.survey(&grid.bind(), &self.target_group);
        let stage = Stage::of(&self.base())?;
        let points = self.route().map_or_else(Vec::new, |(start, cells)| {
            // The first cell is only a waypoint until the actor has passed into it.
            let ahead = cells
                .into_iter()
                .skip_while(|cell| *cell == start.floor().as_ivec2());
            [start]
                .into_iter()
                .chain(ahead.map(|cell| cell.as_vec2() + 0.5))
                .collect()
        });
        self.pilot.draw_path(stage, &survey.frame, &points);

        let (goal, navigator) = (self.pilot.goal(&survey), &mut self.navigator);
        let revision = grid.bind_mut().grid().revision();
        let key = (goal.cells(), navigator.settings.diagonal_mode, revision);
        let picture = grid.bind_mut().field_picture(key, |grid| {
            let cells = navigator.field_cells(grid.level(), goal, DRAWN_FIELD_CELLS);
            Overlay::new(&Sketch::of_field(&cells), stage, Layer::Field)
        });
        picture.place(&survey.frame);
        self.field_picture = Some(picture);
        Some(())
    }

    fn erase(&mut self) {
        self.pilot.erase();
        self.field_picture = None;
    }
}
