//! Straight lines between the centres of cells.

use glam::IVec2;

use super::{DiagonalMode, Grid};

impl Grid {
    /// Whether no wall lies on the line between the centres of two open cells. The line may graze
    /// a corner, but not pass between two walls that touch at one.
    pub fn has_line_of_sight(&self, from: IVec2, to: IVec2) -> bool {
        let open = |cell| !self.is_solid(cell);
        open(from) && open(to) && line_passes(from, to, DiagonalMode::AtLeastOneWalkable, open)
    }

    /// Whether `mode` lets the step between two neighbours pass the cells beside it.
    pub(crate) fn lets_past(&self, from: IVec2, to: IVec2, mode: DiagonalMode) -> bool {
        let open = |x, y| !self.is_solid(IVec2::new(x, y));
        from.cmpeq(to).any() || mode.allows(open(from.x, to.y), open(to.x, from.y))
    }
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
