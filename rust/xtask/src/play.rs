//! Implements `cargo xtask play` and `cargo xtask editor`.

use anyhow::{Result, ensure};

use crate::godot::{Godot, log};
use crate::stage::Stage;
use crate::{addon, display, process, repo};

pub fn game(bot_seconds: u32) -> Result<()> {
    addon::build()?;
    let godot = Godot::find()?;
    let project = Stage::original()?;
    project.import(&godot)?;
    if display::is_present() {
        return process::run(&mut godot.command(project.folder()));
    }
    println!("There is no display, so the game's bot plays for {bot_seconds} seconds without one.");
    let mut command = godot.headless(project.folder());
    command.args(["--fixed-fps", "60", "--", "--bot"]);
    command.arg(format!("--seconds={bot_seconds}"));
    log::run_aloud(command)
}

pub fn editor() -> Result<()> {
    ensure!(display::is_present(), "the editor needs a display");
    addon::build()?;
    let godot = Godot::find()?;
    process::run(godot.command(&repo::godot_project()).arg("--editor"))
}
