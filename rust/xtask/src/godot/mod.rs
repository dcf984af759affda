//! Finding and running Godot.

pub mod log;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

/// A Godot editor that is new enough for the extension.
pub struct Godot {
    program: PathBuf,
}

impl Godot {
    pub fn find() -> Result<Self> {
        let program = env::var_os("GODOT4_BIN").context("set GODOT4_BIN to a Godot 4 editor")?;
        Ok(Self {
            program: program.into(),
        })
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Godot, pointed at `project`.
    pub fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("--path").arg(project);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }

    pub fn headless(&self, project: &Path) -> Command {
        let mut command = self.command(project);
        command.arg("--headless");
        command
    }

    /// Imports the assets and lists the named scripts, which a game cannot do for itself.
    pub fn import(&self, project: &Path) -> Result<()> {
        let mut command = self.headless(project);
        command.arg("--import");
        log::run_clean(command).map(drop)
    }
}
