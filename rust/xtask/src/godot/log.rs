//! Judging Godot by what it logs, since it exits with 0 after errors, panics and leaks alike.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::process::{self, Watched};

const TIME_LIMIT: Duration = Duration::from_secs(300);

pub fn is_panic(line: &str) -> bool {
    line.contains("[panic") || line.contains("panicked at")
}

pub fn is_warning(line: &str) -> bool {
    line.starts_with("WARNING:")
}

/// Whether `line` begins an error, a warning (which is how leaks show) or a panic.
pub fn is_problem(line: &str) -> bool {
    let errors = ["ERROR:", "SCRIPT ERROR:", "SHADER ERROR:"];
    errors.iter().any(|kind| line.starts_with(kind)) || is_warning(line) || is_panic(line)
}

/// Runs Godot to its end and returns its log. A problem, a bad exit or a hang is an error.
pub fn run_clean(command: Command) -> Result<String> {
    let line = process::line(&command);
    let mut godot = Watched::start(command, TIME_LIMIT)?;
    let mut log = String::new();
    loop {
        match godot.next_line() {
            Ok(Some(line)) => log += &(line + "\n"),
            Ok(None) => break,
            Err(error) => bail!("{line} {error}:\n{log}"),
        }
    }
    let status = godot.status()?;
    if !status.success() {
        bail!("{line} ended with {status}:\n{log}");
    }
    if log.lines().any(is_problem) {
        bail!("{line} logged a problem:\n{log}");
    }
    Ok(log)
}
