//! A *squad* is a group of agents in one crowd that have the same kind, size and task. A substep
//! looks up what it needs by squad, so kinds and orders add no cost for each agent.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::order::{Order, OrderGoal, is_valid_target};
use super::post::Formation;
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::error::MAX_LOCAL_VALUE;
use crate::crowd::flow::fields::FieldId;
use crate::crowd::geometry::circle::Circle;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::ground::footprint::WIDEST_BODY;
use crate::crowd::slots::Slots;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Task {
    /// The agent has no order, and goes after the crowd's targets and enemies.
    #[default]
    Free,
    /// The agent guards its [post](super::posts). If it has none, it stays wherever others push it.
    Rest,
    /// The agent keeps its post, and does not leave it for an enemy.
    Hold,
    Order {
        order: u32,
        leg: u32,
    },
}

impl Task {
    pub fn order(self) -> Option<u32> {
        match self {
            Self::Order { order, .. } => Some(order),
            _ => None,
        }
    }
}

/// Says whether an agent has put its task aside for a while.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    OnTask,
    /// The agent goes after the enemies near it.
    Fighting,
    /// The agent moves as its [dash](crate::crowd::dashes) says.
    Steered,
    /// The agent follows its [carrier](crate::crowd::carriers).
    Carried,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SquadKey {
    pub kind: u8,
    /// The [mass class](crate::crowd::Kind::spawn_mass_class) that its kind had when it spawned.
    pub mass_class: u8,
    /// The size of the body in cells, for collisions with walls.
    pub width: [u8; 2],
    pub task: Task,
    #[serde(default)]
    pub mode: Mode,
    /// The team of agents that have left their crowd's team.
    #[serde(default)]
    pub team: Option<i64>,
    /// An index into [`Squads::formations`].
    #[serde(default)]
    pub formation: Option<u32>,
}

impl SquadKey {
    /// Returns the task that decides where the agents walk at present.
    #[inline]
    pub fn present_task(self) -> Task {
        match self.mode {
            Mode::OnTask => self.task,
            Mode::Fighting => Task::Free,
            Mode::Steered | Mode::Carried => Task::Rest,
        }
    }

    #[inline]
    pub fn chases_crowd_targets(self) -> bool {
        self.task == Task::Free && self.mode == Mode::OnTask && self.team.is_none()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Squad {
    pub key: SquadKey,
    pub members: u32,
    /// The end of the current leg, moved onto ground that the squad can stand on.
    pub destination: Circle,
    /// The sheet that the destination is on.
    #[serde(default)]
    pub sheet: u32,
    /// How far past the destination the squad aims, so that a pack that comes from one side ends up
    /// centred on the destination.
    pub overshoot: Vec2,
    pub field: Option<FieldId>,
    /// Whether its agents follow [paths](crate::crowd::paths) instead of a flow field.
    #[serde(default)]
    pub takes_paths: bool,
    /// How far the pack around the goal reaches along the path. It is zero before the first survey.
    pub pack_reach: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Squads {
    pub list: Slots<Squad>,
    pub orders: Slots<Order>,
    #[serde(default)]
    pub formations: Slots<Formation>,
    #[serde(skip)]
    by_key: FxHashMap<SquadKey, u32>,
}

impl Squads {
    /// Adds a member to the squad with `key`, which is created if needed, and returns its slot.
    pub fn join(&mut self, key: SquadKey) -> u32 {
        let slot = self.by_key.get(&key).copied().unwrap_or_else(|| {
            let end = self.end_of(key.task);
            let slot = self.list.add(Squad {
                key,
                members: 0,
                destination: end.unwrap_or(Circle::new(Vec2::ZERO, 0.0)),
                sheet: 0,
                overshoot: Vec2::ZERO,
                field: None,
                takes_paths: false,
                pack_reach: 0.0,
            });
            self.by_key.insert(key, slot);
            slot
        });
        self.list[slot].members += 1;
        slot
    }

    pub fn goal(&self, task: Task) -> Option<&OrderGoal> {
        Some(&self.orders[task.order()?].goal)
    }

    /// Returns whether `task` is an order to go to a fixed point, rather than to chase something.
    pub fn leads_to_a_point(&self, task: Task) -> bool {
        self.goal(task).is_some_and(OrderGoal::is_point)
    }

    /// Returns the length of the legs after the current one, measured in straight lines.
    pub fn length_after(&self, task: Task) -> f32 {
        match (task, self.goal(task)) {
            (Task::Order { leg, .. }, Some(OrderGoal::Route(waypoints))) => {
                let legs = waypoints[leg as usize..].windows(2);
                legs.map(|leg| leg[0].distance(leg[1])).sum()
            }
            _ => 0.0,
        }
    }

    pub fn chased_targets(&self) -> impl Iterator<Item = Raised<Circle>> {
        (self.orders.iter()).filter_map(|(_, order)| Some(order.goal.chased()?.1))
    }

    /// Returns whether the game has given no order. Walking to a noise does not count as one.
    pub fn is_unordered(&self, task: Task) -> bool {
        task == Task::Free || self.goal(task).is_some_and(OrderGoal::is_noise)
    }

    pub fn end_of(&self, task: Task) -> Option<Circle> {
        match task {
            Task::Order { order, leg } => Some(self.orders[order].goal.end_of(leg)),
            _ => None,
        }
    }

    /// Drops the squads that have no members, and the orders and formations that have no squad.
    pub fn prune(&mut self) {
        if self.list.iter().all(|(_, squad)| squad.members > 0) {
            return;
        }
        self.list.retain(|_, squad| squad.members > 0);
        let mut is_live = vec![false; self.orders.len()];
        let mut has_members = vec![false; self.formations.len()];
        for (_, squad) in self.list.iter() {
            if let Some(formation) = squad.key.formation {
                has_members[formation as usize] = true;
            }
            if let Task::Order { order, .. } = squad.key.task {
                is_live[order as usize] = true;
            }
        }
        self.orders.retain(|order, _| is_live[order as usize]);
        self.formations
            .retain(|formation, _| has_members[formation as usize]);
        self.index_keys();
    }

    /// Rebuilds the table that finds a squad by its key.
    pub fn index_keys(&mut self) {
        self.by_key.clear();
        (self.by_key).extend(self.list.iter().map(|(slot, squad)| (squad.key, slot)));
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.list.iter().filter_map(|(_, squad)| squad.field)
    }

    pub fn rename_field(&mut self, old: FieldId, new: FieldId) {
        for (_, squad) in self.list.iter_mut() {
            if squad.field == Some(old) {
                squad.field = Some(new);
            }
        }
    }

    pub fn reframe(&mut self, change: &Reframing) {
        (self.orders.iter_mut()).for_each(|(_, order)| order.goal.reframe(change));
        (self.formations.iter_mut())
            .flat_map(|(_, own)| &mut own.anchors)
            .for_each(|anchor| anchor.reframe(change));
        for (_, squad) in self.list.iter_mut() {
            squad.destination.center = change.point(squad.destination.center);
            squad.overshoot = change.turn(squad.overshoot);
        }
    }

    /// Checks the squads and orders of a save. `memberships` gives the squad of each body.
    pub fn are_consistent(&self, memberships: impl Iterator<Item = u32>) -> bool {
        let mut counts = vec![0; self.list.len()];
        for slot in memberships {
            if self.list.get(slot).is_none() {
                return false;
            }
            counts[slot as usize] += 1;
        }
        let is_valid = |squad: &Squad| {
            let has_order = match squad.key.task {
                Task::Order { order, leg } => {
                    (self.orders.get(order)).is_some_and(|order| leg < order.goal.legs())
                }
                _ => true,
            };
            has_order
                && (squad.key.formation).is_none_or(|slot| self.formations.get(slot).is_some())
                && is_valid_target(&squad.destination)
                && is_in_reach(squad.overshoot)
                && (0.0..=MAX_LOCAL_VALUE).contains(&squad.pack_reach)
                && (squad.key.width.iter()).all(|cells| (1..=WIDEST_BODY).contains(cells))
        };
        (self.list.iter())
            .all(|(slot, squad)| squad.members == counts[slot as usize] && is_valid(squad))
            && (self.formations.iter()).all(|(_, formation)| formation.is_in_range())
            && (self.orders.iter()).all(|(_, order)| {
                order.goal.is_in_range() && order.heights.iter().all(|height| height.is_finite())
            })
    }
}
