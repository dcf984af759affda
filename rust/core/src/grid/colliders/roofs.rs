//! Drops roofs, and the tops of walls and crates: floors that stand out of others with no way up.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::floors::{ALL_SIDES, Earlier, Floors, Islands, SIDES};
use super::rules::WalkLimits;

/// How many cells away the ground may begin. Those between hold the walls.
const FARTHEST_DROP: i32 = 3;
/// A roof has a drop on at least this share of its rim. A terrace, with one on one side, has less.
const LEAST_DROP_SHARE: f32 = 0.4;
/// Stands for the unseen size of what goes on beyond the part that is read.
const UNSEEN_CELLS: u64 = 1 << 32;

#[derive(Clone, Default)]
struct Island {
    /// In sides of cells.
    rim: u64,
    drops: u64,
    /// The cells of the islands that it drops to.
    overlooked: u64,
    is_ground: bool,
    is_cut: bool,
}

pub fn drop_roofs(floors: &mut Floors, limits: &WalkLimits, earlier: Option<Earlier>) {
    let Islands {
        of_floor: island_of,
        mut sizes,
        exits,
    } = floors.islands(limits, |_| true);
    let mut islands = vec![Island::default(); sizes.len()];
    let mut overlooks = FxHashSet::default();
    for cell in floors.cells() {
        for floor in floors.of(cell) {
            let (own, height) = (island_of[floor] as usize, floors.list[floor].height);
            let island = &mut islands[own];
            island.is_ground |= (height - limits.floor_height).abs() <= limits.step;
            if exits[floor] == ALL_SIDES {
                continue;
            }
            let at = floors.position(cell);
            if let Some(earlier) = earlier.filter(|earlier| earlier.is_cut_at(at)) {
                island.is_cut = true;
                if earlier.took(at, &floors.list[floor], limits) {
                    sizes[own] = UNSEEN_CELLS;
                }
            }
            for (number, side) in SIDES.into_iter().enumerate() {
                if exits[floor] >> number & 1 == 0 {
                    island.rim += 1;
                    let below = floor_below(floors, height, at, side)
                        .map(|below| island_of[below] as usize);
                    if let Some(other) = below.filter(|&other| other != own) {
                        island.drops += 1;
                        overlooks.insert((own, other));
                    }
                }
            }
        }
    }
    for (own, other) in overlooks {
        islands[own].overlooked += sizes[other];
    }
    let is_roof = |(island, &size): (&Island, &u64)| {
        if island.is_cut {
            return size < UNSEEN_CELLS;
        }
        // The tops of a maze's walls may be larger than its passages, but they are thin.
        let is_minor = size <= 2 * island.overlooked || size <= island.rim;
        !island.is_ground && is_minor && island.drops as f32 >= LEAST_DROP_SHARE * island.rim as f32
    };
    let roofs = Vec::from_iter(islands.iter().zip(&sizes).map(is_roof));
    floors.retain(|_, floor| !roofs[island_of[floor] as usize]);
}

/// The highest floor under `height` in the nearest cell to one `side` that has any.
fn floor_below(floors: &Floors, height: f32, at: IVec2, side: IVec2) -> Option<usize> {
    let cells = (1..=FARTHEST_DROP).filter_map(|cells| floors.cell_at(at + side * cells));
    let nearest = cells
        .map(|cell| floors.of(cell))
        .find(|own| !own.is_empty())?;
    nearest
        .rev()
        .find(|&floor| floors.list[floor].height < height)
}
