//! Rasterises triangles, row by row, into the floors of each cell.
//!
//! The line through a cell's centre finds floors and the insides of solids. Every piece of a
//! triangle within the cell may then be in the way, so no wall is too thin.

use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::floors::{Floor, Floors};
use super::polygon::{cells_along, centres_in, clip, share_of, within};
use super::rules::Gait;
use super::shape_3d::{Triangle, normal};
use crate::grid::{CellHeight, Region};

/// The part of a triangle that is in one cell.
#[derive(Clone, Copy)]
struct Fragment {
    low: f32,
    high: f32,
    is_gentle: bool,
}

#[derive(Default)]
struct Column {
    fragments: Vec<Fragment>,
    /// Where the centre line meets a triangle, and whether that faces up.
    crossings: Vec<(f32, bool)>,
}

/// Returns the floors, and for each cell the top of what stands lowest in it. `ground` is the
/// height of a floor for the cells that have nothing to stand on.
pub fn rasterise(
    triangles: &[Triangle],
    region: Region,
    gait: &Gait,
    ground: Option<f32>,
) -> (Floors, Vec<f32>) {
    let (first, size) = (region.origin(), region.size());
    let (all_columns, all_rows) = (first.x..first.x + size.x, first.y..first.y + size.y);
    let mut waiting = vec![Vec::new(); all_rows.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner.z);
        let rows = cells_along(a.min(b).min(c), a.max(b).max(c), -normal(triangle).z);
        if let Some(row) = within(&rows, &all_rows).next() {
            waiting[(row - first.y) as usize].push((triangle, rows));
        }
    }
    let mut floors = Floors {
        size,
        list: Vec::new(),
        starts: vec![0],
    };
    let (mut tops, mut active) = (Vec::new(), Vec::new());
    let mut columns = Vec::from_iter(all_columns.clone().map(|_| Column::default()));
    for (row, arrivals) in all_rows.zip(waiting) {
        active.extend(arrivals);
        for (triangle, rows) in &active {
            draw(triangle, (row, rows), (&mut columns, &all_columns), gait);
        }
        active.retain(|(_, rows)| rows.end > row + 1);
        for column in &mut columns {
            ground.inspect(|&height| column.support_at(height, gait));
            column.find_floors(gait, &mut floors.list);
            floors.starts.push(floors.list.len() as u32);
            tops.push(column.top(gait));
            column.fragments.clear();
            column.crossings.clear();
        }
    }
    (floors, tops)
}

#[inline]
fn draw(
    triangle: &Triangle,
    (row, rows): (i32, &Range<i32>),
    (columns, all): (&mut [Column], &Range<i32>),
    gait: &Gait,
) {
    let (normal, mut strip) = (normal(triangle), SmallVec::<[Vec3; 8]>::new());
    clip::<2>(triangle, share_of(row, rows), |corner| strip.push(corner));
    let (left, right) = (strip.iter()).fold((f32::MAX, f32::MIN), |(left, right), at| {
        (left.min(at.x), right.max(at.x))
    });
    let (touched, is_gentle) = (cells_along(left, right, -normal.x), gait.is_gentle(normal));
    let [a, b, c] = triangle.map(|corner| corner.y);
    let (lowest, highest) = (a.min(b).min(c), a.max(b).max(c));
    for x in within(&touched, all) {
        let (mut low, mut high) = (highest, lowest);
        if lowest < highest {
            clip::<0>(&strip, share_of(x, &touched), |at| {
                (low, high) = (low.min(at.y), high.max(at.y))
            });
        }
        columns[(x - all.start) as usize].fragments.push(Fragment {
            low,
            high,
            is_gentle,
        });
    }
    for x in centres_in(&triangle.map(Vec3::xz), row).flat_map(|run| within(&run, all)) {
        let offset = glam::Vec2::new(x as f32, row as f32) + 0.5 - triangle[0].xz();
        // `max` also stands in for the NaN of a sliver that is all but upright.
        let height = (a - offset.dot(normal.xz()) / normal.y)
            .max(lowest)
            .min(highest);
        // Where a solid has no thickness, its top is to come before its bottom.
        let height = if normal.y > 0.0 {
            height
        } else {
            height - gait.slack
        };
        columns[(x - all.start) as usize]
            .crossings
            .push((height, normal.y > 0.0));
    }
}

impl Column {
    /// Adds a floor at `height`, unless the shapes have one there or below.
    fn support_at(&mut self, height: f32, gait: &Gait) {
        if !(self.crossings.iter()).any(|&(at, faces_up)| faces_up && at <= height + gait.slack) {
            self.crossings.push((height, true));
            self.fragments.push(Fragment {
                low: height,
                high: height,
                is_gentle: true,
            });
        }
    }

    /// From the sky down. The insides of solids become fragments.
    fn find_floors(&mut self, gait: &Gait, floors: &mut Vec<Floor>) {
        self.crossings.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        self.fragments
            .sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let (first, faces) = (floors.len(), self.fragments.len());
        let (mut depth, mut ceiling, mut entered) = (0_u32, f32::INFINITY, 0.0);
        for &(height, faces_up) in &self.crossings {
            if faces_up && depth == 0 {
                entered = height;
                if ceiling - height >= gait.headroom {
                    floors.extend(floor_at(height, &self.fragments[..faces], gait));
                }
            } else if !faces_up && depth == 1 {
                self.fragments.push(Fragment {
                    low: height,
                    high: entered,
                    is_gentle: false,
                });
            }
            (depth, ceiling) = match faces_up {
                true => (depth + 1, ceiling),
                false => (depth.saturating_sub(1), height),
            };
        }
        if depth > 0 {
            self.fragments.push(Fragment {
                low: f32::MIN,
                high: entered,
                is_gentle: false,
            });
        }
        floors[first..].reverse();
    }

    /// Where the first gap begins that a body fits in.
    fn top(&mut self, gait: &Gait) -> f32 {
        self.fragments
            .sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let mut top = self
            .fragments
            .first()
            .map_or(CellHeight::ABYSS, |lowest| lowest.high);
        for fragment in &self.fragments {
            if fragment.low - top < gait.headroom {
                top = top.max(fragment.high);
            }
        }
        top
    }
}

/// `fragments` are in rising order. `None` if the ground there is steep, or something is in the way.
#[inline]
fn floor_at(height: f32, fragments: &[Fragment], gait: &Gait) -> Option<Floor> {
    let reach = gait.rise_over(std::f32::consts::FRAC_1_SQRT_2);
    let gentle = || {
        (fragments.iter()).filter(|part| {
            part.is_gentle && part.low <= height + reach && part.high >= height - reach
        })
    };
    gentle().find(|part| part.low <= height + gait.step && part.high >= height - gait.step)?;
    let (mut low, mut high) = (height, height);
    for part in gentle() {
        if part.low <= high + gait.step {
            high = high.max(part.high);
        }
    }
    for part in gentle().rev() {
        if part.high >= low - gait.step {
            low = low.min(part.low);
        }
    }
    let is_in_the_way =
        |part: &Fragment| part.high > high + gait.step && part.low < height + gait.headroom;
    (!fragments.iter().any(is_in_the_way)).then_some(Floor { height, low, high })
}
