//! A crowd node's state, and which world its agents are in.

use std::cell::{RefCell, RefMut};
use std::rc::{Rc, Weak};

use godot::prelude::*;
use rustc_hash::FxHashMap;
use shamble_core::crowd::{CrowdError, CrowdId, Elevation, MAX_DISTANCE, World};
use shamble_core::grid::{Revision, Tiling};

use super::properties::CrowdProperties;
use super::quarries::Quarries;
use super::surroundings::Surroundings;
use crate::looks::kinds::FALL_TIME;
use crate::nav_grid::{GridLink, SharedGrid};
use crate::support::check::Member;
use crate::support::placed_node::{PlacedNode, outermost_transform};
use crate::support::space::Frame;
use crate::support::threads::InTree;

thread_local! {
    pub static CROWDS_IN_TREE: InTree<RefCell<CrowdNode>> = InTree::default();
    /// The world of each grid that has a crowd, and of each World2D or World3D that has a crowd
    /// with no grid.
    static WORLDS: RefCell<FxHashMap<InstanceId, Weak<RefCell<World>>>> = RefCell::default();
}

pub type SharedCrowd = Rc<RefCell<CrowdNode>>;

/// What the shared code needs of a crowd's class.
pub struct ClassFacts {
    pub name: &'static str,
    /// Binds the node, unless it has been freed.
    pub properties_of: fn(InstanceId) -> Option<CrowdProperties>,
}

/// How a crowd stands on its grid.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    OpenGround,
    OnGrid(Revision, Frame),
    /// The level is at scale zero, as when it is about to pop in. The crowd waits.
    Collapsed,
    Refused(CrowdError),
}

impl Standing {
    fn frame(self) -> Option<Frame> {
        match self {
            Self::OnGrid(_, frame) => Some(frame),
            _ => None,
        }
    }
}

pub struct CrowdNode {
    pub class: &'static ClassFacts,
    pub placed: PlacedNode,
    /// The node itself, while it is in the tree.
    pub in_tree: Option<Gd<Node>>,
    /// Counts up with each crowd that enters the tree.
    pub arrival: u64,
    pub grid: GridLink,
    /// In the tree of a game, and not disabled. Otherwise it has a world to itself.
    pub is_present: bool,
    /// The property, which queries read without binding the node.
    pub uses_height: bool,
    /// As of the latest `follow_grid`.
    pub elevation: Elevation,
    pub world: Rc<RefCell<World>>,
    pub crowd: CrowdId,
    /// Its World2D or World3D, while it is in the tree.
    pub space: Option<InstanceId>,
    /// The key of `world` in [`WORLDS`].
    home: Option<InstanceId>,
    /// Differs whenever a step or a call has changed the agents.
    pub version: u64,
    /// Whether the latest step moved anyone, and so can be interpolated.
    pub is_moving: bool,
    /// The physics frame in which it last stepped by itself.
    pub ticked_in: Option<u64>,
    pub step_seconds: f64,
    /// The value of the property that the random numbers started from.
    pub seed: i64,
    pub owes_initial_spawn: bool,
    /// A loaded crowd spawns no initial agents.
    pub has_loaded: bool,
    pub surroundings: Surroundings,
    pub quarries: Quarries,
    /// For each kind, how long its look takes to die.
    pub fall_times: Vec<f32>,
    /// For each kind, how tall its model is, in radii.
    pub model_heights: Vec<Option<f32>>,
    /// The [`edit_count`](crate::support::bounded::edit_count) as of which queries know the kinds.
    pub seen_edits: Option<u64>,
    /// Whether it has ever had a target or an enemy, or a script has changed its agents.
    pub has_had_purpose: bool,
    /// The keys of the faults that have been logged and still last.
    pub logged_faults: Vec<Option<InstanceId>>,
}

impl CrowdNode {
    pub fn new(class: &'static ClassFacts, node: Gd<Node>) -> Self {
        let mut world = World::default();
        let placed = PlacedNode::of(node).expect("a crowd is a Node2D or a Node3D");
        Self {
            class,
            uses_height: matches!(placed, PlacedNode::Spatial(_)),
            placed,
            in_tree: None,
            arrival: 0,
            grid: GridLink::default(),
            is_present: false,
            elevation: Elevation::default(),
            crowd: world.add_crowd(),
            world: Rc::new(RefCell::new(world)),
            space: None,
            home: None,
            version: 0,
            is_moving: false,
            ticked_in: None,
            step_seconds: 0.0,
            seed: 0,
            owes_initial_spawn: false,
            has_loaded: false,
            surroundings: Surroundings::default(),
            quarries: Quarries::default(),
            fall_times: Vec::new(),
            model_heights: Vec::new(),
            seen_edits: None,
            has_had_purpose: false,
            logged_faults: Vec::new(),
        }
    }

    pub fn member(&self, name: &'static str) -> Member {
        Member(self.class.name, name)
    }

    pub fn world(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    /// Hands the properties to the world.
    pub fn apply(&mut self, properties: &CrowdProperties) {
        let mut world = self.world.borrow_mut();
        let mut kinds = properties.all_kinds();
        (kinds.iter_mut().zip(&self.fall_times))
            .for_each(|(kind, time)| kind.corpse_time += time - FALL_TIME);
        for (kind, radii) in kinds.iter_mut().zip(&self.model_heights) {
            let of_model = radii.map(|radii| (radii * kind.breed.radius).clamp(0.0, MAX_DISTANCE));
            kind.height = kind.height.or(of_model);
        }
        self.has_had_purpose =
            self.has_had_purpose || properties.has_purpose() || world.has_enemies();
        let kinds = world.set_kinds(self.crowd, &kinds);
        self.member("kinds").ok(kinds);
        world.set_rules(self.crowd, properties.rules);
        world.set_thread_count(self.crowd, properties.thread_count);
        if std::mem::replace(&mut self.seed, properties.seed) != properties.seed {
            world.set_seed(self.crowd, properties.seed.cast_unsigned());
        }
    }

    /// Brings the agents into the world of their grid, and that world up to date with the grid.
    #[inline]
    pub fn follow_grid(&mut self) -> Standing {
        let grid = self.join_world();
        let standing = stand_on(&mut self.world(), grid.as_deref());
        if let PlacedNode::Spatial(node) = &self.placed {
            self.elevation = elevation_of(node, grid.as_deref().zip(standing.frame()));
            self.world().set_elevation(self.crowd, self.elevation);
        }
        standing
    }

    pub fn tiling(&self) -> Tiling {
        self.home
            .and_then(SharedGrid::of)
            .map(|grid| grid.unread().tiling())
            .unwrap_or_default()
    }

    /// Whether its grid is yet to get its cells from colliders.
    pub fn awaits_grid(&mut self) -> bool {
        self.join_world()
            .is_some_and(|grid| grid.open().is_pending())
    }

    /// The first half of `follow_grid`. Returns the grid.
    #[inline]
    pub fn join_world(&mut self) -> Option<Rc<SharedGrid>> {
        let grid = self.grid.resolve(self.in_tree.as_ref());
        let home = (grid.as_ref().map(|grid| grid.id).or(self.space)).filter(|_| self.is_present);
        if home != self.home {
            self.leave_world();
            home.inspect(|&home| self.enter_world(home, grid.as_deref()));
        }
        grid
    }

    /// Gives the crowd a world to itself.
    pub fn leave_world(&mut self) {
        let Some(home) = self.home.take() else { return };
        if Rc::strong_count(&self.world) == 1 {
            WORLDS.with_borrow_mut(|worlds| worlds.remove(&home));
        } else {
            self.move_to(Rc::default());
        }
    }

    fn enter_world(&mut self, home: InstanceId, grid: Option<&SharedGrid>) {
        self.home = Some(home);
        match WORLDS.with_borrow(|worlds| worlds.get(&home)?.upgrade()) {
            Some(world) => {
                stand_on(&mut world.borrow_mut(), grid);
                self.move_to(world);
            }
            None => {
                _ = WORLDS.with_borrow_mut(|worlds| worlds.insert(home, Rc::downgrade(&self.world)))
            }
        }
    }

    fn move_to(&mut self, world: Rc<RefCell<World>>) {
        let arrival = self.world().transfer(self.crowd, &mut world.borrow_mut());
        (self.world, self.crowd) = (world, arrival);
    }
}

#[inline]
fn stand_on(world: &mut World, grid: Option<&SharedGrid>) -> Standing {
    let Some(grid) = grid else {
        world.clear_grid();
        return Standing::OpenGround;
    };
    let mut state = grid.open();
    let frame = state.frame();
    if state.layout().is_collapsed(&frame) {
        return Standing::Collapsed;
    }
    let layout = state.layout().serial.unwrap_or_default();
    let to_plane = match state.tiling() {
        tiling if tiling.is_plain() => frame.to_plane,
        tiling => frame.to_plane * tiling.crowd_cells_on_lattice(),
    };
    match world.set_grid(state.crowds_grid(), to_plane, layout) {
        Ok(()) => Standing::OnGrid(state.cells().revision(), frame),
        Err(cause) => Standing::Refused(cause),
    }
}

/// On level ground a crowd stands at its node's Y. A GridMap's floor may be anywhere in its storey,
/// so there that holds within the storey, and above it for a node that was lifted on purpose.
#[inline]
fn elevation_of(node: &Gd<Node3D>, grid: Option<(&SharedGrid, Frame)>) -> Elevation {
    let own = outermost_transform(node).unwrap_or_default().origin.y;
    let Some((grid, frame)) = grid else {
        return Elevation {
            base: own,
            scale: 1.0,
        };
    };
    let state = grid.unread();
    let is_off_storey = |storey: f32| {
        own < frame.height || (own > frame.global_height(storey) && node.get_position().y == 0.0)
    };
    let is_on_grid =
        state.cells().has_heights() || state.layout().storey.is_some_and(is_off_storey);
    Elevation {
        base: if is_on_grid { frame.height } else { own },
        scale: frame.up,
    }
}

/// The node's properties. It must not be bound, nor `shared` borrowed.
pub fn properties(shared: &SharedCrowd) -> Option<CrowdProperties> {
    let (class, id) = {
        let node = shared.borrow();
        (node.class, node.placed.id())
    };
    (class.properties_of)(id)
}
