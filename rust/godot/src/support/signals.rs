//! All signals are emitted through this module.
//!
//! A handler may call any method or free the node. So a node first does its work and collects its
//! signals, and emits them once nothing is bound or borrowed. That is at the end of a `gd_self`
//! method, or in a deferred call after a notification, because the node stays bound throughout a
//! notification.

use godot::prelude::*;

pub struct Emission {
    pub signal: StringName,
    pub arguments: Vec<Variant>,
}

impl Emission {
    pub fn new(signal: impl Into<StringName>, arguments: &[Variant]) -> Self {
        Self {
            signal: signal.into(),
            arguments: arguments.to_vec(),
        }
    }
}

/// Emits the signals in order, and stops if `node` is freed. Nothing may be bound or borrowed.
pub fn emit(node: &mut Gd<Node>, emissions: impl IntoIterator<Item = Emission>) {
    for emission in emissions {
        if node.is_instance_valid() {
            node.emit_signal(&emission.signal, &emission.arguments);
        }
    }
}

/// Runs `work` in a deferred call, unless `node` has been freed by then.
pub fn defer<T: Inherits<Node>>(node: &Gd<T>, work: impl FnOnce(Gd<T>) + 'static) {
    let mut waiting = Some((node.clone(), work));
    let run = move |_: &[&Variant]| {
        if let Some((node, work)) = waiting.take().filter(|(node, _)| node.is_instance_valid()) {
            work(node);
        }
    };
    Callable::from_fn("deferred", run).call_deferred(&[]);
}
