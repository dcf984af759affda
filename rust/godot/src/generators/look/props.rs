//! Trees, lamps and other small models.

use glam::{Vec2, vec2};

use super::model::{Model, Paint, plot};

/// The distance in metres that a street lamp's light hangs in front of its post.
pub const LAMP_REACH: f32 = 1.5;

pub fn add_tree(model: &mut Model, at: Vec2, size: f32) {
    let scaled = |profile: &[(f32, f32)]| -> Vec<_> {
        profile
            .iter()
            .map(|(radius, y)| (radius * size, y * size))
            .collect()
    };
    model.lathe(at, 4, &scaled(&[(0.26, 0.0), (0.16, 2.3)]), Paint::Wood);
    let crown = [(0.0, 2.0), (1.15, 2.4), (1.5, 3.3), (1.0, 4.2), (0.0, 4.6)];
    model.lathe(at, 6, &scaled(&crown), Paint::Leaves);
}

pub fn add_bush(model: &mut Model, at: Vec2, radius: f32) {
    let profile = [(0.8, 0.0), (1.0, 0.7), (0.6, 1.4), (0.0, 1.6)];
    model.lathe(
        at,
        5,
        &profile.map(|(r, y)| (r * radius, y * radius)),
        Paint::Leaves,
    );
}

/// Adds a car that is parked along Z.
pub fn add_car(model: &mut Model, x: f32, z: f32) {
    for axle in [-0.95, 0.95] {
        model.walls(plot(x, z + axle, 1.56, 0.55), 0.0, 0.45, Paint::Dark);
    }
    model.block(plot(x, z, 1.5, 3.0), 0.25, 0.8, Paint::Accent);
    let roof = plot(x, z + 0.3, 1.2, 1.2);
    model.taper((plot(x, z + 0.2, 1.4, 1.9), 0.8), (roof, 1.3), Paint::Dark);
    model.floor(roof, 1.3, Paint::Accent);
}

/// Builds a tree in a planter that fills a cell of one metre.
pub fn park_tree() -> Model {
    let mut model = Model::default();
    let planter = plot(0.0, 0.0, 0.95, 0.95);
    model.block(planter, 0.0, 0.3, Paint::Stone);
    model.floor(planter.grown(-0.12), 0.32, Paint::Wood);
    add_tree(&mut model, Vec2::ZERO, 1.0);
    model
}

pub fn wild_tree() -> Model {
    let mut model = Model::default();
    add_tree(&mut model, Vec2::ZERO, 1.15);
    model
}

pub fn pine() -> Model {
    let mut model = Model::default();
    model.lathe(Vec2::ZERO, 4, &[(0.25, 0.0), (0.2, 1.2)], Paint::Wood);
    for (radius, bottom, top) in [(1.7, 1.0, 3.8), (1.3, 2.5, 5.0), (0.9, 3.9, 6.2)] {
        model.lathe(
            Vec2::ZERO,
            6,
            &[(radius, bottom), (0.0, top)],
            Paint::Needles,
        );
    }
    model
}

pub fn street_lamp() -> Model {
    let mut model = Model::default();
    model.lathe(Vec2::ZERO, 4, &[(0.15, 0.0), (0.08, 4.2)], Paint::Metal);
    model.block(
        plot(0.0, -LAMP_REACH / 2.0, 0.12, LAMP_REACH),
        4.1,
        4.22,
        Paint::Metal,
    );
    let bulb = [(0.0, 3.55), (0.34, 3.75), (0.3, 4.1)];
    model.lathe(vec2(0.0, -LAMP_REACH), 6, &bulb, Paint::Lamp);
    model.lathe(
        vec2(0.0, -LAMP_REACH),
        6,
        &[(0.3, 4.1), (0.0, 4.35)],
        Paint::Metal,
    );
    model
}

/// Builds a lantern that stands on top of a wall.
pub fn lantern() -> Model {
    let mut model = Model::default();
    let base = plot(0.0, 0.0, 0.4, 0.4);
    model.block(base.grown(0.2), 0.0, 0.25, Paint::Stone);
    model.taper((base, 0.25), (base.grown(0.12), 0.95), Paint::Lamp);
    model.taper((base.grown(0.12), 0.95), (base, 1.1), Paint::Lamp);
    model.taper((base, 1.1), (base.grown(-1.0), 1.4), Paint::Metal);
    model
}

/// Builds the crystal that floats over a maze's exit, where it shows above the walls.
pub fn beacon() -> Model {
    let mut model = Model::default();
    model.lathe(
        Vec2::ZERO,
        5,
        &[(0.0, 0.6), (0.55, 1.7), (0.0, 2.4)],
        Paint::Beacon,
    );
    model
}

/// Builds a cube of one metre, which instances stretch to size.
pub fn cube(paint: Paint) -> Model {
    let mut model = Model::default();
    model.block(plot(0.0, 0.0, 1.0, 1.0), 0.0, 1.0, paint);
    model
}
