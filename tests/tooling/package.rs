//! Tests the addon in projects outside the checkout.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;
use xtask::godot::{Godot, log};
use xtask::platform::Platform;
use xtask::stage::{EXTENSION_LIST, SETTINGS};
use xtask::{addon, export, files, package, repo};
use zip::ZipArchive;

/// Returns a project without the addon, whose main scene tries each extension class.
fn new_project() -> Result<TempDir> {
    let project = tempfile::Builder::new().prefix("new project").tempdir()?;
    let source = repo::root().join("tests/tooling/user_project");
    for path in files::list(&source)? {
        files::copy_if_changed(&source.join(&path), &project.path().join(&path))?;
    }
    Ok(project)
}

/// Returns the classes that the project's scene reports having tried.
fn classes_tried(command: Command) -> Result<Vec<String>> {
    let log = log::run_clean(command)?;
    let names = log.lines().filter_map(|line| line.strip_prefix("tried "));
    Ok(names.map(str::to_owned).collect())
}

fn classes_tried_in_editor(godot: &Godot, project: &Path) -> Result<Vec<String>> {
    let mut editor = godot.headless(project);
    editor.args(["--editor", "res://main.tscn"]);
    classes_tried(editor)
}

fn unpack_zip(project: &Path) -> Result<()> {
    let mut zip = ZipArchive::new(File::open(package::zip()?)?)?;
    assert_eq!(
        zip.root_dir(|_| true)?,
        None,
        "Godot's installer would strip it"
    );
    zip.extract(project)?;
    Ok(())
}

#[test]
fn the_zip_works_in_the_editor() -> Result<()> {
    let godot = Godot::find()?;
    let project = new_project()?;
    unpack_zip(project.path())?;
    let addon = project.path().join(addon::FOLDER);
    assert!(files::read(&addon.join("README.md"))?.starts_with("# Shamble"));
    assert!(files::read(&addon.join("LICENSE"))?.starts_with("MIT License"));
    let notices = files::read(&addon.join("THIRD-PARTY-NOTICES.md"))?;
    assert!(notices.contains("| godot v0.5") && notices.contains("| fearless_simd v"));
    assert!(!notices.contains("proptest"), "it is not in the library");

    let in_editor = classes_tried_in_editor(&godot, project.path())?;
    assert!(in_editor.contains(&"NavGrid".to_owned()), "{in_editor:?}");
    Ok(())
}

#[test]
#[ignore = "needs a release export template, with which `cargo xtask test` runs it"]
fn the_zip_works_in_an_exported_release_game() -> Result<()> {
    let godot = Godot::find()?;
    let project = new_project()?;
    unpack_zip(project.path())?;
    let in_editor = classes_tried_in_editor(&godot, project.path())?;
    let template = export::release_template(&godot).context("install the export templates")?;
    add_level_from_text_file(project.path())?;
    let game = tempfile::tempdir()?;
    export::release(&godot, &template, project.path(), game.path())?;
    project.close()?;
    let mut exported = export::command(game.path());
    exported.arg("--headless");
    assert_eq!(classes_tried(exported)?, in_editor);

    let mut level = export::command(game.path());
    level.args(["--headless", "--", "res://level.tscn"]);
    assert!(log::run_clean(level)?.contains("level of (3, 2)"));
    Ok(())
}

/// The export preset has no filter for files that are not resources.
fn add_level_from_text_file(project: &Path) -> Result<()> {
    files::write(&project.join("level.map"), "..#\n...\n")?;
    let node = "[node name=\"Grid\" type=\"NavGrid\"]\ntext_file = \"res://level.map\"\n";
    files::write(
        &project.join("level.tscn"),
        format!("[gd_scene format=3]\n\n{node}"),
    )
}

#[test]
fn installing_gives_the_whole_addon_and_keeps_other_extensions_listed() -> Result<()> {
    let project = new_project()?;
    let list = project.path().join(EXTENSION_LIST);
    files::write(&list, "res://other.gdextension")?;
    package::install(project.path())?;
    package::install(project.path())?;
    let installed = files::list(&project.path().join(addon::FOLDER))?;
    assert_eq!(installed, addon::shipped_files()?);
    let expected = "res://other.gdextension\nres://addons/shamble/shamble.gdextension\n";
    assert_eq!(files::read(&list)?, expected);
    Ok(())
}

#[test]
fn the_editors_copy_of_a_library_is_not_shipped() -> Result<()> {
    addon::build()?;
    let _copy = (tempfile::Builder::new().prefix("~shamble").suffix(".dll"))
        .tempfile_in(addon::folder().join("bin"))?;
    let (installed, unpacked) = (new_project()?, new_project()?);
    package::install(installed.path())?;
    unpack_zip(unpacked.path())?;
    for project in [installed, unpacked] {
        let libraries = files::list(&project.path().join(addon::FOLDER).join("bin"))?;
        assert!(!libraries.is_empty());
        assert!(!libraries.concat().contains('~'), "{libraries:?}");
    }
    Ok(())
}

#[test]
fn the_extension_lists_the_library_of_every_platform() -> Result<()> {
    let entries = files::read(&addon::folder().join("shamble.gdextension"))?;
    for platform in Platform::ALL {
        let file = format!("\"bin/{}\"", platform.shipped_file());
        let mut own = entries
            .lines()
            .filter(|line| line.starts_with(platform.name));
        assert!(own.any(|line| line.ends_with(&file)), "{platform}");
    }
    Ok(())
}

#[test]
fn a_build_that_cannot_be_made_says_what_is_missing() -> Result<()> {
    let cases: [(&[&str], _); 3] = [
        (&["build", "--target", "amiga"], "web.wasm32"),
        (&["build", "--target", "android.arm64"], "ANDROID_NDK_HOME"),
        (&["export-web", "--template", "lost.zip"], "lost.zip"),
    ];
    for (arguments, missing) in cases {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        let output = xtask
            .args(arguments)
            .env_remove("ANDROID_NDK_HOME")
            .output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && errors.contains(missing),
            "{errors}"
        );
    }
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
