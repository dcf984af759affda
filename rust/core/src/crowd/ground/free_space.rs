//! Works out where the centre of a round body can be, on a grid that has outlines.
//!
//! A cell is open if the centre fits anywhere in it, and two open cells connect through a *gate* if
//! the centre can cross the side between them. A flow field therefore leads through every gap that
//! is wider than the body, even one that is narrower than a cell.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use crate::bits::mix;
use crate::grid::{Footing, Grid, Segment, View, ViewCell, block, sliding_max, take_connected};

/// Each side of a cell is divided into this many steps, with a sample at both ends of each.
pub const STEPS: usize = 16;
pub const WHOLE_SIDE: u32 = (1 << (STEPS + 1)) - 1;
/// A cell lists the barriers that a body could touch from this many cells outside it.
pub const MARGIN: f32 = 0.25;
/// A view is derived in squares with this many cells of the grid along each side.
const TILE_SIDE: i32 = 8;
const CENTRE: Vec2 = Vec2::splat(0.5);
const HALF_DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// Describes a cell of a view that is near a barrier. Coordinates are in the view's cells, from the
/// cell's first corner.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeSpace {
    /// The samples where the centre can be on each side, as bits, in the order west, east, north, south.
    pub sides: [u32; 4],
    /// A point where the centre can be, if there is one.
    pub inner_point: Vec2,
    pub barriers: SmallVec<[Segment; 2]>,
}

impl FreeSpace {
    /// Of the places that are cut off from each other, a cell keeps the one that most paths lead
    /// through. `is_floor` tells which points are outside the walls.
    fn find(
        mut barriers: SmallVec<[Segment; 2]>,
        radius: f32,
        is_floor: impl Fn(Vec2) -> bool,
    ) -> Self {
        // With this distance, the line between two free samples is free as well.
        let distance = Vec2::new(radius * STEPS as f32, 0.5).length();
        let mut rows = [WHOLE_SIDE; STEPS + 1];
        for barrier in &barriers {
            (barrier.map(|end| end * STEPS as f32)).clear_samples(distance, &mut rows);
        }
        let describe = |rows: [u32; STEPS + 1]| {
            let column = |x: usize| rows.iter().rfold(0, |bits, row| bits << 1 | (row >> x & 1));
            let sides = [column(0), column(STEPS), rows[0], rows[STEPS]];
            let runs: u32 = sides
                .iter()
                .map(|side| (side & !(side << 1)).count_ones())
                .sum();
            let corners: u32 = [rows[0], rows[STEPS]]
                .iter()
                .map(|row| (row & 1) + (row >> STEPS))
                .sum();
            let samples: u32 = rows.iter().map(|row| row.count_ones()).sum();
            let used_rows = rows
                .iter()
                .rfold(0, |bits, &row| bits << 1 | u32::from(row != 0));
            let y = middle_bit(used_rows);
            let point = Vec2::new(middle_bit(rows[y as usize]) as f32, y as f32) / STEPS as f32;
            (runs > 0 && is_floor(point)).then(|| {
                (
                    (
                        (runs - corners).max(1),
                        is_in_passage(&barriers, point, radius),
                        samples,
                    ),
                    sides,
                    point,
                )
            })
        };
        let places = std::iter::from_fn(|| take_connected(&mut rows)).filter_map(describe);
        let Some((_, sides, inner_point)) = places.max_by_key(|&(rank, ..)| rank) else {
            return Self {
                sides: [0; 4],
                inner_point: CENTRE,
                barriers,
            };
        };
        remove_hidden(&mut barriers, inner_point);
        Self {
            sides,
            inner_point,
            barriers,
        }
    }

    pub fn is_open(&self) -> bool {
        self.sides != [0; 4]
    }

    /// Returns the fraction of `line` at which it first crosses a barrier.
    #[inline]
    pub fn first_crossing(&self, line: Segment) -> Option<f32> {
        self.barriers
            .iter()
            .filter_map(|barrier| barrier.crossing(line))
            .reduce(f32::min)
    }

    /// Returns whether no barrier lies between `point` and the place where the centre can be.
    #[inline]
    pub fn reaches(&self, point: Vec2) -> bool {
        self.first_crossing(Segment::new(point, self.inner_point))
            .is_none()
    }

    #[inline(always)]
    pub fn is_clear(&self, point: Vec2, radius: f32) -> bool {
        !self
            .barriers
            .iter()
            .any(|barrier| barrier.is_within(radius, point))
    }

    pub fn hash(&self) -> u64 {
        let [one, other]: [u64; 2] = bytemuck::cast(self.sides);
        mix(mix(one + 1) ^ other)
    }
}

/// Returns the set bit of `bits` that is nearest to the position `wanted`. One must be set.
#[inline]
pub fn nearest_bit(bits: u32, wanted: u32) -> u32 {
    let (up, down) = (
        (bits >> wanted).trailing_zeros(),
        (bits << (31 - wanted)).leading_zeros(),
    );
    if up <= down {
        wanted + up
    } else {
        wanted - down
    }
}

fn middle_bit(bits: u32) -> u32 {
    nearest_bit(bits, (bits.trailing_zeros() + bits.ilog2()) / 2)
}

/// Returns whether a body at `point` would soon meet another barrier if it left the nearest one.
fn is_in_passage(barriers: &[Segment], point: Vec2, radius: f32) -> bool {
    let offsets = barriers.iter().map(|barrier| barrier.offset_to(point));
    let away = offsets
        .min_by_key(|offset| offset.length_squared().to_bits())
        .unwrap_or_default();
    barriers.len() > 1
        && (barriers.iter())
            .any(|barrier| barrier.is_within(radius, point + away.normalize_or_zero() * 0.5))
}

/// Removes the barriers that lie behind one which runs past the whole cell, such as the back of a wall.
fn remove_hidden(barriers: &mut SmallVec<[Segment; 2]>, inner_point: Vec2) {
    let mut index = 0;
    while let Some(&front) = barriers.get(index).filter(|_| barriers.len() > 1) {
        let ((direction, length), reach) =
            (front.along().normalize_and_length(), HALF_DIAGONAL + MARGIN);
        let before = barriers.len();
        if (reach..=length - reach).contains(&direction.dot(CENTRE - front.from)) {
            let normal = direction.perp() * direction.perp_dot(inner_point - front.from).signum();
            let is_in_front = |end: Vec2| normal.dot(end - front.from) > 1e-3;
            barriers.retain(|other| {
                *other == front || is_in_front(other.from) || is_in_front(other.to)
            });
        }
        index = if barriers.len() < before {
            0
        } else {
            index + 1
        };
    }
}

/// Derives the view of a round body from a grid that has outlines.
#[derive(Clone, Copy)]
pub struct RoundView<'a> {
    grid: &'a Grid,
    view: View,
    /// The radius in the cells of the grid.
    radius: f32,
}

impl<'a> RoundView<'a> {
    /// Returns `None` unless `view` is that of a round body.
    pub fn new(grid: &'a Grid, view: View) -> Option<Self> {
        Some(Self {
            grid,
            view,
            radius: view.radius?,
        })
    }

    pub fn all_tiles(self) -> impl Iterator<Item = IVec2> {
        block(
            IVec2::ZERO,
            (self.grid.region().size() + TILE_SIDE - 1) / TILE_SIDE,
        )
    }

    /// Returns each tile that depends on one of the `edited` cells, once.
    pub fn tiles_around(self, edited: &[IVec2]) -> Vec<IVec2> {
        let (region, sheets, mut tiles) = (self.grid.region(), self.grid.sheets(), Vec::new());
        // A cell's barriers depend on its neighbours, and their footing depends on theirs.
        let reach = self.reach() + 2;
        for (&cell, sheet) in edited
            .iter()
            .flat_map(|cell| (0..sheets.count()).map(move |sheet| (cell, sheet)))
        {
            let (rows, on_map) = (sheets.rows(sheet), sheets.on_map(cell));
            if on_map.y + reach >= rows.start && on_map.y - reach < rows.end {
                let at = on_map + sheets.shift(sheet) - region.origin();
                let [first, last] = [at - reach, at + reach]
                    .map(|at| at.clamp(IVec2::ZERO, region.size() - 1) / TILE_SIDE);
                tiles.extend(block(first, last - first + 1));
            }
        }
        tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
        tiles.dedup();
        tiles
    }

    /// Calls `visit` with each cell of the view that `tile` owns, and with the copies of those cells.
    #[inline]
    pub fn visit_tile(
        self,
        tile: IVec2,
        mut visit: impl FnMut(IVec2, ViewCell, Option<FreeSpace>),
    ) {
        let (grid, split, access) = (self.grid, self.view.split, self.view.access(self.grid));
        let corner = grid.region().origin() + tile * TILE_SIDE;
        let size =
            (grid.region().origin() + grid.region().size() - corner).min(IVec2::splat(TILE_SIDE));
        let first = corner - self.reach();
        let barriers = access.barriers(first, size + 2 * self.reach());
        let costs = self.highest_costs(corner);
        let (radius, mut near) = (self.radius * split as f32, SmallVec::<[Segment; 8]>::new());
        for cell in block(corner, size).filter(|&cell| grid.owner_of(cell) == cell) {
            let (footing, copies) = (access.footing(cell), grid.copies_of(cell));
            let owner = grid.owner_at(grid.index(cell).unwrap_or_default());
            let cost = match footing {
                Footing::Partial(_) => costs(cell - corner).max(grid.cost(cell)),
                _ => costs(cell - corner),
            };
            near.clear();
            if !matches!(footing, Footing::None) {
                let own = barriers
                    .iter()
                    .map(|barrier| barrier.map(|end| end - (cell - first).as_vec2()));
                near.extend(own.filter(|barrier| {
                    barrier.is_within(self.radius + MARGIN + HALF_DIAGONAL, CENTRE)
                }));
            }
            for part in block(IVec2::ZERO, IVec2::splat(split)) {
                let is_floor = |point: Vec2| match footing {
                    Footing::None => false,
                    Footing::Partial(outline) => {
                        outline.covers((part.as_vec2() + point) / split as f32)
                    }
                    Footing::Whole => true,
                };
                let own = near
                    .iter()
                    .map(|barrier| barrier.map(|end| end * split as f32 - part.as_vec2()));
                let own =
                    SmallVec::from_iter(own.filter(|barrier| {
                        barrier.is_within(radius + MARGIN + HALF_DIAGONAL, CENTRE)
                    }));
                let space = (!own.is_empty()).then(|| FreeSpace::find(own, radius, is_floor));
                let is_open = space
                    .as_ref()
                    .map_or_else(|| is_floor(CENTRE), FreeSpace::is_open);
                let result = ViewCell {
                    cost: if is_open { cost } else { f32::INFINITY },
                    owner,
                };
                copies
                    .iter()
                    .for_each(|&copy| visit(copy * split + part, result, space.clone()));
                visit(cell * split + part, result, space);
            }
        }
    }

    /// Returns how many cells of the grid away a barrier can matter.
    fn reach(self) -> i32 {
        (self.radius + MARGIN + HALF_DIAGONAL - 0.5).ceil() as i32
    }

    /// Returns a function that gives the highest cost under a body, for each cell of a tile.
    fn highest_costs(self, corner: IVec2) -> impl Fn(IVec2) -> f32 {
        let (access, reach) = (self.view.access(self.grid), (self.radius + 0.5) as i32);
        let (side, mut costs) = (TILE_SIDE + 2 * reach, Vec::new());
        if !self.grid.is_uniform() || access.breaks_walls {
            costs.extend(
                block(corner - reach, IVec2::splat(side))
                    .map(|cell| access.cost(cell).unwrap_or(0.0)),
            );
            sliding_max(&mut costs, 2 * reach as usize + 1, 1);
            sliding_max(&mut costs, 2 * reach as usize + 1, side as usize);
        }
        move |at| {
            costs
                .get((at.y * side + at.x) as usize)
                .copied()
                .unwrap_or(1.0)
        }
    }
}
