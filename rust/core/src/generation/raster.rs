//! A value for every place of a rectangle, and the network of openings that is built on it.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use glam::IVec2;

use super::Side;
use crate::grid::block;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Raster<T> {
    size: IVec2,
    values: Vec<T>,
}

impl<T: Copy> Raster<T> {
    pub fn new(size: IVec2, value: T) -> Self {
        let values = vec![value; size.element_product() as usize];
        Self { size, values }
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    pub fn contains(&self, place: IVec2) -> bool {
        place.as_uvec2().cmplt(self.size.as_uvec2()).all()
    }

    pub fn is_on_edge(&self, place: IVec2) -> bool {
        place.min_element() == 0 || (self.size - place).min_element() == 1
    }

    pub fn get(&self, place: IVec2) -> Option<T> {
        self.contains(place).then(|| self[place])
    }

    /// Every place, row by row.
    pub fn places(&self) -> impl Iterator<Item = IVec2> + use<T> {
        block(IVec2::ZERO, self.size)
    }
}

impl<T> Index<IVec2> for Raster<T> {
    type Output = T;

    fn index(&self, place: IVec2) -> &T {
        &self.values[(place.y * self.size.x + place.x) as usize]
    }
}

impl<T> IndexMut<IVec2> for Raster<T> {
    fn index_mut(&mut self, place: IVec2) -> &mut T {
        &mut self.values[(place.y * self.size.x + place.x) as usize]
    }
}

/// The open sides of every place. Openings are made in pairs, so each one meets another.
pub(crate) type Network = Raster<u8>;

impl Network {
    pub fn link(&mut self, place: IVec2, side: Side) {
        self[place] |= side.bit();
        self[place + side.offset()] |= side.opposite().bit();
    }

    pub fn unlink(&mut self, place: IVec2, side: Side) {
        self[place] &= !side.bit();
        self[place + side.offset()] &= !side.opposite().bit();
    }

    /// Every place that `start` connects to, nearest first, with the side that leads back.
    pub fn spread(&self, start: IVec2) -> impl Iterator<Item = (IVec2, Option<Side>)> {
        let mut seen = Raster::new(self.size, false);
        seen[start] = true;
        let mut queue = VecDeque::from([(start, None)]);
        std::iter::from_fn(move || {
            let (place, back) = queue.pop_front()?;
            for side in Side::among(self[place]) {
                let next = place + side.offset();
                if !std::mem::replace(&mut seen[next], true) {
                    queue.push_back((next, Some(side.opposite())));
                }
            }
            Some((place, back))
        })
    }
}
