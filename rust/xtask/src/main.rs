//! The command line of `cargo xtask`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use xtask::addon::Engine;
use xtask::platform::Platform;
use xtask::{addon, bench, cross, lint, package, pictures, play, test, web};

xflags::xflags! {
    /// Builds, tests, plays and packages Shamble.
    cmd xtask {
        /// Play the sample game. With no display, its bot plays.
        cmd play {
            /// How many seconds the bot plays for (default 20).
            optional --seconds seconds: u32
        }
        /// Open the sample project in Godot's editor.
        cmd editor {}
        /// Build the optimised addon in godot-project/addons/shamble.
        cmd build {
            /// Build the shipped library for this platform: linux.x86_64, linux.arm64,
            /// windows.x86_64, macos.x86_64, macos.arm64, web.wasm32, android.arm64 or ios.arm64.
            optional --target platform: Platform
            /// Build for a Godot that was compiled without some of its classes.
            optional --trimmed-engine
        }
        /// Run every test, or only the tests inside Godot that match.
        cmd test {
            /// Part of a path under tests/godot, or PATH::METHOD with parts of both.
            optional filter: String
        }
        /// Run the benchmarks in an exported release build.
        cmd bench {
            /// Part of a path under tests/bench, or PATH::METHOD with parts of both.
            optional filter: String
            /// Only export, and print the command line that runs the benchmarks.
            optional --no-run
            /// The library of an earlier build, to compare with in the `baseline` benchmarks.
            optional --baseline library: PathBuf
            /// Draw with this renderer: forward_plus, mobile or gl_compatibility.
            optional --renderer name: String
        }
        /// Check the format, lints and types of all Rust and GDScript.
        cmd lint {
            /// Format the code, and add missing .uid and .import files.
            optional --fix
            /// Only type-check the library for this platform, which needs no linker or SDK.
            optional --target platform: Platform
        }
        /// Retake the pictures in docs/images.
        cmd pictures {
            /// Retake only this picture, such as `town`.
            optional name: String
        }
        /// Write the addon to target/package/shamble-VERSION.zip.
        cmd package {
            /// Build for Linux, Windows, macOS and the web first.
            optional --all
        }
        /// Export the sample game to target/web.
        cmd export-web {
            /// An export template with extension support and no threads, in place of Godot's own.
            optional --template zip: PathBuf
        }
        /// Put the addon into a Godot project.
        cmd install {
            /// The folder that holds project.godot.
            required project: PathBuf
        }
    }
}

fn main() -> ExitCode {
    match run(Xtask::from_env_or_exit().subcommand) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: XtaskCmd) -> Result<()> {
    match command {
        XtaskCmd::Play(flags) => play::game(flags.seconds.unwrap_or(20)),
        XtaskCmd::Editor(_) => play::editor(),
        XtaskCmd::Lint(flags) => flags
            .target
            .map_or_else(|| lint::run(flags.fix), cross::check),
        XtaskCmd::Pictures(flags) => pictures::take(flags.name.as_deref()),
        XtaskCmd::Package(flags) if flags.all => package::zip_all().map(drop),
        XtaskCmd::ExportWeb(flags) => web::export_game(flags.template.as_deref()).map(drop),
        XtaskCmd::Package(_) => package::zip().map(drop),
        XtaskCmd::Install(flags) => package::install(&flags.project),
        XtaskCmd::Build(flags) if flags.trimmed_engine => {
            addon::build_for(flags.target, Engine::Trimmed)
        }
        XtaskCmd::Build(flags) => addon::build_for(flags.target, Engine::Full),
        XtaskCmd::Test(flags) => test::run(flags.filter.as_deref()),
        XtaskCmd::Bench(flags) => bench::run(
            flags.filter.as_deref(),
            flags.no_run,
            flags.baseline.as_deref(),
            flags.renderer.as_deref(),
        ),
    }
}
