//! Finding agents by circle, distance and ray.

use glam::Vec2;

use super::bounds::Bounds;
use super::error::{CrowdError, check_number, check_point};
use super::motion::LONGEST_PASS;
use super::{AgentId, Circle, Crowd};

/// How far the two passes move an agent from the bin that it was sorted into, in radii.
const DRIFT: f32 = 2.0 * LONGEST_PASS;
/// A ray is followed in pieces of this many of the largest radii, so that it can stop early.
const RAY_PIECE: f32 = 12.0;

/// Where a ray enters an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The agent.
    pub id: AgentId,
    /// The point on its outline, or the start of a ray that starts inside it.
    pub position: Vec2,
    /// From the start of the ray.
    pub distance: f32,
}

impl Crowd {
    /// The agents whose body touches `circle`.
    pub fn query_radius(&self, circle: Circle) -> Result<Vec<AgentId>, CrowdError> {
        let places = self.places_touching(circle)?;
        Ok(places.into_iter().map(|place| self.id_at(place)).collect())
    }

    /// The agent whose centre is nearest to `point`, within `max_distance`, which may be infinite.
    pub fn nearest(&self, point: Vec2, max_distance: f32) -> Result<Option<AgentId>, CrowdError> {
        check_point("position", point)?;
        check_number("max_distance", max_distance, 0.0..=f32::INFINITY)?;
        if self.count() == 0 {
            return Ok(None);
        }
        let extent = self.extent();
        let mut reach = point.distance(point.clamp(extent.min, extent.max)) + self.largest_radius();
        loop {
            reach = reach.min(max_distance);
            let mut best = (reach, None);
            self.visit_near(Bounds::at(point).grown(reach), |place| {
                let distance = self.agents.positions.get(place).distance(point);
                if distance <= best.0 {
                    best = (distance, Some(place));
                }
            });
            if best.1.is_some() || reach == max_distance {
                return Ok(best.1.map(|place| self.id_at(place)));
            }
            reach *= 2.0;
        }
    }

    /// The first `max_hits` agents on the line from `from` to `to`, nearest first, up to the first
    /// wall.
    pub fn raycast(&self, from: Vec2, to: Vec2, max_hits: usize) -> Result<Vec<Hit>, CrowdError> {
        check_point("from", from)?;
        check_point("to", to)?;
        let mut hits = Vec::new();
        let open_share = self
            .terrain()
            .and_then(|terrain| terrain.wall_between(from, to));
        if self.count() == 0 || open_share == Some(0.0) {
            return Ok(hits);
        }
        let (direction, length) = (to - from).normalize_and_length();
        let length = length * open_share.unwrap_or(1.0);
        let largest = self.largest_radius();
        let (start, end) = self.extent().grown(largest).clip(from, direction, length);
        // Looking at everyone once is cheaper than more pieces than that.
        let pieces = ((end - start) / (largest * RAY_PIECE)).ceil();
        let pieces = if pieces > self.count() as f32 {
            1
        } else {
            (pieces as usize).max(1)
        };
        let border = |piece: usize| start + (end - start) * piece as f32 / pieces as f32;
        for piece in (0..pieces).take_while(|_| start <= end) {
            let (near, far) = (border(piece), border(piece + 1));
            let area =
                Bounds::at(from + direction * near).union(Bounds::at(from + direction * far));
            self.visit_near(area, |place| {
                let body = Circle::new(self.agents.positions.get(place), self.agents.radius(place));
                let is_in_piece = |&distance: &f32| {
                    (piece == 0 || distance >= near)
                        && if piece + 1 == pieces {
                            distance <= length
                        } else {
                            distance < far
                        }
                };
                if let Some(distance) = entry_distance(from, direction, body).filter(is_in_piece) {
                    let position = from + direction * distance;
                    hits.push(Hit {
                        id: self.id_at(place),
                        position,
                        distance,
                    });
                }
            });
            if hits.len() >= max_hits {
                break;
            }
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id)));
        hits.truncate(max_hits);
        Ok(hits)
    }

    pub(super) fn places_touching(&self, circle: Circle) -> Result<Vec<usize>, CrowdError> {
        circle.check()?;
        let mut places = Vec::new();
        self.visit_touching(circle, |place| places.push(place));
        Ok(places)
    }

    pub(super) fn visit_touching(&self, circle: Circle, mut visit: impl FnMut(usize)) {
        self.visit_near(Bounds::at(circle.center).grown(circle.radius), |place| {
            let reach = circle.radius + self.agents.radius(place);
            if self
                .agents
                .positions
                .get(place)
                .distance_squared(circle.center)
                <= reach * reach
            {
                visit(place);
            }
        });
    }

    /// Calls `visit` once with the place of every agent whose body touches `area`, among others.
    pub(super) fn visit_near(&self, area: Bounds, mut visit: impl FnMut(usize)) {
        let mut visit_living = |place| {
            if self.agents.radius(place) > 0.0 {
                visit(place);
            }
        };
        for table in &self.bins.tables {
            let area = area.grown(self.drift(table.class.largest) + table.class.largest);
            self.bins
                .visit_area(table, area, |run| run.for_each(&mut visit_living));
        }
        self.newcomers.visit(area, visit_living);
    }

    /// Round the centres of all agents.
    pub(super) fn extent(&self) -> Bounds {
        let sorted = self
            .bins
            .tables
            .first()
            .map(|table| self.bins.bounds.grown(self.drift(table.class.largest)));
        sorted
            .unwrap_or(Bounds::EMPTY)
            .union(self.newcomers.bounds())
    }

    pub(super) fn largest_radius(&self) -> f32 {
        self.sizes
            .classes()
            .next()
            .map_or(0.0, |class| class.largest)
    }

    /// A wall may also push an agent out by its radius, once.
    fn drift(&self, radius: f32) -> f32 {
        radius * (DRIFT + if self.ground.is_some() { 1.0 } else { 0.0 })
    }
}

/// How far along the ray it enters `body`.
fn entry_distance(from: Vec2, direction: Vec2, body: Circle) -> Option<f32> {
    let offset = body.center - from;
    if offset.length_squared() <= body.radius * body.radius {
        return Some(0.0);
    }
    let (along, aside) = (offset.dot(direction), offset.perp_dot(direction));
    let half_chord_squared = body.radius * body.radius - aside * aside;
    (along > 0.0 && half_chord_squared >= 0.0).then(|| (along - half_chord_squared.sqrt()).max(0.0))
}
