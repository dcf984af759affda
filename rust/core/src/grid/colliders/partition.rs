//! Divides the floors of a level among sheets.
//!
//! A sheet holds at most one floor in each cell, and never two neighbouring floors that are not
//! joined. It holds every floor that one of its own floors leads to, if only as a copy.
//!
//! Floors are placed a *patch* at a time. Level floors go first, which leaves the seams at the ends
//! of stairs and ramps, where they are short.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::floors::{Floor, Floors, PreviousGrid, SIDES};
use super::parts::{PartialFloor, border_of};
use super::rules::WalkLimits;
use crate::grid::{COPY_DEPTH, GridError, MAX_SHEETS, block};

/// A level patch with fewer floors than this, such as one step of a stair, counts as sloping.
const MIN_LEVEL_FLOORS: usize = 16;
/// A level floor has a floor at its own height in at least this many of the nine cells around it.
const MIN_LEVEL_AROUND: usize = 4;
const UNPLACED: u8 = u8::MAX;
const UNKNOWN: u32 = 0;
const NOT_JOINED: u32 = u32::MAX;

/// A floor with the cell that it lies in.
#[derive(Clone, Copy)]
struct Placed {
    floor: usize,
    at: IVec2,
}

/// Connected floors that fit in one sheet.
struct Patch {
    own: Vec<Placed>,
    /// The patch's own floors and those that they lead to.
    held: Vec<Placed>,
}

pub struct Partition<'a> {
    floors: &'a Floors,
    partial_floors: &'a [PartialFloor],
    limits: &'a WalkLimits,
    /// For each side of each floor, one more than the index of the floor that it is joined to.
    joined: Vec<[Cell<u32>; 4]>,
    /// The sheet that owns each floor.
    pub owners: Vec<u8>,
    /// The sheets that hold each floor, as bits.
    pub holders: Vec<u64>,
}

impl<'a> Partition<'a> {
    /// `is_plain` tells the cells whose ground has no ledge and is far from any other floor.
    pub fn new(
        floors: &'a Floors,
        partial_floors: &'a [PartialFloor],
        limits: &'a WalkLimits,
        is_plain: &[bool],
        previous: Option<PreviousGrid>,
    ) -> Result<Self, GridError> {
        let count = floors.list.len();
        let mut this = Self {
            floors,
            partial_floors,
            limits,
            joined: vec![Default::default(); count],
            owners: vec![UNPLACED; count],
            holders: vec![0; count],
        };
        previous.inspect(|&previous| this.keep_sheets_of(previous));
        let mut rest = Vec::new();
        for own in this.all() {
            let is_plain_at = |at| floors.cell_at(at).is_none_or(|cell| is_plain[cell]);
            let is_ground = !floors.list[own.floor].is_roof
                && is_plain_at(own.at)
                && SIDES.iter().all(|&side| is_plain_at(own.at + side));
            if this.owners[own.floor] != UNPLACED
                || (is_ground && previous.is_some() && this.try_to_place(own, 0))
            {
                continue;
            } else if is_ground && previous.is_none() {
                (this.owners[own.floor], this.holders[own.floor]) = (0, 1);
            } else {
                rest.push(own);
            }
        }
        for &own in &rest {
            for next in this.reached_from(own) {
                if this.owners[next.floor] != UNPLACED {
                    this.holders[own.floor] |= 1 << this.owners[next.floor];
                }
            }
        }
        for patch in this.patches(&rest) {
            this.place(&patch)?;
        }
        this.add_copies();
        Ok(this)
    }

    fn all(&self) -> impl Iterator<Item = Placed> + use<'a> {
        let floors = self.floors;
        let cells = block(IVec2::ZERO, floors.size).enumerate();
        cells.flat_map(|(cell, at)| floors.of(cell).map(move |floor| Placed { floor, at }))
    }

    /// Returns the floor that `own` leads to best on one of [`SIDES`]. There is a choice beside a flight
    /// of stairs or a ramp. The flight wins, because it may be the only way up.
    #[inline]
    fn best_toward(&self, own: Placed, side: usize) -> Option<Placed> {
        let (list, at) = (&self.floors.list, own.at + SIDES[side]);
        let samples = |floor: usize| {
            list[floor].outline.map_or(u64::MAX, |index| {
                self.partial_floors[index as usize].outline.floor
            })
        };
        let rank = |floor: usize| {
            let shared = (border_of(samples(own.floor), side)
                & border_of(samples(floor), side ^ 2))
            .count_ones();
            let is_flight = self.is_on_flight(Placed { floor, at });
            (
                is_flight && self.is_on_flight(own),
                list[floor].outline.is_none(),
                is_flight && shared > 0,
                shared,
                Reverse(
                    (list[floor].height - list[own.floor].height)
                        .abs()
                        .to_bits(),
                ),
            )
        };
        let reached = self
            .floors
            .at(at)
            .filter(|&floor| list[own.floor].leads_to(&list[floor], self.limits));
        let floor = reached.reduce(|best, other| {
            if rank(other) > rank(best) {
                other
            } else {
                best
            }
        })?;
        Some(Placed { floor, at })
    }

    /// Returns whether a floor slopes, or is as small as a step of a stair.
    fn is_on_flight(&self, own: Placed) -> bool {
        let (list, floor) = (&self.floors.list, &self.floors.list[own.floor]);
        let is_as_high = |other: &Floor| (other.height - floor.height).abs() <= self.limits.slack;
        let level_cells = block(own.at - 1, IVec2::splat(3))
            .filter(|&at| list[self.floors.at(at)].iter().any(is_as_high));
        // A partial floor often includes the top of a wall that is a little lower.
        let tolerance = floor
            .outline
            .map_or(self.limits.slack, |_| self.limits.step);
        floor.high - floor.low > tolerance || level_cells.count() < MIN_LEVEL_AROUND
    }

    /// Returns the floor on one of [`SIDES`] that `own` is joined to. Each must be the other's choice.
    #[inline]
    fn joined_toward(&self, own: Placed, side: usize) -> Option<Placed> {
        let known = &self.joined[own.floor][side];
        if known.get() == UNKNOWN {
            let is_mutual = |&other: &Placed| {
                self.best_toward(other, side ^ 2)
                    .is_some_and(|back| back.floor == own.floor)
            };
            let other = self.best_toward(own, side).filter(is_mutual);
            known.set(other.map_or(NOT_JOINED, |other| other.floor as u32 + 1));
            other.inspect(|other| self.joined[other.floor][side ^ 2].set(own.floor as u32 + 1));
        }
        (known.get() != NOT_JOINED).then(|| Placed {
            floor: known.get() as usize - 1,
            at: own.at + SIDES[side],
        })
    }

    /// Returns the floors that the sheet of `own` must hold.
    #[inline]
    fn reached_from(&self, own: Placed) -> SmallVec<[Placed; 5]> {
        (0..SIDES.len())
            .filter_map(|side| self.joined_toward(own, side))
            .collect()
    }

    /// Calls `visit` with each floor that may not be in the same sheet as `own`.
    #[inline]
    fn visit_rivals(&self, own: Placed, mut visit: impl FnMut(usize)) {
        (self.floors.at(own.at).filter(|&floor| floor != own.floor)).for_each(&mut visit);
        for (side, step) in SIDES.into_iter().enumerate() {
            let joined = self.joined_toward(own, side).map(|other| other.floor);
            (self
                .floors
                .at(own.at + step)
                .filter(|&floor| Some(floor) != joined))
            .for_each(&mut visit);
        }
    }

    /// Returns the sheets that cannot hold all of `held`, as bits.
    fn barred_from(&self, held: &[Placed]) -> u64 {
        let mut barred = 0;
        for &own in held {
            self.visit_rivals(own, |rival| {
                barred |= self.holders[rival] & !self.holders[own.floor]
            });
        }
        barred
    }

    fn try_to_place(&mut self, own: Placed, sheet: usize) -> bool {
        let mut held = self.reached_from(own);
        held.push(own);
        let fits = self.barred_from(&held) >> sheet & 1 == 0;
        if fits {
            self.owners[own.floor] = sheet as u8;
            held.iter()
                .for_each(|held| self.holders[held.floor] |= 1 << sheet);
        }
        fits
    }

    /// Leaves the floors around the changed part where they are, and those in it too if they fit.
    fn keep_sheets_of(&mut self, previous: PreviousGrid) {
        let changed = previous.part.grown_within(1, previous.region);
        let mut waiting = Vec::new();
        for own in self.all() {
            let (holders, owner) =
                previous.sheets_of(own.at, &self.floors.list[own.floor], self.limits);
            match owner {
                Some(owner) if changed.contains(previous.region.origin() + own.at) => {
                    waiting.push((own, owner))
                }
                Some(owner) => {
                    (self.owners[own.floor], self.holders[own.floor]) = (owner as u8, holders)
                }
                None => {}
            }
        }
        for &(own, _) in &waiting {
            for next in self.reached_from(own) {
                if self.owners[next.floor] != UNPLACED {
                    self.holders[own.floor] |= 1 << self.owners[next.floor];
                }
            }
        }
        waiting
            .into_iter()
            .for_each(|(own, owner)| _ = self.try_to_place(own, owner));
    }

    /// Groups `floors` into patches, in the order in which they are to be placed.
    fn patches(&self, floors: &[Placed]) -> Vec<Patch> {
        let list = &self.floors.list;
        let is_level = |own: Placed| {
            let height = list[own.floor].height;
            (self.reached_from(own).iter())
                .all(|next| (list[next.floor].height - height).abs() <= self.limits.slack)
        };
        let (mut is_free, mut held_by) = (vec![false; list.len()], vec![0_u32; list.len()]);
        let (mut patches, mut number) = (Vec::new(), 0);
        let mut is_left = vec![false; list.len()];
        floors.iter().for_each(|own| is_left[own.floor] = true);
        for wants_level in [true, false] {
            (floors.iter()).for_each(|&own| {
                is_free[own.floor] = is_left[own.floor] && (!wants_level || is_level(own))
            });
            let first = patches.len();
            for &seed in floors {
                if is_free[seed.floor] {
                    number += 1;
                    let patch = self.grow(seed, number, &mut is_free, &mut held_by);
                    if !wants_level || patch.own.len() >= MIN_LEVEL_FLOORS {
                        patch.own.iter().for_each(|own| is_left[own.floor] = false);
                        patches.push(patch);
                    }
                }
            }
            // Of patches of about one size, the one nearest to the main floor gets the first sheet.
            patches[first..].sort_by_key(|patch| {
                let rise = (list[patch.own[0].floor].height - self.limits.floor_height).abs();
                (Reverse(patch.own.len().ilog(16)), rise.to_bits())
            });
        }
        patches
    }

    /// Takes the free floors that connect to `seed`, as far as they fit in one sheet. `held_by` has
    /// the number of the latest patch that held each floor.
    fn grow(&self, seed: Placed, number: u32, is_free: &mut [bool], held_by: &mut [u32]) -> Patch {
        let mut patch = Patch {
            own: Vec::new(),
            held: vec![seed],
        };
        held_by[seed.floor] = number;
        let mut next = 0;
        while let Some(&own) = patch.held.get(next) {
            next += 1;
            if !is_free[own.floor] {
                continue;
            }
            let mut new = self.reached_from(own);
            new.retain(|other| held_by[other.floor] != number);
            let mut fits = true;
            (new.iter()).for_each(|&other| {
                self.visit_rivals(other, |rival| fits &= held_by[rival] != number)
            });
            if fits || patch.own.is_empty() {
                is_free[own.floor] = false;
                patch.own.push(own);
                new.iter().for_each(|other| held_by[other.floor] = number);
                patch.held.extend(new);
            }
        }
        patch
    }

    /// Puts a patch in the sheet of most of its neighbours, or else in the first that it fits in.
    fn place(&mut self, patch: &Patch) -> Result<(), GridError> {
        let mut neighbours = [0_u32; MAX_SHEETS];
        for held in patch
            .held
            .iter()
            .filter(|held| self.owners[held.floor] != UNPLACED)
        {
            neighbours[usize::from(self.owners[held.floor])] += 1;
        }
        // The first sheet keeps the wall under a roof.
        let barred =
            self.barred_from(&patch.held) | u64::from(self.floors.list[patch.own[0].floor].is_roof);
        let free = (0..MAX_SHEETS).filter(|sheet| barred >> sheet & 1 == 0);
        let sheet = free
            .min_by_key(|&sheet| Reverse(neighbours[sheet]))
            .ok_or(GridError::TooManyStoreys)?;
        (patch.own.iter()).for_each(|own| self.owners[own.floor] = sheet as u8);
        (patch.held.iter()).for_each(|held| self.holders[held.floor] |= 1 << sheet);
        Ok(())
    }

    /// Extends each sheet beyond its seams, wherever it has room.
    fn add_copies(&mut self) {
        let (mut queue, mut visited) = (VecDeque::new(), FxHashSet::default());
        for own in self
            .all()
            .filter(|own| !self.holders[own.floor].is_power_of_two())
        {
            for next in self.reached_from(own) {
                let [own_sheet, next_sheet] = [own, next].map(|it| self.owners[it.floor]);
                if own_sheet != next_sheet {
                    queue.extend([(own, next_sheet, 1), (next, own_sheet, 1)]);
                }
            }
        }
        while let Some((copy, sheet, depth)) = queue.pop_front() {
            if depth == COPY_DEPTH || !visited.insert((copy.floor, sheet)) {
                continue;
            }
            for next in self.reached_from(copy) {
                if self.owners[next.floor] != sheet && self.barred_from(&[next]) >> sheet & 1 == 0 {
                    self.holders[next.floor] |= 1 << sheet;
                    queue.push_back((next, sheet, depth + 1));
                }
            }
        }
    }
}
