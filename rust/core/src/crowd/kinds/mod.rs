//! Describes the kinds of agent that a crowd holds, and the weapons and effects that act on them.

pub mod effect;
pub mod weapon;

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};
use weapon::ProjectileKind;

use super::bodies::level::TOP_OF_PILE;
use super::error::{
    CrowdError, MAX_CORPSE_TIME, MAX_HEALTH, MAX_MASS, MAX_RADIUS, MIN_HEALTH, MIN_RADIUS,
    check_length, check_number, check_tint,
};
use super::geometry::capsule::DEFAULT_HEIGHT;
use super::ground::footprint::Footprint;
use super::ground::links::Reach;

/// Knockback treats any lower mass as this mass.
const MIN_KNOCKBACK_MASS: f32 = 0.25;
/// A crouching agent and a layer of a pile have these shares of a body's height.
const CROUCH: f32 = 0.5;
const PILE_LAYER: f32 = 0.42;
/// An attack with a range of more than this many radii is ranged.
const MELEE_RADII: f32 = 4.0;
/// Without a sight range, an agent notices enemies at least this many radii beyond its attack
/// range.
const NOTICE_RADII: f32 = 12.0;
/// Shifting an `f32` by this leaves its exponent and two bits of its fraction.
const AREA_STEP_SHIFT: u32 = 21;

/// One kind of agent. Lengths are in world units, and times are in seconds.
///
/// An agent gets its radius, speed, health and tint when it spawns. The other values also apply to
/// living agents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    /// The radius of the round body.
    pub radius: f32,
    /// The walking speed.
    pub speed: f32,
    /// The health that an agent spawns with.
    pub health: f32,
    /// The red, green, blue and alpha of the tint. A colour above 1 brightens.
    pub tint: Vec4,
    /// Each radius is up to this fraction larger or smaller, from 0 to 0.9.
    pub radius_variation: f32,
    /// Each speed is up to this fraction higher or lower, from 0 to 1.
    pub speed_variation: f32,
    /// Each tint is up to this fraction darker and shifted a little in hue, from 0 to 1.
    pub tint_variation: f32,
    /// The attack, if the kind has one.
    pub attack: Option<Attack>,
    /// The distance that an agent's centre keeps from walls.
    pub wall_radius: WallRadius,
    /// The mass divides a knockback and decides which agent gives way. With `None` it is
    /// proportional to the area of the body.
    pub mass: Option<f32>,
    /// The radius of a body whose area gives it a mass of 1.
    pub unit_radius: f32,
    /// The gap that an agent keeps between its body and what it chases.
    pub keep_distance: f32,
    /// If this is above zero, an agent sees this far and chases only what it has noticed.
    pub sight_range: f32,
    /// The speed at which an agent with a sight range roams while it has noticed nothing.
    pub wander_speed: f32,
    /// An agent enters the cells whose [layers](crate::grid::Grid::layers) share a bit with these.
    pub layers: u32,
    /// How long a corpse stays once it has fallen.
    pub corpse_time: f32,
    /// The height of an agent that has exactly `radius`. With `None` it is 3.6 radii.
    pub height: Option<f32>,
    /// The highest ledge that one agent climbs.
    pub climb_height: f32,
    /// The highest ledge that an agent jumps down. At zero, it climbs down what it can climb up.
    pub drop_height: f32,
    /// The highest wall that agents get over by climbing on each other.
    pub pile_height: f32,
    /// If this is above zero, an agent flies this high above what is under it.
    pub fly_height: f32,
    /// This is taken off the damage of each hit.
    pub armor: f32,
    /// An attack fires this instead of dealing its own damage.
    pub projectile: Option<ProjectileKind>,
    /// How far an agent that has arrived walks after an enemy before it returns.
    pub guard_range: f32,
    /// If this is off, an agent walks through walls, and costs do not matter to it.
    pub collides_with_walls: bool,
    /// If this is off, an agent neither pushes other agents nor is pushed by them.
    pub collides_with_agents: bool,
    /// How long an agent flashes when it is hit, up to one second.
    pub flash_time: f32,
    /// How long a new agent takes to fade in, up to one second.
    pub fade_in_time: f32,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            radius: 0.5,
            speed: 3.0,
            health: 1.0,
            tint: Vec4::ONE,
            radius_variation: 0.0,
            speed_variation: 0.0,
            tint_variation: 0.0,
            attack: None,
            wall_radius: WallRadius::HalfCell,
            mass: None,
            unit_radius: 0.5,
            keep_distance: 0.0,
            sight_range: 0.0,
            wander_speed: 0.0,
            layers: 1,
            corpse_time: 1.0,
            height: None,
            climb_height: 0.0,
            drop_height: 0.0,
            pile_height: 0.0,
            fly_height: 0.0,
            armor: 0.0,
            projectile: None,
            guard_range: 6.0,
            collides_with_walls: true,
            collides_with_agents: true,
            flash_time: 0.15,
            fade_in_time: 0.5,
        }
    }
}

impl Kind {
    /// Returns an error if a value is out of its range.
    pub fn check(&self) -> Result<(), CrowdError> {
        check_number("radius", self.radius, MIN_RADIUS..=MAX_RADIUS)?;
        check_length("speed", self.speed)?;
        check_number("health", self.health, MIN_HEALTH..=MAX_HEALTH)?;
        check_tint(self.tint)?;
        check_number("radius_variation", self.radius_variation, 0.0..=0.9)?;
        check_number("speed_variation", self.speed_variation, 0.0..=1.0)?;
        check_number("tint_variation", self.tint_variation, 0.0..=1.0)?;
        self.attack.map_or(Ok(()), Attack::check)?;
        check_number("mass", self.mass.unwrap_or(1.0), 0.0..=MAX_MASS)?;
        check_number("unit_radius", self.unit_radius, MIN_RADIUS..=MAX_RADIUS)?;
        let wall_radius = self.wall_radius.given().unwrap_or(0.0);
        check_number("wall_radius", wall_radius, 0.0..=MAX_RADIUS)?;
        check_length("keep_distance", self.keep_distance)?;
        check_number("corpse_time", self.corpse_time, 0.0..=MAX_CORPSE_TIME)?;
        check_length("height", self.height.unwrap_or(0.0))?;
        check_number("climb_height", self.climb_height, 0.0..=MAX_RADIUS)?;
        check_number("drop_height", self.drop_height, 0.0..=MAX_RADIUS)?;
        check_number("pile_height", self.pile_height, 0.0..=MAX_RADIUS)?;
        check_number("fly_height", self.fly_height, 0.0..=MAX_RADIUS)?;
        check_number("armor", self.armor, 0.0..=MAX_HEALTH)?;
        self.projectile
            .as_ref()
            .map_or(Ok(()), ProjectileKind::check)?;
        check_number("flash_time", self.flash_time, 0.0..=1.0)?;
        check_number("fade_in_time", self.fade_in_time, 0.0..=1.0)?;
        check_length("guard_range", self.guard_range)?;
        check_length("sight_range", self.sight_range)?;
        check_length("wander_speed", self.wander_speed)
    }

    /// Returns the height of an agent of this kind that has `radius`.
    pub(crate) fn height_of(&self, radius: f32) -> f32 {
        radius * (self.height).map_or(DEFAULT_HEIGHT, |height| (height / self.radius).max(2.0))
    }

    pub(crate) fn has_senses(&self) -> bool {
        self.sight_range > 0.0
    }

    /// An agent that cannot hurt an enemy does not go after one.
    pub(crate) fn does_harm(&self) -> bool {
        match &self.projectile {
            Some(projectile) => self.attack.is_some() && projectile.hits_agents(),
            None => self.attack.is_some_and(|attack| attack.damage > 0.0),
        }
    }

    /// Returns the gap within which an agent on an attack-move or a patrol notices an enemy.
    pub(crate) fn notice_range(&self) -> f32 {
        let attack_range = self.attack.map_or(0.0, |attack| attack.range);
        match self.has_senses() {
            true => attack_range.max(self.sight_range - self.radius),
            false => attack_range + self.guard_range.max(self.radius * NOTICE_RADII),
        }
    }

    /// Returns how long an agent stands still for each attack. One that fights at close range keeps
    /// walking, because it would otherwise never hit anything that runs away.
    #[inline]
    pub(crate) fn standing_time(&self) -> f32 {
        let is_ranged =
            |attack: &Attack| self.projectile.is_some() || attack.range > MELEE_RADII * self.radius;
        self.attack
            .filter(is_ranged)
            .map_or(0.0, |attack| attack.windup.min(attack.interval))
    }

    /// Returns the footprint of the agents that spawned with `mass_class`. It ignores each agent's
    /// own radius, so that all of them fit through the same gaps.
    pub(crate) fn footprint(&self, mass_class: u8, cells_per_unit: Vec2, team: i64) -> Footprint {
        let radius = match self.wall_radius {
            WallRadius::HalfCell => 0.0,
            _ => self.wall_radius_of(mass_class),
        };
        self.footprint_of_width(
            mass_class,
            Footprint::width_of(radius, cells_per_unit),
            team,
        )
    }

    #[inline]
    pub(crate) fn footprint_of_width(
        &self,
        mass_class: u8,
        width: [u8; 2],
        team: i64,
    ) -> Footprint {
        if !self.collides_with_walls {
            return Footprint {
                passes_walls: true,
                reach: self.reach(),
                ..Footprint::PLAIN
            };
        }
        Footprint {
            layers: self.layers,
            width,
            breaks_walls: false,
            team,
            passes_walls: false,
            radius: smallest_radius_in_class(mass_class)
                .max(self.wall_radius.given().unwrap_or(0.0)),
            wall_radius: Some(self.wall_radius_of(mass_class)),
            reach: self.reach(),
        }
    }

    pub(crate) fn flies(&self) -> bool {
        self.fly_height > 0.0
    }

    pub(crate) fn piles(&self) -> bool {
        self.pile_height > 0.0 && !self.flies()
    }

    /// Returns the height that each layer of agents adds to a pile.
    pub(crate) fn pile_layer(&self) -> f32 {
        (self.height_of(self.radius) * PILE_LAYER).max(self.pile_height / (TOP_OF_PILE - 1) as f32)
    }

    /// Returns the height of the lowest opening that an agent gets through.
    pub(crate) fn crouching_height(&self) -> f32 {
        self.height_of(self.radius) * CROUCH
    }

    #[inline]
    fn reach(&self) -> Option<Reach> {
        let heights = self.climb_height + self.drop_height + self.pile_height + self.fly_height;
        (heights > 0.0).then(|| Reach {
            climb: self.climb_height,
            drop: self.drop_height,
            pile: self.pile_height,
            layer: self.pile_layer(),
            room: self.crouching_height(),
            flies: self.flies(),
            scale: 1.0,
        })
    }

    #[inline]
    fn wall_radius_of(&self, mass_class: u8) -> f32 {
        match self.wall_radius {
            WallRadius::Given(radius) => radius,
            _ if mass_class == self.spawn_mass_class() => self.radius,
            // The kind's radius has changed since they spawned.
            _ => smallest_radius_in_class(mass_class),
        }
    }

    /// Returns the mass class of the kind's present radius, which new agents get.
    pub(crate) fn spawn_mass_class(&self) -> u8 {
        mass_class_of(self.radius)
    }

    /// Returns the mass class that corresponds to `mass`, if that is set.
    pub(crate) fn mass_class(&self) -> Option<u8> {
        Some(mass_class_of(self.unit_radius * self.mass?.sqrt()))
    }

    /// Returns the inverse mass of an agent that has `radius`. A knockback is multiplied by it.
    pub(crate) fn lightness(&self, radius: f32) -> f32 {
        let size = radius / self.unit_radius;
        1.0 / self.mass.unwrap_or(size * size).max(MIN_KNOCKBACK_MASS)
    }
}

/// Returns the area of a body on a logarithmic scale, with four classes to each doubling.
fn mass_class_of(radius: f32) -> u8 {
    (area_step(radius).saturating_sub(area_step(MIN_RADIUS / 16.0))).min(255) as u8
}

fn smallest_radius_in_class(mass_class: u8) -> f32 {
    f32::from_bits((u32::from(mass_class) + area_step(MIN_RADIUS / 16.0)) << AREA_STEP_SHIFT).sqrt()
}

fn area_step(radius: f32) -> u32 {
    (radius * radius).to_bits() >> AREA_STEP_SHIFT
}

/// The distance that an agent's centre keeps from walls. It also decides which gaps the agent fits
/// through.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum WallRadius {
    /// The radius of the kind.
    Body,
    /// This radius, whatever the size of the body.
    Given(f32),
    /// The radius of the kind, but at most half a cell. The agent then fits through every open
    /// cell.
    HalfCell,
}

impl WallRadius {
    pub(crate) fn given(self) -> Option<f32> {
        match self {
            Self::Given(radius) => Some(radius),
            Self::Body | Self::HalfCell => None,
        }
    }
}

/// Describes how the agents of a kind attack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attack {
    /// The widest gap between an agent's body and its target across which it can attack.
    pub range: f32,
    /// The seconds between two attacks of one agent.
    pub interval: f32,
    /// The health that an attack takes from an enemy.
    pub damage: f32,
    /// The seconds from the start of an attack until it lands. It misses if nothing is in range
    /// then.
    pub windup: f32,
}

impl Attack {
    /// Returns an attack that does 1 damage and has no windup.
    pub fn new(range: f32, interval: f32) -> Self {
        Self {
            range,
            interval,
            damage: 1.0,
            windup: 0.0,
        }
    }

    fn check(self) -> Result<(), CrowdError> {
        check_length("range", self.range)?;
        check_number("interval", self.interval, 0.01..=3600.0)?;
        check_number("damage", self.damage, 0.0..=MAX_HEALTH)?;
        check_number("windup", self.windup, 0.0..=3600.0)
    }
}
