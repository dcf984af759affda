//! Mazes from a seed.
