//! Reads a flow field in format 1.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{Column, Reader};
use crate::save::SaveError;

const TILE_CELLS: usize = 32 * 32;

type ShortCell = (u16, u16);

#[derive(Serialize, Deserialize)]
pub struct Field {
    region: [IVec2; 2],
    #[serde(skip_deserializing)]
    tiles: Tiles,
    demand: Demand,
    front: Front,
    progress: Progress,
    wave_inputs: WaveInputs,
    latest_update: (u64, Vec<Option<(IVec2, u8)>>),
    age: u32,
    profile: Vec<f32>,
    has_dead_ends: bool,
    is_restart: bool,
}

#[derive(Default, Serialize)]
struct Tiles {
    headers: Vec<TileHeader>,
    samples: Column<[u32; 2]>,
    lengths: Column<f32>,
    arrival: Column<f32>,
    jam: Column<u16>,
}

#[derive(Serialize, Deserialize)]
struct TileHeader {
    number: u16,
    is_in_wave: bool,
    has_jam: bool,
}

#[derive(Serialize, Deserialize)]
struct Demand {
    farthest_agents: Vec<FarthestAgent>,
    followers: u32,
    lost: u32,
    queueing: u32,
    pack_cells: u32,
    jam: u64,
}

#[derive(Serialize, Deserialize)]
struct FarthestAgent {
    cell: ShortCell,
    distance: f32,
}

#[derive(Serialize, Deserialize)]
struct Front {
    sources: Vec<Option<WaveSource>>,
    queue: (u64, Vec<(u8, ShortCell)>),
    deferred: Vec<ShortCell>,
    walls_met: Vec<ShortCell>,
    is_past_walls: bool,
    settled: u32,
    scope: Scope,
    cells_per_cost: f32,
}

#[derive(Serialize, Deserialize)]
struct WaveSource {
    point: Vec2,
    cell: IVec2,
    cost: f32,
    sides: u8,
}

#[derive(Serialize, Deserialize)]
struct Scope {
    agents: [IVec2; 2],
    bound: f32,
    step: f32,
}

#[derive(Serialize, Deserialize)]
enum Progress {
    Blank,
    Spreading,
    Sweeping(usize),
    Resting,
}

#[derive(Serialize, Deserialize)]
struct WaveInputs {
    walls: Option<u64>,
    allows_partial_path: bool,
    has_enemies: bool,
    jam: u64,
}

pub fn read(reader: &mut Reader) -> Result<Field, SaveError> {
    let (field, headers): (Field, Vec<TileHeader>) = reader.value()?;
    let cells = headers.len().saturating_mul(TILE_CELLS);
    let tiles = Tiles {
        headers,
        samples: Column(reader.rows(cells)?),
        lengths: Column(reader.rows(cells)?),
        arrival: Column(reader.rows(cells)?),
        jam: Column(reader.rows(cells)?),
    };
    Ok(Field { tiles, ..field })
}
