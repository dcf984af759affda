//! Generates towns from a seed.

mod lots;
mod piece;
mod streets;
mod travel;

use glam::IVec2;

pub use piece::Piece;

use crate::generation::random::hash_at;
use crate::generation::raster::{Network, Raster};
use crate::generation::{GenerationError, Side, check_setting, check_size, grid_of};
use crate::grid::{Grid, Region};
use lots::Lot;

/// The settings of a town. The same settings give the same town in every release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TownSettings {
    /// The size in tiles, including the ring road.
    pub size: IVec2,
    /// Picks one of the towns that the other settings allow.
    pub seed: u64,
    /// The number of grid cells along one side of a tile. It does not change the layout.
    pub cells_per_tile: i32,
    /// A value of 0 gives only the ring road, and 1 puts a street wherever one fits.
    pub density: f32,
    /// The smallest number of lots between two parallel streets.
    pub block_size: i32,
    /// At 0 streets bend wherever they can, and at 1 they are straight and evenly spaced.
    pub straightness: f32,
    /// Whether four streets may meet.
    pub crossroads: bool,
    /// Whether a street may end without meeting another.
    pub dead_ends: bool,
    /// The approximate fraction of the lots that are parks.
    pub park_ratio: f32,
}

impl Default for TownSettings {
    fn default() -> Self {
        Self {
            size: IVec2::splat(20),
            seed: 0,
            cells_per_tile: 8,
            density: 0.8,
            block_size: 2,
            straightness: 0.7,
            crossroads: false,
            dead_ends: false,
            park_ratio: 0.12,
        }
    }
}

impl TownSettings {
    /// Fails if no town can be made from these settings.
    pub fn check(&self) -> Result<(), GenerationError> {
        check_setting("cells_per_tile", self.cells_per_tile, 1, 64)?;
        check_setting("density", self.density, 0.0, 1.0)?;
        check_setting("block_size", self.block_size, 1, 32)?;
        check_setting("straightness", self.straightness, 0.0, 1.0)?;
        check_setting("park_ratio", self.park_ratio, 0.0, 1.0)?;
        check_size(self.size, 3, Town::MAX_SIDE)?;
        let fitting = Region::MAX_SIDE / self.size.max_element();
        check_setting(
            "at this size, cells_per_tile",
            self.cells_per_tile,
            1,
            fitting,
        )
    }
}

/// A town has a ring road with connected streets inside it, and lots between the streets.
#[derive(Clone, Debug)]
pub struct Town {
    settings: TownSettings,
    roads: Network,
    lots: Raster<Option<Lot>>,
}

impl Town {
    /// The longest side, in tiles.
    pub const MAX_SIDE: i32 = 1024;

    /// Generates the town. Time and memory are linear in its area.
    pub fn generate(settings: &TownSettings) -> Result<Self, GenerationError> {
        settings.check()?;
        let roads = streets::lay(settings);
        Ok(Self {
            settings: *settings,
            lots: lots::divide(&roads, settings),
            roads,
        })
    }

    /// Returns the settings that the town was generated from.
    pub fn settings(&self) -> &TownSettings {
        &self.settings
    }

    /// Returns every tile, row by row.
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> + use<> {
        self.roads.positions()
    }

    /// Returns the [`Side::bit`] of every side on which the road continues. It is 0 on a lot and
    /// outside the town.
    pub fn connections(&self, tile: IVec2) -> u8 {
        self.roads.get(tile).unwrap_or(0)
    }

    /// Returns the piece on `tile` and its clockwise quarter turns.
    pub fn piece(&self, tile: IVec2) -> Option<(Piece, u8)> {
        match self.lots.get(tile)? {
            Some(lot) if lot.is_park => Some((Piece::Park, lot.facing as u8)),
            Some(lot) => Some((Piece::Building, lot.facing as u8)),
            None => Piece::with_connections(self.roads[tile]),
        }
    }

    /// Returns the side that a lot faces, which is towards its nearest street.
    pub fn facing(&self, tile: IVec2) -> Option<Side> {
        Some(self.lots.get(tile)??.facing)
    }

    /// Returns a random number that is fixed by the seed and the tile, for choosing among looks.
    pub fn variation(&self, tile: IVec2) -> u32 {
        hash_at(self.settings.seed, tile)
    }

    /// Converts the town to a grid that starts at cell (0, 0). Roads and parks are open, and
    /// buildings are solid.
    pub fn to_grid(&self) -> Grid {
        let cells = self.settings.cells_per_tile;
        grid_of(self.settings.size * cells, |cell| {
            self.lots[cell / cells].is_some_and(|lot| !lot.is_park)
        })
    }

    /// Works like [`Self::to_grid`], and also puts a wall on each of the [`Self::tree_cells`].
    pub fn to_grid_with_trees(&self) -> Grid {
        let mut grid = self.to_grid();
        for cell in self.tiles().flat_map(|tile| self.tree_cells(tile)) {
            grid.set_solid(cell, true).expect("trees stand in the town");
        }
        grid
    }
}
