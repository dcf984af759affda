//! Turns the state of a crowd into the buffers of instanced draw calls. This covers culling, levels
//! of detail (LODs) and animation.
//!
//! A body is a living agent or a corpse. Bodies are processed in blocks of eight, one body in each
//! SIMD lane. A chunk is a run of blocks that one thread works on.

mod animation;
mod batches;
mod bodies;
mod chunks;
mod culling;
mod depth_order;
mod health_bars;
mod instances_2d;
mod instances_3d;
mod lamp_zones;
mod look;
mod look_table;
mod markers;
mod packing;
mod poses;
mod projectiles;
mod single;
mod view;

pub use batches::Batches;
pub use bodies::FALL_TIME;
pub use culling::Instances;
pub use health_bars::{Bar, HealthBars};
pub use lamp_zones::{LAMPS_PER_DRAW, Lamp, LampZones, ZoneInstances};
pub use look::{Clip, ClipSet, KindLook, MAX_ROWS, SheetFrame, Viewpoint};
pub use markers::{MARKER_FLOATS, MarkerView};
pub use packing::{FLOATS_2D, FLOATS_3D, MATERIAL_2D};
pub use projectiles::{ProjectileInstances, ProjectileLook, TRANSFORM_FLOATS};
pub use single::{ModelPose, SpritePose};
pub use view::View;

use glam::Vec4;
use smallvec::SmallVec;

use crate::crowd::ground::terrain::Terrain;
use crate::crowd::{AgentId, CrowdId, World};
use bodies::{DrawnBodies, LivingBlocks};
use chunks::{Chunks, CrowdBodies, Sides, Visibility};
use culling::{DrawList, LivingExtent};

/// The memory that drawing reuses between frames. Use one for each [`World`].
#[derive(Default)]
pub struct Drawing {
    chunks: Chunks,
    list: DrawList,
    /// Whether each agent is hidden or carried, by its entry.
    hidden: Vec<bool>,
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
        self.pick(world, crowd, view, None)
    }

    /// Picks only one agent or its corpse, even if it is hidden.
    pub fn instance_of<'a>(
        &'a mut self,
        world: &'a mut World,
        crowd: CrowdId,
        id: AgentId,
        view: &View<'a>,
    ) -> Instances<'a> {
        self.pick(world, crowd, view, Some(id))
    }

    fn pick<'a>(
        &'a mut self,
        world: &'a mut World,
        crowd: CrowdId,
        view: &View<'a>,
        only: Option<AgentId>,
    ) -> Instances<'a> {
        let (finder, heights) = (world.finder(Some(crowd)), world.height_bounds(crowd));
        let extent = LivingExtent {
            bounds: finder.extent(),
            largest_radius: finder.largest_radius(),
        };
        let (state, workers) = (&world.state, &mut world.workers);
        let (own, frame) = (&state.crowds[crowd], state.frame);
        let terrain = Terrain::of(world.ground.as_ref(), own.settings.elevation);
        let to_local = |side: Vec4| {
            side.with_z(side.truncate().as_dvec3().dot(frame.origin.extend(1.0)) as f32)
        };
        let volumes: SmallVec<[Sides; 2]> = (view.volumes.iter())
            .map(|sides| sides.iter().copied().map(to_local).collect())
            .collect();
        let visibility = Visibility {
            volumes: &volumes,
            margin: view.margin,
            rises: <[f32; 2]>::from(heights).map(|height| height - terrain.elevation.base),
        };
        let bodies = CrowdBodies {
            id: crowd,
            crowd: own,
            bodies: &state.bodies,
            broadphase: &world.broadphase,
        };
        match only.map(|id| own.records.find(id)) {
            Some(entry) => self.chunks.choose_one(
                bodies,
                entry.map(|entry| world.broadphase.place_of(crowd, entry)),
                workers,
            ),
            None => self.chunks.choose(bodies, &visibility, workers),
        }
        let living = LivingBlocks {
            crowd,
            is_alone: state.crowds.living() == own.records.living(),
            bodies: &state.bodies,
            chunks: &self.chunks,
        };
        let mut drawn = DrawnBodies::new(living, own, terrain, view);
        if let Some(id) = only {
            drawn.corpses = drawn
                .corpses
                .iter()
                .rfind(|corpse| corpse.id == id)
                .map_or(&[], std::slice::from_ref);
        } else {
            self.hidden.clone_from(&own.hidden);
            for &entry in own.carriers.keys() {
                self.hidden.resize(own.records.entries() as usize, false);
                self.hidden[entry as usize] = true;
            }
            drawn.hidden = Some(&self.hidden);
        }
        (self.list).pick(drawn, extent, frame, &visibility, world.simd.0, workers)
    }
}
