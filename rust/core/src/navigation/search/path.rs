//! What a search is asked, and what it answers.

use glam::IVec2;

use super::Straightening;
use crate::grid::moves::{Cost, from_cost};
use crate::grid::{DiagonalMode, Lattice, MAX_COST};
use crate::navigation::terrain::{Ground, MAX_AGENT_SIZE, Mover};

/// The most that an actor adds to a cell when its cost is left automatic.
const MAX_AUTOMATIC_ACTOR_COST: usize = 20;

/// How a mover looks for a path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathOptions {
    /// When it may step diagonally.
    pub diagonal_mode: DiagonalMode,
    /// Its width and height in cells, from 1 to [`MAX_AGENT_SIZE`]. Its cell is the one with the
    /// lowest coordinates of those that it covers, and a step costs what the dearest of them does.
    pub size: i32,
    /// Added for a cell that another actor holds: low to queue behind it, high to go round.
    /// `None` is twice the number of actors, at most 20.
    pub actor_cost: Option<f32>,
    /// Whether to end as near as possible to a goal that cannot be reached.
    pub allow_partial: bool,
    /// How many cells one search may expand.
    pub max_search_cells: Option<usize>,
    /// It may enter the cells whose [layers](crate::grid::Grid::layers) share a bit with these.
    pub layers: u32,
    /// Whether a cell that another actor holds is a wall, and not a cost.
    pub actors_block: bool,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self {
            diagonal_mode: DiagonalMode::default(),
            size: 1,
            actor_cost: None,
            allow_partial: false,
            max_search_cells: None,
            layers: 1,
            actors_block: false,
        }
    }
}

impl PathOptions {
    pub(crate) fn width(&self) -> i32 {
        self.size.clamp(1, MAX_AGENT_SIZE)
    }

    pub(crate) fn mover(&self) -> Mover {
        Mover {
            mode: self.diagonal_mode,
            size: self.width(),
            layers: self.layers,
        }
    }

    pub(crate) fn actor_cost_among(&self, actors: usize) -> f32 {
        let automatic = (2 * actors).min(MAX_AUTOMATIC_ACTOR_COST) as f32;
        self.actor_cost.unwrap_or(automatic).clamp(0.0, MAX_COST)
    }
}

/// How a search ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathStatus {
    /// There has been no search.
    #[default]
    None = 0,
    /// The path is a cheapest one to the goal.
    Found = 1,
    /// The path ends short of the goal.
    Partial = 2,
    /// The goal is solid or walled off.
    Unreachable = 3,
    /// The start is solid, or too tight for the mover.
    StartBlocked = 4,
    /// The start or the goal is not on the grid.
    Outside = 5,
    /// The search expanded as many cells as it may.
    LimitReached = 6,
}

/// The answer to a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// Every cell, both ends included. Empty when there is no path.
    pub cells: Vec<IVec2>,
    /// The cost of its steps, not counting actors. Infinite when there is no path.
    pub cost: f64,
    /// How the search ended.
    pub status: PathStatus,
}

impl Default for Path {
    fn default() -> Self {
        Self::failed(PathStatus::None)
    }
}

impl Path {
    pub(crate) fn failed(status: PathStatus) -> Self {
        Self {
            cells: Vec::new(),
            cost: f64::INFINITY,
            status,
        }
    }

    /// An equally cheap path that keeps near straight lines.
    pub(crate) fn straightened(
        mut self,
        ground: &Ground,
        toll: impl Fn(usize) -> Cost,
        straightening: Straightening,
    ) -> Self {
        straightening.apply(ground, &mut self.cells, toll);
        // It may have traded an actor's toll for dearer ground, and only the ground is in `cost`.
        match ground.grid.is_uniform() || self.cells.is_empty() {
            true => self,
            false => Self::along(self.cells, self.status, ground),
        }
    }

    pub(crate) fn along(cells: Vec<IVec2>, status: PathStatus, ground: &Ground) -> Self {
        let (grid, steps) = (ground.grid, cells.windows(2).map(|pair| (pair[0], pair[1])));
        if ground.links.is_some() || grid.lattice() == Lattice::Hexagonal {
            let costs = steps.filter_map(|(from, to)| Some(ground.step_between(from, to)?.0));
            // A free link is given the least cost there is.
            let cost = from_cost(costs.filter(|&cost| cost > 1).sum());
            return Self {
                cells,
                cost,
                status,
            };
        }
        let is_diagonal = |(from, to): (IVec2, IVec2)| from.x != to.x && from.y != to.y;
        let (all, diagonal) = if grid.is_uniform() {
            let diagonal = steps.clone().filter(|step| is_diagonal(*step)).count();
            (steps.len() as f64, diagonal as f64)
        } else {
            steps.fold((0.0, 0.0), |(all, diagonal), step| {
                let cost = f64::from(grid.cost(step.1));
                (all + cost, diagonal + cost * f64::from(is_diagonal(step)))
            })
        };
        Self {
            cost: all + diagonal * (std::f64::consts::SQRT_2 - 1.0),
            cells,
            status,
        }
    }
}
