//! Inspects the shipped libraries, and runs those that can run on Linux. `.ci/check-platforms`
//! installs what these tests need, and runs them one at a time.

mod core_tests;
mod games;
mod libraries;

use std::path::PathBuf;

use xtask::platform::Platform;
use xtask::repo;

fn platform(name: &str) -> Platform {
    name.parse().unwrap()
}

fn wine() -> PathBuf {
    repo::cache().join("wine/bin/wine")
}
