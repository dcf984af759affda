//! Checks Godot's log for problems, since Godot exits with 0 even after errors, panics and leaks.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::process::{self, Watched};

/// A script error before `quit()` would leave Godot running forever.
const TIME_LIMIT: Duration = Duration::from_secs(300);
/// A run that shows its output may go on for as long as it keeps printing.
const SILENCE_LIMIT: Duration = Duration::from_secs(900);

pub fn is_panic(line: &str) -> bool {
    line.contains("[panic") || line.contains("panicked at")
}

pub fn is_warning(line: &str) -> bool {
    line.starts_with("WARNING:")
}

/// Returns whether `line` begins an error, a warning or a panic. Leaks are logged as warnings.
pub fn is_problem(line: &str) -> bool {
    let errors = ["ERROR:", "SCRIPT ERROR:", "SHADER ERROR:"];
    errors.iter().any(|kind| line.starts_with(kind)) || is_warning(line) || is_panic(line)
}

/// Runs Godot to its end and returns its log. A problem, a bad exit or a hang is an error.
pub fn run_clean(command: Command) -> Result<String> {
    let mut log = String::new();
    let outcome = follow(command, TIME_LIMIT, |line, _| log.extend([line, "\n"]));
    outcome.with_context(|| format!("Godot's log was:\n{log}"))?;
    Ok(log)
}

/// Works like [`run_clean`], but prints the log to the terminal.
pub fn run_aloud(command: Command) -> Result<()> {
    follow(command, SILENCE_LIMIT, |line, godot| {
        println!("{line}");
        godot.allow(SILENCE_LIMIT);
    })
}

fn follow(
    command: Command,
    limit: Duration,
    mut on_line: impl FnMut(&str, &mut Watched),
) -> Result<()> {
    let name = process::line(&command);
    let mut godot = Watched::start(command, limit)?;
    let mut is_clean = true;
    while let Some(line) = godot.next_line().with_context(|| name.clone())? {
        is_clean &= !is_problem(&line);
        on_line(&line, &mut godot);
    }
    let status = godot.status()?;
    ensure!(status.success(), "{name} ended with {status}");
    ensure!(is_clean, "{name} logged a problem");
    Ok(())
}
