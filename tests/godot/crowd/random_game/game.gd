## Two teams and a player on a random map. Between random calls it checks the rules that always
## hold. All lengths are in metres.

const Army := preload("army.gd")
const Calls := preload("calls.gd")
const Map := preload("map.gd")
const Crowds := preload("../crowds.gd")

const ROUNDS := 250
const ZOMBIES := [
	{radius = 0.3, speed = 3.0, health = 6.0, attack_range = 0.4, radius_variation = 0.15},
	{radius = 0.42, speed = 2.0, health = 20.0, attack_range = 0.5, attack_windup = 0.3},
	{radius = 0.3, speed = 4.0, health = 4.0, attack_range = 0.4, sight_range = 6.0},
]
const GUARDS := [
	{radius = 0.3, speed = 3.0, health = 20.0, attack_range = 0.6, attack_interval = 0.7},
	{radius = 0.3, speed = 3.0, health = 8.0, attack_range = 4.0, keep_distance = 2.5},
]

var dice := RandomNumberGenerator.new()
var space: Crowds.Space
var root: Node
var grid: NavGrid
var map := Map.new()
var player: Node
var armies: Array[Army] = []
var seconds := 0.0
var faults: Array[String] = []
## How often each call and each event happened.
var counts := {}
var is_manual: bool
var world: CrowdWorld

var _test: TestCase
## Every signal since the latest save or load.
var _signals := []


func _init(test: TestCase, game_space: Crowds.Space, game_seed: int) -> void:
	_test = test
	space = game_space
	dice.seed = game_seed
	is_manual = game_seed % 4 >= 2
	root = test.add(Node.new())
	grid = space.grid(Map.SIZE.x, Map.SIZE.y, root)
	for wall in 14:
		var start := any_cell()
		var along := Vector2i.RIGHT if wall % 2 else Vector2i.DOWN
		for step in dice.randi_range(2, 7):
			set_wall(start + along * step, true)
	player = space.marker(0, 0, root)
	move_player()
	_add_army(0, ZOMBIES, player)
	_add_army(1, GUARDS, null)
	world = grid.get_crowd_world()


func play() -> void:
	var calls := Calls.new(self)
	for turn in ROUNDS:
		if dice.randf() < 0.06:
			await _play_twice(calls)
		else:
			await _play_rounds(calls, 1)
	for army in armies:
		army.crowd.process_mode = Node.PROCESS_MODE_INHERIT
	await _check_that_the_player_is_reached()


func check(holds: bool, complaint: String) -> void:
	if not holds:
		faults.append("at %.2f s: %s" % [seconds, complaint])


func count(event: String) -> void:
	counts[event] = counts.get(event, 0) + 1


func any_cell() -> Vector2i:
	return Vector2i(dice.randi_range(0, Map.SIZE.x - 1), dice.randi_range(0, Map.SIZE.y - 1))


func any_open_point() -> Vector2:
	var cell := any_cell()
	while not map.is_open(cell):
		cell = any_cell()
	return Vector2(cell) + Vector2(dice.randf_range(0.1, 0.9), dice.randf_range(0.1, 0.9))


func set_wall(cell: Vector2i, is_wall: bool) -> void:
	map.walls.erase(cell)
	if map.is_open(cell):
		grid.set_solid(cell, is_wall)
		if is_wall:
			map.walls[cell] = true


func move_player() -> void:
	player.position = to_world(any_open_point())


func to_world(point: Vector2) -> Variant:
	return space.at(point.x, point.y)


func to_map(position: Variant) -> Vector2:
	return Vector2(position.x, position.z) if position is Vector3 else position / space.unit


func place_of(army: Army, id: int) -> Vector2:
	return to_map(army.crowd.get_agent_position(id))


func radius_of(army: Army, id: int) -> float:
	return army.crowd.get_agent_radius(id) / space.unit


func _add_army(team: int, kinds: Array, target: Node) -> void:
	var settings := {team = team, target = target, seed = dice.randi()}
	settings.kinds = kinds.map(space.kind)
	settings.update_mode = int(is_manual)
	var army := Army.new(space.crowd(settings, root))
	army.crowd.agents_died.connect(_on_died.bind(army))
	army.crowd.agents_arrived.connect(_on_arrived.bind(army))
	army.crowd.agents_attacked.connect(_on_attacked.bind(army))
	armies.append(army)


func _play_rounds(calls: Calls, rounds: int) -> void:
	for turn in rounds:
		_make_calls(calls)
		await _advance(dice.randi_range(1, 12))


func _make_calls(calls: Calls) -> void:
	for call in dice.randi_range(0, 3):
		calls.make_one()
		_check_ids()


## Saves, plays on, loads, and plays the same again. Both runs must end in the same state.
func _play_twice(calls: Calls) -> void:
	count("rollback")
	_make_calls(calls)
	var saved := world.save_state()
	var own_state := _own_state()
	var endings := []
	for run in 2:
		_signals = []
		await _play_rounds(calls, dice.randi_range(1, 4))
		endings.append([world.get_tick(), world.get_checksum(), _signals])
		if run == 0:
			calls.call_reparent()
			# A script may put its own state back before or after the load.
			var loads_first := dice.randf() < 0.5
			check(not loads_first or world.load_state(saved) == OK, "the world did not load")
			_set_own_state(own_state)
			check(loads_first or world.load_state(saved) == OK, "the world did not load")
	check(endings[0] == endings[1], "after a load the game went another way")


## Returns all that a world's save leaves to the game.
func _own_state() -> Array:
	var states := armies.map(func(army): return army.get_state())
	return [dice.state, seconds, player.position, map.walls.duplicate(), states]


func _set_own_state(state: Array) -> void:
	dice.state = state[0]
	seconds = state[1]
	player.position = state[2]
	map.walls = state[3]
	for index in armies.size():
		armies[index].set_state(state[4][index])


func _advance(ticks: int) -> void:
	for tick in ticks:
		seconds += Crowds.TICK
		for army in armies:
			if army.is_disabled():
				army.delay(Crowds.TICK)
		if not is_manual:
			await _test.physics_frames()
		elif dice.randf() < 0.5:
			world.step(Crowds.TICK)
		else:
			for army in armies:
				if not army.is_disabled():
					army.crowd.step(Crowds.TICK)
		if tick == 0:
			_excuse_those_with_no_enemy()
	_check_ids()
	_excuse_those_with_no_enemy()
	for army in armies:
		_check_agents(army)


## Agents also die in fights, and the next step must report those too.
func _check_ids() -> void:
	for army in armies:
		var ids: PackedInt64Array = army.crowd.get_ids()
		for id in army.alive.keys():
			if id not in ids:
				army.remove(id)
				army.unreported[id] = seconds
		check(ids.size() == army.alive.size(), "%s are alive, not %s" % [ids, army.alive.keys()])


func _check_agents(army: Army) -> void:
	for id in army.unreported:
		check(seconds - army.unreported[id] < 1.5 * Crowds.TICK, "the death of %d was lost" % id)
	for id in army.alive:
		var place := place_of(army, id)
		check(place.is_finite() and map.is_open(place.floor()), "%d is in a wall, %s" % [id, place])
		var kind := army.kind_of(id)
		var waited: float = seconds - army.excused_at.get(id, seconds)
		var is_patient: bool = waited < kind.attack_interval + kind.attack_windup + 0.5
		check(is_patient, "%d at %s does not attack an enemy in range" % [id, place])


func _excuse_those_with_no_enemy() -> void:
	for army in armies:
		for id in army.alive:
			if seconds < army.helpless_until.get(id, 0.0) or not _has_enemy_in_range(army, id):
				army.excused_at[id] = seconds
			army.excused_at.get_or_add(id, seconds)


func _has_enemy_in_range(army: Army, id: int) -> bool:
	var enemies := armies[1 - armies.find(army)]
	if not army.crowd.is_alive(id) or army.is_disabled() or enemies.is_disabled():
		return false
	if army.crowd.get_agent_state(id) == CrowdMultiMesh.STATE_FALLING:
		return false
	var place := place_of(army, id)
	var reach: float = radius_of(army, id) + 0.8 * army.kind_of(id).attack_range / space.unit
	var focus: int = army.focus.get(id, -1)
	for enemy in [focus] if enemies.crowd.is_alive(focus) else enemies.crowd.get_ids():
		if enemies.crowd.get_agent_state(enemy) == CrowdMultiMesh.STATE_FALLING:
			continue
		var there := place_of(enemies, enemy)
		if place.distance_to(there) < reach + radius_of(enemies, enemy):
			if not map.is_blocked(place, there, 0.1):
				return true
	return false


## With the guards gone and no orders left, every zombie that has a way joins the pack.
func _check_that_the_player_is_reached() -> void:
	var zombies := armies[0]
	armies[1].crowd.clear()
	armies[1].alive.clear()
	move_player()
	zombies.crowd.clear_orders(zombies.alive.keys())
	zombies.under_way.clear()
	zombies.crowd.set_agents_speed_scale(zombies.alive.keys(), 1.0)
	zombies.crowd.kinds[2].sight_range = 0.0
	var bites: int = counts.get("bite", 0)
	for turn in 50:
		await _advance(60)
	var steps := map.steps_from(to_map(player.position).floor())
	# In a corridor the pack is a single file.
	var pack: float = 3.0 + zombies.alive.size()
	for id in zombies.alive:
		var cell := Vector2i(place_of(zombies, id).floor())
		if cell in steps:
			count("reached")
			var nearer := zombies.alive.keys().any(_is_just_ahead.bind(id, steps))
			check(steps[cell] <= 2 or nearer and steps[cell] < pack, "%d is at %s" % [id, cell])
			check(counts.get("bite", 0) > bites, "nobody bites the player")


func _is_just_ahead(other: int, id: int, steps: Dictionary) -> bool:
	var places := [place_of(armies[0], other), place_of(armies[0], id)]
	var is_ahead: bool = steps.get(Vector2i(places[0]), INF) < steps[Vector2i(places[1])]
	return is_ahead and places[0].distance_to(places[1]) < 2.0


func _on_died(ids: PackedInt64Array, _positions: Variant, army: Army) -> void:
	_signals.append(["died", army, ids])
	for id in ids:
		count("death")
		check(id in army.alive or id in army.unreported, "%d died twice, or had gone" % id)
		check(not army.crowd.is_alive(id), "%d is reported dead and lives" % id)
		army.remove(id)
		army.unreported.erase(id)


func _on_arrived(ids: PackedInt64Array, army: Army) -> void:
	_signals.append(["arrived", army, ids])
	for id in ids:
		count("arrival")
		check(army.under_way.erase(id) or id not in army.alive, "%d arrived with no order" % id)


func _on_attacked(target: Node, ids: PackedInt64Array, army: Army) -> void:
	_signals.append([target, army, ids])
	check(target != army.crowd, "a crowd attacked itself")
	for id in ids:
		count("bite" if target == player else "hit")
		army.excused_at[id] = seconds
		if not army.crowd.is_alive(id):
			continue
		var kind := army.kind_of(id)
		var since: float = seconds - army.attacked_at.get(id, -INF)
		check(since > kind.attack_interval - 0.05, "%d attacked again after %f s" % [id, since])
		army.attacked_at[id] = seconds
		if target == player:
			var line := [place_of(army, id), to_map(player.position)]
			var gap: float = line[0].distance_to(line[1]) - radius_of(army, id) - 0.5
			check(gap < kind.attack_range / space.unit + 0.2, "%d bit from %f m" % [id, gap])
			check(not map.is_blocked(line[0], line[1], -0.15), "%d bit through a wall" % id)
