//! Detects changes that affect a whole crowd, and wakes the agents that they affect.

use super::wake_map::reach_of;
use crate::bits::mix;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::status::NEEDS_NO_FIELD;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::ground::maps::WallChanges;
use crate::crowd::orders::squads::Task;
use crate::crowd::{Crowd, CrowdId, World};

impl World {
    /// Call this at the start of a step of `seconds`.
    pub(in crate::crowd) fn observe_changes(&mut self, seconds: f32) {
        let has_enemies = self.has_enemies();
        let transform = self.state.frame.grid.unwrap_or_default().to_cols_array();
        for index in 0..self.scratch.participants.movers.len() {
            let id = self.scratch.participants.movers[index];
            let crowd = &mut self.state.crowds[id];
            let squads = crowd.squads.list.iter();
            let free = squads.filter(|(_, squad)| squad.key.task == Task::Free);
            let fields = free
                .clone()
                .filter_map(|(_, squad)| self.state.fields.0.get(&squad.field?));
            // A path is not known until its field has spread, so no stable time passes until then.
            let spreading = fields.clone().filter(|flow| !flow.is_resting());
            let lost = spreading.map(|flow| flow.demand.lost).max();
            let stable_seconds = if lost.is_none() { seconds } else { 0.0 };

            let has_walls = self.ground.is_some() && !crowd.targets.is_empty();
            let edits = fingerprint(fields.map(|flow| u64::from(flow.edits)));
            let links_of = |key| Some(self.ground.as_ref()?.map(crowd.footprint(key)).links.hash);
            let links = free
                .filter_map(|(_, squad)| links_of(squad.key))
                .max()
                .unwrap_or(0);
            let walls = if has_walls { edits ^ links } else { 0 };
            let settings = transform
                .map(word)
                .into_iter()
                .chain([hash_settings(crowd)]);
            let goals = [
                hash_targets(crowd),
                has_enemies.into(),
                (lost > Some(0)).into(),
            ];
            let stability = &mut crowd.stability;
            let all = stability.settings.observe(fingerprint(settings), seconds);
            let followers = stability.walls.observe(walls, stable_seconds)
                | stability.way.observe(fingerprint(goals), stable_seconds);
            self.scratch.must_check_sleepers |= all;
            if self.may_have_sleepers && (all || followers) {
                self.wake_crowd(id, all);
            }
        }
    }

    /// Wakes the agents that may see a building after an edit.
    pub(in crate::crowd) fn wake_for_buildings(&mut self, changes: &WallChanges) {
        // The earlier fingerprint is zero if the grid has only moved.
        let Some(ground) = self.ground.as_ref().filter(|ground| {
            self.may_have_sleepers
                && changes.earlier_fingerprint != 0
                && changes.earlier_fingerprint != ground.fingerprint
        }) else {
            return;
        };
        for (id, crowd) in self.state.crowds.enabled() {
            if crowd.records.living() > 0 && ground.has_enemy_buildings(crowd.settings.rules.team) {
                let bodies = &self.state.bodies;
                let mut places = match changes.area {
                    Some(area) => {
                        self.places_around(ground.bounds_around(area).grown(reach_of(crowd)))
                    }
                    None => bodies.all().collect(),
                };
                places.retain(|&place| bodies.crowd(place) == id.0);
                places
                    .into_iter()
                    .for_each(|place| _ = self.state.bodies.wake(place));
            }
        }
    }

    /// Wakes a crowd's agents that follow a flow field, or with `all` every agent of the crowd.
    fn wake_crowd(&mut self, crowd: CrowdId, all: bool) {
        // The sleepers of a crowd with no target do not mark their chunks as having followers, but
        // they would follow a field to enemies.
        let is_anywhere = all || self.state.crowds[crowd].targets.is_empty();
        let bodies = &mut self.state.bodies;
        let mut places = Vec::new();
        for (chunk, blocks) in bodies.sleepers.chunks() {
            if is_anywhere || chunk.has_followers {
                let place_of = |block| BodySet::SLEEPING.place(block * LANES);
                places.push(place_of(blocks.start)..place_of(blocks.end));
            }
        }
        places.extend(BodySet::active().map(|set| set.place(0)..set.place(bodies.list(set).len())));
        for place in places.into_iter().flatten() {
            if bodies.is_occupied(place)
                && bodies.crowd(place) == crowd.0
                && (all || bodies.status(place) & NEEDS_NO_FIELD == 0)
            {
                bodies.wake(place);
            }
        }
    }
}

/// Hashes the settings of a crowd that can make an idle agent move.
fn hash_settings(crowd: &Crowd) -> u64 {
    let (kinds, rules) = (&crowd.settings.kinds, crowd.settings.rules);
    let of_kinds = kinds.iter().flat_map(|kind| {
        let range = kind.attack.map_or(-1.0, |attack| attack.range);
        let numbers = [
            kind.sight_range,
            kind.wander_speed,
            kind.keep_distance,
            range,
            kind.fly_height,
            kind.guard_range,
        ];
        let switches = [
            kind.does_harm(),
            kind.collides_with_walls,
            kind.collides_with_agents,
        ];
        numbers
            .map(word)
            .into_iter()
            .chain([kind.layers.into()])
            .chain(switches.map(u64::from))
    });
    let switches = [rules.uses_height, crowd.targets.is_empty()].map(u64::from);
    fingerprint(of_kinds.chain(switches).chain([rules.team.cast_unsigned()]))
}

fn hash_targets(crowd: &Crowd) -> u64 {
    let targets = (crowd.targets.iter()).flat_map(|it| [it.center.x, it.center.y, it.radius]);
    let numbers = targets.chain(crowd.target_heights.iter().copied());
    let allows_partial_path = crowd.settings.rules.allows_partial_path.into();
    fingerprint(numbers.map(word).chain([allows_partial_path]))
}

fn word(number: f32) -> u64 {
    number.to_bits().into()
}

fn fingerprint(words: impl IntoIterator<Item = u64>) -> u64 {
    (words.into_iter()).fold(1, |hash, word| mix(hash ^ word).wrapping_add(1))
}
