//! Writes a bar for each visible agent that is hurt.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

use super::bodies::DrawnBodies;
use super::culling::Instances;
use crate::crowd::bodies::list::CHUNK;
use crate::crowd::geometry::lanes::set_lanes;

/// The floats of a bar, which are a transform and custom data, in 2D and in 3D.
pub const BAR_FLOATS: [usize; 2] = [12, 16];
/// A bar is this many radii wide, and this many above the top of its agent.
const WIDTH: f32 = 2.2;
const GAP: f32 = 0.5;

/// One bar. Its height is in y.
#[derive(Clone, Copy)]
struct Bar {
    position: Vec3,
    width: f32,
    health: f32,
}

/// The bars of one crowd. Reuse it between frames.
#[derive(Default)]
pub struct HealthBars {
    chunks: Vec<Vec<Bar>>,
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
                    add_bars(simd, &bodies, block, lanes, (tops, up), bars);
                });
            },
        );
        bars.chunks.iter().map(Vec::len).sum()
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
                    .split_off_mut(..own.len() * floats)
                    .unwrap_or_default(),
            )
        });
        self.workers
            .for_each(Vec::from_iter(parts).into_iter(), |(bars, out)| {
                for (bar, out) in bars.iter().zip(out.chunks_exact_mut(floats)) {
                    let (at, axes) = (
                        placement.transform_point3(bar.position),
                        placement.matrix3 * bar.width,
                    );
                    let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
                    match is_3d {
                        true => out.copy_from_slice(&[
                            x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z,
                            bar.health, 0.0, 0.0, 0.0,
                        ]),
                        false => out.copy_from_slice(&[
                            x.x, z.x, 0.0, at.x, x.z, z.z, 0.0, at.z, bar.health, 0.0, 0.0, 0.0,
                        ]),
                    }
                }
            });
    }
}

#[inline(always)]
fn add_bars<S: Simd>(
    simd: S,
    bodies: &DrawnBodies,
    block: usize,
    lanes: u8,
    (tops, up): (&[Option<f32>], Vec3),
    bars: &mut Vec<Bar>,
) {
    if lanes == 0 || !bodies.is_living(block) {
        return;
    }
    let entries = bodies.entries(block);
    let (circles, rises) = (bodies.circles(simd, block), bodies.rises(simd, block));
    for lane in set_lanes(lanes.into()) {
        let full = bodies
            .crowd
            .full_health
            .get(entries[lane] as usize)
            .copied()
            .unwrap_or(0.0);
        let record = bodies.crowd.records[entries[lane]];
        if let Some(&Some(top)) = tops
            .get(usize::from(record.kind))
            .filter(|_| record.health < full)
        {
            let (at, radius) = (circles.position.lane(lane), circles.radius[lane]);
            let position = Vec3::new(at.x, rises[lane], at.y) + up * radius * (top + GAP);
            bars.push(Bar {
                position,
                width: radius * WIDTH,
                health: record.health / full,
            });
        }
    }
}
