//! Tests that read the Rust source: what the core promises, and how both crates are laid out.

mod layout;
mod modules;
mod public_items;
