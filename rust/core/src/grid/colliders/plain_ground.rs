//! Keeps the *plain* ground, which is far from any other floor, in one sheet. A level with one storey
//! then needs no seams, which would make its searches slower.

use glam::IVec2;

use super::floors::{Floor, Floors, SIDES};
use super::ledges::close_ledges;
use super::parts::{PartialFloor, PartialIndex};
use super::rules::WalkLimits;
use crate::grid::moves::STEPS;

/// Within this many cells of a cell with several floors, both sides of a ledge stay open.
const STOREY_MARGIN: i32 = 4;
/// A partial floor is a passage only if it has this many of its 64 samples.
const MIN_PASSAGE_SAMPLES: u32 = 24;

pub struct PlainGround {
    /// Whether each cell is plain.
    pub cells: Vec<bool>,
    /// The floors that became walls because of a ledge, with their cells.
    pub ledges: Vec<(usize, Floor)>,
}

impl PlainGround {
    /// Finds the plain cells, and removes the floors there that do not fit in one sheet.
    pub fn flatten(
        floors: &mut Floors,
        partials: &mut Vec<PartialFloor>,
        limits: &WalkLimits,
    ) -> Self {
        // The edge of a wide floor needs no outline, and neither does the edge of a roof.
        partials.retain(|partial| {
            partial.has_wall
                || !(partial.floor.is_roof || is_beside_wide_floor(partial, floors, limits))
        });

        let cells = plain_cells(floors, partials, limits);
        let ledges = remove_ledges(floors, &cells, limits);
        let is_plain = |at: IVec2| floors.cell_at(at).is_some_and(|cell| cells[cell]);
        partials
            .retain(|partial| !is_plain(partial.at) || !has_whole_rival(partial, floors, limits));
        let index = PartialIndex::new(partials, floors.size);
        let has_larger_rival = |own: usize| {
            let partial = &partials[own];
            let around = SIDES
                .into_iter()
                .chain([IVec2::ZERO])
                .flat_map(|side| index.at(partial.at + side));
            let mut larger = around.filter(|&other| rank(partials, other) > rank(partials, own));
            is_plain(partial.at)
                && larger.any(|other| {
                    are_rivals(partial, partials[other].at, &partials[other].floor, limits)
                })
        };
        let mut is_removed = Vec::from_iter((0..partials.len()).map(has_larger_rival)).into_iter();
        partials.retain(|_| is_removed.next() == Some(false));
        Self { cells, ledges }
    }
}

/// Returns whether two floors of the ground cannot be in one sheet.
fn are_rivals(partial: &PartialFloor, at: IVec2, other: &Floor, limits: &WalkLimits) -> bool {
    !partial.floor.is_roof
        && !other.is_roof
        && (at == partial.at || !partial.floor.leads_to(other, limits))
}

fn has_whole_rival(partial: &PartialFloor, floors: &Floors, limits: &WalkLimits) -> bool {
    let mut around = SIDES
        .into_iter()
        .chain([IVec2::ZERO])
        .map(|side| partial.at + side);
    around.any(|at| {
        floors.list[floors.at(at)]
            .iter()
            .any(|other| are_rivals(partial, at, other, limits))
    })
}

/// Of two partial floors that exclude each other, the one with the higher rank is kept. A slope wins,
/// because it may be the only way up.
fn rank(partials: &[PartialFloor], index: usize) -> impl Ord {
    let PartialFloor { floor, outline, .. } = &partials[index];
    (
        floor.high > floor.low && outline.floor != 0,
        outline.floor.count_ones(),
        index,
    )
}

/// Returns whether two whole floors in a row lead away from `partial` in some direction.
fn is_beside_wide_floor(partial: &PartialFloor, floors: &Floors, limits: &WalkLimits) -> bool {
    let next = |from: &Floor, at| {
        floors.list[floors.at(at)]
            .iter()
            .find(|other| from.leads_to(other, limits))
    };
    let is_level = |first: &&Floor| (first.height - partial.floor.height).abs() <= limits.step;
    STEPS.iter().any(|&step| {
        next(&partial.floor, partial.at + step)
            .filter(is_level)
            .and_then(|first| next(first, partial.at + step * 2))
            .is_some()
    })
}

/// Returns which cells are far from any cell with several floors, and from any narrow passage along a
/// ledge. Roofs do not count.
fn plain_cells(floors: &Floors, partials: &[PartialFloor], limits: &WalkLimits) -> Vec<bool> {
    let has_one = |cell| {
        floors.list[floors.of(cell)]
            .iter()
            .filter(|floor| !floor.is_roof)
            .count()
            < 2
    };
    let mut is_plain = Vec::from_iter(floors.cells().map(has_one));
    for partial in partials {
        if partial.outline.floor.count_ones() >= MIN_PASSAGE_SAMPLES
            && has_whole_rival(partial, floors, limits)
            && !is_beside_wide_floor(partial, floors, limits)
        {
            floors
                .cell_at(partial.at)
                .inspect(|&cell| is_plain[cell] = false);
        }
    }
    for step in [IVec2::X, IVec2::Y] {
        let centres = Vec::from_iter(floors.cells().filter(|&cell| !is_plain[cell]));
        for at in centres.into_iter().map(|cell| floors.position(cell)) {
            let around = (-STOREY_MARGIN..=STOREY_MARGIN).map(|cells| at + step * cells);
            around
                .filter_map(|at| floors.cell_at(at))
                .for_each(|cell| is_plain[cell] = false);
        }
    }
    is_plain
}

/// Removes the floors on one side of each ledge of the plain ground, and returns them with their cells.
fn remove_ledges(
    floors: &mut Floors,
    is_plain: &[bool],
    limits: &WalkLimits,
) -> Vec<(usize, Floor)> {
    let mut ground = floors.clone();
    ground.retain(|cell, floor| is_plain[cell] && !floors.list[floor].is_roof);
    let is_closed = close_ledges(&ground, limits);
    let closed = ground.cells().filter(|&cell| is_closed[cell]);
    let ledges = Vec::from_iter(closed.map(|cell| (cell, ground.list[ground.of(cell).start])));
    if !ledges.is_empty() {
        let is_roof = Vec::from_iter(floors.list.iter().map(|floor| floor.is_roof));
        floors.retain(|cell, floor| !is_closed[cell] || is_roof[floor]);
    }
    ledges
}
