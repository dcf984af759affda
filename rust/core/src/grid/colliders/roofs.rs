//! Drops roofs, and the tops of walls and crates: floors that stand out of others with no way up.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::floors::{Earlier, Floors, SIDES};
use super::rules::Gait;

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

pub fn drop_roofs(floors: &mut Floors, gait: &Gait, earlier: Option<Earlier>) {
    let (island_of, mut sizes) = floors.islands(gait, |_| true);
    let mut islands = vec![Island::default(); sizes.len()];
    let mut overlooks = FxHashSet::default();
    for cell in floors.cells() {
        let at = floors.position(cell);
        for floor in floors.of(cell) {
            let (own, height) = (island_of[floor] as usize, floors.list[floor].height);
            let island = &mut islands[own];
            if let Some(earlier) = earlier.filter(|earlier| earlier.is_cut_at(at)) {
                island.is_cut = true;
                if earlier.took(at, &floors.list[floor], gait) {
                    sizes[own] = UNSEEN_CELLS;
                }
            }
            island.is_ground |= (height - gait.floor_height).abs() <= gait.step;
            for side in SIDES {
                if floors.reached(floor, at + side, gait).next().is_none() {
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
