//! Tests of invalid shapes and of the size limits.

use glam::{Affine2, Affine3A, Vec2, Vec3};
use shamble_core::grid::colliders::{
    ColliderError, Colliders2d, Colliders3d, Shape2d, Shape3d, WalkRules,
};

use crate::test_level::region;

#[test]
fn invalid_shapes_give_their_own_error_before_any_cell_is_read() {
    let add = |shape: Shape3d| {
        Colliders3d::new(None)
            .add(&shape, Affine3A::IDENTITY)
            .unwrap_err()
    };
    assert_eq!(
        Colliders3d::new(None)
            .read(&WalkRules::default(), None)
            .unwrap_err(),
        ColliderError::NoShapes
    );
    assert_eq!(
        add(Shape3d::half_space(Vec3::Y, 0.0)),
        ColliderError::Endless
    );
    assert!(matches!(
        add(Shape3d::cuboid(Vec3::splat(5000.0))),
        ColliderError::TooWide(..)
    ));
    assert_eq!(
        add(Shape3d::height_map(2400, vec![0.0; 2400 * 2400])),
        ColliderError::TooManyTriangles
    );
    for shape in [
        Shape3d::cuboid(Vec3::NAN),
        Shape3d::capsule(f32::INFINITY, 1.0),
        Shape3d::hull(&[Vec3::ZERO, Vec3::NAN]),
    ] {
        assert_eq!(add(shape), ColliderError::NotFinite);
    }
    let mut heap = Colliders3d::new(None);
    let outcome = (0..20)
        .try_for_each(|_| heap.add(&Shape3d::cuboid(Vec3::splat(4000.0)), Affine3A::IDENTITY));
    assert_eq!(outcome, Err(ColliderError::TooManyCells));

    let add = |shape: Shape2d| {
        Colliders2d::new(None)
            .add(&shape, Affine2::IDENTITY)
            .unwrap_err()
    };
    assert_eq!(
        add(Shape2d::half_plane(Vec2::Y, 0.0)),
        ColliderError::Endless
    );
    assert_eq!(add(Shape2d::rectangle(Vec2::NAN)), ColliderError::NotFinite);
}

#[test]
fn a_region_bounds_planes_and_shapes_of_any_size() {
    let mut colliders = Colliders3d::new(Some(region([-2, -2], [4, 4])));
    let flat = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    for shape in [
        Shape3d::half_space(Vec3::Y, 1.0),
        Shape3d::half_space(Vec3::NEG_X, -1.0),
        Shape3d::cuboid(Vec3::new(1e6, 1.0, 1e6)),
        Shape3d::hull(&flat),
        Shape3d::hull(&[]),
    ] {
        colliders.add(&shape, Affine3A::IDENTITY).unwrap();
    }
    let grid = colliders.read(&WalkRules::default(), None).unwrap();
    assert_eq!(
        shamble_core::grid::text::write(&grid),
        ["...#"; 4].join("\n")
    );
    assert_eq!(grid.height(glam::IVec2::ZERO), 1.0);
}
