//! Stepping one crowd, or all of a world that update by physics.

use std::rc::Rc;
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use shamble_core::crowd::CrowdInput;

use super::events;
use super::properties::CrowdProperties;
use super::state::{CROWDS_IN_TREE, CrowdNode, SharedCrowd, Standing, properties};
use super::surroundings::Fault;
use crate::support::threads::InTree;

/// The first crowd of a world whose turn comes in a physics frame steps them all. Nothing may be
/// bound.
pub fn physics_tick(shared: &SharedCrowd, delta: f32) {
    let frame = Some(Engine::singleton().get_physics_frames());
    if shared.borrow().ticked_in == frame {
        return;
    }
    let mut all = CROWDS_IN_TREE.with(InTree::all);
    // By age, so that those who join a world now do so in the same order on every run.
    all.sort_by_key(|other| other.borrow().arrival);
    all.iter()
        .for_each(|other| _ = other.borrow_mut().join_world());
    let is_due = |other: &SharedCrowd| {
        let other = other.borrow();
        Rc::ptr_eq(&other.world, &shared.borrow().world)
            && other.ticked_in != frame
            && other
                .in_tree
                .as_ref()
                .is_some_and(|node| node.can_process())
    };
    let due = all.into_iter().filter(is_due).filter_map(|other| {
        let properties = properties(&other).filter(|properties| !properties.is_manual)?;
        other.borrow_mut().ticked_in = frame;
        Some((other, properties))
    });
    let movers: Vec<_> = due.collect();
    step(&movers, delta);
    movers
        .iter()
        .for_each(|(mover, _)| events::emit_later(mover));
}

/// Steps crowds of one world together. Nothing may be bound.
pub fn step(movers: &[(SharedCrowd, CrowdProperties)], delta: f32) {
    let started = Instant::now();
    for (mover, properties) in movers
        .iter()
        .filter(|(_, properties)| properties.node.is_instance_valid())
    {
        let mut surroundings = std::mem::take(&mut mover.borrow_mut().surroundings);
        surroundings.find_targets(properties);
        surroundings.find_obstacles(properties);
        mover.borrow_mut().surroundings = surroundings;
    }
    // An obstacle's script has run, and may have freed or moved any of them.
    let movers = movers
        .iter()
        .filter(|(_, properties)| properties.node.is_instance_valid());
    let mut nodes: Vec<_> = movers
        .map(|(mover, properties)| (mover.borrow_mut(), properties))
        .collect();
    let standings = nodes.iter_mut().map(|(node, properties)| {
        let standing = node.follow_grid();
        node.apply(properties);
        standing
    });
    let Some(standing) = standings.reduce(|first, _| first) else {
        return;
    };
    let world = Rc::clone(&nodes[0].0.world);
    nodes.retain(|(node, _)| Rc::ptr_eq(&node.world, &world));

    let can_move = matches!(standing, Standing::OpenGround | Standing::OnGrid(..));
    if can_move {
        for (node, properties) in &mut nodes {
            spawn_if_owed(node, properties);
            let crowd = node.crowd;
            node.quarries
                .follow(properties, &mut world.borrow_mut(), crowd);
        }
        let inputs: Vec<_> = nodes.iter().map(|(node, _)| input_of(node)).collect();
        let outcome = world.borrow_mut().step(delta, &inputs);
        if nodes[0].0.member("step").ok(outcome).is_none() {
            return;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    for (node, _) in &mut nodes {
        (node.is_moving, node.step_seconds) = (can_move && delta > 0.0, seconds);
        node.version += 1;
        log_new_faults(node, standing);
    }
}

/// The agents of `initial_count`. The node's targets have been found.
pub fn spawn_if_owed(node: &mut CrowdNode, properties: &CrowdProperties) {
    let is_due = node.owes_initial_spawn && !node.awaits_grid();
    node.owes_initial_spawn &= !is_due;
    if is_due && properties.initial_count > 0 {
        let spawned = spawn_initial(node, properties, properties.initial_count);
        node.member("initial_count").ok(spawned);
    }
}

pub fn spawn_initial(
    node: &mut CrowdNode,
    properties: &CrowdProperties,
    count: usize,
) -> Result<(), String> {
    let (kind, center) = (
        properties.kind_index(0)?,
        node.placed.frame().unwrap_or_default(),
    );
    // Colliders leave open ground where no player goes, such as outside the outer walls.
    let has_colliders = node
        .join_world()
        .is_some_and(|grid| grid.unread().has_colliders);
    let (center, targets) = (center.to_plane.translation, &node.surroundings.targets);
    let goals = match has_colliders {
        true => vec![center],
        false => targets.iter().map(|target| target.center).collect(),
    };
    node.version += 1;
    let spawned = node
        .world()
        .spawn_around(node.crowd, count, center, &goals, targets, kind);
    spawned.map(drop).map_err(|cause| cause.to_string())
}

fn input_of(node: &CrowdNode) -> CrowdInput<'_> {
    let mut input = CrowdInput::chasing(node.crowd, &node.surroundings.targets);
    input.obstacles = &node.surroundings.obstacles;
    input.target_heights = &node.surroundings.target_heights;
    input.obstacle_heights = &node.surroundings.obstacle_heights;
    input
}

fn log_new_faults(node: &mut CrowdNode, standing: Standing) {
    let mut faults = std::mem::take(&mut node.surroundings.faults);
    if let Standing::Refused(cause) = standing {
        faults.push(Fault {
            key: Some(node.placed.id()),
            message: cause.to_string(),
        });
    }
    for fault in faults
        .iter()
        .filter(|fault| !node.logged_faults.contains(&fault.key))
    {
        node.member("step").error(&fault.message);
    }
    node.logged_faults = faults.iter().map(|fault| fault.key).collect();
}
