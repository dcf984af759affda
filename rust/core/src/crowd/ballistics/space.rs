//! Tells a body that is off the ground what is above, below and ahead of it.
//!
//! Positions are local, and heights are measured from the base of the crowd's elevation.

use glam::Vec2;

use crate::crowd::ground::columns::{Columns, Gap};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::terrain::{Elevation, Terrain};
use crate::crowd::kinds::Kind;
use crate::crowd::members::Settings;
use crate::grid::Segment;

/// A body has left the level once it is this many of its usual radii below the lowest floor.
const BOTTOMLESS: f32 = 20.0;
/// A body in the air gets onto a surface that is this share of its crouching height above its feet.
const STEP: f32 = 0.3;
/// A line is tested at points that are this many cells apart.
const SAMPLE_CELLS: f32 = 0.45;

const OPEN_GROUND: Gap = Gap {
    floor: 0.0,
    ceiling: f32::INFINITY,
};

#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub ground: Option<&'a GroundMaps>,
    pub layers: u32,
    /// The height of the lowest opening that the body gets through.
    pub room: f32,
    pub gravity: f32,
    scale: f32,
    unit_radius: f32,
}

impl<'a> Space<'a> {
    pub fn new(ground: Option<&'a GroundMaps>, settings: &Settings, kind: &Kind) -> Self {
        Self {
            ground,
            layers: kind.layers,
            room: kind.crouching_height(),
            gravity: settings.rules.gravity,
            scale: settings.elevation.scale,
            unit_radius: kind.unit_radius,
        }
    }

    /// Returns the highest surface that does not count as a wall.
    pub fn step(self) -> f32 {
        self.room * STEP
    }

    /// Returns the height below which a body has fallen out of the level.
    pub fn bottom(self) -> f32 {
        self.terrain().bounds().0 - BOTTOMLESS * self.unit_radius
    }

    pub fn in_grid_unit(self, height: f32) -> f32 {
        height / self.scale
    }

    pub fn floor_at(self, position: Vec2, sheet: u32) -> f32 {
        self.terrain().height_at(position, sheet)
    }

    /// Returns the gap that feet at `height` are in, or the next one above if they are in a solid.
    pub fn gap_at(self, position: Vec2, height: f32) -> Gap {
        self.ground.map_or(OPEN_GROUND, |ground| {
            self.columns(ground)
                .gap_at(ground.plain().grid_point(position), height)
        })
    }

    /// Returns whether feet at `height` can make a move of no more than [`Self::longest_move`].
    pub fn is_clear(self, from: Vec2, to: Vec2, height: f32) -> bool {
        self.ground.is_none_or(|ground| {
            let ends = [from, to].map(|end| ground.plain().grid_point(end));
            let line = Segment::new(ends[0], ends[1]);
            (ends.into_iter()).all(|end| {
                self.columns(ground).gap_along(end, line, height).floor <= height + self.step()
            })
        })
    }

    /// Works like [`Self::is_clear`] for a line of any length.
    pub fn is_line_clear(self, from: Vec2, to: Vec2, height: f32) -> bool {
        let ends = self.points(from, to);
        (ends.clone().zip(ends.skip(1))).all(|(from, to)| self.is_clear(from, to, height))
    }

    /// Returns points along a line, including its ends, so close that they miss no cell.
    pub fn points(self, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + Clone + use<> {
        let count = (from.distance(to) / self.longest_move())
            .ceil()
            .clamp(1.0, 1024.0);
        (0..=count as u32).map(move |index| from.lerp(to, index as f32 / count))
    }

    pub fn longest_move(self) -> f32 {
        self.ground.map_or(f32::INFINITY, |ground| {
            SAMPLE_CELLS / ground.plain().cells_per_unit.max_element()
        })
    }

    fn terrain(self) -> Terrain<'a> {
        Terrain::of(
            self.ground,
            Elevation {
                base: 0.0,
                scale: self.scale,
            },
        )
    }

    fn columns(self, ground: &GroundMaps) -> Columns<'_> {
        Columns {
            grid: &ground.plain().grid,
            scale: self.scale,
            layers: self.layers,
            room: self.room,
        }
    }
}
