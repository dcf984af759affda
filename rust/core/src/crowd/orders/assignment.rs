//! Decides which agent takes which slot.
//!
//! The aim is a low sum of squared distances. At its minimum, agents that walk straight to their
//! slots and arrive together never meet, and a group that only moves keeps its shape.

use glam::Vec2;

use super::post::Post;
use crate::crowd::geometry::bounds::Bounds;

/// Each pass tries to swap every slot with this many that follow it in the list.
const NEIGHBOURS: usize = 32;
const PASSES: usize = 4;

/// Returns half of what two agents gain in squared distance if they swap their slots.
#[inline]
pub fn gain_of_swap(agents: [Vec2; 2], slots: [Vec2; 2]) -> f32 {
    (agents[0] - agents[1]).dot(slots[1] - slots[0])
}

/// Reorders two lists of equal length, so that each agent has the index of its slot.
pub fn pair_up<T>(agents: &mut [(Vec2, T)], slots: &mut [Post]) {
    pair_by_halves(agents, slots);
    for _ in 0..PASSES {
        let mut has_swapped = false;
        for one in 0..slots.len() {
            for other in one + 1..slots.len().min(one + 1 + NEIGHBOURS) {
                if gain_of_swap(
                    [agents[one].0, agents[other].0],
                    [slots[one].point, slots[other].point],
                ) > 0.0
                {
                    slots.swap(one, other);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            return;
        }
    }
}

/// Cuts both lists in half across their longer side, and pairs each half with the half on the same
/// side.
fn pair_by_halves<T>(agents: &mut [(Vec2, T)], slots: &mut [Post]) {
    if slots.len() < 2 {
        return;
    }
    let axis = (size_of(agents.iter().map(|agent| agent.0))
        * size_of(slots.iter().map(|slot| slot.point)))
    .max_position();
    let compare = |a: Vec2, b: Vec2| {
        a[axis]
            .total_cmp(&b[axis])
            .then(a[1 - axis].total_cmp(&b[1 - axis]))
    };
    // A stable sort gives the same order with every version of the standard library.
    agents.sort_by(|a, b| compare(a.0, b.0));
    slots.sort_by(|a, b| compare(a.point, b.point));
    let (agents, slots) = (
        agents.split_at_mut(agents.len() / 2),
        slots.split_at_mut(slots.len() / 2),
    );
    pair_by_halves(agents.0, slots.0);
    pair_by_halves(agents.1, slots.1);
}

fn size_of(points: impl Iterator<Item = Vec2>) -> Vec2 {
    let bounds = points.map(Bounds::at).fold(Bounds::EMPTY, Bounds::union);
    bounds.max - bounds.min
}
