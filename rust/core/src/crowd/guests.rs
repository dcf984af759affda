//! The agents of other worlds, copied into this one for a step so that its own keep out of them.

use glam::Vec2;

use super::World;
use super::bodies::attributes::Attributes;
use super::bodies::list::Body;
use super::bodies::status::{ACTIVITY, Activity, IN_PACK};
use super::geometry::bounds::Bounds;
use super::geometry::circle::Circle;
use super::members::CrowdId;
use super::orders::squads::{SquadKey, Task};
use super::routing::roles::are_akin;

/// How far ahead a guest seems to be going, in radii.
const FAR_AHEAD: f32 = 1000.0;

impl World {
    /// Adds the agents of `other`'s crowd that this world's could touch within `seconds`, as a
    /// crowd that is never stepped. `targets` are those of the crowd that is about to.
    pub(crate) fn add_guests(
        &mut self,
        (other, id): (&Self, CrowdId),
        targets: &[Circle],
        seconds: f32,
    ) -> CrowdId {
        let (places, shift) = self.places_near(other, seconds);
        let (guests, frame) = (self.add_crowd(), self.state.frame);
        let state = &mut self.state.crowds[guests];
        let moved = |target: &Circle| Circle::new(target.center + shift, target.radius);
        state.targets = other.state.crowds[id].targets.iter().map(moved).collect();
        state.settings.thread_count = 1;
        // It cannot be told from here whether a crowd with nowhere to go is stepped at all.
        state.clock.missed = if state.targets.is_empty() {
            u32::MAX
        } else {
            0
        };
        let local = |target: &Circle| Circle::new(frame.to_local(target.center), target.radius);
        let is_akin = are_akin(
            &state.targets,
            &targets.iter().map(local).collect::<Vec<_>>(),
        );
        for place in places {
            let (body, state) = (
                other.state.bodies.get(place),
                &mut self.state.crowds[guests],
            );
            let (position, entry) = (body.position + shift, state.records.add(1.0, 0));
            let (sine, cosine) = libm::sincosf(body.attributes.heading * std::f32::consts::TAU);
            state.set_local_goal(
                entry,
                position + Vec2::new(cosine, sine) * body.radius * FAR_AHEAD,
            );
            // The field of a stranger is not here, so its heading stands in for that.
            let activity = match (is_akin, body.attributes.status & IN_PACK != 0) {
                (true, _) => Activity::Follow,
                (false, true) => Activity::Stand,
                (false, false) => Activity::CloseIn,
            };
            state.settings.keeps_its_minds = !is_akin;
            let attributes = Attributes {
                status: ACTIVITY.with(body.attributes.status, activity as u32),
                throttle: body.attributes.throttle,
                ..Attributes::default()
            };
            let squad = state.squads.join(SquadKey {
                task: Task::Free,
                ..other.key_at(place)
            });
            self.admit(
                guests,
                &Body {
                    position,
                    entry,
                    squad,
                    attributes,
                    ..body
                },
            );
        }
        guests
    }

    /// Places in `other`, and what turns its positions into this world's.
    fn places_near(&self, other: &Self, seconds: f32) -> (Vec<usize>, Vec2) {
        let speeds = self
            .state
            .bodies
            .active
            .attributes
            .iter()
            .flat_map(|block| block.speed);
        let stride = speeds.fold(0.0, f32::max) * seconds;
        let reach =
            (self.finder(None).extent()).grown(2.0 * self.finder(None).largest_radius() + stride);
        let shift = (other.state.frame.origin - self.state.frame.origin).as_vec2();
        let (area, mut places) = (
            Bounds::between(reach.min - shift, reach.max - shift),
            Vec::new(),
        );
        if !reach.is_empty() {
            other.finder(None).visit_near(area, |place| {
                let outline = other.state.bodies.outline(place);
                places.extend(
                    area.grown(outline.radius)
                        .contains(outline.center)
                        .then_some(place),
                );
            });
        }
        places.sort_unstable();
        (places, shift)
    }
}
