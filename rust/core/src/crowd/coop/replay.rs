//! Carries out a host's operations in the world of a peer. No operation is trusted.

use super::operation::{Arrival, Operation};
use super::role::{Replica, Role};
use crate::crowd::save::MAX_CROWD_ID;
use crate::crowd::{Command, CrowdEvent, CrowdId, CrowdInput, World};
use crate::grid::CELL_SIZES;
use crate::save::{SaveError, require};

/// What a [`Peer`](super::Peer) has just done to its world.
#[derive(Debug, PartialEq)]
pub enum Played {
    /// A snapshot has replaced the world, so no earlier [`CrowdId`] is valid. This ends a frame.
    Snapshot,
    /// These members have stepped.
    Step(Vec<CrowdId>),
    /// The host took this event here.
    Event(CrowdId, CrowdEvent),
    /// A member has new [names](World::host_names).
    Names,
    /// This member has been removed.
    Removal(CrowdId),
    /// Something else may have changed.
    Other,
    /// The world is as the host's was at the end of one of its frames.
    EndOfFrame,
    /// The world has been found equal to the host's.
    Verified,
    /// The world can no longer follow, for this reason. The peer has asked for a snapshot.
    Desynchronized(String),
}

/// Why an operation could not be replayed.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("its checksum differs from the host's at tick {0}")]
    Differs(u64),
    #[error("the host sent something impossible: {}", .0.cause())]
    Invalid(#[from] SaveError),
}

impl World {
    pub(super) fn replay(&mut self, operation: Operation) -> Result<Played, ReplayError> {
        let Role::Following(Some(mut replica)) = std::mem::take(&mut self.role) else {
            self.follow();
            return Err(SaveError::Damaged("a change came before the snapshot").into());
        };
        let played = self.carry_out(operation, &mut replica);
        self.role = Role::Following(Some(replica));
        played
    }

    fn carry_out(
        &mut self,
        operation: Operation,
        replica: &mut Replica,
    ) -> Result<Played, ReplayError> {
        match operation {
            Operation::EndFrame => return Ok(Played::EndOfFrame),
            Operation::Apply(crowd, command) => {
                self.check_command(crowd, &command)?;
                _ = self.apply(crowd, command.into_owned());
            }
            Operation::Step(delta, inputs) => {
                let crowds = self.check_inputs(&inputs)?;
                let has_stepped = self.step(delta, &inputs).is_ok() && delta > 0.0;
                return Ok(if has_stepped {
                    Played::Step(crowds)
                } else {
                    Played::Other
                });
            }
            Operation::TakeEvent => {
                let (crowd, event) = self.next_event().ok_or(ReplayError::Differs(self.tick()))?;
                return Ok(Played::Event(crowd, event));
            }
            Operation::SetGrid {
                patch,
                tiling,
                cell_to_world,
                layout,
            } => {
                require(tiling.is_valid(), "a tiling is out of range")?;
                let grid = replica.grid.get_or_insert_default();
                grid.apply_patch(*patch)?;
                _ = self.follow_grid(grid, tiling, cell_to_world, layout);
            }
            Operation::ClearGrid => self.clear_grid(),
            Operation::SetCellSize(size) => {
                require(CELL_SIZES.contains(&size), "the cell size is out of range")?;
                replica.cell_size = size;
            }
            Operation::AddCrowd => {
                require(
                    self.state.crowds.iter().count() <= MAX_CROWD_ID as usize,
                    "there are too many members",
                )?;
                self.add_crowd();
            }
            Operation::RemoveCrowd(crowd) => {
                self.check_member(crowd)?;
                self.remove_crowd(crowd);
                replica.names.remove(&crowd);
                return Ok(Played::Removal(crowd));
            }
            Operation::Merge(crowd, arrival) => self.merge_arrival(crowd, *arrival)?,
            Operation::Name(crowd, names) => {
                self.check_member(crowd)?;
                replica.names.insert(crowd, names.into_owned());
                return Ok(Played::Names);
            }
            Operation::Checksum(checksum) => {
                let is_equal = self.checksum_on(replica.grid.as_ref()) == checksum;
                return is_equal
                    .then_some(Played::Verified)
                    .ok_or(ReplayError::Differs(self.tick()));
            }
        }
        Ok(Played::Other)
    }

    fn check_member(&self, crowd: CrowdId) -> Result<(), SaveError> {
        require(
            self.state.crowds.get(crowd).is_some(),
            "a crowd does not exist",
        )
    }

    /// Checks what [`World::apply`] takes for granted.
    fn check_command(&self, crowd: CrowdId, command: &Command) -> Result<(), SaveError> {
        use Command::{
            OrderAttack, SetElevation, SetThreadCount, SetWeapon, Spawn, SpawnAround, SpawnInArea,
        };
        self.check_member(crowd)?;
        let fits = match command {
            Spawn { .. } | SpawnInArea { .. } | SpawnAround { .. } => !self.is_weapon(crowd),
            SetWeapon(_) => self.count(crowd) == 0,
            SetElevation(elevation) => elevation.is_in_range(),
            SetThreadCount(_) => false,
            OrderAttack { enemy, .. } => self.check_member(enemy.0).is_ok(),
            _ => true,
        };
        require(fits, "a command does not fit its crowd")
    }

    /// Returns the members that step, in ascending order.
    fn check_inputs(&self, inputs: &[CrowdInput]) -> Result<Vec<CrowdId>, SaveError> {
        let mut crowds = Vec::from_iter(inputs.iter().map(|input| input.crowd));
        crowds.sort_unstable();
        crowds
            .iter()
            .try_for_each(|&crowd| self.check_member(crowd))?;
        require(crowds.is_sorted_by(|a, b| a < b), "a crowd steps twice")?;
        Ok(crowds)
    }

    fn merge_arrival(&mut self, crowd: CrowdId, arrival: Arrival) -> Result<(), SaveError> {
        self.check_member(crowd)?;
        let mut contents = arrival.state.into_checked()?;
        let [(CrowdId(0), own)] = &mut contents.crowds[..] else {
            return Err(SaveError::Damaged("it does not hold exactly one crowd"));
        };
        own.take_settings(arrival.settings)?;
        contents.frame.layout = arrival.layout;
        self.merge(crowd, contents);
        Ok(())
    }
}
