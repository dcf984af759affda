//! Lets a body of the game *carry* an agent. The agent is wherever its carrier is, and can be hit
//! there. It blocks other agents, but does not walk or attack, and is not drawn.

use glam::Vec2;

use super::error::CrowdError;
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;
use super::input::CrowdInput;
use super::orders::squads::Mode;
use super::{AgentId, CrowdId, World};

/// A carrier that is higher above the floor than this many radii of its agent is off the ground.
const OFF_GROUND: f32 = 0.25;

impl World {
    pub(super) fn set_carrier(
        &mut self,
        crowd: CrowdId,
        id: AgentId,
        carrier: Option<(u32, Raised<Vec2>)>,
    ) -> Result<(), CrowdError> {
        let Some((number, position)) = carrier else {
            self.hand_back(crowd, id);
            return Ok(());
        };
        self.set_position(crowd, id, position)?;
        self.set_velocities(crowd, &[id], &[Vec2::ZERO.into()], 0.0)?;
        if let Some(place) = self.place_of(crowd, id) {
            self.state.crowds[crowd]
                .carriers
                .insert(self.state.bodies.entry(place), number);
            self.set_mode(place, Mode::Carried);
            self.resume_task(place);
            self.carry_to(crowd, id, position);
        }
        Ok(())
    }

    /// Moves the carried agents to where their carriers are, and hands back those whose carrier is
    /// gone.
    pub(super) fn follow_carriers(&mut self, input: &CrowdInput) {
        let own = &self.state.crowds[input.crowd];
        let moves = own.carriers.iter().filter_map(|(&entry, number)| {
            let (_, body) = input.chased.iter().find(|(own, _)| own == number)?;
            Some((
                own.records.id(entry),
                body.filter(|body| body.check_body().is_ok()),
            ))
        });
        for (id, body) in Vec::from_iter(moves) {
            match body {
                Some(body) => self.carry_to(input.crowd, id, body.center()),
                None => self.hand_back(input.crowd, id),
            }
        }
    }

    /// Returns the bodies of the carried agents that push other agents aside.
    pub(super) fn carried_bodies(&self) -> Vec<Raised<Circle>> {
        let mut bodies = Vec::new();
        for (id, crowd) in self.state.crowds.enabled() {
            for &entry in crowd.carriers.keys() {
                let view = self.world_view();
                let agent = view.agent(self.broadphase.place_of(id, entry));
                let height = crowd
                    .settings
                    .rules
                    .uses_height
                    .then(|| agent.capsule().bottom);
                bodies.extend(agent.kind.collides_with_agents.then_some(Raised {
                    flat: agent.body,
                    height,
                }));
            }
        }
        bodies
    }

    fn carry_to(&mut self, crowd: CrowdId, id: AgentId, position: Raised<Vec2>) {
        let Some(before) = self
            .place_of(crowd, id)
            .map(|place| self.state.bodies.get(place))
        else {
            return;
        };
        // With no free ground anywhere, the agent stays where it is.
        _ = self.set_position(crowd, id, position);
        let place = self.broadphase.place_of(crowd, before.entry);
        let (body, settings) = (
            self.state.bodies.get(place),
            &self.state.crowds[crowd].settings,
        );
        let (base, uses_height) = (settings.elevation.base, settings.rules.uses_height);
        let floor = self.terrain(crowd).height_at(body.position, body.sheet);
        match position
            .height
            .filter(|height| uses_height && height - floor > OFF_GROUND * body.radius)
        {
            Some(height) => self.hold_at_height(place, height - base),
            None => self.put_on_ground(place),
        }
        // Archers aim ahead by this motion.
        let moved = body.position - before.position + before.moved();
        self.state.bodies.edit(place, |body| {
            (body.moved_x, body.moved_y) = moved.into();
            if moved.length() > before.radius * 1e-3 {
                body.face(moved);
            }
        });
    }

    fn hand_back(&mut self, crowd: CrowdId, id: AgentId) {
        if let Some(place) = self.place_of(crowd, id)
            && self.state.crowds[crowd]
                .carriers
                .remove(&self.state.bodies.entry(place))
                .is_some()
        {
            self.set_mode(place, Mode::OnTask);
            self.resume_task(place);
        }
    }
}
