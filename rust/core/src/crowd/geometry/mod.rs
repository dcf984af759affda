//! Shapes, and SIMD types that hold eight numbers or points at a time.

pub mod bounds;
pub mod capsule;
pub mod circle;
pub mod lanes;
pub mod patches;
pub mod raised;
pub mod rectangle;
pub mod shape;
