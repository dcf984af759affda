//! The flow fields of a world, and how they share work and memory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Destination, Flow, Progress, ShortWaveScratch};

/// All fields of a world may use this many bytes together. The largest field and one field that is
/// being built may come on top of that.
pub const MAX_FIELD_BYTES: usize = 128 << 20;
/// A substep settles a tenth of the grid's cells, within the two limits below. With fewer, jams are
/// noticed later and fewer agents get around a bend.
const SLICES: usize = 10;
const MIN_CELLS: usize = 4000;
const MAX_CELLS: usize = 6000;
/// A substep settles at least one cell for this many agents, as a large crowd covers more ground.
const AGENTS_PER_CELL: usize = 32;
/// A substep settles this many more cells while agents wait for their first path.
const URGENT_CELLS: usize = 32_000;
/// With at least this many agents, a part of the work is postponed to the end of the substep. The
/// other threads would otherwise finish the sort and wait.
const MIN_AGENTS_TO_POSTPONE: usize = 4000;
/// One cell for this many agents is left until after the step, up to [`MAX_LATE_CELLS`]. Settling a
/// cell takes about as long as uploading that many instances, which keeps only one thread busy.
const AGENTS_PER_LATE_CELL: usize = 21;
const MAX_LATE_CELLS: usize = 4800;
/// Each busy field gets at least this budget, because a smaller budget is mostly overhead.
const MIN_BUDGET: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldId(pub u32);

#[derive(Default)]
pub struct FlowFields(pub BTreeMap<FieldId, Flow>);

#[derive(Default)]
pub struct FieldScratch {
    short_wave: ShortWaveScratch,
    busy: Vec<(usize, FieldId)>,
    pub postponed: Vec<PostponedWave>,
    /// This much of the postponed budget is left until after the step.
    late_cells: usize,
}

pub struct PostponedWave {
    /// The index of the field's destination.
    pub destination: usize,
    pub field: FieldId,
    pub budget: usize,
    pub min_cells: u32,
}

impl FlowFields {
    pub fn bytes(&self) -> usize {
        self.0.values().map(Flow::bytes).sum()
    }

    /// Adds `flow` and returns its id, which is never a `reserved` id.
    pub fn add(&mut self, flow: Flow, reserved: impl Fn(FieldId) -> bool) -> FieldId {
        let mut id = self.0.last_key_value().map_or(FieldId(0), |(id, _)| *id);
        while self.0.contains_key(&id) || reserved(id) {
            id.0 = id.0.wrapping_add(1);
        }
        self.0.insert(id, flow);
        id
    }

    /// Does one substep's work on the fields `in_use`. Each comes with its index for `destination`.
    pub fn advance<'a>(
        &mut self,
        in_use: impl Iterator<Item = (usize, FieldId)>,
        destination: impl Fn(usize) -> Destination<'a>,
        scratch: &mut FieldScratch,
    ) {
        let FieldScratch {
            short_wave,
            busy,
            postponed,
            late_cells,
        } = scratch;
        busy.clear();
        busy.extend(in_use.filter(|(index, id)| {
            (self.0.get_mut(id)).is_some_and(|flow| flow.substep(&destination(*index)))
        }));
        if let Some(largest) = self.make_room() {
            let others = busy.iter().map(|(_, id)| *id).filter(|&id| id != largest);
            let next = others.rev().max_by_key(|id| {
                let flow = &self.0[id];
                (
                    flow.is_spreading().then(|| flow.bytes()),
                    flow.has_waiting_agents(),
                )
            });
            busy.retain(|&(_, id)| id == largest || Some(id) == next);
        }
        let Some(&(first, _)) = busy.first() else {
            return;
        };
        let followers = |id: &FieldId| self.0[id].demand.followers as usize;
        let agents: usize = busy.iter().map(|(_, id)| followers(id)).sum();
        // The upper sheets count only as far as waves reach them, because they are often mostly roofs.
        let reached = busy
            .iter()
            .map(|(_, id)| self.0[id].wave_cells)
            .max()
            .unwrap_or(0);
        let cells = destination(first)
            .map
            .map_size()
            .element_product()
            .max(reached as i32);
        let slice = (cells as usize / SLICES).clamp(MIN_CELLS, MAX_CELLS);
        let budget = slice.max(agents / AGENTS_PER_CELL);
        *late_cells = (agents / AGENTS_PER_LATE_CELL).min(MAX_LATE_CELLS);
        // Each crowd has its own part of the budget, so one with many orders does not hold up another.
        let by_crowd = || busy.chunk_by(|a, b| destination(a.0).crowd == destination(b.0).crowd);
        let is_waiting =
            |own: &&[(usize, FieldId)]| own.iter().any(|(_, id)| self.0[id].has_waiting_agents());
        let (crowds, waiting_crowds) = (by_crowd().count(), by_crowd().filter(is_waiting).count());
        let mut urgent = 0;
        for (own, (rank, (index, id))) in
            by_crowd().flat_map(|own| std::iter::repeat(own).zip(own.iter().enumerate()))
        {
            let flow = self.0.get_mut(id).expect("a busy field exists");
            if rank == 0 {
                urgent = URGENT_CELLS / waiting_crowds.max(1);
            }
            // Half of the budget is shared by the number of agents, and half is shared evenly.
            let by_agents = budget as u64 * u64::from(flow.demand.followers) / agents as u64;
            let share = (by_agents as usize + budget / (crowds * own.len())) / 2;
            // The first waiting field of a crowd gets all of its extra budget. If it were shared,
            // every agent would wait as long as the last.
            let extra = if flow.has_waiting_agents() { urgent } else { 0 };
            let share = share.max(MIN_BUDGET);
            let late = if agents >= MIN_AGENTS_TO_POSTPONE && extra == 0 {
                (*late_cells).clamp(share * 2 / 3, share * 7 / 8)
            } else {
                0
            };
            let to = destination(*index);
            let left = flow.advance(&to, share - late + extra, late, short_wave);
            urgent -= extra.saturating_sub(left);
            postponed.extend((late > 0).then_some(PostponedWave {
                destination: *index,
                field: *id,
                budget: late,
                min_cells: to.min_cells,
            }));
        }
    }

    /// Does the work that [`Self::advance`] has postponed, except what is left until after the step.
    pub fn finish<'a>(
        &mut self,
        destination: impl Fn(usize) -> Destination<'a>,
        scratch: &mut FieldScratch,
    ) {
        let mut late_cells = scratch.late_cells;
        scratch.postponed.retain_mut(|wave| {
            let late = late_cells.min(wave.budget);
            let flow = self.0.get_mut(&wave.field).expect("a busy field exists");
            flow.continue_wave(
                destination(wave.destination).wave_ground(),
                wave.budget - late,
            );
            (wave.budget, late_cells) = (late, late_cells - late);
            late > 0
        });
    }

    /// Shrinks fields until they fit in [`MAX_FIELD_BYTES`]. If that fails, it returns the largest
    /// field, and only that field and one other may then grow.
    fn make_room(&mut self) -> Option<FieldId> {
        let mut bytes = self.bytes();
        if bytes <= MAX_FIELD_BYTES {
            return None;
        }
        let mut by_size: Vec<_> = self.0.iter_mut().collect();
        by_size.sort_by_key(|(_, flow)| std::cmp::Reverse(flow.bytes()));
        let ((largest, flow), others) = by_size.split_first_mut()?;
        bytes -= flow.bytes();
        for (_, flow) in others.iter_mut() {
            if flow.progress == Progress::Resting && bytes > MAX_FIELD_BYTES {
                bytes -= flow.bytes();
                flow.trim();
                bytes += flow.bytes();
            }
        }
        // Fields that are spreading are not counted, because they are trimmed when they finish.
        let is_trimmed = |flow: &Flow| flow.progress == Progress::Blank;
        let trimmed = others.iter().filter(|(_, flow)| is_trimmed(flow));
        let mut kept: usize = trimmed.map(|(_, flow)| flow.bytes()).sum();
        for (_, flow) in others {
            if is_trimmed(flow) && kept > MAX_FIELD_BYTES * 7 / 8 {
                (kept, bytes) = (kept - flow.bytes(), bytes - flow.bytes());
                flow.clear();
            }
        }
        (bytes > MAX_FIELD_BYTES).then_some(**largest)
    }
}
