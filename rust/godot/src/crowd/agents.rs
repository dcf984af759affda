//! Declares the methods that read and change the state of agents.

use godot::prelude::*;
use shamble_core::crowd::{AgentFacts, AgentId, AgentState, Command};

use super::calls::{Call, PointOf, unpack_ids};
use super::notifications::CrowdClass;
use crate::support::space::Point;
use crate::world::events::pack_ids;

macro_rules! agent_methods {
    ($Class:ident; point: $Point:ident, points: $Points:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Returns whether the agent has spawned, and has neither died nor been despawned.
            #[func(gd_self)]
            fn is_alive(this: Gd<Self>, id: i64) -> bool {
                call(&this, "is_alive")
                    .read(|world, crowd| world.is_alive(crowd, id.into()))
                    .unwrap_or_default()
            }

            /// Returns the number of living agents.
            #[func(gd_self)]
            fn get_count(this: Gd<Self>) -> i64 {
                call(&this, "get_count")
                    .read(|world, crowd| world.count(crowd))
                    .unwrap_or_default() as i64
            }

            /// Returns an agent's global position, or a zero vector if there is no such agent.
            #[func(gd_self)]
            fn get_agent_position(this: Gd<Self>, id: i64) -> $Point {
                call(&this, "get_agent_position")
                    .position(id)
                    .unwrap_or_default()
            }

            /// Returns an agent's velocity over the latest step, in world units per second. It
            /// includes pushes and knockback.
            #[func(gd_self)]
            fn get_agent_velocity(this: Gd<Self>, id: i64) -> $Point {
                call(&this, "get_agent_velocity").velocity(id)
            }

            /// Returns an agent's radius, or 0 if there is no such agent.
            #[func(gd_self)]
            fn get_agent_radius(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_radius")
                    .agent(id)
                    .unwrap_or_default()
                    .radius
            }

            /// Returns the health that an agent has left, or 0 if it is not alive.
            #[func(gd_self)]
            fn get_agent_health(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_health")
                    .agent(id)
                    .unwrap_or_default()
                    .health
            }

            /// Returns the index of an agent's kind in [member kinds], or -1 if there is no such
            /// agent.
            #[func(gd_self)]
            fn get_agent_kind(this: Gd<Self>, id: i64) -> i64 {
                call(&this, "get_agent_kind")
                    .agent(id)
                    .map_or(-1, |agent| agent.kind as i64)
            }

            /// Returns what an agent is doing, as one of the [code]STATE_[/code] constants.
            #[func(gd_self)]
            fn get_agent_state(this: Gd<Self>, id: i64) -> i32 {
                call(&this, "get_agent_state").state(id) as i32
            }

            /// Returns the length of the path from an agent to its goal, as of the latest step. The
            /// parts of a route that lie beyond the next waypoint count as straight lines. The
            /// result is [constant @GDScript.INF] if the agent has no goal or no path to it, even
            /// while it goes as near as it can.
            #[func(gd_self)]
            fn get_agent_distance(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_distance")
                    .distance(id)
                    .unwrap_or(f32::INFINITY)
            }

            /// Returns the ids of the living agents. Their order changes with each step.
            #[func(gd_self)]
            fn get_ids(this: Gd<Self>) -> PackedInt64Array {
                call(&this, "get_ids").ids()
            }

            /// Returns the global positions of the living agents, in the order of [method get_ids].
            #[func(gd_self)]
            fn get_positions(this: Gd<Self>) -> $Points {
                call(&this, "get_positions").positions()
            }

            /// Moves an agent to [param position], or to the nearest free ground as [method spawn]
            /// would, and ends its knockback. It keeps its id, facing and opacity.
            #[func(gd_self)]
            fn set_agent_position(this: Gd<Self>, id: i64, position: $Point) {
                call(&this, "set_agent_position")
                    .command(Command::SetPosition(id.into(), position.raised(true)));
            }

            /// Sets an agent's health without making it flash. A health of 0 kills it.
            #[func(gd_self)]
            fn set_agent_health(this: Gd<Self>, id: i64, health: f32) {
                call(&this, "set_agent_health").command(Command::SetHealth(id.into(), health));
            }

            /// Makes agents walk at [param scale] times the speed that they spawned with. At 0 they
            /// are frozen, and do not turn or attack either.
            ///
            /// Without [param seconds] the change is permanent. When a timed change ends, the agent
            /// returns to its permanent scale, which is 1 at first.
            #[func(gd_self)]
            fn set_agents_speed_scale(
                this: Gd<Self>,
                ids: PackedInt64Array,
                scale: f32,
                #[opt(default = f32::INFINITY)] seconds: f32,
            ) {
                call(&this, "set_agents_speed_scale").command(Command::SetSpeedScale {
                    ids: unpack_ids(&ids),
                    scale,
                    seconds,
                });
            }

            /// Sets the tint of agents to [param color], which works as
            /// [member CanvasItem.modulate] does.
            ///
            /// Without [param seconds] the change is permanent. When a timed change ends, the agent
            /// returns to its permanent tint.
            #[func(gd_self)]
            fn set_agents_tint(
                this: Gd<Self>,
                ids: PackedInt64Array,
                color: Color,
                #[opt(default = f32::INFINITY)] seconds: f32,
            ) {
                call(&this, "set_agents_tint").command(Command::SetTint {
                    ids: unpack_ids(&ids),
                    tint: to_tint(color),
                    seconds,
                });
            }

            /// Makes agents play a clip of their kind in place of the idle, walk and attack clips.
            /// It plays once, or with [param loops] until the next call. An empty name stops it.
            /// The agents keep moving and attacking meanwhile.
            ///
            /// Agents whose kind lacks the clip are not affected. It is an error if no kind has the
            /// clip.
            #[func(gd_self)]
            fn play_agents_animation(
                this: Gd<Self>,
                ids: PackedInt64Array,
                animation: StringName,
                #[opt(default = false)] loops: bool,
            ) {
                call(&this, "play_agents_animation").play_animation(
                    this,
                    &ids,
                    animation.to_string(),
                    loops,
                );
            }
        }
    };
}
pub(super) use agent_methods;

impl<C: CrowdClass> Call<C> {
    /// Use [`Self::position`] for the position, because that follows a grid that has moved.
    #[inline]
    pub fn agent(&self, id: i64) -> Option<AgentFacts> {
        self.read(|world, crowd| world.agent(crowd, id.into()))?
    }

    pub fn position(&self, id: i64) -> Option<PointOf<C>> {
        self.ask(|world, crowd| {
            Ok((world.agent(crowd, id.into()))
                .map(|agent| Point::from_plane(agent.position, world.height_of(crowd, &agent))))
        })?
    }

    pub fn transform(&self, id: i64) -> Option<<PointOf<C> as Point>::Transform> {
        Some(
            self.position(id)?
                .facing(self.agent(id)?.heading * std::f32::consts::TAU),
        )
    }

    pub fn velocity(&self, id: i64) -> PointOf<C> {
        let velocity = self.read(|world, crowd| {
            let agent = world.agent(crowd, id.into())?;
            Some(Point::from_plane(
                agent.velocity,
                world.climb_rate(crowd, &agent),
            ))
        });
        velocity.flatten().unwrap_or_default()
    }

    pub fn state(&self, id: i64) -> AgentState {
        (self.ask(|world, crowd| Ok(world.agent_state(crowd, id.into()))))
            .unwrap_or(AgentState::Dead)
    }

    pub fn distance(&self, id: i64) -> Option<f32> {
        self.ask(|world, crowd| Ok(world.agent_distance(crowd, id.into())))?
    }

    pub fn ids(&self) -> PackedInt64Array {
        (self.ask(|world, crowd| Ok(pack_ids(world.ids(crowd))))).unwrap_or_default()
    }

    pub fn positions(&self) -> PackedArray<PointOf<C>> {
        let positions = self.ask(|world, crowd| {
            Ok(world
                .positions(crowd)
                .zip(world.heights(crowd))
                .map(|(point, height)| PointOf::<C>::from_plane(point, height))
                .collect::<Vec<_>>())
        });
        positions.unwrap_or_default().into()
    }

    pub fn play_animation(
        &self,
        mut this: Gd<C>,
        ids: &PackedInt64Array,
        name: String,
        loops: bool,
    ) -> Option<Vec<AgentId>> {
        self.shared.as_ref()?;
        let appearance = this.bind().appearance();
        if !name.is_empty() && !this.bind_mut().bake_looks(&appearance).has_clip(&name) {
            return self
                .member
                .ok(Err(format!("no kind has a clip \"{name}\"")));
        }
        Some(self.command(Command::PlayClip {
            ids: unpack_ids(ids),
            name,
            loops,
        }))
    }
}
