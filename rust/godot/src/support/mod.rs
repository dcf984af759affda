//! What every node needs: errors, references to other nodes, and the plane.

pub mod actor;
pub mod bounded;
pub mod cells;
pub mod check;
pub mod direct;
pub mod link;
pub mod material;
pub mod scene;
pub mod space;
pub mod warnings;
