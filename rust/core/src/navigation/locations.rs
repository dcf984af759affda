//! Works out which cells targets count as being in, and which cells they can be attacked from.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::goal::{Goal, GoalCells, GoalLocation, GroupView, TargetGroup};
use super::motion::centre;
use super::terrain::Mover;
use crate::grid::{Grid, Lattice, block};

/// A target at most this deep in a wall, in cells, counts as standing in front of it.
const SHALLOW_DEPTH: f32 = 0.3;
/// A deeper target can be reached from each side that is at most this many cells farther from it
/// than the nearest side.
const SIDE_TOLERANCE: f32 = 0.1;
/// A point within this distance of a cell's centre is safely inside the cell.
const INSIDE: f32 = 0.49;

/// The locations of all targets of one goal, sorted by row.
pub(super) struct GoalLocations<'a> {
    own: SmallVec<[GoalLocation; 2]>,
    shared: Option<(&'a TargetGroup, Arc<[GoalLocation]>)>,
    left_out: Option<usize>,
}

impl<'a> GoalLocations<'a> {
    #[inline]
    pub fn of(goal: Goal<'a>, grid: &Grid, layers: u32) -> Self {
        let Goal::Group(group, left_out) = goal else {
            return Self {
                own: find_locations(goal, grid, layers),
                shared: None,
                left_out: None,
            };
        };
        let mut views = group.views();
        let view = view_for(&mut views, layers);
        if view.revision.replace(grid.revision()) != view.revision {
            view.locations = find_locations(goal, grid, layers).as_slice().into();
            view.cells
                .iter_mut()
                .for_each(|(_, _, is_current)| *is_current = false);
        }
        Self {
            own: SmallVec::new(),
            shared: Some((group, Arc::clone(&view.locations))),
            left_out,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &GoalLocation> {
        self.list()
            .iter()
            .filter(|location| Some(location.index) != self.left_out)
    }

    /// Returns whether every target is on an obstacle with no open cell next to it, like a player
    /// on top of a car.
    #[inline]
    pub fn are_on_obstacles(&self, grid: &Grid, layers: u32) -> bool {
        let is_on_obstacle = |location: &GoalLocation| {
            let lowest = grid.lowest_storey(grid.sheets().on_map(location.cell));
            !grid.admits(lowest, layers) && grid.map_region().contains(grid.sheets().on_map(lowest))
        };
        self.all().all(is_on_obstacle) && self.all().next().is_some()
    }

    /// Returns the locations in the rectangle of cells from `low` to `high`.
    #[inline]
    pub fn within(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = &GoalLocation> {
        let mut rest = self.list();
        std::iter::from_fn(move || {
            loop {
                let (location, after) = rest
                    .split_first()
                    .filter(|(location, _)| location.cell.y <= high.y)?;
                if location.cell.cmpge(low).all() && location.cell.x <= high.x {
                    rest = after;
                    return Some(location);
                }
                let row = low
                    .y
                    .max(location.cell.y + i32::from(location.cell.x > high.x));
                rest = &after[after.partition_point(|location| {
                    (location.cell.y, location.cell.x) < (row, low.x)
                })..];
            }
        })
        .filter(|location| Some(location.index) != self.left_out)
    }

    /// Returns the target with the lowest index that a mover at `cell` can attack.
    #[inline]
    pub fn in_reach(&self, grid: &Grid, mover: Mover, cell: IVec2) -> Option<&GoalLocation> {
        let near = self.within(cell - 1, cell + mover.size);
        near.filter(|location| can_attack(grid, mover, cell, location))
            .min_by_key(|location| location.index)
    }

    /// Returns the targets' cells or, given an `attacker`, every cell that it can attack from.
    #[inline]
    pub fn cells(&self, grid: &Grid, layers: u32, attacker: Option<Mover>) -> GoalCells {
        let list = || match attacker {
            None => GoalCells::from_iter(self.all().map(|location| location.cell)),
            Some(mover) => GoalCells::from_iter(self.all().flat_map(|location| {
                let around = block(location.cell - mover.size, IVec2::splat(mover.size + 2));
                around.filter(move |&cell| can_attack(grid, mover, cell, location))
            })),
        };
        let Some((group, _)) = self.shared.as_ref().filter(|_| self.left_out.is_none()) else {
            return list();
        };
        let mut views = group.views();
        let known = &mut view_for(&mut views, layers).cells;
        let at = known
            .iter()
            .position(|(other, ..)| *other == attacker)
            .unwrap_or_else(|| {
                known.push((attacker, GoalCells::default(), false));
                known.len() - 1
            });
        let (_, cells, is_current) = &mut known[at];
        if !std::mem::replace(is_current, true) {
            let new = list();
            if new[..] != cells[..] {
                *cells = GoalCells::of_group(group, &new);
            }
        }
        cells.clone()
    }

    #[inline]
    fn list(&self) -> &[GoalLocation] {
        self.shared
            .as_ref()
            .map_or(&self.own, |(_, locations)| locations)
    }
}

fn view_for(views: &mut Vec<GroupView>, layers: u32) -> &mut GroupView {
    let at = views
        .iter()
        .position(|view| view.layers == layers)
        .unwrap_or_else(|| {
            views.push(GroupView {
                layers,
                ..GroupView::default()
            });
            views.len() - 1
        });
    &mut views[at]
}

#[inline]
fn find_locations(goal: Goal, grid: &Grid, layers: u32) -> SmallVec<[GoalLocation; 2]> {
    let mut locations = SmallVec::new();
    for (index, point) in goal.points().enumerate() {
        let location = GoalLocation {
            cell: grid.lattice().cell_under(point),
            point,
            index,
            is_beside: false,
        };
        match goal.is_chase() && !grid.admits(location.cell, layers) {
            true => locations.extend(locations_beside_wall(grid, layers, location)),
            false => locations.push(location),
        }
        if let Some(wall) = grid
            .low_wall_under(location.cell)
            .filter(|_| goal.is_chase())
        {
            let point = point + (wall - location.cell).as_vec2();
            let beside = locations_beside_wall(
                grid,
                layers,
                GoalLocation {
                    cell: wall,
                    point,
                    ..location
                },
            );
            locations.extend(beside.into_iter().filter(|location| location.cell != wall));
        }
    }
    if locations.len() > 1 {
        locations.sort_unstable_by_key(|location: &GoalLocation| {
            (location.cell.y, location.cell.x, location.index)
        });
    }
    locations
}

/// Moves a location that is in a wall to the nearest open neighbours, if there are any.
fn locations_beside_wall(
    grid: &Grid,
    layers: u32,
    location: GoalLocation,
) -> SmallVec<[GoalLocation; 8]> {
    let lattice = grid.lattice();
    let is_open =
        |&cell: &IVec2| lattice.ring(cell - location.cell) == 1 && grid.admits(cell, layers);
    let moved_into = |cell: IVec2| {
        let offset = location.point - centre(cell);
        let inside = match lattice {
            Lattice::Square => offset.clamp(Vec2::splat(-INSIDE), Vec2::splat(INSIDE)),
            Lattice::Hexagonal => offset * (INSIDE / lattice.length(offset)),
        };
        let depth = lattice.length(offset - inside);
        (
            depth,
            GoalLocation {
                cell,
                point: centre(cell) + inside,
                is_beside: depth > SHALLOW_DEPTH,
                ..location
            },
        )
    };
    let sides: SmallVec<[_; 8]> = block(location.cell - 1, IVec2::splat(3))
        .filter(is_open)
        .map(moved_into)
        .collect();
    match sides.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
        None => [location].into_iter().collect(),
        Some(&(least, nearest)) if least <= SHALLOW_DEPTH => [nearest].into_iter().collect(),
        Some(&(least, _)) => sides
            .iter()
            .filter(|(depth, _)| *depth <= least + SIDE_TOLERANCE)
            .map(|(_, location)| *location)
            .collect(),
    }
}

/// Returns whether a mover at `cell` could enter the target's cell in one step.
#[inline]
fn can_attack(grid: &Grid, mover: Mover, cell: IVec2, location: &GoalLocation) -> bool {
    let edge = location.cell.clamp(cell, cell + mover.size - 1);
    grid.lattice().ring(location.cell - edge) <= i32::from(!location.is_beside)
        && grid.lets_past([edge, location.cell], mover.mode, mover.layers)
}
