//! Builds the addon: the folder that a user copies, and the library in it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::godot::ARCHITECTURE;
use crate::platform::Platform;
use crate::{cross, files, notices, process, repo};

/// The addon has this path in any Godot project.
pub const FOLDER: &str = "addons/shamble";

/// The kind of Godot build that a library is made for.
#[derive(Clone, Copy)]
pub enum Engine {
    Full,
    /// The engine was compiled without some of its classes.
    Trimmed,
}

impl Engine {
    /// Returns the cargo arguments that build the library for this engine.
    pub(crate) fn package(self) -> &'static [&'static str] {
        match self {
            Self::Full => &["--package=shamble-godot"],
            Self::Trimmed => &[
                "--package=shamble-godot",
                "--no-default-features",
                "--features=trimmed-engine",
            ],
        }
    }
}

pub fn folder() -> PathBuf {
    repo::godot_project().join(FOLDER)
}

/// Lists the files that a user gets. It leaves out the copy of the library, whose name starts with
/// `~`, that the editor makes on Windows.
pub fn shipped_files() -> Result<Vec<String>> {
    let mut paths = files::list(&folder())?;
    paths.retain(|path| !path.starts_with("bin/~"));
    Ok(paths)
}

/// Returns the path of this platform's library, as shamble.gdextension names it.
pub fn library() -> PathBuf {
    let name = format!("{DLL_PREFIX}shamble.{OS}.{ARCHITECTURE}{DLL_SUFFIX}");
    folder().join("bin").join(name)
}

/// Builds one optimised library for both the editor and exports. An unoptimised crowd is too slow
/// to use.
pub fn build() -> Result<()> {
    build_for(None, Engine::Full)
}

/// Without a `platform`, this builds for this machine with Rust's default linker, and keeps the
/// symbols for a profiler.
pub fn build_for(platform: Option<Platform>, engine: Engine) -> Result<()> {
    match platform {
        Some(platform) => {
            let library = folder().join("bin").join(platform.shipped_file());
            complete(&cross::build(platform, engine)?, &library)
        }
        None => complete(&build_own(engine)?, &library()),
    }
}

fn build_own(engine: Engine) -> Result<PathBuf> {
    let mut cargo = repo::cargo();
    cargo.args(["build", "--release"]).args(engine.package());
    if OS == "macos" {
        // macOS 27 may refuse a library that rustc has stripped (rust-lang/rust#157750).
        cargo.env("CARGO_PROFILE_RELEASE_STRIP", "none");
    }
    process::run(cargo.env("CARGO_TARGET_DIR", repo::target()))?;
    Ok(repo::target().join(format!("release/{DLL_PREFIX}shamble{DLL_SUFFIX}")))
}

fn complete(built: &Path, library: &Path) -> Result<()> {
    files::copy_if_changed(built, library)?;
    files::copy_if_changed(&repo::root().join("LICENSE"), &folder().join("LICENSE"))?;
    notices::update(&folder().join("THIRD-PARTY-NOTICES.md"))
}
