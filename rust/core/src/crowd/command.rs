//! The changes that a game can make to a crowd between steps.

use super::kinds::effect::Effect;
use super::kinds::weapon::Weapon;
use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::combat::blasts::Blast;
use super::error::{CrowdError, MAX_THREADS};
use super::geometry::circle::Circle;
use super::geometry::raised::Raised;
use super::ground::terrain::Elevation;
use super::kinds::Kind;
use super::members::Rules;
use super::spawning::Random;
use super::spawning::areas::SpawnArea;
use super::{AgentId, CrowdId, World};

/// One change to one crowd. It is plain data, so it can be recorded, sent and replayed. A command
/// skips the ids of agents that are not alive.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(
    missing_docs,
    reason = "the comment on each variant explains its fields"
)]
pub enum Command {
    /// Sets the kinds that a spawn chooses from by index. Living agents keep their index.
    SetKinds(Vec<Kind>),
    /// Makes the member a weapon, or changes its settings. It must have no agents.
    SetWeapon(Weapon),
    /// Sets the rules that apply to all the kinds.
    SetRules(Rules),
    /// Sets how high the crowd's ground is.
    SetElevation(Elevation),
    /// Asks for this many threads, including the caller's. With zero, the number depends on the
    /// agents and the cores. The world uses the highest number that any crowd asks for.
    SetThreadCount(usize),
    /// Restarts the random numbers for variation and for random spawn points.
    SetSeed(u64),
    /// A disabled crowd keeps its agents and answers commands and queries. It does not step, and
    /// other crowds neither see it nor collide with it.
    SetEnabled(bool),

    /// Adds an agent on the floor at or under each position, or on the nearest free ground.
    Spawn {
        positions: Vec<Raised<Vec2>>,
        kind: usize,
    },
    /// Adds agents at random points of open ground. They overlap no other agent while there is
    /// room.
    SpawnInArea {
        count: usize,
        area: SpawnArea,
        kind: usize,
    },
    /// Adds agents around `center` and away from `targets`, or anywhere if there is no free ground
    /// there. `goals` has the same meaning as in [`SpawnArea`].
    SpawnAround {
        count: usize,
        center: Raised<Vec2>,
        goals: Vec<Raised<Vec2>>,
        targets: Vec<Circle>,
        kind: usize,
    },
    /// Removes an agent at once, with no death and no corpse.
    Despawn(AgentId),
    /// Removes every agent, corpse and projectile.
    Clear,
    /// Ends the fade-in of every agent, so that a still picture shows them all.
    SkipFadeIn,

    /// Puts an agent at a position as a spawn would, and ends its knockback.
    SetPosition(AgentId, Raised<Vec2>),
    /// Sets an agent's health with no flash. Zero kills it.
    SetHealth(AgentId, f32),
    /// Multiplies the speed that the agents spawned with. At zero they do not turn or attack
    /// either. After `seconds` they return to the last scale that was set for an infinite time.
    SetSpeedScale {
        ids: Vec<AgentId>,
        scale: f32,
        seconds: f32,
    },
    /// Tints the agents. After `seconds` they return to the last tint that was set for an infinite
    /// time, or else to their own.
    SetTint {
        ids: Vec<AgentId>,
        tint: Vec4,
        seconds: f32,
    },
    /// Plays a clip in place of the agents' usual animation. An empty name stops the clip.
    PlayClip {
        ids: Vec<AgentId>,
        name: String,
        loops: bool,
    },

    /// Makes each agent move at its velocity for `seconds`, and push others aside.
    SetVelocities {
        ids: Vec<AgentId>,
        velocities: Vec<Raised<Vec2>>,
        seconds: f32,
    },
    /// Turns the agents to a direction at once.
    SetFacing(Vec<AgentId>, Raised<Vec2>),
    /// Puts the agents on a team. On another team than their crowd's, they ignore its targets.
    SetTeam(Vec<AgentId>, i64),
    /// Makes the body with this number and position carry the agent, or hands the agent back. The
    /// [input](super::CrowdInput::chased) of later steps says where that body is.
    SetCarrier(AgentId, Option<(u32, Raised<Vec2>)>),
    /// Puts a ring of this colour under the agents. An alpha of zero removes it.
    SetMarker(Vec<AgentId>, Vec4),
    /// Sends the agents to a position, where they pack, arrive and rest. With `fights`, they fight
    /// the enemies that they meet on the way. A queued order starts when the earlier ones have
    /// ended.
    OrderMove {
        ids: Vec<AgentId>,
        position: Raised<Vec2>,
        fights: bool,
        is_queued: bool,
    },
    /// Sends the agents along the waypoints. They rest at the last, unless the route is a patrol
    /// that `loops`.
    OrderRoute {
        ids: Vec<AgentId>,
        waypoints: Vec<Raised<Vec2>>,
        loops: bool,
    },
    /// Sends the agents to the first of the slots, one to each, where they face `facing` unless
    /// that is zero.
    OrderFormation {
        ids: Vec<AgentId>,
        slots: Vec<Raised<Vec2>>,
        facing: Raised<Vec2>,
    },
    /// Sends the agents to attack one agent of a crowd in this world.
    OrderAttack {
        ids: Vec<AgentId>,
        enemy: (CrowdId, AgentId),
    },
    /// Sends the agents to attack a body. The number `chased` identifies that body in events and in
    /// the [input](super::CrowdInput::chased) of later steps.
    OrderChase {
        ids: Vec<AgentId>,
        chased: u32,
        body: Raised<Circle>,
    },
    /// Keeps the agents where they are. They step aside for moving agents, and then return.
    OrderHold(Vec<AgentId>),
    /// Returns the agents to their crowd's targets and enemies.
    ClearOrders(Vec<AgentId>),
    /// Attracts the agents in the circle to its centre. It affects only agents that have a sight
    /// range, have no order and have noticed nothing.
    MakeNoise(Raised<Circle>),

    /// Takes health from an agent and makes it flash.
    Damage(AgentId, f32),
    /// Works like [`Self::Damage`], with one amount for each agent.
    DamageMany(Vec<AgentId>, Vec<f32>),
    /// Adds a stack of an effect to the agents, and renews its duration.
    AddEffect(Vec<AgentId>, Effect),
    /// Ends the effect that has this key.
    RemoveEffect(Vec<AgentId>, u64),
    /// Makes a weapon fire one projectile from each origin. One with a zero direction lies still.
    Fire {
        origins: Vec<Raised<Vec2>>,
        directions: Vec<Raised<Vec2>>,
        kind: usize,
    },
    /// Makes an area jump to its next position, without touching what is between.
    ResetMotion,
    /// Damages every agent that the blast reaches.
    DamageRadius(Blast, f32),
    /// Knocks an agent back. The distance is a fifth of the velocity divided by the agent's mass.
    /// An upward part, which is the velocity's height, throws the agent in an arc instead.
    KnockBack(AgentId, Raised<Vec2>),
    /// Knocks agents and corpses away from the centre, at this speed in the middle and half of it
    /// at the edge. A negative speed pulls them in. A blast that has a height throws them in an
    /// arc.
    KnockBackRadius(Blast, f32),
}

impl World {
    /// Carries out a command, or returns an error and changes nothing. A spawn or a shot returns
    /// the new ids, and [`Command::DamageRadius`] returns those that it damaged.
    #[inline]
    pub fn apply(&mut self, crowd: CrowdId, command: Command) -> Result<Vec<AgentId>, CrowdError> {
        use Command::*;
        if !self.admit_command(crowd, &command) {
            return Ok(Vec::new());
        }
        self.scratch.first_with_events = 0;
        let own = &mut self.state.crowds[crowd];
        match command {
            SetKinds(kinds) => self.set_kinds(crowd, kinds)?,
            SetRules(rules) => {
                rules.check()?;
                own.settings.rules = rules;
            }
            SetElevation(elevation) => own.settings.elevation = elevation,
            SetThreadCount(count) => own.settings.thread_count = count.min(MAX_THREADS),
            SetSeed(seed) => own.random = Random::new(seed),
            SetEnabled(is_enabled) => self.set_enabled(crowd, is_enabled),
            Spawn { positions, kind } => return self.spawn(crowd, &positions, kind),
            SpawnInArea { count, area, kind } => {
                return self.spawn_in_first_of(crowd, count, &[area], kind);
            }
            SpawnAround {
                count,
                center,
                goals,
                targets,
                kind,
            } => {
                let radius = self.check_spawn(crowd, count, kind)?.radius;
                let areas = SpawnArea::around(center, count, radius, goals, targets);
                return self.spawn_in_first_of(crowd, count, &areas, kind);
            }
            Despawn(id) => self.despawn(crowd, id),
            Clear => self.clear(crowd),
            SkipFadeIn => self.skip_fade_in(crowd),
            SetPosition(id, position) => self.set_position(crowd, id, position)?,
            SetHealth(id, health) => self.set_health(crowd, id, health)?,
            SetSpeedScale {
                ids,
                scale,
                seconds,
            } => self.set_speed_scale(crowd, &ids, scale, seconds)?,
            SetTint { ids, tint, seconds } => self.set_tint(crowd, &ids, tint, seconds)?,
            PlayClip { ids, name, loops } => own.play_clip(&ids, &name, loops),
            SetVelocities {
                ids,
                velocities,
                seconds,
            } => self.set_velocities(crowd, &ids, &velocities, seconds)?,
            SetFacing(ids, direction) => self.set_facing(crowd, &ids, direction)?,
            SetTeam(ids, team) => self.set_team(crowd, &ids, team),
            SetCarrier(id, carrier) => self.set_carrier(crowd, id, carrier)?,
            SetMarker(ids, color) => own.set_marker(&ids, color)?,
            OrderMove {
                ids,
                position,
                fights,
                is_queued,
            } => self.order_move(crowd, &ids, position, fights, is_queued)?,
            OrderRoute {
                ids,
                waypoints,
                loops,
            } => self.order_route(crowd, &ids, &waypoints, loops)?,
            OrderFormation { ids, slots, facing } => {
                self.order_formation(crowd, &ids, &slots, facing)?
            }
            OrderAttack { ids, enemy } => self.order_attack(crowd, &ids, enemy)?,
            OrderChase { ids, chased, body } => self.order_chase(crowd, &ids, chased, body)?,
            OrderHold(ids) => self.order_hold(crowd, &ids),
            ClearOrders(ids) => self.clear_orders(crowd, &ids),
            MakeNoise(noise) => self.make_noise(crowd, noise)?,
            SetWeapon(weapon) => {
                weapon.check()?;
                own.settings.weapon = Some(weapon);
            }
            Fire {
                origins,
                directions,
                kind,
            } => return self.fire(crowd, &origins, &directions, kind),
            ResetMotion => own.area.reset_motion(),
            Damage(id, amount) => self.damage(crowd, &[id], &[amount])?,
            DamageMany(ids, amounts) => self.damage(crowd, &ids, &amounts)?,
            AddEffect(ids, effect) => self.add_effect(crowd, &ids, &effect)?,
            RemoveEffect(ids, key) => self.remove_effect(crowd, &ids, key),
            DamageRadius(blast, amount) => return self.damage_radius(crowd, blast, amount),
            KnockBack(id, velocity) => self.knock_back(crowd, id, velocity)?,
            KnockBackRadius(blast, speed) => self.knock_back_radius(crowd, blast, speed)?,
        }
        Ok(Vec::new())
    }
}
