//! Converts what a crowd reports for scripts.

use glam::Vec2;
use godot::meta::PackedElement;
use godot::prelude::*;
use shamble_core::crowd::{AgentId, Circle, Crowd, Hit};

use crate::support::link::Link;
use crate::support::space::Point;

/// What a method gives in place of an id when there is no agent.
pub const NO_AGENT: i64 = -1;

/// The signals of one step. They are emitted once nothing is borrowed.
pub struct Events<P: PackedElement> {
    deaths: Option<(PackedInt64Array, PackedArray<P>)>,
    attacks: Vec<(Link<Node>, PackedInt64Array)>,
}

impl<P: PackedElement> Events<P> {
    pub fn take(crowd: &mut Crowd, targets: Vec<Link<Node>>, lift: impl Fn(Vec2) -> P) -> Self {
        let deaths = crowd.take_deaths();
        let by_target = crowd.strikes().chunk_by(|a, b| a.target == b.target);
        Self {
            deaths: (!deaths.is_empty()).then(|| {
                let positions = deaths.iter().map(|death| lift(death.position)).collect();
                (pack_ids(deaths.iter().map(|death| death.id)), positions)
            }),
            attacks: by_target
                .map(|strikes| {
                    let target = Link::to(targets[strikes[0].target].get().as_ref());
                    (target, pack_ids(strikes.iter().map(|strike| strike.id)))
                })
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.deaths.is_none() && self.attacks.is_empty()
    }

    /// Any handler may free the crowd or a target.
    pub fn emit(self, mut crowd: Gd<Node>) {
        if let Some((ids, positions)) = self.deaths {
            crowd.emit_signal("agents_died", vslice![ids, positions]);
        }
        for (target, ids) in self.attacks {
            if let Some(target) = target.get().filter(|_| crowd.is_instance_valid()) {
                crowd.emit_signal("agents_attacked", vslice![target, ids]);
            }
        }
    }
}

pub fn pack_ids(ids: impl IntoIterator<Item = AgentId>) -> PackedInt64Array {
    ids.into_iter().map(i64::from).collect::<Vec<_>>().into()
}

pub fn describe<P: ToGodot>(hit: &Hit, lift: impl Fn(Vec2) -> P) -> VarDictionary {
    vdict! { "id" => i64::from(hit.id), "position" => &lift(hit.position).to_variant() }
}

pub fn circle(center: impl Point, radius: f32) -> Circle {
    Circle::new(center.to_plane(), radius)
}
