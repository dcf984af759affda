//! Finds room for agents that are spawned onto a heap.
//!
//! Pushing alone takes very long to spread thousands from one point, and by a wall it never does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::contacts::SPACING;
use super::terrain::Terrain;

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
struct Search {
    origin: Vec2,
    spacing: f32,
    seen: FxHashSet<IVec2>,
    next: BinaryHeap<Reverse<(i64, [i32; 2])>>,
}

/// The searches so far. Each goes on where it stopped, so that a spawn costs the same however
/// large the heap has grown.
#[derive(Default)]
pub struct Overflow {
    searches: Vec<Search>,
    /// Which search has passed each square as wide as an agent.
    passed_by: FxHashMap<IVec2, usize>,
}

impl Overflow {
    /// The nearest point to `heap` that can be walked to and `is_free`, if there is one.
    pub fn find_room(
        &mut self,
        heap: Vec2,
        radius: f32,
        terrain: Option<&Terrain>,
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Vec2> {
        let square = |point: Vec2| (point / (2.0 * radius)).floor().as_ivec2();
        let index = *self
            .passed_by
            .entry(square(heap))
            .or_insert(self.searches.len());
        if index == self.searches.len() {
            self.searches.push(Search {
                origin: heap,
                spacing: 2.0 * SPACING * radius,
                seen: FxHashSet::from_iter([IVec2::ZERO]),
                next: BinaryHeap::from([Reverse((0, [0, 0]))]),
            });
        }
        let search = &mut self.searches[index];
        std::iter::from_fn(|| search.advance(terrain)).find(|&point| {
            self.passed_by.entry(square(point)).or_insert(index);
            is_free(point)
        })
    }
}

impl Search {
    fn advance(&mut self, terrain: Option<&Terrain>) -> Option<Vec2> {
        let Reverse((_, node)) = self.next.pop()?;
        let node = IVec2::from(node);
        let point = self.point(node);
        for neighbour in STEPS.map(|step| node + step) {
            let is_walled =
                |terrain: &Terrain| terrain.wall_between(point, self.point(neighbour)).is_some();
            if !self.seen.contains(&neighbour) && !terrain.is_some_and(is_walled) {
                self.seen.insert(neighbour);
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
