//! What a crowd's steps report, as signals.
//!
//! An event stays in the world until its turn comes, so a save in between holds it, and a load in
//! between drops it.

use std::rc::Rc;

use std::collections::BTreeMap;

use godot::prelude::*;
use shamble_core::crowd::{AgentId, CrowdEvent, Death};

use super::state::{CROWDS_IN_TREE, CrowdNode, SharedCrowd};
use crate::support::placed_node::PlacedNode;
use crate::support::signals::{Emission, defer, emit};
use crate::support::space::Point;
use crate::support::threads::InTree;

pub fn emit_later(shared: &SharedCrowd) {
    let state = shared.borrow();
    if state.world().has_events(state.crowd)
        && let Some(node) = &state.in_tree
    {
        defer(node, |node| emit_world_of(node.instance_id()));
    }
}

/// By rank, since what a handler does shapes the game, and the order of the nodes is not saved.
fn emit_world_of(node: InstanceId) {
    let Some(own) = CROWDS_IN_TREE.with(|crowds| crowds.get(node)) else {
        return;
    };
    let rank = |shared: &SharedCrowd| {
        let (state, own) = (shared.borrow(), own.borrow());
        let world = state.world();
        (Rc::ptr_eq(&state.world, &own.world) && world.has_events(state.crowd))
            .then(|| world.rank(state.crowd))
    };
    let mut due = CROWDS_IN_TREE.with(InTree::all);
    due.retain(|shared| rank(shared).is_some());
    due.sort_by_key(rank);
    due.iter().for_each(emit_now);
}

/// Nothing may be bound or borrowed.
pub fn emit_now(shared: &SharedCrowd) {
    let Some(mut node) = shared.borrow().placed.node() else {
        return;
    };
    let next = || {
        let state = shared.borrow();
        let event = state.world().next_event(state.crowd)?;
        Some((emission(&state, &event), event))
    };
    while let Some((emission, event)) = next() {
        emit(&mut node, emission);
        if let CrowdEvent::Died(deaths) = event {
            let state = shared.borrow();
            state.world().forget_dead(state.crowd, &deaths);
        }
    }
}

pub fn pack_ids(ids: impl IntoIterator<Item = AgentId>) -> PackedInt64Array {
    ids.into_iter().map(i64::from).collect::<Vec<_>>().into()
}

/// `None` for a blow at a target that has been freed.
fn emission(state: &CrowdNode, event: &CrowdEvent) -> Option<Emission> {
    match event {
        CrowdEvent::Died(deaths) => {
            let positions = match state.placed {
                PlacedNode::Flat(_) => positions::<Vector2>(state, deaths),
                PlacedNode::Spatial(_) => positions::<Vector3>(state, deaths),
            };
            let ids = pack_ids(deaths.iter().map(|death| death.id));
            Some(Emission::new("agents_died", vslice![ids, positions]))
        }
        CrowdEvent::Attacked(index, ids) => {
            let target = *state.surroundings.target_nodes.get(*index)?;
            Some(attack(Gd::try_from_instance_id(target).ok()?, ids))
        }
        CrowdEvent::AttackedChased(name, ids) => Some(attack(
            state.quarries.node(&state.placed.node()?, name)?,
            ids,
        )),
        CrowdEvent::AttackedCrowd(rank, ids) => Some(attack(crowd_of_rank(state, *rank)?, ids)),
        CrowdEvent::AttackedCells(struck) => {
            let (tiling, mut tiles) = (state.tiling(), BTreeMap::<_, i32>::new());
            for &(cell, blows) in struck {
                let tile = tiling.tile_of_crowd_cell(cell);
                *tiles.entry((tile.y, tile.x)).or_default() += blows as i32;
            }
            let cells: Array<Vector2i> = tiles.keys().map(|&(y, x)| Vector2i::new(x, y)).collect();
            let blows: PackedInt32Array = tiles.into_values().collect();
            Some(Emission::new("cells_attacked", vslice![cells, blows]))
        }
        CrowdEvent::Arrived(ids) => Some(Emission::new(
            "agents_arrived",
            vslice![pack_ids(ids.iter().copied())],
        )),
    }
}

fn attack(target: Gd<Node>, ids: &[AgentId]) -> Emission {
    Emission::new(
        "agents_attacked",
        vslice![target, pack_ids(ids.iter().copied())],
    )
}

fn crowd_of_rank(own: &CrowdNode, rank: u32) -> Option<Gd<Node>> {
    CROWDS_IN_TREE.with(InTree::all).iter().find_map(|other| {
        let other = other.borrow();
        let is_it = Rc::ptr_eq(&other.world, &own.world) && other.world().rank(other.crowd) == rank;
        other.in_tree.clone().filter(|_| is_it)
    })
}

fn positions<P: Point>(state: &CrowdNode, deaths: &[Death]) -> Variant {
    let world = state.world();
    let positions = deaths.iter().map(|death| {
        P::from_plane(
            death.position,
            world.ground_height(state.crowd, death.position),
        )
    });
    positions.collect::<PackedArray<P>>().to_variant()
}
