//! The crowds in the scene tree, so that they keep apart and show in the debugger's monitors.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::Performance;
use godot::prelude::*;
use shamble_core::crowd::Crowd;

use crate::support::scene::in_editor;

const AGENTS_MONITOR: &str = "Shamble/Crowd agents";
const STEP_MONITOR: &str = "Shamble/Crowd step (ms)";

thread_local! {
    static IN_TREE: RefCell<Vec<Rc<Shared>>> = const { RefCell::new(Vec::new()) };
}

/// What other crowds and the monitors read of a crowd, without binding its node.
#[derive(Default)]
pub struct Shared {
    pub crowd: RefCell<Crowd>,
    pub grid: Cell<Option<InstanceId>>,
    pub step_seconds: Cell<f64>,
}

pub fn enlist(shared: &Rc<Shared>) {
    if in_editor() {
        return;
    }
    if IN_TREE.with_borrow(Vec::is_empty) {
        add_monitor(AGENTS_MONITOR, |shared| {
            shared.crowd.borrow().count() as f64
        });
        add_monitor(STEP_MONITOR, |shared| shared.step_seconds.get() * 1000.0);
    }
    IN_TREE.with_borrow_mut(|all| all.push(Rc::clone(shared)));
}

pub fn discharge(shared: &Rc<Shared>) {
    IN_TREE.with_borrow_mut(|all| all.retain(|other| !Rc::ptr_eq(other, shared)));
    let mut performance = Performance::singleton();
    for monitor in [AGENTS_MONITOR, STEP_MONITOR] {
        if IN_TREE.with_borrow(Vec::is_empty) && performance.has_custom_monitor(monitor) {
            performance.remove_custom_monitor(monitor);
        }
    }
}

/// The other crowds on the same grid.
pub fn neighbours(of: &Rc<Shared>) -> Vec<Rc<Shared>> {
    let shares_grid = |other: &&Rc<Shared>| {
        of.grid.get().is_some() && other.grid == of.grid && !Rc::ptr_eq(other, of)
    };
    IN_TREE.with_borrow(|all| all.iter().filter(shares_grid).cloned().collect())
}

fn add_monitor(name: &'static str, measure: fn(&Shared) -> f64) {
    let total = move |_: &[&Variant]| {
        IN_TREE.with_borrow(|all| all.iter().map(|shared| measure(shared)).sum::<f64>())
    };
    Performance::singleton().add_custom_monitor(name, &Callable::from_fn(name, total));
}
