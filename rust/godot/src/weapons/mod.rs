//! Declares the projectile nodes, the areas, and the resources that describe what they do.

pub mod effect;
pub mod projectile_kind;

mod areas;
mod class;
mod projectiles;
