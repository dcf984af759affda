//! The `Commands` trait lets tests apply a command to a world with a method call.

use glam::{Vec2, Vec4};
use shamble_core::crowd::{
    AgentId, Blast, Circle, Command, CrowdError, CrowdId, Elevation, Kind, KindLabel, Label,
    Raised, Rules, SpawnArea, World,
};

pub type Outcome<T = ()> = Result<T, CrowdError>;

/// Declares one method for each command. A method without a result type panics if its command
/// fails.
macro_rules! commands {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = $command:expr;)*) => {
        pub trait Commands {
            $(fn $name(&mut self, crowd: CrowdId, $($argument: $type),*) $(-> $result)?;)*
        }

        impl Commands for World {
            $(fn $name(&mut self, crowd: CrowdId, $($argument: $type),*) $(-> $result)? {
                use Command::*;
                FromOutcome::from_outcome(self.apply(crowd, $command))
            })*
        }
    };
}

commands! {
    set_kinds(kinds: &[Kind]) -> Outcome = SetKinds(kinds.into());
    set_rules(rules: Rules) = SetRules(rules);
    set_elevation(elevation: Elevation) = SetElevation(elevation);
    set_thread_count(count: usize) = SetThreadCount(count);
    set_seed(seed: u64) = SetSeed(seed);
    set_enabled(is_enabled: bool) = SetEnabled(is_enabled);
    spawn(at: &[Vec2], kind: usize) -> Outcome<Vec<AgentId>> = Spawn { positions: flat(at), kind };
    spawn_in_area(count: usize, area: &SpawnArea, kind: usize) -> Outcome<Vec<AgentId>> =
        SpawnInArea { count, area: area.clone(), kind };
    despawn(id: AgentId) = Despawn(id);
    clear() = Clear;
    skip_fade_in() = SkipFadeIn;
    set_position(id: AgentId, position: Vec2) -> Outcome = SetPosition(id, position.into());
    set_health(id: AgentId, health: f32) -> Outcome = SetHealth(id, health);
    set_speed_scale(ids: &[AgentId], scale: f32, seconds: f32) -> Outcome =
        SetSpeedScale { ids: ids.into(), scale, seconds };
    set_tint(ids: &[AgentId], tint: Vec4, seconds: f32) -> Outcome =
        SetTint { ids: ids.into(), tint, seconds };
    play_clip(ids: &[AgentId], name: &str, loops: bool) =
        PlayClip { ids: ids.into(), name: name.into(), loops };
    order_route(ids: &[AgentId], waypoints: &[Vec2]) -> Outcome =
        OrderRoute { ids: ids.into(), waypoints: flat(waypoints), loops: false };
    order_patrol(ids: &[AgentId], waypoints: &[Vec2]) -> Outcome =
        OrderRoute { ids: ids.into(), waypoints: flat(waypoints), loops: true };
    order_move(ids: &[AgentId], at: Vec2, fights: bool, is_queued: bool) -> Outcome =
        OrderMove { ids: ids.into(), position: at.into(), fights, is_queued };
    order_formation(ids: &[AgentId], slots: &[Vec2], facing: Vec2) -> Outcome =
        OrderFormation { ids: ids.into(), slots: flat(slots), facing: facing.into() };
    order_attack(ids: &[AgentId], enemy: (CrowdId, AgentId)) -> Outcome =
        OrderAttack { ids: ids.into(), enemy };
    set_velocities(ids: &[AgentId], velocities: &[Vec2], seconds: f32) -> Outcome =
        SetVelocities { ids: ids.into(), velocities: flat(velocities), seconds };
    set_facing(ids: &[AgentId], to: Vec2) -> Outcome = SetFacing(ids.into(), to.into());
    set_team(ids: &[AgentId], team: i64) = SetTeam(ids.into(), team);
    set_carrier(id: AgentId, carrier: Option<(u32, Vec2)>) -> Outcome =
        SetCarrier(id, carrier.map(|(number, at)| (number, at.into())));
    set_marker(ids: &[AgentId], color: Vec4) -> Outcome = SetMarker(ids.into(), color);
    order_chase(ids: &[AgentId], chased: u32, body: Circle) -> Outcome =
        OrderChase { ids: ids.into(), chased, body: body.into() };
    order_hold(ids: &[AgentId]) = OrderHold(ids.into());
    clear_orders(ids: &[AgentId]) = ClearOrders(ids.into());
    make_noise(noise: impl Into<Raised<Circle>>) -> Outcome = MakeNoise(noise.into());
    damage(id: AgentId, amount: f32) -> Outcome = Damage(id, amount);
    damage_radius(blast: impl Into<Blast>, amount: f32) -> Outcome<Vec<AgentId>> =
        DamageRadius(blast.into(), amount);
    knock_back(id: AgentId, velocity: impl Into<Raised<Vec2>>) -> Outcome = KnockBack(id, velocity.into());
    knock_back_radius(blast: impl Into<Blast>, speed: f32) -> Outcome =
        KnockBackRadius(blast.into(), speed);
}

fn flat(points: &[Vec2]) -> Vec<Raised<Vec2>> {
    points.iter().map(|&point| point.into()).collect()
}

trait FromOutcome {
    fn from_outcome(outcome: Outcome<Vec<AgentId>>) -> Self;
}

impl FromOutcome for () {
    fn from_outcome(outcome: Outcome<Vec<AgentId>>) {
        outcome.unwrap();
    }
}

impl FromOutcome for Outcome {
    fn from_outcome(outcome: Outcome<Vec<AgentId>>) -> Self {
        outcome.map(drop)
    }
}

impl FromOutcome for Outcome<Vec<AgentId>> {
    fn from_outcome(outcome: Self) -> Self {
        outcome
    }
}

/// Returns the label of a 3D crowd with three unnamed kinds.
pub fn label(name: impl ToString) -> Label {
    Label {
        name: name.to_string(),
        is_3d: true,
        kinds: vec![KindLabel::default(); 3],
        ..Label::default()
    }
}

/// Labels each crowd with its index in `crowds`.
pub fn members(crowds: &[CrowdId]) -> Vec<(CrowdId, Label)> {
    (crowds.iter().copied().zip((0..).map(label))).collect()
}
