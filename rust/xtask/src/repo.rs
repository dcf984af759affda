//! Locates the folders of the checkout and the cache.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn root() -> PathBuf {
    // The value at run time stays right when checkouts share a target folder.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    let root = Path::new(&manifest).ancestors().nth(2);
    root.expect("xtask lies in rust/xtask").to_owned()
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn godot_project() -> PathBuf {
    root().join("godot-project")
}

/// Returns the user's cache folder for the programs that xtask installs.
pub fn cache() -> PathBuf {
    let home = env::home_dir().unwrap_or_else(target);
    let (variable, default) = match env::consts::OS {
        "windows" => ("LOCALAPPDATA", "AppData/Local"),
        "macos" => ("XDG_CACHE_HOME", "Library/Caches"),
        _ => ("XDG_CACHE_HOME", ".cache"),
    };
    let folder = setting(variable).map_or(home.join(default), PathBuf::from);
    folder.join("shamble")
}

/// Returns an environment variable, or `None` if it is unset or empty.
pub fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Returns a command for the cargo that started xtask, which runs in the repository's root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}
