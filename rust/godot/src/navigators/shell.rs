//! How both navigators are driven, and how they call out safely.

use glam::Vec2;
use godot::classes::notify::NodeNotification;
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;

use super::pilot::{Controls, Order, Pilot, Pose, Walk};
use super::reply::{Emission, Reply};
use crate::support::actor::Actor;
use crate::support::cells::CellList;
use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::space::Point;

/// The most for any speed, distance or time, so that products of them stay finite.
pub const MAX_AMOUNT: f32 = 1e6;

/// What differs between the two navigators.
pub trait Shell:
    GodotClass<Base = Node> + WithBaseField + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;

    fn parts(&mut self) -> (&mut Pilot, Controls<'_>);
    /// Whether this physics tick should update it.
    fn runs_on_physics(&self) -> bool;
    /// Runs the core for `seconds`. With none, it only works out where the actor should head.
    fn update(&mut self, seconds: f32) -> Option<Walk>;
    fn warnings(&self) -> PackedStringArray;
    fn take_signals(&mut self) -> Vec<Emission>;
    fn forget_goal(&mut self);
    fn entered_tree(&mut self) {}
    fn left_tree(&mut self);
    fn is_debugging(&self) -> bool;
    /// `None` when there is nothing to draw.
    fn draw(&mut self) -> Option<()>;
    fn erase(&mut self);

    fn member(name: &'static str) -> Member {
        Member(Self::CLASS, name)
    }

    fn notified(&mut self, what: NodeNotification) {
        match what {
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
        let pilot = self.parts().0;
        pilot.actor = node.get_parent().and_then(Actor::of);
        pilot.node = Some(node);
        self.base_mut().set_physics_process_internal(!in_editor());
        let displays = self.is_debugging() || in_editor();
        self.base_mut().set_process_internal(displays);
        self.entered_tree();
    }

    /// The engine holds this node for the whole notification, so signals go out just after it,
    /// when a handler is free to do anything.
    fn tick(&mut self) {
        let seconds = self.base().get_physics_process_delta_time() as f32;
        let (pose, signals) = (self.advance(seconds), self.take_signals());
        if pose.is_none() && signals.is_empty() {
            return;
        }
        let mut node = self.base_mut();
        for (name, mut arguments) in signals {
            arguments.insert(0, name.to_variant());
            node.call_deferred("emit_signal", &arguments);
        }
        if let Some(pose) = pose {
            pose.apply();
        }
    }

    fn advance(&mut self, seconds: f32) -> Option<Pose> {
        let walk = self.update(seconds)?;
        let (pilot, controls) = self.parts();
        pilot.pose(&controls, walk, seconds)
    }

    fn step_by_script(&mut self, seconds: f32) -> Reply<()> {
        let seconds = Self::member("step").in_range(seconds, 0.0..=MAX_AMOUNT);
        let pose = (seconds.filter(|_| !in_editor())).and_then(|seconds| self.advance(seconds));
        self.reply((), pose)
    }

    fn reply<T>(&mut self, value: T, pose: Option<Pose>) -> Reply<T> {
        let signals = self.take_signals();
        Reply::new(value, pose, &self.base(), signals)
    }

    /// Where the actor is on the plane, where it should head, and its height.
    fn advice(&mut self) -> Option<(Vec2, Vec2, f32)> {
        let walk = (!in_editor()).then(|| self.update(0.0)).flatten();
        let actor = self.parts().0.actor?;
        let here = actor.position()?;
        let heading = walk.filter(|walk| walk.motion.next_position() != walk.motion.position());
        let to_plane =
            |walk: Walk| (walk.frame.to_plane).transform_point2(walk.motion.next_position());
        Some((here, heading.map_or(here, to_plane), actor.height()))
    }

    fn next_position<P: Point>(&mut self) -> P {
        let (_, next, height) = self.advice().unwrap_or_default();
        P::from_plane(next, height)
    }

    fn direction<P: Point>(&mut self) -> P {
        let (here, next, _) = self.advice().unwrap_or_default();
        P::from_plane((next - here).normalize_or_zero(), 0.0)
    }

    fn give_order(&mut self, order: Order) {
        self.parts().0.order = order;
        self.forget_goal();
    }

    fn order_cells(&mut self, cells: &CellList) {
        match Self::member("set_goal_cells").ok(cells.cells()) {
            Some(cells) if cells.is_empty() => self.give_order(Order::None),
            Some(cells) if matches!(&self.parts().0.order, Order::Cells(old) if *old == cells) => {}
            Some(cells) => self.give_order(Order::Cells(cells)),
            None => {}
        }
    }

    fn order_position(&mut self, position: impl Point, method: &'static str) {
        let point = position.to_plane();
        match self.parts().0.order {
            _ if !point.is_finite() => {
                Self::member(method).error(format_args!("position {point} must be finite"));
            }
            Order::Position(old) if old == point => {}
            _ => self.give_order(Order::Position(point)),
        }
    }

    /// A new target ends any order.
    fn choose_target(&mut self, node: Option<Gd<Node>>) {
        let target = node.clone().and_then(Actor::of);
        if let Some(node) = node.filter(|_| target.is_none()) {
            return Self::member("target").error(format_args!("{node} is not a Node2D or Node3D"));
        }
        let pilot = self.parts().0;
        let is_same = pilot.target.map(Actor::id) == target.map(Actor::id);
        pilot.target = target;
        if !is_same || !matches!(pilot.order, Order::None) {
            self.give_order(Order::None);
        }
    }

    fn debugging_changed(&mut self) {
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
