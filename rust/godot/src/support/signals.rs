//! The one way to emit a signal.
//!
//! A handler may call anything, or free the node. So a node first does its work and collects what
//! it has to say, and that goes out once nothing is bound or borrowed: at the end of a `gd_self`
//! method, or deferred from a notification, throughout which the engine holds the node.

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

/// Emits each in turn, for as long as `node` lives. Nothing may be bound or borrowed.
pub fn emit(node: &mut Gd<Node>, emissions: impl IntoIterator<Item = Emission>) {
    for emission in emissions {
        if node.is_instance_valid() {
            node.emit_signal(&emission.signal, &emission.arguments);
        }
    }
}

/// Runs `work` when the engine is done with its present notifications, unless `node` has been
/// freed by then.
pub fn defer<T: Inherits<Node>>(node: &Gd<T>, work: impl FnOnce(Gd<T>) + 'static) {
    let mut waiting = Some((node.clone(), work));
    let run = move |_: &[&Variant]| {
        if let Some((node, work)) = waiting.take().filter(|(node, _)| node.is_instance_valid()) {
            work(node);
        }
    };
    Callable::from_fn("deferred", run).call_deferred(&[]);
}
