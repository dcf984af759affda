//! Where targets count as being, and from where they can be struck.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::goal::{Goal, GoalCells, GoalMark, GroupView, TargetGroup};
use super::motion::centre;
use super::terrain::Mover;
use crate::grid::{Grid, Lattice, block};

/// A target that is no deeper in a wall, in cells, only leans into it, and counts as in front of it.
const LEAN: f32 = 0.3;
/// A deeper one is reached from every side that is nearly as near as the nearest.
const NEARLY: f32 = 0.1;
/// How far from its centre a point is still safely in a cell.
const INSIDE: f32 = 0.49;

/// The marks of one goal, sorted by rows.
pub(super) struct Marks<'a> {
    own: SmallVec<[GoalMark; 2]>,
    shared: Option<(&'a TargetGroup, Arc<[GoalMark]>)>,
    left_out: Option<usize>,
}

impl<'a> Marks<'a> {
    #[inline]
    pub fn of(goal: Goal<'a>, grid: &Grid, layers: u32) -> Self {
        let Goal::Group(group, left_out) = goal else {
            return Self {
                own: find_marks(goal, grid, layers),
                shared: None,
                left_out: None,
            };
        };
        let mut views = group.views();
        let view = view_for(&mut views, layers);
        if view.revision.replace(grid.revision()) != view.revision {
            view.marks = find_marks(goal, grid, layers).as_slice().into();
            view.cells
                .iter_mut()
                .for_each(|(_, _, is_current)| *is_current = false);
        }
        Self {
            own: SmallVec::new(),
            shared: Some((group, Arc::clone(&view.marks))),
            left_out,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &GoalMark> {
        self.list()
            .iter()
            .filter(|mark| Some(mark.index) != self.left_out)
    }

    /// Whether every target is so deep in an obstacle that no open cell touches it, as a player on
    /// top of a car is. How deep that is depends on the size of the cells.
    #[inline]
    pub fn are_on_obstacles(&self, grid: &Grid, layers: u32) -> bool {
        let is_on_obstacle =
            |mark: &GoalMark| !grid.admits(mark.cell, layers) && grid.region().contains(mark.cell);
        self.all().all(is_on_obstacle) && self.all().next().is_some()
    }

    /// Those in the cells from `low` to `high`.
    #[inline]
    pub fn within(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = &GoalMark> {
        let mut rest = self.list();
        std::iter::from_fn(move || {
            loop {
                let (mark, after) = rest
                    .split_first()
                    .filter(|(mark, _)| mark.cell.y <= high.y)?;
                if mark.cell.cmpge(low).all() && mark.cell.x <= high.x {
                    rest = after;
                    return Some(mark);
                }
                let row = low.y.max(mark.cell.y + i32::from(mark.cell.x > high.x));
                rest = &after
                    [after.partition_point(|mark| (mark.cell.y, mark.cell.x) < (row, low.x))..];
            }
        })
        .filter(|mark| Some(mark.index) != self.left_out)
    }

    /// The first target that a mover standing at `cell` can strike.
    #[inline]
    pub fn in_reach(&self, grid: &Grid, mover: Mover, cell: IVec2) -> Option<&GoalMark> {
        let near = self.within(cell - 1, cell + mover.size);
        near.filter(|mark| can_strike(grid, mover, cell, mark))
            .min_by_key(|mark| mark.index)
    }

    /// Their cells or, for a `striker`, all from which it can strike one.
    #[inline]
    pub fn cells(&self, grid: &Grid, layers: u32, striker: Option<Mover>) -> GoalCells {
        let list = || match striker {
            None => GoalCells::from_iter(self.all().map(|mark| mark.cell)),
            Some(mover) => GoalCells::from_iter(self.all().flat_map(|mark| {
                let around = block(mark.cell - mover.size, IVec2::splat(mover.size + 2));
                around.filter(move |&cell| can_strike(grid, mover, cell, mark))
            })),
        };
        let Some((group, _)) = self.shared.as_ref().filter(|_| self.left_out.is_none()) else {
            return list();
        };
        let mut views = group.views();
        let known = &mut view_for(&mut views, layers).cells;
        let at = known
            .iter()
            .position(|(other, ..)| *other == striker)
            .unwrap_or_else(|| {
                known.push((striker, GoalCells::default(), false));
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
    fn list(&self) -> &[GoalMark] {
        self.shared.as_ref().map_or(&self.own, |(_, marks)| marks)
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
fn find_marks(goal: Goal, grid: &Grid, layers: u32) -> SmallVec<[GoalMark; 2]> {
    let mut marks = SmallVec::new();
    for (index, point) in goal.points().enumerate() {
        let mark = GoalMark {
            cell: grid.lattice().cell_under(point),
            point,
            index,
            is_beside: false,
        };
        match goal.is_chase() && !grid.admits(mark.cell, layers) {
            true => marks.extend(marks_round_wall(grid, layers, mark)),
            false => marks.push(mark),
        }
    }
    if marks.len() > 1 {
        marks.sort_unstable_by_key(|mark: &GoalMark| (mark.cell.y, mark.cell.x, mark.index));
    }
    marks
}

/// With no open cell next to it, the mark stays where it is.
fn marks_round_wall(grid: &Grid, layers: u32, mark: GoalMark) -> SmallVec<[GoalMark; 8]> {
    let lattice = grid.lattice();
    let is_open = |&cell: &IVec2| lattice.ring(cell - mark.cell) == 1 && grid.admits(cell, layers);
    let moved_into = |cell: IVec2| {
        let offset = mark.point - centre(cell);
        let inside = match lattice {
            Lattice::Square => offset.clamp(Vec2::splat(-INSIDE), Vec2::splat(INSIDE)),
            Lattice::Hexagonal => offset * (INSIDE / lattice.length(offset)),
        };
        let depth = lattice.length(offset - inside);
        (
            depth,
            GoalMark {
                cell,
                point: centre(cell) + inside,
                is_beside: depth > LEAN,
                ..mark
            },
        )
    };
    let sides: SmallVec<[_; 8]> = block(mark.cell - 1, IVec2::splat(3))
        .filter(is_open)
        .map(moved_into)
        .collect();
    match sides.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
        None => [mark].into_iter().collect(),
        Some(&(least, nearest)) if least <= LEAN => [nearest].into_iter().collect(),
        Some(&(least, _)) => sides
            .iter()
            .filter(|(depth, _)| *depth <= least + NEARLY)
            .map(|(_, mark)| *mark)
            .collect(),
    }
}

/// Whether one step from a mover that stands at `cell` would enter the target's cell.
#[inline]
fn can_strike(grid: &Grid, mover: Mover, cell: IVec2, mark: &GoalMark) -> bool {
    let edge = mark.cell.clamp(cell, cell + mover.size - 1);
    grid.lattice().ring(mark.cell - edge) <= i32::from(!mark.is_beside)
        && grid.lets_past([edge, mark.cell], mover.mode, mover.layers)
}
