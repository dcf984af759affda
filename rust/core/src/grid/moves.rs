//! The steps between neighbouring cells, and what they cost.

use glam::IVec2;

use crate::bits::set_bits;

/// Decides when a diagonal step is allowed. The numbers match Godot's `AStarGrid2D`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DiagonalMode {
    /// A diagonal step is allowed even between two walls that touch at a corner.
    Always = 0,
    /// Only the four straight steps are allowed.
    #[default]
    Never = 1,
    /// A diagonal step may pass one wall, but may not go between two.
    AtLeastOneWalkable = 2,
    /// A diagonal step needs both cells beside it to be open.
    OnlyIfNoObstacles = 3,
}

impl DiagonalMode {
    /// Every mode, indexed by its number.
    pub const ALL: [Self; 4] = [
        Self::Always,
        Self::Never,
        Self::AtLeastOneWalkable,
        Self::OnlyIfNoObstacles,
    ];

    /// Returns whether a diagonal step may pass between two cells, given which of them are open.
    pub(crate) const fn allows(self, left_open: bool, right_open: bool) -> bool {
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::AtLeastOneWalkable => left_open || right_open,
            Self::OnlyIfNoObstacles => left_open && right_open,
        }
    }

    pub(crate) fn cuts_corners(self) -> bool {
        self.allows(true, false)
    }

    /// Returns a table that maps each set of open neighbours to the set of allowed steps.
    pub(crate) const fn moves(self) -> &'static [Directions; 256] {
        static MOVES: [[Directions; 256]; 4] = {
            let mut table = [[0; 256]; 4];
            let mut entry = 0;
            while entry < 4 * 256 {
                let (mode, open) = (entry / 256, entry % 256);
                table[mode][open] = DiagonalMode::ALL[mode].moves_among(open as Directions);
                entry += 1;
            }
            table
        };
        &MOVES[self as usize]
    }

    const fn moves_among(self, open: Directions) -> Directions {
        let mut moves = open;
        let mut side = 0;
        while side < 4 {
            if !self.allows(has(open, side), has(open, (side + 1) % 4)) {
                moves &= !(1 << (4 + side));
            }
            side += 1;
        }
        moves
    }
}

/// An index into [`STEPS`].
pub(crate) type Direction = usize;
/// A set with one bit for each [`Direction`].
pub(crate) type Directions = u8;

/// The four straight steps in clockwise order, then the diagonals. Diagonal `4 + n` lies between
/// steps `n` and `n + 1`.
pub(crate) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

pub(crate) const fn has(directions: Directions, direction: Direction) -> bool {
    directions >> direction & 1 != 0
}

pub(crate) fn each(directions: Directions) -> impl Iterator<Item = Direction> {
    set_bits(directions.into()).map(|direction| direction % 8)
}

/// Returns the eight neighbours of `index` in a padded table, in the order of [`STEPS`].
#[inline(always)]
pub(crate) fn around<T: Copy>(table: &[T], index: usize, stride: usize) -> [T; 8] {
    // The window has the same length for every cell, so a loop needs one bounds test instead of
    // six.
    let stride = usize::from(stride as u16);
    let window = &table[index - stride - 1..][..2 * stride + 3];
    let (above, row, below) = (window, &window[stride..], &window[2 * stride..]);
    [
        row[2], below[1], row[0], above[1], below[2], below[0], above[0], above[2],
    ]
}

/// A path cost in fixed point, so that equal paths tie exactly and long ones lose no precision. The
/// most expensive path that a grid allows needs 58 bits.
pub(crate) type Cost = u64;

/// The cost of a straight step onto a cell of cost 1. With this value, costs with three decimals
/// are whole numbers and [`DIAGONAL`] is accurate to nine digits.
pub(crate) const STRAIGHT: Cost = 693_000;
pub(crate) const DIAGONAL: Cost = 980_050;
pub(crate) const UNREACHED: Cost = Cost::MAX;

/// Returns the cost of a step of `length` onto a cell that costs `cell_cost`.
#[inline(always)]
pub(crate) fn step_cost(cell_cost: f32, length: Cost) -> Cost {
    // Adding 2^52 leaves the rounded value in the low bits, which is cheaper than a checked cast.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    (f64::from(cell_cost) * f64::from(length as u32) + ROUNDER).to_bits() - ROUNDER.to_bits()
}

/// Converts to fixed point, saturating at [`UNREACHED`].
pub(crate) fn to_cost(value: f32) -> Cost {
    (f64::from(value) * STRAIGHT as f64).round() as Cost
}

pub(crate) fn from_cost(cost: Cost) -> f64 {
    match cost {
        UNREACHED => f64::INFINITY,
        _ => cost as f64 / STRAIGHT as f64,
    }
}
