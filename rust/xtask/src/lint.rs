//! `cargo xtask lint` runs every check even if one fails, so that one pass shows all the problems.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::godot::{Godot, log};
use crate::stage::Stage;
use crate::{addon, files, process, repo, tools};

/// The version is pinned, since the format changes between releases.
const GDTOOLKIT_VERSION: &str = "4.5.0";
const GDSCRIPT_FOLDERS: [&str; 2] = ["godot-project", "tests"];
/// Godot hides warnings in addons by default. The first setting shows them up to Godot 4.5, and the
/// second in later versions.
const STRICT_SETTINGS: &str = r#"
[debug]
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={}
gdscript/warnings/untyped_declaration=2
"#;

pub fn run(fix: bool) -> Result<()> {
    let check = (!fix).then_some("--check");
    let outcomes = [
        process::run(repo::cargo().args(["fmt", "--all"]).args(check)),
        // Clippy runs twice, so that the other crates' features do not make `godot` compile again.
        clippy(&["--workspace", "--exclude", "shamble-godot"]),
        clippy(&["--package", "shamble-godot"]),
        gdtoolkit("gdformat", check),
        gdtoolkit("gdlint", None),
        check_project(fix),
    ];
    let errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    for error in &errors {
        eprintln!("error: {error:#}");
    }
    ensure!(errors.is_empty(), "{} of the checks failed", errors.len());
    Ok(())
}

fn clippy(packages: &[&str]) -> Result<()> {
    let mut cargo = repo::cargo();
    cargo.args(["clippy", "--all-targets"]).args(packages);
    process::run(cargo.args(["--", "-D", "warnings"]))
}

fn gdtoolkit(tool: &str, flag: Option<&str>) -> Result<()> {
    let program = find_gdtoolkit(tool).context("cannot install gdtoolkit with Python 3")?;
    let mut command = Command::new(program);
    command.current_dir(repo::root());
    process::run(command.args(flag).args(GDSCRIPT_FOLDERS))
}

/// Returns the user's copy of `tool` if it has the right version, or else installs one in a virtual
/// environment.
fn find_gdtoolkit(tool: &str) -> Result<PathBuf> {
    let fits = |program: &PathBuf| {
        process::stdout(Command::new(program).arg("--version"))
            .is_ok_and(|version| version.trim().ends_with(GDTOOLKIT_VERSION))
    };
    if let Some(program) = process::on_path(tool).into_iter().find(fits) {
        return Ok(program);
    }
    let name = format!("gdtoolkit-{GDTOOLKIT_VERSION}");
    let programs = tools::from_pypi(&name, &[&format!("gdtoolkit=={GDTOOLKIT_VERSION}")])?;
    Ok(programs.join(format!("{tool}{EXE_SUFFIX}")))
}

fn check_project(fix: bool) -> Result<()> {
    let godot = Godot::find()?;
    addon::build()?;
    let stage = Stage::prepare("lint", &[], STRICT_SETTINGS)?;
    stage.import(&godot)?;
    let added = stage.added_by_godot()?;
    if fix {
        for path in &added {
            files::copy_if_changed(
                &stage.folder().join(path),
                &repo::godot_project().join(path),
            )?;
        }
    }
    check_types(&godot, &stage)?;
    ensure!(
        fix || added.is_empty(),
        "playing would add these files to godot-project; run `cargo xtask lint --fix` and commit \
         them:\n{}",
        added.join("\n")
    );
    Ok(())
}

/// Makes Godot compile every script of `stage`, which was prepared with the strict settings.
fn check_types(godot: &Godot, stage: &Stage) -> Result<()> {
    let mut command = godot.headless(stage.folder());
    command.arg("--script");
    command.arg(repo::root().join("tests/harness/load_scripts.gd"));
    log::run_clean(command).map(drop)
}
