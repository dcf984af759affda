//! Block-based jump point search, for uniform costs.
//!
//! Of the many equally short paths, it follows only those that sweep first and then run straight.
//! It queues only the cells where a wall forces such a path to turn. A sweep is diagonal, or
//! vertical when there are four directions. Straight runs are scanned a word at a time.

use std::sync::LazyLock;

use glam::IVec2;

use super::estimate::Bound;
use super::{SearchTarget, Searcher, VisitResult};
use crate::grid::DiagonalMode;
use crate::grid::moves::{Cost, DIAGONAL, Direction, Directions, STEPS, STRAIGHT, UNREACHED, has};
use crate::navigation::terrain::{BitLines, Ground};

/// A sweep is queued for later once its estimate exceeds the current band by this much. Without
/// this limit, a short query on open ground would scan the whole map.
const SWEEP_SLACK: Cost = 12 * STRAIGHT;
/// Wider bands expand cells needlessly, and narrower bands are no faster.
const BAND_WIDTH: Cost = STRAIGHT;
/// The start cell has this direction of arrival, which allows every direction.
const ANY: Direction = 8;

/// A cell that has been queued.
#[derive(Clone, Copy)]
pub(super) struct JumpPoint {
    cost: Cost,
    parent: u32,
    x: u16,
    y: u16,
    arrival: u8,
}

impl JumpPoint {
    fn at(&self) -> IVec2 {
        IVec2::new(self.x.into(), self.y.into())
    }
}

/// The directions worth searching, indexed by the direction of arrival and the open neighbours.
type Turns = [[Directions; 256]; ANY + 1];

static TURNS: LazyLock<[Turns; 4]> = LazyLock::new(|| {
    use std::array::from_fn;
    DiagonalMode::ALL.map(|mode| {
        from_fn(|arrival| from_fn(|open| turns(mode, arrival, open as u8) & mode.moves()[open]))
    })
});

fn turns(mode: DiagonalMode, arrival: Direction, open: Directions) -> Directions {
    let toward = |step: IVec2| STEPS.iter().position(|other| *other == step).unwrap_or(0);
    let bit = |step| 1 << toward(step);
    let is_open = |step| has(open, toward(step));
    let Some(&ahead) = STEPS.get(arrival) else {
        return Directions::MAX;
    };
    let mut turns = bit(ahead);
    if arrival >= 4 {
        let (across, down) = (ahead * IVec2::X, ahead * IVec2::Y);
        for (one, other) in [(across, down), (down, across)] {
            turns |= bit(one);
            if !is_open(-one) {
                turns |= bit(other - one);
            }
        }
        return turns;
    }
    for side in [ahead.perp(), -ahead.perp()] {
        turns |= match mode {
            DiagonalMode::Never if ahead.x == 0 => bit(side),
            _ if mode.cuts_corners() && !is_open(side) => bit(ahead + side),
            _ if !mode.cuts_corners() && !is_open(side - ahead) => bit(side) | bit(ahead + side),
            _ => 0,
        };
    }
    turns
}

impl Searcher {
    /// Returns the path from `start` to `target`, or part of it if the search hits its limit.
    pub(super) fn jump(
        &mut self,
        ground: &Ground,
        start: usize,
        target: &mut SearchTarget<impl Bound>,
    ) -> Vec<IVec2> {
        self.reset(ground, 0, BAND_WIDTH);
        self.jump_points.clear();
        match ground.mover.mode {
            DiagonalMode::Never => Jumper::<_, false, false>::new(self, ground, target).run(start),
            DiagonalMode::OnlyIfNoObstacles => {
                Jumper::<_, true, false>::new(self, ground, target).run(start);
            }
            _ => Jumper::<_, true, true>::new(self, ground, target).run(start),
        }
        self.unfold(ground, target.nearest)
    }

    /// Returns every cell from the start to the jump point `last`.
    fn unfold(&self, ground: &Ground, last: usize) -> Vec<IVec2> {
        let to_cell = ground.grid.region().origin() - 1;
        let mut point = self.jump_points[last];
        let mut cells = Vec::with_capacity((point.cost / STRAIGHT) as usize + 1);
        let mut cell = point.at() + to_cell;
        while let Some(parent) = self.jump_points.get(point.parent as usize) {
            // The path is built backward, so the straight run comes before the sweep.
            let gap = parent.at() - point.at();
            let sweep = match ground.mover.mode {
                DiagonalMode::Never => gap * IVec2::Y,
                _ => gap.signum() * gap.abs().min_element(),
            };
            for leg in [gap - sweep, sweep] {
                let step = leg.signum();
                cells.extend((0..leg.abs().max_element()).map(|taken| cell + step * taken));
                cell += leg;
            }
            point = *parent;
        }
        cells.push(cell);
        cells.reverse();
        cells
    }
}

struct Jumper<'a, B, const DIAGONALS: bool, const CUTS_CORNERS: bool> {
    searcher: &'a mut Searcher,
    ground: &'a Ground<'a>,
    target: &'a mut SearchTarget<B>,
    turns: &'static Turns,
    rows: &'a BitLines,
    columns: &'a BitLines,
    /// These are the goal's indices in `rows` and in `columns`.
    goal: [usize; 2],
    /// This is the jump point being expanded.
    parent: u32,
}

impl<'a, B: Bound, const DIAGONALS: bool, const CUTS_CORNERS: bool>
    Jumper<'a, B, DIAGONALS, CUTS_CORNERS>
{
    fn new(
        searcher: &'a mut Searcher,
        ground: &'a Ground,
        target: &'a mut SearchTarget<B>,
    ) -> Self {
        let [rows, columns] = ground.lines();
        let (x, y) = ground.grid.padded_at(target.goal).as_usizevec2().into();
        Self {
            searcher,
            ground,
            target,
            turns: &TURNS[ground.mover.mode as usize],
            rows,
            columns,
            goal: [y * rows.stride() + x, x * columns.stride() + y],
            parent: u32::MAX,
        }
    }

    fn run(mut self, start: usize) {
        self.offer(self.ground.grid.padded_at(start), 0, ANY);
        let mut best = UNREACHED;
        while let Some((key, id)) = self.searcher.next_below(best) {
            let point = self.searcher.jump_points[id as usize];
            let (at, cost) = (point.at(), point.cost);
            let index = self.index(at);
            if self.searcher.scores.cost(index) != cost {
                continue;
            }
            self.searcher.expanded += 1;
            match self.target.visit(id as usize, key - cost) {
                VisitResult::Continue => {}
                VisitResult::Arrived => {
                    best = key;
                    continue;
                }
                VisitResult::GiveUp => return,
            }
            self.parent = id;
            let turns = self.turns_at(index, point.arrival.into());
            self.go::<0>(turns, at, cost);
            self.go::<1>(turns, at, cost);
            self.go::<2>(turns, at, cost);
            self.go::<3>(turns, at, cost);
            if DIAGONALS && turns >> 4 != 0 {
                self.go::<4>(turns, at, cost);
                self.go::<5>(turns, at, cost);
                self.go::<6>(turns, at, cost);
                self.go::<7>(turns, at, cost);
            }
        }
    }

    #[inline(always)]
    fn go<const WAY: Direction>(&mut self, turns: Directions, at: IVec2, cost: Cost) {
        if !has(turns, WAY) {
            return;
        }
        if WAY >= 4 || (!DIAGONALS && STEPS[WAY].x == 0) {
            self.sweep::<WAY>(at, cost);
        } else {
            self.run_straight(WAY, at, cost);
        }
    }

    /// Steps along `WAY`, and starts a straight run to either side from each cell.
    fn sweep<const WAY: Direction>(&mut self, mut at: IVec2, mut cost: Cost) {
        let (one, other) = match DIAGONALS {
            true => (WAY % 4, (WAY + 1) % 4),
            false => (0, 2),
        };
        let natural = 1 << WAY | 1 << one | 1 << other;
        let bound = self.searcher.queue.horizon() + SWEEP_SLACK;
        let mut index = self.index(at);
        loop {
            at += STEPS[WAY];
            index = self.ground.step(index, WAY);
            cost += if DIAGONALS { DIAGONAL } else { STRAIGHT };
            let turns = self.turns_at(index, WAY);
            let forced = CUTS_CORNERS && turns & !natural != 0;
            if forced || index == self.goal[0] || cost + self.target.bound.at(index, at) > bound {
                return self.offer(at, cost, WAY);
            }
            if has(turns, one) {
                self.run_straight(one, at, cost);
            }
            if has(turns, other) {
                self.run_straight(other, at, cost);
            }
            if !has(turns, WAY) {
                return;
            }
        }
    }

    #[inline(always)]
    fn run_straight(&mut self, way: Direction, at: IVec2, cost: Cost) {
        let (lines, start) = match way % 2 {
            0 => (self.rows, self.index(at)),
            _ => (
                self.columns,
                at.x as usize * self.columns.stride() + at.y as usize,
            ),
        };
        let goal = self.goal[way % 2];
        let (run, to_goal) = match way < 2 {
            true => (lines.scan::<true>(start), goal.wrapping_sub(start)),
            false => (lines.scan::<false>(start), start.wrapping_sub(goal)),
        };
        if run.at_corner || to_goal < run.length {
            let length = run.length.min(to_goal);
            self.offer(
                at + STEPS[way] * length as i32,
                cost + length as Cost * STRAIGHT,
                way,
            );
        }
    }

    #[inline(always)]
    fn offer(&mut self, at: IVec2, cost: Cost, arrival: Direction) {
        let index = self.index(at);
        if cost >= self.searcher.scores.cost(index) {
            return;
        }
        self.searcher.scores.record(index, cost, 0);
        let id = self.searcher.jump_points.len() as u32;
        self.searcher.jump_points.push(JumpPoint {
            cost,
            parent: self.parent,
            x: at.x as u16,
            y: at.y as u16,
            arrival: arrival as u8,
        });
        self.searcher
            .queue
            .push(cost + self.target.bound.at(index, at), id);
    }

    #[inline(always)]
    fn turns_at(&self, index: usize, arrival: Direction) -> Directions {
        self.turns[arrival][usize::from(self.ground.neighbours[index])]
    }

    #[inline(always)]
    fn index(&self, at: IVec2) -> usize {
        at.y as usize * self.rows.stride() + at.x as usize
    }
}
