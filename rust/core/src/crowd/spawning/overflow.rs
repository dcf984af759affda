//! Finds room for agents that are spawned on top of many others.
//!
//! Pushing alone takes very long to spread thousands of agents from one point, and next to a wall
//! it never does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::crowd::bodies::frame::is_in_reach;
use crate::crowd::bodies::list::SPACING;
use crate::crowd::error::{MAX_RADIUS, MIN_RADIUS};
use crate::crowd::ground::wall_map::WallMap;
use crate::save::sorted_keys;

/// The neighbours of a point on a hexagonal lattice, as steps along its two axes.
const NEIGHBOURS: [IVec2; 6] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];
const SECOND_AXIS: Vec2 = Vec2::new(0.5, 0.866_025_4);

/// A search that goes outward from a stack over a hexagonal lattice. It visits the nearest points
/// first, and never passes through a wall.
#[derive(Clone, Serialize, Deserialize)]
struct Search {
    origin: Vec2,
    spacing: f32,
    #[serde(serialize_with = "sorted_keys::set")]
    seen: FxHashSet<[i32; 2]>,
    /// The points still to visit, each after its squared distance from the origin in lattice steps.
    next: BinaryHeap<Reverse<(i64, [i32; 2])>>,
}

/// The searches so far. Each one continues where it stopped, so a spawn costs the same however many
/// agents are already there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Overflow {
    searches: Vec<Search>,
    /// The index of the search that first passed each square. A square is as wide as an agent.
    #[serde(serialize_with = "sorted_keys::map")]
    passed_by: FxHashMap<u64, usize>,
}

impl Overflow {
    /// Returns the nearest point that can be walked to from `origin` and for which `is_free` is
    /// true.
    pub fn find_room(
        &mut self,
        origin: Vec2,
        radius: f32,
        walls: Option<&WallMap>,
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Vec2> {
        let square = |point: Vec2| bytemuck::cast((point / (2.0 * radius)).floor().as_ivec2());
        let new_index = self.searches.len();
        let index = *self.passed_by.entry(square(origin)).or_insert(new_index);
        if index == new_index {
            self.searches.push(Search {
                origin,
                spacing: 2.0 * SPACING * radius,
                seen: FxHashSet::from_iter([[0, 0]]),
                next: BinaryHeap::from([Reverse((0, [0, 0]))]),
            });
        }
        let search = &mut self.searches[index];
        std::iter::from_fn(|| search.advance(walls)).find(|&point| {
            self.passed_by.entry(square(point)).or_insert(index);
            is_free(point)
        })
    }

    pub fn is_in_range(&self) -> bool {
        let is_near = |Reverse((_, node)): &Reverse<(i64, [i32; 2])>| {
            node.iter().all(|steps| steps.unsigned_abs() < 1 << 24)
        };
        let is_valid = |search: &Search| {
            is_in_reach(search.origin)
                && (MIN_RADIUS..=3.0 * MAX_RADIUS).contains(&search.spacing)
                && search.next.iter().all(is_near)
        };
        self.searches.iter().all(is_valid)
            && (self.passed_by.values()).all(|&index| index < self.searches.len())
    }
}

impl Search {
    fn advance(&mut self, walls: Option<&WallMap>) -> Option<Vec2> {
        let Reverse((_, node)) = self.next.pop()?;
        let node = IVec2::from(node);
        let point = self.point(node);
        for neighbour in NEIGHBOURS.map(|step| node + step) {
            let is_walled =
                |walls: &WallMap| walls.wall_between(point, self.point(neighbour)).is_some();
            if !self.seen.contains(&neighbour.to_array()) && !walls.is_some_and(is_walled) {
                self.seen.insert(neighbour.into());
                let (a, b) = (i64::from(neighbour.x), i64::from(neighbour.y));
                self.next
                    .push(Reverse((a * a + a * b + b * b, neighbour.into())));
            }
        }
        Some(point)
    }

    fn point(&self, node: IVec2) -> Vec2 {
        self.origin + (Vec2::X * node.x as f32 + SECOND_AXIS * node.y as f32) * self.spacing
    }
}
