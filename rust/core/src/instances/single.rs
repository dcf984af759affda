//! Describes how one body is drawn, so that a game can put something that looks the same in its
//! place.

use crate::crowd::bodies::tint;
use fearless_simd::dispatch;
use glam::{Affine2, Affine3A, U16Vec2, Vec2, Vec4};

use super::culling::Instances;
use super::instances_3d::{STEPS_PER_ROW, columns_with_looks};
use super::look::{KindLook, SheetFrame};
use super::look_table::LookTable;
use super::packing::{FLOATS_2D, FULL_WEIGHT, from_half_float};

/// Each coordinate of a frame in a sheet is below this.
const SHEET_SIDE: u32 = 8192;

/// One body of a 3D crowd.
pub struct ModelPose {
    /// The index of its kind.
    pub kind: usize,
    /// The transform of its instance.
    pub transform: Affine3A,
    /// The tint, without any fading.
    pub color: Vec4,
    /// The custom data of its instance.
    pub custom: Vec4,
}

/// One body of a 2D crowd.
pub struct SpritePose {
    /// The index of its kind.
    pub kind: usize,
    /// The transform from the pixels of its look to the plane. The origin is the body's position.
    pub transform: Affine2,
    /// The tint, without any fading.
    pub color: Vec4,
    /// The custom data of its instance.
    pub custom: Vec4,
    /// The index of its frame, if its look has clips.
    pub frame: Option<usize>,
}

impl ModelPose {
    /// Returns the rows of the pose texture that are blended, each with its weight. The look must
    /// have clips.
    pub fn rows(&self) -> impl Iterator<Item = (usize, f32)> {
        let [places @ .., coded] = self.custom.to_array().map(from_half_float);
        let [second, third] =
            [coded & 31, coded >> 5 & 31].map(|weight| weight as f32 / FULL_WEIGHT);
        let layers = places
            .into_iter()
            .zip([1.0 - second - third, second, third]);
        let rows = layers.flat_map(|(place, weight)| {
            let row = place as f32 / STEPS_PER_ROW;
            [
                (row as usize, weight * (1.0 - row.fract())),
                (row as usize + 1, weight * row.fract()),
            ]
        });
        rows.filter(|&(_, weight)| weight > 1e-4)
    }
}

impl Instances<'_> {
    /// Returns the only body as [`Self::into_batches`] would write it.
    pub fn into_model_pose(self, looks: &[KindLook], placement: Affine3A) -> Option<ModelPose> {
        let (block, kind, color) = self.only_body()?;
        let (looks, placement) = (
            LookTable::new(self.bodies, looks, true),
            self.in_local_frame(placement),
        );
        let floats = dispatch!(self.simd, simd => columns_with_looks(simd, &looks, block, 1, &placement).map(|column| column[0]));
        let column = |index: usize| [floats[index], floats[4 + index], floats[8 + index]];
        Some(ModelPose {
            kind,
            transform: Affine3A::from_cols_array_2d(&[0, 1, 2, 3].map(column)),
            color,
            custom: Vec4::from_slice(&floats[16..]),
        })
    }

    /// Returns the only body as [`Self::write_looks_2d`] would write it.
    pub fn into_sprite_pose(
        self,
        rotate: bool,
        looks: &[KindLook],
        sheet: &[SheetFrame],
    ) -> Option<SpritePose> {
        let (_, kind, color) = self.only_body()?;
        // Each frame becomes one pixel at the body's position, and its place in the sheet tells its
        // index.
        let numbered = Vec::from_iter((0..sheet.len() as u32).map(|index| SheetFrame {
            position: U16Vec2::new((index % SHEET_SIDE) as u16, (index / SHEET_SIDE) as u16),
            size: U16Vec2::ONE,
            ..SheetFrame::default()
        }));
        let mut floats = [0.0; FLOATS_2D];
        self.write_looks_2d(
            Affine2::IDENTITY,
            rotate,
            looks,
            &numbered,
            &mut floats,
            &mut [0.0],
        );
        let column = |index: usize| Vec2::new(floats[index], floats[4 + index]);
        let [x, y] = [floats[12], floats[13]].map(|coded| from_half_float(coded) % SHEET_SIDE);
        Some(SpritePose {
            kind,
            transform: Affine2::from_cols(column(0), column(1), column(3)),
            color,
            custom: Vec4::from_slice(&floats[12..]),
            frame: looks
                .get(kind)
                .unwrap_or(&looks[0])
                .clips
                .as_ref()
                .map(|_| (y * SHEET_SIDE + x) as usize),
        })
    }

    /// Returns the block, the kind and the tint of the body that
    /// [`Drawing::instance_of`](super::Drawing::instance_of) has picked.
    fn only_body(&self) -> Option<(usize, usize, Vec4)> {
        let block = self.visible.iter().position(|&lanes| lanes == 1)?;
        let kind = dispatch!(self.simd, simd => self.bodies.kinds(simd, block, 1)[0]);
        Some((
            block,
            kind as usize,
            tint::unpack(self.bodies.tints(block)[0]),
        ))
    }
}
