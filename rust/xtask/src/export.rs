//! Exports a project as a release game.

use std::env::{self, consts::OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::godot::{ARCHITECTURE, Godot, log};
use crate::{files, repo};

/// Returns the command that runs the game that was exported into `folder`.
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

/// Returns the release export template, if one is installed. macOS is not supported, because an
/// export there is a signed bundle.
pub fn release_template(godot: &Godot) -> Option<PathBuf> {
    let folder = godot.program().parent()?;
    // Debian's packages are either unpacked behind a wrapper script or installed on the system.
    let debian =
        ["../root/usr/bin", "."].map(|bin| folder.join(bin).join("godot-template-release"));
    let own = match OS {
        "windows" => format!("windows_release_{ARCHITECTURE}.exe"),
        _ => format!("linux_release.{ARCHITECTURE}"),
    };
    let mut candidates = debian.into_iter().chain(official_template(godot, &own));
    candidates.find(|path| path.is_file())
}

/// Returns the path where the editor's Manage Export Templates puts the template called `name`.
pub fn official_template(godot: &Godot, name: &str) -> Option<PathBuf> {
    let data = match OS {
        "windows" => PathBuf::from(repo::setting("APPDATA")?),
        "macos" => env::home_dir()?.join("Library/Application Support"),
        _ => (repo::setting("XDG_DATA_HOME").map(PathBuf::from))
            .unwrap_or(env::home_dir()?.join(".local/share")),
    };
    let release = godot.description().split_once(".official")?.0;
    Some(data.join("godot/export_templates").join(release).join(name))
}

/// Exports `project` into `folder`, for this platform.
pub fn release(godot: &Godot, template: &Path, project: &Path, folder: &Path) -> Result<()> {
    let platform = if OS == "windows" {
        "Windows Desktop"
    } else {
        "Linux"
    };
    let preset = Preset {
        platform,
        template,
        options: &format!("binary_format/architecture=\"{ARCHITECTURE}\""),
    };
    preset.export(godot, project, &program(folder))
}

pub struct Preset<'a> {
    /// The platform has the name that the editor's export dialog gives it.
    pub platform: &'a str,
    pub template: &'a Path,
    /// These lines are added to the options in export_presets.cfg.
    pub options: &'a str,
}

impl Preset<'_> {
    /// Writes `program`, and the rest of the game beside it.
    pub fn export(&self, godot: &Godot, project: &Path, program: &Path) -> Result<()> {
        let Self {
            platform, options, ..
        } = self;
        let template = std::path::absolute(self.template)?;
        let preset = format!(
            "[preset.0]\nname=\"release\"\nplatform=\"{platform}\"\nrunnable=true\n\
             export_filter=\"all_resources\"\ninclude_filter=\"*.txt,*.map\"\n\
             exclude_filter=\"\"\n[preset.0.options]\ncustom_template/release={template:?}\n\
             application/modify_resources=false\n{options}\n"
        );
        files::write(&project.join("export_presets.cfg"), preset)?;
        files::make_parent(program)?;
        let mut command = godot.headless(project);
        command.args(["--export-release", "release"]).arg(program);
        log::run_clean(command).map(drop)
    }
}
