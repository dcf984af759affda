//! The harness must fail for each kind of fault, or a green run means nothing.

use anyhow::Result;
use xtask::addon;
use xtask::godot::Godot;
use xtask::test::{Files, Suite};

#[test]
fn every_kind_of_fault_fails_its_test_or_its_file() -> Result<()> {
    let godot = Godot::find()?;
    addon::build()?;
    let files = Files::matching("tests/tooling/failing", "")?;
    let tally = Suite::prepare(&godot, &files, 0)?.run()?;
    let expected = [
        "crash::test_crash",
        "empty",
        "faults::test_failed_assertion",
        "faults::test_unlike_types",
        "faults::test_no_assertion",
        "faults::test_unexpected_error",
        "faults::test_unexpected_warning",
        "faults::test_missing_error",
        "faults::test_two_errors_for_one",
        "faults::test_script_error_after_await",
        "faults::test_panic_cannot_be_expected",
        "faults::test_leaked_node",
        "hang::test_hang",
        "leak",
    ];
    assert_eq!(tally.failures, expected);
    assert_eq!(
        tally.passed, 2,
        "one after the faults, and one whose leak shows at exit"
    );
    Ok(())
}

#[test]
#[cfg(unix)]
fn an_error_in_colour_is_an_error() {
    let mut command = std::process::Command::new("printf");
    command.arg(r"\033[1;31mERROR:\033[0;91m red\033[0m\n");
    let error = format!("{:#}", xtask::godot::log::run_clean(command).unwrap_err());
    assert!(error.contains("\nERROR: red\n"), "{error}");
}
