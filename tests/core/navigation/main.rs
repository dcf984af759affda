//! Tests of the core's navigation.
