//! The physics of a body in the air, whether it is an agent or a corpse.

pub mod altitude;
pub mod flight;
pub mod landing;
pub mod push;
pub mod space;
