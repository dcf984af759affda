//! The interface that the 2D and 3D renderers share.

use glam::Vec4;
use godot::classes::Engine;
use godot::classes::Mesh;
use godot::prelude::*;
use shamble_core::crowd::{AgentId, CrowdId, World};
use shamble_core::grid::Revision;
use shamble_core::instances::{Drawing, Instances, KindLook, View};

use crate::looks::kinds::{BakedLooks, KindStyle, LookSettings};
use crate::support::scene::in_editor;
use crate::support::space::{Frame, Point};
use crate::world::grounding::Ground;
use crate::world::{CrowdNode, SharedCrowd};

pub trait Renderer: Default {
    type Point: Point;
    type Area;

    fn corners(area: Self::Area) -> [Self::Point; 2];

    /// Bakes the looks of the kinds if they are out of date, and returns whether anything changed.
    /// The scripts of a kind's scene may run during this, and may call the crowd.
    fn bake_looks(&mut self, appearance: &Appearance, clip_names: &[String]) -> bool;

    fn looks(&self) -> &BakedLooks;

    /// Returns the height of each kind's look in radii. In 3D it is `None` for the bundled zombie.
    fn heights(&self, appearance: &Appearance) -> Vec<Option<f32>>;

    /// Returns the view that was last drawn.
    fn view(&self) -> View<'_>;

    /// Returns a global y that is sorted before all the agents that were last drawn. Only 2D has
    /// one.
    fn y_behind_agents(&self) -> f32 {
        0.0
    }

    /// Gives the node its MultiMesh, mesh and material. A script may be notified of that, and may
    /// call the crowd.
    fn set_up_node(&mut self, appearance: &Appearance);

    /// Updates what is drawn to match the crowd, the node and the cameras.
    fn draw(&mut self, appearance: &Appearance, source: Source, draw_state: DrawState);

    /// Returns a new node that looks as an agent or its corpse is drawn, with a global transform.
    /// The scripts of a kind's scene may run during this.
    fn instantiate(
        &self,
        appearance: &Appearance,
        crowd: &SharedCrowd,
        id: AgentId,
        draw_state: DrawState,
    ) -> Option<Gd<Node>>;

    /// Called when the node has moved, has been shown or hidden, or is about to leave the tree. A
    /// node outside the tree may be freed on any thread, so it must not hold the last reference to
    /// anything that watches the tree.
    fn sync_with_node(&mut self, _node: Gd<Node>, _is_in_tree: bool) {}

    /// Removes the renderer's resources from `node`, which is about to be freed.
    fn release(&mut self, _node: Gd<Node>) {}
}

/// The crowd that is drawn.
pub struct Source<'a> {
    pub world: &'a mut World,
    pub drawing: &'a mut Drawing,
    pub crowd: CrowdId,
}

impl<'a> Source<'a> {
    pub fn instances(self, view: &View<'a>) -> Instances<'a> {
        self.drawing.instances(self.world, self.crowd, view)
    }
}

/// Calls `read` with the instance of one agent or corpse, and with the look of each kind.
/// `mesh_radius` is the radius at which the node's own look has its original size.
pub fn read_instance<T>(
    crowd: &SharedCrowd,
    id: AgentId,
    looks: &BakedLooks,
    mesh_radius: f32,
    draw_state: DrawState,
    read: impl FnOnce(Instances, &[KindLook]) -> T,
) -> T {
    let view = View {
        interpolation: draw_state.interpolation,
        fall_times: &looks.fall_times(),
        mesh_radius,
        ..View::default()
    };
    let node = crowd.borrow();
    let (mut world, mut drawing) = (node.core(), node.world.drawing.borrow_mut());
    let looks = looks.looks_or(&KindLook {
        mesh_radius,
        ..KindLook::default()
    });
    read(
        drawing.instance_of(&mut world, node.crowd, id, &view),
        &looks,
    )
}

/// The properties of a crowd node that drawing reads.
pub struct Appearance {
    pub node: Gd<Node>,
    pub look_settings: Vec<Option<LookSettings>>,
    /// There is one style for each kind, or one for the node if it has no kinds.
    pub styles: Vec<KindStyle>,
    pub mesh: Option<Gd<Mesh>>,
    pub mesh_radius: f32,
    pub culling_enabled: bool,
    pub rotate_sprites: bool,
}

/// Identifies the state of the crowd that is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DrawState {
    /// This number changes whenever a step or a call has changed the agents.
    pub version: u64,
    /// The revision and frame of the grid. Editing or moving the grid also moves the agents.
    pub ground: Option<(Revision, Frame)>,
    /// The global Y that the ground's heights are measured from.
    pub base_height: f32,
    /// The lowest and highest global Y of the ground.
    pub height_bounds: (f32, f32),
    pub interpolation: f32,
    pub is_culled: bool,
    pub is_in_tree: bool,
}

impl DrawState {
    /// With `is_smooth`, the node is drawn between its two latest steps if the nodes around it are.
    pub fn of(node: &mut CrowdNode, is_smooth: bool, may_cull: bool) -> Self {
        let (ground, is_in_tree) = (node.follow_grid(), node.in_tree().is_some());
        // The node's own mode says nothing, because it is always turned off.
        let parent = node.in_tree().and_then(|node| node.get_parent());
        let is_interpolated =
            parent.is_some_and(|parent| parent.is_physics_interpolated_and_enabled());
        Self {
            version: node.version,
            ground: match ground {
                Ground::Grid(revision, frame) => Some((revision, frame)),
                _ => None,
            },
            base_height: node.elevation.base,
            height_bounds: node.core().height_bounds(node.crowd),
            interpolation: match is_smooth && node.is_moving && is_interpolated {
                true => Engine::singleton().get_physics_interpolation_fraction() as f32,
                false => 1.0,
            },
            is_culled: may_cull && is_in_tree && !in_editor(),
            is_in_tree,
        }
    }
}

/// Everything that the instance buffers depend on. Nothing is uploaded while it stays the same.
#[derive(Default, PartialEq)]
pub struct DrawInputs<T> {
    pub draw_state: DrawState,
    /// The transform from the plane to the node's local space, along with the inputs that only 2D
    /// or only 3D has.
    pub placement: T,
    /// The visible volumes, as [`View::volumes`] describes them. If there are none, nothing is
    /// culled.
    pub volumes: Vec<Vec<Vec4>>,
    /// The agent radius at which the node's own look is drawn at a scale of 1.
    pub mesh_radius: f32,
    /// The farthest that any look extends from an agent's position, in radii.
    pub reach: f32,
}

impl<T> DrawInputs<T> {
    /// The reach is multiplied by this, because limbs swing beyond the mesh's bounding box, and in
    /// 3D a shadow may fall on lower ground.
    const REACH_MARGIN: f32 = 1.5;

    /// Returns the node's own look, which has no clips and one LOD.
    pub fn plain_look(&self) -> KindLook {
        KindLook {
            mesh_radius: self.mesh_radius,
            ..KindLook::default()
        }
    }

    pub fn view<'a>(&'a self, fall_times: &'a [f32]) -> View<'a> {
        View {
            fall_times,
            interpolation: self.draw_state.interpolation,
            mesh_radius: self.mesh_radius,
            volumes: &self.volumes,
            margin: self.reach * Self::REACH_MARGIN,
        }
    }
}

/// Returns the distance from the origin to the farthest corner of `bounds`.
pub fn reach(bounds: Aabb) -> f32 {
    bounds.position.abs().coord_max(bounds.end().abs()).length()
}
