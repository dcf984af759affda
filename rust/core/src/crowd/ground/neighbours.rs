//! Works out which neighbours of a cell a body cannot walk to, as one bit for each.

use std::ops::Range;

use glam::IVec2;

use super::free_space::{FreeSpace, WHOLE_SIDE};
use crate::grid::{CellTable, Grid};

/// These are the neighbours of a cell, in the order of their bits.
pub const AROUND: [IVec2; 8] = [
    IVec2::new(-1, 0),
    IVec2::new(1, 0),
    IVec2::new(0, -1),
    IVec2::new(0, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
    IVec2::new(-1, 1),
    IVec2::new(1, 1),
];
/// For each of the four sides, these are the indices in [`AROUND`] of the two corners beside it.
pub const BESIDE: [[usize; 2]; 4] = [[4, 6], [5, 7], [4, 5], [6, 7]];

/// Returns the index in [`AROUND`] of the side that a motion along `axis` leads to.
#[inline(always)]
pub fn side_toward(axis: usize, motion: f32) -> usize {
    2 * axis + usize::from(motion.is_sign_positive())
}

/// Returns the samples of a side at which a body can cross it, as bits.
#[inline(always)]
pub fn gate(grid: &Grid, free_space: &CellTable<FreeSpace>, index: usize, side: usize) -> u32 {
    let samples = |index: usize, side: usize| match free_space.get(index) {
        Some(space) => space.sides[side],
        None => WHOLE_SIDE * u32::from(!grid.solids()[index]),
    };
    samples(index, side) & samples(neighbour(grid, index, side), side ^ 1)
}

/// Sets the bits of the `cells` of one row to those of their solid neighbours.
#[inline]
pub fn mark_solid_neighbours(grid: &Grid, cells: Range<usize>, walls: &mut [u8]) {
    // The rows between two sheets keep all of their bits set, as the border does.
    let first = grid.cell_at(cells.start);
    if !(grid.sheet_region(grid.sheets().sheet_of(first.y))).contains(first) {
        return;
    }
    let walls = &mut walls[cells.clone()];
    let solids: [_; 8] = std::array::from_fn(|bit| {
        &grid.solids()[neighbour(grid, cells.start, bit)..][..walls.len()]
    });
    for (x, bits) in walls.iter_mut().enumerate() {
        *bits = (0..8).fold(0, |bits, bit| bits | u8::from(solids[bit][x]) << bit);
    }
}

/// Sets the bit for `cell` in each of its neighbours, after that cell has been opened or closed.
#[inline]
pub fn mark_one_solid(grid: &Grid, cell: IVec2, walls: &mut [u8]) {
    let (sheet, is_solid) = (
        grid.sheet_region(grid.sheets().sheet_of(cell.y)),
        grid.is_solid(cell),
    );
    for (bit, beside) in AROUND.into_iter().map(|offset| cell - offset).enumerate() {
        if let Some(index) = grid.index(beside).filter(|_| sheet.contains(beside)) {
            walls[index] = walls[index] & !(1 << bit) | u8::from(is_solid) << bit;
        }
    }
}

/// Adds the bits for each side of a cell that leads to an open cell and has no gate. Such a wall also
/// closes the corners at both of its ends, for all four cells that meet there.
#[inline]
pub fn mark_thin_walls(
    grid: &Grid,
    free_space: &CellTable<FreeSpace>,
    index: usize,
    walls: &mut [u8],
) {
    let Some(space) = free_space.get(index).filter(|_| !grid.solids()[index]) else {
        return;
    };
    // If a side is wholly free, any wall there is found from the other cell.
    for side in (0..4).filter(|&side| space.sides[side] != WHOLE_SIDE) {
        let next = neighbour(grid, index, side);
        if grid.solids()[next] || gate(grid, free_space, index, side) != 0 {
            continue;
        }
        walls[index] |= 1 << side;
        walls[next] |= 1 << (side ^ 1);
        for corner in BESIDE[side] {
            // The lowest two bits of a corner's number say east and south.
            let [across, along] = [corner & 1, corner / 2];
            walls[index] |= 1 << corner;
            walls[neighbour(grid, index, across)] |= 1 << (corner ^ 1);
            walls[neighbour(grid, index, along)] |= 1 << (corner ^ 2);
            walls[neighbour(grid, index, corner)] |= 1 << (corner ^ 3);
        }
    }
}

#[inline(always)]
fn neighbour(grid: &Grid, index: usize, direction: usize) -> usize {
    let offset = AROUND[direction];
    index.wrapping_add_signed(offset.y as isize * grid.stride() as isize + offset.x as isize)
}
