//! Runs exported games under Wine and in Chromium, on the templates that templates.sh builds.

use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use xtask::addon::{self, Engine};
use xtask::export::Preset;
use xtask::godot::{Godot, log};
use xtask::process::Watched;
use xtask::stage::Stage;
use xtask::{cross, files, repo, tools, web};

use crate::{platform, wine};

/// Returns the settings that start the scene in the folder called `name`.
fn main_scene(name: &str) -> String {
    format!("\n[application]\nrun/main_scene=\"res://tests/platforms/{name}/{name}.tscn\"\n")
}

fn template(name: &str) -> PathBuf {
    repo::cache().join("templates").join(name)
}

fn output(name: &str) -> PathBuf {
    repo::target().join("platforms").join(name)
}

/// Puts a fresh library into `stage`, and leaves the addon's own as it is.
fn add_library(stage: &Stage, name: &str, engine: Engine) -> Result<()> {
    let bin = stage.folder().join(addon::FOLDER).join("bin");
    let built = cross::build(platform(name), engine)?;
    files::copy_if_changed(&built, &bin.join(platform(name).shipped_file()))
}

/// Exports `stage`, and returns the program.
fn for_wine(stage: &Stage, name: &str) -> Result<PathBuf> {
    add_library(stage, "windows.x86_64", Engine::Trimmed)?;
    let program = output(name).join("game.exe");
    let preset = Preset {
        platform: "Windows Desktop",
        template: &template("windows.exe"),
        options: "binary_format/architecture=\"x86_64\"",
    };
    preset.export(&Godot::find()?, stage.folder(), &program)?;
    Ok(program)
}

fn under_wine(program: &Path) -> Command {
    let mut command = Command::new(wine());
    command.arg(program).arg("--headless");
    command
}

fn in_chromium(folder: &Path, script: &str) -> Result<Command> {
    let python = tools::from_pypi("playwright", &["playwright"])?.join("python");
    let mut command = Command::new(python);
    command.arg(repo::root().join("tests/platforms/browser.py"));
    command.arg(script).arg(folder).arg(output("screenshots"));
    Ok(command)
}

/// Returns what the probe printed after `label`.
fn reading<'a>(log: &'a str, label: &str) -> Result<&'a str> {
    let found = log.lines().find_map(|line| line.strip_prefix(label));
    found
        .map(str::trim)
        .with_context(|| format!("no `{label}` in:\n{log}"))
}

#[test]
fn a_save_from_linux_goes_on_identically_under_wine_and_in_chromium() -> Result<()> {
    let godot = Godot::find()?;
    addon::build()?;
    let stage = Stage::prepare("probe", &["tests/platforms/probe"], &main_scene("probe"))?;
    add_library(&stage, "linux.x86_64", Engine::Full)?;
    add_library(&stage, "web.wasm32", Engine::Trimmed)?;
    stage.import(&godot)?;
    let linux = log::run_clean(godot.headless(stage.folder()))?;
    files::write(&stage.folder().join("save.txt"), reading(&linux, "saved")?)?;

    let windows = log::run_clean(under_wine(&for_wine(&stage, "windows-probe")?))?;
    let page = output("web-probe");
    web::preset(&template("web.zip")).export(&godot, stage.folder(), &page.join("index.html"))?;
    let browser = log::run_clean(in_chromium(&page, "probe")?)?;

    let expected = reading(&linux, "played")?;
    for (name, log) in [
        ("Linux", &linux),
        ("Wine", &windows),
        ("Chromium", &browser),
    ] {
        println!("{name}: {} ns an agent", reading(log, "timed")?);
        assert_eq!(reading(log, "played")?, expected, "{name}");
        assert_eq!(reading(log, "resumed")?, expected, "{name}");
    }
    Ok(())
}

#[test]
fn the_bot_plays_the_exported_game_under_wine() -> Result<()> {
    addon::build()?;
    let game = for_wine(&Stage::prepare("windows", &[], "")?, "windows-game")?;
    for level in ["town", "maze", "siege", "rooftop"] {
        let mut command = under_wine(&game);
        command.args(["--fixed-fps", "60", "--", "--bot", "--seconds=20"]);
        command.arg(format!("--level={level}"));
        let log = log::run_clean(command)?;
        println!("{log}");
        let mut kills = reading(&log, "kills:")?
            .split(' ')
            .flat_map(str::parse::<u32>);
        assert!(kills.any(|count| count > 0), "{level}");
    }
    Ok(())
}

#[test]
fn a_peer_under_wine_follows_a_host_on_linux() -> Result<()> {
    let godot = Godot::find()?;
    addon::build()?;
    let stage = Stage::prepare("coop", &["tests/platforms/coop"], &main_scene("coop"))?;
    stage.import(&godot)?;
    let mut peer = under_wine(&for_wine(&stage, "windows-coop")?);
    let port = UdpSocket::bind("127.0.0.1:0")?
        .local_addr()?
        .port()
        .to_string();
    let mut host = godot.headless(stage.folder());
    host.args(["--", "host", &port]);
    let mut host = Watched::start(host, Duration::from_secs(120))?;
    while host.next_line()?.context("the host has stopped")? != "hosting" {}
    peer.args(["--", "join", &port]);
    let log = log::run_clean(peer)?;
    println!("{log}");
    assert!(reading(&log, "agents")?.parse::<u32>()? > 100);
    assert_eq!(reading(&log, "differences")?, "0");
    Ok(())
}

#[test]
fn keys_play_the_exported_game_in_chromium() -> Result<()> {
    let folder = web::export_game(Some(&template("web.zip")))?;
    log::run_aloud(in_chromium(&folder, "game")?)
}
