//! Declares the properties and signals of the two crowd classes, and the methods that step and save
//! them. Each other group of methods has a module of its own.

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
        }

        spawn_methods!($Class; point: $Point, points: $Points, area: $Area);
        agent_methods!($Class; point: $Point, points: $Points);
        query_methods!($Class; point: $Point, points: $Points);
        damage_methods!($Class; point: $Point);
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
