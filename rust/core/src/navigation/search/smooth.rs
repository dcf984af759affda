//! Pulling a path taut.

use glam::IVec2;

use crate::grid::{DiagonalMode, Grid, line_passes};

/// The cells of `path` where a mover that walks straight lines has to turn. A shortcut touches no
/// wall and crosses no cell that is dearer than the cheapest of those it replaces.
pub(crate) fn smooth(grid: &Grid, path: &[IVec2]) -> Vec<IVec2> {
    let Some(&first) = path.first() else {
        return Vec::new();
    };
    let mut corners = vec![first];
    let mut anchor = 0;
    while anchor + 1 < path.len() {
        let from = path[anchor];
        let heading = path[anchor + 1] - from;
        let mut end = anchor + 1;
        let mut cheapest = grid.cost(path[end]);
        let mut is_straight = true;
        while let Some(&next) = path.get(end + 1) {
            cheapest = cheapest.min(grid.cost(next));
            is_straight &= next - path[end] == heading;
            let passable = |cell| !grid.is_solid(cell) && grid.cost(cell) <= cheapest;
            if !is_straight && !line_passes(from, next, DiagonalMode::OnlyIfNoObstacles, passable) {
                break;
            }
            end += 1;
        }
        corners.push(path[end]);
        anchor = end;
    }
    corners
}
