//! Straight lines between the centres of cells.

use glam::IVec2;

use super::{DiagonalMode, Grid, Lattice};

impl Grid {
    /// Whether no wall lies on the line between the centres of two cells. The line may graze a
    /// corner, but not pass between two walls that touch at one. A cell with any layer is no wall.
    pub fn has_line_of_sight(&self, from: IVec2, to: IVec2) -> bool {
        let open = |cell| !self.blocks_sight(cell);
        let passes = || match self.lattice {
            Lattice::Square => line_passes(from, to, DiagonalMode::AtLeastOneWalkable, open),
            Lattice::Hexagonal => line_passes_hexagons(from, to, open),
        };
        open(from) && open(to) && passes()
    }

    /// Whether `mode` lets the step between two cells that touch pass those beside it.
    pub(crate) fn lets_past(
        &self,
        [from, to]: [IVec2; 2],
        mode: DiagonalMode,
        layers: u32,
    ) -> bool {
        let open = |x, y| self.admits(IVec2::new(x, y), layers);
        self.lattice == Lattice::Hexagonal
            || from.cmpeq(to).any()
            || mode.allows(open(from.x, to.y), open(to.x, from.y))
    }

    #[inline]
    pub(super) fn blocks_sight(&self, cell: IVec2) -> bool {
        self.index(cell).is_none_or(|index| self.is_wall_at(index))
    }
}

/// The line has one cell in each ring round `from`. Where two are equally near, either will do.
fn line_passes_hexagons(from: IVec2, to: IVec2, passable: impl Fn(IVec2) -> bool) -> bool {
    let (span, rings) = (to - from, Lattice::Hexagonal.ring(to - from));
    (1..rings).all(|ring| {
        let doubled = span * ring * 2 + rings;
        let rounded = |bias: IVec2| from + (doubled - bias).div_euclid(IVec2::splat(2 * rings));
        passable(rounded(IVec2::X)) || passable(rounded(IVec2::Y))
    })
}

/// Whether every cell that the line enters is `passable`. `corners` decides where it goes exactly
/// through a corner. Both ends must be on a grid.
pub(crate) fn line_passes(
    from: IVec2,
    to: IVec2,
    corners: DiagonalMode,
    passable: impl Fn(IVec2) -> bool,
) -> bool {
    let (span, sign) = ((to - from).abs(), (to - from).signum());
    let (across, down) = (sign * IVec2::X, sign * IVec2::Y);
    let mut cell = from;
    // Positive while the line meets the cell's side before its top or bottom.
    let mut lean = span.x - span.y;
    while cell != to {
        if lean == 0 && !corners.allows(passable(cell + across), passable(cell + down)) {
            return false;
        }
        let before = lean;
        if before >= 0 {
            cell += across;
            lean -= 2 * span.y;
        }
        if before <= 0 {
            cell += down;
            lean += 2 * span.x;
        }
        if !passable(cell) {
            return false;
        }
    }
    true
}
