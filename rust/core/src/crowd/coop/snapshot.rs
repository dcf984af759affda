//! Copies a host's whole world to a peer. Unlike a save, the copy has the settings of the members
//! and the links of the scene, and keeps the members' ids.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::operation::{MemberNames, encode};
use super::role::{Replica, Role};
use crate::crowd::grid_sync::check_frame;
use crate::crowd::ground::maps::GroundMaps;
use crate::crowd::members::Settings;
use crate::crowd::save::Snapshot;
use crate::crowd::{CrowdId, World, WorldGrid};
use crate::grid::{CELL_SIZES, Grid, GridPatch, Tiling};
use crate::save::{SaveError, require};

#[derive(Serialize, Deserialize)]
struct WorldCopy<'a> {
    grid: Option<GridPatch>,
    /// This is `None` if the world does not stand on the grid.
    tiling: Option<Tiling>,
    cell_size: f32,
    layout: Option<u64>,
    /// The settings of each member, in the order of their ids.
    settings: Vec<Settings>,
    names: BTreeMap<CrowdId, MemberNames>,
    state: Snapshot<'a>,
}

impl World {
    /// Returns whether the world has seen every edit of `grid`. Only then can it be compared or
    /// copied.
    pub(super) fn has_caught_up_with(&self, grid: Option<WorldGrid>) -> bool {
        match (&self.ground, grid) {
            (Some(ground), Some(grid)) => ground.is_copy_of(grid.cells, grid.tiling),
            (None, Some(grid)) => grid.cells.region().is_empty(),
            (ground, None) => ground.is_none(),
        }
    }

    pub(super) fn estimate_copy_bytes(&self, grid: Option<WorldGrid>) -> usize {
        const BYTES_PER_AGENT: usize = 110;
        let fields: usize = self.state.fields.0.values().map(|flow| flow.bytes()).sum();
        self.state.crowds.living() * BYTES_PER_AGENT
            + fields
            + grid.map_or(0, |grid| grid.cells.bytes())
    }

    /// Writes over `bytes`. The world must be recording, and must have caught up with `grid`.
    pub(super) fn write_copy(&mut self, grid: Option<WorldGrid>, mut bytes: Vec<u8>) -> Vec<u8> {
        let mut names = BTreeMap::new();
        if let Some(journal) = self.journal() {
            journal.grid = grid.map(|grid| grid.cells.version());
            names.clone_from(&journal.names);
        }
        let copy = WorldCopy {
            grid: grid.map(|grid| grid.cells.patch_since(None)),
            tiling: grid
                .filter(|_| self.ground.is_some())
                .map(|grid| grid.tiling),
            cell_size: grid.map_or(1.0, |grid| grid.cell_size),
            layout: self.state.frame.layout,
            settings: self
                .state
                .crowds
                .iter()
                .map(|(_, crowd)| crowd.settings.clone())
                .collect(),
            names,
            state: self.snapshot(None),
        };
        bytes.clear();
        encode(&copy, &mut bytes);
        bytes
    }

    /// Replaces the world with a copy, or returns an error and changes nothing.
    pub(super) fn read_copy(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        let copy: WorldCopy = postcard::from_bytes(bytes)
            .map_err(|_| SaveError::Damaged("a value cannot be read"))?;
        let mut contents = copy.state.into_checked()?;
        require(
            copy.settings.len() == contents.crowds.len(),
            "its crowds and settings disagree",
        )?;
        for ((_, crowd), settings) in contents.crowds.iter_mut().zip(copy.settings) {
            crowd.take_settings(settings)?;
        }
        let is_member = |id: &CrowdId| {
            contents
                .crowds
                .binary_search_by_key(id, |(id, _)| *id)
                .is_ok()
        };
        require(
            copy.names.keys().all(is_member) && CELL_SIZES.contains(&copy.cell_size),
            "a name or the cell size is out of range",
        )?;
        let mut grid = copy.grid.is_some().then(Grid::default);
        if let Some((grid, patch)) = grid.as_mut().zip(copy.grid) {
            grid.apply_patch(patch)?;
        }
        let mut ground = None;
        if let Some((grid, tiling)) = grid.as_ref().zip(copy.tiling) {
            let is_placed = |frame| check_frame(tiling.crowd_region(grid.region()), frame).is_ok();
            require(
                tiling.is_valid() && contents.frame.grid.is_some_and(is_placed),
                "its grid is out of range",
            )?;
            ground = Some(GroundMaps::new(grid, tiling));
        }
        contents.frame.layout = copy.layout;
        let replica = Replica {
            grid,
            cell_size: copy.cell_size,
            names: copy.names,
        };
        *self = Self {
            ground,
            simd: self.simd,
            role: Role::Following(Some(replica.into())),
            ..Self::default()
        };
        self.restore(contents);
        self.prepare_maps();
        Ok(())
    }

    /// This leaves out the cell size, which only the game uses.
    pub(super) fn checksum_on(&mut self, cells: Option<&Grid>) -> u32 {
        self.checksum(cells.map(|cells| WorldGrid {
            cells,
            tiling: Tiling::default(),
            cell_size: 1.0,
        }))
    }
}
