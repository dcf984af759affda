//! Hands a crowd's bodies to the drawing code.

use super::World;
use crate::crowd::draw::instances::{Instances, View};
use crate::crowd::draw::poses::Cast;
use crate::crowd::state::crowds::CrowdId;

impl World {
    /// Picks the agents and corpses of a crowd that `view` shows.
    pub fn instances(&mut self, crowd: CrowdId, view: &View) -> Instances<'_> {
        let (crowds, scratch) = (&self.state.crowds, &mut self.scratch);
        let mut bodies = &self.state.bodies;
        if crowds.living() > crowds[crowd].records.living() {
            (scratch.batches).catch_up(bodies, crowds.slots(), self.index.revision());
            (scratch.batches).gather(crowd, bodies, &mut scratch.solver.spare, &mut self.workers);
            bodies = &scratch.solver.spare;
        }
        let cast = Cast {
            bodies,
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
