//! Adds the text maps that scenes name to an exported game. Godot exports only resources by itself.

use godot::classes::{EditorExportPlugin, FileAccess, IEditorExportPlugin};
use godot::prelude::*;
use rustc_hash::FxHashSet;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct ShambleExportPlugin {
    /// The maps that are already in this export.
    added: FxHashSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for ShambleExportPlugin {
    fn get_name(&self) -> GString {
        "Shamble".into()
    }

    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        if class != "PackedScene" {
            return;
        }
        for map in text_files_of(&path) {
            if FileAccess::file_exists(&map) && self.added.insert(map.to_string()) {
                let bytes = FileAccess::get_file_as_bytes(&map);
                self.base_mut().add_file(&map, &bytes, false);
            }
        }
    }

    fn export_end(&mut self) {
        self.added.clear();
    }

    // The trait requires these three, though Godot calls them only if a plugin asks for it.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// The `text_file` of each NavGrid in the scene at `path`, where it is a file of the project.
fn text_files_of(path: &GString) -> Vec<GString> {
    let scene = try_load::<PackedScene>(path).ok();
    let Some(state) = scene.and_then(|scene| scene.get_state()) else {
        return Vec::new();
    };
    // A node of an instanced or inherited scene has no type here.
    let may_be_grid = |&node: &i32| {
        let class = state.get_node_type(node);
        class.is_empty() || class == "NavGrid"
    };
    (0..state.get_node_count())
        .filter(may_be_grid)
        .flat_map(|node| (0..state.get_node_property_count(node)).map(move |at| (node, at)))
        .filter(|&(node, at)| state.get_node_property_name(node, at) == "text_file")
        .filter_map(|(node, at)| state.get_node_property_value(node, at).try_to().ok())
        .filter(|map: &GString| map.begins_with("res://"))
        .collect()
}
