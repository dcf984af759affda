//! The declarations that the two crowd classes share. What they do is in [`super::host`].

macro_rules! crowd_class {
    (
        $(#[doc = $doc:tt])*
        $Class:ident: $Base:ident, $Virtuals:ident, $Notification:ident, $Stage:ident;
        point: $Point:ident, points: $Points:ident, area: $Area:ident;
        unit: $unit:tt, speed_unit: $speed_unit:tt, radius: $radius:tt, speed: $speed:tt;
        $(#[doc = $flag_doc:tt] flag: $rotate_sprites:ident;)?
    ) => {
        $(#[doc = $doc])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $Base)]
        pub struct $Class {
            /// The walls and costs. Left empty, it is the nearest one in the scene. With none, the ground is open and unbounded. Crowds on one grid do not overlap each other.
            #[export]
            grid: Link<NavGrid>,
            /// The [Node2D] or [Node3D] that the agents chase. With no target, or no way to it, they stand still.
            #[export]
            target: Link<Node>,
            /// While there is no [member target], each agent chases the member of this group that is nearest by path.
            #[export]
            target_group: StringName,
            /// The radius of a target's body, which agents stay out of.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("target_radius", $radius, 0.0..=MAX_RADIUS))]
            target_radius: Bounded<f32>,
            /// How many agents spawn round this node when it is ready. The editor shows them standing still.
            #[export(range = (0.0, 100_000.0, 1.0, or_greater))]
            #[init(val = bounded!("initial_count", 200, 0..=MAX_AGENTS as i64))]
            initial_count: Bounded<i64>,

            /// The radius of the agents that spawn from now on.
            #[export_group(name = "Agents")]
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            radius: Bounded<f32>,
            /// The speed of the agents that spawn from now on.
            #[export(range = (0.0, 256.0, 0.01, or_greater, suffix = $speed_unit))]
            #[init(val = bounded!("speed", $speed, 0.0..=MAX_DISTANCE))]
            speed: Bounded<f32>,
            /// The health of the agents that spawn from now on.
            #[export(range = (0.01, 1000.0, 0.01, or_greater))]
            #[init(val = bounded!("health", 1.0, 0.001..=1e9))]
            health: Bounded<f32>,
            /// Multiplies the colour of the agents that spawn from now on. Alpha is not used.
            #[export(color_no_alpha)]
            #[var(set)]
            #[init(val = Color::WHITE)]
            tint: Color,
            /// Each new agent is up to this share larger or smaller than [member radius].
            #[export_subgroup(name = "Variation")]
            #[export(range = (0.0, 0.9, 0.01))]
            #[init(val = bounded!("radius_variation", 0.0, 0.0..=0.9))]
            radius_variation: Bounded<f32>,
            /// Each new agent is up to this share faster or slower than [member speed].
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("speed_variation", 0.0, 0.0..=1.0))]
            speed_variation: Bounded<f32>,
            /// Each new agent is up to this share darker than [member tint], and a little off its hue.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = bounded!("tint_variation", 0.0, 0.0..=1.0))]
            tint_variation: Bounded<f32>,
            /// Seeds the variation and the random spawn points.
            #[export]
            seed: i64,

            /// The widest gap between an agent's body and a target's across which it strikes.
            #[export_group(name = "Attack", prefix = "attack_")]
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("attack_range", $radius, 0.0..=MAX_RADIUS))]
            attack_range: Bounded<f32>,
            /// The time between two blows of one agent. Each has a beat of its own, so blows do not land together.
            #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = bounded!("attack_interval", 1.0, 0.01..=3600.0))]
            attack_interval: Bounded<f32>,

            /// The nodes of this group are round bodies that push agents aside, such as vehicles.
            #[export_group(name = "Obstacles", prefix = "obstacle_")]
            #[export]
            obstacle_group: StringName,
            /// The radius of an obstacle that has no [code]radius[/code] property of its own.
            #[export(range = (0.0, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("obstacle_radius", $radius, 0.0..=MAX_RADIUS))]
            obstacle_radius: Bounded<f32>,

            /// What each agent looks like. In 3D it stands on its origin and faces +Z. A shader gets the tint and the opacity in [code]COLOR[/code]. [code]INSTANCE_CUSTOM[/code] holds the walk cycle, the pace, the action (an attack from 0 to 1, a death from 0 to -1) and the flash of a hit.
            #[export_group(name = "Drawing")]
            #[export]
            mesh: Option<Gd<Mesh>>,
            /// The radius of an agent that shows your mesh or texture at its own size. Other agents are scaled to match.
            #[export(range = (0.01, 64.0, 0.01, or_greater, suffix = $unit))]
            #[init(val = bounded!("mesh_radius", $radius, MIN_RADIUS..=MAX_RADIUS))]
            mesh_radius: Bounded<f32>,
            /// Leaves agents that this viewport's camera cannot see out of the upload. Turn it off when a second camera shows them too.
            #[export]
            #[init(val = true)]
            culling_enabled: bool,
            $(
                #[doc = $flag_doc]
                #[export]
                $rotate_sprites: bool,
            )?

            /// Whether the crowd steps on every physics tick, or only when a script calls [method step].
            #[export_group(name = "Simulation")]
            #[export(enum = (Physics, Manual))]
            #[init(val = bounded!("update_mode", 0, 0..=1))]
            update_mode: Bounded<i64>,
            /// How many threads work on a step, the calling one included. 0 chooses by the size of the crowd, and 1 starts no thread. The result is the same at any count.
            #[export(range = (0.0, 64.0, 1.0))]
            #[init(val = bounded!("thread_count", 0, 0..=MAX_THREADS as i64))]
            thread_count: Bounded<i64>,

            horde: Horde<$Stage>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $Virtuals for $Class {
            fn on_notification(&mut self, what: $Notification) {
                self.notified(what.into());
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                // It is generated, and would add megabytes to the scene.
                if property.property_name == "multimesh" {
                    property.usage = PropertyUsageFlags::NONE;
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.settings().warnings()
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

            /// Emitted after a step, with all the agents that have run out of health since the step before, and where they died.
            #[signal]
            fn agents_died(ids: PackedInt64Array, positions: $Points);

            /// Emitted after a step for each [param target] that was struck in it, with one id for each blow.
            #[signal]
            fn agents_attacked(target: Gd<Node>, ids: PackedInt64Array);

            #[func]
            fn set_tint(&mut self, tint: Color) {
                let member = Member(Self::CLASS, "tint");
                if [tint.r, tint.g, tint.b].into_iter().all(|channel| member.in_range(channel, 0.0..=1.0).is_some()) {
                    self.tint = Color { a: 1.0, ..tint };
                }
            }

            /// Simulates [param delta] seconds, fills the [MultiMesh] and emits the signals. Of a longer time, about a quarter of a second is simulated. For [constant UPDATE_MANUAL].
            #[func(gd_self)]
            fn step(this: Gd<Self>, delta: f32) {
                Self::manual_step(this, delta);
            }

            /// The seconds that the latest step took to simulate.
            #[func]
            fn get_step_time(&self) -> f64 {
                self.horde.shared.step_seconds.get()
            }

            /// Adds an agent and returns its id, or -1 after an error. In a wall, or on a heap of other new agents, it moves to the nearest free ground.
            #[func]
            fn spawn(&mut self, position: $Point) -> i64 {
                self.spawn_at("spawn", &[position]).first().map_or(combat::NO_AGENT, |&id| id.into())
            }

            /// Adds an agent at each position, as [method spawn] does, and returns their ids.
            #[func]
            fn spawn_many(&mut self, positions: $Points) -> PackedInt64Array {
                combat::pack_ids(self.spawn_at("spawn_many", positions.as_slice()))
            }

            /// Adds [param count] agents at random points of free ground in [param area], at least [param min_target_distance] from every target, and returns their ids.
            #[func]
            fn spawn_in_area(&mut self, count: i64, area: $Area, #[opt(default = 0.0)] min_target_distance: f32) -> PackedInt64Array {
                combat::pack_ids(self.spawn_within(count, area, min_target_distance).unwrap_or_default())
            }

            /// Removes an agent at once, with no corpse and no [signal agents_died].
            #[func]
            fn despawn(&mut self, id: i64) {
                self.horde.crowd_mut().despawn(id.into());
            }

            /// Removes every agent and corpse.
            #[func]
            fn clear(&mut self) {
                self.horde.crowd_mut().clear();
            }

            /// Whether the agent has spawned, and has neither died nor been despawned.
            #[func]
            fn is_alive(&self, id: i64) -> bool {
                self.crowd().is_alive(id.into())
            }

            /// The number of living agents.
            #[func]
            fn get_count(&self) -> i64 {
                self.crowd().count() as i64
            }

            /// Where an agent is. A zero vector if it is not alive.
            #[func]
            fn get_agent_position(&self, id: i64) -> $Point {
                self.crowd().position(id.into()).map_or($Point::ZERO, self.lift())
            }

            /// An agent's radius. 0 if it is not alive.
            #[func]
            fn get_agent_radius(&self, id: i64) -> f32 {
                self.crowd().radius(id.into()).unwrap_or_default()
            }

            /// The health that an agent has left. 0 if it is not alive.
            #[func]
            fn get_agent_health(&self, id: i64) -> f32 {
                self.crowd().health(id.into()).unwrap_or_default()
            }

            /// The living agents, in an order that changes with each step.
            #[func]
            fn get_ids(&self) -> PackedInt64Array {
                combat::pack_ids(self.crowd().ids())
            }

            /// Where the living agents are, in the order of [method get_ids].
            #[func]
            fn get_positions(&self) -> $Points {
                self.crowd().positions().map(self.lift()).collect::<Vec<_>>().into()
            }

            /// The first agent on the line, as its [code]id[/code] and the [code]position[/code] where the line enters it. Empty on a miss, or when a wall comes first.
            #[func]
            fn raycast(&mut self, from: $Point, to: $Point) -> VarDictionary {
                self.hits("raycast", from, to, 1).pop().unwrap_or_default()
            }

            /// Like [method raycast], but it pierces: the first [param max_hits] agents before any wall, nearest first.
            #[func]
            fn raycast_all(&mut self, from: $Point, to: $Point, #[opt(default = 32)] max_hits: i64) -> Array<VarDictionary> {
                self.hits("raycast_all", from, to, max_hits).into_iter().collect()
            }

            /// The agents whose body touches the circle, whatever walls lie between.
            #[func]
            fn query_radius(&mut self, center: $Point, radius: f32) -> PackedInt64Array {
                let found = self.ask("query_radius", |crowd| crowd.query_radius(combat::circle(center, radius)));
                combat::pack_ids(found.unwrap_or_default())
            }

            /// The agent whose centre is nearest to [param position] in a straight line, or -1 if none is within [param max_distance].
            #[func]
            fn get_nearest(&mut self, position: $Point, #[opt(default = f32::INFINITY)] max_distance: f32) -> i64 {
                let found = self.ask("get_nearest", |crowd| crowd.nearest(position.to_plane(), max_distance));
                found.flatten().map_or(combat::NO_AGENT, i64::from)
            }

            /// Takes [param amount] from an agent's health and makes it flash. With no health left it is dead at once, and its corpse blocks nobody.
            #[func]
            fn damage(&mut self, id: i64, amount: f32) {
                Member(Self::CLASS, "damage").ok(self.horde.crowd_mut().damage(id.into(), amount));
            }

            /// Damages the agents that [method query_radius] finds, and returns their ids.
            #[func]
            fn damage_radius(&mut self, center: $Point, radius: f32, amount: f32) -> PackedInt64Array {
                let hurt = self.ask("damage_radius", |crowd| crowd.damage_radius(combat::circle(center, radius), amount));
                combat::pack_ids(hurt.unwrap_or_default())
            }

            /// Throws an agent. It slows quickly, covers a fifth of [param velocity] in all, and stops at walls. Call it before a deadly [method damage] to throw the corpse.
            #[func]
            fn knock_back(&mut self, id: i64, velocity: $Point) {
                Member(Self::CLASS, "knock_back").ok(self.horde.crowd_mut().knock_back(id.into(), velocity.to_plane()));
            }

            /// Throws the agents and corpses in the circle away from its centre, at [param speed] in the middle and half of it at the edge. A negative speed pulls them in.
            #[func]
            fn knock_back_radius(&mut self, center: $Point, radius: f32, speed: f32) {
                self.ask("knock_back_radius", |crowd| crowd.knock_back_radius(combat::circle(center, radius), speed));
            }
        }

        impl Host for $Class {
            const CLASS: &'static str = stringify!($Class);
            type Stage = $Stage;

            fn settings(&self) -> Settings {
                let mut breed = Breed::default();
                breed.radius = self.radius.get();
                breed.speed = self.speed.get();
                breed.health = self.health.get();
                breed.tint = glam::Vec3::new(self.tint.r, self.tint.g, self.tint.b);
                breed.radius_variation = self.radius_variation.get();
                breed.speed_variation = self.speed_variation.get();
                breed.tint_variation = self.tint_variation.get();
                Settings {
                    node: self.to_gd().upcast(),
                    grid: self.grid.get(),
                    target: Link::to(self.target.get().as_ref()),
                    target_group: self.target_group.clone(),
                    target_radius: self.target_radius.get(),
                    obstacle_group: self.obstacle_group.clone(),
                    obstacle_radius: self.obstacle_radius.get(),
                    breed,
                    initial_count: self.initial_count.get() as usize,
                    seed: self.seed,
                    attack: Attack::new(self.attack_range.get(), self.attack_interval.get()),
                    mesh: self.mesh.clone(),
                    mesh_radius: self.mesh_radius.get(),
                    culling_enabled: self.culling_enabled,
                    rotate_sprites: [$(self.$rotate_sprites)?].contains(&true),
                    is_manual: self.update_mode.get() == i64::from(scene::UPDATE_MANUAL),
                    thread_count: self.thread_count.get() as usize,
                }
            }

            fn horde(&self) -> &Horde<$Stage> {
                &self.horde
            }

            fn horde_mut(&mut self) -> &mut Horde<$Stage> {
                &mut self.horde
            }
        }
    };
}

pub(super) use crowd_class;
