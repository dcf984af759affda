//! NavGridData, which keeps a grid's cells with its scene.

use godot::prelude::*;

/// The cells of a [NavGrid], kept so that a game need not read its level again.
///
/// Put a new one in [member NavGrid.data], and the editor fills it and keeps it up to date. It may be saved as a file of its own, which is much smaller as a compressed [code].res[/code].
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct NavGridData {
    /// What [method NavGrid.save_state] returns.
    #[var(usage_flags = [STORAGE])]
    pub(super) bytes: PackedByteArray,
}
