//! NavGrid's methods for loading, editing and placing cells.

use godot::classes::Image;
use godot::global::Error;
use godot::prelude::*;
use shamble_core::text;

use super::{CLASS, NavGrid, source};
use crate::support::check::Member;
use crate::support::space::{Point, to_core, to_godot};

#[godot_api(secondary)]
impl NavGrid {
    /// Replaces the cells with a map in text. [code]#[/code] is a wall, [code].[/code] or a space is floor, and [code]1[/code] to [code]9[/code] is floor with that cost. Moving AI [code].map[/code] files are read as they are. The first row and column are cell (0, 0), and short rows end in walls.
    ///
    /// Any other text logs an error with its line and column, returns [constant @GlobalScope.ERR_PARSE_ERROR] and leaves the cells as they were.
    #[func]
    fn load_text(&mut self, text: GString) -> Error {
        let parsed = text::parse(&String::from(&text), &self.legend());
        let Some(grid) = Member(CLASS, "load_text").ok(parsed) else {
            return Error::ERR_PARSE_ERROR;
        };
        self.replace_grid(grid);
        Error::OK
    }

    /// Replaces the cells with the pixels of [param image]. A pixel is a wall when it is darker than mid-grey or more than half transparent.
    #[func]
    fn load_image(&mut self, image: Option<Gd<Image>>) -> Error {
        let Some(grid) = Member(CLASS, "load_image").ok(source::read_image(image)) else {
            return Error::ERR_INVALID_PARAMETER;
        };
        self.replace_grid(grid);
        Error::OK
    }

    /// Returns the cells of [member region] in the format of [method load_text], with costs rounded to the nearest of 1 to 9.
    #[func]
    #[allow(clippy::wrong_self_convention, reason = "it may read the source first")]
    fn to_text(&mut self) -> GString {
        text::write(self.grid()).as_str().into()
    }

    /// Reads [member map], or whichever source is set, again. This undoes [method set_solid] and [method set_cost]. With no source it does nothing.
    #[func]
    fn rebuild(&mut self) {
        if self.source().is_some() {
            self.read_source();
        }
    }

    /// Builds or removes a wall. It is cheap, and everyone on the grid reroutes.
    #[func]
    fn set_solid(&mut self, cell: Vector2i, #[opt(default = true)] solid: bool) {
        Member(CLASS, "set_solid").ok(self.grid_mut().set_solid(to_core(cell), solid));
    }

    /// Returns whether [param cell] is a wall or outside [member region].
    #[func]
    fn is_solid(&mut self, cell: Vector2i) -> bool {
        self.grid().is_solid(to_core(cell))
    }

    /// Sets the cost of entering [param cell], from 0.01 to 10,000. A diagonal step costs √2 times as much.
    #[func]
    fn set_cost(&mut self, cell: Vector2i, cost: f32) {
        Member(CLASS, "set_cost").ok(self.grid_mut().set_cost(to_core(cell), cost));
    }

    /// Returns the cost of entering [param cell], which is 1 by default.
    #[func]
    fn get_cost(&mut self, cell: Vector2i) -> f32 {
        self.grid().cost(to_core(cell))
    }

    /// Returns the global position of the centre of [param cell] in 2D.
    #[func]
    fn cell_to_world_2d(&self, cell: Vector2i) -> Vector2 {
        self.frame().cell_to_world(to_core(cell))
    }

    /// Returns the global position of the centre of [param cell] in 3D.
    #[func]
    fn cell_to_world_3d(&self, cell: Vector2i) -> Vector3 {
        self.frame().cell_to_world(to_core(cell))
    }

    /// Returns the cell under a global position in 2D. It may be outside [member region].
    #[func]
    fn world_to_cell_2d(&self, position: Vector2) -> Vector2i {
        self.cell_under(position, "world_to_cell_2d")
    }

    /// Returns the cell under a global position in 3D. It may be outside [member region].
    #[func]
    fn world_to_cell_3d(&self, position: Vector3) -> Vector2i {
        self.cell_under(position, "world_to_cell_3d")
    }
}

impl NavGrid {
    fn cell_under(&self, position: impl Point, method: &'static str) -> Vector2i {
        let point = position.to_plane();
        if !point.is_finite() {
            Member(CLASS, method).error(format_args!("position {point} must be finite"));
            return Vector2i::MIN;
        }
        to_godot(self.frame().world_to_cell(position))
    }
}
