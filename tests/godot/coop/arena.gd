extends Node3D
## A fight in a house that uses every feature. Every player runs this same script.

const Buildings := preload("res://tests/harness/buildings.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const FIELD := AABB(Vector3(-19, 0, -19), Vector3(38, 0, 8))
const ZOMBIES := [
	{radius = 0.3, health = 6.0, climb_height = 1.2, drop_height = 4.0, pile_height = 3.5},
	{radius = 0.3, health = 3.0, fly_height = 2.0, armor = 0.2, health_bar = true},
	{radius = 0.3, health = 4.0, sight_range = 6.0, wander_speed = 0.5},
]

var dice := RandomNumberGenerator.new()
var grid := NavGrid.new()
var horde := CrowdMultiMesh.new()
var guards := CrowdMultiMesh.new()
var rifle := ProjectileMultiMesh.new()
var blade := CrowdArea3D.new()
var synchronizer := CrowdSynchronizer.new()
var players: Array[Node3D] = [Node3D.new(), Node3D.new()]
var boss := Node3D.new()
var poison: CrowdEffect = Shapes.with(CrowdEffect.new(), {damage_per_second = 1.0})
var world: CrowdWorld
## The checksum and a hash of the signals, for each tick that was seen at its end.
var history := {}
var signal_counts := {}

var _signals := {}
var _ticks := 0


func _init() -> void:
	name = "Arena"
	var level := _add(Node3D.new(), "Level", {position = Vector3(-20, 0, -20)})
	Buildings.add_house(level, 5, 2)
	var ends := {start_position = Vector3(8, 0, 20), end_position = Vector3(18, 6, 20)}
	level.add_child(Shapes.with(NavigationLink3D.new(), ends))
	_add(grid, "Grid", {colliders = level})
	for index in players.size():
		_add(players[index], "Player%d" % index)
	_add(boss, "Boss")
	var kinds := ZOMBIES.map(func(own): return Shapes.with(CrowdKind.new(), own))
	_add(horde, "Horde", {kinds = kinds, initial_count = 150, position = Vector3(0, 0, -14)})
	var arrow = Shapes.with(ProjectileKind.new(), {gravity = 9.8, speed = 14.0})
	var archer = Shapes.with(
		CrowdKind.new(), {radius = 0.3, attack_range = 8.0, health = 30.0, projectile = arrow}
	)
	_add(guards, "Guards", {kinds = [archer], team = 1, initial_count = 0})
	var bullet = Shapes.with(
		ProjectileKind.new(), {pierce = 2, splash_radius = 1.0, effect = poison}
	)
	_add(rifle, "Rifle", {kinds = [bullet], team = 1})
	_add(blade, "Blade", {shape = SphereShape3D.new(), damage = 1.0, solid = true, team = 1})
	_add(synchronizer, "Synchronizer")


func _ready() -> void:
	# Several arenas may be in one tree, and a group covers all of it.
	horde.target_group = str(get_instance_id())
	players.map(func(player): player.add_to_group(horde.target_group))
	world = grid.get_crowd_world()
	for node in [horde, guards, rifle, blade]:
		for declared in ClassDB.class_get_signal_list(node.get_class(), true):
			node.connect(declared.name, _on_signal.bind(declared.name, node))
	get_tree().physics_frame.connect(_note_tick)


func _physics_process(_delta: float) -> void:
	_ticks += 1
	players[0].position = Vector3(sin(_ticks * 0.02) * 8, 0, -9)
	players[1].position = Vector3(sin(_ticks * 0.01) * 3, 6, 0)
	blade.position = Vector3(cos(_ticks * 0.1) * 6, 0.5, -11)
	boss.position = Vector3(sin(_ticks * 0.05) * 9, 0, -15)
	_act(
		_ticks % 26,
		horde.get_ids().slice(_ticks % 20, _ticks % 20 + 4),
		guards.get_ids().slice(0, 6)
	)


@rpc("any_peer", "call_local", "reliable")
func shoot(direction: Vector3) -> void:
	signal_counts.shot = signal_counts.get("shot", 0) + 1
	rifle.fire([players[0].position + Vector3.UP], [direction])


func _act(turn: int, some: PackedInt64Array, squad: PackedInt64Array) -> void:
	var at := FIELD.position + FIELD.size * Vector3(dice.randf(), 0, dice.randf())
	var cell := grid.world_to_cell_3d(at)
	var one := some[0] if some else -1
	var actions := [
		horde.spawn_in_area.bind(3, FIELD, 0.0, dice.randi_range(0, 2)),
		guards.spawn_in_area.bind(2, FIELD),
		horde.knock_back_radius.bind(at, 3.0, 9.0),
		horde.damage_radius.bind(at, 2.0, 2.0),
		horde.add_agents_effect.bind(some, poison),
		horde.order_chase.bind(some, boss),
		horde.set_agent_node.bind(one, boss if dice.randf() < 0.3 else null),
		horde.set_agents_team.bind(some.slice(3), 2),
		horde.set_agents_velocity.bind(
			some.slice(0, 1), [at.normalized()].slice(0, some.size()), 0.3
		),
		horde.make_noise.bind(at, 9.0),
		horde.set_agents_tint.bind(some, Color(2, 1, 1, 0.5), 1.0),
		guards.order_formation.bind(squad, range(6).map(func(x): return at + Vector3(x, 0, 0)), at),
		guards.order_attack.bind(squad.slice(3), horde, one),
		guards.order_move.bind(
			squad.slice(0, 1), guards.get_agent_position(squad[0]) if squad else at
		),
		guards.set_agents_marker.bind(squad, Color.GREEN),
		grid.set_breakable.bind(cell, 2.0, 1),
		grid.set_solid.bind(cell, false),
		grid.set_cost.bind(cell, 3.0),
		grid.add_link.bind(cell, Vector2i(12, 12), 1.0),
		_move_crate.bind(at),
		_toggle_fire.bind(at),
		horde.kinds[0].set_speed.bind(dice.randf_range(2, 4)),
		blade.set.bind("pull", dice.randf()),
		guards.set_process_mode.bind(
			PROCESS_MODE_DISABLED if dice.randf() < 0.2 else PROCESS_MODE_INHERIT
		),
		rifle.fire.bind([at + Vector3.UP], [Vector3.RIGHT]),
		horde.despawn.bind(one),
	]
	actions[turn].call()


func _move_crate(at: Vector3) -> void:
	if not has_node("Level/Crate"):
		$Level.add_child(
			Shapes.with(Shapes.block(Vector3.ZERO, Vector3(1.3, 1, 1.3)), {name = "Crate"})
		)
	$Level/Crate.global_position = at
	grid.rebuild_region(Rect2i(grid.world_to_cell_3d(at) - Vector2i.ONE, Vector2i(4, 4)))


func _toggle_fire(at: Vector3) -> void:
	if has_node("Fire"):
		$Fire.free()
	else:
		_add(CrowdArea3D.new(), "Fire", {shape = BoxShape3D.new(), effect = poison, position = at})


func _add(node: Node, node_name: String, properties := {}) -> Node:
	node.name = node_name
	add_child(Shapes.with(node, properties))
	return node


func _on_signal(...arguments: Array) -> void:
	# Each player makes its fires at its own time, so a peer may lack the node of one.
	var plain := arguments.map(
		func(own):
			return (
				(own.name if own and own.name != &"Fire" else &"")
				if typeof(own) in [TYPE_OBJECT, TYPE_NIL]
				else own
			)
	)
	_signals[world.get_tick()] = hash([_signals.get(world.get_tick(), 0), var_to_bytes(plain)])
	signal_counts[arguments[-2]] = signal_counts.get(arguments[-2], 0) + 1


func _note_tick() -> void:
	var tick := world.get_tick()
	history[tick] = [world.get_checksum(), _signals.get(tick, 0)]
