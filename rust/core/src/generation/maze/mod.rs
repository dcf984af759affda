//! Generates mazes from a seed.

mod carve;

use glam::IVec2;

use crate::generation::raster::{Network, Raster};
use crate::generation::{GenerationError, Side, check_setting, check_size, grid_of};
use crate::grid::{Grid, Region};

/// The settings of a maze. The same settings give the same maze in every release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MazeSettings {
    /// The size in cells, including the outer wall. Leftover cells thicken the east and south
    /// walls.
    pub size: IVec2,
    /// Picks one of the mazes that the other settings allow.
    pub seed: u64,
    /// A value of 0 gives short corridors with many branches, and 1 gives long winding ones.
    pub winding: f32,
    /// The chance that a dead end is opened into a loop. At 0 the maze has no loops.
    pub loop_chance: f32,
    /// The width of a corridor in cells. Walls are always one cell thick.
    pub corridor_width: i32,
    /// The number of rooms to make, if they fit.
    pub room_count: i32,
    /// The longest side of a room, in cells. A room is at least two corridors wide.
    pub room_size: i32,
}

impl Default for MazeSettings {
    fn default() -> Self {
        Self {
            size: IVec2::splat(21),
            seed: 0,
            winding: 0.9,
            loop_chance: 0.0,
            corridor_width: 1,
            room_count: 0,
            room_size: 7,
        }
    }
}

impl MazeSettings {
    /// Fails if no maze can be made from these settings.
    pub fn check(&self) -> Result<(), GenerationError> {
        check_setting("winding", self.winding, 0.0, 1.0)?;
        check_setting("loop_chance", self.loop_chance, 0.0, 1.0)?;
        check_setting("corridor_width", self.corridor_width, 1, 64)?;
        check_setting("room_count", self.room_count, 0, 10_000)?;
        check_setting("room_size", self.room_size, 3, 256)?;
        check_size(self.size, self.corridor_width + 2, Region::MAX_SIDE)
    }

    /// Returns the distance between two junctions in cells, which is one corridor and one wall.
    fn pitch(&self) -> i32 {
        self.corridor_width + 1
    }
}

/// A maze of corridors and rooms inside a closed outer wall. All of its floor is connected.
#[derive(Clone, Debug)]
pub struct Maze {
    walls: Raster<bool>,
    rooms: Vec<Region>,
    entrance: IVec2,
    exit: IVec2,
}

impl Maze {
    /// Generates the maze. Time and memory are linear in its area.
    pub fn generate(settings: &MazeSettings) -> Result<Self, GenerationError> {
        settings.check()?;
        let pitch = settings.pitch();
        let (junctions, rooms) = carve::carve(settings);
        let rooms: Vec<_> = rooms
            .iter()
            .filter_map(|room| Region::new(room.corner * pitch + 1, room.size * pitch - 1).ok())
            .collect();
        let mut walls = walls_around(&junctions, settings);
        for cell in rooms.iter().flat_map(|room| room.cells()) {
            walls[cell] = false;
        }

        let centre = |junction: IVec2| junction * pitch + 1 + settings.corridor_width / 2;
        Ok(Self {
            walls,
            rooms,
            entrance: centre(IVec2::ZERO),
            exit: centre(find_exit(&junctions)),
        })
    }

    /// Returns the width and height in cells.
    pub fn size(&self) -> IVec2 {
        self.walls.size()
    }

    /// Returns whether `cell` is a wall or outside the maze.
    pub fn is_wall(&self, cell: IVec2) -> bool {
        self.walls.get(cell).unwrap_or(true)
    }

    /// Returns a floor cell in the north-west corner.
    pub fn entrance(&self) -> IVec2 {
        self.entrance
    }

    /// Returns the exit. Of the junctions along the outer wall of the south-east quarter, it is the
    /// one with the longest path from the entrance.
    pub fn exit(&self) -> IVec2 {
        self.exit
    }

    /// Returns the floor cells of each room.
    pub fn rooms(&self) -> &[Region] {
        &self.rooms
    }

    /// Converts the maze to a grid that starts at cell (0, 0).
    pub fn to_grid(&self) -> Grid {
        grid_of(self.size(), |cell| self.walls[cell])
    }
}

fn walls_around(junctions: &Network, settings: &MazeSettings) -> Raster<bool> {
    let mut walls = Raster::new(settings.size, true);
    let width = settings.corridor_width;
    for junction in junctions.positions() {
        let corner = junction * settings.pitch() + 1;
        let reach = |side: Side| width + i32::from(junctions[junction] & side.bit() != 0);
        for across in 0..width {
            for along in 0..reach(Side::East) {
                walls[corner + IVec2::new(along, across)] = false;
            }
            for along in width..reach(Side::South) {
                walls[corner + IVec2::new(across, along)] = false;
            }
        }
    }
    walls
}

/// The junction with the longest path could lie just behind a wall from the entrance, so the exit
/// is limited to the opposite quarter.
fn find_exit(junctions: &Network) -> IVec2 {
    let middle = junctions.size() / 2;
    junctions
        .breadth_first(IVec2::ZERO)
        .map(|(junction, _)| junction)
        .filter(|junction| junctions.is_on_edge(*junction) && junction.cmpge(middle).all())
        .last()
        .unwrap_or_default()
}
