//! Tests of the core's generators.
