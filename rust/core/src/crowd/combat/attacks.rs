//! Who strikes whom, and when.

use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::index::finder::Finder;
use crate::crowd::plane::circle::Circle;
use crate::crowd::state::attributes::flag;
use crate::crowd::state::bodies::Body;
use crate::crowd::state::crowds::CrowdState;

/// Spreads consecutive entries evenly over the attack interval.
const GOLDEN_STEP: u32 = 0x9e37_79b9;

/// Lists the target and the striker's place of each blow that falls in the latest step.
///
/// Each agent has a beat of its own, and strikes on it if a target is in reach. So blows are
/// spread evenly even when a hundred agents arrive together.
pub fn find_blows(
    crowd: &CrowdState,
    finder: Finder,
    walls: Option<&WallMap>,
    blows: &mut Vec<(usize, usize)>,
) {
    blows.clear();
    blows.reserve(64);
    let attacks = crowd.settings.kinds.iter().filter_map(|kind| kind.attack);
    let Some(longest) = attacks.map(|attack| attack.range).reduce(f32::max) else {
        return;
    };
    for (index, target) in crowd.targets.iter().enumerate() {
        finder.visit_touching(
            Circle::new(target.center, target.radius + longest),
            |place| {
                if is_on_beat(crowd, finder.bodies.entry(place))
                    && target_in_reach(crowd, &finder.bodies.get(place), walls) == Some(index)
                {
                    blows.push((index, place));
                }
            },
        );
    }
    blows.sort_unstable();
}

fn is_on_beat(crowd: &CrowdState, entry: u32) -> bool {
    crowd.kind_of(entry).attack.is_some_and(|attack| {
        let phase = f64::from(entry.wrapping_mul(GOLDEN_STEP)) / f64::from(u32::MAX);
        let beat = |time: f64| (time / f64::from(attack.interval) + phase).floor();
        beat(crowd.clock.step_began) < beat(crowd.clock.seconds)
    })
}

/// The nearest target that `body` can strike, with no wall between them.
pub fn target_in_reach(crowd: &CrowdState, body: &Body, walls: Option<&WallMap>) -> Option<usize> {
    let can_move = body.attributes.timers & flag::FROZEN == 0;
    let attack = crowd.kind_of(body.entry).attack.filter(|_| can_move)?;
    let targets = &crowd.targets;
    let gap = |index: usize| targets[index].center.distance(body.position) - targets[index].radius;
    let is_walled = |index: usize| {
        walls.is_some_and(|walls| {
            let sides = walls.approaches(targets[index].center);
            (sides.iter()).all(|&side| walls.wall_between(body.position, side).is_some())
        })
    };
    (0..targets.len())
        .filter(|&index| gap(index) <= attack.range + body.radius && !is_walled(index))
        .min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
}
