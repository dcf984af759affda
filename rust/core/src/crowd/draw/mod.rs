//! Culling, and the buffer of an instanced draw call.

pub mod batches;
pub mod instances;
pub mod poses;

mod depth_order;
