//! The rectangle with handles that a selected grid or crowd shows, and the rings of a crowd's
//! kinds.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2, Vec3};
use godot::classes::EditorInterface;
use godot::prelude::*;
use shamble_core::crowd::{Kind, SpawnArea};

use crate::debug::{Annotations, Dots, Screen};
use crate::nav_grid::NavGrid;
use crate::support::space::{Frame, Point, to_core, to_godot};
use crate::world::CROWDS_IN_TREE;
use crate::world::properties::properties;

const HANDLE_RADIUS: f32 = 5.0;
const GRAB_RADIUS: f32 = 12.0;
const RING_POINTS: usize = 48;
const OUTLINE: Color = Color::from_rgb(1.0, 0.65, 0.3);

/// The property that the rectangle stands for, with the value that an undo gives it.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Region(Rect2i),
    InitialArea(Vector2),
}

#[derive(Clone, PartialEq)]
pub struct Guides {
    subject: Subject,
    is_spatial: bool,
    frame: Frame,
    /// Two opposite corners, in the coordinates of `frame`.
    corners: [Vec2; 2],
    kinds: Vec<Kind>,
}

/// The corner that the mouse holds, and the opposite one.
#[derive(Clone, Copy)]
pub struct Drag {
    held: Vec2,
    opposite: Vec2,
    has_moved: bool,
}

impl Guides {
    pub const CLASSES: [&str; 3] = ["NavGrid", "CrowdMultiMesh", "CrowdMultiMesh2D"];

    pub fn of(node: Gd<Node>) -> Option<Self> {
        (node.try_cast::<NavGrid>()).map_or_else(Self::of_crowd, |grid| Self::of_grid(&grid.bind()))
    }

    fn of_grid(grid: &NavGrid) -> Option<Self> {
        let outline = grid.editable_region()?;
        let corners = [outline.shown.position, outline.shown.end()];
        Some(Self {
            subject: Subject::Region(outline.stored),
            is_spatial: outline.is_spatial,
            frame: outline.frame,
            corners: corners.map(|corner| to_core(corner).as_vec2()),
            kinds: Vec::new(),
        })
    }

    fn of_crowd(node: Gd<Node>) -> Option<Self> {
        let shared = CROWDS_IN_TREE.with(|crowds| crowds.get(node.instance_id()))?;
        let (properties, crowd) = (properties(&shared)?, shared.borrow());
        let (mut frame, kinds) = (crowd.placed.frame()?, crowd.settings.kinds.clone());
        frame.to_plane = Affine2::from_translation(frame.to_plane.translation);
        let side = SpawnArea::side_around(properties.initial_count, kinds.first()?.radius);
        let size = properties.initial_area_size;
        let half = properties.initial_area().unwrap_or(Vec2::splat(side)) / 2.0;
        Some(Self {
            subject: Subject::InitialArea(Vector2::from_plane(size, 0.0)),
            is_spatial: node.is_class("Node3D"),
            frame,
            corners: [-half, half],
            kinds,
        })
    }

    pub fn belong_on(&self, screen: &Screen) -> bool {
        self.is_spatial == matches!(screen, Screen::Spatial(_))
    }

    pub fn annotate(&self, drag: Option<Drag>) -> Annotations {
        let corners = drag.map_or(self.corners, |drag| [drag.held, drag.opposite]);
        let points = around(corners).map(|corner| self.place(corner)).to_vec();
        let label = match self.subject {
            Subject::Region(_) => "Region",
            Subject::InitialArea(_) => "Initial area",
        };
        let mut annotations = Annotations {
            lines: vec![([&points[..], &points[..1]].concat(), OUTLINE)],
            dots: vec![Dots {
                points,
                radius: HANDLE_RADIUS,
                label,
                color: OUTLINE,
            }],
        };
        self.add_rings(&mut annotations);
        annotations
    }

    fn add_rings(&self, annotations: &mut Annotations) {
        type Measure = fn(&Kind) -> Option<f32>;
        let rings: [(_, _, Measure); 3] = [
            ("Radius", Color::WHITE, |kind| Some(kind.radius)),
            ("Attack range", Color::TOMATO, |kind| {
                Some(kind.radius + kind.attack?.range)
            }),
            ("Sight range", Color::LIGHT_SKY_BLUE, |kind| {
                Some(kind.sight_range).filter(|&range| range > 0.0)
            }),
        ];
        for (label, color, measure) in rings {
            let mut points = Vec::new();
            for radius in self.kinds.iter().filter_map(measure) {
                let angles = (0..=RING_POINTS).map(|index| index as f32 * TAU / RING_POINTS as f32);
                let ring = angles.map(|angle| self.place(Vec2::from_angle(angle) * radius));
                annotations.lines.push((ring.collect(), color));
                points.push(self.place(Vec2::X * radius));
            }
            annotations.dots.push(Dots {
                points,
                radius: 1.0,
                label,
                color,
            });
        }
    }

    /// Starts a drag if `pixel` is on a handle.
    pub fn grab(&self, screen: &Screen, pixel: Vector2) -> Option<Drag> {
        let corners = around(self.corners);
        let is_hit = |&corner: &Vec2| {
            (screen.project(self.place(corner)))
                .is_some_and(|at| at.distance_to(pixel) < GRAB_RADIUS)
        };
        let index = corners.iter().position(is_hit)?;
        Some(Drag {
            held: corners[index],
            opposite: corners[(index + 2) % corners.len()],
            has_moved: false,
        })
    }

    /// A region keeps its opposite corner, and an initial area stays centred on its node.
    pub fn moved(&self, drag: Drag, screen: &Screen, pixel: Vector2) -> Drag {
        let local = |point| self.frame.to_plane.inverse().transform_point2(point);
        let point = screen.unproject(pixel, self.frame.height).map(local);
        let (held, opposite) = match (point.filter(|point| point.is_finite()), self.subject) {
            (None, _) => return drag,
            (Some(point), Subject::Region(_)) => (point.round(), drag.opposite),
            (Some(point), Subject::InitialArea(_)) => (point, -point),
        };
        Drag {
            held,
            opposite,
            has_moved: true,
        }
    }

    /// Sets the property, in an action that can be undone.
    pub fn commit(&self, drag: Drag, node: &Gd<Node>) {
        let history = EditorInterface::singleton().get_editor_undo_redo();
        let Some(mut history) = history.filter(|_| drag.has_moved) else {
            return;
        };
        let (corner, size) = (
            drag.held.min(drag.opposite),
            (drag.held - drag.opposite).abs(),
        );
        let (action, property, old, new) = match self.subject {
            Subject::Region(old) => {
                let [corner, size] = [corner, size.max(Vec2::ONE)].map(|v| to_godot(v.as_ivec2()));
                let new = Rect2i::new(corner, size).to_variant();
                ("Resize Region", "region", old.to_variant(), new)
            }
            Subject::InitialArea(old) => {
                let new = Vector2::from_plane(size, 0.0).snapped(Vector2::splat(0.01));
                let (old, new) = (old.to_variant(), new.to_variant());
                ("Resize Initial Area", "initial_area_size", old, new)
            }
        };
        history.create_action(action);
        history.add_do_property(node, property, &new);
        history.add_undo_property(node, property, &old);
        history.commit_action();
    }

    fn place(&self, point: Vec2) -> Vec3 {
        (self.frame.to_plane.transform_point2(point)).extend(self.frame.height)
    }
}

/// Returns the four corners of a rectangle, in order around it.
fn around([a, b]: [Vec2; 2]) -> [Vec2; 4] {
    [a, a.with_x(b.x), b, a.with_y(b.y)]
}
