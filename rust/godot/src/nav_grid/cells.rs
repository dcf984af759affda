//! NavGrid's methods for loading, saving, editing and placing cells.

use glam::IVec2;
use godot::classes::Image;
use godot::global::Error;
use godot::prelude::*;
use shamble_core::grid::{Grid, GridError, Tiling, text};

use super::sources::files::read_image;
use super::state::{GridState, SharedGrid};
use super::{CLASS, NavGrid};
use crate::support::check::Member;
use crate::support::space::{Frame, Point, to_core, to_godot};

#[godot_api(secondary)]
impl NavGrid {
    /// Replaces the cells with a text map. [code]#[/code] is a wall, [code].[/code] or a space is
    /// floor, and [code]1[/code] to [code]9[/code] is floor with that cost. Moving AI
    /// [code].map[/code] files can also be read. The first row and column are cell (0, 0), and
    /// short rows are padded with walls.
    ///
    /// Any other text logs an error with its line and column, returns
    /// [constant @GlobalScope.ERR_PARSE_ERROR] and leaves the cells unchanged.
    #[func]
    fn load_text(&mut self, text: GString) -> Error {
        if let Err(code) = self.allows_edit("load_text") {
            return code;
        }
        let parsed = text::parse(&String::from(&text), &self.legend());
        let Some(grid) = Member(CLASS, "load_text").ok(parsed) else {
            return Error::ERR_PARSE_ERROR;
        };
        self.shared().unread().fill(grid, None);
        Error::OK
    }

    /// Replaces the cells with the pixels of [param image]. A pixel is a wall when it is darker
    /// than mid-grey or more than half transparent.
    #[func]
    fn load_image(&mut self, image: Option<Gd<Image>>) -> Error {
        if let Err(code) = self.allows_edit("load_image") {
            return code;
        }
        let Some(grid) = Member(CLASS, "load_image").ok(read_image(image)) else {
            return Error::ERR_INVALID_PARAMETER;
        };
        self.shared().unread().fill(grid, None);
        Error::OK
    }

    /// Returns the lowest storey of [member region] in the format of [method load_text]. The text
    /// does not include the region's position, and costs are rounded to the nearest of 1 to 9. Use
    /// [method save_state] to keep both.
    #[func(gd_self)]
    fn to_text(this: Gd<Self>) -> GString {
        let text = with_cells(&this, "to_text", |state| match state.cells() {
            grid if grid.sheets().is_single() => text::write(grid),
            grid => text::write(&grid.lowest_storeys()),
        });
        text.unwrap_or_default().as_str().into()
    }

    /// Returns [member region], [member cell_size] and every wall, cost, height, layer and link, as
    /// bytes that are the same on every platform. To save the crowds on the grid with it, use
    /// [method get_crowd_world].
    ///
    /// Godot builds CSG shapes and scene tiles at the end of a frame. If you call this in the frame
    /// in which such a level is read, it logs an error and returns no bytes.
    #[func]
    fn save_state(&self) -> PackedByteArray {
        let member = Member(CLASS, "save_state");
        let can_save = self.allows(member.1) && member.ok(self.check_complete()).is_some();
        let bytes = can_save.then(|| self.state().cells().save(self.cell_size));
        bytes.unwrap_or_default().into()
    }

    /// Restores the grid from the bytes that [method save_state] returned. The cells stay until you
    /// set a source or call [method rebuild].
    ///
    /// Invalid bytes log an error and change nothing. The result is
    /// [constant @GlobalScope.ERR_FILE_CORRUPT] if they are truncated or damaged, and
    /// [constant @GlobalScope.ERR_FILE_UNRECOGNIZED] if they are not a saved grid or come from a
    /// newer release.
    #[func]
    fn load_state(&mut self, bytes: PackedByteArray) -> Error {
        if let Err(code) = self.allows_edit("load_state") {
            return code;
        }
        match Member(CLASS, "load_state").loaded(Grid::read(bytes.as_slice())) {
            Ok((cells, cell_size)) => {
                self.shared().unread().cells_mut().assign(cells);
                self.finish_load(cell_size);
                Error::OK
            }
            Err(code) => code,
        }
    }

    /// Reads [member map], or whichever source is set, again. This undoes every edit of a cell. It
    /// does nothing if no source is set.
    #[func]
    fn rebuild(&mut self) {
        if self.allows_edit("rebuild").is_ok() {
            self.read_again();
        }
    }

    /// Works like [method rebuild], but only for [param cells]. Use it after a local change, such
    /// as moving a door. The time depends on the size of the area. With [member colliders], each
    /// node is also visited once.
    ///
    /// If [member region] is not set, the grid grows to include new tiles or shapes in the area.
    #[func]
    fn rebuild_region(&mut self, cells: Rect2i) {
        let member = Member(CLASS, "rebuild_region");
        if self.allows_edit(member.1).is_err() {
            return;
        }
        if cells.size.x < 0 || cells.size.y < 0 {
            return member.error(format_args!("size {} is negative", cells.size));
        }
        member.ok(self.rebuild_part(to_core(cells.position), to_core(cells.size)));
    }

    /// Returns the number of floors that lie above each other in [param cell]. It is 0 for a wall
    /// with no floor above it.
    ///
    /// Storeys are numbered from 0 for the lowest. A wall that stands under a floor takes up a
    /// number too, so the top of a building is storey 1 and its walls are storey 0. The methods
    /// that read or edit one cell take the storey as their last argument.
    #[func(gd_self)]
    fn get_storey_count(this: Gd<Self>, cell: Vector2i) -> i64 {
        with_cells(&this, "get_storey_count", |state| {
            state.cells().storey_count(to_core(cell))
        })
        .unwrap_or(0) as i64
    }

    /// Returns the storey that a body at the global [param position] stands on, which is the floor
    /// at or under it. Returns -1 if that is a wall, or if there is no floor. See
    /// [method get_storey_count].
    #[func(gd_self)]
    fn get_storey(this: Gd<Self>, position: Vector3) -> i64 {
        let find = |state: &mut GridState| {
            let check = position
                .is_finite()
                .then_some(())
                .ok_or_else(|| format!("position {position} must be finite"));
            Member(CLASS, "get_storey").ok(check)?;
            let (frame, tiling) = (state.fresh_frame(), state.tiling());
            let mut point = frame
                .to_plane
                .inverse()
                .transform_point2(position.to_plane());
            if !tiling.is_plain() {
                point = tiling.tile_under(point).as_vec2();
            }
            let (storey, cell) = state
                .cells()
                .storey_under(point, frame.local_height(position.y))?;
            (state.cells().layers(cell) != 0).then_some(storey as i64)
        };
        with_cells(&this, "get_storey", find)
            .flatten()
            .unwrap_or(-1)
    }

    /// Sets the height of the floor of [param cell] above the grid's plane, in 3D. Navigators and
    /// crowds move smoothly from one cell's height to the next, however steep the slope is.
    ///
    /// For a wall, this also sets the top of the wall, so that shots can pass over it. See
    /// [member CrowdMultiMesh.use_height].
    #[func(gd_self)]
    fn set_height(this: Gd<Self>, cell: Vector2i, height: f32, #[opt(default = 0)] storey: i64) {
        edit(&this, "set_height", cell, storey, |grid, cell| {
            grid.set_height(cell, height)
        });
    }

    /// Returns the height of the floor of [param cell] above the grid's plane, or of the top of a
    /// wall that has one.
    #[func(gd_self)]
    fn get_height(this: Gd<Self>, cell: Vector2i, #[opt(default = 0)] storey: i64) -> f32 {
        read(&this, "get_height", cell, storey, Grid::height).unwrap_or_default()
    }

    /// Builds or removes a wall. The call is cheap, and every navigator and crowd on the grid finds
    /// a new path.
    #[func(gd_self)]
    fn set_solid(
        this: Gd<Self>,
        cell: Vector2i,
        #[opt(default = true)] solid: bool,
        #[opt(default = 0)] storey: i64,
    ) {
        edit(&this, "set_solid", cell, storey, |grid, cell| {
            grid.set_solid(cell, solid)
        });
    }

    /// Returns whether [param cell] is a wall or outside [member region].
    #[func(gd_self)]
    fn is_solid(this: Gd<Self>, cell: Vector2i, #[opt(default = 0)] storey: i64) -> bool {
        read(&this, "is_solid", cell, storey, Grid::is_solid).unwrap_or(true)
    }

    /// Sets the cost of entering [param cell], from 0.01 to 10,000. A diagonal step costs √2 times
    /// as much.
    #[func(gd_self)]
    fn set_cost(this: Gd<Self>, cell: Vector2i, cost: f32, #[opt(default = 0)] storey: i64) {
        edit(&this, "set_cost", cell, storey, |grid, cell| {
            grid.set_cost(cell, cost)
        });
    }

    /// Returns the cost of entering [param cell], which is 1 by default.
    #[func(gd_self)]
    fn get_cost(this: Gd<Self>, cell: Vector2i, #[opt(default = 0)] storey: i64) -> f32 {
        read(&this, "get_cost", cell, storey, Grid::cost).unwrap_or(1.0)
    }

    /// Sets the navigation layers of [param cell]. A navigator or agent may enter the cell if its
    /// own layers share a bit with [param mask]. Floor has all 32 bits, a wall has none, and
    /// [method is_solid] tests the first bit. For example, a mask of 2 makes water that only flying
    /// enemies on the second layer can cross. Sight and shots cross every cell whose mask is not 0.
    #[func(gd_self)]
    fn set_cell_layers(this: Gd<Self>, cell: Vector2i, mask: i64, #[opt(default = 0)] storey: i64) {
        if let Some(mask) = Member(CLASS, "set_cell_layers").mask(mask) {
            edit(&this, "set_cell_layers", cell, storey, |grid, cell| {
                grid.set_layers(cell, mask)
            });
        }
    }

    /// Returns the mask of [method set_cell_layers], which is 0 outside [member region].
    #[func(gd_self)]
    fn get_cell_layers(this: Gd<Self>, cell: Vector2i, #[opt(default = 0)] storey: i64) -> i64 {
        read(&this, "get_cell_layers", cell, storey, Grid::layers).map_or(0, i64::from)
    }

    /// Makes [param cell] a breakable wall. Crowds plan paths through it as if it were floor of
    /// [param cost], from 0.01 to 10,000. Agents stop at the wall and attack it until a script
    /// opens it with [method set_solid]. [signal CrowdMultiMesh.cells_attacked] reports the
    /// attacks.
    ///
    /// With a [param team] other than -1, the cell is a building. It is a plain wall to the agents
    /// of that team, and an enemy to all others, who go to it and attack it.
    #[func(gd_self)]
    fn set_breakable(
        this: Gd<Self>,
        cell: Vector2i,
        cost: f32,
        #[opt(default = -1)] team: i64,
        #[opt(default = 0)] storey: i64,
    ) {
        edit(&this, "set_breakable", cell, storey, |grid, cell| {
            grid.set_breakable(cell, cost, (team != -1).then_some(team))
        });
    }

    /// Adds a link, such as a teleporter, a ladder or a drop, from [param from] to [param to].
    /// [param cost] is the cost of the whole link, from 0 to 10,000. A mover uses it only if it may
    /// stand on both cells.
    ///
    /// A [MazeNavigator] or [AStarAgent] takes it in one step. See
    /// [signal AStarAgent.link_reached]. The agents of a crowd walk, climb or jump along a short
    /// link, and are moved along a long one at once. To link upper storeys, put a
    /// [NavigationLink3D] under [member colliders].
    #[func(gd_self)]
    fn add_link(
        this: Gd<Self>,
        from: Vector2i,
        to: Vector2i,
        cost: f32,
        #[opt(default = true)] bidirectional: bool,
    ) {
        edit_cells(&this, "add_link", |state| {
            let ways = [[from, to], [to, from]]
                .into_iter()
                .take(1 + usize::from(bidirectional));
            let added = ways
                .map(|ends| ends.map(to_core))
                .try_for_each(|[from, to]| {
                    let grid = state.cells_mut();
                    grid.add_link(grid.storey(from, 0)?, grid.storey(to, 0)?, cost)
                });
            Member(CLASS, "add_link").ok(added)
        });
    }

    /// Removes the link between two cells in both directions.
    #[func(gd_self)]
    fn remove_link(this: Gd<Self>, from: Vector2i, to: Vector2i) {
        edit_cells(&this, "remove_link", |state| {
            let [from, to] = [from, to].map(|cell| state.cells().lowest_storey(to_core(cell)));
            state.cells_mut().remove_link(from, to);
            state.cells_mut().remove_link(to, from);
        });
    }

    /// Returns the global position of the centre of [param cell] in 2D.
    #[func(gd_self)]
    fn cell_to_world_2d(this: Gd<Self>, cell: Vector2i) -> Vector2 {
        let (frame, tiling) = frame(&this, "cell_to_world_2d");
        frame.cell_to_world(tiling.to_lattice(to_core(cell)))
    }

    /// Returns the global position of the centre of [param cell] in 3D, at its height.
    #[func(gd_self)]
    fn cell_to_world_3d(
        this: Gd<Self>,
        cell: Vector2i,
        #[opt(default = 0)] storey: i64,
    ) -> Vector3 {
        let Some(grid) = SharedGrid::for_call(&this, "cell_to_world_3d") else {
            return Frame::default().cell_to_world(to_core(cell));
        };
        // The map may not be ready to be read yet, and only colliders give heights.
        let mut state = if grid.unread().has_colliders {
            grid.open()
        } else {
            grid.unread()
        };
        let (mut frame, cells) = (state.fresh_frame(), state.cells());
        let height = cells
            .storey(to_core(cell), storey)
            .map_or(0.0, |cell| cells.height(cell));
        frame.height = frame.global_height(height);
        frame.cell_to_world(state.tiling().to_lattice(to_core(cell)))
    }

    /// Returns the cell under a global position in 2D. It may be outside [member region].
    #[func(gd_self)]
    fn world_to_cell_2d(this: Gd<Self>, position: Vector2) -> Vector2i {
        cell_under(&this, position, "world_to_cell_2d")
    }

    /// Returns the cell under a global position in 3D. It may be outside [member region].
    #[func(gd_self)]
    fn world_to_cell_3d(this: Gd<Self>, position: Vector3) -> Vector2i {
        cell_under(&this, position, "world_to_cell_3d")
    }
}

/// Runs `work` on the loaded grid. On the wrong thread it logs an error and returns `None`.
pub(super) fn with_cells<T>(
    node: &Gd<NavGrid>,
    method: &'static str,
    work: impl FnOnce(&mut GridState) -> T,
) -> Option<T> {
    Some(work(&mut SharedGrid::for_call(node, method)?.open()))
}

/// Works like [`with_cells`], but does nothing while the cells are those of a host.
#[inline]
fn edit_cells<T>(node: &Gd<NavGrid>, method: &'static str, work: impl FnOnce(&mut GridState) -> T) {
    with_cells(node, method, |state| {
        (!state.follows_host).then(|| work(state))
    });
}

/// Returns `None` if the cell or the storey does not exist.
#[inline]
fn read<T>(
    node: &Gd<NavGrid>,
    method: &'static str,
    cell: Vector2i,
    storey: i64,
    value: impl FnOnce(&Grid, IVec2) -> T,
) -> Option<T> {
    with_cells(node, method, |state| {
        let grid = state.cells();
        Some(value(grid, grid.storey(to_core(cell), storey).ok()?))
    })?
}

#[inline]
fn edit(
    node: &Gd<NavGrid>,
    method: &'static str,
    cell: Vector2i,
    storey: i64,
    change: impl Fn(&mut Grid, IVec2) -> Result<(), GridError>,
) {
    edit_cells(node, method, |state| {
        Member(CLASS, method).ok(state.cells_mut().edit_storey(to_core(cell), storey, change))
    });
}

fn frame(node: &Gd<NavGrid>, method: &'static str) -> (Frame, Tiling) {
    let placed = SharedGrid::for_call(node, method).map(|grid| {
        let mut state = grid.unread();
        (state.fresh_frame(), state.tiling())
    });
    placed.unwrap_or_default()
}

fn cell_under(node: &Gd<NavGrid>, position: impl Point, method: &'static str) -> Vector2i {
    let point = position.to_plane();
    if !point.is_finite() {
        Member(CLASS, method).error(format_args!("position {point} must be finite"));
        return Vector2i::MIN;
    }
    let (frame, tiling) = frame(node, method);
    to_godot(tiling.tile_under(frame.to_plane.inverse().transform_point2(point)))
}
