//! Lets the agents that a wall holds back climb on each other.
//!
//! A pile is a stack of levels, and the solver treats each as a crowd of its own. An agent
//! moves a level higher if there is room and its own level goes on behind it. It moves a
//! level lower once the level under it no longer does. That gives the pile its slope, and brings it
//! down when its base is shot away.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::lift::Motion;
use super::pile_density::{CORPSES, Densities};
use super::{Block, Filter};
use crate::crowd::World;
use crate::crowd::bodies::attributes::flag;
use crate::crowd::bodies::{BodySet, level};
use crate::crowd::flow::links::PILE_SLOPE;
use crate::crowd::flow::sample::FlowSample;
use crate::crowd::geometry::bounds::Bounds;
use crate::crowd::geometry::lanes::{Bits, LANES, Mask, lane_groups, scramble};
use crate::crowd::ground::ledges::CLIMB_EFFORT;
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::routing::route::Route;

/// Piles are updated once in this many ticks, and each agent decides in every second update.
pub const INTERVAL: u64 = 6;
/// An agent climbs if its level has at least this share of a packed level's density behind it, and
/// the level above has at most the second share.
const FIRM: f32 = 0.35;
const ROOM_ABOVE: f32 = 0.75;
/// It sinks if the level below has less than this share behind it, or the second share under it.
const LOOSE: f32 = 0.2;
const HOLE: f32 = 0.15;
/// The level is tested this many layers behind an agent, and as far to either side.
const BEHIND: Vec2 = Vec2::new(0.5, 0.5);
/// An agent that can climb does so this many times in a second, on average.
const CLIMB_RATE: f32 = 4.5;
/// Each agent lies up to this share of a layer higher or lower, and leans forward by these turns.
const UNEVENNESS: f32 = 0.3;
const LEANS: [f32; 2] = [0.04, 0.17];

/// Agents that have died in this many seconds give way under those above them. At the second
/// number's share of a packed level, they make the pile sink.
const FRESH_CORPSE: f32 = 1.0;
const SLIPPERY: f32 = 0.4;

#[derive(Default)]
pub struct PileScratch {
    densities: Densities,
    /// The place and the new motion of each agent that has decided.
    decisions: Vec<(usize, Motion)>,
}

/// What all the agents of one squad need to decide.
#[derive(Clone, Copy)]
struct SquadGround<'a> {
    route: Route<'a>,
    map: Option<&'a WallMap>,
}

/// Picks the agents that are above the ground in a pile.
pub struct IsPiled;

impl Filter for IsPiled {
    #[inline(always)]
    fn lanes<S: Simd>(&self, _: &World, block: Block<S>) -> Mask<S> {
        let levels = block.owners.contact_floors(block.simd) >> level::SHIFT;
        block.lanes & levels.simd_ne(level::GROUND) & levels.simd_le(level::TOP_OF_PILE)
    }
}

/// Picks the agents that may be part of a pile. They are on ground where their flow field allows
/// one, or within the bounds of those that are piled already.
struct MayPile(Bounds);

impl Filter for MayPile {
    #[inline(always)]
    fn lanes<S: Simd>(&self, world: &World, block: Block<S>) -> Mask<S> {
        let (simd, owners, list) = (block.simd, block.owners, world.state.bodies.list(block.set));
        let (at, Bounds { min, max }) = (list.positions.block(simd, block.index), self.0);
        let mut found =
            at.x.simd_ge(min.x) & at.x.simd_le(max.x) & at.y.simd_ge(min.y) & at.y.simd_le(max.y);
        let (roles, state) = (&world.scratch.roles, &world.state);
        let goals = roles.of_block(simd, owners).bits(simd, |role| role.goal);
        for (goal, lanes) in lane_groups(goals) {
            let Some((goal, ground)) = roles.goals.get(goal as usize).zip(world.ground.as_ref())
            else {
                continue;
            };
            let (map, field) = (ground.at(goal.plan), goal.first_squad(&state.crowds).field);
            let piles = map.links.reach.is_some_and(|reach| reach.pile > 0.0);
            if let Some(flow) = field
                .filter(|_| piles)
                .and_then(|id| state.fields.0.get(&id))
                .filter(|flow| flow.fits(map))
            {
                let cells = map.cell_positions(ground.on_sheets(at, &owners.sheets()));
                let cells_left = |lane: usize| {
                    flow.sample(IVec2::new(cells.x[lane], cells.y[lane]))
                        .pile_cells()
                        .into()
                };
                found |= lanes & Bits::from_fn(simd, cells_left).simd_ne(0);
            }
        }
        found
            & block.lanes
            & (owners.contact_floors(simd) >> level::SHIFT).simd_le(level::TOP_OF_PILE)
    }
}

impl World {
    /// `seconds` is the length of the step.
    pub(super) fn update_piles(&mut self, seconds: f32) {
        if !self.tick().is_multiple_of(INTERVAL) {
            return;
        }
        let crowds = || {
            self.scratch
                .participants
                .movers
                .iter()
                .map(|&id| &self.state.crowds[id])
        };
        let kinds = crowds().flat_map(|crowd| &crowd.settings.kinds);
        let largest = kinds
            .filter(|kind| kind.piles())
            .map(|kind| kind.radius)
            .fold(0.0, f32::max);
        if largest == 0.0 && crowds().all(|crowd| crowd.lifts.is_empty()) {
            return;
        }
        let piled = self.pick([BodySet::FULL_RATE, BodySet::FAST].into_iter(), IsPiled);
        let outlines = piled.iter().map(|&place| self.state.bodies.outline(place));
        let (bounds, largest) =
            outlines.fold((Bounds::EMPTY, largest), |(bounds, largest), body| {
                let largest = if largest > 0.0 { largest } else { body.radius };
                (
                    bounds.union(Bounds::at(body.center).grown(8.0 * largest)),
                    largest,
                )
            });
        self.scratch.air.places = piled;
        if largest == 0.0 {
            return;
        }

        let mut places = self.pick(BodySet::active(), MayPile(bounds));
        let (mut pile, bodies) = (
            std::mem::take(&mut self.scratch.air.piles),
            &self.state.bodies,
        );
        pile.densities.reset(2.0 * largest);
        for &place in &places {
            pile.densities.add(
                bodies.position(place),
                bodies.radius(place),
                bodies.sheet(place),
                bodies.level(place),
            );
        }
        for crowd in self
            .scratch
            .participants
            .movers
            .iter()
            .map(|&id| &self.state.crowds[id])
        {
            let newest = crowd.corpses.list.iter().rev();
            for corpse in newest.take_while(|corpse| {
                corpse.age(crowd.clock.seconds) < FRESH_CORPSE && !places.is_empty()
            }) {
                pile.densities
                    .add(corpse.position, corpse.radius, corpse.sheet, CORPSES);
            }
        }
        let (turn, chance) = (
            (self.tick() / INTERVAL) as u32,
            CLIMB_RATE * seconds * (2 * INTERVAL) as f32,
        );
        places.retain(|&place| bodies.entry(place).wrapping_add(turn).is_multiple_of(2));
        let squad_of = |&place: &usize| (bodies.crowd(place), bodies.squad(place));
        places.sort_unstable_by_key(squad_of);
        let world_view = self.world_view();
        for squad in places.chunk_by(|a, b| squad_of(a) == squad_of(b)) {
            let (first, ground) = (world_view.agent(squad[0]), self.ground.as_ref());
            let ground = SquadGround {
                route: first.route(),
                map: ground.map(|ground| ground.map(first.crowd.footprint(first.squad.key))),
            };
            pile.decisions.extend(squad.iter().filter_map(|&place| {
                let roll = scramble(bodies.entry(place) ^ scramble(turn));
                let is_eager = (roll as f32) < chance * u32::MAX as f32;
                Some((
                    place,
                    self.next_level(place, ground, &pile.densities, is_eager)?,
                ))
            }));
        }
        for (place, motion) in pile.decisions.drain(..) {
            let piled =
                (self.lift_at(place)).filter(|lift| matches!(lift.motion, Motion::Piled { .. }));
            self.lift(
                place,
                motion,
                piled.map_or(0.0, |lift| lift.altitude.height),
            );
        }
        (self.scratch.air.places, self.scratch.air.piles) = (places, pile);
    }

    /// Returns the motion of an agent that is in a pile after this update, or has just left one.
    fn next_level(
        &self,
        place: usize,
        SquadGround { route, map }: SquadGround,
        densities: &Densities,
        is_eager: bool,
    ) -> Option<Motion> {
        let (bodies, (set, index)) = (&self.state.bodies, BodySet::of(place));
        let (own, attributes) = (
            bodies.level(place),
            &bodies.list(set).attributes[index / LANES],
        );
        let may_climb = is_eager && attributes.timers[index % LANES] & flag::FROZEN == 0;
        if own == level::GROUND && !may_climb {
            return None;
        }
        let world_view = self.world_view();
        let agent = world_view.agent(place);
        let (kind, center, layer) = (agent.kind, agent.body.center, agent.kind.pile_layer());
        let sample = route.sample_at(agent.on_sheet());
        let field = map.zip(sample).map(|(map, sample)| {
            (
                map.to_world.transform_vector2(sample.direction()),
                f32::from(sample.pile_cells()) * map.cell_size,
            )
        });
        let (forward, depth) = field.map_or((Vec2::ZERO, 0.0), |(forward, depth)| {
            (forward.normalize_or_zero(), depth)
        });

        let (column, below) = (densities.column(center, agent.sheet), own.saturating_sub(1));
        let is_slippery = column.at(CORPSES) >= SLIPPERY;
        // The whole column above a hole sinks at once, and not one level after the other.
        let has_hole = || {
            (is_slippery && is_eager)
                || column.at(below) < HOLE
                || (0..below).any(|level| column.at(level) < HOLE && column.at(level + 1) < HOLE)
        };
        let column_behind = |side: f32| {
            let offset = (forward * -BEHIND.x + forward.perp() * BEHIND.y * side) * layer;
            // A wall holds a pile up as well as other bodies do.
            let is_open = map.is_none_or(|map| map.is_open(agent.on_sheet() + offset));
            is_open.then(|| densities.column(center + offset, agent.sheet))
        };
        let columns_behind = [column_behind(1.0), column_behind(-1.0)];
        let behind = |level| {
            (columns_behind.iter().flatten()).fold(1.0, |least, own| own.at(level).min(least))
        };
        let is_in_place = || {
            self.lift_at(place).is_none_or(|lift| match lift.motion {
                Motion::Piled { wanted, .. } => lift.altitude.height >= wanted,
                _ => false,
            })
        };
        let height = (own + 1) as f32 * layer;
        let fits = || {
            let (space, floor) = (
                self.space(self.crowd_at(place), agent.squad.key.kind),
                self.height_at_place(place),
            );
            height <= (depth * PILE_SLOPE).min(kind.pile_height)
                && space.gap_at(center, floor).ceiling >= floor + layer + space.room
        };
        // Where the path needs no pile, one spreads out bit by bit.
        let is_needless = is_eager
            && sample.is_none_or(FlowSample::is_current)
            && (depth == 0.0 || height - 2.0 * layer > depth * PILE_SLOPE);
        let level = if own > level::GROUND
            && (is_needless || has_hole() || behind(below) < LOOSE || !kind.piles())
        {
            own - 1
        } else if may_climb
            && !is_slippery
            && kind.piles()
            && own < level::TOP_OF_PILE
            && column.at(own + 1) <= ROOM_ABOVE
            && behind(own) >= FIRM
            && is_in_place()
            && fits()
        {
            own + 1
        } else if own == level::GROUND {
            return None;
        } else {
            own
        };
        if level == level::GROUND {
            return Some(Motion::LANDED);
        }
        let [uneven, lean, ..] = scramble(agent.entry ^ level << 24)
            .to_le_bytes()
            .map(|byte| f32::from(byte) / 255.0);
        // An agent that leans would reach through a wall that is just ahead of it.
        let has_room =
            map.is_none_or(|map| map.is_open(agent.on_sheet() + forward * 2.0 * agent.body.radius));
        Some(Motion::Piled {
            level,
            wanted: (level as f32 + (2.0 * uneven - 1.0) * UNEVENNESS) * layer,
            speed: attributes.speed[index % LANES] / CLIMB_EFFORT,
            lean: f32::from(has_room) * (LEANS[0] + (LEANS[1] - LEANS[0]) * lean),
        })
    }
}
