//! What agents walk on: the walls, and the flow fields that lead round them.

pub mod approaches;
pub mod exits;
pub mod footprint;
pub mod maps;
pub mod sight;
pub mod sliding;
pub mod terrain;
pub mod wall_map;
