//! Tests of the core's crowd.
