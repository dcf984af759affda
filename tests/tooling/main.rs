//! Tests of xtask, and of the ways in which Shamble reaches a user. They need Godot, and so run
//! under `cargo xtask test`.

mod checkout;
#[cfg(unix)]
mod finding_godot;
mod harness;
mod package;
#[cfg(target_os = "linux")]
mod playing;
