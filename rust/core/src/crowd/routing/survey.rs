//! The *survey* runs every few substeps. It finds where agents need a path, where they jam, and how
//! large each pack is.
//!
//! Crowding adds to the cost in the field, so a crowd uses the full width of a bend, and takes
//! another door when one is jammed. The pack at the goal adds no cost, or it would never settle.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use super::RoutingContext;
use super::followers::{FarthestAgents, Followers, Tally};
use super::pack::Pack;
use super::roles::{Goal, NO_GOAL, Roles, behavior_flag};
use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::level;
use crate::crowd::bodies::list::{BodyList, CHUNK};
use crate::crowd::bodies::status::{HELD, IN_PACK, who_has};
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::error::MIN_RADIUS;
use crate::crowd::flow::Flow;
use crate::crowd::flow::fields::{FieldId, FlowFields};
use crate::crowd::geometry::lanes::{Bits, lane_groups, load, only, set_lanes};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::orders::squads::Task;
use crate::crowd::workers::Workers;
use crate::crowd::{Crowd, CrowdId};

/// A survey runs once in this many substeps.
pub const SURVEY_INTERVAL: u32 = 8;
/// A pack's reach is this many times the distance that its agents fill, plus [`PACK_RIM`] radii.
/// The pack thus grows outward from the goal, and does not include a separate jam farther away.
const PACK_MARGIN: f32 = 1.6;
const PACK_RIM: f32 = 4.0;
/// A pack keeps at least this share of its reach from one survey to the next. Otherwise a
/// disturbance would shrink the pack, which would set more agents moving.
const FASTEST_SHRINK: f32 = 0.99;
/// Agents under orders need a wider margin. They come from one side, and each must be inside the
/// pack to count as arrived.
const ORDER_PACK_MARGIN: f32 = 2.2;
/// A squad aims past its point by at most this share of the distance that its pack fills.
const MAX_OVERSHOOT: f32 = 0.85;
/// Each survey corrects this share of the pack's offset from its point.
const OVERSHOOT_GAIN: f32 = 0.15;
/// Corrections of less than this many radii are skipped, or the pack would never stop moving.
const MIN_SHIFT: f32 = 0.05;
/// A thread gets at least this many chunks, because fewer would cost more time than they save.
const MIN_CHUNKS_PER_THREAD: usize = 4;

#[derive(Default)]
pub struct Surveyor {
    /// For each goal, this is the field that the current survey covers, if any.
    fields: Vec<Option<FieldId>>,
    parts: Vec<SurveyPart>,
    farthest: FarthestAgents,
}

/// This is what one thread found in a consecutive range of bodies. Merging the parts in order gives
/// the same result for any number of threads.
#[derive(Default)]
struct SurveyPart {
    /// There is one pack for each group.
    packs: Vec<Pack>,
    /// There is one tally for each goal.
    tallies: Vec<Tally>,
}

/// These are the walls and the field of a goal, or `None` if its field is not surveyed.
type Surveyed<'a> = Option<(&'a WallMap, &'a Flow)>;

impl SurveyPart {
    #[inline(always)]
    fn add_block<S: Simd>(
        &mut self,
        simd: S,
        bodies: &BodyList,
        context: &RoutingContext,
        block: usize,
        surveyed: &[Surveyed],
    ) {
        let attributes = &bodies.attributes[block];
        let (owners, sheets) = (&bodies.owners[block], &bodies.owners[block].sheets());
        let roles = context.roles.of_block(simd, &bodies.owners[block]);
        let radius = load(simd, &bodies.radii.0[block]);
        let statuses = Bits::load_array_ref(simd, &attributes.status);
        let position = bodies.positions.block(simd, block);
        let is_on_map = radius.simd_gt(0.0)
            & !owners.who_is_outside(simd)
            & !owners.who_is_on(simd, level::AIRBORNE);
        let goals = is_on_map.select(roles.goals(statuses), Bits::splat(simd, NO_GOAL));
        let is_packed = who_has(statuses, HELD) & who_has(statuses, IN_PACK);
        for (group, is_member) in lane_groups(roles.bits(simd, |role| role.group() as u32)) {
            let pack = &mut self.packs[group as usize];
            let counts = is_member & !goals.simd_eq(NO_GOAL);
            pack.largest_radius = pack.largest_radius.max(only(counts, radius).reduce_max());
            for lane in set_lanes((counts & is_packed).to_bitmask()) {
                pack.add(position.lane(lane), radius[lane]);
            }
        }
        for (goal, lanes) in lane_groups(goals) {
            if let Some(Some((map, flow))) = surveyed.get(goal as usize) {
                let followers = Followers {
                    lanes,
                    position: context
                        .ground
                        .map_or(position, |ground| ground.on_sheets(position, sheets)),
                    radius,
                    statuses,
                    march: context.roles.goals[goal as usize].is_point,
                    besiege: context.roles.goals[goal as usize].besieges,
                    throttle: load(simd, &attributes.throttle),
                };
                followers.report(map, flow, &mut self.tallies[goal as usize]);
            }
        }
    }
}

/// Returns the blocks of each chunk that may hold agents that follow a field.
fn chunks(bodies: &Bodies) -> impl Iterator<Item = (&BodyList, Range<usize>)> {
    let sleepers = &bodies.sleepers;
    let awake = bodies.active.iter().flat_map(|list| {
        let firsts = (0..list.blocks()).step_by(CHUNK);
        firsts.map(move |first| (list, first..list.blocks().min(first + CHUNK)))
    });
    let asleep = sleepers.chunks().filter(|(chunk, _)| chunk.has_followers);
    awake.chain(asleep.map(|(_, blocks)| (&sleepers.list, blocks)))
}

impl Surveyor {
    /// Surveys the agents of each goal that `is_due`. Call [`Self::update_demand`] afterwards.
    pub fn survey(
        &mut self,
        context: RoutingContext,
        fields: &FlowFields,
        level: Level,
        workers: &mut Workers,
        is_due: impl Fn(&Goal) -> bool,
    ) {
        let RoutingContext {
            bodies,
            crowds,
            roles,
            ground,
        } = context;
        let field_of = |goal: &Goal| {
            let id = goal.first_squad(crowds).field;
            id.filter(|id| is_due(goal) && ground.is_some() && fields.0.contains_key(id))
        };
        self.fields.clear();
        self.fields.extend(roles.goals.iter().map(field_of));
        let open = |(goal, id): (&Goal, &Option<FieldId>)| {
            Some((ground?.at(goal.plan), &fields.0[&(*id)?]))
        };
        let surveyed: SmallVec<[Surveyed; 4]> =
            roles.goals.iter().zip(&self.fields).map(open).collect();
        let total = chunks(bodies).count();
        let count = workers.threads().min(total / MIN_CHUNKS_PER_THREAD).max(1);
        self.parts.resize_with(count, SurveyPart::default);
        workers.for_each(self.parts.iter_mut().enumerate(), |(index, part)| {
            part.packs.clear();
            part.packs.resize(roles.group_count(), Pack::default());
            part.tallies.resize_with(surveyed.len(), Tally::default);
            let own = chunks(bodies).take(total * (index + 1) / count);
            dispatch!(level, simd => {
                for (list, blocks) in own.skip(total * index / count) {
                    for block in blocks {
                        part.add_block(simd, list, &context, block, &surveyed);
                    }
                }
            });
        });
    }

    /// Replaces the demand of each surveyed field with the survey's results.
    pub fn update_demand(&mut self, fields: &mut FlowFields) {
        for (goal, id) in self.fields.iter().enumerate() {
            if let Some(flow) = id.and_then(|id| fields.0.get_mut(&id)) {
                flow.demand.begin_survey(&mut flow.tiles);
                self.farthest.clear();
                for part in &mut self.parts {
                    part.tallies[goal].drain_into(flow, &mut self.farthest);
                }
                flow.demand.farthest_agents.extend(self.farthest.iter());
            }
        }
    }

    /// Updates the pack reach and the overshoot of each squad of crowd `id` whose goal `is_due`.
    pub fn measure_packs(
        &self,
        id: CrowdId,
        crowd: &mut Crowd,
        roles: &Roles,
        ground: Option<&GroundMaps>,
        fields: &mut FlowFields,
        is_due: impl Fn(&Goal) -> bool,
    ) {
        let target_radii = crowd.targets.iter().map(|target| target.radius);
        let widest_target = target_radii.fold(0.0, f32::max);
        let is_alone = |task: Task| {
            task.order()
                .is_some_and(|order| crowd.squads.orders[order].size == 1)
        };
        for (slot, squad) in crowd.squads.list.iter_mut() {
            let role = roles.of(id.0, slot);
            if !roles.goals.get(role.goal as usize).is_some_and(&is_due) {
                continue;
            }
            let parts = self.parts.iter().map(|part| part.packs[role.group()]);
            let pack: Pack = parts.sum();
            let filled = match ground.zip(squad.field.and_then(|id| fields.0.get_mut(&id))) {
                Some((ground, flow)) => {
                    let side = ground.at(roles.goals[role.goal as usize].plan).cell_size;
                    let cells = pack.area() / (side * side);
                    flow.demand.pack_cells = (2.0 * cells) as u32;
                    flow.pack_reach(cells) * side
                }
                None => (pack.area() / std::f32::consts::PI).sqrt(),
            };
            let stops_at_goal = role.behavior_flags & behavior_flag::STOPS_AT_GOAL != 0;
            let (inner_radius, margin) = match squad.key.present_task() {
                Task::Free => (widest_target + role.keep_distance, PACK_MARGIN),
                _ if stops_at_goal => (0.0, ORDER_PACK_MARGIN),
                _ => (
                    squad.destination.radius + role.keep_distance,
                    ORDER_PACK_MARGIN,
                ),
            };
            let reach = inner_radius + filled * margin + pack.largest_radius * PACK_RIM;
            squad.pack_reach = reach
                .max(squad.pack_reach * FASTEST_SHRINK)
                .clamp(MIN_RADIUS, MAX_LOCAL_VALUE);
            if stops_at_goal
                && pack.area() > 0.0
                && squad.key.formation.is_none()
                && !is_alone(squad.key.task)
            {
                let offset = (squad.destination.center - pack.center())
                    .clamp_length_max(filled * MAX_OVERSHOOT);
                let change = (offset - squad.overshoot) * OVERSHOOT_GAIN;
                if change.length() > pack.largest_radius * MIN_SHIFT {
                    squad.overshoot += change;
                }
            }
        }
    }
}
