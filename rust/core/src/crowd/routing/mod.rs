//! Gives each goal its flow field, and the fields their work of a tick.

pub mod participants;
pub mod roles;
pub mod route;
pub mod survey;
pub mod tags;

mod followers;
mod pack;

use glam::Vec2;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::World;
use super::WorldState;
use super::bodies::Bodies;
use super::flow::fields::{FieldId, FieldScratch, FlowFields};
use super::flow::{Destination, EnemyVisitor, Flow};
use super::ground::maps::GroundMaps;
use super::orders::squads::Task;
use super::{CrowdId, Crowds};
use roles::Roles;

/// The cells round a goal that get a way whether agents are there or not. Round a target they are
/// many, so that an agent that spawns or wakes there starts at once.
const CELLS_ROUND_TARGETS: u32 = 16_384;
const CELLS_ROUND_SPOT: u32 = 256;

#[derive(Default)]
pub struct Leases {
    by_goal: Vec<Option<FieldId>>,
    taken: FxHashSet<FieldId>,
}

impl World {
    /// The memory that the flow fields take now. See [`MAX_FIELD_BYTES`](crate::crowd::MAX_FIELD_BYTES).
    pub fn field_bytes(&self) -> usize {
        self.state.fields.bytes()
    }

    /// Gives the squads of each goal one field, and no other squad that field.
    pub(in crate::crowd) fn lease_fields(&mut self) {
        let (WorldState { crowds, fields, .. }, scratch) = (&mut self.state, &mut self.scratch);
        let (Leases { by_goal, taken }, participants, roles) =
            (&mut scratch.leases, &scratch.participants, &scratch.roles);
        let active = roles.goals.iter().filter(|goal| goal.is_active);
        by_goal.clear();
        by_goal.resize(self.ground.as_ref().map_or(0, |_| active.count()), None);
        taken.clear();
        for (_, crowd) in crowds.iter().filter(|(id, _)| !participants.moves(id.0)) {
            taken.extend(crowd.squads.fields());
        }
        if let Some(ground) = &self.ground {
            let map_of = |goal: usize| ground.at(roles.goals[goal].plan);
            for &id in &participants.movers {
                for (slot, squad) in crowds[id].squads.list.iter() {
                    let goal = roles.of(id.0, slot).goal as usize;
                    if let Some(lease @ None) = by_goal.get_mut(goal) {
                        let fits = |flow: &Flow| flow.fits(map_of(goal));
                        *lease = squad.field.filter(|id| fields.0.get(id).is_some_and(fits));
                    }
                }
            }
            for (goal, lease) in by_goal.iter_mut().enumerate() {
                if lease.is_some_and(|id| taken.insert(id)) {
                    continue;
                }
                // A copy, so that those who part from the others keep walking meanwhile.
                let flow =
                    lease.map_or_else(|| Flow::new(map_of(goal)), |id| fields.0[&id].clone());
                *lease = Some(fields.add(flow, |id| taken.contains(&id)));
            }
        }
        taken.extend(by_goal.iter().flatten());
        for &id in &participants.movers {
            for (slot, squad) in crowds[id].squads.list.iter_mut() {
                squad.field = by_goal
                    .get(roles.of(id.0, slot).goal as usize)
                    .copied()
                    .flatten();
            }
        }
        fields.0.retain(|id, _| taken.contains(id));
    }

    pub(in crate::crowd) fn drop_unused_fields(&mut self) {
        let used = self.state.crowds.fields();
        self.state.fields.0.retain(|id, _| used.contains(id));
    }
}

/// One tick's work on the fields of the squads that step.
pub fn spread(
    fields: &mut FlowFields,
    (bodies, crowds, roles): (&Bodies, &Crowds, &Roles),
    ground: &GroundMaps,
    scratch: &mut FieldScratch,
) {
    let enemies_of = |&team: &i64| {
        move |visit: &mut dyn FnMut(Vec2)| {
            let is_enemy =
                |&place: &usize| crowds[CrowdId(bodies.crowd(place))].settings.rules.team != team;
            (bodies.enabled().filter(is_enemy)).for_each(|place| visit(bodies.position(place)));
        }
    };
    let enemies: SmallVec<[_; 4]> = roles.teams.iter().map(enemies_of).collect();
    let destination = |index: usize| {
        let goal = roles.goals[index];
        let (crowd, squad) = (
            &crowds[goal.crowd],
            &crowds[goal.crowd].squads.list[goal.squad],
        );
        Destination {
            map: ground.at(goal.plan),
            targets: crowd.targets_of(squad),
            enemies: goal.enemies_of.map(|team| &enemies[team] as EnemyVisitor),
            allows_partial_path: crowd.settings.rules.allows_partial_path,
            least_cells: if squad.key.task == Task::Free {
                CELLS_ROUND_TARGETS
            } else {
                CELLS_ROUND_SPOT
            },
        }
    };
    let active = roles
        .goals
        .iter()
        .enumerate()
        .filter(|(_, goal)| goal.is_active);
    let in_use = active.filter_map(|(index, goal)| {
        Some((index, crowds[goal.crowd].squads.list[goal.squad].field?))
    });
    fields.advance(in_use, destination, scratch);
}
