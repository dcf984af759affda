//! What the agents that follow a field ask of it: where they are, and where they jam.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::marching::JAM_UNIT;
use super::queue::ShortCell;
use super::tiles::{ABSENT, FlowTiles, TILE_CELLS, cells_of};

/// What a cell that is full of agents who get nowhere adds to its cost, in the end.
const FULL_JAM: f32 = 8.0;
/// A survey replaces one part in two to this power of the jam. If the cost lagged more, a stream
/// would swing from one side of a street to the other.
const JAM_SHIFT: u32 = 1;

/// The agent of one tile whose way is the longest, or unknown. A wave goes on until it has them all.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FarthestAgent {
    pub cell: ShortCell,
    /// Infinite where the latest wave has not been.
    pub distance: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Demand {
    pub farthest_agents: Vec<FarthestAgent>,
    pub followers: u32,
    /// How many of them have no way at all.
    pub lost: u32,
    /// How many of them are held up on their way, and yet move.
    pub queueing: u32,
    /// The ground that they would cover in a pack.
    pub pack_cells: u32,
    /// The sum over all cells.
    pub jam: u64,
}

impl Demand {
    /// Forgets the followers, and some of the jam.
    pub fn begin_survey(&mut self, tiles: &mut FlowTiles) {
        self.farthest_agents.clear();
        (self.followers, self.lost, self.queueing, self.jam) = (0, 0, 0, 0);
        for (slot, head) in tiles
            .headers
            .iter_mut()
            .enumerate()
            .filter(|(_, head)| head.has_jam)
        {
            let mut sum = 0;
            for jam in &mut tiles.jam[cells_of(slot)] {
                *jam = jam.saturating_sub((*jam >> JAM_SHIFT) + 1);
                sum += u32::from(*jam);
            }
            head.has_jam = sum > 0;
            self.jam += u64::from(sum);
        }
    }

    /// The corners of the cells that hold witnesses.
    pub fn corners(&self) -> [IVec2; 2] {
        let cells = self
            .farthest_agents
            .iter()
            .map(|farthest_agent| [farthest_agent.cell.get(); 2]);
        (cells.reduce(|[low, high], [cell, _]| [low.min(cell), high.max(cell)])).unwrap_or_default()
    }
}

/// What one agent adds to the jam of one cell.
#[derive(Clone, Copy)]
pub struct Jam {
    address: u32,
    amount: u16,
}

impl Jam {
    /// Of an agent that takes up `share` of `cell`, unless the field does not cover that.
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
