//! Rasterises triangles row by row to find the floors of each cell.
//!
//! A vertical line through the cell's centre finds the floors and the insides of solids. Any piece
//! of a triangle within the cell can then block a floor, so thin walls are never missed.

use std::ops::Range;

use glam::{IVec2, Vec4};

use super::facet::{Facet, rows_of};
use super::floors::{Floor, Floors};
use super::partial_floors::{Candidate, MeasuredFace};
use super::parts::PartialFloor;
use super::polygon::within;
use super::rules::WalkLimits;
use super::shape_3d::{Face, Surface};
use super::solids::Solids;
use crate::grid::{Region, Span};
use crate::parallel;

/// The number of cells that makes starting a thread worthwhile.
const CELLS_FOR_A_THREAD: usize = 1 << 15;

/// What rasterising finds in the cells.
pub struct Raster {
    pub floors: Floors,
    /// These are sorted row by row.
    pub partial_floors: Vec<PartialFloor>,
    pub solids: Solids,
}

/// A point where the line through a cell's centre meets a triangle.
#[derive(Clone, Copy)]
struct Crossing {
    height: f32,
    faces_up: bool,
    surface: Surface,
}

/// The height range of the part of a triangle that is in one cell.
#[derive(Clone, Copy)]
struct Fragment {
    low: f32,
    high: f32,
    is_walkable: bool,
}

#[derive(Default)]
struct CellColumn<'a> {
    faces: Vec<MeasuredFace<'a>>,
    /// The height of the ground that is assumed here, if any.
    support: Option<f32>,
    fragments: Vec<Fragment>,
    crossings: Vec<Crossing>,
}

/// If `ground` is set, cells with nothing to stand on get a floor at that height.
pub fn rasterise(
    faces: &[Face],
    region: Region,
    limits: &WalkLimits,
    ground: Option<f32>,
) -> Raster {
    let (top, size) = (region.origin().y, region.size());
    let threads = size.element_product() as usize / CELLS_FOR_A_THREAD;
    let bands = parallel::map_ranges(size.y as usize, threads, |rows| {
        rasterise_band(
            faces,
            region,
            top + rows.start as i32..top + rows.end as i32,
            limits,
            ground,
        )
    });
    let join = |mut all: Raster, more: Raster| {
        all.floors.append(&more.floors);
        all.partial_floors.extend(more.partial_floors);
        all.solids.append(&more.solids);
        all
    };
    bands
        .into_iter()
        .reduce(join)
        .expect("there is always a first band")
}

fn rasterise_band(
    faces: &[Face],
    region: Region,
    all_rows: Range<i32>,
    limits: &WalkLimits,
    ground: Option<f32>,
) -> Raster {
    let (first, mut partial_floors) = (region.origin(), Vec::new());
    let all_columns = first.x..first.x + region.size().x;
    let mut waiting = vec![Vec::new(); all_rows.len()];
    for face in faces {
        if let Some(row) = within(&rows_of(&face.corners), &all_rows).next() {
            waiting[(row - all_rows.start) as usize].push(face);
        }
    }
    let mut floors = Floors {
        size: IVec2::new(all_columns.len() as i32, all_rows.len() as i32),
        list: Vec::with_capacity(all_columns.len() * all_rows.len()),
        starts: vec![0],
    };
    let mut solids = Solids {
        list: Vec::with_capacity(floors.list.capacity()),
        ranges: Vec::with_capacity(floors.list.capacity()),
    };
    let mut active = Vec::new();
    let mut columns = Vec::from_iter(all_columns.clone().map(|_| CellColumn::default()));
    for (row, starting) in all_rows.zip(waiting) {
        active.extend(starting.into_iter().map(|face| {
            let facet = Facet::new(&face.corners);
            (MeasuredFace::new(face, &facet, limits), facet)
        }));
        active.retain(|(face, facet)| {
            rasterise_row(facet, *face, row, &mut columns, &all_columns, limits);
            facet.rows.end > row + 1
        });
        for (column, x) in columns.iter_mut().zip(first.x..) {
            ground.inspect(|&height| column.support_at(height, limits));
            let start = solids.list.len() as u32;
            let trace =
                |candidate: Candidate| partial_floors.extend(candidate.trace(first, limits));
            column.finish(
                IVec2::new(x, row),
                limits,
                &mut floors.list,
                &mut solids.list,
                trace,
            );
            solids.ranges.push([start, solids.list.len() as u32]);
            floors.starts.push(floors.list.len() as u32);
        }
    }
    Raster {
        floors,
        partial_floors,
        solids,
    }
}

#[inline]
fn rasterise_row<'a>(
    facet: &Facet,
    face: MeasuredFace<'a>,
    row: i32,
    columns: &mut [CellColumn<'a>],
    all: &Range<i32>,
    limits: &WalkLimits,
) {
    let (strip, surface, is_walkable) = (facet.in_row(row), face.face.surface, face.is_floor);
    for x in within(&strip.cells, all) {
        let ((low, high), column) = (strip.heights_in(x), &mut columns[(x - all.start) as usize]);
        column.faces.push(face);
        column.add(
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
        columns[(x - all.start) as usize].crossings.push(Crossing {
            height,
            faces_up,
            surface,
        });
    }
}

impl CellColumn<'_> {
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

    /// Adds the column's floors and solids to the lists, calls `trace` with each surface that may be a
    /// partial floor, and clears the column.
    #[inline]
    fn finish(
        &mut self,
        cell: IVec2,
        limits: &WalkLimits,
        floors: &mut Vec<Floor>,
        solids: &mut Vec<Span>,
        trace: impl FnMut(Candidate),
    ) {
        match (&self.fragments[..], &self.crossings[..]) {
            (
                [ground],
                &[
                    Crossing {
                        height,
                        faces_up: true,
                        ..
                    },
                ],
            ) if ground.is_walkable => {
                floors.push(Floor::new(
                    height,
                    ground.low.min(height),
                    ground.high.max(height),
                ));
                solids.push(Span::new(f32::MIN, ground.high));
            }
            _ => {
                let (first, faces) = (floors.len(), self.fragments.len());
                self.find_floors(limits, floors);
                self.find_candidates(cell, faces, &floors[first..], limits, trace);
                self.merge_into(solids, limits);
            }
        }
        self.fragments.clear();
        self.crossings.clear();
        self.faces.clear();
        self.support = None;
    }

    /// Adds a floor at `height`, unless the shapes already have one at or below it.
    fn support_at(&mut self, height: f32, limits: &WalkLimits) {
        if !(self.crossings.iter()).any(|own| own.faces_up && own.height <= height + limits.slack) {
            self.support = Some(height);
            self.crossings.push(Crossing {
                height,
                faces_up: true,
                surface: Surface::Solid,
            });
            self.fragments.push(Fragment {
                low: height,
                high: height,
                is_walkable: true,
            });
        }
    }

    /// Finds the floors by walking the crossings from the top down. The inside of each solid is
    /// added as a fragment, and so is the inside of a mesh where it has no floor.
    fn find_floors(&mut self, limits: &WalkLimits, floors: &mut Vec<Floor>) {
        self.crossings
            .sort_unstable_by(|a, b| b.height.total_cmp(&a.height));
        self.fragments
            .sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let (first, faces) = (floors.len(), self.fragments.len());
        // These count the solids and the meshes that the line is inside of.
        let (mut solids, mut meshes, mut ceiling) = (0_u32, 0_u32, f32::INFINITY);
        for &Crossing {
            height,
            faces_up,
            surface,
        } in &self.crossings
        {
            let is_top = solids == 0 && (faces_up || surface == Surface::TwoSided);
            let has_room = is_top && ceiling - height >= limits.headroom;
            let floor = has_room
                .then(|| floor_at(height, &self.fragments[..faces], limits))
                .flatten();
            floors.extend(floor.map(|floor| Floor {
                is_covered: meshes > 0,
                ..floor
            }));
            if solids > 0 || (meshes > 0 && !has_room) {
                self.fragments.push(Fragment {
                    low: height,
                    high: ceiling,
                    is_walkable: false,
                });
            }
            let depth = if surface == Surface::Solid {
                &mut solids
            } else {
                &mut meshes
            };
            *depth = if faces_up {
                *depth + 1
            } else {
                depth.saturating_sub(1)
            };
            ceiling = height;
        }
        if solids + meshes > 0 {
            self.fragments.push(Fragment {
                low: f32::MIN,
                high: ceiling,
                is_walkable: false,
            });
        }
        floors[first..].reverse();
    }

    /// Calls `visit` with each run of walkable fragments that holds none of `floors`. The first `faces`
    /// fragments are those of faces, and the others are the insides of solids.
    fn find_candidates(
        &self,
        cell: IVec2,
        faces: usize,
        floors: &[Floor],
        limits: &WalkLimits,
        mut visit: impl FnMut(Candidate),
    ) {
        let (faces, insides) = self.fragments.split_at(faces);
        let mut walkable = faces.iter().filter(|part| part.is_walkable).peekable();
        while let Some(&Fragment { low, mut high, .. }) = walkable.next() {
            let mut last_low = low;
            while let Some(next) = walkable.next_if(|next| next.low <= high + limits.step) {
                (high, last_low) = (high.max(next.high), next.low);
            }
            let holds = |height: f32| (low - limits.step..=high + limits.step).contains(&height);
            if floors.iter().any(|floor| holds(floor.height))
                || high - low > 2.0 * limits.rise_to_corner
            {
                continue;
            }
            let heights = || self.crossings.iter().map(|crossing| crossing.height);
            // A level floor often lies on the tops of walls, which are a little lower.
            let is_level = high - last_low <= limits.slack && high - low <= limits.step;
            let usual = if is_level { high } else { low.midpoint(high) };
            // The lowest or the highest point of a slope may be a level floor beside a flight.
            let inset = if is_level { 0.0 } else { 2.0 * limits.slack };
            let height = heights()
                .find(|height| (low + inset..=high - inset).contains(height))
                .unwrap_or(usual);
            let floor = Floor::new(height, low, high);
            let room = floor.room_for_body(limits);
            let is_in_the_way = |bottom: f32, top: f32| top > room.0 && bottom < room.1;
            visit(Candidate {
                faces: &self.faces,
                cell,
                floor,
                is_assumed: self.support.is_some_and(holds),
                is_centre_blocked: heights().any(|height| is_in_the_way(height, height))
                    || insides
                        .iter()
                        .any(|part| is_in_the_way(part.low, part.high)),
            });
        }
    }

    fn merge_into(&mut self, solids: &mut Vec<Span>, limits: &WalkLimits) {
        self.fragments
            .sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let first = solids.len();
        for part in &self.fragments {
            match solids[first..].last_mut() {
                Some(last) if part.low <= last.high + 2.0 * limits.slack => {
                    last.high = last.high.max(part.high)
                }
                _ => solids.push(Span::new(part.low, part.high)),
            }
        }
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
    let floor = Floor::new(height, low, high);
    let (bottom, top) = floor.room_for_body(limits);
    let is_in_the_way = |part: &Fragment| part.high > bottom && part.low < top;
    (!fragments.iter().any(is_in_the_way)).then_some(floor)
}
