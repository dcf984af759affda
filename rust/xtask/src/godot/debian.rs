//! Installs Godot from Debian testing, since Debian 12 has only Godot 3.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{files, repo};

pub fn is_this_system() -> bool {
    files::read(Path::new("/etc/os-release"))
        .is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

/// Unpacks Godot under `cache` unless it is there, and returns the program.
pub fn install(cache: &Path) -> Result<PathBuf> {
    let folder = cache.join("godot-debian");
    let program = folder.join("bin/godot");
    if !program.is_file() {
        eprintln!(
            "Installing Godot from Debian testing into {}",
            folder.display()
        );
        let script = repo::root().join("rust/xtask/src/godot/debian.sh");
        let status = Command::new("bash").arg(script).arg(&folder).status()?;
        ensure!(status.success(), "unpacking Debian's packages failed");
    }
    Ok(program)
}
