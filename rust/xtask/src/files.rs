//! Lists, reads, writes and copies files.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// Returns the files under `folder`, sorted, as relative paths with forward slashes. It leaves out
/// hidden files, such as Godot's cache. A missing folder gives an empty list.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let visible = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths = Vec::new();
    for entry in visible {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(folder)?;
            paths.push(path.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(paths)
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, making its folders first.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a file unless its size and modification time already match. The new file replaces the old
/// one in a single step, since writing into a library crashes an editor that has it loaded.
pub fn copy_if_changed(from: &Path, to: &Path) -> Result<()> {
    let stamp = |path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?)));
    let copy = || -> Result<()> {
        let (length, modified) = stamp(from)?;
        if stamp(to).ok() != Some((length, modified)) {
            make_parent(to)?;
            let partial = to.with_added_extension("partial");
            fs::copy(from, &partial)?;
            let file = File::options().write(true).open(&partial)?;
            file.set_modified(modified)?;
            drop(file);
            fs::rename(partial, to)?;
        }
        Ok(())
    };
    copy().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

pub fn make_parent(path: &Path) -> Result<()> {
    let parent = path.parent().context("a file needs a folder")?;
    fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))
}
