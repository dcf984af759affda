//! Where the agents that follow a field are, and where they jam.
//!
//! A cell's *jam* is the cost that crowding adds to it.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::marching::JAM_UNIT;
use super::queue::ShortCell;
use super::tiles::{ABSENT, FlowTiles, TILE_CELLS, cells_of};
use crate::crowd::ground::wall_map::WallMap;

/// The jam of a cell that stays full of blocked agents approaches this cost.
const FULL_JAM: f32 = 8.0;
/// Each survey replaces `1 / 2^JAM_SHIFT` of the jam. If the cost reacted more slowly, a stream of
/// agents would swing from one side of a street to the other.
const JAM_SHIFT: u32 = 1;

/// This is the agent of one tile whose path is the longest or is unknown. A wave spreads until it
/// has reached this agent in every tile.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FarthestAgent {
    pub cell: ShortCell,
    /// This is infinite if the latest wave did not reach the cell.
    pub distance: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Demand {
    pub farthest_agents: Vec<FarthestAgent>,
    pub followers: u32,
    /// This many followers have no path.
    pub lost: u32,
    /// This many followers are slowed by others on their way to the goal.
    pub queueing: u32,
    /// This many followers are in a pile or about to join one.
    #[serde(default)]
    pub piling: u32,
    /// This is twice the number of cells that the pack at the goal covers.
    pub pack_cells: u32,
    /// This is the total jam of all cells.
    pub jam: u64,
}

impl Demand {
    /// Resets the counts and lets the jam decay.
    pub fn begin_survey(&mut self, tiles: &mut FlowTiles) {
        self.farthest_agents.clear();
        (self.followers, self.lost, self.queueing, self.jam) = (0, 0, 0, 0);
        self.piling = 0;
        let headers = tiles.headers.iter_mut().enumerate();
        for (slot, header) in headers.filter(|(_, header)| header.has_jam) {
            let mut sum = 0;
            for jam in &mut tiles.jam[cells_of(slot)] {
                *jam = jam.saturating_sub((*jam >> JAM_SHIFT) + 1);
                sum += u32::from(*jam);
            }
            header.has_jam = sum > 0;
            self.jam += u64::from(sum);
        }
    }

    /// Returns the lowest and the highest corner of the box around the farthest agents, seen
    /// from above.
    pub fn corners(&self, map: &WallMap) -> [IVec2; 2] {
        let cells = self
            .farthest_agents
            .iter()
            .map(|agent| [map.on_map(agent.cell.get()); 2]);
        (cells.reduce(|[low, high], [cell, _]| [low.min(cell), high.max(cell)])).unwrap_or_default()
    }
}

/// This is what one agent adds to the jam of one cell.
#[derive(Clone, Copy)]
pub struct Jam {
    address: u32,
    amount: u16,
}

impl Jam {
    /// Returns the jam of an agent that fills `share` of `cell`, or `None` if the cell has no tile.
    #[inline]
    pub fn at(tiles: &FlowTiles, cell: IVec2, share: f32) -> Option<Self> {
        (tiles.slot(cell) != ABSENT).then(|| Self {
            address: tiles.address(cell) as u32,
            amount: (share * (FULL_JAM / JAM_UNIT / (1 << JAM_SHIFT) as f32)) as u16,
        })
    }

    #[inline]
    pub fn add_to(self, tiles: &mut FlowTiles) {
        let address = self.address as usize;
        tiles.jam[address] = tiles.jam[address].saturating_add(self.amount);
        tiles.headers[address / TILE_CELLS].has_jam = true;
    }
}
