//! A NavGrid's cells, where they came from and where they lie. Movers use them without binding the node.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use godot::prelude::*;
use shamble_core::grid::{Grid, Region, Tiling};
use shamble_core::navigation::Level;

use super::groups::LargeGroups;
use super::layout::{Anchors, CellLayout};
use super::occupants::Occupants;
use super::sources::colliders::LevelShapes;
use super::tile_copies::TileCopies;
use super::{CLASS, NavGrid, Origin};
use crate::support::check::Member;
use crate::support::link::Link;
use crate::support::scene::lineage;
use crate::support::space::Frame;
use crate::support::threads::{InTree, check_thread};

thread_local! {
    static IN_TREE: InTree<SharedGrid> = InTree::default();
    static TREE_CHANGES: Cell<u64> = const { Cell::new(0) };
}

/// Colliders that were read before the end of their frame, and are looked at again then.
pub(super) struct EarlyReading {
    /// `None` for the whole grid.
    pub part: Option<Region>,
    pub shapes: Option<LevelShapes>,
    /// As they were just after it. What differs later is a script's edit, and stays.
    pub cells: Grid,
}

#[derive(Default)]
pub struct GridState {
    /// What navigators walk on. Its cells are those of a map only if that is square.
    pub level: Level,
    tile_copies: Option<Box<TileCopies>>,
    pub groups: LargeGroups,
    pub occupants: Occupants,
    pub(super) origin: Origin,
    /// Why the source could not be read.
    pub(super) read_error: Option<String>,
    /// Whether `colliders` or `data` is set.
    pub has_colliders: bool,
    /// `Some` from a change of the colliders until the end of that frame.
    pub(super) early_readings: Option<Vec<EarlyReading>>,
    anchors: Anchors,
    layout: CellLayout,
    /// No map signals a change, so the layout is also looked at again on every tick.
    is_layout_current: bool,
}

impl GridState {
    /// In the map's own coordinates.
    #[inline]
    pub fn cells(&self) -> &Grid {
        self.tile_copies
            .as_ref()
            .map_or(self.level.grid(), |copies| &copies.map)
    }

    /// The level follows when the grid is next opened.
    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut Grid {
        match &mut self.tile_copies {
            Some(copies) => &mut copies.map,
            None => self.level.grid_mut(),
        }
    }

    /// From the map's coordinates to the level's.
    #[inline]
    pub fn tiling(&self) -> Tiling {
        self.tile_copies
            .as_ref()
            .map_or_else(Tiling::default, |copies| copies.tiling)
    }

    /// What crowds walk on.
    #[inline]
    pub fn crowds_grid(&mut self) -> &Grid {
        match &mut self.tile_copies {
            Some(copies) => copies.crowds_grid(),
            None => self.level.grid(),
        }
    }

    #[inline]
    fn update_level(&mut self) {
        if let Some(copies) = &mut self.tile_copies {
            copies.update(self.level.grid_mut());
        }
    }

    fn follow_tiling(&mut self, tiling: Tiling) {
        if tiling != self.tiling() {
            let cells = std::mem::take(self.cells_mut());
            self.tile_copies =
                (!tiling.is_plain()).then(|| Box::new(TileCopies::new(tiling, Grid::default())));
            *self.cells_mut() = cells;
            self.update_level();
        }
    }

    pub(super) fn anchors_mut(&mut self) -> &mut Anchors {
        self.is_layout_current = false;
        &mut self.anchors
    }

    /// Where the cells lie in the world now.
    pub fn frame(&mut self) -> Frame {
        let frame = self
            .is_layout_current
            .then(|| self.layout.frame())
            .flatten();
        frame.unwrap_or_else(|| self.fresh_frame())
    }

    /// Like `frame`, but it also sees a change to a map's own cell size at once.
    pub fn fresh_frame(&mut self) -> Frame {
        self.doubt_layout();
        if !std::mem::replace(&mut self.is_layout_current, true) || self.layout.frame().is_none() {
            self.layout.follow(&self.anchors);
            self.follow_tiling(self.layout.tiling);
        }
        self.layout.frame().unwrap_or_default()
    }

    /// The one behind the latest `frame`.
    pub fn layout(&self) -> &CellLayout {
        &self.layout
    }

    /// With no map, only a setter changes the layout.
    pub(super) fn doubt_layout(&mut self) {
        self.is_layout_current &=
            self.anchors.map.id().is_none() && self.anchors.drawn_on.is_none();
    }

    /// Whether it has no cells only because its colliders are yet to be built.
    pub fn is_pending(&self) -> bool {
        self.early_readings.is_some() && self.cells().region().size().min_element() == 0
    }

    pub(super) fn replace(&mut self, grid: Grid, origin: Origin) {
        self.cells_mut().assign(grid);
        (self.origin, self.read_error) = (origin, None);
        self.anchors_mut().drawn_on = None;
        if self.anchors.map.id().is_some() || self.tile_copies.is_some() {
            self.fresh_frame();
        }
    }

    /// Replaces every cell. With a `map`, they subdivide its cells so many times each way.
    pub fn fill(&mut self, grid: Grid, map: Option<(&Gd<Node>, i32)>) {
        self.replace(grid, Origin::Replaced);
        self.early_readings.iter_mut().for_each(Vec::clear);
        self.anchors_mut().drawn_on = map.map(|(map, cells)| (Link::to(Some(map)), cells));
        if self.tile_copies.is_some() {
            self.fresh_frame();
        }
    }
}

pub struct SharedGrid {
    pub id: InstanceId,
    /// How many grids had entered or left the tree when this one entered.
    entered_at: Cell<u64>,
    state: RefCell<GridState>,
}

impl SharedGrid {
    pub(super) fn new(id: InstanceId, cell_size: f32) -> Rc<Self> {
        let mut state = GridState::default();
        state.anchors.cell_size = cell_size;
        Rc::new(Self {
            id,
            entered_at: Cell::new(0),
            state: RefCell::new(state),
        })
    }

    /// `None` once the node is freed. The caller has checked that its thread may use the node.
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

    /// For a script's call of `method`. `None` once an error is logged.
    #[inline]
    pub(super) fn for_call(node: &Gd<NavGrid>, method: &'static str) -> Option<Rc<Self>> {
        let id = node.instance_id_unchecked();
        check_thread(Member(CLASS, method), [Some(id)])?;
        Self::of(id)
    }

    /// The one in the tree that shares the closest ancestor with `node`.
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

    /// Differs whenever a grid has entered or left the tree.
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

    /// With its cells read from their source, if that had not happened yet. The node must not be
    /// bound.
    #[inline]
    pub fn open(&self) -> RefMut<'_, GridState> {
        if self.state.borrow().origin == Origin::Unread {
            Gd::<NavGrid>::from_instance_id(self.id)
                .bind()
                .read_source();
        }
        let mut state = self.unread();
        state.update_level();
        state
    }

    /// The source stays unread, as it may not be ready yet.
    pub fn unread(&self) -> RefMut<'_, GridState> {
        self.state.borrow_mut()
    }
}

impl NavGrid {
    pub(super) fn shared(&self) -> &Rc<SharedGrid> {
        (self.shared).get_or_init(|| SharedGrid::new(self.base().instance_id(), self.cell_size))
    }

    /// [`SharedGrid::open`] for the node itself.
    pub(super) fn state(&self) -> RefMut<'_, GridState> {
        if self.shared().unread().origin == Origin::Unread {
            self.read_source();
        }
        self.shared().unread()
    }

    /// Whether this thread may use `member`. If not, the error is logged.
    pub(super) fn allows(&self, member: &'static str) -> bool {
        check_thread(Member(CLASS, member), [Some(self.base().instance_id())]).is_some()
    }
}
