//! Says whether a world records its changes, replays those of another, or does neither.

use std::collections::BTreeMap;

use super::operation::MemberNames;
use crate::crowd::{CrowdId, Elevation, World};
use crate::grid::{Grid, GridVersion};

#[derive(Default)]
pub enum Role {
    #[default]
    Alone,
    Recording(Box<Journal>),
    /// The world ignores the game's changes. It has a replica once a snapshot has arrived.
    Following(Option<Box<Replica>>),
}

/// What a host has recorded and not sent yet, and what its peers have been told.
#[derive(Default)]
pub struct Journal {
    pub(super) operations: Vec<u8>,
    /// Whether the world has been loaded, which no operation describes.
    pub(super) is_broken: bool,
    pub(super) grid: Option<GridVersion>,
    pub(super) cell_size: Option<f32>,
    pub(super) names: BTreeMap<CrowdId, MemberNames>,
}

/// What a peer knows about the host's game besides its world.
pub struct Replica {
    pub(super) grid: Option<Grid>,
    pub(super) cell_size: f32,
    pub(super) names: BTreeMap<CrowdId, MemberNames>,
}

impl World {
    /// Makes the world ignore commands, steps and grids, so that only a [`Peer`](super::Peer)
    /// changes it. Its members still take settings until the first snapshot replaces them.
    pub fn follow(&mut self) {
        if !self.is_following() {
            self.role = Role::Following(None);
        }
    }

    /// Ends recording or following. The world goes on from the state that it has.
    pub fn go_on_alone(&mut self) {
        if let Role::Following(Some(_)) = std::mem::take(&mut self.role) {
            // The number identifies a layout only on the host.
            self.state.frame.layout = None;
        }
    }

    /// Returns whether [`World::follow`] is in effect.
    #[inline]
    pub fn is_following(&self) -> bool {
        matches!(self.role, Role::Following(_))
    }

    /// Returns the host's grid and the side of its cells, if this world replays one that has a
    /// grid.
    pub fn host_grid(&self) -> Option<(&Grid, f32)> {
        let replica = self.replica()?;
        Some((replica.grid.as_ref()?, replica.cell_size))
    }

    /// Returns the names that the host has given to its members, if this world replays one.
    pub fn host_names(&self) -> Option<&BTreeMap<CrowdId, MemberNames>> {
        Some(&self.replica()?.names)
    }

    /// Returns how high a crowd's ground is.
    pub fn elevation(&self, crowd: CrowdId) -> Elevation {
        self.state.crowds[crowd].settings.elevation
    }

    pub(in crate::crowd) fn replica(&self) -> Option<&Replica> {
        match &self.role {
            Role::Following(replica) => replica.as_deref(),
            _ => None,
        }
    }

    pub(super) fn journal(&mut self) -> Option<&mut Journal> {
        match &mut self.role {
            Role::Recording(journal) => Some(journal),
            _ => None,
        }
    }
}
