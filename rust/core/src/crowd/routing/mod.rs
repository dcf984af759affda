//! Decides what each squad walks to, assigns a flow field to each goal, and reads the fields.

pub mod participants;
pub mod roles;
pub mod route;
pub mod survey;
pub mod tags;

mod followers;
mod pack;
mod sources;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;

use super::bodies::Bodies;
use super::flow::background::LateWave;
use super::flow::fields::{FieldId, FieldScratch, FlowFields, PostponedWave};
use super::flow::{Destination, Flow, OtherSources};
use super::ground::maps::GroundMaps;
use super::orders::squads::Task;
use super::{Crowds, World, WorldState};
use roles::{Goal, Roles};

/// This many cells around a crowd's targets get a path even if no agent is on them, so that an
/// agent that spawns or wakes there starts at once.
const CELLS_AROUND_TARGETS: u32 = 16_384;
/// This is the same number for the goal of an order.
const CELLS_AROUND_ORDER_GOAL: u32 = 256;

#[derive(Default)]
pub struct FieldAssignments {
    by_goal: Vec<Option<FieldId>>,
    taken: FxHashSet<FieldId>,
}

impl World {
    /// Returns the memory that the flow fields use, in bytes. It is limited by
    /// [`MAX_FIELD_BYTES`](crate::crowd::MAX_FIELD_BYTES).
    pub fn field_bytes(&self) -> usize {
        self.state.fields.bytes()
    }

    /// Gives each active goal a field of its own, which all of its squads share, and drops the
    /// fields that no squad uses.
    pub(in crate::crowd) fn assign_fields(&mut self) {
        let (WorldState { crowds, fields, .. }, scratch) = (&mut self.state, &mut self.scratch);
        let (FieldAssignments { by_goal, taken }, participants, roles) = (
            &mut scratch.field_assignments,
            &scratch.participants,
            &scratch.roles,
        );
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
                    if let Some(field @ None) = by_goal.get_mut(goal) {
                        let fits = |flow: &Flow| flow.fits(map_of(goal)) && !squad.takes_paths;
                        *field = squad.field.filter(|id| fields.0.get(id).is_some_and(fits));
                    }
                }
            }
            for (goal, field) in by_goal.iter_mut().enumerate() {
                if roles.goals[goal].first_squad(crowds).takes_paths
                    || field.is_some_and(|id| taken.insert(id))
                {
                    continue;
                }
                // Another goal has this field already. A copy lets the squads that split off keep
                // walking until their own wave arrives.
                let flow =
                    field.map_or_else(|| Flow::new(map_of(goal)), |id| fields.0[&id].clone());
                *field = Some(fields.add(flow, |id| taken.contains(&id)));
            }
        }
        taken.extend(by_goal.iter().flatten());
        for &id in &participants.movers {
            for (slot, squad) in crowds[id].squads.list.iter_mut() {
                let goal = roles.of(id.0, slot).goal as usize;
                squad.field = by_goal.get(goal).copied().flatten();
            }
        }
        fields.0.retain(|id, _| taken.contains(id));
    }

    /// Hands the work that is left on the fields to the helper threads. Call this last in a step.
    pub(in crate::crowd) fn continue_waves_in_background(&mut self) {
        let (WorldState { crowds, fields, .. }, scratch) = (&mut self.state, &mut self.scratch);
        let Some(ground) = &self.ground else { return };
        let late_wave = |wave: PostponedWave| {
            let goal = scratch.roles.goals[wave.destination];
            LateWave {
                field: wave.field,
                budget: wave.budget,
                maps: ground.share(goal.plan),
                allows_partial_path: crowds[goal.crowd].settings.rules.allows_partial_path,
                min_cells: wave.min_cells,
            }
        };
        fields.continue_waves(
            scratch.fields.postponed.drain(..).map(late_wave),
            &mut self.workers,
        );
    }

    pub(in crate::crowd) fn drop_unused_fields(&mut self) {
        let used = self.state.crowds.fields();
        self.state.fields.0.retain(|id, _| used.contains(id));
    }
}

/// What a survey and a wave read about the agents.
#[derive(Clone, Copy)]
pub struct RoutingContext<'a> {
    pub bodies: &'a Bodies,
    pub crowds: &'a Crowds,
    pub roles: &'a Roles,
    pub ground: Option<&'a GroundMaps>,
}

/// Does one substep's work on the fields of the squads that take part in the step.
pub fn spread(context: RoutingContext, fields: &mut FlowFields, scratch: &mut FieldScratch) {
    let (crowds, roles) = (context.crowds, context.roles);
    let Some(ground) = context.ground else { return };
    let visit_sources = |goal: usize, agents: [IVec2; 2], visit: &mut dyn FnMut(Vec2, Vec2)| {
        sources::visit(context, ground, roles.goals[goal], agents, visit)
    };
    let destination = |index: usize| {
        let goal = roles.goals[index];
        Destination {
            enemies: (goal.enemies_of.is_some() || goal.besieges)
                .then_some((&visit_sources as OtherSources, index)),
            ..destination_of(goal, crowds, ground)
        }
    };
    let in_use = (roles.goals.iter().enumerate())
        .filter(|(_, goal)| goal.is_active)
        .filter_map(|(index, goal)| Some((index, goal.first_squad(crowds).field?)));
    fields.advance(in_use, destination, scratch);
}

/// Does the work that [`spread`] has postponed. It reads no bodies, so they can move meanwhile.
pub fn finish_spreading(
    roles: &Roles,
    crowds: &Crowds,
    ground: &GroundMaps,
    fields: &mut FlowFields,
    scratch: &mut FieldScratch,
) {
    fields.finish(
        |index| destination_of(roles.goals[index], crowds, ground),
        scratch,
    );
}

/// Returns where a goal leads. It leaves out the enemies, because finding them reads the bodies.
fn destination_of<'a>(goal: Goal, crowds: &'a Crowds, ground: &'a GroundMaps) -> Destination<'a> {
    let (crowd, squad) = (&crowds[goal.crowd], goal.first_squad(crowds));
    Destination {
        crowd: goal.crowd,
        map: ground.at(goal.plan),
        ground,
        targets: crowd.targets_of(squad),
        sheets: crowd.target_sheets_of(squad),
        enemies: None,
        allows_partial_path: crowd.settings.rules.allows_partial_path,
        min_cells: match squad.key.task {
            Task::Free => CELLS_AROUND_TARGETS,
            _ => CELLS_AROUND_ORDER_GOAL,
        },
    }
}
