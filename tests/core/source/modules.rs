//! A crate's modules, parsed, and what their imports lead to.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use syn::{Item, UseTree};

/// From the crate's root, which is the empty path.
pub type ItemPath = Vec<String>;

/// One name that a `use` brings in.
pub struct Import {
    pub name: String,
    pub path: ItemPath,
}

pub struct Modules(pub BTreeMap<ItemPath, Vec<Item>>);

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn joined(module: &[String], name: impl ToString) -> ItemPath {
    [module, &[name.to_string()]].concat()
}

impl Modules {
    /// `name` is the crate's folder under `rust`.
    pub fn of_crate(name: &str) -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.read(&checkout().join("rust").join(name).join("src"), Vec::new());
        modules
    }

    fn read(&mut self, source: &Path, module: ItemPath) {
        let place = source.join(module.join("/"));
        let files = [
            place.join("lib.rs"),
            place.join("mod.rs"),
            place.with_extension("rs"),
        ];
        let text = files.iter().find_map(|file| fs::read_to_string(file).ok());
        let items = syn::parse_file(&text.unwrap()).unwrap().items;
        for item in &items {
            if let Item::Mod(child) = item
                && child.content.is_none()
            {
                self.read(source, joined(&module, &child.ident));
            }
        }
        self.0.insert(module, items);
    }

    /// What `module` imports from its own crate.
    pub fn imports(&self, module: &[String]) -> Vec<Import> {
        let mut imports = Vec::new();
        for item in &self.0[module] {
            if let Item::Use(item) = item {
                flatten(&item.tree, Vec::new(), &mut |name, path| {
                    imports.extend(
                        self.absolute(module, path)
                            .map(|path| Import { name, path }),
                    );
                });
            }
        }
        imports
    }

    /// Where the item at `path` is declared, behind any re-exports.
    pub fn declaration(&self, path: &[String]) -> ItemPath {
        let mut place = Vec::new();
        for name in path {
            let imports = self.0.contains_key(&place).then(|| self.imports(&place));
            let import = imports
                .into_iter()
                .flatten()
                .find(|import| import.name == *name);
            let own = joined(&place, name);
            place = match import {
                Some(import) if !self.0.contains_key(&own) => self.declaration(&import.path),
                _ => own,
            };
        }
        place
    }

    /// `None` for a path into another crate.
    fn absolute(&self, module: &[String], path: ItemPath) -> Option<ItemPath> {
        let supers = path.iter().take_while(|name| *name == "super").count();
        match path[0].as_str() {
            "crate" => Some(path[1..].to_vec()),
            "super" => Some([&module[..module.len() - supers], &path[supers..]].concat()),
            first => {
                (self.0.contains_key(&joined(module, first))).then(|| [module, &path].concat())
            }
        }
    }
}

fn flatten(tree: &UseTree, prefix: ItemPath, found: &mut impl FnMut(String, ItemPath)) {
    match tree {
        UseTree::Path(path) => flatten(&path.tree, joined(&prefix, &path.ident), found),
        UseTree::Name(leaf) if leaf.ident == "self" => {
            found(prefix[prefix.len() - 1].clone(), prefix)
        }
        UseTree::Name(leaf) => found(leaf.ident.to_string(), joined(&prefix, &leaf.ident)),
        UseTree::Rename(leaf) => found(leaf.rename.to_string(), joined(&prefix, &leaf.ident)),
        UseTree::Glob(_) => found("*".into(), prefix),
        UseTree::Group(group) => {
            (group.items.iter()).for_each(|tree| flatten(tree, prefix.clone(), found));
        }
    }
}
