//! What a navigator does to the scene after a script's call, once it is no longer borrowed.

use godot::meta::GodotType;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

use super::pilot::Pose;

/// A signal's name and arguments.
pub type Emission = (StringName, Vec<Variant>);

/// A method's result, which moves the actor and emits signals when it is dropped.
///
/// godot-rust drops a result after it has let go of the node, so a handler may call back or free
/// the node. `gd_self` allows that too, but its cast costs as much as the rest of a turn.
pub struct Reply<T> {
    value: T,
    pose: Option<Pose>,
    emitter: Option<Gd<Node>>,
    signals: Vec<Emission>,
}

impl<T> Reply<T> {
    pub fn new(value: T, pose: Option<Pose>, emitter: &Gd<Node>, signals: Vec<Emission>) -> Self {
        Self {
            value,
            pose,
            emitter: (!signals.is_empty()).then(|| emitter.clone()),
            signals,
        }
    }
}

impl<T> Drop for Reply<T> {
    fn drop(&mut self) {
        if let Some(pose) = self.pose.take() {
            pose.apply();
        }
        for (name, arguments) in &self.signals {
            if let Some(emitter) = self
                .emitter
                .as_mut()
                .filter(|node| node.is_instance_valid())
            {
                emitter.emit_signal(name, arguments);
            }
        }
    }
}

impl<T: GodotType> GodotConvert for Reply<T> {
    type Via = T;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: GodotType + ToGodot + Copy> ToGodot for Reply<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> T {
        self.value
    }
}
