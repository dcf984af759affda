//! Tests that read the Rust source: what the core promises.

mod modules;
mod public_items;
