//! The 3D collision shapes and their triangulation.

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::footprint::{bounding_corners, corners_of_circle, on_circle};
use super::{ColliderError, MAX_TRIANGLES};
use crate::grid::block;

/// The corners are counter-clockwise when seen from outside.
pub type Triangle = [Vec3; 3];

/// Consecutive triangles of a mesh are usually close together, so they are culled in runs of this
/// length.
const RUN: usize = 32;
/// An infinite plane is a wall if the Y component of its normal is nearer to zero than this.
const UPRIGHT: f32 = 0.02;
/// The distance that such a wall extends up and down.
const WALL_REACH: f32 = 10_000.0;

/// Says what lies behind the faces of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// The shape is solid inside.
    Solid,
    /// The shape is hollow, and a body can walk under it wherever it finds a way in.
    Hollow,
    /// The shape is hollow, and its faces are floors whichever way they point.
    TwoSided,
}

/// A triangle of a level, in cell space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub corners: Triangle,
    pub surface: Surface,
    pub blocks_sight: bool,
}

/// A 3D shape in its own local coordinates, with Y up.
#[derive(Clone, Debug)]
pub struct Shape3d {
    form: Form3d,
    pub(super) surface: Surface,
    /// The bounding box. An infinite or empty shape has none.
    bounds: Option<(Vec3, Vec3)>,
}

#[derive(Clone, Debug)]
enum Form3d {
    /// The triangles, and the bounding box of each run of [`RUN`] triangles.
    Triangles(Vec<Triangle>, Vec<(Vec3, Vec3)>),
    Box {
        half_size: Vec3,
    },
    Round {
        radius: f32,
        height: f32,
        has_round_ends: bool,
    },
    HeightMap {
        size: IVec2,
        heights: Vec<f32>,
    },
    HalfSpace {
        normal: Vec3,
        distance: f32,
    },
}

impl Shape3d {
    /// Creates a box.
    pub fn cuboid(size: Vec3) -> Self {
        let half_size = size.abs() / 2.0;
        Self {
            form: Form3d::Box { half_size },
            surface: Surface::Solid,
            bounds: Some((-half_size, half_size)),
        }
    }

    /// Creates a capsule along Y. `height` includes the caps, and a height of at most twice the
    /// radius gives a sphere.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::round(radius, height.max(2.0 * radius), true)
    }

    /// Creates a cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::round(radius, height, false)
    }

    /// Creates the convex hull of `points`, or their bounding box if the hull is degenerate.
    pub fn hull(points: &[Vec3]) -> Self {
        let Some((low, high)) = bounds_of(points.iter().copied()) else {
            return Self::of_triangles(Vec::new());
        };
        let cloud = Vec::from_iter(points.iter().map(|point| point.to_array().into()));
        let hull = (high - low)
            .is_finite()
            .then(|| quickhull::ConvexTriangleMesh::try_from_points(&cloud, None).ok());
        Self::of_triangles(match hull.flatten() {
            Some(hull) => {
                let corner = |index: u32| Vec3::from(hull.vertices()[index as usize].to_array());
                hull.indices()
                    .iter()
                    .map(|indices| indices.map(corner))
                    .collect()
            }
            None => {
                let to_box = Affine3A::from_translation(low.midpoint(high))
                    * Affine3A::from_scale((high - low) / 2.0);
                box_triangles(to_box).collect()
            }
        })
    }

    /// Creates a mesh from three `corners` per triangle, clockwise when seen from outside.
    ///
    /// A mesh is hollow, but its inside counts as solid if a body cannot walk into it. With
    /// `is_two_sided`, a face is a floor whichever way it points.
    pub fn mesh(corners: &[Vec3], is_two_sided: bool) -> Self {
        let mut triangles = Vec::from_iter(
            corners
                .as_chunks()
                .0
                .iter()
                .map(|&corners| flipped(corners)),
        );
        let normals = triangles.iter().map(|corners| Vec3A::from(normal(corners)));
        let (sum, area) = normals.fold((Vec3A::ZERO, 0.0), |(sum, area), normal| {
            (sum + normal, area + normal.length())
        });
        if sum.length() > 0.999 * area {
            triangles.extend_from_within(..);
            let half = triangles.len() / 2;
            triangles[half..]
                .iter_mut()
                .for_each(|corners| *corners = flipped(*corners));
        } else if is_two_sided && sum.y < -0.01 * area {
            triangles
                .iter_mut()
                .for_each(|corners| *corners = flipped(*corners));
        }
        let surface = if is_two_sided {
            Surface::TwoSided
        } else {
            Surface::Hollow
        };
        Self {
            surface,
            ..Self::of_triangles(triangles)
        }
    }

    /// Creates a height map whose points are one unit apart, in rows of `width` along X. A height
    /// of NaN leaves a hole.
    pub fn height_map(width: usize, heights: Vec<f32>) -> Self {
        let size = IVec2::new(
            width as i32,
            heights.len().checked_div(width).unwrap_or(0) as i32,
        );
        let (half, known) = (
            (size - 1).as_vec2() / 2.0,
            heights.iter().filter(|height| height.is_finite()),
        );
        let (lowest, highest) = known.fold((f32::MAX, f32::MIN), |(low, high), &at| {
            (low.min(at), high.max(at))
        });
        Self {
            bounds: (size.min_element() > 1 && lowest <= highest).then(|| {
                (
                    Vec3::new(-half.x, lowest, -half.y),
                    Vec3::new(half.x, highest, half.y),
                )
            }),
            form: Form3d::HeightMap { size, heights },
            surface: Surface::Hollow,
        }
    }

    /// Creates the half-space of all points less than `distance` along `normal`.
    pub fn half_space(normal: Vec3, distance: f32) -> Self {
        Self {
            form: Form3d::HalfSpace { normal, distance },
            surface: Surface::Solid,
            bounds: None,
        }
    }

    fn of_triangles(triangles: Vec<Triangle>) -> Self {
        let runs = triangles
            .chunks(RUN)
            .filter_map(|run| bounds_of(run.as_flattened().iter().copied()));
        let runs = Vec::from_iter(runs);
        Self {
            bounds: bounds_of(runs.iter().flat_map(|&(low, high)| [low, high])),
            form: Form3d::Triangles(triangles, runs),
            surface: Surface::Solid,
        }
    }

    fn round(radius: f32, height: f32, has_round_ends: bool) -> Self {
        let half = Vec3::new(radius, height / 2.0, radius);
        Self {
            form: Form3d::Round {
                radius,
                height,
                has_round_ends,
            },
            surface: Surface::Solid,
            bounds: Some((-half, half)),
        }
    }

    /// Returns an upper bound on how far the shape reaches from the origin when it is at `placement`.
    pub fn reach(&self, placement: Affine3A) -> f32 {
        let reach = |(low, high): (Vec3, Vec3)| {
            (placement.matrix3.abs() * low.abs().max(high.abs())).length()
        };
        self.bounds.map_or(f32::INFINITY, reach) + placement.translation.length()
    }

    /// Returns the bounding rectangle in cell space, or `None` for an infinite or empty shape.
    pub(super) fn placed_bounds(&self, to_cells: Affine3A) -> Option<(Vec2, Vec2)> {
        Some(placed(self.bounds?, to_cells))
    }

    /// Calls `visit` with each triangle in cell space. Triangles far from `window` may be skipped,
    /// and a half-space becomes a shape that is large enough for the window.
    pub(super) fn visit_triangles(
        &self,
        to_cells: Affine3A,
        window: Option<(Vec2, Vec2)>,
        mut visit: impl FnMut(Triangle) -> Result<(), ColliderError>,
    ) -> Result<(), ColliderError> {
        let is_mirrored = to_cells.matrix3.determinant() < 0.0;
        let mut place = |corners: Triangle| {
            let placed = corners.map(|corner| to_cells.transform_point3(corner));
            visit(if is_mirrored { flipped(placed) } else { placed })
        };
        match self.form {
            Form3d::Triangles(ref triangles, ref runs) => {
                let is_near = |&bounds: &(Vec3, Vec3)| {
                    window.is_none_or(|(first, end)| {
                        let (low, high) = placed(bounds, to_cells);
                        low.cmple(end + 1.0).all() && high.cmpge(first - 1.0).all()
                    })
                };
                let mut near = triangles
                    .chunks(RUN)
                    .zip(runs)
                    .filter(|(_, bounds)| is_near(bounds));
                near.try_for_each(|(run, _)| run.iter().copied().try_for_each(&mut place))
            }
            Form3d::Box { half_size } => {
                box_triangles(Affine3A::from_scale(half_size)).try_for_each(place)
            }
            Form3d::Round {
                radius,
                height,
                has_round_ends,
            } => {
                let scale = to_cells.x_axis.length().max(to_cells.z_axis.length());
                let steps = corners_of_circle(radius * scale);
                lathe(&profile(radius, height, has_round_ends, steps), steps).try_for_each(place)
            }
            Form3d::HeightMap { size, ref heights } => {
                let (first, extent) = squares_under(size, to_cells, window);
                if 2 * extent.as_usizevec2().element_product() > MAX_TRIANGLES {
                    return Err(ColliderError::TooManyTriangles);
                }
                let point = |at: IVec2| {
                    let Vec2 { x, y } = at.as_vec2() - (size - 1).as_vec2() / 2.0;
                    Vec3::new(
                        x,
                        heights[at.y as usize * size.x as usize + at.x as usize],
                        y,
                    )
                };
                block(first, extent).try_for_each(|at| {
                    let [a, b, c, d] =
                        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| point(at + step));
                    let whole =
                        |corners: &Triangle| corners.iter().all(|corner| corner.y.is_finite());
                    [[a, c, b], [b, c, d]]
                        .into_iter()
                        .filter(whole)
                        .try_for_each(&mut place)
                })
            }
            Form3d::HalfSpace { normal, distance } => {
                let window = window.ok_or(ColliderError::Endless)?;
                let normal = normal.normalize_or(Vec3::Y);
                let point = to_cells.transform_point3(normal * distance);
                let normal = to_cells.matrix3.inverse().transpose() * normal;
                half_space_triangles(point, normal.normalize_or(Vec3::Y), window)
                    .into_iter()
                    .try_for_each(visit)
            }
        }
    }
}

/// Returns the normal, whose length is twice the triangle's area.
#[inline]
pub fn normal(&[a, b, c]: &Triangle) -> Vec3 {
    (b - a).cross(c - a)
}

fn flipped([a, b, c]: Triangle) -> Triangle {
    [a, c, b]
}

/// Transforms a box into cell space and returns its bounding rectangle.
fn placed((low, high): (Vec3, Vec3), to_cells: Affine3A) -> (Vec2, Vec2) {
    let middle = to_cells.transform_point3(low.midpoint(high)).xz();
    let reach = (to_cells.matrix3.abs() * (high - low) / 2.0).xz();
    (middle - reach, middle + reach)
}

/// Both corners are NaN if any point is not finite.
fn bounds_of(points: impl Iterator<Item = Vec3>) -> Option<(Vec3, Vec3)> {
    let mut points = points.map(Vec3A::from).peekable();
    let first = *points.peek()?;
    let (low, high, fault) = points
        .fold((first, first, Vec3A::ZERO), |(low, high, fault), point| {
            (low.min(point), high.max(point), fault + point * 0.0)
        });
    Some(((low + fault).into(), (high + fault).into()))
}

/// Returns the triangles of the box from -1 to 1, transformed by `placement`, which must not
/// mirror.
fn box_triangles(placement: Affine3A) -> impl Iterator<Item = Triangle> {
    let faces = (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]);
    faces.flat_map(move |(axis, side)| {
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        let corners = [-u - v, (u - v) * side, u + v, (v - u) * side];
        let [a, b, c, d] = corners.map(|corner| placement.transform_point3(corner + out * side));
        [[a, b, c], [a, c, d]]
    })
}

/// Returns the radius and the height of each ring of a round shape, from the bottom up.
fn profile(radius: f32, height: f32, has_round_ends: bool, steps: usize) -> Vec<Vec2> {
    let top = height / 2.0;
    let upper = match has_round_ends {
        true => Vec::from_iter(
            (0..steps / 4).map(|step| on_circle(step, steps) * radius + Vec2::Y * (top - radius)),
        ),
        false => vec![Vec2::new(radius, top)],
    };
    let upper = upper.into_iter().chain([Vec2::Y * top]);
    let lower = upper.clone().rev().map(|ring| ring.with_y(-ring.y));
    lower.chain(upper).collect()
}

fn lathe(profile: &[Vec2], steps: usize) -> impl Iterator<Item = Triangle> {
    (0..steps).flat_map(move |step| {
        let [from, to] = [step, step + 1].map(|step| on_circle(step, steps));
        let point = |ring: Vec2, way: Vec2| Vec3::new(way.x * ring.x, ring.y, way.y * ring.x);
        profile.windows(2).flat_map(move |rings| {
            let [a, b] = [point(rings[0], from), point(rings[0], to)];
            let [c, d] = [point(rings[1], from), point(rings[1], to)];
            [[a, c, b], [b, c, d]]
        })
    })
}

/// Returns the first square and the size of the part of a height map that may lie in `window`.
fn squares_under(size: IVec2, to_cells: Affine3A, window: Option<(Vec2, Vec2)>) -> (IVec2, IVec2) {
    let all = (size - 1).max(IVec2::ZERO);
    let (to_map, is_upright) = (to_cells.inverse(), to_cells.y_axis.xz() == Vec2::ZERO);
    let Some((low, high)) = window.filter(|_| is_upright && to_map.is_finite()) else {
        return (IVec2::ZERO, all);
    };
    let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
    let on_map =
        |at: Vec2| to_map.transform_point3(Vec3::new(at.x, 0.0, at.y)).xz() + all.as_vec2() / 2.0;
    let (low, high) = bounding_corners(corners.map(on_map));
    let [first, end] = [low - 1.0, high + 2.0].map(|at| at.as_ivec2().clamp(IVec2::ZERO, all));
    (first, end - first)
}

fn half_space_triangles(point: Vec3, normal: Vec3, (low, high): (Vec2, Vec2)) -> Vec<Triangle> {
    if normal.y.abs() < UPRIGHT {
        let (middle, reach) = (low.midpoint(high), low.distance(high));
        let out = normal.xz().normalize();
        let depth = (point.xz() - middle).dot(out).clamp(-reach, reach);
        let (centre, out) = (middle + out * (depth - reach), out * reach);
        let [centre, along, out] = [centre, -out.perp(), out].map(|at| Vec3::new(at.x, 0.0, at.y));
        let up = Vec3::Y * WALL_REACH;
        return box_triangles(Affine3A::from_cols(
            along.into(),
            up.into(),
            out.into(),
            centre.into(),
        ))
        .collect();
    }
    let on_plane = |at: Vec2| {
        Vec3::new(
            at.x,
            point.y - (at - point.xz()).dot(normal.xz()) / normal.y,
            at.y,
        )
    };
    let [a, b, c, d] = [low, low.with_x(high.x), high.with_x(low.x), high].map(on_plane);
    let faces = [[a, c, b], [b, c, d]];
    (if normal.y > 0.0 {
        faces
    } else {
        faces.map(flipped)
    })
    .into()
}
