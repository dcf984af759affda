//! A *squad* is the agents of one crowd that are alike in body and task. A tick looks up what it
//! needs to know of an agent by its squad, so neither kinds nor orders cost anything for each agent.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::order::{Order, OrderGoal, is_target};
use crate::crowd::bodies::frame::{FARTHEST, Reframing, is_in_reach};
use crate::crowd::flow::fields::FieldId;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::footprint::WIDEST_BODY;
use crate::crowd::slots::Slots;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Task {
    /// After the crowd's targets and foes.
    Free,
    /// At rest after an order, wherever others push it.
    Rest,
    /// It returns to its post.
    Hold,
    Order {
        order: u32,
        leg: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SquadKey {
    pub kind: u8,
    /// The [bulk](super::kinds::Kind::spawn_bulk) of its kind when it spawned.
    pub mass_class: u8,
    /// In cells, as walls see it.
    pub width: [u8; 2],
    pub task: Task,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Squad {
    pub key: SquadKey,
    pub members: u32,
    /// Where its errand leads now, on ground that it can stand on.
    pub destination: Circle,
    /// How far past a point it aims, so that a pack which comes from one side is centred there.
    pub overshoot: Vec2,
    pub field: Option<FieldId>,
    /// How far from the goal its pack reaches along the way; zero before the first survey.
    pub pack_reach: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Squads {
    pub list: Slots<Squad>,
    pub orders: Slots<Order>,
    #[serde(skip)]
    by_key: FxHashMap<SquadKey, u32>,
}

impl Squads {
    /// Returns the squad, which has one more member.
    pub fn join(&mut self, key: SquadKey) -> u32 {
        let slot = self.by_key.get(&key).copied().unwrap_or_else(|| {
            let slot = self.list.add(Squad {
                key,
                members: 0,
                destination: self
                    .end_of(key.task)
                    .unwrap_or(Circle::new(Vec2::ZERO, 0.0)),
                overshoot: Vec2::ZERO,
                field: None,
                pack_reach: 0.0,
            });
            self.by_key.insert(key, slot);
            slot
        });
        self.list[slot].members += 1;
        slot
    }

    pub fn goal(&self, task: Task) -> Option<&OrderGoal> {
        match task {
            Task::Order { order, .. } => Some(&self.orders[order].goal),
            _ => None,
        }
    }

    /// Whether no body marks the end of its way.
    pub fn leads_to_a_point(&self, task: Task) -> bool {
        self.goal(task).is_some_and(|goal| goal.chased().is_none())
    }

    /// Of the legs that follow the present one, in straight lines.
    pub fn length_after(&self, task: Task) -> f32 {
        match (task, self.goal(task)) {
            (Task::Order { leg, .. }, Some(OrderGoal::Route(waypoints))) => {
                (waypoints[leg as usize..].windows(2))
                    .map(|leg| leg[0].distance(leg[1]))
                    .sum()
            }
            _ => 0.0,
        }
    }

    pub fn chased_targets(&self) -> impl Iterator<Item = Raised<Circle>> {
        self.orders
            .iter()
            .filter_map(|(_, order)| Some(order.goal.chased()?.1))
    }

    /// A look at a noise is an agent's own idea.
    pub fn is_unordered(&self, task: Task) -> bool {
        task == Task::Free || self.goal(task).is_some_and(OrderGoal::is_noise)
    }

    pub fn end_of(&self, task: Task) -> Option<Circle> {
        match task {
            Task::Order { order, leg } => Some(self.orders[order].goal.end_of(leg)),
            _ => None,
        }
    }

    /// Drops the squads that have no members, and the orders that have no squad.
    pub fn prune(&mut self) {
        if self.list.iter().all(|(_, squad)| squad.members > 0) {
            return;
        }
        self.list.retain(|_, squad| squad.members > 0);
        let mut is_live = vec![false; self.orders.len()];
        for (_, squad) in self.list.iter() {
            if let Task::Order { order, .. } = squad.key.task {
                is_live[order as usize] = true;
            }
        }
        self.orders.retain(|order, _| is_live[order as usize]);
        self.index_keys();
    }

    pub fn index_keys(&mut self) {
        self.by_key.clear();
        (self.by_key).extend(self.list.iter().map(|(slot, squad)| (squad.key, slot)));
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.list.iter().filter_map(|(_, squad)| squad.field)
    }

    pub fn rename_field(&mut self, old: FieldId, new: FieldId) {
        let followers = self
            .list
            .iter_mut()
            .filter(|(_, squad)| squad.field == Some(old));
        followers.for_each(|(_, squad)| squad.field = Some(new));
    }

    pub fn reframe(&mut self, change: &Reframing) {
        (self.orders.iter_mut()).for_each(|(_, order)| order.goal.reframe(change));
        for (_, squad) in self.list.iter_mut() {
            squad.destination.center = change.point(squad.destination.center);
            squad.overshoot = change.turn(squad.overshoot);
        }
    }

    /// Whether what was read from a save can be, with a body in each of `memberships`.
    pub fn are_consistent(&self, mut memberships: impl Iterator<Item = u32>) -> bool {
        let mut counts = vec![0; self.list.len()];
        let is_sound = |squad: &Squad| {
            let has_order = match squad.key.task {
                Task::Order { order, leg } => {
                    (self.orders.get(order)).is_some_and(|order| leg < order.goal.legs())
                }
                _ => true,
            };
            has_order
                && is_target(&squad.destination)
                && is_in_reach(squad.overshoot)
                && (0.0..=FARTHEST).contains(&squad.pack_reach)
                && (squad.key.width.iter()).all(|cells| (1..=WIDEST_BODY).contains(cells))
        };
        memberships.all(|slot| {
            self.list
                .get(slot)
                .inspect(|_| counts[slot as usize] += 1)
                .is_some()
        }) && (self.list.iter())
            .all(|(slot, squad)| squad.members == counts[slot as usize] && is_sound(squad))
            && (self.orders.iter()).all(|(_, order)| order.goal.is_in_range())
    }
}
