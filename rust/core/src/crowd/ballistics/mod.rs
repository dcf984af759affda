//! The physics of a body in the air, whether it is an agent, a corpse or a projectile.

pub mod airspace;
pub mod altitude;
pub mod flight;
pub mod landing;
pub mod push;
pub mod space;
