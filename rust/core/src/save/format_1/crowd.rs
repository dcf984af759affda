//! Reads a crowd in format 1. Fields that are marked `skip_serializing` do not exist in format 2.

use std::collections::BTreeMap;

use glam::{Affine2, DVec2, IVec2, Vec2};
use serde::{Deserialize, Serialize, Serializer};

use super::field::{self, Field};
use super::{Column, Reader};
use crate::save::SaveError;

/// The columns of a body's row, each four bytes wide. Those without a name are not converted.
const BODY_COLUMNS: [&str; 17] = [
    "",
    "x",
    "y",
    "radius",
    "entry",
    "squad",
    "speed",
    "throttle",
    "heading",
    "",
    "walk_cycle",
    "moved_x",
    "moved_y",
    "turned",
    "tint",
    "timers",
    "status",
];
/// This bit is set in the first column of a sleeping body's row.
const SLEEPER_BIT: u32 = 30;
/// Format 1 includes the fall of a corpse in its lying time. This is the usual length of the fall,
/// in seconds.
const FALL_TIME: f32 = 0.5;

#[derive(Serialize)]
pub struct SavedCrowd {
    labels: [(u32, Label); 1],
    state: Snapshot,
}

#[derive(Serialize)]
struct Label {
    is_3d: bool,
    chased: Vec<(ChasedPath, String)>,
}

#[derive(Serialize)]
struct Snapshot {
    clock: BTreeMap<&'static str, f64>,
    frame: Frame,
    patch_side: f32,
    crowds: [(u32, Crowd); 1],
    bodies: BTreeMap<&'static str, Column<u32>>,
    fields: Vec<(u32, Field)>,
}

#[derive(Serialize, Deserialize)]
struct Frame {
    origin: DVec2,
    grid: Option<Affine2>,
}

#[derive(Serialize, Deserialize)]
struct Crowd {
    #[serde(skip_serializing)]
    _rank: u32,
    clock: Clock,
    random: Random,
    records: Records,
    targets: Vec<Circle>,
    target_heights: Vec<f32>,
    squads: Squads,
    local_goals: Column<Vec2>,
    posts: BTreeMap<u32, Post>,
    windups: Vec<(i64, f64)>,
    pending_damage: Vec<(i64, f32)>,
    knockbacks: BTreeMap<u32, Vec2>,
    speeds: Effects<ScaledSpeed>,
    tints: Effects<u32>,
    animations: Animations,
    corpses: Vec<Corpse>,
    events: Events,
    #[serde(skip_serializing)]
    _spawn_stacks: SpawnStacks,
    stability: Stability,
    #[serde(skip_serializing)]
    _checked_walls: Option<u64>,
}

type Square = [i32; 2];
type SpawnSearch = (Vec2, f32, Vec<Square>, Vec<(i64, Square)>);
type SpawnStacks = (
    f32,
    Vec<(Square, u32)>,
    usize,
    Vec<SpawnSearch>,
    Vec<(Square, usize)>,
);

#[derive(Serialize, Deserialize)]
struct Clock {
    seconds: f64,
    substeps: u32,
    step_began: f64,
    latest_step: f32,
    #[serde(skip_serializing)]
    _missed: u32,
}

#[derive(Serialize, Deserialize)]
struct Random {
    state: u64,
    increment: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(from = "(Vec<(u32, f32, u8)>, Vec<u32>, usize)")]
struct Records {
    generation: Column<u32>,
    health: Column<f32>,
    kind: Column<u8>,
    free: Column<u32>,
    #[serde(skip)]
    living: usize,
}

impl From<(Vec<(u32, f32, u8)>, Vec<u32>, usize)> for Records {
    fn from((rows, free, living): (Vec<(u32, f32, u8)>, Vec<u32>, usize)) -> Self {
        Self {
            generation: Column(rows.iter().map(|row| row.0).collect()),
            health: Column(rows.iter().map(|row| row.1).collect()),
            kind: Column(rows.iter().map(|row| row.2).collect()),
            free: Column(free),
            living,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Circle {
    center: Vec2,
    radius: f32,
}

#[derive(Serialize, Deserialize)]
struct RaisedCircle {
    flat: Circle,
    height: Option<f32>,
}

#[derive(Serialize, Deserialize)]
struct Squads {
    list: Vec<Option<Squad>>,
    orders: Vec<Option<Order>>,
}

#[derive(Serialize, Deserialize)]
struct Squad {
    key: SquadKey,
    members: u32,
    destination: Circle,
    overshoot: Vec2,
    field: Option<u32>,
    pack_reach: f32,
}

#[derive(Serialize, Deserialize)]
struct SquadKey {
    kind: u8,
    mass_class: u8,
    width: [u8; 2],
    task: Task,
}

#[derive(Serialize, Deserialize)]
enum Task {
    Free,
    Rest,
    Hold,
    Order { order: u32, leg: u32 },
}

#[derive(Serialize, Deserialize)]
struct Order {
    goal: OrderGoal,
    last_busy: Option<f64>,
}

#[derive(Serialize, Deserialize)]
enum OrderGoal {
    Route(Vec<Vec2>),
    Noise {
        point: Vec2,
        until: f64,
    },
    Chase {
        chased: ChasedPath,
        body: RaisedCircle,
    },
}

/// Format 1 identifies a chased node by its path, and format 2 by a number. The hash of the path is
/// used as that number.
#[derive(Clone, Deserialize)]
struct ChasedPath(String);

impl Serialize for ChasedPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(crc32fast::hash(self.0.as_bytes()))
    }
}

#[derive(Serialize, Deserialize)]
struct Effects<E> {
    changes: BTreeMap<u32, Change<E>>,
    next_end: f64,
}

#[derive(Serialize, Deserialize)]
struct Change<E> {
    lasting: E,
    until: f64,
}

#[derive(Serialize, Deserialize)]
struct ScaledSpeed {
    at_spawn: f32,
    scale: f32,
}

#[derive(Serialize, Deserialize)]
struct Animations {
    clip_names: Vec<String>,
    attacked_at: Column<f64>,
    plays: BTreeMap<u32, [Option<Playback>; 2]>,
}

#[derive(Serialize, Deserialize)]
struct Playback {
    clip: u32,
    loops: bool,
    began: f64,
    stopped: f64,
}

#[derive(Serialize, Deserialize)]
struct AgentAnimation {
    attacked_at: Option<f64>,
    plays: [Option<Playback>; 2],
}

#[derive(Serialize, Deserialize)]
struct Corpse {
    position: Vec2,
    moved: Vec2,
    velocity: Vec2,
    lightness: f32,
    radius: f32,
    heading: f32,
    #[serde(skip_serializing)]
    _gait: f32,
    tint: u32,
    timers: u32,
    #[serde(skip_serializing)]
    age: f32,
    #[serde(skip_deserializing)]
    died_at: f64,
    lying_time: f32,
    kind: u8,
    entry: u32,
    walk_cycle: u32,
    animation: AgentAnimation,
}

#[derive(Serialize, Deserialize)]
struct Events {
    dead_agents: Vec<DeadAgent>,
    due: usize,
    attacks: Vec<(usize, i64)>,
    reports: Vec<Report>,
}

#[derive(Serialize, Deserialize)]
struct DeadAgent {
    id: i64,
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    kind: u8,
    distance: Option<f32>,
}

#[derive(Serialize, Deserialize)]
enum Report {
    AttackedChased(ChasedPath, Vec<i64>),
    AttackedCrowd(u32, Vec<i64>),
    AttackedCells(Vec<CellAttacks>),
    Arrived(Vec<i64>),
}

/// Format 1 has only the number of attacks, so each counts as one point of damage.
#[derive(Serialize, Deserialize)]
#[serde(from = "(IVec2, u32)")]
struct CellAttacks {
    cell: IVec2,
    hits: u32,
    damage: f32,
}

impl From<(IVec2, u32)> for CellAttacks {
    fn from((cell, hits): (IVec2, u32)) -> Self {
        Self {
            cell,
            hits,
            damage: hits as f32,
        }
    }
}

/// Only the agents that hold a position have a post in format 1.
#[derive(Serialize, Deserialize)]
#[serde(from = "Vec2")]
struct Post {
    point: Vec2,
    holds: bool,
}

impl From<Vec2> for Post {
    fn from(point: Vec2) -> Self {
        Self { point, holds: true }
    }
}

#[derive(Serialize, Deserialize)]
struct Stability {
    settings: StableTime,
    walls: StableTime,
    way: StableTime,
}

#[derive(Serialize, Deserialize)]
struct StableTime {
    fingerprint: u64,
    seconds: f32,
}

pub fn read(reader: &mut Reader, is_3d: bool) -> Result<SavedCrowd, SaveError> {
    let (frame, patch_side, mut crowd, field_ids): (_, _, Crowd, Vec<u32>) = reader.value()?;
    let rows: Vec<[u32; BODY_COLUMNS.len()]> = reader.rows(crowd.records.living)?;
    let fields = field_ids
        .into_iter()
        .map(|id| Ok((id, field::read(reader)?)));
    let fields = fields.collect::<Result<_, SaveError>>()?;

    let mut bodies = BTreeMap::new();
    for (index, name) in BODY_COLUMNS.into_iter().enumerate() {
        let column = rows.iter().map(|row| row[index]);
        bodies.extend((!name.is_empty()).then(|| (name, Column(column.collect()))));
    }
    let sets = rows.iter().map(|row| row[0] >> SLEEPER_BIT & 1);
    bodies.insert("set", Column(sets.collect()));
    for corpse in &mut crowd.corpses {
        corpse.died_at = crowd.clock.seconds - f64::from(corpse.age);
        corpse.lying_time = (corpse.lying_time - FALL_TIME).max(0.0);
    }
    let chased = chased_paths(&crowd);
    Ok(SavedCrowd {
        labels: [(0, Label { is_3d, chased })],
        state: Snapshot {
            clock: BTreeMap::from([("seconds", crowd.clock.seconds)]),
            frame,
            patch_side,
            crowds: [(0, crowd)],
            bodies,
            fields,
        },
    })
}

fn chased_paths(crowd: &Crowd) -> Vec<(ChasedPath, String)> {
    let orders = crowd.squads.orders.iter().flatten();
    let of_orders = orders.filter_map(|order| match &order.goal {
        OrderGoal::Chase { chased, .. } => Some(chased),
        _ => None,
    });
    let reports = crowd.events.reports.iter();
    let of_reports = reports.filter_map(|report| match report {
        Report::AttackedChased(chased, _) => Some(chased),
        _ => None,
    });
    // Format 1 appends colons to tell apart nodes that have the same path.
    let with_path = |chased: &ChasedPath| (chased.clone(), chased.0.trim_end_matches(':').into());
    of_orders.chain(of_reports).map(with_path).collect()
}
