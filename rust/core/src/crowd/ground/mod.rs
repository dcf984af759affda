//! The ground that agents walk on: its walls, its height, and lines of sight across it.

pub mod approaches;
mod building_tiles;
pub mod buildings;
pub mod columns;
pub mod exits;
pub mod footprint;
pub mod free_space;
mod gates;
pub mod ledges;
mod line_part;
mod lines;
mod link_updates;
pub mod links;
pub mod maps;
pub mod neighbours;
mod round_view;
pub mod sight;
pub mod sliding;
pub mod terrain;
pub mod wall_map;
