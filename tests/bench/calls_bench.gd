extends "res://tests/bench/crowd_scenes.gd"
## Measures the cost of one call from typed GDScript, compared with a call of a built-in node.

const CALLS := 20_000


func bench_calls() -> void:
	var crowd := _shooting_range()
	var grid: NavGrid = crowd.get_parent().get_child(0)
	var id := crowd.get_nearest(Vector3(20, 0, 20))
	var at := crowd.get_agent_position(id) + Vector3(0.6, 0, 0)
	var actor: Node3D = add(Node3D.new(), crowd.get_parent())
	var navigator: MazeNavigator = add(MazeNavigator.new(), actor)
	navigator.set_goal_cells([Vector2i(49, 49)])
	var loops := {
		"Node3D.get_global_position": _global_positions.bind(actor),
		"is_alive": _lives.bind(crowd, id),
		"get_agent_health": _healths.bind(crowd, id),
		"get_agent_position": _positions.bind(crowd, id),
		"get_nearest": _nearest.bind(crowd, at),
		"query_radius, 1 m": _radii.bind(crowd, at),
		"raycast, a hit": _hits.bind(crowd, at),
		"NavGrid.is_solid": _solids.bind(grid),
		"MazeNavigator.step": _steps.bind(navigator),
	}
	var rounds := range(9).map(func(_round): return loops.values().map(time_ms))
	var nanoseconds := func(index):
		return percentile(rounds.map(func(round): return round[index]), 50) * 1e6 / CALLS
	var rows := []
	for index in loops.size():
		var each: float = nanoseconds.call(index)
		rows.append([loops.keys()[index], each, ratio(each, nanoseconds.call(0))])
	print_table(["Call", "ns", "Over the built-in"], rows)


# Each call has a loop of its own, as a Callable would cost more than most of them.
func _global_positions(actor: Node3D) -> void:
	for index in CALLS:
		actor.get_global_position()


func _lives(crowd: CrowdMultiMesh, id: int) -> void:
	for index in CALLS:
		crowd.is_alive(id)


func _healths(crowd: CrowdMultiMesh, id: int) -> void:
	for index in CALLS:
		crowd.get_agent_health(id)


func _positions(crowd: CrowdMultiMesh, id: int) -> void:
	for index in CALLS:
		crowd.get_agent_position(id)


func _nearest(crowd: CrowdMultiMesh, at: Vector3) -> void:
	for index in CALLS:
		crowd.get_nearest(at)


func _radii(crowd: CrowdMultiMesh, at: Vector3) -> void:
	for index in CALLS:
		crowd.query_radius(at, 1.0)


func _hits(crowd: CrowdMultiMesh, at: Vector3) -> void:
	for index in CALLS:
		crowd.raycast(at, Vector3.ZERO)


func _solids(grid: NavGrid) -> void:
	for index in CALLS:
		grid.is_solid(Vector2i.ONE)


func _steps(navigator: MazeNavigator) -> void:
	for index in CALLS:
		navigator.step(0.0001)
