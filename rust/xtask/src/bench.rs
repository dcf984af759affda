//! `cargo xtask bench`: the scripts of tests/bench, in an exported release game.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::{Godot, log};
use crate::process::{self, Watched};
use crate::stage::{self, Stage};
use crate::{addon, export, files, repo};

/// A release game runs only its main scene, and holds its output back unless told not to.
const SETTINGS: &str = r#"
[application]
run/main_scene="res://tests/harness/bench_runner.tscn"
run/flush_stdout_on_print=true
"#;
/// A script error can leave Godot idle for good.
const SILENCE_LIMIT: Duration = Duration::from_secs(900);

pub fn run(filter: Option<&str>, only_export: bool) -> Result<()> {
    let mut command = prepare()?;
    command.args(["--headless", "--fixed-fps", "60", "--"]);
    command.args(filter);
    if only_export {
        println!("{}", process::line(&command));
        return Ok(());
    }
    let mut game = Watched::start(command, SILENCE_LIMIT)?;
    let mut is_clean = true;
    while let Some(line) = game.next_line()? {
        println!("{line}");
        is_clean &= !log::is_problem(&line);
        game.allow(SILENCE_LIMIT);
    }
    ensure!(is_clean && game.status()?.success(), "a benchmark failed");
    Ok(())
}

/// The program that runs the benchmarks.
fn prepare() -> Result<Command> {
    let godot = Godot::find()?;
    addon::build()?;
    let stage = Stage::prepare("bench", &["tests/harness", "tests/bench"], SETTINGS)?;
    let Some(template) = export::release_template(&godot) else {
        eprintln!(
            "No release export template is installed (Editor > Manage Export Templates), so the \
             benchmarks run in the editor's debug build, where Godot and GDScript are slower."
        );
        stage.import(&godot)?;
        return Ok(godot.command(stage.folder()));
    };
    let folder = stage.folder().join(".export");
    stage.when_changed(&godot, "export", stage::contents_key, || {
        eprintln!("Exporting {}", stage.folder().display());
        export::release(&godot, &template, stage.folder(), &folder)
    })?;
    let library = addon::library();
    let name = library.file_name().context("the library has a name")?;
    files::copy_if_changed(&library, &folder.join(name))?;
    let mut command = Command::new(export::program(&folder));
    command.current_dir(repo::root());
    command.env("GODOT_SILENCE_ROOT_WARNING", "1");
    Ok(command)
}
