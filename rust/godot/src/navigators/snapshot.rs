//! Holds the positions of the grid and the targets at one moment.

use std::rc::Rc;

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::Grid;
use shamble_core::navigation::Goal;
use smallvec::SmallVec;

use crate::nav_grid::{GridState, GroupSnapshot, Locator};
use crate::support::cells::MapCells;
use crate::support::placed_node::PlacedNode;
use crate::support::space::{Frame, to_core};

/// With at most this many targets, a snapshot allocates no memory.
const FEW_TARGETS: usize = 2;

pub struct SceneSnapshot {
    pub frame: Frame,
    pub locator: Locator,
    pub map: MapCells,
    targets: SmallVec<[InstanceId; FEW_TARGETS]>,
    /// These are the targets' positions, in cells.
    points: SmallVec<[Vec2; FEW_TARGETS]>,
    /// A large group replaces `targets` and `points`. The index is the actor's own in the group.
    pub group: Option<(Rc<GroupSnapshot>, Option<usize>)>,
    /// These are the goal cells in the core's coordinates, if those differ from the map's.
    pub goal_cells: Option<Vec<IVec2>>,
    /// This is the goal position in cells.
    pub goal_point: Option<Vec2>,
}

impl SceneSnapshot {
    /// Creates a snapshot with no targets.
    pub fn of(grid: &mut GridState) -> Self {
        let frame = grid.frame();
        Self {
            frame,
            locator: Locator::new(frame),
            map: grid.map_cells(),
            goal_point: None,
            targets: SmallVec::new(),
            points: SmallVec::new(),
            group: None,
            goal_cells: None,
        }
    }

    pub fn add_target(&mut self, target: &PlacedNode, grid: &Grid) {
        if let Some(point) = self.locator.target(grid, target) {
            self.targets.push(target.id());
            self.points.push(point);
        }
    }

    pub fn chase(&self) -> Goal<'_> {
        (self.group.as_ref()).map_or(Goal::Targets(&self.points), |(group, own)| {
            Goal::Group(&group.targets, *own)
        })
    }

    pub fn target(&self, index: usize) -> InstanceId {
        (self.group.as_ref()).map_or_else(|| self.targets[index], |(group, _)| group.nodes[index])
    }

    pub fn cell_of(&self, tile: Vector2i, grid: &Grid) -> IVec2 {
        self.map.cell_of(to_core(tile), grid)
    }

    pub fn tile_of(&self, cell: IVec2) -> Vector2i {
        self.map.tile_of(cell)
    }

    /// Returns the position on the plane, in world units, of a point in cells.
    pub fn to_plane(&self, point: Vec2) -> Vec2 {
        self.frame
            .to_plane
            .transform_point2(self.map.sheets.point_on_map(point))
    }
}
