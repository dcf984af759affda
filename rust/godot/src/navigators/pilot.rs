//! What both navigators do alike: find the grid and the goal, and carry a step into the scene.

use std::f32::consts::{PI, TAU};

use glam::{Affine2, IVec2, Vec2};
use godot::prelude::*;
use shamble_core::navigation::{Goal, Motion};

use super::Actor;
use crate::debug::{Layer, Overlay, Sketch, Stage};
use crate::nav_grid::NavGrid;
use crate::support::link::Link;
use crate::support::scene::{nearest_grid, targets};
use crate::support::space::Frame;
use crate::support::warnings::{WarningWatch, those_that_apply};

/// The properties that both navigators declare.
pub struct Controls<'a> {
    pub node: Gd<Node>,
    pub grid: &'a Link<NavGrid>,
    pub target: &'a Link<Node>,
    pub target_group: &'a StringName,
    pub speed: f32,
    pub move_parent: bool,
    pub waypoint_distance: f32,
    pub face_movement: bool,
    /// In degrees.
    pub turn_speed: f32,
    pub facing_offset: f32,
}

impl Controls<'_> {
    pub fn actor(&self) -> Option<Actor> {
        Actor::of(self.node.get_parent()?)
    }

    pub fn warnings(&self) -> PackedStringArray {
        // A scene saved by itself, such as an enemy, finds its grid and its target once it is spawned.
        let tree = self.node.get_tree_or_null();
        let edited = tree.and_then(|tree| tree.get_edited_scene_root());
        let is_spawnable = edited.is_some() && edited == self.node.get_parent();
        let has_grid = self
            .grid
            .get()
            .or_else(|| nearest_grid(&self.node))
            .is_some();
        let parent = self.node.get_parent();
        let is_body =
            parent.is_some_and(|p| p.is_class("RigidBody2D") || p.is_class("RigidBody3D"));
        those_that_apply([
            (
                !has_grid && !is_spawnable,
                "There is no NavGrid in the scene. Add one, or set Grid.",
            ),
            (
                self.actor().is_none()
                    && (self.target.get().is_some() || !self.target_group.is_empty()),
                "The parent is not a Node2D or Node3D, so nothing moves. Make this node a child of the actor.",
            ),
            (
                is_body && self.move_parent,
                "Physics moves a RigidBody. Turn off Move Parent and steer it from a script.",
            ),
            (
                self.target
                    .get()
                    .is_some_and(|target| Some(target) == self.node.get_parent()),
                "Target is the actor itself.",
            ),
        ])
    }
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
    /// The nearest grid, and the state of the tree in which it was.
    nearest: Option<(u64, Link<NavGrid>)>,
    /// The heading that the actor has yet to finish turning to.
    turning_to: Option<Vec2>,
    path_picture: Option<Overlay>,
}

impl Pilot {
    pub fn left_tree(&mut self) {
        self.nearest = None;
        self.erase();
    }

    pub fn grid(&mut self, controls: &Controls) -> Option<Gd<NavGrid>> {
        controls.grid.get().or_else(|| {
            let now = NavGrid::tree_changes();
            if !controls.node.is_inside_tree() {
                return nearest_grid(&controls.node);
            }
            if self.nearest.as_ref().is_none_or(|(then, _)| *then != now) {
                self.nearest = Some((now, Link::to(nearest_grid(&controls.node).as_ref())));
            }
            self.nearest.as_ref()?.1.get()
        })
    }

    /// Looks at the scene. `None` when there is no grid.
    pub fn survey(&mut self, controls: &Controls) -> Option<Survey> {
        let grid = self.grid(controls)?;
        let frame = grid.bind().frame();
        let mut survey = Survey {
            grid,
            frame,
            to_cells: frame.to_plane.inverse(),
            targets: Vec::new(),
            points: Vec::new(),
        };
        if matches!(self.order, Order::None) {
            let parent = controls.node.get_parent();
            for node in targets(&controls.node, controls.target, controls.target_group) {
                let actor = Actor::of(node.clone()).filter(|_| Some(&node) != parent.as_ref());
                if let Some(point) = actor.and_then(|actor| survey.locate(&actor)) {
                    survey.targets.push(node);
                    survey.points.push(point);
                }
            }
        }
        Some(survey)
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
            actor,
            start,
            motion,
            frame,
        } = walk;
        if !controls.move_parent {
            return None;
        }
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

/// The grid and the targets at one moment.
pub struct Survey {
    pub grid: Gd<NavGrid>,
    pub frame: Frame,
    to_cells: Affine2,
    pub targets: Vec<Gd<Node>>,
    /// Where the targets are, in cells.
    points: Vec<Vec2>,
}

impl Survey {
    /// Where `actor` is, in cells.
    pub fn locate(&self, actor: &Actor) -> Option<Vec2> {
        let point = self.to_cells.transform_point2(actor.position()?);
        point.is_finite().then_some(point)
    }

    /// The start of an update. `None` when there is no actor to move.
    pub fn walk(&self, controls: &Controls, seconds: f32) -> Option<Walk> {
        let actor = controls.actor()?;
        let start = self.locate(&actor)?;
        let motion = match controls.move_parent {
            true => Motion::walked(start, controls.speed, seconds),
            false => Motion::advised(start, controls.waypoint_distance, seconds),
        };
        Some(Walk {
            actor,
            start,
            motion,
            frame: self.frame,
        })
    }
}

/// One update of one actor.
pub struct Walk {
    pub actor: Actor,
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
    pub fn apply(mut self) {
        if let Some(position) = self.position {
            self.actor.set_position(position);
        }
        if let Some(rotation) = self.rotation.filter(|_| self.actor.node().is_some()) {
            self.actor.set_rotation(rotation);
        }
    }
}

/// Borrows the [`Controls`] of either navigator, and leaves its other fields free.
macro_rules! controls {
    ($shell:expr) => {
        $crate::navigators::pilot::Controls {
            node: $shell.to_gd().upcast(),
            grid: &$shell.grid,
            target: &$shell.target,
            target_group: &$shell.target_group,
            speed: $shell.speed,
            move_parent: $shell.move_parent,
            waypoint_distance: $shell.waypoint_distance,
            face_movement: $shell.face_movement,
            turn_speed: $shell.turn_speed,
            facing_offset: $shell.facing_offset,
        }
    };
}
pub(super) use controls;
