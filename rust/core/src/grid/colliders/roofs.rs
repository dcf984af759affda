//! Finds roofs, which are floors that stand above the ground around them and cannot be reached from
//! it. Removes the floors that nobody can use, such as the tops of walls and the insides of meshes.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::floors::{ALL_SIDES, Floors, Islands, PreviousGrid, SIDES};
use super::rules::WalkLimits;

/// The distance in cells within which to look for lower ground. The cells between may be walls.
const FARTHEST_DROP: i32 = 3;
/// A roof has a drop along at least this fraction of its perimeter. A terrace drops on only one
/// side, so it has less.
const MIN_DROP_FRACTION: f32 = 0.4;
/// A covered island is kept if it has at least this fraction of all floors. It is then the inside of
/// a hall, and not of a solid object.
const MIN_HALL_FRACTION: f32 = 0.4;
/// The size that is assumed for an island that continues beyond the part being read.
const UNREAD_ISLAND_SIZE: u64 = 1 << 32;

#[derive(Clone, Default)]
struct Island {
    /// The length of the perimeter, in cell sides.
    perimeter: u64,
    drops: u64,
    /// The total number of cells in the islands that this one drops to.
    cells_below: u64,
    is_ground: bool,
    is_cut: bool,
    /// Whether a floor has others on all four sides, so that the island is more than a thin strip.
    is_roomy: bool,
    /// Whether a floor is not covered by a mesh, or was in use before a partial read.
    is_open: bool,
}

pub struct Roofs {
    /// Whether each island is a roof, or `None` if it was removed.
    pub is_roof: Vec<Option<bool>>,
    /// The cell and the height of each floor that was removed from the inside of a mesh.
    pub insides: Vec<(usize, f32)>,
}

pub fn find_roofs(
    floors: &mut Floors,
    islands: Islands,
    limits: &WalkLimits,
    previous: Option<PreviousGrid>,
) -> Roofs {
    let Islands {
        of_floor: island_of,
        mut sizes,
        exits,
    } = islands;
    let mut islands = vec![Island::default(); sizes.len()];
    let mut drops_to = FxHashSet::default();
    for cell in floors.cells() {
        for floor in floors.of(cell) {
            let (own, height) = (island_of[floor] as usize, floors.list[floor].height);
            let island = &mut islands[own];
            island.is_ground |= (height - limits.floor_height).abs() <= limits.step;
            island.is_open |= !floors.list[floor].is_covered;
            if exits[floor] == ALL_SIDES {
                island.is_roomy = true;
                continue;
            }
            let at = floors.position(cell);
            if let Some(previous) = previous.filter(|previous| previous.is_cut_at(at)) {
                island.is_cut = true;
                if let (_, Some(owner)) = previous.sheets_of(at, &floors.list[floor], limits) {
                    (island.is_open, island.is_roomy) = (true, true);
                    if owner == 0 {
                        sizes[own] = UNREAD_ISLAND_SIZE;
                    }
                }
            }
            for (number, side) in SIDES.into_iter().enumerate() {
                if exits[floor] >> number & 1 == 0 {
                    island.perimeter += 1;
                    let below = floor_below(floors, height, at, side)
                        .map(|below| island_of[below] as usize);
                    if let Some(other) = below.filter(|&other| other != own) {
                        island.drops += 1;
                        drops_to.insert((own, other));
                    }
                }
            }
        }
    }
    for (own, other) in drops_to {
        islands[own].cells_below += sizes[other];
    }
    let is_roof = |(island, &size): (&Island, &u64)| {
        if island.is_cut {
            return size < UNREAD_ISLAND_SIZE;
        }
        // The tops of a maze's walls may be larger than its passages, but they are thin.
        let is_minor = size <= 2 * island.cells_below || size <= island.perimeter;
        !island.is_ground
            && is_minor
            && island.drops as f32 >= MIN_DROP_FRACTION * island.perimeter as f32
    };
    let roofs = Vec::from_iter(islands.iter().zip(&sizes).map(is_roof));
    let hall = if previous.is_some() {
        f32::INFINITY
    } else {
        MIN_HALL_FRACTION * floors.list.len() as f32
    };
    for (floor, &island) in floors.list.iter_mut().zip(&island_of) {
        floor.is_roof = roofs[island as usize];
    }
    let is_inside = |own: usize| !islands[own].is_open && (sizes[own] as f32) < hall;
    let mut insides = Vec::new();
    for cell in floors.cells() {
        let own = floors
            .of(cell)
            .filter(|&floor| is_inside(island_of[floor] as usize));
        insides.extend(own.map(|floor| (cell, floors.list[floor].height)));
    }
    let is_kept = |own: usize| !is_inside(own) && (islands[own].is_roomy || !roofs[own]);
    let is_roof = Vec::from_iter((0..islands.len()).map(|own| is_kept(own).then_some(roofs[own])));
    floors.retain(|_, floor| is_roof[island_of[floor] as usize].is_some());
    Roofs { is_roof, insides }
}

/// Finds the nearest cell towards `side` that has floors, and returns its highest floor below
/// `height`.
fn floor_below(floors: &Floors, height: f32, at: IVec2, side: IVec2) -> Option<usize> {
    let cells = (1..=FARTHEST_DROP).filter_map(|cells| floors.cell_at(at + side * cells));
    let nearest = cells
        .map(|cell| floors.of(cell))
        .find(|own| !own.is_empty())?;
    nearest
        .rev()
        .find(|&floor| floors.list[floor].height < height)
}
