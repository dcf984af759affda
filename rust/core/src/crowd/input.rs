//! The positions that a game gives a crowd for one step.

use super::geometry::shape::Shape;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::CrowdId;
use super::error::{CrowdError, MAX_TARGETS, check_point};
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;

/// The bodies that one crowd meets during a step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CrowdInput {
    /// The crowd that steps.
    pub crowd: CrowdId,
    /// Each agent chases the target that is nearest by path, and does not overlap any target.
    /// Either all targets have a height or none has.
    pub targets: Vec<Raised<Circle>>,
    /// Bodies that push the agents aside.
    pub obstacles: Vec<Raised<Circle>>,
    /// Points near which agents run at the full rate, as they do near targets.
    pub observers: Vec<Vec2>,
    /// New positions for the bodies that agents were [ordered to chase](super::Command::OrderChase)
    /// or [are carried by](super::Command::SetCarrier), by their numbers. With `None` or an
    /// impossible position, the body has gone. The order then ends, or the agent is handed back.
    pub chased: Vec<(u32, Option<Raised<Circle>>)>,
    /// Where an area is at the end of the step. An area with no shape touches nothing.
    pub shape: Option<Shape>,
}

impl CrowdInput {
    /// Returns an input that has only targets.
    pub fn chasing(crowd: CrowdId, targets: &[Circle]) -> Self {
        Self {
            crowd,
            targets: targets.iter().map(|&target| target.into()).collect(),
            ..Self::default()
        }
    }

    pub(super) fn check(&self) -> Result<(), CrowdError> {
        if self.targets.len() > MAX_TARGETS {
            return Err(CrowdError::TooManyTargets(self.targets.len()));
        }
        self.shape.as_ref().map_or(Ok(()), Shape::check)?;
        (self.observers.iter()).try_for_each(|&point| check_point("observer", point))?;
        (self.targets.iter().chain(&self.obstacles)).try_for_each(|body| body.check_body())
    }
}
