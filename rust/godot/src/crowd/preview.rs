//! Spawns the agents that the editor shows as a preview, and runs them on request.

use glam::Vec2;
use shamble_core::crowd::{Circle, Command, Kind, Raised};

use crate::support::space::Frame;
use crate::world::grounding::Ground;
use crate::world::properties::{CrowdProperties, world_of};
use crate::world::{CrowdNode, SharedCrowd, events};

/// The editor shows at most this many of the initial agents, to stay responsive.
const PREVIEW_LIMIT: usize = 20_000;
/// An editor in the background draws few frames, and the agents must not catch up in one.
const LONGEST_STEP: f32 = 1.0 / 30.0;

/// Holds everything that the preview depends on, so that a change can be detected.
#[derive(PartialEq)]
struct Inputs {
    kind: Option<Kind>,
    count: usize,
    size: Option<Vec2>,
    seed: i64,
    frame: Option<Frame>,
    /// These are left out while the agents run, so that they follow a change.
    surroundings: Option<(Vec<Raised<Circle>>, Ground)>,
}

#[derive(Default)]
pub struct Preview {
    shown: Option<Inputs>,
    pub is_running: bool,
}

impl Preview {
    pub fn toggle(&mut self) {
        self.is_running = !self.is_running;
    }

    /// Spawns the preview again if anything has changed. It is called in every frame, because
    /// neither the grid nor the target signals its changes.
    pub fn refresh(&mut self, node: &mut CrowdNode, properties: &CrowdProperties, seed: i64) {
        node.surroundings.find_targets(properties);
        let count = properties.initial_count.min(PREVIEW_LIMIT);
        let size = properties.initial_area();
        let surroundings = (node.surroundings.targets.clone(), node.follow_grid());
        let inputs = Some(Inputs {
            kind: (node.settings.kind_index(0).ok()).and(node.settings.kinds.first().copied()),
            count,
            size,
            seed,
            frame: node.placed.frame(),
            surroundings: (!self.is_running).then_some(surroundings),
        });
        if inputs != self.shown {
            self.shown = inputs;
            // A scene that is half built may have no free ground yet, and then shows no preview.
            _ = node.apply(Command::Clear);
            _ = node.apply(Command::SetSeed(seed.cast_unsigned()));
            _ = node.spawn_initial(count, size);
            _ = node.apply(Command::SkipFadeIn);
        }
    }
}

/// In the editor, each crowd has a world to itself. The node must be unbound.
pub fn step(shared: &SharedCrowd, delta: f32) {
    let (world, member) = (world_of(shared), shared.borrow().member("run_in_editor"));
    world.step(delta.min(LONGEST_STEP), member, |_, _| true);
    events::discard(&world);
}
