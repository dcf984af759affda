//! Chooses a straight route for a navigator that follows a distance field.

use glam::IVec2;

use super::field::Field;
use super::goal::GoalCells;
use super::search::{SHORT_PATH, Straightening, last_turn, stretch_length};
use super::terrain::Ground;

/// While its goals move, a navigator keeps a course for a quarter of its length, and for at least
/// this many steps. This spreads out the work, and each new line adds a rounding error.
const MIN_KEPT_STEPS: usize = 4;

/// A field tells which steps are cheapest, but not which of two equal steps makes a straight line.
/// Where there is a choice, the navigator looks ahead to its next corner and plans a course to it.
#[derive(Clone, Debug, Default)]
pub(super) struct StraightCourse {
    cells: Vec<IVec2>,
    walked: usize,
    goals: GoalCells,
    /// This counts the courses planned because the goals moved, to vary their rounding.
    redraws: u32,
}

impl StraightCourse {
    /// Returns a cheapest step from the open `cell`, and assumes that the navigator takes it.
    pub fn next_step(&mut self, ground: &Ground, field: &mut Field, cell: IVec2) -> Option<IVec2> {
        let descent = field.descent(ground, ground.open(cell)?)?;
        let has_new_goals = self.goals != *field.goals();
        let is_stale = has_new_goals && self.walked >= MIN_KEPT_STEPS.max(self.cells.len() / 4);
        let planned = (self.step_from(cell)).filter(|&step| !is_stale && descent.allows(step));
        if planned.is_none() && descent.has_choice() {
            let straightening =
                Straightening::for_walk(if has_new_goals { self.redraws } else { 0 });
            self.redraws = self.redraws.wrapping_add(has_new_goals.into());
            self.draw(ground, field, cell, straightening);
        } else if planned.is_none() {
            self.cells.clear();
        }
        let step = self.step_from(cell).unwrap_or(descent.first);
        self.walked += 1;
        Some(step)
    }

    fn step_from(&self, cell: IVec2) -> Option<IVec2> {
        match self.cells.get(self.walked..)? {
            [here, next, ..] if *here == cell => Some(next - here),
            _ => None,
        }
    }

    fn draw(
        &mut self,
        ground: &Ground,
        field: &mut Field,
        start: IVec2,
        straightening: Straightening,
    ) {
        (self.walked, self.goals) = (0, field.goals().clone());
        self.cells.clear();
        let way = field.way_down(ground, start).take(SHORT_PATH);
        let length = stretch_length(ground, way.inspect(|&cell| self.cells.push(cell)));
        let goes_on = self.cells.len() > length + 1;
        self.cells.truncate(length + 1);
        straightening.apply(ground, &mut self.cells, |_| 0);
        // The last leg before a corner is left to the next course, which may turn it into a slant.
        if let Some(turn) = last_turn(&self.cells).filter(|_| goes_on) {
            self.cells.truncate(turn + 1);
        }
    }
}
