//! Keeps a world on its grid: with its edits, where it moves, and with its origin near the agents.

use std::cell::LazyCell;

use glam::{Affine2, BVec2, Vec2};

use super::World;
use crate::crowd::error::CrowdError;
use crate::crowd::ground::exits::Exits;
use crate::crowd::ground::wall_map::{WallMap, check_frame};
use crate::crowd::plane::bounds::Bounds;
use crate::crowd::state::crowds::CrowdId;
use crate::crowd::state::frame::LocalFrame;
use crate::grid::Grid;

impl World {
    /// Puts the world on `grid`, whose cell (0, 0) `cell_to_world` maps from the unit square.
    /// Call it again after each edit or move; that costs nothing when nothing has changed. Agents
    /// that a wall now covers move to free ground. A grid with no cells counts as none.
    ///
    /// `layout` names the way that the cells are laid on the level. While it stays the same,
    /// another `cell_to_world` means that the level has moved, and the agents ride along. Under a
    /// new one they stay where they are.
    #[inline]
    pub fn set_grid(
        &mut self,
        grid: &Grid,
        cell_to_world: Affine2,
        layout: u64,
    ) -> Result<(), CrowdError> {
        let frame = &self.state.frame;
        let is_in_place = frame.grid == Some(cell_to_world) && frame.layout == Some(layout);
        if is_in_place
            && self
                .walls
                .as_ref()
                .is_some_and(|walls| walls.is_copy_of(grid))
        {
            return Ok(());
        }
        self.follow_grid(grid, cell_to_world, layout)
    }

    /// Makes the ground open and unbounded, as it is in a new world.
    pub fn clear_grid(&mut self) {
        self.walls = None;
    }

    fn follow_grid(
        &mut self,
        grid: &Grid,
        cell_to_world: Affine2,
        layout: u64,
    ) -> Result<(), CrowdError> {
        if grid.region().size().min_element() == 0 {
            self.clear_grid();
            return Ok(());
        }
        check_frame(grid.region(), cell_to_world)?;
        let new_walls = (self.walls.get_or_insert_with(|| WallMap::new(grid))).catch_up(grid);
        self.move_to(self.state.frame.on_grid(cell_to_world, Some(layout)));
        self.free_the_walled_in(&new_walls);
        Ok(())
    }

    pub(super) fn move_to(&mut self, frame: LocalFrame) {
        let old = self.state.frame;
        if old.grid != frame.grid && old.ridden(frame.layout).is_none() {
            (self.state.crowds.iter_mut()).for_each(|(_, crowd)| crowd.clear_of = None);
        }
        if self.state.reframe(frame, old.change_to(frame)) {
            self.index.refresh(self.simd.0, &self.state.bodies);
        }
        if let Some((walls, cell_to_world)) = self.walls.as_mut().zip(frame.grid) {
            walls.place(cell_to_world, frame.origin);
        }
    }

    /// `bounds` is round agents of about `radius`, in local coordinates.
    pub(super) fn keep_origin_near(&mut self, bounds: Bounds, radius: f32) {
        if let Some(frame) = self.state.frame.near(bounds, radius) {
            self.move_to(frame);
        }
    }

    /// Moves the agents that a wall covers to free ground, in their own room if the wall is one of
    /// `new_walls`.
    pub(super) fn free_the_walled_in(&mut self, new_walls: &[usize]) {
        let Some(walls) = &self.walls else { return };
        let (crowds, bodies) = (&mut self.state.crowds, &self.state.bodies);
        let fingerprint = Some(walls.fingerprint);
        if crowds
            .iter()
            .all(|(_, crowd)| crowd.clear_of == fingerprint)
        {
            return;
        }
        let exits = LazyCell::new(|| Exits::find(walls, new_walls));
        let way_out = |place: usize| {
            let position = bodies.positions.get(place);
            let is_covered = !walls.is_open(position);
            let is_new = is_covered && crowds[CrowdId(bodies.crowd(place))].clear_of != fingerprint;
            let ground = || {
                exits
                    .nearest_to(position)
                    .or_else(|| walls.free_ground(position))
            };
            Some((place, is_new.then(ground)??))
        };
        let moves: Vec<_> = bodies.occupied().filter_map(way_out).collect();
        (crowds.iter_mut()).for_each(|(_, crowd)| crowd.clear_of = fingerprint);
        for (place, ground) in moves {
            self.relocate(place, ground);
        }
        self.tidy();
    }

    /// Far from zero a global position is coarse, and the nearest one may lie in a wall.
    #[inline]
    pub(super) fn global_position(&self, position: Vec2) -> Vec2 {
        let frame = self.state.frame;
        let global = frame.to_global(position);
        let rounded = frame.to_local(global);
        let Some(walls) = self.walls.as_ref().filter(|_| rounded != position) else {
            return global;
        };
        let (below, above) = (global.map(f32::next_down), global.map(f32::next_up));
        let other = Vec2::select(rounded.cmpgt(position), below, above);
        let choices = [[false, false], [true, false], [false, true], [true, true]];
        let mut choices =
            (choices.into_iter()).map(|axes| Vec2::select(BVec2::from(axes), other, global));
        (choices.find(|&choice| walls.is_open(frame.to_local(choice)))).unwrap_or(global)
    }
}
