//! Where the grid and the targets lie at one moment.

use std::rc::Rc;

use glam::{Affine2, IVec2, Vec2};
use godot::prelude::*;
use shamble_core::grid::Tiling;
use shamble_core::navigation::Goal;
use smallvec::SmallVec;

use crate::nav_grid::{GridState, GroupSnapshot};
use crate::support::placed_node::PlacedNode;
use crate::support::space::{Frame, to_core, to_godot};

/// Up to this many targets, a survey allocates nothing.
const FEW_TARGETS: usize = 2;

pub struct Survey {
    pub frame: Frame,
    pub to_cells: Affine2,
    pub tiling: Tiling,
    targets: SmallVec<[InstanceId; FEW_TARGETS]>,
    /// Where the targets are, in cells.
    points: SmallVec<[Vec2; FEW_TARGETS]>,
    /// A large group stands in for both, with the actor's own place in it.
    pub group: Option<(Rc<GroupSnapshot>, Option<usize>)>,
    /// The goal cells as movers number them, where that differs from the map.
    pub goal_cells: Option<Vec<IVec2>>,
}

impl Survey {
    /// With no targets.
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
