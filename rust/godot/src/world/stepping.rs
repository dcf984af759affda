//! Steps the crowds of a world, on a physics tick or when a script asks.

use std::rc::Rc;
use std::time::Instant;

use glam::Vec2;
use godot::classes::Engine;
use godot::prelude::*;
use shamble_core::crowd::{Command, CrowdError, CrowdInput, Raised, SpawnArea};

use super::grounding::Ground;
use super::properties::{CrowdProperties, properties, world_of};
use super::surroundings::Fault;
use super::{CrowdNode, SharedCrowd, SharedWorld, events, membership};
use crate::support::check::Member;

/// Returns whether a member has yet to step in this physics frame.
pub fn is_due(shared: &SharedCrowd) -> bool {
    shared.borrow().ticked_in != Some(Engine::singleton().get_physics_frames())
}

/// The first crowd of a world to be processed in a physics frame steps all that update by physics.
pub fn physics_tick(shared: &SharedCrowd, delta: f32) {
    let frame = Some(Engine::singleton().get_physics_frames());
    let (world, member) = (world_of(shared), shared.borrow().member("step"));
    world.step(delta, member, |node, properties| {
        let is_running = node.in_tree().is_some_and(|node| node.can_process());
        is_running
            && !properties.is_manual
            && std::mem::replace(&mut node.ticked_in, frame) != frame
    });
    events::emit_later(&world);
}

impl SharedWorld {
    /// Steps the members that update manually and are not disabled.
    pub fn step_manual(&self, delta: f32, member: Member) {
        self.step(delta, member, |node, properties| {
            properties.is_manual && !node.is_disabled
        });
    }

    /// Steps the members that `is_chosen` picks. Errors name `member`.
    pub fn step(
        &self,
        delta: f32,
        member: Member,
        mut is_chosen: impl FnMut(&mut CrowdNode, &CrowdProperties) -> bool,
    ) {
        if self.core.borrow().is_following() {
            return;
        }
        let started = Instant::now();
        self.update_settings();
        let members = self.members();
        let mut chosen = Vec::with_capacity(members.len());
        for shared in members {
            let own = properties(&shared).filter(|own| is_chosen(&mut shared.borrow_mut(), own));
            chosen.extend(own.map(|own| (shared, own)));
        }
        for (shared, properties) in chosen
            .iter()
            .filter(|(shared, own)| !is_area(shared) && own.node.is_instance_valid())
        {
            let mut surroundings = std::mem::take(&mut shared.borrow_mut().surroundings);
            surroundings.find_targets(properties);
            surroundings.find_observers(properties);
            surroundings.find_obstacles(properties);
            shared.borrow_mut().surroundings = surroundings;
        }
        // An obstacle's script has run, and may have freed or moved any node. A grid that is freed
        // outside the tree is also noticed only here.
        membership::unsettle();
        membership::settle();
        self.check_settings();
        chosen.retain(|(shared, own)| {
            own.node.is_instance_valid() && std::ptr::eq(Rc::as_ptr(&shared.borrow().world), self)
        });
        let (stepping, properties): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();

        // An area needs no height of its own, and a world may have hundreds.
        let members = self.members();
        let grounds = members
            .iter()
            .filter(|member| !is_area(member))
            .map(|member| member.borrow_mut().follow_grid());
        let ground = grounds.reduce(|first, next| if first.is_usable() { next } else { first });
        let ground = ground.unwrap_or(Ground::Open);
        if ground.is_usable() {
            self.update_enabled(&stepping);
            let inputs = stepping
                .iter()
                .zip(&properties)
                .map(|(node, own)| node.borrow_mut().input(own));
            let inputs: Vec<_> = inputs.collect();
            self.name_members();
            if member
                .ok(self.core.borrow_mut().step(delta, &inputs))
                .is_none()
            {
                return;
            }
        }
        let (seconds, has_enemies) = (
            started.elapsed().as_secs_f64(),
            self.core.borrow().has_enemies(),
        );
        // A weapon also changes the crowds that have not stepped.
        if stepping
            .iter()
            .any(|node| node.borrow().settings.weapon.is_some())
        {
            members
                .iter()
                .for_each(|member| member.borrow_mut().version += 1);
        }
        for (shared, properties) in stepping.iter().zip(&properties) {
            let mut node = shared.borrow_mut();
            (node.is_moving, node.step_seconds) = (ground.is_usable() && delta > 0.0, seconds);
            node.has_had_purpose |= has_enemies || properties.has_targets();
            node.version += 1;
            node.log_new_faults(ground);
        }
    }
}

fn is_area(member: &SharedCrowd) -> bool {
    member.borrow().settings.area.is_some()
}

impl CrowdNode {
    fn input(&mut self, properties: &CrowdProperties) -> CrowdInput {
        self.spawn_if_owed(properties);
        let shape_fault = properties.shape.and_then(|shape| shape.check().err());
        let as_fault = |cause: CrowdError| Fault {
            key: None,
            message: cause.to_string(),
        };
        self.surroundings.faults.extend(shape_fault.map(as_fault));
        let numbers = self.core().chased(self.crowd).collect();
        CrowdInput {
            crowd: self.crowd,
            targets: self.surroundings.targets.clone(),
            obstacles: self.surroundings.obstacles.clone(),
            observers: self.surroundings.observers.clone(),
            chased: self.chased.locate(properties, numbers),
            shape: properties.shape.filter(|_| shape_fault.is_none()),
        }
    }

    /// Spawns the agents of `initial_count`, once the grid has its cells. Find the targets first.
    pub fn spawn_if_owed(&mut self, properties: &CrowdProperties) {
        let awaits_grid = |node: &mut Self| {
            node.find_grid()
                .is_some_and(|grid| grid.open().is_pending())
        };
        if self.owes_initial_spawn
            && self.is_ready
            && !self.core().is_following()
            && !awaits_grid(self)
        {
            self.owes_initial_spawn = false;
            if properties.initial_count > 0 {
                let outcome =
                    self.spawn_initial(properties.initial_count, properties.initial_area());
                self.member("initial_count").ok(outcome);
            }
        }
    }

    /// Without a `size`, the area fits the agents.
    pub fn spawn_initial(&mut self, count: usize, size: Option<Vec2>) -> Result<(), String> {
        let kind = self.settings.kind_index(0)?;
        let frame = self.placed.frame().unwrap_or_default();
        let center = Raised {
            flat: frame.to_plane.translation,
            height: Some(frame.height),
        };
        let targets: Vec<_> = self
            .surroundings
            .targets
            .iter()
            .map(|target| target.flat)
            .collect();
        // Colliders leave open ground where no player goes, such as outside the outer walls.
        let goals = match self
            .find_grid()
            .is_some_and(|grid| grid.unread().has_colliders)
        {
            true => vec![center],
            false => self
                .surroundings
                .targets
                .iter()
                .map(|target| target.center())
                .collect(),
        };
        let outcome = self.apply(match size {
            Some(size) => {
                let area = SpawnArea {
                    from: center.flat - size / 2.0,
                    to: center.flat + size / 2.0,
                    heights: Some([frame.height; 2]),
                    excluded: targets,
                    goals,
                };
                Command::SpawnInArea { count, area, kind }
            }
            None => Command::SpawnAround {
                count,
                center,
                goals,
                targets,
                kind,
            },
        });
        outcome.map(drop).map_err(|cause| cause.to_string())
    }

    fn log_new_faults(&mut self, ground: Ground) {
        let mut faults = std::mem::take(&mut self.surroundings.faults);
        if let Ground::Refused(cause) = ground {
            faults.push(Fault {
                key: Some(self.placed.id()),
                message: cause.to_string(),
            });
        }
        for fault in faults
            .iter()
            .filter(|fault| !self.logged_faults.contains(&fault.key))
        {
            self.member("step").error(&fault.message);
        }
        self.logged_faults = faults.iter().map(|fault| fault.key).collect();
    }
}
