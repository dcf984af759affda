//! Rust's standard library for another platform: ready-made from rustup, or else from source.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::{Platform, System};
use crate::{process, repo, tools};

const SOURCE: &str = "lib/rustlib/src";

pub fn provide(cargo: &mut Command, platform: Platform) -> Result<()> {
    let (sysroot, triple) = (PathBuf::from(rustc("--print=sysroot")?), platform.triple);
    let has = |path: &str, to_add: [&str; 3]| {
        sysroot.join(path).is_dir() || process::stdout(Command::new("rustup").args(to_add)).is_ok()
    };
    // The ready-made one for the web throws exceptions, which Godot's templates cannot catch.
    let is_web = platform.system == System::Web;
    if !is_web && has(&format!("lib/rustlib/{triple}"), ["target", "add", triple]) {
        return Ok(());
    }
    let crates = if is_web { "std,panic_abort" } else { "std" };
    cargo.env("CARGO_UNSTABLE_BUILD_STD", crates);
    if !has(SOURCE, ["component", "add", "rust-src"]) {
        let rustc = rustc_with_source(&sysroot);
        cargo.env(
            "RUSTC",
            rustc.context("`rustup component add rust-src` failed")?,
        );
    }
    Ok(())
}

fn rustc(argument: &str) -> Result<String> {
    let mut rustc = Command::new("rustc");
    let output = process::stdout(rustc.current_dir(repo::root()).arg(argument))?;
    Ok(output.trim().to_owned())
}

/// Cargo looks for the source beside rustc. A link to rustc takes the folder round the link as its
/// sysroot, so the user's toolchain stays as it is.
fn rustc_with_source(sysroot: &Path) -> Result<PathBuf> {
    let description = rustc("--version")?;
    let version = description.split(' ').nth(1).context("rustc's version")?;
    let prefix = tools::from_conda(&format!("rust-src={version}"), &["--no-deps"])?;
    let host = format!("lib/rustlib/{}", rustc("--print=host-tuple")?);
    for path in [&host, "bin/rustc"] {
        link(&sysroot.join(path), &prefix.join(path))?;
    }
    Ok(prefix.join("bin/rustc"))
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> Result<()> {
    use std::fs;

    if fs::read_link(link).is_ok_and(|known| known != original) {
        fs::remove_file(link)?;
    }
    if !link.is_symlink() {
        fs::create_dir_all(link.parent().context("a link lies in a folder")?)?;
        std::os::unix::fs::symlink(original, link)?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn link(_original: &Path, _link: &Path) -> Result<()> {
    anyhow::bail!("on this system only rustup can add it")
}
