extends Node
## Three crowds on a grid, and a script that does all it can to them. What happens is its story.

signal finished

## The grid, then the crowds.
var parts: Array[Node] = []
var _unit := 1.0
var _player: Node
var _tick := 0
var _last_tick := 0
var _story := []


func _init(is_2d: bool, threads: int, is_reversed := false) -> void:
	_unit = 16.0 if is_2d else 1.0
	_player = Node2D.new() if is_2d else Node3D.new()
	var grid := NavGrid.new()
	grid.text = ("..........#.".repeat(8) + "\n" + (".".repeat(96) + "\n").repeat(2)).repeat(32)
	grid.cell_size = _unit
	parts.append(grid)
	for index in 3:
		var crowd = CrowdMultiMesh2D.new() if is_2d else CrowdMultiMesh.new()
		crowd.name = "Crowd%d" % index
		crowd.position = _at(25, 25)
		crowd.target = _player if index < 2 else null
		crowd.seed = index
		crowd.radius_variation = 0.2
		crowd.attack_range = 20 * _unit
		crowd.thread_count = threads
		crowd.agents_died.connect(_on_died.bind(crowd))
		crowd.agents_attacked.connect(func(_target, ids): _story.append("struck %s" % ids))
		parts.append(crowd)
	var children: Array = parts + [_player]
	if is_reversed:
		children.reverse()
	children.map(add_child)
	# After the crowds, as a script that reads their step would be.
	process_physics_priority = 1
	process_mode = Node.PROCESS_MODE_PAUSABLE


func _enter_tree() -> void:
	get_tree().paused = true


func play(ticks: int) -> Array:
	_story = []
	_last_tick = _tick + ticks
	_player.position = _at(10 + _tick * 0.125, 10)
	get_tree().paused = false
	await finished
	await get_tree().process_frame
	return _story + [str(parts[0].get_crowd_world().get_checksum())]


func save() -> Array:
	return [parts[0].get_crowd_world().save_state(), _tick]


func restore(state: Array) -> Error:
	_tick = state[1]
	return parts[0].get_crowd_world().load_state(state[0])


## Returns what scripts can see of the grid and of every agent.
func readings() -> Array:
	var result := [parts[0].to_text()]
	for crowd in parts.slice(1):
		var ids := Array(crowd.get_ids())
		ids.sort()
		for getter in ["position", "velocity", "health", "radius", "kind", "state"]:
			result.append([ids, ids.map(Callable(crowd, "get_agent_" + getter))])
	return result


func _physics_process(_delta: float) -> void:
	_tick += 1
	_player.position = _at(10 + _tick * 0.125, 10)
	var crowd = parts[1 + _tick % 3]
	var spot = _at(5 + _tick * 7 % 40, 5 + _tick * 11 % 40)
	crowd.knock_back_radius(spot, 6 * _unit, 5 * _unit)
	crowd.set_agents_speed_scale(crowd.query_radius(spot, 9 * _unit), 0.25, 0.4)
	_story.append("hit %s" % crowd.damage_radius(spot, 4 * _unit, 1.0))
	parts[0].set_solid(Vector2i(_tick * 5 % 40, _tick * 3 % 40), _tick % 4 > 0)
	if _tick == _last_tick:
		get_tree().paused = true
		finished.emit.call_deferred()


func _on_died(ids: PackedInt64Array, positions, crowd: Node) -> void:
	_story.append("died %s, then %s" % [ids, crowd.spawn_many(positions)])


func _at(x: float, y: float) -> Variant:
	return (Vector2(x, y) if _player is Node2D else Vector3(x, 0, y)) * _unit
