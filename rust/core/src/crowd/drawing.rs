//! Hands a crowd's bodies to the drawing code, and has them play clips.

use super::World;
use super::animations::Playback;
use super::bodies::attributes::sway;
use super::bodies::records::AgentId;
use super::draw::instances::{Instances, LivingExtent, View};
use super::draw::poses::{DrawnBodies, LivingBlocks};
use super::ground::terrain::Terrain;
use super::members::CrowdId;

impl World {
    /// Has agents show the clip `name` over all else that they do, once or until it is replaced.
    /// An empty name ends it. A save holds it, and only drawing heeds it.
    pub fn play_clip(&mut self, crowd: CrowdId, ids: &[AgentId], name: &str, loops: bool) {
        let crowd = &mut self.state.crowds[crowd];
        let now = crowd.clock.seconds;
        let play = (!name.is_empty()).then(|| Playback {
            clip: crowd.animations.clip_named(name),
            loops,
            began: now,
            stopped: f64::INFINITY,
        });
        for entry in ids.iter().filter_map(|&id| crowd.records.find(id)) {
            crowd.animations.play(entry, play, now);
        }
    }

    /// The names that [`World::play_clip`] has been given, in the order of
    /// [`ClipSet::named`](crate::crowd::look::ClipSet::named).
    pub fn clip_names(&self, crowd: CrowdId) -> &[String] {
        &self.state.crowds[crowd].animations.clip_names
    }

    /// Picks the agents and corpses of a crowd that `view` shows.
    pub fn instances(&mut self, crowd: CrowdId, view: &View) -> Instances<'_> {
        let extent = LivingExtent {
            bounds: self.finder(None).extent(),
            largest_radius: self.finder(None).largest_radius(),
        };
        let (crowds, scratch) = (&self.state.crowds, &mut self.scratch);
        let bodies = &self.state.bodies;
        let (active, blocks) = if crowds.living() > crowds[crowd].records.living() {
            let copy = &mut scratch.solver.spare;
            (scratch.by_crowd).catch_up(crowds, bodies, self.broadphase.revision(), copy);
            (&*copy, scratch.by_crowd.blocks_of(crowd))
        } else {
            (&bodies.active, 0..bodies.active.blocks())
        };
        let drawn = DrawnBodies {
            living: LivingBlocks::of(crowd, active, blocks, &bodies.sleepers),
            crowd: &crowds[crowd],
            terrain: Terrain::of(self.ground.as_ref(), crowds[crowd].settings.elevation),
            rises: &[],
            sway: sway(crowds[crowd].clock.seconds),
            lag: 1.0 - view.interpolation.clamp(0.0, 1.0),
        };
        (scratch.draw_list).pick(
            drawn,
            extent,
            self.state.frame,
            view,
            self.simd.0,
            &mut self.workers,
        )
    }
}
