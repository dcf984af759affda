//! Lists the links of a wall map, which are those of the grid and those over its ledges.

use glam::IVec2;
use rustc_hash::FxHashMap;

/// How high and how low a body gets. Lengths are in world units.
#[derive(Clone, Copy, PartialEq)]
pub struct Reach {
    pub climb: f32,
    /// At zero, the body climbs down whatever it can climb up.
    pub drop: f32,
    pub pile: f32,
    /// The height that each layer of bodies adds to a pile.
    pub layer: f32,
    /// The height of the lowest opening that the body gets through.
    pub room: f32,
    pub flies: bool,
    /// The grid's heights are multiplied by this.
    pub scale: f32,
}

/// What lies between the two ends of a link. Heights are in world units, above the grid's plane.
#[derive(Clone, Copy, PartialEq)]
pub struct Ledge {
    /// The height that the feet must reach, and the lowest ceiling above it.
    pub top: f32,
    pub ceiling: f32,
    /// The cells from the start of the link to the face of the ledge.
    pub approach: f32,
    /// The time that going up and down takes, as a distance to walk.
    pub effort: f32,
    /// The height of the pile that is needed. It is zero if one body gets up alone.
    pub pile: f32,
    pub climbs_down: bool,
}

/// A step in one direction between two open cells of a wall map, in its padded layout.
#[derive(Clone, Copy, PartialEq)]
pub struct Link {
    pub from: IVec2,
    pub to: IVec2,
    /// The end from which the search found a ledge. It is `None` for a link of the grid.
    pub found_at: Option<IVec2>,
    /// The cost in cells, without the effort of a ledge.
    pub cost: f32,
    pub ledge: Option<Ledge>,
}

impl Link {
    /// Returns the whole cost. A link costs a little even if it is free, so that no path has a loop.
    pub fn cost_in_cells(&self, cell_size: f32) -> f32 {
        self.cost.max(0.5) + self.ledge.map_or(0.0, |ledge| ledge.effort / cell_size)
    }

    /// The lists are sorted by this, so that they do not depend on the order of the edits.
    pub(super) fn key(&self) -> impl Ord + use<> {
        let cells = [self.from, self.to, self.found_at.unwrap_or_default()];
        (
            cells.map(|cell| cell.to_array()),
            self.cost.to_bits(),
            self.ledge.map(|ledge| ledge.effort.to_bits()),
        )
    }
}

#[derive(Clone, Default)]
pub struct Links {
    /// The map has no ledges without this.
    pub reach: Option<Reach>,
    /// This has a bit for each cell at which a link starts or ends. It may be shorter than the map.
    pub(super) is_end: Vec<u64>,
    pub(super) by_end: FxHashMap<IVec2, Vec<Link>>,
    pub(super) of_grid: Vec<Link>,
    /// Some link costs less than the straight line between its ends.
    pub has_shortcuts: bool,
    /// This is zero if there are no links.
    pub hash: u64,
}

impl Links {
    pub fn new(reach: Option<Reach>) -> Self {
        Self {
            reach,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_end.is_empty()
    }

    /// Returns whether a link starts or ends in the cell with `index`.
    #[inline(always)]
    pub fn has_end_at(&self, index: usize) -> bool {
        (self.is_end.get(index / 64)).is_some_and(|bits| bits >> (index % 64) & 1 == 1)
    }

    pub fn starting_at(&self, cell: IVec2) -> impl Iterator<Item = &Link> {
        self.at(cell).iter().filter(move |link| link.from == cell)
    }

    pub fn ending_at(&self, cell: IVec2) -> impl Iterator<Item = &Link> {
        self.at(cell).iter().filter(move |link| link.to == cell)
    }

    pub(super) fn at(&self, cell: IVec2) -> &[Link] {
        self.by_end.get(&cell).map_or(&[], Vec::as_slice)
    }
}
