//! CrowdWorld, which is a script's handle to a world.

use std::rc::Rc;

use godot::global::Error;
use godot::init::is_main_thread;
use godot::prelude::*;

use super::{ClassAccess, SharedCrowd, SharedWorld, events, membership};
use crate::nav_grid::{NavGrid, SharedGrid};
use crate::support::check::Member;
use crate::support::threads::check_thread;

/// What a handle finds its world by. It holds no state, so any thread may drop it.
#[derive(Clone, Copy)]
enum Anchor {
    Grid(InstanceId),
    Space(InstanceId),
    /// A crowd that was outside the tree. The handle follows it into the world that it joins.
    Crowd(&'static ClassAccess, InstanceId),
}

/// A [NavGrid] and all the crowds and weapons on it, which step and are saved together.
///
/// ```gdscript
/// var horde := CrowdMultiMesh.new()
/// add_child(horde)
/// var world := horde.get_crowd_world()
/// var saved := world.save_state()
/// world.load_state(saved)
/// ```
///
/// See [code]docs/saves.md[/code] in the manual.
///
/// Call [method NavGrid.get_crowd_world], [method CrowdMultiMesh.get_crowd_world] or
/// [method CrowdMultiMesh2D.get_crowd_world] to get one. Crowds that have no grid share one world
/// for each [World2D] or [World3D]. A disabled crowd stays in its world, and a crowd outside the
/// scene tree has a world to itself.
#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
pub struct CrowdWorld {
    anchor: Anchor,
}

#[godot_api]
impl CrowdWorld {
    /// Simulates [param delta] seconds for all the crowds and weapons whose
    /// [member CrowdMultiMesh.update_mode] is manual, apart from disabled ones, and then emits
    /// their signals. A longer time than about a quarter of a second is cut to that. The crowds are
    /// drawn at the end of the frame.
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f32) {
        if let Some((world, member)) = Self::open(&this, "step") {
            world.step_manual(delta, member);
            events::emit_now(&world);
        }
    }

    /// Returns the number of ticks that the world has simulated. In one tick, each crowd takes at
    /// most one step.
    #[func(gd_self)]
    fn get_tick(this: Gd<Self>) -> i64 {
        Self::open(&this, "get_tick").map_or(0, |(world, _)| world.core.borrow().tick() as i64)
    }

    /// Returns a number that is the same for two worlds in the same state, on any platform. It
    /// covers everything that [method save_state] holds, apart from names. Compare it to check that
    /// a replay or another player's game has not drifted.
    #[func(gd_self)]
    fn get_checksum(this: Gd<Self>) -> i64 {
        Self::open(&this, "get_checksum").map_or(0, |(world, _)| world.checksum().into())
    }

    /// Returns the grid and every crowd, including disabled ones, as bytes that are the same on
    /// every platform. The nodes' properties are not saved. Saving does not change the game.
    ///
    /// Godot builds CSG shapes and scene tiles at the end of a frame. If you call this in the frame
    /// in which such a level is read, it logs an error and returns no bytes.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        let bytes = Self::open(&this, "save_state").and_then(|(world, member)| world.save(member));
        bytes.unwrap_or_default().into()
    }

    /// Restores the grid and every crowd from the bytes that [method save_state] returned. With the
    /// same properties and the same input, the game then goes on exactly as the saved one did.
    ///
    /// Crowds are matched by name, and those with generated names by their order. A crowd that is
    /// not in the save becomes empty. Kinds are matched by their resource path or name, if they
    /// have one.
    ///
    /// A load that fails logs one error and changes nothing. The result is
    /// [constant @GlobalScope.ERR_FILE_CORRUPT] for truncated or damaged bytes,
    /// [constant @GlobalScope.ERR_FILE_UNRECOGNIZED] for bytes that are not a saved world or come
    /// from a newer release, and [constant @GlobalScope.ERR_INVALID_DATA] if a crowd or a kind that
    /// has agents in the save is missing.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> Error {
        let opened = Self::open(&this, "load_state").ok_or(Error::ERR_UNAVAILABLE);
        let outcome = opened.and_then(|(world, member)| world.load(bytes.as_slice(), member));
        outcome.err().unwrap_or(Error::OK)
    }
}

impl CrowdWorld {
    pub fn of_crowd(shared: &SharedCrowd) -> Gd<Self> {
        membership::settle();
        let node = shared.borrow();
        let anchor = match (node.world.home, node.world.grid.get()) {
            (None, _) => Anchor::Crowd(node.class, node.placed.id()),
            (Some(_), Some(grid)) => Anchor::Grid(grid),
            (Some(space), None) => Anchor::Space(space),
        };
        Self::handle(&node.world, anchor)
    }

    /// Reuses the handle that scripts still hold, so that they can compare worlds.
    fn handle(world: &SharedWorld, anchor: Anchor) -> Gd<Self> {
        let known = world
            .handle
            .get()
            .and_then(|id| Gd::try_from_instance_id(id).ok());
        let handle = known.unwrap_or_else(|| Gd::from_object(Self { anchor }));
        world.handle.set(Some(handle.instance_id()));
        handle
    }

    /// Returns the world for a call of `method`, or `None` once an error is logged.
    fn open(this: &Gd<Self>, method: &'static str) -> Option<(Rc<SharedWorld>, Member)> {
        let (member, anchor) = (Member("CrowdWorld", method), this.bind().anchor);
        let world = match anchor {
            Anchor::Grid(grid) => {
                check_thread(member, [Some(grid)])?;
                let world = SharedGrid::of(grid).map(|grid| SharedWorld::of_grid(&grid));
                world.ok_or("its NavGrid has been freed")
            }
            Anchor::Space(space) if is_main_thread() => Ok(SharedWorld::of_space(space)),
            Anchor::Space(_) => Err("only the main thread may use it; use call_deferred"),
            Anchor::Crowd(class, crowd) => {
                check_thread(member, [Some(crowd)])?;
                let shared = member.ok((class.shared)(crowd).ok_or("its crowd has been freed"))?;
                check_thread(member, [shared.borrow().grid.chosen.id()])?;
                membership::settle();
                shared.borrow_mut().find_grid();
                Ok(Rc::clone(&shared.borrow().world))
            }
        };
        let world = member.ok(world)?;
        membership::settle();
        Some((world, member))
    }
}

#[godot_api(secondary)]
impl NavGrid {
    /// Returns the world that steps and saves this grid together with all the crowds on it.
    #[func(gd_self)]
    fn get_crowd_world(this: Gd<Self>) -> Option<Gd<CrowdWorld>> {
        let grid = SharedGrid::for_call(&this, "get_crowd_world")?;
        Some(CrowdWorld::handle(
            &SharedWorld::of_grid(&grid),
            Anchor::Grid(grid.id),
        ))
    }
}
