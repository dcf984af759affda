//! Shapes in the plane, and eight points of it at a time.

pub mod bounds;
pub mod capsule;
pub mod circle;
pub mod lanes;
pub mod patches;
pub mod raised;
