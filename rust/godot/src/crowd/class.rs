//! Declares the properties, signals and methods that the two crowd classes share. The logic is in
//! [`super::calls`] and [`super::notifications`], and [`super::orders`] declares the orders.

macro_rules! crowd_class {
    (
        own_kind: [$($own:ident, $set_own:ident: $Own:ident;)*]
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $Virtuals:ident, $Notification:ident, $Renderer:ident, $Kind:ident;
        point: $Point:ident, points: $Points:ident, area: $Area:ident, transform: $Transform:ident;
        unit: $unit:tt, speed_unit: $speed_unit:tt, radius: $radius:tt, speed: $speed:tt, full_rate_distance: $full_rate_distance:tt;
        $(#[doc = $flag_doc:tt] flag: $rotate_sprites:ident;)?
        $(height: $use_height:ident, $agents_landed:ident;)?
    ) => {
        $(#[doc = $doc])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $Base)]
        pub struct $Class {
            /// The kinds of agent in this crowd. [method spawn] and the other spawn methods take an
            /// index into this array. While it is empty, the node's own properties, such as
            /// [member radius] and [member speed], describe its only kind.
            #[export]
            #[var(set)]
            kinds: KindList<$Kind>,
            /// The [Node2D] or [Node3D] that the agents chase and attack. Agents that have no
            /// target, enemy or order stand still.
            #[export]
            target: Link<Node>,
            /// While there is no [member target], each agent chases the member of this group that
            /// is nearest by path. Members that are disabled, or are in another [World2D] or
            /// [World3D], are ignored.
            #[export]
            target_group: StringName,
            /// The radius of a target's body. Agents stay outside it. The default is 0.5 m in 3D
            /// and 8 px in 2D.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("target_radius", $radius, 0.0..=MAX_RADIUS))]
            target_radius: Bounded<f32>,
            /// The number of agents that spawn around this node when it is ready. They are all of
            /// the first kind, and the editor shows them standing still. The default is 200.
            #[export(range = (0.0, 100_000.0, 1.0, or_greater))]
            #[init(val = bounded!("initial_count", 200, 0..=MAX_AGENTS as i64))]
            initial_count: Bounded<i64>,
            /// The size of the rectangle around this node in which the agents of
            /// [member initial_count] spawn. While either side is 0, as it is by default, the area
            /// is chosen to fit them. In the editor, you can drag its corners.
            #[export]
            #[var(set, hint = NONE, hint_string = "suffix:(0 = auto)")]
            initial_area_size: Vector2,
            /// Lets the agents walk in the editor, or puts them back. You can move the target
            /// meanwhile. No signals are emitted, and the scene does not change.
            #[var(
                no_set, get = _get_run_in_editor, usage_flags = [EDITOR],
                hint = TOOL_BUTTON, hint_string = "Run or Stop,Play"
            )]
            run_in_editor: PhantomVar<Callable>,
            /// The grid that provides the walls and costs. If this is empty, the nearest [NavGrid]
            /// in the scene is used. If there is none, the ground is open and has no edge.
            ///
            /// All the crowds on one grid share a [CrowdWorld], so their agents keep apart. Crowds
            /// with no grid share one for each [World2D] or [World3D].
            #[export]
            #[var(set)]
            grid: Link<NavGrid>,
            /// The team that the agents belong to. Crowds of different teams in one [CrowdWorld]
            /// chase and attack each other's agents, as well as their own targets. The default
            /// is 0.
            #[export]
            #[init(val = bounded!("team", 0, i64::MIN..=i64::MAX))]
            team: Bounded<i64>,
            /// If this is on, agents that have no path to their goal go as near to it as they can.
            /// Otherwise they stand still. It is on by default.
            #[export]
            #[init(val = bounded!("allow_partial_path", true, false..=true))]
            allow_partial_path: Bounded<bool>,
            /// If this is on, an agent's speed is divided by the cost of the cell that it stands
            /// on. It is off by default, so costs only affect the choice of path.
            #[export]
            #[init(val = bounded!("cost_slows", false, false..=true))]
            cost_slows: Bounded<bool>,
            $(
                /// If this is on, rays, area damage, attacks and sight take heights into account.
                /// An agent is then an upright capsule of [member CrowdKind.height], a ray passes
                /// over low walls and stops at hills, and a radius describes a sphere. If it is
                /// off, they ignore every Y. It is on by default.
                #[export]
                #[init(val = bounded!("use_height", true, false..=true))]
                $use_height: Bounded<bool>,
            )?

            /// The radius of the agents that spawn from now on. The default is 0.5 m in 3D and 8 px
            /// in 2D.
            #[export_group(name = "Agents")]
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            #[var(set)]
            radius: Bounded<f32>,
            /// The walking speed of the agents that spawn from now on. The default is 3 m/s in 3D
            /// and 48 px/s in 2D.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $speed_unit))]
            #[init(val = bounded!("speed", $speed, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            speed: Bounded<f32>,
            /// The health of the agents that spawn from now on. The default is 1.
            #[export(range = (0.01, 1000.0, 0.01, or_greater))]
            #[init(val = bounded!("health", 1.0, 0.001..=1e9))]
            #[var(set)]
            health: Bounded<f32>,
            /// Multiplies the colour of the agents that spawn from now on, as
            /// [member CanvasItem.modulate] does. The default is white.
            #[export]
            #[init(val = ColorProperty::white(Self::CLASS, "tint"))]
            #[var(set)]
            tint: ColorProperty,
            /// Each new agent is up to this fraction larger or smaller than [member radius]. The
            /// default is 0.
            #[export_subgroup(name = "Variation")]
            #[export(range = (0.0, 0.9, 0.01))]
            #[init(val = bounded!("radius_variation", 0.0, 0.0..=0.9))]
            #[var(set)]
            radius_variation: Bounded<f32>,
            /// Each new agent is up to this fraction faster or slower than [member speed]. The
            /// default is 0.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("speed_variation", 0.0, 0.0..=1.0))]
            #[var(set)]
            speed_variation: Bounded<f32>,
            /// Each new agent is up to this fraction darker than [member tint], and has a slightly
            /// different hue. The default is 0.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("tint_variation", 0.0, 0.0..=1.0))]
            #[var(set)]
            tint_variation: Bounded<f32>,
            /// The seed of the random numbers for variation and spawn points. Changing it restarts
            /// those numbers. The default is 0.
            #[export]
            #[var(set)]
            seed: i64,

            /// An agent can attack when the gap between its body and the body of its target or
            /// enemy is at most this wide. The default is 0.5 m in 3D and 8 px in 2D.
            #[export_group(name = "Attack", prefix = "attack_")]
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("attack_range", $radius, 0.0..=MAX_RADIUS))]
            #[var(set)]
            attack_range: Bounded<f32>,
            /// The seconds between two attacks of one agent. Agents attack at different moments,
            /// and not all at once. The default is 1.
            #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = bounded!("attack_interval", 1.0, 0.01..=3600.0))]
            #[var(set)]
            attack_interval: Bounded<f32>,

            /// The nodes in this group, such as vehicles, are round bodies that push agents aside.
            /// Disabled nodes are ignored.
            #[export_group(name = "Obstacles", prefix = "obstacle_")]
            #[export]
            obstacle_group: StringName,
            /// The radius of an obstacle that has no [code]radius[/code] property of its own. The
            /// default is 0.5 m in 3D and 8 px in 2D.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("obstacle_radius", $radius, 0.0..=MAX_RADIUS))]
            obstacle_radius: Bounded<f32>,

            /// In a world with more than 12,000 agents, those that are farther than this from every
            /// target, enemy and observer are simulated in every fourth step only. They are still
            /// drawn smoothly, but overlap a little more. [constant @GDScript.INF] keeps all agents
            /// of this crowd at the full rate. The default is 32 m in 3D and 512 px in 2D.
            #[export_group(name = "Rates")]
            #[export(range = (0.0, 1024.0, 0.1, or_greater, suffix = $unit))]
            #[init(val = bounded!("full_rate_distance", $full_rate_distance, 0.0..=f32::INFINITY))]
            full_rate_distance: Bounded<f32>,
            /// Agents near the nodes in this group run at the full rate, as they do near a target.
            /// Cameras do not count unless they are in the group, so that results repeat.
            #[export]
            observer_group: StringName,

            /// The mesh for agents whose kind has no model or sprite frames. In 3D it must stand on
            /// its origin and face +Z.
            ///
            /// A shader gets the tint and the opacity in [code]COLOR[/code]. The four parts of
            /// [code]INSTANCE_CUSTOM[/code] are the walk cycle, the fraction of full speed, the
            /// action and the flash of a hit. The action runs from 0 to 1 in an attack, and from 0
            /// to -1 in a death. The fraction of full speed goes on up to 2 while an agent climbs,
            /// and down to -1 while it falls.
            #[export_group(name = "Drawing")]
            #[export]
            #[var(set)]
            mesh: Option<Gd<Mesh>>,
            /// An agent with this radius shows your mesh or texture at its original size. Other
            /// agents scale it with their radius. The default is 0.5 m in 3D and 8 px in 2D.
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("mesh_radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            mesh_radius: Bounded<f32>,
            /// If this is on, an agent is drawn only when the camera of some viewport can see it or
            /// its shadow. Turn it off if a [ReflectionProbe] must show all the agents. It is on by
            /// default.
            #[export]
            #[init(val = true)]
            culling_enabled: bool,
            $(
                #[doc = $flag_doc]
                /// It is off by default, so a sprite stays upright and is mirrored when it walks
                /// left. In both cases, draw the sprite facing right.
                #[export]
                $rotate_sprites: bool,
            )?

            /// Decides when the crowd steps. The default is [constant UPDATE_PHYSICS], and the
            /// other choice is [constant UPDATE_MANUAL].
            #[export_group(name = "Simulation")]
            #[export(enum = (Physics, Manual))]
            #[init(val = bounded!("update_mode", 0, 0..=1))]
            update_mode: Bounded<i64>,
            /// The number of threads that work on a step, including the calling thread. At the
            /// default of 0, it is chosen from the number of agents and processor cores. A
            /// [CrowdWorld] uses the highest number that any of its crowds asks for. The result of
            /// a step does not depend on this number.
            #[export(range = (0.0, 64.0, 1.0, suffix = "(0 = auto)"))]
            #[init(val = bounded!("thread_count", 0, 0..=MAX_THREADS as i64))]
            thread_count: Bounded<i64>,

            /// In a running game, this draws the routes of some agents. It also marks the agents
            /// that stand still, with a label that gives the reason. It is off by default.
            #[export_group(name = "Debug", prefix = "debug_")]
            #[export]
            debug_enabled: bool,

            internals: Internals<$Renderer>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $Virtuals for $Class {
            fn on_notification(&mut self, what: $Notification) {
                self.notified(i32::from(what).into());
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                let own_kind = [$(stringify!($own)),*];
                hide_unused(property, if self.kinds.is_empty() { &[] } else { &own_kind });
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.warnings()
            }
        }

        #[godot_api]
        impl $Class {
            /// The crowd steps on every physics tick, together with the other crowds of its
            /// [CrowdWorld] that have this mode. It is drawn smoothly between ticks.
            #[constant]
            const UPDATE_PHYSICS: i32 = scene::UPDATE_PHYSICS;
            /// The crowd steps only when a script calls [method step] or [method CrowdWorld.step].
            #[constant]
            const UPDATE_MANUAL: i32 = scene::UPDATE_MANUAL;
            /// The agent has no goal, has no path to it, has not noticed anything, or has arrived.
            #[constant]
            const STATE_IDLE: i32 = AgentState::Idle as i32;
            /// The agent is walking to its goal, or is waiting behind other agents on the way
            /// there.
            #[constant]
            const STATE_CHASING: i32 = AgentState::Chasing as i32;
            /// A target, an enemy or a breakable wall is within the agent's attack range.
            #[constant]
            const STATE_ATTACKING: i32 = AgentState::Attacking as i32;
            /// The agent has died or has been despawned, or no agent has that id.
            #[constant]
            const STATE_DEAD: i32 = AgentState::Dead as i32;
            /// The agent is on a wall or a ladder, or on other agents in a pile. This occurs only
            /// in 3D.
            #[constant]
            const STATE_CLIMBING: i32 = AgentState::Climbing as i32;
            /// The agent has been thrown, or has jumped or fallen from a ledge. This occurs only in
            /// 3D.
            #[constant]
            const STATE_FALLING: i32 = AgentState::Falling as i32;

            /// Emitted after a step, with the agents that have died since the previous step and the
            /// positions where they died. [method get_agent_kind] and the other getters still work
            /// for these agents until the handlers have run.
            #[signal]
            fn agents_died(ids: PackedInt64Array, positions: $Points);

            /// Emitted after a step, once for each [param source] that has damaged agents since the
            /// previous step. [param amounts] holds the damage of each hit, after armour and
            /// effects.
            ///
            /// The source is a crowd with the ids of its attackers in [param source_ids], or a
            /// projectile node with the ids of its projectiles. It can also be an area, or
            /// [code]null[/code] for a script. The ids are then -1, as they are for damage over
            /// time.
            ///
            /// The signal comes before [signal agents_died]. The last hit on a dead agent killed
            /// it.
            #[signal]
            fn agents_damaged(ids: PackedInt64Array, amounts: PackedFloat32Array, source: Option<Gd<Node>>, source_ids: PackedInt64Array);

            /// Emitted after a step, once for each [param target] that was attacked in it.
            /// [param ids] holds the attacker of each attack. When agents attack the agents of
            /// another team, [param target] is the crowd node of those enemies.
            #[signal]
            fn agents_attacked(target: Gd<Node>, ids: PackedInt64Array);

            /// Emitted after a step, with the agents that have reached the end of a move, a route
            /// or an attack-move, or their slot in a formation. Each agent is reported once for
            /// each order.
            #[signal]
            fn agents_arrived(ids: PackedInt64Array);

            $(
                /// Emitted after a step, with the agents that have come down from a throw, a jump
                /// or a fall. [param speeds] holds the downward speed of each in metres per second.
                /// Landing does no damage unless you deal it here.
                #[signal]
                fn $agents_landed(ids: PackedInt64Array, speeds: PackedFloat32Array);
            )?

            /// Emitted after a step, with the breakable cells that were attacked in it and the
            /// number of attacks on each. See [method NavGrid.set_breakable].
            #[signal]
            fn cells_attacked(cells: Array<Vector2i>, hits: PackedInt32Array);

            /// Emitted just after [signal cells_attacked], with the damage that the same attacks
            /// would do to an agent, and with the storey of each cell. Use it to take health from a
            /// building.
            #[signal]
            fn cells_damaged(cells: Array<Vector2i>, amounts: PackedFloat32Array, storeys: PackedInt32Array);

            #[func]
            fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
                self.grid = self.choose_grid(grid.as_ref()).unwrap_or(self.grid.clone());
            }

            #[func]
            fn set_initial_area_size(&mut self, size: Vector2) {
                let is_in_range = |side| Member(Self::CLASS, "initial_area_size").in_range(side, 0.0..=MAX_DISTANCE).is_some();
                if size.to_array().into_iter().all(is_in_range) {
                    self.initial_area_size = size;
                }
            }

            #[func]
            fn _get_run_in_editor(&self) -> Callable {
                Callable::from_object_method(&self.to_gd(), "_run_or_stop")
            }

            #[func]
            fn _run_or_stop(&mut self) {
                self.internals.preview.toggle();
            }

            #[func]
            fn set_seed(&mut self, seed: i64) {
                self.seed = self.choose_seed(seed).unwrap_or(self.seed);
            }

            #[func]
            fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
                self.mesh = mesh;
                note_edit();
            }

            #[func]
            fn set_kinds(&mut self, kinds: AnyArray) {
                self.kinds.set(&kinds);
                self.base_mut().notify_property_list_changed();
            }

            $(
                #[func]
                fn $set_own(&mut self, $own: $Own) {
                    Var::var_set(&mut self.$own, $own);
                    warn_if_unused(Member(Self::CLASS, stringify!($own)), &self.base(), self.kinds.is_empty());
                }
            )*

            /// Returns the [CrowdWorld] that this crowd is in. It steps, saves and loads the grid
            /// and all the crowds on it together.
            #[func(gd_self)]
            fn get_crowd_world(this: Gd<Self>) -> Option<Gd<CrowdWorld>> {
                call(&this, "get_crowd_world").world()
            }

            /// Simulates [param delta] seconds for this crowd alone, updates what is drawn, and
            /// emits the signals before it returns. A longer time than about a quarter of a second
            /// is cut to that. Use it with [constant UPDATE_MANUAL]. To step several crowds
            /// together, use [method CrowdWorld.step].
            #[func(gd_self)]
            fn step(this: Gd<Self>, delta: f32) {
                call(&this, "step").step(this, delta);
            }

            /// Returns the real time that the latest step took, in seconds. It includes all the
            /// crowds that stepped together, and does not include drawing.
            #[func(gd_self)]
            fn get_step_time(this: Gd<Self>) -> f64 {
                call(&this, "get_step_time").step_time()
            }

            /// Returns this crowd's agents, orders, corpses, flow fields and random state as bytes
            /// that are the same on every platform. The node's properties are not saved. To save a
            /// whole game so that it continues exactly, use [method CrowdWorld.save_state].
            ///
            /// Godot builds CSG shapes and scene tiles at the end of a frame. If you call this in
            /// the frame in which the grid reads such a level, it logs an error and returns no
            /// bytes.
            #[func(gd_self)]
            fn save_state(this: Gd<Self>) -> PackedByteArray {
                call(&this, "save_state").save_state().unwrap_or_default()
            }

            /// Replaces this crowd with the bytes that [method save_state] returned. It restores
            /// everything that a script can see, including the ids. Only
            /// [method CrowdWorld.load_state] also promises that the game continues exactly as the
            /// saved one did.
            ///
            /// A load that fails logs one error and changes nothing. The result is
            /// [constant @GlobalScope.ERR_FILE_CORRUPT] for truncated or damaged bytes,
            /// [constant @GlobalScope.ERR_FILE_UNRECOGNIZED] for bytes that are not a save of this
            /// class or come from a newer release, and [constant @GlobalScope.ERR_INVALID_DATA] if
            /// a kind that has agents in the save is missing.
            #[func(gd_self)]
            fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> Error {
                call(&this, "load_state").load_state(&bytes).err().unwrap_or(Error::OK)
            }

            /// Adds an agent at a global position and returns its id, or -1 after an error.
            /// [param kind] is an index into [member kinds]. If the position is in a wall, or many
            /// new agents are already there, the agent is put on the nearest free ground.
            #[func(gd_self)]
            fn spawn(this: Gd<Self>, position: $Point, #[opt(default = 0)] kind: i64) -> i64 {
                call(&this, "spawn").spawn(position, kind)
            }

            /// Adds an agent at each position, as [method spawn] does, and returns their ids.
            #[func(gd_self)]
            fn spawn_many(this: Gd<Self>, positions: $Points, #[opt(default = 0)] kind: i64) -> PackedInt64Array {
                pack_ids(call(&this, "spawn_many").spawn_many(positions.as_slice(), kind).unwrap_or_default())
            }

            /// Adds [param count] agents at random points of free ground in [param area], and
            /// returns their ids. The points are at least [param min_target_distance] from every
            /// target. Ground that has no path to a target is left out, unless the area has no
            /// other ground.
            #[func(gd_self)]
            fn spawn_in_area(this: Gd<Self>, count: i64, area: $Area, #[opt(default = 0.0)] min_target_distance: f32, #[opt(default = 0)] kind: i64) -> PackedInt64Array {
                pack_ids(call(&this, "spawn_in_area").spawn_in_area(count, area, min_target_distance, kind).unwrap_or_default())
            }

            /// Removes an agent at once. It leaves no corpse, and is not reported by
            /// [signal agents_died].
            #[func(gd_self)]
            fn despawn(this: Gd<Self>, id: i64) {
                call(&this, "despawn").command(Command::Despawn(id.into()));
            }

            /// Removes all the agents and corpses of this crowd.
            #[func(gd_self)]
            fn clear(this: Gd<Self>) {
                call(&this, "clear").command(Command::Clear);
            }

            /// Returns whether the agent has spawned, and has neither died nor been despawned.
            #[func(gd_self)]
            fn is_alive(this: Gd<Self>, id: i64) -> bool {
                call(&this, "is_alive").read(|world, crowd| world.is_alive(crowd, id.into())).unwrap_or_default()
            }

            /// Returns the number of living agents.
            #[func(gd_self)]
            fn get_count(this: Gd<Self>) -> i64 {
                call(&this, "get_count").read(|world, crowd| world.count(crowd)).unwrap_or_default() as i64
            }

            /// Returns an agent's global position, or a zero vector if there is no such agent.
            #[func(gd_self)]
            fn get_agent_position(this: Gd<Self>, id: i64) -> $Point {
                call(&this, "get_agent_position").position(id).unwrap_or_default()
            }

            /// Returns an agent's velocity over the latest step, in world units per second. It
            /// includes pushes and knockback.
            #[func(gd_self)]
            fn get_agent_velocity(this: Gd<Self>, id: i64) -> $Point {
                call(&this, "get_agent_velocity").velocity(id)
            }

            /// Returns an agent's radius, or 0 if there is no such agent.
            #[func(gd_self)]
            fn get_agent_radius(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_radius").agent(id).unwrap_or_default().radius
            }

            /// Returns the health that an agent has left, or 0 if it is not alive.
            #[func(gd_self)]
            fn get_agent_health(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_health").agent(id).unwrap_or_default().health
            }

            /// Returns the index of an agent's kind in [member kinds], or -1 if there is no such
            /// agent.
            #[func(gd_self)]
            fn get_agent_kind(this: Gd<Self>, id: i64) -> i64 {
                call(&this, "get_agent_kind").agent(id).map_or(-1, |agent| agent.kind as i64)
            }

            /// Returns what an agent is doing, as one of the [code]STATE_[/code] constants.
            #[func(gd_self)]
            fn get_agent_state(this: Gd<Self>, id: i64) -> i32 {
                call(&this, "get_agent_state").state(id) as i32
            }

            /// Returns the length of the path from an agent to its goal, as of the latest step. The
            /// parts of a route that lie beyond the next waypoint count as straight lines. The
            /// result is [constant @GDScript.INF] if the agent has no goal or no path to it, even
            /// while it goes as near as it can.
            #[func(gd_self)]
            fn get_agent_distance(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_distance").distance(id).unwrap_or(f32::INFINITY)
            }

            /// Returns the ids of the living agents. Their order changes with each step.
            #[func(gd_self)]
            fn get_ids(this: Gd<Self>) -> PackedInt64Array {
                call(&this, "get_ids").ids()
            }

            /// Returns the global positions of the living agents, in the order of [method get_ids].
            #[func(gd_self)]
            fn get_positions(this: Gd<Self>) -> $Points {
                call(&this, "get_positions").positions()
            }

            /// Moves an agent to [param position], or to the nearest free ground as [method spawn]
            /// would, and ends its knockback. It keeps its id, facing and opacity.
            #[func(gd_self)]
            fn set_agent_position(this: Gd<Self>, id: i64, position: $Point) {
                call(&this, "set_agent_position").command(Command::SetPosition(id.into(), position.raised(true)));
            }

            /// Sets an agent's health without making it flash. A health of 0 kills it.
            #[func(gd_self)]
            fn set_agent_health(this: Gd<Self>, id: i64, health: f32) {
                call(&this, "set_agent_health").command(Command::SetHealth(id.into(), health));
            }

            /// Makes agents walk at [param scale] times the speed that they spawned with. At 0 they
            /// are frozen, and do not turn or attack either.
            ///
            /// Without [param seconds] the change is permanent. When a timed change ends, the agent
            /// returns to its permanent scale, which is 1 at first.
            #[func(gd_self)]
            fn set_agents_speed_scale(this: Gd<Self>, ids: PackedInt64Array, scale: f32, #[opt(default = f32::INFINITY)] seconds: f32) {
                call(&this, "set_agents_speed_scale").command(Command::SetSpeedScale { ids: unpack_ids(&ids), scale, seconds });
            }

            /// Sets the tint of agents to [param color], which works as
            /// [member CanvasItem.modulate] does.
            ///
            /// Without [param seconds] the change is permanent. When a timed change ends, the agent
            /// returns to its permanent tint.
            #[func(gd_self)]
            fn set_agents_tint(this: Gd<Self>, ids: PackedInt64Array, color: Color, #[opt(default = f32::INFINITY)] seconds: f32) {
                call(&this, "set_agents_tint").command(Command::SetTint { ids: unpack_ids(&ids), tint: to_tint(color), seconds });
            }

            /// Makes agents play a clip of their kind in place of the idle, walk and attack clips.
            /// It plays once, or with [param loops] until the next call. An empty name stops it.
            /// The agents keep moving and attacking meanwhile.
            ///
            /// Agents whose kind lacks the clip are not affected. It is an error if no kind has the
            /// clip.
            #[func(gd_self)]
            fn play_agents_animation(this: Gd<Self>, ids: PackedInt64Array, animation: StringName, #[opt(default = false)] loops: bool) {
                call(&this, "play_agents_animation").play_animation(this, &ids, animation.to_string(), loops);
            }

            /// Returns the first agent on the line from [param from] to [param to]. The dictionary
            /// holds its [code]id[/code] and the [code]position[/code] where the line enters its
            /// body. It is empty if the line hits no agent, or hits a wall first.
            #[func(gd_self)]
            fn raycast(this: Gd<Self>, from: $Point, to: $Point) -> VarDictionary {
                call(&this, "raycast").hits(from, to, 1).pop().unwrap_or_default()
            }

            /// Works like [method raycast], but the line passes through agents. It returns up to
            /// [param max_hits] of them, nearest first, and stops at a wall.
            #[func(gd_self)]
            fn raycast_all(this: Gd<Self>, from: $Point, to: $Point, #[opt(default = 32)] max_hits: i64) -> Array<VarDictionary> {
                call(&this, "raycast_all").hits(from, to, max_hits).into_iter().collect()
            }

            /// Casts a line from each point of [param from] to the matching point of [param to].
            /// For each line, it returns the id that [method raycast] would find, or -1. This is
            /// several times as fast as calling [method raycast] in a loop.
            #[func(gd_self)]
            fn raycast_many(this: Gd<Self>, from: $Points, to: $Points) -> PackedInt64Array {
                call(&this, "raycast_many").raycast_many(from.as_slice(), to.as_slice()).unwrap_or_default()
            }

            /// Returns the agents whose bodies are within [param radius] of [param center]. Walls
            /// are ignored.
            #[func(gd_self)]
            fn query_radius(this: Gd<Self>, center: $Point, radius: f32) -> PackedInt64Array {
                call(&this, "query_radius").query_radius(center, radius)
            }

            /// Returns the agents whose bodies touch a cone. The cone starts at [param origin], is
            /// [param radius] long, and spreads [param angle] radians to either side of
            /// [param direction]. Walls are ignored.
            #[func(gd_self)]
            fn query_cone(this: Gd<Self>, origin: $Point, direction: $Point, angle: f32, radius: f32) -> PackedInt64Array {
                call(&this, "query_cone").query_cone(origin, direction, angle, radius)
            }

            /// Returns the agent whose centre is nearest to [param position] in a straight line, or
            /// -1 if no agent is within [param max_distance].
            #[func(gd_self)]
            fn get_nearest(this: Gd<Self>, position: $Point, #[opt(default = f32::INFINITY)] max_distance: f32) -> i64 {
                call(&this, "get_nearest").nearest(position, max_distance)
            }

            /// Returns what is left of [param motion] after a round body at [param position] has
            /// stopped at this crowd's agents or slid along them. Use it to keep a player from
            /// running through a crowd. Walls are ignored, and in 3D the Y of the motion is kept.
            ///
            /// The body can always move away from an agent that it overlaps. If it is a target of
            /// this crowd, its radius counts as at least [member target_radius], so that it pushes
            /// no agent.
            #[func(gd_self)]
            fn slide_motion(this: Gd<Self>, position: $Point, radius: f32, motion: $Point) -> $Point {
                call(&this, "slide_motion").slide_motion(position, radius, motion).unwrap_or_default()
            }

            /// Takes [param amount] from an agent's health and makes it flash. If no health is
            /// left, the agent dies at once. Its corpse blocks nothing.
            #[func(gd_self)]
            fn damage(this: Gd<Self>, id: i64, amount: f32) {
                call(&this, "damage").command(Command::Damage(id.into(), amount));
            }

            /// Works like [method damage], with one amount for each agent.
            #[func(gd_self)]
            fn damage_many(this: Gd<Self>, ids: PackedInt64Array, amounts: PackedFloat32Array) {
                call(&this, "damage_many").command(Command::DamageMany(unpack_ids(&ids), amounts.to_vec()));
            }

            /// Adds a stack of [param effect] to each agent, up to [member CrowdEffect.max_stacks],
            /// and renews its duration. Different effects combine, and each ends on its own.
            #[func(gd_self)]
            fn add_agents_effect(this: Gd<Self>, ids: PackedInt64Array, effect: Option<Gd<CrowdEffect>>) {
                call(&this, "add_agents_effect").with_effect(effect, |effect| Command::AddEffect(unpack_ids(&ids), effect));
            }

            /// Ends all the stacks of [param effect] on each agent.
            #[func(gd_self)]
            fn remove_agents_effect(this: Gd<Self>, ids: PackedInt64Array, effect: Option<Gd<CrowdEffect>>) {
                call(&this, "remove_agents_effect").with_effect(effect, |effect| Command::RemoveEffect(unpack_ids(&ids), effect.key));
            }

            /// Damages the agents whose bodies are within [param radius] of [param center], and
            /// returns their ids. Walls and the ground shield the agents behind them, unless
            /// [param through_walls] is [code]true[/code].
            #[func(gd_self)]
            fn damage_radius(this: Gd<Self>, center: $Point, radius: f32, amount: f32, #[opt(default = false)] through_walls: bool) -> PackedInt64Array {
                let call = call(&this, "damage_radius");
                pack_ids(call.command(Command::DamageRadius(call.blast(center, radius, through_walls), amount)))
            }

            /// Knocks an agent back with [param velocity], divided by the mass of its kind. The
            /// agent slows down quickly, and in all it moves as far as it would in 0.2 s at its
            /// starting speed. It stops at a wall. To knock back a corpse, call this before the
            /// [method damage] that kills the agent.
            ///
            /// In 3D, an upward part throws the agent in an arc, and it lands on whatever floor is
            /// there. A knockback also pushes it over a ledge that has a floor below.
            #[func(gd_self)]
            fn knock_back(this: Gd<Self>, id: i64, velocity: $Point) {
                call(&this, "knock_back").command(Command::KnockBack(id.into(), velocity.raised(true)));
            }

            /// Knocks the agents and corpses within [param radius] away from [param center], as
            /// [method knock_back] does. Their speed is [param speed] at the centre and half of
            /// that at the edge. A negative speed pulls them in. Walls and the ground shield the
            /// agents behind them, unless [param through_walls] is [code]true[/code].
            ///
            /// In 3D with [code]use_height[/code], the bodies that the centre is not above fly
            /// there in an arc.
            #[func(gd_self)]
            fn knock_back_radius(this: Gd<Self>, center: $Point, radius: f32, speed: f32, #[opt(default = false)] through_walls: bool) {
                let call = call(&this, "knock_back_radius");
                call.command(Command::KnockBackRadius(call.blast(center, radius, through_walls), speed));
            }
        }

        agent_node_methods!($Class);
        order_methods!($Class; point: $Point, points: $Points, transform: $Transform);

        impl WorldMember for $Class {
            const CLASS: &'static str = stringify!($Class);

            fn properties(&self) -> CrowdProperties {
                CrowdProperties {
                    node: self.node(),
                    target: self.target.clone(),
                    target_group: self.target_group.clone(),
                    target_radius: self.target_radius.get(),
                    obstacle_group: self.obstacle_group.clone(),
                    obstacle_radius: self.obstacle_radius.get(),
                    observer_group: self.observer_group.clone(),
                    initial_count: self.initial_count.get() as usize,
                    initial_area_size: self.initial_area_size.to_plane(),
                    is_manual: self.is_manual(),
                    shape: None,
                }
            }

            fn settings_for_core(&mut self) -> CrowdSettings {
                self.settings_with_heights()
            }

            fn is_manual(&self) -> bool {
                self.update_mode.get() == i64::from(scene::UPDATE_MANUAL)
            }

            fn cell(&self) -> &OnceCell<SharedCrowd> {
                &self.internals.shared
            }
        }

        impl CrowdClass for $Class {
            type Renderer = $Renderer;

            fn settings(&self) -> CrowdSettings {
                CrowdSettings {
                    rules: Rules {
                        team: self.team.get(),
                        allows_partial_path: self.allow_partial_path.get(),
                        cost_slows: self.cost_slows.get(),
                        full_rate_distance: self.full_rate_distance.get(),
                        uses_height: [$(self.$use_height.get())?].contains(&true),
                        gravity: scene::gravity(),
                    },
                    thread_count: self.thread_count.get() as usize,
                    kinds: self.kinds.read(Kind { guard_range: GUARD_RADII * $radius, ..kind_of!(self) }, $Kind::kind),
                    ..self.kinds.settings()
                }
            }

            fn appearance(&self) -> Appearance {
                Appearance {
                    node: self.node(),
                    look_settings: self.kinds.slots().map(|slot| slot?.bind().look_settings()).collect(),
                    styles: self.kinds.read(KindStyle::default(), $Kind::style),
                    mesh: self.mesh.clone(),
                    mesh_radius: self.mesh_radius.get(),
                    culling_enabled: self.culling_enabled,
                    rotate_sprites: [$(self.$rotate_sprites)?].contains(&true),
                }
            }

            fn kind_extras(&self) -> Vec<KindExtras> {
                self.kinds.read(KindExtras::default(), $Kind::extras)
            }

            fn is_debug_enabled(&self) -> bool {
                self.debug_enabled
            }

            fn random_seed(&self) -> i64 {
                self.seed
            }

            fn internals(&self) -> &Internals<$Renderer> {
                &self.internals
            }

            fn internals_mut(&mut self) -> &mut Internals<$Renderer> {
                &mut self.internals
            }
        }
    };
    // This rule lists the properties that describe the node's only kind while `kinds` is empty.
    ($($declaration:tt)*) => {
        crowd_class! {
            own_kind: [
                radius, set_radius: f32;
                speed, set_speed: f32;
                health, set_health: f32;
                tint, set_tint: Color;
                radius_variation, set_radius_variation: f32;
                speed_variation, set_speed_variation: f32;
                tint_variation, set_tint_variation: f32;
                attack_range, set_attack_range: f32;
                attack_interval, set_attack_interval: f32;
            ]
            $($declaration)*
        }
    };
}

pub(super) use crowd_class;
