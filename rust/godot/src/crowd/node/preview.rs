//! The still crowd that the editor shows.

use shamble_core::crowd::{Circle, Kind};

use super::properties::CrowdProperties;
use super::state::{CrowdNode, Standing};
use super::stepping::spawn_initial;
use crate::support::space::Frame;

/// The editor shows at most this many of the initial agents, to stay responsive.
const PREVIEW_LIMIT: usize = 20_000;

/// All that it depends on.
#[derive(PartialEq)]
pub struct Preview {
    kind: Option<Kind>,
    count: usize,
    seed: i64,
    frame: Option<Frame>,
    targets: Vec<Circle>,
    standing: Standing,
}

/// Looks for changes on every frame, because the grid, the kinds and the target send word of none.
pub fn refresh(shown: &mut Option<Preview>, node: &mut CrowdNode, properties: &CrowdProperties) {
    node.surroundings.find_targets(properties);
    let count = properties.initial_count.min(PREVIEW_LIMIT);
    let preview = Some(Preview {
        kind: properties
            .kinds
            .first()
            .copied()
            .unwrap_or(Some(properties.own_kind)),
        count,
        seed: properties.seed,
        frame: node.placed.frame(),
        targets: node.surroundings.targets.clone(),
        standing: node.follow_grid(),
    });
    if preview == *shown {
        return;
    }
    *shown = preview;
    node.apply(properties);
    node.version += 1;
    node.world().clear(node.crowd);
    node.world()
        .set_seed(node.crowd, properties.seed.cast_unsigned());
    // A scene that is half built may have no free ground yet, and then shows no preview.
    let _ = spawn_initial(node, properties, count);
    node.world().skip_fade_in(node.crowd);
}
