//! What differs between a crowd in 2D and one in 3D.

use glam::{Vec2, Vec3};
use godot::meta::PackedElement;
use godot::prelude::*;
use shamble_core::crowd::{Crowd, View};

use super::settings::Settings;
use crate::support::space::Point;

pub trait Stage: Default {
    type Point: Point + PackedElement + ToGodot;
    type Area;

    fn corners(area: Self::Area) -> (Vec2, Vec2);

    /// Brings the picture up to date with the crowd, the node and the camera.
    fn draw(&mut self, settings: &Settings, crowd: &mut Crowd, moment: Moment);

    /// Takes back what it lent to `node`, which is about to be freed.
    fn release(&mut self, _node: Gd<Node>) {}
}

/// Which state of the crowd is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Moment {
    /// Differs whenever the agents do.
    pub version: u64,
    pub interpolation: f32,
    pub is_culled: bool,
}

/// All that a picture depends on. While it stays the same, nothing is uploaded.
#[derive(Default, PartialEq)]
pub struct Shot<T> {
    pub moment: Moment,
    /// From the plane to the node's own space.
    pub placement: T,
    pub sides: Vec<Vec3>,
    pub mesh_radius: f32,
    /// How far the mesh reaches from its origin, at its own size.
    pub mesh_reach: f32,
}

impl<T> Shot<T> {
    /// Limbs swing beyond the mesh's box, and in 3D a shadow falls beyond the body.
    const SPARE_REACH: f32 = 1.5;

    pub fn view(&self) -> View<'_> {
        let mut view = View::default();
        view.interpolation = self.moment.interpolation;
        view.mesh_radius = self.mesh_radius;
        view.sides = &self.sides;
        view.margin = self.mesh_reach * Self::SPARE_REACH / self.mesh_radius;
        view
    }
}

pub fn reach(bounds: Aabb) -> f32 {
    bounds.position.abs().coord_max(bounds.end().abs()).length()
}
