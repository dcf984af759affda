//! Mazes from a seed.

mod carve;

use glam::IVec2;

use crate::generation::raster::{Network, Raster};
use crate::generation::{GenerationError, Side, check_setting, check_size, grid_of};
use crate::grid::{Grid, Region};

/// What kind of maze to make. The same settings give the same maze in every release.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MazeSettings {
    /// In cells, walls included. Cells that are left over thicken the east and south walls.
    pub size: IVec2,
    /// Picks one of the mazes that the other settings allow.
    pub seed: u64,
    /// From 0, short corridors with many branches, to 1, long winding ones.
    pub winding: f32,
    /// The chance that a dead end is opened into a loop. At 0 the maze is perfect.
    pub loop_chance: f32,
    /// In cells. Walls are always one cell thick.
    pub corridor_width: i32,
    /// How many rooms to make, if they fit.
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
    /// Whether a maze can be made from these settings.
    pub fn check(&self) -> Result<(), GenerationError> {
        check_setting("winding", self.winding, 0.0, 1.0)?;
        check_setting("loop_chance", self.loop_chance, 0.0, 1.0)?;
        check_setting("corridor_width", self.corridor_width, 1, 64)?;
        check_setting("room_count", self.room_count, 0, 10_000)?;
        check_setting("room_size", self.room_size, 3, 256)?;
        check_size(self.size, self.corridor_width + 2, Region::MAX_SIDE)
    }

    /// The cells from one junction to the next: a corridor and a wall.
    fn pitch(&self) -> i32 {
        self.corridor_width + 1
    }
}

/// Corridors and rooms inside a closed outer wall. All of its floor is connected.
#[derive(Clone, Debug)]
pub struct Maze {
    walls: Raster<bool>,
    rooms: Vec<Region>,
    entrance: IVec2,
    exit: IVec2,
}

impl Maze {
    /// Makes the maze, in time and memory that are linear in its area.
    pub fn generate(settings: &MazeSettings) -> Result<Self, GenerationError> {
        settings.check()?;
        let pitch = settings.pitch();
        let (junctions, rooms) = carve::carve(settings);
        let rooms: Vec<_> = rooms
            .iter()
            .filter_map(|room| Region::new(room.corner * pitch + 1, room.size * pitch - 1).ok())
            .collect();
        let mut walls = walls_round(&junctions, settings);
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

    /// The width and height, in cells.
    pub fn size(&self) -> IVec2 {
        self.walls.size()
    }

    /// Whether `cell` is a wall or outside.
    pub fn is_wall(&self, cell: IVec2) -> bool {
        self.walls.get(cell).unwrap_or(true)
    }

    /// A floor cell in the north-west corner.
    pub fn entrance(&self) -> IVec2 {
        self.entrance
    }

    /// A floor cell by the outer wall of the south-east quarter, as long a walk from the entrance
    /// as can be.
    pub fn exit(&self) -> IVec2 {
        self.exit
    }

    /// The floor of each room.
    pub fn rooms(&self) -> &[Region] {
        &self.rooms
    }

    /// The maze as walls and floor, from cell (0, 0).
    pub fn to_grid(&self) -> Grid {
        grid_of(self.size(), |cell| self.walls[cell])
    }
}

fn walls_round(junctions: &Network, settings: &MazeSettings) -> Raster<bool> {
    let mut walls = Raster::new(settings.size, true);
    let width = settings.corridor_width;
    for junction in junctions.places() {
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

/// A long walk alone could end just behind a wall from the entrance, so the exit is also kept to
/// the opposite quarter.
fn find_exit(junctions: &Network) -> IVec2 {
    let middle = junctions.size() / 2;
    junctions
        .spread(IVec2::ZERO)
        .map(|(junction, _)| junction)
        .filter(|junction| junctions.is_on_edge(*junction) && junction.cmpge(middle).all())
        .last()
        .unwrap_or_default()
}
