//! Checks the published path lengths of the Moving AI benchmarks, for the maps in the folder that
//! `SHAMBLE_MAPS` names. It checks one scenario in twenty, or all if `SHAMBLE_EVERY_SCENARIO` is
//! set.

use std::io::{self, Write};
use std::path::PathBuf;

use shamble_core::grid::DiagonalMode;
use shamble_core::grid::text::{self, Legend};
use shamble_core::navigation::Level;

use crate::{cell, options};

#[test]
fn scenarios_have_the_published_lengths() {
    check(
        b"...\n.#.\n...",
        "version 1\n0 ring.map 3 3 0 0 2 2 4.00",
        1,
    );
    let stride = std::env::var_os("SHAMBLE_EVERY_SCENARIO").map_or(20, |_| 1);
    if scenario_files().next().is_none() {
        // The test runner would hide the output of `eprintln!` when the test passes.
        let notice = "skipped: the published lengths, as SHAMBLE_MAPS names no folder of scenarios";
        writeln!(io::stderr(), "{notice}").unwrap();
    }
    for file in scenario_files() {
        let map = std::fs::read(file.with_extension("")).unwrap();
        check(&map, &std::fs::read_to_string(file).unwrap(), stride);
    }
}

fn scenario_files() -> impl Iterator<Item = PathBuf> {
    let folder = std::env::var_os("SHAMBLE_MAPS").filter(|folder| !folder.is_empty());
    (folder.into_iter())
        .flat_map(|folder| std::fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "scen")
        })
}

fn check(map: &[u8], scenarios: &str, stride: usize) {
    let mut level = Level::new(text::parse_bytes(map, &Legend::default()).unwrap());
    let options = options(DiagonalMode::OnlyIfNoObstacles);
    for line in scenarios.lines().skip(1).step_by(stride) {
        let numbers: Vec<f64> = line
            .split_whitespace()
            .skip(4)
            .map(|n| n.parse().unwrap())
            .collect();
        let [x, y, goal_x, goal_y, length] = numbers[..] else {
            panic!("{line} is not a scenario");
        };
        let path = level.find_path(
            cell(x as i32, y as i32),
            cell(goal_x as i32, goal_y as i32),
            &options,
        );
        assert!(
            (path.cost - length).abs() <= 0.006 + 1e-6 * length,
            "{line}: {}",
            path.cost
        );
    }
}
