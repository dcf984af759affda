//! Coarser copies of a model, down to a few dozen triangles.

use glam::Vec3;
use optimesh::simplifier::{
    AttributesMut, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SimplifyTarget, VertexDataMut,
    simplify_with_update,
};

use super::blocks::{TRIANGLES_PER_BLOCK, blocks};
use super::geometry::{Geometry, ModelVertex, Shape};
use super::paint::Painter;

/// The most triangles of each band after the first.
const BUDGETS: [usize; 4] = [1800, 520, 168, 60];
/// The last band is always boxes. They stand in for the one before if that would be too far off.
const LAST: usize = BUDGETS[3];
const NEXT_TO_LAST: usize = BUDGETS[2];
/// A band has at most this share of the triangles of the one before, or it is not worth a draw call.
const WORTHWHILE: f32 = 0.6;
/// A band is used while the square of the model's size on screen has at most this many pixels for
/// each of its triangles.
const PIXELS_PER_TRIANGLE: f32 = 4.0;
/// How far off a band may be where it is largest, in pixels.
const TOLERANCE: f32 = 1.5;
/// How much a wrong normal and a wrong UV count beside a wrong position.
const WEIGHTS: [f32; 5] = [0.05, 0.05, 0.05, 0.3, 0.3];

/// Each band after the first, with the most pixels that the model's size may cover for it.
pub fn coarser_bands(geometry: &Geometry) -> Vec<(Shape, f32)> {
    let mut shape = Shape {
        vertices: geometry.vertices.clone(),
        triangles: geometry.triangles.clone(),
    };
    let (painter, mut bands) = (Painter::of(geometry), Vec::<(Shape, f32)>::new());
    for budget in BUDGETS {
        let finer = bands
            .last()
            .map_or(&geometry.triangles, |(band, _)| &band.triangles);
        let (most, pixels) = (
            finer.len() as f32 * WORTHWHILE,
            (budget as f32 * PIXELS_PER_TRIANGLE).sqrt(),
        );
        if budget as f32 > most {
            continue;
        }
        if budget != LAST {
            simplify(&mut shape, budget, TOLERANCE / pixels);
        }
        let fits = (1..=budget).contains(&shape.triangles.len());
        let band = match budget == LAST || (budget == NEXT_TO_LAST && !fits) {
            true => painter.painted(&blocks(&painter.swatches, budget / TRIANGLES_PER_BLOCK)),
            false => painter.touched_up(&shape),
        };
        bands.extend(
            (1.0..=most)
                .contains(&(band.triangles.len() as f32))
                .then_some((band, pixels)),
        );
    }
    bands
}

/// As near to `budget` as `tolerance` allows, which is a share of its size. Vertices keep their indices.
fn simplify(shape: &mut Shape, budget: usize, tolerance: f32) {
    let count = shape.vertices.len();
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
    let target_index_count = budget.min(shape.triangles.len()) * 3;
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
            target_index_count,
            target_error: tolerance,
            options: SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE,
        },
    );
    shape.triangles.truncate(kept / 3);
    (shape.vertices.iter_mut().zip(positions))
        .for_each(|(vertex, position)| vertex.position = position.into());
}
