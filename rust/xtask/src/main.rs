//! The command line of `cargo xtask`.

use std::process::ExitCode;

use anyhow::Result;
use xtask::{addon, bench, test};

xflags::xflags! {
    /// Builds, tests, plays and packages Shamble.
    cmd xtask {
        /// Build the optimised addon in godot-project/addons/shamble.
        cmd build {}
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
        XtaskCmd::Build(_) => addon::build(),
        XtaskCmd::Test(flags) => test::run(flags.filter.as_deref()),
        XtaskCmd::Bench(flags) => bench::run(flags.filter.as_deref(), flags.no_run),
    }
}
