//! Tests straight lines between the centres of cells.

use glam::IVec2;

use super::{DiagonalMode, Grid, Lattice};

impl Grid {
    /// Returns whether the line between the centres of two cells is free of walls. The line may
    /// graze a corner, but may not pass between two walls that touch at a corner. A cell that is
    /// open on any layer does not block it.
    pub fn has_line_of_sight(&self, from: IVec2, to: IVec2) -> bool {
        let open = |cell| !self.blocks_sight(cell);
        let passes = || match self.lattice {
            Lattice::Square => line_passes(from, to, DiagonalMode::AtLeastOneWalkable, open),
            Lattice::Hexagonal => line_passes_hexagons(from, to, open),
        };
        open(from) && open(to) && passes()
    }

    /// Returns whether `mode` allows the step between two neighbouring cells, given the cells on
    /// either side of the step.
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

/// Tests one cell in each ring around `from`. Where two cells are equally near to the line, it is
/// enough that one is passable.
fn line_passes_hexagons(from: IVec2, to: IVec2, passable: impl Fn(IVec2) -> bool) -> bool {
    let (span, rings) = (to - from, Lattice::Hexagonal.ring(to - from));
    (1..rings).all(|ring| {
        let doubled = span * ring * 2 + rings;
        let rounded = |bias: IVec2| from + (doubled - bias).div_euclid(IVec2::splat(2 * rings));
        passable(rounded(IVec2::X)) || passable(rounded(IVec2::Y))
    })
}

/// Returns whether every cell that the line enters is `passable`. `corners` decides the cases where
/// the line goes exactly through a corner. Both ends must be inside a grid.
pub(crate) fn line_passes(
    from: IVec2,
    to: IVec2,
    corners: DiagonalMode,
    passable: impl Fn(IVec2) -> bool,
) -> bool {
    let (span, sign) = ((to - from).abs(), (to - from).signum());
    let (across, down) = (sign * IVec2::X, sign * IVec2::Y);
    let mut cell = from;
    // This is positive while the line meets the cell's side before its top or bottom.
    let mut error = span.x - span.y;
    while cell != to {
        if error == 0 && !corners.allows(passable(cell + across), passable(cell + down)) {
            return false;
        }
        let before = error;
        if before >= 0 {
            cell += across;
            error -= 2 * span.y;
        }
        if before <= 0 {
            cell += down;
            error += 2 * span.x;
        }
        if !passable(cell) {
            return false;
        }
    }
    true
}
