//! Reduces a path to its corners.

use glam::{IVec2, Vec2};

use crate::grid::{DiagonalMode, Lattice, line_passes};
use crate::navigation::terrain::Ground;

/// A line over hexagons is sampled this many times per hexagon.
const PROBES: i32 = 16;

/// Returns the cells of `path` where a mover that walks straight lines must turn. A shortcut
/// touches no wall, and crosses no cell that costs more than the cheapest cell that it replaces.
/// Both ends of a link are kept.
pub(crate) fn smooth(ground: &Ground, path: &[IVec2]) -> Vec<IVec2> {
    let legs = path.chunk_by(|&from, &to| !ground.is_link(from, to));
    legs.flat_map(|leg| smooth_leg(ground, leg)).collect()
}

fn is_clear(lattice: Lattice, from: IVec2, to: IVec2, passable: impl Fn(IVec2) -> bool) -> bool {
    if lattice == Lattice::Square {
        return line_passes(from, to, DiagonalMode::OnlyIfNoObstacles, passable);
    }
    // Sampling a little to each side of the line catches corners that lie between two samples.
    let (span, probes) = ((to - from).as_vec2(), PROBES * lattice.ring(to - from));
    let aside = span.perp().normalize_or_zero() / PROBES as f32;
    (0..probes).all(|probe| {
        let point = Vec2::splat(0.5) + span * (probe as f32 / probes as f32);
        [point + aside, point - aside]
            .map(|point| from + lattice.cell_under(point))
            .into_iter()
            .all(|cell| cell == from || passable(cell))
    })
}

fn smooth_leg(ground: &Ground, path: &[IVec2]) -> Vec<IVec2> {
    let grid = ground.grid;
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
            if !is_straight && !is_clear(grid.lattice(), from, next, passable) {
                break;
            }
            end += 1;
        }
        corners.push(path[end]);
        anchor = end;
    }
    corners
}
