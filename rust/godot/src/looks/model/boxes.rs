//! Approximates a model with a few boxes. Each corner follows the bones of the nearest point on the
//! model's surface.
//!
//! Collapsing edges down to so few triangles destroys a model that has many loose parts. Boxes keep
//! its overall shape, however it is put together.

use glam::{BVec3, Vec3};

use super::geometry::{ModelVertex, Shape};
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
                bounds(
                    (samples.iter()).filter(|sample| (sample.position[axis] < place) == is_below),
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
        Self { samples, cut }
    }

    fn add_to(&self, shape: &mut Shape) {
        let ((low, high), first) = (bounds(self.samples.iter()), shape.vertices.len() as u32);
        for corner in 0..8 {
            let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let place = Vec3::select(is_high, high, low);
            let Some(nearest) = least_by(&self.samples, |sample| {
                sample.position.distance_squared(place)
            }) else {
                return;
            };
            let nearest = self.samples[nearest];
            shape.vertices.push(ModelVertex {
                position: place.lerp(nearest.position, CORNER_PULL),
                ..nearest
            });
        }
        let triangles = FACES
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        (shape.triangles).extend(triangles.map(|triangle| triangle.map(|corner| first + corner)));
    }
}

fn bounds<'a>(samples: impl Iterator<Item = &'a ModelVertex>) -> (Vec3, Vec3) {
    samples.fold((Vec3::MAX, Vec3::MIN), |(low, high), sample| {
        (low.min(sample.position), high.max(sample.position))
    })
}
