//! Helpers for a node's update mode, ancestors and process state.

use godot::classes::Engine;
use godot::classes::ProjectSettings;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use shamble_core::crowd::{MAX_DISTANCE, MIN_GRAVITY, Rules};

/// The node steps itself on every physics tick.
pub const UPDATE_PHYSICS: i32 = 0;
/// The node steps only when a script calls `step`.
pub const UPDATE_MANUAL: i32 = 1;

pub fn in_editor() -> bool {
    godot::init::is_editor_hint()
}

/// Returns `node` and then its ancestors.
pub fn lineage(node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(Some(node.clone()), |node| node.get_parent())
}

/// Returns whether the node's process mode resolves to Disabled, which also takes a physics body
/// out of the world. A node that is only paused is not disabled.
pub fn is_disabled(node: &Gd<Node>) -> bool {
    let mut modes = lineage(node).map(|node| node.get_process_mode());
    modes.find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}

/// Caches the Engine singleton, because looking it up takes longer than calling it.
#[derive(Default)]
pub struct FrameClock(Option<Gd<Engine>>);

impl FrameClock {
    /// Returns the numbers of the current physics frame and process frame.
    pub fn frames(&mut self) -> [u64; 2] {
        let engine = self.0.get_or_insert_with(Engine::singleton);
        [engine.get_physics_frames(), engine.get_process_frames()]
    }
}

/// Returns the project's gravity in 3D. A project that has none still gets that of the Earth,
/// because a thrown agent must come down.
pub fn gravity() -> f32 {
    let setting = ProjectSettings::singleton().get_setting("physics/3d/default_gravity");
    let is_usable = |gravity: &f32| (MIN_GRAVITY..=MAX_DISTANCE).contains(gravity);
    let gravity = setting.try_to_relaxed().ok().filter(is_usable);
    gravity.unwrap_or(Rules::default().gravity)
}
