//! Holds the positions of the grid and the targets at one moment.

use std::rc::Rc;

use glam::{Affine2, IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::Tiling;
use shamble_core::navigation::Goal;
use smallvec::SmallVec;

use crate::nav_grid::{GridState, GroupSnapshot};
use crate::support::placed_node::PlacedNode;
use crate::support::space::{Frame, to_core, to_godot};

/// With at most this many targets, a snapshot allocates no memory.
const FEW_TARGETS: usize = 2;

pub struct SceneSnapshot {
    pub frame: Frame,
    pub to_cells: Affine2,
    pub tiling: Tiling,
    targets: SmallVec<[InstanceId; FEW_TARGETS]>,
    /// These are the targets' positions, in cells.
    points: SmallVec<[Vec2; FEW_TARGETS]>,
    /// A large group replaces `targets` and `points`. The index is the actor's own in the group.
    pub group: Option<(Rc<GroupSnapshot>, Option<usize>)>,
    /// These are the goal cells in the core's coordinates, if those differ from the map's.
    pub goal_cells: Option<Vec<IVec2>>,
}

impl SceneSnapshot {
    /// Creates a snapshot with no targets.
    pub fn of(grid: &mut GridState) -> Self {
        let frame = grid.frame();
        Self {
            frame,
            to_cells: frame.to_plane.inverse(),
            tiling: grid.tiling(),
            targets: SmallVec::new(),
            points: SmallVec::new(),
            group: None,
            goal_cells: None,
        }
    }

    pub fn add_target(&mut self, target: &PlacedNode) {
        if let Some(point) = target.position().and_then(|position| self.locate(position)) {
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

    pub fn locate(&self, position: Vec2) -> Option<Vec2> {
        let point = self.to_cells.transform_point2(position);
        point.is_finite().then_some(point)
    }

    pub fn cell_of(&self, tile: Vector2i) -> IVec2 {
        self.tiling.to_lattice(to_core(tile))
    }

    pub fn tile_of(&self, cell: IVec2) -> Vector2i {
        to_godot(self.tiling.to_tile(cell))
    }
}
