//! Runs the core's own tests on other platforms. They include the pinned crowd hash.

use anyhow::Result;
use xtask::{cross, process};

use crate::{platform, wine};

const SUITES: [&str; 5] = [
    "navigation",
    "colliders",
    "generators",
    "crowd",
    "crowd_memory",
];
/// These modules simulate minutes of a crowd, and qemu is about fifty times slower. The pinned hash
/// shows that they would give the same results.
const LONG_SCENES: &str = "armies buildings coop fights flow formations orders packing paths rates \
    saves scales sleep twins walls";

fn run(name: &str, runner: &str, suites: &[&str], arguments: &[String]) -> Result<()> {
    let mut cargo = cross::linking_cargo(platform(name), "test")?;
    cargo.args(["--release", "--package=shamble-tests", "--no-fail-fast"]);
    cargo.args(suites.iter().map(|suite| format!("--test={suite}")));
    cargo.env(cross::setting_of(platform(name), "RUNNER"), runner);
    cargo.env_remove("SHAMBLE_MAPS");
    process::run(cargo.args(["--", "--quiet"]).args(arguments))
}

#[test]
fn the_core_tests_pass_under_wine() -> Result<()> {
    run("windows.x86_64", &wine().to_string_lossy(), &SUITES, &[])
}

#[test]
fn the_core_tests_pass_on_arm64_under_qemu() -> Result<()> {
    let skips = LONG_SCENES
        .split(' ')
        .map(|module| format!("--skip={module}::"));
    let skips = Vec::from_iter(skips);
    run(
        "linux.arm64",
        "qemu-aarch64 -L /usr/aarch64-linux-gnu",
        &SUITES,
        &skips,
    )
}

/// Node has Chromium's WebAssembly engine.
#[test]
fn the_pinned_hash_holds_in_webassembly() -> Result<()> {
    let mut cargo = cross::linking_cargo(platform("web.wasm32"), "rustc")?;
    cargo.args(["--release", "--package=shamble-tests", "--test=crowd"]);
    cargo.args([
        "--message-format=json-render-diagnostics",
        "--",
        "-Zpanic-abort-tests",
    ]);
    cargo.args([
        "-Clink-arg=-sALLOW_MEMORY_GROWTH",
        "-Clink-arg=-sSTACK_SIZE=8MB",
    ]);
    cargo.arg("-Clink-arg=--pre-js=tests/platforms/unstable_options.js");
    let path = cargo.get_envs().find(|(name, _)| *name == "PATH");
    let mut node = std::process::Command::new("node");
    node.envs(path.and_then(|(name, value)| Some((name, value?))));
    let messages = process::stdout(&mut cargo)?;
    let program = messages.lines().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some(message["executable"].as_str()?.to_owned())
    });
    node.arg(program.expect("cargo built a program"))
        .arg("determinism::");
    let log = process::stdout(node.args(["-Zunstable-options", "--force-run-in-process"]))?;
    println!("{log}");
    assert!(log.contains("the_pinned_hash_at_every_thread_count_and_simd_level ... ok"));
    Ok(())
}
