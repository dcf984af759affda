//! The building models. Each faces -Z and encloses its whole lot, which is solid in the grid.
//!
//! A model is one storey high. The shader adds an instance's other storeys and paints the windows.

use glam::{Vec3, vec2};

use super::model::{Model, Paint, Plot, STOREY, plot};
use super::props::{add_bush, add_car, add_tree};

/// The side of the area that may be built on, in metres. The rest of the lot is left for street
/// lamps.
const LOT: f32 = 7.5;

pub fn cottage() -> Model {
    let mut model = garden(Paint::Hedge, 0.5, 0.0);
    let house = plot(0.0, 0.3, 5.8, 4.6);
    add_bush(&mut model, vec2(2.2, -2.6), 0.6);
    add_bush(&mut model, vec2(-2.3, -2.6), 0.5);
    add_door(&mut model, 0.0, house.front());
    add_body(&mut model, house, Paint::Windows);
    model.gable_roof(house, STOREY, 1.9, Vec3::X, Paint::Wall);
    add_chimney(&mut model, 1.7, 1.0, 2.4);
    let dormer = plot(-0.9, -0.7, 1.3, 1.8);
    model.walls(dormer, STOREY, STOREY + 1.2, Paint::Wall);
    model.walls(
        plot(-0.9, -1.6, 0.7, 0.06),
        STOREY + 0.55,
        STOREY + 1.15,
        Paint::ShopWindow,
    );
    model.gable_roof(dormer, STOREY + 1.2, 0.45, Vec3::Z, Paint::Wall);
    model
}

pub fn villa() -> Model {
    let mut model = garden(Paint::Trim, 0.14, 0.3);
    let (house, wing) = (plot(0.0, 1.4, 6.4, 3.8), plot(-1.7, -1.2, 3.0, 3.4));
    add_tree(&mut model, vec2(2.4, -2.3), 0.75);
    add_door(&mut model, 0.5, house.front());
    add_body(&mut model, house, Paint::Windows);
    add_body(&mut model, wing.grown(-0.02), Paint::Windows);
    model.gable_roof(house, STOREY, 1.7, Vec3::X, Paint::Wall);
    model.gable_roof(
        plot(-1.7, -0.8, 2.96, 4.16),
        STOREY,
        1.35,
        Vec3::Z,
        Paint::Wall,
    );
    add_chimney(&mut model, 2.0, 2.0, 2.2);
    model
}

pub fn bungalow() -> Model {
    let mut model = garden(Paint::Hedge, 0.4, -1.0);
    let house = plot(-1.0, 0.4, 4.3, 5.4);
    model.floor(plot(2.3, -0.8, 2.0, 5.2), 0.04, Paint::Stone);
    add_car(&mut model, 2.3, -1.4);
    add_tree(&mut model, vec2(2.5, 2.6), 0.8);
    add_door(&mut model, 0.07, house.front());
    add_body(&mut model, house, Paint::Windows);
    model.hip_roof(house, STOREY, 1.7);
    add_chimney(&mut model, -1.8, 1.3, 1.9);
    model
}

/// Builds a summer house among trees, for the middle of a block.
pub fn orchard() -> Model {
    let mut model = garden(Paint::Hedge, 0.5, -1.4);
    let house = plot(-1.4, -1.0, 2.8, 3.0);
    add_tree(&mut model, vec2(2.0, -1.6), 0.95);
    add_tree(&mut model, vec2(1.3, 2.0), 1.25);
    add_tree(&mut model, vec2(-2.0, 2.3), 0.85);
    add_door(&mut model, -1.4, house.front());
    add_body(&mut model, house, Paint::Windows);
    model.gable_roof(house, STOREY, 1.1, Vec3::Z, Paint::Wall);
    model
}

pub fn terrace() -> Model {
    let mut model = paved();
    let left = (-1.82, 0.0, Paint::Windows, Paint::Wall);
    let right = (1.82, 0.7, Paint::OtherWindows, Paint::OtherWall);
    for (x, extra, windows, wall) in [left, right] {
        let house = plot(x, extra * 0.15, 3.64, 7.0);
        add_door(&mut model, x - 0.91, house.front());
        model.floor(house, 0.2, Paint::Floor);
        model.rises = true;
        model.walls(house, 0.0, STOREY, windows);
        model.walls(house, STOREY, STOREY + extra, wall);
        model.gable_roof(house, STOREY + extra, 1.7, Vec3::Z, wall);
        add_chimney(&mut model, x + 0.8, 1.5, 2.0 + extra);
    }
    model
}

pub fn shop() -> Model {
    let mut model = paved();
    let house = plot(0.0, 0.15, 7.2, 6.9);
    add_shop_front(&mut model, house.front());
    add_body(&mut model, house, Paint::Windows);
    model.flat_roof(house, STOREY);
    model.block(
        plot(0.0, house.front(), 3.6, 0.4),
        STOREY,
        STOREY + 1.0,
        Paint::Accent,
    );
    add_cooler(&mut model, 1.8, 1.8);
    add_cooler(&mut model, 0.3, 1.8);
    let skylight = plot(-1.6, -0.4, 1.6, 2.6);
    model.walls(skylight, STOREY, STOREY + 0.35, Paint::Trim);
    model.taper(
        (skylight, STOREY + 0.35),
        (skylight.grown(-0.8), STOREY + 0.8),
        Paint::ShopWindow,
    );
    model
}

pub fn mansard() -> Model {
    let mut model = paved();
    let house = plot(0.0, 0.15, 7.1, 6.9);
    add_shop_front(&mut model, house.front());
    add_body(&mut model, house, Paint::Windows);
    let (cornice, attic) = (STOREY + 0.25, (house.grown(-1.0), STOREY + 1.9));
    model.block(house.grown(0.2), STOREY, cornice, Paint::Trim);
    model.taper((house, cornice), attic, Paint::Roof);
    model.taper(attic, (house.grown(-3.45), STOREY + 2.6), Paint::Roof);
    for x in [-1.5, 1.5] {
        // One bar through the roof makes a dormer at the front and another at the back.
        model.block(plot(x, 0.15, 1.1, 6.5), cornice, STOREY + 1.5, Paint::Trim);
        model.walls(
            plot(x, 0.15, 0.7, 6.56),
            STOREY + 0.65,
            STOREY + 1.3,
            Paint::ShopWindow,
        );
    }
    add_chimney(&mut model, -1.9, 1.2, 3.0);
    model
}

pub fn flats() -> Model {
    let mut model = paved();
    let house = plot(0.0, 0.0, 7.0, 7.0);
    add_door(&mut model, 0.0, house.front());
    model.block(house.grown(0.1), STOREY - 0.2, STOREY - 0.02, Paint::Trim);
    add_body(&mut model, house, Paint::Windows);
    model.flat_roof(house, STOREY);
    let stairs = plot(-1.5, 1.3, 2.2, 2.6);
    model.walls(stairs, STOREY, STOREY + 1.5, Paint::Wall);
    model.block(stairs.grown(0.12), STOREY + 1.5, STOREY + 1.65, Paint::Roof);
    let tank = vec2(1.6, -1.2);
    model.lathe(tank, 4, &[(0.9, STOREY), (0.7, STOREY + 0.9)], Paint::Metal);
    model.lathe(
        tank,
        7,
        &[(0.95, STOREY + 0.9), (0.95, STOREY + 2.1)],
        Paint::Wood,
    );
    model.lathe(
        tank,
        7,
        &[(1.1, STOREY + 2.1), (0.0, STOREY + 2.8)],
        Paint::Roof,
    );
    add_cooler(&mut model, 1.7, 1.9);
    model
}

pub fn church() -> Model {
    let mut model = garden(Paint::Stone, 0.3, 0.0);
    let (nave, tower) = (plot(0.0, 0.9, 4.6, 4.9), plot(0.0, -2.0, 2.4, 2.4));
    add_door(&mut model, 0.0, tower.front());
    add_body(&mut model, nave, Paint::Windows);
    model.gable_roof(nave, STOREY, 2.6, Vec3::Z, Paint::Wall);
    model.walls(tower, 0.0, STOREY * 2.0, Paint::Wall);
    model.block(
        tower.grown(0.12),
        STOREY * 2.0,
        STOREY * 2.0 + 0.2,
        Paint::Trim,
    );
    model.walls(tower, STOREY * 2.0, STOREY * 3.0, Paint::Windows);
    model.hip_roof(tower, STOREY * 3.0, 4.2);
    model
}

/// Builds a fenced lot with a closed gate and a path. `gate` is their X coordinate.
fn garden(fence: Paint, thickness: f32, gate: f32) -> Model {
    let mut model = Model::default();
    let outer = plot(0.0, 0.0, LOT, LOT);
    let inner = outer.grown(-thickness);
    model.walls(outer, 0.0, 0.8, fence);
    model.taper((outer, 0.8), (inner, 0.8), fence);
    model.taper((inner, 0.8), (inner, 0.0), fence);
    let gateway = plot(gate, outer.front() + thickness / 2.0, 1.2, thickness + 0.1);
    model.block(gateway, 0.0, 0.9, Paint::Wood);
    model.floor(plot(gate, -1.8, 1.2, 3.6), 0.04, Paint::Stone);
    model
}

fn paved() -> Model {
    let mut model = Model::default();
    model.block(plot(0.0, 0.0, 8.0, 8.0), 0.0, 0.14, Paint::Stone);
    model
}

/// Adds the walls, and the floor that shows when they are cut away. Parts that are added afterwards
/// move up with the extra storeys.
fn add_body(model: &mut Model, house: Plot, paint: Paint) {
    model.floor(house, 0.2, Paint::Floor);
    model.rises = true;
    model.walls(house, 0.0, STOREY, paint);
}

fn add_door(model: &mut Model, x: f32, front: f32) {
    model.walls(plot(x, front, 1.45, 0.14), 0.0, 2.3, Paint::Trim);
    model.walls(plot(x, front, 1.05, 0.2), 0.0, 2.1, Paint::Accent);
    model.block(plot(x, front - 0.2, 1.7, 0.6), 2.3, 2.42, Paint::Roof);
}

fn add_shop_front(model: &mut Model, front: f32) {
    model.block(plot(0.0, front, 6.8, 0.14), 0.0, 2.5, Paint::Trim);
    model.walls(plot(0.0, front, 1.1, 0.2), 0.0, 2.1, Paint::Accent);
    for x in [-2.0, 2.0] {
        model.walls(plot(x, front, 2.2, 0.2), 0.6, 2.1, Paint::ShopWindow);
    }
    // The awning is high enough to clear anyone on the pavement.
    let edge = plot(0.0, front - 0.5, 6.6, 1.1);
    model.walls(edge, 2.05, 2.25, Paint::Awning);
    model.taper(
        (edge, 2.25),
        (plot(0.0, front, 6.6, 0.0), STOREY - 0.02),
        Paint::Awning,
    );
}

fn add_chimney(model: &mut Model, x: f32, z: f32, height: f32) {
    let stack = plot(x, z, 0.6, 0.6);
    model.block(stack, STOREY, STOREY + height, Paint::Stone);
    model.floor(stack.grown(-0.13), STOREY + height + 0.02, Paint::Dark);
}

fn add_cooler(model: &mut Model, x: f32, z: f32) {
    let case = plot(x, z, 1.1, 1.1);
    model.block(case, STOREY, STOREY + 0.7, Paint::Stone);
    model.lathe(
        case.centre,
        6,
        &[(0.42, STOREY + 0.72), (0.0, STOREY + 0.74)],
        Paint::Metal,
    );
}
