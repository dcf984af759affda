//! Provides Rust's standard library for another platform, prebuilt from rustup or else from source.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::{Platform, System};
use crate::{process, repo};

const SOURCE: &str = "lib/rustlib/src";

pub fn provide(cargo: &mut Command, platform: Platform) -> Result<()> {
    let (sysroot, triple) = (PathBuf::from(rustc("--print=sysroot")?), platform.triple);
    let has = |path: &str, to_add: [&str; 3]| {
        sysroot.join(path).is_dir() || process::stdout(Command::new("rustup").args(to_add)).is_ok()
    };
    // The prebuilt library for the web throws exceptions, which Godot's templates cannot catch.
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

/// Cargo looks for the source in rustc's sysroot. This returns a wrapper that gives rustc another
/// sysroot, so that the user's toolchain stays unchanged.
#[cfg(unix)]
fn rustc_with_source(sysroot: &Path) -> Result<PathBuf> {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let description = rustc("--version")?;
    let version = description.split(' ').nth(1).context("rustc's version")?;
    let prefix = crate::tools::from_conda(&format!("rust-src={version}"), &["--no-deps"])?;
    let host = format!("lib/rustlib/{}", rustc("--print=host-tuple")?);
    if prefix.join(&host).is_symlink() {
        fs::remove_file(prefix.join(&host))?;
    }
    symlink(sysroot.join(&host), prefix.join(&host))?;
    let (real, wrapper) = (sysroot.join("bin/rustc"), prefix.join("rustc"));
    fs::write(
        &wrapper,
        format!("#!/bin/sh\nexec {real:?} --sysroot {prefix:?} \"$@\"\n"),
    )?;
    fs::set_permissions(&wrapper, Permissions::from_mode(0o755))?;
    Ok(wrapper)
}

#[cfg(not(unix))]
fn rustc_with_source(_sysroot: &Path) -> Result<PathBuf> {
    anyhow::bail!("on this system only rustup can add it")
}
