//! Declares the methods that add and remove agents.

use shamble_core::crowd::{AgentId, Circle, Command, MAX_DISTANCE, SpawnArea};

use super::calls::{Call, NO_AGENT, PointOf};
use super::notifications::CrowdClass;
use crate::render::renderer::Renderer;
use crate::support::space::{Point, to_raised};
use crate::world::properties::properties;
use crate::world::surroundings::Surroundings;

type AreaOf<C> = <<C as CrowdClass>::Renderer as Renderer>::Area;

macro_rules! spawn_methods {
    ($Class:ident; point: $Point:ident, points: $Points:ident, area: $Area:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Adds an agent at a global position and returns its id, or -1 after an error.
            /// [param kind] is an index into [member kinds]. If the position is in a wall, or many
            /// new agents are already there, the agent is put on the nearest free ground.
            #[func(gd_self)]
            fn spawn(this: Gd<Self>, position: $Point, #[opt(default = 0)] kind: i64) -> i64 {
                call(&this, "spawn").spawn(position, kind)
            }

            /// Adds an agent at each position, as [method spawn] does, and returns their ids.
            #[func(gd_self)]
            fn spawn_many(
                this: Gd<Self>,
                positions: $Points,
                #[opt(default = 0)] kind: i64,
            ) -> PackedInt64Array {
                pack_ids(
                    call(&this, "spawn_many")
                        .spawn_many(positions.as_slice(), kind)
                        .unwrap_or_default(),
                )
            }

            /// Adds [param count] agents at random points of free ground in [param area], and
            /// returns their ids. The points are at least [param min_target_distance] from every
            /// target. Ground that has no path to a target is left out, unless the area has no
            /// other ground.
            #[func(gd_self)]
            fn spawn_in_area(
                this: Gd<Self>,
                count: i64,
                area: $Area,
                #[opt(default = 0.0)] min_target_distance: f32,
                #[opt(default = 0)] kind: i64,
            ) -> PackedInt64Array {
                pack_ids(
                    call(&this, "spawn_in_area")
                        .spawn_in_area(count, area, min_target_distance, kind)
                        .unwrap_or_default(),
                )
            }

            /// Removes an agent at once. It leaves no corpse, and is not reported by
            /// [signal agents_died].
            #[func(gd_self)]
            fn despawn(this: Gd<Self>, id: i64) {
                call(&this, "despawn").command(Command::Despawn(id.into()));
            }

            /// Removes all the agents and corpses of this crowd.
            #[func(gd_self)]
            fn clear(this: Gd<Self>) {
                call(&this, "clear").command(Command::Clear);
            }
        }
    };
}
pub(super) use spawn_methods;

impl<C: CrowdClass> Call<C> {
    pub fn spawn(&self, position: PointOf<C>, kind: i64) -> i64 {
        let ids = self.spawn_many(&[position], kind).unwrap_or_default();
        ids.first().map_or(NO_AGENT, |&id| id.into())
    }

    pub fn spawn_many(&self, positions: &[PointOf<C>], kind: i64) -> Option<Vec<AgentId>> {
        let (positions, kind) = (to_raised(positions), self.kind_index(kind)?);
        Some(self.command(Command::Spawn { positions, kind }))
    }

    pub fn spawn_in_area(
        &self,
        count: i64,
        area: AreaOf<C>,
        distance: f32,
        kind: i64,
    ) -> Option<Vec<AgentId>> {
        let count = usize::try_from(count).map_err(|_| format!("count {count} is negative"));
        let count = self.member.ok(count)?;
        self.member.in_range(distance, 0.0..=MAX_DISTANCE)?;
        let kind = self.kind_index(kind)?;
        // The node's own list must stay as it is, because attacks that are still to be reported
        // refer to it.
        let mut surroundings = Surroundings::default();
        surroundings.find_targets(&properties(self.shared.as_ref()?)?);
        let targets = || surroundings.targets.iter().map(|target| target.flat);
        let widened = |target: Circle| Circle::new(target.center, target.radius.max(distance));
        let [from, to] = C::Renderer::corners(area).map(|corner| corner.raised(true));
        let area = SpawnArea {
            from: from.flat,
            to: to.flat,
            heights: from.height.zip(to.height).map(Into::into),
            excluded: targets().map(widened).collect(),
            goals: surroundings
                .targets
                .iter()
                .map(|target| target.center())
                .collect(),
        };
        Some(self.command(Command::SpawnInArea { count, area, kind }))
    }
}
