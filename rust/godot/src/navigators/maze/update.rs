//! Connects MazeNavigator to the core.

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Event, Goal, Level, Navigator};

use super::MazeNavigator;
use crate::debug::{DrawTarget, Layer, Overlay, Sketch};
use crate::nav_grid::NavGrid;
use crate::navigators::class::NavigatorClass;
use crate::navigators::common::{CommonState, Controls, Walk, controls};
use crate::navigators::snapshot::SceneSnapshot;
use crate::support::scene::UPDATE_PHYSICS;
use crate::support::signals::Emission;

/// The debug picture of a field shows this many cells around the goal.
const DRAWN_FIELD_CELLS: usize = 8192;

impl MazeNavigator {
    /// Runs `work` on the navigator's grid. Returns `None` if there is no grid.
    fn on_grid<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Level, &SceneSnapshot) -> Option<T>,
    ) -> Option<T> {
        self.copy_settings();
        let grid = self.common.find_grid()?;
        let mut grid = grid.open();
        let snapshot = self.common.snapshot(&mut grid, &self.target_group);
        work(self, &mut grid.level, &snapshot)
    }

    /// Runs `query` for a script's call of `method`.
    pub(super) fn ask<T>(
        &mut self,
        method: &'static str,
        query: impl FnOnce(&mut Navigator, &mut Level, Goal, &SceneSnapshot) -> T,
    ) -> Option<T> {
        self.for_call(method)?.on_grid(|this, level, snapshot| {
            Some(query(
                &mut this.navigator,
                level,
                this.common.goal(snapshot),
                snapshot,
            ))
        })
    }

    /// Returns the actor's position and the cells that it would walk.
    pub(super) fn route(&mut self) -> Option<(Vec2, Vec<IVec2>)> {
        self.on_grid(|this, level, snapshot| {
            let (start, goal) = (
                this.common.locate(snapshot, level.grid())?,
                this.common.goal(snapshot),
            );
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
        // Only wandering navigators draw from the global generator, which the game may have seeded.
        if self.wander && !std::mem::replace(&mut self.is_seeded, true) {
            self.navigator.seed(godot::global::randi() as u64);
        }
    }
}

impl NavigatorClass for MazeNavigator {
    const CLASS: &'static str = "MazeNavigator";

    fn parts(&mut self) -> (&mut CommonState, Controls<'_>) {
        let controls = controls!(self);
        (&mut self.common, controls)
    }

    fn runs_on_physics(&self) -> bool {
        self.update_mode.get() == UPDATE_PHYSICS
    }

    fn update(&mut self, seconds: f32) -> Option<Walk> {
        self.on_grid(|this, level, snapshot| {
            let mut walk = this
                .common
                .walk(&controls!(this), snapshot, level.grid(), seconds)?;
            let event = this
                .navigator
                .step(level, this.common.goal(snapshot), &mut walk.motion);
            this.signals.extend(event.map(|event| match event {
                Event::LinkReached(from, to) => Emission::new(
                    "link_reached",
                    vslice![snapshot.tile_of(from), snapshot.tile_of(to)],
                ),
                _ => Emission::new("target_reached", &[]),
            }));
            this.common.climb(&mut walk, level.grid());
            Some(walk)
        })
    }

    fn warnings(&self) -> PackedStringArray {
        (self.common).warnings(&self.base(), &controls!(self))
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
        let grid = self.common.find_grid()?;
        let snapshot = self.common.snapshot(&mut grid.open(), &self.target_group);
        let target = DrawTarget::of(&self.base())?;
        let points = self.route().map_or_else(Vec::new, |(start, cells)| {
            // The first cell is drawn only until the actor has entered it.
            let ahead = cells
                .into_iter()
                .skip_while(|cell| *cell == start.floor().as_ivec2());
            [start]
                .into_iter()
                .chain(ahead.map(|cell| cell.as_vec2() + 0.5))
                .collect()
        });
        self.common
            .draw_path(target, &snapshot.frame, grid.open().level.grid(), &points);

        let (goal, navigator) = (self.common.goal(&snapshot), &mut self.navigator);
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
                    &Sketch::of_field(&cells, snapshot.map.tiling).draped_on(level.grid()),
                    target,
                    Layer::Field,
                )
            });
        picture.place(&snapshot.frame);
        self.field_picture = Some(picture);
        Some(())
    }

    fn erase(&mut self) {
        self.common.erase();
        self.field_picture = None;
    }
}
