//! Declares CrowdEffect.

use godot::prelude::*;
use shamble_core::crowd::{Effect, MAX_STACKS};

use crate::support::bounded::{Bounded, ColorProperty, bounded, to_tint};

/// A timed change to the agents of a crowd, such as a slow, a freeze, a poison or a shield.
///
/// ```gdscript
/// var slow := CrowdEffect.new()
/// slow.speed_scale = 0.5
/// var horde := CrowdMultiMesh.new()
/// add_child(horde)
/// horde.add_agents_effect(horde.get_ids(), slow)
/// ```
///
/// See [code]docs/weapons.md[/code] in the manual.
///
/// Put it on a [ProjectileKind] or an area, or pass it to
/// [method CrowdMultiMesh.add_agents_effect]. Different effects combine, and each ends on its own.
/// A change to a property counts from the next time that the effect is applied.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct CrowdEffect {
    /// The seconds from the latest application until the effect ends, with all its stacks. With
    /// [constant @GDScript.INF] it lasts until it is removed. The default is 1.
    #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = bounded!("duration", 1.0, 0.0..=f32::INFINITY))]
    duration: Bounded<f32>,
    /// Multiplies the agent's speed. At 0, it does not turn or attack either. The default is 1.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = bounded!("speed_scale", 1.0, 0.0..=1000.0))]
    speed_scale: Bounded<f32>,
    /// The damage over time, which is dealt four times a second. It ignores armour, and does not
    /// make the agent flash. The default is 0.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    #[init(val = bounded!("damage_per_second", 0.0, 0.0..=1e9))]
    damage_per_second: Bounded<f32>,
    /// Multiplies all damage to the agent, after its armour. The default is 1.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = bounded!("damage_taken_scale", 1.0, 0.0..=1000.0))]
    damage_taken_scale: Bounded<f32>,
    /// Multiplies the damage of the agent's attacks on other agents. The default is 1.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = bounded!("damage_dealt_scale", 1.0, 0.0..=1000.0))]
    damage_dealt_scale: Bounded<f32>,
    /// Multiplies the agent's colour, as [member CanvasItem.modulate] does. The default is white.
    #[export]
    #[init(val = ColorProperty::white(Self::CLASS, "tint"))]
    tint: ColorProperty,
    /// Each application adds a stack, up to this number. Each stack adds the damage again and
    /// multiplies by the three scales again. The default is 1.
    #[export(range = (1.0, 20.0, 1.0, or_greater))]
    #[init(val = bounded!("max_stacks", 1, 1..=MAX_STACKS as i64))]
    max_stacks: Bounded<i64>,
    base: Base<Resource>,
}

impl CrowdEffect {
    const CLASS: &str = "CrowdEffect";

    /// The key is the resource's instance id, which the world must replace.
    pub fn effect(&self) -> Effect {
        Effect {
            key: self.base().instance_id().to_i64().cast_unsigned(),
            duration: self.duration.get(),
            speed_scale: self.speed_scale.get(),
            damage_per_second: self.damage_per_second.get(),
            damage_taken_scale: self.damage_taken_scale.get(),
            damage_dealt_scale: self.damage_dealt_scale.get(),
            tint: to_tint(self.tint.get()),
            max_stacks: self.max_stacks.get() as u32,
        }
    }
}
