//! Choosing an agent's path, and keeping it for as long as it is the best.

use glam::IVec2;

use super::{Level, Path, PathOptions, PathStatus};
use crate::field::{Field, Lease};
use crate::grid::Revision;
use crate::grid::moves::{Cost, STEPS, UNREACHED, to_cost};
use crate::occupancy::Tolls;
use crate::search::{Quest, Searcher, Verdict};
use crate::terrain::Ground;

/// From this many chasers of one goal on, a shared field costs less than a search for each.
const PACK: usize = 4;
/// From this many on, even a search along the field costs more than one field with the actors in it.
const HORDE: usize = 100;
/// How many cells a pack's searches may expand in a round on even the smallest grid.
const MIN_ROUND_EFFORT: usize = 1 << 16;

/// What a path was planned for, apart from the goals and the actors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Terms {
    pub options: PathOptions,
    pub sight_range: Option<f32>,
    pub revision: Revision,
}

#[derive(Debug, Default)]
pub(super) struct Planner {
    pub path: Path,
    /// Whether `path` has only its first steps, as a horde needs no more.
    is_open_ended: bool,
    /// How many cells of `path` lie behind.
    walked: usize,
    goals: Vec<IVec2>,
    /// `None` if actors shaped the path, so that it is only good until they move.
    valid_for: Option<Terms>,
    lease: Lease,
    /// The round of the shared field in which this agent last planned.
    round: u64,
}

impl Planner {
    /// The cells from the agent's own on.
    pub fn remaining(&self) -> &[IVec2] {
        &self.path.cells[self.walked..]
    }

    pub fn advance(&mut self) {
        self.walked += 1;
    }

    /// Finds the cheapest path to any of `goals`, and returns whether that is a different one.
    pub fn plan(&mut self, level: &mut Level, from: IVec2, goals: &[IVec2], terms: Terms) -> bool {
        if goals.is_empty() {
            return !std::mem::take(self).remaining().is_empty();
        }
        if self.still_holds(level, from, goals, terms) {
            return false;
        }
        let (path, met_actor) = self.search(level, from, goals, terms);
        let is_open_ended = path.status == PathStatus::Found
            && path.cells.last().is_some_and(|end| !goals.contains(end));
        let changed = match is_open_ended {
            true => path.cells.get(..2) != self.remaining().get(..2),
            false => path.cells != self.remaining(),
        };
        self.is_open_ended = is_open_ended;
        (self.path, self.walked) = (path, 0);
        self.valid_for = (!met_actor).then_some(terms);
        goals.clone_into(&mut self.goals);
        changed
    }

    /// Fills in the rest of an open-ended path, with no regard to actors.
    pub fn complete(&mut self, level: &mut Level, options: &PathOptions) {
        if !std::mem::take(&mut self.is_open_ended) {
            return;
        }
        let mover = (options.diagonal_mode, options.width());
        let slot = level.fields.lease(&mut self.lease, &self.goals, mover);
        let ground = level.terrains.ground(&level.grid, mover.1, mover.0);
        let field = level.fields.field(slot, &ground);
        let mut cells = std::mem::take(&mut self.path.cells);
        while let Some(&end) = cells.last()
            && let Some(way) = ground
                .open(end)
                .and_then(|end| field.downhill(&ground, end))
        {
            cells.push(end + STEPS[way]);
        }
        self.path = Path::along(cells, self.path.status, ground.grid);
    }

    /// A path that was the cheapest with no actors about stays so until one steps onto it.
    fn still_holds(&self, level: &mut Level, from: IVec2, goals: &[IVec2], terms: Terms) -> bool {
        let remaining = self.remaining();
        let was_cut_short = terms.options.max_search_cells.is_some() && remaining.len() == 1;
        self.valid_for == Some(terms)
            && self.goals == goals
            && remaining.first() == Some(&from)
            && !was_cut_short
            && !(level.actors.tolls(&level.grid, &terms.options))
                .charge_along(&level.grid, remaining)
    }

    /// The path, and whether actors may have shaped it.
    fn search(
        &mut self,
        level: &mut Level,
        from: IVec2,
        goals: &[IVec2],
        terms: Terms,
    ) -> (Path, bool) {
        let options = &terms.options;
        let mover = (options.diagonal_mode, options.width());
        // When the target steps on, the first to notice is alone on the new field, but not for long.
        let before = self.lease.holders();
        let slot = level.fields.lease(&mut self.lease, goals, mover);
        let chasers = match before.max(self.lease.holders()) {
            // In a chase's first round most have yet to join in, so a pack is taken to be everyone.
            chasers if before == 0 && chasers >= PACK => level.actors.count().max(chasers),
            chasers => chasers,
        };

        let ground = level.terrains.ground(&level.grid, mover.1, mover.0);
        let tolls = level.actors.tolls(&level.grid, options);
        let rank = |goal: &IVec2| {
            (
                !ground.connects(from, *goal),
                crow_flight(from, *goal).to_bits(),
            )
        };
        let nearest = goals.iter().copied().min_by_key(rank).unwrap_or(from);
        let start = ground.open(from).filter(|_| ground.connects(from, nearest));

        let in_sight = terms.sight_range.is_none_or(|range| match start {
            Some(start) => {
                let field = level.fields.field(slot, &ground);
                field.distance(&ground, start, to_cost(range)) != UNREACHED
            }
            None => crow_flight(from, nearest) <= range,
        });
        if !in_sight {
            return (Path::default(), false);
        }
        let wants_field = chasers >= PACK || goals.len() > 1;
        match start.filter(|_| wants_field && options.max_search_cells.is_none()) {
            Some(start) => {
                let field = level.fields.field(slot, &ground);
                if self.round == field.round.number {
                    field.round.next();
                }
                self.round = field.round.number;
                let effort = MIN_ROUND_EFFORT.max(ground.neighbours.len() / 4);
                let (cells, met_actor) =
                    match chasers >= HORDE || field.round.cells_searched > effort {
                        true => (with_the_horde(&ground, field, &tolls, start), true),
                        false => by_field(&mut level.searcher, &ground, field, &tolls, start),
                    };
                (
                    Path::along(cells, PathStatus::Found, ground.grid),
                    met_actor,
                )
            }
            None => {
                let path = (level.searcher).find_path(&ground, &tolls, [from, nearest], options);
                (path, level.searcher.met_actor)
            }
        }
    }
}

fn crow_flight(from: IVec2, to: IVec2) -> f32 {
    from.as_vec2().distance(to.as_vec2())
}

/// The next two steps down a field that has the actors counted in where they stood when the round
/// began. Only the cells that these steps choose between are looked at afresh.
fn with_the_horde(ground: &Ground, field: &mut Field, tolls: &Tolls, start: usize) -> Vec<IVec2> {
    let next = |&(index, cell): &(usize, IVec2)| {
        let way = field.downhill_through_crowd(ground, index, tolls)?;
        Some((ground.step(index, way), cell + STEPS[way]))
    };
    let steps = std::iter::successors(Some((start, ground.grid.cell_at(start))), next);
    steps.take(3).map(|(_, cell)| cell).collect()
}

/// A* with the field as its estimate, which is exact until an actor is in the way.
fn by_field(
    searcher: &mut Searcher,
    ground: &Ground,
    field: &mut Field,
    tolls: &Tolls,
    start: usize,
) -> (Vec<IVec2>, bool) {
    let unhindered = field.distance(ground, start, UNREACHED);
    let expanded = searcher.expanded;
    let mut quest = DownField {
        ground,
        field,
        tolls,
        end: (start, 0),
    };
    searcher.astar(ground, start, tolls.amount, &mut quest);
    let (end, cost) = quest.end;
    field.round.cells_searched += (searcher.expanded - expanded) as usize;
    (searcher.retrace(ground, start, end), cost != unhindered)
}

struct DownField<'a> {
    ground: &'a Ground<'a>,
    field: &'a mut Field,
    tolls: &'a Tolls<'a>,
    /// The goal reached, and its cost.
    end: (usize, Cost),
}

impl Quest for DownField<'_> {
    #[inline(always)]
    fn estimate(&mut self, index: usize, _at: IVec2) -> Cost {
        self.field.distance(self.ground, index, UNREACHED)
    }

    /// An actor on a goal is free of charge, as it is when there is one goal.
    #[inline(always)]
    fn toll(&mut self, index: usize, at: IVec2) -> Cost {
        match self.tolls.at(index) {
            toll if toll > 0 && self.estimate(index, at) > 0 => toll,
            _ => 0,
        }
    }

    #[inline(always)]
    fn visit(&mut self, index: usize, cost: Cost, estimate: Cost) -> Verdict {
        if estimate > 0 {
            return Verdict::GoOn;
        }
        self.end = (index, cost);
        Verdict::Arrived
    }
}
