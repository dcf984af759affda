//! Tests of text maps, paths, fields and movers.

mod agents;
mod fields;
mod hordes;
mod landmarks;
mod navigators;
mod oracle;
mod paths;
mod scale;
mod scenarios;
mod straightness;
mod tactics;
mod text_maps;
mod traffic;
mod views;

use glam::{IVec2, Vec2};
use shamble_core::grid::DiagonalMode;
use shamble_core::grid::text::{self, Legend};
use shamble_core::navigation::{Level, PathOptions};

fn level(map: &str) -> Level {
    Level::new(text::parse(map, &Legend::default()).unwrap())
}

fn open_level(side: usize) -> Level {
    level(&(".".repeat(side) + "\n").repeat(side))
}

fn options(diagonal_mode: DiagonalMode) -> PathOptions {
    PathOptions {
        diagonal_mode,
        ..PathOptions::default()
    }
}

fn cell(x: i32, y: i32) -> IVec2 {
    IVec2::new(x, y)
}

fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}
