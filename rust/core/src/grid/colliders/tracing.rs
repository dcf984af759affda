//! Traces the outline of a floor in one cell, from the polygons that bound it.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::footprint::bounding_corners;
use super::polygon::{MARGIN, MAX_CORNERS, clip};
use crate::grid::Segment;

/// An outline has at most this many edges. Shapes with more detail are replaced by their hulls.
const MAX_EDGES: usize = 32;
/// Each of those hulls has at most this many corners.
const MAX_HULL_CORNERS: usize = 12;

/// A convex polygon in the coordinates of one cell. It may be as thin as a line.
pub type Polygon = SmallVec<[Vec2; 8]>;
pub type Edges = SmallVec<[Segment; 2]>;

/// Returns the part of a line or a triangle that is in the cell at `corner` and within `heights`, as seen
/// from above.
pub fn part_in_cell(polygon: &[Vec3], corner: Vec2, heights: (f32, f32)) -> Polygon {
    let (mut one, mut other) = ([Vec3A::ZERO; MAX_CORNERS], [Vec3A::ZERO; MAX_CORNERS]);
    for (own, &point) in one.iter_mut().zip(polygon) {
        *own = Vec3A::from(point) - Vec3A::new(corner.x, 0.0, corner.y);
    }
    let count = clip::<1>(&one[..polygon.len()], heights, &mut other);
    let count = clip::<0>(&other[..count], (-MARGIN, 1.0 + MARGIN), &mut one);
    let count = clip::<2>(&one[..count], (-MARGIN, 1.0 + MARGIN), &mut other);
    other[..count].iter().map(|point| point.xz()).collect()
}

pub fn sides_of(polygon: &[Vec2]) -> impl Iterator<Item = Segment> {
    let ends = polygon.iter().zip(polygon.iter().cycle().skip(1));
    ends.map(|(&from, &to)| Segment::new(from, to))
}

/// Returns the sides of all `polygons`, or `None` if even their hulls have too many.
pub fn edges_of(polygons: &[Polygon]) -> Option<Edges> {
    let merged = |polygons: &[Polygon]| {
        let mut edges = Edges::new();
        let fits = polygons
            .iter()
            .flat_map(|polygon| sides_of(polygon))
            .all(|side| {
                side.merge_into(&mut edges);
                edges.len() <= MAX_EDGES
            });
        fits.then_some(edges)
    };
    merged(polygons).or_else(|| merged(&hulls_of_groups(polygons)))
}

/// Returns the corners of the convex hull, with the inside to the left of each side.
pub fn hull(points: impl Iterator<Item = Vec2>) -> Polygon {
    let mut cloud = Vec::from_iter(points.map(|point| point.to_array().into()));
    let hull = quickhull::ConvexHull2d::from_mut_points(&mut cloud);
    let mut corners: Polygon = hull
        .vertices()
        .iter()
        .map(|point| Vec2::from(point.to_array()))
        .collect();
    if signed_area(&corners) < 0.0 {
        corners.reverse();
    }
    corners
}

/// Returns the area, which is positive if the inside is to the left of each side.
pub fn signed_area(polygon: &[Vec2]) -> f32 {
    let doubled =
        sides_of(polygon).map(|side| (side.from - polygon[0]).perp_dot(side.to - polygon[0]));
    doubled.sum::<f32>() / 2.0
}

/// Returns one hull with few corners for each group of polygons whose bounds overlap.
fn hulls_of_groups(polygons: &[Polygon]) -> Vec<Polygon> {
    let mut groups = Vec::<((Vec2, Vec2), Vec<Vec2>)>::new();
    for polygon in polygons {
        let ((mut low, mut high), mut points) =
            (bounding_corners(polygon.iter().copied()), polygon.to_vec());
        while let Some(index) = (groups.iter()).position(|((first, last), _)| {
            (first.max(low) - last.min(high)).max_element() <= MARGIN
        }) {
            let ((first, last), mut more) = groups.swap_remove(index);
            more.append(&mut points);
            (low, high, points) = (low.min(first), high.max(last), more);
        }
        groups.push(((low, high), points));
    }
    let most = (MAX_EDGES / groups.len().max(1)).clamp(4, MAX_HULL_CORNERS);
    let simplified = |(_, points): (_, Vec<Vec2>)| {
        let mut corners = hull(points.into_iter());
        while corners.len() > most {
            let at = |index: usize| corners[index % corners.len()];
            let loss = |&index: &usize| {
                signed_area(&[at(index), at(index + 1), at(index + 2)])
                    .abs()
                    .to_bits()
            };
            let flattest = (0..corners.len()).min_by_key(loss).unwrap_or_default() + 1;
            corners.remove(flattest % corners.len());
        }
        corners
    };
    groups.into_iter().map(simplified).collect()
}
