//! The last commit, reached through a git URL as a user reaches it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;
use xtask::{addon, files, process, repo};

fn url() -> String {
    let root = repo::root().to_string_lossy().replace('\\', "/");
    format!("file:///{}", root.trim_start_matches('/'))
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    process::stdout(Command::new("git").current_dir(folder).args(arguments))
}

/// A target folder that starts with our compiled dependencies. Sharing ours would leave the
/// clone's build of Shamble in it, which cargo would then take for the working tree's.
fn warm_target() -> Result<PathBuf> {
    addon::build()?;
    let target = repo::target().join("tooling/clone");
    for part in ["release/.fingerprint", "release/build", "release/deps"] {
        for entry in WalkDir::new(repo::target().join(part)) {
            let path = entry?.into_path();
            let relative = path.strip_prefix(repo::target())?;
            if path.is_file() && !relative.to_string_lossy().contains("shamble") {
                files::copy_if_changed(&path, &target.join(relative))?;
            }
        }
    }
    Ok(target)
}

#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "only Linux can be without a display"
)]
fn a_clone_plays_and_stays_clean() -> Result<()> {
    let clone = tempfile::tempdir()?;
    git(clone.path(), &["clone", "--quiet", &url(), "."])?;
    let mut cargo = repo::cargo();
    cargo
        .current_dir(&clone)
        .env("CARGO_TARGET_DIR", warm_target()?);
    cargo.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = process::stdout(cargo.args(["xtask", "play", "--seconds", "5"]))?;
    for text in ["no display", "kills", "tick"] {
        assert!(
            output.to_lowercase().contains(text),
            "no {text:?} in {output}"
        );
    }
    assert_eq!(git(clone.path(), &["status", "--porcelain"])?, "");
    Ok(())
}

#[test]
fn the_core_works_as_a_git_dependency() -> Result<()> {
    const MAIN: &str = r#"
        use shamble_core::grid::{Grid, Region};

        fn main() {
            let region = Region::new((0, 0).into(), (3, 1).into()).unwrap();
            let grid = Grid::from_fn(region, |cell| cell.x == 1);
            print!("{:?}", region.cells().map(|cell| grid.is_solid(cell)).collect::<Vec<_>>());
        }
    "#;
    let user = tempfile::tempdir()?;
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n\
         [dependencies]\nshamble-core = {{ git = {:?} }}\n",
        url()
    );
    files::write(&user.path().join("Cargo.toml"), manifest)?;
    files::write(&user.path().join("src/main.rs"), MAIN)?;
    let mut cargo = repo::cargo();
    cargo.current_dir(&user);
    cargo.env("CARGO_TARGET_DIR", repo::target().join("tooling/dependent"));
    assert_eq!(process::stdout(cargo.arg("run"))?, "[false, true, false]");
    let lock = files::read(&user.path().join("Cargo.lock"))?;
    assert!(!lock.contains("godot"), "the core needs no engine");
    Ok(())
}
