//! Saves and loads a whole world or one crowd.

pub mod labels;

mod checks;
mod snapshot;

use serde::{Deserialize, Serialize};

use super::grid_sync::check_frame;
use super::ground::maps::GroundMaps;
use super::{CrowdId, World};
use crate::grid::{Grid, SavedGrid, Tiling};
use crate::save::{self, SaveError, Subject, require};
pub(super) use checks::MAX_CROWD_ID;
use labels::Label;
pub(super) use snapshot::Snapshot;

/// The grid that a world is on, as it is now.
#[derive(Clone, Copy)]
pub struct WorldGrid<'a> {
    /// The cells, in the map's own coordinates.
    pub cells: &'a Grid,
    /// The shape of the cells.
    pub tiling: Tiling,
    /// The side of a cell, in world units.
    pub cell_size: f32,
}

/// The content of a world's save and of a crowd's save.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedWorld<'a> {
    grid: Option<SavedGrid>,
    ground: SavedGround,
    labels: Vec<(CrowdId, Label)>,
    state: Snapshot<'a>,
}

/// The walls that the agents were last checked against. They can be older than the grid, because
/// updating them moves agents and saving must not do that.
#[derive(Default, Serialize, Deserialize)]
enum SavedGround {
    #[default]
    Open,
    SameAsGrid,
    BeforeEdits(Box<SavedGrid>),
}

impl World {
    /// Returns the grid and every crowd as bytes. `members` must list all the crowds. Their
    /// settings are left out.
    pub fn save(&self, grid: Option<WorldGrid>, members: Vec<(CrowdId, Label)>) -> Vec<u8> {
        let ground = match (&self.ground, grid) {
            (Some(ground), Some(grid)) if ground.is_copy_of(grid.cells, grid.tiling) => {
                SavedGround::SameAsGrid
            }
            (Some(ground), _) => {
                SavedGround::BeforeEdits(SavedGrid::of(&ground.plain().grid, 1.0).into())
            }
            (None, _) => SavedGround::Open,
        };
        let saved = SavedWorld {
            grid: grid.map(|grid| SavedGrid::of(grid.cells, grid.cell_size)),
            ground,
            labels: members,
            state: self.snapshot(None),
        };
        save::write(Subject::World, &saved)
    }

    /// Replaces the world with what [`World::save`] wrote, or returns an error and changes nothing.
    /// The game then goes on exactly as the saved one did.
    ///
    /// `members` must list all the crowds. They keep their settings, and get their new ids and the
    /// saved parts of their labels. A crowd that is not in the save becomes empty.
    ///
    /// If the world is on a grid, the grid gets the saved cells, and the saved cell size is
    /// returned.
    pub fn load(
        &mut self,
        bytes: &[u8],
        grid: Option<(&mut Grid, Tiling)>,
        members: &mut [(CrowdId, Label)],
    ) -> Result<Option<f32>, SaveError> {
        let saved: SavedWorld = save::read(bytes, Subject::World)?;
        if saved.grid.is_some() != grid.is_some() {
            let cause = match grid {
                Some(_) => "it has no grid, and this world has one",
                None => "it has a grid, and this world has none",
            };
            return Err(SaveError::Mismatch(cause.into()));
        }
        let cells = saved.grid.as_ref().map(SavedGrid::to_grid).transpose()?;
        let mut contents = saved.state.into_checked()?;
        let matches = labels::match_members(&mut contents, saved.labels, members)?;
        let (earlier_cells, region) = match &saved.ground {
            SavedGround::Open => (None, None),
            SavedGround::SameAsGrid => {
                let region = cells.as_ref().zip(grid.as_ref());
                let region = region.map(|(cells, (_, tiling))| tiling.crowd_region(cells.region()));
                (None, Some(region.unwrap_or_default()))
            }
            SavedGround::BeforeEdits(earlier) => {
                let earlier = earlier.to_grid()?;
                let region = earlier.region();
                (Some(earlier), Some(region))
            }
        };
        let frame = contents.frame.grid;
        let is_placed = |region| frame.is_some_and(|frame| check_frame(region, frame).is_ok());
        require(region.is_none_or(is_placed), "its grid is out of range")?;

        // Nothing can fail from here on.
        self.state.fields.finish();
        let present =
            std::mem::replace(&mut self.ground, earlier_cells.map(GroundMaps::from_cells));
        if let Some(((grid, tiling), cells)) = grid.zip(cells) {
            grid.assign(cells);
            if matches!(saved.ground, SavedGround::SameAsGrid) {
                // Patching the present maps is much faster than building them again.
                let ground = present.unwrap_or_else(|| GroundMaps::new(grid, tiling));
                self.ground.insert(ground).catch_up(grid, tiling);
            }
        }
        let mut old = std::mem::take(&mut self.state.crowds);
        let mut unmatched: Vec<_> = contents.crowds.iter().map(|(id, _)| *id).collect();
        unmatched.retain(|id| !matches.iter().flatten().any(|(own, _)| own == id));
        self.restore(contents);
        unmatched.into_iter().for_each(|id| self.remove_crowd(id));
        for ((id, label), found) in members.iter_mut().zip(matches) {
            let settings = std::mem::take(&mut old[*id].settings);
            let (new_id, saved_label) =
                found.unwrap_or_else(|| (self.add_crowd(), Label::default()));
            self.state.crowds[new_id].settings = settings;
            *id = new_id;
            label.take_state(saved_label);
        }
        self.prepare_maps();
        self.record_load();
        Ok(saved.grid.map(|grid| grid.cell_size))
    }

    /// Returns one crowd and the flow fields that it follows as bytes.
    pub fn save_crowd(&self, crowd: CrowdId, label: Label) -> Vec<u8> {
        let subject = label.subject();
        let saved = SavedWorld {
            labels: vec![(CrowdId::default(), label)],
            state: self.snapshot(Some(crowd)),
            ..SavedWorld::default()
        };
        save::write(subject, &saved)
    }

    /// Replaces one crowd with what [`World::save_crowd`] wrote, or returns an error and changes
    /// nothing. The crowd keeps its settings, and `label` gets the saved parts of its label.
    pub fn load_crowd(
        &mut self,
        crowd: CrowdId,
        bytes: &[u8],
        label: &mut Label,
    ) -> Result<(), SaveError> {
        let mut saved: SavedWorld = save::read(bytes, label.subject())?;
        let mut contents = saved.state.into_checked()?;
        let ([(CrowdId(0), loaded)], [(_, saved_label)]) =
            (&mut contents.crowds[..], &mut saved.labels[..])
        else {
            return Err(SaveError::Damaged("it does not hold exactly one crowd"));
        };
        labels::match_kinds(loaded, saved_label, label)?;
        loaded.settings = std::mem::take(&mut self.state.crowds[crowd].settings);
        label.take_state(std::mem::take(saved_label));
        self.merge(crowd, contents);
        self.record_load();
        Ok(())
    }

    /// Adds a copy of a crowd to another world, and returns its id there. The agents keep their
    /// ids. They keep their cells if both worlds have the same layout, and otherwise their
    /// positions.
    pub fn copy_crowd_to(&self, crowd: CrowdId, other: &mut Self) -> CrowdId {
        let contents = self.snapshot(Some(crowd)).into_contents();
        let id = other.add_crowd();
        other.record_arrival(id, self, crowd);
        other.merge(id, contents);
        id
    }

    /// Returns a number that is equal for worlds in the same state. It covers everything that a
    /// save holds, apart from the labels.
    pub fn checksum(&mut self, grid: Option<WorldGrid>) -> u32 {
        let of_grid = grid.map(|grid| {
            let version = (grid.cells.revision(), grid.cells.links_version());
            let cached = &mut self.scratch.grid_checksum;
            cached.take_if(|(cached_version, _)| *cached_version != version);
            let compute = || (version, save::checksum(&SavedGrid::of(grid.cells, 1.0)));
            (cached.get_or_insert_with(compute).1, grid.cell_size)
        });
        save::checksum(&(of_grid, self.snapshot(None)))
    }
}
