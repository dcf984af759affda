//! The bodies that have been placed since the latest sort, which the bins do not know.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::crowd::geometry::bounds::Bounds;

const END: u32 = u32::MAX;

/// A chain of places for each square of a lattice.
#[derive(Default)]
pub struct Strays {
    /// The width of the first arrival.
    side: f32,
    /// The latest arrival in each, as an index into `arrivals`.
    squares: FxHashMap<IVec2, u32>,
    /// A place, and the arrival before it in its square.
    arrivals: Vec<(u32, u32)>,
    bounds: Option<Bounds>,
    largest: f32,
}

impl Strays {
    pub fn add(&mut self, place: usize, position: Vec2, radius: f32) {
        if self.arrivals.is_empty() {
            self.side = 2.0 * radius;
        }
        let earlier = (self.squares).insert(self.square(position), self.arrivals.len() as u32);
        self.arrivals.push((place as u32, earlier.unwrap_or(END)));
        self.largest = self.largest.max(radius);
        self.bounds = Some(self.bounds().union(Bounds::at(position)));
    }

    /// Round their centres.
    pub fn bounds(&self) -> Bounds {
        self.bounds.unwrap_or(Bounds::EMPTY)
    }

    pub fn len(&self) -> usize {
        self.arrivals.len()
    }

    /// Calls `visit` with the place of every stray that touches `area`, among others.
    pub fn visit(&self, area: Bounds, mut visit: impl FnMut(usize)) {
        if self.arrivals.is_empty() {
            return;
        }
        let area = area.grown(self.largest).intersection(self.bounds());
        if area.is_empty() {
            return;
        }
        let (first, last) = (self.square(area.min), self.square(area.max));
        if (last.as_dvec2() - first.as_dvec2() + 1.0).element_product() >= self.len() as f64 {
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
                    .map_or(END, |&latest| latest);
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
