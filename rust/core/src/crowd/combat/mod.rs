//! Foes, blows, and bodies that are thrown.

pub mod attacks;
pub mod blasts;
pub mod foes;
pub mod throws;

mod breaking;
