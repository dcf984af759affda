//! `cargo xtask export-web` exports the sample game for a browser.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::addon::{self, Engine};
use crate::export::{self, Preset};
use crate::godot::Godot;
use crate::platform::Platform;
use crate::repo;
use crate::stage::Stage;

const OFFICIAL_TEMPLATE: &str = "web_dlink_nothreads_release.zip";

/// Returns the folder to serve.
pub fn export_game(template: Option<&Path>) -> Result<PathBuf> {
    let godot = Godot::find()?;
    let official = export::official_template(&godot, OFFICIAL_TEMPLATE).filter(|it| it.is_file());
    let template = template.or(official.as_deref()).context(
        "no web template is installed: add Godot's under Editor > Manage Export Templates, or \
         name one with --template",
    )?;
    ensure!(template.is_file(), "there is no {}", template.display());
    addon::build()?;
    addon::build_for(Some(Platform::WEB), Engine::Full)?;
    let (stage, folder) = (Stage::prepare("web", &[], "")?, repo::target().join("web"));
    preset(template).export(&godot, stage.folder(), &folder.join("index.html"))?;
    let shown = folder.display();
    println!("Wrote {shown}. To play, serve it: python3 -m http.server --directory {shown}");
    Ok(folder)
}

/// Returns Godot's default preset for the web, with extensions switched on.
pub fn preset(template: &Path) -> Preset<'_> {
    Preset {
        platform: "Web",
        template,
        options: "variant/extensions_support=true\nvariant/thread_support=false",
    }
}
