//! What differs between a crowd in 2D and one in 3D.

use glam::{Vec2, Vec4};
use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::crowd::{CrowdId, View, World};
use shamble_core::grid::Revision;
use shamble_core::save::Subject;

use super::art::{KindArt, Outfits};
use crate::support::space::{Frame, Point};

pub trait Renderer: Default {
    type Point: Point;
    type Area;
    const SUBJECT: Subject;

    fn corners(area: Self::Area) -> (Vec2, Vec2);

    /// Bakes what the kinds need, unless it has. Returns whether anything changed. A scene's scripts
    /// may run, and call in.
    fn tailor(&mut self, appearance: &Appearance, clip_names: &[String]) -> bool;

    fn outfits(&self) -> &Outfits;

    /// For each kind, how tall its model is, in radii. `None` for one that has no model.
    fn heights(&self, _appearance: &Appearance) -> Vec<Option<f32>> {
        Vec::new()
    }

    /// Gives the node its MultiMesh, mesh and material. A script may notice that and call in.
    fn dress(&mut self, appearance: &Appearance);

    /// Brings the picture up to date with the crowd, the node and the camera.
    fn draw(&mut self, appearance: &Appearance, crowd: (&mut World, CrowdId), moment: Moment);

    /// The node has moved, been shown or hidden, or is about to leave the tree. Outside it, the
    /// node may be freed on any thread, and so must not be the last to watch the tree.
    fn follow(&mut self, _node: Gd<Node>, _is_in_tree: bool) {}

    /// Takes back what it lent to `node`, which is about to be freed.
    fn release(&mut self, _node: Gd<Node>) {}
}

/// The properties that drawing reads.
pub struct Appearance {
    pub node: Gd<Node>,
    pub arts: Vec<Option<KindArt>>,
    pub mesh: Option<Gd<Mesh>>,
    pub mesh_radius: f32,
    pub culling_enabled: bool,
    pub rotate_sprites: bool,
}

/// Which state of the crowd is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Moment {
    /// Differs whenever a step or a call has changed the agents.
    pub version: u64,
    /// An edit or a move of the grid moves them too.
    pub ground: Option<(Revision, Frame)>,
    /// The global Y that the ground's heights are measured from, and its lowest and highest.
    pub base_height: f32,
    pub ground_bounds: (f32, f32),
    pub interpolation: f32,
    pub is_culled: bool,
    pub is_in_tree: bool,
}

/// All that a picture depends on. While it stays the same, nothing is uploaded.
#[derive(Default, PartialEq)]
pub struct Picture<T> {
    pub moment: Moment,
    /// From the plane to the node's own space.
    pub placement: T,
    /// Each is the sides of a stretch of ground that is seen. None at all means everywhere.
    pub regions: Vec<Vec<Vec4>>,
    /// Of the node's own look.
    pub mesh_radius: f32,
    /// How far any look reaches from an agent's position, in radii.
    pub reach: f32,
}

impl<T> Picture<T> {
    /// Limbs swing beyond the mesh's box, and in 3D a shadow may fall on lower ground.
    const SPARE_REACH: f32 = 1.5;

    pub fn view(&self) -> View<'_> {
        let mut view = View::default();
        view.interpolation = self.moment.interpolation;
        view.mesh_radius = self.mesh_radius;
        view.volumes = &self.regions;
        view.margin = self.reach * Self::SPARE_REACH;
        view
    }
}

pub fn reach(bounds: Aabb) -> f32 {
    bounds.position.abs().coord_max(bounds.end().abs()).length()
}
