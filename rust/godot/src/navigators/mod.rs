//! MazeNavigator and AStarAgent.
