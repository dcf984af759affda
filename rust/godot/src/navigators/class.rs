//! The logic that both navigator classes share: notifications, updates, goals and signals.

use glam::Vec2;
use godot::classes::notify::NodeNotification;
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;

use super::common::{CommonState, Controls, GivenGoal, Pose, Walk};
use crate::support::cells::CellList;
use crate::support::check::Member;
use crate::support::placed_node::PlacedNode;
use crate::support::scene::in_editor;
use crate::support::signals::{Emission, defer, emit};
use crate::support::space::Point;
use crate::support::threads::{check_thread, postpone_to_main_thread};

/// Speeds, distances and times are limited to this value, so that their products stay finite.
pub const MAX_AMOUNT: f32 = 1e6;

/// Each navigator class implements the required methods, and shares the provided ones.
pub trait NavigatorClass:
    GodotClass<Base = Node> + WithBaseField + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;

    fn parts(&mut self) -> (&mut CommonState, Controls<'_>);
    /// Returns whether physics ticks should update the node.
    fn runs_on_physics(&self) -> bool;
    /// Runs the core for `seconds`. With zero, it only works out where the actor should head.
    fn update(&mut self, seconds: f32) -> Option<Walk>;
    fn warnings(&self) -> PackedStringArray;
    fn take_signals(&mut self) -> Vec<Emission>;
    fn forget_goal(&mut self);
    /// Runs when the node enters the tree, or is enabled or disabled.
    fn presence_changed(&mut self) {}
    fn left_tree(&mut self);
    fn is_debugging(&self) -> bool;
    /// Returns `None` when there is nothing to draw.
    fn draw(&mut self) -> Option<()>;
    fn erase(&mut self);

    fn member(name: &'static str) -> Member {
        Member(Self::CLASS, name)
    }

    /// Logs an error and returns `None` if this thread may not use `member`.
    fn for_call(&mut self, member: &'static str) -> Option<&mut Self> {
        let common = self.parts().0;
        let own = common.node.as_ref().map(Gd::instance_id_unchecked);
        check_thread(Self::member(member), [own, common.grid.chosen.id()]).map(|()| self)
    }

    fn notified(&mut self, what: NodeNotification) {
        match what {
            _ if postpone_to_main_thread(self, what) => {}
            NodeNotification::DISABLED | NodeNotification::ENABLED => self.presence_changed(),
            NodeNotification::ENTER_TREE => self.start(),
            NodeNotification::EXTENSION_RELOADED if self.base().is_inside_tree() => self.start(),
            NodeNotification::EXIT_TREE => {
                self.left_tree();
                self.parts().0.left_tree();
            }
            NodeNotification::INTERNAL_PHYSICS_PROCESS if self.runs_on_physics() => self.tick(),
            NodeNotification::INTERNAL_PROCESS => self.process_display(),
            _ => {}
        }
    }

    fn start(&mut self) {
        let node = self.base().clone();
        let common = self.parts().0;
        common.actor = node.get_parent().and_then(PlacedNode::of);
        common.node = Some(node);
        self.base_mut().set_physics_process_internal(!in_editor());
        let displays = self.is_debugging() || in_editor();
        self.base_mut().set_process_internal(displays);
        self.presence_changed();
    }

    fn tick(&mut self) {
        let seconds = self.base().get_physics_process_delta_time() as f32;
        let (pose, signals) = (self.advance(seconds), self.take_signals());
        if !signals.is_empty() {
            defer(&self.base(), |mut node| emit(&mut node, signals));
        }
        if let Some(pose) = pose {
            let _reentrant = self.base_mut();
            pose.apply();
        }
    }

    fn advance(&mut self, seconds: f32) -> Option<Pose> {
        if self.parts().0.log.is_first_look() {
            let (node, warnings) = (self.base().clone(), self.warnings());
            self.parts().0.log.log(&node, &warnings);
        }
        let walk = self.update(seconds)?;
        let (common, controls) = self.parts();
        common.pose(&controls, walk, seconds)
    }

    /// Runs `update` for a script's call of `member`, then moves the actor and emits the signals.
    fn act<T>(
        mut this: Gd<Self>,
        member: &'static str,
        update: impl FnOnce(&mut Self) -> (T, Option<Pose>),
    ) -> Option<T> {
        let mut navigator = this.bind_mut();
        let navigator_here = navigator.for_call(member)?;
        let ((answer, pose), signals) = (update(navigator_here), navigator_here.take_signals());
        drop(navigator);
        let mut node = this.upcast();
        pose.into_iter().for_each(Pose::apply);
        emit(&mut node, signals);
        Some(answer)
    }

    fn step_by_script(&mut self, seconds: f32) -> ((), Option<Pose>) {
        let seconds = Self::member("step").in_range(seconds, 0.0..=MAX_AMOUNT);
        (
            (),
            (seconds.filter(|_| !in_editor())).and_then(|seconds| self.advance(seconds)),
        )
    }

    /// Returns the actor's position on the plane, where it should head, and its height there.
    fn advice(&mut self, method: &'static str) -> Option<(Vec2, Vec2, f32)> {
        self.for_call(method)?;
        let walk = (!in_editor()).then(|| self.update(0.0)).flatten();
        let actor = self.parts().0.actor.as_ref()?;
        let here = actor.position()?;
        let heading = walk.filter(|walk| walk.motion.next_position() != walk.motion.position());
        let height = heading.as_ref().and_then(|walk| walk.heights);
        let to_plane = |walk: Walk| walk.to_plane(walk.motion.next_position());
        Some((
            here,
            heading.map_or(here, to_plane),
            height.map_or_else(|| actor.height(), |[_, next]| next),
        ))
    }

    fn next_position<P: Point>(&mut self, method: &'static str) -> P {
        let (_, next, height) = self.advice(method).unwrap_or_default();
        P::from_plane(next, height)
    }

    fn direction<P: Point>(&mut self, method: &'static str) -> P {
        let (here, next, _) = self.advice(method).unwrap_or_default();
        P::from_plane((next - here).normalize_or_zero(), 0.0)
    }

    fn give_goal(&mut self, goal: GivenGoal) {
        self.parts().0.given_goal = goal;
        self.forget_goal();
    }

    fn give_cells(&mut self, cells: &CellList) {
        match Self::member("set_goal_cells").ok(cells.cells()) {
            Some(cells) if cells.is_empty() => self.give_goal(GivenGoal::None),
            Some(cells) => match &self.parts().0.given_goal {
                GivenGoal::Cells(old) if *old == cells => {}
                _ => self.give_goal(GivenGoal::Cells(cells)),
            },
            None => {}
        }
    }

    fn give_position(&mut self, position: impl Point, method: &'static str) {
        let (point, goal) = (position.to_plane(), position.raised(true));
        match self.parts().0.given_goal {
            _ if !point.is_finite() => {
                Self::member(method).error(format_args!("position {point} must be finite"));
            }
            GivenGoal::Position(old) if old == goal => {}
            _ => self.give_goal(GivenGoal::Position(goal)),
        }
    }

    /// Sets the target. This cancels any goal that a method has set.
    fn choose_target(&mut self, node: Option<Gd<Node>>) {
        let target = node.clone().and_then(PlacedNode::of);
        if let Some(node) = node.filter(|_| target.is_none()) {
            return Self::member("target").error(format_args!("{node} is not a Node2D or Node3D"));
        }
        let common = self.parts().0;
        let is_same =
            common.target.as_ref().map(PlacedNode::id) == target.as_ref().map(PlacedNode::id);
        common.target = target;
        if !is_same || !matches!(common.given_goal, GivenGoal::None) {
            self.give_goal(GivenGoal::None);
        }
    }

    fn debugging_changed(&mut self) {
        if self.for_call("debug_enabled").is_none() {
            return;
        }
        let displays = self.is_debugging() || in_editor();
        self.base_mut().set_process_internal(displays);
        self.redraw();
    }

    fn process_display(&mut self) {
        if in_editor() {
            let seconds = self.base().get_process_delta_time();
            if !self.parts().0.watch.is_due(seconds) {
                return;
            }
            let warnings = self.warnings();
            if self.parts().0.watch.changed(warnings) {
                self.base_mut().update_configuration_warnings();
            }
        }
        self.redraw();
    }

    fn redraw(&mut self) {
        if !self.is_debugging() || !self.base().is_inside_tree() || self.draw().is_none() {
            self.erase();
        }
    }
}
