//! Records the changes of a host's world. Each method that changes a world first asks here whether
//! it may, which it may not on a peer.

use std::borrow::Cow;

use glam::Affine2;

use super::operation::{Arrival, MemberNames, Operation, encode};
use super::role::Role;
use crate::crowd::{Command, CrowdId, CrowdInput, World};
use crate::grid::{Grid, Tiling};

impl World {
    /// Returns whether the world records its changes for peers.
    #[inline]
    pub fn is_recording(&self) -> bool {
        matches!(self.role, Role::Recording(_))
    }

    /// Returns whether the peers have been given any names for a member.
    pub fn has_names(&self, crowd: CrowdId) -> bool {
        matches!(&self.role, Role::Recording(journal) if journal.names.contains_key(&crowd))
    }

    /// Tells the peers the names of a member, unless they know them.
    pub fn set_names(&mut self, crowd: CrowdId, names: MemberNames) {
        if let Some(journal) = self
            .journal()
            .filter(|own| own.names.get(&crowd) != Some(&names))
        {
            encode(
                &Operation::Name(crowd, Cow::Borrowed(&names)),
                &mut journal.operations,
            );
            journal.names.insert(crowd, names);
        }
    }

    /// A command that fails is recorded too, and fails in the same way on a peer.
    #[inline]
    pub(in crate::crowd) fn admit_command(&mut self, crowd: CrowdId, command: &Command) -> bool {
        matches!(self.role, Role::Alone) || self.admit_shared_command(crowd, command)
    }

    fn admit_shared_command(&mut self, crowd: CrowdId, command: &Command) -> bool {
        let own = &self.state.crowds[crowd];
        // A game gives all settings again whenever one of them has changed.
        let is_known = match command {
            Command::SetThreadCount(_) => return true,
            Command::SetKinds(kinds) => *kinds == own.settings.kinds,
            Command::SetWeapon(weapon) => Some(weapon) == own.settings.weapon.as_ref(),
            Command::SetRules(rules) => *rules == own.settings.rules,
            Command::SetElevation(elevation) => *elevation == own.settings.elevation,
            Command::SetEnabled(is_enabled) => *is_enabled != own.is_disabled,
            _ => return self.admit(&Operation::Apply(crowd, Cow::Borrowed(command))),
        };
        !is_known
            && (self.admit(&Operation::Apply(crowd, Cow::Borrowed(command)))
                || self.replica().is_none())
    }

    pub(in crate::crowd) fn admit_step(&mut self, delta: f32, inputs: &[CrowdInput]) -> bool {
        self.admit(&Operation::Step(delta, Cow::Borrowed(inputs)))
    }

    pub(in crate::crowd) fn admit_taking_event(&mut self) -> bool {
        matches!(self.role, Role::Alone) || self.has_events() && self.admit(&Operation::TakeEvent)
    }

    pub(in crate::crowd) fn admit_clearing_grid(&mut self) -> bool {
        self.ground.is_some() && self.admit(&Operation::ClearGrid)
    }

    /// With `is_usable` false, the world will not take the grid, and only its edits are recorded.
    pub(in crate::crowd) fn admit_grid(
        &mut self,
        grid: &Grid,
        tiling: Tiling,
        (cell_to_world, layout): (Affine2, u64),
        is_usable: bool,
    ) -> bool {
        if let Some(journal) = self.journal() {
            let known = journal.grid.replace(grid.version());
            if is_usable || known != journal.grid {
                let patch = grid.patch_since(known).into();
                encode(
                    &Operation::SetGrid {
                        patch,
                        tiling,
                        cell_to_world,
                        layout,
                    },
                    &mut journal.operations,
                );
            }
        }
        !self.is_following()
    }

    pub(in crate::crowd) fn admit_removal(&mut self, crowd: CrowdId) -> bool {
        if let Some(journal) = self.journal() {
            journal.names.remove(&crowd);
        }
        self.admit(&Operation::RemoveCrowd(crowd)) || self.replica().is_none()
    }

    pub(in crate::crowd) fn record_new_crowd(&mut self) {
        self.admit(&Operation::AddCrowd);
    }

    /// Records that the crowd `original` of `from` is about to replace `crowd`.
    pub(in crate::crowd) fn record_arrival(
        &mut self,
        crowd: CrowdId,
        from: &Self,
        original: CrowdId,
    ) {
        if self.is_recording() {
            let arrival = Arrival {
                state: from.snapshot(Some(original)),
                settings: from.state.crowds[original].settings.clone(),
                layout: from.state.frame.layout,
            };
            self.admit(&Operation::Merge(crowd, arrival.into()));
        }
    }

    pub(in crate::crowd) fn record_load(&mut self) {
        if let Some(journal) = self.journal() {
            journal.is_broken = true;
            journal.names.clear();
        }
    }

    /// Records `operation` on a host, and returns whether the world may carry it out.
    pub(super) fn admit(&mut self, operation: &Operation) -> bool {
        if let Some(journal) = self.journal() {
            encode(operation, &mut journal.operations);
        }
        !self.is_following()
    }
}
