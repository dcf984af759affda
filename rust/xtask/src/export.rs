//! Exporting a project as a release game for this platform.

use std::env::{self, consts::OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::godot::{ARCHITECTURE, Godot, log};
use crate::{files, repo};

/// Runs the game that was exported into `folder`.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(program(folder));
    command.env("GODOT_SILENCE_ROOT_WARNING", "1");
    command
}

fn program(folder: &Path) -> PathBuf {
    folder.join(match OS {
        "windows" => "game.exe",
        _ => "game",
    })
}

/// The template that release games are made from, if one is installed. On macOS an export is a
/// signed bundle, which we do not make.
pub fn release_template(godot: &Godot) -> Option<PathBuf> {
    let folder = godot.program().parent()?;
    // Debian's packages: unpacked behind a wrapper script, or installed.
    let debian =
        ["../root/usr/bin", "."].map(|bin| folder.join(bin).join("godot-template-release"));
    let mut candidates = debian.into_iter().chain(official_template(godot));
    candidates.find(|path| path.is_file())
}

/// Where the editor's Manage Export Templates puts it.
fn official_template(godot: &Godot) -> Option<PathBuf> {
    let (data, name) = if OS == "windows" {
        let data = PathBuf::from(repo::setting("APPDATA")?);
        (data, format!("windows_release_{ARCHITECTURE}.exe"))
    } else {
        let data = repo::setting("XDG_DATA_HOME").map(PathBuf::from);
        let data = data.unwrap_or(env::home_dir()?.join(".local/share"));
        (data, format!("linux_release.{ARCHITECTURE}"))
    };
    let release = godot.description().split_once(".official")?.0;
    Some(data.join("godot/export_templates").join(release).join(name))
}

/// Exports `project` into `folder`.
pub fn release(godot: &Godot, template: &Path, project: &Path, folder: &Path) -> Result<()> {
    let platform = if OS == "windows" {
        "Windows Desktop"
    } else {
        "Linux"
    };
    let preset = format!(
        "[preset.0]\nname=\"release\"\nplatform=\"{platform}\"\nrunnable=true\n\
         export_filter=\"all_resources\"\ninclude_filter=\"*.txt,*.map\"\nexclude_filter=\"\"\n\
         [preset.0.options]\ncustom_template/release={template:?}\n\
         binary_format/architecture=\"{ARCHITECTURE}\"\napplication/modify_resources=false\n"
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    fs::create_dir_all(folder)?;
    let mut command = godot.headless(project);
    command.args(["--export-release", "release"]);
    command.arg(program(folder));
    log::run_clean(command).map(drop)
}
