//! Towns from a seed.
