//! Spawns the motionless agents that the editor shows as a preview.

use shamble_core::crowd::{Circle, Command, Kind, Raised};

use crate::support::space::Frame;
use crate::world::CrowdNode;
use crate::world::grounding::Ground;
use crate::world::properties::CrowdProperties;

/// The editor shows at most this many of the initial agents, to stay responsive.
const PREVIEW_LIMIT: usize = 20_000;

/// Holds everything that the preview depends on, so that a change can be detected.
#[derive(PartialEq)]
pub struct Preview {
    kind: Option<Kind>,
    count: usize,
    seed: i64,
    frame: Option<Frame>,
    targets: Vec<Raised<Circle>>,
    ground: Ground,
}

/// Spawns the preview again if anything has changed. It is called in every frame, because neither
/// the grid nor the target signals its changes.
pub fn refresh(
    shown: &mut Option<Preview>,
    node: &mut CrowdNode,
    properties: &CrowdProperties,
    seed: i64,
) {
    node.surroundings.find_targets(properties);
    let count = properties.initial_count.min(PREVIEW_LIMIT);
    let preview = Some(Preview {
        kind: (node.settings.kind_index(0).ok()).and(node.settings.kinds.first().copied()),
        count,
        seed,
        frame: node.placed.frame(),
        targets: node.surroundings.targets.clone(),
        ground: node.follow_grid(),
    });
    if preview != *shown {
        *shown = preview;
        // A scene that is half built may have no free ground yet, and then shows no preview.
        _ = node.apply(Command::Clear);
        _ = node.apply(Command::SetSeed(seed.cast_unsigned()));
        _ = node.spawn_initial(count);
        _ = node.apply(Command::SkipFadeIn);
    }
}
