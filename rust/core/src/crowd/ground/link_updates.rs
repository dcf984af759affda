//! Keeps the links of a wall map up to date with its grid.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::ledges::LedgeSearch;
use super::links::{Link, Links};
use super::neighbours::AROUND;
use super::wall_map::WallMap;
use crate::bits::mix;
use crate::crowd::geometry::bounds::Bounds;
use crate::grid::{Grid, Region, block};

impl Links {
    /// Catches up with the `changed` cells of the map. `map` must have been derived from `grid` for
    /// a body on `layers`.
    pub fn update(&mut self, map: &WallMap, grid: &Grid, layers: u32, changed: Region) {
        for link in std::mem::take(&mut self.of_grid) {
            self.remove(map, &link);
        }
        self.has_shortcuts = false;
        for (from, to, cost) in grid.links() {
            let [starts, ends] = [from, to].map(|cell| cells_at_end(map, grid, layers, cell));
            let (Some(&to), cost) = (ends.first(), cost * map.split as f32) else {
                continue;
            };
            for from in starts.into_iter().filter(|&from| from != to) {
                let link = Link {
                    from,
                    to,
                    found_at: None,
                    cost,
                    ledge: None,
                };
                self.has_shortcuts |= cost < (map.on_map(from) - map.on_map(to)).as_vec2().length();
                self.of_grid.push(link);
                self.add(map, link);
            }
        }
        if let Some(reach) = self.reach.filter(|_| !changed.is_empty()) {
            self.update_ledges(map, &LedgeSearch::new(map, grid, layers, reach), changed);
        }
    }

    fn update_ledges(&mut self, map: &WallMap, search: &LedgeSearch, changed: Region) {
        // An edit moves the edges of the floors around it, and the heights between the cells.
        let margin = (2.0 * map.radius_in_cells()) as i32 + 4 * map.split;
        let (whole, longest) = (map.grid.map_region(), search.longest());
        let changed = Region::rectangle(changed.origin() * map.split, changed.size() * map.split);
        let changed = changed.grown_within(margin, whole);
        let bounds = Bounds::between(
            changed.origin().as_vec2(),
            (changed.origin() + changed.size()).as_vec2(),
        );
        let looks_at_change = |cell: IVec2| {
            let crosses = |step: &IVec2| {
                let (entered, left) =
                    bounds.clip(cell.as_vec2() + 0.5, step.as_vec2(), longest as f32);
                entered <= left
            };
            changed.contains(cell) || AROUND.iter().any(crosses)
        };
        for sheet in 0..map.grid.sheets().count() {
            let area = changed.grown_within(longest, map.grid.sheet_on_map(sheet));
            let shift = map.grid.sheets().shift(sheet) - map.to_grid();
            for on_map in area.cells() {
                let (cell, index) = (on_map + shift, map.index(on_map + shift));
                let is_edge = map.walls[index] != 0 && !map.grid.solids()[index];
                if (is_edge || self.has_end_at(index)) && looks_at_change(on_map) {
                    let old = self
                        .at(cell)
                        .iter()
                        .filter(|link| link.found_at == Some(cell));
                    for link in SmallVec::<[Link; 8]>::from_iter(old.copied()) {
                        self.remove(map, &link);
                    }
                    search.visit_links(cell, |link| self.add(map, link));
                }
            }
        }
    }

    fn add(&mut self, map: &WallMap, link: Link) {
        self.hash = self.hash.wrapping_add(hash_of(&link));
        self.is_end.resize(map.walls.len().div_ceil(64), 0);
        for end in [link.from, link.to] {
            let (list, index) = (self.by_end.entry(end).or_default(), map.index(end));
            list.insert(list.partition_point(|other| other.key() < link.key()), link);
            self.is_end[index / 64] |= 1 << (index % 64);
        }
    }

    fn remove(&mut self, map: &WallMap, link: &Link) {
        self.hash = self.hash.wrapping_sub(hash_of(link));
        for end in [link.from, link.to] {
            let (list, index) = (self.by_end.entry(end).or_default(), map.index(end));
            if let Some(at) = list.iter().position(|other| other == link) {
                list.remove(at);
            }
            if list.is_empty() {
                self.by_end.remove(&end);
                self.is_end[index / 64] &= !(1 << (index % 64));
            }
        }
    }
}

impl WallMap {
    /// Adds to `areas` all the [areas](Self::area_at) from which links lead to one of them.
    pub fn add_linked_areas(&self, areas: &mut FxHashSet<u32>) {
        let area_of =
            |cell: IVec2| self.area_at(self.to_world.transform_point2(cell.as_vec2() + 0.5));
        let links = self.links.by_end.values().flatten();
        let steps =
            FxHashSet::from_iter(links.filter_map(|link| area_of(link.from).zip(area_of(link.to))));
        let mut known = 0;
        while std::mem::replace(&mut known, areas.len()) < areas.len() {
            for &(from, to) in &steps {
                if areas.contains(&to) {
                    areas.insert(from);
                }
            }
        }
    }
}

/// Returns a hash that is the same on every platform.
fn hash_of(link: &Link) -> u64 {
    let [from, to] = [link.from, link.to].map(bytemuck::cast::<IVec2, u64>);
    let cost = link.cost + link.ledge.map_or(0.0, |ledge| ledge.effort);
    mix(mix(mix(from) ^ to) ^ u64::from(cost.to_bits()))
}

/// Returns the open cells of `map` that stand for one end of a link of the grid, the most central
/// first. A body that does not fit there uses the nearest cell in which it does.
fn cells_at_end(map: &WallMap, grid: &Grid, layers: u32, end: IVec2) -> SmallVec<[IVec2; 4]> {
    let (first, side) = (end * map.split - map.to_grid(), IVec2::splat(map.split));
    let center = first.as_vec2() + (side.as_vec2() - 1.0) / 2.0 - map.center_shift();
    let is_joined = |cell: IVec2| {
        let offset = (cell.as_vec2() - center) / map.split as f32;
        let steps = (2.0 * offset.abs().max_element()).ceil();
        let between = (0..=steps as u32).map(|step| offset * (step as f32 / steps.max(1.0)));
        between
            .map(|offset: Vec2| end + offset.round().as_ivec2())
            .all(|cell| grid.admits(cell, layers))
    };
    let reach = map.radius_in_cells().ceil() as i32 + map.split;
    let around = block(first - reach, side + 2 * reach)
        .filter(|&cell| map.is_open_cell(cell) && is_joined(cell));
    let mut cells = SmallVec::<[IVec2; 4]>::from_iter(around);
    cells.sort_by(|a, b| {
        a.as_vec2()
            .distance_squared(center)
            .total_cmp(&b.as_vec2().distance_squared(center))
    });
    let own = cells
        .iter()
        .take_while(|&&cell| Region::rectangle(first, side).contains(cell));
    cells.truncate(own.count().max(1));
    cells.into_iter().map(|cell| map.owner_of(cell)).collect()
}
