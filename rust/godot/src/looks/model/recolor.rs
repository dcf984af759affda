//! Colours the triangles of a coarse LOD by sampling the full model.
//!
//! An island is a connected part of the model that no seam of its texture divides.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::geometry::{ModelVertex, Shape};

/// The number of points that are sampled on the model's surface.
const SAMPLE_COUNT: f32 = 3000.0;
/// The steps of a low-discrepancy sequence, which spreads any number of points evenly over a
/// triangle.
const EVEN_STEPS: [f32; 2] = [0.754_877_7, 0.569_840_3];
/// The search for a triangle's colour starts this fraction of its size above it, so that it finds
/// the model's outer layer.
const SEARCH_OFFSET: f32 = 0.1;
/// The barycentric coordinates at which a triangle's colour is looked up. The centre comes first,
/// and wins a tie.
const PROBES: [[f32; 3]; 7] = [
    [0.34, 0.33, 0.33],
    [0.7, 0.15, 0.15],
    [0.15, 0.7, 0.15],
    [0.15, 0.15, 0.7],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
];
/// A triangle is large if it covers more than this fraction of the model's area. There are too few
/// samples to judge a smaller one.
const LARGE: f32 = 0.004;

pub struct Recolorer {
    /// The island of each vertex.
    islands: Vec<u32>,
    /// Points on the model's surface, each of which represents an equal area.
    pub samples: Vec<ModelVertex>,
    sample_islands: Vec<u32>,
    /// Twice the surface area of the model.
    area: f32,
}

impl Recolorer {
    pub fn of(model: &Shape) -> Self {
        let area = |&triangle| face_normal(model.corners(triangle)).length();
        let areas = Vec::from_iter(model.triangles.iter().map(area));
        let (total, mut pending, mut samples) = (areas.iter().sum::<f32>(), 0.0, Vec::new());
        let (islands, mut sample_islands) = (islands(model), Vec::new());
        for (&triangle, area) in model.triangles.iter().zip(areas) {
            pending += area / total * SAMPLE_COUNT;
            while pending >= 1.0 {
                let [mut u, mut v] = EVEN_STEPS.map(|step| (step * samples.len() as f32).fract());
                if u + v > 1.0 {
                    (u, v) = (1.0 - u, 1.0 - v);
                }
                let shares = Vec3::new(u, v, 1.0 - u - v);
                samples.push(point_in(model.corners(triangle), shares));
                sample_islands.push(islands[triangle[0] as usize]);
                pending -= 1.0;
            }
        }
        Self {
            islands,
            samples,
            sample_islands,
            area: total,
        }
    }

    /// Repairs the colours of a simplified shape, whose vertices must have the model's indices. A
    /// triangle gets one flat colour if its corners belong to different islands, because it would
    /// otherwise show all of the texture between them. So does a large triangle that has grown from
    /// a small island to cover another.
    pub fn with_repaired_colors(&self, shape: &Shape) -> Shape {
        self.recolor(shape, |triangle, corners| {
            let [a, b, c] = triangle.map(|index| self.islands[index as usize]);
            let is_large = face_normal(corners).length() > self.area * LARGE;
            let covers_other_island = || {
                self.sample_for(corners)
                    .is_some_and(|sample| self.sample_islands[sample] != a)
            };
            a != b || b != c || (is_large && covers_other_island())
        })
    }

    /// Gives each triangle one flat colour and one normal.
    pub fn with_flat_colors(&self, shape: &Shape) -> Shape {
        let mut recolored = self.recolor(shape, |_, _| true);
        for &triangle in &recolored.triangles {
            let normal = face_normal(recolored.corners(triangle)).normalize_or(Vec3::Y);
            for index in triangle {
                recolored.vertices[index as usize].normal = normal;
            }
        }
        recolored
    }

    fn recolor(
        &self,
        shape: &Shape,
        needs_color: impl Fn([u32; 3], [&ModelVertex; 3]) -> bool,
    ) -> Shape {
        let mut recolored = shape.clone();
        for triangle in &mut recolored.triangles {
            let corners = shape.corners(*triangle);
            if needs_color(*triangle, corners) {
                let sample = self.sample_for(corners);
                let sample = sample.map_or(corners[0], |index| &self.samples[index]);
                *triangle = corners.map(|corner| {
                    recolored.vertices.push(ModelVertex {
                        uvs: sample.uvs,
                        color: sample.color,
                        surface: sample.surface,
                        ..*corner
                    });
                    recolored.vertices.len() as u32 - 1
                });
            }
        }
        recolored
    }

    /// Returns a sample from the island that most of the triangle lies over.
    fn sample_for(&self, corners: [&ModelVertex; 3]) -> Option<usize> {
        let area = face_normal(corners).length();
        let nearest = |&shares: &[f32; 3]| {
            let own = point_in(corners, shares.into());
            let start = own.position + own.normal * area.sqrt() * SEARCH_OFFSET;
            least_by(&self.samples, |other| {
                other.position.distance_squared(start) * (2.0 - other.normal.dot(own.normal))
            })
        };
        let is_large = area > self.area * LARGE;
        let probes = if is_large { &PROBES[..] } else { &PROBES[..1] };
        let found = Vec::from_iter(probes.iter().filter_map(nearest));
        let island = |&sample: &usize| self.sample_islands[sample];
        let votes =
            |one: &usize| (found.iter().filter(|other| island(other) == island(one))).count();
        found.iter().rev().copied().max_by_key(votes)
    }
}

/// Returns the index of the sample with the smallest `measure`, which must never be negative.
pub fn least_by(samples: &[ModelVertex], measure: impl Fn(&ModelVertex) -> f32) -> Option<usize> {
    (0..samples.len()).min_by_key(|&index| measure(&samples[index]).to_bits())
}

/// Returns a normal whose length is twice the triangle's area. The engine's front faces are
/// clockwise.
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

/// Returns the island of each vertex, as the lowest index of a vertex in that island.
fn islands(model: &Shape) -> Vec<u32> {
    fn root(parents: &mut [u32], mut index: u32) -> u32 {
        while parents[index as usize] != index {
            parents[index as usize] = parents[parents[index as usize] as usize];
            index = parents[index as usize];
        }
        index
    }
    let mut twins = FxHashMap::default();
    let twin = |(index, vertex): (u32, &ModelVertex)| {
        let position = vertex.position.to_array().map(f32::to_bits);
        let uv = vertex.uvs[0].to_array().map(f32::to_bits);
        *twins.entry((position, uv, vertex.surface)).or_insert(index)
    };
    let mut parents = Vec::from_iter((0..).zip(&model.vertices).map(twin));
    for triangle in &model.triangles {
        let roots = triangle.map(|index| root(&mut parents, index));
        let least = roots[0].min(roots[1]).min(roots[2]);
        for root in roots {
            parents[root as usize] = least;
        }
    }
    (0..parents.len() as u32)
        .map(|index| root(&mut parents, index))
        .collect()
}
