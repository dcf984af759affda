//! A crowd node's state, kept in step with its properties and its grid.

use std::cell::RefMut;
use std::rc::Rc;

use glam::Vec2;
use godot::prelude::*;
use shamble_core::crowd::{AgentId, Breed, Circle, Crowd, CrowdError, SpawnArea};
use shamble_core::grid::Revision;

use super::registry::Shared;
use super::settings::Settings;
use crate::support::space::Frame;
use crate::support::warnings::WarningWatch;

/// The editor shows at most this many of the initial agents, to stay responsive.
const PREVIEW_LIMIT: usize = 20_000;
/// The initial crowd stands in a square with this many radii of ground to each side of an agent.
const INITIAL_SPACING: f32 = 2.5;
/// The initial crowd keeps this many radii from a target.
const INITIAL_DISTANCE: f32 = 16.0;

#[derive(Default)]
pub struct Horde<S> {
    pub shared: Rc<Shared>,
    pub stage: S,
    pub version: u64,
    /// Whether the latest step moved anyone, and so can be interpolated.
    pub is_moving: bool,
    seed: i64,
    /// So that a fault which lasts is logged once and not on every tick.
    pub last_fault: Option<String>,
    previewed: Option<Preview>,
    pub warnings: WarningWatch,
}

/// All that the editor's still crowd depends on.
#[derive(PartialEq)]
struct Preview {
    breed: Breed,
    count: usize,
    seed: i64,
    frame: Option<Frame>,
    targets: Vec<Circle>,
    grid: Option<(Revision, Frame)>,
}

impl<S> Horde<S> {
    /// Hands the node's settings and its grid to the crowd, which the caller is about to change.
    pub fn prepare(&mut self, settings: &Settings) -> Result<RefMut<'_, Crowd>, CrowdError> {
        let mut crowd = self.shared.crowd.borrow_mut();
        self.version += 1;
        crowd.set_thread_count(settings.thread_count);
        if std::mem::replace(&mut self.seed, settings.seed) != settings.seed {
            crowd.set_seed(settings.seed.cast_unsigned());
        }
        let grid = settings.find_grid();
        self.shared.grid.set(grid.as_ref().map(Gd::instance_id));
        match grid {
            Some(mut grid) => {
                let mut grid = grid.bind_mut();
                grid.grid();
                let frame = grid.frame();
                crowd.set_grid(grid.grid(), frame.to_plane)?;
            }
            None => crowd.clear_grid(),
        }
        Ok(crowd)
    }

    /// The crowd, for a change that needs no grid.
    pub fn crowd_mut(&mut self) -> RefMut<'_, Crowd> {
        self.version += 1;
        self.shared.crowd.borrow_mut()
    }

    pub fn scatter(
        &mut self,
        settings: &Settings,
        count: usize,
        corners: (Vec2, Vec2),
        distance: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let (_, mut excluded) = settings.targets();
        for body in &mut excluded {
            body.radius = distance.max(body.radius);
        }
        let mut area = SpawnArea::between(corners.0, corners.1);
        area.excluded = &excluded;
        self.prepare(settings)?
            .spawn_in_area(count, &area, &settings.breed)
    }

    /// Round the node, and farther out if there is no free ground there.
    pub fn spawn_initial(&mut self, settings: &Settings, count: usize) -> Result<(), CrowdError> {
        if count == 0 {
            return Ok(());
        }
        let center = Frame::of(&settings.node)
            .unwrap_or_default()
            .to_plane
            .translation;
        let distance = settings.breed.radius * INITIAL_DISTANCE;
        let near = (count as f32).sqrt() * settings.breed.radius * INITIAL_SPACING + distance;
        let everywhere = Vec2::splat(shamble_core::crowd::MAX_DISTANCE);
        self.scatter(settings, count, (center - near, center + near), distance)
            .or_else(|error| match error {
                CrowdError::NoFreeGround => {
                    self.scatter(settings, count, (-everywhere, everywhere), 0.0)
                }
                _ => Err(error),
            })
            .map(drop)
    }

    pub fn refresh_preview(&mut self, settings: &Settings) {
        let (_, targets) = settings.targets();
        let preview = Some(Preview {
            breed: settings.breed,
            count: settings.initial_count.min(PREVIEW_LIMIT),
            seed: settings.seed,
            frame: Frame::of(&settings.node),
            targets,
            grid: settings.find_grid().map(|mut grid| {
                let mut grid = grid.bind_mut();
                (grid.grid().revision(), grid.frame())
            }),
        });
        if preview == self.previewed {
            return;
        }
        self.previewed = preview;
        self.crowd_mut().clear();
        self.crowd_mut().set_seed(settings.seed.cast_unsigned());
        // A scene that is half built may have no free ground yet, and then shows no preview.
        let _ = self.spawn_initial(settings, settings.initial_count.min(PREVIEW_LIMIT));
        self.crowd_mut().skip_fade_in();
    }
}
