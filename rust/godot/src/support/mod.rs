//! Helpers that all nodes share, for errors, signals, threads, node references and coordinates.

pub mod area_shape;
pub mod bounded;
pub mod cells;
pub mod check;
pub mod groups;
pub mod link;
pub mod material;
pub mod node_paths;
pub mod placed_node;
pub mod scene;
pub mod signals;
pub mod space;
pub mod threads;
pub mod warnings;
pub mod watch;

pub mod direct;
