//! Blows, and bodies that are thrown.

pub mod attacks;
pub mod throws;
