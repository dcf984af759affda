//! Grids, distance fields, path search, level generators and crowds, with no engine.
//!
//! ```
//! use glam::IVec2;
//! use shamble_core::navigation::{Level, PathOptions, PathStatus};
//! use shamble_core::grid::text::{self, Legend};
//!
//! let map = "
//!     ..9..
//!     .###.
//!     .....";
//! let mut level = Level::new(text::parse(map, &Legend::default())?);
//! let (from, to) = (IVec2::new(0, 0), IVec2::new(4, 0));
//!
//! // Eight steps round the wall are cheaper than four through the swamp.
//! let path = level.find_path(from, to, &PathOptions::default());
//! assert_eq!((path.status, path.cost), (PathStatus::Found, 8.0));
//!
//! level.grid_mut().set_solid(IVec2::new(2, 2), true)?;
//! assert_eq!(level.find_path(from, to, &PathOptions::default()).cost, 12.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

pub mod crowd;
pub mod generation;
pub mod grid;
pub mod instances;
pub mod navigation;
pub mod save;

mod bits;
mod parallel;
