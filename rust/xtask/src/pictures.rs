//! `cargo xtask pictures` runs tests/pictures/take.gd, which plays each scene and saves its
//! picture.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::display::Display;
use crate::godot::{Godot, log};
use crate::process::Watched;
use crate::stage::Stage;
use crate::{addon, repo};

/// The limit is for one picture, which may be rendered in software.
const TIME_LIMIT: Duration = Duration::from_secs(600);

pub fn take(name: Option<&str>) -> Result<()> {
    addon::build()?;
    let godot = Godot::find()?;
    let display = Display::open()?.context("pictures need a display or Xvfb")?;
    let stage = Stage::prepare("pictures", &["tests/pictures"], "")?;
    stage.import(&godot)?;
    let folder = repo::root().join("docs/images");
    fs::create_dir_all(&folder)?;

    let mut command = godot.command(stage.folder());
    display.attach(&mut command);
    command.args(["--audio-driver", "Dummy", "--fixed-fps", "60"]);
    command.args(["--windowed", "--resolution", "1600x900"]);
    command.args(["--script", "res://tests/pictures/take.gd", "--"]);
    command.arg(&folder).args(name);
    let mut godot = Watched::start(command, TIME_LIMIT)?;
    while let Some(line) = godot.next_line()? {
        println!("{line}");
        // Graphics drivers warn about missing features when a window opens.
        let is_error = log::is_problem(&line) && !log::is_warning(&line);
        ensure!(!is_error, "Godot logged an error");
        godot.allow(TIME_LIMIT);
    }
    let status = godot.status()?;
    ensure!(status.success(), "Godot ended with {status}");
    Ok(())
}
