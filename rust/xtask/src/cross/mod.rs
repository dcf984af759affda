//! Builds the library for a named platform as it is shipped: stripped, and with one exported
//! symbol.

mod linkers;
mod standard_library;

use std::env::consts::OS;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::addon::Engine;
use crate::platform::{Platform, System};
use crate::{process, repo};

/// This is the oldest glibc that Godot's own builds run on.
pub const OLDEST_GLIBC: &str = "2.28";
/// Godot's templates have no exceptions, and without SIMD a tick takes eight times as long.
const WEB_FLAGS: &str = "-Cpanic=abort -Zdefault-visibility=hidden -Ctarget-feature=+simd128";

/// Builds the library, and returns its path.
pub fn build(platform: Platform, engine: Engine) -> Result<PathBuf> {
    let mut cargo = linking_cargo(platform, "rustc")?;
    cargo.arg("--release").args(package(platform, engine));
    process::run(cargo.arg("--").args(library_flags(platform)))?;
    let built = folder().join(platform.triple).join("release");
    Ok(built.join(platform.built_file()))
}

/// Type-checks the library, which needs no linker.
pub fn check(platform: Platform) -> Result<()> {
    let mut cargo = repo::cargo();
    cargo.args(["check", "--target", platform.triple]);
    aim(&mut cargo, platform)?;
    process::run(cargo.args(package(platform, Engine::Full)))
}

/// Returns `cargo SUBCOMMAND` for `platform`, with everything that it needs to link.
pub fn linking_cargo(platform: Platform, subcommand: &str) -> Result<Command> {
    let cargo = linkers::cargo(platform, subcommand);
    let mut cargo = cargo.with_context(|| format!("cannot link for {platform}"))?;
    aim(&mut cargo, platform)?;
    Ok(cargo)
}

/// Returns the name of the environment variable that holds a cargo setting for `platform`.
pub fn setting_of(platform: Platform, setting: &str) -> String {
    let triple = platform.triple.to_uppercase().replace('-', "_");
    format!("CARGO_TARGET_{triple}_{setting}")
}

/// Cross builds have their own target folder. Their settings would make the build scripts of the
/// plain build run again.
fn folder() -> PathBuf {
    repo::target().join("cross")
}

fn aim(cargo: &mut Command, platform: Platform) -> Result<()> {
    cargo.current_dir(repo::root());
    cargo.env("CARGO_TARGET_DIR", folder());
    // The web's flags, trimmed paths and a standard library from source are unstable options.
    cargo.env("RUSTC_BOOTSTRAP", "1");
    // Panic messages would otherwise name the folders of the machine that built the library.
    cargo.env("CARGO_UNSTABLE_TRIM_PATHS", "true");
    cargo.env("CARGO_PROFILE_RELEASE_TRIM_PATHS", "all");
    if platform.system == System::Web {
        cargo.env(setting_of(platform, "RUSTFLAGS"), WEB_FLAGS);
    }
    standard_library::provide(cargo, platform)
        .with_context(|| format!("Rust has no standard library for {platform}"))
}

fn package(platform: Platform, engine: Engine) -> &'static [&'static str] {
    match platform.system {
        System::Web => &[
            "--package=shamble-godot",
            "--no-default-features",
            "--features=web",
        ],
        _ => engine.package(),
    }
}

/// These flags apply only to the library, so that the core's tests can reuse its dependencies.
fn library_flags(platform: Platform) -> Vec<String> {
    let install_name = format!("@rpath/{}", platform.shipped_file());
    // Zig would otherwise export everything on Windows, and a hook of godot-rust's on Linux.
    let exports = repo::root().join("rust/xtask/src/cross/exports");
    let windows_exports = format!("{}.def", exports.display());
    let linux_exports = format!("-Wl,--version-script={}.map", exports.display());
    let (strip, link): (_, &[&str]) = match platform.system {
        System::Linux => ("symbols", &[&linux_exports]),
        System::Windows => ("symbols", &[&windows_exports]),
        // Google Play asks for pages of 16 KB.
        System::Android => (
            "symbols",
            &["-Wl,-z,max-page-size=16384,-z,common-page-size=16384"],
        ),
        // The linker does the stripping, because macOS 27 may refuse a library that rustc has
        // stripped (rust-lang/rust#157750). On other systems the flags go straight to the linker
        // and not through a compiler.
        System::Macos if OS != "macos" => ("none", &["-install_name", &install_name, "-x", "-S"]),
        System::Macos | System::Ios => (
            "none",
            &["-install_name", &install_name, "-Wl,-x", "-Wl,-S"],
        ),
        System::Web => ("symbols", &["-sSIDE_MODULE=2"]),
    };
    let mut flags = vec![format!("-Cstrip={strip}")];
    flags.extend(link.iter().map(|flag| format!("-Clink-arg={flag}")));
    if platform.system == System::Web {
        // The engine provides the C library.
        flags.push("-Zlink-native-libraries=no".into());
    }
    flags
}
