//! Declares the methods for damage, effects and knockback.

use godot::prelude::*;
use shamble_core::crowd::{AgentId, Blast, Command, Effect};

use super::calls::{Call, PointOf};
use super::notifications::CrowdClass;
use crate::weapons::effect::CrowdEffect;
use crate::world::properties::world_of;

macro_rules! damage_methods {
    ($Class:ident; point: $Point:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Takes [param amount] from an agent's health and makes it flash. If no health is
            /// left, the agent dies at once. Its corpse blocks nothing.
            #[func(gd_self)]
            fn damage(this: Gd<Self>, id: i64, amount: f32) {
                call(&this, "damage").command(Command::Damage(id.into(), amount));
            }

            /// Works like [method damage], with one amount for each agent.
            #[func(gd_self)]
            fn damage_many(this: Gd<Self>, ids: PackedInt64Array, amounts: PackedFloat32Array) {
                call(&this, "damage_many")
                    .command(Command::DamageMany(unpack_ids(&ids), amounts.to_vec()));
            }

            /// Adds a stack of [param effect] to each agent, up to [member CrowdEffect.max_stacks],
            /// and renews its duration. Different effects combine, and each ends on its own.
            #[func(gd_self)]
            fn add_agents_effect(
                this: Gd<Self>,
                ids: PackedInt64Array,
                effect: Option<Gd<CrowdEffect>>,
            ) {
                call(&this, "add_agents_effect").with_effect(effect, |effect| {
                    Command::AddEffect(unpack_ids(&ids), effect)
                });
            }

            /// Ends all the stacks of [param effect] on each agent.
            #[func(gd_self)]
            fn remove_agents_effect(
                this: Gd<Self>,
                ids: PackedInt64Array,
                effect: Option<Gd<CrowdEffect>>,
            ) {
                call(&this, "remove_agents_effect").with_effect(effect, |effect| {
                    Command::RemoveEffect(unpack_ids(&ids), effect.key)
                });
            }

            /// Damages the agents whose bodies are within [param radius] of [param center], and
            /// returns their ids. Walls and the ground shield the agents behind them, unless
            /// [param through_walls] is [code]true[/code].
            #[func(gd_self)]
            fn damage_radius(
                this: Gd<Self>,
                center: $Point,
                radius: f32,
                amount: f32,
                #[opt(default = false)] through_walls: bool,
            ) -> PackedInt64Array {
                let call = call(&this, "damage_radius");
                pack_ids(call.command(Command::DamageRadius(
                    call.blast(center, radius, through_walls),
                    amount,
                )))
            }

            /// Knocks an agent back with [param velocity], divided by the mass of its kind. The
            /// agent slows down quickly, and in all it moves as far as it would in 0.2 s at its
            /// starting speed. It stops at a wall. To knock back a corpse, call this before the
            /// [method damage] that kills the agent.
            ///
            /// In 3D, an upward part throws the agent in an arc, and it lands on whatever floor is
            /// there. A knockback also pushes it over a ledge that has a floor below.
            #[func(gd_self)]
            fn knock_back(this: Gd<Self>, id: i64, velocity: $Point) {
                call(&this, "knock_back")
                    .command(Command::KnockBack(id.into(), velocity.raised(true)));
            }

            /// Knocks the agents and corpses within [param radius] away from [param center], as
            /// [method knock_back] does. Their speed is [param speed] at the centre and half of
            /// that at the edge. A negative speed pulls them in. Walls and the ground shield the
            /// agents behind them, unless [param through_walls] is [code]true[/code].
            ///
            /// In 3D with [code]use_height[/code], the bodies that the centre is not above fly
            /// there in an arc.
            #[func(gd_self)]
            fn knock_back_radius(
                this: Gd<Self>,
                center: $Point,
                radius: f32,
                speed: f32,
                #[opt(default = false)] through_walls: bool,
            ) {
                let call = call(&this, "knock_back_radius");
                call.command(Command::KnockBackRadius(
                    call.blast(center, radius, through_walls),
                    speed,
                ));
            }
        }
    };
}
pub(super) use damage_methods;

impl<C: CrowdClass> Call<C> {
    #[inline]
    pub fn blast(&self, center: PointOf<C>, radius: f32, passes_walls: bool) -> Blast {
        Blast {
            sphere: self.ball(center, radius),
            passes_walls,
        }
    }

    /// `command` gets the effect with the key that it has in the world.
    pub fn with_effect(
        &self,
        effect: Option<Gd<CrowdEffect>>,
        command: impl FnOnce(Effect) -> Command,
    ) -> Option<Vec<AgentId>> {
        let shared = self.shared.as_ref()?;
        let mut effect = self
            .member
            .ok(effect.ok_or("effect is null"))?
            .bind()
            .effect();
        world_of(shared).give_key(&mut effect);
        Some(self.command(command(effect)))
    }
}
