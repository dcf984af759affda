//! Matches the crowds and kinds of a save with those that the game has now.

use serde::{Deserialize, Serialize};

use super::snapshot::Contents;
use crate::crowd::error::MAX_KINDS;
use crate::crowd::{Crowd, CrowdId};
use crate::save::{SaveError, Subject, require};

/// What the game knows about a crowd and wants to have in its save.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// Crowds are matched by name, and those with the same name by their order. It may be empty.
    pub name: String,
    /// A save of a 3D crowd does not fit a 2D crowd, because their units differ.
    pub is_3d: bool,
    /// The class of a weapon. It is empty for a crowd.
    pub weapon: String,
    /// One label for each of the crowd's kinds.
    pub kinds: Vec<KindLabel>,
    /// The number of each body that agents chase, and how the game finds it again. A load restores
    /// it.
    pub chased: Vec<(u32, String)>,
    /// Whether the crowd is still waiting to spawn its first agents. A load restores it.
    pub owes_initial_spawn: bool,
}

/// Identifies a kind after the list of kinds has changed. If both the path and the name are empty,
/// the kind is matched by its index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KindLabel {
    /// The path of the kind's resource, or an empty string.
    pub path: String,
    /// The name of the kind, or an empty string.
    pub name: String,
}

impl Label {
    pub(super) fn subject(&self) -> Subject {
        if self.is_3d {
            Subject::Crowd3d
        } else {
            Subject::Crowd2d
        }
    }

    pub(super) fn take_state(&mut self, saved: Self) {
        (self.chased, self.owes_initial_spawn) = (saved.chased, saved.owes_initial_spawn);
    }

    fn title(&self) -> String {
        let dimension = if self.is_3d { "3D" } else { "2D" };
        let class = match self.weapon.as_str() {
            "" => &format!("{dimension} crowd"),
            weapon => weapon,
        };
        match self.name.as_str() {
            "" => format!("{class} with no name"),
            name => format!("{class} \"{name}\""),
        }
    }
}

/// Returns the saved id and label of each of `members`, or `None` for one that is not in the save.
pub(super) fn match_members(
    contents: &mut Contents,
    saved: Vec<(CrowdId, Label)>,
    members: &[(CrowdId, Label)],
) -> Result<Vec<Option<(CrowdId, Label)>>, SaveError> {
    let mut ids: Vec<_> = saved.iter().map(|(id, _)| *id).collect();
    ids.sort_unstable();
    require(
        ids.iter().eq(contents.crowds.iter().map(|(id, _)| id)),
        "its crowds and labels disagree",
    )?;
    let mut matches = vec![None; members.len()];
    for (id, label) in saved {
        let crowd = &mut contents.crowds[ids.partition_point(|&other| other < id)].1;
        let fits = |&index: &usize| {
            let (_, own) = &members[index];
            matches[index].is_none()
                && (&own.name, own.is_3d, &own.weapon) == (&label.name, label.is_3d, &label.weapon)
        };
        match (0..members.len()).find(fits) {
            Some(index) => {
                match_kinds(crowd, &label, &members[index].1)?;
                matches[index] = Some((id, label));
            }
            // A missing crowd does not matter if it had no agents and no projectiles.
            None if crowd.records.living() + crowd.projectiles.count() == 0 => {}
            None => {
                let cause = format!(
                    "the {} is missing, or is not in the scene tree yet",
                    label.title()
                );
                return Err(SaveError::Mismatch(cause));
            }
        }
    }
    Ok(matches)
}

/// Gives the crowd's agents the indices that their kinds have now. It fails if a kind is missing
/// and has living agents.
pub(super) fn match_kinds(
    crowd: &mut Crowd,
    saved: &Label,
    present: &Label,
) -> Result<(), SaveError> {
    let indices: [Option<u8>; MAX_KINDS] = std::array::from_fn(|old| match saved.kinds.get(old) {
        Some(kind) => find_kind(kind, old, &present.kinds),
        // The kind had been taken off the list before the save, and its agents lived on.
        None if !saved.kinds.is_empty() => Some(old as u8),
        None => find_kind(&KindLabel::default(), old, &present.kinds),
    });
    let squads = (crowd.squads.list.iter()).filter(|(_, squad)| squad.members > 0);
    let used = squads.map(|(_, squad)| squad.key.kind);
    let used = used
        .chain(crowd.projectiles.iter().map(|own| own.kind))
        .map(usize::from);
    if let Some(old) = used.filter(|&old| indices[old].is_none()).min() {
        let names = saved.kinds.get(old).map(|kind| [&kind.name, &kind.path]);
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        let name = name.map_or(String::new(), |name| format!(" (\"{name}\")"));
        let cause = format!("kind {old}{name} of the {} is missing", present.title());
        return Err(SaveError::Mismatch(cause));
    }
    let renumber = |kind: &mut u8| *kind = indices[usize::from(*kind)].unwrap_or(0);
    (0..crowd.records.entries()).for_each(|entry| renumber(&mut crowd.records[entry].kind));
    (crowd.squads.list.iter_mut()).for_each(|(_, squad)| renumber(&mut squad.key.kind));
    (crowd.corpses.list.iter_mut()).for_each(|corpse| renumber(&mut corpse.kind));
    (crowd.events.dead_agents.iter_mut()).for_each(|agent| renumber(&mut agent.kind));
    crowd.projectiles.edit_kinds(renumber);
    crowd.squads.index_keys();
    Ok(())
}

/// Returns the present index of the kind that was saved at index `old`. It searches by path and
/// then by name. If several kinds match, it prefers the one at the same index.
fn find_kind(saved: &KindLabel, old: usize, kinds: &[KindLabel]) -> Option<u8> {
    let find = |part: fn(&KindLabel) -> &str| {
        let is_same = |kind| part(kind) == part(saved);
        let matches = |&index: &usize| kinds.get(index).is_some_and(is_same);
        let mut indices = std::iter::once(old).chain(0..kinds.len().min(MAX_KINDS));
        indices.find(matches).filter(|_| !part(saved).is_empty())
    };
    let by_index = saved.path.is_empty() && saved.name.is_empty() && old < kinds.len();
    let index = find(|kind| &kind.path).or_else(|| find(|kind| &kind.name));
    index.or(by_index.then_some(old)).map(|index| index as u8)
}
