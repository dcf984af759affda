//! Finds the agents that have been placed since the latest sort, which the bins do not know.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::overflow::Overflow;

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Square {
    /// The latest arrival, as an index into `arrivals`.
    latest: u32,
    count: u32,
}

/// A chain of places for each square of a lattice.
#[derive(Default)]
pub struct Newcomers {
    /// The width of the first arrival.
    side: f32,
    squares: FxHashMap<IVec2, Square>,
    /// A place, and the arrival before it in its square.
    arrivals: Vec<(u32, u32)>,
    bounds: Option<Bounds>,
    largest: f32,
    pub overflow: Overflow,
}

impl Newcomers {
    pub fn add(&mut self, place: usize, position: Vec2, radius: f32) {
        if self.arrivals.is_empty() {
            self.side = 2.0 * radius;
        }
        let empty = Square {
            latest: END,
            count: 0,
        };
        let square = self.squares.entry(self.square(position)).or_insert(empty);
        self.arrivals.push((place as u32, square.latest));
        square.latest = self.arrivals.len() as u32 - 1;
        square.count += 1;
        self.largest = self.largest.max(radius);
        self.bounds = Some(self.bounds().union(Bounds::at(position)));
    }

    /// Round their centres.
    pub fn bounds(&self) -> Bounds {
        self.bounds.unwrap_or(Bounds::EMPTY)
    }

    /// How many layers deep agents of `radius` would lie, were the newcomers at `position` such.
    pub fn depth(&self, position: Vec2, radius: f32) -> f32 {
        let count = self
            .squares
            .get(&self.square(position))
            .map_or(0, |square| square.count);
        let share = (2.0 * radius / self.side).min(1.0);
        count as f32 * share * share
    }

    /// Calls `visit` with the place of every newcomer that touches `area`, among others.
    pub fn visit(&self, area: Bounds, mut visit: impl FnMut(usize)) {
        let area = area.grown(self.largest).intersection(self.bounds());
        if area.is_empty() {
            return;
        }
        let (first, last) = (self.square(area.min), self.square(area.max));
        if (last.as_i64vec2() - first.as_i64vec2() + 1).element_product()
            >= self.arrivals.len() as i64
        {
            return self
                .arrivals
                .iter()
                .for_each(|&(place, _)| visit(place as usize));
        }
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let mut next = self
                    .squares
                    .get(&IVec2::new(x, y))
                    .map_or(END, |square| square.latest);
                while let Some(&(place, earlier)) = self.arrivals.get(next as usize) {
                    visit(place as usize);
                    next = earlier;
                }
            }
        }
    }

    fn square(&self, position: Vec2) -> IVec2 {
        (position / self.side).floor().as_ivec2()
    }
}
