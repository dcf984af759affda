//! Finds the agents that an area touches, and damages them.

use crate::crowd::clock::TIME_TOLERANCE;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::sweep::Sweep;
use crate::crowd::bodies::frame::{LocalFrame, Reframing};
use crate::crowd::combat::hits::Damage;
use crate::crowd::combat::targeting::WorldView;
use crate::crowd::error::MAX_DISTANCE;
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::events::{CrowdEvent, Events};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::shape::Shape;
use crate::crowd::kinds::weapon::Area;
use crate::crowd::{AgentId, Crowd, CrowdId, World};
use crate::save::column;

/// Agents keep a gap to a solid area, and count as touching it within this share of their radius.
const SOLID_MARGIN: f32 = 0.25;
/// More bodies than this are read in long runs, which the processor loads ahead by itself.
const MOST_PREFETCHED: usize = 2048;

/// An agent that the area touches, or has hit less than its interval ago.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Contact {
    id: AgentId,
    /// The time of its latest hit, on the area's clock.
    hit_at: f64,
    crowd: u32,
    is_inside: u32,
}

impl Contact {
    fn agent(&self) -> (CrowdId, AgentId) {
        (CrowdId(self.crowd), self.id)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AreaState {
    /// The shape at the end of the latest step, in local coordinates.
    pub(super) shape: Option<Shape>,
    /// The next step sweeps from this shape.
    start: Option<Shape>,
    /// These are sorted by agent.
    #[serde(with = "column")]
    contacts: Vec<Contact>,
    /// How the agents pressed on a solid area in the latest step.
    pub(super) push: Vec2,
}

/// The agents that one area touches in a step.
#[derive(Default)]
pub struct Touches {
    agents: Vec<(CrowdId, AgentId)>,
    /// This takes turns with the area's own list.
    spare: Vec<Contact>,
}

impl AreaState {
    pub(super) fn move_to(&mut self, shape: Option<Shape>, frame: LocalFrame) {
        let to_local = |center: Vec3| frame.to_local(center.truncate()).extend(center.z);
        self.shape = shape.map(|shape| Shape {
            center: to_local(shape.center),
            ..shape
        });
    }

    pub fn reset_motion(&mut self) {
        self.start = None;
    }

    /// Takes the area out of the world until its next step.
    pub fn lift_off(&mut self, events: &mut Events) {
        let old = std::mem::take(self);
        report(events, old.inside(), CrowdEvent::Exited);
    }

    fn inside(&self) -> impl Iterator<Item = (CrowdId, AgentId)> {
        (self.contacts.iter().filter(|own| own.is_inside != 0)).map(Contact::agent)
    }

    fn sweep(&self) -> Option<Sweep> {
        Some(Sweep::new(self.start, self.shape?))
    }

    pub fn forget_crowds(&mut self, is_gone: impl Fn(CrowdId) -> bool) {
        self.contacts.retain(|own| !is_gone(own.agent().0));
    }

    pub fn reframe(&mut self, change: &Reframing) {
        for shape in self.shape.iter_mut().chain(&mut self.start) {
            shape.center = change.point(shape.center.truncate()).extend(shape.center.z);
            shape.axes = shape
                .axes
                .map(|axis| change.turn(axis.truncate()).extend(axis.z));
        }
        self.push = change.turn(self.push);
    }

    pub fn is_in_range(&self) -> bool {
        (self.shape.iter().chain(&self.start)).all(|shape| shape.is_within(MAX_LOCAL_VALUE))
            && self.push.is_finite()
            && self.contacts.is_sorted_by(|a, b| a.agent() < b.agent())
    }
}

/// Queues one event for each crowd among `agents`, which must be sorted.
fn report(
    events: &mut Events,
    agents: impl Iterator<Item = (CrowdId, AgentId)>,
    event: fn(CrowdId, Vec<AgentId>) -> CrowdEvent,
) {
    let mut agents = agents.peekable();
    while let Some(&(crowd, _)) = agents.peek() {
        let ids = std::iter::from_fn(|| agents.next_if(|&(own, _)| own == crowd));
        events
            .reports
            .push_back(event(crowd, ids.map(|(_, id)| id).collect()));
    }
}

fn find_agents(world_view: &WorldView, owner: &Crowd, agents: &mut Vec<(CrowdId, AgentId)>) {
    agents.clear();
    let Some((area, sweep)) = owner.area_settings().zip(owner.area.sweep()) else {
        return;
    };
    let (finder, margin) = (world_view.finder(), f32::from(area.is_solid) * SOLID_MARGIN);
    let (path, reach) = sweep.path();
    let bounds =
        Bounds::between(path.from, path.to).grown(reach + finder.largest_radius() * margin);
    let (bodies, mut near) = (world_view.bodies, SmallVec::<[(usize, Circle); 64]>::new());
    finder.prefetch(bounds, MOST_PREFETCHED);
    finder.visit_near(bounds, |place| {
        let mut outline = bodies.outline(place);
        outline.radius *= 1.0 + margin;
        // Most bodies are ruled out as seen from above, which needs no heights.
        if path.is_within((reach + outline.radius) * 1.001, outline.center) {
            world_view.prefetch_agent(place);
            near.push((place, outline));
        }
    });
    for (place, outline) in near {
        let agent = world_view.agent(place);
        let body = match owner.settings.rules.uses_height && agent.crowd.settings.rules.uses_height
        {
            true => Capsule {
                outline,
                ..agent.capsule()
            },
            false => Capsule {
                outline,
                bottom: -MAX_DISTANCE,
                height: 2.0 * MAX_DISTANCE,
            },
        };
        if owner.spared_team(None) != Some(agent.team()) && sweep.touches(body) {
            agents.push((
                CrowdId(world_view.bodies.crowd(place)),
                agent.crowd.records.id(agent.entry),
            ));
        }
    }
    agents.sort_unstable();
}

impl World {
    /// Returns the living agents of `crowd` that an area touched in its latest step.
    pub fn overlapping(&self, area: CrowdId, crowd: CrowdId) -> impl Iterator<Item = AgentId> {
        let own = self.state.crowds[area]
            .area
            .inside()
            .filter(move |&(own, _)| own == crowd);
        own.map(|(_, id)| id)
            .filter(move |&id| self.place_of(crowd, id).is_some())
    }

    /// Returns one list for each of `members`. Hand them back to the scratch.
    pub(super) fn find_touches(&mut self, members: &[CrowdId]) -> Vec<Touches> {
        let mut touches = std::mem::take(&mut self.scratch.weapons.touches);
        touches.resize_with(members.len(), Touches::default);
        if members
            .iter()
            .any(|&id| self.state.crowds[id].area_settings().is_some())
        {
            let (mut workers, world_view) = (std::mem::take(&mut self.workers), self.world_view());
            workers.for_each(members.iter().zip(&mut touches), |(&id, touches)| {
                find_agents(&world_view, &world_view.crowds[id], &mut touches.agents);
            });
            self.workers = workers;
        }
        touches
    }

    pub(super) fn apply_area(&mut self, id: CrowdId, touches: &mut Touches, seconds: f32) {
        let own = &mut self.state.crowds[id];
        let Some(&area) = own.area_settings() else {
            return;
        };
        let (now, sweep) = (own.clock.seconds, own.area.sweep());
        let (old, mut contacts) = (
            std::mem::take(&mut own.area.contacts),
            std::mem::take(&mut touches.spare),
        );
        own.area.start = own.area.shape;
        touches
            .agents
            .retain(|&(crowd, agent)| self.state.crowds[crowd].records.find(agent).is_some());
        // The forces come first, so that an agent that the area kills flies as the others do.
        let push = sweep.map(|sweep| self.apply_forces(&area, &sweep, &touches.agents, seconds));

        let is_ready = |hit_at: f64| {
            hit_at == f64::NEG_INFINITY
                || now + TIME_TOLERANCE >= hit_at + f64::from(area.hit_interval)
        };
        let (mut entered, mut exited) = (Vec::new(), Vec::new());
        let mut known = old.iter().copied().peekable();
        contacts.clear();
        for agent in touches.agents.iter().copied().map(Some).chain([None]) {
            while let Some(left) =
                known.next_if(|own| agent.is_none_or(|agent| own.agent() < agent))
            {
                exited.extend((left.is_inside != 0).then(|| left.agent()));
                let is_alive = || {
                    self.state
                        .crowds
                        .get(left.agent().0)
                        .is_some_and(|crowd| crowd.records.find(left.id).is_some())
                };
                contacts.extend((!is_ready(left.hit_at) && is_alive()).then_some(Contact {
                    is_inside: 0,
                    ..left
                }));
            }
            let Some((crowd, agent)) = agent else { break };
            let new = Contact {
                id: agent,
                hit_at: f64::NEG_INFINITY,
                crowd: crowd.0,
                is_inside: 0,
            };
            let mut contact = known
                .next_if(|own| own.agent() == (crowd, agent))
                .unwrap_or(new);
            entered.extend(
                (std::mem::replace(&mut contact.is_inside, 1) == 0).then_some((crowd, agent)),
            );
            if (area.damage > 0.0 || area.effect.is_some()) && is_ready(contact.hit_at) {
                contact.hit_at = now;
                self.hit_in_area(id, &area, crowd, agent);
            }
            contacts.push(contact);
        }
        drop(known);
        let own = &mut self.state.crowds[id];
        (own.area.contacts, own.area.push, touches.spare) =
            (contacts, push.unwrap_or_default(), old);
        report(&mut own.events, exited.into_iter(), CrowdEvent::Exited);
        report(&mut own.events, entered.into_iter(), CrowdEvent::Entered);
    }

    fn hit_in_area(&mut self, id: CrowdId, area: &Area, crowd: CrowdId, agent: AgentId) {
        if area.damage > 0.0
            && let Some(entry) = self.state.crowds[crowd].records.find(agent)
        {
            self.hurt(
                crowd,
                entry,
                area.damage,
                Damage {
                    source: Some(id),
                    ..Damage::default()
                },
            );
        }
        if let Some((effect, entry)) = area
            .effect
            .as_ref()
            .zip(self.state.crowds[crowd].records.find(agent))
        {
            self.apply_effect(crowd, entry, effect, Some(id));
        }
    }
}
