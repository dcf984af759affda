//! The folder that a user copies, and the library in it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::Result;

use crate::godot::ARCHITECTURE;
use crate::{files, notices, process, repo};

/// Where the addon lies in any Godot project.
pub const FOLDER: &str = "addons/shamble";

pub fn folder() -> PathBuf {
    repo::godot_project().join(FOLDER)
}

/// What a user gets. On Windows the editor loads a copy of the library whose name starts with `~`.
pub fn shipped_files() -> Result<Vec<String>> {
    let mut paths = files::list(&folder())?;
    paths.retain(|path| !path.starts_with("bin/~"));
    Ok(paths)
}

/// This platform's library, as shamble.gdextension names it.
pub fn library() -> PathBuf {
    let name = format!("{DLL_PREFIX}shamble.{OS}.{ARCHITECTURE}{DLL_SUFFIX}");
    folder().join("bin").join(name)
}

/// One optimised library serves the editor and exports, since a crowd is unusable without that.
pub fn build() -> Result<()> {
    let mut cargo = repo::cargo();
    cargo.args(["build", "--release", "--package", "shamble-godot"]);
    if OS == "macos" {
        // macOS 27 may refuse a library that rustc has stripped (rust-lang/rust#157750).
        cargo.env("CARGO_PROFILE_RELEASE_STRIP", "none");
    }
    process::run(cargo.env("CARGO_TARGET_DIR", repo::target()))?;
    let built = repo::target().join(format!("release/{DLL_PREFIX}shamble{DLL_SUFFIX}"));
    files::copy_if_changed(&built, &library())?;
    files::copy_if_changed(&repo::root().join("LICENSE"), &folder().join("LICENSE"))?;
    notices::update(&folder().join("THIRD-PARTY-NOTICES.md"))
}
