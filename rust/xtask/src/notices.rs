//! Collects the licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::platform::Platform;
use crate::{files, process, repo};

const INTRODUCTION: &str = "\
# Third-party notices

The libraries in bin/ contain the Rust standard library (MIT OR Apache-2.0, by the Rust Project
Contributors, https://github.com/rust-lang/rust) and the unmodified crates below. The source of
each is at the address given. The Mozilla Public License is at https://mozilla.org/MPL/2.0/.

| Crate | Licence | Source |
|---|---|---|
";

/// Writes the notices to `path`, unless they are newer than the list of dependencies.
pub fn update(path: &Path) -> Result<()> {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(path) > modified(&repo::root().join("Cargo.lock")) {
        return Ok(());
    }
    files::write(path, render()?)
}

fn render() -> Result<String> {
    let linked = linked_crates()?;
    let metadata = process::stdout(repo::cargo().args(["metadata", "--format-version", "1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut notices = INTRODUCTION.to_owned();
    let mut users_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        let is_ours = package["source"].is_null();
        if is_ours || !linked.contains(&name) {
            continue;
        }
        let (licence, source) = (field("license"), field("repository"));
        let texts = licence_texts(Path::new(field("manifest_path")))?;
        // MPL-2.0 asks only for directions to its text and to the source.
        ensure!(
            !texts.is_empty() || licence == "MPL-2.0",
            "{name} comes with no licence text"
        );
        writeln!(notices, "| {name} | {licence} | {source} |")?;
        for text in texts {
            users_by_text.entry(text).or_default().push(name.clone());
        }
    }
    for (text, users) in users_by_text {
        writeln!(notices, "\n## {}\n\n```text\n{text}\n```", users.join(", "))?;
    }
    Ok(notices)
}

/// Returns `NAME vVERSION` for each crate that is in the library of any platform.
fn linked_crates() -> Result<BTreeSet<String>> {
    let arguments = "tree --package shamble-godot --all-features --edges normal,no-proc-macro";
    let mut cargo = repo::cargo();
    cargo.args(arguments.split(' ')).args(["--prefix", "none"]);
    cargo.args(Platform::ALL.map(|platform| format!("--target={}", platform.triple)));
    let tree = process::stdout(cargo.arg("--target=x86_64-pc-windows-msvc"))?;
    let names = tree.lines().filter_map(|line| line.split(" (").next());
    Ok(names.map(str::to_owned).collect())
}

fn licence_texts(manifest: &Path) -> Result<Vec<String>> {
    let folder = manifest.parent().context("a manifest lies in a folder")?;
    let is_licence = |path: &String| {
        let starts = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
        starts.iter().any(|it| path.to_uppercase().starts_with(it))
    };
    let paths = files::list(folder)?.into_iter().filter(is_licence);
    paths
        .map(|path| {
            Ok(files::read(&folder.join(path))?
                .trim_end()
                .replace('\r', ""))
        })
        .collect()
}
