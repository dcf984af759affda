//! Grows streets inward from the ring road.
//!
//! A street starts on an existing road, and is removed again if it cannot end in an allowed way.
//! The network is therefore always connected, and has only the kinds of junction that the settings
//! allow.

use glam::IVec2;

use super::TownSettings;
use crate::generation::Side;
use crate::generation::random::SeededRandom;
use crate::generation::raster::Network;

const STREET_STREAM: u64 = 1;
/// The chance of a bend at each tile where one fits, at a straightness of 0.
const MAX_BEND_CHANCE: f32 = 0.8;
/// The fraction of streets that try to be a dead end, if those are allowed.
const DEAD_END_CHANCE: f32 = 0.3;

struct StreetPlanner<'a> {
    settings: &'a TownSettings,
    random: SeededRandom,
    roads: Network,
    /// The block size, reduced if it would leave a small town with no street.
    gap: i32,
    /// The road tiles from which no branch has been tried yet.
    untried: Vec<IVec2>,
    /// The steps of the street that is being laid.
    street: Vec<(IVec2, Side)>,
    has_street: bool,
}

pub(super) fn lay(settings: &TownSettings) -> Network {
    let widest_gap = (settings.size.max_element() - 3) / 2;
    let mut planner = StreetPlanner {
        settings,
        random: SeededRandom::new(settings.seed, STREET_STREAM),
        roads: Network::new(settings.size, 0),
        gap: settings.block_size.min(widest_gap).max(1),
        untried: Vec::new(),
        street: Vec::new(),
        has_street: false,
    };
    planner.lay_ring();
    // The fourth power keeps blocks varied until straightness is close to 1.
    let squared = settings.straightness * settings.straightness;
    let skipped = planner.branch_out(squared * squared);
    // An even lattice cannot be completed without crossroads, so a second pass fills the holes with
    // streets that are off the lattice.
    if !settings.crossroads {
        planner.untried = skipped;
        planner.branch_out(0.0);
    }
    planner.roads
}

impl StreetPlanner<'_> {
    fn lay_ring(&mut self) {
        let mut tile = IVec2::ZERO;
        for side in [Side::East, Side::South, Side::West, Side::North] {
            while self.roads.contains(tile + side.offset()) {
                self.roads.link(tile, side);
                self.untried.push(tile);
                tile += side.offset();
            }
        }
    }

    fn can_branch(&self, tile: IVec2, side: Side) -> bool {
        self.roads.get(tile + side.offset()) == Some(0) && self.takes_another_arm(tile)
    }

    fn takes_another_arm(&self, tile: IVec2) -> bool {
        self.settings.crossroads || self.roads[tile].count_ones() < 3
    }

    /// Tries to branch from every road tile, including new ones. A branch that is off the even
    /// lattice is skipped with a chance of `regularity`, and those tiles are returned.
    fn branch_out(&mut self, regularity: f32) -> Vec<IVec2> {
        let density = self.settings.density;
        let mut skipped = Vec::new();
        while let Some(tile) = self.random.take(&mut self.untried) {
            for side in Side::ALL {
                if !self.can_branch(tile, side) {
                    continue;
                }
                // The density is squared, because most blocks offer so many places to branch that
                // nearly all would be split otherwise.
                let is_wanted =
                    self.random.chance(density * density) || (density > 0.0 && !self.has_street);
                if !self.is_on_lattice(tile, side) && self.random.chance(regularity) {
                    if skipped.last() != Some(&tile) {
                        skipped.push(tile);
                    }
                } else if is_wanted {
                    self.lay_avenue(tile, side);
                }
            }
        }
        skipped
    }

    /// Returns whether a street from `tile` lies on one of the lines that divide the town evenly.
    fn is_on_lattice(&self, tile: IVec2, side: Side) -> bool {
        let axis = usize::from(side.offset().x != 0);
        let length = self.settings.size[axis] - 1;
        let blocks = (length / (self.gap + 1)).max(1);
        let line = (tile[axis] * blocks + length - 1) / length;
        line * length / blocks == tile[axis]
    }

    /// Lays a street and, if crossroads are allowed, may continue it across the roads that it
    /// meets.
    fn lay_avenue(&mut self, mut tile: IVec2, mut side: Side) {
        while let Some(end) = self.lay_street(tile, side) {
            (tile, side) = end;
            let crosses = self.settings.crossroads && self.can_branch(tile, side);
            if !crosses || !self.random.chance(self.settings.straightness) {
                return;
            }
        }
    }

    /// Lays one street. If it ends on a road, this returns the junction and the street's direction
    /// there.
    fn lay_street(&mut self, mut tile: IVec2, mut side: Side) -> Option<(IVec2, Side)> {
        let is_dead_end = self.settings.dead_ends && self.random.chance(DEAD_END_CHANCE);
        let dead_end_length = is_dead_end.then(|| self.random.between(1, self.gap + 1) as usize);
        let bend_chance = (1.0 - self.settings.straightness) * MAX_BEND_CHANCE;
        let mut since_bend = 0;
        loop {
            let next = tile + side.offset();
            let meets_road = self.roads[next] != 0;
            let fits = if meets_road {
                self.takes_another_arm(next)
            } else {
                self.is_clear(next, side.turned(1)) && self.is_clear(next, side.turned(3))
            };
            if !fits {
                self.remove_street();
                return None;
            }
            self.roads.link(tile, side);
            self.street.push((tile, side));
            tile = next;
            since_bend += 1;
            let stops = dead_end_length == Some(self.street.len()) && self.is_clear(tile, side);
            if meets_road || stops {
                self.keep_street();
                return meets_road.then_some((tile, side));
            }
            if since_bend > self.gap && self.is_clear(tile, side) && self.random.chance(bend_chance)
            {
                side = side.turned(if self.random.chance(0.5) { 1 } else { 3 });
                since_bend = 0;
            }
        }
    }

    /// Returns whether a whole block fits on that side of `tile`.
    fn is_clear(&self, tile: IVec2, side: Side) -> bool {
        (1..=self.gap).all(|distance| self.roads.get(tile + side.offset() * distance) == Some(0))
    }

    fn keep_street(&mut self) {
        self.has_street = true;
        let new_tiles = self.street.drain(..).skip(1).map(|(tile, _)| tile);
        self.untried.extend(new_tiles);
    }

    fn remove_street(&mut self) {
        for (tile, side) in self.street.drain(..) {
            self.roads.unlink(tile, side);
        }
    }
}
