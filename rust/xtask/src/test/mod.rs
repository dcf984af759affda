//! `cargo xtask test` runs the core's tests, the tests inside Godot and the tooling's tests.

mod session;
mod suite;
mod tally;

use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

pub use suite::{Files, Suite};
pub use tally::Tally;

use crate::godot::Godot;
use crate::process::Watched;
use crate::{addon, export, repo};

const CARGO_TIME_LIMIT: Duration = Duration::from_secs(3600);

const FOLDER: &str = "tests/godot";
/// Each worker needs a copy of the project, and many tests use several threads themselves.
const MOST_WORKERS: usize = 4;

pub fn run(filter: Option<&str>) -> Result<()> {
    let godot = Godot::find()?;
    addon::build()?;
    let files = Files::matching(FOLDER, filter.unwrap_or(""))?;
    let work = |worker| Suite::prepare(&godot, &files, worker)?.run();
    let tally = match filter {
        Some(_) => work(0)?,
        None => run_everything(&godot, work)?,
    };
    println!("{tally}");
    ensure!(tally.failures.is_empty(), "some tests failed");
    ensure!(tally.passed + tally.skipped > 0, "no test ran");
    let in_ci = repo::setting("CI").is_some();
    ensure!(tally.skipped == 0 || !in_ci, "CI allows no skipped test");
    Ok(())
}

/// Shares the files among several workers. The last one runs cargo's tests before it joins in.
fn run_everything(godot: &Godot, work: impl Fn(usize) -> Result<Tally> + Sync) -> Result<Tally> {
    let last = thread::available_parallelism()?
        .get()
        .clamp(2, MOST_WORKERS)
        - 1;
    let work = &work;
    thread::scope(|scope| {
        let others: Vec<_> = (0..last)
            .map(|worker| scope.spawn(move || work(worker)))
            .collect();
        let (log, mut tally) = cargo_tests(godot)?;
        tally.add(work(last)?);
        for other in others {
            tally.add(other.join().expect("it only starts programs")?);
        }
        println!("{}", log.join("\n"));
        Ok(tally)
    })
}

/// Runs the tests of the core and of the tooling, and returns their log and their tally.
fn cargo_tests(godot: &Godot) -> Result<(Vec<String>, Tally)> {
    let (mut log, mut tally) = Default::default();
    cargo_test(&[], &mut log, &mut tally)?;
    // The tooling's tests run one at a time, since they build and copy the same addon.
    let tooling = [
        "--package=xtask",
        "--test=tooling",
        "--",
        "--test-threads=1",
    ];
    let exports = export::release_template(godot).map(|_| "--include-ignored");
    cargo_test(
        &[&tooling[..], exports.as_slice()].concat(),
        &mut log,
        &mut tally,
    )?;
    Ok((log, tally))
}

fn cargo_test(arguments: &[&str], log: &mut Vec<String>, tally: &mut Tally) -> Result<()> {
    let mut command = repo::cargo();
    command.args(["test", "--no-fail-fast"]).args(arguments);
    let mut cargo = Watched::start(command, CARGO_TIME_LIMIT)?;
    let failures_before = tally.failures.len();
    while let Some(line) = cargo.next_line()? {
        // Passes are counted from the summary, as a test's own output can split its line.
        if let Some(summary) = line.strip_prefix("test result: ") {
            tally.passed += count(summary, " passed;");
            tally.skipped += count(summary, " ignored;");
        } else if let Some(name) =
            (line.strip_prefix("test ")).and_then(|it| it.strip_suffix(" ... FAILED"))
        {
            tally.failures.push(name.to_owned());
        }
        log.push(line);
    }
    if !cargo.status()?.success() && tally.failures.len() == failures_before {
        tally.fail("cargo test", &[]);
    }
    Ok(())
}

/// Returns the number before `label`.
fn count(summary: &str, label: &str) -> usize {
    let before = summary.split_once(label).map_or("", |(before, _)| before);
    let word = before.rsplit(' ').next();
    word.and_then(|word| word.parse().ok()).unwrap_or(0)
}
