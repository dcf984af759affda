//! Coarser copies of a model, down to a few dozen triangles.

use glam::Vec3;
use optimesh::simplifier::{
    AttributesMut, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SimplifyTarget, VertexDataMut,
    simplify_with_update,
};
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, ModelVertex};

/// The most triangles of each band after the first.
const BUDGETS: [usize; 4] = [1800, 480, 130, 36];
/// A band has at most this share of the triangles of the one before, or it is not worth a draw call.
const WORTHWHILE: f32 = 0.6;
/// A band is used while the square of the model's size on screen has at most this many pixels for
/// each of its triangles.
const PIXELS_PER_TRIANGLE: f32 = 4.0;
/// How much a wrong normal and a wrong UV count beside a wrong position.
const WEIGHTS: [f32; 5] = [0.2, 0.2, 0.2, 0.5, 0.5];
/// The triangles that a coarse one may take its colour from.
const SWATCHES: usize = 2000;

#[derive(Clone, Default)]
pub struct Shape {
    pub vertices: Vec<ModelVertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// Each band after the first, with the most pixels that the model's size may cover for it.
pub fn coarser_bands(geometry: &Geometry) -> Vec<(Shape, f32)> {
    let mut shape = Shape {
        vertices: geometry.vertices.clone(),
        triangles: geometry.triangles.clone(),
    };
    let (painter, mut bands) = (Painter::of(geometry), Vec::new());
    for budget in BUDGETS {
        let most = shape.triangles.len() as f32 * WORTHWHILE;
        if budget as f32 <= most
            && let Some(coarser) =
                simplified(&shape, budget).filter(|own| own.triangles.len() as f32 <= most)
        {
            shape = coarser;
            bands.push((
                painter.repainted(&shape),
                (budget as f32 * PIXELS_PER_TRIANGLE).sqrt(),
            ));
        }
    }
    bands
}

/// Its vertices keep their indices.
fn simplified(shape: &Shape, budget: usize) -> Option<Shape> {
    let attempt = |options| {
        let (mut shape, count) = (shape.clone(), shape.vertices.len());
        let mut positions = Vec::from_iter(
            shape
                .vertices
                .iter()
                .map(|vertex| vertex.position.to_array()),
        );
        let attributes =
            |&ModelVertex {
                 normal,
                 uvs: [uv, _],
                 ..
             }: &ModelVertex| [normal.x, normal.y, normal.z, uv.x, uv.y];
        let mut attributes = Vec::from_iter(shape.vertices.iter().map(attributes));
        let (kept, _) = simplify_with_update(
            shape.triangles.as_flattened_mut(),
            &mut VertexDataMut {
                positions: positions.as_flattened_mut(),
                count,
                stride: size_of::<Vec3>(),
            },
            &mut AttributesMut {
                data: attributes.as_flattened_mut(),
                stride: size_of_val(&WEIGHTS),
                weights: &WEIGHTS,
                count: WEIGHTS.len(),
            },
            None,
            &SimplifyTarget {
                target_index_count: budget * 3,
                target_error: f32::MAX,
                options,
            },
        );
        shape.triangles.truncate(kept / 3);
        (shape.vertices.iter_mut().zip(positions))
            .for_each(|(vertex, position)| vertex.position = position.into());
        shape
    };
    // Pruning drops small loose parts, and with them all of a model that has no others.
    let attempts = [SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE, SIMPLIFY_PERMISSIVE]
        .into_iter()
        .map(attempt);
    attempts
        .into_iter()
        .find(|shape| shape.triangles.len() >= budget / 2)
}

/// A triangle whose corners come from several islands of a texture would show all that lies between
/// them. It takes one colour from where it is instead.
struct Painter {
    /// For each vertex.
    islands: Vec<u32>,
    /// Middles of the model's triangles, spread by area.
    swatches: Vec<ModelVertex>,
}

impl Painter {
    fn of(geometry: &Geometry) -> Self {
        let corners =
            |triangle: &[u32; 3]| triangle.map(|index| &geometry.vertices[index as usize]);
        let areas = Vec::from_iter(
            geometry
                .triangles
                .iter()
                .map(|own| face_normal(corners(own)).length()),
        );
        let (step, mut owed, mut swatches) =
            (areas.iter().sum::<f32>() / SWATCHES as f32, 0.0, Vec::new());
        for (triangle, area) in geometry.triangles.iter().zip(areas) {
            owed += area;
            if owed >= step {
                owed = 0.0;
                swatches.push(middle(corners(triangle)));
            }
        }
        Self {
            islands: islands(geometry),
            swatches,
        }
    }

    fn repainted(&self, shape: &Shape) -> Shape {
        let mut painted = shape.clone();
        for triangle in &mut painted.triangles {
            let [a, b, c] = triangle.map(|index| self.islands[index as usize]);
            if a == b && b == c {
                continue;
            }
            let corners = triangle.map(|index| &shape.vertices[index as usize]);
            let own = middle(corners);
            let misfit = |other: &&ModelVertex| {
                other.position.distance_squared(own.position) * (2.0 - other.normal.dot(own.normal))
            };
            let swatch = (self.swatches.iter())
                .min_by(|a, b| misfit(a).total_cmp(&misfit(b)))
                .unwrap_or(&own);
            *triangle = corners.map(|corner| {
                let ModelVertex {
                    uvs,
                    color,
                    surface,
                    ..
                } = *swatch;
                painted.vertices.push(ModelVertex {
                    uvs,
                    color,
                    surface,
                    ..*corner
                });
                painted.vertices.len() as u32 - 1
            });
        }
        painted
    }
}

/// Twice the area long. The engine's front faces are clockwise.
fn face_normal([a, b, c]: [&ModelVertex; 3]) -> Vec3 {
    (c.position - a.position).cross(b.position - a.position)
}

fn middle(corners @ [a, b, c]: [&ModelVertex; 3]) -> ModelVertex {
    ModelVertex {
        position: (a.position + b.position + c.position) / 3.0,
        normal: face_normal(corners).normalize_or_zero(),
        uvs: [0, 1].map(|set| (a.uvs[set] + b.uvs[set] + c.uvs[set]) / 3.0),
        color: (a.color + b.color + c.color) / 3.0,
        ..*a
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
