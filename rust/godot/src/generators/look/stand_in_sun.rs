//! Lights a game that has no light or environment yet, as the editor's preview sun does.

use godot::classes::directional_light_3d::ShadowMode;
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, Light3D};
use godot::prelude::*;

use crate::support::link::Link;

#[derive(Default)]
pub struct StandInSun {
    /// This is unlinked once the scene has its own light, so that the scene is not searched again.
    node: Link<Node3D>,
    /// The size of the tree when it was last searched.
    node_count: i32,
}

impl StandInSun {
    pub fn add_to(container: &mut Gd<Node>) -> Self {
        let mut sun = light(Color::from_rgb(1.0, 0.86, 0.7), 0.8, -42.0, -50.0);
        sun.set_shadow(true);
        sun.set_shadow_mode(ShadowMode::PARALLEL_2_SPLITS);
        let sky = light(Color::from_rgb(0.6, 0.68, 1.0), 0.5, -45.0, 110.0);
        let mut node = Node3D::new_alloc();
        node.set_name("StandInSun");
        node.set_disable_scale(true);
        node.hide();
        node.add_child(&sun);
        node.add_child(&sky);
        container.add_child(&node);
        Self {
            node: Link::to(Some(&node)),
            node_count: 0,
        }
    }

    pub fn update(&mut self) {
        let Some(mut node) = self.node.get().filter(|node| node.is_inside_tree()) else {
            return;
        };
        let node_count = node.get_tree().get_node_count();
        if std::mem::replace(&mut self.node_count, node_count) == node_count {
            return;
        }
        let is_needed = has_other_light(&node) == Some(false);
        node.set_visible(is_needed);
        if !is_needed {
            self.node = Link::default();
        }
    }
}

fn light(color: Color, energy: f32, pitch: f32, yaw: f32) -> Gd<DirectionalLight3D> {
    let mut light = DirectionalLight3D::new_alloc();
    light.set_color(color);
    light.set_param(Param::ENERGY, energy);
    light.set_rotation_degrees(Vector3::new(pitch, yaw, 0.0));
    light
}

fn has_other_light(own: &Gd<Node3D>) -> Option<bool> {
    let world = own.get_world_3d()?;
    let root = own.get_tree().get_root()?;
    let lights = root
        .find_children_ex("*")
        .type_("Light3D")
        .owned(false)
        .done();
    let shines_here = |light: Gd<Light3D>| {
        light.is_inside_tree()
            && light.is_visible_in_tree()
            && !own.is_ancestor_of(&light)
            && light.get_world_3d().as_ref() == Some(&world)
    };
    let environment = world.get_environment().or(world.get_fallback_environment());
    Some(environment.is_some() || lights.iter_shared().map(Gd::cast).any(shines_here))
}
