//! Finding enemies, attacks, damage, effects, knockback and corpses.

pub mod blasts;
pub mod corpses;
pub mod effects;
pub mod enemies;
pub mod hits;
pub mod knockback;
pub mod structures;
pub mod targeting;

mod attacks;
mod breakable_walls;
mod damage;
