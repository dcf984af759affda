//! Foes, blows, and bodies that are thrown.

pub mod blasts;
pub mod corpses;
pub mod enemies;
pub mod knockback;
pub mod targeting;

mod attacks;
mod breakable_walls;
mod damage;
