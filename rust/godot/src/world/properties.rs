//! The properties of a crowd node as the shared code reads them, and how they reach the core.

use std::rc::Rc;

use godot::prelude::*;
use shamble_core::crowd::{Circle, Command, CrowdError, Kind, Raised, Rules, Shape, Weapon};

use super::{SharedCrowd, SharedWorld, membership};
use crate::support::area_shape::AreaShape;
use crate::support::bounded::edit_count;
use crate::support::link::Link;
use crate::support::placed_node::PlacedNode;

/// The properties that are read for each step.
pub struct CrowdProperties {
    pub node: Gd<Node>,
    pub target: Link<Node>,
    pub target_group: StringName,
    pub target_radius: f32,
    pub obstacle_group: StringName,
    pub obstacle_radius: f32,
    pub observer_group: StringName,
    pub initial_count: usize,
    pub initial_area_size: glam::Vec2,
    pub is_manual: bool,
    /// The global shape of an area.
    pub shape: Option<Shape>,
}

/// The properties that the core keeps. They are read again only after an edit.
#[derive(Default)]
pub struct CrowdSettings {
    /// A crowd has at least one. The node's own kind stands in for an empty list or an empty slot.
    pub kinds: Vec<Kind>,
    /// The `kinds` property itself, and the resource that was in each of its slots. A script can
    /// edit the array in place, and Godot reports no such edit.
    pub list: Option<AnyArray>,
    pub slots: Vec<Option<Gd<Resource>>>,
    pub rules: Rules,
    pub thread_count: usize,
    pub weapon: Option<Weapon>,
    pub area: Option<AreaProperties>,
}

/// What a step needs of an area. A world may have hundreds, and binding each would take longer than
/// simulating it.
pub struct AreaProperties {
    pub shape: Option<AreaShape>,
    pub is_manual: bool,
}

impl CrowdProperties {
    /// Returns the size of the initial area, unless that is automatic.
    pub fn initial_area(&self) -> Option<glam::Vec2> {
        Some(self.initial_area_size).filter(|size| size.min_element() > 0.0)
    }

    /// Returns the properties of a node that has no targets, obstacles or agents.
    pub fn of_weapon(node: Gd<Node>, is_manual: bool) -> Self {
        Self {
            node,
            target: Link::default(),
            target_group: StringName::default(),
            target_radius: 0.0,
            obstacle_group: StringName::default(),
            obstacle_radius: 0.0,
            observer_group: StringName::default(),
            initial_count: 0,
            initial_area_size: glam::Vec2::ZERO,
            is_manual,
            shape: None,
        }
    }

    /// Returns a target or an obstacle where it is now, unless it has been freed.
    pub fn body_of(&self, node: &PlacedNode, radius: f32) -> Option<Raised<Circle>> {
        let frame = node.frame()?;
        Some(Raised {
            flat: Circle::new(frame.to_plane.translation, radius),
            height: matches!(node, PlacedNode::Spatial(_)).then_some(frame.height),
        })
    }

    pub fn has_targets(&self) -> bool {
        self.target.get().is_some() || !self.target_group.is_empty()
    }
}

impl CrowdSettings {
    pub fn kind_count(&self) -> usize {
        match &self.weapon {
            Some(Weapon::Projectiles { kinds, .. }) => kinds.len(),
            _ => self.kinds.len(),
        }
    }

    /// Checks a script's `kind` argument, and returns it as an index.
    pub fn kind_index(&self, kind: i64) -> Result<usize, String> {
        let last = self.kind_count().saturating_sub(1);
        match usize::try_from(kind).ok().filter(|&index| index <= last) {
            None => Err(CrowdError::NoSuchKind { kind, last }.to_string()),
            Some(index) if self.slots.get(index) == Some(&None) => {
                Err(format!("kind {kind} is an empty slot of kinds"))
            }
            Some(index) => Ok(index),
        }
    }

    /// Returns whether the array still has the same length, and the same resources at `indices`.
    pub fn has_same_slots(&self, mut indices: impl Iterator<Item = usize>) -> bool {
        let Some(list) = &self.list else {
            return self.weapon.is_some();
        };
        let is_same = |index| {
            let now = list.get(index).and_then(|slot| slot.object_id());
            now == self
                .slots
                .get(index)
                .and_then(|slot| Some(slot.as_ref()?.instance_id()))
        };
        list.len().min(shamble_core::crowd::MAX_KINDS) == self.slots.len() && indices.all(is_same)
    }
}

/// Returns the node's properties, unless it has been freed.
pub fn properties(shared: &SharedCrowd) -> Option<CrowdProperties> {
    let own = shared.borrow();
    if let Some((area, node)) = own.settings.area.as_ref().zip(own.in_tree()) {
        return Some(CrowdProperties {
            shape: (area.shape.as_ref()).and_then(|shape| shape.placed(&own.placed)),
            ..CrowdProperties::of_weapon(node.clone(), area.is_manual)
        });
    }
    let (class, id) = (own.class, own.placed.id());
    drop(own);
    (class.properties)(id)
}

/// Returns the node's world, with the right members and with their present settings.
#[inline]
pub fn world_of(shared: &SharedCrowd) -> Rc<SharedWorld> {
    membership::settle();
    let world = Rc::clone(&shared.borrow().world);
    world.update_settings();
    world
}

impl SharedWorld {
    /// Gives the core the settings of every member, if any property has been set since it last did.
    #[inline]
    pub fn update_settings(&self) {
        if self.seen_edits.get() != Some(edit_count()) {
            self.read_settings();
        }
    }

    /// Works like [`Self::update_settings`], and also notices arrays of kinds that were edited in
    /// place.
    pub fn check_settings(&self) {
        let is_same = |member: &SharedCrowd| {
            let settings = &member.borrow().settings;
            settings.has_same_slots(0..settings.slots.len())
        };
        match self.members().iter().all(is_same) {
            true => self.update_settings(),
            false => self.read_settings(),
        }
    }

    #[cold]
    pub fn read_settings(&self) {
        // Measuring a kind's model runs the scripts of its scene, which may call a crowd.
        if self.is_reading_settings.replace(true) {
            return;
        }
        self.seen_edits.set(Some(edit_count()));
        for member in self.members() {
            let (class, id) = (member.borrow().class, member.borrow().placed.id());
            let Some(mut settings) = (class.settings)(id) else {
                continue;
            };
            self.give_keys(&mut settings);
            let mut node = member.borrow_mut();
            for command in [
                (settings.weapon.clone()).map_or_else(
                    || Command::SetKinds(settings.kinds.clone()),
                    Command::SetWeapon,
                ),
                Command::SetRules(settings.rules),
                Command::SetThreadCount(settings.thread_count),
            ] {
                node.member("kinds")
                    .ok(node.core().apply(node.crowd, command));
            }
            node.settings = settings;
        }
        self.is_reading_settings.set(false);
    }
}
