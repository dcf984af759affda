//! Reorders the steps of a path that uses only two directions, called forward and sideways.
//!
//! A place is identified by `taken`, the number of steps that lead to it, and `count`, the number
//! of those that went sideways.

use std::hint::select_unpredictable;
use std::ops::Range;

use branches::unlikely;
use glam::IVec2;

use crate::grid::moves::{Cost, Direction, STEPS, UNREACHED, has};
use crate::navigation::rounding::Rounding;
use crate::navigation::terrain::Ground;

/// The first search for a way around an obstacle stays within this many cells of the line.
const FIRST_WIDTH: i32 = 2;
/// Starting a row takes as long as checking this many cells.
const ROW_EFFORT: usize = 8;
/// A path that is pushed this many cells off its line has a corner there.
const CORNER: u64 = 2;

/// The memory and the work budget that the stretches of one path share.
#[derive(Default)]
pub(super) struct StretchTables {
    /// This is the path through the stretch, as the sideways count after each number of steps.
    way: Vec<i32>,
    /// For each number of steps, this holds the counts reached and where they start in `costs`.
    rows: Vec<(Range<i32>, usize)>,
    costs: Vec<Cost>,
    /// These are the steps that [`Stretch::follow_line`] tries.
    trial: Vec<TrialStep>,
    effort: usize,
}

/// The sideways count after one step of a way that is being tried.
#[derive(Clone, Copy)]
struct TrialStep {
    count: i32,
    /// Counts outside this range are known to lead nowhere.
    lowest: i32,
    highest: i32,
}

impl StretchTables {
    pub fn with_effort(effort: usize) -> Self {
        Self {
            effort,
            ..Self::default()
        }
    }
}

/// The places of a stretch, and what the steps between them cost.
struct StretchPlaces<'a, T> {
    ground: &'a Ground<'a>,
    penalty: T,
    is_uniform: bool,
    ways: [Direction; 2],
    /// This is the index of the first cell.
    first: usize,
    /// A step in each of the two directions adds this to an index.
    offsets: [usize; 2],
}

impl<T: Fn(usize) -> Cost> StretchPlaces<'_, T> {
    #[inline(always)]
    fn index(&self, taken: usize, count: i32) -> usize {
        let [forward, sideways] = self.offsets;
        (self.first)
            .wrapping_add(forward.wrapping_mul(taken.wrapping_sub(count as usize)))
            .wrapping_add(sideways.wrapping_mul(count as usize))
    }

    /// Returns whether a step is allowed and has no penalty.
    #[inline(always)]
    fn is_free(&self, index: usize, is_sideways: bool) -> bool {
        let side = usize::from(is_sideways);
        has(self.ground.moves(index), self.ways[side])
            && (self.penalty)(index.wrapping_add(self.offsets[side])) == 0
    }

    /// Adds one step to `cost`. On uniform ground only penalties count, as all orders cost the
    /// same.
    #[inline(always)]
    fn after_step(&self, cost: Cost, index: usize, is_sideways: bool) -> Cost {
        let way = self.ways[usize::from(is_sideways)];
        let is_allowed = has(self.ground.moves(index), way);
        // A forbidden step may lead off the grid, where there is no penalty to read.
        let next = select_unpredictable(is_allowed, self.ground.step(index, way), self.first);
        let own = match self.is_uniform {
            true => 0,
            false => self.ground.entry_cost(next, way),
        };
        let cost = cost
            .saturating_add(own)
            .saturating_add((self.penalty)(next));
        select_unpredictable(is_allowed, cost, UNREACHED)
    }

    #[inline(always)]
    fn cost_along(&self, steps: Range<usize>, way: impl Fn(usize) -> i32) -> Cost {
        let (mut cost, mut count) = (0, way(steps.start));
        for taken in steps {
            let next = way(taken + 1);
            cost = self.after_step(cost, self.index(taken, count), next > count);
            if cost == UNREACHED {
                break;
            }
            count = next;
        }
        cost
    }
}

pub(super) struct Stretch<'a, T> {
    places: StretchPlaces<'a, T>,
    tables: &'a mut StretchTables,
    /// This is true if the ground is uniform and no actor is on the path.
    is_free: bool,
    has_spread: bool,
    has_changed: bool,
}

impl<'a, T: Fn(usize) -> Cost> Stretch<'a, T> {
    /// Returns `None` if the cells lie in one straight row.
    pub fn of(
        ground: &'a Ground,
        cells: &[IVec2],
        penalty: T,
        tables: &'a mut StretchTables,
    ) -> Option<Self> {
        let (first, mut steps) = (cells[0], cells.windows(2).map(|pair| pair[1] - pair[0]));
        let forward = steps.next()?;
        let sideways = steps.find(|&step| step != forward)?;
        let way_of = |step| STEPS.iter().position(|&other| other == step);
        let ways = [way_of(forward)?, way_of(sideways)?];
        // Two diagonals span twice the area that any other two steps do.
        let area = forward.perp_dot(sideways);
        let (across, halves) = (forward.perp() * area.signum(), area.abs() / 2);
        tables.way.clear();
        (tables.way).extend(cells.iter().map(|cell| across.dot(cell - first) >> halves));
        let places = StretchPlaces {
            ground,
            penalty,
            is_uniform: ground.grid.is_uniform(),
            ways,
            first: ground.grid.index(first)?,
            offsets: ways.map(|way| ground.step(0, way)),
        };
        let is_unoccupied = |&cell: &IVec2| {
            ground
                .grid
                .index(cell)
                .is_none_or(|index| (places.penalty)(index) == 0)
        };
        Some(Self {
            is_free: places.is_uniform && cells[1..].iter().all(is_unoccupied),
            places,
            tables,
            has_spread: false,
            has_changed: false,
        })
    }

    pub fn write_to(&self, cells: &mut [IVec2]) {
        if !self.has_changed {
            return;
        }
        let (mut ahead, [forward, sideways]) = (cells[0], self.places.ways.map(|way| STEPS[way]));
        for (cell, &count) in cells.iter_mut().zip(&self.tables.way) {
            *cell = ahead + (sideways - forward) * count;
            ahead += forward;
        }
    }

    /// Moves the path between steps `from` and `to` as near as possible to a straight line. If an
    /// obstacle keeps it far from that line, the parts before and after the obstacle are
    /// straightened separately.
    pub fn redraw(&mut self, from: usize, to: usize, rounding: Rounding) {
        let way = &self.tables.way;
        let (before, sideways) = (way[from], way[to] - way[from]);
        if sideways == 0 || sideways as usize == to - from {
            return;
        }
        let rounded = rounding.line(to - from, sideways);
        let line = move |taken: usize| before + rounded(taken - from);
        let is_redrawn = match self.is_free {
            true => self.follow_line(from..to, line),
            false => self.take_cheapest(from..to, line),
        };
        if !is_redrawn {
            return;
        }
        let gaps = (from..).zip(&self.tables.way[from..to]);
        let gaps =
            gaps.map(|(taken, count)| u64::from(count.abs_diff(line(taken))) << 32 | taken as u64);
        let widest = gaps.fold(0, u64::max);
        if widest >> 32 >= CORNER {
            let corner = widest as u32 as usize;
            self.redraw(from, corner, rounding);
            self.redraw(corner, to, Rounding::NEAREST);
        }
    }

    /// Walks along the line on steps that cost nothing, and backs out of dead ends. That takes far less
    /// time than comparing costs. Returns false if the effort runs out.
    fn follow_line(&mut self, steps: Range<usize>, line: impl Fn(usize) -> i32) -> bool {
        let (places, tables) = (&self.places, &mut *self.tables);
        let (way, trial) = (&mut tables.way[steps.start..=steps.end], &mut tables.trial);
        let (first, last) = (way[0], way[steps.len()]);
        trial.clear();
        trial.extend((0..way.len()).rev().map(|left| TrialStep {
            count: first,
            lowest: last - left as i32,
            highest: last,
        }));
        // The first walk has some effort of its own, or one rock would leave a very wide V.
        if !std::mem::replace(&mut self.has_spread, true) {
            tables.effort = tables
                .effort
                .saturating_add(FIRST_WIDTH as usize * steps.len());
        }
        let (mut done, mut index) = (0, places.index(steps.start, first));
        let (mut count, trial) = (first, &mut trial[..way.len()]);
        while let Some(next) = trial.get_mut(done + 1) {
            let is_open = |side: bool| {
                (next.lowest..=next.highest).contains(&(count + i32::from(side)))
                    && places.is_free(index, side)
            };
            let mut is_sideways = count < line(steps.start + done + 1);
            if unlikely(!is_open(is_sideways)) {
                is_sideways = !is_sideways;
                if !is_open(is_sideways) {
                    let Some(effort) = tables.effort.checked_sub(1) else {
                        return false;
                    };
                    // The present way has no dead end, so it always stays in the range.
                    match count < way[done] {
                        true => trial[done].lowest = count + 1,
                        false => trial[done].highest = count - 1,
                    }
                    (tables.effort, done, count) = (effort, done - 1, trial[done - 1].count);
                    index = places.index(steps.start + done, count);
                    continue;
                }
            }
            index = index.wrapping_add(places.offsets[usize::from(is_sideways)]);
            (done, count) = (done + 1, count + i32::from(is_sideways));
            next.count = count;
        }
        way.iter_mut()
            .zip(&*trial)
            .for_each(|(count, step)| *count = step.count);
        self.has_changed = true;
        true
    }

    /// Takes a cheapest way near the line. Returns false if the effort runs out.
    fn take_cheapest(&mut self, steps: Range<usize>, line: impl Fn(usize) -> i32 + Copy) -> bool {
        let (places, way) = (&self.places, &mut self.tables.way);
        let on_line = places.cost_along(steps.clone(), line);
        let most = match on_line {
            0 => 0,
            UNREACHED if self.tables.effort == 0 && self.has_spread => return false,
            _ => places.cost_along(steps.clone(), |taken| way[taken]),
        };
        if on_line <= most {
            steps.for_each(|taken| way[taken] = line(taken));
            self.has_changed = true;
            return true;
        }
        // The loop ends, because a wide enough search includes the current path.
        let mut width = FIRST_WIDTH;
        while self.spread(steps.clone(), line, width) > most {
            if self.tables.effort == 0 {
                return false;
            }
            width *= 4;
        }
        self.trace_back(steps, line);
        true
    }

    /// Computes the lowest cost to each place within `width` of the line, and returns the cost to
    /// the end. The search widens beyond `FIRST_WIDTH` only toward the current path.
    fn spread(
        &mut self,
        steps: Range<usize>,
        line: impl Fn(usize) -> i32 + Copy,
        width: i32,
    ) -> Cost {
        let (
            places,
            StretchTables {
                way,
                rows,
                costs,
                effort,
                ..
            },
        ) = (&self.places, &mut *self.tables);
        let (first, last) = (line(steps.start), line(steps.end));
        let (mut reached, mut begin) = (first..first + 1, 0);
        rows.clear();
        costs.clear();
        costs.push(0);
        // The first search runs even with no budget left, or one rock would leave a very wide V.
        let is_free = !std::mem::replace(&mut self.has_spread, true);
        for taken in steps.clone() {
            *effort = effort.saturating_sub(ROW_EFFORT + reached.len());
            if reached.is_empty() || (*effort == 0 && !is_free) {
                return UNREACHED;
            }
            rows.push((reached.clone(), begin));
            costs.resize(begin + 2 * reached.len() + 1, UNREACHED);
            let (row, next) = costs[begin..].split_at_mut(reached.len());
            let mut from_beside = UNREACHED;
            for ((&cost, count), next) in row.iter().zip(reached.clone()).zip(&mut *next) {
                let index = places.index(taken, count);
                *next = places.after_step(cost, index, false).min(from_beside);
                from_beside = places.after_step(cost, index, true);
            }
            next[row.len()] = from_beside;

            let (middle, present) = (line(taken + 1), way[taken + 1]);
            let mut lowest = (present.clamp(middle - width, middle - FIRST_WIDTH))
                .max(reached.start)
                .max(last - (steps.end - taken - 1) as i32);
            let mut highest = (present.clamp(middle + FIRST_WIDTH, middle + width))
                .min(reached.end)
                .min(last);
            let is_cut_off = |count: i32| next[(count - reached.start) as usize] == UNREACHED;
            while lowest <= highest && is_cut_off(lowest) {
                lowest += 1;
            }
            while lowest <= highest && is_cut_off(highest) {
                highest -= 1;
            }
            begin += row.len() + (lowest - reached.start) as usize;
            reached = lowest..highest + 1;
        }
        if reached.is_empty() {
            UNREACHED
        } else {
            costs[begin]
        }
    }

    /// Adopts a cheapest path that [`Self::spread`] found. Ties go to the cell nearer to the line.
    fn trace_back(&mut self, steps: Range<usize>, line: impl Fn(usize) -> i32 + Copy) {
        let StretchTables {
            way, rows, costs, ..
        } = &mut *self.tables;
        let mut count = line(steps.end);
        for (taken, (reached, begin)) in steps.zip(&*rows).rev() {
            let [forward, sideways] = [count, count - 1].map(|before| {
                if !reached.contains(&before) {
                    return UNREACHED;
                }
                let cost = costs[begin + (before - reached.start) as usize];
                (self.places).after_step(cost, self.places.index(taken, before), before < count)
            });
            count -= i32::from(sideways < forward || (sideways == forward && count > line(taken)));
            way[taken] = count;
        }
        self.has_changed = true;
    }
}
