//! NavGrid's cells, where they came from, and where they lie.

use godot::prelude::*;
use shamble_core::grid::Grid;
use shamble_core::navigation::Level;

use super::source::{Source, scaled};
use super::{CLASS, NavGrid, grid_map, tile_map};
use crate::support::actor::Actor;
use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::space::Frame;

/// Where the present cells came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    /// The source properties have changed, and are read when the cells are next needed.
    #[default]
    Unread,
    /// The source properties, or `region` alone.
    Properties,
    /// A generator or a `load_` method, which only a new source or `rebuild` overrides.
    Replaced,
}

#[derive(Default)]
pub(super) struct State {
    pub level: Level,
    pub origin: Origin,
    /// The map that a generator wrote to, and how many cells span one of that map's.
    drawn_on: Option<(Source, i32)>,
    /// The map and the parent, cast once, because every mover asks for the frame on every tick.
    pub map: Option<Source>,
    pub parent: Option<Actor>,
    /// Why the source could not be read.
    pub read_error: Option<String>,
}

impl State {
    fn replace(&mut self, grid: Grid, origin: Origin) {
        *self.level.grid_mut() = grid;
        self.origin = origin;
        self.drawn_on = None;
        self.read_error = None;
    }
}

impl NavGrid {
    /// The walls and costs, read from their source first if that has not happened yet.
    pub fn grid(&mut self) -> &Grid {
        self.grid_mut()
    }

    /// Replaces every cell. It emits nothing, so a caller may hold the guard.
    pub fn replace_grid(&mut self, grid: Grid) {
        self.state.get_mut().replace(grid, Origin::Replaced);
    }

    /// Like `replace_grid`, for cells that subdivide those of a GridMap or TileMapLayer.
    pub fn replace_grid_on(&mut self, grid: Grid, map: &Gd<Node>, cells_per_map_cell: i32) {
        self.replace_grid(grid);
        self.state.get_mut().drawn_on = Some((Source::of_map(map.clone()), cells_per_map_cell));
    }

    /// Where the cells lie in the world now.
    pub fn frame(&self) -> Frame {
        let state = self.state.borrow();
        let drawn = (state.drawn_on.as_ref())
            .and_then(|(map, cells)| Some(scaled(self.frame_of(map, 0)?, 1.0 / *cells as f32)));
        let of_map = || self.frame_of(state.map.as_ref()?, self.floor_level);
        drawn.or_else(of_map).unwrap_or_else(|| {
            let frame = state.parent.and_then(Actor::frame);
            scaled(frame.unwrap_or_default(), self.cell_size)
        })
    }

    /// The frame of a TileMapLayer or of a GridMap's level 0, or why `map` has none.
    pub fn frame_of_map(map: &Gd<Node>) -> Result<Frame, String> {
        match Source::of_map(map.clone()) {
            Source::Tiles(layer) => {
                tile_map::supported_tile_set(&layer).map_err(|cause| cause.to_string())?;
                Ok(tile_map::frame(&layer).unwrap_or_default())
            }
            Source::Blocks(map) => Ok(grid_map::frame(&map, 0).unwrap_or_default()),
            _ => Err(format!("{map} is not a TileMapLayer or GridMap")),
        }
    }

    /// The grid with its actors and tables, read first like `grid`.
    pub fn level(&mut self) -> &mut Level {
        self.read_if_needed();
        &mut self.state.get_mut().level
    }

    pub(super) fn grid_mut(&mut self) -> &mut Grid {
        self.level().grid_mut()
    }

    pub(super) fn read_if_needed(&self) {
        if self.state.borrow().origin == Origin::Unread {
            self.read_source();
        }
    }

    /// A source that cannot be read leaves the cells as they are.
    pub(super) fn read_source(&self) {
        self.state.borrow_mut().origin = Origin::Properties;
        let Some(source) = self.source() else { return };
        match self.read(&source) {
            Ok(grid) => self.state.borrow_mut().replace(grid, Origin::Properties),
            Err(cause) => {
                // The editor shows a warning instead, as the user may be half-way through typing.
                if !in_editor() {
                    Member(CLASS, source.property()).error(&cause);
                }
                let message = format!("{}: {cause}", source.property());
                self.state.borrow_mut().read_error = Some(message);
            }
        }
    }

    pub(super) fn source_changed(&mut self) {
        self.state.get_mut().read_error = None;
        if self.source().is_some() {
            self.state.get_mut().origin = Origin::Unread;
        }
    }

    pub(super) fn rule_changed(&mut self) {
        let state = self.state.get_mut();
        if state.origin == Origin::Properties {
            state.origin = Origin::Unread;
        }
    }
}
