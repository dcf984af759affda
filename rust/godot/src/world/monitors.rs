//! The crowds in the debugger's Monitors tab.

use std::rc::Rc;

use godot::classes::Performance;
use godot::prelude::*;
use shamble_core::crowd::Phase;

use super::{CROWDS_IN_TREE, CrowdNode};
use crate::support::scene::in_editor;
use crate::support::threads::InTree;

#[derive(Clone, Copy)]
enum Monitor {
    Agents,
    Asleep,
    Step,
    Phase(Phase),
}

/// They are there for as long as a crowd is in the tree.
pub fn show_or_hide() {
    let is_wanted = !in_editor() && !CROWDS_IN_TREE.with(InTree::all).is_empty();
    let mut performance = Performance::singleton();
    let phases = Phase::ALL.iter().copied().map(Monitor::Phase);
    for monitor in [Monitor::Agents, Monitor::Asleep, Monitor::Step]
        .into_iter()
        .chain(phases)
    {
        let name = monitor.name();
        match (performance.has_custom_monitor(&name), is_wanted) {
            (false, true) => {
                let read = Callable::from_fn(name.clone(), move |_: &[&Variant]| monitor.total());
                performance.add_custom_monitor(&name, &read);
            }
            (true, false) => performance.remove_custom_monitor(&name),
            _ => {}
        }
    }
}

impl Monitor {
    fn name(self) -> String {
        match self {
            Self::Agents => "Shamble/Crowd agents".into(),
            Self::Asleep => "Shamble/Crowd agents asleep".into(),
            Self::Step => "Shamble/Crowd step (ms)".into(),
            Self::Phase(phase) => format!("Shamble/Crowd phase {phase:?} (ms)"),
        }
    }

    fn total(self) -> f64 {
        let all = CROWDS_IN_TREE.with(InTree::all);
        let mut nodes: Vec<_> = all.iter().map(|node| node.borrow()).collect();
        nodes.retain(|node| !node.is_disabled);
        // Crowds that stepped together have one time, which counts once.
        let key = |node: &CrowdNode| match self {
            Self::Agents | Self::Asleep => (node.placed.id().to_i64() as usize, 0),
            Self::Step => (Rc::as_ptr(&node.world).addr(), node.step_seconds.to_bits()),
            Self::Phase(_) => (Rc::as_ptr(&node.world).addr(), 0),
        };
        nodes.sort_by_key(|node| key(node));
        nodes.dedup_by_key(|node| key(node));
        nodes.iter().map(|node| self.read(node)).sum()
    }

    fn read(self, node: &CrowdNode) -> f64 {
        match self {
            Self::Agents => node.core().count(node.crowd) as f64,
            Self::Asleep => node.core().sleeping(node.crowd) as f64,
            Self::Step => node.step_seconds * 1000.0,
            Self::Phase(phase) => node.core().phase_times().get(phase).as_secs_f64() * 1000.0,
        }
    }
}
