//! Finds room for agents that are spawned onto a heap.
//!
//! Pushing alone takes very long to spread thousands from one point, and by a wall it never does.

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

/// The steps of a hexagonal lattice, along its two axes.
const STEPS: [IVec2; 6] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];
const SECOND_AXIS: Vec2 = Vec2::new(0.5, 0.866_025_4);

/// Walks outward from a heap over a hexagonal lattice, nearest points first, never through a wall.
#[derive(Clone, Serialize, Deserialize)]
struct Spill {
    origin: Vec2,
    spacing: f32,
    #[serde(serialize_with = "sorted_keys::set")]
    seen: FxHashSet<[i32; 2]>,
    next: BinaryHeap<Reverse<(i64, [i32; 2])>>,
}

/// The searches so far. Each goes on where it stopped, so that a spawn costs the same however
/// large the heap has grown.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Overflow {
    searches: Vec<Spill>,
    /// Which search has passed each square as wide as an agent.
    #[serde(serialize_with = "sorted_keys::map")]
    passed_by: FxHashMap<u64, usize>,
}

impl Overflow {
    /// The nearest point to `heap` that can be walked to and `is_free`, if there is one.
    pub fn find_room(
        &mut self,
        heap: Vec2,
        radius: f32,
        walls: Option<&WallMap>,
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Vec2> {
        let square = |point: Vec2| bytemuck::cast((point / (2.0 * radius)).floor().as_ivec2());
        let index = *self
            .passed_by
            .entry(square(heap))
            .or_insert(self.searches.len());
        if index == self.searches.len() {
            self.searches.push(Spill {
                origin: heap,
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
        let is_spill = |spill: &Spill| {
            is_in_reach(spill.origin)
                && (MIN_RADIUS..=3.0 * MAX_RADIUS).contains(&spill.spacing)
                && spill.next.iter().all(is_near)
        };
        self.searches.iter().all(is_spill)
            && (self.passed_by.values()).all(|&index| index < self.searches.len())
    }
}

impl Spill {
    fn advance(&mut self, walls: Option<&WallMap>) -> Option<Vec2> {
        let Reverse((_, node)) = self.next.pop()?;
        let node = IVec2::from(node);
        let point = self.point(node);
        for neighbour in STEPS.map(|step| node + step) {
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
