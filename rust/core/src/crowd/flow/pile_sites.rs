//! Chooses where along a wall the agents of a flow field pile up.
//!
//! Every part of a wall is about as good a way over as any other, but a horde that spreads along all
//! of it never reaches the top. A wave therefore picks a *site* where it first meets the wall, and the
//! way over costs more the farther it is from there.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Sites on one wall are at least this many times its height apart.
const SPACING: f32 = 12.0;
/// A site moves only once the best way over is this many times the wall's height away from it.
const SLACK: f32 = 3.0;
/// The way over costs this much more for each cell along the wall.
const COST_ASIDE: f32 = 3.0;
/// A wall that the wave meets after this many others has no site.
const MAX_SITES: usize = 64;

/// A point at the foot of a wall, in cells.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct WallPoint {
    pub position: Vec2,
    /// The direction over the wall, which has a length of 1.
    pub forward: Vec2,
}

impl WallPoint {
    fn is_on_wall_of(self, site: Self, height: f32) -> bool {
        self.forward.dot(site.forward) > 0.5
            && self.position.distance(site.position) < SPACING * height
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PileSites {
    current: Vec<WallPoint>,
    /// These are the sites of the wave before. A pile would fall apart if it followed every move of
    /// the target.
    previous: Vec<WallPoint>,
}

impl PileSites {
    pub fn restart(&mut self) {
        if !self.current.is_empty() {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.clear();
        }
    }

    /// Makes a short wave use the sites of the `main` one.
    pub fn copy_from(&mut self, main: &Self) {
        self.current.clone_from(&main.current);
        self.previous.clone_from(&main.previous);
    }

    /// Gives the wall at `point` a site, unless it has one. `height` is in cells.
    pub fn meet_wall(&mut self, mut point: WallPoint, height: f32) {
        let is_near = |site: &&WallPoint| point.is_on_wall_of(**site, height);
        if self.current.len() < MAX_SITES && !self.current.iter().any(|site| is_near(&site)) {
            if let Some(old) = self.previous.iter().find(is_near) {
                point.position = point.position.move_towards(old.position, SLACK * height);
            }
            self.current.push(point);
        }
    }

    /// Returns what going over at `point` costs more than at the site. A pile reaches `half_width`
    /// cells to either side of that for free.
    pub fn cost_aside(&self, point: WallPoint, height: f32, half_width: f32) -> f32 {
        let site = self
            .current
            .iter()
            .find(|&&site| point.is_on_wall_of(site, height));
        let aside = site.map_or(0.0, |site| {
            site.forward.perp_dot(point.position - site.position).abs()
        });
        (aside - half_width).max(0.0) * COST_ASIDE
    }

    /// Checks values that were read from a save.
    pub fn is_in_range(&self) -> bool {
        let is_near =
            |site: &WallPoint| site.position.length() < 1e6 && site.forward.length() < 2.0;
        [&self.current, &self.previous]
            .into_iter()
            .all(|sites| sites.len() <= MAX_SITES && sites.iter().all(is_near))
    }
}
