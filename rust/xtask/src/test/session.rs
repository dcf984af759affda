//! Runs one test file in one Godot process.
//!
//! tests/harness/runner.gd reports through lines that start with `@@`, and checks the errors logged
//! during a test. This module checks what the runner cannot see: errors before and after the tests,
//! leaks at exit, crashes and hangs.

use std::mem;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Tally;
use crate::godot::log;
use crate::process::Watched;

/// Godot has this long to start, and this long to quit.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Returns the mode and the name of each test that needs another kind of process.
pub fn run(
    command: Command,
    file: &str,
    suffix: &str,
    tally: &mut Tally,
) -> Result<Vec<(String, String)>> {
    let has_window = !command.get_args().any(|it| it == "--headless");
    let mut godot = Watched::start(command, TIME_LIMIT)?;
    let mut elsewhere = Vec::new();
    let mut running: Option<(String, Instant)> = None;
    let (mut test_log, mut outer_log) = (Vec::new(), Vec::new());
    let (mut has_begun, mut is_done, mut is_clean) = (false, false, true);
    let mut progress = None;
    let ending = loop {
        let line = match godot.next_line() {
            Ok(Some(line)) => line,
            Ok(None) => break godot.status(),
            Err(error) => break Err(error),
        };
        match *line.split(' ').collect::<Vec<_>>() {
            ["@@elsewhere", mode, method] => elsewhere.push((mode.into(), method.into())),
            ["@@begin", method, seconds] => {
                godot.allow(Duration::from_secs(seconds.parse()?));
                running = Some((format!("{file}::{method}{suffix}"), Instant::now()));
                (has_begun, progress) = (true, None);
            }
            ["@@end", verdict] => {
                godot.allow(TIME_LIMIT);
                if let Some((name, start)) = running.take() {
                    judge(&name, verdict, start, mem::take(&mut test_log), tally);
                }
            }
            ["@@progress", ref words @ ..] => progress = Some(format!("at {}", words.join(" "))),
            ["@@done"] => is_done = true,
            _ if running.is_some() => test_log.push(line),
            _ => {
                // Graphics drivers warn about missing features when a window opens.
                let is_from_driver = has_window && !has_begun && log::is_warning(&line);
                is_clean &= is_from_driver || !log::is_problem(&line);
                outer_log.push(line);
            }
        }
    };
    let cause = match ending {
        Err(error) => error.to_string(),
        Ok(status) if !status.success() || !is_done => format!("Godot stopped with {status}"),
        Ok(_) if !is_clean => "a problem was logged outside the tests".to_owned(),
        Ok(_) => return Ok(elsewhere),
    };
    let (name, mut details) = match running {
        Some((name, _)) => (name, test_log),
        None => (format!("{file}{suffix}"), outer_log),
    };
    details.push(cause);
    details.extend(progress);
    tally.fail(&name, &details);
    Ok(elsewhere)
}

fn judge(name: &str, verdict: &str, start: Instant, mut lines: Vec<String>, tally: &mut Tally) {
    let has_panicked = lines.iter().any(|line| log::is_panic(line));
    if !has_panicked
        && !lines
            .iter()
            .any(|line| line.starts_with("unexpected error"))
    {
        remove_errors(&mut lines);
    }
    if has_panicked || verdict != "passed" {
        return tally.fail(name, &lines);
    }
    tally.pass(name, start.elapsed());
    for line in lines {
        println!("      {line}");
    }
}

/// Removes the errors that the test expected and their indented traces, and keeps what it printed.
fn remove_errors(lines: &mut Vec<String>) {
    let mut in_error = false;
    lines.retain(|line| {
        in_error = log::is_problem(line) || (in_error && line.starts_with([' ', '\t']));
        !in_error && !line.is_empty()
    });
}
