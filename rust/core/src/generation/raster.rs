//! A 2D array, and a network of connections that is stored in one.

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

    pub fn contains(&self, position: IVec2) -> bool {
        position.as_uvec2().cmplt(self.size.as_uvec2()).all()
    }

    pub fn is_on_edge(&self, position: IVec2) -> bool {
        position.min_element() == 0 || (self.size - position).min_element() == 1
    }

    pub fn get(&self, position: IVec2) -> Option<T> {
        self.contains(position).then(|| self[position])
    }

    /// Returns every position, row by row.
    pub fn positions(&self) -> impl Iterator<Item = IVec2> + use<T> {
        block(IVec2::ZERO, self.size)
    }
}

impl<T> Index<IVec2> for Raster<T> {
    type Output = T;

    fn index(&self, position: IVec2) -> &T {
        &self.values[(position.y * self.size.x + position.x) as usize]
    }
}

impl<T> IndexMut<IVec2> for Raster<T> {
    fn index_mut(&mut self, position: IVec2) -> &mut T {
        &mut self.values[(position.y * self.size.x + position.x) as usize]
    }
}

/// Stores the open sides of every position as [`Side::bit`] flags. Connections are always made on
/// both sides.
pub(crate) type Network = Raster<u8>;

impl Network {
    pub fn link(&mut self, position: IVec2, side: Side) {
        self[position] |= side.bit();
        self[position + side.offset()] |= side.opposite().bit();
    }

    pub fn unlink(&mut self, position: IVec2, side: Side) {
        self[position] &= !side.bit();
        self[position + side.offset()] &= !side.opposite().bit();
    }

    /// Visits every position that connects to `start`, nearest first. Each comes with the side that
    /// leads back towards `start`.
    pub fn breadth_first(&self, start: IVec2) -> impl Iterator<Item = (IVec2, Option<Side>)> {
        let mut seen = Raster::new(self.size, false);
        seen[start] = true;
        let mut queue = VecDeque::from([(start, None)]);
        std::iter::from_fn(move || {
            let (position, back) = queue.pop_front()?;
            for side in Side::among(self[position]) {
                let next = position + side.offset();
                if !std::mem::replace(&mut seen[next], true) {
                    queue.push_back((next, Some(side.opposite())));
                }
            }
            Some((position, back))
        })
    }
}
