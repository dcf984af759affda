//! Works out the point that each squad walks to.

use fearless_simd::Level;
use glam::Vec2;

use super::squads::{Squad, Task};
use crate::crowd::Crowd;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::maps::GroundMaps;

impl Crowd {
    /// What a squad walks to, foes aside.
    #[inline]
    pub fn targets_of<'a>(&'a self, squad: &'a Squad) -> &'a [Circle] {
        match squad.key.task {
            Task::Free => &self.targets,
            Task::Rest | Task::Hold => &[],
            Task::Order { .. } => std::slice::from_ref(&squad.destination),
        }
    }

    /// Puts the end of each squad's errand on ground that it can stand on. A quarry is approached
    /// like a target instead.
    pub fn place_destinations(&mut self, simd: Level, ground: Option<&GroundMaps>) {
        for slot in 0..self.squads.list.len() as u32 {
            let Some(key) = self.squads.list.get(slot).map(|squad| squad.key) else {
                continue;
            };
            let Some(end) = self.squads.end_of(key.task) else {
                continue;
            };
            let is_point = self.squads.leads_to_a_point(key.task);
            let map = ground
                .filter(|_| is_point)
                .map(|ground| ground.map(self.footprint(key).planning()));
            let free = map.and_then(|map| map.free_ground(end.center));
            let kind = self.kind(key.kind);
            let radius = kind.wall_radius.given().unwrap_or(kind.radius);
            let (center, squad) = (free.unwrap_or(end.center), &mut self.squads.list[slot]);
            let is_clear =
                |&past: &Vec2| map.is_none_or(|map| map.wall_between(center, past).is_none());
            let mut tries = [1.0, 0.75, 0.5, 0.25]
                .into_iter()
                .map(|share| center + squad.overshoot * share);
            let spot = tries.find(is_clear).unwrap_or(center);
            let spot = free
                .and(map)
                .map_or(spot, |map| map.clear_of_walls(simd, spot, radius));
            squad.destination = Circle::new(spot, end.radius);
        }
    }
}
