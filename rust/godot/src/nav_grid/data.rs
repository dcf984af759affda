//! NavGridData stores a grid's cells with its scene.

use godot::prelude::*;

/// Stores the cells of a [NavGrid], so that a game does not have to read its level again.
///
/// ```gdscript
/// var grid := NavGrid.new()
/// grid.data = NavGridData.new()
/// grid.text = "....\n.##.\n...."
/// add_child(grid)
/// ```
///
/// See [code]docs/levels.md[/code] in the manual.
///
/// Put a new one in [member NavGrid.data], and the editor fills it and keeps it up to date. You can
/// save it as a separate file, which is much smaller in the compressed [code].res[/code] format.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct NavGridData {
    /// The cells, in the format of [method NavGrid.save_state].
    #[var(usage_flags = [STORAGE])]
    pub(super) bytes: PackedByteArray,
}
