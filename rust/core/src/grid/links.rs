//! Links are steps between any two cells, such as teleporters, stairs and drops.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec2, Vec2};

use super::{Grid, GridError, MAX_COST, Region};

static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

/// The end of a link may lie this many cells away from the floor that it belongs to.
const SNAP_CELLS: i32 = 3;

type LinkCosts = BTreeMap<[[i32; 2]; 2], f32>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    /// The cost of each link, keyed by its start cell and end cell.
    costs: LinkCosts,
    /// The links that nodes of the scene stand for. They are not saved, because the scene has them.
    of_scene: LinkCosts,
    /// Changes whenever a link changes.
    pub version: u64,
}

/// The added links and those of the scene.
#[derive(Serialize, Deserialize)]
pub(super) struct LinkLists([LinkCosts; 2]);

impl LinkLists {
    pub fn fit(&self, grid: &Grid) -> bool {
        let fits = |(from, to, cost): (IVec2, IVec2, f32)| {
            from != to
                && grid.region.contains(from)
                && grid.region.contains(to)
                && (0.0..=MAX_COST).contains(&cost)
        };
        self.0.iter().flat_map(listed).all(fits)
    }
}

impl Grid {
    /// Adds a one-way link that movers can take if they may stand on both cells. `cost` is the
    /// cost of the whole step. An earlier link from `from` to `to` is replaced.
    pub fn add_link(&mut self, from: IVec2, to: IVec2, cost: f32) -> Result<(), GridError> {
        for cell in [from, to] {
            self.index(cell).ok_or(GridError::Outside(cell))?;
        }
        if from == to {
            return Err(GridError::LinkToItself(from));
        }
        if !(0.0..=MAX_COST).contains(&cost) {
            return Err(GridError::LinkCost(cost));
        }
        if self.links.costs.insert([from.into(), to.into()], cost) != Some(cost) {
            self.note_link(from);
        }
        Ok(())
    }

    /// Removes the link from one cell to the other, if there is one.
    pub fn remove_link(&mut self, from: IVec2, to: IVec2) {
        if self.links.costs.remove(&[from.into(), to.into()]).is_some() {
            self.note_link(from);
        }
    }

    /// Replaces the links that nodes of the scene stand for. Of several with the same ends, the
    /// cheapest counts.
    pub fn set_scene_links(&mut self, links: impl Iterator<Item = (IVec2, IVec2, f32)>) {
        let mut costs = LinkCosts::new();
        for (from, to, cost) in links.filter(|link| link.0 != link.1 && !link.2.is_nan()) {
            let known = costs.entry([from.into(), to.into()]).or_insert(MAX_COST);
            *known = cost.clamp(0.0, *known);
        }
        self.replace_links(self.links.costs.clone(), costs);
    }

    /// Returns the open cell that is nearest to the end of a link, if one is near enough. `point`
    /// is in cells, and `cell_size` is in the unit of the heights.
    pub fn cell_for_link(&self, point: Vec2, height: Option<f32>, cell_size: f32) -> Option<IVec2> {
        let height = height.filter(|_| self.has_heights());
        let distance_to = |cell: IVec2| {
            let across = self.sheets().on_map(cell).as_vec2() + 0.5 - point;
            let up = height.map_or(0.0, |height| {
                self.ground_height(cell.as_vec2() + 0.5) - height
            });
            let is_near = up.abs() <= self.headroom().max(cell_size) && !self.is_solid(cell);
            is_near.then(|| (cell, across.extend(up / cell_size).length_squared()))
        };
        let own =
            Some(point.floor().as_ivec2()).filter(|&cell| self.map_region().contains(cell))?;
        let around = Region::of_cell(own).grown_within(SNAP_CELLS, self.map_region());
        let floors = around.cells().flat_map(|cell| self.storeys(cell));
        Some(
            floors
                .filter_map(distance_to)
                .min_by(|a, b| a.1.total_cmp(&b.1))?
                .0,
        )
    }

    /// Returns the start cell, end cell and cost of each link.
    pub fn links(&self) -> impl Iterator<Item = (IVec2, IVec2, f32)> {
        self.added_links().chain(listed(&self.links.of_scene))
    }

    /// Returns the links that come from [`Self::add_link`].
    pub(super) fn added_links(&self) -> impl Iterator<Item = (IVec2, IVec2, f32)> {
        listed(&self.links.costs)
    }

    /// Replaces the links with those of `other`. `cell_of` converts their ends to this grid's
    /// coordinates, and a link with an end outside the region is dropped.
    pub fn copy_links(&mut self, other: &Self, cell_of: impl Fn(IVec2) -> IVec2) {
        let [costs, of_scene] = [&other.links.costs, &other.links.of_scene].map(|costs| {
            let links = listed(costs).map(|(from, to, cost)| ([from, to].map(&cell_of), cost));
            let inside =
                links.filter(|(ends, _)| ends.iter().all(|&cell| self.region.contains(cell)));
            inside
                .map(|(ends, cost)| (ends.map(Into::into), cost))
                .collect()
        });
        self.replace_links(costs, of_scene);
    }

    pub(super) fn link_lists(&self) -> LinkLists {
        LinkLists([self.links.costs.clone(), self.links.of_scene.clone()])
    }

    /// This records no edit, because the patch that has the lists also has the edits.
    pub(super) fn store_link_lists(&mut self, LinkLists([costs, of_scene]): LinkLists) {
        if self.links.costs != costs || self.links.of_scene != of_scene {
            self.links = Links {
                costs,
                of_scene,
                version: NEXT_VERSION.fetch_add(1, Ordering::Relaxed),
            };
        }
    }

    fn replace_links(&mut self, costs: LinkCosts, of_scene: LinkCosts) {
        if self.links.costs != costs || self.links.of_scene != of_scene {
            (self.links.costs, self.links.of_scene) = (costs, of_scene);
            self.note_link(self.region.origin());
        }
    }

    /// Returns whether any step may lead to a cell that is not a neighbour in the grid.
    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        self.links.version != 0 || self.has_seams()
    }

    pub(crate) fn links_version(&self) -> u64 {
        self.links.version
    }

    fn note_link(&mut self, cell: IVec2) {
        self.links.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
        self.history.record(cell);
    }
}

fn listed(costs: &LinkCosts) -> impl Iterator<Item = (IVec2, IVec2, f32)> {
    (costs.iter()).map(|(&[from, to], &cost)| (from.into(), to.into(), cost))
}
