//! A look, every few ticks, at where agents need a way, where they jam, and how large their pack is.
//!
//! Crowding is a cost in the field, so a crowd uses the width of a bend and the door next to a
//! jammed one. The pack at the goal does not count, or it would never come to rest.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::roles::{Objective, Roles, habit};
use crate::crowd::error::MIN_RADIUS;
use crate::crowd::ground::fields::FlowFields;
use crate::crowd::ground::flow::Flow;
use crate::crowd::ground::flow::demand::{Witness, add_jam};
use crate::crowd::ground::flow::queue::ShortCell;
use crate::crowd::ground::flow::tiles::TILE_SIDE;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::plane::lanes::LANES;
use crate::crowd::state::attributes::IDLE_THROTTLE;
use crate::crowd::state::bodies::Bodies;
use crate::crowd::state::crowds::{CrowdId, Crowds};
use crate::crowd::state::frame::FARTHEST;
use crate::crowd::state::mind::{HELD, IN_PACK, OFF_DUTY};
use crate::crowd::state::squads::Task;
use crate::grid::block;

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
/// How much an agent at full speed adds to the jam, beside one that stands.
const PASSING_JAM: f32 = 0.4;
/// In cells.
const WIDEST_JAM: i32 = 12;
/// Below this share of full speed, an agent is in a queue.
const QUEUEING: f32 = 0.6;

/// The agents of one company.
#[derive(Clone, Copy, Default)]
struct Pack {
    /// Of those who are held near their goal.
    area: f32,
    /// Their centre of area.
    middle: Vec2,
    largest_radius: f32,
}

#[derive(Default)]
pub struct Surveyor {
    packs: Vec<Pack>,
    /// From a goal and a tile to an index among that goal's witnesses.
    witnesses: FxHashMap<u64, u32>,
}

/// The field of a goal that is surveyed, if it has one.
type Surveyed<'a> = Option<(&'a WallMap, &'a mut Flow)>;

impl Surveyor {
    /// Renews the demand on the field of each goal that `is_due`.
    pub fn take(
        &mut self,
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
        for place in bodies.occupied() {
            let (role, mind) = (
                roles.of(bodies.crowd(place), bodies.squad(place)),
                bodies.mind(place),
            );
            let Some(field) = surveyed
                .get_mut(role.goal as usize)
                .filter(|_| mind & OFF_DUTY == 0)
            else {
                continue;
            };
            let (radius, pack) = (bodies.radius(place), &mut self.packs[role.company()]);
            pack.largest_radius = pack.largest_radius.max(radius);
            if mind & (HELD | IN_PACK) == HELD | IN_PACK {
                let area = radius * radius * PACKED_AREA;
                pack.area += area;
                pack.middle += (bodies.positions.get(place) - pack.middle) * (area / pack.area);
            }
            if let Some((map, flow)) = field {
                self.add_follower(role.goal, (map, flow), bodies, place);
            }
        }
    }

    #[inline(always)]
    fn add_follower(
        &mut self,
        goal: u32,
        (map, flow): (&WallMap, &mut Flow),
        bodies: &Bodies,
        place: usize,
    ) {
        let cell = map
            .cell(bodies.positions.get(place))
            .clamp(IVec2::ONE, map.size() - 2);
        let (post, demand) = (flow.post(cell), &mut flow.demand);
        demand.followers += 1;
        demand.lost += u32::from(post.distance.is_infinite());
        let witness = Witness {
            cell: ShortCell::of(cell),
            distance: if post.is_current() {
                post.distance
            } else {
                f32::INFINITY
            },
        };
        let tile = (cell / TILE_SIDE).as_u64vec2();
        let known = self
            .witnesses
            .entry(u64::from(goal) << 32 | tile.y << 16 | tile.x);
        let index = *known.or_insert(demand.witnesses.len() as u32);
        match demand.witnesses.get_mut(index as usize) {
            Some(known) if known.distance < witness.distance => *known = witness,
            Some(_) => {}
            None => demand.witnesses.push(witness),
        }
        if post.distance.is_finite() && bodies.mind(place) & IN_PACK == 0 {
            let throttle = bodies.attributes[place / LANES].throttle[place % LANES];
            let pace = ((throttle - IDLE_THROTTLE) / (1.0 - IDLE_THROTTLE)).max(0.0);
            let size = bodies.radius(place) / map.cell_size;
            demand.queueing += u32::from(pace < QUEUEING);
            let (area, held) = (
                size * size * std::f32::consts::PI,
                1.0 - (1.0 - PASSING_JAM) * pace,
            );
            if size < 0.75 {
                return add_jam(&mut flow.tiles, cell, area.min(1.0) * held);
            }
            // On fine cells, a way would otherwise thread between the agents' centres.
            let side = ((2.0 * size + 0.5) as i32).min(WIDEST_JAM);
            let share = (area / (side * side) as f32).min(1.0) * held;
            for covered in block(
                (map.to_cells.transform_point2(bodies.positions.get(place))
                    - (side - 1) as f32 * 0.5)
                    .as_ivec2(),
                IVec2::splat(side),
            ) {
                add_jam(
                    &mut flow.tiles,
                    covered.clamp(IVec2::ONE, map.size() - 2),
                    share,
                );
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
                    let cells = pack.area / (side * side);
                    flow.demand.pack_cells = (2.0 * cells) as u32;
                    flow.pack_reach(cells) * side
                }
                None => (pack.area / std::f32::consts::PI).sqrt(),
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
                let lopsidedness =
                    (squad.spot.center - pack.middle).clamp_length_max(filled * MOST_OVERSHOOT);
                let change = (lopsidedness - squad.overshoot) * OVERSHOOT_GAIN;
                if change.length() > pack.largest_radius * LEAST_SHIFT {
                    squad.overshoot += change;
                }
            }
        }
    }
}
