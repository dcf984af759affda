//! The bodies that were added since the latest sort, and so are not in the bins.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::crowd::geometry::bounds::Bounds;

const END: u32 = u32::MAX;
const KEPT_CAPACITY: usize = 2048;

/// A spatial hash with a linked list of places for each square.
#[derive(Default)]
pub struct UnsortedBodies {
    /// The side of a square, which is the diameter of the first body added.
    side: f32,
    /// The index in `links` of the latest body added to each square.
    squares: FxHashMap<IVec2, u32>,
    /// Each link holds a place and the index of the previous link in the same square.
    links: Vec<(u32, u32)>,
    bounds: Option<Bounds>,
    largest: f32,
}

impl UnsortedBodies {
    pub fn reserve(&mut self, count: usize) {
        self.squares.reserve(count);
        self.links.reserve(count);
    }

    pub fn add(&mut self, place: usize, position: Vec2, radius: f32) {
        if self.links.is_empty() {
            self.side = 2.0 * radius;
        }
        let earlier = (self.squares).insert(self.square(position), self.links.len() as u32);
        self.links.push((place as u32, earlier.unwrap_or(END)));
        self.largest = self.largest.max(radius);
        self.bounds = Some(self.bounds().union(Bounds::at(position)));
    }

    /// Removes all bodies. A few arrive in every step of a large crowd, so a little memory is kept.
    pub fn clear(&mut self) {
        self.squares.clear();
        self.squares.shrink_to(KEPT_CAPACITY);
        self.links.clear();
        self.links.shrink_to(KEPT_CAPACITY);
        (self.bounds, self.largest) = (None, 0.0);
    }

    pub fn largest_radius(&self) -> f32 {
        self.largest
    }

    /// Returns the bounds of the bodies' centres.
    pub fn bounds(&self) -> Bounds {
        self.bounds.unwrap_or(Bounds::EMPTY)
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Returns the index of each body in its list.
    #[inline]
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|&(index, _)| index as usize)
    }

    /// Calls `visit` with the place of every body that touches `area`, and possibly with others.
    pub fn visit(&self, area: Bounds, mut visit: impl FnMut(usize)) {
        if self.links.is_empty() {
            return;
        }
        let area = area.grown(self.largest).intersection(self.bounds());
        if area.is_empty() {
            return;
        }
        let (first, last) = (self.square(area.min), self.square(area.max));
        if (last.as_dvec2() - first.as_dvec2() + 1.0).element_product() >= self.len() as f64 {
            return self.indices().for_each(visit);
        }
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let mut next = *self.squares.get(&IVec2::new(x, y)).unwrap_or(&END);
                while let Some(&(place, earlier)) = self.links.get(next as usize) {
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
