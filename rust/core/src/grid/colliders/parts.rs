//! Finds which parts of the cells with outlines a body can get to.
//!
//! The edges of an outline divide its cell into *parts*. A part is floor only if it connects to a
//! whole floor, perhaps through other parts. This leaves out the insides of walls.

use std::ops::Range;

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::floors::{Floor, PreviousGrid, SIDES, root_of, unite};
use crate::grid::{Outline, clear_samples, take_connected};

/// A sample within this many sample spacings of an edge is not free. It is over a half, so no two
/// free neighbours have an edge between them.
const SAMPLE_CLEARANCE: f32 = 0.52;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// A floor that covers only a part of its cell.
pub struct PartialFloor {
    /// The cell is counted from the first one that is read.
    pub at: IVec2,
    pub floor: Floor,
    /// Its samples are all those with ground under them, until [`Parts::trim`] has run.
    pub outline: Outline,
    /// The samples of each part.
    parts: SmallVec<[u64; 2]>,
    /// Whether a wall reaches into the cell. If not, the floor just ends there.
    pub has_wall: bool,
}

/// Finds the partial floors of a cell, in a list that is sorted row by row.
pub struct PartialIndex {
    size: IVec2,
    /// The index of each cell's first partial floor, followed by the length of the list.
    starts: Vec<u32>,
}

impl PartialIndex {
    pub fn new(partials: &[PartialFloor], size: IVec2) -> Self {
        let mut starts = Vec::new();
        for (partial, index) in partials.iter().zip(0..) {
            starts.resize((partial.at.y * size.x + partial.at.x) as usize + 1, index);
        }
        starts.push(partials.len() as u32);
        Self { size, starts }
    }

    #[inline]
    pub fn at(&self, at: IVec2) -> Range<usize> {
        let cell = at
            .as_uvec2()
            .cmplt(self.size.as_uvec2())
            .all()
            .then(|| (at.y * self.size.x + at.x) as usize);
        let ends = cell.and_then(|cell| self.starts.get(cell..cell + 2));
        ends.map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }
}

impl PartialFloor {
    pub fn new(at: IVec2, floor: Floor, outline: Outline, has_wall: bool) -> Self {
        Self {
            at,
            floor,
            parts: parts_of(&outline),
            outline,
            has_wall,
        }
    }
}

/// What a partial floor leads to on one side.
#[derive(Clone, Copy)]
pub enum Neighbour {
    /// This is a whole floor, with the number of its island.
    Island(usize),
    Partial(usize),
}

pub struct Parts {
    /// The samples of each part.
    samples: Vec<u64>,
    /// The index of the first part of each partial floor, followed by the number of parts.
    starts: Vec<usize>,
    /// The neighbours of each partial floor.
    neighbours: Vec<SmallVec<[Neighbour; 4]>>,
    /// A union-find forest of the islands, followed by the parts. A root is the lowest of its set.
    parents: Vec<u32>,
    islands: usize,
}

impl Parts {
    /// `neighbours_of` tells what a partial floor leads to in a cell beside it.
    pub fn connect(
        partials: &[PartialFloor],
        islands: usize,
        neighbours_of: impl Fn(&PartialFloor, IVec2) -> SmallVec<[Neighbour; 2]>,
    ) -> Self {
        let (mut samples, mut starts) = (Vec::new(), vec![0]);
        for partial in partials {
            samples.extend(&partial.parts);
            starts.push(samples.len());
        }
        let mut parents = Vec::from_iter(0..(islands + samples.len()) as u32);
        let mut neighbours = vec![SmallVec::new(); partials.len()];
        for (own, partial) in partials.iter().enumerate() {
            for (side, step) in SIDES.into_iter().enumerate() {
                for neighbour in neighbours_of(partial, partial.at + step) {
                    neighbours[own].push(neighbour);
                    for part in starts[own]..starts[own + 1] {
                        let border = border_of(samples[part], side);
                        match neighbour {
                            _ if border == 0 => {}
                            Neighbour::Island(island) => {
                                unite(&mut parents, islands + part, island)
                            }
                            Neighbour::Partial(other) => (starts[other]..starts[other + 1])
                                .filter(|&next| border & border_of(samples[next], side ^ 2) != 0)
                                .for_each(|next| {
                                    unite(&mut parents, islands + part, islands + next)
                                }),
                        }
                    }
                }
            }
        }
        (0..parents.len()).for_each(|index| parents[index] = root_of(&mut parents, index) as u32);
        Self {
            samples,
            starts,
            neighbours,
            parents,
            islands,
        }
    }

    /// Returns the lowest island that partial floors join `island` to.
    pub fn joined_island(&self, island: usize) -> usize {
        self.parents[island] as usize
    }

    /// Removes the parts and the partial floors that nobody can get to. For an island that is kept,
    /// `is_roof` tells whether it is a roof.
    pub fn trim(
        &self,
        partials: &mut Vec<PartialFloor>,
        is_roof: impl Fn(usize) -> Option<bool>,
        previous: Option<PreviousGrid>,
    ) {
        let mut sets = Vec::from_iter(
            (0..self.parents.len()).map(|set| (set < self.islands).then(|| is_roof(set)).flatten()),
        );
        let parts = |own: usize| self.starts[own]..self.starts[own + 1];
        let set_of = |part: usize| self.parents[self.islands + part] as usize;
        for (own, partial) in partials.iter().enumerate() {
            // A passage may lead to whole floors beyond the cells that are being read.
            let known = previous.map_or(0, |previous| {
                previous.floor_at_cut(partial.at, &partial.floor)
            });
            for part in parts(own)
                .filter(|&part| self.samples[part] & known != 0 && set_of(part) >= self.islands)
            {
                sets[set_of(part)] = Some(false);
            }
        }
        let kept = |own: usize| {
            parts(own).filter_map(|part| Some((self.samples[part], sets[set_of(part)]?)))
        };
        let mut own = 0;
        partials.retain_mut(|partial| {
            let roof_of = |own: usize| kept(own).map(|(_, is_roof)| is_roof).min();
            // A sliver of floor has no sample, but its edge still widens the passage beside it.
            let is_sliver = !partial.outline.edges.iter().all(|edge| edge.is_on_border());
            let beside = self.neighbours[own]
                .iter()
                .filter(|_| is_sliver)
                .filter_map(|neighbour| match *neighbour {
                    Neighbour::Island(island) => sets[self.joined_island(island)],
                    Neighbour::Partial(other) => roof_of(other),
                });
            let is_roof = roof_of(own).or_else(|| beside.min());
            partial.outline.floor = kept(own).fold(0, |all, (samples, _)| all | samples);
            partial.floor.is_roof = is_roof == Some(true);
            own += 1;
            is_roof.is_some()
        });
    }
}

fn parts_of(outline: &Outline) -> SmallVec<[u64; 2]> {
    let mut rows = outline.floor.to_le_bytes().map(u32::from);
    let in_samples = |end: Vec2| end * Outline::SAMPLES as f32 - Vec2::splat(0.5);
    clear_samples(
        outline.edges.iter().map(|edge| edge.map(in_samples)),
        SAMPLE_CLEARANCE,
        &mut rows,
    );
    std::iter::from_fn(move || {
        Some(u64::from_le_bytes(
            take_connected(&mut rows)?.map(|row| row as u8),
        ))
    })
    .collect()
}

/// Returns the samples along one of [`SIDES`], at the same bits for opposite sides.
pub fn border_of(samples: u64, side: usize) -> u64 {
    [
        samples >> 7 & FIRST_COLUMN,
        samples >> 56,
        samples & FIRST_COLUMN,
        samples & 0xff,
    ][side]
}
