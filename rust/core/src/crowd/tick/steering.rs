//! Which way each agent wants to go, and how far it has to.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::crowd::ground::fields::FlowFields;
use crate::crowd::ground::flow::{IN_SIGHT, IN_THE_OPEN, Waypost};
use crate::crowd::ground::wall_map::{Footing, WallMap};
use crate::crowd::plane::circle::Circle;
use crate::crowd::plane::lanes::{Bits, Floats, Ints, LANES, Lanes, Mask, Vectors, only, splat};
use crate::crowd::state::crowds::CrowdState;

/// An agent's own cell counts a little more than its share. Otherwise one that faces the middle
/// of a pillar, where the two ways round cancel, would never choose.
const OWN_CELL_BIAS: f32 = 1.1;

/// The direction of eight agents during a tick.
#[derive(Clone, Copy, Default)]
pub struct Course {
    /// A unit vector, or zero for an agent with nowhere to go.
    pub x: Lanes,
    pub y: Lanes,
}

impl Course {
    #[inline(always)]
    pub fn direction<S: Simd>(&self, simd: S) -> Vectors<S> {
        Vectors::load(simd, &self.x, &self.y)
    }

    pub fn direction_of(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }
}

#[derive(Clone, Copy)]
pub struct Way<S: Simd> {
    /// A unit vector, or zero where there is no way.
    pub direction: Vectors<S>,
    /// In world units; zero where there is no way.
    pub distance: Floats<S>,
}

/// The way to one goal.
#[derive(Clone, Copy)]
pub struct Guide<'a> {
    pub targets: &'a [Circle],
    pub field: Option<(&'a WallMap, &'a [Waypost])>,
}

impl<'a> Guide<'a> {
    /// To the targets of a crowd's latest step. Among walls, there is no way without a field.
    pub fn of(crowd: &'a CrowdState, fields: &'a FlowFields, walls: Option<&'a WallMap>) -> Self {
        let flow = crowd.field.and_then(|id| fields.0.get(&id));
        let field = walls.zip(flow).filter(|(walls, flow)| flow.fits(walls));
        let is_lost = walls.is_some() && field.is_none();
        Self {
            targets: if is_lost { &[] } else { &crowd.targets },
            field: field.map(|(walls, flow)| (walls, flow.posts.as_slice())),
        }
    }

    #[inline(always)]
    pub fn way<S: Simd>(&self, position: Vectors<S>) -> Way<S> {
        let simd = position.x.simd;
        match &self.field {
            _ if self.targets.is_empty() => Way {
                direction: Vectors::splat(simd, Vec2::ZERO),
                distance: splat(simd, 0.0),
            },
            None => straight(self.nearest_target(position) - position),
            Some((map, posts)) => self.along_field(map, posts, position),
        }
    }

    /// A large field is far beyond the cache, and asked for together its rows arrive together.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, position: Vectors<S>) {
        if let Some((map, posts)) = self.field {
            let (index, row) = (map.footing(position).index, map.size().x);
            for index in [index[0], index[LANES - 1]] {
                for index in [index - row, index, index + row] {
                    branches::prefetch_read_data::<_, 0>(
                        posts.as_ptr().wrapping_add(index as usize),
                    );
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
        posts: &[Waypost],
        position: Vectors<S>,
    ) -> Way<S> {
        let footing = map.footing(position);
        let own = Posts::at(posts, footing.index);
        if (own.packed >> 24)
            .simd_ge(u32::from(IN_THE_OPEN))
            .all_true()
        {
            return straight(self.target_of(own) - position);
        }
        let (blended, in_sight) = blend(map, posts, footing, own);
        if !in_sight.any_true() {
            return blended;
        }
        let direct = straight(self.target_of(own) - position);
        Way {
            direction: direct.direction.or(in_sight, blended.direction),
            distance: in_sight.select(direct.distance, blended.distance),
        }
    }

    #[inline(always)]
    fn target_of<S: Simd>(&self, posts: Posts<S>) -> Vectors<S> {
        let simd = posts.packed.simd;
        if let [target] = self.targets {
            return Vectors::splat(simd, target.center);
        }
        // The field may still name a target that has gone.
        let index = ((posts.packed >> 16) & 0xff).min(self.targets.len() as u32 - 1);
        Vectors {
            x: Floats::from_fn(simd, |lane| self.targets[index[lane] as usize].center.x),
            y: Floats::from_fn(simd, |lane| self.targets[index[lane] as usize].center.y),
        }
    }
}

/// The ways of eight agents, each by the guide that `goals` names for it.
#[inline(always)]
pub fn ways<S: Simd>(guides: &[Guide], goals: Bits<S>, position: Vectors<S>) -> Way<S> {
    let zero = splat(goals.simd, 0.0);
    let mut ways = Way {
        direction: Vectors { x: zero, y: zero },
        distance: zero,
    };
    let mut lanes_left = (1_u64 << LANES) - 1;
    while lanes_left != 0 {
        let goal = goals[lanes_left.trailing_zeros() as usize % LANES];
        let (way, follows) = (guides[goal as usize].way(position), goals.simd_eq(goal));
        ways.direction = way.direction.or(follows, ways.direction);
        ways.distance = follows.select(way.distance, ways.distance);
        lanes_left &= !follows.to_bitmask();
    }
    ways
}

#[inline(always)]
fn straight<S: Simd>(offset: Vectors<S>) -> Way<S> {
    let distance = offset.length();
    Way {
        direction: offset * (splat(distance.simd, 1.0) / distance),
        distance,
    }
}

/// Eight [`Waypost`]s.
#[derive(Clone, Copy)]
struct Posts<S: Simd> {
    distance: Floats<S>,
    packed: Bits<S>,
}

impl<S: Simd> Posts<S> {
    #[inline(always)]
    fn at(posts: &[Waypost], index: Ints<S>) -> Self {
        let (mut distance, mut packed) = (Lanes::default(), Lanes::default());
        for (lane, index) in index.to_array().into_iter().enumerate() {
            let post = posts[index as usize];
            (distance[lane], packed[lane]) = (post.distance, post.packed);
        }
        Self {
            distance: Floats::load_array(index.simd, distance),
            packed: Bits::load_array(index.simd, packed),
        }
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

/// Interpolates between the four cell centres round each agent. Reading only the cell underfoot
/// would make the direction jump at every side of a cell, and the crowd jitter there.
///
/// Also returns who may walk straight at the target. By a wall that takes all four cells to see
/// it, or a shoulder would catch on the corner.
#[inline(always)]
fn blend<S: Simd>(
    map: &WallMap,
    posts: &[Waypost],
    footing: Footing<S>,
    own: Posts<S>,
) -> (Way<S>, Mask<S>) {
    let simd = own.packed.simd;
    let (off_x, off_y) = (footing.local.x - 0.5, footing.local.y - 0.5);
    let step_x = off_x
        .simd_lt(0.0)
        .select(Ints::splat(simd, -1), Ints::splat(simd, 1));
    let row = Ints::splat(simd, map.size().x);
    let step_y = off_y.simd_lt(0.0).select(-row, row);
    let across = Posts::at(posts, footing.index + step_x);
    let along = Posts::at(posts, footing.index + step_y);
    let diagonal = Posts::at(posts, footing.index + step_x + step_y);

    let (far_x, far_y) = (off_x.abs().min(0.5), off_y.abs().min(0.5));
    let (near_x, near_y) = (-far_x + 1.0, -far_y + 1.0);
    // Between two walls that touch at a corner, the diagonal cell is no neighbour.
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
        all_see &= !counts
            | ((corner.packed >> 24) & u32::from(!IN_THE_OPEN)).simd_ge(u32::from(IN_SIGHT));
    }
    let way = Way {
        direction: direction.transform_vectors(&map.to_world).normalize(),
        distance: distance * map.cell_size / total.max(0.1),
    };
    (
        way,
        all_see | (own.packed >> 24).simd_ge(u32::from(IN_THE_OPEN)),
    )
}
