//! Large crowds that chase targets and pack without overlap.
