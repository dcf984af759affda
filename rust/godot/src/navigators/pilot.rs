//! What both navigators do alike: find the goal, and carry a step into the scene.

use std::f32::consts::{PI, TAU};

use glam::{Affine2, IVec2, Vec2};
use godot::prelude::*;
use shamble_core::navigation::{Goal, Motion};
use smallvec::SmallVec;

use super::grid_link::GridLink;
use crate::debug::{Layer, Overlay, Sketch, Stage};
use crate::nav_grid::NavGrid;
use crate::support::actor::Actor;
use crate::support::scene::nearest_grid;
use crate::support::space::Frame;
use crate::support::warnings::{WarningWatch, those_that_apply};

/// Up to this many targets, a survey allocates nothing.
const FEW_TARGETS: usize = 2;

/// The properties that both navigators declare, apart from those that `Pilot` keeps.
pub struct Controls<'a> {
    pub target_group: &'a StringName,
    pub speed: f32,
    pub move_parent: bool,
    pub waypoint_distance: f32,
    pub face_movement: bool,
    /// In degrees.
    pub turn_speed: f32,
    pub facing_offset: f32,
}

/// A goal given by a call, which stands in for the target.
#[derive(Default)]
pub enum Order {
    #[default]
    None,
    Cells(Vec<IVec2>),
    /// On the plane.
    Position(Vec2),
}

/// The state that both navigators keep.
#[derive(Default)]
pub struct Pilot {
    pub order: Order,
    pub watch: WarningWatch,
    /// It may have been freed.
    pub target: Option<Actor>,
    /// The navigator itself, while it is in the tree.
    pub node: Option<Gd<Node>>,
    /// The parent, while it is a Node2D or Node3D in the tree.
    pub actor: Option<Actor>,
    /// The members of the target group when it was last looked at.
    members: Vec<Actor>,
    /// The heading that the actor has yet to finish turning to.
    turning_to: Option<Vec2>,
    path_picture: Option<Overlay>,
}

impl Pilot {
    pub fn left_tree(&mut self) {
        (self.node, self.actor) = (None, None);
        self.erase();
    }

    /// Looks at the scene.
    pub fn survey(&mut self, grid: &NavGrid, target_group: &StringName) -> Survey {
        let mut survey = Survey::of(grid);
        if matches!(self.order, Order::None) {
            match self.target.filter(|target| target.is_in_tree()) {
                Some(target) => survey.add_target(target),
                None => {
                    self.list_members(target_group);
                    (self.members.iter()).for_each(|member| survey.add_target(*member));
                }
            }
        }
        survey
    }

    fn list_members(&mut self, group: &StringName) {
        let mut known = std::mem::take(&mut self.members).into_iter().peekable();
        let node = self.node.as_ref().filter(|_| !group.is_empty());
        let Some(tree) = node.and_then(|node| node.get_tree_or_null()) else {
            return;
        };
        let own = self.actor.map(Actor::id);
        let nodes = tree.get_nodes_in_group(group).upcast_any_array();
        let others = nodes.iter_shared().filter(|node| node.object_id() != own);
        self.members.extend(others.filter_map(|node| {
            let same = known.next_if(|actor| Some(actor.id()) == node.object_id());
            same.or_else(|| Actor::of(node.try_to().ok()?))
        }));
    }

    pub fn warnings(
        &self,
        node: &Gd<Node>,
        grid: &GridLink,
        controls: &Controls,
    ) -> PackedStringArray {
        let parent = node.get_parent();
        // A scene saved by itself, such as an enemy, finds its grid once it is spawned.
        let edited = node
            .get_tree_or_null()
            .and_then(|tree| tree.get_edited_scene_root());
        let is_spawnable = edited.is_some() && edited == parent;
        let has_grid = grid.chosen().or_else(|| nearest_grid(node)).is_some();
        let target = self.target.and_then(Actor::node);
        let is_rigid =
            |body: &Gd<Node>| body.is_class("RigidBody2D") || body.is_class("RigidBody3D");
        those_that_apply([
            (
                !has_grid && !is_spawnable,
                "There is no NavGrid in the scene. Add one, or set Grid.",
            ),
            (
                self.actor.is_none()
                    && controls.move_parent
                    && (target.is_some() || !controls.target_group.is_empty()),
                "The parent is not a Node2D or Node3D, so nothing moves. Make this node a child of the actor, or turn off Move Parent to only ask it questions.",
            ),
            (
                controls.move_parent && parent.as_ref().is_some_and(is_rigid),
                "Physics moves a RigidBody. Turn off Move Parent and steer it from a script.",
            ),
            (
                target.is_some() && target == parent,
                "Target is the actor itself.",
            ),
        ])
    }

    /// The start of an update. `None` when there is no actor to move.
    pub fn walk(&self, controls: &Controls, survey: &Survey, seconds: f32) -> Option<Walk> {
        let start = self.locate(survey)?;
        let motion = match controls.move_parent {
            true => Motion::walked(start, controls.speed, seconds),
            false => Motion::advised(start, controls.waypoint_distance, seconds),
        };
        Some(Walk {
            start,
            motion,
            frame: survey.frame,
        })
    }

    /// Where the actor is, in cells.
    pub fn locate(&self, survey: &Survey) -> Option<Vec2> {
        survey.locate(self.actor?)
    }

    pub fn goal<'a>(&'a self, survey: &'a Survey) -> Goal<'a> {
        match &self.order {
            Order::None => Goal::Targets(&survey.points),
            Order::Cells(cells) => Goal::Cells(cells),
            Order::Position(point) => {
                let point = survey.to_cells.transform_point2(*point);
                if point.is_finite() {
                    Goal::Point(point)
                } else {
                    Goal::Targets(&[])
                }
            }
        }
    }

    /// Where a finished `motion` puts the actor.
    pub fn pose(&mut self, controls: &Controls, walk: Walk, seconds: f32) -> Option<Pose> {
        let Walk {
            start,
            motion,
            frame,
        } = walk;
        let actor = self.actor.filter(|_| controls.move_parent)?;
        if motion.heading() != Vec2::ZERO {
            self.turning_to = Some(frame.to_plane.transform_vector2(motion.heading()));
        }
        let heading = self.turning_to.take().filter(|_| controls.face_movement);
        let rotation = heading.and_then(|heading| {
            let wanted = actor.rotation_toward(heading) + controls.facing_offset.to_radians();
            let now = actor.rotation();
            let gap = (wanted - now + PI).rem_euclid(TAU) - PI;
            let most = controls.turn_speed.to_radians() * seconds;
            self.turning_to = (gap.abs() > most).then_some(heading);
            (gap.abs() > 1e-4).then(|| now + gap.clamp(-most, most))
        });
        let moved = motion.position() != start;
        let position = moved.then(|| frame.to_plane.transform_point2(motion.position()));
        Some(Pose {
            actor,
            position,
            rotation,
        })
    }

    pub fn draw_path(&mut self, stage: Stage, frame: &Frame, points: &[Vec2]) {
        let picture = Overlay::new(&Sketch::of_path(points), stage, Layer::Path);
        picture.place(frame);
        self.path_picture = Some(picture);
    }

    pub fn erase(&mut self) {
        self.path_picture = None;
    }
}

/// Where the grid and the targets lie at one moment.
pub struct Survey {
    pub frame: Frame,
    to_cells: Affine2,
    pub targets: SmallVec<[Actor; FEW_TARGETS]>,
    /// Where the targets are, in cells.
    points: SmallVec<[Vec2; FEW_TARGETS]>,
}

impl Survey {
    /// With no targets.
    pub fn of(grid: &NavGrid) -> Self {
        let frame = grid.frame();
        Self {
            frame,
            to_cells: frame.to_plane.inverse(),
            targets: SmallVec::new(),
            points: SmallVec::new(),
        }
    }

    fn add_target(&mut self, target: Actor) {
        if let Some(point) = self.locate(target) {
            self.targets.push(target);
            self.points.push(point);
        }
    }

    fn locate(&self, actor: Actor) -> Option<Vec2> {
        let point = self.to_cells.transform_point2(actor.position()?);
        point.is_finite().then_some(point)
    }
}

/// One update of one actor.
pub struct Walk {
    pub start: Vec2,
    pub motion: Motion,
    pub frame: Frame,
}

/// A move that waits until no node is bound, because the actor's script may notice it and call in.
pub struct Pose {
    actor: Actor,
    position: Option<Vec2>,
    rotation: Option<f32>,
}

impl Pose {
    pub fn apply(self) {
        if let Some(position) = self.position {
            self.actor.set_position(position);
        }
        if let Some(rotation) = self.rotation.filter(|_| self.actor.is_in_tree()) {
            self.actor.set_rotation(rotation);
        }
    }
}

/// Borrows the [`Controls`] of either navigator, and leaves its other fields free.
macro_rules! controls {
    ($shell:expr) => {
        $crate::navigators::pilot::Controls {
            target_group: &$shell.target_group,
            speed: $shell.speed.get(),
            move_parent: $shell.move_parent,
            waypoint_distance: $shell.waypoint_distance.get(),
            face_movement: $shell.face_movement,
            turn_speed: $shell.turn_speed.get(),
            facing_offset: $shell.facing_offset.get(),
        }
    };
}
pub(super) use controls;
