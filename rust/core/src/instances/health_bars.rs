//! Writes a bar for each visible agent that is hurt.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::bodies::{DrawnBodies, DrawnCircles};
use super::culling::Instances;
use super::packing::store_instances;
use crate::crowd::bodies::list::CHUNK;
use crate::crowd::geometry::lanes::{Bits, Floats, Ints, LANES, columns_of, set_lanes};

/// The position of a bar in the world's local coordinates, with the height above the crowd's base as
/// y, and then its width. The lowest eight bits of the width hold the share of health that is left.
pub type Bar = [f32; 4];

/// A bar is this many radii wide, and this many above the top of its agent.
const WIDTH: f32 = 2.2;
const GAP: f32 = 0.5;
const FULL_HEALTH: u32 = 0xff;

/// The bars of one crowd. Reuse it between frames.
#[derive(Default)]
pub struct HealthBars {
    /// Each chunk of agents has a list, and the number of its entries that are in use.
    chunks: Vec<(Vec<Bar>, usize)>,
}

impl Instances<'_> {
    /// Finds the bars, and returns how many there are. `tops` has the height of each kind's look in
    /// radii, or `None` for a kind without bars. In 2D that height is toward -y.
    pub fn find_health_bars(
        &mut self,
        tops: &[Option<f32>],
        is_3d: bool,
        bars: &mut HealthBars,
    ) -> usize {
        let visible = if self.bodies.crowd.full_health.is_empty() {
            &[]
        } else {
            self.visible
        };
        (bars.chunks).resize_with(visible.len().div_ceil(CHUNK), Default::default);
        let (bodies, level) = (self.bodies, self.simd);
        let up = if is_3d { Vec3::Y } else { Vec3::NEG_Z };
        let tops: [f32; 256] =
            std::array::from_fn(|kind| tops.get(kind).copied().flatten().unwrap_or(f32::NAN));
        self.workers.for_each(
            visible.chunks(CHUNK).enumerate().zip(&mut bars.chunks),
            |((chunk, visible), (bars, count))| {
                *count = 0;
                dispatch!(level, simd => for (block, &lanes) in (chunk * CHUNK..).zip(visible) {
                    if lanes != 0 && bodies.is_living(block) {
                        let (columns, lanes) = find_bars(simd, &bodies, block, lanes, (&tops, up));
                        let end = *count + lanes.count_ones() as usize;
                        bars.resize(bars.len().max(end), Bar::default());
                        store_instances(&columns, lanes, &mut bars[*count..end]);
                        *count = end;
                    }
                });
            },
        );
        bars.chunks.iter().map(|(_, count)| count).sum()
    }

    /// Copies the bars that were found to the start of `buffer`, which must have room for them.
    pub fn write_health_bars(&mut self, bars: &HealthBars, mut buffer: &mut [u8]) {
        let parts = bars.chunks.iter().filter_map(|(bars, count)| {
            let bytes: &[u8] = bytemuck::cast_slice(&bars[..*count]);
            Some((bytes, buffer.split_off_mut(..bytes.len())?))
        });
        (self.workers).for_each(Vec::from_iter(parts).into_iter(), |(bytes, out)| {
            out.copy_from_slice(bytes)
        });
    }
}

/// Returns the columns of the bars of a block, and one bit for each agent that has a bar. A kind
/// without bars has NaN in `tops`.
#[inline(always)]
fn find_bars<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    block: usize,
    lanes: u8,
    (tops, up): (&[f32; 256], Vec3),
) -> ([Floats<S>; 4], u8) {
    let (crowd, entries) = (bodies.crowd, bodies.entries(block));
    let mut values = [[0.0; 4]; LANES];
    for lane in set_lanes(lanes.into()) {
        let record = crowd.records[entries[lane]];
        let full = crowd.full_health.get(entries[lane] as usize).copied();
        values[lane] = [
            record.health,
            full.unwrap_or(0.0),
            tops[usize::from(record.kind)],
            0.0,
        ];
    }
    let [health, full, top, _] = columns_of(simd, &values);
    let DrawnCircles { position, radius } = bodies.circles(simd, block);
    let height = radius * (top + GAP);
    let share = (health / full * FULL_HEALTH as f32)
        .ceil()
        .min(FULL_HEALTH as f32);
    let width = (radius * WIDTH).bitcast::<Bits<S>>() & !FULL_HEALTH;
    let columns = [
        position.x,
        bodies.rises(simd, block) + height * up.y,
        position.y + height * up.z,
        (width | share.to_int::<Ints<S>>().cast_unsigned()).bitcast(),
    ];
    (
        columns,
        (health.simd_lt(full) & top.simd_eq(top)).to_bitmask() as u8,
    )
}
