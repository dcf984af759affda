//! Saves and loads a world or one crowd, with the names that match them to nodes and kinds.

use std::rc::Rc;

use godot::global::Error;
use godot::prelude::*;
use shamble_core::crowd::{CrowdId, KindLabel, Label, WorldGrid};

use super::properties::{properties, world_of};
use super::{CrowdNode, SharedCrowd, SharedWorld, events};
use crate::nav_grid::NavGrid;
use crate::support::check::Member;
use crate::support::node_paths::given_name;
use crate::support::placed_node::PlacedNode;

impl SharedWorld {
    /// Returns `None` once an error is logged.
    pub fn save(&self, member: Member) -> Option<Vec<u8>> {
        self.check_settings();
        self.check_grid(member)?;
        let labels = self.members().iter().map(saved_label).collect();
        Some(self.with_grid(|grid| self.core.borrow().save(grid, labels)))
    }

    pub fn load(self: &Rc<Self>, bytes: &[u8], member: Member) -> Result<(), Error> {
        self.check_authority()?;
        self.check_settings();
        let (members, grid) = (self.members(), self.grid());
        let mut labels: Vec<_> = members.iter().map(label).collect();
        let mut state = grid.as_ref().map(|grid| grid.unread());
        let cells = state.as_mut().map(|state| {
            // The tiling comes from the map, which may not have been looked at yet.
            state.frame();
            let tiling = state.tiling();
            (state.cells_mut(), tiling)
        });
        let outcome = self.core.borrow_mut().load(bytes, cells, &mut labels);
        drop(state);
        if let Some((cell_size, mut grid)) = member.loaded(outcome)?.zip(self.grid_node()) {
            grid.bind_mut().finish_load(cell_size);
        }
        for (shared, (crowd, label)) in members.iter().zip(labels) {
            finish_load(shared, crowd, label);
        }
        events::emit_later(self);
        Ok(())
    }

    pub fn checksum(&self) -> u32 {
        self.update_settings();
        self.follow_grid();
        self.with_grid(|grid| self.core.borrow_mut().checksum(grid))
    }

    pub(super) fn grid_node(&self) -> Option<Gd<NavGrid>> {
        Gd::try_from_instance_id(self.grid.get()?).ok()
    }

    fn check_authority(&self) -> Result<(), Error> {
        (!self.core.borrow().is_following())
            .then_some(())
            .ok_or(Error::ERR_UNAUTHORIZED)
    }

    /// Logs an error and returns `None` while the grid may lack a part of the level.
    fn check_grid(&self, member: Member) -> Option<()> {
        member.ok(self
            .grid_node()
            .map_or(Ok(()), |grid| grid.bind().check_complete()))
    }

    pub(super) fn with_grid<T>(&self, work: impl FnOnce(Option<WorldGrid>) -> T) -> T {
        let Some((grid, node)) = self.grid().zip(self.grid_node()) else {
            return work(None);
        };
        let (cell_size, state) = (node.bind().cell_size(), grid.open());
        work(Some(WorldGrid {
            cells: state.cells(),
            tiling: state.tiling(),
            cell_size,
        }))
    }
}

/// Returns `None` once an error is logged.
pub fn save_crowd(shared: &SharedCrowd, member: Member) -> Option<Vec<u8>> {
    let world = world_of(shared);
    world.check_settings();
    shared.borrow_mut().find_grid();
    world.check_grid(member)?;
    let (crowd, label) = saved_label(shared);
    // One crowd's save fits a node of any name.
    let label = Label {
        name: String::new(),
        ..label
    };
    Some(world.core.borrow().save_crowd(crowd, label))
}

pub fn load_crowd(shared: &SharedCrowd, bytes: &[u8], member: Member) -> Result<(), Error> {
    let world = world_of(shared);
    world.check_authority()?;
    world.check_settings();
    let (crowd, mut label) = label(shared);
    let outcome = world.core.borrow_mut().load_crowd(crowd, bytes, &mut label);
    member.loaded(outcome)?;
    finish_load(shared, crowd, label);
    events::emit_later(&world);
    Ok(())
}

fn finish_load(shared: &SharedCrowd, crowd: CrowdId, label: Label) {
    let properties = properties(shared);
    let mut node = shared.borrow_mut();
    (node.crowd, node.owes_initial_spawn) = (crowd, label.owes_initial_spawn);
    (node.version, node.is_moving, node.has_had_purpose) = (node.version + 1, false, true);
    node.chased.load(label.chased);
    node.world.is_enabling_due.set(true);
    // Attacks that were saved before they were reported refer to the targets by index.
    properties.inspect(|properties| node.surroundings.find_targets(properties));
}

/// Returns what a load matches a crowd by.
fn label(shared: &SharedCrowd) -> (CrowdId, Label) {
    let node = shared.borrow();
    let label = Label {
        name: node
            .placed
            .node()
            .as_ref()
            .and_then(given_name)
            .unwrap_or_default(),
        is_3d: matches!(node.placed, PlacedNode::Spatial(_)),
        kinds: kind_labels(&node),
        weapon: node
            .settings
            .weapon
            .as_ref()
            .map_or("", |_| node.class.name)
            .into(),
        ..Label::default()
    };
    (node.crowd, label)
}

fn saved_label(shared: &SharedCrowd) -> (CrowdId, Label) {
    let ((crowd, mut label), mut node) = (label(shared), shared.borrow_mut());
    label.owes_initial_spawn = node.owes_initial_spawn && node.is_ready;
    if let Some(own) = node.placed.node() {
        label.chased = node.chased.save(&own);
    }
    (crowd, label)
}

fn kind_labels(node: &CrowdNode) -> Vec<KindLabel> {
    let of_resource = |kind: &Gd<Resource>| {
        let path = kind.get_path().to_string();
        KindLabel {
            // A kind that is embedded in a scene keeps its id when the scene is moved.
            path: path.rsplit("::").next().unwrap_or_default().into(),
            name: kind.get_name().to_string(),
        }
    };
    let label = |index| {
        Some(of_resource(
            node.settings.slots.get::<usize>(index)?.as_ref()?,
        ))
    };
    (0..node.settings.kind_count())
        .map(|index| label(index).unwrap_or_default())
        .collect()
}
