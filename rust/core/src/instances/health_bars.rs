//! Writes a bar for each visible agent that is hurt.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

use super::bodies::{DrawnBodies, DrawnCircles};
use super::culling::Instances;
use super::packing::{placed, store_instances};
use crate::crowd::bodies::list::CHUNK;
use crate::crowd::geometry::lanes::{LANES, Lanes, columns_of, load, set_lanes, splat};

/// The floats of a bar, which are a transform and custom data, in 2D and in 3D.
pub const BAR_FLOATS: [usize; 2] = [12, 16];
/// A bar is this many radii wide, and this many above the top of its agent.
const WIDTH: f32 = 2.2;
const GAP: f32 = 0.5;

/// The bars of the agents of one block. Heights are in y.
#[derive(Clone, Copy)]
struct BarBlock {
    position: [Lanes; 3],
    width: Lanes,
    health: Lanes,
    /// One bit is set for each agent that has a bar.
    lanes: u8,
}

/// The bars of one crowd. Reuse it between frames.
#[derive(Default)]
pub struct HealthBars {
    chunks: Vec<Vec<BarBlock>>,
}

fn count_bars(blocks: &[BarBlock]) -> usize {
    blocks
        .iter()
        .map(|block| block.lanes.count_ones() as usize)
        .sum()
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
        bars.chunks
            .resize_with(visible.len().div_ceil(CHUNK), Vec::new);
        let (bodies, level, up) = (
            self.bodies,
            self.simd,
            if is_3d { Vec3::Y } else { Vec3::NEG_Z },
        );
        self.workers.for_each(
            visible.chunks(CHUNK).enumerate().zip(&mut bars.chunks),
            |((chunk, visible), bars)| {
                bars.clear();
                dispatch!(level, simd => for (block, &lanes) in (chunk * CHUNK..).zip(visible) {
                    if lanes != 0 && bodies.is_living(block) {
                        let own = find_bars(simd, &bodies, block, lanes, (tops, up));
                        bars.extend((own.lanes != 0).then_some(own));
                    }
                });
            },
        );
        bars.chunks.iter().map(|own| count_bars(own)).sum()
    }

    /// Writes the bars that were found. Each is a unit square that is scaled to its width, and has
    /// the share of health that is left as its first custom value. In 2D, X and Z of `placement`
    /// are x and y.
    pub fn write_health_bars(
        &mut self,
        bars: &HealthBars,
        placement: Affine3A,
        is_3d: bool,
        mut buffer: &mut [f32],
    ) {
        let (placement, floats) = (
            self.in_local_frame(placement),
            BAR_FLOATS[usize::from(is_3d)],
        );
        let parts = bars.chunks.iter().map(|own| {
            (
                own,
                buffer
                    .split_off_mut(..count_bars(own) * floats)
                    .unwrap_or_default(),
            )
        });
        let level = self.simd;
        self.workers
            .for_each(Vec::from_iter(parts).into_iter(), |(bars, mut out)| {
                dispatch!(level, simd => for block in bars {
                    let own = out.split_off_mut(..block.lanes.count_ones() as usize * floats);
                    write_bars(simd, block, &placement, is_3d, own.unwrap_or_default());
                });
            });
    }
}

#[inline(always)]
fn write_bars<S: Simd>(
    simd: S,
    bars: &BarBlock,
    placement: &Affine3A,
    is_3d: bool,
    out: &mut [f32],
) {
    let [x, y, z] = &bars.position;
    let at = placed(placement, [load(simd, x), load(simd, y), load(simd, z)]);
    let (width, zero) = (load(simd, &bars.width), splat(simd, 0.0));
    let mut rows = [[load(simd, &bars.health), zero, zero, zero]; 4];
    for (axis, out) in rows[..3].iter_mut().enumerate() {
        let (row, origin) = (
            placement.matrix3.row(axis),
            at[axis] + placement.translation[axis],
        );
        *out = match is_3d {
            true => [width * row.x, width * row.y, width * row.z, origin],
            false => [width * row.x, width * row.z, zero, origin],
        };
    }
    let [[a, b, c, d], [e, f, g, h], [i, j, k, l], [health, ..]] = rows;
    if is_3d {
        let columns = [a, b, c, d, e, f, g, h, i, j, k, l, health, zero, zero, zero];
        store_instances(&columns, bars.lanes, out.as_chunks_mut().0);
    } else {
        let columns = [a, b, c, d, i, j, k, l, health, zero, zero, zero];
        store_instances(&columns, bars.lanes, out.as_chunks_mut().0);
    }
}

#[inline(always)]
fn find_bars<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    block: usize,
    lanes: u8,
    (tops, up): (&[Option<f32>], Vec3),
) -> BarBlock {
    let (crowd, entries) = (bodies.crowd, bodies.entries(block));
    // An agent without a bar keeps a full health of zero.
    let mut values = [[0.0; 4]; LANES];
    for lane in set_lanes(lanes.into()) {
        let record = crowd.records[entries[lane]];
        let full = crowd.full_health.get(entries[lane] as usize);
        if let Some((&full, &Some(top))) = full.zip(tops.get(usize::from(record.kind))) {
            values[lane] = [record.health, full, top, 0.0];
        }
    }
    let [health, full, top, _] = columns_of(simd, &values);
    let DrawnCircles { position, radius } = bodies.circles(simd, block);
    let height = radius * (top + GAP);
    BarBlock {
        position: [
            position.x.to_array(),
            (bodies.rises(simd, block) + height * up.y).to_array(),
            (position.y + height * up.z).to_array(),
        ],
        width: (radius * WIDTH).to_array(),
        health: (health / full).to_array(),
        lanes: health.simd_lt(full).to_bitmask() as u8,
    }
}
