//! Emits the events of a world as signals of its crowd nodes.
//!
//! An event stays in the core until its signal is emitted. A save in between therefore holds it,
//! and a load in between drops it.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec2;
use godot::prelude::*;
use shamble_core::crowd::{AgentId, CellAttacks, CrowdEvent, CrowdId, Death};

use super::{CrowdNode, SharedCrowd, SharedWorld, membership};
use crate::support::cells::MapCells;
use crate::support::placed_node::PlacedNode;
use crate::support::signals::{Emission, emit};
use crate::support::space::Point;

/// Emits in a deferred call. A crowd outside the tree keeps its events until it steps or enters.
pub fn emit_later(world: &Rc<SharedWorld>) {
    if world.home.is_some() && world.core.borrow().has_events() {
        let world = Rc::downgrade(world);
        let run = move |_: &[&Variant]| _ = world.upgrade().inspect(|world| emit_now(world));
        Callable::from_fn("emit_events", run).call_deferred(&[]);
    }
}

pub fn emit_now(world: &SharedWorld) {
    let next_event = || {
        // The handler of the previous signal may have moved or freed any node.
        membership::settle();
        world.core.borrow_mut().next_event()
    };
    while let Some((crowd, event)) = next_event() {
        emit_event(world, crowd, event);
    }
}

/// The editor drops the events, because the scripts that they are connected to do not run there.
pub fn discard(world: &SharedWorld) {
    let mut core = world.core.borrow_mut();
    while let Some((crowd, event)) = core.next_event() {
        if let CrowdEvent::Died(deaths) = event {
            core.forget_dead(crowd, &deaths);
        }
    }
}

pub(super) fn emit_event(world: &SharedWorld, crowd: CrowdId, event: CrowdEvent) {
    let shared = world.member_with(crowd);
    let node = shared.as_ref().and_then(|shared| shared.borrow().node());
    if let Some((shared, mut node)) = shared.as_ref().zip(node) {
        emit(&mut node, emissions(shared, &event).unwrap_or_default());
    }
    // A handler may have moved the node to another world. A peer may have no node for a crowd.
    match (event, shared) {
        (CrowdEvent::Died(deaths), Some(shared)) => shared
            .borrow()
            .core()
            .forget_dead(shared.borrow().crowd, &deaths),
        (CrowdEvent::Died(deaths), None) => world.core.borrow_mut().forget_dead(crowd, &deaths),
        _ => {}
    }
}

pub fn pack_ids(ids: impl IntoIterator<Item = AgentId>) -> PackedInt64Array {
    ids.into_iter().map(i64::from).collect::<Vec<_>>().into()
}

/// The number of attacks and their damage, by row, column and storey of the map.
type StoreyHits = BTreeMap<[i32; 3], (i32, f32)>;

fn hits_by_storey(node: &CrowdNode, attacked: &[CellAttacks]) -> StoreyHits {
    let (grid, mut totals) = (node.world.grid(), StoreyHits::new());
    let state = grid.as_ref().map(|grid| grid.unread());
    let MapCells { tiling, sheets } = state
        .as_ref()
        .map(|state| state.map_cells())
        .unwrap_or_default();
    for &CellAttacks { cell, hits, damage } in attacked {
        let tile = tiling.tile_of_crowd_cell(sheets.on_map(cell));
        let storey = state.as_ref().and_then(|state| {
            let owner = state.cells().owner_of(cell);
            state
                .cells()
                .storeys(tile)
                .iter()
                .position(|&own| own == owner)
        });
        let total = totals
            .entry([tile.y, tile.x, storey.unwrap_or(0) as i32])
            .or_default();
        *total = (total.0 + hits as i32, total.1 + damage);
    }
    totals
}

fn cells_attacked(by_storey: &StoreyHits) -> Emission {
    let mut tiles = BTreeMap::<_, i32>::new();
    for (&[y, x, _], (hits, _)) in by_storey {
        *tiles.entry((y, x)).or_default() += hits;
    }
    let cells: Array<Vector2i> = tiles.keys().map(|&(y, x)| Vector2i::new(x, y)).collect();
    let hits: PackedInt32Array = tiles.into_values().collect();
    Emission::new("cells_attacked", vslice![cells, hits])
}

fn cells_damaged(by_storey: &StoreyHits) -> Emission {
    let cells: Array<Vector2i> = by_storey
        .keys()
        .map(|&[y, x, _]| Vector2i::new(x, y))
        .collect();
    let storeys: PackedInt32Array = by_storey.keys().map(|&[.., storey]| storey).collect();
    let amounts: PackedFloat32Array = by_storey.values().map(|&(_, damage)| damage).collect();
    Emission::new("cells_damaged", vslice![cells, amounts, storeys])
}

/// Returns `None` for an attack on a node that has been freed.
fn emissions(shared: &SharedCrowd, event: &CrowdEvent) -> Option<Vec<Emission>> {
    let attack = |target: Gd<Node>, ids: &[AgentId]| {
        Emission::new(
            "agents_attacked",
            vslice![target, pack_ids(ids.iter().copied())],
        )
    };
    let node = shared.borrow();
    let node_of = |member| node.world.member_with(member)?.borrow().node();
    let emission = match event {
        CrowdEvent::Died(deaths) => {
            let core = node.core();
            let on_ground =
                |death: &Death| core.ground_height(node.crowd, death.position, death.sheet);
            let points = deaths.iter().map(|death| {
                (
                    death.position,
                    death.height.unwrap_or_else(|| on_ground(death)),
                )
            });
            let positions = pack_points(&node, points);
            let ids = pack_ids(deaths.iter().map(|death| death.id));
            Emission::new("agents_died", vslice![ids, positions])
        }
        CrowdEvent::Attacked(index, ids) => attack(node.target_node(*index)?, ids),
        CrowdEvent::AttackedChased(number, ids) => {
            drop(node);
            attack(shared.borrow_mut().chased_node(*number)?, ids)
        }
        CrowdEvent::AttackedCrowd(enemies, ids) => attack(node_of(*enemies)?, ids),
        CrowdEvent::AttackedCells(attacked) => {
            let hits = hits_by_storey(&node, attacked);
            return Some(vec![cells_attacked(&hits), cells_damaged(&hits)]);
        }
        CrowdEvent::Arrived(ids) => {
            Emission::new("agents_arrived", vslice![pack_ids(ids.iter().copied())])
        }
        CrowdEvent::Damaged(source, wounds) => {
            heard_at(&node, "agents_damaged")?;
            let ids = pack_ids(wounds.iter().map(|wound| wound.id));
            let amounts =
                PackedFloat32Array::from(Vec::from_iter(wounds.iter().map(|wound| wound.amount)));
            let source_ids = pack_ids(wounds.iter().map(|wound| wound.source_id.into()));
            Emission::new(
                "agents_damaged",
                vslice![ids, amounts, source.and_then(node_of), source_ids],
            )
        }
        CrowdEvent::TargetHit(index, ids) => {
            let target = node.target_node(*index)?;
            Emission::new(
                "target_hit",
                vslice![target, PackedInt64Array::from(&ids[..])],
            )
        }
        CrowdEvent::ProjectilesEnded(ends) => {
            heard_at(&node, "projectiles_ended")?;
            let points = ends.iter().map(|(_, point)| (point.truncate(), point.z));
            let ids = pack_ids(ends.iter().map(|&(id, _)| id.into()));
            Emission::new(
                "projectiles_ended",
                vslice![ids, pack_points(&node, points)],
            )
        }
        CrowdEvent::Entered(crowd, ids) | CrowdEvent::Exited(crowd, ids) => {
            let name = if matches!(event, CrowdEvent::Entered(..)) {
                "agents_entered"
            } else {
                "agents_exited"
            };
            heard_at(&node, name)?;
            Emission::new(
                name,
                vslice![node_of(*crowd)?, pack_ids(ids.iter().copied())],
            )
        }
        CrowdEvent::Landed(_) if matches!(node.placed, PlacedNode::Flat(_)) => return None,
        CrowdEvent::Landed(landings) => {
            let ids = pack_ids(landings.iter().map(|&(id, _)| id));
            let speeds: PackedFloat32Array = landings.iter().map(|&(_, speed)| speed).collect();
            Emission::new("agents_landed", vslice![ids, speeds])
        }
    };
    Some(vec![emission])
}

/// Returns `None` if nothing is connected to a signal, so that its arguments need not be built.
fn heard_at(node: &CrowdNode, signal: &str) -> Option<()> {
    node.node()?.has_connections(signal).then_some(())
}

/// Packs positions with their heights as the points of the node's dimension.
fn pack_points(node: &CrowdNode, points: impl Iterator<Item = (Vec2, f32)>) -> Variant {
    fn pack<P: Point>(points: impl Iterator<Item = (Vec2, f32)>) -> Variant {
        PackedArray::from(Vec::from_iter(
            points.map(|(point, height)| P::from_plane(point, height)),
        ))
        .to_variant()
    }
    match node.placed {
        PlacedNode::Flat(_) => pack::<Vector2>(points),
        PlacedNode::Spatial(_) => pack::<Vector3>(points),
    }
}
