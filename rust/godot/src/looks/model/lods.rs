//! Builds the coarser levels of detail (LODs) of a model, down to a few dozen triangles.

use glam::Vec3;
use optimesh::simplifier::{
    AttributesMut, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SimplifyTarget, VertexDataMut,
    simplify_with_update,
};
use rustc_hash::FxHashMap;

use super::boxes::{TRIANGLES_PER_BOX, boxes};
use super::geometry::{ModelVertex, Shape};
use super::recolor::Recolorer;

/// The maximum number of triangles in each LOD after the first.
const BUDGETS: [usize; 4] = [1800, 520, 168, 60];
/// The last LOD is always made of boxes. So is the one before it, if simplifying the mesh cannot
/// meet that budget within the tolerance.
const LAST: usize = BUDGETS[3];
const NEXT_TO_LAST: usize = BUDGETS[2];
/// An LOD is worth a draw call only if it has at most this fraction of the triangles of the
/// previous one.
const MAX_TRIANGLE_RATIO: f32 = 0.6;
/// An LOD is used while the square of the model's size in pixels is at most this many times its
/// triangle budget.
const PIXELS_PER_TRIANGLE: f32 = 4.0;
/// The error that an LOD may have at the largest size at which it is shown, in pixels.
const TOLERANCE: f32 = 1.5;
/// At most about this many parts are simplified as one where they share a vertex.
const MAX_JOINED_PARTS: u32 = 4;
/// The weights of errors in the normal and the UV, relative to an error in position.
const WEIGHTS: [f32; 5] = [0.05, 0.05, 0.05, 0.3, 0.3];

/// Returns each LOD after the first, with the size of the model in pixels below which it is used.
pub fn coarser_lods(model: &Shape) -> Vec<(Shape, f32)> {
    let mut shape = model.clone();
    part_stacked_vertices(&mut shape);
    let (recolorer, mut lods) = (Recolorer::of(model), Vec::<(Shape, f32)>::new());
    for budget in BUDGETS {
        let finer = lods.last().map_or(model, |(lod, _)| lod);
        let most = finer.triangles.len() as f32 * MAX_TRIANGLE_RATIO;
        let pixels = (budget as f32 * PIXELS_PER_TRIANGLE).sqrt();
        if budget as f32 > most {
            continue;
        }
        if budget != LAST {
            simplify(&mut shape, budget, TOLERANCE / pixels);
        }
        let fits = (1..=budget).contains(&shape.triangles.len());
        let lod = match budget == LAST || (budget == NEXT_TO_LAST && !fits) {
            true => {
                recolorer.with_flat_colors(&boxes(&recolorer.samples, budget / TRIANGLES_PER_BOX))
            }
            false => recolorer.with_repaired_colors(&shape),
        };
        if (1.0..=most).contains(&(lod.triangles.len() as f32)) {
            lods.push((lod, pixels));
        }
    }
    lods
}

/// Moves vertices apart by an invisible amount where many parts share one position. The simplifier
/// would join them all, which takes a time that grows with the cube of their number.
fn part_stacked_vertices(shape: &mut Shape) {
    let (mut counts, mut ranks) = (FxHashMap::default(), FxHashMap::default());
    for vertex in &mut shape.vertices {
        let position = vertex.position.to_array().map(f32::to_bits);
        let rank = *(ranks.entry((position, vertex.weights[0].0))).or_insert_with(|| {
            *counts
                .entry(position)
                .and_modify(|count| *count += 1)
                .or_insert(0_u32)
        });
        vertex.position.x = f32::from_bits(position[0] + rank.saturating_sub(MAX_JOINED_PARTS));
    }
}

/// Reduces `shape` to as near `budget` triangles as `tolerance` allows. The tolerance is a fraction
/// of the shape's size. Vertices keep their indices.
fn simplify(shape: &mut Shape, budget: usize, tolerance: f32) {
    let count = shape.vertices.len();
    let mut positions = Vec::from_iter(shape.vertices.iter().map(|own| own.position.to_array()));
    let attributes = |vertex: &ModelVertex| {
        let (normal, uv) = (vertex.normal, vertex.uvs[0]);
        [normal.x, normal.y, normal.z, uv.x, uv.y]
    };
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
