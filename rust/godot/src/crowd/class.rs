//! The declarations that the two crowd classes share. What they do is in [`super::calls`] and
//! [`super::notifications`].

macro_rules! crowd_class {
    (
        own_kind: [$($own:ident, $set_own:ident: $Own:ident;)*]
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $Virtuals:ident, $Notification:ident, $Renderer:ident, $Kind:ident;
        point: $Point:ident, points: $Points:ident, area: $Area:ident;
        unit: $unit:tt, speed_unit: $speed_unit:tt, radius: $radius:tt, speed: $speed:tt;
        $(#[doc = $flag_doc:tt] flag: $rotate_sprites:ident;)?
        $(height: $use_height:ident;)?
    ) => {
        $(#[doc = $doc])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $Base)]
        pub struct $Class {
            /// The walls and costs. Left empty, it is the nearest one in the scene. With none, the ground is open and unbounded. Crowds on one grid keep apart from each other, and so do all crowds that have no grid.
            #[export]
            #[var(set)]
            grid: Link<NavGrid>,
            /// The [Node2D] or [Node3D] that the agents chase. With no target, they stand still.
            #[export]
            target: Link<Node>,
            /// While there is no [member target], each agent chases the member of this group that is nearest by path. Members that are disabled, or in another world, do not count.
            #[export]
            target_group: StringName,
            /// The radius of a target's body, which agents stay out of.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("target_radius", $radius, 0.0..=MAX_RADIUS))]
            target_radius: Bounded<f32>,
            /// How many agents spawn round this node when it is ready, all of the first kind. The editor shows them standing still.
            #[export(range = (0.0, 100_000.0, 1.0, or_greater))]
            #[init(val = bounded!("initial_count", 200, 0..=MAX_AGENTS as i64))]
            initial_count: Bounded<i64>,
            /// Crowds of different teams that share a [NavGrid], or have none, seek out and strike each other's agents, as well as their own targets.
            #[export]
            #[init(val = bounded!("team", 0, i64::MIN..=i64::MAX))]
            team: Bounded<i64>,
            /// Whether agents with no way to their goal go as near as they can, instead of standing.
            #[export]
            #[init(val = bounded!("allow_partial_path", true, false..=true))]
            allow_partial_path: Bounded<bool>,
            /// Whether the cost of the cell underfoot divides an agent's speed.
            #[export]
            #[init(val = bounded!("cost_slows", false, false..=true))]
            cost_slows: Bounded<bool>,
            $(
                /// Whether shots, blasts, attacks and sight take heights into account. An agent is then an upright body of [member CrowdKind.height], a ray passes over low walls and stops at hills, and a radius is that of a sphere. Turn it off to ignore every Y.
                #[export]
                #[init(val = bounded!("use_height", true, false..=true))]
                $use_height: Bounded<bool>,
            )?

            /// The kinds of agent, which [method spawn] and its like choose by index. While it is empty, this node's own properties are the one kind.
            #[export_group(name = "Agents")]
            #[export]
            #[var(set)]
            kinds: KindList<$Kind>,
            /// The radius of the agents that spawn from now on.
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            #[var(set)]
            radius: Bounded<f32>,
            /// The speed of the agents that spawn from now on.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $speed_unit))]
            #[init(val = bounded!("speed", $speed, 0.0..=MAX_DISTANCE))]
            #[var(set)]
            speed: Bounded<f32>,
            /// The health of the agents that spawn from now on.
            #[export(range = (0.01, 1000.0, 0.01, or_greater))]
            #[init(val = bounded!("health", 1.0, 0.001..=1e9))]
            #[var(set)]
            health: Bounded<f32>,
            /// Multiplies the colour of the agents that spawn from now on. Alpha is not used.
            #[export(color_no_alpha)]
            #[init(val = TintProperty::white(Self::CLASS))]
            #[var(set)]
            tint: TintProperty,
            /// Each new agent is up to this share larger or smaller than [member radius].
            #[export_subgroup(name = "Variation")]
            #[export(range = (0.0, 0.9, 0.01))]
            #[init(val = bounded!("radius_variation", 0.0, 0.0..=0.9))]
            #[var(set)]
            radius_variation: Bounded<f32>,
            /// Each new agent is up to this share faster or slower than [member speed].
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("speed_variation", 0.0, 0.0..=1.0))]
            #[var(set)]
            speed_variation: Bounded<f32>,
            /// Each new agent is up to this share darker than [member tint], and a little off its hue.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("tint_variation", 0.0, 0.0..=1.0))]
            #[var(set)]
            tint_variation: Bounded<f32>,
            /// Seeds the variation and the random spawn points.
            #[export]
            #[var(set)]
            seed: i64,

            /// The widest gap between an agent's body and a target's across which it strikes.
            #[export_group(name = "Attack", prefix = "attack_")]
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("attack_range", $radius, 0.0..=MAX_RADIUS))]
            #[var(set)]
            attack_range: Bounded<f32>,
            /// The time between two blows of one agent. Each has a beat of its own, so blows do not land together.
            #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = bounded!("attack_interval", 1.0, 0.01..=3600.0))]
            #[var(set)]
            attack_interval: Bounded<f32>,

            /// The nodes of this group are round bodies that push agents aside, such as vehicles. A disabled one does not.
            #[export_group(name = "Obstacles", prefix = "obstacle_")]
            #[export]
            obstacle_group: StringName,
            /// The radius of an obstacle that has no [code]radius[/code] property of its own.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("obstacle_radius", $radius, 0.0..=MAX_RADIUS))]
            obstacle_radius: Bounded<f32>,

            /// What the agents look like whose kind has no look of its own. In 3D it stands on its origin and faces +Z. A shader gets the tint and the opacity in [code]COLOR[/code]. [code]INSTANCE_CUSTOM[/code] holds the walk cycle, the pace, the action (an attack from 0 to 1, a death from 0 to -1) and the flash of a hit.
            #[export_group(name = "Drawing")]
            #[export]
            #[var(set)]
            mesh: Option<Gd<Mesh>>,
            /// The radius of an agent that shows your mesh or texture at its own size. Other agents are scaled to match.
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("mesh_radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            mesh_radius: Bounded<f32>,
            /// Leaves agents out of the upload when no viewport's camera can see them or their shadow. Turn it off for a [ReflectionProbe] that is to show them all.
            #[export]
            #[init(val = true)]
            culling_enabled: bool,
            $(
                #[doc = $flag_doc]
                #[export]
                $rotate_sprites: bool,
            )?

            /// Whether the crowd steps on every physics tick, together with the other crowds on its grid, or only when a script calls [method step].
            #[export_group(name = "Simulation")]
            #[export(enum = (Physics, Manual))]
            #[init(val = bounded!("update_mode", 0, 0..=1))]
            update_mode: Bounded<i64>,
            /// How many threads work on a step, the calling one included. 0 chooses by the size of the crowd, and 1 starts no thread. Crowds on one grid share the most that any of them asks for. The result is the same at any count.
            #[export(range = (0.0, 64.0, 1.0))]
            #[init(val = bounded!("thread_count", 0, 0..=MAX_THREADS as i64))]
            thread_count: Bounded<i64>,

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
            /// The crowd steps on every physics tick, and is drawn smoothly between ticks.
            #[constant]
            const UPDATE_PHYSICS: i32 = scene::UPDATE_PHYSICS;
            /// The crowd steps only when a script calls [method step].
            #[constant]
            const UPDATE_MANUAL: i32 = scene::UPDATE_MANUAL;
            /// The agent has no goal or no way there, has noticed nothing, or has arrived.
            #[constant]
            const STATE_IDLE: i32 = AgentState::Idle as i32;
            /// The agent is making for its goal, as fast as the others let it.
            #[constant]
            const STATE_CHASING: i32 = AgentState::Chasing as i32;
            /// The agent has a target, an enemy or a breakable wall in reach.
            #[constant]
            const STATE_ATTACKING: i32 = AgentState::Attacking as i32;
            /// The agent has died, has been despawned, or never was.
            #[constant]
            const STATE_DEAD: i32 = AgentState::Dead as i32;

            /// Emitted after a step, with all the agents that have run out of health since the step before, and where they died. Until its handlers have run, [method get_agent_kind] and the other getters still answer for them.
            #[signal]
            fn agents_died(ids: PackedInt64Array, positions: $Points);

            /// Emitted after a step for each [param target] that was struck in it, with one id for each blow. For blows at agents of another team, the target is their crowd.
            #[signal]
            fn agents_attacked(target: Gd<Node>, ids: PackedInt64Array);

            /// Emitted after a step with the agents that have come to the end of an order, once for each agent and order.
            #[signal]
            fn agents_arrived(ids: PackedInt64Array);

            /// Emitted after a step with the breakable cells that were struck in it, and how often each was. See [method NavGrid.set_breakable].
            #[signal]
            fn cells_attacked(cells: Array<Vector2i>, hits: PackedInt32Array);

            #[func]
            fn set_grid(&mut self, grid: Option<Gd<NavGrid>>) {
                self.grid = self.choose_grid(grid.as_ref()).unwrap_or(self.grid.clone());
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

            /// Returns the world that this crowd is in, which steps and saves it together with its grid and the other crowds there.
            #[func(gd_self)]
            fn get_crowd_world(this: Gd<Self>) -> Option<Gd<CrowdWorld>> {
                call(&this, "get_crowd_world").world()
            }

            /// Simulates [param delta] seconds for this node's agents, fills the [MultiMesh] and emits the signals. Of a longer time, about a quarter of a second is simulated. For [constant UPDATE_MANUAL].
            #[func(gd_self)]
            fn step(this: Gd<Self>, delta: f32) {
                call(&this, "step").step(this, delta);
            }

            /// The seconds that the latest step took to simulate, with all the crowds that stepped in it.
            #[func(gd_self)]
            fn get_step_time(this: Gd<Self>) -> f64 {
                call(&this, "get_step_time").step_time()
            }

            /// Returns the agents, their orders, the corpses, the random numbers and the way that they follow, as bytes that are the same on every platform. Properties are not in it.
            ///
            /// While its [NavGrid] cannot be saved yet, it logs an error and returns no bytes.
            #[func(gd_self)]
            fn save_state(this: Gd<Self>) -> PackedByteArray {
                call(&this, "save_state").save_state().unwrap_or_default()
            }

            /// Replaces the crowd with what [method save_state] returned. Once the [NavGrid] and all its crowds are restored, into nodes with the same properties, the game goes on exactly as the saved one did, ids included.
            ///
            /// Other bytes log an error and change nothing. Truncated or damaged ones return [constant @GlobalScope.ERR_FILE_CORRUPT], and foreign or newer ones [constant @GlobalScope.ERR_FILE_UNRECOGNIZED].
            #[func(gd_self)]
            fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> Error {
                call(&this, "load_state").load_state(&bytes).err().unwrap_or(Error::OK)
            }

            /// Adds an agent and returns its id, or -1 after an error. [param kind] is an index into [member kinds]. In a wall, or on a heap of other new agents, it moves to the nearest free ground.
            #[func(gd_self)]
            fn spawn(this: Gd<Self>, position: $Point, #[opt(default = 0)] kind: i64) -> i64 {
                call(&this, "spawn").spawn(position, kind)
            }

            /// Adds an agent at each position, as [method spawn] does, and returns their ids.
            #[func(gd_self)]
            fn spawn_many(this: Gd<Self>, positions: $Points, #[opt(default = 0)] kind: i64) -> PackedInt64Array {
                pack_ids(call(&this, "spawn_many").spawn_many(positions.as_slice(), kind).unwrap_or_default())
            }

            /// Adds [param count] agents at random points of free ground in [param area], at least [param min_target_distance] from every target, and returns their ids. Ground with no way to a target is left out, unless the area has no other.
            #[func(gd_self)]
            fn spawn_in_area(this: Gd<Self>, count: i64, area: $Area, #[opt(default = 0.0)] min_target_distance: f32, #[opt(default = 0)] kind: i64) -> PackedInt64Array {
                pack_ids(call(&this, "spawn_in_area").spawn_in_area(count, area, min_target_distance, kind).unwrap_or_default())
            }

            /// Removes an agent at once, with no corpse and no [signal agents_died].
            #[func(gd_self)]
            fn despawn(this: Gd<Self>, id: i64) {
                call(&this, "despawn").command(Command::Despawn(id.into()));
            }

            /// Removes every agent and corpse.
            #[func(gd_self)]
            fn clear(this: Gd<Self>) {
                call(&this, "clear").command(Command::Clear);
            }

            /// Whether the agent has spawned, and has neither died nor been despawned.
            #[func(gd_self)]
            fn is_alive(this: Gd<Self>, id: i64) -> bool {
                call(&this, "is_alive").read(|world, crowd| world.is_alive(crowd, id.into())).unwrap_or_default()
            }

            /// The number of living agents.
            #[func(gd_self)]
            fn get_count(this: Gd<Self>) -> i64 {
                call(&this, "get_count").read(|world, crowd| world.count(crowd)).unwrap_or_default() as i64
            }

            /// Where an agent is. A zero vector once it has gone.
            #[func(gd_self)]
            fn get_agent_position(this: Gd<Self>, id: i64) -> $Point {
                call(&this, "get_agent_position").position(id).unwrap_or_default()
            }

            /// How an agent moved in the latest step, for a second, pushes and throws included.
            #[func(gd_self)]
            fn get_agent_velocity(this: Gd<Self>, id: i64) -> $Point {
                call(&this, "get_agent_velocity").velocity(id)
            }

            /// An agent's radius. 0 once it has gone.
            #[func(gd_self)]
            fn get_agent_radius(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_radius").agent(id).unwrap_or_default().radius
            }

            /// The health that an agent has left. 0 if it is not alive.
            #[func(gd_self)]
            fn get_agent_health(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_health").agent(id).unwrap_or_default().health
            }

            /// The index into [member kinds] that an agent was spawned with. -1 once it has gone.
            #[func(gd_self)]
            fn get_agent_kind(this: Gd<Self>, id: i64) -> i64 {
                call(&this, "get_agent_kind").agent(id).map_or(-1, |agent| agent.kind as i64)
            }

            /// What an agent is doing, as one of the [code]STATE_[/code] constants.
            #[func(gd_self)]
            fn get_agent_state(this: Gd<Self>, id: i64) -> i32 {
                call(&this, "get_agent_state").state(id) as i32
            }

            /// The length of the way from an agent to its goal as of the latest step, with straight lines between the waypoints that it has left. [constant @GDScript.INF] when it has no way there, also while it goes as near as it can.
            #[func(gd_self)]
            fn get_agent_distance(this: Gd<Self>, id: i64) -> f32 {
                call(&this, "get_agent_distance").distance(id).unwrap_or(f32::INFINITY)
            }

            /// The living agents, in an order that changes with each step.
            #[func(gd_self)]
            fn get_ids(this: Gd<Self>) -> PackedInt64Array {
                call(&this, "get_ids").ids()
            }

            /// Where the living agents are, in the order of [method get_ids].
            #[func(gd_self)]
            fn get_positions(this: Gd<Self>) -> $Points {
                call(&this, "get_positions").positions()
            }

            /// Puts an agent at [param position], or on the nearest free ground as [method spawn] would, and ends any throw. It keeps its id, facing and opacity.
            #[func(gd_self)]
            fn set_agent_position(this: Gd<Self>, id: i64, position: $Point) {
                call(&this, "set_agent_position").command(Command::SetPosition(id.into(), position.to_plane()));
            }

            /// Sets an agent's health, with no flash. 0 kills it.
            #[func(gd_self)]
            fn set_agent_health(this: Gd<Self>, id: i64, health: f32) {
                call(&this, "set_agent_health").command(Command::SetHealth(id.into(), health));
            }

            /// Has agents walk at [param scale] times the speed that they spawned with. At 0 they are frozen, and do not turn or strike either. After [param seconds] they return to the last scale that was given with no end, which at first is 1.
            #[func(gd_self)]
            fn set_agents_speed_scale(this: Gd<Self>, ids: PackedInt64Array, scale: f32, #[opt(default = f32::INFINITY)] seconds: f32) {
                call(&this, "set_agents_speed_scale").command(Command::SetSpeedScale { ids: unpack_ids(&ids), scale, seconds });
            }

            /// Gives agents [param color] as their tint. After [param seconds] they return to the last tint that was given with no end, or else to their own. Alpha is not used.
            #[func(gd_self)]
            fn set_agents_tint(this: Gd<Self>, ids: PackedInt64Array, color: Color, #[opt(default = f32::INFINITY)] seconds: f32) {
                call(&this, "set_agents_tint").command(Command::SetTint { ids: unpack_ids(&ids), tint: to_tint(color), seconds });
            }

            /// Has agents play a clip of their kind over their idling, walking and attacking: once, or with [param loops] until the next call. An empty name ends it. They move and strike as before. Those whose kind lacks the clip are passed over, and it is an error if all kinds do.
            #[func(gd_self)]
            fn play_agents_animation(this: Gd<Self>, ids: PackedInt64Array, animation: StringName, #[opt(default = false)] loops: bool) {
                call(&this, "play_agents_animation").play_animation(this, &ids, animation.to_string(), loops);
            }

            /// Sends agents to [param position] instead of after the target. They pack round it, are reported by [signal agents_arrived], and rest there until [method clear_orders].
            ///
            /// A position in a wall or off the grid counts as the nearest free ground. With no way there they go as near as they can and wait; see [member allow_partial_path].
            #[func(gd_self)]
            fn order_move(this: Gd<Self>, ids: PackedInt64Array, position: $Point) {
                call(&this, "order_move").command(Command::OrderRoute { ids: unpack_ids(&ids), waypoints: to_plane(&[position]) });
            }

            /// Like [method order_move], by way of each of [param waypoints] in turn.
            #[func(gd_self)]
            fn order_route(this: Gd<Self>, ids: PackedInt64Array, waypoints: $Points) {
                call(&this, "order_route").command(Command::OrderRoute { ids: unpack_ids(&ids), waypoints: to_plane(waypoints.as_slice()) });
            }

            /// Sends agents after a [Node2D] or [Node3D] in the tree, which they strike as they would [member target]. The order ends when that node is freed, disabled or taken out of the tree.
            #[func(gd_self)]
            fn order_chase(this: Gd<Self>, ids: PackedInt64Array, target: Option<Gd<Node>>) {
                call(&this, "order_chase").order_chase(&ids, target);
            }

            /// Has agents stay where they are and strike the enemies in reach. They make way for those who pass, and then return.
            #[func(gd_self)]
            fn order_hold(this: Gd<Self>, ids: PackedInt64Array) {
                call(&this, "order_hold").command(Command::OrderHold(unpack_ids(&ids)));
            }

            /// Ends the orders of agents, who go after [member target] and enemies again.
            #[func(gd_self)]
            fn clear_orders(this: Gd<Self>, ids: PackedInt64Array) {
                call(&this, "clear_orders").command(Command::ClearOrders(unpack_ids(&ids)));
            }

            /// This node's agents within [param radius] that have a sight range and no order, and have noticed nothing, come to look at [param position]. Walls do not muffle it.
            #[func(gd_self)]
            fn make_noise(this: Gd<Self>, position: $Point, radius: f32) {
                let call = call(&this, "make_noise");
                call.command(Command::MakeNoise(call.ball(position, radius)));
            }

            /// The first agent on the line, as its [code]id[/code] and the [code]position[/code] where the line enters it. Empty on a miss, or when a wall comes first.
            #[func(gd_self)]
            fn raycast(this: Gd<Self>, from: $Point, to: $Point) -> VarDictionary {
                call(&this, "raycast").hits(from, to, 1).pop().unwrap_or_default()
            }

            /// Like [method raycast], but it pierces: the first [param max_hits] agents before any wall, nearest first.
            #[func(gd_self)]
            fn raycast_all(this: Gd<Self>, from: $Point, to: $Point, #[opt(default = 32)] max_hits: i64) -> Array<VarDictionary> {
                call(&this, "raycast_all").hits(from, to, max_hits).into_iter().collect()
            }

            /// For each line from a point of [param from] to the same one of [param to], the id that [method raycast] would find, or -1. It is several times as fast as a loop.
            #[func(gd_self)]
            fn raycast_many(this: Gd<Self>, from: $Points, to: $Points) -> PackedInt64Array {
                call(&this, "raycast_many").raycast_many(from.as_slice(), to.as_slice()).unwrap_or_default()
            }

            /// The agents whose body touches the circle, whatever walls lie between.
            #[func(gd_self)]
            fn query_radius(this: Gd<Self>, center: $Point, radius: f32) -> PackedInt64Array {
                call(&this, "query_radius").query_radius(center, radius)
            }

            /// The agents whose body touches the part of the circle round [param origin] that lies within [param angle] radians to either side of [param direction], whatever walls lie between.
            #[func(gd_self)]
            fn query_cone(this: Gd<Self>, origin: $Point, direction: $Point, angle: f32, radius: f32) -> PackedInt64Array {
                call(&this, "query_cone").query_cone(origin, direction, angle, radius)
            }

            /// The agent whose centre is nearest to [param position] in a straight line, or -1 if none is within [param max_distance].
            #[func(gd_self)]
            fn get_nearest(this: Gd<Self>, position: $Point, #[opt(default = f32::INFINITY)] max_distance: f32) -> i64 {
                call(&this, "get_nearest").nearest(position, max_distance)
            }

            /// What is left of [param motion] for a round body at [param position], once it has stopped at or slid along this node's agents. It may always move away from one that it overlaps. A body that is a target of this crowd counts as at least [member target_radius] in size, so that it pushes nobody. Walls play no part, and in 3D the motion's Y is kept.
            #[func(gd_self)]
            fn slide_motion(this: Gd<Self>, position: $Point, radius: f32, motion: $Point) -> $Point {
                call(&this, "slide_motion").slide_motion(position, radius, motion).unwrap_or_default()
            }

            /// Takes [param amount] from an agent's health and makes it flash. With no health left it is dead at once, and its corpse blocks nobody.
            #[func(gd_self)]
            fn damage(this: Gd<Self>, id: i64, amount: f32) {
                call(&this, "damage").command(Command::Damage(id.into(), amount));
            }

            /// Damages the agents whose body is within [param radius] of [param center], and returns their ids. Walls and the ground shield those behind them, unless [param through_walls] is [code]true[/code].
            #[func(gd_self)]
            fn damage_radius(this: Gd<Self>, center: $Point, radius: f32, amount: f32, #[opt(default = false)] through_walls: bool) -> PackedInt64Array {
                let call = call(&this, "damage_radius");
                pack_ids(call.command(Command::DamageRadius(call.blast(center, radius, through_walls), amount)))
            }

            /// Throws an agent. It slows quickly, covers a fifth of [param velocity] in all, divided by the mass of its kind, and stops at walls. Call it before a deadly [method damage] to throw the corpse.
            #[func(gd_self)]
            fn knock_back(this: Gd<Self>, id: i64, velocity: $Point) {
                call(&this, "knock_back").command(Command::KnockBack(id.into(), velocity.to_plane()));
            }

            /// Throws the agents and corpses in the circle away from its centre, at [param speed] in the middle and half of it at the edge. A negative speed pulls them in. Walls and the ground shield those behind them, unless [param through_walls] is [code]true[/code].
            #[func(gd_self)]
            fn knock_back_radius(this: Gd<Self>, center: $Point, radius: f32, speed: f32, #[opt(default = false)] through_walls: bool) {
                let call = call(&this, "knock_back_radius");
                call.command(Command::KnockBackRadius(call.blast(center, radius, through_walls), speed));
            }
        }

        impl CrowdClass for $Class {
            const CLASS: &'static str = stringify!($Class);
            type Renderer = $Renderer;

            fn properties(&self) -> CrowdProperties {
                CrowdProperties {
                    node: self.node(),
                    target: self.target.clone(),
                    target_group: self.target_group.clone(),
                    target_radius: self.target_radius.get(),
                    obstacle_group: self.obstacle_group.clone(),
                    obstacle_radius: self.obstacle_radius.get(),
                    uses_height: [$(self.$use_height.get())?].contains(&true),
                    initial_count: self.initial_count.get() as usize,
                    is_manual: self.is_manual(),
                }
            }

            fn settings(&self) -> CrowdSettings {
                CrowdSettings {
                    rules: Rules {
                        team: self.team.get(),
                        allows_partial_path: self.allow_partial_path.get(),
                        cost_slows: self.cost_slows.get(),
                        uses_height: [$(self.$use_height.get())?].contains(&true),
                    },
                    thread_count: self.thread_count.get() as usize,
                    ..self.kinds.settings(kind_of!(self))
                }
            }

            fn appearance(&self) -> Appearance {
                Appearance {
                    node: self.node(),
                    look_settings: self.kinds.look_settings(),
                    mesh: self.mesh.clone(),
                    mesh_radius: self.mesh_radius.get(),
                    culling_enabled: self.culling_enabled,
                    rotate_sprites: [$(self.$rotate_sprites)?].contains(&true),
                }
            }

            fn is_manual(&self) -> bool {
                self.update_mode.get() == i64::from(scene::UPDATE_MANUAL)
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
    // Adds the properties that are the node's one kind while `kinds` is empty.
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
