//! Exporting a project as a release game for this platform.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::godot::{Godot, log};

/// The program that an export into `folder` makes.
pub fn program(folder: &Path) -> PathBuf {
    folder.join(match OS {
        "windows" => "game.exe",
        _ => "game",
    })
}

/// The template that release games are made from, if one is installed.
pub fn release_template(godot: &Godot) -> Option<PathBuf> {
    let folder = godot.program().parent()?;
    // Debian's packages: unpacked behind a wrapper script, or installed.
    let debian =
        ["../root/usr/bin", "."].map(|bin| folder.join(bin).join("godot-template-release"));
    debian.into_iter().find(|path| path.is_file())
}

/// Exports `project` into `folder`.
pub fn release(godot: &Godot, template: &Path, project: &Path, folder: &Path) -> Result<()> {
    let platform = if OS == "windows" {
        "Windows Desktop"
    } else {
        "Linux"
    };
    let architecture = if ARCH == "aarch64" { "arm64" } else { ARCH };
    let preset = format!(
        "[preset.0]\nname=\"release\"\nplatform=\"{platform}\"\nrunnable=true\n\
         export_filter=\"all_resources\"\ninclude_filter=\"*.txt,*.map\"\nexclude_filter=\"\"\n\
         [preset.0.options]\ncustom_template/release={template:?}\n\
         binary_format/architecture=\"{architecture}\"\napplication/modify_resources=false\n"
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    fs::create_dir_all(folder)?;
    let mut command = godot.headless(project);
    command.args(["--export-release", "release"]);
    command.arg(program(folder));
    log::run_clean(command).map(drop)
}
