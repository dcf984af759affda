//! `cargo xtask package` zips the built addon, and `cargo xtask install` copies it into a project.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::addon::Engine;
use crate::platform::Platform;
use crate::stage::{EXTENSION_LIST, SETTINGS};
use crate::{addon, files, repo};

/// Writes the zip and returns its path. It holds every platform's library that is in bin/.
pub fn zip() -> Result<PathBuf> {
    addon::build()?;
    zip_as_built()
}

/// Builds a fresh library for every platform that needs no SDK, and then writes the zip.
pub fn zip_all() -> Result<PathBuf> {
    for platform in Platform::without_sdk() {
        eprintln!("Building for {platform}");
        addon::build_for(Some(platform), Engine::Full)?;
    }
    zip_as_built()
}

fn zip_as_built() -> Result<PathBuf> {
    let folder = repo::target().join("package");
    fs::create_dir_all(&folder)?;
    let path = folder.join(concat!("shamble-", env!("CARGO_PKG_VERSION"), ".zip"));
    write_zip(File::create(&path)?)?;
    println!("Wrote {}", path.display());
    Ok(path)
}

fn write_zip(file: impl Write + Seek) -> Result<()> {
    let mut zip = ZipWriter::new(file);
    // Godot's asset installer strips the root folder of a zip that has only one. Every project
    // already has this second one.
    zip.add_directory(".godot", SimpleFileOptions::default())?;
    for path in addon::shipped_files()? {
        let name = format!("{}/{path}", addon::FOLDER);
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&fs::read(addon::folder().join(path))?)?;
    }
    zip.finish()?;
    Ok(())
}

/// Copies the addon over any earlier version, and leaves the project's other files alone.
pub fn install(project: &Path) -> Result<()> {
    ensure!(
        project.join(SETTINGS).is_file(),
        "{} is not a Godot project: it has no {SETTINGS}",
        project.display()
    );
    addon::build()?;
    let destination = project.join(addon::FOLDER);
    for path in addon::shipped_files()? {
        files::copy_if_changed(&addon::folder().join(&path), &destination.join(&path))?;
    }
    list_extension(project)?;
    println!("Installed {}", destination.display());
    Ok(())
}

/// Adds the addon to the project's list of extensions. The editor would do so when it next opens,
/// but until then a game would find none of the classes.
fn list_extension(project: &Path) -> Result<()> {
    let path = project.join(EXTENSION_LIST);
    let entry = format!("res://{}/shamble.gdextension", addon::FOLDER);
    let list = if path.exists() {
        files::read(&path)?
    } else {
        String::new()
    };
    let others = list.lines().filter(|line| *line != entry);
    let lines: Vec<_> = others.chain([entry.as_str(), ""]).collect();
    files::write(&path, lines.join("\n"))
}
