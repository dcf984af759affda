//! Implements `cargo xtask`. It is a library only so that the tests in tests/tooling can call it.

pub mod addon;
pub mod bench;
pub mod cross;
pub mod display;
pub mod export;
pub mod files;
pub mod godot;
pub mod lint;
mod notices;
pub mod package;
pub mod pictures;
pub mod platform;
pub mod play;
pub mod process;
pub mod repo;
pub mod stage;
pub mod test;
pub mod tools;
pub mod web;
