//! Rasterises triangles row by row to find the floors of each cell.
//!
//! A vertical line through the cell's centre finds the floors and the insides of solids. Any piece
//! of a triangle within the cell can then block a floor, so thin walls are never missed.

use std::ops::Range;

use glam::{IVec2, Vec4};

use super::facet::{Facet, rows_of};
use super::floors::{Floor, Floors};
use super::polygon::within;
use super::rules::WalkLimits;
use super::shape_3d::Triangle;
use crate::grid::{CellHeight, Region};

/// The number of cells that makes starting a thread worthwhile.
const CELLS_FOR_A_THREAD: usize = 1 << 15;

/// The height range of the part of a triangle that is in one cell.
#[derive(Clone, Copy)]
struct Fragment {
    low: f32,
    high: f32,
    is_walkable: bool,
}

#[derive(Default)]
struct CellColumn {
    fragments: Vec<Fragment>,
    /// Each height where the centre line meets a triangle, and whether that triangle faces up.
    crossings: Vec<(f32, bool)>,
}

/// Returns the floors, and for each cell the top of its lowest obstacle. If `ground` is set, cells
/// with nothing to stand on get a floor at that height.
pub fn rasterise(
    triangles: &[Triangle],
    region: Region,
    limits: &WalkLimits,
    ground: Option<f32>,
) -> (Floors, Vec<f32>) {
    let (first, size) = (region.origin(), region.size());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let bands = (size.element_product() as usize / CELLS_FOR_A_THREAD).clamp(1, cores) as i32;
    let read_band = |band: i32| {
        let [from, to] = [band, band + 1].map(|band| first.y + size.y * band / bands);
        rasterise_band(
            triangles,
            first.x..first.x + size.x,
            from..to,
            limits,
            ground,
        )
    };
    std::thread::scope(|scope| {
        let start = |band| std::thread::Builder::new().spawn_scoped(scope, move || read_band(band));
        let others = Vec::from_iter((1..bands).map(|band| (band, start(band))));
        let (mut floors, mut tops) = read_band(0);
        for (band, thread) in others {
            let read = thread.ok().and_then(|thread| thread.join().ok());
            let (more, more_tops) = read.unwrap_or_else(|| read_band(band));
            floors.append(&more);
            tops.extend(more_tops);
        }
        (floors, tops)
    })
}

fn rasterise_band(
    triangles: &[Triangle],
    all_columns: Range<i32>,
    all_rows: Range<i32>,
    limits: &WalkLimits,
    ground: Option<f32>,
) -> (Floors, Vec<f32>) {
    let mut waiting = vec![Vec::new(); all_rows.len()];
    for triangle in triangles {
        if let Some(row) = within(&rows_of(triangle), &all_rows).next() {
            waiting[(row - all_rows.start) as usize].push(triangle);
        }
    }
    let mut floors = Floors {
        size: IVec2::new(all_columns.len() as i32, all_rows.len() as i32),
        list: Vec::with_capacity(all_columns.len() * all_rows.len()),
        starts: vec![0],
    };
    let (mut tops, mut active) = (Vec::new(), Vec::new());
    let mut columns = Vec::from_iter(all_columns.clone().map(|_| CellColumn::default()));
    for (row, starting) in all_rows.zip(waiting) {
        active.extend(starting.into_iter().map(Facet::new));
        active.retain(|facet| {
            rasterise_row(facet, row, &mut columns, &all_columns, limits);
            facet.rows.end > row + 1
        });
        for column in &mut columns {
            ground.inspect(|&height| column.support_at(height, limits));
            tops.push(column.finish(limits, &mut floors.list));
            floors.starts.push(floors.list.len() as u32);
        }
    }
    (floors, tops)
}

#[inline]
fn rasterise_row(
    facet: &Facet,
    row: i32,
    columns: &mut [CellColumn],
    all: &Range<i32>,
    limits: &WalkLimits,
) {
    let (strip, is_walkable) = (facet.in_row(row), limits.is_walkable(facet.normal));
    for x in within(&strip.cells, all) {
        let (low, high) = strip.heights_in(x);
        columns[(x - all.start) as usize].add(
            Fragment {
                low,
                high,
                is_walkable,
            },
            limits,
        );
    }
    let faces_up = facet.normal.y > 0.0;
    for x in within(&facet.centres(row), all) {
        let height = facet
            .heights_at(Vec4::splat(x as f32 + 0.5), Vec4::splat(row as f32 + 0.5))
            .x;
        // Lowering the bottom face makes the top sort first when a solid has no thickness.
        let height = if faces_up {
            height
        } else {
            height - limits.slack
        };
        columns[(x - all.start) as usize]
            .crossings
            .push((height, faces_up));
    }
}

impl CellColumn {
    /// Adds a fragment. Pieces of one surface are merged, so most cells hold a single fragment.
    #[inline]
    fn add(&mut self, new: Fragment, limits: &WalkLimits) {
        match self.fragments.last_mut() {
            Some(last)
                if last.is_walkable == new.is_walkable
                    && last.low.max(new.low) <= last.high.min(new.high) + limits.slack =>
            {
                (last.low, last.high) = (last.low.min(new.low), last.high.max(new.high));
            }
            _ => self.fragments.push(new),
        }
    }

    /// Adds the column's floors to `floors`, clears the column and returns its top.
    #[inline]
    fn finish(&mut self, limits: &WalkLimits, floors: &mut Vec<Floor>) -> f32 {
        let top = match (&self.fragments[..], &self.crossings[..]) {
            (
                &[
                    Fragment {
                        low,
                        high,
                        is_walkable: true,
                    },
                ],
                &[(height, true)],
            ) => {
                floors.push(Floor {
                    height,
                    low: low.min(height),
                    high: high.max(height),
                });
                high
            }
            _ => {
                self.find_floors(limits, floors);
                self.top(limits)
            }
        };
        self.fragments.clear();
        self.crossings.clear();
        top
    }

    /// Adds a floor at `height`, unless the shapes already have one at or below it.
    fn support_at(&mut self, height: f32, limits: &WalkLimits) {
        if !(self.crossings.iter()).any(|&(at, faces_up)| faces_up && at <= height + limits.slack) {
            self.crossings.push((height, true));
            self.fragments.push(Fragment {
                low: height,
                high: height,
                is_walkable: true,
            });
        }
    }

    /// Finds the floors by walking the crossings from the top down. The inside of each solid is
    /// added as a fragment.
    fn find_floors(&mut self, limits: &WalkLimits, floors: &mut Vec<Floor>) {
        self.crossings.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        self.fragments
            .sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let (first, faces) = (floors.len(), self.fragments.len());
        let (mut depth, mut ceiling, mut entered) = (0_u32, f32::INFINITY, 0.0);
        for &(height, faces_up) in &self.crossings {
            if faces_up && depth == 0 {
                entered = height;
                if ceiling - height >= limits.headroom {
                    floors.extend(floor_at(height, &self.fragments[..faces], limits));
                }
            } else if !faces_up && depth == 1 {
                self.fragments.push(Fragment {
                    low: height,
                    high: entered,
                    is_walkable: false,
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
                is_walkable: false,
            });
        }
        floors[first..].reverse();
    }

    /// Returns the bottom of the lowest gap that has enough headroom.
    fn top(&mut self, limits: &WalkLimits) -> f32 {
        self.fragments
            .sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let mut top = self
            .fragments
            .first()
            .map_or(CellHeight::ABYSS, |lowest| lowest.high);
        for fragment in &self.fragments {
            if fragment.low - top < limits.headroom {
                top = top.max(fragment.high);
            }
        }
        top
    }
}

/// Returns the floor at `height`, or `None` if the ground is too steep or something blocks it.
/// `fragments` must be sorted from low to high.
#[inline]
fn floor_at(height: f32, fragments: &[Fragment], limits: &WalkLimits) -> Option<Floor> {
    let reach = limits.rise_to_corner;
    let walkable = || {
        (fragments.iter()).filter(|part| {
            part.is_walkable && part.low <= height + reach && part.high >= height - reach
        })
    };
    walkable()
        .find(|part| part.low <= height + limits.step && part.high >= height - limits.step)?;
    let (mut low, mut high) = (height, height);
    for part in walkable() {
        if part.low <= high + limits.step {
            high = high.max(part.high);
        }
    }
    for part in walkable().rev() {
        if part.high >= low - limits.step {
            low = low.min(part.low);
        }
    }
    let is_in_the_way =
        |part: &Fragment| part.high > high + limits.step && part.low < height + limits.headroom;
    (!fragments.iter().any(is_in_the_way)).then_some(Floor { height, low, high })
}
