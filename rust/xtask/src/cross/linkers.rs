//! Chooses the linker for each platform: the user's own toolchain, or else one that xtask installs.

use std::env::{self, consts::OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{OLDEST_GLIBC, setting_of};
use crate::platform::{Platform, System};
use crate::{files, process, repo, tools};

const ZIG: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.15.2"];
/// docs/platforms.md compares this version with that of Godot's templates.
const EMSCRIPTEN: &str = "emscripten=4.0.9";
/// The Binaryen that comes with the Emscripten package lacks options that Rust passes.
const BINARYEN: &str = "binaryen=121";
const OLDEST_MACOS: &str = "11.0";
const OLDEST_IOS: &str = "14.0";
/// This is Android 7, which Godot's templates also require.
const ANDROID_API: u32 = 24;

/// Returns `cargo SUBCOMMAND --target ...`, set up with the linker for `platform`.
pub fn cargo(platform: Platform, subcommand: &str) -> Result<Command> {
    let mut cargo = match platform.system {
        System::Linux | System::Windows => with_zig()?,
        System::Macos => for_macos(platform)?,
        System::Web => with_emscripten()?,
        System::Android => with_ndk(platform)?,
        System::Ios => with_xcode()?,
    };
    cargo.args([subcommand, "--target"]);
    match platform.system {
        System::Linux => cargo.arg(format!("{}.{OLDEST_GLIBC}", platform.triple)),
        _ => cargo.arg(platform.triple),
    };
    Ok(cargo)
}

/// Zig provides the C libraries of Windows and Linux, and can target an old glibc.
fn with_zig() -> Result<Command> {
    if !process::on_path("cargo-zigbuild").is_empty() {
        return Ok(Command::new("cargo-zigbuild"));
    }
    let programs = install_zig().context("put cargo-zigbuild and zig on PATH")?;
    let mut cargo = Command::new(programs.join("cargo-zigbuild"));
    put_on_path(&mut cargo, &programs)?;
    Ok(cargo)
}

fn install_zig() -> Result<PathBuf> {
    tools::from_pypi("zig-0.15.2", &ZIG).context("Python 3 with venv could not fetch Zig")
}

/// Other systems link for macOS with Rust's own linker, because Zig's cannot limit the exports.
fn for_macos(platform: Platform) -> Result<Command> {
    let mut cargo = repo::cargo();
    cargo.env("MACOSX_DEPLOYMENT_TARGET", OLDEST_MACOS);
    if OS != "macos" {
        cargo.env(setting_of(platform, "LINKER"), "rust-lld");
        if repo::setting("SDKROOT").is_none() {
            cargo.env(
                "SDKROOT",
                small_sdk().context("set SDKROOT to a macOS SDK")?,
            );
        }
    }
    Ok(cargo)
}

/// Makes a minimal macOS SDK. The library needs only libSystem, and Zig has the list of its
/// symbols.
fn small_sdk() -> Result<PathBuf> {
    let mut python = Command::new(install_zig()?.join("python"));
    let zig = process::stdout(python.args(["-c", "import ziglang; print(ziglang.__path__[0])"]))?;
    let symbols = Path::new(zig.trim()).join("lib/libc/darwin/libSystem.tbd");
    let sdk = repo::cache().join("macos-sdk");
    // Rust links to all of these, although it uses nothing from iconv.
    for name in ["System", "c", "m", "iconv"] {
        files::copy_if_changed(&symbols, &sdk.join(format!("usr/lib/lib{name}.tbd")))?;
    }
    Ok(sdk)
}

fn with_emscripten() -> Result<Command> {
    let mut cargo = repo::cargo();
    if process::on_path("emcc").is_empty() && repo::setting("EMSDK").is_none() {
        let install =
            |package| tools::from_conda(package, &[]).context("put emcc of Emscripten 4.0 on PATH");
        put_on_path(&mut cargo, &install(EMSCRIPTEN)?.join("bin"))?;
        cargo.env("EM_BINARYEN_ROOT", install(BINARYEN)?);
    }
    Ok(cargo)
}

fn with_ndk(platform: Platform) -> Result<Command> {
    let (mut cargo, linker) = (repo::cargo(), setting_of(platform, "LINKER"));
    if repo::setting(&linker).is_some() {
        return Ok(cargo);
    }
    let ndk = repo::setting("ANDROID_NDK_HOME").with_context(|| {
        format!("set ANDROID_NDK_HOME to the folder of Android's NDK, or {linker} to its clang")
    })?;
    let (host, suffix) = match OS {
        "windows" => ("windows", ".cmd"),
        "macos" => ("darwin", ""),
        _ => ("linux", ""),
    };
    let clang = PathBuf::from(ndk).join(format!(
        "toolchains/llvm/prebuilt/{host}-x86_64/bin/{}{ANDROID_API}-clang{suffix}",
        platform.triple
    ));
    let shown = clang.display();
    ensure!(clang.is_file(), "ANDROID_NDK_HOME is no NDK: no {shown}");
    cargo.env(linker, clang);
    Ok(cargo)
}

fn with_xcode() -> Result<Command> {
    ensure!(
        !process::on_path("xcrun").is_empty(),
        "it takes Xcode, on a Mac"
    );
    let mut cargo = repo::cargo();
    cargo.env("IPHONEOS_DEPLOYMENT_TARGET", OLDEST_IOS);
    Ok(cargo)
}

fn put_on_path(command: &mut Command, folder: &Path) -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [folder.to_owned()].into_iter();
    command.env(
        "PATH",
        env::join_paths(folders.chain(env::split_paths(&path)))?,
    );
    Ok(())
}
