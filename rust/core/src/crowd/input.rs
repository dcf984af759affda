//! What the game tells a crowd for one step.

use super::error::{CrowdError, MAX_TARGETS};
use super::geometry::circle::Circle;
use super::geometry::raised::{Raised, with_heights};
use super::members::CrowdId;

/// What one crowd meets during a step.
#[derive(Clone, Copy)]
pub struct CrowdInput<'a> {
    /// Which crowd.
    pub crowd: CrowdId,
    /// Each agent chases the one that is nearest by path, and stays out of the bodies of all.
    pub targets: &'a [Circle],
    /// Bodies that push its agents aside.
    pub obstacles: &'a [Circle],
    /// Those of the first so many targets, for a crowd that uses height. The rest are on the ground.
    pub target_heights: &'a [f32],
    /// The same for the obstacles.
    pub obstacle_heights: &'a [f32],
}

impl<'a> CrowdInput<'a> {
    /// Only targets.
    pub fn chasing(crowd: CrowdId, targets: &'a [Circle]) -> Self {
        Self {
            crowd,
            targets,
            obstacles: &[],
            target_heights: &[],
            obstacle_heights: &[],
        }
    }

    pub(super) fn check(&self) -> Result<(), CrowdError> {
        if self.targets.len() > MAX_TARGETS {
            return Err(CrowdError::TooManyTargets(self.targets.len()));
        }
        let targets = with_heights(self.targets.iter().copied(), self.target_heights);
        targets
            .chain(self.raised_obstacles())
            .try_for_each(Raised::check_body)
    }

    pub(super) fn raised_obstacles(&self) -> impl Iterator<Item = Raised<Circle>> {
        with_heights(self.obstacles.iter().copied(), self.obstacle_heights)
    }
}
