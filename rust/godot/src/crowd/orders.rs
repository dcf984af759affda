//! Declares the methods with which a script commands the agents of the two crowd classes.

use godot::prelude::*;
use shamble_core::crowd::{AgentId, Command};

use super::calls::{Call, unpack_ids};
use super::notifications::CrowdClass;
use crate::world::properties::{properties, world_of};

macro_rules! order_methods {
    ($Class:ident; point: $Point:ident, points: $Points:ident, transform: $Transform:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Sends agents to [param position] instead of after their target. They gather around
            /// it, are reported by [signal agents_arrived], and guard that ground until they get
            /// another order or you call [method clear_orders]. With [param queued], an agent first
            /// finishes the orders that it has.
            ///
            /// If the position is in a wall or off the grid, the nearest free ground is used.
            /// Agents that have no path to it go as near as they can and wait, unless
            /// [member allow_partial_path] is off.
            #[func(gd_self)]
            fn order_move(
                this: Gd<Self>,
                ids: PackedInt64Array,
                position: $Point,
                #[opt(default = false)] queued: bool,
            ) {
                let (ids, position) = (unpack_ids(&ids), position.raised(true));
                call(&this, "order_move").command(Command::OrderMove {
                    ids,
                    position,
                    fights: false,
                    is_queued: queued,
                });
            }

            /// Works like [method order_move], but the agents fight the enemies and buildings that
            /// they meet on the way, and then go on.
            #[func(gd_self)]
            fn order_attack_move(
                this: Gd<Self>,
                ids: PackedInt64Array,
                position: $Point,
                #[opt(default = false)] queued: bool,
            ) {
                let (ids, position) = (unpack_ids(&ids), position.raised(true));
                call(&this, "order_attack_move").command(Command::OrderMove {
                    ids,
                    position,
                    fights: true,
                    is_queued: queued,
                });
            }

            /// Works like [method order_move], but the agents pass each of [param waypoints] in
            /// turn and rest at the last.
            ///
            /// With [param loops] the route is a patrol. The agents go on from the last waypoint to
            /// the first, and fight what they meet as in [method order_attack_move].
            #[func(gd_self)]
            fn order_route(
                this: Gd<Self>,
                ids: PackedInt64Array,
                waypoints: $Points,
                #[opt(default = false)] loops: bool,
            ) {
                let (ids, waypoints) = (unpack_ids(&ids), to_raised(waypoints.as_slice()));
                call(&this, "order_route").command(Command::OrderRoute {
                    ids,
                    waypoints,
                    loops,
                });
            }

            /// Sends each agent to one of [param slots]. The crowd decides which agent takes which
            /// slot, so that they do not get in each other's way. They walk at the speed of the
            /// slowest, turn to [param facing] unless that is zero, and return to their slots when
            /// they have been moved.
            ///
            /// If there are more slots than living agents, the first are used. It is an error if
            /// there are fewer. A slot that is in a wall or on another slot moves to the nearest
            /// room.
            #[func(gd_self)]
            fn order_formation(
                this: Gd<Self>,
                ids: PackedInt64Array,
                slots: $Points,
                facing: $Point,
            ) {
                let (ids, slots, facing) = (
                    unpack_ids(&ids),
                    to_raised(slots.as_slice()),
                    facing.raised(true),
                );
                call(&this, "order_formation").command(Command::OrderFormation {
                    ids,
                    slots,
                    facing,
                });
            }

            /// Sends agents to attack the agent [param id] of [param crowd], and no other. When
            /// that enemy is dead, they start their next queued order or guard the ground that they
            /// are on.
            ///
            /// Nothing happens if the enemy is dead already. It is an error if it is in another
            /// [CrowdWorld], or on the team of the attackers.
            #[func(gd_self)]
            fn order_attack(
                this: Gd<Self>,
                ids: PackedInt64Array,
                crowd: Option<Gd<Node>>,
                id: i64,
            ) {
                call(&this, "order_attack").order_attack(&ids, crowd, id);
            }

            /// Sends agents after a [Node2D] or [Node3D] in the scene tree, which they attack as
            /// they would [member target]. The order ends when that node is freed, disabled or
            /// removed from the tree.
            #[func(gd_self)]
            fn order_chase(this: Gd<Self>, ids: PackedInt64Array, target: Option<Gd<Node>>) {
                call(&this, "order_chase").order_chase(&ids, target);
            }

            /// Makes agents stay where they are and attack the enemies within range. They step
            /// aside for moving agents, and then return.
            #[func(gd_self)]
            fn order_hold(this: Gd<Self>, ids: PackedInt64Array) {
                call(&this, "order_hold").command(Command::OrderHold(unpack_ids(&ids)));
            }

            /// Ends the orders of these agents. They chase their targets and enemies again.
            #[func(gd_self)]
            fn clear_orders(this: Gd<Self>, ids: PackedInt64Array) {
                call(&this, "clear_orders").command(Command::ClearOrders(unpack_ids(&ids)));
            }

            /// Makes the agents of this crowd within [param radius] walk to [param position] to
            /// look. It affects only agents that have a sight range, have no order and have not
            /// noticed anything. Walls do not block a noise.
            #[func(gd_self)]
            fn make_noise(this: Gd<Self>, position: $Point, radius: f32) {
                let call = call(&this, "make_noise");
                call.command(Command::MakeNoise(call.ball(position, radius)));
            }

            /// Makes each agent move at its velocity for [param seconds], and face that way. It
            /// pushes other agents aside, slides along walls, and attacks what comes within range.
            /// Afterwards it goes on with its order.
            ///
            /// A speed scale or an effect multiplies the velocity. In 3D, its Y is not used. With
            /// [param seconds] at 0, an earlier call ends.
            #[func(gd_self)]
            fn set_agents_velocity(
                this: Gd<Self>,
                ids: PackedInt64Array,
                velocities: $Points,
                seconds: f32,
            ) {
                let (ids, velocities) = (unpack_ids(&ids), to_raised(velocities.as_slice()));
                call(&this, "set_agents_velocity").command(Command::SetVelocities {
                    ids,
                    velocities,
                    seconds,
                });
            }

            /// Turns agents to [param direction] at once. An agent that walks or fights turns away
            /// again. One that holds a position or has a slot turns back to it whenever it stands
            /// there.
            #[func(gd_self)]
            fn set_agents_facing(this: Gd<Self>, ids: PackedInt64Array, direction: $Point) {
                call(&this, "set_agents_facing")
                    .command(Command::SetFacing(unpack_ids(&ids), direction.raised(true)));
            }

            /// Returns an agent's global position and facing, or the identity if there is no such
            /// agent. The agent faces along +Z of the result in 3D, and along +X in 2D.
            #[func(gd_self)]
            fn get_agent_transform(this: Gd<Self>, id: i64) -> $Transform {
                call(&this, "get_agent_transform")
                    .transform(id)
                    .unwrap_or_default()
            }

            /// Puts agents on [param team]. They stay in this crowd, and keep their ids, health,
            /// effects and orders. While they are on another team than the crowd's, they ignore its
            /// targets.
            #[func(gd_self)]
            fn set_agents_team(this: Gd<Self>, ids: PackedInt64Array, team: i64) {
                call(&this, "set_agents_team").command(Command::SetTeam(unpack_ids(&ids), team));
            }

            /// Draws a ring of [param color] under the feet of each agent, for example to show a
            /// selection. A colour with an alpha of 0 removes the ring.
            #[func(gd_self)]
            fn set_agents_marker(this: Gd<Self>, ids: PackedInt64Array, color: Color) {
                let color = [color.r, color.g, color.b, color.a].into();
                call(&this, "set_agents_marker")
                    .command(Command::SetMarker(unpack_ids(&ids), color));
            }
        }
    };
}
pub(super) use order_methods;

impl<C: CrowdClass> Call<C> {
    pub fn order_attack(
        &self,
        ids: &PackedInt64Array,
        crowd: Option<Gd<Node>>,
        id: i64,
    ) -> Option<Vec<AgentId>> {
        let world = world_of(self.changeable()?);
        let node = self.member.ok(crowd.ok_or("crowd is null"))?;
        let crowd = world.crowd_of(node.instance_id()).ok_or_else(|| {
            format!(
                "crowd \"{}\" is not a crowd in this crowd's world",
                node.get_name()
            )
        });
        let enemy = (self.member.ok(crowd)?, id.into());
        Some(self.command(Command::OrderAttack {
            ids: unpack_ids(ids),
            enemy,
        }))
    }

    pub fn order_chase(
        &self,
        ids: &PackedInt64Array,
        target: Option<Gd<Node>>,
    ) -> Option<Vec<AgentId>> {
        let shared = self.changeable()?;
        let properties = properties(shared)?;
        let added = shared
            .borrow_mut()
            .chased
            .add(&properties, "target", target);
        let (chased, body) = self.member.ok(added)?;
        Some(self.command(Command::OrderChase {
            ids: unpack_ids(ids),
            chased,
            body,
        }))
    }
}
