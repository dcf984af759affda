//! The folder that a user copies, and the library in it.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::Result;

use crate::{files, process, repo};

/// Where the addon lies in any Godot project.
pub const FOLDER: &str = "addons/shamble";

/// This platform's library, as shamble.gdextension names it.
pub fn library() -> PathBuf {
    let arch = if ARCH == "aarch64" { "arm64" } else { ARCH };
    let name = format!("{DLL_PREFIX}shamble.{OS}.{arch}{DLL_SUFFIX}");
    repo::godot_project().join(FOLDER).join("bin").join(name)
}

/// One optimised library serves the editor and exports, since a crowd is unusable without that.
pub fn build() -> Result<()> {
    process::run(
        repo::cargo()
            .args(["build", "--release", "--package", "shamble-godot"])
            .env("CARGO_TARGET_DIR", repo::target()),
    )?;
    let built = repo::target().join(format!("release/{DLL_PREFIX}shamble{DLL_SUFFIX}"));
    files::copy_if_changed(&built, &library())
}
