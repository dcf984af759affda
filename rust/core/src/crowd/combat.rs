//! Damage, death and attacks.

use glam::Vec2;

use super::agents::timer;
use super::error::{CrowdError, check_length, check_number};
use super::lanes::LANES;
use super::{AgentId, Circle, Crowd};

/// The seconds from a death until the corpse has fallen and faded.
pub(super) const CORPSE_TIME: f32 = 1.5;
/// Spreads consecutive roster entries evenly over the attack interval.
const GOLDEN_STEP: u32 = 0x9e37_79b9;

/// How agents strike a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attack {
    /// The widest gap between an agent's body and the target's across which it strikes.
    pub range: f32,
    /// The seconds between two strikes of one agent.
    pub interval: f32,
}

impl Attack {
    /// A strike every `interval` seconds across at most `range`.
    pub fn new(range: f32, interval: f32) -> Self {
        Self { range, interval }
    }

    /// Whether both values are in their range.
    pub fn check(self) -> Result<(), CrowdError> {
        check_length("range", self.range)?;
        check_number("interval", self.interval, 0.01..=3600.0)
    }
}

/// One agent's blow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strike {
    /// Who struck.
    pub id: AgentId,
    /// The index of the target in the step's input.
    pub target: usize,
    place: usize,
}

/// An agent that ran out of health.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Death {
    /// Who died.
    pub id: AgentId,
    /// Where.
    pub position: Vec2,
}

/// Only drawn: it blocks nobody and no query finds it.
#[derive(Clone, Copy, Default)]
pub(super) struct Corpse {
    pub position: Vec2,
    /// During the latest step.
    pub moved: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub heading: f32,
    pub gait: f32,
    pub tint: u32,
    pub timers: u32,
    pub age: f32,
}

impl Crowd {
    /// Takes `amount` from an agent's health. With none left it is dead at once.
    pub fn damage(&mut self, id: AgentId, amount: f32) -> Result<(), CrowdError> {
        check_amount(amount)?;
        if let Some(place) = self.place_of(id) {
            self.hurt(place, amount);
        }
        Ok(())
    }

    /// Damages every agent that touches `circle`, and returns them.
    pub fn damage_radius(
        &mut self,
        circle: Circle,
        amount: f32,
    ) -> Result<Vec<AgentId>, CrowdError> {
        check_amount(amount)?;
        let places = self.places_touching(circle)?;
        let hurt = |place| {
            let id = self.id_at(place);
            self.hurt(place, amount);
            id
        };
        Ok(places.into_iter().map(hurt).collect())
    }

    /// The deaths since the last call.
    pub fn take_deaths(&mut self) -> Vec<Death> {
        std::mem::take(&mut self.deaths)
    }

    /// The blows of the latest step, ordered by target.
    pub fn strikes(&self) -> &[Strike] {
        &self.strikes
    }

    fn hurt(&mut self, place: usize, amount: f32) {
        let entry = self.agents.entry(place);
        let health = self.roster.health(entry) - amount;
        self.agents
            .start_timer(place, timer::FLASH, timer::FLASH_TIME);
        if health > 0.0 {
            return self.roster.set_health(entry, health);
        }
        let (state, lane) = (&self.agents.states[place / LANES], place % LANES);
        let position = self.agents.positions.get(place);
        self.corpses.push(Corpse {
            position,
            moved: Vec2::new(state.moved_x[lane], state.moved_y[lane]),
            velocity: self.knocked.get(&entry).copied().unwrap_or_default(),
            radius: self.agents.radius(place),
            heading: state.heading[lane],
            gait: state.gait[lane],
            tint: state.tint[lane],
            timers: state.timers[lane],
            age: 0.0,
        });
        self.deaths.push(Death {
            id: self.roster.id(entry),
            position,
        });
        self.remove(place);
    }

    pub(super) fn age_corpses(&mut self, seconds: f32) {
        self.corpses.retain_mut(|corpse| {
            corpse.age += seconds;
            corpse.age < CORPSE_TIME
        });
        self.throw_corpses(seconds);
    }

    /// Each agent has a beat of its own, and strikes on it if a target is in reach. So blows are
    /// spread evenly even when a hundred agents arrive together.
    pub(super) fn strike(&mut self, targets: &[Circle], attack: Attack, since: f64) {
        let mut strikes = std::mem::take(&mut self.strikes);
        strikes.reserve(64);
        let beats = [since, self.clock].map(|time| time / f64::from(attack.interval));
        for (index, target) in targets.iter().enumerate() {
            self.visit_touching(
                Circle::new(target.center, target.radius + attack.range),
                |place| {
                    let phase = f64::from(self.agents.entry(place).wrapping_mul(GOLDEN_STEP))
                        / f64::from(u32::MAX);
                    let is_due = (beats[0] + phase).floor() < (beats[1] + phase).floor();
                    if is_due && self.victim(place, targets, attack) == Some(index) {
                        strikes.push(Strike {
                            id: self.id_at(place),
                            target: index,
                            place,
                        });
                    }
                },
            );
        }
        for strike in &strikes {
            self.agents
                .start_timer(strike.place, timer::ATTACK, timer::ATTACK_TIME);
        }
        self.strikes = strikes;
    }

    /// The nearest target in reach of the agent at `place` with no wall between them.
    fn victim(&self, place: usize, targets: &[Circle], attack: Attack) -> Option<usize> {
        let position = self.agents.positions.get(place);
        let gap = |index: usize| targets[index].center.distance(position) - targets[index].radius;
        let is_walled = |index: usize| {
            self.terrain().is_some_and(|terrain| {
                let target = terrain.nearby_ground(targets[index].center);
                target.is_none_or(|target| terrain.wall_between(position, target).is_some())
            })
        };
        (0..targets.len())
            .filter(|&index| {
                gap(index) <= attack.range + self.agents.radius(place) && !is_walled(index)
            })
            .min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
    }
}

fn check_amount(amount: f32) -> Result<(), CrowdError> {
    check_number("amount", amount, 0.0..=f32::INFINITY)
}
