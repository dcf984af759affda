//! Towns from a seed.

mod lots;
mod piece;
mod streets;
mod travel;

use glam::IVec2;

pub use piece::Piece;

use crate::generation::dice::roll_at;
use crate::generation::raster::{Network, Raster};
use crate::generation::{GenerationError, Side, check_setting, check_size, grid_of};
use crate::grid::{Grid, Region};
use lots::Lot;

/// What kind of town to make. The same settings give the same town in every release.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TownSettings {
    /// In tiles, the ring road included.
    pub size: IVec2,
    /// Picks one of the towns that the other settings allow.
    pub seed: u64,
    /// Grid cells along one side of a tile. It does not change the layout.
    pub cells_per_tile: i32,
    /// From 0, the ring road alone, to 1, a street wherever one fits.
    pub density: f32,
    /// The fewest lots between two parallel streets.
    pub block_size: i32,
    /// From 0, streets that bend wherever they can, to 1, straight ones at even distances.
    pub straightness: f32,
    /// Whether four streets may meet.
    pub crossroads: bool,
    /// Whether a street may end without meeting another.
    pub dead_ends: bool,
    /// About what share of the lots are parks.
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
    /// Whether a town can be made from these settings.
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

/// A ring road with streets inside it, all connected, and lots between them.
#[derive(Clone, Debug)]
pub struct Town {
    settings: TownSettings,
    roads: Network,
    lots: Raster<Option<Lot>>,
}

impl Town {
    /// The longest side, in tiles.
    pub const MAX_SIDE: i32 = 1024;

    /// Makes the town, in time and memory that are linear in its area.
    pub fn generate(settings: &TownSettings) -> Result<Self, GenerationError> {
        settings.check()?;
        let roads = streets::lay(settings);
        Ok(Self {
            settings: *settings,
            lots: lots::divide(&roads, settings),
            roads,
        })
    }

    /// What the town was made from.
    pub fn settings(&self) -> &TownSettings {
        &self.settings
    }

    /// Every tile, row by row.
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> + use<> {
        self.roads.places()
    }

    /// The [`Side::bit`] of every side on which the road goes on; 0 on a lot and outside.
    pub fn connections(&self, tile: IVec2) -> u8 {
        self.roads.get(tile).unwrap_or(0)
    }

    /// What stands on `tile`, and its clockwise quarter turns.
    pub fn piece(&self, tile: IVec2) -> Option<(Piece, u8)> {
        match self.lots.get(tile)? {
            Some(lot) if lot.is_park => Some((Piece::Park, lot.facing as u8)),
            Some(lot) => Some((Piece::Building, lot.facing as u8)),
            None => Piece::with_connections(self.roads[tile]),
        }
    }

    /// The side on which a lot has its street. One with no street beside it faces the nearest.
    pub fn facing(&self, tile: IVec2) -> Option<Side> {
        Some(self.lots.get(tile)??.facing)
    }

    /// A number of the tile's own, fixed by the seed, for choosing among looks.
    pub fn variation(&self, tile: IVec2) -> u32 {
        roll_at(self.settings.seed, tile)
    }

    /// The town as cells from (0, 0): roads and parks are open, and buildings are solid.
    pub fn to_grid(&self) -> Grid {
        let cells = self.settings.cells_per_tile;
        grid_of(self.settings.size * cells, |cell| {
            self.lots[cell / cells].is_some_and(|lot| !lot.is_park)
        })
    }

    /// Like [`Self::to_grid`], with a wall on each of the [`Self::tree_cells`].
    pub fn to_grid_with_trees(&self) -> Grid {
        let mut grid = self.to_grid();
        for cell in self.tiles().flat_map(|tile| self.tree_cells(tile)) {
            grid.set_solid(cell, true).expect("trees stand in the town");
        }
        grid
    }
}
