//! Colours the triangles of a coarse model from the fine one.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, ModelVertex, Shape};

const SWATCHES: f32 = 3000.0;
/// Steps that spread points evenly over a triangle, however many there are.
const EVEN_STEPS: [f32; 2] = [0.754_877_7, 0.569_840_3];
/// A triangle looks for its colour from this share of its size above it, and so finds the outer layer.
const LOOKOUT: f32 = 0.1;
/// Where in a triangle its colour is looked for. The middle comes first, and wins a tie.
const PROBES: [[f32; 3]; 7] = [
    [0.34, 0.33, 0.33],
    [0.7, 0.15, 0.15],
    [0.15, 0.7, 0.15],
    [0.15, 0.15, 0.7],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
];
/// A share of the model's area. The swatches are too few to judge a smaller triangle by.
const LARGE: f32 = 0.004;

pub struct Painter {
    /// For each vertex.
    islands: Vec<u32>,
    /// Points all over the model, each of which stands for as much of it.
    pub swatches: Vec<ModelVertex>,
    swatch_islands: Vec<u32>,
    /// Twice the model's.
    area: f32,
}

impl Painter {
    pub fn of(geometry: &Geometry) -> Self {
        let corners =
            |triangle: &[u32; 3]| triangle.map(|index| &geometry.vertices[index as usize]);
        let areas = Vec::from_iter(
            geometry
                .triangles
                .iter()
                .map(|own| face_normal(corners(own)).length()),
        );
        let (total, mut owed, mut swatches) = (areas.iter().sum::<f32>(), 0.0, Vec::new());
        let (islands, mut swatch_islands) = (islands(geometry), Vec::new());
        for (triangle, area) in geometry.triangles.iter().zip(areas) {
            owed += area / total * SWATCHES;
            while owed >= 1.0 {
                let [u, v] = EVEN_STEPS.map(|step| (step * swatches.len() as f32).fract());
                let (u, v) = if u + v > 1.0 {
                    (1.0 - u, 1.0 - v)
                } else {
                    (u, v)
                };
                swatches.push(point_in(corners(triangle), Vec3::new(u, v, 1.0 - u - v)));
                swatch_islands.push(islands[triangle[0] as usize]);
                owed -= 1.0;
            }
        }
        Self {
            islands,
            swatches,
            swatch_islands,
            area: total,
        }
    }

    /// Of a shape whose vertices are the model's. A triangle takes one colour if its corners come
    /// from several islands of a texture, as it would show all that lies between them, or if it has
    /// grown from a small island over another.
    pub fn touched_up(&self, shape: &Shape) -> Shape {
        self.paint(shape, |triangle, corners| {
            let [a, b, c] = triangle.map(|index| self.islands[index as usize]);
            let is_large = face_normal(corners).length() > self.area * LARGE;
            let is_astray = || {
                self.swatch_for(corners)
                    .is_some_and(|swatch| self.swatch_islands[swatch] != a)
            };
            a != b || b != c || (is_large && is_astray())
        })
    }

    /// Each triangle takes one colour and one normal.
    pub fn painted(&self, shape: &Shape) -> Shape {
        let mut painted = self.paint(shape, |_, _| true);
        for triangle in &painted.triangles {
            let normal = face_normal(triangle.map(|index| &painted.vertices[index as usize]));
            (triangle.iter()).for_each(|&index| {
                painted.vertices[index as usize].normal = normal.normalize_or(Vec3::Y)
            });
        }
        painted
    }

    fn paint(
        &self,
        shape: &Shape,
        needs_paint: impl Fn([u32; 3], [&ModelVertex; 3]) -> bool,
    ) -> Shape {
        let mut painted = shape.clone();
        for triangle in &mut painted.triangles {
            let corners = triangle.map(|index| &shape.vertices[index as usize]);
            if needs_paint(*triangle, corners) {
                let swatch = self
                    .swatch_for(corners)
                    .map_or(corners[0], |index| &self.swatches[index]);
                let ModelVertex {
                    uvs,
                    color,
                    surface,
                    ..
                } = *swatch;
                *triangle = corners.map(|corner| {
                    painted.vertices.push(ModelVertex {
                        uvs,
                        color,
                        surface,
                        ..*corner
                    });
                    painted.vertices.len() as u32 - 1
                });
            }
        }
        painted
    }

    /// One of the island that most of the triangle lies over.
    fn swatch_for(&self, corners: [&ModelVertex; 3]) -> Option<usize> {
        let area = face_normal(corners).length();
        let nearest = |&shares: &[f32; 3]| {
            let own = point_in(corners, shares.into());
            let lookout = own.position + own.normal * area.sqrt() * LOOKOUT;
            least_by(&self.swatches, |other| {
                other.position.distance_squared(lookout) * (2.0 - other.normal.dot(own.normal))
            })
        };
        let probes = if area > self.area * LARGE {
            &PROBES[..]
        } else {
            &PROBES[..1]
        };
        let found = Vec::from_iter(probes.iter().filter_map(nearest));
        let votes = |&one: &usize| {
            (found.iter())
                .filter(|&&other| self.swatch_islands[other] == self.swatch_islands[one])
                .count()
        };
        found.iter().rev().copied().max_by_key(votes)
    }
}

/// An index. `measure` is never negative.
pub fn least_by(swatches: &[ModelVertex], measure: impl Fn(&ModelVertex) -> f32) -> Option<usize> {
    (0..swatches.len()).min_by_key(|&index| measure(&swatches[index]).to_bits())
}

/// Twice the area long. The engine's front faces are clockwise.
fn face_normal([a, b, c]: [&ModelVertex; 3]) -> Vec3 {
    (c.position - a.position).cross(b.position - a.position)
}

fn point_in(corners @ [a, b, c]: [&ModelVertex; 3], shares: Vec3) -> ModelVertex {
    let Vec3 { x, y, z } = shares;
    ModelVertex {
        position: a.position * x + b.position * y + c.position * z,
        normal: face_normal(corners).normalize_or_zero(),
        uvs: [0, 1].map(|set| a.uvs[set] * x + b.uvs[set] * y + c.uvs[set] * z),
        color: a.color * x + b.color * y + c.color * z,
        ..*corners[shares.max_position()]
    }
}

/// For each vertex, the least of those that it is joined to without crossing a seam of the texture.
fn islands(geometry: &Geometry) -> Vec<u32> {
    fn root(parents: &mut [u32], mut index: u32) -> u32 {
        while parents[index as usize] != index {
            parents[index as usize] = parents[parents[index as usize] as usize];
            index = parents[index as usize];
        }
        index
    }
    let mut twins = FxHashMap::default();
    let twin = |(index, vertex): (u32, &ModelVertex)| {
        let place = (
            vertex.position.to_array().map(f32::to_bits),
            vertex.uvs[0].to_array().map(f32::to_bits),
        );
        *twins.entry((place, vertex.surface)).or_insert(index)
    };
    let mut parents = Vec::from_iter((0..).zip(&geometry.vertices).map(twin));
    for triangle in &geometry.triangles {
        let roots = triangle.map(|index| root(&mut parents, index));
        let least = roots[0].min(roots[1]).min(roots[2]);
        roots
            .into_iter()
            .for_each(|root| parents[root as usize] = least);
    }
    (0..parents.len() as u32)
        .map(|index| root(&mut parents, index))
        .collect()
}
