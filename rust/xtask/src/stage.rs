//! A stage is the Godot project that a command runs in. It is either godot-project itself or a copy
//! under target/, which keeps the tests out of the real project.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::godot::Godot;
use crate::{files, repo};

pub const SETTINGS: &str = "project.godot";
pub const EXTENSION_LIST: &str = ".godot/extension_list.cfg";

pub struct Stage {
    folder: PathBuf,
    /// Maps each file of the stage to its source.
    sources: BTreeMap<String, PathBuf>,
}

impl Stage {
    /// Returns godot-project itself as a stage.
    pub fn original() -> Result<Self> {
        let folder = repo::godot_project();
        let paths = files::list(&folder)?.into_iter();
        let sources = paths
            .map(|path| (path.clone(), folder.join(path)))
            .collect();
        Ok(Self { folder, sources })
    }

    /// Brings target/stage/`name` up to date. It holds godot-project and the checkout's `extra`
    /// folders at their own paths. `settings` overrides the project's settings.
    pub fn prepare(name: &str, extra: &[&str], settings: &str) -> Result<Self> {
        let Self {
            folder: project,
            mut sources,
        } = Self::original()?;
        for prefix in extra {
            let folder = repo::root().join(prefix);
            for path in files::list(&folder)? {
                sources.insert(format!("{prefix}/{path}"), folder.join(path));
            }
        }
        let folder = repo::target().join("stage").join(name);
        let stage = Self { folder, sources };
        stage.mirror()?;
        let own_settings = files::read(&project.join(SETTINGS))?;
        files::write(&stage.folder.join(SETTINGS), own_settings + settings)?;
        let list = stage.folder.join(EXTENSION_LIST);
        files::copy_if_changed(&project.join(EXTENSION_LIST), &list)?;
        Ok(stage)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the .uid and .import files that Godot has added here, as relative paths.
    pub fn added_by_godot(&self) -> Result<Vec<String>> {
        let mut paths = files::list(&self.folder)?;
        paths.retain(|path| !self.sources.contains_key(path));
        Ok(paths)
    }

    /// Imports the project, which takes several seconds. It is skipped if nothing that an import
    /// records has changed.
    pub fn import(&self, godot: &Godot) -> Result<()> {
        self.when_changed(godot, "import", import_key, || {
            eprintln!("Importing {}", self.folder.display());
            godot.import(&self.folder)
        })
    }

    /// Does `work` unless it last succeeded with the same Godot and the same `key` of each file.
    pub fn when_changed(
        &self,
        godot: &Godot,
        name: &str,
        key: fn(&Path) -> Result<Vec<u8>>,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        godot.description().hash(&mut hasher);
        for (path, source) in &self.sources {
            let key = key(source)?;
            if !key.is_empty() {
                (path, key).hash(&mut hasher);
            }
        }
        let fingerprint = hasher.finish().to_string();
        let record = self.folder.join(format!(".godot/xtask-{name}"));
        if files::read(&record).is_ok_and(|last| last == fingerprint) {
            return Ok(());
        }
        files::write(&record, "unfinished")?;
        work()?;
        files::write(&record, fingerprint)
    }

    fn mirror(&self) -> Result<()> {
        for path in self.added_by_godot()? {
            // Godot writes these beside a file, so they are removed along with that file.
            let owner = path.trim_end_matches(".uid").trim_end_matches(".import");
            if !self.sources.contains_key(owner) {
                fs::remove_file(self.folder.join(path))?;
            }
        }
        for (path, source) in &self.sources {
            files::copy_if_changed(source, &self.folder.join(path))?;
        }
        Ok(())
    }
}

/// Returns a file's contents. A library gives no bytes, because neither an import nor a pack reads
/// it.
pub fn contents_key(path: &Path) -> Result<Vec<u8>> {
    match extension(path) {
        "so" | "dll" | "dylib" | "wasm" => Ok(Vec::new()),
        _ => Ok(fs::read(path)?),
    }
}

/// Returns the part of a file that an import records.
fn import_key(path: &Path) -> Result<Vec<u8>> {
    let starts: &[&str] = match extension(path) {
        "gd" if files::read(path)?.contains("class_name ") => &["class_name ", "extends ", "@"],
        "tscn" | "tres" => &["[gd_scene", "[gd_resource"],
        "gd" | "gdshader" | "gdshaderinc" | "md" | "txt" => return Ok(Vec::new()),
        _ => return contents_key(path),
    };
    let text = files::read(path)?;
    let lines = text.lines();
    let lines = lines.filter(|line| starts.iter().any(|start| line.starts_with(start)));
    Ok(lines.collect::<String>().into_bytes())
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|it| it.to_str()).unwrap_or("")
}
