//! A model as a few boxes, whose corners follow the bones of the surface nearest to them.
//!
//! Collapsing edges that far leaves the scraps of a model with many loose parts and loses its body.
//! Boxes keep the bulk, however the model is put together.

use glam::{BVec3, Vec3};

use super::geometry::{ModelVertex, Shape};
use super::paint::least_by;

pub const TRIANGLES_PER_BLOCK: usize = 12;
/// Corners, clockwise from outside. Bits 0, 1 and 2 of a corner are its side in x, y and z.
const FACES: [[u32; 4]; 6] = [
    [0, 2, 6, 4],
    [1, 5, 7, 3],
    [2, 3, 7, 6],
    [0, 4, 5, 1],
    [0, 1, 3, 2],
    [4, 6, 7, 5],
];
/// The places along each axis at which a cut is tried.
const CUTS: u16 = 12;
/// How far a corner is drawn in to the surface. A ball then covers about as many pixels as it did.
const SNUGNESS: f32 = 0.4;
/// A box counts as this share of the model's size thicker, so that a flat one has a volume.
const PADDING: f32 = 0.01;

struct Lump {
    swatches: Vec<ModelVertex>,
    /// The volume that its best cut saves, and the axis and the place of that.
    cut: Option<(f32, usize, f32)>,
}

/// At most `count`, round `swatches`.
pub fn blocks(swatches: &[ModelVertex], count: usize) -> Shape {
    let (low, high) = bounds(swatches.iter());
    let padding = (high - low).max_element() * PADDING;
    let mut lumps = vec![Lump::of(swatches.to_vec(), padding)];
    while lumps.len() < count {
        let cuts = (lumps.iter().enumerate()).filter_map(|(index, lump)| Some((lump.cut?, index)));
        let Some(((_, axis, place), index)) = cuts.max_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
            break;
        };
        let (below, above) = (lumps.swap_remove(index).swatches.into_iter())
            .partition(|swatch| swatch.position[axis] < place);
        lumps.extend([below, above].map(|half| Lump::of(half, padding)));
    }
    let mut shape = Shape::default();
    lumps.iter().for_each(|lump| lump.add_to(&mut shape));
    shape
}

impl Lump {
    fn of(swatches: Vec<ModelVertex>, padding: f32) -> Self {
        let volume = |(low, high): (Vec3, Vec3)| (high - low + padding).element_product();
        let whole @ (low, high) = bounds(swatches.iter());
        let cut = |(axis, step): (usize, u16)| {
            let place = low[axis] + (high[axis] - low[axis]) * f32::from(step) / f32::from(CUTS);
            let half = |is_below| {
                bounds(
                    (swatches.iter()).filter(|swatch| (swatch.position[axis] < place) == is_below),
                )
            };
            (low[axis] < place).then(|| {
                (
                    volume(whole) - volume(half(true)) - volume(half(false)),
                    axis,
                    place,
                )
            })
        };
        let cuts = (0..3).flat_map(|axis| (1..CUTS).map(move |step| (axis, step)));
        let cut = cuts
            .filter_map(cut)
            .filter(|cut| cut.0 > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        Self { swatches, cut }
    }

    fn add_to(&self, shape: &mut Shape) {
        let ((low, high), first) = (bounds(self.swatches.iter()), shape.vertices.len() as u32);
        for corner in 0..8 {
            let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let place = Vec3::select(is_high, high, low);
            let Some(nearest) = least_by(&self.swatches, |swatch| {
                swatch.position.distance_squared(place)
            }) else {
                return;
            };
            let nearest = self.swatches[nearest];
            shape.vertices.push(ModelVertex {
                position: place.lerp(nearest.position, SNUGNESS),
                ..nearest
            });
        }
        let triangles = FACES
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        (shape.triangles).extend(triangles.map(|triangle| triangle.map(|corner| first + corner)));
    }
}

fn bounds<'a>(swatches: impl Iterator<Item = &'a ModelVertex>) -> (Vec3, Vec3) {
    swatches.fold((Vec3::MAX, Vec3::MIN), |(low, high), swatch| {
        (low.min(swatch.position), high.max(swatch.position))
    })
}
