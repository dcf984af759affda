//! Tests that read the Rust source: how both crates are laid out.

mod layout;
mod modules;
