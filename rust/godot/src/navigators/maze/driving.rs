//! MazeNavigator's calls into the core.

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Event, Goal, Level, Navigator};

use super::MazeNavigator;
use crate::debug::{DrawTarget, Layer, Overlay, Sketch};
use crate::nav_grid::NavGrid;
use crate::navigators::class::NavigatorClass;
use crate::navigators::pilot::{Controls, Pilot, Walk, controls};
use crate::navigators::survey::Survey;
use crate::support::scene::UPDATE_PHYSICS;
use crate::support::signals::Emission;

/// How many cells round the goal the picture of a field shows.
const DRAWN_FIELD_CELLS: usize = 8192;

impl MazeNavigator {
    /// `None` when there is no grid.
    fn on_grid<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Level, &Survey) -> Option<T>,
    ) -> Option<T> {
        self.copy_settings();
        let grid = self.pilot.find_grid()?;
        let mut grid = grid.open();
        let survey = self.pilot.survey(&mut grid, &self.target_group);
        work(self, &mut grid.level, &survey)
    }

    /// For a script's call of `method`.
    pub(super) fn ask<T>(
        &mut self,
        method: &'static str,
        query: impl FnOnce(&mut Navigator, &mut Level, Goal, &Survey) -> T,
    ) -> Option<T> {
        self.for_call(method)?.on_grid(|this, level, survey| {
            Some(query(
                &mut this.navigator,
                level,
                this.pilot.goal(survey),
                survey,
            ))
        })
    }

    /// Where the actor is, and the cells that it would walk.
    pub(super) fn route(&mut self) -> Option<(Vec2, Vec<IVec2>)> {
        self.on_grid(|this, level, survey| {
            let (start, goal) = (this.pilot.locate(survey)?, this.pilot.goal(survey));
            Some((start, this.navigator.route(level, goal, start)))
        })
    }

    fn copy_settings(&mut self) {
        let settings = &mut self.navigator.settings;
        settings.diagonal_mode = DiagonalMode::ALL[self.diagonal_mode.get() as usize];
        settings.sight_range = Some(self.sight_range.get()).filter(|range| *range > 0.0);
        settings.catch_distance = self.catch_distance.get();
        settings.stop_distance = self.stop_distance.get();
        settings.layers = self.navigation_layers.get() as u32;
        settings.flee = self.flee;
        settings.wander = self.wander;
        // Only those that wander draw from the global generator, which the game may have seeded.
        if self.wander && !std::mem::replace(&mut self.is_seeded, true) {
            self.navigator.seed(godot::global::randi() as u64);
        }
    }
}

impl NavigatorClass for MazeNavigator {
    const CLASS: &'static str = "MazeNavigator";

    fn parts(&mut self) -> (&mut Pilot, Controls<'_>) {
        let controls = controls!(self);
        (&mut self.pilot, controls)
    }

    fn runs_on_physics(&self) -> bool {
        self.update_mode.get() == UPDATE_PHYSICS
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        self.on_grid(|this, level, survey| {
            let mut walk = this.pilot.walk(&controls!(this), survey, seconds)?;
            let event = this
                .navigator
                .step(level, this.pilot.goal(survey), &mut walk.motion);
            this.signals.extend(event.map(|event| match event {
                Event::LinkReached(from, to) => Emission::new(
                    "link_reached",
                    vslice![survey.tile_of(from), survey.tile_of(to)],
                ),
                _ => Emission::new("target_reached", &[]),
            }));
            this.pilot.climb(&mut walk, level.grid());
            Some(walk)
        })
    }

    fn warnings(&self) -> PackedStringArray {
        (self.pilot).warnings(&self.base(), &controls!(self))
    }

    fn take_signals(&mut self) -> Vec<Emission> {
        std::mem::take(&mut self.signals)
    }

    fn forget_goal(&mut self) {
        self.navigator.forget_goal();
    }

    fn left_tree(&mut self) {
        self.navigator.forget_goal();
        self.erase();
    }

    fn is_debugging(&self) -> bool {
        self.debug_enabled
    }

    fn draw(&mut self) -> Option<()> {
        let grid = self.pilot.find_grid()?;
        let survey = self.pilot.survey(&mut grid.open(), &self.target_group);
        let target = DrawTarget::of(&self.base())?;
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
        self.pilot
            .draw_path(target, (&survey.frame, grid.open().level.grid()), &points);

        let (goal, navigator) = (self.pilot.goal(&survey), &mut self.navigator);
        let level = &mut grid.open().level;
        let key = (
            goal.cells(),
            (navigator.settings.diagonal_mode, navigator.settings.layers),
            level.grid().revision(),
        );
        let picture = Gd::<NavGrid>::from_instance_id(grid.id)
            .bind_mut()
            .field_picture(key, || {
                let cells = navigator.field_cells(level, goal, DRAWN_FIELD_CELLS);
                Overlay::new(
                    &Sketch::of_field(&cells, survey.tiling).draped_on(level.grid()),
                    target,
                    Layer::Field,
                )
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
