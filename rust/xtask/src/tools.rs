//! Programs from PyPI and conda-forge, each installed once into a folder of the cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{files, process, repo};

/// Returns the folder of programs of a virtual environment called `name` that holds `packages`.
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

/// Returns the prefix that holds `package`, which is `NAME=VERSION`.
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

/// Neither kind of environment can be moved, so a mark tells a whole one from a broken one.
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
