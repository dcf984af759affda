//! Decides which of two agents with different tags gives way, and how they get past each other.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::{BodyColumns, Contact, ContactSum, Neighbours, share_for};
use crate::bits::set_bits;
use crate::crowd::bodies::list::SPACING;
use crate::crowd::geometry::lanes::{Bits, Floats, LANES, Mask, Vectors, load_at, only, splat};
use crate::crowd::routing::tags::{
    self, FULL_SQUEEZE, GROUP, HEAVY_IN_GROUP, OUTWEIGHS, PAUSED, Stance, TEAM,
};

/// Each level of [`Stance`] counts as this many mass classes. A passing agent therefore moves a
/// standing agent of twice its mass.
const MASS_CLASSES_PER_STANCE: f32 = 3.5;
/// The fraction of a correction that the agent with the right of way takes.
const WINNERS_SHARE: f32 = 0.01;
/// At this depth an agent starts to lose its right of way, so that it cannot crush trapped agents.
const CRUSH_BEGINS: f32 = 0.04;
/// At this depth it has no right of way over another group.
const FULL_CRUSH: f32 = 0.2;
/// At this depth it has no right of way in its own group, which presses in from all sides.
const FULL_CRUSH_IN_GROUP: f32 = 0.4;
/// A passing agent and a standing agent may overlap by this fraction without pushing each other.
/// Otherwise a small squad would push a whole army ahead of it.
const PASSING_OVERLAP: f32 = 0.3;
/// The step aside from a body straight ahead, as a multiple of the push that separates the two. The
/// second value applies to an agent that has to get through a pack.
const SIDESTEP: f32 = 1.5;
const SIDESTEP_IN_PACK: f32 = 2.1;
/// Two walking agents keep to the right, which forms lanes, unless they are already offset to the
/// left by an angle with this sine. In a pack, the bias only breaks ties.
const KEEP_RIGHT: f32 = 0.5;
const KEEP_RIGHT_IN_PACK: f32 = 0.02;

/// Eight bodies, with the values that decide the right of way.
#[derive(Clone, Copy)]
pub struct TaggedBodies<S: Simd> {
    pub body: Neighbours<S>,
    pub direction: Vectors<S>,
    pub tag: Bits<S>,
}

/// The steering direction and the tag of every body, indexed by place.
#[derive(Clone, Copy)]
pub struct IntentColumns<'a> {
    pub direction_x: &'a [f32],
    pub direction_y: &'a [f32],
    /// This is empty unless the roles are mixed.
    pub tag: &'a [u32],
}

impl IntentColumns<'_> {
    #[inline(always)]
    pub fn direction<S: Simd>(&self, simd: S, place: usize) -> Vectors<S> {
        Vectors {
            x: load_at(simd, self.direction_x, place),
            y: load_at(simd, self.direction_y, place),
        }
    }

    #[inline(always)]
    pub fn direction_of(&self, place: usize) -> Vec2 {
        Vec2::new(self.direction_x[place], self.direction_y[place])
    }

    /// Adds directions and tags to `body`, which holds the eight bodies that start at `place`.
    #[inline(always)]
    pub fn window<S: Simd>(&self, body: Neighbours<S>, place: usize) -> TaggedBodies<S> {
        let simd = body.radius.simd;
        TaggedBodies {
            body,
            direction: self.direction(simd, place),
            tag: self.tags(simd, place),
        }
    }

    #[inline(always)]
    fn tags<S: Simd>(&self, simd: S, place: usize) -> Bits<S> {
        Bits::from_slice(simd, &self.tag[place..place + LANES])
    }
}

/// The relation between two agents, from the point of view of `own`.
#[derive(Clone, Copy)]
struct Relation<S: Simd> {
    is_same_group: Mask<S>,
    /// The other agent is paused, so it cannot give way.
    is_fixed: Mask<S>,
    /// The other agent dashes into this one.
    is_shoved: Mask<S>,
    yields: Mask<S>,
    wins: Mask<S>,
    /// Whether the two agents try to get past each other at all.
    lets_pass: Mask<S>,
    /// Neither agent is ahead, because they are enemies or are equals that have both arrived.
    stands_off: Mask<S>,
    is_in_pack: Mask<S>,
    /// The fraction of their combined radii by which they may overlap without a push.
    squeeze: Floats<S>,
}

impl<S: Simd> Relation<S> {
    #[inline(always)]
    fn between(own: Bits<S>, other: Bits<S>) -> Self {
        let is_same_group = ((own ^ other) & (GROUP | TEAM)).simd_eq(0);
        let is_enemy = ((own ^ other) & TEAM).simd_ne(0);
        let is_fixed = (other & GROUP).simd_eq(PAUSED);
        let (own_stance, other_stance) = (tags::stance(own), tags::stance(other));
        let stance_gap = only(!is_same_group & !is_enemy, other_stance - own_stance);
        let priority_gap = only(
            !is_same_group | ((own | other) & HEAVY_IN_GROUP).simd_ne(0),
            tags::mass_class(other) - tags::mass_class(own) + stance_gap * MASS_CLASSES_PER_STANCE,
        );
        // An agent that walks into an enemy is stopped, whatever its mass.
        let priority_gap = is_enemy.select(
            (own_stance - other_stance) * f32::from(OUTWEIGHS),
            priority_gap,
        );
        let dashing = f32::from(Stance::Dashing as u8);
        let (own_dashes, other_dashes) =
            (own_stance.simd_eq(dashing), other_stance.simd_eq(dashing));
        let (shoves, is_shoved) = (own_dashes & !other_dashes, other_dashes & !own_dashes);
        let is_enemy = is_enemy & !is_shoved;
        let yields = is_fixed | is_shoved | priority_gap.simd_ge(f32::from(OUTWEIGHS));
        let wins = !is_fixed & !is_shoved & priority_gap.simd_le(-f32::from(OUTWEIGHS));
        let lets_pass = !is_enemy & (!is_same_group | yields | wins);
        let both_stay = (own_stance + other_stance).simd_eq(0.0);
        let may_overlap =
            stance_gap.abs().simd_eq(f32::from(Stance::Passing as u8)) & (yields | wins);
        let impatience = tags::squeeze(own).max(tags::squeeze(other)) * (1.0 / FULL_SQUEEZE);
        let squeeze = impatience.max(only(may_overlap, splat(own.simd, PASSING_OVERLAP)));
        Self {
            is_same_group,
            is_fixed,
            is_shoved,
            yields,
            wins,
            lets_pass,
            stands_off: is_enemy | (both_stay & !is_same_group & !yields & !wins),
            is_in_pack: is_same_group | own_stance.min(other_stance).simd_eq(0.0),
            squeeze: shoves.select(
                splat(own.simd, 1.0),
                only(lets_pass & !is_fixed & !is_shoved, squeeze),
            ),
        }
    }

    /// Returns the fraction of the correction that `own` takes, and how far it counts as behind
    /// `other`.
    #[inline(always)]
    fn right_of_way(
        self,
        own: TaggedBodies<S>,
        other: TaggedBodies<S>,
        offset: Vectors<S>,
        length: Floats<S>,
        depth: Floats<S>,
    ) -> (Floats<S>, Floats<S>) {
        let all = |value| splat(depth.simd, value);
        // Between equals on different routes, "behind" is measured along their mean direction.
        let by_heading = offset.dot(own.direction + other.direction) * -0.5;
        let behind = self.is_same_group.select(
            own.body.distance - other.body.distance,
            only(!self.stands_off, by_heading),
        );
        let slope = |full: f32| all(1.0 / (full - CRUSH_BEGINS));
        let slope = self
            .is_same_group
            .select(slope(FULL_CRUSH_IN_GROUP), slope(FULL_CRUSH));
        let crush = ((depth - CRUSH_BEGINS) * slope).max(0.0).min(1.0);
        let even = share_for(behind / length);
        let uneven = self
            .wins
            .select(all(WINNERS_SHARE), all(1.0 - WINNERS_SHARE));
        let share = (self.wins | self.yields).select(uneven + (even - uneven) * crush, even);
        let behind = self.wins.select(length * crush, behind);
        let behind = (self.yields | self.stands_off).select(length, behind);
        (
            (self.is_fixed | self.is_shoved).select(all(1.0), share),
            behind,
        )
    }

    /// Returns the step aside, as a multiple of the push that separates them. `normal` points at
    /// `own`.
    #[inline(always)]
    fn sidestep(
        self,
        own: TaggedBodies<S>,
        other: TaggedBodies<S>,
        normal: Vectors<S>,
    ) -> Vectors<S> {
        let all = |value| splat(normal.x.simd, value);
        let kept_direction = |agent: TaggedBodies<S>, gives_way: Mask<S>| {
            agent.direction * only(!gives_way, all(1.0))
        };
        let other_stays = self.is_fixed | other.direction.dot(other.direction).simd_eq(0.0);
        let closing = kept_direction(own, self.yields & !other_stays)
            - kept_direction(other, self.wins | self.is_fixed);
        let closing = closing * (all(1.0) / closing.length().max(1.0));
        // The y axis points down the screen, so `left` gives the agent's right side.
        let right = closing.left();
        let step = (-normal.dot(closing)).max(0.0)
            * self.is_in_pack.select(all(SIDESTEP_IN_PACK), all(SIDESTEP));
        let bias = self
            .is_in_pack
            .select(all(KEEP_RIGHT_IN_PACK), all(KEEP_RIGHT));
        let step = step.copysign(normal.dot(right) + bias);
        right * only(self.lets_pass & !self.stands_off, step)
    }
}

impl<S: Simd> ContactSum<S> {
    /// Works like [`ContactSum::add_windows`], for bodies whose tags may differ.
    #[inline(always)]
    pub fn add_mixed_windows(
        &mut self,
        simd: S,
        bodies: BodyColumns,
        intents: IntentColumns,
        place: usize,
        starts: &[u32],
    ) {
        let own = intents.window(bodies.window(simd, place), place);
        let deciding = tags::deciding_bits(own.tag);
        let (twin_tags, twin_deciding) = (own.tag.combine(own.tag), deciding.combine(deciding));
        // Few contacts need their tags, so the quick loop only notes which pairs of windows have
        // one.
        for starts in starts.chunks(2 * u64::BITS as usize) {
            let mut noted = 0_u64;
            self.add_windows(
                simd,
                bodies,
                place,
                starts,
                own.direction,
                #[inline(always)]
                |pair, [one, other], depth| {
                    let others = intents.tags(simd, one).combine(intents.tags(simd, other));
                    let is_plain = ((twin_tags ^ others) & twin_deciding).simd_eq(0);
                    noted |= u64::from((!is_plain & depth.simd_gt(0.0)).any_true()) << pair;
                    only(is_plain, depth)
                },
            );
            for index in set_bits(noted).flat_map(|pair| [2 * pair, 2 * pair + 1]) {
                let start = starts[index] as usize;
                let other = intents.window(bodies.window(simd, start), start);
                let counts = Contact::between(own.body, other.body).depth.simd_gt(0.0)
                    & ((own.tag ^ other.tag) & deciding).simd_ne(0);
                if counts.any_true() {
                    self.add_tagged(own, other, counts);
                }
            }
        }
    }

    /// Adds one contact in each lane of `counts`, using the tags to decide the right of way.
    #[inline(always)]
    pub fn add_tagged(&mut self, own: TaggedBodies<S>, other: TaggedBodies<S>, counts: Mask<S>) {
        let one = splat(own.tag.simd, 1.0);
        let relation = Relation::between(own.tag, other.tag);
        let offset = own.body.position - other.body.position;
        let length = offset.length();
        let inverse_length = one / length;
        let reach = (own.body.radius + other.body.radius) * SPACING;
        let depth = reach * (one - relation.squeeze) * inverse_length - 1.0;
        let depth = only(counts, depth.max(0.0));
        let (share, behind) = relation.right_of_way(own, other, offset, length, depth);
        let contact = Contact {
            offset,
            depth,
            behind,
            share,
        };
        self.add(contact, own.direction);
        let aside = relation.sidestep(own, other, offset * inverse_length);
        self.push = self.push + aside * (depth * length * share);
        let is_opposed = counts & relation.lets_pass & !relation.is_fixed & length.simd_lt(reach);
        self.opposed = is_opposed.select(one, self.opposed);
    }
}
