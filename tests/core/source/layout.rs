//! The rules of docs/architecture.md that the source shows.

use std::collections::BTreeMap;

use pathfinding::prelude::strongly_connected_components;

use crate::modules::{ItemPath, Modules};

const CRATES: [&str; 2] = ["core", "godot"];

/// A module may use its parent, whose parts it is one of. Two that lie side by side may not use
/// each other, however deep in them the imports are.
#[test]
fn no_imports_run_in_a_circle() {
    for name in CRATES {
        let modules = Modules::of_crate(name);
        let mut uses = BTreeMap::<ItemPath, Vec<ItemPath>>::new();
        for module in modules.0.keys() {
            for import in modules.imports(module) {
                let used = modules.declaration(&import.path);
                let shared = module.iter().zip(&used).take_while(|(a, b)| a == b).count();
                if let (Some(from), Some(to)) = (module.get(..=shared), used.get(..=shared))
                    && modules.0.contains_key(to)
                {
                    uses.entry(from.to_vec()).or_default().push(to.to_vec());
                }
            }
        }
        let users: Vec<_> = uses.keys().cloned().collect();
        let used_by = |module: &ItemPath| uses.get(module).cloned().unwrap_or_default();
        let mut circles = strongly_connected_components(&users, used_by);
        circles.retain(|circle| circle.len() > 1);
        assert!(
            !users.is_empty() && circles.is_empty(),
            "in {name}: {circles:?}"
        );
    }
}
