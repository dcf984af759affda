//! Turns a projectile toward the nearest thing that it can hit.

use glam::Vec3;

use super::projectile::{Memory, Projectile, flag};
use super::surroundings::{Surroundings, gap_to};
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::kinds::weapon::ProjectileKind;
use crate::crowd::{AgentId, CrowdId};

/// A projectile that has nothing to chase searches once in this many steps.
const SEARCH_INTERVAL: u32 = 4;
/// Its first search reaches this many radii of the largest agent.
const FIRST_SEARCH: f32 = 4.0;

impl Surroundings<'_> {
    #[inline(never)]
    pub(super) fn home(&self, own: &mut Projectile, memory: &mut Option<Memory>) {
        if let Some(kind) = self.owner.projectile_kind(own.kind) {
            self.turn_to_nearest(own, kind, memory);
            own.steps = own.steps.wrapping_add(1);
        }
    }

    fn turn_to_nearest(
        &self,
        own: &mut Projectile,
        kind: &ProjectileKind,
        memory: &mut Option<Memory>,
    ) {
        let is_placed = own.has(flag::WAS_PLACED);
        // A pickup that has set off follows its target however fast that runs.
        let range = if is_placed && own.velocity != Vec3::ZERO {
            f32::INFINITY
        } else {
            kind.homing_range
        };
        let gap = |body: &Capsule| gap_to(*body, own.position, self.airspace.is_3d);
        let agent = kind
            .hits_agents()
            .then(|| self.chased_agent(own, kind.homing_range, memory));
        let bodies = self
            .targets
            .iter()
            .map(|&(_, body)| body)
            .chain(agent.flatten());
        let Some(body) = bodies
            .filter(|body| gap(body) <= range)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
        else {
            return;
        };
        let height = if self.airspace.is_3d {
            body.bottom + body.height / 2.0
        } else {
            own.position.z
        };
        let wanted = (body.outline.center.extend(height) - own.position).normalize_or(Vec3::X);
        let (direction, speed) = own.velocity.normalize_and_length();
        own.velocity = match is_placed {
            true => wanted * kind.speed,
            false => turned(direction, wanted, kind.turn_speed * self.seconds) * speed,
        };
    }

    /// A projectile keeps to one agent for as long as that is alive and in range.
    fn chased_agent(
        &self,
        own: &Projectile,
        range: f32,
        memory: &mut Option<Memory>,
    ) -> Option<Capsule> {
        let body_of = |agent: (CrowdId, AgentId), memory: Option<&Memory>| {
            let place = self.world_view.place_of(agent)?;
            let body = self
                .new_enemy_at(place, memory)
                .map(|_| self.world_view.agent(place).capsule());
            body.filter(|&body| gap_to(body, own.position, self.airspace.is_3d) <= range)
        };
        let known = memory.as_ref().and_then(|memory| memory.chased);
        if let Some(body) = known.and_then(|known| body_of(known, memory.as_ref())) {
            return Some(body);
        }
        if known.is_none() && !own.steps.is_multiple_of(SEARCH_INTERVAL) {
            return None;
        }
        let found = self.nearest_enemy(own.position, range, memory.as_ref());
        if found != known {
            memory.get_or_insert_default().chased = found;
        }
        body_of(found?, memory.as_ref())
    }

    fn nearest_enemy(
        &self,
        point: Vec3,
        range: f32,
        memory: Option<&Memory>,
    ) -> Option<(CrowdId, AgentId)> {
        let finder = self.world_view.finder();
        let mut reach = (finder.largest_radius() * FIRST_SEARCH)
            .max(range / 64.0)
            .min(range);
        loop {
            let mut best = None::<(f32, _)>;
            finder.visit_near(Bounds::at(point.truncate()).grown(reach), |place| {
                let outline = self.world_view.bodies.outline(place);
                let limit = best.map_or(reach, |(gap, _)| gap);
                if outline.center.distance(point.truncate()) - outline.radius
                    <= limit + outline.radius * 1e-3
                    && let Some(agent) = self.new_enemy_at(place, memory)
                {
                    let body = self.world_view.agent(place).capsule();
                    let gap = gap_to(body, point, self.airspace.is_3d);
                    let ends = [point, body.outline.center.extend(body.eye_height())]
                        .map(|end| self.airspace.raised(end));
                    if gap <= reach
                        && best.is_none_or(|best| (gap, agent) < best)
                        && self.airspace.sight.is_clear(ends[0], ends[1])
                    {
                        best = Some((gap, agent));
                    }
                }
            });
            if best.is_some() || reach >= range {
                return best.map(|(_, agent)| agent);
            }
            reach = (2.0 * reach).min(range);
        }
    }
}

/// Turns one unit vector toward another by at most `angle`.
fn turned(from: Vec3, to: Vec3, angle: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(angle.min(std::f32::consts::PI));
    if from.dot(to) >= cosine {
        return to;
    }
    let aside = to.reject_from_normalized(from).try_normalize();
    (from * cosine + aside.unwrap_or_else(|| from.cross(Vec3::Z).normalize_or(Vec3::X)) * sine)
        .normalize_or(to)
}
