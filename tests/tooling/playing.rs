//! Lets the bot play a clone of the last commit. Only Linux can run this without a display.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;
use xtask::{addon, files, process, repo};

use crate::checkout::url;

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    process::stdout(Command::new("git").current_dir(folder).args(arguments))
}

/// Returns a new target folder with a copy of the working tree's build. In a shared folder, cargo
/// would mistake the clone's build of Shamble for the working tree's.
fn warm_target() -> Result<PathBuf> {
    addon::build()?;
    let target = repo::target().join("tooling/clone");
    for part in ["release/.fingerprint", "release/build", "release/deps"] {
        for entry in WalkDir::new(repo::target().join(part)) {
            let path = entry?.into_path();
            if path.is_file() {
                files::copy_if_changed(&path, &target.join(path.strip_prefix(repo::target())?))?;
            }
        }
    }
    Ok(target)
}

/// Gives each Rust file of the clone the date of its twin in the working tree, if they are equal.
/// Cargo then compiles only a crate that has a different or a missing file.
fn date_unchanged_files(clone: &Path) -> Result<()> {
    for path in files::list(&clone.join("rust"))? {
        let [own, twin] = [clone, &repo::root()].map(|root| root.join("rust").join(&path));
        if fs::read(&twin).ok() == Some(fs::read(&own)?) {
            File::open(own)?.set_modified(twin.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

#[test]
fn a_clone_plays_and_stays_clean() -> Result<()> {
    let clone = tempfile::tempdir()?;
    git(clone.path(), &["clone", "--quiet", &url(), "."])?;
    date_unchanged_files(clone.path())?;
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
