//! Finding enemies, attacks, damage, knockback and corpses.

pub mod blasts;
pub mod corpses;
pub mod enemies;
pub mod knockback;
pub mod targeting;

mod attacks;
mod breakable_walls;
mod damage;
