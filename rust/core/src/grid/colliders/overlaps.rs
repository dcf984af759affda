//! Chooses one floor for each cell that has several.
//!
//! Neighbouring cells with several floors form a *zone*. The choice is made for the whole zone,
//! because otherwise a bridge could get holes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::floors::{Floors, Islands, PreviousGrid, SIDES};
use super::rules::WalkLimits;

/// Leaves at most one floor in each cell, and returns which cells had several.
pub fn choose_floors(
    floors: &mut Floors,
    limits: &WalkLimits,
    previous: Option<PreviousGrid>,
) -> Vec<bool> {
    let is_overlapped = Vec::from_iter(floors.cells().map(|cell| floors.of(cell).len() > 1));
    if !is_overlapped.contains(&true) {
        return is_overlapped;
    }
    let chooser = Chooser {
        floors,
        limits,
        open_ground: floors.islands(limits, |cell| !is_overlapped[cell]),
    };
    let (mut is_waiting, mut is_chosen) = (is_overlapped.clone(), vec![false; floors.list.len()]);
    for cell in floors.cells() {
        let zone = take_zone(floors, cell, &mut is_waiting);
        if !zone.is_empty() {
            (chooser.choose(&zone, previous).into_iter()).for_each(|floor| is_chosen[floor] = true);
        }
    }
    floors.retain(|cell, floor| !is_overlapped[cell] || is_chosen[floor]);
    is_overlapped
}

/// Removes the upper floors of cells whose lower floor was chosen earlier and is now blocked, for
/// example by a door. Returns those cells with their ground heights.
pub fn drop_floors_over_blocked(
    floors: &mut Floors,
    limits: &WalkLimits,
    previous: PreviousGrid,
) -> FxHashMap<usize, f32> {
    let blocked = floors.cells().filter_map(|cell| {
        let (old, lowest) = (
            previous.height(floors.position(cell)),
            floors.list[floors.of(cell)].first(),
        );
        let is_gone = lowest.is_none_or(|floor| floor.height >= old.ground + limits.headroom);
        (old.is_overlapped && is_gone).then_some((cell, old.ground))
    });
    let blocked = FxHashMap::from_iter(blocked);
    floors.retain(|cell, _| !blocked.contains_key(&cell));
    blocked
}

fn take_zone(floors: &Floors, first: usize, is_waiting: &mut [bool]) -> Vec<usize> {
    let mut zone = Vec::from_iter(std::mem::take(&mut is_waiting[first]).then_some(first));
    let mut next = 0;
    while let Some(&cell) = zone.get(next) {
        let around = SIDES
            .iter()
            .filter_map(|&side| floors.cell_at(floors.position(cell) + side));
        zone.extend(around.filter(|&other| std::mem::take(&mut is_waiting[other])));
        next += 1;
    }
    zone
}

struct Chooser<'a> {
    floors: &'a Floors,
    limits: &'a WalkLimits,
    /// The islands of the cells that have only one floor.
    open_ground: Islands,
}

impl Chooser<'_> {
    /// Returns one floor for each cell of `zone`.
    fn choose(&self, zone: &[usize], previous: Option<PreviousGrid>) -> Vec<usize> {
        let floors = self.floors;
        // A partial read cannot see where the floors lead, so it keeps the earlier choice.
        if let Some(previous) = previous {
            let positions = || zone.iter().map(|&cell| floors.position(cell));
            let had_choice = |at| previous.height(at).is_overlapped;
            if positions().all(had_choice) || positions().any(|at| previous.is_cut_at(at)) {
                return self.nearest(zone, |cell| previous.height(floors.position(cell)).ground);
            }
        }
        let usual = self.nearest(zone, |_| self.limits.floor_height);
        let lowest = Vec::from_iter(zone.iter().map(|&cell| floors.of(cell).start));
        let highest = Vec::from_iter(zone.iter().map(|&cell| floors.of(cell).end - 1));
        let [below, above] = [&lowest, &highest].map(|choice| self.islands_joined(zone, choice));
        // Over a sealed room, the upper floor may join nothing but the tops of the room's walls.
        // The room is then the better choice.
        let area_above: u64 = above
            .iter()
            .map(|&island| self.open_ground.sizes[island as usize])
            .sum();
        if above.is_superset(&below) && (!below.is_empty() || area_above > 2 * zone.len() as u64) {
            highest
        } else if below.is_superset(&above) {
            lowest
        } else {
            usual
        }
    }

    fn nearest(&self, zone: &[usize], height_in: impl Fn(usize) -> f32) -> Vec<usize> {
        let nearest = |&cell: &usize| {
            let gap = |floor: &usize| (self.floors.list[*floor].height - height_in(cell)).abs();
            self.floors
                .of(cell)
                .min_by(|a, b| gap(a).total_cmp(&gap(b)))
        };
        zone.iter().filter_map(nearest).collect()
    }

    /// Returns the islands of open ground that the floors in `choice` lead to.
    fn islands_joined(&self, zone: &[usize], choice: &[usize]) -> BTreeSet<u32> {
        let (floors, mut joined) = (self.floors, BTreeSet::new());
        for (&cell, &floor) in zone.iter().zip(choice) {
            for at in SIDES.map(|side| floors.position(cell) + side) {
                if floors
                    .cell_at(at)
                    .is_some_and(|other| floors.of(other).len() == 1)
                {
                    joined.extend(
                        floors
                            .reached(floor, at, self.limits)
                            .map(|other| self.open_ground.of_floor[other]),
                    );
                }
            }
        }
        joined
    }
}
