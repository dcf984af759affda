//! Finds, installs and runs Godot.

mod debian;
mod download;
pub mod log;
mod search;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use download::Release;
pub use search::{Search, Source};

/// Godot's name for this processor.
pub const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") {
    "arm64"
} else {
    std::env::consts::ARCH
};
const OLDEST: (u32, u32) = (4, 4);

/// A Godot editor that is new enough for the extension.
#[derive(Debug)]
pub struct Godot {
    program: PathBuf,
    description: String,
    version: (u32, u32),
}

impl Godot {
    /// Finds the user's Godot, and installs one if there is none.
    pub fn find() -> Result<Self> {
        Search::from_environment().run()
    }

    fn at(program: PathBuf) -> Result<Self> {
        // Godot 3 exits with 255 after printing its version, so only the text counts.
        let shown = program.display();
        let output = Command::new(&program).arg("--version").output();
        let output = output.with_context(|| format!("cannot start {shown}"))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let parse = |line: &str| {
            let mut numbers = line.split('.').map(|number| number.parse().ok());
            Some((line.trim().to_owned(), (numbers.next()??, numbers.next()??)))
        };
        let (description, version) = text.lines().find_map(parse).with_context(|| {
            let errors = String::from_utf8_lossy(&output.stderr);
            format!("{shown} printed no Godot version\n{errors}")
        })?;
        let (major, minor) = OLDEST;
        ensure!(
            version >= OLDEST,
            "{shown} is Godot {description}, and Shamble needs {major}.{minor} or later"
        );
        Ok(Self {
            program,
            description,
            version,
        })
    }

    /// Returns the full version, such as `4.6.3.stable.official.0123abcde`.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Returns the major and the minor version.
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Returns a command that runs Godot on `project`.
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
