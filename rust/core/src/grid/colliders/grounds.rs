//! Gives the walls of a sheet the height of the nearest floor, in case a script opens them.

use glam::IVec2;

use super::floors::SIDES;

/// The cells are counted from (0, 0). Reuse it for each sheet.
pub struct Grounds {
    size: IVec2,
    heights: Vec<Option<f32>>,
    /// The cells that have a height, by their distance from the floors.
    reached: Vec<IVec2>,
}

impl Grounds {
    pub fn new(size: IVec2) -> Self {
        Self {
            size,
            heights: vec![None; size.element_product() as usize],
            reached: Vec::new(),
        }
    }

    /// Starts again from `floors`, which are cells in ascending order with their heights, and goes
    /// `reach` cells beyond them. Of two floors in one cell, the first counts.
    pub fn spread(&mut self, floors: &[(usize, f32)], reach: u32) {
        let (size, heights) = (self.size, &mut self.heights);
        let index = |at: IVec2| (at.y * size.x + at.x) as usize;
        self.reached
            .drain(..)
            .for_each(|at| heights[index(at)] = None);
        for &(cell, height) in floors {
            if heights[cell].is_none() {
                heights[cell] = Some(height);
                self.reached
                    .push(IVec2::new(cell as i32 % size.x, cell as i32 / size.x));
            }
        }
        let mut ring = 0..self.reached.len();
        for _ in 0..reach {
            for number in ring.clone() {
                let at = self.reached[number];
                for next in SIDES.map(|side| at + side) {
                    if next.as_uvec2().cmplt(size.as_uvec2()).all()
                        && heights[index(next)].is_none()
                    {
                        heights[index(next)] = heights[index(at)];
                        self.reached.push(next);
                    }
                }
            }
            ring = ring.end..self.reached.len();
            if ring.is_empty() {
                break;
            }
        }
    }

    /// Returns zero for a cell that was not reached.
    #[inline]
    pub fn at(&self, at: IVec2) -> f32 {
        self.heights[(at.y * self.size.x + at.x) as usize].unwrap_or_default()
    }

    pub fn reached(&self) -> impl Iterator<Item = IVec2> {
        self.reached.iter().copied()
    }
}
