//! Contacts between agents whose tags differ: who gives way, and how they get past each other.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::contacts::{BodyColumns, Contacts, Neighbours, Touch, share_for};
use crate::crowd::bodies::list::SPACING;
use crate::crowd::geometry::lanes::{Bits, Floats, LANES, Mask, Vectors, only, splat};
use crate::crowd::routing::tags;
use crate::crowd::routing::tags::{FULL_SQUEEZE, GROUP, OUTWEIGHS, PAUSED, Stance, TEAM, WADES};

/// A step of stance counts as this many of bulk: one who passes moves a stander of twice its mass.
const MASS_CLASSES_PER_STANCE: f32 = 3.5;
/// The share of a correction that the one who has the way takes.
const WINNERS_SHARE: f32 = 0.01;
/// From this penetration on it loses the way, and at the next two it has none: among strangers,
/// and in its own company, which presses in from all sides. Or it would crush those who are trapped.
const CRUSH_BEGINS: f32 = 0.04;
const FULL_CRUSH: f32 = 0.2;
const FULL_CRUSH_IN_GROUP: f32 = 0.4;
/// One who passes and one who stands overlap by this share unfelt, as if they turned their
/// shoulders. Otherwise a squad would push an army along like snow.
const SHOULDERING: f32 = 0.3;
/// The step aside from a body dead ahead, as a multiple of the push that parts them: in a stream,
/// and where one has to part a pack.
const SIDESTEP: f32 = 1.5;
const SIDESTEP_IN_PACK: f32 = 2.1;
/// Two who walk keep to the right, unless they are farther to the left than this sine. So lanes
/// form. Past one who stands, it only breaks the tie.
const KEEP_RIGHT: f32 = 0.5;
const KEEP_RIGHT_IN_PACK: f32 = 0.02;

/// Eight bodies, with all that a stranger needs to know of them.
#[derive(Clone, Copy)]
pub struct Party<S: Simd> {
    pub body: Neighbours<S>,
    pub direction: Vectors<S>,
    pub tag: Bits<S>,
}

/// The direction and the tag of every body, by place.
#[derive(Clone, Copy)]
pub struct PartyColumns<'a> {
    pub direction_x: &'a [f32],
    pub direction_y: &'a [f32],
    /// Empty unless the roles are mixed.
    pub tag: &'a [u32],
}

impl PartyColumns<'_> {
    #[inline(always)]
    pub fn direction<S: Simd>(&self, simd: S, place: usize) -> Vectors<S> {
        Vectors {
            x: Floats::from_slice(simd, &self.direction_x[place..place + LANES]),
            y: Floats::from_slice(simd, &self.direction_y[place..place + LANES]),
        }
    }

    #[inline(always)]
    pub fn direction_of(&self, place: usize) -> Vec2 {
        Vec2::new(self.direction_x[place], self.direction_y[place])
    }

    /// `body` is the eight from `place` on.
    #[inline(always)]
    pub fn window<S: Simd>(&self, body: Neighbours<S>, place: usize) -> Party<S> {
        let simd = body.radius.simd;
        Party {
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

/// How two parties stand to each other, as `own` sees it.
#[derive(Clone, Copy)]
struct Relation<S: Simd> {
    is_same_group: Mask<S>,
    /// The other does not step, so it cannot make way.
    is_fixed: Mask<S>,
    yields: Mask<S>,
    wins: Mask<S>,
    /// Whether they try to get past each other at all.
    lets_pass: Mask<S>,
    /// Neither is ahead: they are foes, or equals who have both arrived.
    stands_off: Mask<S>,
    is_in_pack: Mask<S>,
    /// The share of their reach that they do not feel.
    squeeze: Floats<S>,
}

impl<S: Simd> Relation<S> {
    #[inline(always)]
    fn between(own: Bits<S>, other: Bits<S>) -> Self {
        let is_same_group = ((own ^ other) & (GROUP | TEAM)).simd_eq(0);
        let is_enemy = ((own ^ other) & TEAM).simd_ne(0);
        let is_fixed = (other & GROUP).simd_eq(PAUSED);
        let (own_stance, other_stance) = (tags::stance(own), tags::stance(other));
        let haste = only(!is_same_group & !is_enemy, other_stance - own_stance);
        let lead = only(
            !is_same_group | ((own | other) & WADES).simd_ne(0),
            tags::mass_class(other) - tags::mass_class(own) + haste * MASS_CLASSES_PER_STANCE,
        );
        // Nobody pushes an enemy along. An agent that walks into one is stopped, whatever its mass.
        let lead = is_enemy.select((own_stance - other_stance) * f32::from(OUTWEIGHS), lead);
        let yields = is_fixed | lead.simd_ge(f32::from(OUTWEIGHS));
        let wins = !is_fixed & lead.simd_le(-f32::from(OUTWEIGHS));
        let lets_pass = !is_enemy & (!is_same_group | yields | wins);
        let both_stay = (own_stance + other_stance).simd_eq(0.0);
        let shoulders = haste.abs().simd_eq(f32::from(Stance::Passing as u8)) & (yields | wins);
        let impatience = tags::squeeze(own).max(tags::squeeze(other)) * (1.0 / FULL_SQUEEZE);
        let squeeze = impatience.max(only(shoulders, splat(own.simd, SHOULDERING)));
        Self {
            is_same_group,
            is_fixed,
            yields,
            wins,
            lets_pass,
            stands_off: is_enemy | (both_stay & !is_same_group & !yields & !wins),
            is_in_pack: is_same_group | own_stance.min(other_stance).simd_eq(0.0),
            squeeze: only(lets_pass & !is_fixed, squeeze),
        }
    }

    /// The part of the correction that `own` takes, and how far behind the other it counts as.
    #[inline(always)]
    fn right_of_way(
        self,
        [own, other]: [Party<S>; 2],
        offset: Vectors<S>,
        length: Floats<S>,
        depth: Floats<S>,
    ) -> (Floats<S>, Floats<S>) {
        let all = |value| splat(depth.simd, value);
        // Between equals on different ways, the one behind is behind along the mean of the two.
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
        (
            self.is_fixed.select(all(1.0), share),
            (self.yields | self.stands_off)
                .select(length, self.wins.select(length * crush, behind)),
        )
    }

    /// As a multiple of the push that parts them. `normal` points at `own`.
    #[inline(always)]
    fn sidestep(self, [own, other]: [Party<S>; 2], normal: Vectors<S>) -> Vectors<S> {
        let all = |value| splat(normal.x.simd, value);
        let takes_way =
            |party: Party<S>, gives_way: Mask<S>| party.direction * only(!gives_way, all(1.0));
        let other_stays = self.is_fixed | other.direction.dot(other.direction).simd_eq(0.0);
        let closing = takes_way(own, self.yields & !other_stays)
            - takes_way(other, self.wins | self.is_fixed);
        let closing = closing * (all(1.0) / closing.length().max(1.0));
        // With y down the screen, this is the right hand.
        let right = closing.left();
        let step = (-normal.dot(closing)).max(0.0)
            * self.is_in_pack.select(all(SIDESTEP_IN_PACK), all(SIDESTEP));
        let bias = self
            .is_in_pack
            .select(all(KEEP_RIGHT_IN_PACK), all(KEEP_RIGHT));
        right
            * only(
                self.lets_pass & !self.stands_off,
                step.copysign(normal.dot(right) + bias),
            )
    }
}

impl<S: Simd> Contacts<S> {
    /// Like [`Contacts::add_windows`], among bodies whose tags may differ.
    #[inline(always)]
    pub fn add_mixed_windows(
        &mut self,
        simd: S,
        (bodies, parties): (BodyColumns, PartyColumns),
        place: usize,
        starts: &[u32],
    ) {
        let own = parties.window(bodies.window(simd, place), place);
        for start in starts.iter().map(|&start| start as usize) {
            let other = bodies.window(simd, start);
            let touch = Touch::between(own.body, other);
            let touches = touch.depth.simd_gt(0.0);
            match (touches & tags::differ(own.tag, parties.tags(simd, start))).any_true() {
                true => self.add_meeting(own, parties.window(other, start), touches),
                false => self.add(touch, own.direction),
            }
        }
    }

    /// Adds one contact a lane of those that `count`, whatever the tags.
    #[inline(always)]
    pub fn add_meeting(&mut self, own: Party<S>, other: Party<S>, counts: Mask<S>) {
        let (one, relation) = (
            splat(own.tag.simd, 1.0),
            Relation::between(own.tag, other.tag),
        );
        let offset = own.body.position - other.body.position;
        let length = offset.length();
        let inverse_length = one / length;
        let reach = (own.body.radius + other.body.radius) * SPACING;
        let depth = only(
            counts,
            (reach * (one - relation.squeeze) * inverse_length - 1.0).max(0.0),
        );
        let (share, behind) = relation.right_of_way([own, other], offset, length, depth);
        self.add(
            Touch {
                offset,
                depth,
                behind,
                share,
            },
            own.direction,
        );
        let aside = relation.sidestep([own, other], offset * inverse_length);
        self.push = self.push + aside * (depth * length * share);
        let is_opposed = counts & relation.lets_pass & !relation.is_fixed & length.simd_lt(reach);
        self.opposed = is_opposed.select(one, self.opposed);
    }
}
