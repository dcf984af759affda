//! A crowd node's properties, as the shared code reads them.

use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::crowd::{Attack, Breed, Circle};

use crate::nav_grid::NavGrid;
use crate::support::link::Link;
use crate::support::scene;
use crate::support::space::Frame;
use crate::support::warnings::those_that_apply;

const WIDEST_RADIUS_IN_CELLS: f32 = 2.0;

pub struct Settings {
    pub node: Gd<Node>,
    pub grid: Option<Gd<NavGrid>>,
    pub target: Link<Node>,
    pub target_group: StringName,
    pub target_radius: f32,
    pub obstacle_group: StringName,
    pub obstacle_radius: f32,
    pub breed: Breed,
    pub initial_count: usize,
    pub seed: i64,
    pub attack: Attack,
    pub mesh: Option<Gd<Mesh>>,
    pub mesh_radius: f32,
    pub culling_enabled: bool,
    pub rotate_sprites: bool,
    pub is_manual: bool,
    pub thread_count: usize,
}

impl Settings {
    /// The targets that have a position, and their bodies.
    pub fn targets(&self) -> (Vec<Link<Node>>, Vec<Circle>) {
        let with_body =
            |node: &Gd<Node>| Some((Link::to(Some(node)), body(node, self.target_radius)?));
        scene::targets(&self.node, &self.target, &self.target_group)
            .iter()
            .filter_map(with_body)
            .unzip()
    }

    /// This may run a script's getter.
    pub fn obstacles(&self) -> Vec<Circle> {
        let obstacle = |node: &Gd<Node>| {
            let own_radius = node.is_instance_valid().then(|| node.get("radius"))?;
            let radius = own_radius
                .try_to_relaxed()
                .ok()
                .filter(|_| !own_radius.is_nil());
            body(node, radius.unwrap_or(self.obstacle_radius))
        };
        scene::targets(&self.node, &Link::default(), &self.obstacle_group)
            .iter()
            .filter_map(obstacle)
            .collect()
    }

    pub fn find_grid(&self) -> Option<Gd<NavGrid>> {
        self.grid
            .clone()
            .or_else(|| scene::nearest_grid(&self.node))
    }

    pub fn warnings(&self) -> PackedStringArray {
        let target = self.target.get();
        let cell_area = self
            .find_grid()
            .map(|grid| grid.bind().frame().to_plane.matrix2.determinant().abs());
        those_that_apply([
            (
                target.is_none() && self.target_group.is_empty(),
                "The agents have nothing to chase. Set Target or Target Group.",
            ),
            (
                target.is_some_and(|target| Frame::of(&target).is_none()),
                "Target has no position. Choose a Node2D or a Node3D.",
            ),
            (
                cell_area
                    .is_some_and(|area| self.breed.radius > WIDEST_RADIUS_IN_CELLS * area.sqrt()),
                "An agent is many cells wide, and will sink into walls. Lower Radius, or raise the NavGrid's Cell Size.",
            ),
        ])
    }
}

fn body(node: &Gd<Node>, radius: f32) -> Option<Circle> {
    Some(Circle::new(Frame::of(node)?.to_plane.translation, radius))
}
