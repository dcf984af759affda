//! Deals the visible bodies into batches, one for each look and band of detail.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Affine3A;

use super::look::Eye;
use super::packing::{FLOATS_3D, store};
use super::poses::Spots;
use super::solids::dressed_rows;
use super::wardrobe::{Costume, Wardrobe};
use crate::crowd::plane::lanes::{Floats, Lanes, TINY, scramble, set_lanes, splat};
use crate::crowd::snug::resize_snugly;
use crate::crowd::state::body_list::CHUNK;
use crate::crowd::workers::Workers;

/// Each agent changes band up to this share nearer or farther, so that no line runs through a crowd.
const SPREAD: f32 = 0.15;

#[derive(Default)]
pub struct Dealing {
    /// Of each body in view.
    batches: Vec<Lanes<u16>>,
    /// For each chunk, how many it has in each batch.
    counts: Vec<u32>,
    totals: Vec<usize>,
}

/// The agents and corpses in view, by draw call.
pub struct Batches<'a> {
    dealing: &'a Dealing,
    wardrobe: Wardrobe<'a>,
    visible: &'a [u8],
    placement: Affine3A,
    simd: Level,
    workers: &'a mut Workers,
}

impl Dealing {
    pub(super) fn deal<'a>(
        &'a mut self,
        wardrobe: Wardrobe<'a>,
        (visible, eyes): (&'a [u8], &[Eye]),
        placement: Affine3A,
        (simd, workers): (Level, &'a mut Workers),
    ) -> Batches<'a> {
        let ends = (wardrobe.costumes.iter())
            .map(|Costume { look, .. }| usize::from(look.first_batch) + look.band_limits.len() + 1);
        let count = ends.max().expect("there is a look");
        resize_snugly(&mut self.batches, visible.len(), Lanes::default());
        self.counts.clear();
        self.counts.resize(visible.len().div_ceil(CHUNK) * count, 0);
        let outputs = (self.batches.chunks_mut(CHUNK)).zip(self.counts.chunks_mut(count));
        let chunks = visible.chunks(CHUNK).enumerate().zip(outputs);
        workers.for_each(chunks, |((chunk, visible), outputs)| {
            dispatch!(simd, simd => choose(simd, &wardrobe, eyes, (chunk * CHUNK, visible), outputs));
        });
        let total = |batch| {
            self.counts
                .chunks(count)
                .map(|own| own[batch] as usize)
                .sum::<usize>()
        };
        self.totals.clear();
        self.totals.extend((0..count).map(total));
        Batches {
            dealing: self,
            wardrobe,
            visible,
            placement,
            simd,
            workers,
        }
    }
}

#[inline(always)]
fn choose<S: Simd>(
    simd: S,
    wardrobe: &Wardrobe,
    eyes: &[Eye],
    (first_block, visible): (usize, &[u8]),
    (batches, counts): (&mut [Lanes<u16>], &mut [u32]),
) {
    for ((block, &visible), batches) in (first_block..).zip(visible).zip(batches) {
        if visible == 0 {
            continue;
        }
        let (spots, rise) = (
            wardrobe.cast.spots(simd, block),
            wardrobe.cast.rises(simd, block),
        );
        let pixels = pixels_per_radius(spots, rise, eyes).to_array();
        for lane in set_lanes(visible.into()) {
            let (kind, entry) = wardrobe.cast.kind_and_entry(block, lane);
            let luck = scramble(entry).cast_signed() as f32 / i32::MAX as f32;
            let (look, size) = (
                wardrobe.costume(kind).look,
                pixels[lane] * (1.0 + SPREAD * luck),
            );
            let band = look
                .band_limits
                .iter()
                .filter(|&&limit| size < limit)
                .count();
            batches[lane] = look.first_batch + band as u16;
            counts[usize::from(batches[lane])] += 1;
        }
    }
}

/// For the eye that sees each body largest.
#[inline(always)]
fn pixels_per_radius<S: Simd>(
    Spots { position, radius }: Spots<S>,
    rise: Floats<S>,
    eyes: &[Eye],
) -> Floats<S> {
    let mut most = splat(
        radius.simd,
        if eyes.is_empty() { f32::INFINITY } else { 0.0 },
    );
    for eye in eyes {
        let mut pixels = radius * eye.pixels_per_unit;
        if let Some(at) = eye.position {
            let (x, y, z) = (position.x - at.x, position.y - at.y, rise - at.z);
            pixels /= (x * x + y * y + (z * z + TINY)).sqrt();
        }
        most = most.max(pixels);
    }
    most
}

impl Batches<'_> {
    /// How many instances each has.
    pub fn counts(&self) -> &[usize] {
        &self.dealing.totals
    }

    /// For each instance in the order in which they are written, its batch and a small number that
    /// stays its own from frame to frame. Two corpses may share one.
    pub fn keys(&self) -> impl Iterator<Item = (usize, u32)> {
        let (cast, blocks) = (
            &self.wardrobe.cast,
            self.visible.iter().zip(&self.dealing.batches),
        );
        blocks
            .enumerate()
            .flat_map(move |(block, (&visible, batches))| {
                set_lanes(visible.into()).map(move |lane| {
                    let key = cast.kind_and_entry(block, lane).1.wrapping_mul(2);
                    (
                        usize::from(batches[lane]),
                        key | u32::from(cast.is_living(block)),
                    )
                })
            })
    }

    /// Writes each batch into its buffer. An instance that has clips holds, in place of the four
    /// plain numbers, three places in the table of poses and then their weights and the flash.
    ///
    /// # Panics
    /// If a buffer is missing, or shorter than [`FLOATS_3D`] for each instance.
    pub fn write(self, buffers: Vec<&mut [f32]>) {
        let Self {
            dealing,
            wardrobe,
            visible,
            placement,
            simd,
            workers,
        } = self;
        let count = dealing.totals.len();
        let mut rests = Vec::from_iter(
            (buffers.into_iter()).map(|buffer| buffer.as_chunks_mut::<FLOATS_3D>().0),
        );
        let mut parts = Vec::from_iter(dealing.counts.iter().enumerate().map(|(index, &len)| {
            let part = rests[index % count].split_off_mut(..len as usize);
            part.expect("a buffer holds its batch").iter_mut()
        }));
        let inputs = visible.chunks(CHUNK).zip(dealing.batches.chunks(CHUNK));
        let chunks = inputs.enumerate().zip(parts.chunks_mut(count));
        workers.for_each(chunks, |((chunk, (visible, batches)), parts)| {
            dispatch!(simd, simd => write_chunk(simd, (&wardrobe, &placement), chunk * CHUNK, (visible, batches), parts));
        });
    }
}

#[inline(always)]
fn write_chunk<S: Simd>(
    simd: S,
    (wardrobe, placement): (&Wardrobe, &Affine3A),
    first_block: usize,
    (visible, batches): (&[u8], &[Lanes<u16>]),
    parts: &mut [std::slice::IterMut<[f32; FLOATS_3D]>],
) {
    for ((block, &visible), batches) in (first_block..).zip(visible).zip(batches) {
        if visible != 0 {
            let quads = dressed_rows(simd, wardrobe, (block, visible), placement);
            for lane in set_lanes(visible.into()) {
                let instance = parts[usize::from(batches[lane])].next();
                store(&quads, lane, instance.expect("it was counted"));
            }
        }
    }
}
