//! `cargo xtask test`: the core's tests, the tests inside Godot, and those of the tooling.

mod session;
mod suite;
mod tally;

use std::time::Duration;

use anyhow::{Result, ensure};

pub use suite::Suite;
pub use tally::Tally;

use crate::godot::Godot;
use crate::process::Watched;
use crate::{addon, export, repo};

const CARGO_TIME_LIMIT: Duration = Duration::from_secs(3600);

pub fn run(filter: Option<&str>) -> Result<()> {
    let godot = Godot::find()?;
    addon::build()?;
    let mut tally = Tally::default();
    if filter.is_none() {
        cargo_test(&[], &mut tally)?;
    }
    Suite::prepare(&godot, "tests/godot")?.run(filter.unwrap_or(""), &mut tally)?;
    if filter.is_none() {
        // One at a time, since they build and copy the same addon.
        let tooling = [
            "--package=xtask",
            "--test=tooling",
            "--",
            "--test-threads=1",
        ];
        let exports = export::release_template(&godot).map(|_| "--include-ignored");
        cargo_test(&[&tooling[..], exports.as_slice()].concat(), &mut tally)?;
    }
    println!("{tally}");
    ensure!(tally.failures.is_empty(), "some tests failed");
    ensure!(tally.passed + tally.skipped > 0, "no test ran");
    let in_ci = repo::setting("CI").is_some();
    ensure!(tally.skipped == 0 || !in_ci, "CI allows no skipped test");
    Ok(())
}

fn cargo_test(arguments: &[&str], tally: &mut Tally) -> Result<()> {
    let mut command = repo::cargo();
    command.args(["test", "--no-fail-fast"]).args(arguments);
    let mut cargo = Watched::start(command, CARGO_TIME_LIMIT)?;
    let failures_before = tally.failures.len();
    while let Some(line) = cargo.next_line()? {
        println!("{line}");
        // Passes are counted from the summary, as a test's own output can split its line.
        if let Some(summary) = line.strip_prefix("test result: ") {
            tally.passed += count(summary, " passed;");
            tally.skipped += count(summary, " ignored;");
        } else if let Some(name) =
            (line.strip_prefix("test ")).and_then(|it| it.strip_suffix(" ... FAILED"))
        {
            tally.failures.push(name.to_owned());
        }
    }
    if !cargo.status()?.success() && tally.failures.len() == failures_before {
        tally.fail("cargo test", &[]);
    }
    Ok(())
}

/// The number before `label`.
fn count(summary: &str, label: &str) -> usize {
    let before = summary.split_once(label).map_or("", |(before, _)| before);
    let word = before.rsplit(' ').next();
    word.and_then(|word| word.parse().ok()).unwrap_or(0)
}
