//! A look, every few ticks, at where agents need a way, where they jam, and how large their pack is.
//!
//! Crowding is a cost in the field, so a crowd uses the width of a bend and the door next to a
//! jammed one. The pack at the goal does not count, or it would never come to rest.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use super::followers::{FarthestAgents, Followers, Tally};
use super::pack::Pack;
use super::roles::{Goal, NO_GOAL, Roles, habit};
use crate::crowd::bodies::Bodies;
use crate::crowd::bodies::frame::FARTHEST;
use crate::crowd::bodies::list::{BodyList, CHUNK};
use crate::crowd::bodies::status::{HELD, IN_PACK, who_has};
use crate::crowd::error::MIN_RADIUS;
use crate::crowd::flow::Flow;
use crate::crowd::flow::fields::{FieldId, FlowFields};
use crate::crowd::geometry::lanes::{Bits, lane_groups, load, only, set_lanes};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::orders::squads::Task;
use crate::crowd::workers::Workers;
use crate::crowd::{CrowdId, Crowds};

/// In ticks.
pub const SURVEY_INTERVAL: u32 = 8;
/// A pack counts as reaching this many times as far as its agents fill, and this many radii more.
/// So it is seen to grow from the goal outward, and a jam that is apart from it is no part of it.
const PACK_MARGIN: f32 = 1.6;
const PACK_RIM: f32 = 4.0;
/// The least share of its reach that a pack keeps in a survey. Or a stir in it would feed itself.
const FASTEST_SHRINK: f32 = 0.99;
/// Those who are sent somewhere come from one side, and all must be inside to arrive.
const SENT_PACK_MARGIN: f32 = 2.2;
/// A squad aims past its point by at most this share of what its pack fills.
const MOST_OVERSHOOT: f32 = 0.85;
/// The share of the pack's offset that a survey corrects.
const OVERSHOOT_GAIN: f32 = 0.15;
/// In radii. A pack would follow smaller shifts for ever.
const LEAST_SHIFT: f32 = 0.05;
/// With fewer chunks than this, a share costs more than it saves.
const LEAST_SHARE: usize = 4;

#[derive(Default)]
pub struct Surveyor {
    /// By goal, the field that is surveyed for it.
    fields: Vec<Option<FieldId>>,
    shares: Vec<SurveyShare>,
    farthest_agents: FarthestAgents,
}

/// What one thread has found in a run of the bodies. Put together in order, they give the same
/// however the bodies are shared out.
#[derive(Default)]
struct SurveyShare {
    /// By company.
    packs: Vec<Pack>,
    /// By goal.
    tallies: Vec<Tally>,
}

/// The field of a goal that is surveyed, if it has one.
type Surveyed<'a> = Option<(&'a WallMap, &'a Flow)>;

impl SurveyShare {
    #[inline(always)]
    fn add_block<S: Simd>(
        &mut self,
        simd: S,
        (bodies, roles): (&BodyList, &Roles),
        block: usize,
        surveyed: &[Surveyed],
    ) {
        let attributes = &bodies.attributes[block];
        let roles = roles.of_block(simd, &bodies.owners[block]);
        let radius = load(simd, &bodies.radii.0[block]);
        let statuses = Bits::load_array_ref(simd, &attributes.status);
        let position = bodies.positions.block(simd, block);
        let goals = (radius.simd_gt(0.0)).select(roles.goals(statuses), Bits::splat(simd, NO_GOAL));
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
                    position,
                    radius,
                    statuses,
                    throttle: load(simd, &attributes.throttle),
                };
                followers.report(map, flow, &mut self.tallies[goal as usize]);
            }
        }
    }
}

/// The blocks of each chunk that may hold followers.
fn chunks(bodies: &Bodies) -> impl Iterator<Item = (&BodyList, Range<usize>)> {
    let (active, sleepers) = (&bodies.active, &bodies.sleepers);
    let firsts = (0..active.blocks()).step_by(CHUNK);
    let awake = firsts.map(move |first| (active, first..active.blocks().min(first + CHUNK)));
    let asleep = sleepers.chunks().filter(|(chunk, _)| chunk.has_followers);
    awake.chain(asleep.map(|(_, blocks)| (&sleepers.list, blocks)))
}

impl Surveyor {
    /// Looks at the agents of each goal that `is_due`. [`Self::hand_in`] is to follow.
    pub fn take(
        &mut self,
        (level, workers): (Level, &mut Workers),
        (bodies, crowds, roles): (&Bodies, &Crowds, &Roles),
        (ground, fields): (Option<&GroundMaps>, &FlowFields),
        is_due: impl Fn(&Goal) -> bool,
    ) {
        let field_of = |goal: &Goal| {
            let id = crowds[goal.crowd].squads.list[goal.squad].field;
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
        let count = workers.threads().min(total / LEAST_SHARE).max(1);
        self.shares.resize_with(count, SurveyShare::default);
        workers.for_each(self.shares.iter_mut().enumerate(), |(index, share)| {
            share.packs.clear();
            share.packs.resize(roles.group_count(), Pack::default());
            share.tallies.resize_with(surveyed.len(), Tally::default);
            let own = chunks(bodies).take(total * (index + 1) / count);
            dispatch!(level, simd => {
                for (list, blocks) in own.skip(total * index / count) {
                    for block in blocks {
                        share.add_block(simd, (list, roles), block, &surveyed);
                    }
                }
            });
        });
    }

    /// Renews the demand on each field that was surveyed.
    pub fn hand_in(&mut self, fields: &mut FlowFields) {
        for (goal, id) in self.fields.iter().enumerate() {
            if let Some(flow) = id.and_then(|id| fields.0.get_mut(&id)) {
                flow.demand.begin_survey(&mut flow.tiles);
                self.farthest_agents.clear();
                for share in &mut self.shares {
                    share.tallies[goal].hand_in(flow, &mut self.farthest_agents);
                }
                flow.demand
                    .farthest_agents
                    .extend(self.farthest_agents.iter());
            }
        }
    }

    /// Gives each squad of `crowd` whose goal `is_due` the reach of its pack.
    pub fn measure_packs(
        &self,
        (id, crowds, roles): (CrowdId, &mut Crowds, &Roles),
        (ground, fields): (Option<&GroundMaps>, &mut FlowFields),
        is_due: impl Fn(&Goal) -> bool,
    ) {
        let crowd = &mut crowds[id];
        let widest_target = crowd
            .targets
            .iter()
            .map(|target| target.radius)
            .fold(0.0, f32::max);
        for (slot, squad) in crowd.squads.list.iter_mut() {
            let role = roles.of(id.0, slot);
            if !roles.goals.get(role.goal as usize).is_some_and(&is_due) {
                continue;
            }
            let pack: Pack = self
                .shares
                .iter()
                .map(|share| share.packs[role.group()])
                .sum();
            let filled = match ground.zip(squad.field.and_then(|id| fields.0.get_mut(&id))) {
                Some((ground, flow)) => {
                    let side = ground.at(roles.goals[role.goal as usize].plan).cell_size;
                    let cells = pack.area() / (side * side);
                    flow.demand.pack_cells = (2.0 * cells) as u32;
                    flow.pack_reach(cells) * side
                }
                None => (pack.area() / std::f32::consts::PI).sqrt(),
            };
            let (hollow, margin) = match squad.key.task {
                Task::Free => (widest_target + role.keep_distance, PACK_MARGIN),
                _ if role.habits & habit::STOPS_AT_GOAL != 0 => (0.0, SENT_PACK_MARGIN),
                _ => (
                    squad.destination.radius + role.keep_distance,
                    SENT_PACK_MARGIN,
                ),
            };
            let reach = hollow + filled * margin + pack.largest_radius * PACK_RIM;
            squad.pack_reach = reach
                .max(squad.pack_reach * FASTEST_SHRINK)
                .clamp(MIN_RADIUS, FARTHEST);
            if role.habits & habit::STOPS_AT_GOAL != 0 && pack.area() > 0.0 {
                let lopsidedness = (squad.destination.center - pack.middle())
                    .clamp_length_max(filled * MOST_OVERSHOOT);
                let change = (lopsidedness - squad.overshoot) * OVERSHOOT_GAIN;
                if change.length() > pack.largest_radius * LEAST_SHIFT {
                    squad.overshoot += change;
                }
            }
        }
    }
}
