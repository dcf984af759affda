//! A look, every few ticks, at where agents need a way, where they jam, and how large their pack is.
//!
//! Crowding is a cost in the field, so a crowd uses the width of a bend and the door next to a
//! jammed one. The pack at the goal does not count, or it would never come to rest.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::DVec2;
use smallvec::SmallVec;

use super::followers::{Followers, WitnessIndex};
use super::roles::{NO_GOAL, Objective, Roles, habit};
use crate::crowd::error::MIN_RADIUS;
use crate::crowd::ground::fields::FlowFields;
use crate::crowd::ground::flow::Flow;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::plane::lanes::{Bits, lane_groups, load, only, set_lanes};
use crate::crowd::state::bodies::Bodies;
use crate::crowd::state::body_list::BodyList;
use crate::crowd::state::crowds::{CrowdId, Crowds};
use crate::crowd::state::frame::FARTHEST;
use crate::crowd::state::mind::{HELD, IN_PACK, who_has};
use crate::crowd::state::squads::Task;

/// In ticks.
pub const SURVEY_INTERVAL: u32 = 8;
/// The ground that an agent takes in a pack, in squares of its radius.
const PACKED_AREA: f32 = 3.9;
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

/// The agents of one company.
#[derive(Clone, Copy, Default)]
struct Pack {
    /// Of those who are held near their goal.
    area: f64,
    /// The sum of their positions, each times its area.
    moment: DVec2,
    largest_radius: f32,
}

#[derive(Default)]
pub struct Surveyor {
    packs: Vec<Pack>,
    witnesses: WitnessIndex,
}

/// The field of a goal that is surveyed, if it has one.
type Surveyed<'a> = Option<(&'a WallMap, &'a mut Flow)>;

impl Surveyor {
    /// Renews the demand on the field of each goal that `is_due`.
    pub fn take(
        &mut self,
        level: Level,
        (bodies, crowds, roles): (&Bodies, &Crowds, &Roles),
        (ground, fields): (Option<&GroundMaps>, &mut FlowFields),
        is_due: impl Fn(&Objective) -> bool,
    ) {
        self.packs.clear();
        self.packs.resize(roles.company_count(), Pack::default());
        self.witnesses.clear();
        let mut flows: SmallVec<[_; 4]> = fields
            .0
            .iter_mut()
            .map(|(&id, flow)| (id, Some(flow)))
            .collect();
        let open = |goal: &Objective| {
            let id = crowds[goal.crowd].squads.list[goal.squad]
                .field
                .filter(|_| is_due(goal))?;
            let index = flows.binary_search_by_key(&id, |(id, _)| *id).ok()?;
            let flow = flows[index].1.take()?;
            flow.demand.begin_survey(&mut flow.tiles);
            Some((ground?.at(goal.plan), flow))
        };
        let mut surveyed: SmallVec<[Surveyed; 4]> = roles.goals.iter().map(open).collect();
        dispatch!(level, simd => {
            for block in 0..bodies.ticked.blocks() {
                self.add_block(simd, (&bodies.ticked, roles), block, &mut surveyed);
            }
            let chunks = bodies.sleepers.chunks().filter(|(chunk, _)| chunk.has_followers);
            for block in chunks.flat_map(|(_, blocks)| blocks) {
                self.add_block(simd, (&bodies.sleepers.list, roles), block, &mut surveyed);
            }
        });
    }

    #[inline(always)]
    fn add_block<S: Simd>(
        &mut self,
        simd: S,
        (bodies, roles): (&BodyList, &Roles),
        block: usize,
        surveyed: &mut [Surveyed],
    ) {
        let (attributes, roles) = (
            &bodies.attributes[block],
            roles.of_block(simd, &bodies.owners[block]),
        );
        let (radius, minds) = (
            load(simd, &bodies.radii.0[block]),
            Bits::load_array_ref(simd, &attributes.mind),
        );
        let position = bodies.positions.block(simd, block);
        let goals = radius
            .simd_gt(0.0)
            .select(roles.goals(minds), Bits::splat(simd, NO_GOAL));
        let is_packed = who_has(minds, HELD) & who_has(minds, IN_PACK);
        for (company, is_member) in lane_groups(roles.bits(simd, |role| role.company() as u32)) {
            let (pack, counts) = (
                &mut self.packs[company as usize],
                is_member & !goals.simd_eq(NO_GOAL),
            );
            pack.largest_radius = pack.largest_radius.max(only(counts, radius).reduce_max());
            for lane in set_lanes((counts & is_packed).to_bitmask()) {
                let area = f64::from(radius[lane] * radius[lane] * PACKED_AREA);
                pack.area += area;
                pack.moment += position.lane(lane).as_dvec2() * area;
            }
        }
        for (goal, lanes) in lane_groups(goals) {
            if let Some(Some((map, flow))) = surveyed.get_mut(goal as usize) {
                let throttle = load(simd, &attributes.throttle);
                Followers {
                    goal,
                    lanes,
                    position,
                    radius,
                    minds,
                    throttle,
                }
                .report(map, flow, &mut self.witnesses);
            }
        }
    }

    /// Gives each squad of `crowd` whose goal `is_due` the reach of its pack.
    pub fn measure_packs(
        &self,
        (id, crowds, roles): (CrowdId, &mut Crowds, &Roles),
        (ground, fields): (Option<&GroundMaps>, &mut FlowFields),
        is_due: impl Fn(&Objective) -> bool,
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
            let pack = self.packs[role.company()];
            let filled = match ground.zip(squad.field.and_then(|id| fields.0.get_mut(&id))) {
                Some((ground, flow)) => {
                    let side = ground.plain().cell_size;
                    let cells = pack.area as f32 / (side * side);
                    flow.demand.pack_cells = (2.0 * cells) as u32;
                    flow.pack_reach(cells) * side
                }
                None => (pack.area as f32 / std::f32::consts::PI).sqrt(),
            };
            let (hollow, margin) = match squad.key.task {
                Task::Free => (widest_target + role.keep_distance, PACK_MARGIN),
                _ if role.habits & habit::STOPS_AT_GOAL != 0 => (0.0, SENT_PACK_MARGIN),
                _ => (squad.spot.radius + role.keep_distance, SENT_PACK_MARGIN),
            };
            let reach = hollow + filled * margin + pack.largest_radius * PACK_RIM;
            squad.pack_reach = reach
                .max(squad.pack_reach * FASTEST_SHRINK)
                .clamp(MIN_RADIUS, FARTHEST);
            if role.habits & habit::STOPS_AT_GOAL != 0 && pack.area > 0.0 {
                let middle = (pack.moment / pack.area).as_vec2();
                let lopsidedness =
                    (squad.spot.center - middle).clamp_length_max(filled * MOST_OVERSHOOT);
                let change = (lopsidedness - squad.overshoot) * OVERSHOOT_GAIN;
                if change.length() > pack.largest_radius * LEAST_SHIFT {
                    squad.overshoot += change;
                }
            }
        }
    }
}
