//! The flow fields of a world, and how they share work and memory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Destination, Flow, NewsScratch};

/// What the fields of a world may hold together, besides the two largest, in bytes.
pub const MAX_FIELD_BYTES: usize = 128 << 20;
/// The cells that a tick settles: a tenth of the grid, within these bounds. A large crowd settles
/// more, as it covers more ground.
const SLICES: usize = 10;
const LEAST_CELLS: usize = 4000;
const MOST_CELLS: usize = 6000;
const AGENTS_PER_CELL: usize = 16;
/// On top of that, while agents wait for their first way.
const URGENT_CELLS: usize = 32_000;
/// Less than this is mostly overhead.
const LEAST_SHARE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldId(pub u32);

#[derive(Default)]
pub struct FlowFields(pub BTreeMap<FieldId, Flow>);

#[derive(Default)]
pub struct FieldScratch {
    news: NewsScratch,
    busy: Vec<(usize, FieldId)>,
}

impl FlowFields {
    pub fn bytes(&self) -> usize {
        self.0.values().map(Flow::bytes).sum()
    }

    /// Returns its id, which is none of those that are `reserved`.
    pub fn add(&mut self, flow: Flow, reserved: impl Fn(FieldId) -> bool) -> FieldId {
        let mut id = self.0.last_key_value().map_or(FieldId(0), |(id, _)| *id);
        while self.0.contains_key(&id) || reserved(id) {
            id.0 = id.0.wrapping_add(1);
        }
        self.0.insert(id, flow);
        id
    }

    /// One tick's work on the fields `in_use`, each with the index of its destination.
    pub fn advance<'a>(
        &mut self,
        in_use: impl Iterator<Item = (usize, FieldId)>,
        destination: impl Fn(usize) -> Destination<'a>,
        scratch: &mut FieldScratch,
    ) {
        let FieldScratch { news, busy } = scratch;
        busy.clear();
        busy.extend(in_use.filter(|(index, id)| {
            (self.0.get_mut(id)).is_some_and(|flow| flow.substep(&destination(*index)))
        }));
        if let Some(largest) = self.make_room() {
            let others = busy.iter().map(|(_, id)| *id).filter(|&id| id != largest);
            let next = others.rev().max_by_key(|id| {
                let flow = &self.0[id];
                (flow.is_spreading().then(|| flow.bytes()), flow.is_awaited())
            });
            busy.retain(|&(_, id)| id == largest || Some(id) == next);
        }
        let Some(&(first, _)) = busy.first() else {
            return;
        };
        let followers = |id: &FieldId| self.0[id].demand.followers as usize;
        let agents: usize = busy.iter().map(|(_, id)| followers(id)).sum();
        let slice = (destination(first).map.walls.len() / SLICES).clamp(LEAST_CELLS, MOST_CELLS);
        let (budget, mut urgent) = (slice.max(agents / AGENTS_PER_CELL), URGENT_CELLS);
        for (index, id) in busy.iter() {
            let flow = self.0.get_mut(id).expect("it was there a moment ago");
            // Half goes by the number of agents, and half is shared out evenly.
            let by_agents = budget as u64 * u64::from(flow.demand.followers) / agents as u64;
            let share = (by_agents as usize + budget / busy.len()) / 2;
            // First come, first served: shared out, every agent would wait as long as the last.
            let extra = if flow.is_awaited() {
                std::mem::take(&mut urgent)
            } else {
                0
            };
            let left = flow.advance(&destination(*index), share.max(LEAST_SHARE) + extra, news);
            urgent += left.min(extra);
        }
    }

    /// Shrinks fields until they are within the limit. If that is not enough, only one may grow
    /// beside the largest, which it then returns.
    fn make_room(&mut self) -> Option<FieldId> {
        let mut bytes = self.bytes();
        if bytes <= MAX_FIELD_BYTES {
            return None;
        }
        let mut by_size: Vec<_> = self.0.iter_mut().collect();
        by_size.sort_by_key(|(_, flow)| std::cmp::Reverse(flow.bytes()));
        let ((largest, flow), others) = by_size.split_first_mut()?;
        bytes -= flow.bytes();
        for (_, flow) in others.iter_mut().filter(|(_, flow)| flow.can_be_trimmed()) {
            if bytes > MAX_FIELD_BYTES {
                bytes -= flow.bytes();
                flow.trim();
                bytes += flow.bytes();
            }
        }
        // Those that are spreading will be trimmed when they are done.
        let is_trimmed = |(_, flow): &&mut (_, &mut Flow)| flow.is_trimmed();
        let mut kept: usize = others
            .iter_mut()
            .filter(is_trimmed)
            .map(|(_, flow)| flow.bytes())
            .sum();
        for (_, flow) in others.iter_mut().filter(is_trimmed) {
            if kept > MAX_FIELD_BYTES * 7 / 8 {
                (kept, bytes) = (kept - flow.bytes(), bytes - flow.bytes());
                flow.blank();
            }
        }
        (bytes > MAX_FIELD_BYTES).then_some(**largest)
    }
}
