//! Draws lines, dots and labels over a view of the scene. They keep their size at any zoom.

use glam::{Vec2, Vec3};
use godot::classes::{Camera3D, RenderingServer, ThemeDb, Viewport};
use godot::prelude::*;

use crate::support::space::Point;

const LINE_WIDTH: f32 = 1.5;
const LABEL_OFFSET: Vector2 = Vector2::new(8.0, -8.0);
const LABEL_OUTLINE: i32 = 5;

/// Converts between the scene and the pixels of a view.
pub enum Screen {
    Flat(Transform2D),
    Spatial(Gd<Camera3D>),
}

impl Screen {
    /// Returns `None` for a point behind the camera. Z is the point's height.
    pub fn project(&self, point: Vec3) -> Option<Vector2> {
        match self {
            Self::Flat(transform) => Some(*transform * Vector2::from_plane(point.truncate(), 0.0)),
            Self::Spatial(camera) => Some(Vector3::from_plane(point.truncate(), point.z))
                .filter(|&point| !camera.is_position_behind(point))
                .map(|point| camera.unproject_position(point)),
        }
    }

    /// Returns the point under a pixel, on the level plane at `height`.
    pub fn unproject(&self, pixel: Vector2, height: f32) -> Option<Vec2> {
        match self {
            Self::Flat(transform) => Some((transform.affine_inverse() * pixel).to_plane()),
            Self::Spatial(camera) => Plane::new(Vector3::UP, height)
                .intersect_ray(
                    camera.project_ray_origin(pixel),
                    camera.project_ray_normal(pixel),
                )
                .map(Point::to_plane),
        }
    }
}

/// Dots that share one label, which stands beside the first dot that is in view.
#[derive(Clone, PartialEq)]
pub struct Dots {
    pub points: Vec<Vec3>,
    /// The radius of a dot, in pixels.
    pub radius: f32,
    pub label: &'static str,
    pub color: Color,
}

/// The points are global, and Z is the height.
#[derive(Clone, Default, PartialEq)]
pub struct Annotations {
    pub lines: Vec<(Vec<Vec3>, Color)>,
    pub dots: Vec<Dots>,
}

impl Annotations {
    /// Adds the annotations to a canvas item that covers a view of `size`.
    pub fn draw(&self, item: Rid, screen: &Screen, size: Vector2) {
        let mut server = RenderingServer::singleton();
        for (points, color) in &self.lines {
            let pixels: Vec<_> = points.iter().map(|&point| screen.project(point)).collect();
            for run in pixels.split(Option::is_none).filter(|run| run.len() > 1) {
                let run: PackedVector2Array = run.iter().flatten().copied().collect();
                (server.canvas_item_add_polyline_ex(item, &run, &[*color].into()))
                    .width(LINE_WIDTH)
                    .done();
            }
        }
        let (view, mut labels) = (Rect2::new(Vector2::ZERO, size), Vec::new());
        for dots in &self.dots {
            let pixels = dots.points.iter().filter_map(|&at| screen.project(at));
            let pixels: Vec<_> = pixels.filter(|&at| view.contains_point(at)).collect();
            for &pixel in &pixels {
                let square = Rect2::new(pixel, Vector2::ZERO).grow(dots.radius);
                server.canvas_item_add_rect(item, square.grow(1.0), Color::BLACK);
                server.canvas_item_add_rect(item, square, dots.color);
            }
            labels.extend(pixels.first().map(|&pixel| (pixel + LABEL_OFFSET, dots)));
        }
        draw_labels(item, labels);
    }
}

/// Moves each label down until it covers no earlier one.
fn draw_labels(item: Rid, mut labels: Vec<(Vector2, &Dots)>) {
    let Some(font) = ThemeDb::singleton().get_fallback_font() else {
        return;
    };
    labels.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    let mut taken: Vec<Rect2> = Vec::new();
    for (pixel, dots) in labels {
        let mut area = Rect2::new(pixel, font.get_string_size(dots.label));
        while taken.iter().any(|&other| other.intersects(area)) {
            area.position.y += area.size.y.max(1.0);
        }
        taken.push(area);
        (font.draw_string_outline_ex(item, area.position, dots.label))
            .size(LABEL_OUTLINE)
            .modulate(Color::BLACK)
            .done();
        (font.draw_string_ex(item, area.position, dots.label))
            .modulate(dots.color)
            .done();
    }
}

/// A canvas over everything else in a game's viewport.
pub struct TopCanvas {
    canvas: Rid,
    item: Rid,
}

impl TopCanvas {
    pub fn over(viewport: &Gd<Viewport>) -> Self {
        let (mut server, viewport) = (RenderingServer::singleton(), viewport.get_viewport_rid());
        let (canvas, item) = (server.canvas_create(), server.canvas_item_create());
        server.viewport_attach_canvas(viewport, canvas);
        server.viewport_set_canvas_stacking(viewport, canvas, i8::MAX.into(), 0);
        server.canvas_item_set_parent(item, canvas);
        Self { canvas, item }
    }

    pub fn show(&self, annotations: &Annotations, screen: &Screen, size: Vector2) {
        RenderingServer::singleton().canvas_item_clear(self.item);
        annotations.draw(self.item, screen, size);
    }
}

impl Drop for TopCanvas {
    fn drop(&mut self) {
        for rid in [self.item, self.canvas] {
            RenderingServer::singleton().free_rid(rid);
        }
    }
}
