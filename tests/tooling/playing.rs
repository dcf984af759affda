//! Lets the bot play a clone of the last commit. Only Linux can run this without a display.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;
use xtask::{addon, files, process, repo};

use crate::checkout::url;

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    process::stdout(Command::new("git").current_dir(folder).args(arguments))
}

/// Returns a new target folder with a copy of the compiled dependencies. In a shared folder, cargo
/// would mistake the clone's build of Shamble for the working tree's.
fn warm_target() -> Result<PathBuf> {
    addon::build()?;
    let target = repo::target().join("tooling/clone");
    for part in ["release/.fingerprint", "release/build", "release/deps"] {
        for entry in WalkDir::new(repo::target().join(part)) {
            let path = entry?.into_path();
            let relative = path.strip_prefix(repo::target())?;
            if path.is_file() && !relative.to_string_lossy().contains("shamble") {
                files::copy_if_changed(&path, &target.join(relative))?;
            }
        }
    }
    Ok(target)
}

#[test]
fn a_clone_plays_and_stays_clean() -> Result<()> {
    let clone = tempfile::tempdir()?;
    git(clone.path(), &["clone", "--quiet", &url(), "."])?;
    let mut cargo = repo::cargo();
    cargo
        .current_dir(&clone)
        .env("CARGO_TARGET_DIR", warm_target()?);
    cargo.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = process::stdout(cargo.args(["xtask", "play", "--seconds", "5"]))?;
    for text in ["no display", "kills", "tick"] {
        assert!(
            output.to_lowercase().contains(text),
            "no {text:?} in {output}"
        );
    }
    assert_eq!(git(clone.path(), &["status", "--porcelain"])?, "");
    Ok(())
}
