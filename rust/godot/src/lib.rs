//! The Godot nodes of Shamble. A node converts values, calls the core and emits signals.

mod crowd;
mod debug;
mod editor;
mod generators;
mod looks;
mod nav_grid;
mod navigators;
mod render;
mod support;
mod weapons;
mod world;

mod entry {
    // Godot's entry point is an unsafe trait, whatever its implementation does.
    #![allow(unsafe_code)]

    use godot::prelude::*;

    struct Shamble;

    // SAFETY: the extension calls the engine only from the thread that the engine called it on.
    #[gdextension]
    unsafe impl ExtensionLibrary for Shamble {}
}
