//! The state and work that both navigators share: finding the goal, and moving the actor.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{IVec2, Vec2};
use godot::prelude::*;
use shamble_core::crowd::Raised;
use shamble_core::grid::{Grid, Sheets};
use shamble_core::navigation::{Clearance, Facing, Goal, Motion, Stride};

use super::snapshot::SceneSnapshot;
use crate::debug::{DrawTarget, Layer, Overlay, Sketch};
use crate::nav_grid::{GridLink, GridState, SharedGrid, SharedGroup};
use crate::support::cells::MapCells;
use crate::support::groups::GroupMembers;
use crate::support::placed_node::PlacedNode;
use crate::support::space::Frame;
use crate::support::warnings::{WarningLog, WarningWatch, those_that_apply};

/// The properties that both navigators declare, other than those stored in `CommonState`.
pub struct Controls<'a> {
    pub target_group: &'a StringName,
    pub speed: f32,
    pub move_parent: bool,
    pub waypoint_distance: f32,
    pub face_movement: bool,
    /// This is in degrees per second.
    pub turn_speed: f32,
    /// This is in degrees.
    pub facing_offset: f32,
}

/// A goal that a method has set. It takes the place of the target.
#[derive(Default)]
pub enum GivenGoal {
    #[default]
    None,
    Cells(Vec<IVec2>),
    /// The position is global, and has a height in 3D.
    Position(Raised<Vec2>),
}

/// The state that both navigators keep.
#[derive(Default)]
pub struct CommonState {
    pub given_goal: GivenGoal,
    pub watch: WarningWatch,
    pub log: WarningLog,
    pub grid: GridLink,
    pub target: Option<PlacedNode>,
    /// This is the navigator's own node, while it is in the tree.
    pub node: Option<Gd<Node>>,
    /// This is the parent, while it is a Node2D or Node3D in the tree.
    pub actor: Option<PlacedNode>,
    /// This is the actor's width in cells.
    pub size: i32,
    members: GroupMembers,
    large_group: Option<Rc<RefCell<SharedGroup>>>,
    facing: Facing,
    clearance: Clearance,
    stride: Stride,
    path_picture: Option<Overlay>,
}

impl CommonState {
    pub fn left_tree(&mut self) {
        (self.node, self.actor, self.large_group) = (None, None, None);
        self.grid.forget_nearest();
        self.erase();
    }

    pub fn find_grid(&mut self) -> Option<Rc<SharedGrid>> {
        self.grid.resolve(self.node.as_ref())
    }

    /// Reads the current positions of the grid and the targets from the scene.
    pub fn snapshot(&mut self, grid: &mut GridState, target_group: &StringName) -> SceneSnapshot {
        let mut snapshot = SceneSnapshot::of(grid);
        match (
            &self.given_goal,
            self.target.as_ref().filter(|target| target.is_in_tree()),
        ) {
            (GivenGoal::None, Some(target)) => snapshot.add_target(target, grid.level.grid()),
            (GivenGoal::None, None) if !target_group.is_empty() => {
                self.snapshot_group(&mut snapshot, grid, target_group);
                return snapshot;
            }
            (GivenGoal::Cells(tiles), _)
                if !snapshot.map.tiling.is_plain() || !snapshot.map.sheets.is_single() =>
            {
                snapshot.goal_cells = Some(
                    tiles
                        .iter()
                        .map(|&tile| snapshot.map.cell_of(tile, grid.level.grid()))
                        .collect(),
                );
            }
            (GivenGoal::Position(at), _) => {
                snapshot.goal_point = snapshot
                    .locator
                    .point(grid.level.grid(), at.flat, || at.height)
            }
            _ => {}
        }
        self.large_group = None;
        snapshot
    }

    fn snapshot_group(
        &mut self,
        snapshot: &mut SceneSnapshot,
        grid: &mut GridState,
        name: &StringName,
    ) {
        let own = self.actor.as_ref().map(PlacedNode::id);
        let large = (self.node.as_ref()).and_then(|node| {
            grid.groups.snapshot(
                node,
                name,
                |member| snapshot.locator.target(grid.level.grid(), member),
                &mut self.large_group,
            )
        });
        if let Some(group) = large {
            let own = own.and_then(|own| group.indices.get(&own).copied());
            snapshot.group = Some((group, own));
            return;
        }
        let members = self.members.present(self.node.as_ref(), name);
        (members.iter().filter(|member| Some(member.id()) != own))
            .for_each(|member| snapshot.add_target(member, grid.level.grid()));
    }

    pub fn map_cells(&mut self) -> MapCells {
        self.find_grid()
            .map(|grid| grid.unread().map_cells())
            .unwrap_or_default()
    }

    pub fn warnings(&self, node: &Gd<Node>, controls: &Controls) -> PackedStringArray {
        let parent = node.get_parent();
        // A scene of its own, such as an enemy, needs no grid until it is spawned.
        let edited = node
            .get_tree_or_null()
            .and_then(|tree| tree.get_edited_scene_root());
        let is_spawnable = edited.is_some() && edited == parent;
        let has_grid = self
            .grid
            .chosen
            .get()
            .or_else(|| SharedGrid::nearest(node))
            .is_some();
        let target = self.target.as_ref().and_then(PlacedNode::node);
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
                "The parent is not a Node2D or Node3D, so nothing moves. Make this node a child \
                 of the actor, or turn off Move Parent to only ask it questions.",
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

    /// Begins an update. Returns `None` if there is no actor to move.
    pub fn walk(
        &mut self,
        controls: &Controls,
        snapshot: &SceneSnapshot,
        grid: &Grid,
        seconds: f32,
    ) -> Option<Walk> {
        let start = self.locate(snapshot, grid)?;
        let motion = match controls.move_parent {
            true => Motion::walked(start, controls.speed, seconds),
            false => {
                let tolerance = self.stride.tolerance(
                    grid.sheets().point_on_map(start),
                    controls.waypoint_distance,
                );
                Motion::advised(start, tolerance, seconds)
            }
        };
        Some(Walk {
            start,
            motion,
            frame: snapshot.frame,
            sheets: grid.sheets().clone(),
            heights: None,
        })
    }

    /// Records the heights that a finished `walk` gives a 3D actor, on a grid that has heights.
    pub fn climb(&mut self, walk: &mut Walk, grid: &Grid) {
        if let Some(actor @ PlacedNode::Spatial(_)) =
            self.actor.as_ref().filter(|_| grid.has_heights())
        {
            let ground = walk.frame.global_height(grid.ground_height(walk.start));
            self.clearance
                .observe(actor.height(), ground, walk.frame.height);
            let ends = [walk.motion.position(), walk.motion.next_position()];
            let [now, next] = ends.map(|point| self.height_at(point, &walk.frame, grid));
            self.clearance.expect(now);
            walk.heights = Some([now, next]);
        }
    }

    /// Returns the global Y that the actor would have at `point`, which is in cells.
    pub fn height_at(&self, point: Vec2, frame: &Frame, grid: &Grid) -> f32 {
        match grid.has_heights() {
            true => self
                .clearance
                .height_on(frame.global_height(grid.ground_height(point))),
            false => self.actor.as_ref().map_or(0.0, PlacedNode::height),
        }
    }

    /// Returns the actor's position in cells.
    pub fn locate(&self, snapshot: &SceneSnapshot, grid: &Grid) -> Option<Vec2> {
        snapshot
            .locator
            .actor(grid, self.actor.as_ref()?, self.size.max(1))
    }

    pub fn goal<'a>(&'a self, snapshot: &'a SceneSnapshot) -> Goal<'a> {
        match &self.given_goal {
            GivenGoal::None => snapshot.chase(),
            GivenGoal::Cells(cells) => Goal::Cells(snapshot.goal_cells.as_ref().unwrap_or(cells)),
            GivenGoal::Position(_) => snapshot.goal_point.map_or(Goal::Targets(&[]), Goal::Point),
        }
    }

    /// Returns the move that a finished `walk` makes, or `None` if the actor stays as it is.
    pub fn pose(&mut self, controls: &Controls, walk: Walk, seconds: f32) -> Option<Pose> {
        let Walk {
            start,
            motion,
            frame,
            heights,
            ..
        } = walk;
        let actor = self.actor.as_ref().filter(|_| controls.move_parent)?;
        let heading = frame.to_plane.transform_vector2(motion.heading());
        let most = controls.turn_speed.to_radians() * seconds;
        let front = || actor.front(controls.facing_offset.to_radians());
        let turn = controls
            .face_movement
            .then(|| self.facing.turn(heading, most, front));
        let turn = turn.flatten().filter(|_| actor.has_size());
        let height = heights.map(|[now, _]| now);
        let moved = motion.position() != start
            || height.is_some_and(|height| Clearance::differ(height, actor.height()));
        let position = moved.then(|| walk.to_plane(motion.position()));
        let actor = Some(actor).filter(|_| moved || turn.is_some())?.alive()?;
        Some(Pose {
            actor,
            position,
            height,
            turn,
        })
    }

    pub fn draw_path(&mut self, target: DrawTarget, frame: &Frame, grid: &Grid, points: &[Vec2]) {
        let picture = Overlay::new(
            &Sketch::of_path(points, grid.sheets()).draped_on(grid),
            target,
            Layer::Path,
        );
        picture.place(frame);
        self.path_picture = Some(picture);
    }

    pub fn erase(&mut self) {
        self.path_picture = None;
    }
}

/// One update of one actor.
pub struct Walk {
    pub start: Vec2,
    pub motion: Motion,
    pub frame: Frame,
    pub sheets: Sheets,
    /// This is the actor's global Y at its new position and at the position that it heads for. It
    /// is `None` unless the ground decides the height.
    pub heights: Option<[f32; 2]>,
}

impl Walk {
    /// Returns the position on the plane, in world units, of a point in cells.
    pub fn to_plane(&self, point: Vec2) -> Vec2 {
        self.frame
            .to_plane
            .transform_point2(self.sheets.point_on_map(point))
    }
}

/// A move of the actor. It is applied only once the navigator is no longer bound, because the
/// actor's script may react to the move by calling the navigator.
pub struct Pose {
    actor: PlacedNode,
    position: Option<Vec2>,
    height: Option<f32>,
    turn: Option<f32>,
}

impl Pose {
    pub fn apply(mut self) {
        if let Some(position) = self.position {
            self.actor.set_position(position, self.height);
        }
        if let Some(turn) = self.turn {
            self.actor.turn(turn);
        }
    }
}

/// Borrows the [`Controls`] of either navigator, without borrowing its other fields.
macro_rules! controls {
    ($node:expr) => {
        $crate::navigators::common::Controls {
            target_group: &$node.target_group,
            speed: $node.speed.get(),
            move_parent: $node.move_parent,
            waypoint_distance: $node.waypoint_distance.get(),
            face_movement: $node.face_movement,
            turn_speed: $node.turn_speed.get(),
            facing_offset: $node.facing_offset.get(),
        }
    };
}
pub(super) use controls;
