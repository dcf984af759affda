//! Saves and loads the outlines of a grid.

use serde::{Deserialize, Serialize};

use super::{Outline, Segment};
use crate::grid::Grid;
use crate::save::{SaveError, column, require};

const BLOCKS_SIGHT: u8 = 1;
const IS_EDITED: u8 = 2;

/// Each column except `edges` has one value for each cell that has an outline.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::grid) struct SavedOutlines {
    /// The indices in the padded layout.
    #[serde(with = "column")]
    cells: Vec<u32>,
    #[serde(with = "column")]
    floors: Vec<u64>,
    #[serde(with = "column")]
    ceilings: Vec<f32>,
    #[serde(with = "column")]
    flags: Vec<u8>,
    #[serde(with = "column")]
    edge_counts: Vec<u8>,
    #[serde(with = "column")]
    edges: Vec<Segment>,
}

impl SavedOutlines {
    pub fn of(grid: &Grid) -> Self {
        let mut saved = Self::default();
        for (index, outline) in grid.outlines.iter() {
            saved.cells.push(index as u32);
            saved.floors.push(outline.floor);
            saved.ceilings.push(outline.ceiling);
            saved.flags.push(
                (BLOCKS_SIGHT * u8::from(outline.blocks_sight))
                    | (IS_EDITED * u8::from(outline.is_edited)),
            );
            saved.edge_counts.push(outline.edges.len() as u8);
            saved.edges.extend(&outline.edges);
        }
        saved
    }

    pub fn fill(&self, grid: &mut Grid) -> Result<(), SaveError> {
        const MESSAGE: &str = "an outline is out of range";
        let lengths = [
            self.floors.len(),
            self.ceilings.len(),
            self.flags.len(),
            self.edge_counts.len(),
        ];
        let is_cell = |&index: &u32| {
            (index as usize) < grid.solid.len()
                && grid.index(grid.cell_at(index as usize)).is_some()
        };
        require(
            lengths == [self.cells.len(); 4] && self.cells.iter().all(is_cell),
            MESSAGE,
        )?;
        let mut rest = &self.edges[..];
        for (row, &index) in self.cells.iter().enumerate() {
            let edges = rest.split_off(..usize::from(self.edge_counts[row]));
            let outline = Outline {
                floor: self.floors[row],
                edges: edges.ok_or(SaveError::Damaged(MESSAGE))?.into(),
                ceiling: self.ceilings[row],
                blocks_sight: self.flags[row] & BLOCKS_SIGHT != 0,
                is_edited: self.flags[row] & IS_EDITED != 0,
            };
            require(outline.is_in_range(), MESSAGE)?;
            grid.outlines.set(index as usize, Some(outline));
        }
        Ok(())
    }
}
