//! Builds a grid from 2D or 3D collision shapes.
//!
//! Shapes are given in *cell space*, where cell (0, 0) spans 0 to 1. In 3D the cells lie along X
//! and Z, and Y is the height.
//!
//! ```
//! use glam::{Affine3A, IVec2, Vec3};
//! use shamble_core::grid::colliders::{Colliders3d, Shape3d, WalkRules};
//!
//! let mut colliders = Colliders3d::new(None);
//! let at = |x, y, z| Affine3A::from_translation(Vec3::new(x, y, z));
//! colliders.add(&Shape3d::cuboid(Vec3::new(20.0, 1.0, 20.0)), at(0.0, 1.5, 0.0))?;
//! colliders.add(&Shape3d::cuboid(Vec3::new(0.01, 2.0, 6.0)), at(3.2, 3.0, 0.0))?;
//! let grid = colliders.read(&WalkRules::default(), None)?;
//! assert_eq!(grid.height(IVec2::ZERO), 2.0);
//! assert!(grid.is_solid(IVec2::new(3, 0)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod columns;
mod doors;
mod facet;
mod flat;
mod floors;
mod footprint;
mod grounds;
mod ledges;
mod partial_floors;
mod partition;
mod parts;
mod plain_ground;
mod polygon;
mod roofs;
mod rules;
mod shape_2d;
mod shape_3d;
mod solids;
mod tracing;
mod triangles;

pub use flat::Colliders2d;
pub use rules::WalkRules;
pub use shape_2d::Shape2d;
pub use shape_3d::Shape3d;
pub use triangles::Colliders3d;

use glam::Vec2;

use super::{GridError, Region};

/// The largest number of triangles, or of polygon corners in 2D, that one grid is read from.
pub const MAX_TRIANGLES: usize = 10_000_000;
/// The largest number of cells that the shapes may cover. A cell counts once for each triangle or
/// polygon that covers it.
pub const MAX_COVERED_CELLS: u64 = 200_000_000;
/// Reading a part of a grid again needs the colliders within this many cells around it.
pub const SURROUNDING_CELLS: i32 = 8;

/// The reason why no grid could be built from the colliders.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ColliderError {
    /// No region is set, and there are no shapes to fit one to.
    #[error("there are no static collision shapes")]
    NoShapes,
    /// No region is set, and one of the shapes is an infinite plane.
    #[error("an endless plane has no size to fit the grid to; set region")]
    Endless,
    /// A shape or its transform contains an infinite number or NaN.
    #[error("a shape's size or position is not finite")]
    NotFinite,
    /// No region is set, and no grid can span these two corners.
    #[error(
        "the shapes reach from cell {0:.0} to {1:.0}, and a grid has at most {side} on a side and \
        begins within {offset} of (0, 0); raise cell_size or set region",
        side = Region::MAX_SIDE, offset = Region::MAX_OFFSET
    )]
    TooWide(Vec2, Vec2),
    /// See [`MAX_TRIANGLES`].
    #[error(
        "the shapes have more than the limit of {MAX_TRIANGLES} triangles; set a smaller region"
    )]
    TooManyTriangles,
    /// See [`MAX_COVERED_CELLS`].
    #[error(
        "the shapes together cover more than the limit of {MAX_COVERED_CELLS} cells; \
        raise cell_size"
    )]
    TooManyCells,
    /// The floors do not fit in a grid.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// A value of [`WalkRules`] is out of its range.
    #[error("{0} is out of range")]
    Rule(&'static str),
}
