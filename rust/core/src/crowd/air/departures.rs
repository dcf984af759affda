//! Starts the agents whose path goes on over a link, once there is room for them.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::crossing::{Crossing, Stage};
use super::lift::{Lift, Motion};
use super::piles::{INTERVAL, IsPiled};
use super::{Block, Filter};
use crate::crowd::World;
use crate::crowd::ballistics::space::Space;
use crate::crowd::bodies::attributes::flag;
use crate::crowd::bodies::level;
use crate::crowd::bodies::status::{Activity, HELD, IN_PACK, NEEDS_NO_FIELD};
use crate::crowd::combat::targeting::AgentView;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{Bits, Mask, lane_groups, scramble};
use crate::crowd::ground::links::Ledge;
use crate::crowd::ground::links::Link;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::WallMap;

/// Two agents keep this many radii apart as they start, unless the first is out of the way.
const SPACING: f32 = 1.6;
/// On a ladder or a wall, that is once it has climbed this share of a body's height.
const HEAD_START: f32 = 0.7;
/// At the top of a pile, agents keep this share of both distances.
const CROWDING_IN_PILE: f32 = 0.5;
/// An agent waits while another is stuck within this many radii of the far end.
const ROOM_AT_END: f32 = 1.4;
/// The top of a pile reaches a ledge that is this many layers above it.
const REACH_FROM_PILE: f32 = 1.3;
/// An agent travels along a link of the grid that skips at most one cell, as a navigator does. With
/// heights, it also climbs or jumps along one of up to this many times its own height.
const LONGEST_WALK_CELLS: f32 = 2.9;
const LONGEST_JUMP: f32 = 4.0;

/// Picks the agents that follow a field and stand in a cell at the end of a link.
struct IsAtLink;

impl Filter for IsAtLink {
    #[inline(always)]
    fn lanes<S: Simd>(&self, world: &World, block: Block<S>) -> Mask<S> {
        let (simd, owners, list) = (block.simd, block.owners, world.state.bodies.list(block.set));
        let (roles, mut found) = (&world.scratch.roles, Mask::splat(simd, false));
        let Some(ground) = &world.ground else {
            return found;
        };
        // Most agents at a ledge are too low in their pile, so a pile is not checked in every tick.
        let mut candidates = block.lanes;
        if world.tick() % INTERVAL != INTERVAL / 2 {
            candidates &= !IsPiled.lanes(world, block);
            if !candidates.any_true() {
                return found;
            }
        }
        for (map, lanes) in lane_groups(roles.of_block(simd, owners).bits(simd, |role| role.map)) {
            let map = ground.at(map as usize);
            if !map.links.is_empty() {
                let position =
                    ground.on_sheets(list.positions.block(simd, block.index), &owners.sheets());
                let index = map.cell_positions(position).index;
                found |= lanes
                    & Bits::from_fn(simd, |lane| {
                        map.links.has_end_at(index[lane] as usize).into()
                    })
                    .simd_ne(0);
            }
        }
        let follows =
            Activity::Follow.who(Bits::load_array(simd, list.attributes[block.index].status));
        found
            & candidates
            & follows
            & !owners.who_is_on(simd, level::AIRBORNE)
            & !owners.who_is_outside(simd)
    }
}

enum Departure {
    Crossing(Crossing),
    Teleport(Vec2, u32),
}

impl World {
    pub(super) fn start_crossings(&mut self) {
        let Some(ground) = &self.ground else { return };
        let goals = self.scratch.roles.goals.iter();
        if goals
            .map(|goal| ground.at(goal.plan))
            .all(|map| map.links.is_empty())
        {
            return;
        }
        let places = self.pick(self.moved_sets(), IsAtLink);
        for &place in &places {
            match self.departure_of(place) {
                Some(Departure::Crossing(crossing)) => {
                    let (status, height) =
                        (self.state.bodies.status(place), self.height_at_place(place));
                    self.state
                        .bodies
                        .set_status(place, status & !(HELD | IN_PACK));
                    self.lift(place, Motion::Crossing(crossing), height);
                }
                Some(Departure::Teleport(end, sheet)) => self.teleport(place, end, sheet),
                None => {}
            }
        }
        self.scratch.air.places = places;
    }

    fn departure_of(&self, place: usize) -> Option<Departure> {
        let (world_view, ground) = (self.world_view(), self.ground.as_ref()?);
        let agent = world_view.agent(place);
        let link = link_to_take(&agent, ground)?;
        let own = self.state.bodies.get(place).attributes;
        if own.timers & flag::FROZEN != 0
            || own.speed == 0.0
            || agent.crowd.knockbacks.contains_key(&agent.entry)
        {
            return None;
        }
        let way = WayOver {
            agent,
            ground,
            map: ground.map(agent.crowd.footprint(agent.squad.key)),
            space: self.space(self.crowd_at(place), agent.squad.key.kind),
            link,
            height: self.height_at_place(place),
        };
        let departure = match link.ledge {
            Some(ledge) => {
                Departure::Crossing(way.over_ledge(ledge, self.state.bodies.level(place))?)
            }
            None => way.along_link(self.tick()),
        };
        self.has_room_to_start(&way, &departure)
            .then_some(departure)
    }

    fn has_room_to_start(&self, way: &WayOver, departure: &Departure) -> bool {
        let (bodies, finder, own) = (&self.state.bodies, self.finder(None), way.agent.body);
        let (end, end_sheet, least_gap) = match *departure {
            Departure::Crossing(crossing) => (crossing.end, crossing.end_sheet, 0.0),
            Departure::Teleport(end, sheet) => (end, sheet, own.radius),
        };
        let (mut is_free, end_level) = (
            true,
            if way.agent.kind.flies() {
                level::FLYING
            } else {
                level::GROUND
            },
        );
        finder.visit_touching(
            Circle::new(end, own.radius * (ROOM_AT_END - 1.0)),
            |other| {
                let is_stuck = bodies.status(other) & (HELD | NEEDS_NO_FIELD) == HELD;
                is_free &= (bodies.sheet(other), bodies.level(other)) != (end_sheet, end_level)
                    || !(is_stuck || bodies.position(other).distance(end) < least_gap);
            },
        );
        let Departure::Crossing(crossing) = departure else {
            return is_free;
        };
        if !is_free || way.agent.kind.flies() {
            return is_free;
        }
        let share = if way.link.ledge.is_some_and(|ledge| ledge.pile > 0.0) {
            CROWDING_IN_PILE
        } else {
            1.0
        };
        let (spacing, head_start) = (
            own.radius * SPACING * share,
            way.agent.kind.height_of(own.radius) * HEAD_START * share,
        );
        let reach = spacing
            + way.map.cell_size
            + if crossing.climbs_down {
                crossing.foot.distance(end)
            } else {
                0.0
            };
        finder.visit_touching(Circle::new(crossing.foot, reach), |other| {
            if let Some(Lift {
                motion: Motion::Crossing(first),
                altitude,
                ..
            }) = self.lift_at(other)
            {
                let position = if first.stage == Stage::Rising {
                    first.foot
                } else {
                    bodies.position(other)
                };
                let is_in_line = position.distance(crossing.foot) < spacing
                    || (crossing.climbs_down && first.end.distance(end) < spacing);
                is_free &= !is_in_line || (altitude.height - way.height).abs() >= head_start;
            }
        });
        is_free
    }
}

/// Returns the link that the agent's flow field takes from its cell.
fn link_to_take<'a>(agent: &AgentView, ground: &'a GroundMaps) -> Option<&'a Link> {
    let (route, footprint) = (agent.route(), agent.crowd.footprint(agent.squad.key));
    let sample = route
        .sample_at(agent.on_sheet())
        .filter(|sample| sample.starts_link())?;
    let map = ground.map(footprint);
    let fits = |link: &&Link| {
        let along = (map.on_map(link.to) - map.on_map(link.from))
            .as_vec2()
            .normalize_or_zero();
        link.ledge.map_or(sample.direction() == Vec2::ZERO, |_| {
            along.dot(sample.direction()) > 0.95
        })
    };
    let left = |link: &Link| {
        let end = route.sample_at(map.to_world.transform_point2(link.to.as_vec2() + 0.5));
        end.map_or(f32::INFINITY, |end| end.distance) + link.cost_in_cells(map.cell_size)
    };
    let links = map
        .links
        .starting_at(map.cell(agent.on_sheet()))
        .filter(fits);
    links.min_by(|a, b| left(a).total_cmp(&left(b)))
}

/// One agent and the link that it is about to take.
struct WayOver<'a> {
    agent: AgentView<'a>,
    ground: &'a GroundMaps,
    map: &'a WallMap,
    space: Space<'a>,
    link: &'a Link,
    /// The height of the agent's feet.
    height: f32,
}

impl WayOver<'_> {
    /// Returns `None` while the pile under the agent is too low.
    fn over_ledge(&self, ledge: Ledge, own_level: u32) -> Option<Crossing> {
        let (kind, Circle { center, radius }) = (self.agent.kind, self.agent.body);
        let reach = kind.climb_height.max(kind.pile_layer() * REACH_FROM_PILE);
        if ledge.pile > 0.0 && (own_level == level::GROUND || self.height + reach < ledge.top) {
            return None;
        }
        let (start, _) = self.center_of(self.link.from);
        let (end, end_sheet) = self.end_near(center - start);
        let forward = (end - center).normalize_or_zero();
        let to_face = (start - center).dot(forward) + ledge.approach * self.map.cell_size;
        Some(Crossing {
            foot: center + forward * (to_face - radius).max(0.0),
            ceiling: ledge.ceiling,
            climbs_down: ledge.climbs_down,
            ..self.crossing(end, end_sheet, ledge.top)
        })
    }

    /// `tick` varies the point at which agents come out of a teleporter.
    fn along_link(&self, tick: u64) -> Departure {
        let (kind, Circle { center, radius }, space) =
            (self.agent.kind, self.agent.body, self.space);
        let ((start, _), (end, end_sheet)) =
            (self.center_of(self.link.from), self.end_near(Vec2::ZERO));
        let (far_floor, tall) = (space.floor_at(end, end_sheet), kind.height_of(radius));
        let (floor, length) = (
            space.floor_at(center, self.agent.sheet),
            start.distance(end),
        );
        let higher = floor.max(far_floor);
        let is_short = length <= LONGEST_WALK_CELLS * self.ground.plain().cell_size;
        let tops = space
            .points(start, end)
            .map(|point| space.gap_at(point, higher).floor);
        let is_in_reach = self.ground.plain().grid.has_heights()
            && length <= (tall * LONGEST_JUMP).max((far_floor - floor).abs());
        let top = is_in_reach
            .then(|| tops.fold(higher, f32::max))
            .filter(|&top| top <= higher + tall);
        let Some(top) = top.or(is_short.then_some(higher)) else {
            let [x, y, ..] = scramble(self.agent.entry ^ scramble(tick as u32)).to_le_bytes();
            let (end, sheet) =
                self.end_near((Vec2::new(x.into(), y.into()) / 255.0 - 0.5) * self.map.cell_size);
            return Departure::Teleport(end, sheet);
        };
        let is_two_way = self.map.links.starting_at(self.link.to).any(|back| {
            back.ledge.is_none()
                && back.to.chebyshev_distance(self.link.from) < self.map.split as u32
        });
        // A ladder stands against the wall, which may be some way from the start of its link.
        let is_open = |&point: &Vec2| {
            space
                .gap_at(point + (end - start).normalize_or_zero() * radius, floor)
                .floor
                < floor + space.room
        };
        let crossing = self.crossing(end, end_sheet, top);
        let is_under_end = |&point: &Vec2| point.distance(start) <= length / 2.0;
        let foot = space
            .points(start, end)
            .take_while(|point| is_open(point) && is_under_end(point))
            .last();
        Departure::Crossing(Crossing {
            foot: if crossing.stage == Stage::Rising {
                foot.unwrap_or(start)
            } else {
                center
            },
            climbs_down: is_two_way && floor - far_floor > length / 2.0,
            ..crossing
        })
    }

    fn crossing(&self, end: Vec2, end_sheet: u32, top: f32) -> Crossing {
        let (center, flies) = (self.agent.body.center, self.agent.kind.flies());
        let own = Crossing::slide(center, top, (end, end_sheet), flies);
        Crossing {
            start: Some((center, self.agent.sheet)),
            stage: if !flies && top > self.height + self.space.step() / 2.0 {
                Stage::Rising
            } else {
                own.stage
            },
            ..own
        }
    }

    /// Returns the local position of a cell of the map, and its sheet.
    fn center_of(&self, cell: IVec2) -> (Vec2, u32) {
        let on_map = self.map.on_map(cell).as_vec2() + 0.5;
        (
            self.map.to_world.transform_point2(on_map),
            self.map.sheet_of(cell) as u32,
        )
    }

    /// Returns the open point of the link's last cell that is nearest to `offset` from its centre.
    fn end_near(&self, offset: Vec2) -> (Vec2, u32) {
        let (center, sheet) = self.center_of(self.link.to);
        let shift = self.ground.shift(sheet);
        (
            self.map.point_in(self.link.to, center + offset + shift) - shift,
            sheet,
        )
    }
}
