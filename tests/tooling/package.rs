//! The addon, in projects outside the checkout.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;
use xtask::godot::{Godot, log};
use xtask::stage::{EXTENSION_LIST, SETTINGS};
use xtask::{addon, export, files, package, repo};
use zip::ZipArchive;

/// A project that knows nothing of Shamble, with a main scene that tries each extension class.
fn new_project() -> Result<TempDir> {
    let project = tempfile::Builder::new().prefix("new project").tempdir()?;
    let source = repo::root().join("tests/tooling/user_project");
    for path in files::list(&source)? {
        files::copy_if_changed(&source.join(&path), &project.path().join(&path))?;
    }
    Ok(project)
}

/// The classes that the project's scene reports having tried.
fn classes_tried(command: Command) -> Result<Vec<String>> {
    let log = log::run_clean(command)?;
    let names = log.lines().filter_map(|line| line.strip_prefix("tried "));
    Ok(names.map(str::to_owned).collect())
}

fn unpack_zip(project: &Path) -> Result<()> {
    let mut zip = ZipArchive::new(File::open(package::zip()?)?)?;
    zip.extract(project)?;
    Ok(())
}

#[test]
fn the_zip_works_in_the_editor_and_in_an_exported_release_game() -> Result<()> {
    let godot = Godot::find()?;
    let project = new_project()?;
    unpack_zip(project.path())?;
    let addon = project.path().join(addon::FOLDER);
    assert!(files::read(&addon.join("README.md"))?.starts_with("# Shamble"));
    assert!(files::read(&addon.join("LICENSE"))?.starts_with("MIT License"));
    let notices = files::read(&addon.join("THIRD-PARTY-NOTICES.md"))?;
    assert!(notices.contains("| godot v0.5") && notices.contains("| fearless_simd v"));
    assert!(!notices.contains("proptest"), "it is not in the library");

    let mut editor = godot.headless(project.path());
    editor.args(["--editor", "res://main.tscn"]);
    let in_editor = classes_tried(editor)?;
    assert!(in_editor.contains(&"NavGrid".to_owned()), "{in_editor:?}");

    let template = export::release_template(&godot).context("install the export templates")?;
    let game = tempfile::tempdir()?;
    export::release(&godot, &template, project.path(), game.path())?;
    project.close()?;
    let mut exported = export::command(game.path());
    exported.arg("--headless");
    assert_eq!(classes_tried(exported)?, in_editor);
    Ok(())
}

#[test]
fn installing_gives_the_whole_addon_and_keeps_other_extensions_listed() -> Result<()> {
    let project = new_project()?;
    let list = project.path().join(EXTENSION_LIST);
    files::write(&list, "res://other.gdextension")?;
    package::install(project.path())?;
    package::install(project.path())?;
    let installed = files::list(&project.path().join(addon::FOLDER))?;
    assert_eq!(installed, files::list(&addon::folder())?);
    let expected = "res://other.gdextension\nres://addons/shamble/shamble.gdextension\n";
    assert_eq!(files::read(&list)?, expected);
    Ok(())
}

#[test]
fn installing_refuses_a_folder_that_is_no_project() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let error = package::install(folder.path()).unwrap_err().to_string();
    assert!(error.contains(SETTINGS), "{error}");
    assert!(files::list(folder.path())?.is_empty());
    Ok(())
}
