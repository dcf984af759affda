//! Tests xtask and the ways to install Shamble. These tests need Godot, so they run under `cargo
//! xtask test`.

mod checkout;
#[cfg(unix)]
mod finding_godot;
mod harness;
mod package;
#[cfg(target_os = "linux")]
mod playing;
