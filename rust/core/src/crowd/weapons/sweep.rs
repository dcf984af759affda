//! Finds what the shape of an area touches as it moves.

use glam::{Vec2, Vec3};

use crate::crowd::geometry::capsule::Capsule;
use crate::crowd::geometry::shape::Shape;
use crate::grid::Segment;

/// A moving shape touches a body that it passes within this share of the body's radius.
const GRAZE: f32 = 0.01;
/// A sweep gives up on a body after this many advances.
const MAX_ADVANCES: usize = 256;

/// The motion of a shape through one step. While it turns about the vertical it moves on an arc, as
/// a blade does that a turning parent carries.
pub struct Sweep {
    start: Shape,
    pub end: Shape,
    angle: f32,
    /// The axes at the end, without that turn.
    tilted: [Vec3; 3],
    /// No point of the box moves farther than this, apart from the straight move of the centre.
    swing: f32,
}

impl Sweep {
    pub fn new(start: Option<Shape>, end: Shape) -> Self {
        let start = Shape {
            half_size: end.half_size,
            radius: end.radius,
            ..start.unwrap_or(end)
        };
        // Most areas do not turn.
        if start.axes == end.axes {
            return Self {
                start,
                end,
                angle: 0.0,
                tilted: end.axes,
                swing: 0.0,
            };
        }
        let pairs = || {
            start
                .axes
                .into_iter()
                .zip(end.axes)
                .map(|(a, b)| (a.truncate(), b.truncate()))
        };
        let turn: Vec2 = pairs()
            .map(|(a, b)| Vec2::new(a.dot(b), a.perp_dot(b)))
            .sum();
        let angle = Some(libm::atan2f(turn.y, turn.x))
            .filter(|angle| angle.abs() > 1e-3)
            .unwrap_or(0.0);
        let tilted = end
            .axes
            .map(|axis| rotation(-angle).rotate(axis.truncate()).extend(axis.z));
        let tilts = Vec3::from([0, 1, 2].map(|index| tilted[index].distance(start.axes[index])));
        let lever = end.half_size.length() + start.center.distance(end.center);
        Self {
            start,
            end,
            angle,
            tilted,
            swing: angle.abs() * lever + 3.0 * tilts.dot(end.half_size),
        }
    }

    pub fn motion(&self) -> Vec3 {
        self.end.center - self.start.center
    }

    /// Returns the path of the centre as seen from above, and how far from it the shape can be.
    pub fn path(&self) -> (Segment, f32) {
        let [start, end] = [self.start, self.end].map(|shape| shape.center.truncate());
        let bulge = start.distance(end) * self.angle.abs() / 6.0;
        (
            Segment::new(start, end),
            self.end.half_size.length() + self.end.radius + bulge,
        )
    }

    #[inline]
    fn at(&self, time: f32) -> Shape {
        if self.swing == 0.0 && self.angle == 0.0 {
            return Shape {
                center: self.start.center + self.motion() * time,
                ..self.end
            };
        }
        let (turn, mut motion) = (rotation(self.angle * time), self.motion() * time);
        if self.angle != 0.0 {
            let stretch = libm::sinf(self.angle * time / 2.0) / libm::sinf(self.angle / 2.0);
            motion = (rotation(self.angle * (time - 1.0) / 2.0).rotate(self.motion().truncate())
                * stretch)
                .extend(motion.z);
        }
        let axis = |index: usize| {
            let axis = self.start.axes[index]
                .lerp(self.tilted[index], time)
                .normalize_or(self.tilted[index]);
            turn.rotate(axis.truncate()).extend(axis.z)
        };
        Shape {
            center: self.start.center + motion,
            axes: [0, 1, 2].map(axis),
            ..self.end
        }
    }

    /// Returns whether the shape touches `body` at any time. It advances by as much as the gap allows.
    #[inline]
    pub fn touches(&self, body: Capsule) -> bool {
        let reach = body.outline.radius + self.end.radius;
        let (mut time, mut offset) = (1.0_f32, self.end.offset_to_axis(body));
        for advance in 0..MAX_ADVANCES {
            let (direction, distance) = offset.normalize_and_length();
            let gap = distance - reach;
            if gap <= GRAZE * body.outline.radius * f32::from(advance > 0) {
                return true;
            }
            let closing = self.swing - self.motion().dot(direction);
            if gap >= closing * time {
                return false;
            }
            time -= gap / closing;
            offset = self.at(time).offset_to_axis(body);
        }
        false
    }
}

fn rotation(angle: f32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(angle);
    Vec2::new(cosine, sine)
}
