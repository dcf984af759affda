//! The changes that a host sends to its peers.

use std::borrow::Cow;

use glam::Affine2;
use serde::{Deserialize, Serialize};

use crate::crowd::members::Settings;
use crate::crowd::save::Snapshot;
use crate::crowd::{Command, CrowdId, CrowdInput};
use crate::grid::{GridPatch, Tiling};

/// Tells a peer which objects of its own game stand for a member, and for what the member chases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemberNames {
    /// The name of the member.
    pub own: String,
    /// The name of its class.
    pub class: String,
    /// The name of each of the [targets](CrowdInput::targets).
    pub targets: Vec<String>,
    /// The number and the name of each of the [chased bodies](CrowdInput::chased).
    pub chased: Vec<(u32, String)>,
}

#[derive(Serialize, Deserialize)]
pub enum Operation<'a> {
    EndFrame,
    Apply(CrowdId, Cow<'a, Command>),
    Step(f32, Cow<'a, [CrowdInput]>),
    /// The game has taken one event. Its handler may have given the commands that follow.
    TakeEvent,
    SetGrid {
        patch: Box<GridPatch>,
        tiling: Tiling,
        cell_to_world: Affine2,
        layout: u64,
    },
    ClearGrid,
    SetCellSize(f32),
    AddCrowd,
    RemoveCrowd(CrowdId),
    /// A crowd of another world replaces this crowd.
    Merge(CrowdId, Box<Arrival<'a>>),
    Name(CrowdId, Cow<'a, MemberNames>),
    Checksum(u32),
}

/// A crowd that comes from another world, with the parts that a save leaves out.
#[derive(Serialize, Deserialize)]
pub struct Arrival<'a> {
    pub state: Snapshot<'a>,
    pub settings: Settings,
    pub layout: Option<u64>,
}

pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    *bytes =
        postcard::to_extend(value, std::mem::take(bytes)).expect("writing to memory cannot fail");
}
