//! What a crowd node does, whatever its dimension. It is a handle to its agents in its grid's world.

pub mod calls;
pub mod notifications;
pub mod properties;
pub mod state;

mod events;
mod monitors;
mod preview;
mod quarries;
mod stepping;
mod surroundings;
