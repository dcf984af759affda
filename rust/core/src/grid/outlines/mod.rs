//! Stores the exact shape of the floor in cells that a wall fills only in part.
//!
//! Such a cell is solid, so everything that works with whole cells keeps out of it. Crowds use its
//! *outline* to walk right up to the wall, and through doors that hold no whole cell.

mod barriers;
mod samples;
mod saving;
mod segment;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use barriers::{Access, Footing};
pub(crate) use samples::{clear_samples, take_connected};
pub(super) use saving::SavedOutlines;
pub(crate) use segment::Segment;

use super::{Grid, block};
use crate::bits::mix;

/// Coordinates are in cells, from the cell's first corner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// One bit for each of 8 by 8 samples, row by row. It is set where there is floor that a body
    /// can get to.
    pub floor: u64,
    /// The edges of the walls and of the floor. They may reach a little past the sides of the cell.
    pub edges: SmallVec<[Segment; 2]>,
    /// Nothing is over the floor up to this height.
    pub ceiling: f32,
    pub blocks_sight: bool,
    /// Whether a script has opened or closed the cell, which then counts as a whole.
    pub is_edited: bool,
}

impl Outline {
    /// The number of samples along each side of the cell.
    pub const SAMPLES: usize = 8;

    /// Returns where a sample lies.
    #[inline]
    pub fn sample_point(sample: IVec2) -> Vec2 {
        (sample.as_vec2() + 0.5) / Self::SAMPLES as f32
    }

    pub fn is_in_range(&self) -> bool {
        let coordinates: &[f32] = bytemuck::cast_slice(&self.edges);
        !self.ceiling.is_nan()
            && self.edges.len() <= u8::MAX.into()
            && coordinates.iter().all(|value| (-1.0..=2.0).contains(value))
    }

    /// Returns whether there is floor at `point`.
    pub fn covers(&self, point: Vec2) -> bool {
        let side = Self::SAMPLES as i32;
        let is_joined = |sample: IVec2| {
            sample.as_uvec2().max_element() < side as u32
                && self.floor >> (sample.y * side + sample.x) & 1 == 1
                && !self.is_crossed_by(Segment::new(point, Self::sample_point(sample)))
        };
        // The samples next to an edge are never set, so a point there needs those farther away.
        let scaled = point * side as f32;
        is_joined(scaled.as_ivec2())
            || block((scaled + 0.5).as_ivec2() - 2, IVec2::splat(4)).any(is_joined)
    }

    /// Returns the fractions at which `line` crosses an edge, limited to those from `entered` to
    /// `left`, for which it is in the cell.
    #[inline]
    pub fn crossings(&self, line: Segment, entered: f32, left: f32) -> impl Iterator<Item = f32> {
        const OVERHANG: f32 = 0.01;
        let is_near = move |&share: &f32| (share - left) * line.along().length() <= OVERHANG;
        let crossings = self
            .edges
            .iter()
            .filter_map(move |edge| edge.crossing(line));
        crossings
            .filter(is_near)
            .map(move |share| share.min(left).max(entered))
    }

    #[inline]
    pub fn is_crossed_by(&self, line: Segment) -> bool {
        self.edges.iter().any(|edge| edge.crossing(line).is_some())
    }

    fn hash(&self) -> u64 {
        let words = self
            .edges
            .iter()
            .flat_map(|&edge| bytemuck::cast::<Segment, [u64; 2]>(edge));
        words.fold(
            mix(mix(self.floor) + u64::from(self.is_edited) + 1),
            |hash, word| mix(hash ^ word),
        )
    }
}

impl Grid {
    #[inline(always)]
    pub(crate) fn has_outlines(&self) -> bool {
        !self.outlines.is_empty()
    }

    /// Returns the outline of a cell, unless a script has opened or closed the cell.
    #[inline(always)]
    pub(crate) fn outline_at(&self, index: usize) -> Option<&Outline> {
        self.outlines
            .get(index)
            .filter(|outline| !outline.is_edited)
    }

    /// Returns whether `point`, which is in cells, is on the floor of a cell that has an outline.
    #[inline]
    pub(crate) fn is_on_partial_floor(&self, point: Vec2) -> bool {
        self.has_outlines() && {
            let cell = point.floor();
            let outline = self
                .index(cell.as_ivec2())
                .and_then(|index| self.outline_at(index));
            outline.is_some_and(|outline| outline.covers(point - cell))
        }
    }

    /// Returns a hash of the cell's outline, which is 0 if it has none.
    #[inline]
    pub(crate) fn outline_hash(&self, index: usize) -> u64 {
        self.outlines.get(index).map_or(0, Outline::hash)
    }

    /// Returns whether anything changed.
    #[inline]
    pub(super) fn store_outline(&mut self, index: usize, new: Option<&Outline>) -> bool {
        let differs = self.outlines.get(index) != new;
        if differs {
            self.outlines.set(index, new.cloned());
        }
        differs
    }

    /// Records that a script has opened or closed `cell`, if that matters to an outline in it or
    /// beside it. Returns whether this is new.
    #[inline]
    pub(super) fn mark_edited(&mut self, cell: IVec2) -> bool {
        let has_edges = |outline: &Outline| !outline.edges.is_empty();
        if !self.has_outlines()
            || !self
                .outlines_around(cell)
                .any(|(_, outline)| has_edges(outline))
        {
            return false;
        }
        let index = self.index_unchecked(cell);
        let edited = Outline {
            is_edited: true,
            ..self.outlines.get(index).cloned().unwrap_or_default()
        };
        self.store_outline(index, Some(&edited))
    }

    /// Returns the outlines of `cell` and its eight neighbours, with their cells.
    #[inline]
    fn outlines_around(&self, cell: IVec2) -> impl Iterator<Item = (IVec2, &Outline)> {
        block(cell - 1, IVec2::splat(3))
            .filter_map(|cell| Some((cell, self.outlines.get(self.index_unchecked(cell))?)))
    }
}
