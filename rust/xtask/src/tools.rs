//! Installs programs from PyPI and conda-forge, each once and into its own folder of the cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{files, process, repo};

/// Installs `packages` in a virtual environment called `name`, and returns its folder of programs.
pub fn from_pypi(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let programs = if cfg!(windows) { "Scripts" } else { "bin" };
    let folder = install_once(name, |folder| {
        let python = if cfg!(windows) { "python" } else { "python3" };
        process::run(Command::new(python).args(["-m", "venv"]).arg(folder))?;
        let mut pip = Command::new(folder.join(programs).join("pip"));
        process::run(pip.args(["install", "--quiet"]).args(packages))
    })?;
    Ok(folder.join(programs))
}

/// Installs `package`, which is `NAME=VERSION`, and returns its prefix.
pub fn from_conda(package: &str, options: &[&str]) -> Result<PathBuf> {
    install_once(&package.replace('=', "-"), |folder| {
        ensure!(
            !process::on_path("micromamba").is_empty(),
            "micromamba, which could fetch {package}, is not on PATH"
        );
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--quiet", "--yes", "--channel", "conda-forge"]);
        micromamba.args(options).arg("--prefix").arg(folder);
        process::run(micromamba.arg(package))
    })
}

/// Neither kind of environment can be moved into place, so a marker file shows that it is complete.
fn install_once(name: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = repo::cache().join(name);
    let mark = folder.join("complete");
    if !mark.exists() {
        eprintln!("Installing {name} into {}", folder.display());
        install(&folder)?;
        files::write(&mark, "")?;
    }
    Ok(folder)
}
