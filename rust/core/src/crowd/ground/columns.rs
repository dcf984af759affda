//! Finds the free space above a point of the map, for bodies that are not on a floor.
//!
//! Points are in the map's own cells. Heights are in world units, above the grid's plane.

use glam::Vec2;
use smallvec::{SmallVec, smallvec};

use crate::grid::{CellHeight, Grid, Segment, Span};

/// A floor that no span holds is this share of the headroom thick.
const THIN_FLOOR: f32 = 0.02;

/// The free space between two solids. The floor is minus infinity over an abyss, and infinity in a
/// wall that has no top.
#[derive(Clone, Copy)]
pub struct Gap {
    pub floor: f32,
    pub ceiling: f32,
}

#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub grid: &'a Grid,
    /// The grid's heights are multiplied by this.
    pub scale: f32,
    /// A floor that has none of these layers counts as a wall with no top.
    pub layers: u32,
    /// A gap must be at least this high.
    pub room: f32,
}

impl Columns<'_> {
    /// Returns the lowest gap that has room at or above `height`. Whatever is in the cell counts as
    /// filling it from side to side.
    pub fn gap_in_cell(self, point: Vec2, height: f32) -> Gap {
        let mut floor = f32::NEG_INFINITY;
        for [low, high] in self.solids(point) {
            let ceiling = low * self.scale;
            if ceiling >= floor.max(height) + self.room {
                return Gap { floor, ceiling };
            }
            floor = floor.max(high * self.scale);
        }
        Gap {
            floor,
            ceiling: f32::INFINITY,
        }
    }

    /// Works like [`Self::gap_in_cell`], but uses the floor of an outline at `point` unless `line`
    /// crosses one of its edges.
    pub fn gap_along(self, point: Vec2, line: Segment, height: f32) -> Gap {
        let (grid, filled, corner) = (self.grid, self.gap_in_cell(point, height), point.floor());
        if !grid.has_outlines() {
            return filled;
        }
        let on_sheet = |sheet| {
            let index = grid.index_on(sheet, corner.as_ivec2())?;
            let floor = Some(self.floor_at(point, sheet))
                .filter(|floor| floor - self.room / 2.0 <= height)?;
            let Some(outline) = grid.outline_at(index) else {
                return (!grid.solids()[index] && filled.floor <= floor + self.room / 2.0)
                    .then_some(filled);
            };
            let is_inside = outline.covers(point - corner)
                && !outline.is_crossed_by(line.map(|end| end - corner));
            let ceiling = is_inside
                .then(|| self.ceiling_in_outline(point, floor, outline.ceiling * self.scale))?;
            (height < ceiling).then_some(Gap { floor, ceiling })
        };
        let gaps = (0..grid.sheets().count()).filter_map(on_sheet);
        gaps.max_by(|a, b| a.floor.total_cmp(&b.floor))
            .unwrap_or(filled)
    }

    /// What an outline takes for its ceiling may be the top of its wall. A real one goes on in the
    /// cells beside it.
    fn ceiling_in_outline(self, point: Vec2, floor: f32, own: f32) -> f32 {
        let beside = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .map(|step| self.gap_in_cell(point + step, floor));
        let open = beside
            .into_iter()
            .filter(|gap| gap.floor <= floor + self.room);
        open.map(|gap| gap.ceiling)
            .reduce(f32::min)
            .map_or(own, |lowest| lowest.max(own))
    }

    pub fn gap_at(self, point: Vec2, height: f32) -> Gap {
        self.gap_along(point, Segment::new(point, point), height)
    }

    pub fn floor_at(self, point: Vec2, sheet: usize) -> f32 {
        self.grid
            .ground_height(point + self.grid.sheets().shift(sheet).as_vec2())
            * self.scale
    }

    /// Returns the bottom and the top of each solid in the grid's own unit, from the lowest up.
    fn solids(self, point: Vec2) -> SmallVec<[[f32; 2]; 6]> {
        let (grid, cell) = (self.grid, point.floor().as_ivec2());
        let Some(index) = grid
            .index(cell)
            .filter(|_| grid.map_region().contains(cell))
        else {
            // A level of colliders ends in an abyss, and any other ends in a wall.
            return match grid.headroom() > 0.0 {
                true => smallvec![],
                false => smallvec![[f32::NEG_INFINITY, f32::INFINITY]],
            };
        };
        let top_on = |sheet: usize, index: usize| {
            let (own, shift) = (grid.height_at(index), grid.sheets().shift(sheet));
            let is_open = match own.is_floor() {
                true => grid.admits(cell + shift, self.layers),
                false => !grid.solids()[index],
            };
            if is_open {
                grid.ground_height(point + shift.as_vec2())
            } else {
                own.top
            }
        };
        let spans = grid.spans_at(index);
        if spans.is_empty() {
            return smallvec![[f32::NEG_INFINITY, top_on(0, index)]];
        }

        // The spans lack what scripts have built, and what does not block sight.
        let spans = if spans == [Span::NOTHING] { &[] } else { spans };
        let mut solids =
            SmallVec::<[[f32; 2]; 6]>::from_iter(spans.iter().map(|span| [span.low, span.high]));
        let thin = grid.headroom() * THIN_FLOOR;
        for sheet in 0..grid.sheets().count() {
            let is_own = |&index: &usize| grid.owner_at(index).sheet() == Some(sheet);
            let Some(index) = grid.index_on(sheet, cell).filter(is_own) else {
                continue;
            };
            let (ground, mut top) = (grid.height_at(index).ground, top_on(sheet, index));
            if top == CellHeight::UNLIMITED {
                let above = spans.iter().find(|span| span.low > ground + thin);
                top = above.map_or(top, |span| span.low);
            }
            let holds_top = |span: &Span| (span.low - thin..=span.high + thin).contains(&top);
            if let Some(own) = spans.iter().position(|span| span.floor as usize == sheet) {
                solids[own][1] = top;
            } else if top != CellHeight::ABYSS
                && (grid.height_at(index).is_floor() || !spans.iter().any(holds_top))
            {
                solids.push([ground.min(top) - thin, top]);
            }
        }
        solids.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        solids
    }
}
