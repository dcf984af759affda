//! Reads from the flow fields which direction each agent should take, and how far it has to go.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use crate::crowd::Crowd;
use crate::crowd::flow::fields::FlowFields;
use crate::crowd::flow::sample::{FULL_SIGHT, FlowSample, IN_SIGHT, IN_THE_OPEN, PathState};
use crate::crowd::flow::tiles::{FlowTiles, TILE_SIDE};
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::lanes::{
    Bits, Floats, LANES, Lanes, Mask, Vectors, columns_of, lane_groups, only, set_lanes, splat,
};
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::ground::wall_map::{CellPositions, WallMap};
use crate::crowd::orders::squads::{Squad, Task};

/// An agent's own cell gets a little extra weight. Otherwise an agent that faces the middle of a
/// pillar, where the two paths around it cancel out, would never pick a side.
const OWN_CELL_BIAS: f32 = 1.1;

/// This holds the direction and the remaining distance of eight agents.
#[derive(Clone, Copy)]
pub struct Way<S: Simd> {
    /// This is a unit vector, or zero where there is no path.
    pub direction: Vectors<S>,
    /// The distance is in world units, and zero where there is no path. Costly and jammed cells
    /// count for more than their length.
    pub distance: Floats<S>,
    /// The agents wait at a wall, because it seals the goal off or because they have to get over
    /// it.
    pub is_walled: Mask<S>,
}

impl<S: Simd> Way<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self {
            direction: Vectors::splat(simd, Vec2::ZERO),
            distance: splat(simd, 0.0),
            is_walled: Mask::splat(simd, false),
        }
    }

    #[inline(always)]
    pub fn straight(offset: Vectors<S>) -> Self {
        let distance = offset.length();
        Self {
            direction: offset * (splat(distance.simd, 1.0) / distance),
            distance,
            ..Self::none(distance.simd)
        }
    }

    /// Returns `self` where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self {
            direction: self.direction.or(mask, other.direction),
            distance: mask.select(self.distance, other.distance),
            is_walled: (mask & self.is_walled) | (!mask & other.is_walled),
        }
    }
}

/// A route gives the path to one goal from any position. Positions must be moved to their sheets,
/// unless a method takes both forms.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    targets: &'a [Circle],
    field: Option<(&'a WallMap, &'a FlowTiles)>,
    /// If this is set, an agent with no path walks straight at the nearest target.
    falls_back_to_straight: bool,
}

impl<'a> Route<'a> {
    /// Returns the route to the goal that `squad` had in its latest step. A squad under orders sets
    /// off in a straight line before its field is ready, unless a wave has found a dead end.
    pub fn of(
        crowd: &'a Crowd,
        squad: &'a Squad,
        fields: &'a FlowFields,
        ground: Option<&'a GroundMaps>,
    ) -> Self {
        let map = ground.map(|ground| ground.map(crowd.footprint(squad.key).planning()));
        let field = map.zip(squad.field.and_then(|id| fields.0.get(&id)));
        let field = field.filter(|(map, flow)| flow.fits(map));
        let sets_off_early = squad.key.present_task() != Task::Free
            && field.is_none_or(|(_, flow)| !flow.has_dead_ends);
        let targets = crowd.targets_of(squad);
        Self {
            targets,
            field: field
                .map(|(map, flow)| (map, &flow.tiles))
                .filter(|(_, tiles)| !tiles.is_empty()),
            falls_back_to_straight: (map.is_none() || sets_off_early) && !targets.is_empty(),
        }
    }

    /// Returns whether the path from `position` is known to reach the goal, with no wall to wait
    /// at.
    pub fn has_complete_path_at(&self, position: Vec2) -> bool {
        self.sample_at(position)
            .is_some_and(|sample| sample.is_current() && !sample.waits_at_a_wall())
    }

    /// Returns whether the path from `position` ends at a wall that seals the goal off.
    pub fn has_partial_path_at(&self, position: Vec2) -> bool {
        self.sample_at(position)
            .is_some_and(|sample| sample.is(PathState::Partial))
    }

    pub fn sample_at(&self, position: Vec2) -> Option<FlowSample> {
        let (map, tiles) = self.field?;
        Some(tiles.samples[tiles.address(map.cell(position))])
    }

    /// Returns the length of the path from `position` in world units. Returns `None` if there is no
    /// path, or if the target is in sight so that [`Way::distance`] is the length already.
    #[inline]
    pub fn length_at(&self, position: Vec2) -> Option<f32> {
        let (map, tiles) = self.field?;
        let cell = map.cell(position);
        let (address, point) = (tiles.address(cell), map.to_cells.transform_point2(position));
        let sample = tiles.samples[address];
        let gained = sample.direction().dot(point - (cell.as_vec2() + 0.5));
        (sample.distance.is_finite() && sample.sight() < IN_SIGHT)
            .then(|| (tiles.lengths[address] - gained).abs() * map.cell_size)
    }

    /// Returns which agents are at least `length` from every target in a straight line.
    #[inline(always)]
    pub fn who_is_beyond<S: Simd>(&self, position: Vectors<S>, length: Floats<S>) -> Mask<S> {
        match self.targets {
            [] => Mask::splat(length.simd, false),
            _ => (self.nearest_target(position) - position)
                .length()
                .simd_ge(length),
        }
    }

    /// Returns the field's direction at `cell`, in cell space.
    pub fn direction_in(&self, cell: IVec2) -> Option<Vec2> {
        let (_, tiles) = self.field?;
        Some(tiles.samples[tiles.address(cell)].direction())
    }

    /// Returns the direction and the length of the path from the cell at `position`, in world units
    /// and without interpolation.
    pub fn cell_path_at(&self, position: Vec2) -> Option<(Vec2, f32)> {
        let (map, tiles) = self.field?;
        let address = tiles.address(map.cell(position));
        let sample = tiles.samples[address];
        let direction = map.to_world.transform_vector2(sample.direction());
        let length = tiles.lengths[address] * map.cell_size;
        (sample.distance.is_finite()).then(|| (direction.normalize_or_zero(), length))
    }

    #[inline(always)]
    pub fn way<S: Simd>(&self, position: Vectors<S>, on_sheet: Vectors<S>) -> Way<S> {
        let known = match &self.field {
            Some((map, tiles)) => self.along_field(map, tiles, position, on_sheet),
            None => Way::none(position.x.simd),
        };
        let is_lost = known.distance.simd_eq(0.0);
        match self.falls_back_to_straight && is_lost.any_true() {
            true => Way::straight(self.nearest_target(position) - position).or(is_lost, known),
            false => known,
        }
    }

    /// Prefetches the samples around the agents. A large field does not fit in the CPU cache, and
    /// rows that are requested together load in parallel.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, position: Vectors<S>) {
        if let Some((map, tiles)) = self.field {
            let cells = map.cell_positions(position);
            for lane in [0, LANES - 1] {
                let own = tiles.address(IVec2::new(cells.x[lane], cells.y[lane]));
                let own = tiles.samples.as_ptr().wrapping_add(own);
                for rows in [-1, 0, 1] {
                    let sample = own.wrapping_offset(rows * TILE_SIDE as isize);
                    branches::prefetch_read_data::<_, 0>(sample);
                }
            }
        }
    }

    #[inline(always)]
    fn nearest_target<S: Simd>(&self, position: Vectors<S>) -> Vectors<S> {
        let simd = position.x.simd;
        let mut nearest = Vectors::splat(simd, self.targets[0].center);
        for target in &self.targets[1..] {
            let center = Vectors::splat(simd, target.center);
            let (new, old) = (center - position, nearest - position);
            nearest = center.or(new.dot(new).simd_lt(old.dot(old)), nearest);
        }
        nearest
    }

    #[inline(always)]
    fn along_field<S: Simd>(
        &self,
        map: &WallMap,
        tiles: &FlowTiles,
        position: Vectors<S>,
        on_sheet: Vectors<S>,
    ) -> Way<S> {
        let cells = map.cell_positions(on_sheet);
        let mut corners = Samples::around(tiles, cells);
        let own = corners[0];
        let has_targets = !self.targets.is_empty();
        if has_targets && own.is_in_the_open().all_true() {
            return Way::straight(self.target_of(own) - position);
        }
        if map.radius.is_some() {
            hide_behind_walls(map, cells, &mut corners);
        }
        let (blended, in_sight) = blend(map, cells, corners);
        let way = match has_targets && in_sight.any_true() {
            true => Way::straight(self.target_of(own) - position).or(in_sight, blended),
            false => blended,
        };
        match map.radius {
            Some(_) => through_gates(map, cells, own, way),
            None => way,
        }
    }

    #[inline(always)]
    fn target_of<S: Simd>(&self, samples: Samples<S>) -> Vectors<S> {
        let simd = samples.packed.simd;
        if let [target] = self.targets {
            return Vectors::splat(simd, target.center);
        }
        // The field may still refer to a target that has been removed.
        let index = ((samples.packed >> 16) & 0xff).min(self.targets.len() as u32 - 1);
        Vectors {
            x: Floats::from_fn(simd, |lane| self.targets[index[lane] as usize].center.x),
            y: Floats::from_fn(simd, |lane| self.targets[index[lane] as usize].center.y),
        }
    }
}

/// Returns the ways of eight agents. `goals` holds each agent's index into `routes`.
#[inline(always)]
pub fn ways<S: Simd>(
    routes: &[Route],
    goals: Bits<S>,
    position: Vectors<S>,
    on_sheet: Vectors<S>,
) -> Way<S> {
    let mut ways = Way::none(goals.simd);
    for (goal, follows) in lane_groups(goals) {
        if let Some(route) = routes.get(goal as usize) {
            ways = route.way(position, on_sheet).or(follows, ways);
        }
    }
    ways
}

/// This holds eight [`FlowSample`]s, one in each lane.
#[derive(Clone, Copy)]
struct Samples<S: Simd> {
    distance: Floats<S>,
    packed: Bits<S>,
}

impl<S: Simd> Samples<S> {
    /// Returns the samples of the four cell centres around each agent: its own cell, the neighbour
    /// along x, the neighbour along y, and the diagonal neighbour.
    #[inline(always)]
    fn around(tiles: &FlowTiles, cells: CellPositions<S>) -> [Self; 4] {
        let (is_left, is_up) = (cells.local.x.simd_lt(0.5), cells.local.y.simd_lt(0.5));
        let [upper, lower] = tiles.squares(
            is_left.select(cells.x - 1, cells.x),
            is_up.select(cells.y - 1, cells.y),
        );
        let simd = cells.x.simd;
        let [upper_own, upper_next] = Self::swapped(is_left, Self::of_pairs(simd, &upper));
        let [lower_own, lower_next] = Self::swapped(is_left, Self::of_pairs(simd, &lower));
        let [own, along] = Self::swapped(is_up, [upper_own, lower_own]);
        let [across, diagonal] = Self::swapped(is_up, [upper_next, lower_next]);
        [own, across, along, diagonal]
    }

    #[inline(always)]
    fn of_pairs(simd: S, pairs: &Lanes<[FlowSample; 2]>) -> [Self; 2] {
        let [a, b, c, d] = columns_of(simd, bytemuck::cast_ref(pairs));
        [
            Self {
                distance: a,
                packed: b.bitcast(),
            },
            Self {
                distance: c,
                packed: d.bitcast(),
            },
        ]
    }

    #[inline(always)]
    fn swapped(mask: Mask<S>, [one, other]: [Self; 2]) -> [Self; 2] {
        [other.or(mask, one), one.or(mask, other)]
    }

    #[inline(always)]
    fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self {
            distance: mask.select(self.distance, other.distance),
            packed: mask.select(self.packed, other.packed),
        }
    }

    #[inline(always)]
    fn is_in_the_open(self) -> Mask<S> {
        (self.packed >> 24).simd_ge(u32::from(IN_THE_OPEN))
    }

    #[inline(always)]
    fn has_route(self) -> Mask<S> {
        self.distance.simd_lt(f32::INFINITY)
    }

    #[inline(always)]
    fn direction(self) -> Vectors<S> {
        let signed = self.packed.cast_signed();
        Vectors {
            x: ((signed << 24) >> 24).to_float(),
            y: ((signed << 16) >> 24).to_float(),
        }
    }
}

/// Interpolates between the four cell centres around each agent. Reading only the agent's own cell
/// would make the direction jump at every cell edge, and the crowd would jitter there.
///
/// It also returns which agents may walk straight at the target. Next to a wall all four cells must
/// see the target, or the agent's body would catch on the corner.
#[inline(always)]
fn blend<S: Simd>(
    map: &WallMap,
    cells: CellPositions<S>,
    [own, across, along, diagonal]: [Samples<S>; 4],
) -> (Way<S>, Mask<S>) {
    let simd = own.packed.simd;
    let (off_x, off_y) = (cells.local.x - 0.5, cells.local.y - 0.5);
    let (far_x, far_y) = (off_x.abs().min(0.5), off_y.abs().min(0.5));
    let (near_x, near_y) = (-far_x + 1.0, -far_y + 1.0);
    // The diagonal cell is not a neighbour if two walls touch at the corner in between.
    let joined = across.has_route() | along.has_route();
    let mut direction = Vectors::splat(simd, Vec2::ZERO);
    let (mut distance, mut total) = (splat(simd, 0.0), splat(simd, 0.0));
    let mut all_see = own.has_route();
    for (corner, weight, bias) in [
        (own, near_x * near_y, OWN_CELL_BIAS),
        (across, far_x * near_y, 1.0),
        (along, near_x * far_y, 1.0),
        (diagonal, only(joined, far_x * far_y), 1.0),
    ] {
        let counts = corner.has_route() & own.has_route();
        let weight = only(counts, weight);
        direction = direction + corner.direction() * (weight * bias);
        distance += only(counts, corner.distance * weight);
        total += weight;
        all_see &=
            !counts | ((corner.packed >> 24) & u32::from(FULL_SIGHT)).simd_ge(u32::from(IN_SIGHT));
    }
    let way = Way {
        direction: direction.transform_vectors(&map.to_world).normalize(),
        distance: distance * map.cell_size / total.max(0.1),
        is_walled: FlowSample::who_waits_at_a_wall(own.packed),
    };
    (way, all_see | own.is_in_the_open())
}

/// Takes the path from each of the [samples around](Samples::around) an agent that is behind a
/// wall.
#[inline(always)]
fn hide_behind_walls<S: Simd>(
    map: &WallMap,
    cells: CellPositions<S>,
    corners: &mut [Samples<S>; 4],
) {
    let simd = cells.x.simd;
    let walls = Bits::from_fn(simd, |lane| map.walls[cells.index[lane] as usize].into());
    let by_x = cells.local.x.simd_lt(0.5).select(walls, walls >> 1);
    let is_up = cells.local.y.simd_lt(0.5);
    let closed = [
        by_x,
        is_up.select(walls >> 2, walls >> 3),
        is_up.select(by_x >> 4, by_x >> 6),
    ];
    // A path that ends at a wall leads into it, so the wall's own sample still counts for that.
    let is_walled = (corners[0].packed >> 16).simd_eq(PathState::Partial as u32);
    for (corner, closed) in corners[1..].iter_mut().zip(closed) {
        corner.distance = ((closed & 1).simd_ne(0) & !is_walled)
            .select(splat(simd, f32::INFINITY), corner.distance);
    }
}

/// Turns the agents that would walk into the side of a gap toward the gap itself.
#[inline(always)]
fn through_gates<S: Simd>(
    map: &WallMap,
    cells: CellPositions<S>,
    own: Samples<S>,
    way: Way<S>,
) -> Way<S> {
    let is_near = Bits::from_fn(cells.x.simd, |lane| {
        map.is_near_wall(cells.index[lane] as usize).into()
    });
    let is_led = is_near.simd_ne(0) & own.has_route();
    if !is_led.any_true() {
        return way;
    }
    let (mut wanted, downhill) = (
        way.direction.transform_vectors(&map.to_cells),
        own.direction(),
    );
    let mut turned = 0;
    for lane in set_lanes(is_led.to_bitmask()) {
        let (index, local) = (cells.index[lane] as usize, cells.local.lane(lane));
        if let Some(better) = map.toward_gate(
            index,
            local,
            wanted.lane(lane),
            way.distance[lane],
            downhill.lane(lane),
        ) {
            (wanted.x[lane], wanted.y[lane], turned) = (better.x, better.y, turned | 1 << lane);
        }
    }
    let better = wanted.transform_vectors(&map.to_world).normalize();
    Way {
        direction: better.or(Mask::from_bitmask(cells.x.simd, turned), way.direction),
        ..way
    }
}
