//! The state of a NavGrid, which navigators and crowds use without binding the node.

use godot::global::Error;
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::rc::Rc;

use godot::prelude::*;
use shamble_core::grid::{Grid, Projection, Region, Tiling};
use shamble_core::navigation::Level;

use super::groups::LargeGroups;
use super::layout::{Anchors, CellLayout};
use super::link_nodes::LinkNodes;
use super::occupants::Occupants;
use super::sources::colliders::LevelShapes;

use super::{CLASS, NavGrid, Origin};
use crate::support::cells::MapCells;
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene::lineage;
use crate::support::space::Frame;
use crate::support::threads::{InTree, check_thread};

thread_local! {
    static IN_TREE: InTree<SharedGrid> = InTree::default();
    static TREE_CHANGES: Cell<u64> = const { Cell::new(0) };
}

/// Colliders that were read before the end of the frame, and are checked again at its end.
pub(super) struct EarlyReading {
    /// The part that was read, or `None` for the whole grid.
    pub part: Option<Region>,
    pub shapes: Option<LevelShapes>,
    /// The cells just after the read. Any later difference is a script's edit and is kept.
    pub cells: Grid,
}

/// The cells of a hexagonal or staggered map. Navigators walk on a renumbered copy of them.
struct OffsetMap {
    tiling: Tiling,
    /// The cells in the map's own coordinates, which scripts read and edit.
    map: Grid,
    projection: Projection,
}

#[derive(Default)]
pub struct GridState {
    /// The level that navigators walk on. It uses the map's own coordinates only if the tiling is
    /// plain.
    pub level: Level,
    offset_map: Option<Box<OffsetMap>>,
    pub groups: LargeGroups,
    pub occupants: Occupants,
    pub(super) origin: Origin,
    /// The reason why the source could not be read.
    pub(super) read_error: Option<String>,
    /// Whether `colliders` or `data` is set.
    pub has_colliders: bool,
    /// Whether the cells are those of the host of a network game. Scripts cannot edit them then.
    pub follows_host: bool,
    /// This is `Some` from a change of the colliders until the end of that frame.
    pub(super) early_readings: Option<Vec<EarlyReading>>,
    pub(super) link_nodes: LinkNodes,
    anchors: Anchors,
    layout: CellLayout,
    /// Maps do not signal their changes, so this is also cleared on every tick.
    is_layout_current: bool,
}

impl GridState {
    /// Returns the cells in the map's own coordinates.
    #[inline]
    pub fn cells(&self) -> &Grid {
        self.offset_map
            .as_ref()
            .map_or(self.level.grid(), |offset| &offset.map)
    }

    /// Edits reach `level` on the next call of [`SharedGrid::open`].
    #[inline]
    pub fn cells_mut(&mut self) -> &mut Grid {
        match &mut self.offset_map {
            Some(offset) => &mut offset.map,
            None => self.level.grid_mut(),
        }
    }

    /// Returns the conversion from the map's coordinates to the level's.
    #[inline]
    pub fn tiling(&self) -> Tiling {
        self.offset_map
            .as_ref()
            .map_or_else(Tiling::default, |offset| offset.tiling)
    }

    #[inline]
    pub fn map_cells(&self) -> MapCells {
        MapCells {
            tiling: self.tiling(),
            sheets: self.cells().sheets().clone(),
        }
    }

    #[inline]
    fn update_level(&mut self) {
        if let Some(offset) = &mut self.offset_map {
            offset
                .projection
                .update(&offset.map, offset.tiling, self.level.grid_mut());
        }
    }

    #[cold]
    fn place_link_nodes(&mut self) {
        let (frame, mut nodes) = (self.frame(), std::mem::take(&mut self.link_nodes));
        nodes.write_to(self.cells_mut(), frame);
        self.link_nodes = nodes;
    }

    fn follow_tiling(&mut self, tiling: Tiling) {
        if tiling != self.tiling() {
            let cells = std::mem::take(self.cells_mut());
            self.offset_map = (!tiling.is_plain()).then(|| {
                Box::new(OffsetMap {
                    tiling,
                    map: Grid::default(),
                    projection: Projection::default(),
                })
            });
            *self.cells_mut() = cells;
            self.update_level();
        }
    }

    pub(super) fn anchors_mut(&mut self) -> &mut Anchors {
        self.is_layout_current = false;
        &mut self.anchors
    }

    /// Returns the current placement of the cells in the world.
    pub fn frame(&mut self) -> Frame {
        let frame = self
            .is_layout_current
            .then(|| self.layout.frame())
            .flatten();
        frame.unwrap_or_else(|| self.fresh_frame())
    }

    /// Works like `frame`, but also notices at once if a map's own cell size has changed.
    pub fn fresh_frame(&mut self) -> Frame {
        self.invalidate_map_layout();
        if !std::mem::replace(&mut self.is_layout_current, true) || self.layout.frame().is_none() {
            self.layout.follow(&self.anchors);
            self.follow_tiling(self.layout.tiling);
        }
        self.layout.frame().unwrap_or_default()
    }

    /// Returns the layout that the latest `frame` came from.
    pub fn layout(&self) -> &CellLayout {
        &self.layout
    }

    /// Marks the layout as stale if it comes from a map. Without a map, only a setter can change
    /// it.
    pub(super) fn invalidate_map_layout(&mut self) {
        self.is_layout_current &=
            self.anchors.map.id().is_none() && self.anchors.drawn_on.is_none();
    }

    /// Returns whether the grid is empty only because its colliders have not been built yet.
    pub fn is_pending(&self) -> bool {
        self.early_readings.is_some() && self.cells().region().is_empty()
    }

    pub(super) fn replace(&mut self, grid: Grid, origin: Origin) {
        self.cells_mut().assign(grid);
        self.link_nodes.note_new_cells();
        (self.origin, self.read_error) = (origin, None);
        self.anchors_mut().drawn_on = None;
        if self.anchors.map.id().is_some() || self.offset_map.is_some() {
            self.fresh_frame();
        }
    }

    /// Replaces every cell. With a `map`, the cells lie on that map, and the number says how many
    /// of them span one of its cells.
    pub fn fill(&mut self, grid: Grid, map: Option<(&Gd<Node>, i32)>) {
        self.replace(grid, Origin::Replaced);
        self.early_readings.iter_mut().for_each(Vec::clear);
        self.anchors_mut().drawn_on = map.map(|(map, cells)| (Link::to(Some(map)), cells));
        if self.offset_map.is_some() {
            self.fresh_frame();
        }
    }
}

pub struct SharedGrid {
    pub id: InstanceId,
    /// The value of `tree_changes` when this grid entered the tree.
    entered_at: Cell<u64>,
    state: RefCell<GridState>,
    /// The world of the crowds on this grid. Its type belongs to a module that depends on this one.
    pub crowd_world: OnceCell<Rc<dyn Any>>,
}

impl SharedGrid {
    pub(super) fn new(id: InstanceId, cell_size: f32) -> Rc<Self> {
        let mut state = GridState::default();
        state.anchors.cell_size = cell_size;
        Rc::new(Self {
            id,
            entered_at: Cell::new(0),
            state: RefCell::new(state),
            crowd_world: OnceCell::new(),
        })
    }

    /// Returns `None` if the node has been freed. The caller must have checked that its thread may
    /// use the node.
    #[inline]
    pub fn of(id: InstanceId) -> Option<Rc<Self>> {
        let outside_tree = || {
            Some(Rc::clone(
                Gd::<NavGrid>::try_from_instance_id(id)
                    .ok()?
                    .bind()
                    .shared(),
            ))
        };
        IN_TREE.with(|grids| grids.get(id)).or_else(outside_tree)
    }

    /// Looks the grid up for a script's call of `method`. On the wrong thread it logs an error and
    /// returns `None`.
    #[inline]
    pub fn for_call(node: &Gd<NavGrid>, method: &'static str) -> Option<Rc<Self>> {
        let id = node.instance_id_unchecked();
        check_thread(Member(CLASS, method), [Some(id)])?;
        Self::of(id)
    }

    /// Returns the grid in the tree that shares the closest ancestor with `node`.
    pub fn nearest(node: &Gd<Node>) -> Option<Gd<NavGrid>> {
        let mut grids = IN_TREE.with(InTree::all);
        grids.sort_by_key(|grid| grid.entered_at.get());
        let grids: Vec<Gd<NavGrid>> = grids
            .iter()
            .filter_map(|grid| Gd::try_from_instance_id(grid.id).ok())
            .collect();
        lineage(node).find_map(|ancestor| {
            let is_under = |grid: &&Gd<NavGrid>| {
                grid.instance_id() == ancestor.instance_id() || ancestor.is_ancestor_of(*grid)
            };
            grids.iter().find(is_under).cloned()
        })
    }

    /// Returns a counter that changes whenever a grid enters or leaves the tree.
    pub fn tree_changes() -> u64 {
        TREE_CHANGES.get()
    }

    pub(super) fn set_in_tree(self: &Rc<Self>, is_in_tree: bool) {
        self.entered_at
            .set(TREE_CHANGES.replace(TREE_CHANGES.get() + 1));
        IN_TREE.with(|grids| match is_in_tree {
            true => grids.enter(self.id, self),
            false => grids.exit(self.id),
        });
    }

    /// Borrows the state, after reading the source if that is still to be done. The node must not
    /// be bound.
    #[inline]
    pub fn open(&self) -> RefMut<'_, GridState> {
        if self.state.borrow().origin == Origin::Unread {
            Gd::<NavGrid>::from_instance_id(self.id)
                .bind()
                .read_source();
        }
        let mut state = self.unread();
        if state.link_nodes.is_stale && !state.follows_host {
            state.place_link_nodes();
        }
        state.update_level();
        state
    }

    /// Borrows the state without reading the source, which may not be ready yet.
    pub fn unread(&self) -> RefMut<'_, GridState> {
        self.state.borrow_mut()
    }
}

impl NavGrid {
    pub(super) fn shared(&self) -> &Rc<SharedGrid> {
        (self.shared).get_or_init(|| SharedGrid::new(self.base().instance_id(), self.cell_size))
    }

    /// Borrows the state after reading the source, like [`SharedGrid::open`], for a node that is
    /// already bound.
    pub(super) fn state(&self) -> RefMut<'_, GridState> {
        if self.shared().unread().origin == Origin::Unread {
            self.read_source();
        }
        self.shared().unread()
    }

    /// Works like `allows` for a member that changes the cells.
    pub(super) fn allows_edit(&self, member: &'static str) -> Result<(), Error> {
        self.allows(member)
            .then_some(())
            .ok_or(Error::ERR_UNAVAILABLE)?;
        (!self.shared().unread().follows_host)
            .then_some(())
            .ok_or(Error::ERR_UNAUTHORIZED)
    }

    /// Returns whether this thread may use `member`, and logs an error if it may not.
    pub(super) fn allows(&self, member: &'static str) -> bool {
        check_thread(Member(CLASS, member), [Some(self.base().instance_id())]).is_some()
    }
}
