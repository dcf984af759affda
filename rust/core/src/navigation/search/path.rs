//! The options and the result of a path search.

use glam::IVec2;

use super::Straightening;
use crate::grid::moves::{Cost, from_cost};
use crate::grid::{DiagonalMode, Lattice, MAX_COST};
use crate::navigation::terrain::{Ground, MAX_AGENT_SIZE, Mover};

/// The automatic actor cost never exceeds this value.
const MAX_AUTOMATIC_ACTOR_COST: usize = 20;

/// The options of a path search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathOptions {
    /// This decides when the mover may step diagonally.
    pub diagonal_mode: DiagonalMode,
    /// This is the mover's width and height in cells, from 1 to [`MAX_AGENT_SIZE`]. Its own cell is
    /// the covered cell with the lowest coordinates. A step uses the highest cost of the covered
    /// cells.
    pub size: i32,
    /// This is the extra cost of a cell that another actor holds. A low cost makes the mover queue,
    /// and a high cost makes it go around. `None` means twice the number of actors, up to 20.
    pub actor_cost: Option<f32>,
    /// If the goal cannot be reached, the path ends as near to it as possible.
    pub allow_partial: bool,
    /// One search may expand at most this many cells.
    pub max_search_cells: Option<usize>,
    /// The mover may enter cells whose [layers](crate::grid::Grid::layers) share a bit with this
    /// mask.
    pub layers: u32,
    /// Cells that other actors hold count as walls instead of costing extra.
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
    /// The search gave up after [`PathOptions::max_search_cells`].
    LimitReached = 6,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// This lists every cell, including both ends. It is empty when there is no path.
    pub cells: Vec<IVec2>,
    /// This is the cost of the steps without actor penalties, or infinity when there is no path.
    pub cost: f64,
    /// This tells how the search ended.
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

    /// Returns an equally cheap path that stays near straight lines.
    pub(crate) fn straightened(
        mut self,
        ground: &Ground,
        penalty: impl Fn(usize) -> Cost + Copy,
        straightening: Straightening,
    ) -> Self {
        straightening.apply(ground, &mut self.cells, penalty);
        // Straightening may trade an actor's penalty for costlier ground, which changes `cost`.
        match ground.grid.is_uniform() || self.cells.is_empty() {
            true => self,
            false => Self::along(self.cells, self.status, ground),
        }
    }

    pub(crate) fn along(cells: Vec<IVec2>, status: PathStatus, ground: &Ground) -> Self {
        let (grid, steps) = (ground.grid, cells.windows(2).map(|pair| (pair[0], pair[1])));
        if ground.links.is_some() || grid.lattice() == Lattice::Hexagonal {
            let costs = steps.filter_map(|(from, to)| Some(ground.step_between(from, to)?.0));
            // A free link internally costs 1, the smallest unit, which is left out here.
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
