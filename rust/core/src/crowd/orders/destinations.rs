//! Works out the point that each squad walks to.

use fearless_simd::Level;
use glam::Vec2;

use super::squads::{Squad, Task};
use crate::crowd::Crowd;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::maps::GroundMaps;

impl Crowd {
    /// Returns what a squad walks to, apart from enemies.
    #[inline]
    pub fn targets_of<'a>(&'a self, squad: &'a Squad) -> &'a [Circle] {
        match squad.key.present_task() {
            Task::Free if squad.key.chases_crowd_targets() => &self.targets,
            Task::Free | Task::Rest | Task::Hold => &[],
            Task::Order { .. } => std::slice::from_ref(&squad.destination),
        }
    }

    /// Returns the sheet of each of [`Self::targets_of`].
    pub fn target_sheets_of<'a>(&'a self, squad: &'a Squad) -> &'a [u32] {
        match squad.key.task {
            Task::Order { .. } => std::slice::from_ref(&squad.sheet),
            _ => &self.target_sheets,
        }
    }

    /// Returns those of [`Self::targets_of`] that [are walled in](GroundMaps::is_walled_in), on
    /// their sheets.
    pub fn walled_targets_of<'a>(
        &'a self,
        squad: &'a Squad,
        ground: &'a GroundMaps,
    ) -> impl Iterator<Item = Circle> {
        let sheets = self
            .target_sheets_of(squad)
            .iter()
            .copied()
            .chain(std::iter::repeat(0));
        let targets = self.targets_of(squad).iter().zip(sheets);
        let on_sheets = targets
            .map(|(target, sheet)| Circle::new(target.center + ground.shift(sheet), target.radius));
        on_sheets.filter(|&target| ground.is_walled_in(target))
    }

    /// Returns the height of the end of a task's leg, in the grid's own unit.
    fn height_of(&self, task: Task) -> Option<f32> {
        let Task::Order { order, leg } = task else {
            return None;
        };
        let order = &self.squads.orders[order];
        match order.goal.body() {
            Some(body) => Some(self.settings.elevation.to_grid(body.height?)),
            None => order.heights.get(leg as usize).copied(),
        }
    }

    /// Returns the bodies that the crowd's agents go after: its targets, then the chased nodes.
    pub fn targets_and_chased_nodes(&self) -> impl Iterator<Item = Circle> {
        let chased = self.squads.chased_targets().map(|body| body.flat);
        self.targets.iter().copied().chain(chased)
    }

    /// Moves the destination of each squad onto ground that the squad can stand on. The position of
    /// a chased node is not adjusted, because agents approach it like a target.
    pub fn place_destinations(&mut self, simd: Level, ground: Option<&GroundMaps>) {
        for slot in 0..self.squads.list.len() as u32 {
            let Some(key) = self.squads.list.get(slot).map(|squad| squad.key) else {
                continue;
            };
            let Some(end) = self.squads.end_of(key.task) else {
                continue;
            };
            let sheet = ground.map_or(0, |ground| {
                ground.sheet_at(end.center, self.height_of(key.task))
            });
            let ground = ground.filter(|_| self.squads.leads_to_a_point(key.task));
            let shift = ground.map_or(Vec2::ZERO, |ground| ground.shift(sheet));
            let map = ground.map(|ground| ground.map(self.footprint(key).planning()));
            let on_sheet = ground.map_or(end.center, |ground| ground.on_sheet(end.center, sheet));
            let free = map.and_then(|map| map.nearest_open_point(on_sheet));
            let kind = self.kind(key.kind);
            let radius = kind.wall_radius.given().unwrap_or(kind.radius);
            let (center, squad) = (free.unwrap_or(on_sheet), &mut self.squads.list[slot]);
            let is_clear =
                |&past: &Vec2| map.is_none_or(|map| map.wall_between(center, past).is_none());
            let tries = [1.0, 0.75, 0.5, 0.25].map(|share| center + squad.overshoot * share);
            let mut point = tries.into_iter().find(is_clear).unwrap_or(center);
            if let Some(map) = free.and(map) {
                point = map.clear_of_walls(simd, point, radius);
            }
            (squad.destination, squad.sheet) = (Circle::new(point - shift, end.radius), sheet);
        }
    }
}
