extends "res://tests/bench/crowd_scenes.gd"
## What one call costs from typed GDScript, beside a call of a built-in node.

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
		"Node3D.get_global_position":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				actor.get_global_position(),
		"is_alive":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				crowd.is_alive(id),
		"get_agent_health":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				crowd.get_agent_health(id),
		"get_agent_position":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				crowd.get_agent_position(id),
		"get_nearest":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				crowd.get_nearest(at),
		"query_radius, 1 m":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				crowd.query_radius(at, 1.0),
		"raycast, a hit":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				crowd.raycast(at, Vector3.ZERO),
		"NavGrid.is_solid":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				grid.is_solid(Vector2i.ONE),
		"MazeNavigator.step":
		func():
## What one call costs from typed GDScript, beside a call of a built-in node.

			for index in CALLS:
				navigator.step(0.0001),
	}
	var rounds := range(9).map(func(_round): return loops.values().map(time_ms))
	var nanoseconds := func(index):
		return percentile(rounds.map(func(round): return round[index]), 50) * 1e6 / CALLS
	var rows := []
	for index in loops.size():
		var each: float = nanoseconds.call(index)
		rows.append([loops.keys()[index], each, ratio(each, nanoseconds.call(0))])
	print_table(["Call", "ns", "Over the built-in"], rows)
