//! Finds the ledges that a body can climb, drop from or fly over.
//!
//! From each cell at the edge of a floor, a search looks straight out for the next floor. It passes
//! over whatever is in the way, and as low as it can, so a window is found before the roof above it.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::columns::{Columns, Gap};
use super::links::{Ledge, Link, Reach};
use super::neighbours::{AROUND, BESIDE};
use super::wall_map::WallMap;
use crate::bits::set_bits;
use crate::grid::Grid;

/// The far floor may be this many cells of the grid away, plus two widths of the body.
const LONGEST_CLIMB: i32 = 6;
const LONGEST_FLIGHT: i32 = 96;
/// Heights count as equal if they differ by less than this share of [`Reach::room`].
const SAME_HEIGHT: f32 = 0.15;
/// Any body that takes ledges gets over a rim of this share of [`Reach::room`].
const LOWEST_RIM: f32 = 0.3;
/// Climbing a height takes as long as walking this many times as far.
pub const CLIMB_EFFORT: f32 = 2.0;
/// These are the same factor for a drop, a flight and a pile.
const DROP_EFFORT: f32 = 0.5;
const FLIGHT_EFFORT: f32 = 0.3;
const PILE_EFFORT: f32 = 12.0;

/// The way from the edge of one floor to the next floor.
struct Passage {
    end: IVec2,
    /// The height under each cell of the way. The first and the last are those of the two floors.
    floors: SmallVec<[f32; 16]>,
    top: f32,
    ceiling: f32,
    length: f32,
}

pub struct LedgeSearch<'a> {
    map: &'a WallMap,
    columns: Columns<'a>,
    reach: Reach,
    /// The body's radius, in the cells of the map.
    radius: f32,
}

impl<'a> LedgeSearch<'a> {
    /// `map` must have been derived from `grid` for a body on `layers`.
    pub fn new(map: &'a WallMap, grid: &'a Grid, layers: u32, reach: Reach) -> Self {
        let (scale, room) = (reach.scale, reach.room);
        Self {
            map,
            columns: Columns {
                grid,
                scale,
                layers,
                room,
            },
            reach,
            radius: map.radius_in_cells(),
        }
    }

    /// Returns how many cells of the map a link can span along an axis.
    pub fn longest(&self) -> i32 {
        let cells = if self.reach.flies {
            LONGEST_FLIGHT
        } else {
            LONGEST_CLIMB
        };
        cells * self.map.split + (4.0 * self.radius) as i32
    }

    /// Calls `add` with the links in both directions over the ledges beside `cell`.
    pub fn visit_links(&self, cell: IVec2, mut add: impl FnMut(Link)) {
        let (map, index) = (self.map, self.map.index(cell));
        if map.grid.solids()[index] || map.owner_of(cell) != cell {
            return;
        }
        let mut passages: [Option<Passage>; 8] = Default::default();
        set_bits(map.walls[index].into())
            .for_each(|side| passages[side % 8] = self.passage(cell, AROUND[side % 8]));
        for (side, passage) in passages.iter().enumerate() {
            let Some(passage) = passage else { continue };
            // A climber should face the wall, so it takes no slanted way beside a shorter one.
            let is_shorter = |straight: usize| {
                BESIDE[straight].contains(&side)
                    && passages[straight]
                        .as_ref()
                        .is_some_and(|other| other.length < passage.length)
            };
            if !self.reach.flies && (0..4).any(is_shorter) {
                continue;
            }
            let backward = SmallVec::<[f32; 16]>::from_iter(passage.floors.iter().rev().copied());
            for (from, to, floors) in [
                (cell, passage.end, &passage.floors),
                (passage.end, cell, &backward),
            ] {
                if let Some(ledge) = self.ledge(passage, floors) {
                    add(Link {
                        from,
                        to,
                        found_at: Some(cell),
                        cost: passage.length,
                        ledge: Some(ledge),
                    });
                }
            }
        }
    }

    fn passage(&self, cell: IVec2, step: IVec2) -> Option<Passage> {
        let (map, Reach { room, flies, .. }) = (self.map, self.reach);
        let (first, sheet, same) = (map.on_map(cell), map.sheet_of(cell), room * SAME_HEIGHT);
        let inner = map
            .free_space
            .get(map.index(cell))
            .map(|space| space.inner_point);
        let own = self.point(first, inner.unwrap_or(Vec2::splat(0.5)));
        let start = self.columns.floor_at(own, sheet);
        let Gap { floor, mut ceiling } = self.columns.gap_at(own, start + same);
        if floor > start + room / 2.0 {
            return None;
        }
        let highest = self.reach.climb.max(self.reach.drop).max(self.reach.pile) + room;
        let (mut top, mut floors, mut is_walkable) =
            (start, SmallVec::<[f32; 16]>::from_slice(&[start]), true);
        for count in 0..=self.longest() {
            let at = first + step * count;
            if at.min_element() < 1 || at.cmpge(map.map_size() - 1).any() {
                return None;
            }
            let point = self.point(at, Vec2::splat(0.5));
            let gap = self.columns.gap_in_cell(point, top);
            (top, ceiling) = (top.max(gap.floor), ceiling.min(gap.ceiling));
            let is_in_reach = if flies {
                top.is_finite()
            } else {
                gap.floor.is_finite() && top - start <= highest
            };
            let is_ledge = top > start + same;
            if !is_in_reach
                || top + room > ceiling
                || (is_ledge && !self.has_width(point, step, top))
            {
                return None;
            }
            let on_own_sheet = point.floor().as_ivec2() + self.columns.grid.sheets().shift(sheet);
            // A thin wall stands in cells that are open.
            is_walkable &= !self.columns.grid.is_solid(on_own_sheet)
                && gap.floor <= self.columns.floor_at(point, sheet) + same;
            if count == 0 {
                // The wall may begin in the body's own cell.
                floors.extend(is_ledge.then_some(gap.floor));
                continue;
            }
            // A climber steps over a slit, but it does not cross a wider gap in the air.
            let dip = floors
                .iter()
                .rev()
                .take_while(|&&floor| floor < gap.floor - same)
                .count();
            let is_behind_gap = dip as f32 > 2.0 * self.radius
                && floors
                    .iter()
                    .any(|&floor| floor > floors[floors.len() - 1] + same);
            if is_behind_gap && !flies {
                return None;
            }
            floors.push(gap.floor);
            if let Some(end) = self.floor_cell(at, point, gap.floor) {
                let has_ledge = floors
                    .windows(2)
                    .any(|pair| (pair[0] - pair[1]).abs() > same);
                let length = (step * count).as_vec2().length();
                return (has_ledge && !is_walkable).then_some(Passage {
                    end,
                    floors,
                    top,
                    ceiling,
                    length,
                });
            }
        }
        None
    }

    /// Returns whether an opening at `height` is wide enough for the body.
    fn has_width(&self, point: Vec2, step: IVec2, height: f32) -> bool {
        // A cell counts as full wherever a wall reaches into it, which already takes half a cell.
        let cells = self.radius / self.map.split as f32 - 1.0;
        let aside = step.perp().as_vec2().normalize() * cells;
        let is_free =
            |point| self.columns.gap_in_cell(point, height).floor <= height + self.reach.room / 2.0;
        cells < 0.5 || (is_free(point + aside) && is_free(point - aside))
    }

    /// Returns the open cell over `at` whose floor is at `height`.
    fn floor_cell(&self, at: IVec2, point: Vec2, height: f32) -> Option<IVec2> {
        let sheets = self.map.grid.sheets();
        (0..sheets.count()).find_map(|sheet| {
            let index = self.map.grid.index_on(sheet, at + self.map.to_grid())?;
            let is_there = !self.map.grid.solids()[index]
                && self.map.grid.owner_at(index).sheet() == Some(sheet)
                && (self.columns.floor_at(point, sheet) - height).abs()
                    <= self.reach.room * SAME_HEIGHT;
            is_there.then(|| at + sheets.shift(sheet))
        })
    }

    /// Returns the ledge for a body that passes the `floors` in their order, if it can get over.
    fn ledge(&self, passage: &Passage, floors: &[f32]) -> Option<Ledge> {
        let (
            Reach {
                climb,
                drop,
                pile,
                room,
                flies,
                ..
            },
            top,
        ) = (self.reach, passage.top);
        let (up, down, same) = (
            top - floors[0],
            top - floors[floors.len() - 1],
            room * SAME_HEIGHT,
        );
        let needs_pile = !flies && up > (climb + same).max(room * LOWEST_RIM);
        let deepest = if drop > 0.0 { drop } else { climb }.max(pile).max(up);
        if !flies && ((needs_pile && up > pile + same) || down > deepest + same) {
            return None;
        }
        let climbs_down = !flies && down > drop.max(pile).max(room) + same;
        let efforts = match flies {
            true => [FLIGHT_EFFORT; 2],
            false => [
                if needs_pile {
                    PILE_EFFORT
                } else {
                    CLIMB_EFFORT
                },
                if climbs_down {
                    CLIMB_EFFORT
                } else {
                    DROP_EFFORT
                },
            ],
        };
        let face = floors
            .iter()
            .position(|&floor| floor > floors[0] + same)
            .unwrap_or(0);
        Some(Ledge {
            top,
            ceiling: passage.ceiling,
            approach: (face as f32 - 0.5).max(0.0) * passage.length / (floors.len() - 1) as f32,
            effort: up * efforts[0] + down * efforts[1] + room * efforts[0].min(CLIMB_EFFORT),
            pile: if needs_pile { up } else { 0.0 },
            climbs_down,
        })
    }

    /// Converts a point `within` a cell of the first sheet to the cells of the grid.
    fn point(&self, cell: IVec2, within: Vec2) -> Vec2 {
        let map = self.map;
        ((cell + map.to_grid()).as_vec2() + within + map.center_shift()) / map.split as f32
    }
}
