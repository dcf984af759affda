//! Approximates a model with a few boxes. Each corner follows the bones of the nearest point on the
//! model's surface.
//!
//! Collapsing edges down to so few triangles destroys a model that has many loose parts. Boxes keep
//! its overall shape, however it is put together.

use glam::{BVec3, Vec3};

use super::geometry::{ModelVertex, Shape, bounds};
use super::recolor::least_by;

pub const TRIANGLES_PER_BOX: usize = 12;
/// The corners of each face, clockwise as seen from outside. Bits 0, 1 and 2 of a corner say which
/// side of the box it is on in x, y and z.
const FACES: [[u32; 4]; 6] = [
    [0, 2, 6, 4],
    [1, 5, 7, 3],
    [2, 3, 7, 6],
    [0, 4, 5, 1],
    [0, 1, 3, 2],
    [4, 6, 7, 5],
];
/// Each axis of a box is divided into this many steps, and a cut is tried between each two.
const CUTS: u16 = 12;
/// Each corner moves this fraction of the way to the model's surface. A box around a sphere then
/// covers about as many pixels as the sphere.
const CORNER_PULL: f32 = 0.4;
/// When volumes are compared, each side of a box is lengthened by this fraction of the model's
/// size, so that a flat box has a volume too.
const PADDING: f32 = 0.01;

/// The surface samples that one box encloses.
struct SampleGroup {
    samples: Vec<ModelVertex>,
    /// The best cut, as the volume that it saves, its axis and its position on that axis.
    cut: Option<(f32, usize, f32)>,
}

/// Returns at most `count` boxes that enclose `samples`.
pub fn boxes(samples: &[ModelVertex], count: usize) -> Shape {
    let (low, high) = bounds(samples.iter());
    let padding = (high - low).max_element() * PADDING;
    let mut groups = vec![SampleGroup::of(samples.to_vec(), padding)];
    while groups.len() < count {
        let cuts =
            (groups.iter().enumerate()).filter_map(|(index, group)| Some((group.cut?, index)));
        let Some(((_, axis, place), index)) = cuts.max_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
            break;
        };
        let (below, above) = (groups.swap_remove(index).samples.into_iter())
            .partition(|sample| sample.position[axis] < place);
        groups.extend([below, above].map(|half| SampleGroup::of(half, padding)));
    }
    let mut shape = Shape::default();
    groups.iter().for_each(|group| group.add_to(&mut shape));
    shape
}

impl SampleGroup {
    fn of(samples: Vec<ModelVertex>, padding: f32) -> Self {
        let volume = |(low, high): (Vec3, Vec3)| (high - low + padding).element_product();
        let whole @ (low, high) = bounds(samples.iter());
        let cut = |(axis, step): (usize, u16)| {
            let place = low[axis] + (high[axis] - low[axis]) * f32::from(step) / f32::from(CUTS);
            let half = |is_below| {
                let is_inside = |own: &&ModelVertex| (own.position[axis] < place) == is_below;
                volume(bounds(samples.iter().filter(is_inside)))
            };
            (low[axis] < place).then(|| (volume(whole) - half(true) - half(false), axis, place))
        };
        let cuts = (0..3).flat_map(|axis| (1..CUTS).map(move |step| (axis, step)));
        let cuts = cuts.filter_map(cut).filter(|cut| cut.0 > 0.0);
        let cut = cuts.max_by(|a, b| a.0.total_cmp(&b.0));
        Self { samples, cut }
    }

    fn add_to(&self, shape: &mut Shape) {
        let ((low, high), first) = (bounds(self.samples.iter()), shape.vertices.len() as u32);
        for corner in 0..8 {
            let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let place = Vec3::select(is_high, high, low);
            let distance = |sample: &ModelVertex| sample.position.distance_squared(place);
            let Some(nearest) = least_by(&self.samples, distance) else {
                return;
            };
            let nearest = self.samples[nearest];
            shape.vertices.push(ModelVertex {
                position: place.lerp(nearest.position, CORNER_PULL),
                ..nearest
            });
        }
        for face in FACES {
            let [a, b, c, d] = face.map(|corner| first + corner);
            shape.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
}
