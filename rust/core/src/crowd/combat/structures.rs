//! Finds the *structure* that an agent can attack. That is a breakable wall in its way, an enemy's
//! building, or the wall around a large target.

use glam::{IVec2, Vec2};

use super::breakable_walls::WallSearch;
use super::targeting::{AgentView, AttackTarget, Sighting};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::ground::buildings::{INSET, TARGET_CORNER};
use crate::crowd::ground::maps::{GroundMaps, OUTSIDE};
use crate::crowd::orders::squads::Task;

impl AgentView<'_> {
    /// Returns a visible structure with a gap of at most `range`.
    #[inline]
    pub fn structure_within(&self, range: f32) -> Option<Sighting> {
        (self.wall_within(range))
            .or_else(|| self.building_within(range))
            .or_else(|| self.walled_target_within(range))
    }

    /// Returns the nearest visible building of another team with a gap of at most `range`.
    #[inline]
    pub fn building_within(&self, range: f32) -> Option<Sighting> {
        let ground = self
            .ground()
            .filter(|ground| ground.has_enemy_buildings(self.team()) && !self.has_focus_order())?;
        let reach = self.body.radius + range + INSET * ground.plain().cell_size;
        let (cell, point) = ground.nearest_enemy_building(self.team(), self.on_sheet(), reach)?;
        Some(self.sighting_of(AttackTarget::Cell(cell.into()), point))
    }

    /// Returns the nearest point of a cell of the grid.
    pub fn nearest_point_of(&self, cell: IVec2) -> Option<Vec2> {
        let map = self.ground()?.plain();
        Some(
            map.nearest_point(cell - map.to_grid(), self.on_sheet(), INSET)
                - (self.on_sheet() - self.body.center),
        )
    }

    /// Returns the wall of a target that [is walled in](GroundMaps::is_walled_in), if the gap to it
    /// is at most `range`. An attack there counts against the cell if that is breakable.
    #[inline]
    pub fn walled_target_within(&self, range: f32) -> Option<Sighting> {
        let (ground, key, from) = (self.ground()?, self.squad.key, self.on_sheet());
        let (map, targets) = (ground.plain(), self.crowd.targets_of(self.squad));
        targets.iter().enumerate().find_map(|(index, target)| {
            let walls = Circle::new(
                target.center + ground.shift(self.sheet),
                target.radius * TARGET_CORNER,
            );
            if self.gap_to(Circle::new(target.center, walls.radius)) > range
                || self
                    .crowd
                    .target_sheets_of(self.squad)
                    .get(index)
                    .is_some_and(|&sheet| sheet != self.sheet)
                || !ground.is_walled_in(Circle::new(walls.center, target.radius))
            {
                return None;
            }
            let hit = from.lerp(walls.center, ground.wall_in_sight(from, walls.center, 1.0)?);
            let cell = map.cell(hit.move_towards(walls.center, INSET * map.cell_size));
            let point = map.nearest_point(cell, from, 0.0);
            let attacked = match key.task {
                _ if map
                    .grid
                    .breaking_cost(cell + map.to_grid(), Some(self.team()))
                    .is_some() =>
                {
                    AttackTarget::Cell((cell + map.to_grid()).into())
                }
                Task::Order { order, .. } => self.crowd.squads.orders[order]
                    .goal
                    .chased()
                    .map(|_| AttackTarget::Chased(order))?,
                _ => AttackTarget::Target(index),
            };
            let gap = point.distance(from) - self.body.radius - INSET * map.cell_size;
            (gap <= range && hit.distance(walls.center) <= walls.radius)
                .then(|| self.sighting_of(attacked, point))
        })
    }

    /// Returns the breakable cell that blocks the agent's path, if that is visible and the gap to
    /// it is at most `range`. The outline marks how far the agent can walk toward the cell.
    pub fn wall_within(&self, range: f32) -> Option<Sighting> {
        let (cell, point, gap) = self.wall_search()?.wall_within(range)?;
        let point = point - (self.on_sheet() - self.body.center);
        let toward = (point - self.body.center).normalize_or_zero();
        Some(Sighting {
            target: AttackTarget::Cell(cell.into()),
            outline: Circle::new(self.body.center + toward * (self.body.radius + gap), 0.0),
            point: point.into(),
        })
    }

    /// Returns whether a breakable cell may lie anywhere on the agent's path.
    pub fn is_blocked_by_wall(&self) -> bool {
        self.wall_search().is_some_and(|it| !it.has_open_path())
    }

    fn wall_search(&self) -> Option<WallSearch<'_>> {
        let ground = self.world_view.ground;
        Some(WallSearch {
            ground: ground.filter(|ground| ground.plain().grid.has_breakables_for(self.team()))?,
            footprint: self.crowd.footprint(self.squad.key),
            route: self.route(),
            body: Circle::new(self.on_sheet(), self.body.radius),
            wall_radius: self.kind.wall_radius.given().unwrap_or(self.body.radius),
        })
    }

    #[inline]
    fn ground(&self) -> Option<&GroundMaps> {
        self.world_view.ground.filter(|_| self.sheet != OUTSIDE)
    }

    /// `point` is on the agent's sheet.
    fn sighting_of(&self, target: AttackTarget, point: Vec2) -> Sighting {
        let point = point - (self.on_sheet() - self.body.center);
        Sighting {
            target,
            outline: Circle::new(point, 0.0),
            point: point.into(),
        }
    }
}
