//! Finds one path over the cells of a wall map with A*, and reduces it to its corners.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::crowd::ground::neighbours::AROUND;
use crate::crowd::ground::wall_map::WallMap;

/// The estimate of the remaining cost is multiplied by this. A path may then cost this many times as
/// much as the best one before it is straightened, but far fewer cells are searched.
const GREED: f32 = 1.15;
/// A search gives up after this many cells.
const MAX_CELLS: usize = 120_000;
/// A straight line replaces a part of the path if it costs at most this many times as much.
const STRAIGHT_TOLERANCE: f32 = 1.01;

/// A straight line must be free this many cells to either side, as no agent walks exactly on it.
const CLEARANCE: f32 = 0.15;

/// The walls that a path leads around.
#[derive(Clone, Copy)]
pub struct PathMaps<'a> {
    /// The walls that stop the agent.
    pub walls: &'a WallMap,
    /// The same walls, but with the breakable ones open at their cost.
    pub plan: &'a WallMap,
}

#[derive(Clone, Copy)]
struct Visit {
    cost: f32,
    /// The index in [`AROUND`] of the step that led here.
    step: u8,
    is_settled: bool,
}

#[derive(Default)]
pub struct PathSearch {
    /// The number of cells that all searches have settled since this was last reset.
    pub work: usize,
    visits: FxHashMap<IVec2, Visit>,
    /// The bits of a positive `f32` sort as the number does.
    queue: BinaryHeap<Reverse<(u32, [i32; 2])>>,
}

impl PathSearch {
    /// Adds the corners of a path to `corners`, ending with `to`. Returns `None` if there is no path,
    /// if it leads through a breakable wall, or if finding it takes too long.
    pub fn find(
        &mut self,
        maps: PathMaps,
        from: Vec2,
        to: Vec2,
        corners: &mut Vec<Vec2>,
    ) -> Option<()> {
        let [start, end] = [from, to].map(|point| maps.plan.clamp_inside(maps.plan.cell(point)));
        self.search(maps.plan, start, end)?;
        let turns = self.turns(maps.walls, start, end)?;
        let cost_at = |cell: IVec2| self.visits[&cell].cost;
        let point_at = |cell: IVec2| {
            let center = maps.walls.to_world.transform_point2(cell.as_vec2() + 0.5);
            (maps.walls.point_in(cell, center), cost_at(cell))
        };
        // The ends are not at the centres of their cells, which adds up to a cell to a line.
        let slack = maps.plan.grid.cost_at(maps.plan.index(start)).min(1.0);
        let (mut anchor, mut latest) = ((from, 0.0), None);
        for next in turns
            .into_iter()
            .rev()
            .map(point_at)
            .chain([(to, cost_at(end))])
        {
            let allowed = (next.1 - anchor.1) * STRAIGHT_TOLERANCE + 1.5 * slack;
            let aside =
                (next.0 - anchor.0).perp().normalize_or_zero() * maps.walls.cell_size * CLEARANCE;
            let is_cheap = |aside: Vec2| {
                maps.walls
                    .cost_between(anchor.0 + aside, next.0 + aside)
                    .is_some_and(|cost| cost <= allowed)
            };
            let is_straight = is_cheap(aside) && is_cheap(-aside);
            if let Some(corner) = latest.replace(next).filter(|_| !is_straight) {
                corners.push(corner.0);
                anchor = corner;
            }
        }
        corners.push(to);
        Some(())
    }

    fn search(&mut self, map: &WallMap, start: IVec2, end: IVec2) -> Option<()> {
        // The cost of the cheapest cell is not known, so no estimate is safe among cheap cells.
        let weight = if map.cheap_cells == 0 { GREED } else { 0.0 };
        let estimate = |cell: IVec2| {
            let apart = (end - cell).abs().as_vec2();
            (apart.max_element() + apart.min_element() * (std::f32::consts::SQRT_2 - 1.0)) * weight
        };
        self.visits.clear();
        self.visits.shrink_to(MAX_CELLS / 64);
        self.queue.clear();
        let new_visit = |cost, step| Visit {
            cost,
            step,
            is_settled: false,
        };
        self.visits.insert(start, new_visit(0.0, 0));
        self.queue.push(Reverse((0, start.into())));
        let limit = self.work + MAX_CELLS;
        while let Some(Reverse((_, cell))) = self.queue.pop().filter(|_| self.work < limit) {
            let (cell, visit) = (IVec2::from(cell), self.visits.get_mut(&IVec2::from(cell))?);
            if cell == end {
                return Some(());
            } else if std::mem::replace(&mut visit.is_settled, true) {
                continue;
            }
            self.work += 1;
            let (cost, index) = (visit.cost, map.index(cell));
            for step in (0..AROUND.len()).filter(|&step| can_step(map, index, step)) {
                let next = cell + AROUND[step];
                let mean = map
                    .grid
                    .cost_at(index)
                    .midpoint(map.grid.cost_at(map.index(next)));
                let cost = cost
                    + mean
                        * if step < 4 {
                            1.0
                        } else {
                            std::f32::consts::SQRT_2
                        };
                let known = (self.visits.entry(next)).or_insert(new_visit(f32::INFINITY, 0));
                if cost < known.cost && !known.is_settled {
                    *known = new_visit(cost, step as u8);
                    (self.queue).push(Reverse(((cost + estimate(next)).to_bits(), next.into())));
                }
            }
        }
        None
    }

    /// Returns the cells at which the path turns or meets a wall, from its end to its start.
    fn turns(&self, walls: &WallMap, start: IVec2, end: IVec2) -> Option<Vec<IVec2>> {
        let (mut turns, mut cell, mut later_step) = (Vec::new(), end, usize::MAX);
        while cell != start {
            let step = usize::from(self.visits[&cell].step);
            if step != later_step || walls.free_space.contains(walls.index(cell)) {
                turns.push(cell);
            }
            (cell, later_step) = (cell - AROUND[step], step);
            can_step(walls, walls.index(cell), step).then_some(())?;
        }
        turns.push(start);
        Some(turns)
    }
}

/// A diagonal step needs both sides beside it to be open.
#[inline]
fn can_step(map: &WallMap, index: usize, step: usize) -> bool {
    const NEEDED: [u8; 8] = [0x01, 0x02, 0x04, 0x08, 0x15, 0x26, 0x49, 0x8a];
    map.walls[index] & NEEDED[step] == 0
}
