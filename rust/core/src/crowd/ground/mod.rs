//! What agents walk on: the walls, and the flow fields that lead round them.

pub mod approaches;
pub mod exits;
pub mod fields;
pub mod flow;
pub mod maps;
pub mod passages;
pub mod relief;
pub mod sight;
pub mod sliding;
pub mod wall_map;
