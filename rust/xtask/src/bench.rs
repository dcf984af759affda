//! `cargo xtask bench` runs the scripts of tests/bench in an exported release game.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::godot::{Godot, log};
use crate::stage::{self, Stage};
use crate::{addon, export, files, process};

/// A release game runs only its main scene, and buffers its output by default.
const SETTINGS: &str = r#"
[application]
run/main_scene="res://tests/harness/bench_runner.tscn"
run/flush_stdout_on_print=true
"#;

/// With a `renderer`, the benchmarks run in a window and draw.
pub fn run(
    filter: Option<&str>,
    only_export: bool,
    baseline: Option<&Path>,
    renderer: Option<&str>,
) -> Result<()> {
    let mut command = prepare(baseline)?;
    match renderer {
        Some(renderer) => command.args(["--rendering-method", renderer, "--resolution", "64x64"]),
        None => command.arg("--headless"),
    };
    command.args(["--fixed-fps", "60", "--"]);
    command.args(filter);
    if only_export {
        println!("{}", process::line(&command));
        return Ok(());
    }
    log::run_aloud(command)
}

/// Builds and exports the benchmarks, and returns the command that runs them.
fn prepare(baseline: Option<&Path>) -> Result<Command> {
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
    let mut command = export::command(&folder);
    if let Some(baseline) = baseline {
        let twin = stage.folder().join(".baseline");
        for entry in std::fs::read_dir(&folder)? {
            let file = entry?.file_name();
            let source = if file == name {
                baseline.to_owned()
            } else {
                folder.join(&file)
            };
            files::copy_if_changed(&source, &twin.join(file))?;
        }
        command.env("SHAMBLE_BASELINE", export::command(&twin).get_program());
    }
    Ok(command)
}
