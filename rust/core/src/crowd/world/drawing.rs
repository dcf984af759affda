//! Hands a crowd's bodies to the drawing code.

use super::World;
use crate::crowd::draw::instances::{Instances, View};
use crate::crowd::draw::poses::{Cast, Living};
use crate::crowd::state::crowds::CrowdId;

impl World {
    /// Picks the agents and corpses of a crowd that `view` shows.
    pub fn instances(&mut self, crowd: CrowdId, view: &View) -> Instances<'_> {
        let (crowds, scratch) = (&self.state.crowds, &mut self.scratch);
        let bodies = &self.state.bodies;
        let living = if crowds.living() > crowds[crowd].records.living() {
            let copy = &mut scratch.solver.spare;
            (scratch.batches).catch_up(crowds, bodies, self.index.revision(), copy);
            Living::of(copy, scratch.batches.blocks_of(crowd))
        } else {
            Living::of(bodies, 0..bodies.blocks())
        };
        let cast = Cast {
            living,
            corpses: &crowds[crowd].corpses,
            lag: 1.0 - view.interpolation.clamp(0.0, 1.0),
            step_seconds: crowds[crowd].clock.latest_step,
        };
        let extent = (self.index.extent(), self.index.largest_radius());
        (scratch.draw_list).pick(
            cast,
            extent,
            self.state.frame,
            view,
            self.simd.0,
            &mut self.workers,
        )
    }
}
