//! MazeGenerator and RoadGenerator.
