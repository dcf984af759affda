//! Turns the NavigationLink2D and NavigationLink3D nodes of a level into links of its grid.
//!
//! Godot marks both classes as experimental, so their properties are read by name.

use glam::Vec2;
use godot::prelude::*;
use shamble_core::crowd::Raised;
use shamble_core::grid::Grid;

use crate::support::placed_node::PlacedNode;
use crate::support::space::{Frame, Point};

/// The properties of an enabled link node. The ends are global.
#[derive(Clone, Copy, PartialEq)]
struct LinkNode {
    ends: [Raised<Vec2>; 2],
    is_bidirectional: bool,
    /// The cost of the whole link, in world units.
    cost: f32,
}

impl LinkNode {
    fn of(id: InstanceId) -> Option<Self> {
        let node = Gd::<Node>::try_from_instance_id(id).ok()?;
        let is_on = node.is_inside_tree() && node.get("enabled").booleanize();
        let placed = PlacedNode::of(node.clone()).filter(|_| is_on)?;
        let end = |name: &str| match &placed {
            PlacedNode::Flat(own) => {
                Some(own.to_global(node.get(name).try_to().ok()?).raised(true))
            }
            PlacedNode::Spatial(own) => {
                Some(own.to_global(node.get(name).try_to().ok()?).raised(true))
            }
        };
        let ends = [end("start_position")?, end("end_position")?];
        let [from, to] = ends.map(|end| end.flat.extend(end.height.unwrap_or(0.0)));
        let number = |name: &str| node.get(name).try_to::<f32>().ok();
        Some(Self {
            ends,
            is_bidirectional: node.get("bidirectional").booleanize(),
            cost: number("enter_cost")? + number("travel_cost")? * from.distance(to),
        })
        .filter(|link| link.cost.is_finite())
    }
}

#[derive(Default)]
pub struct LinkNodes {
    ids: Vec<InstanceId>,
    known: Vec<LinkNode>,
    /// The grid may not have the links of `known`.
    pub is_stale: bool,
}

impl LinkNodes {
    pub fn set_nodes(&mut self, ids: Vec<InstanceId>) {
        self.ids = ids;
        self.read_nodes();
        self.note_new_cells();
    }

    /// The nodes do not signal their changes, so call this on every tick.
    pub fn read_nodes(&mut self) {
        let links = Vec::from_iter(self.ids.iter().copied().filter_map(LinkNode::of));
        self.is_stale |= links != self.known;
        self.known = links;
    }

    /// Call this when the source has been read, because the ends may now be on other cells.
    pub fn note_new_cells(&mut self) {
        self.is_stale |= !self.known.is_empty();
    }

    pub fn write_to(&mut self, grid: &mut Grid, frame: Frame) {
        let (to_cells, cell_size) = (frame.to_plane.inverse(), frame.to_plane.x_axis.length());
        let cell_of = |end: Raised<Vec2>| {
            let height = end.height.map(|height| frame.local_height(height));
            grid.cell_for_link(
                to_cells.transform_point2(end.flat),
                height,
                cell_size / frame.up,
            )
        };
        let mut links = Vec::new();
        for link in &self.known {
            if let [Some(from), Some(to)] = link.ends.map(cell_of) {
                let cost = link.cost / cell_size;
                links.push((from, to, cost));
                links.extend(link.is_bidirectional.then_some((to, from, cost)));
            }
        }
        grid.set_scene_links(links.into_iter());
        self.is_stale = false;
    }
}
