//! Notices the changes that concern a whole crowd, and rouses those whom they concern.

use glam::Vec2;

use crate::crowd::World;
use crate::crowd::bodies::BodySet;
use crate::crowd::bodies::status::OFF_DUTY;
use crate::crowd::flow::Flow;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::ground::wall_map::mix;
use crate::crowd::orders::squads::Task;
use crate::crowd::{Crowd, CrowdId};

impl World {
    /// At the start of a step of `seconds`.
    pub(in crate::crowd) fn observe_changes(&mut self, seconds: f32) {
        let has_enemies = self.has_enemies();
        let place = self.state.frame.grid.unwrap_or_default().to_cols_array();
        for index in 0..self.scratch.participants.movers.len() {
            let id = self.scratch.participants.movers[index];
            // A way is not known until its field has spread, however long that takes.
            let spreading = self.free_fields(id).filter(|flow| !flow.is_resting());
            let lost = spreading.map(|flow| flow.demand.lost).max();
            let rest = if lost.is_none() { seconds } else { 0.0 };
            let crowd = &mut self.state.crowds[id];
            let has_walls = self.ground.is_some() && !crowd.targets.is_empty();
            let walls = crowd.checked_walls.filter(|_| has_walls).unwrap_or(0);
            let settings = fingerprint(place.map(word).into_iter().chain([settings_of(crowd)]));
            let way = [way_of(crowd), has_enemies.into(), (lost > Some(0)).into()];
            let all = crowd.stability.settings.observe(settings, seconds);
            let followers = crowd.stability.walls.observe(walls, rest)
                | crowd
                    .stability
                    .way
                    .observe(fingerprint(way.into_iter()), rest);
            self.scratch.has_newcomers |= all;
            if self.may_have_sleepers && (all || followers) {
                self.wake_crowd(id, all);
            }
        }
    }

    /// Whether agents of more than one team are alive.
    pub fn has_enemies(&self) -> bool {
        let crowds = self.state.crowds.enabled().map(|(_, crowd)| crowd);
        let mut teams = crowds
            .filter(|crowd| crowd.records.living() > 0)
            .map(|crowd| crowd.settings.rules.team);
        let first = teams.next();
        teams.any(|team| Some(team) != first)
    }

    /// Those of its agents who have no order.
    fn free_fields(&self, crowd: CrowdId) -> impl Iterator<Item = &Flow> {
        let squads = self.state.crowds[crowd].squads.list.iter();
        let free = squads.filter(|(_, squad)| squad.key.task == Task::Free);
        free.filter_map(|(_, squad)| self.state.fields.0.get(&squad.field?))
    }

    /// Only those who follow a field, unless `all`.
    fn wake_crowd(&mut self, crowd: CrowdId, all: bool) {
        // Those with no target are on no field, but would be if there were enemies.
        let is_anywhere = all || self.state.crowds[crowd].targets.is_empty();
        let bodies = &mut self.state.bodies;
        let chunks = bodies
            .sleepers
            .chunks()
            .filter(|(chunk, _)| is_anywhere || chunk.has_followers);
        let runs = chunks.map(|(_, blocks)| {
            BodySet::Sleeping.place(blocks.start * LANES)
                ..BodySet::Sleeping.place(blocks.end * LANES)
        });
        let runs: Vec<_> = runs
            .chain(std::iter::once(0..bodies.active.len()))
            .collect();
        for place in runs.into_iter().flatten() {
            if bodies.is_occupied(place)
                && bodies.crowd(place) == crowd.0
                && (all || bodies.status(place) & OFF_DUTY == 0)
            {
                bodies.wake(place);
            }
        }
    }
}

/// Of all in its settings that makes an agent stir.
fn settings_of(crowd: &Crowd) -> u64 {
    let (kinds, rules) = (&crowd.settings.kinds, crowd.settings.rules);
    let of_kinds = kinds.iter().flat_map(|kind| {
        let range = kind.attack.map_or(-1.0, |attack| attack.range);
        let numbers = [
            kind.sight_range,
            kind.wander_speed,
            kind.keep_distance,
            range,
        ];
        numbers.map(word).into_iter().chain([kind.layers.into()])
    });
    let switches = [rules.uses_height, crowd.targets.is_empty()].map(u64::from);
    fingerprint(of_kinds.chain(switches).chain([rules.team.cast_unsigned()]))
}

fn way_of(crowd: &Crowd) -> u64 {
    let targets = crowd.targets.iter().flat_map(
        |&Circle {
             center: Vec2 { x, y },
             radius,
         }| [x, y, radius],
    );
    let numbers = targets
        .chain(crowd.target_heights.iter().copied())
        .map(word);
    fingerprint(numbers.chain([crowd.settings.rules.allows_partial_path.into()]))
}

fn word(number: f32) -> u64 {
    number.to_bits().into()
}

fn fingerprint(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(1, |print, word| mix(print ^ word).wrapping_add(1))
}
