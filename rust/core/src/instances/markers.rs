//! Writes a ring under each agent that has a marker.

use glam::{Affine3A, Mat3A, Vec2, Vec3};

use crate::crowd::ground::terrain::Terrain;
use crate::crowd::{CrowdId, World};

/// The floats of a ring, which are a transform and custom data, in 2D and in 3D.
pub const MARKER_FLOATS: [usize; 2] = [12, 16];
/// A ring's radius and its height above the ground, in radii of its agent.
const RADIUS: f32 = 1.25;
const LIFT: f32 = 0.06;
/// A ring follows a slope up to this gradient. A steeper one is a ledge beside the agent.
const STEEPEST: f32 = 1.5;

/// Says how rings are drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct MarkerView {
    /// See [`View::interpolation`](super::View::interpolation).
    pub interpolation: f32,
    /// This is applied last. In 2D, X and Z are x and y.
    pub placement: Affine3A,
    /// In 2D, a ring is this share of its width high. It is `None` in 3D.
    pub flat_height: Option<f32>,
}

impl World {
    /// Returns the number of a crowd's agents that show a marker.
    pub fn marker_count(&self, crowd: CrowdId) -> usize {
        self.state.crowds[crowd].shown_markers().count()
    }

    /// Writes a transform for a ring of radius 1, with its colour as custom data. Returns the
    /// corners of a box around the rings.
    pub fn write_markers(&self, crowd: CrowdId, view: MarkerView, buffer: &mut [f32]) -> [Vec3; 2] {
        let (own, origin) = (&self.state.crowds[crowd], self.state.frame.origin);
        let (terrain, mut placement) = (
            Terrain::of(self.ground.as_ref(), own.settings.elevation),
            view.placement,
        );
        placement.translation = placement
            .as_daffine3()
            .transform_point3([origin.x, 0.0, origin.y].into())
            .as_vec3a();
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let outputs =
            buffer.chunks_exact_mut(MARKER_FLOATS[usize::from(view.flat_height.is_none())]);
        for ((&entry, color), out) in own.shown_markers().zip(outputs) {
            let place = self.broadphase.place_of(crowd, entry);
            let (body, altitude) = (self.state.bodies.get(place), self.altitude_at(place));
            let (point, radius) = (
                body.position - body.moved() * (1.0 - view.interpolation),
                body.radius * RADIUS,
            );
            let floor = |offset: Vec2| terrain.height_at(point + offset * body.radius, body.sheet);
            let slope = |axis: Vec2| {
                Some((floor(axis) - floor(-axis)) / (2.0 * body.radius))
                    .filter(|slope| altitude.is_none() && slope.abs() <= STEEPEST)
                    .unwrap_or(0.0)
            };
            let height = altitude.map_or_else(
                || floor(Vec2::ZERO),
                |own| own.height - own.rose * (1.0 - view.interpolation),
            );
            let axes = Mat3A::from_cols_array_2d(&[
                [1.0, slope(Vec2::X), 0.0],
                [0.0, 1.0, 0.0],
                [0.0, slope(Vec2::Y), view.flat_height.unwrap_or(1.0)],
            ]);
            let Mat3A {
                x_axis: x,
                y_axis: y,
                z_axis: z,
            } = placement.matrix3 * axes * radius;
            let at = placement.transform_point3(Vec3::new(
                point.x,
                height + body.radius * LIFT,
                point.y,
            ));
            let reach = Vec3::from(x.abs() + y.abs() + z.abs());
            (low, high) = (low.min(at - reach), high.max(at + reach));
            let (transform, custom) = out.split_at_mut(out.len() - 4);
            match view.flat_height {
                None => transform.copy_from_slice(&[
                    x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z,
                ]),
                Some(_) => transform.copy_from_slice(&[x.x, z.x, 0.0, at.x, x.z, z.z, 0.0, at.z]),
            }
            color.write_to_slice(custom);
        }
        [low, high]
    }
}
