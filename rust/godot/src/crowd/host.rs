//! What a crowd node does, whatever its dimension: spawning, stepping and drawing.

use std::cell::Ref;
use std::rc::Rc;
use std::time::Instant;

use glam::Vec2;
use godot::classes::Engine;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::NodeNotification;
use godot::obj::{WithBaseField, bounds};
use godot::prelude::*;
use shamble_core::crowd::{AgentId, Crowd, CrowdError, StepInput};

use super::combat::{Events, describe};
use super::horde::Horde;
use super::registry;
use super::settings::Settings;
use super::stage::{Moment, Stage};
use crate::support::check::Member;
use crate::support::scene::in_editor;
use crate::support::space::{Frame, Point};

pub type PointOf<H> = <<H as Host>::Stage as Stage>::Point;

/// A crowd node. The two classes give the first three methods and share the rest.
pub trait Host:
    WithBaseField + Inherits<Node> + godot::obj::Bounds<Declarer = bounds::DeclUser>
{
    const CLASS: &'static str;
    type Stage: Stage;

    fn settings(&self) -> Settings;
    fn horde(&self) -> &Horde<Self::Stage>;
    fn horde_mut(&mut self) -> &mut Horde<Self::Stage>;

    fn crowd(&self) -> Ref<'_, Crowd> {
        self.horde().shared.crowd.borrow()
    }

    /// Puts `question` to the crowd on its grid as that is now. `None` once an error is logged.
    fn ask<T>(
        &mut self,
        member: &'static str,
        question: impl FnOnce(&mut Crowd) -> Result<T, CrowdError>,
    ) -> Option<T> {
        let settings = self.settings();
        let answer = self
            .horde_mut()
            .prepare(&settings)
            .and_then(|mut crowd| question(&mut crowd));
        Member(Self::CLASS, member).ok(answer)
    }

    fn hits(
        &mut self,
        member: &'static str,
        from: PointOf<Self>,
        to: PointOf<Self>,
        max_hits: i64,
    ) -> Vec<VarDictionary> {
        let Some(max_hits) = Member(Self::CLASS, member).in_range(max_hits, 0..=i64::MAX) else {
            return Vec::new();
        };
        let hits = self.ask(member, |crowd| {
            crowd.raycast(from.to_plane(), to.to_plane(), max_hits as usize)
        });
        let lift = self.lift();
        hits.iter()
            .flatten()
            .map(|hit| describe(hit, &lift))
            .collect()
    }

    /// Turns points of the plane into global positions.
    fn lift(&self) -> impl Fn(Vec2) -> PointOf<Self> + use<Self> {
        let height = Frame::of(&self.to_gd().upcast()).unwrap_or_default().height;
        move |point| PointOf::<Self>::from_plane(point, height)
    }

    fn notified(&mut self, what: i32) {
        match NodeNotification::from(what) {
            NodeNotification::ENTER_TREE => {
                let mut node = self.to_gd().upcast::<Node>();
                registry::enlist(&self.horde().shared);
                let _guard = self.base_mut();
                node.set_process_internal(true);
                if !in_editor() {
                    node.set_physics_process_internal(true);
                    // The engine would blend instances that the sort has reordered.
                    node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                }
            }
            NodeNotification::EXIT_TREE => registry::discharge(&self.horde().shared),
            NodeNotification::PREDELETE => {
                let node = self.to_gd().upcast();
                self.horde_mut().stage.release(node);
            }
            NodeNotification::READY if !in_editor() => {
                let settings = self.settings();
                let spawned = self
                    .horde_mut()
                    .spawn_initial(&settings, settings.initial_count);
                Member(Self::CLASS, "initial_count").ok(spawned);
                self.draw(false);
            }
            NodeNotification::INTERNAL_PHYSICS_PROCESS => self.physics_tick(),
            NodeNotification::INTERNAL_PROCESS if in_editor() => self.show_in_editor(),
            // Deferred, because the camera may yet move in this frame.
            NodeNotification::INTERNAL_PROCESS => self.defer(|mut this| this.bind_mut().draw(true)),
            // No frame will follow the camera now, so everyone must be there for it to find.
            NodeNotification::PAUSED if !in_editor() => self.draw(false),
            _ => {}
        }
    }

    /// Runs `work` at the end of the frame, unless the node has been freed by then.
    fn defer(&mut self, work: impl FnOnce(Gd<Self>) + 'static) {
        self.run_deferred_gd(|this: Gd<Self>| {
            if this.is_instance_valid() {
                work(this);
            }
        });
    }

    fn physics_tick(&mut self) {
        let settings = self.settings();
        if settings.is_manual {
            return;
        }
        let outcome = self.advance(settings.node.get_physics_process_delta_time() as f32);
        let fault = outcome.as_ref().err().map(CrowdError::to_string);
        if let Some(fault) = fault.as_ref().filter(|_| fault != self.horde().last_fault) {
            Member(Self::CLASS, "step").error(fault);
        }
        self.horde_mut().last_fault = fault;
        // A handler may free this node, which is bound until the notification returns.
        if let Some(events) = outcome.ok().filter(|events| !events.is_empty()) {
            self.defer(move |this| events.emit(this.upcast()));
        }
    }

    fn manual_step(mut this: Gd<Self>, delta: f32) {
        let outcome = this.bind_mut().advance(delta);
        if let Some(events) = Member(Self::CLASS, "step").ok(outcome) {
            this.bind_mut().draw(true);
            events.emit(this.upcast());
        }
    }

    fn advance(&mut self, delta: f32) -> Result<Events<PointOf<Self>>, CrowdError> {
        let started = Instant::now();
        let (settings, lift) = (self.settings(), self.lift());
        let obstacles = {
            let _guard = self.base_mut();
            settings.obstacles()
        };
        let (targets, bodies) = settings.targets();
        let horde = self.horde_mut();
        let shared = Rc::clone(&horde.shared);
        horde.is_moving = false;
        let mut crowd = horde.prepare(&settings)?;
        let neighbours = registry::neighbours(&shared);
        let borrowed: Vec<_> = neighbours
            .iter()
            .map(|other| other.crowd.borrow())
            .collect();
        let crowds: Vec<&Crowd> = borrowed.iter().map(|crowd| &**crowd).collect();
        let mut input = StepInput::chasing(&bodies);
        (input.obstacles, input.neighbours, input.attack) =
            (&obstacles, &crowds, Some(settings.attack));
        crowd.step(delta, &input)?;
        let events = Events::take(&mut crowd, targets, lift);
        drop(crowd);
        horde.is_moving = delta > 0.0;
        shared.step_seconds.set(started.elapsed().as_secs_f64());
        Ok(events)
    }

    fn draw(&mut self, follows_camera: bool) {
        let settings = self.settings();
        let horde = self.horde_mut();
        let is_between_ticks = follows_camera && horde.is_moving && !settings.is_manual;
        let moment = Moment {
            version: horde.version,
            interpolation: if is_between_ticks {
                Engine::singleton().get_physics_interpolation_fraction() as f32
            } else {
                1.0
            },
            is_culled: follows_camera
                && settings.culling_enabled
                && settings.node.is_inside_tree()
                && !in_editor(),
        };
        let (mut stage, shared) = (std::mem::take(&mut horde.stage), Rc::clone(&horde.shared));
        {
            // Setting the node's own properties may notify it.
            let _guard = self.base_mut();
            stage.draw(&settings, &mut shared.crowd.borrow_mut(), moment);
        }
        self.horde_mut().stage = stage;
    }

    /// Looks for changes on every frame, because the grid and the target send word of none.
    fn show_in_editor(&mut self) {
        let mut settings = self.settings();
        self.horde_mut().refresh_preview(&settings);
        self.draw(false);
        if self.horde_mut().warnings.changed(settings.warnings()) {
            let _guard = self.base_mut();
            settings.node.update_configuration_warnings();
        }
    }

    fn spawn_at(&mut self, member: &'static str, positions: &[PointOf<Self>]) -> Vec<AgentId> {
        let breed = self.settings().breed;
        let points: Vec<Vec2> = positions
            .iter()
            .map(|position| position.to_plane())
            .collect();
        self.ask(member, |crowd| crowd.spawn(&points, &breed))
            .unwrap_or_default()
    }

    fn spawn_within(
        &mut self,
        count: i64,
        area: <Self::Stage as Stage>::Area,
        distance: f32,
    ) -> Option<Vec<AgentId>> {
        let (member, settings) = (Member(Self::CLASS, "spawn_in_area"), self.settings());
        let count =
            member.ok(usize::try_from(count).map_err(|_| format!("count {count} is negative")))?;
        member.in_range(distance, 0.0..=shamble_core::crowd::MAX_DISTANCE)?;
        member.ok(self
            .horde_mut()
            .scatter(&settings, count, Self::Stage::corners(area), distance))
    }
}
