//! How a node takes part in the scene tree.

use godot::classes::Engine;
use godot::classes::node::ProcessMode;
use godot::prelude::*;

/// The node steps itself on every physics tick.
pub const UPDATE_PHYSICS: i32 = 0;
/// The node steps only when a script calls `step`.
pub const UPDATE_MANUAL: i32 = 1;

pub fn in_editor() -> bool {
    godot::init::is_editor_hint()
}

/// `node` first.
pub fn lineage(node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(Some(node.clone()), |node| node.get_parent())
}

/// Whether its process mode is Disabled, which takes a physics body out of the world too. A node
/// that is only paused is still there.
pub fn is_disabled(node: &Gd<Node>) -> bool {
    let mut modes = lineage(node).map(|node| node.get_process_mode());
    modes.find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}

/// Keeps the engine, as finding it takes longer than asking it.
#[derive(Default)]
pub struct FrameClock(Option<Gd<Engine>>);

impl FrameClock {
    /// The numbers of the physics frame and of the process frame.
    pub fn frames(&mut self) -> [u64; 2] {
        let engine = self.0.get_or_insert_with(Engine::singleton);
        [engine.get_physics_frames(), engine.get_process_frames()]
    }
}
