//! The world that crowd nodes share. It steps them, saves them and emits their signals.
//!
//! Each grid owns one world. Crowds with no grid share one for each World2D or World3D. A crowd
//! that is outside the tree, or in the editor, has a world to itself.
//!
//! A weapon node is a member of a world in the same way as a crowd node, and uses the same types.
//!
//! This file declares the state, and the modules add their methods to it. Those that read a node's
//! properties or emit signals need every node to be unbound and nothing here to be borrowed.

pub mod class;
pub mod events;
pub mod grounding;
pub mod kind_list;
pub mod member;
pub mod membership;
pub mod monitors;
pub mod properties;
pub mod saves;
pub mod stepping;
pub mod surroundings;

mod chased;
mod effect_keys;
mod names;
mod synchronizer;

use std::cell::{Cell, RefCell, RefMut};
use std::rc::{Rc, Weak};

use godot::prelude::*;
use shamble_core::crowd::{AgentId, Command, CrowdError, CrowdId, Elevation, World};
use shamble_core::instances::Drawing;

use crate::nav_grid::GridLink;
use crate::support::check::Member;
use crate::support::placed_node::PlacedNode;
use crate::support::threads::InTree;
use chased::ChasedNodes;
use properties::{CrowdProperties, CrowdSettings};
use surroundings::Surroundings;

thread_local! {
    pub static CROWDS_IN_TREE: InTree<RefCell<CrowdNode>> = InTree::default();
}

pub type SharedCrowd = Rc<RefCell<CrowdNode>>;

#[derive(Default)]
pub struct SharedWorld {
    pub core: RefCell<World>,
    pub drawing: RefCell<Drawing>,
    /// The grid, World2D or World3D that the world belongs to, or `None` if one crowd has it to
    /// itself.
    home: Option<InstanceId>,
    grid: Cell<Option<InstanceId>>,
    /// The crowd nodes, in the order in which they first entered the tree.
    members: RefCell<Vec<Weak<RefCell<CrowdNode>>>>,
    /// Nodes that have just left the tree, with their crowds. These stay until the world is next
    /// used, so that moving a node to another parent changes nothing.
    departed: RefCell<Vec<(InstanceId, CrowdId)>>,
    /// The [`edit_count`](crate::support::bounded::edit_count) at which the core last got the
    /// members' settings.
    seen_edits: Cell<Option<u64>>,
    is_reading_settings: Cell<bool>,
    /// Whether a member may be enabled in the core and disabled in the scene, or the other way
    /// round.
    is_enabling_due: Cell<bool>,
    /// The key of each CrowdEffect that has been used in this world.
    effect_keys: RefCell<Vec<(InstanceId, u64)>>,
    /// The CrowdWorld that scripts were last given.
    handle: Cell<Option<InstanceId>>,
    /// The CrowdSynchronizer that shares the world with other players.
    synchronizer: Cell<Option<InstanceId>>,
}

/// Lets the shared code reach a node of either crowd class. Each function binds the node, and
/// returns `None` if it has been freed.
pub struct ClassAccess {
    pub name: &'static str,
    pub shared: fn(InstanceId) -> Option<SharedCrowd>,
    pub properties: fn(InstanceId) -> Option<CrowdProperties>,
    pub settings: fn(InstanceId) -> Option<CrowdSettings>,
}

/// Where a crowd node is.
#[derive(Clone, Default)]
enum Location {
    #[default]
    Outside,
    InTree {
        node: Gd<Node>,
        /// Its World2D or World3D.
        space: Option<InstanceId>,
    },
    /// The node has left the tree, and the nodes above it are still doing so. It stays in its
    /// world, because their `_exit_tree` may save the game.
    Leaving,
}

/// The state of a crowd node, which is a handle to its agents in a world.
pub struct CrowdNode {
    pub class: &'static ClassAccess,
    pub placed: PlacedNode,
    pub grid: GridLink,
    pub world: Rc<SharedWorld>,
    pub crowd: CrowdId,
    location: Location,
    /// Counts up with each crowd that enters the tree for the first time.
    serial: Option<u64>,
    /// The `version` at which it last left a shared world.
    left_at: Option<u64>,
    is_disabled: bool,
    /// What the core was last given.
    pub settings: CrowdSettings,
    pub elevation: Elevation,
    /// Changes whenever a step or a call has changed the agents.
    pub version: u64,
    /// Whether the latest step can be interpolated.
    pub is_moving: bool,
    /// The physics frame in which it last stepped by itself.
    ticked_in: Option<u64>,
    pub step_seconds: f64,
    pub is_ready: bool,
    /// Whether the agents of `initial_count` are to spawn as soon as the node and its grid are
    /// ready.
    owes_initial_spawn: bool,
    pub surroundings: Surroundings,
    pub chased: ChasedNodes,
    /// Whether it has ever had a target or an enemy, or a script has changed its agents.
    pub has_had_purpose: bool,
    /// A hash of the nodes whose paths the peers were last given for this member.
    names_key: u64,
    /// The keys of the faults that have been logged and still last.
    logged_faults: Vec<Option<InstanceId>>,
}

impl SharedWorld {
    fn members(&self) -> Vec<SharedCrowd> {
        self.members
            .borrow()
            .iter()
            .filter_map(Weak::upgrade)
            .collect()
    }

    /// Returns the crowd of a node, if that is a crowd node in this world.
    pub fn crowd_of(&self, node: InstanceId) -> Option<CrowdId> {
        let member = CROWDS_IN_TREE.with(|crowds| crowds.get(node))?;
        let own = member.borrow();
        (std::ptr::eq(&*own.world, self) && own.settings.weapon.is_none()).then_some(own.crowd)
    }

    fn member_with(&self, crowd: CrowdId) -> Option<SharedCrowd> {
        let members = self.members.borrow();
        // Members usually got their ids in the order of the list, so the search starts there.
        let (earlier, later) = members.split_at(crowd.index().min(members.len()));
        let mut members = later.iter().chain(earlier).filter_map(Weak::upgrade);
        members.find(|member| member.borrow().crowd == crowd)
    }
}

impl CrowdNode {
    pub fn new(class: &'static ClassAccess, node: Gd<Node>) -> SharedCrowd {
        Rc::new_cyclic(|own| {
            let world = SharedWorld {
                members: vec![own.clone()].into(),
                ..SharedWorld::default()
            };
            let crowd = world.core.borrow_mut().add_crowd();
            RefCell::new(Self {
                class,
                placed: PlacedNode::of(node).expect("a crowd is a Node2D or a Node3D"),
                grid: GridLink::default(),
                world: Rc::new(world),
                crowd,
                location: Location::Outside,
                serial: None,
                left_at: None,
                is_disabled: false,
                settings: CrowdSettings::default(),
                elevation: Elevation::default(),
                version: 0,
                is_moving: false,
                ticked_in: None,
                step_seconds: 0.0,
                is_ready: false,
                owes_initial_spawn: true,
                surroundings: Surroundings::default(),
                chased: ChasedNodes::default(),
                has_had_purpose: false,
                names_key: 0,
                logged_faults: Vec::new(),
            })
        })
    }

    pub fn member(&self, name: &'static str) -> Member {
        Member(self.class.name, name)
    }

    #[inline]
    pub fn core(&self) -> RefMut<'_, World> {
        self.world.core.borrow_mut()
    }

    #[inline]
    pub fn apply(&mut self, command: Command) -> Result<Vec<AgentId>, CrowdError> {
        self.version += 1;
        self.core().apply(self.crowd, command)
    }

    /// Returns whether the node is on a peer, and is not yet one of the host's members.
    pub fn waits_for_host(&self) -> bool {
        self.world.home.is_none() && self.world.core.borrow().is_following()
    }

    /// Returns the node, unless it has been freed. In the tree that needs no cast.
    pub fn node(&self) -> Option<Gd<Node>> {
        self.in_tree().cloned().or_else(|| self.placed.node())
    }

    /// Returns the node while it is in the tree.
    #[inline]
    pub fn in_tree(&self) -> Option<&Gd<Node>> {
        match &self.location {
            Location::InTree { node, .. } => Some(node),
            _ => None,
        }
    }
}
