//! Turns the state of a crowd into the buffers of instanced draw calls. This covers culling, levels
//! of detail (LODs) and animation.
//!
//! A body is a living agent or a corpse. Bodies are processed in blocks of eight, one body in each
//! SIMD lane. A chunk is a run of blocks that one thread works on.

mod animation;
mod batches;
mod by_crowd;
mod culling;
mod depth_order;
mod instances_2d;
mod instances_3d;
mod look;
mod look_table;
mod packing;
mod poses;

pub use batches::Batches;
pub use culling::{Instances, View};
pub use look::{Clip, ClipSet, KindLook, MAX_ROWS, SheetFrame, Viewpoint};
pub use packing::{FLOATS_2D, FLOATS_3D};
pub use poses::FALL_TIME;

use crate::crowd::ground::terrain::Terrain;
use crate::crowd::{CrowdId, World};
use by_crowd::ByCrowd;
use culling::{DrawList, LivingExtent};
use poses::{DrawnBodies, LivingBlocks};

/// The memory that drawing reuses between frames. Use one for each [`World`].
#[derive(Default)]
pub struct Drawing {
    by_crowd: ByCrowd,
    list: DrawList,
}

impl Drawing {
    /// Picks the agents and corpses of a crowd that `view` shows. It borrows the world's threads,
    /// and changes nothing in the world.
    pub fn instances<'a>(
        &'a mut self,
        world: &'a mut World,
        crowd: CrowdId,
        view: &View<'a>,
    ) -> Instances<'a> {
        let finder = world.finder(Some(crowd));
        let extent = LivingExtent {
            bounds: finder.extent(),
            largest_radius: finder.largest_radius(),
        };
        let (is_enabled, revision) = (world.is_enabled(crowd), world.bodies_revision());
        let (crowds, bodies) = (&world.state.crowds, &world.state.bodies);
        let own = &crowds[crowd];
        let (active, blocks) = match is_enabled {
            true if crowds.living() == own.records.living() => {
                (&bodies.active, 0..bodies.active.blocks())
            }
            true => self.by_crowd.blocks_of(crowd, &world.state, revision),
            false => self.by_crowd.disabled_blocks_of(crowd, &bodies.disabled),
        };
        let living = LivingBlocks {
            crowd,
            active,
            first_active: blocks.start,
            active_blocks: blocks.len(),
            sleepers: &bodies.sleepers,
            sleeping_blocks: &[],
        };
        let terrain = Terrain::of(world.ground.as_ref(), own.settings.elevation);
        let drawn = DrawnBodies::new(living, own, terrain, view.interpolation, view.fall_times);
        let (frame, simd) = (world.state.frame, world.simd.0);
        (self.list).pick(drawn, extent, frame, view, simd, &mut world.workers)
    }
}
